//! A conversation's digest as labelled lines, which the terminal, Markdown, the page and MCP all show.

use owed_evidence::Status;
use owed_ledger::{Finding, ItemId, Side, clip, count, one_line};

use super::{ClaimView, ConversationDigest};
use crate::items::ItemView;
use crate::words;

const BRIEF_ITEMS_MAX: usize = 2;
const CLAIM_CHARS_MAX: usize = 70;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Line {
    pub label: &'static str,
    pub tone: Tone,
    pub text: String,
    /// The item that it is about, or else the number of the turn.
    pub item: Option<ItemId>,
    pub turn_number: Option<u32>,
}

/// The gravest comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tone {
    Alarm,
    Doubt,
    Plain,
    Good,
    Faint,
}

impl Line {
    fn new(label: &'static str, tone: Tone, text: String) -> Self {
        Self { label, tone, text: one_line(&text), item: None, turn_number: None }
    }

    fn of_item(label: &'static str, tone: Tone, item: &ItemView) -> Self {
        Self { item: Some(item.id), ..Self::new(label, tone, words::words(item)) }
    }
}

impl ConversationDigest {
    /// "shop (main)", or the conversation's id where it has no folder.
    pub fn place(&self) -> String {
        words::project_and_branch(self.project.as_deref().unwrap_or(self.conversation.as_str()), self.branch.as_deref())
    }

    /// What to doubt, what is open, what was done, and the asides. Unless `is_full`, long lists are only counted.
    pub fn lines(&self, is_full: bool) -> Vec<Line> {
        let mut lines = self.doubts(is_full);
        // A contradiction and unshipped work have their own lines.
        let has_line = |item: &&ItemView| match item.finding {
            Some(Finding::Contradiction) => self.claims.iter().any(|claim| claim.status == Status::Contradicted),
            Some(Finding::Unshipped) => self.unshipped.is_some(),
            _ => false,
        };
        let open = self.open.iter().filter(|item| !has_line(item)).map(|item| match item.waits_on {
            Side::Person if item.finding.is_some() => Line::of_item("needs you", Tone::Alarm, item),
            Side::Person => Line::of_item("needs you", Tone::Doubt, item),
            Side::Agent => Line::of_item("owes", Tone::Plain, item),
        });
        lines.extend(at_most(open.collect(), if is_full { usize::MAX } else { BRIEF_ITEMS_MAX }, "more open item"));
        lines.extend(self.unshipped.iter().map(|left| match left.confirmed {
            true => Line::new("unshipped", Tone::Doubt, left.work.to_string()),
            false => Line::new("unshipped?", Tone::Plain, left.work.to_string()),
        }));
        lines.extend(self.work(is_full));
        let asides = self.asides.iter().map(|item| Line::of_item("aside", Tone::Faint, item));
        lines.extend(at_most(asides.collect(), if is_full { usize::MAX } else { 1 }, "more aside"));
        lines
    }

    pub(super) fn gravest_tone(&self) -> Tone {
        self.lines(false).iter().map(|line| line.tone.min(Tone::Plain)).min().unwrap_or(Tone::Faint)
    }

    /// A contradiction is told even if a later claim about the same thing held.
    fn doubts(&self, is_full: bool) -> Vec<Line> {
        let last = self.final_claims();
        let is_told = |claim: &&ClaimView| {
            is_full || claim.status == Status::Contradicted || last.iter().any(|it| std::ptr::eq(*it, *claim))
        };
        let (mut lines, mut told) = (Vec::<Line>::new(), Vec::new());
        for claim in &self.claims {
            let (label, tone, because) = match (claim.status, &claim.warning) {
                (Status::Backed, Some(warning)) => ("eased", Tone::Doubt, warning),
                (Status::Contradicted, _) => (claim.status.name(), Tone::Alarm, &claim.because),
                (Status::Backed, None) if is_full => (claim.status.name(), Tone::Good, &claim.because),
                (Status::Backed, None) => continue,
                (status, _) => (status.name(), Tone::Doubt, &claim.because),
            };
            // One sentence may claim several things, which then fare alike.
            let key = (label, if label == "eased" { because } else { &claim.text });
            if (is_told(&claim) || claim.warning.is_some()) && !told.contains(&key) {
                let text = format!("“{}” — {because}", clip(&one_line(&claim.text), CLAIM_CHARS_MAX));
                lines.push(Line { turn_number: Some(claim.number), ..Line::new(label, tone, text) });
                told.push(key);
            }
        }
        lines.sort_by_key(|line| line.tone);
        lines
    }

    fn work(&self, is_full: bool) -> Vec<Line> {
        let line = |label, text: &str| Line::new(label, Tone::Plain, text.to_owned());
        let mut lines: Vec<Line> = match &self.commits[..] {
            [_, .., last] if !is_full => {
                vec![line("commits", &format!("{}, the last {} {}", self.commits.len(), last.sha, last.subject))]
            }
            commits => {
                commits.iter().map(|commit| line("commit", &format!("{} {}", commit.sha, commit.subject))).collect()
            }
        };
        lines.extend(self.pull_requests.iter().map(|address| line("pull request", address)));
        lines.extend(self.deploys.iter().map(|command| line("deployed", command)));
        let backed: Vec<&str> =
            self.final_claims().iter().filter(|it| it.status == Status::Backed).map(|it| it.subject).collect();
        lines.extend((!is_full && !backed.is_empty()).then(|| Line::new("backed", Tone::Good, backed.join(", "))));
        lines
    }
}

fn at_most(mut lines: Vec<Line>, count_max: usize, noun: &str) -> Vec<Line> {
    // A line that counts one more takes as much room as that one.
    if lines.len() > count_max.saturating_add(1) {
        let rest = lines.drain(count_max..).count();
        lines.push(Line::new("", Tone::Faint, format!("and {}", count(rest, noun))));
    }
    lines
}
