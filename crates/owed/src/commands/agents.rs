use jiff::Timestamp;
use owed_app::agents::{self, AgentState, AgentView};
use owed_app::items::ItemView;
use serde::Serialize;

use super::filter::Project;
use crate::context::Context;
use crate::failure::Outcome;
use crate::output::{Page, Span, dim, good, id, plain, strong, warn};
use crate::render::{self, count, item, time};

/// Beyond the agents that need the person or are at work, so many fill a screen.
const AT_REST_MAX: usize = 5;
const ITEMS_MAX: usize = 3;
const MARGIN: &str = "              ";
/// Under an item's words.
const OPTION_MARGIN: &str = "                             ";

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Every recent conversation, not only the first few that are at rest
    #[arg(long, short)]
    full: bool,
    #[command(flatten)]
    project: Project,
}

#[derive(Serialize)]
struct Agents {
    agents: Vec<AgentView>,
}

pub(crate) fn run(args: &Args, context: &Context) -> Outcome {
    let engine = context.synced_engine(args.project.no_sync)?;
    if engine.is_empty()? {
        render::no_transcripts()?;
    }
    let agents = agents::agents(&engine, &context.agents()?, &args.project.filter())?;
    context.print(&Agents { agents }, |page, Agents { agents }| {
        let is_busy = |agent: &&AgentView| agent.needs_you() || agent.state == AgentState::Working;
        let shown = if args.full { agents.len() } else { agents.iter().filter(is_busy).count() + AT_REST_MAX };
        agents.iter().take(shown).for_each(|agent| row(page, agent, engine.now()));
        page.gap();
        let program = context.program();
        if agents.len() > shown {
            page.line([dim(format!("and {} at rest; `{program} agents --full` lists them", agents.len() - shown))]);
        }
        if agents.is_empty() {
            page.line([plain("No recent conversation.")]);
        } else if agents.iter().any(AgentView::needs_you) && !context.demo {
            page.paragraph(dim("`owed answer ID WORDS` answers an agent; `owed open ID` takes you to it."));
        }
    })
}

fn row(page: &mut Page, agent: &AgentView, now: Timestamp) {
    page.gap();
    let place = agent.project.as_deref().unwrap_or(agent.conversation.as_str());
    let branch = agent.branch.as_ref().map(|branch| format!(" ({branch})")).unwrap_or_default();
    let lead = [state(agent.state), dim(format!("{:>5}  ", time::age(agent.since, now))), strong(place)];
    page.hang(lead.into_iter().chain([dim(format!("{branch} · {} · ", agent.agent))]), plain(&agent.goal), 1);
    if let Some(cause) = agent.cause.as_ref().filter(|_| agent.waits_for.is_empty()) {
        page.hang([plain(MARGIN)], dim(cause), 2);
    }
    if let Some(said) = agent.said_besides_items() {
        page.hang([plain(MARGIN), dim("said   ")], dim(item::unmarked(said)), 1);
    }
    if agent.is_answer_held() {
        let open = format!("`owed open {}`", owed_ledger::shell_word(agent.conversation.as_str()));
        page.hang(
            [plain(MARGIN), dim("held   ")],
            plain(format!("your answer has not reached it; {open} takes you there")),
            2,
        );
    }
    items(page, "needs  ", &agent.waits_for);
    items(page, "owes   ", &agent.owes);
}

fn items(page: &mut Page, label: &'static str, items: &[ItemView]) {
    for item in items.iter().take(ITEMS_MAX) {
        page.hang([plain(MARGIN), dim(label), id(item.id.short()), plain("  ")], plain(item::words(item)), 3);
        item::options(page, item, OPTION_MARGIN);
    }
    if items.len() > ITEMS_MAX {
        page.line([plain(MARGIN), dim(format!("{label}and {}", count(items.len() - ITEMS_MAX, "more item")))]);
    }
}

fn state(state: AgentState) -> Span<'static> {
    let name = format!("{:<7}", state.name());
    match state {
        AgentState::Working => good(name),
        AgentState::Idle | AgentState::Ended => dim(name),
        _ => warn(name),
    }
}
