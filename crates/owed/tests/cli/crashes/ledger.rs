//! Two homes see the same transcripts grow, move, shrink and change. Only in one is `owed` ever interrupted.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::time::Duration;

use fastrand::Rng;
use serde_json::{Value, json};

use super::{for_each_seed, kill_within, settling, starved, timed};
use crate::harness::Home;
use crate::script::{HOSTS, Host, Script};

const STEPS: usize = 12;
const PROMPTS: [&str; 4] = ["yes", "no, leave it", "Look at the logs.", "Why is it slow?"];

struct Transcript {
    script: Script,
    path: String,
    bytes: Vec<u8>,
}

struct World<'a> {
    quiet: Home,
    troubled: Home,
    random: &'a mut Rng,
    /// How long the last uninterrupted sync took.
    span: Duration,
    acknowledged: BTreeSet<(String, i64)>,
}

impl World<'_> {
    fn grow(&mut self, file: &mut Transcript, step: usize) {
        let (prompt, mut reply) = (format!("Now for part {step}."), String::new());
        file.script.person(&prompt);
        if self.random.bool() {
            self.interrupt_hook(file, json!({"hook_event_name": "UserPromptSubmit", "prompt": prompt}));
        }
        for number in 0..self.random.usize(1..20) {
            if number > 0 {
                file.script.person(PROMPTS[self.random.usize(..PROMPTS.len())]).runs("ls");
            }
            reply = format!("Should I rename module {step}-{number}?");
            file.script.agent(&reply);
        }
        let lines = file.script.unsaved();
        // A host may be caught in the middle of a line.
        let (first, rest) = lines.as_bytes().split_at(self.random.usize(..lines.len()));
        for piece in [first, rest] {
            file.bytes.extend(piece);
            self.each_home(|home| drop(home.append(&file.path, piece)));
            self.show(file);
        }
        self.interrupt_hook(file, json!({"hook_event_name": "Stop", "last_assistant_message": reply}));
    }

    fn relocate(&mut self, file: &mut Transcript, step: usize) {
        let usual = file.script.file();
        let (folder, name) = usual.rsplit_once('/').unwrap();
        let (old, stays) = (std::mem::replace(&mut file.path, format!("{folder}-{step}/{name}")), self.random.bool());
        self.each_home(|home| {
            home.append(&file.path, &file.bytes);
            if !stays {
                fs::remove_file(home.path(&old)).unwrap();
            }
        });
        self.show(file);
    }

    fn truncate(&mut self, file: &mut Transcript) {
        let whole = file.bytes.clone();
        let start = whole[..self.random.usize(..whole.len())].to_vec();
        self.replace(file, start);
        self.replace(file, whole);
    }

    /// Drops some lines for good, as a host that compacts does, and words the rest anew.
    fn rewrite(&mut self, file: &mut Transcript) {
        let text = String::from_utf8(file.bytes.clone()).unwrap();
        let mut lines: Vec<_> = text.split_inclusive('\n').collect();
        let start = self.random.usize(1..=lines.len());
        lines.drain(start..self.random.usize(start..=lines.len()));
        self.replace(file, lines.concat().replace("the logs", "the traces").into_bytes());
    }

    /// A version that is about to vanish is read to its end in both homes, so that they have seen the same.
    fn replace(&mut self, file: &mut Transcript, bytes: Vec<u8>) {
        self.troubled.text(&["sync"]);
        file.bytes = bytes;
        self.each_home(|home| fs::write(home.path(&file.path), &file.bytes).unwrap());
        self.show(file);
    }

    /// Lets both homes read the files as they now are.
    fn show(&mut self, file: &Transcript) {
        self.span = timed(|| drop(self.quiet.text(&["sync"])));
        for _ in 0..self.random.usize(1..3) {
            if self.random.bool() {
                kill_within(self.span, &mut starved(&self.troubled, &["sync"], self.random), self.random);
            } else {
                self.interrupt_hook(file, json!({"hook_event_name": "SessionEnd"}));
            }
        }
    }

    fn interrupt_hook(&mut self, file: &Transcript, mut payload: Value) {
        let (host, prompt) =
            if file.script.host == Host::Codex { ("codex", "turn_id") } else { ("claude-code", "prompt_id") };
        payload["session_id"] = json!(file.script.id);
        payload["cwd"] = json!("/src/shop");
        payload["transcript_path"] = json!(self.troubled.path(&file.path));
        payload[prompt] = json!(file.script.prompt);
        let input = self.troubled.path("payload.json");
        fs::write(&input, payload.to_string()).unwrap();
        let mut hook = starved(&self.troubled, &["hook", host], self.random);
        kill_within(self.span, hook.stdin(File::open(input).unwrap()), self.random);
    }

    /// A command that is cut short may or may not have been recorded. The quiet home follows suit.
    fn settle(&mut self) {
        let (mut open, span) = (self.troubled.items(&["--all"]), self.span * 2);
        open.retain(|item| item["state"] != "closed" && item["waits_on"] == "person");
        let Some(item) = self.random.choice(open) else { return };
        let command = &self.random.choice(settling(item["id"].as_str().unwrap())).unwrap();
        let before = manual_records(&self.troubled);
        let is_acknowledged = match self.random.bool() {
            true => kill_within(span, &mut starved(&self.troubled, command, self.random), self.random).success(),
            false => starved(&self.troubled, command, self.random).output().unwrap().status.success(),
        };
        let added = &manual_records(&self.troubled) - &before;
        assert!(!is_acknowledged || !added.is_empty(), "{command:?} was acknowledged and not recorded");
        if !added.is_empty() {
            self.quiet.text(command);
        }
        self.acknowledged.extend(added.into_iter().filter(|_| is_acknowledged));
    }

    fn each_home(&self, change: impl Fn(&Home)) {
        [&self.quiet, &self.troubled].into_iter().for_each(change);
    }
}

fn manual_records(home: &Home) -> BTreeSet<(String, i64)> {
    let store = rusqlite::Connection::open(home.path(".local/share/owed/owed.db")).unwrap();
    let mut select = store.prepare("SELECT kind, tick FROM records WHERE kind IN ('command', 'verdict')").unwrap();
    select.query_map([], |row| row.try_into()).unwrap().map(Result::unwrap).collect()
}

fn ledger(home: &Home, options: &[&str]) -> Vec<Value> {
    let mut items = home.items(&[&["--all"], options].concat());
    // A command is said when it is recorded.
    items.iter_mut().filter(|item| item["link"] == "manual").for_each(|item| item["closed_at"] = Value::Null);
    items
}

#[test]
fn interruptions_change_nothing_and_lose_no_command() {
    for_each_seed(0..3, |random| {
        let (quiet, troubled) = (Home::new(), Home::new());
        let mut world = World { quiet, troubled, random, span: Duration::ZERO, acknowledged: BTreeSet::new() };
        let mut files = HOSTS.map(|host| {
            // Hosts name files by a UUID, by which sync tells the copies of one conversation.
            let script = Script::new(host, &format!("0000000{}-0000-4000-8000-000000000000", host as u8));
            Transcript { path: script.file(), script, bytes: Vec::new() }
        });
        for step in 0..STEPS {
            let file = &mut files[step % 2];
            match if file.bytes.is_empty() { 0 } else { world.random.u8(..6) } {
                0..3 => world.grow(file, step),
                3 => world.relocate(file, step),
                4 => world.truncate(file),
                _ => world.rewrite(file),
            }
            if world.random.bool() {
                world.settle();
            }
        }
        // The second is a replay of the records, and the first comes from the caches.
        for options in [&[][..], &["--known-at", "2999-01-01"]] {
            let (found, expected) = (ledger(&world.troubled, options), ledger(&world.quiet, options));
            found.iter().zip(&expected).for_each(|(found, expected)| assert_eq!(found, expected));
            assert!(found.len() == expected.len() && !found.is_empty());
        }
        assert!(world.acknowledged.is_subset(&manual_records(&world.troubled)));
        assert!(world.troubled.run(&["doctor"]).stdout.contains("is sound"));
    });
}
