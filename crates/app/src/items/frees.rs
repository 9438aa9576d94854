//! How much open work would stop waiting if an item were settled: the counterfactual of a small causal model.
//!
//! Each item is real with its reader's probability. An agent that has stopped at a real item goes on once that is
//! answered, and so does all that the agent owes. A whole waits for one of its open parts, each as likely as the others.
//! These causes are independent, so the expected number of freed pieces is a sum of products. The tests hold it
//! against the causal engine, which is too slow to ask about every item of a list.

use std::collections::HashMap;

use owed_ledger::{ConversationId, Item, ItemId, ItemKind, Side};
use owed_store::Held;

const WORK_IN_HAND: f32 = 1.0;

/// What each item that is worth raising frees. Any other frees nothing.
pub(super) fn by_item(held: &[Held<Item>]) -> HashMap<ItemId, f32> {
    let raised = || held.iter().filter(|held| held.value.is_worth_raising());
    let waits = Waits::among(raised().map(|held| (&held.value, &held.conversation.id)));
    raised().map(|held| (held.value.id, waits.freed_by(&held.value, &held.conversation.id))).collect()
}

/// As [`by_item`], for any one item of a conversation. `around` are its open items.
pub(super) fn among<'a>(around: &'a [Item], conversation: &'a ConversationId) -> impl Fn(&Item) -> f32 {
    let waits = Waits::among(around.iter().filter(|item| item.is_worth_raising()).map(|item| (item, conversation)));
    move |item| if item.is_worth_raising() { waits.freed_by(item, conversation) } else { 0.0 }
}

/// The items worth raising, as what may wait on each other.
#[derive(Default)]
struct Waits<'a> {
    items: HashMap<ItemId, &'a Item>,
    part_counts: HashMap<ItemId, f32>,
    /// How many pieces of work each conversation's agents owe, on average.
    owed: HashMap<&'a ConversationId, f32>,
}

impl<'a> Waits<'a> {
    fn among(raised: impl Iterator<Item = (&'a Item, &'a ConversationId)>) -> Self {
        let mut waits = Self::default();
        for (item, conversation) in raised {
            waits.items.insert(item.id, item);
            if let Some(whole) = item.parent {
                *waits.part_counts.entry(whole).or_default() += 1.0;
            }
            if item.waits_on() == Side::Agent {
                *waits.owed.entry(conversation).or_default() += item.chance_of_mattering();
            }
        }
        waits
    }

    /// The expected number of pieces of work that settling the item frees.
    fn freed_by(&self, item: &Item, conversation: &ConversationId) -> f32 {
        let freed = match stops_its_agent(item) {
            true => WORK_IN_HAND + self.owed.get(conversation).unwrap_or(&0.0),
            false => self.wholes_above(item),
        };
        // No reading is good to more digits, and the order of a sum must not show.
        (item.chance_of_mattering() * freed * 1000.0).round() / 1000.0
    }

    fn wholes_above(&self, item: &Item) -> f32 {
        let whole_of = |part: &Item| self.items.get(&part.parent?).copied();
        let wholes = std::iter::successors(whole_of(item), |part| whole_of(part)).take(self.items.len());
        let reached = wholes.scan(1.0, |reach, whole| {
            *reach *= whole.chance_of_mattering() / self.part_counts.get(&whole.id).unwrap_or(&1.0);
            Some(*reach)
        });
        reached.fold(0.0, |sum, reach| sum + reach)
    }
}

/// An agent is taken to wait for its answer until the person writes again, or it goes ahead without one.
fn stops_its_agent(item: &Item) -> bool {
    let asks = item.kind.is_ask() || matches!(item.kind, ItemKind::Claim | ItemKind::Reservation);
    item.is_stuck() || (asks && item.holder.side == Side::Person && !item.went_ahead && !item.written_since)
}

#[cfg(test)]
mod tests {
    use owed_causal::{Model, Query, Theory};
    use owed_ledger::{ActId, Anchor};
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    #[derive(Debug, Clone)]
    struct Drawn {
        percent: u8,
        /// The agent has stopped at it. Any other item is work that the agent owes.
        is_stop: bool,
        whole: Option<usize>,
    }

    fn id(number: usize) -> ItemId {
        ActId::of(Anchor::of(&["frees"]), &[&number.to_string()])
    }

    fn item((number, drawn): (usize, &Drawn)) -> Item {
        let (kind, side) = if drawn.is_stop { ("clarify", "person") } else { ("promise", "agent") };
        let party = json!({"name": side, "side": side});
        let item = json!({
            "id": id(number), "kind": kind, "rank": number, "text": "", "author": party, "holder": party,
            "opened": {"turn": null, "position": 0, "said": 0, "recorded": 0}, "via": "prose", "state": "open",
            "likelihood": f32::from(drawn.percent) / 100.0, "parent": drawn.whole.map(id),
        });
        serde_json::from_value(item).unwrap()
    }

    /// The model for the item `asked`: `waits-N` holds if it keeps that piece of work from going on.
    fn theory(items: &[Drawn], asked: usize) -> String {
        let mut text = format!("inputs: answered\nwaits-{asked} = real-{asked} and not answered\n");
        text += &format!("waits-in-hand = waits-{asked} and {}\n", items[asked].is_stop);
        for (number, item) in items.iter().enumerate() {
            text += &format!("inputs: real-{number} = {}\n", f64::from(item.percent) / 100.0);
            let parts: Vec<usize> = (0..items.len()).filter(|&part| items[part].whole == Some(number)).collect();
            let share = 1.0 / parts.len() as f64;
            let mut causes: Vec<String> = parts.iter().map(|part| format!("(waits-{part} and {share})")).collect();
            causes.push(if item.is_stop { "false" } else { "waits-in-hand" }.to_owned());
            if number != asked {
                text += &format!("waits-{number} = real-{number} and ({})\n", causes.join(" or "));
            }
        }
        text
    }

    fn by_the_engine(items: &[Drawn], asked: usize) -> f64 {
        let model = Model::glue(&Theory::parse("frees", &theory(items, asked)).unwrap()).unwrap();
        let chance = |query: &Query| model.answer(query).unwrap().probability().unwrap().value();
        let others = (0..items.len()).filter(|&number| number != asked).map(|number| number.to_string());
        let waits = others.chain(["in-hand".to_owned()]).map(|work| Query::of(format!("waits-{work}")));
        let actual = waits.map(|query| query.given("answered", false));
        actual.map(|query| chance(&query) - chance(&query.had("answered", true))).sum()
    }

    fn forests() -> impl Strategy<Value = Vec<Drawn>> {
        prop::collection::vec((1..=100u8, prop::bool::weighted(0.3), 0..8usize), 1..8).prop_map(|drawn| {
            let is_work = |number: usize| !drawn[number].1;
            let item = |(number, &(percent, is_stop, whole))| Drawn {
                percent,
                is_stop,
                whole: Some(whole).filter(|&whole| whole < number && is_work(whole)),
            };
            drawn.iter().enumerate().map(item).collect()
        })
    }

    proptest! {
        #[test]
        fn the_closed_form_is_the_causal_engines_answer(drawn in forests()) {
            let conversation = ConversationId::from("c");
            let items: Vec<Item> = drawn.iter().enumerate().map(item).collect();
            for (asked, item) in items.iter().enumerate() {
                let (ours, engines) = (f64::from(among(&items, &conversation)(item)), by_the_engine(&drawn, asked));
                prop_assert!((ours - engines).abs() < 0.001, "item {asked}: {ours} and {engines}");
            }
        }
    }
}
