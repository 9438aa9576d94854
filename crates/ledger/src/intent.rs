use std::fmt;

use serde::{Deserialize, Serialize};

macro_rules! intents {
    ($($(#[$doc:meta])* $variant:ident $name:literal $mark:expr,)*) => {
        /// What a paragraph, a fragment or a command does.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum Intent {
            $($(#[$doc])* #[serde(rename = $name)] $variant,)*
        }

        impl Intent {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// The character that declares this intent at the start of a paragraph.
            pub fn mark(self) -> Option<char> {
                match self { $(Self::$variant => $mark,)* }
            }
        }
    };
}

// The trained weights know an intent by its place here, so a new one goes at the end.
intents! {
    Report "report" Some('㊢'),
    ReportProblem "report-problem" Some('㊩'),
    Explain "explain" Some('🈖'),
    Verify "verify" Some('㊬'),
    AskAction "ask-action" Some('🈸'),
    Clarify "clarify" Some('🈯'),
    Propose "propose" Some('㊭'),
    Delegate "delegate" Some('㊯'),
    Approve "approve" Some('㊣'),
    Disagree "disagree" Some('🈚'),
    Qualify "qualify" Some('㊟'),
    Defer "defer" Some('🈝'),
    Constrain "constrain" Some('🈲'),
    Extend "extend" Some('🈕'),
    Redirect "redirect" Some('🈘'),
    Prioritize "prioritize" Some('㊝'),
    Withdraw "withdraw" Some('🈡'),
    Retract "retract" Some('🈹'),
    Continue "continue" Some('🈰'),
    Explore "explore" Some('㊫'),
    Collect "collect" Some('㊮'),
    Gist "gist" Some('㊥'),
    Unresolved "unresolved" Some('🈳'),
    Offer "offer" None,
    Accept "accept" None,
    Promise "promise" None,
    Commit "commit" None,
    Grant "grant" None,
    Fulfil "fulfil" None,
    Release "release" None,
    Lapse "lapse" None,
    Reversal "reversal" None,
    /// The linked items were asked again, overtaken or left behind.
    Supersede "supersede" None,
    /// The author's new words for the linked item, as when a task list changes.
    Restate "restate" None,
    /// Keeps the linked items off the list until the act's `due`.
    Snooze "snooze" None,
    /// The holder of the linked items was reminded of them.
    Remind "remind" None,
    /// An agent stopped again after a reminder, so the linked items go to the person.
    Escalate "escalate" None,
    Claim "claim" None,
    Reservation "reservation" None,
    Pause "pause" None,
    /// A claim, a reservation or a pause was ended by its own protocol or condition.
    Discharge "discharge" None,
    /// A reader or a review found that the linked items deserve the list after all.
    Raise "raise" None,
    /// Gives the linked item a check, whose command is the act's text. An agent can only propose one.
    Expect "expect" None,
}

impl Intent {
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|intent| intent.name().eq_ignore_ascii_case(name))
    }

    pub fn from_mark(mark: char) -> Option<Self> {
        Self::ALL.iter().copied().find(|intent| intent.mark() == Some(mark))
    }

    /// Two marks label a paragraph without doing anything.
    pub fn is_act(self) -> bool {
        !matches!(self, Self::Gist | Self::Unresolved)
    }

    /// Whether it puts the linked items on the list. What someone prioritizes belongs there, and the first release
    /// stored `prioritize` where a reader now says `raise`.
    pub fn raises(self) -> bool {
        matches!(self, Self::Raise | Self::Prioritize)
    }
}

impl fmt::Display for Intent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
