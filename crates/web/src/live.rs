//! Keeps the store fresh, and tells open pages when to fetch themselves again.

use std::convert::Infallible;
use std::sync::{Arc, PoisonError};
use std::thread;

use axum::extract::State;
use axum::response::sse::{Event, Sse};
use futures_util::{Stream, stream};
use owed_engine::Engine;

use crate::site::Site;

/// Waits a moment, and may then read what is new into the store. If it did, it returns what went wrong, for the page
/// to show.
pub type Refresh = Box<dyn FnMut(&Engine) -> Option<Vec<String>> + Send>;

/// Refreshes once, and then goes on in a thread.
pub(crate) fn keep_fresh(site: Arc<Site>, mut refresh: Refresh) {
    let mut round = move || {
        if let Some(warnings) = refresh(&site.engine) {
            *site.live.warnings.lock().unwrap_or_else(PoisonError::into_inner) = warnings;
            site.live.announce(&site.engine);
        }
    };
    round();
    thread::spawn(move || {
        loop {
            round();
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
