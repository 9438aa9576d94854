//! Spreads jobs over the cores, and gathers their results into piles.

use std::num::NonZero;
use std::sync::Mutex;
use std::sync::mpsc::{self, SyncSender, TrySendError};
use std::{iter, mem, thread, vec};

use crate::Result;
use crate::engine::lock;

/// Each costs memory, and more would only queue for the store, which takes one writer at a time.
const THREADS_MAX: usize = 3;
/// Three piles are held at most: one that grows, one that waits, and one that is being finished.
const PILE_BYTES_MAX: usize = 5 << 20;

pub(super) trait HeldInMemory {
    /// Roughly how much memory it holds.
    fn bytes(&self) -> usize;
}

impl HeldInMemory for () {
    fn bytes(&self) -> usize {
        0
    }
}

struct Queue<T, U> {
    jobs: vec::IntoIter<T>,
    pile: Vec<Result<U>>,
    pile_bytes: usize,
}

/// Worker threads do `work`, and the calling thread passes their results to `finish`, until the first error.
/// A single job starts no thread.
pub(super) fn in_parallel<T: Send, U: HeldInMemory + Send>(
    jobs: Vec<T>,
    work: impl Fn(T) -> Result<U> + Sync,
    mut finish: impl FnMut(Vec<U>) -> Result<()>,
) -> Result<()> {
    let mut finish = |pile: Vec<Result<U>>| finish(pile.into_iter().collect::<Result<_>>()?);
    if jobs.len() <= 1 {
        return finish(jobs.into_iter().map(work).collect());
    }
    let threads = thread::available_parallelism().map_or(1, NonZero::get).min(THREADS_MAX).min(jobs.len());
    let (queue, work) = (&Mutex::new(Queue { jobs: jobs.into_iter(), pile: Vec::new(), pile_bytes: 0 }), &work);
    thread::scope(|scope| {
        let (sender, piles) = mpsc::sync_channel(1);
        for sender in iter::repeat_n(sender, threads) {
            let mut results = iter::from_fn(|| lock(queue).jobs.next()).map(work);
            scope.spawn(move || results.try_for_each(|result| lock(queue).put(result, &sender)));
        }
        piles.into_iter().try_for_each(&mut finish)
    })?;
    finish(mem::take(&mut lock(queue).pile))
}

impl<T, U: HeldInMemory> Queue<T, U> {
    /// Gives `None` once piles are no longer taken.
    fn put(&mut self, result: Result<U>, sender: &SyncSender<Vec<Result<U>>>) -> Option<()> {
        self.pile_bytes += result.as_ref().map_or(PILE_BYTES_MAX, U::bytes);
        self.pile.push(result);
        if self.pile_bytes >= PILE_BYTES_MAX {
            self.pile_bytes = 0;
            return sender.send(mem::take(&mut self.pile)).ok();
        }
        // Piles shrink as the jobs run out, so that little is left to finish once the others have ended.
        if self.pile.len() > self.jobs.len() {
            match sender.try_send(mem::take(&mut self.pile)) {
                Ok(()) => self.pile_bytes = 0,
                Err(TrySendError::Full(pile)) => self.pile = pile,
                Err(TrySendError::Disconnected(_)) => return None,
            }
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;
    use crate::Error;

    const RESULTS_IN_A_PILE: usize = 8;

    impl HeldInMemory for u32 {
        fn bytes(&self) -> usize {
            PILE_BYTES_MAX / RESULTS_IN_A_PILE
        }
    }

    #[test]
    fn every_result_is_finished_once_and_few_wait() {
        for count in [0, 1, 2, 500] {
            let (worked, mut finished) = (AtomicUsize::new(0), Vec::new());
            let work = |job| Ok(job).inspect(|_| _ = worked.fetch_add(1, Ordering::SeqCst));
            in_parallel((0..count).collect(), work, |pile: Vec<u32>| {
                thread::yield_now();
                assert!(worked.load(Ordering::SeqCst) - finished.len() <= 3 * RESULTS_IN_A_PILE + THREADS_MAX);
                finished.extend(pile);
                Ok(())
            })
            .unwrap();
            finished.sort_unstable();
            assert_eq!(finished, Vec::from_iter(0..count));
        }
    }

    #[test]
    fn an_error_on_either_side_ends_the_work() {
        for fails_to_finish in [false, true] {
            let (worked, failure) = (AtomicUsize::new(0), || Error::from(owed_store::Error::Full));
            let work = |job: u32| {
                worked.fetch_add(1, Ordering::SeqCst);
                if fails_to_finish { Ok(job) } else { Err(failure()) }
            };
            let finish = |_| if fails_to_finish { Err(failure()) } else { Ok(()) };
            assert!(in_parallel((0..500).collect(), work, finish).is_err());
            assert!(worked.into_inner() < 100);
        }
    }
}
