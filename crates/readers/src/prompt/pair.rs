//! One ask, the turn that may answer it, and the rules that say whether it does.

use std::cell::OnceCell;

use owed_ledger::{Event, Intent, Item, ItemKind, Link, Weight};

use super::part::Part;
use crate::cues::Cue;
use crate::scene::Scene;
use crate::text::{Document, Keywords, option_key};
use crate::{answer, history};

/// A yes or a choice comes within this many fragments. A later number belongs to a list of the person's own.
const OPENING_PARTS: usize = 3;
/// Words with no more keywords than this are too few to be about something else.
const BRIEF_KEYWORDS_MAX: usize = 4;
const RECENT_PROMPTS: usize = 6;
const PASTED_BYTES_MIN: usize = 40;

pub(super) struct Answer {
    /// The index of the fragment that answers, or `None` for the turn as a whole.
    pub(super) part: Option<usize>,
    pub(super) intent: Intent,
    pub(super) link: Link,
}

impl Answer {
    pub(super) fn settles(&self) -> bool {
        self.intent != Intent::Qualify
    }

    fn choosing(self, chosen: impl IntoIterator<Item = String>) -> Self {
        Self { link: self.link.choosing(chosen.into_iter().collect()), ..self }
    }
}

pub(super) struct Pair<'a, 's> {
    scene: &'a Scene<'s>,
    pub(super) item: &'a Item,
    /// Parsed only when a rule needs it, since most earlier asks are only compared by their words.
    asked: OnceCell<Document<'a>>,
    about: Keywords,
    topic: OnceCell<Keywords>,
    pub(super) turn: &'a Document<'a>,
    parts: &'a [Part<'a>],
}

impl<'a, 's> Pair<'a, 's> {
    pub(super) fn new(scene: &'a Scene<'s>, item: &'a Item, turn: &'a Document, parts: &'a [Part]) -> Self {
        Self {
            scene,
            item,
            asked: OnceCell::new(),
            about: Keywords::of_item(item),
            topic: OnceCell::new(),
            turn,
            parts,
        }
    }

    /// What the turn would call this ask, if it goes through the asks by number. `fresh` has the newest first.
    pub(super) fn key_among(&self, fresh: &[&Item]) -> Option<String> {
        let numbered = self.parts.iter().filter(|part| part.key().is_some()).count();
        let place = fresh.iter().rev().position(|item| item.id == self.item.id)?;
        let own = self.asked().lines.first()?.key.clone();
        let is_letter = |key: &str| key.starts_with(char::is_alphabetic);
        let is_used =
            |own: &String| self.parts.iter().filter_map(Part::key).any(|key| is_letter(key) == is_letter(own));
        own.filter(is_used)
            .or((fresh.len() > 1 && numbered == fresh.len()).then(|| (place + 1).to_string()))
            .filter(|_| fresh.len() > 1)
    }

    /// "1. no 2. yes" after several questions.
    pub(super) fn by_number(&self, key: &str) -> Option<Answer> {
        let (index, part) = self.find(|part| part.key() == Some(key))?;
        let chosen = answer::chosen(&part.words, self.item);
        let asks_back = part.is_question().then_some(Intent::Qualify);
        let stance = part.stance.or(asks_back).or((!chosen.is_empty()).then_some(Intent::Approve));
        Some(self.answer(Some(index), stance, 0.9, "the reply has the question's number").choosing(chosen))
    }

    pub(super) fn by_option(&self) -> Option<Answer> {
        let picks = |part: &Part| match part.key() {
            Some(key) if !self.is_a_list() => {
                self.item.options.iter().map(|option| option.key.clone()).filter(|own| own == key).collect()
            }
            None if !part.is_question() => answer::chosen(&part.words, self.item),
            _ => Vec::new(),
        };
        let (index, part) = self.find(|part| !picks(part).is_empty()).filter(|(index, _)| *index < OPENING_PARTS)?;
        Some(if matches!(part.intent, Intent::Disagree | Intent::ReportProblem) && part.key().is_none() {
            self.answer(Some(index), Some(Intent::Disagree), 0.8, "it turns an option down")
        } else {
            self.answer(Some(index), Some(Intent::Approve), 0.9, "it names an option").choosing(picks(part))
        })
    }

    pub(super) fn by_stance(&self) -> Option<Answer> {
        let is_only_okay = |part: &Part| part.words.has(Cue::Okay) && !part.words.has(Cue::Yes) && self.parts.len() > 1;
        let is_list_entry = |part: &Part| part.key().is_some() && self.is_a_list();
        let stance = |part: &Part| part.stance_on(&self.about).filter(|_| !is_only_okay(part) && !is_list_entry(part));
        let (index, part) = self.find(|part| stance(part).is_some()).filter(|(index, _)| *index < 2)?;
        let answer = self.answer(Some(index), stance(part), 0.92, "the reply opens with a yes, a no or a not now");
        Some(
            answer.choosing(
                self.option_named(&Keywords::of_all(self.parts.iter().map(|part| part.words.text)))
                    .filter(|_| !self.turn.has(Cue::Every)),
            ),
        )
    }

    /// A reply that opens with a number or a letter, to options that were not laid out as a list.
    pub(super) fn by_key(&self) -> Option<Answer> {
        let alone = option_key(self.turn.text.trim().trim_end_matches(['.', ')']));
        let in_passing = || {
            let first = self.parts.first().filter(|first| !first.is_question() && self.asked().has(Cue::Either))?;
            let key = answer::keys(&first.words, first.words.sentences.first()?).into_iter().next()?;
            first.words.text.get(..key.len())?.eq_ignore_ascii_case(&key).then_some(key)
        };
        let key = alone.or_else(|| self.turn.lines.first()?.key.clone()).or_else(in_passing)?;
        let is_a_list = key == "1" && self.parts.iter().filter(|part| part.key().is_some()).count() > 1;
        (!is_a_list)
            .then(|| self.answer(None, Some(Intent::Approve), 0.8, "the reply opens with a choice").choosing([key]))
    }

    /// A slash command or a shell command that does what was asked about.
    pub(super) fn by_command(&self) -> Option<Answer> {
        let is_asked_for = |event: &Event| matches!(event, Event::Shell { command } if self.about.occur_in(command));
        let is_named = |name: &str| self.about.occur_in(name) || self.topic().occur_in(name);
        let ran_it =
            self.scene.turn.events.iter().any(is_asked_for) || history::command(self.scene.turn).is_some_and(is_named);
        ran_it.then(|| self.answer(None, Some(Intent::Approve), 0.7, "you ran a command for it"))
    }

    /// A statement or an instruction in the ask's own words.
    pub(super) fn by_words(&self) -> Option<Answer> {
        let is_complaint = |part: &Part| self.item.kind == ItemKind::Offer && part.intent == Intent::ReportProblem;
        let can_answer = |part: &&Part| !part.is_question() && !is_complaint(part) && !self.is_background(part);
        let shared = |part: &Part| Some(part).filter(can_answer).map_or(0, |part| part.keywords.shared(&self.about));
        let most = self.parts.iter().map(shared).max().filter(|&most| most > 0)?;
        let (index, part) = self.find(|part| shared(part) == most)?;
        // The more that is said, the more words are shared by chance.
        let is_close = most >= 2 && most * 4 >= part.keywords.len().min(self.about.len());
        let is_brief =
            part.keywords.len() <= BRIEF_KEYWORDS_MAX && (index == 0 || self.said() <= 3 * BRIEF_KEYWORDS_MAX);
        let takes_a_side = index < 2 && self.asked().has(Cue::Either) && self.is_on_topic(part);
        if !(is_close || is_brief || takes_a_side) || (self.turns_aside() && most < 3) {
            return None;
        }
        let probability = if is_close { 0.85 } else { 0.75 };
        let answer =
            self.answer(Some(index), self.leaning(part), probability, "the reply takes up the question's words");
        Some(answer.choosing(self.option_named(&part.keywords)))
    }

    /// The kind of reply that this kind of ask calls for, right after it.
    pub(super) fn by_kind(&self) -> Option<Answer> {
        if self.turns_aside() {
            return None;
        }
        let (is_request, is_question) = (self.item.kind == ItemKind::AskAction, self.item.kind == ItemKind::Clarify);
        let own_bytes: usize = self.parts.iter().map(|part| part.range.len()).sum();
        if (is_request || is_question) && self.turn.text.len() > 2 * own_bytes + PASTED_BYTES_MIN {
            return Some(self.answer(None, None, 0.75, "you pasted something right after it"));
        }
        let rule = |applies: bool, fits: &dyn Fn(&Part) -> bool, probability: f32, reason: &str| {
            let (index, _) =
                self.find(|part| applies && !part.is_question() && !self.is_background(part) && fits(part))?;
            Some(self.answer(Some(index), None, probability, reason))
        };
        let reports = |part: &Part| {
            part.words.has(Cue::DidIt)
                || matches!(part.intent, Intent::Report | Intent::ReportProblem | Intent::Disagree)
        };
        let comments = |part: &Part| !part.directs() || self.is_on_topic(part);
        let decides = |part: &Part| part.directs() && self.decides(part);
        let states = |part: &Part| !part.directs() && (self.said() <= BRIEF_KEYWORDS_MAX || self.is_on_topic(part));
        let counters = |part: &Part| part.directs() && self.is_on_topic(part) && self.item.weight == Weight::Needed;
        let opines = |part: &Part| part.words.has(Cue::Opinion) && self.is_opening(part);
        let is_choice = self.asked().has(Cue::Either) || !self.item.options.is_empty();
        let is_open_to_change = self.asked().has(Cue::AsDescribed) || (is_question && is_choice);
        rule(self.asked().has(Cue::WhatNext), &|part| part.directs(), 0.8, "it asked what to do, and you said")
            .or_else(|| rule(self.asked().has(Cue::Check), &comments, 0.75, "it asked for your view, and you gave one"))
            .or_else(|| rule(is_request || self.asked().has(Cue::Request), &reports, 0.8, "you said how it went"))
            .or_else(|| rule(is_question || is_request, &states, 0.75, "a statement right after the question"))
            .or_else(|| {
                rule(
                    is_choice && self.item.weight == Weight::Needed,
                    &decides,
                    0.65,
                    "it offered a choice, and you decided",
                )
            })
            .or_else(|| rule(is_question && is_choice, &opines, 0.65, "it offered a choice, and you gave your view"))
            .or_else(|| rule(is_open_to_change, &counters, 0.65, "you proposed another way"))
    }

    /// A question back or a remark on the same matter. It leaves the ask open.
    pub(super) fn discussion(&self) -> Option<Answer> {
        let first = self.parts.first().filter(|_| !self.turns_aside())?;
        let stays = |part: &Part| part.keywords.shared(self.topic()) * 2 >= part.keywords.len().max(2);
        let remarks =
            |part: &Part| !part.directs() && (stays(part) || self.is_on_topic(part) && self.said_on_topic() > 2);
        let reason = if first.is_question() {
            "you asked back"
        } else if stays(first) || self.parts.iter().take(OPENING_PARTS).any(remarks) {
            "you talked it over"
        } else {
            return None;
        };
        Some(self.answer(Some(0), Some(Intent::Qualify), 0.6, reason))
    }

    /// After other talk, only the ask's own words show that it is meant, and more of them once it is old or superseded.
    pub(super) fn late(&self) -> Option<Answer> {
        self.find(|part| part.keywords.shared(&self.about) >= 2)?;
        let options = self.item.options.iter().map(|option| Keywords::of(&option.text));
        let subjects: Vec<Keywords> = options.chain([Keywords::of(&self.item.text)]).collect();
        let thirds = if self.item.is_open() && self.scene.history.age(self.item) <= RECENT_PROMPTS { 1 } else { 2 };
        let names = |part: &Part, subject: &Keywords| {
            let shared = part.keywords.shared(subject);
            shared >= 2 && shared * 3 >= subject.len() * thirds && shared * 3 >= part.keywords.len()
        };
        let (index, part) =
            self.find(|part| !part.is_question() && subjects.iter().any(|subject| names(part, subject)))?;
        let stance = self.leaning(part).or_else(|| self.parts[index.checked_sub(1)?].stance);
        let answer = self.answer(Some(index), stance, 0.65, "it comes back to the question in its words");
        Some(answer.choosing(self.option_named(&part.keywords)))
    }

    /// With no stance, the words answer a question, or take an offer further without accepting it.
    fn answer(&self, part: Option<usize>, stance: Option<Intent>, probability: f32, reason: &str) -> Answer {
        let intent = match (stance, self.item.kind) {
            (Some(stance), _) => answer::towards(self.item, stance),
            (None, ItemKind::Offer | ItemKind::Propose) => Intent::Extend,
            (None, _) => Intent::Report,
        };
        Answer {
            part,
            intent,
            link: Link::inferred(self.item.id, probability, owed_ledger::Reason::Worded(reason.to_owned())),
        }
    }

    fn find(&self, fits: impl Fn(&Part) -> bool) -> Option<(usize, &Part<'a>)> {
        self.parts.iter().enumerate().find(|(_, part)| fits(part))
    }

    fn asked(&self) -> &Document<'a> {
        self.asked.get_or_init(|| Document::parse(&self.item.text))
    }

    /// What the agent's whole reply was about.
    fn topic(&self) -> &Keywords {
        self.topic.get_or_init(|| Keywords::of(&self.scene.history.reply))
    }

    /// How many keywords the turn has.
    fn said(&self) -> usize {
        self.parts.iter().map(|part| part.keywords.len()).sum()
    }

    /// How many of them the agent's reply has too.
    fn said_on_topic(&self) -> usize {
        self.parts.iter().map(|part| part.keywords.shared(self.topic())).sum()
    }

    /// Whether an instruction is put as the outcome of a choice: "let's …", or "ok, …" on the same matter.
    fn decides(&self, part: &Part) -> bool {
        self.is_opening(part)
            && (part.words.has(Cue::Lets)
                || (self.parts[0].words.has(Cue::Okay) && self.is_on_topic(part) && !part.words.has(Cue::CanYou)))
    }

    fn is_opening(&self, part: &Part) -> bool {
        self.parts.iter().take(OPENING_PARTS).any(|opening| opening.range == part.range)
    }

    /// Whether it only gives the grounds for a question back or for a new subject, as a quotation does.
    fn is_background(&self, part: &Part) -> bool {
        let first = &self.parts[0];
        // "That breaks the rewind, I guess?" thinks aloud, and what follows it may well be the answer.
        let asks = first.is_question() && (first.words.has(Cue::Question) || first.words.has(Cue::OpenQuestion));
        let is_quoted = asks && first.words.text.trim_end().ends_with(':');
        let takes_a_side = part.stance.is_some() || part.directs() || part.words.has(Cue::Opinion);
        part.range != first.range && (is_quoted || ((asks || self.turns_aside()) && !takes_a_side))
    }

    fn is_a_list(&self) -> bool {
        self.parts.iter().filter(|part| part.key().is_some()).count() > 2
    }

    fn turns_aside(&self) -> bool {
        self.parts.first().is_some_and(|first| first.words.has(Cue::Aside))
    }

    /// Whether it stays with what the agent's reply was about.
    fn is_on_topic(&self, part: &Part) -> bool {
        part.keywords.shared(self.topic()) * 4 >= part.keywords.len()
    }

    /// Whether words that take up an offer are for it or against it.
    fn leaning(&self, part: &Part) -> Option<Intent> {
        let leaning = match part.intent {
            Intent::Disagree | Intent::Withdraw | Intent::Constrain => Some(Intent::Disagree),
            Intent::Defer => Some(Intent::Defer),
            Intent::Redirect => Some(Intent::Redirect),
            Intent::Delegate
            | Intent::Approve
            | Intent::Continue
            | Intent::Prioritize
            | Intent::Propose
            | Intent::Extend => Some(Intent::Approve),
            _ => self.option_named(&part.keywords).map(|_| Intent::Approve),
        };
        part.stance.or(leaning.filter(|_| matches!(self.item.kind, ItemKind::Offer | ItemKind::Propose)))
    }

    /// The key of the one option that has the most words in common with these.
    fn option_named(&self, keywords: &Keywords) -> Option<String> {
        let shared: Vec<usize> =
            self.item.options.iter().map(|option| Keywords::of(&option.text).shared(keywords)).collect();
        let most = shared.iter().copied().max().filter(|&most| most > 0)?;
        let mut best = self.item.options.iter().zip(shared).filter(|(_, shared)| *shared == most);
        best.next().filter(|_| best.next().is_none()).map(|(option, _)| option.key.clone())
    }
}
