use owed_app::environment::Caller;
use owed_app::remind::{self, Condition};

use super::list::Items;
use crate::context::Context;
use crate::failure::{Failure, Outcome};
use crate::output::{dim, plain};
use crate::render::{count, time};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// When reminders come back. "3 days" or "20 turns" ends by itself; other words stay on your list
    #[arg(required_unless_present = "end")]
    condition: Vec<String>,
    /// Switch reminders back on now
    #[arg(long, conflicts_with = "condition")]
    end: bool,
}

pub(crate) fn run(args: &Args, context: &Context) -> Outcome {
    let (engine, caller) = (context.engine()?, Caller::of_process());
    if args.end {
        return context.print(&Items { items: remind::end_pauses(&engine, caller)? }, |page, Items { items }| {
            page.line([plain(if items.is_empty() { "Reminders were not paused." } else { "Reminders are back on." })]);
        });
    }
    let condition = args.condition.join(" ");
    check_is_condition(&condition)?;
    let pause = remind::pause(&engine, &condition, caller)?;
    let ending = match (Condition::of(&pause.text), pause.due) {
        (_, Some(due)) => format!("They come back by themselves at {}.", time::local(due)),
        (Condition::Turns(turns), _) => {
            format!("They come back by themselves after {} of yours.", count(turns, "turn"))
        }
        _ => "owed cannot count that condition, so the pause stays on your list.".to_owned(),
    };
    context.print(&Items { items: vec![pause] }, |page, _| {
        page.paragraph(plain(format!("Reminders are off. {ending}")));
        page.line([dim("`owed pause --end` switches them back on.")]);
    })
}

/// A guessed command would otherwise switch reminders off for good.
fn check_is_condition(words: &str) -> Result<(), Failure> {
    let hint = match words.to_lowercase().as_str() {
        "end" | "off" | "stop" | "resume" | "cancel" | "clear" => "`owed pause --end` switches reminders back on",
        "status" | "show" | "list" => "`owed status` says whether reminders are paused",
        "on" | "start" => "say when reminders come back, as in `owed pause 3 days`",
        _ => return Ok(()),
    };
    Err(Failure::new(format!("`{words}` looks like a command, not a condition"), hint))
}
