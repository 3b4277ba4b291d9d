//! Dealing a run's items to as many workers as its servers take calls at once.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use super::Runner;
use crate::Result;
use crate::store::Key;
use crate::study::Study;
use crate::task::locked;

/// Where the models do not fit in memory together, each takes this many items before the next is loaded.
const BATCH_WHEN_SWAPPING: usize = 50;
const LOOK_AT_MEMORY: Duration = Duration::from_secs(2);
const REPORT: Duration = Duration::from_millis(250);
/// Items that end within this of each other are settled in one write.
const GATHER: Duration = Duration::from_millis(20);

struct Queue<'k> {
    rest: &'k [Key],
    workers: usize,
    batch: usize,
    swapping: bool,
    looked: Option<Instant>,
}

impl<'k> Queue<'k> {
    /// Item by item, a later turn finds its conversation still cached. That pays only while no model is reloaded.
    fn next(queue: &Mutex<Self>, runner: &Runner) -> Option<&'k [Key]> {
        let is_due =
            |queue: &Self| !queue.swapping && queue.looked.is_none_or(|looked| looked.elapsed() > LOOK_AT_MEMORY);
        // Outside the lock, so that a slow server holds up one worker and not all.
        let stay_loaded = is_due(&locked(queue)).then(|| runner.caller.models_stay_loaded()).flatten();
        let mut queue = locked(queue);
        if let Some(stay_loaded) = stay_loaded {
            (queue.swapping, queue.looked) = (queue.swapping || !stay_loaded, Some(Instant::now()));
        }
        let share = queue.rest.len().div_ceil(queue.workers);
        let size = share.min(if queue.swapping { BATCH_WHEN_SWAPPING } else { queue.batch });
        queue.rest.split_off(..size).filter(|batch| !batch.is_empty())
    }
}

impl Runner<'_> {
    /// Each worker has its own connection to the study, in what `fork` makes of it, and does `work` on `batch` items at a
    /// time. `done` is called on this thread with the items that have been through, and now and then with none.
    /// The first error stops all, once the calls that are under way have been stored.
    pub fn spread<S: AsRef<Study> + Send>(
        &mut self,
        (items, digests, batch): (&[Key], &[&str], usize),
        fork: impl Fn(Study) -> S,
        work: impl Fn(&S, &mut Runner, &[Key]) -> Result<()> + Sync,
        mut done: impl FnMut(&mut Self, &[Key]) -> Result<()>,
    ) -> Result<()> {
        self.workers = self.caller.pool.as_ref().map_or(1, |pool| pool.concurrency(digests)).min(items.len());
        let study = |_| {
            self.context.open_study().and_then(|study| study.store.become_one_of(self.workers).map(|()| fork(study)))
        };
        let forks = (0..self.workers).map(study).collect::<Result<Vec<S>>>()?;
        let queue =
            &Mutex::new(Queue { rest: items, workers: self.workers.max(1), batch, swapping: false, looked: None });
        let (work, (sender, receiver)) = (&work, mpsc::channel());
        std::thread::scope(|threads| {
            for fork in forks {
                let (sender, shared, caller) = (sender.clone(), Arc::clone(&self.shared), self.caller.clone());
                let Self { context, key, began, workers, .. } = *self;
                threads.spawn(move || {
                    let mut runner =
                        Runner { context, store: &fork.as_ref().store, key, caller, began, workers, shared };
                    while !runner.shared.halted.load(Ordering::Relaxed)
                        && let Some(batch) = Queue::next(queue, &runner)
                    {
                        let worked = work(&fork, &mut runner, batch);
                        let failed = worked.is_err();
                        // The cause must arrive before what others say on being halted.
                        _ = sender.send(worked.map(|()| batch));
                        runner.shared.halted.fetch_or(failed, Ordering::Relaxed);
                    }
                });
            }
            drop(sender);
            let mut ended = Ok(());
            loop {
                let first = match receiver.recv_timeout(REPORT) {
                    Err(mpsc::RecvTimeoutError::Disconnected) => return ended,
                    first => first.ok(),
                };
                if self.workers > 1 {
                    std::thread::sleep(GATHER);
                }
                let mut through = vec![];
                for worked in first.into_iter().chain(receiver.try_iter()) {
                    ended = ended.and(worked.map(|batch| through.extend(batch)));
                }
                ended = ended.and(done(self, &through));
                self.shared.halted.fetch_or(ended.is_err(), Ordering::Relaxed);
            }
        })
    }
}
