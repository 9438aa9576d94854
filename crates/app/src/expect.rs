//! Gives a promise or a request a check. From then on only that check, or the person, closes it.

mod run;

use jiff::Timestamp;
use owed_engine::{Command, Engine, FoundItem, Result, refusals};
use owed_ledger::{Act, Intent, Item, Link, Reason, SaidAt, TEXT_CHARS_MAX, Via, is_unprintable};
use owed_transcripts::redact;

pub(crate) use self::run::check_at_stop;
pub use self::run::{CheckRun, Checker};
use crate::environment::Caller;
use crate::items::{self, ItemView};
use crate::words;

refusals! {
    enum ExpectRefusal {
        NotThePerson => "only the person can give a check, and this is not their terminal",
            "if that is you, run this again at a terminal; an agent can propose one with the MCP tool `propose_check`";
        NotWork { id: String, kind: &'static str } => "{id} is a {kind}, and only a promise, an agreement or a request takes a check",
            "`owed show {id}` shows it";
        NoFolder { id: String } => "the conversation of {id} has no folder on this machine, so a check has nowhere to run",
            "give the check where the conversation took place";
        NothingProposed { id: String } => "no check was proposed for {id}", "give your own: `owed expect {id} --check COMMAND`";
        Empty => "the check is empty", "give a command that succeeds once the work is done";
        NotOneLine => "a check is one line of at most {TEXT_CHARS_MAX} characters, with no control characters",
            "put it in a script, and give the script's path";
        Secret => "part of the check looks like a secret, which owed does not store",
            "have the command read it from a file or a variable";
        TimeHasPassed => "that time has passed", "give a later one";
    }
}

/// The item, and the check that an agent has proposed for it, for the person to see before they accept it.
pub fn proposed(engine: &Engine, id: &str, caller: Caller) -> Result<(ItemView, String)> {
    require_person(caller)?;
    let item = items::own_item(engine, id)?;
    let command = item.proposed_check.clone().ok_or_else(|| ExpectRefusal::NothingProposed { id: item.id.short() })?;
    Ok((item, command))
}

/// An item that words have already closed is opened again.
pub fn expect(engine: &Engine, id: &str, check: &str, by: Option<Timestamp>, caller: Caller) -> Result<ItemView> {
    require_person(caller)?;
    let id = items::own_item(engine, id)?.id;
    let FoundItem { held, conversations } = engine.find_item(&id.to_string())?;
    let act = check_act(engine, &held.value, check, Reason::ExpectCommand)?;
    if run::folder(engine, &held.conversation)?.is_none() {
        return Err(ExpectRefusal::NoFolder { id: id.short() }.into());
    }
    if by.is_some_and(|by| by <= engine.now()) {
        return Err(ExpectRefusal::TimeHasPassed.into());
    }
    let act = Act { due: by.map(|by| SaidAt(by.as_microsecond())), ..act };
    let command = Command::new(act.id, format!("expect {}", id.short()), caller.origin(), caller.name(), vec![act]);
    engine.amend(&conversations, |book| book.command(command.clone()), |_| Ok(()))?;
    items::find_view(engine, &id.to_string())
}

/// What gives the item this check, or proposes it, by who says it. What the person sees must be what runs.
pub(crate) fn check_act(engine: &Engine, item: &Item, check: &str, reason: Reason) -> Result<Act> {
    let check = check.trim();
    let refusal = match () {
        () if !item.kind.takes_check() => ExpectRefusal::NotWork { id: item.id.short(), kind: words::kind(item.kind) },
        () if check.is_empty() => ExpectRefusal::Empty,
        () if check.contains(is_unprintable) || check.chars().count() > TEXT_CHARS_MAX => ExpectRefusal::NotOneLine,
        () if redact(check) != check => ExpectRefusal::Secret,
        () => {
            let act = Act::new(engine.new_id(check), Intent::Expect, Via::Tool, "");
            return Ok(Act { text: check.to_owned(), ..act }.linked(Link::manual(item.id, reason)));
        }
    };
    Err(refusal.into())
}

fn require_person(caller: Caller) -> Result<(), ExpectRefusal> {
    (caller == Caller::Person).then_some(()).ok_or(ExpectRefusal::NotThePerson)
}
