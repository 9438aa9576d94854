//! Conversations made of bare acts, so that the kernel is tested without a reader.

use owed_ledger::{
    Act, ActId, Anchor, Changes, Entry, Intent, Item, Ledger, Link, Origin, Outcome, RecordedAt, SaidAt, Via,
};

pub(crate) type Who = (Origin, &'static str);

pub(crate) const PERSON: Who = (Origin::Person, "owner");
pub(crate) const COLLEAGUE: Who = (Origin::Person, "colleague");
pub(crate) const SCRIPT: Who = (Origin::Unknown, "owner");
pub(crate) const BUILDER: Who = (Origin::Assistant, "builder");
pub(crate) const REVIEWER: Who = (Origin::Assistant, "reviewer");
pub(crate) const TOOL: Who = (Origin::External, "tool");
pub(crate) const SUMMARY: Who = (Origin::Injected, "host");

pub(crate) fn id(name: &str) -> ActId {
    ActId::of(Anchor::default(), &[name])
}

/// An act that later ones refer to by `name`.
pub(crate) fn opens(intent: Intent, name: &str) -> Act {
    Act::new(id(name), intent, Via::Mark, name)
}

pub(crate) fn on(intent: Intent, target: ActId) -> Act {
    Act::new(target.derive(intent.name()), intent, Via::Mark, "")
        .linked(Link::explicit(target, owed_ledger::Reason::Pointer))
}

pub(crate) fn entry((origin, author): Who, position: u32, act: Act) -> Entry {
    let (said, recorded) = (SaidAt(i64::from(position) + 1), RecordedAt(1));
    let turn = Some(position.to_string().as_str().into());
    Entry { turn, position, origin, author: author.to_owned(), to: None, said, recorded, acts: vec![act] }
}

/// The clock ticks once a turn.
#[derive(Default)]
pub(crate) struct Talk {
    pub(crate) ledger: Ledger,
    turns: u32,
}

impl Talk {
    pub(crate) fn say(&mut self, who: Who, act: Act) -> Changes {
        self.turns += 1;
        self.ledger.apply(&entry(who, self.turns - 1, act)).unwrap()
    }

    pub(crate) fn command(&mut self, who: Who, intent: Intent, target: ActId) {
        let act = Act::new(target.derive("command"), intent, Via::Tool, "")
            .linked(Link::manual(target, owed_ledger::Reason::CloseCommand));
        self.ledger.apply(&Entry { turn: None, ..entry(who, self.turns, act) }).unwrap();
    }

    pub(crate) fn item(&self, id: ActId) -> &Item {
        self.ledger.item(id).unwrap()
    }

    pub(crate) fn outcome(&self, id: ActId) -> Option<Outcome> {
        self.item(id).closing().map(|closing| closing.outcome)
    }
}
