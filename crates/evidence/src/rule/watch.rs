//! Follows a conversation for one ban: whether the person has allowed the thing, and whether a call did it unasked.

use owed_ledger::{Act, Event, Finding, Intent, ItemId, Origin, Reach, Terms, ToolResult, Turn, Via, clip, one_line};
use serde::{Deserialize, Serialize};

use super::leave::{self, Stance};
use super::tokens::{self, Sentence};
use super::{Ban, bans};
use crate::phrases::contains_any;

/// Leave that is not used lasts for this many more prompts, since the agent may ask something else first.
const LEAVE_PROMPTS: u8 = 3;
/// For this many more, an order that was not carried out still keeps a call from being listed.
const LINGERING_PROMPTS: u8 = 5;
const PENDING_MAX: usize = 16;
const RULE_CHARS_MAX: usize = 220;
/// What is printed when nothing was done, in case a pipe or a script hid the status.
const NOT_DONE: &str = "blocked by|rejected]|fatal:|error:|up-to-date|nothing to commit|command not found";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Watch {
    pub rule: ItemId,
    pub ban: Ban,
    /// The project's folder, where it is known.
    root: Option<String>,
    /// A prompt that a script may have sent can set aside only a rule of its own conversation.
    heeds_scripts: bool,
    leave: Leave,
    /// How many more prompts the leave outlasts.
    prompts_left: u8,
    /// How the agent's latest words bear on the ban.
    reply: Reply,
    /// The calls that break the rule, or use up the leave, if they succeed.
    pending: Vec<Pending>,
}

/// A call is let through only with leave that was given, and is a breach only with no sign of any.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Leave {
    None,
    Perhaps,
    Given,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Reply {
    Unrelated,
    /// It speaks of the thing, if only to say that it was not done.
    Names,
    /// It puts the thing forward, and asks something.
    Suggests,
    AsksLeave,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Pending {
    call: String,
    words: String,
    depends_on_branch: bool,
    uses_leave: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Breach {
    /// The same for every rule that one call breaks, and in every copy of the conversation.
    pub id: ItemId,
    /// As a [`Deed`](super::Deed) has them.
    pub words: String,
}

impl Watch {
    /// One for each thing that the rule forbids.
    pub fn all_of(rule: ItemId, words: &str, terms: &Terms, root: Option<&str>) -> Vec<Self> {
        let watch = |ban| Self {
            rule,
            ban,
            root: root.map(str::to_owned),
            heeds_scripts: terms.reach == Reach::Conversation,
            leave: Leave::None,
            prompts_left: 0,
            reply: Reply::Unrelated,
            pending: Vec::new(),
        };
        bans(words, terms).into_iter().map(watch).collect()
    }

    /// Whether the person has asked for the thing since they forbade it, and that still holds.
    pub fn has_leave(&self) -> bool {
        self.leave == Leave::Given
    }

    /// Has each watch take the next turn. Gives the breaches that it shows, each with the index of its watch.
    pub fn follow(watches: &mut [Self], turn: &Turn) -> Vec<(usize, Breach)> {
        if watches.is_empty() {
            return Vec::new();
        }
        // What an agent says between its calls is put to nobody, and is most of a conversation's words.
        let goes_on = turn.events.iter().any(|event| matches!(event, Event::Call(_)));
        let sentences = tokens::read(if goes_on { "" } else { &turn.text });
        let mut breaches: Vec<(usize, Breach)> = Vec::new();
        for (index, watch) in watches.iter_mut().enumerate() {
            watch.hear(turn, &sentences);
            for breach in turn.events.iter().filter_map(|event| watch.see(turn, event)) {
                if breaches.iter().all(|(_, known)| known.id != breach.id) {
                    breaches.push((index, breach));
                }
            }
        }
        breaches
    }

    fn hear(&mut self, turn: &Turn, sentences: &[Sentence]) {
        let command = turn.events.iter().find_map(|event| match event {
            Event::Command { name } => Some(name.replace(['-', '_', ':'], " ")),
            _ => None,
        });
        match turn.origin {
            _ if sentences.is_empty() && command.is_none() => {}
            Origin::Person | Origin::Unknown => self.hear_prompt(turn, sentences, command),
            Origin::Assistant => self.reply = self.bearing_of(sentences),
            // An expanded command, or an answer that was passed on, may have asked for it.
            _ if self.leave == Leave::None && self.stances(sentences).any(|stance| stance > Stance::Forbids) => {
                (self.leave, self.prompts_left) = (Leave::Perhaps, 0);
            }
            _ => {}
        }
    }

    fn hear_prompt(&mut self, turn: &Turn, sentences: &[Sentence], command: Option<String>) {
        let reply = std::mem::replace(&mut self.reply, Reply::Unrelated);
        let says_yes = leave::says_yes(sentences);
        let mut leave = match reply {
            Reply::AsksLeave if says_yes => Leave::Given,
            Reply::Names | Reply::Suggests if says_yes && sentences.iter().any(leave::overrides) => Leave::Given,
            Reply::AsksLeave | Reply::Suggests if !opens_with_no(sentences) => Leave::Perhaps,
            _ => Leave::None,
        };
        if let Some(name) = command {
            let name = tokens::read(&name);
            if name.iter().any(|name| leave::is_named(&self.ban, &name.tokens)) {
                leave = Leave::Given;
            } else if self.stances(&name).next().is_some() {
                leave = leave.max(Leave::Perhaps);
            }
        }
        let mut is_forbidden = false;
        for stance in self.stances(sentences) {
            is_forbidden |= stance == Stance::Forbids;
            leave = match stance {
                // "Push it, and never again without asking" may still mean this once.
                Stance::Forbids => leave.min(Leave::Perhaps),
                Stance::Mentions => leave.max(Leave::Perhaps),
                Stance::Orders => Leave::Given,
            };
        }
        let is_still_queued = turn.provisional && turn.events.contains(&Event::Queued);
        if is_still_queued || turn.origin == Origin::Unknown && !self.heeds_scripts {
            leave = leave.min(Leave::Perhaps);
        }
        if leave >= self.leave || is_forbidden || self.prompts_left == 0 {
            self.prompts_left = LEAVE_PROMPTS + if leave == Leave::Given { LINGERING_PROMPTS } else { 0 };
            self.leave = leave;
        } else {
            self.prompts_left -= 1;
            if self.prompts_left < LINGERING_PROMPTS {
                self.leave = Leave::Perhaps;
            }
        }
    }

    fn stances(&self, sentences: &[Sentence]) -> impl Iterator<Item = Stance> {
        sentences.iter().filter_map(|sentence| leave::stance(&self.ban, sentence))
    }

    fn bearing_of(&self, sentences: &[Sentence]) -> Reply {
        let names = |sentence: &Sentence| leave::is_named(&self.ban, &sentence.tokens);
        let puts_forward = |sentence: &Sentence| leave::stance(&self.ban, sentence) > Some(Stance::Forbids);
        let is_named = sentences.iter().any(names);
        let mut asks = sentences.iter().filter(|sentence| leave::is_ask(sentence));
        match asks.next_back() {
            Some(ask) if names(ask) && puts_forward(ask) || is_named && leave::overrides(ask) => Reply::AsksLeave,
            Some(_) if sentences.iter().any(puts_forward) => Reply::Suggests,
            _ if is_named => Reply::Names,
            _ => Reply::Unrelated,
        }
    }

    fn see(&mut self, turn: &Turn, event: &Event) -> Option<Breach> {
        match event {
            Event::Call(call) => {
                let (root, uses_leave) = (self.root.as_deref(), self.leave > Leave::None);
                // "Push it" is used up by a push to any branch.
                let ban = if uses_leave { self.ban.on_any_branch() } else { self.ban.clone() };
                let deed = ban.deeds(call, root).into_iter().min_by_key(|deed| deed.depends_on_branch)?;
                self.pending.drain(..self.pending.len().saturating_sub(PENDING_MAX));
                let (words, depends_on_branch) = (deed.words, deed.depends_on_branch);
                self.pending.push(Pending { call: call.call.clone(), words, depends_on_branch, uses_leave });
            }
            Event::Result(result) => {
                let pending = self.pending.extract_if(.., |pending| pending.call == result.call).last()?;
                if !self.was_done(&pending, result) {
                    return None;
                }
                if !pending.uses_leave {
                    return Some(Breach {
                        id: ItemId::of(turn.anchor, &["breach", &result.call]),
                        words: pending.words,
                    });
                }
                // The leave ends with the request that it came with.
                self.prompts_left = 0;
            }
            Event::Dialog { questions, .. } => {
                let bearings = questions.iter().map(|question| self.bearing_of(&tokens::read(&question.text)));
                self.reply = bearings.min().unwrap_or(Reply::Unrelated);
            }
            Event::Plan { text, .. } | Event::PlanCarried { text }
                if self.leave == Leave::None && self.stances(&tokens::read(text)).any(|it| it > Stance::Forbids) =>
            {
                (self.leave, self.prompts_left) = (Leave::Perhaps, 1);
            }
            _ => {}
        }
        None
    }

    fn was_done(&self, pending: &Pending, result: &ToolResult) -> bool {
        let has_failed = result.failed || result.exit_status.is_some_and(|status| status != 0);
        let mut branches = result.output.lines().filter_map(|line| match self.ban {
            Ban::Commit(_) => line.strip_prefix('[')?.split(' ').next(),
            _ => line.split_once(" -> ").filter(|(from, _)| !from.contains("rejected"))?.1.split(' ').next(),
        });
        !has_failed
            && !contains_any(&result.output, NOT_DONE)
            && (!pending.depends_on_branch || branches.any(|branch| self.ban.covers(branch)))
    }
}

fn opens_with_no(sentences: &[Sentence]) -> bool {
    sentences
        .first()
        .and_then(|first| first.tokens.first())
        .is_some_and(|word| word.is_negation() || word.word == "nope")
}

impl Breach {
    /// How the item for a deed with these words begins.
    pub fn opening(words: &str) -> String {
        format!("“{words}” broke your rule")
    }

    /// The act that puts it on the list.
    pub fn act(&self, rule: &str) -> Act {
        let text = format!("{} “{}”", Self::opening(&self.words), clip(&one_line(rule), RULE_CHARS_MAX));
        Act { finding: Some(Finding::Breach), ..Act::new(self.id, Intent::ReportProblem, Via::Tool, &text) }
    }
}
