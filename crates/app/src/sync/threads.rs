//! Spreads jobs over the cores.

use std::num::NonZero;
use std::sync::{Mutex, mpsc};
use std::{iter, thread};

use crate::Result;

/// Each costs memory, and more would only queue for the store, which takes one writer at a time.
const THREADS_MAX: usize = 3;
/// So many results may wait to be finished, which covers the longest wait for the disk.
const WAITING_MAX: usize = 2;

/// The calling thread finishes what the others have worked out, until the first error. A single job starts no thread.
pub(super) fn in_parallel<T: Send, U: Send>(
    jobs: Vec<T>,
    work: impl Fn(T) -> Result<U> + Sync,
    mut finish: impl FnMut(U) -> Result<()>,
) -> Result<()> {
    if jobs.len() <= 1 {
        return jobs.into_iter().try_for_each(|job| finish(work(job)?));
    }
    let threads = thread::available_parallelism().map_or(1, NonZero::get).min(THREADS_MAX).min(jobs.len());
    let (jobs, work) = (&Mutex::new(jobs.into_iter()), &work);
    thread::scope(|scope| {
        let (sender, results) = mpsc::sync_channel(WAITING_MAX);
        for sender in iter::repeat_n(sender, threads) {
            let mut taken = iter::from_fn(|| jobs.lock().ok()?.next());
            scope.spawn(move || taken.try_for_each(|job| sender.send(work(job)).ok()));
        }
        results.into_iter().try_for_each(|result| finish(result?))
    })
}
