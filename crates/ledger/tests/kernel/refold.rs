//! The ledger as it is kept, saved and compacted after every entry, against a plain fold of the same entries.

use std::collections::{BTreeMap, BTreeSet};

use owed_ledger::{
    Act, AsOf, Entry, Intent, Item, ItemId, Ledger, Link, NeedsHistory, RecordedAt, SaidAt, Standing, State, Via,
};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::talk::*;

const TURNS_MAX: u32 = 40;

fn entries() -> impl Strategy<Value = Vec<Entry>> {
    use Intent::*;
    let who = select(vec![PERSON, PERSON, COLLEAGUE, SCRIPT, BUILDER, BUILDER, REVIEWER, TOOL, SUMMARY]);
    let frequent = vec![AskAction, Offer, Propose, Promise, Delegate, Approve, Accept, Fulfil, Reversal, Supersede];
    let intent = prop_oneof![3 => select(frequent), 1 => select(Intent::ALL)];
    let step = (who, intent, 1..6u32, any::<[bool; 4]>(), 0..3i64);
    prop::collection::vec(step, 1..TURNS_MAX as usize).prop_map(|steps| {
        let mut recorded = 0;
        let entries =
            (0u32..).zip(steps).map(|(position, (who, intent, back, [agreement, due, child, tool], delay))| {
                let earlier = id(&position.saturating_sub(back).to_string());
                let act = Act {
                    links: on(intent, if agreement && child { earlier.agreement() } else { earlier }).links,
                    due: due.then_some(SaidAt(i64::from(position + back))),
                    parent: child.then_some(earlier),
                    via: if tool { Via::Tool } else { Via::Prose },
                    ..opens(intent, &position.to_string())
                };
                recorded += delay;
                Entry { recorded: RecordedAt(recorded), ..entry(who, position, act) }
            });
        entries.collect()
    })
}

type Cache = (BTreeMap<ItemId, Item>, BTreeMap<ItemId, Standing>);

fn everything(ledger: &Ledger) -> Cache {
    let items = ledger.items().into_iter().map(|item| (item.id, item.clone()));
    (items.collect(), ledger.standings().map(|standing| (standing.id, standing.clone())).collect())
}

/// The cache after each entry, kept up from nothing but the changes that the kernel reports.
fn kept_incrementally(entries: &[Entry]) -> Vec<Cache> {
    let (mut saved, mut cache) = (serde_json::to_string(&Ledger::default()).unwrap(), Cache::default());
    let caches = entries.iter().enumerate().map(|(index, entry)| {
        let mut ledger: Ledger = serde_json::from_str(&saved).unwrap();
        let changes = ledger.apply(entry).unwrap_or_else(|NeedsHistory| {
            ledger = Ledger::replay(&entries[..index], AsOf::LATEST);
            ledger.apply(entry).unwrap()
        });
        cache.0.extend(changes.touched.iter().filter_map(|&id| Some((id, ledger.item(id)?.clone()))));
        cache.1.extend(changes.touched.iter().filter_map(|&id| Some((id, ledger.standing(id)?.clone()))));
        ledger.compact(&BTreeSet::new());
        saved = serde_json::to_string(&ledger).unwrap();
        cache.clone()
    });
    [Cache::default()].into_iter().chain(caches).collect()
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(2000), cases: 128, failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_incremental_kernel_equals_a_refold_on_both_clocks(
        entries in entries(),
        times in prop::collection::vec((0..i64::from(TURNS_MAX), 0..i64::from(TURNS_MAX)), 8),
    ) {
        let caches = kept_incrementally(&entries);
        let times = times.into_iter().map(|(said, recorded)| AsOf { said: SaidAt(said), recorded: RecordedAt(recorded) });
        for as_of in times.chain([AsOf::LATEST]) {
            let seen = entries.iter().take_while(|entry| entry.said <= as_of.said && entry.recorded <= as_of.recorded).count();
            let refolded = Ledger::replay(&entries, as_of);
            prop_assert_eq!(&caches[seen], &everything(&refolded));

            let in_state = |state: State| refolded.items().into_iter().filter(move |item| item.state == state);
            prop_assert!(refolded.open().eq(in_state(State::Open)));
            prop_assert!(refolded.superseded().eq(in_state(State::Superseded)));
        }
    }

    #[test]
    fn the_index_that_is_kept_up_finds_what_a_search_of_the_open_items_does(entries in entries(), words in "[0-9]{0,2}") {
        let (mut ledger, words) = (Ledger::default(), format!("e {words}"));
        for mut entry in entries {
            entry.acts[0].text.insert_str(0, "table ");
            ledger.apply(&entry).unwrap();
            // Loading builds the index anew.
            prop_assert_eq!(&ledger, &serde_json::from_str(&serde_json::to_string(&ledger).unwrap()).unwrap());
            prop_assert!(ledger.open_with(&words).eq(ledger.open().rev().filter(|item| item.text.contains(&words))));
        }
    }

    #[test]
    fn a_ledger_that_sheds_its_items_loses_none_or_says_that_it_needs_one(entries in entries()) {
        let (mut ledger, mut items, mut folded) = (Ledger::default(), BTreeMap::new(), 0);
        while entries.get(folded).is_some_and(|entry| ledger.apply(entry).is_ok()) {
            items.extend(ledger.shed(&BTreeSet::new()).into_iter().map(|item| (item.id, item)));
            folded += 1;
        }
        if let Some(refused) = entries.get(folded) {
            prop_assert!(items.contains_key(&refused.acts[0].links[0].target));
        }
        items.extend(everything(&ledger).0);
        prop_assert_eq!((items, everything(&ledger).1), everything(&Ledger::replay(&entries[..folded], AsOf::LATEST)));
    }
}

#[test]
fn a_saved_ledger_stops_growing_and_a_command_still_reaches_what_has_faded() {
    let mut acts = Vec::new();
    for round in 0..300 {
        let [offer, ask, rule] = ["offer", "ask", "rule"].map(|name| format!("{name} {round:03}"));
        acts.extend([(BUILDER, opens(Intent::Offer, &offer)), (PERSON, on(Intent::Accept, id(&offer)))]);
        acts.extend([(BUILDER, on(Intent::Fulfil, id(&offer).agreement())), (PERSON, opens(Intent::Constrain, &rule))]);
        acts.extend([(BUILDER, opens(Intent::Clarify, &ask)), (BUILDER, on(Intent::Supersede, id(&ask)))]);
    }
    let entries: Vec<Entry> = (0..).zip(acts).map(|(position, (who, act))| entry(who, position, act)).collect();
    let saved = |entries: &[Entry]| {
        let mut ledger = Ledger::replay(entries, AsOf::LATEST);
        ledger.compact(&BTreeSet::new());
        ledger
    };
    let sizes =
        [&entries[..6 * 270], &entries].map(saved).map(|ledger| (ledger.items().len(), ledger.standings().count()));
    assert_eq!(sizes[0], sizes[1]);

    for (target, intent) in [(id("rule 000"), Intent::Withdraw), (id("ask 000"), Intent::Approve)] {
        let said = entry(PERSON, 1800, on(intent, target));
        let act = Act { links: vec![Link::manual(target, owed_ledger::Reason::CloseCommand)], ..said.acts[0].clone() };
        let command = Entry { turn: None, acts: vec![act], ..said.clone() };
        let mut whole = Ledger::replay(&entries, AsOf::LATEST);
        assert!(whole.apply(&said).unwrap().touched.is_empty());
        assert_eq!(whole.apply(&command).unwrap().touched, [target].into());
        assert_eq!(saved(&entries).apply(&command), Err(NeedsHistory));
    }
}
