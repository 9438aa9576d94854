use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub(crate) const OWED: &str = env!("CARGO_BIN_EXE_owed");

/// A scratch home. Nothing of the real one, or of the real environment, reaches a program run in it.
pub(crate) struct Home(TempDir);

#[derive(Debug)]
pub(crate) struct Ran {
    pub(crate) status: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Home {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(relative)
    }

    /// Adds to the end of a file, creating it and its folders as needed.
    pub(crate) fn append(&self, relative: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        OpenOptions::new().create(true).append(true).open(&path).unwrap().write_all(content.as_ref()).unwrap();
        path
    }

    pub(crate) fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env_clear().env("HOME", self.0.path()).env("PATH", "/usr/bin:/bin").env("TZ", "UTC");
        if cfg!(windows) {
            // Windows does not go by HOME, and its programs do not start without SYSTEMROOT.
            command.env("USERPROFILE", self.0.path()).envs(std::env::var_os("SYSTEMROOT").map(|it| ("SYSTEMROOT", it)));
            command.env("APPDATA", self.path(".config")).env("LOCALAPPDATA", self.path(".local/share"));
        }
        command.current_dir(self.0.path()).stdin(Stdio::null());
        command
    }

    pub(crate) fn run(&self, args: &[&str]) -> Ran {
        self.feed(args, "")
    }

    pub(crate) fn feed(&self, args: &[&str], input: &str) -> Ran {
        self.finish(self.command(OWED).args(args), input)
    }

    /// Runs `owed` on a terminal, at which the person types `typed`. A shell reads `arguments`.
    pub(crate) fn at_terminal(&self, arguments: &str, typed: &str) -> Ran {
        let mut script = self.command("script");
        script.env("NO_COLOR", "1").env("COLUMNS", "100");
        self.finish(script.args(["-qec", &format!("{OWED} {arguments}"), "/dev/null"]), typed)
    }

    /// Runs a prepared command. The home's own path reads `~` in what it printed.
    pub(crate) fn finish(&self, command: &mut Command, input: &str) -> Ran {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // A command that fails early closes its input, which is its right.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap().replace(self.0.path().to_str().unwrap(), "~");
        Ran { status: output.status.code().unwrap_or(-1), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// Standard output of a command that must succeed.
    #[track_caller]
    pub(crate) fn text(&self, args: &[&str]) -> String {
        let ran = self.run(args);
        assert_eq!(ran.status, 0, "owed {args:?}: {}", ran.stderr);
        ran.stdout
    }

    #[track_caller]
    pub(crate) fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.text(&[args, &["--json"]].concat())).unwrap()
    }

    #[track_caller]
    pub(crate) fn items(&self, args: &[&str]) -> Vec<Value> {
        self.json(args)["items"].as_array().unwrap().clone()
    }

    /// The one item, in any state, whose text has these words.
    #[track_caller]
    pub(crate) fn item(&self, words: &str) -> Value {
        let mut items = self.items(&["list", "--all"]);
        // An agreement repeats its offer, and a task list its tasks.
        let is_repeat =
            |item: &Value| item["kind"] == "agreement" || (item["kind"] == "promise" && !item["parent"].is_null());
        items.retain(|item| item["text"].as_str().unwrap().contains(words) && !is_repeat(item));
        assert_eq!(items.len(), 1, "{items:#?}");
        items.remove(0)
    }
}

/// The folder of reference material that conformance tests read.
pub(crate) fn shared() -> PathBuf {
    std::env::var_os("OWED_SHARED").expect("OWED_SHARED names the reference folder").into()
}
