//! Dealing a run's items to as many workers as its servers take calls at once.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use moot_base::{Result, locked, machine};

use super::Runner;
use crate::study::Study;

/// Where the models do not fit in memory together, each takes this many items before the next is loaded.
const BATCH_WHEN_SWAPPING: usize = 50;
const MEMORY_INTERVAL: Duration = Duration::from_secs(2);
const REPORT_INTERVAL: Duration = Duration::from_millis(250);
/// Items that end within this time of each other are decided in one write.
const GATHER_TIME: Duration = Duration::from_millis(20);
/// How often a worker for whom the servers have no room looks again.
const IDLE_INTERVAL: Duration = Duration::from_millis(20);
/// Cached prompts are dropped when less than this share of memory is free, but no more often than this.
const LOW_MEMORY: f64 = 0.05;
const BETWEEN_DROPS: Duration = Duration::from_secs(300);

struct WorkQueue<'k, K> {
    rest: &'k [K],
    batch: usize,
    swapping: bool,
    looked: Option<Instant>,
}

impl<'k, K> WorkQueue<'k, K> {
    /// Takes the next batch. A small one keeps an item's conversation cached, which pays only if no model is reloaded.
    fn next(queue: &Mutex<Self>, runner: &Runner, workers: usize) -> Option<&'k [K]> {
        let is_due =
            |queue: &Self| !queue.swapping && queue.looked.is_none_or(|looked| looked.elapsed() > MEMORY_INTERVAL);
        // Outside the lock, so that a slow server holds up one worker and not all.
        let stay_loaded = is_due(&locked(queue)).then(|| runner.caller.models_stay_loaded()).flatten();
        let mut queue = locked(queue);
        if let Some(stay_loaded) = stay_loaded {
            (queue.swapping, queue.looked) = (queue.swapping || !stay_loaded, Some(Instant::now()));
        }
        let most = if queue.swapping { BATCH_WHEN_SWAPPING } else { queue.batch };
        let size = queue.rest.len().div_ceil(workers).min(most);
        queue.rest.split_off(..size).filter(|batch| !batch.is_empty())
    }
}

impl Runner<'_> {
    /// Drops cached prompts if memory is low, and gives the time to check again. From 0.30, each of Ollama's models
    /// keeps up to 8 GiB of old prompts, which only unloading it frees.
    fn free_memory(&self) -> Instant {
        let is_low = (machine::free_memory() as f64) < LOW_MEMORY * machine::memory() as f64;
        let called = self.caller.models_called();
        self.caller.pool.iter().filter(|_| is_low).for_each(|pool| pool.drop_prompt_caches(&called));
        Instant::now() + if is_low && !called.is_empty() { BETWEEN_DROPS } else { MEMORY_INTERVAL }
    }

    /// Runs `work` on `batch` items at a time in each worker. `fork` wraps a worker's own connection to the study.
    /// `done` is called on this thread with the items that are finished, and now and then with none.
    /// The first error stops all, once the calls that are under way have been stored.
    pub fn spread<K: Copy + Sync, S: AsRef<Study> + Send>(
        &mut self,
        (items, digests, batch): (&[K], &[&str], usize),
        fork: impl Fn(Study) -> S,
        work: impl Fn(&S, &mut Runner, &[K]) -> Result<()> + Sync,
        mut done: impl FnMut(&mut Self, &[K]) -> Result<()>,
    ) -> Result<()> {
        let (pool, context, shared) = (self.caller.pool.clone(), self.context, self.shared.clone());
        let wanted = &|| pool.as_ref().map_or(1, |pool| pool.concurrency(digests)).min(items.len());
        let queue = &Mutex::new(WorkQueue { rest: items, batch, swapping: false, looked: None });
        let has_work = &|| !shared.halted.load(Ordering::Relaxed) && !locked(queue).rest.is_empty();
        let (work, (sender, receiver)) = (&work, mpsc::channel());
        std::thread::scope(|threads| {
            let (mut workers, mut ended, mut reported) = (vec![], Ok(()), Instant::now());
            let mut next_memory_check = Instant::now() + MEMORY_INTERVAL;
            loop {
                let count = wanted();
                shared.workers.store(count, Ordering::Relaxed);
                while workers.len() < count && has_work() && ended.is_ok() {
                    let opened =
                        context.open_study().and_then(|it| it.store.tune_for_workers(count).map(|()| fork(it)));
                    let Ok(fork) = opened.map_err(|error| ended = Err(error)) else { break };
                    let (sender, shared, caller) = (sender.clone(), Arc::clone(&shared), self.caller.clone());
                    fork.as_ref().store.join_batch(self.store.batch());
                    let (key, began, place) = (self.key, self.began, workers.len());
                    workers.push(threads.spawn(move || {
                        let mut runner = Runner { context, store: &fork.as_ref().store, key, caller, began, shared };
                        while has_work() {
                            if place >= wanted() {
                                std::thread::sleep(IDLE_INTERVAL);
                            } else if let Some(batch) = WorkQueue::next(queue, &runner, wanted()) {
                                let worked = work(&fork, &mut runner, batch);
                                let failed = worked.is_err();
                                // The cause must arrive before the errors of the workers that it halts.
                                _ = sender.send(worked.map(|()| batch));
                                runner.shared.halted.fetch_or(failed, Ordering::Relaxed);
                            }
                        }
                    }));
                }
                let is_over = workers.iter().all(|worker| worker.is_finished());
                let first = if is_over { None } else { receiver.recv_timeout(GATHER_TIME).ok() };
                if first.is_some() && count > 1 {
                    std::thread::sleep(GATHER_TIME);
                }
                let mut finished: Vec<K> = vec![];
                for worked in first.into_iter().chain(receiver.try_iter()) {
                    ended = ended.and(worked.map(|batch| finished.extend(batch)));
                }
                if !finished.is_empty() || reported.elapsed() > REPORT_INTERVAL {
                    (ended, reported) = (ended.and(done(self, &finished)), Instant::now());
                    pool.iter().for_each(|pool| pool.check_quiet_servers());
                }
                if Instant::now() > next_memory_check {
                    next_memory_check = self.free_memory();
                }
                shared.halted.fetch_or(ended.is_err(), Ordering::Relaxed);
                if is_over {
                    return ended;
                }
            }
        })
    }
}
