//! What reminders did for an item, or would have done.

use owed_app::remind::Occasion;
use owed_causal::{Model, QueryAnswer, Theory};
use owed_engine::Result;
use owed_patterns::{Observations, observed_query};

use crate::causal::AnswerView;
use crate::observe::Subject;
use crate::words::capitalised;

pub(crate) struct Reminders {
    /// Some reminder of the item went out.
    pub(crate) was_told: bool,
    pub(crate) is_paused: bool,
}

impl Reminders {
    pub(crate) fn had_they_been_on(&self, observed: &Observations) -> Result<AnswerView> {
        if self.was_told {
            return Ok(QueryAnswer::Yes.into());
        }
        let model = Model::glue(&Theory::parse("reminders.theory", include_str!("reminders.theory"))?)?;
        let query = observed_query(&model, "nudged", observed);
        Ok(model.answer(&query.had("reminders-on", true))?.into())
    }

    pub(crate) fn sentence(&self, subject: &Subject<'_>, had_they_been_on: AnswerView) -> Option<String> {
        let (item, holder) = (subject.item, &subject.item.holder.name);
        if self.was_told {
            return item.is_open().then(|| match item.was_escalated() {
                true => capitalised(&format!("{holder} was reminded and stopped again, so it now waits on you.")),
                false => "A reminder has gone out, and it is still open.".to_owned(),
            });
        }
        let effect = match subject.occasion().filter(|_| had_they_been_on.is_likely())? {
            Occasion::AgentStopped => format!("the hooks of `owed setup` would have sent {holder} back to it"),
            Occasion::PassedOver => "the hooks of `owed setup` would have told you when you passed it by".to_owned(),
            Occasion::LeftIdle => "`owed watch` would have told you by now".to_owned(),
        };
        Some(match self.is_paused {
            true => format!("Reminders are paused, or {effect}. `owed pause --end` ends the pause."),
            false => format!("No reminder went out: {effect}."),
        })
    }
}
