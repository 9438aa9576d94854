//! The command line. Each command's own arguments lie beside it in `commands`.

mod help;

use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand};

use crate::commands::{
    agents, answer, causal, completions, correct, demo, digest, doctor, expect, forget, hook, inbox, list, manual,
    marks, patterns, pause, plan, read, report, review, rule, run, search, serve, settle, setup, show, standing, stats,
    status, sync, transfer, vet, watch, why,
};
use crate::context::Context;
use crate::failure::Outcome;

/// Shows what waits on you and what your AI coding agents owe you, from the transcripts you already have.
///
/// With no command, it syncs and lists.
#[derive(Debug, Parser)]
#[command(name = "owed", version, max_term_width = 100)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    list: list::Args,
    /// Print JSON
    #[arg(long, global = true, help_heading = "Global options")]
    json: bool,
    /// The store to use [default: owed/owed.db in your data folder] [env: OWED_STORE]
    #[arg(long, global = true, value_name = "FILE", help_heading = "Global options")]
    store: Option<PathBuf>,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// List what waits on you and what is owed to you (the default)
    List(list::Args),
    /// Go through the list on a full screen, with one key for each item
    Inbox,
    /// Find conversations by what was said in them
    Search(search::Args),
    /// Show what each agent is doing, and which are stuck
    Agents(agents::Args),
    /// Sum up what your agents did in the last day, and what not to believe
    Digest(digest::Args),
    /// Answer an item, and make its agent go on
    Answer(answer::AnswerArgs),
    /// Go to an agent's tmux pane, or resume its conversation
    Open(answer::OpenArgs),
    /// Show an item in its context, with the evidence for its state
    Show(show::Args),
    /// Say why an item matters, and what to do about it
    Why(why::Args),
    /// Mark items as answered or done
    Close(settle::CloseArgs),
    /// Take items off the list for good, or withdraw a rule or an agreement
    Dismiss(settle::Ids),
    /// Take items off the list for a while
    Snooze(settle::SnoozeArgs),
    /// Put items back on the list
    Reopen(settle::Ids),
    /// Give a promise or a request a check, so that no words can close it
    Expect(expect::Args),
    /// Put right how a turn was read
    Correct(correct::Args),
    /// Take back your last close, dismiss, snooze, reopen, correction, check or pause
    Undo,
    /// List, add, remove and export the rules that your agents are held to
    Rule(rule::Args),
    /// List the rules, permissions and agreements in force
    Standing(standing::Args),
    /// Count how your questions have fared, week by week
    Stats(stats::Args),
    /// Serve the inbox as a page for your browser
    Serve(serve::Args),
    /// Write a conversation and its items as one HTML file
    Report(report::Args),
    /// Cut a goal into checked units, and take the plan for an unattended run
    Plan(plan::Args),
    /// Run a taken plan on a branch of its own, and report once
    Run(run::Args),
    /// Print one line for a status line or a shell prompt
    Status(status::Args),
    /// Remind you of what you have left waiting, and wake idle agents
    Watch(watch::Args),
    /// Switch reminders off until a condition that you write down
    Pause(pause::Args),
    /// Challenge the claims that an action leans on, before it is taken
    Vet(vet::Args),
    /// Read what is new in your transcripts into the store
    Sync(sync::Args),
    /// Have your own model judge what is still open in your recent conversations
    Review(review::Args),
    /// Show the ledger of some transcripts turn by turn, without storing anything
    Read(read::Args),
    /// Write the whole ledger to a file, for `owed import`
    Export(transfer::ExportArgs),
    /// Add another store's export to this one
    Import(transfer::ImportArgs),
    /// Remove a conversation or a project for good
    Forget(forget::Args),
    /// Add hooks, the MCP server and skills to your agents
    Setup(setup::Args),
    /// Check the store, the transcripts and the hosts, and say what to fix
    Doctor(doctor::Args),
    /// Serve the ledger to an agent over MCP, on standard input and output
    Mcp,
    /// Print the instruction that teaches an agent to label what each paragraph does
    Marks,
    /// Check, search and pin the patterns that `owed why` reasons with
    Patterns(patterns::Args),
    /// Glue, query and draw causal theories
    Causal(causal::Args),
    /// Try owed on bundled conversations
    Demo(Box<demo::Args>),
    /// Answer a host's hook, with its payload on standard input
    Hook(hook::Args),
    /// Print a completion script for your shell
    Completions(completions::Args),
    /// Write the manual pages into a folder
    Manual(manual::Args),
}

impl Cli {
    pub(crate) fn parse_and_run() -> Outcome {
        match Self::try_parse() {
            Ok(cli) if cli.command.is_some() && cli.list.is_given() => {
                Self::command().error(ErrorKind::ArgumentConflict, "put a command's options after its name").exit()
            }
            Ok(cli) => cli.run(),
            // Hosts take exit status 2 from a hook as an order to block the person's prompt.
            Err(error) if error.use_stderr() => match Self::command().ignore_errors(true).try_get_matches() {
                Ok(matches) if matches.subcommand_name() == Some("hook") => {
                    let context = Context::new(matches.get_one("store").cloned(), false);
                    Ok(hook::run(Err(error), &context))
                }
                _ => error.exit(),
            },
            // Only help needs the groups, so a hook does not pay for them.
            Err(help) => help::grouped(Self::command()).try_get_matches().err().unwrap_or(help).exit(),
        }
    }

    fn run(self) -> Outcome {
        let context = &Context::new(self.store, self.json);
        match self.command.unwrap_or(Command::List(self.list)) {
            Command::List(args) => list::run(&args, context),
            Command::Inbox => inbox::run(context),
            Command::Search(args) => search::run(&args, context),
            Command::Agents(args) => agents::run(&args, context),
            Command::Digest(args) => digest::run(&args, context),
            Command::Expect(args) => expect::run(&args, context),
            Command::Answer(args) => answer::answer(&args, context),
            Command::Open(args) => answer::open(&args, context),
            Command::Show(args) => show::run(&args, context),
            Command::Why(args) => why::run(&args, context),
            Command::Close(args) => settle::close(args, context),
            Command::Dismiss(args) => settle::dismiss(&args, context),
            Command::Snooze(args) => settle::snooze(&args, context),
            Command::Reopen(args) => settle::reopen(&args, context),
            Command::Correct(args) => correct::run(args, context),
            Command::Undo => settle::undo(context),
            Command::Rule(args) => rule::run(args, context),
            Command::Standing(args) => standing::run(&args, context),
            Command::Plan(args) => plan::run(&args, context),
            Command::Run(args) => run::run(args, context),
            Command::Status(args) => status::run(&args, context),
            Command::Watch(args) => watch::run(&args, context),
            Command::Pause(args) => pause::run(&args, context),
            Command::Hook(args) => Ok(hook::run(Ok(args), context)),
            Command::Stats(args) => stats::run(&args, context),
            Command::Serve(args) => serve::run(&args, context),
            Command::Report(args) => report::run(args, context),
            Command::Marks => marks::run(context),
            Command::Vet(args) => vet::run(&args, context),
            Command::Sync(args) => sync::run(args, context),
            Command::Review(args) => review::run(&args, context),
            Command::Read(args) => read::run(args, context),
            Command::Export(args) => transfer::export(&args, context),
            Command::Import(args) => transfer::import(&args, context),
            Command::Forget(args) => forget::run(&args, context),
            Command::Setup(args) => setup::run(&args, context),
            Command::Doctor(args) => doctor::run(&args, context),
            Command::Mcp => crate::mcp::run(context),
            Command::Patterns(args) => patterns::run(args, context),
            Command::Causal(args) => causal::run(args, context),
            Command::Demo(args) => demo::run(*args, context),
            Command::Completions(args) => completions::run(&args, Cli::command(), context),
            Command::Manual(args) => manual::run(&args, Cli::command(), context),
        }
    }
}
