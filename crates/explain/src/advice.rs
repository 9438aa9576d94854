//! What to do about one open item, and the patterns that say why.

use owed_app::items::ItemView;
use owed_ledger::{Finding as Found, ItemKind, Side};
use owed_patterns::Library;

use crate::judge::Finding;
use crate::observe;
use crate::words::{list, sureness};

const TITLES_MAX: usize = 3;
/// The pattern about reminders, which has a sentence of its own.
pub(crate) const REMINDING: &str = "owed/token-machine";

/// An item's findings. If a pattern is pinned, the first is of that one.
pub(crate) struct Advice<'a> {
    pub(crate) findings: &'a [Finding],
    pub(crate) is_pinned: bool,
    pub(crate) library: &'a Library,
}

impl Advice<'_> {
    pub(crate) fn reasons(&self) -> Vec<String> {
        let pinned = self.pinned().filter(|it| !it.unmet.is_likely()).map(|it| self.not_unmet(it));
        pinned.into_iter().chain(self.named().map(|finding| self.unmet(finding))).collect()
    }

    /// The steps of the patterns that are named, and then the command that settles the item.
    pub(crate) fn todo(&self, item: &ItemView) -> Vec<String> {
        let unknown = self.pinned().filter(|pinned| pinned.unmet.is_undetermined());
        let mut todo: Vec<String> = self.named().chain(unknown).filter_map(|it| it.todo.first().cloned()).collect();
        match command(item) {
            Some(command) => todo.push(command),
            None if todo.is_empty() => todo.extend(self.unmet_ones().filter_map(|it| it.todo.first().cloned())),
            None => {}
        }
        todo
    }

    fn pinned(&self) -> Option<&Finding> {
        self.findings.first().filter(|_| self.is_pinned)
    }

    fn is_pinned(&self, finding: &Finding) -> bool {
        self.pinned().is_some_and(|pinned| pinned.pattern == finding.pattern)
    }

    fn unmet_ones(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|it| it.unmet.is_likely() && (it.pattern != REMINDING || self.is_pinned(it)))
    }

    /// A bundled pattern that every open item of its kind leaves unmet says nothing about this one.
    pub(crate) fn named(&self) -> impl Iterator<Item = &Finding> {
        let is_telling = |finding: &Finding| {
            self.library.own().iter().any(|own| own.id == finding.pattern)
                || self.library.get(&finding.pattern).is_some_and(observe::turns_on_events)
        };
        self.unmet_ones()
            .filter(move |it| self.is_pinned(it) || (is_telling(it) && !it.todo.is_empty()))
            .take(TITLES_MAX)
    }

    fn unmet(&self, finding: &Finding) -> String {
        let which = if self.is_pinned(finding) { "your pinned" } else { "the" };
        let sure = sureness(finding.unmet.probability.unwrap_or_default());
        let effect = self.library.get(&finding.pattern).and_then(|pattern| pattern.directive("if-met"));
        let effect = effect.map(|effect| format!(" Had it been met, {}.", effect.trim_end_matches('.')));
        format!("It leaves {which} pattern “{}” unmet{sure}.{}", finding.title, effect.unwrap_or_default())
    }

    fn not_unmet(&self, Finding { pattern, title, applies, unmet, .. }: &Finding) -> String {
        if unmet.is_undetermined() {
            let missing = self.library.get(pattern).map(|it| observe::missing(it, true)).unwrap_or_default();
            let missing = list(missing, TITLES_MAX);
            return format!(
                "Whether your pinned pattern “{title}” is met is unknown, since {missing} cannot be checked."
            );
        }
        match applies.is_likely() {
            true => {
                format!(
                    "Your pinned pattern “{title}” is met{}.",
                    sureness(1.0 - unmet.probability.unwrap_or_default())
                )
            }
            false => format!("Your pinned pattern “{title}” does not apply here."),
        }
    }
}

/// `None` where only a protocol or a condition ends the item, or where nobody need act on it.
fn command(item: &ItemView) -> Option<String> {
    if item.kind.is_gate() || !item.listed {
        return None;
    }
    let id = item.id.short();
    let step = match item.waits_on {
        _ if item.stuck => format!("Go to the agent with `owed open {id}`"),
        _ if item.finding == Some(Found::Unshipped) => "Commit and push it".to_owned(),
        _ if item.finding == Some(Found::Undelivered) => {
            format!("Look with `owed open {id}`. If the answer is not there, repeat it with `owed answer {id} WORDS`")
        }
        _ if item.takes_yes_or_no() => format!("Answer with `owed answer {id} yes` or `no`"),
        _ if item.takes_words() && !item.options.is_empty() => {
            format!("Choose with `owed answer {id} OPTION`")
        }
        _ if item.takes_words() => format!("Reply with `owed answer {id} WORDS`"),
        Side::Agent if item.kind.is_ask() || item.kind == ItemKind::ReportProblem => {
            format!("Bring it up again after `owed open {id}`")
        }
        _ => format!("If it is done, `owed close {id}`. If not, ask for it after `owed open {id}`"),
    };
    Some(format!("{step}, or drop it with `owed dismiss {id}`."))
}
