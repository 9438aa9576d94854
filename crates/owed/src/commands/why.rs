use owed_app::settings::WatchSettings;
use owed_explain::{LoadedPatterns, Why};

use super::patterns::Folders;
pub(crate) use super::show::Args;
use crate::context::{self, Context};
use crate::failure::Outcome;
use crate::output::{Page, dim, id, plain, strong};
use crate::render::{facts, item};

pub(crate) fn run(args: &Args, context: &Context) -> Outcome {
    let (patterns, watch) = match context.demo {
        true => (LoadedPatterns::load(&[]), WatchSettings::default()),
        false => (Folders::default().load()?, context::settings()?.watch),
    };
    let why = owed_explain::why(&context.synced_engine(args.no_sync)?, &args.id, &patterns, &watch);
    context.print(&why.map_err(|error| context.lookup_failure("why", error))?, draw)
}

fn draw(page: &mut Page, Why { item, facts, reasons, todo, .. }: &Why) {
    page.line([id(item.id.short()), plain(format!("  {}", item::kind(item.kind))), dim(" · "), item::state(item)]);
    page.hang([plain("  ")], strong(item::words(item)), 3);
    for option in &item.options {
        page.hang([dim(format!("  {}. ", option.key))], plain(item::unmarked(&option.text)), 1);
    }
    page.gap();
    facts::draw(page, facts);
    if !reasons.is_empty() {
        page.gap();
        reasons.iter().for_each(|reason| page.hang([plain("  ")], plain(reason), usize::MAX));
    }
    if !todo.is_empty() {
        page.gap();
        page.line([strong("To do")]);
        todo.iter().for_each(|step| page.hang([dim("  - ")], plain(step), usize::MAX));
    }
}
