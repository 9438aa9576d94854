//! The `[watch]` table of the settings.

use jiff::SignedDuration;
use jiff::civil::Time;
use owed_engine::Result;
use owed_ledger::Length;
use serde::Deserialize;

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WatchSettings {
    /// How long an item and its holder must have been still.
    pub idle: Length,
    pub(crate) quiet_hours: Option<QuietHours>,
    /// Unless set, it is on when there is no command and no webhook.
    desktop: Option<bool>,
    /// A program and its arguments, run with the reminder as JSON on standard input.
    pub(crate) command: Vec<String>,
    pub(crate) webhook: Option<String>,
    /// A program and its arguments, run in the conversation's folder with the nudge on standard input.
    pub(crate) wake: Vec<String>,
}

/// "22:00-08:00", in local time.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct QuietHours {
    start: Time,
    end: Time,
}

impl Default for WatchSettings {
    fn default() -> Self {
        let idle = Length::minutes(10);
        Self { idle, quiet_hours: None, desktop: None, command: Vec::new(), webhook: None, wake: Vec::new() }
    }
}

impl WatchSettings {
    pub fn idle_time(&self) -> SignedDuration {
        self.idle.duration().try_into().unwrap_or(SignedDuration::MAX)
    }

    pub(crate) fn uses_desktop(&self) -> bool {
        self.desktop.unwrap_or(cfg!(unix) && self.command.is_empty() && self.webhook.is_none())
    }
}

impl QuietHours {
    pub(crate) fn contain(self, time: Time) -> bool {
        if self.start <= self.end {
            (self.start..self.end).contains(&time)
        } else {
            !(self.end..self.start).contains(&time)
        }
    }
}

impl TryFrom<String> for QuietHours {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let time = |text: &str| Time::strptime("%H:%M", text.trim()).ok();
        let hours =
            text.split_once(['-', '–']).and_then(|(start, end)| Some(Self { start: time(start)?, end: time(end)? }));
        hours.ok_or("expected two times of day, such as \"22:00-08:00\"")
    }
}
