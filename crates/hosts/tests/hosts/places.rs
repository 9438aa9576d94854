use std::fs;
use std::path::{Path, PathBuf};

use owed_hosts::{Home, find, resume_command, transcript_folders};
use owed_ledger::{Conversation, Format};

#[test]
fn variables_move_the_usual_folders() {
    let var = |name: &str| {
        [("CODEX_HOME", "/codex"), ("CLAUDE_CONFIG_DIR", "")].iter().find(|set| set.0 == name).map(|set| set.1.into())
    };
    let folders = transcript_folders(&Home { folder: Path::new("/home"), variable: &var });
    let expected = [
        "/home/.claude/projects",
        "/codex/sessions",
        "/codex/archived_sessions",
        "/home/.gemini/tmp",
        "/home/.local/share/opencode",
        "/home/.cursor/projects",
        "/home/.copilot/session-state",
        "/home/.factory/sessions",
        "/home/.qwen/projects",
        "/home/.pi/agent/sessions",
        "/home/.cline/data/sessions",
    ];
    // An editor's folder differs from system to system.
    let (editors, others): (Vec<_>, Vec<_>) = folders.into_iter().partition(|it| it.iter().any(|part| part == "Code"));
    assert_eq!((others, editors.len()), (expected.map(PathBuf::from).to_vec(), 3));
}

#[test]
fn find_leaves_out_what_is_no_conversation() {
    let home = tempfile::tempdir().unwrap();
    let document = [".gemini/tmp/shop/chats/session-1.json"];
    let logs =
        ["opencode/opencode-beta.db", "p/a/subagents/agent-1.jsonl", "p/a b.JSONL", "sessions/rollout.jsonl.zst"];
    let others = [
        ".gemini/tmp/shop/logs/a.jsonl",
        "history.jsonl",
        "p/a/tool-results/a.jsonl",
        "p/index.json",
        "p/notes.md",
        "opencode/auth.json",
        "opencode/a.jsonl",
    ];
    for (names, content) in [(&document[..], "{\n\"projectHash\": \"ab12\""), (&logs, ""), (&others, "{}")] {
        for path in names.iter().map(|name| home.path().join(name)) {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
    }
    #[cfg(unix)]
    for (link, target) in [("p/loop", ""), ("p/second-name", "p/a"), ("p/broken.jsonl", "missing")] {
        std::os::unix::fs::symlink(home.path().join(target), home.path().join(link)).unwrap();
    }
    let found = find(home.path());
    assert_eq!(found.files, document.iter().chain(&logs).map(|name| home.path().join(name)).collect::<Vec<_>>());
    assert!(found.unreadable.is_empty());
    assert_eq!(find(&home.path().join("missing")).unreadable.len(), 1);
}

#[test]
fn rarer_places_are_searched_where_they_exist() {
    let home = tempfile::tempdir().unwrap();
    let rare = [".config/claude/projects", ".cache/.gemini/tmp", ".local/share/opencode/work.sqlite"]
        .map(|it| home.path().join(it));
    let variable = |name: &str| (name == "OPENCODE_DB").then(|| "work.sqlite".into());
    let count = || {
        transcript_folders(&Home { folder: home.path(), variable: &variable })
            .iter()
            .filter(|it| rare.contains(it))
            .count()
    };
    assert_eq!(count(), 0);
    [&*rare[0], &rare[1], rare[2].parent().unwrap()].iter().for_each(|folder| fs::create_dir_all(folder).unwrap());
    fs::write(&rare[2], "").unwrap();
    assert_eq!(count(), 3);
}

#[test]
fn a_host_that_resumes_only_in_the_projects_folder_is_taken_there() {
    let command = |host| {
        resume_command(&Conversation {
            folder: Some("/my shop".into()),
            ..Conversation::new("a".into(), Format::named(host))
        })
    };
    assert_eq!(command("gemini-cli").unwrap(), "cd '/my shop' && gemini --resume a");
    assert_eq!(command("codex").unwrap(), "codex resume a");
}

#[test]
fn an_id_stays_one_argument_of_the_resume_command() {
    let command = |id: &str, format| resume_command(&Conversation::new(id.into(), format));
    assert_eq!(command("a-1", Format::named("codex")).unwrap(), "codex resume a-1");
    assert_eq!(command("it's $(x)", Format::named("claude-code")).unwrap(), r"claude --resume 'it'\''s $(x)'");
    assert_eq!(command("ses_1", Format::named("opencode")).unwrap(), "opencode --session ses_1");
    assert_eq!(command("--help", Format::named("gemini-cli")), None);
    assert_eq!(command("a-1", Format::NATIVE), None);
}
