//! A round to answer and a plan to take, for the demo's page.

use std::path::Path;
use std::process::Command;
use std::{fs, io};

use owed_engine::{Engine, Result, refusals};

use crate::environment::{Caller, Environment};
use crate::plan::{self, PlanLocation};
use crate::vet;

refusals! {
    enum DemoRefusal {
        NoRepository { cause: io::Error } => "the demo has no plan to show: {cause}", "it needs git";
    }
}

const BILLING: &str = "7c1e52d0-4b8a-4f0e-9a37-d2f6b1c08e44";
const JUDGMENT: &str = include_str!("../../demo/vet.json");
const EXAMPLE: [(&str, &str); 6] = [
    ("plan.toml", include_str!("../../../../examples/plan/plan.toml")),
    ("agent.sh", include_str!("../../../../examples/plan/agent.sh")),
    ("greet.sh", include_str!("../../../../examples/plan/greet.sh")),
    ("tests/bye.sh", include_str!("../../../../examples/plan/tests/bye.sh")),
    ("tests/name.sh", include_str!("../../../../examples/plan/tests/name.sh")),
    ("tests/plain.sh", include_str!("../../../../examples/plan/tests/plain.sh")),
];
const GIT_SETTINGS: [&str; 4] =
    ["user.name=demo", "user.email=demo@localhost", "commit.gpgSign=false", "core.hooksPath=/dev/null"];

pub(super) fn vet_the_migration(engine: &Engine) -> Result<()> {
    let conversation = engine.find_conversation(BILLING)?;
    let folder = conversation.folder.clone().unwrap_or_default();
    let judgment = vet::judgment(serde_json::from_str(JUDGMENT).map_err(owed_store::Error::from)?)?;
    let mut vetting = vet::vetting(engine, conversation, folder.as_ref(), judgment.action.as_deref(), Caller::Unknown)?;
    vetting.judge(&judgment, "claude")
}

/// Draws the sheet of the example plan, in a repository that it makes in the environment's home.
pub fn show_example_plan(engine: &Engine, scratch: &Environment) -> Result<()> {
    let folder = scratch.home.join("greeter");
    make_repository(&folder).map_err(|cause| DemoRefusal::NoRepository { cause })?;
    plan::show_plan(engine, &PlanLocation::of_file(&folder.join("plan.toml"), &folder)?, scratch).map(drop)
}

fn make_repository(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder.join("tests"))?;
    EXAMPLE.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))?;
    for args in [&["init"][..], &["add", "--all"], &["commit", "--message", "Add the greeter"]] {
        // With none of the person's variables, git cannot be led to a repository of theirs.
        let mut git = Command::new("git");
        git.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path))).current_dir(folder);
        let output = git.args(GIT_SETTINGS.iter().flat_map(|setting| ["-c", setting])).args(args).output()?;
        if !output.status.success() {
            return Err(io::Error::other(String::from_utf8_lossy(&output.stderr).trim().to_owned()));
        }
    }
    Ok(())
}
