//! What the recorder and the scribe have to tell the desk.

use std::sync::Mutex;

use super::scribe::News;
use super::voice;
use crate::Error;
use crate::task::locked;

#[derive(Default)]
pub(crate) struct Live(Mutex<Status>);

#[derive(Default)]
pub(crate) struct Status {
    pub recording: bool,
    /// The loudest sample since the desk last looked.
    pub peak: f32,
    /// The microphone delivers nothing but zeros.
    pub silent: bool,
    /// Jobs that the scribe has not finished.
    pub waiting: usize,
    pub problem: Option<Error>,
    /// Whether a transcript has grown since the desk last looked.
    pub grown: bool,
    pub changes: Vec<voice::Change>,
    /// The start of the visit in which "next item" was said.
    pub next: Option<u64>,
}

impl Live {
    pub fn update<T>(&self, change: impl FnOnce(&mut Status) -> T) -> T {
        change(&mut locked(&self.0))
    }

    pub fn tell(&self, news: News, visit: u64) {
        self.update(|status| {
            status.grown = true;
            status.changes.extend(news.changes);
            status.next = news.next.then_some(visit).or(status.next);
        });
    }
}
