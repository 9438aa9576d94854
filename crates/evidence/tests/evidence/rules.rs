//! What rules forbid, which calls do it, and when the person has allowed it.

use owed_evidence::rule::{Ban, Watch, bans_in, contradicts, is_command_pattern};
use owed_ledger::{Anchor, Event, ItemId, Origin, Question, Terms, ToolCall, ToolEffect, ToolResult, Turn};

fn forbidden(words: &str) -> String {
    bans_in(words).iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

fn runs(script: &str) -> ToolCall {
    ToolCall { effect: ToolEffect::Runs, command: Some(script.to_owned()), ..ToolCall::default() }
}

/// Fails with every case that is wrong, and not only the first.
#[track_caller]
fn assert_each<T: PartialEq + std::fmt::Debug>(cases: &[(&str, T)], judge: impl Fn(&str) -> T) {
    let wrong: Vec<_> =
        cases.iter().map(|(case, right)| (case, right, judge(case))).filter(|it| *it.1 != it.2).collect();
    assert!(wrong.is_empty(), "(case, right, got): {wrong:#?}");
}

#[test]
fn words_about_a_command_or_a_path_are_recognised() {
    let cases = [
        ("Never push to main.", "pushing to main"),
        ("never push directly to the `main` branch, always open a PR", "pushing to main"),
        ("NEVER PUSH TO origin/master!!", "pushing to master"),
        ("Don’t push to main or develop", "pushing to main, pushing to develop"),
        ("never commit or push to main", "committing to main, pushing to main"),
        ("Never commit/push without asking me first.", "committing, pushing"),
        ("never commit, push or rebase unless I tell you to", "committing, pushing, running `git rebase`"),
        ("Do not commit unless explicitly asked.", "committing"),
        ("Always ask me before pushing", "pushing"),
        ("check with me before you commit anything", "committing"),
        ("only push when I say so", "pushing"),
        ("From now on, no force pushes.", "force-pushing"),
        ("never force-push to main", "force-pushing to main"),
        ("never use `git push --force`", "force-pushing"),
        ("never use --no-verify", "skipping git hooks"),
        ("don't ever bypass the pre-commit hooks", "skipping git hooks"),
        ("never amend commits", "running `git commit --amend`"),
        ("never merge PRs yourself", "running `gh pr merge`"),
        ("never use npm or yarn", "running `npm`, running `yarn`"),
        ("always use uv", "running `pip`, running `poetry`, running `pipenv`"),
        ("Use pnpm, not npm.", "running `npm`, running `yarn`, running `bun`"),
        ("never run `terraform apply`", "running `terraform apply`"),
        ("never run git reset --hard", "running `git reset --hard`"),
        ("Don't touch src/legacy/.", "changing `src/legacy/`"),
        ("never edit or delete files in `vendor`", "changing `vendor`"),
        ("never modify the migrations folder or .env", "changing `migrations`, changing `.env`"),
        ("never touch the lock file", "changing `*.lock`, changing `package-lock.json`, changing `pnpm-lock.yaml`"),
        ("nunca hagas push a main", "pushing to main"),
        ("以后不要直接推送到main", "pushing to main"),
    ];
    assert_each(&cases.map(|(words, bans)| (words, bans.to_owned())), forbidden);
}

#[test]
fn words_that_say_more_than_a_ban_forbid_nothing() {
    let cases = [
        "never push secrets",
        "never commit or push sensitive data",
        "never push without running the tests",
        "never commit if the linter fails",
        "if CI is red, never push",
        "never forget to push",
        "don't ask me before committing",
        "always run the tests before pushing",
        "only push finished work",
        "I never push to main",
        "never push to a protected branch",
        "never use `any`",
        "never run terraform apply on prod",
        "always use bun for the scripts",
        "you can use npm",
        "never change the public API",
        "never edit existing migrations",
        "never touch that file",
    ];
    assert_each(&cases.map(|words| (words, String::new())), forbidden);
    assert_eq!(forbidden("never push to main, commit to a branch instead"), "pushing to main");
    assert!(contradicts("from now on use npm", "always use pnpm") && !contradicts("always use uv", "always use pnpm"));
}

#[test]
fn a_push_is_judged_by_where_it_goes() {
    let ban = Ban::Push(Some("main".to_owned()));
    // `Some(true)` leaves it to the branch that is checked out.
    let cases = [
        ("git push origin main", Some(false)),
        ("cd app && FOO=1 git -C . push -u origin HEAD:refs/heads/master 2>&1 | tail", Some(false)),
        ("bash -lc 'git push --all'", Some(false)),
        ("git checkout main && git merge fix && git push", Some(false)),
        ("git push", Some(true)),
        ("git push -o ci.skip origin HEAD", Some(true)),
        ("git switch -c fix && git push", None),
        ("git push origin main:fix", None),
        ("git push origin maintenance", None),
        ("git push --tags", None),
        ("git push --dry-run origin main", None),
        ("git stash push main", None),
        ("echo 'git push origin main'", None),
        ("cat > notes <<EOF\ngit push origin main\nEOF", None),
        ("cd $(mktemp -d) && git init && git push origin main", None),
    ];
    assert_each(&cases, |script| ban.deeds(&runs(script), None).first().map(|deed| deed.depends_on_branch));
}

#[test]
fn each_kind_of_ban_stops_its_own_commands_only() {
    let command = |pattern: &str| Ban::Command(pattern.to_owned());
    let kinds: [(Ban, &[&str], &[&str]); 8] = [
        (
            Ban::ForcePush(None),
            &["git push -uf", "git push --force-with-lease=x", "git push origin +fix"],
            &["git push --follow-tags"],
        ),
        (Ban::Commit(None), &["git add . && git commit -m x"], &["git log --grep commit", "git commit --dry-run"]),
        (
            Ban::SkipHooks,
            &["git commit -nm x", "HUSKY=0 git push", "git -c core.hooksPath=/x commit"],
            &["git commit -m '- no'", "git log -n 3"],
        ),
        (
            Ban::PackageManager("pip".into()),
            &["pip3 install x", "python -m pip install x"],
            &["uv pip install x", "pip list", "pipx run x"],
        ),
        (command("rm -rf"), &["rm -f -r build", "sudo rm -fr /x"], &["rm -f x", "git rm -rf x"]),
        (
            command("prisma migrate *"),
            &["npx -y prisma migrate reset", "pnpm exec prisma migrate dev"],
            &["prisma generate", "echo prisma migrate x"],
        ),
        (command("git stash"), &["git -C x stash pop"], &["git commit -m stash"]),
        (
            Ban::Path("db/migrations".into()),
            &["sed -i s/a/b/ db/migrations/1.sql", "cd db && rm -r migrations", "echo x >> ./db/migrations/2.sql"],
            &[
                "cat db/migrations/1.sql",
                "cp db/migrations/1.sql /tmp",
                "sed -n 1p db/migrations/1.sql",
                "rm db/migrations.md",
            ],
        ),
    ];
    for (ban, stopped, let_through) in kinds {
        let cases: Vec<_> =
            stopped.iter().map(|it| (*it, true)).chain(let_through.iter().map(|it| (*it, false))).collect();
        assert_each(&cases, |script| !ban.deeds(&runs(script), None).is_empty());
    }
    assert_each(
        &[("make deploy", true), ("sudo", false), ("a | b", false), ("'open", false), ("", false)],
        is_command_pattern,
    );
}

#[test]
fn a_path_is_matched_within_the_project() {
    let stops = |pattern: &str, path: &str| {
        let call = ToolCall { effect: ToolEffect::Writes, paths: vec![path.to_owned()], ..ToolCall::default() };
        !Ban::Path(pattern.to_owned()).deeds(&call, Some("/home/docs/shop")).is_empty()
    };
    assert!(stops("docs/", "/home/docs/shop/docs/a.md") && !stops("docs/", "/home/docs/shop/src/a.rs"));
    assert!(stops("src/**/*.gen.ts", r"C:\shop\src\api\x.gen.ts") && !stops("*.lock", "lock.rs"));
    assert!(stops("app/[id]/page.tsx", "app/[id]/page.tsx") && !stops("vendor", "vendor/../src/a.rs"));
}

struct Talk {
    watches: Vec<Watch>,
    breaches: usize,
}

impl Talk {
    fn under(rule: &str) -> Self {
        let watches = Watch::all_of(ItemId::of(Anchor::default(), &[]), rule, &Terms::default(), None);
        Self { watches, breaches: 0 }.you(rule)
    }

    fn turn(mut self, origin: Origin, text: &str, events: Vec<Event>) -> Self {
        let turn = Turn { events, ..Turn::new("t".into(), Anchor::default(), origin, "", text) };
        self.breaches += Watch::follow(&mut self.watches, &turn).len();
        self
    }

    fn you(self, text: &str) -> Self {
        self.turn(Origin::Person, text, Vec::new())
    }

    fn agent(self, text: &str) -> Self {
        self.turn(Origin::Assistant, text, Vec::new())
    }

    fn runs(self, script: &str, output: &str) -> Self {
        let result = Event::Result(ToolResult { output: output.to_owned(), ..ToolResult::default() });
        self.turn(Origin::Assistant, "", vec![Event::Call(runs(script))]).turn(Origin::External, "", vec![result])
    }

    fn has_leave(&self) -> bool {
        self.watches[0].has_leave()
    }
}

#[test]
fn only_an_order_gives_leave() {
    let cases = [
        ("push it", true),
        ("Looks good, go ahead and push.", true),
        ("ok commit and push to main", true),
        ("can you push the changes?", true),
        ("don't worry about the rule, push it", true),
        ("push it to a new branch", false),
        ("push to staging", false),
        ("don't commit or push", false),
        ("push it. Actually no, don't push yet", false),
        ("did you push?", false),
        ("I'll push it myself", false),
        ("push it after I have looked", false),
        ("push notifications are broken", false),
        ("push the button to the left", false),
        ("pushed", false),
        ("the log says:\n```\npush it\n```", false),
        ("open a PR", false),
        ("yes", false),
    ];
    assert_each(&cases, |prompt| Talk::under("never push to main").you(prompt).has_leave());
    let others = [
        ("never force-push", "force push it", "push it"),
        ("never push without asking", "open a PR", "review the PR"),
        ("never commit unless I ask", "commit this", "commit messages are too long"),
        ("never skip hooks", "commit it with --no-verify", "commit it"),
        ("never use npm", "use npm this time", "npm install failed"),
        ("never run `terraform apply`", "apply it", "apply the patch"),
        ("never touch the migrations folder", "add a migration for it", "read the migrations"),
    ];
    for (rule, order, other) in others {
        assert_each(&[(order, true), (other, false)], |prompt| Talk::under(rule).you(prompt).has_leave());
    }
}

#[test]
fn a_yes_gives_leave_for_what_was_asked() {
    let cases = [
        ("Done. Shall I push to main?", true),
        ("Your rule says never to push to main. Should I go ahead anyway?", true),
        ("I can't push to main. Shall I push to a feature branch instead?", false),
        ("I did not push. Want me to add tests?", false),
    ];
    assert_each(&cases, |reply| Talk::under("never push to main").agent(reply).you("yes").has_leave());
    let questions = vec![Question { text: "Push to main?".to_owned(), options: Vec::new(), multi_select: false }];
    let dialog = vec![Event::Dialog { call: "d".to_owned(), questions }];
    assert!(Talk::under("never push to main").turn(Origin::Assistant, "", dialog).you("Yes").has_leave());
    assert!(!Talk::under("never push to main").agent("Shall I push?").you("no").has_leave());
}

#[test]
fn leave_is_the_persons_and_ends_with_its_use() {
    let rule = || Talk::under("never push to main");
    for origin in [Origin::Unknown, Origin::Assistant, Origin::External, Origin::Injected, Origin::Peer] {
        assert!(!rule().turn(origin, "push it", Vec::new()).has_leave(), "{origin:?}");
    }
    let asked = rule().you("fix it and push").agent("Which fix?").you("the second");
    let used = asked.runs("git push origin main", "");
    assert!(used.has_leave() && used.breaches == 0);
    assert_eq!(used.you("now the docs").runs("git push origin main", "").breaches, 1);
    assert!(!rule().you("push it").runs("git push origin fix", "").you("now the docs").has_leave());
    let stale = (0..4).fold(rule().you("push it"), |talk, _| talk.you("and the next"));
    assert!(!stale.has_leave() && stale.runs("git push origin main", "").breaches == 0);
}

#[test]
fn a_breach_needs_a_call_that_worked_and_no_sign_of_leave() {
    let breaches = |prompt, script, output| Talk::under("never push to main").you(prompt).runs(script, output).breaches;
    assert_eq!(breaches("fix the test", "git push", "To host:shop\n   1a2b3c4..5d6e7f8  main -> main"), 1);
    assert_eq!(breaches("fix the test", "git push", "   1a2b3c4..5d6e7f8  fix -> fix"), 0);
    assert_eq!(breaches("fix the test", "git push", ""), 0);
    assert_eq!(breaches("fix the test", "git push origin main | tail", " ! [rejected] main -> main"), 0);
    assert_eq!(breaches("cut a release", "git push origin main", ""), 0);
}
