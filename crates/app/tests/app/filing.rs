//! Filing conversations must change nothing that anybody sees.

use owed_app::environment::Caller;
use owed_app::inbox;
use owed_app::items::{self, EXCERPT_ITEMS_MAX, Excerpt, Filter, Foremost, Query, Section};
use owed_app::settle::{self, Verb};
use owed_ledger::{ItemId, Side};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use crate::machine::{Machine, minute};

const CONVERSATIONS: usize = 60;
const MINUTES_OF_A_DAY: i64 = 24 * 60;
const EXCHANGES: &[[&str; 2]] = &[
    ["Look at the parser.", "🈸 Shall I rename the parser module?"],
    ["Look at the tables.", "🈸 Shall I delete the old table?\n\n🈯 Which region is it in?"],
    ["Look at the upload.", "㊩ The upload test fails on Windows."],
    ["Plan the work.", "㊭ Cache the index.\n\n🈸 Shall I cache the index?"],
    ["What is left?", "I'll add the migration after the review."],
    ["yes", "I'll start on it after the build."],
    ["no, leave it", "㊢ Left as it is."],
];

#[derive(Debug, Clone)]
enum Step {
    Chat(Index, [&'static str; 2]),
    Resume(Index),
    Settle(Index, u8),
    Undo,
    Forget(Index),
    Wait(i64),
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        4 => (any::<Index>(), select(EXCHANGES)).prop_map(|(at, exchange)| Step::Chat(at, exchange)),
        2 => any::<Index>().prop_map(Step::Resume),
        3 => any::<(Index, u8)>().prop_map(|(at, verb)| Step::Settle(at, verb)),
        1 => Just(Step::Undo),
        1 => any::<Index>().prop_map(Step::Forget),
        2 => (1..20 * MINUTES_OF_A_DAY).prop_map(Step::Wait),
    ]
}

/// The items of each excerpt, and how many it leaves out.
fn excerpts(list: &Foremost) -> Vec<(Vec<ItemId>, usize)> {
    let ids =
        |excerpt: Excerpt<'_>| (excerpt.conversations.concat().iter().map(|it| it.id).collect(), excerpt.left_out);
    let of = |section| {
        [
            list.excerpt(section, Excerpt::short),
            list.excerpt(section, |all, it| Excerpt::first(all, it, EXCERPT_ITEMS_MAX)),
        ]
    };
    Section::ALL.into_iter().flat_map(of).map(ids).collect()
}

#[track_caller]
fn assert_as_whole_list(machine: &Machine) {
    let engine = &machine.engine;
    let (by_name, by_words) = (Some("p1".to_owned()), Some("SRC/P2".to_owned()));
    for (project_name, project) in [(None, None), (by_name, None), (None, by_words)] {
        let query = Query { filter: Filter { project, project_name, ..Filter::default() }, ..Query::default() };
        let whole = Foremost::from(items::list(engine, &query).unwrap());
        assert_eq!(excerpts(&items::foremost(engine, &query, EXCERPT_ITEMS_MAX).unwrap()), excerpts(&whole));
        if query.filter.project_name.is_some() {
            assert_eq!(items::count_by_project(engine).unwrap()[&query.filter.project_name], whole.items.len());
        }
        let status = inbox::status(engine, query.filter).unwrap();
        let pending = [Side::Person, Side::Agent].map(|side| whole.pending_with(side));
        assert_eq!([status.waiting_on_you, status.owed_to_you], pending);
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(22), cases: 4, failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_start_of_the_list_and_its_counts_are_those_of_the_whole(
        history in prop::collection::vec((select(EXCHANGES), select(EXCHANGES), 0..90i64), CONVERSATIONS),
        steps in prop::collection::vec(step(), 30),
    ) {
        let (machine, mut count) = (Machine::new(), CONVERSATIONS);
        let engine = &machine.engine;
        for (number, (first, second, days)) in history.into_iter().enumerate() {
            [first, second].into_iter().for_each(|it| machine.chat(number, it, minute(-days * MINUTES_OF_A_DAY)));
        }
        machine.sync_projects();
        prop_assert!(engine.store().unfiled().unwrap().len() < CONVERSATIONS / 4);
        for step in steps {
            assert_as_whole_list(&machine);
            machine.wait(1);
            let listed = items::list(engine, &Query::default()).unwrap();
            match step {
                Step::Chat(at, exchange) => machine.chat(at.index(count), exchange, engine.now()),
                Step::Resume(at) => {
                    machine.resume(at.index(count), count);
                    machine.chat(count, EXCHANGES[6], engine.now());
                    count += 1;
                }
                Step::Settle(at, verb) => {
                    let snooze = Verb::Snooze(engine.now() + jiff::SignedDuration::from_hours(100));
                    let verb = if verb % 2 == 0 { Verb::Dismiss } else { snooze };
                    settle::settle(engine, &[at.get(&listed).id.to_string()], &verb, Caller::Person).unwrap();
                }
                Step::Undo => drop(settle::undo(engine)),
                Step::Forget(at) => drop(engine.forget(std::slice::from_ref(&at.get(&listed).conversation)).unwrap()),
                Step::Wait(minutes) => machine.wait(minutes),
            }
            assert_as_whole_list(&machine);
            machine.sync_projects();
        }
    }
}

#[test]
fn a_snooze_is_not_filed_and_so_runs_out() {
    let machine = Machine::new();
    (0..40).for_each(|number| machine.chat(number, EXCHANGES[0], minute(0)));
    machine.sync_projects();
    let ids: Vec<_> = machine.all().iter().filter(|item| item.listed).map(|item| item.id.to_string()).collect();
    settle::settle(&machine.engine, &ids, &Verb::Snooze(minute(60)), Caller::Person).unwrap();

    let counts = [0, 61].map(|minutes| {
        machine.wait(minutes);
        machine.sync_projects();
        let unfiled = machine.engine.store().unfiled().unwrap().len();
        (inbox::status(&machine.engine, Filter::default()).unwrap().waiting_on_you, unfiled)
    });

    assert_eq!(counts, [(0, 40), (40, 0)]);
}

#[test]
fn a_conversation_that_changes_while_it_is_being_filed_stays_unfiled() {
    let machine = Machine::new();
    machine.chat(0, EXCHANGES[0], minute(0));
    machine.sync_projects();
    let seen = machine.engine.store().unfiled().unwrap();
    machine.settle("rename", Verb::Dismiss, Caller::Person).unwrap();

    machine.engine.store().file(&[(&seen[0], Vec::new())]).unwrap();

    assert_eq!(machine.engine.store().unfiled().unwrap().len(), 1);
}

#[test]
fn a_conversation_dated_next_year_hides_no_other() {
    let machine = Machine::new();
    machine.chat(0, EXCHANGES[0], minute(-90 * MINUTES_OF_A_DAY));
    machine.chat(1, EXCHANGES[1], minute(365 * MINUTES_OF_A_DAY));
    machine.sync_projects();

    let list = items::foremost(&machine.engine, &Query::default(), EXCERPT_ITEMS_MAX).unwrap();
    let excerpt = list.excerpt(Section::Listed(Side::Person), Excerpt::short);

    assert_eq!((excerpt.conversations.len(), excerpt.left_out), (2, 0));
}
