//! Refuses an action on an item that has changed since the person saw it.

use owed_engine::{Engine, Result};

use super::refusal::SettleRefusal;
use crate::items::{self, StateView};
use crate::words;

pub fn check_item_is_as_seen(engine: &Engine, id: &str, version: &str) -> Result<()> {
    let item = items::find_view(engine, id)?;
    let change = match item.state {
        _ if item.version() == version => return Ok(()),
        StateView::Closed => format!("was settled elsewhere ({})", words::state(&item)),
        StateView::Superseded => "was asked again or overtaken".to_owned(),
        StateView::Open => "has changed".to_owned(),
    };
    Err(SettleRefusal::ChangedSinceShown { kind: words::kind(item.kind), change }.into())
}
