//! Which fragment answers which ask. The rules are tried from the surest down, and with none an ask stays open.

use owed_ledger::{Event, Intent, Item, ItemKind, Link, Side, Weight};

use super::Part;
use crate::answer;
use crate::cues::Cue;
use crate::scene::Scene;
use crate::text::{Document, Keywords};

/// How many superseded asks a late answer is looked for among.
const SUPERSEDED_MAX: usize = 12;
/// How many prompts late an answer that is told by its words may come.
const LATE_PROMPTS_MAX: usize = 6;

pub(super) struct Answer {
    /// `None` for the turn as a whole.
    pub(super) part: Option<usize>,
    pub(super) intent: Intent,
    pub(super) link: Link,
}

impl Answer {
    pub(super) fn settles(&self) -> bool {
        self.intent != Intent::Qualify
    }
}

/// One ask, and the turn that may answer it.
struct Pair<'a> {
    item: &'a Item,
    asked: Document<'a>,
    about: Keywords,
    turn: &'a Document<'a>,
    parts: &'a [Part<'a>],
}

pub(super) fn answers(scene: &Scene, turn: &Document, parts: &[Part]) -> Vec<Answer> {
    let pair = |item| Pair { item, asked: Document::parse(&item.text), about: Keywords::of_item(item), turn, parts };
    let fresh = answer::just_asked(scene);
    let foremost = fresh.iter().find(|item| item.weight == Weight::Needed).or(fresh.first()).map(|item| item.id);
    let mut answers = Vec::new();
    for item in &fresh {
        let pair = pair(item);
        let is_latest = fresh[0].opened.position == item.opened.position;
        let by_position = || pair.by_stance().or_else(|| pair.by_command(scene));
        let answer = (pair.by_number(&fresh).or_else(|| pair.by_option()))
            .or_else(|| (foremost == Some(item.id)).then(by_position).flatten())
            .or_else(|| pair.by_words())
            .or_else(|| is_latest.then(|| pair.by_kind()).flatten())
            .or_else(|| pair.question_back());
        answers.extend(answer);
    }
    let earlier = scene.open().chain(scene.ledger.superseded().rev().take(SUPERSEDED_MAX));
    let earlier = earlier.filter(|item| answer::can_answer(scene, item) && item.author.side == Side::Agent);
    let mut may_be_next = fresh.is_empty();
    for item in earlier.filter(|item| fresh.iter().all(|fresh| fresh.id != item.id)) {
        let age = scene.history.age(item);
        if !item.is_open() && age > LATE_PROMPTS_MAX {
            continue;
        }
        let pair = pair(item);
        // After a question back and its answer, the ask is still the one in hand.
        let is_in_hand =
            std::mem::take(&mut may_be_next) && item.is_open() && age <= 2 && !scene.history.wrote_since(item);
        let in_hand = || pair.by_option().or_else(|| pair.by_stance()).or_else(|| pair.by_words());
        let answer = is_in_hand.then(in_hand).flatten().or_else(|| pair.late());
        let is_spent =
            |answer: &Answer| answers.iter().any(|other: &Answer| other.part == answer.part && other.settles());
        answers.extend(answer.filter(|answer| item.is_open() || !is_spent(answer)));
    }
    answers
}

impl Pair<'_> {
    fn answer(&self, part: Option<usize>, stance: Option<Intent>, probability: f32, reason: &str) -> Answer {
        let intent = match (stance, self.item.kind) {
            (Some(stance), _) => answer::towards(self.item, stance),
            (None, ItemKind::Offer | ItemKind::Propose) => Intent::Redirect,
            (None, _) => Intent::Report,
        };
        Answer { part, intent, link: Link::inferred(self.item.id, probability, reason) }
    }

    fn parts(&self) -> impl Iterator<Item = (usize, &Part<'_>)> + Clone {
        self.parts.iter().enumerate()
    }

    /// "1. no 2. yes" after several questions.
    fn by_number(&self, fresh: &[&Item]) -> Option<Answer> {
        let counted =
            || (fresh.iter().rev().position(|item| item.id == self.item.id)).map(|place| (place + 1).to_string());
        let is_one_of_several = fresh.len() > 1 && self.parts.iter().filter(|part| part.key().is_some()).count() > 1;
        let key = self.asked.lines.first()?.key.clone().or_else(|| counted().filter(|_| is_one_of_several))?;
        let (index, part) = self.parts().find(|(_, part)| part.key() == Some(&key))?;
        let chosen = answer::chosen(&part.words, self.item);
        let stance = part
            .stance
            .or(part.is_question().then_some(Intent::Qualify))
            .or((!chosen.is_empty()).then_some(Intent::Approve));
        let mut answer = self.answer(Some(index), stance, 0.9, "the reply has the question's number");
        answer.link.chosen = chosen;
        Some(answer)
    }

    fn by_option(&self) -> Option<Answer> {
        let picks = |part: &Part| {
            let as_key = self.item.options.iter().filter(|option| part.key() == Some(&option.key));
            let keys: Vec<String> = as_key.map(|option| option.key.clone()).collect();
            if keys.is_empty() && !part.is_question() { answer::chosen(&part.words, self.item) } else { keys }
        };
        let (index, part) = self.parts().find(|(_, part)| !picks(part).is_empty())?;
        let is_against = matches!(part.intent, Intent::Disagree | Intent::ReportProblem) && part.key().is_none();
        let stance = if is_against { Intent::Disagree } else { Intent::Approve };
        let mut answer = self.answer(Some(index), Some(stance), 0.9, "it names an option");
        answer.link.chosen = if is_against { Vec::new() } else { picks(part) };
        Some(answer)
    }

    /// A yes or a no, at the start or standing by itself.
    fn by_stance(&self) -> Option<Answer> {
        let stance = |(index, part): (usize, &Part)| {
            let is_only_okay = part.words.has(Cue::Okay) && !part.words.has(Cue::Yes) && self.parts.len() > 1;
            let (classified, probability) = part.distribution.best();
            let is_stance = matches!(classified, Intent::Approve | Intent::Disagree | Intent::Defer | Intent::Continue);
            let classified =
                (is_stance && probability >= 0.6 && part.words.is_english && !part.is_question()).then_some(classified);
            let stance = part.stance.or(classified).filter(|_| !is_only_okay && index < 2)?;
            Some((index, if stance == Intent::Continue { Intent::Approve } else { stance }))
        };
        let (index, stance) = self.parts().find_map(stance)?;
        let mut answer = self.answer(Some(index), Some(stance), 0.88, "the reply opens with a yes, a no or a not now");
        answer.link.chosen = self.option_named(&Keywords::of(self.turn.text)).into_iter().collect();
        Some(answer)
    }

    /// A slash command or a shell command that does what was asked about.
    fn by_command(&self, scene: &Scene) -> Option<Answer> {
        let is_asked_for = |event: &Event| match event {
            Event::Command { name: command } | Event::Shell { command } => self.about.occur_in(command),
            _ => false,
        };
        let ran_it = scene.turn.events.iter().any(is_asked_for);
        ran_it.then(|| self.answer(None, Some(Intent::Approve), 0.7, "you ran a command for it"))
    }

    /// The key of the one option that has the most words in common with these.
    fn option_named(&self, keywords: &Keywords) -> Option<String> {
        let shared: Vec<usize> =
            self.item.options.iter().map(|option| Keywords::of(&option.text).shared(keywords)).collect();
        let most = shared.iter().copied().max().filter(|&most| most > 0)?;
        let mut best = self.item.options.iter().zip(shared).filter(|(_, shared)| *shared == most);
        best.next().filter(|_| best.next().is_none()).map(|(option, _)| option.key.clone())
    }

    /// A statement or an instruction in the ask's own words.
    fn by_words(&self) -> Option<Answer> {
        let is_offer = self.item.kind == ItemKind::Offer;
        let candidates = self.parts().filter(|(_, part)| {
            !part.is_question()
                && (!is_offer || part.directs() || part.stance.is_some() || part.intent != Intent::ReportProblem)
        });
        let shared = |part: &Part| part.keywords.shared(&self.about);
        let (index, part) =
            candidates.min_by_key(|(_, part)| usize::MAX - shared(part)).filter(|(_, part)| shared(part) > 0)?;
        let is_close = shared(part) >= 2 || part.keywords.len() <= 4 || self.about.len() <= 3;
        if !is_close && self.item.weight == Weight::Minor {
            return None;
        }
        let probability = if is_close { 0.8 } else { 0.65 };
        let mut answer =
            self.answer(Some(index), self.leaning(part), probability, "the reply takes up the question's words");
        answer.link.chosen = self.option_named(&part.keywords).into_iter().collect();
        Some(answer)
    }

    /// Whether words that take up an offer are for it or against it.
    fn leaning(&self, part: &Part) -> Option<Intent> {
        let leaning = match part.intent {
            Intent::Disagree | Intent::Withdraw | Intent::Constrain => Some(Intent::Disagree),
            Intent::Defer => Some(Intent::Defer),
            Intent::Redirect => None,
            _ => Some(Intent::Approve),
        };
        part.stance.or(leaning.filter(|_| matches!(self.item.kind, ItemKind::Offer | ItemKind::Propose)))
    }

    /// The kind of reply that this kind of ask calls for, right after it.
    fn by_kind(&self) -> Option<Answer> {
        if self.parts.first().is_some_and(|first| first.words.has(Cue::Aside)) {
            return None;
        }
        let find = |fits: fn(&Part) -> bool| self.parts().find(|(_, part)| fits(part)).map(|(index, _)| index);
        let own_bytes: usize = self.parts.iter().map(|part| part.range.len()).sum();
        let is_pasted = self.turn.text.len() > 2 * own_bytes + 40;
        let reports = |part: &Part| {
            !part.is_question()
                && (part.words.has(Cue::DidIt) || matches!(part.intent, Intent::Report | Intent::ReportProblem))
        };
        let states = |part: &Part| !part.is_question() && !part.directs() && part.keywords.len() > 0;
        let (part, probability, reason) = match self.item.kind {
            ItemKind::AskAction | ItemKind::Clarify if is_pasted => (None, 0.7, "you pasted something right after it"),
            _ if self.asked.has(Cue::WhatNext) => {
                (Some(find(|part| part.directs())?), 0.75, "it asked what to do, and you said")
            }
            _ if self.asked.has(Cue::Check) => {
                (Some(find(|part| !part.is_question())?), 0.7, "it asked for your view, and you gave one")
            }
            ItemKind::AskAction => (Some(find(reports)?), 0.75, "you said how it went"),
            ItemKind::Clarify => (Some(find(states)?), 0.65, "a statement right after the question"),
            _ if self.item.weight == Weight::Needed
                && (self.asked.has(Cue::Either) || !self.item.options.is_empty()) =>
            {
                (Some(find(|part| part.directs())?), 0.6, "it offered a choice, and you gave an instruction")
            }
            _ => return None,
        };
        Some(self.answer(part, None, probability, reason))
    }

    fn question_back(&self) -> Option<Answer> {
        let (index, _) =
            self.parts().next().filter(|(_, first)| first.is_question() && !first.words.has(Cue::Aside))?;
        Some(self.answer(Some(index), Some(Intent::Qualify), 0.6, "you asked back"))
    }

    /// After other talk, only the ask's own words show that it is meant.
    fn late(&self) -> Option<Answer> {
        let is_meant = |part: &Part| {
            let shared = part.keywords.shared(&self.about);
            !part.is_question() && shared >= 2 && shared * 2 >= part.keywords.len().min(self.about.len())
        };
        let (index, part) = self.parts().find(|(_, part)| is_meant(part))?;
        let stance = self.leaning(part).or_else(|| self.parts[index.checked_sub(1)?].stance);
        let mut answer = self.answer(Some(index), stance, 0.7, "it comes back to the question in its words");
        answer.link.chosen = self.option_named(&part.keywords).into_iter().collect();
        Some(answer)
    }
}
