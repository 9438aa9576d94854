//! One person works with two agents on two machines, while faults strike inside `owed`. docs/recovery.md has the method.
//!
//! `OWED_SEEDS=100..400` chooses the seeds, and `OWED_PROGRAM` another build of `owed`.

#![cfg(all(target_os = "linux", target_env = "gnu"))]

mod agents;
mod cases;
mod checks;
mod faults;
mod person;
mod tally;
mod world;

use std::ops::Range;
use std::sync::Mutex;
use std::thread;

use self::faults::Rig;
use self::tally::Tally;
use self::world::World;
use crate::crashes::seeds;

/// A seed spends much of its time waiting for processes.
const SEEDS_AT_ONCE: usize = 4;
const STEPS: usize = 10;
/// Where the usual seeds leave a gap, as they may once the product makes other calls, more are played up to this one.
const SPARE_SEEDS_END: u64 = 101;

/// Makes a shared ledger for a seed, gives its URL to the function, and removes it.
type WithServer<'a> = &'a (dyn Fn(u64, &mut dyn FnMut(&str)) + Sync);

/// Without a server, the machines exchange exports.
pub(crate) fn simulate(usual: Range<u64>, server: Option<WithServer<'_>>) {
    let (rig, chosen) = (Rig::new(), seeds(usual.clone()));
    let pending = Mutex::new(chosen.start..if chosen == usual { SPARE_SEEDS_END } else { chosen.end });
    let (total, failed) = (Mutex::new(Tally::default()), Mutex::new(Vec::new()));
    let is_needed = |seed: &u64| chosen.contains(seed) || !total.lock().unwrap().gaps().is_empty();
    let next_seed = || pending.lock().unwrap().next().filter(is_needed);
    let play_one = |seed| {
        let mut tally = Tally::default();
        match server {
            Some(with_server) => with_server(seed, &mut |url| tally = play(&rig, seed, Some(url))),
            None => tally = play(&rig, seed, None),
        }
        total.lock().unwrap().add(tally);
    };
    let work = || {
        while let Some(seed) = next_seed() {
            let named = thread::Builder::new().name(format!("seed {seed}"));
            if thread::scope(|scope| named.spawn_scoped(scope, || play_one(seed)).unwrap().join().is_err()) {
                failed.lock().unwrap().push(seed);
            }
        }
    };
    thread::scope(|scope| (0..SEEDS_AT_ONCE).for_each(|_| drop(scope.spawn(work))));
    let total = total.into_inner().unwrap();
    #[expect(clippy::print_stdout, reason = "the table is the result of a long run")]
    {
        println!("{total}");
    }
    assert_eq!(failed.into_inner().unwrap(), [0; 0], "these seeds failed");
    // Whoever repeats one seed does not expect everything of it.
    if chosen.count() >= usual.count() {
        assert_eq!(total.gaps(), [""; 0], "these never occurred");
    }
}

fn play(rig: &Rig, seed: u64, server: Option<&str>) -> Tally {
    let mut world = World::new(rig, seed, server);
    let (mut agents, mut person) = (agents::Agents::new(), person::Person::default());
    agents.work(&mut world);
    for _ in 0..STEPS {
        match world.random.u8(..18) {
            0..4 => agents.work(&mut world),
            4..9 => person.answer(&mut world, &mut agents),
            9..11 => person.put_aside(&mut world),
            11 => person.undo(&mut world),
            12 | 13 => person.review(&mut world),
            14 => world.exchange(),
            15 => world.watch(),
            _ => world.step_a_clock(),
        }
        world.carry_on_run();
    }
    world.is_calm = true;
    agents.hear_the_rest(&mut world);
    checks::check(&mut world, &agents, &person);
    std::mem::take(&mut world.tally)
}

#[test]
fn faults_in_the_middle_of_any_work_lose_and_repeat_nothing() {
    simulate(0..16, None);
}
