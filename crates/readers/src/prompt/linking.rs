//! Which fragment answers which ask. The rules are tried from the surest down, and with none an ask stays open.

use owed_ledger::{Event, Intent, Item, ItemKind, Link, Side, Weight};

use super::Part;
use crate::cues::Cue;
use crate::scene::Scene;
use crate::text::{Document, Keywords, option_key};
use crate::{answer, history, upkeep};

/// How many superseded asks a late answer is looked for among.
const SUPERSEDED_MAX: usize = 12;
/// How many prompts late an answer that is told by its words may come.
const LATE_PROMPTS_MAX: usize = 6;

/// A number further into a message than this many fragments belongs to a list of the person's own.
const CHOICE_PARTS_MAX: usize = 3;

/// A reply with no more keywords than this is too short to be about something else.
const BRIEF_KEYWORDS_MAX: usize = 4;
const PASTED_BYTES_MIN: usize = 40;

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
    topic: &'a Keywords,
    turn: &'a Document<'a>,
    parts: &'a [Part<'a>],
}

pub(super) fn answers(scene: &Scene, turn: &Document, parts: &[Part]) -> Vec<Answer> {
    let pair = |item| Pair {
        item,
        asked: Document::parse(&item.text),
        about: Keywords::of_item(item),
        topic: &scene.history.topic,
        turn,
        parts,
    };
    let fresh = answer::just_asked(scene);
    let foremost = fresh.iter().find(|item| item.weight == Weight::Needed).or(fresh.first());
    let mut answers = Vec::new();
    for item in &fresh {
        let pair = pair(item);
        let is_latest = fresh[0].opened.position == item.opened.position;
        let is_foremost =
            foremost.is_some_and(|foremost| foremost.id == item.id || answer::are_offered_together(foremost, item));
        let is_meant = is_foremost || (is_latest && turn.has(Cue::Every));
        let by_position = || pair.by_stance().or_else(|| pair.by_key()).or_else(|| pair.by_command(scene));
        let answer = (pair.by_number(&fresh).or_else(|| pair.by_option()))
            .or_else(|| is_meant.then(by_position).flatten())
            .or_else(|| pair.by_words())
            .or_else(|| is_latest.then(|| pair.by_kind()).flatten())
            .or_else(|| pair.question_back());
        let earlier = answer.as_ref().and_then(|answer| through_follow_up(scene, item, answer));
        answers.extend(answer.into_iter().chain(earlier));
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
        answers.extend(answer.filter(|answer| !is_spent(answer) && (item.is_open() || !upkeep::was_replaced(item))));
    }
    answers
}

/// A question that the agent narrowed down or repeated is settled with its follow-up. An offer is not: a newer offer
/// is a different one.
fn through_follow_up(scene: &Scene, follow_up: &Item, answer: &Answer) -> Option<Answer> {
    let mut replaced =
        scene.ledger.superseded().rev().take(SUPERSEDED_MAX).filter(|item| upkeep::gave_way_to(item, follow_up));
    let item = replaced
        .find(|item| matches!(item.kind, ItemKind::Clarify | ItemKind::AskAction) && item.weight == Weight::Needed)?;
    let is_same_matter = upkeep::was_discussed(item) || Keywords::of_item(item).resemble(&Keywords::of_item(follow_up));
    let link = Link::inferred(item.id, 0.75, "you answered the agent's follow-up to it");
    (answer.settles() && is_same_matter && !scene.history.wrote_since(item)).then_some(Answer {
        part: answer.part,
        intent: Intent::Report,
        link,
    })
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
        let (index, part) = self.parts().take(CHOICE_PARTS_MAX).find(|(_, part)| !picks(part).is_empty())?;
        let is_against = matches!(part.intent, Intent::Disagree | Intent::ReportProblem) && part.key().is_none();
        let stance = if is_against { Intent::Disagree } else { Intent::Approve };
        let mut answer = self.answer(Some(index), Some(stance), 0.9, "it names an option");
        answer.link.chosen = if is_against { Vec::new() } else { picks(part) };
        Some(answer)
    }

    /// A reply that opens with a number or a letter, to options that were not laid out as a list.
    fn by_key(&self) -> Option<Answer> {
        let mut keys = self.turn.lines.iter().filter_map(|line| line.key.clone());
        let key = option_key(self.turn.text.trim().trim_end_matches(['.', ')']))
            .or_else(|| self.turn.lines.first()?.key.clone())?;
        let is_a_list = keys.nth(1).is_some() && key == "1";
        let mut answer = self.answer(None, Some(Intent::Approve), 0.8, "the reply opens with a choice");
        answer.link.chosen = vec![key];
        (!is_a_list).then_some(answer)
    }

    /// A yes or a no, at the start or standing by itself.
    fn by_stance(&self) -> Option<Answer> {
        let stance = |(index, part): (usize, &Part)| {
            let is_only_okay = part.words.has(Cue::Okay) && !part.words.has(Cue::Yes) && self.parts.len() > 1;
            let (classified, probability) = part.distribution.best();
            let is_stance = matches!(classified, Intent::Approve | Intent::Disagree | Intent::Defer | Intent::Continue);
            // "Don't add names" is a no only if names are what was asked about.
            let is_to_the_point = part.keywords.len() <= 1 || part.keywords.shared(&self.about) > 0;
            let is_sure = probability >= 0.6 && part.words.is_english && !part.is_question();
            let classified = (is_stance && is_sure && is_to_the_point).then_some(classified);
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
        let is_asked_for = |event: &Event| matches!(event, Event::Shell { command } if self.about.occur_in(command));
        let ran_it = scene.turn.events.iter().any(is_asked_for)
            || history::command(scene.turn).is_some_and(|name| self.about.occur_in(name) || self.topic.occur_in(name));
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
        // The more that is said, the more words are shared by chance.
        let said: usize = self.parts.iter().map(|part| part.keywords.len()).sum();
        let is_close = shared(part) >= 2 && shared(part) * 4 >= part.keywords.len().min(self.about.len());
        let is_brief = part.keywords.len() <= 4 && (index == 0 || said <= 12);
        let is_brief = is_brief || (index <= 1 && self.asked.has(Cue::Either) && self.is_on_topic(part));
        if (!is_close && !is_brief) || (self.turns_aside() && shared(part) < 3) {
            return None;
        }
        let probability = if is_close { 0.8 } else { 0.7 };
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

    fn turns_aside(&self) -> bool {
        self.parts.first().is_some_and(|first| first.words.has(Cue::Aside))
    }

    /// Whether it stays with what the agent's reply was about.
    fn is_on_topic(&self, part: &Part) -> bool {
        part.keywords.shared(self.topic) * 4 >= part.keywords.len()
    }

    /// The kind of reply that this kind of ask calls for, right after it.
    fn by_kind(&self) -> Option<Answer> {
        if self.turns_aside() {
            return None;
        }
        let find = |fits: &dyn Fn(&Part) -> bool| {
            self.parts().find(|(_, part)| !part.is_question() && fits(part)).map(|(index, _)| index)
        };
        let own_bytes: usize = self.parts.iter().map(|part| part.range.len()).sum();
        let is_pasted = self.turn.text.len() > 2 * own_bytes + PASTED_BYTES_MIN;
        let reports =
            |part: &Part| part.words.has(Cue::DidIt) || matches!(part.intent, Intent::Report | Intent::ReportProblem);
        let is_brief = self.parts.iter().map(|part| part.keywords.len()).sum::<usize>() <= BRIEF_KEYWORDS_MAX;
        let is_choice = self.asked.has(Cue::Either) || !self.item.options.is_empty();
        let rule = |applies: bool, fits: &dyn Fn(&Part) -> bool, probability: f32, reason: &str| {
            Some(self.answer(Some(applies.then(|| find(fits))??), None, probability, reason))
        };
        let kind = self.item.kind;
        if is_pasted && matches!(kind, ItemKind::AskAction | ItemKind::Clarify) {
            return Some(self.answer(None, None, 0.75, "you pasted something right after it"));
        }
        let is_open_to_change = self.asked.has(Cue::AsDescribed) || (kind == ItemKind::Clarify && is_choice);
        rule(self.asked.has(Cue::WhatNext), &|part| part.directs(), 0.8, "it asked what to do, and you said")
            .or_else(|| {
                rule(
                    self.asked.has(Cue::Check),
                    &|part| self.is_on_topic(part),
                    0.75,
                    "it asked for your view, and you gave one",
                )
            })
            .or_else(|| rule(kind == ItemKind::AskAction, &reports, 0.8, "you said how it went"))
            .or_else(|| {
                rule(
                    kind == ItemKind::Clarify,
                    &|part| !part.directs() && (is_brief || self.is_on_topic(part)),
                    0.7,
                    "a statement right after the question",
                )
            })
            .or_else(|| {
                rule(
                    is_open_to_change && self.item.weight == Weight::Needed,
                    &|part| part.directs() && self.is_on_topic(part),
                    0.65,
                    "you proposed another way",
                )
            })
    }

    fn question_back(&self) -> Option<Answer> {
        let first = self.parts.first().filter(|_| !self.turns_aside())?;
        let reason = if first.is_question() { "you asked back" } else { "you talked it over" };
        let is_about_it = first.is_question()
            || (first.keywords.len() > 1 && first.keywords.shared(self.topic) * 2 >= first.keywords.len());
        is_about_it.then(|| self.answer(Some(0), Some(Intent::Qualify), 0.6, reason))
    }

    /// After other talk, only the ask's own words show that it is meant.
    fn late(&self) -> Option<Answer> {
        let is_meant = |part: &Part| {
            let covers = |about: &Keywords| {
                let shared = part.keywords.shared(about);
                shared >= 2
                    && shared * 3 >= about.len() * if self.item.is_open() { 1 } else { 2 }
                    && shared * 3 >= part.keywords.len()
            };
            let options = self.item.options.iter().map(|option| Keywords::of(&option.text));
            !part.is_question() && options.chain([Keywords::of(&self.item.text)]).any(|about| covers(&about))
        };
        let (index, part) = self.parts().find(|(_, part)| is_meant(part))?;
        let stance = self.leaning(part).or_else(|| self.parts[index.checked_sub(1)?].stance);
        let mut answer = self.answer(Some(index), stance, 0.7, "it comes back to the question in its words");
        answer.link.chosen = self.option_named(&part.keywords).into_iter().collect();
        Some(answer)
    }
}
