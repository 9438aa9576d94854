use std::collections::BTreeMap;

use owed_app::Scope;
use owed_app::doctor::{Recovered, recover};
use owed_ledger::ConversationId;

use crate::context::{Context, sync, usual_inputs};
use crate::failure::Outcome;
use crate::output::{self, Page, dim, good, plain, strong, warn};
use crate::render::count;

pub(super) fn run(context: &Context) -> Outcome {
    let inputs = usual_inputs()?;
    let recovered = recover(&context.store_path()?, Scope::of_process()?, |app| sync(app, inputs))?;
    recovered.synced.failures.iter().for_each(|failure| output::warning(&failure.error));
    context.print(&recovered, draw)
}

fn draw(page: &mut Page, recovered: &Recovered) {
    let mut row = |label, text: String| page.hang([strong(format!("{label:<11}"))], plain(text), usize::MAX);
    row("Damage", recovered.damage.clone());
    row("Saved", records(&recovered.saved));
    let more = if recovered.maybe_more_lost { "; more may be lost without a trace" } else { "" };
    row("Lost", records(&recovered.lost) + more);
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
    page.line([good("The store is sound again.")]);
    page.paragraph(dim("`owed forget` does not reach the damaged copy, so delete it once you miss nothing."));
}

fn records(kinds: &BTreeMap<String, usize>) -> String {
    let total = count(kinds.values().sum(), "record");
    let each: Vec<_> = kinds.iter().map(|(kind, number)| format!("{number} {kind}")).collect();
    if each.is_empty() { total } else { format!("{total}: {}", each.join(", ")) }
}

fn conversations(page: &mut Page, heading: &str, ids: &[ConversationId]) {
    if !ids.is_empty() {
        page.gap();
        page.paragraph(warn(heading));
        ids.iter().for_each(|id| page.line([plain(format!("  {id}"))]));
    }
}
