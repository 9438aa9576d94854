//! A plan file, and then the person's replies to its sheet. A reply's first line names what it is read as.

use owed_ledger::{Origin, SaidAt};
use owed_protocols::ground::{Channel, Context, Utterance};
use owed_protocols::plan::contract::Locator;
use owed_protocols::plan::{Draft, Outcome, Pass, Planning, PlanningEvent, Reading, Start};

use crate::{NOW, parts, turn};

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let plans = [include_str!("../../../examples/plan/plan.toml"), include_str!("../seeds/plan.toml")];
    let replies = "\0state-acceptance\nit runs\0accept-fit port\nthe grammar may grow\0set port\nleave it\0take\ntake";
    plans.map(|plan| [plan, replies].concat().into_bytes()).into()
}

pub(crate) fn feed(bytes: &[u8]) -> bool {
    let mut parts = parts(bytes);
    let Ok(draft) = toml::from_str::<Draft>(&parts.next().unwrap_or_default()) else { return false };
    assert_eq!(serde_json::from_value::<Draft>(serde_json::to_value(&draft).unwrap()).unwrap(), draft);
    let mut context = Context::new(vec![turn(0, Origin::Person, &draft.goal)], Channel::Host);
    let mut planning = Planning::default();
    for (seconds, reply) in (1..).zip(std::iter::once("".into()).chain(parts)) {
        let moment = context.end(SaidAt(NOW.0 + seconds * 1_000_000));
        let reading = reading(&reply);
        reading.iter().for_each(|reading| context.push_typed(Utterance::typed(moment, &reading.quote)));
        let pass = Pass {
            draft: draft.clone(),
            start: Start { repository: "/shop".to_owned(), commit: "1a2b3c4".to_owned(), replaces: None },
            agents: owed_hosts::plan_agents(),
            pointer_unreadable: false,
            readings: reading.into_iter().collect(),
            warnings: Vec::new(),
            printed: true,
            moment: context.end(SaidAt(moment.at.0 + 1)),
        };
        match planning.pass(&context, pass) {
            Ok(Outcome::Sheet(sheet)) => {
                assert!(!planning.outline(&sheet).sections.is_empty());
                planning.apply(PlanningEvent::Shown(sheet));
            }
            Ok(Outcome::Taken { plan, .. }) => {
                let locator = Locator { record: "1a2b3c4d".to_owned(), conversation: "shop".to_owned() };
                assert!(!plan.trace(&locator.record).sections.is_empty());
                assert!(Locator::find(&plan.navigation(locator).to_string()).is_some());
            }
            Ok(Outcome::Stopped(said)) => planning.apply(PlanningEvent::Stopped(said)),
            Ok(Outcome::Relayed { .. }) | Err(_) => {}
        }
    }
    planning.latest().is_some()
}

fn reading(reply: &str) -> Option<Reading> {
    let (head, quote) = reply.split_once('\n')?;
    let (act, line) = head.split_once(' ').map_or((head, None), |(act, line)| (act, Some(line.to_owned())));
    Some(Reading { act: serde_json::from_value(act.into()).ok()?, quote: quote.to_owned(), line })
}
