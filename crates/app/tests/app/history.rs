//! Many Claude Code conversations in folders, as a large history has them.

use std::fs::{self, File, OpenOptions};
use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use owed_app::admin;
use owed_app::settings::AgentContext;
use owed_engine::Input;
use serde_json::json;

use crate::machine::Machine;

impl Machine {
    pub(crate) fn projects(&self) -> PathBuf {
        self.folder.path().join("projects")
    }

    pub(crate) fn file_of(&self, conversation: usize) -> PathBuf {
        self.projects().join(format!("p{}/{conversation:08x}-0000-4000-9000-000000000000.jsonl", conversation % 3))
    }

    /// Adds an exchange: a prompt and its reply.
    pub(crate) fn chat(&self, conversation: usize, [prompt, reply]: [&str; 2], at: Timestamp) {
        let path = self.file_of(conversation);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let mut file = OpenOptions::new().create(true).append(true).open(&path).unwrap();
        let exchange = format!("{conversation}-{}", file.metadata().unwrap().len());
        for (role, text) in [("user", prompt), ("assistant", reply)] {
            let id = format!("{exchange}-{role}");
            let row = json!({
                "type": role, "uuid": id, "promptId": exchange, "timestamp": at,
                "sessionId": path.file_stem().unwrap().to_str(), "cwd": format!("/src/p{}", conversation % 3),
                "message": {"id": id, "role": role, "content": [{"type": "text", "text": text}]},
            });
            writeln!(file, "{row}").unwrap();
        }
    }

    /// Starts a conversation with the turns of another.
    pub(crate) fn resume(&self, earlier: usize, conversation: usize) {
        let [earlier, path] = [earlier, conversation].map(|number| self.file_of(number));
        let [old, new] = [&earlier, &path].map(|path| path.file_stem().unwrap().to_str().unwrap());
        fs::write(&path, fs::read_to_string(&earlier).unwrap().replace(old, new)).unwrap();
    }

    /// Gives each file a time of its own, the first the oldest.
    pub(crate) fn age_files(&self, count: usize) {
        for number in 0..count {
            let time = SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000 + number as u64);
            File::options().append(true).open(self.file_of(number)).unwrap().set_modified(time).unwrap();
        }
    }

    pub(crate) fn sync_projects(&self) {
        admin::sync(&self.engine, &AgentContext::default(), vec![Input::Usual(self.projects())], &|_| {}).unwrap();
    }
}
