use owed_evidence::git::Git;
use owed_evidence::shell::commands;

/// Each command's words, with `?` after one whose status is hidden and `>` before each file written.
fn read(script: &str) -> String {
    let shown = commands(script).into_iter().map(|command| {
        let written: String = command.written.iter().map(|file| format!(" >{file}")).collect();
        format!(
            "{}{written}{}",
            command.words().collect::<Vec<_>>().join(" "),
            ["?", ""][command.decides_status as usize]
        )
    });
    shown.collect::<Vec<_>>().join(", ")
}

#[test]
fn a_pipe_or_a_later_command_hides_a_status() {
    for (script, expected) in [
        ("cd x && FOO=1 cargo test | tail", "cd x, cargo test?, tail"),
        ("make && make test 2>&1 | tail -5", "make, make test?, tail -5"),
        ("set -o pipefail; pytest | tail", "set -o pipefail?, pytest, tail"),
        ("set -e\nmake\npytest", "set -e, make, pytest"),
        ("pytest; echo done", "pytest?, echo done"),
        ("pytest\necho done;", "pytest?, echo done"),
        ("pytest || true", "pytest?, true?"),
        ("pytest &", "pytest?"),
        ("(make && pytest) | tee log", "make?, pytest?, tee log"),
        ("if pytest; then git push; fi", "pytest?, git push?"),
        ("! grep x y", "grep x y?"),
    ] {
        assert_eq!(read(script), expected, "{script}");
    }
}

#[test]
fn words_in_quotes_comments_and_documents_are_no_commands() {
    assert_eq!(read("echo \"git push\" 'a; b' # && git push"), "echo git push a; b");
    assert_eq!(read("cat <<'END' > notes.md && ls\ngit push\nEND"), "cat >notes.md, ls");
    assert_eq!(read("ship() { git push; }"), "");
    assert_eq!(read("command -v git"), "command -v git");
}

#[test]
fn wrappers_and_substitutions_give_the_commands_in_them() {
    assert_eq!(read("sudo -u ci env A=1 timeout -k 5 60 /usr/bin/git push"), "git push");
    assert_eq!(read("bash -lc 'cd a && npm test'"), "cd a, npm test");
    assert_eq!(read("echo \"$(git push)\""), "git push?, echo $(git push)");
    assert_eq!(read("OUT=$(pytest)"), "pytest?");
    assert_eq!(read("git push 2>/dev/null origin main >log"), "git push origin main >log");
    assert_eq!(commands("HUSKY=0 env B=2 git commit")[0].variables, ["HUSKY=0", "B=2"]);
    assert_eq!(commands("cd web && npm test")[1].folder.as_deref(), Some("web"));
}

#[test]
fn a_script_that_is_cut_or_deeply_nested_is_still_read() {
    assert!(read("cargo fmt && git commit -m \"Say wh").starts_with("cargo fmt"));
    assert_eq!(read(&format!("{}ls{}; pwd", "( ".repeat(3000), " )".repeat(3000))), "pwd");
    assert!(read(&format!("{}ls", "eval ".repeat(3000))).starts_with("eval"));
}

#[test]
fn the_subcommand_of_git_comes_after_its_options() {
    let script = commands("git -C ../web --no-pager push -n origin");
    let git = Git::of(&script[0]).unwrap();
    assert_eq!((git.subcommand, git.is_trial(), git.operands().collect()), ("push", true, vec!["origin"]));
}
