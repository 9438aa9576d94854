//! `answer` and `open`.

use owed_app::deliver::{self, Opened};
use owed_app::environment::Caller;
use owed_app::settle::{self, AnswerSent};

use crate::context::Context;
use crate::failure::Outcome;
use crate::output::{self, id, plain};

#[derive(Debug, clap::Args)]
pub(crate) struct AnswerArgs {
    /// The item's id, or its first characters
    id: String,
    /// An option's number, yes, no, or any words. Put words that hold a dash in quotes
    #[arg(required = true, allow_negative_numbers = true)]
    words: Vec<String>,
}

#[derive(Debug, clap::Args)]
pub(crate) struct OpenArgs {
    /// The id of an item or a conversation, or its first characters
    id: String,
}

pub(crate) fn answer(args: &AnswerArgs, context: &Context) -> Outcome {
    // The conversation may already have its answer.
    let engine = context.synced_engine(false)?;
    let sent = settle::answer_typed(&engine, &context.agents()?, &args.id, &args.words.join(" "), Caller::of_process());
    context.print(
        &sent.map_err(|error| context.lookup_failure("show", error))?,
        |page, AnswerSent { item, delivery }| {
            super::settle::states(page, std::slice::from_ref(item));
            match delivery {
                // Undo does not take back an answer to a run, so it is not offered.
                Some(delivery) if item.kind.is_gate() => page.paragraph(plain(&delivery.text)),
                _ => super::settle::report_deliveries(page, delivery.as_slice()),
            }
        },
    )
}

pub(crate) fn open(args: &OpenArgs, context: &Context) -> Outcome {
    let engine = context.synced_engine(false)?;
    let caller = if context.json { Caller::Unknown } else { Caller::of_process() };
    context.print(&deliver::open(&engine, &context.agents()?, &args.id, caller, is_window_closed)?, |page, opened| {
        match opened {
            Opened::Pane { pane } => page.line([plain(format!("Selected its tmux pane, {pane}."))]),
            Opened::Resumed => {}
            Opened::Command { command } => page.line([plain("At a terminal, this resumes it: "), id(command)]),
        }
    })
}

pub(super) fn is_window_closed() -> bool {
    output::confirm("owed cannot tell whether that conversation is still open. Is its window closed?")
}
