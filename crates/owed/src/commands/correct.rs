use clap::ArgGroup;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use owed_app::environment::Caller;
use owed_app::settle::{self, Correction};
use owed_ledger::Intent;

use super::settle::confirm;
use crate::context::Context;
use crate::failure::{Failure, Outcome};
use crate::output::{dim, plain};

#[derive(Debug, clap::Args)]
#[command(group = ArgGroup::new("subject").required(true).args(["id", "quote"]))]
#[command(group = ArgGroup::new("change").required(true).multiple(true).args(["unanswered", "answered_by", "intent"]))]
#[command(after_help = "Examples:
  owed correct k7m2qa --unanswered                   my reply was about something else
  owed correct k7m2qa --answered-by 14 --is approve  turn #14 was my yes
  owed correct k7m2qa --is report                    that was no question
  owed correct --quote \"I'll add a test\" --is promise

A question is `clarify`, a request `ask-action` or `delegate`, a problem `report-problem` and a rule `constrain`.
`owed marks` explains most of the others.")]
pub(crate) struct Args {
    /// The item that was misread
    id: Option<String>,
    /// The turn that closed it did not settle it
    #[arg(long, conflicts_with_all = ["answered_by", "intent", "quote"])]
    unanswered: bool,
    /// The turn with this number settled it
    #[arg(long, value_name = "NUMBER", conflicts_with = "quote")]
    answered_by: Option<u32>,
    /// Words that were missed, exactly as they were said
    #[arg(long, value_name = "WORDS")]
    quote: Option<String>,
    /// What the words meant
    #[arg(long = "is", value_name = "INTENT", value_parser = intents())]
    intent: Option<Intent>,
}

fn intents() -> impl TypedValueParser<Value = Intent> {
    let unmarked = [Intent::Offer, Intent::Accept, Intent::Promise, Intent::Grant, Intent::Fulfil, Intent::Release];
    let sayable =
        Intent::ALL.iter().copied().filter(|intent| intent.mark().is_some() && intent.is_act()).chain(unmarked);
    PossibleValuesParser::new(sayable.map(Intent::name)).try_map(|name| Intent::from_name(&name).ok_or("not an intent"))
}

pub(crate) fn run(args: Args, context: &Context) -> Outcome {
    let correction = match (args.id, args.quote, args.answered_by, args.intent) {
        (Some(item), _, Some(number), intent) => Correction::AnsweredBy { item, number, intent },
        (Some(item), _, None, Some(intent)) => Correction::Means { item, intent },
        (Some(item), _, None, None) => Correction::Unanswered { item },
        (None, Some(words), _, Some(intent)) => Correction::Quote { words, intent },
        (None, ..) => return Err(Failure::new("nothing to correct", "`owed correct --help` has examples")),
    };
    context.print(&settle::correct(&context.engine()?, &correction, Caller::of_process())?, |page, corrected| {
        page.line([plain("Corrected.")]);
        corrected.side_effect().into_iter().for_each(|sentence| page.line([plain(sentence)]));
        if corrected.items.len() > usize::from(corrected.removed.is_none()) {
            page.line([dim("The whole turn was read again. It bears on these:")]);
        }
        confirm(page, &corrected.items);
    })
}
