//! A progress bar that appears only on a terminal, and only once the work has proved slow.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const QUIET_FOR: Duration = Duration::from_millis(400);

pub(crate) struct Progress {
    started: Instant,
    planned: AtomicU64,
    done: AtomicU64,
    bar: OnceLock<ProgressBar>,
}

impl Progress {
    pub(crate) fn new() -> Self {
        Self { started: Instant::now(), planned: AtomicU64::new(0), done: AtomicU64::new(0), bar: OnceLock::new() }
    }

    pub(crate) fn plan(&self, bytes: u64) {
        self.planned.store(bytes, Relaxed);
    }

    pub(crate) fn advance(&self, bytes: u64) {
        let done = self.done.fetch_add(bytes, Relaxed) + bytes;
        if self.started.elapsed() > QUIET_FOR {
            self.bar.get_or_init(|| bar(self.planned.load(Relaxed))).set_position(done);
        }
    }
}

fn bar(length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("Reading transcripts {bar:30} {bytes} of {total_bytes}");
    ProgressBar::new(length)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_finish(ProgressFinish::AndClear)
}

/// Counts the calls to a model, each of which is slow.
#[derive(Default)]
pub(crate) struct Calls(OnceLock<ProgressBar>);

impl Calls {
    pub(crate) fn count(&self) {
        let style = || {
            ProgressStyle::with_template("Asking the model about turn {pos}…")
                .unwrap_or_else(|_| ProgressStyle::default_spinner())
        };
        self.0
            .get_or_init(|| ProgressBar::no_length().with_style(style()).with_finish(ProgressFinish::AndClear))
            .inc(1);
    }
}
