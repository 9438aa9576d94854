use owed_app::inbox;

use super::filter::Project;
use crate::context::Context;
use crate::failure::Outcome;
use crate::output::plain;

pub(crate) type Args = Project;

pub(crate) fn run(args: &Args, context: &Context) -> Outcome {
    let engine = context.bare_engine()?;
    context.glance_unless(args.no_sync, &engine)?;
    let status = inbox::status(&engine, args.filter())?;
    context.print(&status, |page, status| {
        let counts =
            [(status.waiting_on_you, "waiting on you"), (status.stuck, "stuck"), (status.owed_to_you, "owed to you")];
        let counts =
            counts.into_iter().filter(|&(count, _)| count > 0).map(|(count, words)| format!("{count} {words}"));
        let parts: Vec<String> = counts.chain(status.paused.then(|| "reminders paused".to_owned())).collect();
        page.line([plain(if parts.is_empty() { "nothing owed".to_owned() } else { parts.join(" · ") })]);
    })
}
