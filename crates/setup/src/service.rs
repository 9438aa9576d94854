//! `owed watch` as a service of the user's, which starts when they log in.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, io};

use owed_hosts::Home;
use owed_ledger::one_line;

use crate::{Launch, Obstacle, file};

/// Tells our file from one of the person's that has the same name.
const MARK: &str = "`owed setup` replaces and removes any file that has this line.";
const UNIT: &str = "owed-watch.service";
const LABEL: &str = "owed.watch";
/// A service starts with almost no environment. `OWED_TEAM` is left out, since it may hold a password.
const OWN_VARIABLES: [&str; 4] = ["PATH", "OWED_SETTINGS", "XDG_CONFIG_HOME", "XDG_DATA_HOME"];

#[derive(Debug, Clone)]
pub struct Service {
    manager: Manager,
    path: PathBuf,
    variables: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Manager {
    Systemd,
    Launchd,
}

impl Service {
    /// `None` on a system whose services owed does not know.
    pub fn of_process(home: &Path) -> Option<Self> {
        let set = |name: &str| env::var(name).ok().filter(|it| !it.is_empty() && !it.contains(char::is_control));
        let (manager, path) = match env::consts::OS {
            "macos" => (Manager::Launchd, home.join(format!("Library/LaunchAgents/{LABEL}.plist"))),
            "linux" => {
                let settings = set("XDG_CONFIG_HOME").map_or_else(|| home.join(".config"), PathBuf::from);
                (Manager::Systemd, settings.join("systemd/user").join(UNIT))
            }
            _ => return None,
        };
        // The service must find the same transcripts, so it gets each variable that the search for them reads.
        let names = RefCell::new(OWN_VARIABLES.map(str::to_owned).to_vec());
        let noting = |name: &str| {
            names.borrow_mut().push(name.to_owned());
            env::var_os(name)
        };
        owed_hosts::transcript_folders(&Home { folder: home, variable: &noting });
        let variables = names.take().into_iter().filter_map(|name| Some((name.clone(), set(&name)?))).collect();
        Some(Self { manager, path, variables })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_installed(&self) -> bool {
        file::read(&self.path).is_ok_and(|text| text.contains(MARK))
    }

    /// With no `launch`, our file is removed.
    pub(crate) fn revise(&self, launch: Option<&Launch>) -> Result<Option<file::Revision>, Obstacle> {
        file::revise(&self.path, |text| match (text.is_empty() || text.contains(MARK), launch) {
            (true, Some(launch)) => Ok(self.text(&launch.watch_words())),
            (true, None) => Ok(String::new()),
            (false, Some(_)) => Err(Obstacle::ForeignService),
            (false, None) => Ok(text.to_owned()),
        })
    }

    /// A service that cannot be started leaves no file, so that the next setup tries again.
    pub(crate) fn write(&self, launch: Option<&Launch>) -> Result<(), Obstacle> {
        if self.is_installed() {
            // It may not be running, or the manager may be gone.
            let _ = self.stop();
        }
        self.revise(launch)?.map_or(Ok(()), |revision| revision.write(&self.path))?;
        let started = if launch.is_some() { self.start() } else { Ok(()) };
        if started.is_err() {
            std::fs::remove_file(&self.path)?;
        }
        started.map_err(Obstacle::NotStarted)
    }

    fn start(&self) -> io::Result<()> {
        match self.manager {
            Manager::Systemd => systemctl(&["daemon-reload"]).and_then(|()| systemctl(&["enable", "--now", UNIT])),
            Manager::Launchd => run(Command::new("launchctl").args(["load", "-w"]).arg(&self.path)),
        }
    }

    fn stop(&self) -> io::Result<()> {
        match self.manager {
            Manager::Systemd => systemctl(&["disable", "--now", UNIT]),
            Manager::Launchd => run(Command::new("launchctl").arg("unload").arg(&self.path)),
        }
    }

    fn text(&self, words: &[&str]) -> String {
        match self.manager {
            Manager::Systemd => unit(words, &self.variables),
            Manager::Launchd => property_list(words, &self.variables),
        }
    }
}

fn unit(words: &[&str], variables: &BTreeMap<String, String>) -> String {
    let quoted = |word: &str| format!("\"{}\"", word.replace('\\', "\\\\").replace('"', "\\\"").replace('%', "%%"));
    let command: Vec<_> = words.iter().map(|word| quoted(word)).collect();
    let environment: String =
        variables.iter().map(|(name, value)| format!("Environment={}\n", quoted(&format!("{name}={value}")))).collect();
    // The colon keeps systemd from expanding a `$`.
    format!(
        "# {MARK}\n[Unit]\nDescription=Tells you of stuck agents and of what waits on you\n\n\
         [Service]\nExecStart=:{}\n{environment}Restart=on-failure\nRestartSec=30\n\n[Install]\nWantedBy=default.target\n",
        command.join(" ")
    )
}

fn property_list(words: &[&str], variables: &BTreeMap<String, String>) -> String {
    let string = |word: &str| {
        format!("<string>{}</string>", word.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"))
    };
    let command: String = words.iter().map(|word| format!("    {}\n", string(word))).collect();
    let environment: String =
        variables.iter().map(|(name, it)| format!("    <key>{name}</key>{}\n", string(it))).collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!-- {MARK} -->\n<plist version=\"1.0\">\n<dict>\n  \
         <key>Label</key><string>{LABEL}</string>\n  <key>ProgramArguments</key>\n  <array>\n{command}  </array>\n  \
         <key>EnvironmentVariables</key>\n  <dict>\n{environment}  </dict>\n  \
         <key>KeepAlive</key><true/>\n  <key>ThrottleInterval</key><integer>30</integer>\n</dict>\n</plist>\n"
    )
}

fn systemctl(arguments: &[&str]) -> io::Result<()> {
    run(Command::new("systemctl").arg("--user").args(arguments))
}

fn run(command: &mut Command) -> io::Result<()> {
    let program = command.get_program().display().to_string();
    let ran = command.stdin(Stdio::null()).output();
    let ran = ran.map_err(|error| io::Error::other(format!("cannot run {program}: {error}")))?;
    let said = one_line(&String::from_utf8_lossy(&ran.stderr));
    if ran.status.success() { Ok(()) } else { Err(io::Error::other(format!("{program} failed: {said}"))) }
}

#[cfg(test)]
mod tests {
    use super::{property_list, unit};

    const WORDS: [&str; 2] = ["/a & <b>/100% \"c\"/owed", "watch"];

    #[test]
    fn a_path_stays_one_argument_in_a_unit() {
        let text = unit(&WORDS, &[("PATH".to_owned(), "/a b".to_owned())].into());
        assert!(
            text.contains("ExecStart=:\"/a & <b>/100%% \\\"c\\\"/owed\" \"watch\"\nEnvironment=\"PATH=/a b\"\n"),
            "{text}"
        );
    }

    #[test]
    fn a_path_stays_one_argument_in_a_property_list() {
        let text = property_list(&WORDS, &[("PATH".to_owned(), "/a&b".to_owned())].into());
        assert!(
            text.contains("<string>/a &amp; &lt;b&gt;/100% \"c\"/owed</string>\n    <string>watch</string>"),
            "{text}"
        );
        assert!(text.contains("<key>PATH</key><string>/a&amp;b</string>"), "{text}");
    }
}
