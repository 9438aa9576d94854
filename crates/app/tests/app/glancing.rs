//! The sync of `status`, `watch` and `serve`, in a history too large to walk each time.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use owed_app::admin;
use owed_app::settings::AgentContext;
use owed_engine::Glance;

use crate::machine::{Machine, minute};

const FILES: usize = 420;
const QUESTION: [&str; 2] = ["Look at the parser.", "🈸 Shall I rename the parser module?"];

fn files_read(machine: &Machine, hints: Vec<PathBuf>) -> usize {
    admin::glance(
        &machine.engine,
        &AgentContext::default(),
        Glance { hints, ..Glance::unaided(vec![machine.projects()]) },
        &|_| {},
    )
    .unwrap()
    .files
}

#[test]
fn a_glance_finds_new_and_recent_files_at_once_and_old_ones_by_a_hint_or_in_a_minute() {
    let machine = Machine::new();
    (0..FILES).for_each(|number| machine.chat(number, ["Hello.", "Hello."], minute(0)));
    machine.age_files(FILES);
    // Windows opens no folder as a file. There, a folder that has just changed is read once more.
    for folder in fs::read_dir(machine.projects()).unwrap().map(|it| it.unwrap().path()).chain([machine.projects()]) {
        File::open(folder).and_then(|it| it.set_modified(SystemTime::now() - Duration::from_secs(60))).ok();
    }
    assert_eq!([files_read(&machine, Vec::new()), files_read(&machine, Vec::new())], [FILES, 0]);

    [0, 3, FILES - 1].into_iter().for_each(|number| machine.chat(number, QUESTION, minute(0)));
    assert_eq!(files_read(&machine, Vec::new()), 1, "the recent one");
    assert_eq!(files_read(&machine, vec![machine.file_of(3), machine.transcript()]), 1, "the hinted one");
    machine.chat(FILES + 1, QUESTION, minute(0));
    assert_eq!(files_read(&machine, Vec::new()), 1, "the new one");
    machine.chat(FILES + 1, QUESTION, minute(0));
    assert_eq!(files_read(&machine, Vec::new()), 1, "the new one again");
    machine.wait(1);
    assert_eq!(files_read(&machine, Vec::new()), 1, "the old one");
}

#[test]
fn a_small_history_is_walked_every_time() {
    let machine = Machine::new();
    (0..30).for_each(|number| machine.chat(number, QUESTION, minute(0)));
    machine.age_files(30);
    assert_eq!(files_read(&machine, Vec::new()), 30);

    machine.chat(0, QUESTION, minute(0));

    assert_eq!(files_read(&machine, Vec::new()), 1);
}
