#![cfg(test)]

use std::fs;
use std::process::Command;
use std::time::Duration;

use owed_models::{Error, Model, OWN_FOLDER_PREFIX};
use tempfile::TempDir;

use crate::{TWO, count};

/// The script stands in for the backend's program. Its folder's parent is the one returned.
fn scripted(table: &str, script: &str) -> (Model, TempDir) {
    let scratch = TempDir::new().unwrap();
    let table = format!("{table}\ncommand = ['/bin/sh', '-c', '''{script}''', 'program']");
    (crate::model(&table, scratch.path()), scratch)
}

fn noted(scratch: &TempDir, name: &str) -> String {
    fs::read_to_string(scratch.path().join(name)).unwrap()
}

#[test]
fn a_command_gets_the_prompt_on_standard_input_in_an_empty_folder_of_its_own() {
    let script = r#"cat > ../prompt; { pwd -P; ls -A; echo "$OWED_INTERNAL $#"; } > ../facts; echo '{"words": 2}' "#;
    let (model, scratch) = scripted("backend = 'command'", script);
    assert_eq!(count(&model, "$(touch x); `y`"), Ok(TWO));
    let prompt = noted(&scratch, "prompt");
    assert!(prompt.starts_with("Count the words.") && prompt.ends_with("\"$(touch x); `y`\"\n</input>\n"));
    let facts = noted(&scratch, "facts");
    let (folder, rest) = facts.split_once('\n').unwrap();
    assert!(folder.rsplit('/').next().unwrap().starts_with(OWN_FOLDER_PREFIX));
    assert!(!fs::exists(folder).unwrap());
    assert_eq!(rest, "1 0\n");
}

#[test]
fn presets_turn_off_tools_and_hooks_and_name_the_model() {
    let script = r#"{ printf '<%s>' "$@"; cat .gemini/settings.json; } > ../facts; echo '{"words": 2}' "#;
    for (backend, signs) in [
        ("claude-code", ["<--tools><>", "<--safe-mode>"]),
        ("codex", ["shell_tool=false", "hooks=false"]),
        ("gemini-cli", [r#""core": []"#, r#""enabled": false"#]),
    ] {
        let (model, scratch) = scripted(&format!("backend = '{backend}'\nname = 'small'"), script);
        assert_eq!(count(&model, "a b"), Ok(TWO));
        let facts = noted(&scratch, "facts");
        assert!(signs.iter().all(|sign| facts.contains(sign)) && facts.contains("<--model=small>"), "{facts}");
    }
}

#[test]
fn a_time_out_ends_the_children_too() {
    let (model, scratch) = scripted("backend = 'command'\ntimeout = '1s'", "sleep 60 & echo $! > ../child; wait");
    assert_eq!(count(&model, "a b"), Err(Error::TimedOut(Duration::from_secs(1))));
    let is_gone = |_| {
        std::thread::sleep(Duration::from_millis(20));
        let state = Command::new("ps").args(["-o", "stat=", "-p", noted(&scratch, "child").trim()]).output().unwrap();
        matches!(state.stdout.trim_ascii().first(), None | Some(b'Z'))
    };
    assert!((0..100).any(is_gone));
}

#[test]
fn endless_output_is_cut_short() {
    let (model, _scratch) = scripted("backend = 'command'", "yes");
    assert_eq!(count(&model, "a b"), Err(Error::Nonsense("it is too long".into())));
}

#[test]
fn a_failure_is_judged_by_its_last_line() {
    let (model, _scratch) = scripted("backend = 'command'", "echo 'Usage limit reached'; exit 1");
    assert_eq!(count(&model, "a b"), Err(Error::RateLimited("Usage limit reached".into())));
    for line in ["You have hit your session limit", "You have hit your weekly limit", "ERROR: usage_limit_exceeded"] {
        let (model, _scratch) = scripted("backend = 'command'", &format!("echo '{line}'; echo 'tokens used'; exit 1"));
        assert_eq!(count(&model, "a b"), Err(Error::RateLimited(line.into())));
    }
    let (model, _scratch) = scripted("backend = 'command'", "cat >&2; echo 'Please sign in' >&2; exit 3");
    let failed = Error::Failed("/bin/sh ended with exit status: 3 Please sign in".into());
    assert_eq!(count(&model, "add a rate limit"), Err(failed));
}

#[test]
fn a_missing_program_is_unreachable() {
    let scratch = TempDir::new().unwrap();
    let model = crate::model(
        &format!("backend = 'command'\ncommand = ['{}/absent']", scratch.path().display()),
        scratch.path(),
    );
    assert!(matches!(count(&model, "a b"), Err(Error::Unreachable(detail)) if detail.starts_with("cannot run ")));
}
