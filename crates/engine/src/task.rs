//! Long work: how far it has come, and asking it to stop.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak, mpsc};
use std::time::{Duration, Instant};

use serde::Serialize;
use ts_rs::TS;

use crate::{Code, Context, Error, Result};

const STOP_CHECK: Duration = Duration::from_millis(100);

#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
pub struct Progress {
    pub step: String,
    pub done: u64,
    /// 0 where the amount of work is not known.
    pub total: u64,
    pub unit: Unit,
    pub per_second: Option<f64>,
    pub seconds_left: Option<f64>,
    /// Results so far, or what the work is waiting for.
    pub detail: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    #[default]
    Items,
    Bytes,
}

#[derive(Default)]
pub struct Task {
    state: Mutex<State>,
    stop: AtomicBool,
}

#[derive(Default)]
struct State {
    progress: Progress,
    /// When the current step was first reported, and how much was done by then.
    began: Option<(Instant, u64)>,
    notes: Vec<String>,
}

impl Task {
    pub fn progress(&self) -> Progress {
        locked(&self.state).progress.clone()
    }

    /// What the user should know before the work ends. Each note is handed out once.
    pub fn take_notes(&self) -> Vec<String> {
        std::mem::take(&mut locked(&self.state).notes)
    }

    pub fn stop(&self) {
        self.stop.store(true, Ordering::Relaxed);
    }

    pub(crate) fn note(&self, note: impl Into<String>) {
        locked(&self.state).notes.push(note.into());
    }

    pub(crate) fn update(&self, change: impl FnOnce(&mut Progress)) {
        change(&mut locked(&self.state).progress);
    }

    /// Reports work that goes at an even pace, and fails if the user has asked it to stop.
    pub(crate) fn advance(&self, step: &str, done: u64, total: u64, unit: Unit) -> Result<()> {
        let mut state = locked(&self.state);
        if state.progress.step != step {
            state.began = None;
        }
        let (since, before) = *state.began.get_or_insert((Instant::now(), done));
        let per_second = (done > before).then(|| (done - before) as f64 / since.elapsed().as_secs_f64());
        let seconds_left = per_second.filter(|_| total > done).map(|rate| (total - done) as f64 / rate);
        state.progress =
            Progress { step: step.into(), done, total, unit, per_second, seconds_left, detail: String::new() };
        self.check()
    }

    /// Fails if the user has asked the work to stop.
    pub fn check(&self) -> Result<()> {
        match self.stop.load(Ordering::Relaxed) {
            true => Err(Error::new("stopped", "Start it again when you like.").with_code(Code::Stopped)),
            false => Ok(()),
        }
    }

    /// Runs a blocking call, and gives up waiting for it when the user asks to stop.
    pub(crate) fn wait_for<T: Send + 'static>(&self, call: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        self.wait_for_unless(call, || Ok(None))
    }

    /// As `wait_for`, but asks `instead` now and then for something to give up with.
    pub(crate) fn wait_for_unless<T: Send + 'static>(
        &self,
        call: impl FnOnce() -> T + Send + 'static,
        mut instead: impl FnMut() -> Result<Option<T>>,
    ) -> Result<T> {
        self.check()?;
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || sender.send(call()));
        loop {
            match receiver.recv_timeout(STOP_CHECK) {
                Ok(result) => return Ok(result),
                Err(mpsc::RecvTimeoutError::Timeout) => {
                    if let Some(other) = self.check().and_then(|()| instead())? {
                        return Ok(receiver.try_recv().unwrap_or(other));
                    }
                }
                Err(_) => {
                    return Err(Error::new("a call ended without a result", "Try again, and report it if it recurs."));
                }
            }
        }
    }

    pub(crate) fn sleep(&self, duration: Duration) -> Result<()> {
        self.wait_for(move || std::thread::sleep(duration))
    }
}

/// The tasks under way, by the names that their clients gave them.
#[derive(Default)]
pub(crate) struct Tasks(Mutex<HashMap<String, Weak<Task>>>);

impl Tasks {
    pub fn start(&self, name: Option<String>) -> Arc<Task> {
        let task = Arc::new(Task::default());
        let mut tasks = locked(&self.0);
        tasks.retain(|_, task| task.strong_count() > 0);
        tasks.extend(name.map(|name| (name, Arc::downgrade(&task))));
        task
    }

    fn find(&self, name: &str) -> Option<Arc<Task>> {
        locked(&self.0).get(name)?.upgrade()
    }

    pub fn count(&self) -> usize {
        locked(&self.0).values().filter(|task| task.strong_count() > 0).count()
    }

    pub fn stop_all(&self) {
        locked(&self.0).values().filter_map(Weak::upgrade).for_each(|task| task.stop());
    }
}

pub fn progress(context: &Context, name: String) -> Result<Option<Progress>> {
    Ok(context.engine.tasks.find(&name).map(|task| task.progress()))
}

pub fn stop(context: &Context, name: String) -> Result<()> {
    context.engine.tasks.find(&name).inspect(|task| task.stop());
    Ok(())
}

/// No lock here guards data that a panic could leave half changed.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
