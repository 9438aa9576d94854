//! Who is calling. Each host says so in its own way, or not at all.

use owed_app::agent_tools::{self, Clues};
use owed_app::current::Whereabouts;
use owed_engine::Engine;
use owed_hosts::{HOSTS, NamedIn};
use owed_ledger::{Conversation, ConversationId};
use serde_json::{Map, Value};

use crate::context::{Context, usual_folders};
use crate::failure::Failure;

/// What a tool works with.
pub(super) struct Call {
    pub(super) engine: Engine,
    pub(super) context: Context,
    /// The caller's conversation, just synced.
    pub(super) conversation: Conversation,
}

impl Call {
    /// The store is opened anew each time, so a server outlives a store that is locked, moved or mended.
    pub(super) fn open(context: &Context, clues: &Clues) -> Result<Self, Failure> {
        let engine = context.engine()?;
        let conversation = agent_tools::calling_conversation(&engine, clues, &usual_folders()?)?;
        Ok(Self { engine, context: context.clone(), conversation })
    }
}

/// `client` is the name that the host gives itself, and `meta` the request's `_meta`.
pub(super) fn clues(client: Option<&str>, meta: &Map<String, Value>) -> Clues {
    let field = |key: &str| meta.get(key).and_then(Value::as_str).filter(|id| !id.is_empty()).map(str::to_owned);
    let process = Whereabouts::of_process();
    // A known host's own word is all that counts: other variables were inherited from an agent that started it.
    let known =
        HOSTS.iter().find_map(|host| Some((host.format, host.mcp.as_ref().filter(|mcp| client == Some(mcp.name))?)));
    let (host, mcp) = known.unzip();
    let conversation = match mcp.map_or(NamedIn::Environment, |mcp| mcp.conversation) {
        NamedIn::Environment => process.conversation,
        NamedIn::Meta(key) => field(key).map(ConversationId),
        NamedIn::Nothing => None,
    };
    let call = mcp.and_then(|mcp| field(mcp.call_key?));
    Clues { host, whereabouts: Whereabouts { conversation, ..process }, call }
}
