//! Spreads jobs over the cores.

use std::num::NonZero;
use std::sync::Mutex;
use std::{iter, panic, thread};

use crate::Result;

/// Each costs memory, and more would only queue for the store, which takes one writer at a time.
const THREADS_MAX: usize = 6;

/// Each thread stops at its first error. A single job starts no thread.
pub(super) fn in_parallel<T: Send>(jobs: Vec<T>, work: impl Fn(T) -> Result<()> + Sync) -> Result<()> {
    if jobs.len() <= 1 {
        return jobs.into_iter().try_for_each(work);
    }
    // The extra thread has a core while another waits for the disk.
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let threads = (cores + 1).min(THREADS_MAX).min(jobs.len());
    let jobs = Mutex::new(jobs.into_iter());
    let drain = || iter::from_fn(|| jobs.lock().ok()?.next()).try_for_each(&work);
    thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(drain)).collect();
        workers.into_iter().try_for_each(|worker| worker.join().unwrap_or_else(|panic| panic::resume_unwind(panic)))
    })
}
