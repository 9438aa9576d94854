//! Turns that declare their intents: marks, brackets and pointers.

mod syntax;

use owed_ledger::{Act, Intent, Item, ItemId, ItemKind, Link, Reason, Side, Turn, TurnId, Via, clip};
use serde::{Deserialize, Serialize};

use self::syntax::Paragraph;
pub(crate) use self::syntax::mark;
use crate::context::Context;
use crate::text::{Document, normalise};
use crate::{Bracket, answer, remember};

const PARAGRAPHS_MAX: usize = 48;
const SPEAKERS_MAX: usize = 16;
const SPEECH_CHARS_MAX: usize = 2000;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Marks {
    /// The latest marked paragraphs, oldest first.
    paragraphs: Vec<MarkedParagraph>,
    /// Who has spoken, the latest speaker last.
    speakers: Vec<Speaker>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct MarkedParagraph {
    act: ItemId,
    mark: Intent,
    author: String,
    turn: TurnId,
    position: u32,
    bracket: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Speaker {
    name: String,
    /// The position of their last turn before someone else's.
    yielded_at: Option<u32>,
    position: u32,
    /// Their latest words. Only the two latest speakers keep any.
    words: String,
}

impl Marks {
    /// Says whether the turn uses marks, and so is read by them alone.
    pub(crate) fn read(&mut self, context: &mut Context, document: &Document) -> bool {
        let (paragraphs, pointers) = (syntax::paragraphs(document), syntax::pointers(document));
        let mut is_marked = !paragraphs.is_empty();
        for pointer in pointers {
            is_marked |= context.side() == Side::Person;
            let Some(item) = self.resolve(context, pointer.mark, None) else { continue };
            let words = document.part(pointer.words_start..pointer.range.end);
            let link = Link::explicit(item.id, Reason::Pointer).choosing(answer::chosen(&words, item));
            let act = context.act(pointer_intent(&words, item, &link), Via::Mark, pointer.range);
            context.push(act.linked(link));
        }
        let mut proposal = None;
        for paragraph in &paragraphs {
            let Some(mut act) = self.read_paragraph(context, document, paragraph) else { continue };
            match act.intent {
                Intent::Propose => proposal = Some(act.id),
                Intent::AskAction | Intent::Offer => act.about = proposal.take(),
                _ => {}
            }
            let marked = MarkedParagraph {
                act: context.push(act),
                mark: paragraph.intent,
                author: context.turn.author.clone(),
                turn: context.turn.id.clone(),
                position: context.position,
                bracket: paragraph.bracket.map(normalise),
            };
            remember(&mut self.paragraphs, marked, PARAGRAPHS_MAX);
        }
        is_marked
    }

    fn read_paragraph(&self, context: &mut Context, document: &Document, paragraph: &Paragraph) -> Option<Act> {
        context.reading.marks.push(paragraph.intent);
        let asks = matches!(paragraph.intent, Intent::AskAction | Intent::Clarify);
        context.reading.waits_on_person |= asks && context.side() == Side::Agent && !context.is_to_agent();
        let target = paragraph.bracket.and_then(|bracket| self.read_bracket(context, bracket, paragraph.names_target));
        if !paragraph.intent.is_act() {
            return None;
        }
        let mut act = context.act(paragraph.intent, Via::Mark, paragraph.body.clone());
        if act.intent == Intent::Delegate {
            act.parent = context.delegation_held();
        }
        act.label = paragraph.bracket.map(str::to_owned);
        if matches!(paragraph.intent, Intent::AskAction | Intent::Propose) {
            act.options = syntax::options(document, paragraph);
        }
        if paragraph.intent == Intent::AskAction && !act.options.is_empty() {
            act.intent = Intent::Offer;
        }
        if let Some(id) = target {
            let words = document.part(paragraph.body.clone());
            let chosen = context.ledger.unsettled(id).map(|item| answer::chosen(&words, item)).unwrap_or_default();
            act.links.push(Link::explicit(id, Reason::Bracket).choosing(chosen));
        }
        Some(act)
    }

    /// Notes the bracket, and finds the item or standing that it names.
    fn read_bracket(&self, context: &mut Context, bracket: &str, names_target: bool) -> Option<ItemId> {
        let quoted = bracket.trim_matches(['"', '“', '”', '「', '」', '…']);
        let normal = normalise(quoted);
        // A single word may occur in the other party's text by chance, so by itself it quotes nothing.
        let is_specific = !normal.is_empty() && (names_target || normal.contains(' ') || quoted != bracket);
        let occurs_in = |text: &str| is_specific && text.contains(quoted);
        let ledger = context.ledger;
        let open = || is_specific.then(|| ledger.open_with(quoted)).into_iter().flatten();
        let superseded = ledger.superseded().rev().filter(|item| occurs_in(&item.text));
        let theirs = open().chain(superseded).find(|item| !context.wrote(item)).map(|item| item.id);
        let other = self.speakers.iter().rfind(|speaker| speaker.name != context.turn.author);
        let quotes = theirs.is_some() || other.is_some_and(|speaker| occurs_in(&speaker.words));
        context.reading.brackets.push(Bracket { text: bracket.to_owned(), quotes });
        if !names_target {
            return theirs;
        }
        let labelled = self.paragraphs.iter().rfind(|marked| marked.bracket.as_ref() == Some(&normal));
        let own = || open().next().map(|item| item.id);
        let standing =
            || ledger.recent_standings().find(|standing| occurs_in(&standing.text)).map(|standing| standing.id);
        theirs.or(labelled.map(|marked| marked.act)).or_else(own).or_else(standing)
    }

    /// The item of the other party's newest paragraph with this mark: in `turn`, or since the writer last spoke.
    pub(crate) fn resolve<'a>(&self, context: &Context<'a>, mark: Intent, turn: Option<&TurnId>) -> Option<&'a Item> {
        let writer = &context.turn.author;
        let since = match self.speakers.last() {
            // An agent's reply comes as several messages, any of which may hold the pointer.
            Some(last) if last.name == *writer && context.side() == Side::Agent => last.yielded_at,
            _ => self.speakers.iter().find(|speaker| speaker.name == *writer).map(|speaker| speaker.position),
        };
        let in_reach =
            |marked: &MarkedParagraph| turn.map_or(Some(marked.position) > since, |turn| marked.turn == *turn);
        let fits = |marked: &&MarkedParagraph| marked.mark == mark && marked.author != *writer && in_reach(marked);
        context.ledger.unsettled(self.paragraphs.iter().rfind(fits)?.act)
    }

    pub(crate) fn note_speaker(&mut self, turn: &Turn, position: u32) {
        let known = self.speakers.iter().position(|speaker| speaker.name == turn.author);
        let goes_on = known.is_some_and(|at| at + 1 == self.speakers.len());
        let earlier = known.map(|at| self.speakers.remove(at));
        let yielded_at = earlier.and_then(|earlier| if goes_on { earlier.yielded_at } else { Some(earlier.position) });
        self.speakers.iter_mut().rev().skip(1).for_each(|speaker| speaker.words.clear());
        let words = clip(&turn.text, SPEECH_CHARS_MAX);
        remember(&mut self.speakers, Speaker { name: turn.author.clone(), yielded_at, position, words }, SPEAKERS_MAX);
    }
}

/// What the words after a pointer do. A pointer opens nothing, so a question back only qualifies.
fn pointer_intent(words: &Document, item: &Item, link: &Link) -> Intent {
    let stance = answer::opening_stance(words).or((!link.chosen.is_empty()).then_some(Intent::Approve));
    match (stance, item.kind) {
        (None, _) if words.sentences.iter().any(|sentence| sentence.is_question) => Intent::Qualify,
        (_, ItemKind::ReportProblem) => Intent::Explain,
        (Some(intent), _) => answer::intent_for(item, intent, &link.chosen),
        (None, ItemKind::Offer | ItemKind::Propose) => Intent::Redirect,
        (None, _) => Intent::Report,
    }
}
