//! A run's progress on a terminal.

use owed_app::run::report::fate;
use owed_app::words::time::local;
use owed_runner::{CommandResult, Ending, Event};

use super::time::length;
use crate::output::{Span, bad, dim, good, id, plain, warn};

/// One line of live progress, for the events that deserve one.
pub(crate) fn progress(event: &Event) -> Option<Vec<Span<'static>>> {
    let took = |ran: &CommandResult| match ran.milliseconds / 1000 {
        0 => plain(""),
        seconds => dim(format!("  {}", length(seconds as i64))),
    };
    Some(match event {
        Event::Started => vec![plain("Checks first"), dim(" (Ctrl-C stops the run; `owed run resume` goes on)")],
        Event::Closing => vec![plain("All checks again, in a fresh checkout")],
        Event::Checked { command, ran, .. } => {
            let result = match ran.ending {
                Ending::Exited(0) => good("  passes  "),
                Ending::Exited(_) | Ending::Killed => bad("  fails   "),
                Ending::TimedOut | Ending::Flooded => warn("  cut off "),
            };
            vec![result, id(command.clone()), took(ran)]
        }
        Event::Began { unit, attempt, .. } => vec![plain(format!("Unit {unit}, attempt {attempt}"))],
        Event::Worked(stretch) => {
            let style = if stretch.set_aside.is_some() { warn } else { plain };
            let asks = stretch.question.as_ref().map(|question| format!(" It is in your list: {question}"));
            let fate = style(format!("  {}: {}", stretch.unit, fate(stretch)));
            vec![fate, took(&stretch.agent), warn(asks.unwrap_or_default())]
        }
        Event::Waiting { until, .. } => vec![warn(format!("Waiting for the usage limit to end, at {}", local(*until)))],
        _ => return None,
    })
}
