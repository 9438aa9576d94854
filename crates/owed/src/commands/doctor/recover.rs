use owed_app::admin::{Recovered, Tally, recover};
use owed_app::settings;
use owed_ledger::ConversationId;

use crate::context::{Context, sync, usual_inputs};
use crate::failure::Outcome;
use crate::output::{self, Page, dim, good, plain, strong, warn};
use crate::render::count;

pub(super) fn run(context: &Context) -> Outcome {
    let recovered =
        recover(&context.store_path()?, settings::scope_of_process()?, |engine| sync(engine, usual_inputs(engine)?))?;
    recovered.synced.failures.iter().for_each(|failure| output::warning(&failure.error));
    context.print(&recovered, draw)
}

fn draw(page: &mut Page, recovered: &Recovered) {
    let lost = Tally::of(&recovered.lost);
    let mut row = |label, text: String| page.hang([strong(format!("{label:<11}"))], plain(text), usize::MAX);
    row("Damage", recovered.damage.clone());
    row("Saved", records(&Tally::of(&recovered.saved)));
    let more = if recovered.maybe_more_lost { "; more may be lost without a trace" } else { "" };
    row("Lost", records(&lost) + more);
    row("Forgotten", count(recovered.forgotten, "conversation"));
    row("Synced", format!("{} from transcripts", count(recovered.synced.turns, "turn")));
    page.line([strong("Set aside  "), plain(recovered.set_aside.display().to_string())]);
    conversations(
        page,
        "The list of forgotten conversations was damaged. These are new to the store; `owed forget ID` removes one again:",
        &recovered.maybe_forgotten,
    );
    conversations(
        page,
        "These lack some turns; `owed sync PATH` mends one from its transcript:",
        &recovered.incomplete,
    );
    page.gap();
    page.paragraph(match (lost.changes, recovered.maybe_more_lost) {
        (0, false) => good("Your closes, dismissals, snoozes and corrections all survived."),
        _ => warn("Some of your closes, dismissals, snoozes or corrections may be lost, so their items may be back."),
    });
    if recovered.can_restore {
        page.paragraph(strong(
            "The backup holds changes that the store lacks: `owed doctor --restore` puts them back.",
        ));
    }
    page.line([good("The store is sound again.")]);
    page.paragraph(dim("`owed forget` does not reach the damaged copy, so delete it once you miss nothing."));
}

pub(super) fn records(tally: &Tally) -> String {
    let parts = [
        (tally.changes, "change", "made by hand"),
        (tally.steps, "step", "of vetting, plans or runs"),
        (tally.pieces, "piece", "of conversations"),
    ];
    let counted = parts.into_iter().filter(|&(number, ..)| number > 0);
    let each: Vec<_> = counted.map(|(number, noun, rest)| format!("{} {rest}", count(number, noun))).collect();
    if each.is_empty() { "nothing".to_owned() } else { each.join("; ") }
}

fn conversations(page: &mut Page, heading: &str, ids: &[ConversationId]) {
    if !ids.is_empty() {
        page.gap();
        page.paragraph(warn(heading));
        ids.iter().for_each(|id| page.line([plain(format!("  {id}"))]));
    }
}
