use owed_app::inbox::{self, StandingView};
use owed_ledger::StandingKind;
use serde::Serialize;

use super::filter;
use crate::context::Context;
use crate::failure::Outcome;
use crate::output::{dim, id, plain, strong};
use crate::render::{item, time};

const SHOWN_OF_EACH_KIND_MAX: usize = 10;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// All of them, not only the most recent
    #[arg(long, short)]
    full: bool,
    #[command(flatten)]
    filter: filter::Args,
}

#[derive(Serialize)]
struct Standings {
    standings: Vec<StandingView>,
}

pub(crate) fn run(args: &Args, context: &Context) -> Outcome {
    let engine = context.synced_engine(args.filter.no_sync)?;
    let query = args.filter.query(&engine)?;
    context.print(&Standings { standings: inbox::standings(&engine, &query)? }, |page, Standings { standings }| {
        if standings.is_empty() {
            let state = if args.filter.narrows() { "matches" } else { "is in force" };
            page.line([plain(format!("No rule, permission or agreement {state}."))]);
        }
        for (kind, heading) in [
            (StandingKind::Rule, "Rules"),
            (StandingKind::Grant, "Grants"),
            (StandingKind::Agreement, "Agreements"),
            (StandingKind::Proposal, "Proposals carried out"),
        ] {
            let of_kind: Vec<&StandingView> = standings.iter().filter(|standing| standing.kind == kind).collect();
            let shown = if args.full { of_kind.len() } else { of_kind.len().min(SHOWN_OF_EACH_KIND_MAX) };
            if shown > 0 {
                page.gap();
                page.line([strong(heading)]);
            }
            for standing in &of_kind[..shown] {
                let age = dim(format!(" {:>5}  ", time::age(standing.at, query.now(&engine))));
                let project = standing.project.iter().map(|project| dim(format!("{project} · ")));
                let lead = [plain("  "), id(standing.id.short()), age].into_iter().chain(project);
                page.hang(lead, plain(item::unmarked(&standing.text)), 2);
            }
            if shown < of_kind.len() {
                page.line([dim(format!("  and {} older; --full lists them", of_kind.len() - shown))]);
            }
        }
    })
}
