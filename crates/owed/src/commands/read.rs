use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use owed_app::items::{ItemView, StateView};
use owed_explain::{ChosenBy, ConversationView, ReadTurn, TurnJudge, TurnPattern, Unmet};
use owed_ledger::{ItemId, Side, TurnId};
use owed_review::Report;
use serde::Serialize;

use super::patterns::Folders;
use super::review;
use super::sync::place;
use crate::context::{self, Context};
use crate::failure::Outcome;
use crate::output::{self, Page, Span, dim, id, plain, strong, warn};
use crate::render::{count, item, time};

const SKIPPED_LINES_SHOWN_MAX: usize = 5;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Transcripts or folders of them; `-` reads standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Close an item only by a plain answer, never by a guess, and drop none
    #[arg(long)]
    explicit_only: bool,
    /// Have the configured model review each conversation first; this sends it the abridged dialogue
    #[arg(long, conflicts_with = "explicit_only")]
    review: bool,
    /// Check every turn against this pattern, as if it were pinned
    #[arg(long, value_name = "NAME")]
    pattern: Option<String>,
}

#[derive(Serialize)]
struct Conversations {
    conversations: Vec<ConversationView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    review: Option<Report>,
}

pub(crate) fn run(args: Args, context: &Context) -> Outcome {
    let (inputs, patterns) = (context::named_inputs(args.paths), Folders::default().load()?);
    let watch = context::settings()?.watch;
    let judge = TurnJudge::new(&patterns, args.pattern.as_deref(), &watch)?;
    let (conversations, skipped, review) = if args.review {
        let (conversations, skipped, report) = owed_explain::read_reviewed(inputs, &review::reviewer()?, judge)?;
        (conversations, skipped, Some(report))
    } else {
        let (conversations, skipped) = owed_explain::read(inputs, args.explicit_only, judge)?;
        (conversations, skipped, None)
    };
    skipped.iter().take(SKIPPED_LINES_SHOWN_MAX).for_each(|line| output::warning(&format!("skipped {}", place(line))));
    if skipped.len() > SKIPPED_LINES_SHOWN_MAX {
        output::warning(&format!("skipped {} in all", count(skipped.len(), "line")));
    }
    context.print(&Conversations { conversations, review }, |page, Conversations { conversations, review }| {
        conversations.iter().for_each(|conversation| draw(page, conversation));
        if conversations.is_empty() {
            page.line([plain("No conversation there. In a folder, a pasted chat is read only if you name its file.")]);
        }
        if let Some(report) = review.as_ref().filter(|report| report.bytes > 0) {
            page.gap();
            page.line([dim(review::sent(report))]);
        }
    })
}

/// Shows each prompt, and each other turn that changed the ledger.
fn draw(page: &mut Page, conversation: &ConversationView) {
    let items: BTreeMap<ItemId, &ItemView> = conversation.items.iter().map(|item| (item.id, item)).collect();
    let facts = conversation.project.as_deref().into_iter().chain([conversation.format.name()]);
    page.gap();
    page.line([strong(conversation.id.as_str())].into_iter().chain(facts.map(|fact| dim(format!(" · {fact}")))));
    let (mut open, mut told) = (BTreeSet::new(), BTreeSet::new());
    for turn in &conversation.turns {
        let changes = changes(turn, &items);
        if changes.is_empty() && !turn.turn.origin.is_prompt() {
            continue;
        }
        open.extend(turn.opened.iter().copied());
        open.retain(|id| !turn.closed.contains(id) && !turn.superseded.contains(id));
        heading(page, turn, (!changes.is_empty()).then_some(open.len()));
        for (sign, label, item) in changes {
            let lead = [plain(format!("    {sign} ")), id(item.id.short()), plain(" "), label, plain("  ")];
            page.hang(lead, plain(item::words(item)), 1);
        }
        for unmet in foremost(&turn.unmet).filter(|unmet| told.insert((unmet.item, &unmet.pattern))) {
            page.hang([plain("    ! "), id(unmet.item.short()), warn(" unmet  ")], plain(titled(unmet)), 1);
        }
        if let Some(TurnPattern { title, unmet: None, chosen_by, .. }) = &turn.pattern {
            let which = if *chosen_by == ChosenBy::Pin { "pinned" } else { "closest" };
            page.hang([dim(format!("    ? {which} pattern, which owed cannot check  "))], dim(title), 1);
        }
    }
    ending(page, conversation);
}

/// The most telling pattern of each item.
fn foremost(unmet: &[Unmet]) -> impl Iterator<Item = &Unmet> {
    unmet.chunk_by(|left, right| left.item == right.item).filter_map(<[Unmet]>::first)
}

fn titled(Unmet { title, probability, .. }: &Unmet) -> String {
    if *probability < 1.0 { format!("{title} ({:.0}% sure)", probability * 100.0) } else { title.clone() }
}

fn heading(page: &mut Page, ReadTurn { turn, waits_on_person, .. }: &ReadTurn, open_count: Option<usize>) {
    let facts = [
        turn.at.map(time::local),
        open_count.map(|open| format!("{open} open after it")),
        waits_on_person.then(|| "waits on you".to_owned()),
    ];
    page.gap();
    let facts = facts.into_iter().flatten().map(|fact| dim(format!(" · {fact}")));
    page.line([dim(format!("  #{} ", turn.number)), strong(&turn.author)].into_iter().chain(facts));
    if turn.origin.is_prompt() && !turn.text.is_empty() {
        page.hang([dim("    │ ")], plain(&turn.text), 2);
    }
}

fn changes<'a>(turn: &ReadTurn, items: &BTreeMap<ItemId, &'a ItemView>) -> Vec<(char, Span<'static>, &'a ItemView)> {
    let known = |ids: &[ItemId]| ids.iter().filter_map(|id| items.get(id).copied()).collect::<Vec<_>>();
    let closed_here = |item: &ItemView, turn: &TurnId| {
        item.state == StateView::Closed && item.closed_by.as_ref().is_none_or(|by| by == turn)
    };
    let opened = known(&turn.opened).into_iter().map(|item| ('+', warn(item::kind(item.kind)), item));
    let superseded = known(&turn.superseded).into_iter().map(|item| ('~', dim("superseded"), item));
    let closed = known(&turn.closed).into_iter().map(|item| {
        // An item that was reopened later no longer shows how this turn closed it.
        ('✓', if closed_here(item, &turn.turn.id) { item::state(item) } else { dim("closed") }, item)
    });
    closed.chain(superseded).chain(opened).collect()
}

fn ending(page: &mut Page, conversation: &ConversationView) {
    let open: Vec<&ItemView> = conversation.items.iter().filter(|item| item.state == StateView::Open).collect();
    let listed = open.iter().filter(|item| item.listed).count();
    page.gap();
    page.line([strong("  At the end"), dim(format!(" · {} open, {listed} listed", open.len()))]);
    let unmet: BTreeMap<ItemId, &Unmet> = foremost(&conversation.unmet).map(|unmet| (unmet.item, unmet)).collect();
    for item in open {
        let side = if item.waits_on == Side::Person { "waits on you" } else { "owed to you " };
        let side = if item.listed { warn(side) } else { dim("not listed  ") };
        let went_ahead = item.went_ahead.then(|| warn(format!("{}: ", item::WENT_AHEAD)));
        let lead = [plain("    "), id(item.id.short()), plain(" "), side, plain("  ")].into_iter().chain(went_ahead);
        page.hang(lead, plain(item::words(item)), 2);
        if let Some(unmet) = unmet.get(&item.id) {
            let todo = unmet.todo.first().map(|step| format!(" · {step}")).unwrap_or_default();
            page.hang([dim(format!("{:>23}  ", "unmet"))], dim(titled(unmet) + &todo), 2);
        }
    }
}
