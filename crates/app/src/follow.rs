//! Waits until a sync may find something, for a front that stays open.
//!
//! File events only say when and where to look. A look also comes without any, since events can be lost, and since a
//! process that ends or a snooze that runs out causes none.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use owed_engine::Glance;

/// How often the store's files are asked whether a hook or a command has written.
const STORE_POLL: Duration = Duration::from_millis(200);
/// A host writes a turn in several pieces.
const SETTLING: Duration = Duration::from_millis(50);
const REST_MIN: Duration = Duration::from_secs(1);
const REST_MAX: Duration = Duration::from_secs(15);
/// With no event, a rest is this many times as long as the look before it.
const REST_PER_WORK: u32 = 1500;
/// How often every file is looked at while events seem to come.
const WALK_INTERVAL: Duration = Duration::from_secs(300);

pub struct Follower {
    store: Option<PathBuf>,
    written: Option<SystemTime>,
    /// `None` where the system has no more to give.
    watcher: Option<RecommendedWatcher>,
    watched: BTreeSet<PathBuf>,
    /// Some folder could not be watched, so looks must be frequent.
    is_deaf: bool,
    has_lost_events: bool,
    events: Receiver<notify::Result<Event>>,
    /// Keeps the channel open without a watcher.
    _sender: Sender<notify::Result<Event>>,
    look: Look,
}

#[derive(Clone, Copy)]
enum Look {
    /// None has been made.
    First,
    Began(Instant),
    /// The last one is over, and the next is due then.
    DueAt(Instant),
}

impl Follower {
    pub fn new(store: Option<&Path>) -> Self {
        let (sender, events) = mpsc::channel();
        // Our own reading must cause no event.
        let watcher =
            RecommendedWatcher::new(sender.clone(), Config::default().with_event_kinds(EventKindMask::CORE)).ok();
        let (store, is_deaf) = (store.map(Path::to_owned), watcher.is_none());
        Self {
            store,
            written: None,
            watcher,
            watched: BTreeSet::new(),
            is_deaf,
            has_lost_events: false,
            events,
            _sender: sender,
            look: Look::First,
        }
    }

    /// What to look at now. It also listens to the `usual` files and folders, from when they exist.
    pub fn glance(&mut self, usual: Vec<PathBuf>, changed: Vec<PathBuf>) -> Glance {
        let has_gap = self.listen_to(&usual) | std::mem::take(&mut self.has_lost_events);
        let unaided = Glance::unaided(usual);
        let walk_after = match () {
            () if has_gap => Duration::ZERO,
            () if self.is_deaf => unaided.walk_after,
            () => WALK_INTERVAL,
        };
        Glance { hints: changed, walk_after, ..unaided }
    }

    /// Says whether any is new.
    fn listen_to(&mut self, places: &[PathBuf]) -> bool {
        self.watched.retain(|place| place.exists());
        let known = self.watched.len();
        for place in places.iter().filter(|place| place.exists()) {
            if let Some(watcher) = &mut self.watcher
                && self.watched.insert(place.clone())
            {
                self.is_deaf |= watcher.watch(place, RecursiveMode::Recursive).is_err();
            }
        }
        self.watched.len() > known
    }

    /// Waits a fraction of a second at most. If it is time to look, it gives the paths that have changed.
    pub fn wait(&mut self) -> Option<Vec<PathBuf>> {
        let due = match self.look {
            Look::First => return Some(self.begin_look(None)),
            Look::DueAt(due) => due,
            Look::Began(began) => {
                let rest_max = if self.is_deaf { 2 * REST_MIN } else { REST_MAX };
                Instant::now() + (began.elapsed() * REST_PER_WORK).clamp(REST_MIN, rest_max)
            }
        };
        self.look = Look::DueAt(due);
        let event = self.events.recv_timeout(STORE_POLL).ok();
        if event.is_some() {
            thread::sleep(SETTLING);
        }
        (event.is_some() || self.last_written() != self.written || Instant::now() >= due)
            .then(|| self.begin_look(event))
    }

    fn begin_look(&mut self, event: Option<notify::Result<Event>>) -> Vec<PathBuf> {
        (self.written, self.look) = (self.last_written(), Look::Began(Instant::now()));
        let mut changed = BTreeSet::new();
        for event in event.into_iter().chain(self.events.try_iter()) {
            // An error here is a new folder that could not be watched.
            self.is_deaf |= event.is_err();
            self.has_lost_events |= event.as_ref().is_ok_and(Event::need_rescan);
            changed.extend(event.into_iter().flat_map(|event| event.paths));
        }
        Vec::from_iter(changed)
    }

    fn last_written(&self) -> Option<SystemTime> {
        owed_store::last_written(self.store.as_deref()?)
    }
}
