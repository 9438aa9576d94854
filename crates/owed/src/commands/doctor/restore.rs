use owed_app::admin::{Restored, Tally, restore};

use super::recover::records;
use crate::context::{Context, sync, usual_inputs};
use crate::failure::Outcome;
use crate::output::{self, Page, id, plain, strong, warn};
use crate::render::count;

pub(super) fn run(context: &Context) -> Outcome {
    let restored = restore(&context.bare_engine()?.with_backups(), |engine| sync(engine, usual_inputs(engine)?))?;
    restored.synced.failures.iter().for_each(|failure| output::warning(&failure.error));
    context.print(&restored, draw)
}

fn draw(page: &mut Page, Restored { restored, forgotten, maybe_unheard, synced }: &Restored) {
    let mut row = |label, text: String| page.hang([strong(format!("{label:<11}"))], plain(text), usize::MAX);
    row("Restored", records(&Tally::of(restored)));
    row("Forgotten", count(*forgotten, "conversation"));
    row("Synced", format!("{} from transcripts", count(synced.turns, "turn")));
    if !maybe_unheard.is_empty() {
        page.gap();
        page.paragraph(warn(
            "Your answers to these may not have reached their agents, and are not sent again. \
             To send one, `owed reopen` it and answer again:",
        ));
        maybe_unheard.iter().for_each(|item| page.line([plain("  "), id(item.short().to_string())]));
    }
}
