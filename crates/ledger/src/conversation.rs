use serde::{Deserialize, Serialize};

use crate::ConversationId;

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
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    ClaudeCode,
    Codex,
    GeminiCli,
    #[serde(rename = "opencode")]
    OpenCode,
    #[serde(rename = "specstory")]
    SpecStory,
    #[serde(rename = "chatgpt-export")]
    ChatGpt,
    #[serde(rename = "claude-ai-export")]
    ClaudeAi,
    #[serde(rename = "messages-array")]
    Messages,
    Pasted,
    Native,
}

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
        Self { id, format, folder: None, title: None, attendance: Attendance::default(), parent: None }
    }

    /// A subagent's parent. A fork has a parent too, but a life of its own.
    pub fn spawned_by(&self) -> Option<&ConversationId> {
        self.parent.as_ref().filter(|_| self.attendance == Attendance::Subagent)
    }

    /// The last part of the folder's path, whichever platform wrote it.
    pub fn project(&self) -> Option<&str> {
        self.folder.as_deref()?.rsplit(['/', '\\']).find(|part| !part.is_empty())
    }
}

impl Format {
    pub fn name(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::Codex => "codex",
            Self::GeminiCli => "gemini-cli",
            Self::OpenCode => "opencode",
            Self::SpecStory => "specstory",
            Self::ChatGpt => "chatgpt-export",
            Self::ClaudeAi => "claude-ai-export",
            Self::Messages => "messages-array",
            Self::Pasted => "pasted",
            Self::Native => "native",
        }
    }

    /// Whether a host writes it as the conversation goes on, as opposed to a copy that anyone may have made.
    pub fn is_hosts_own(self) -> bool {
        matches!(self, Self::ClaudeCode | Self::Codex | Self::GeminiCli | Self::OpenCode)
    }

    /// The author of the assistant's turns, unless the transcript names one.
    pub fn agent(self) -> &'static str {
        match self {
            Self::ClaudeCode | Self::ClaudeAi => "claude",
            Self::Codex => "codex",
            Self::GeminiCli => "gemini",
            Self::OpenCode => "opencode",
            Self::ChatGpt => "chatgpt",
            Self::SpecStory | Self::Messages | Self::Pasted | Self::Native => "agent",
        }
    }
}
