use std::fmt;

use serde::{Deserialize, Serialize, Serializer};

use crate::ConversationId;

const FORMAT_BYTES_MAX: usize = 24;

/// What is known of a conversation apart from its turns.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Conversation {
    pub id: ConversationId,
    pub format: Format,
    /// The folder that the agent started in.
    pub folder: Option<String>,
    pub title: Option<String>,
    pub attendance: Attendance,
    /// The conversation that handed work to this one.
    pub parent: Option<ConversationId>,
    /// The latest git branch that the host recorded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// The main checkout, where `folder` is in a git worktree.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repository: Option<String>,
}

/// The name of the host, or of the kind of file, that a conversation came from. The `hosts` crate knows what it means.
///
/// It holds the name itself, padded with zeros, so that it can be a constant and be copied.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "String")]
pub struct Format([u8; FORMAT_BYTES_MAX]);

/// Who is on the other end from the agent.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Attendance {
    #[default]
    Attended,
    /// A script may have sent the prompts.
    Headless,
    /// Another agent sent the prompts.
    Subagent,
}

impl Conversation {
    pub fn new(id: ConversationId, format: Format) -> Self {
        let attendance = Attendance::default();
        Self { id, format, folder: None, title: None, attendance, parent: None, branch: None, repository: None }
    }

    /// A subagent's parent. A fork has a parent too, but a life of its own.
    pub fn spawned_by(&self) -> Option<&ConversationId> {
        self.parent.as_ref().filter(|_| self.attendance == Attendance::Subagent)
    }

    /// The last part of its repository's or its folder's path, whichever platform wrote it.
    ///
    /// A worktree may be gone by the time we look, so the usual places for them inside a repository count too.
    ///
    /// ```
    /// use owed_ledger::{Conversation, Format};
    ///
    /// let project = |folder: &str| {
    ///     let conversation = Conversation { folder: Some(folder.into()), ..Conversation::new("c".into(), Format::NATIVE) };
    ///     conversation.project().unwrap().to_owned()
    /// };
    /// assert_eq!(["/src/cli/.worktrees/3", r"C:\cli\.tool\worktrees\fix"].map(project), ["cli", "cli"]);
    /// assert_eq!(["/home/ana/.tool/worktrees/1f2e/cli", "/home/ana/worktrees/cli"].map(project), ["cli", "cli"]);
    /// ```
    pub fn project(&self) -> Option<&str> {
        let folder = self.repository.as_deref().or(self.folder.as_deref())?;
        let mut parts = folder.rsplit(['/', '\\']).filter(|part| !part.is_empty());
        let last = parts.next();
        let repository = match parts.next() {
            Some(".worktrees") => parts.next(),
            Some("worktrees") => parts.next().filter(|tool| tool.starts_with('.')).and(parts.next()),
            _ => None,
        };
        repository.or(last)
    }
}

impl Format {
    /// owed's own JSON Lines, and the conversations that owed itself starts.
    pub const NATIVE: Self = Self::named("native");

    /// Panics if the name is too long, which for a constant fails the build.
    pub const fn named(name: &str) -> Self {
        let mut bytes = [0; FORMAT_BYTES_MAX];
        bytes.split_at_mut(name.len()).0.copy_from_slice(name.as_bytes());
        Self(bytes)
    }

    pub fn name(&self) -> &str {
        str::from_utf8(&self.0).unwrap_or_default().trim_end_matches('\0')
    }
}

impl TryFrom<String> for Format {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        let is_plain = name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
        let fits = (1..=FORMAT_BYTES_MAX).contains(&name.len());
        (is_plain && fits).then(|| Self::named(&name)).ok_or("a format's name is a short word in lower case")
    }
}

impl Serialize for Format {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl fmt::Debug for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
