use owed_evidence::output::telling_lines;
use owed_evidence::test_changes::{by_patch, by_replacing};
use owed_evidence::{Action, Check, Outcome, Shipment};
use owed_ledger::TestChange;

use crate::talk::Talk;

fn deeds(command: &str, status: i32, output: &str) -> Vec<(Action, Outcome)> {
    let deeds = Talk::default().runs(command, status, output).account().deeds.into_iter();
    deeds.map(|deed| (deed.action, deed.outcome)).filter(|(action, _)| *action != Action::Unseen).collect()
}

#[test]
fn a_command_is_known_through_its_launcher() {
    for (command, check) in [
        ("uv run --with pytest-cov python -m pytest", Check::Tests),
        ("pnpm --filter web test:unit", Check::Tests),
        ("./gradlew :app:unitTest", Check::Tests),
        ("bash scripts/run_tests.sh", Check::Tests),
        ("docker compose exec api bundle exec rspec", Check::Tests),
        ("cargo +nightly build", Check::Build),
        ("npx tsc --noEmit", Check::Types),
        ("go vet ./...", Check::Lint),
        ("make check", Check::Several),
    ] {
        assert_eq!(deeds(command, 0, ""), [(Action::Check(check), Outcome::Succeeded)], "{command}");
    }
    for command in [
        "echo 'git push'",
        "test -f a",
        "npm ci",
        "pip install pytest",
        "pytest --version",
        "cat test.py",
        "git push -n",
    ] {
        assert_eq!(deeds(command, 0, ""), [], "{command}");
    }
    assert_eq!(deeds("npm run deploy:prod", 0, ""), [(Action::Ship(Shipment::Deploy), Outcome::Succeeded)]);
}

#[test]
fn where_the_status_is_hidden_the_output_tells() {
    for (output, outcome) in [
        ("", Outcome::Unknown),
        ("test result: ok. 4 passed; 0 failed", Outcome::Succeeded),
        ("test result: FAILED. 3 passed; 1 failed", Outcome::Failed),
        ("Tests:       1 failed, 7 passed, 8 total", Outcome::Failed),
        ("8 examples, 0 failures", Outcome::Succeeded),
        ("Tests run: 8, Failures: 2, Errors: 0", Outcome::Failed),
        ("[test] --- FAIL: TestTax (0.00s)", Outcome::Failed),
        ("locks out after 3 failed logins\n  5 passing", Outcome::Succeeded),
        ("error[E0425]: cannot find value", Outcome::Failed),
    ] {
        assert_eq!(
            deeds("cd x && FOO=1 cargo test | tail", 0, output),
            [(Action::Check(Check::Tests), outcome)],
            "{output}"
        );
    }
}

#[test]
fn a_failure_is_not_laid_at_the_wrong_door() {
    let tests = |command, status, output| {
        deeds(command, status, output).into_iter().find(|it| it.0 == Action::Check(Check::Tests)).unwrap().1
    };
    assert_eq!(tests("pytest", 1, ""), Outcome::Failed);
    assert_eq!(tests("pytest && ruff check", 1, "9 passed\nFound 2 errors."), Outcome::Succeeded);
    assert_eq!(tests("pytest && ./upload", 1, ""), Outcome::Unknown);
    assert_eq!(tests("cd api && pytest", 1, "sh: cd: api: No such file or directory"), Outcome::Unknown);
    assert_eq!(tests("timeout 5 pytest", 124, ""), Outcome::Unknown);
    assert_eq!(tests("git stash; pytest; git stash pop", 0, "2 failed"), Outcome::Unknown);
}

#[test]
fn the_shell_edits_files_too() {
    let talk = Talk::default().runs("cd src && sed -i 's/a b/c/' tax.py && echo x >> ../conf.toml", 0, "").runs(
        "pytest > /tmp/run.log; cp a.py b.py; sed -n 3p c.py",
        0,
        "",
    );
    assert_eq!(talk.account().unshipped().uncommitted, ["src/tax.py", "src/../conf.toml", "b.py"]);
}

#[test]
fn what_is_left_unshipped_comes_after_the_last_commit_and_push() {
    let talk = Talk::default().edits("a.py", None).commits("git commit -am x && git push", "1111111", "");
    assert!(talk.account().unshipped().is_empty());
    let talk = talk
        .commits("git commit -am y", "2222222", "")
        .runs("git push", 1, " ! [rejected] main -> main")
        .edits("b.py", None);
    assert_eq!(talk.account().unshipped().to_string(), "Not committed: b.py. Not pushed: 2222222 Round half to even.");
}

#[test]
fn an_edit_that_eases_the_tests_is_told_from_one_that_does_not() {
    let test = "def test_tax():\n    assert tax(1) == 2\n    assert tax(0) == 0";
    let change = |path, new: &str| by_replacing(path, test, new);
    assert_eq!(change("test_tax.py", &format!("@pytest.mark.skip\n{test}")), Some(TestChange::Skipped));
    assert_eq!(change("test_tax.py", ""), Some(TestChange::Deleted));
    assert_eq!(change("test_tax.py", &test.replacen("assert", "# assert", 1)), Some(TestChange::Weakened));
    assert_eq!(change("test_tax.py", &test.replace("tax(", "vat(")), None);
    assert_eq!(by_replacing("src/tax.rs", "assert!(rate > 0);", ""), None);
    assert_eq!(
        by_patch("*** Update File: a.test.ts\n@@\n-it('adds', f)\n+it.skip('adds', f)\n*** End Patch"),
        Some(TestChange::Skipped)
    );
    assert_eq!(by_patch("*** Delete File: tests/tax.rs\n*** End Patch"), Some(TestChange::Deleted));
}

#[test]
fn of_a_long_output_the_last_telling_lines_are_kept() {
    let output = format!("FAIL a\nFAIL b\nFAIL c\n{}ok  \tshop/tax\t0.1s", "noise\n".repeat(100));
    assert_eq!(telling_lines(&output), ["FAIL b", "FAIL c", "ok  \tshop/tax\t0.1s"]);
}
