//! A message on its way to an agent. It is a file beside the store, whose name says how far it has come, so that what a
//! killed process leaves behind shows whether the agent can have it. Whoever holds a letter has a shared lock on it.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use owed_ledger::{ActId, Anchor, ConversationId};
use serde::{Deserialize, Serialize};

#[derive(Debug)]
pub struct Letter {
    pub(crate) contents: Contents,
    /// A store that is only in memory has no files beside it.
    file: Option<(PathBuf, File)>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Contents {
    pub(crate) conversation: ConversationId,
    pub(crate) message: String,
    /// A reminder has none.
    pub(crate) answers: Vec<ActId>,
}

/// A letter that has arrived has no file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    /// It waits for a hook of its conversation. Whoever renames the file has it.
    Posted,
    Unsent,
    /// The agent may have it.
    Sending,
}

impl Stage {
    /// In the order in which a posted letter goes through them.
    const ALL: [Self; 3] = [Self::Posted, Self::Unsent, Self::Sending];

    fn extension(self) -> &'static str {
        match self {
            Self::Posted => "posted",
            Self::Unsent => "unsent",
            Self::Sending => "sending",
        }
    }

    fn of(path: &Path) -> Option<Self> {
        Self::ALL.into_iter().find(|stage| path.extension().is_some_and(|it| it == stage.extension()))
    }
}

pub(crate) fn mail_folder(store: &Path) -> PathBuf {
    store.with_added_extension("mail")
}

/// How the names of a conversation's files begin.
pub(crate) fn address(conversation: &ConversationId) -> String {
    ActId::of(Anchor::default(), &[conversation.as_str()]).to_string()
}

/// Passes the letters on with `write`. Let it be the last thing that a hook does, since a host ignores a killed one.
pub fn send(mut letters: Vec<Letter>, write: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    letters.iter_mut().try_for_each(|letter| letter.move_to(Stage::Sending))?;
    let written = write();
    match &written {
        Ok(()) => letters.into_iter().for_each(Letter::discard),
        // The host has gone, so nobody has read them.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
            letters.iter_mut().try_for_each(|letter| letter.move_to(Stage::Unsent))?;
        }
        Err(_) => {}
    }
    written
}

impl Letter {
    pub fn message(&self) -> &str {
        &self.contents.message
    }

    pub(crate) fn write(store: Option<&Path>, contents: Contents) -> io::Result<Self> {
        let Some(folder) = store.map(mail_folder) else { return Ok(Self { contents, file: None }) };
        owed_store::create_private_folder(&folder)?;
        let (prefix, suffix) = (address(&contents.conversation), format!(".{}", Stage::Unsent.extension()));
        let mut file = tempfile::Builder::new().prefix(&prefix).rand_bytes(12).suffix(&suffix).tempfile_in(folder)?;
        file.as_file().lock_shared()?;
        file.write_all(&serde_json::to_vec(&contents)?)?;
        let (file, path) = file.keep()?;
        Ok(Self { contents, file: Some((path, file)) })
    }

    /// Takes one that is posted to the conversation.
    pub(crate) fn take(store: &Path, conversation: &ConversationId) -> Option<Self> {
        let address = address(conversation);
        let is_meant = |path: &Path| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(&address));
        let mut posted = files(store).filter(|(path, stage)| *stage == Stage::Posted && is_meant(path));
        posted.find_map(|(path, _)| {
            let file = File::open(&path).ok().filter(|file| file.try_lock_shared().is_ok())?;
            let mut letter = Self::read(path, file)?;
            letter.move_to(Stage::Unsent).ok().map(|()| letter)
        })
    }

    /// Those that nobody holds any more. Nobody else can take them until they are dropped.
    pub(crate) fn abandoned(store: &Path) -> impl Iterator<Item = (Self, Stage)> {
        files(store).filter_map(|(path, stage)| {
            // It may have moved on before we got the lock.
            let file = File::open(&path).ok().filter(|file| file.try_lock().is_ok() && path.exists())?;
            Some((Self::read(path, file)?, stage))
        })
    }

    fn read(path: PathBuf, mut file: File) -> Option<Self> {
        let mut bytes = Vec::new();
        // The writer of an empty file may be about to lock it.
        file.read_to_end(&mut bytes).ok().filter(|&length| length > 0)?;
        // The writer of a torn one died before it had claimed anything.
        let contents = serde_json::from_slice(&bytes).inspect_err(|_| drop(fs::remove_file(&path))).ok()?;
        Some(Self { contents, file: Some((path, file)) })
    }

    /// The same at every stage.
    pub(crate) fn name(&self) -> Option<String> {
        Some(self.file.as_ref()?.0.file_stem()?.to_string_lossy().into_owned())
    }

    /// Fails if another process has taken it.
    pub(crate) fn move_to(&mut self, stage: Stage) -> io::Result<()> {
        let Some((path, _)) = &mut self.file else { return Ok(()) };
        let next = path.with_extension(stage.extension());
        fs::rename(&*path, &next).map(|()| *path = next)
    }

    /// Whether a hook has taken it and passed it on.
    pub(crate) fn has_arrived(&self) -> bool {
        let is_at = |stage: Stage| self.file.iter().any(|(path, _)| path.with_extension(stage.extension()).exists());
        !Stage::ALL.into_iter().any(is_at)
    }

    /// If this fails, the letter is dealt with as an abandoned one.
    pub(crate) fn discard(self) {
        self.file.iter().for_each(|(path, _)| drop(fs::remove_file(path)));
    }
}

impl Drop for Letter {
    /// Closing would not free the lock while another thread is starting a program, which has a copy of the file.
    fn drop(&mut self) {
        self.file.iter().for_each(|(_, file)| drop(file.unlock()));
    }
}

fn files(store: &Path) -> impl Iterator<Item = (PathBuf, Stage)> + use<> {
    let paths = fs::read_dir(mail_folder(store)).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter_map(|path| Stage::of(&path).map(|stage| (path, stage)))
}
