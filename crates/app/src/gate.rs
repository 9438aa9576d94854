//! The two ways in which the person reaches a protocol: a turn that their host recorded, and our own prompt.
//!
//! Nothing that an agent can pass as an argument leads to an [`Utterance`]; it can only quote one.

use owed_ledger::{AsOf, Conversation, ConversationId, Format};
use owed_protocols::ground::{Channel, Context, Utterance};
use owed_transcripts::redact;

use crate::{App, Caller, Error, Result};

const OWN_PREFIX: &str = "owed-protocol-";

impl App {
    /// A conversation's stored turns, as a protocol may cite them. Sync first.
    ///
    /// Take `context.end(now)` when something is shown; `utterances_after` and `person` then give the replies to it.
    pub fn context(&self, conversation: &Conversation) -> Result<Context> {
        // Imported and pulled turns can be cited, but only those read here from a host's file speak for the person.
        let id = &conversation.id;
        let is_first_hand = self.is_first_hand(id)?;
        let history = if is_first_hand { self.own_history(id) } else { self.history(id, AsOf::LATEST) };
        let turns = history.turns()?.into_iter().map(|(turn, _)| turn);
        let is_hosts = is_first_hand && owed_hosts::is_hosts_own(conversation.format);
        let channel = if is_hosts { Channel::Host } else { Channel::Relayed };
        Ok(Context::new(turns.collect(), channel))
    }

    /// What was just typed at our prompt, as the person's words. The run keeps them in its own records.
    pub fn typed(&self, context: &Context, words: &str, caller: Caller) -> Result<Utterance> {
        match caller {
            Caller::Person => Ok(Utterance::typed(context.end(self.said_now()), &redact(words))),
            Caller::Unknown => Err(Error::refused(
                "only the person can answer, and this is not their terminal",
                "they can reply in the conversation, or run this command themselves",
            )),
        }
    }

    /// As [`Self::typed`], for the page, where whoever has the token is the person.
    pub(crate) fn posted(&self, context: &Context, words: &str) -> Utterance {
        Utterance::posted(context.end(self.said_now()), &redact(words))
    }
}

/// Where a run is kept that began outside any host's conversation.
pub fn own_conversation(run: &str, folder: Option<String>, title: &str) -> Conversation {
    let started = Conversation::new(ConversationId(format!("{OWN_PREFIX}{run}")), Format::NATIVE);
    Conversation { folder, title: Some(title.to_owned()), ..started }
}

/// Whether it only holds records of ours, and nobody ever spoke in it.
pub(crate) fn is_own(conversation: &Conversation) -> bool {
    conversation.id.as_str().starts_with(OWN_PREFIX) || conversation.id == crate::pause::pauses_id()
}
