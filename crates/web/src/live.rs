//! Keeps the store fresh, and tells open pages when to fetch themselves again.

use std::convert::Infallible;
use std::sync::{Arc, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use axum::extract::State;
use axum::response::sse::{Event, Sse};
use futures_util::{Stream, stream};
use owed_engine::Engine;

use crate::site::Site;

const REST_MIN: Duration = Duration::from_secs(1);
const REST_MAX: Duration = Duration::from_secs(10);
/// A rest is this many times as long as the refresh before it, so a large history does not keep a core busy.
const REST_PER_WORK: u32 = 30;

/// Reads what is new into the store. Returns what went wrong, for the page to show.
pub type Refresh = Box<dyn FnMut(&Engine) -> Vec<String> + Send>;

/// Refreshes once, and then goes on in a thread.
pub(crate) fn keep_fresh(site: Arc<Site>, mut refresh: Refresh) {
    let mut round = move || {
        let warnings = refresh(&site.engine);
        *site.live.warnings.lock().unwrap_or_else(PoisonError::into_inner) = warnings;
        site.live.announce(&site.engine);
    };
    round();
    thread::spawn(move || {
        let mut rest = REST_MIN;
        loop {
            thread::sleep(rest);
            let started = Instant::now();
            round();
            rest = (started.elapsed() * REST_PER_WORK).clamp(REST_MIN, REST_MAX);
        }
    });
}

/// The present version at once, and then each new one.
pub(crate) async fn events(State(site): State<Arc<Site>>) -> Sse<impl Stream<Item = Result<Event, Infallible>>> {
    let mut versions = site.live.version.subscribe();
    versions.mark_changed();
    Sse::new(stream::unfold(versions, async |mut versions| {
        versions.changed().await.ok()?;
        let event = Event::default().data(versions.borrow_and_update().as_str());
        Some((Ok(event), versions))
    }))
}
