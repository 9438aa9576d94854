use super::{agents, inbox, list, serve, show, standing, why};
use crate::context::Context;
use crate::failure::Outcome;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    list: list::Args,
    /// Serve the demo as a page for your browser
    #[arg(long)]
    serve: bool,
    /// The page's port; 0 takes any that is free
    #[arg(long, requires = "serve")]
    port: Option<u16>,
}

/// The demo keeps nothing, so it has only the commands that look, and the inbox.
#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Go through the demo's list on a full screen
    Inbox,
    /// Show the demo's agents
    Agents(agents::Args),
    /// Show one of the demo's items
    Show(show::Args),
    /// Say why one of the demo's items matters
    Why(why::Args),
    /// List what is in force in the demo
    Standing(Box<standing::Args>),
}

pub(crate) fn run(args: Args, context: &Context) -> Outcome {
    let context = &context.for_demo();
    match args.command {
        None if args.serve => serve::run(&serve::Args { port: args.port }, context),
        None => list::run(&args.list, context),
        Some(Command::Inbox) => inbox::run(context),
        Some(Command::Agents(args)) => agents::run(&args, context),
        Some(Command::Show(args)) => show::run(&args, context),
        Some(Command::Why(args)) => why::run(&args, context),
        Some(Command::Standing(args)) => standing::run(&args, context),
    }
}
