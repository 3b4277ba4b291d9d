//! Starts recording at the desk, and applies the labels that are spoken.

use moot_base::{Error, Result, Task};
use moot_core::codebook::same_name;
use moot_models::install::speech::SpeechModelSource;
use serde::Serialize;
use ts_rs::TS;

use super::{Desk, DeskContext, DeskView, actions::UndoStep, view::SpokenLabel};
use crate::people::thinkaloud::transcriber::{SpokenUpdate, Transcriber};
use crate::people::thinkaloud::{recorder::Recorder, voice::SpokenChange};

#[derive(Debug, Serialize, TS)]
pub struct RecordingUpdate {
    pub recording: bool,
    /// The loudest sample since the last pulse, from 0 to 1.
    pub peak: f32,
    /// Whether the microphone delivers no sound at all.
    pub silent: bool,
    /// How many pieces of sound are waiting to be transcribed.
    pub waiting: usize,
    pub problem: Option<Error>,
    /// Whether "next item" was said. The window does the moving on, since it knows what is being typed.
    pub next: bool,
    /// The new view of the desk, if speech has changed it.
    pub view: Option<DeskView>,
}

/// Downloads the study's speech model, unless it is installed.
pub fn prepare(context: &DeskContext, (): ()) -> Result<()> {
    let model = context.open_study()?.thinkaloud()?.model;
    SpeechModelSource::find(context, &context.study, &model)?.file(context).map(drop)
}

pub fn record(context: &DeskContext, on: bool) -> Result<()> {
    super::slots::with(context, |desk, _| {
        desk.recorder = None;
        desk.shared.update(|status| status.problem = None);
        if on {
            desk.settings = desk.study.thinkaloud()?;
            let recorder = Recorder::start(context, &desk.person, desk.snapshot.codebook.clone(), desk.shared.clone())?;
            recorder.show(desk.visit, desk.study.store.now());
            desk.recorder = Some(recorder);
        }
        Ok(())
    })
}

/// Reports how the recording is going. The window asks many times a second.
pub fn pulse(context: &DeskContext, (): ()) -> Result<RecordingUpdate> {
    super::slots::with(context, |desk, actor| {
        let (mut pulse, grown, next) = desk.shared.update(|status| {
            let pulse = RecordingUpdate {
                recording: status.recording,
                peak: std::mem::take(&mut status.peak),
                silent: status.silent,
                waiting: status.waiting,
                problem: status.problem.clone(),
                next: false,
                view: None,
            };
            (pulse, std::mem::take(&mut status.grown), status.next.take())
        });
        desk.apply_spoken_labels()?;
        // "Next item" is ignored if a key has moved the desk on since it was said.
        pulse.next = desk.visit.is_some_and(|visit| Some(visit.began) == next);
        pulse.view = grown.then(|| desk.view()).transpose()?;
        pulse.view.iter().for_each(|view| desk.broadcast(context, actor, view.item.as_ref(), true));
        Ok(pulse)
    })
}

impl Desk {
    /// Updates the desk for the spoken labels that the transcriber has stored.
    pub(super) fn apply_spoken_labels(&mut self) -> Result<()> {
        let changes = self.shared.update(|status| std::mem::take(&mut status.changes));
        for SpokenChange { person, item, variable, before, value, said } in changes {
            if !same_name(&person, &self.person) || variable >= self.snapshot.current.len() {
                continue;
            }
            self.undo.push(UndoStep::Label { item, variable, before });
            self.heard = Some(SpokenLabel { item: self.study.store.item_id(item)?, variable, value, said });
            self.change(|desk| {
                let unanswered = desk.update_progress(item, variable)?;
                if desk.visit.is_none_or(|visit| visit.item != item) {
                    return Ok(());
                }
                if let Some(&span) = desk.selected.get(&variable) {
                    desk.cite(item, variable, Some(span))?;
                }
                unanswered.map_or(Ok(()), |next| desk.set_focus(item, next))
            })?;
        }
        Ok(())
    }

    /// Transcribes, in the background, the takes that a crash left unfinished.
    pub(super) fn catch_up(&self, context: &DeskContext) {
        let shared = self.shared.clone();
        let transcriber = match Transcriber::if_behind(context, &self.study) {
            Ok(Some(transcriber)) => transcriber,
            other => return shared.update(|status| status.problem = other.err()),
        };
        shared.update(|status| status.waiting += 1);
        std::thread::spawn(move || {
            let unreadable = |cause: String| Error::new(cause, "Restore it from a copy, or erase it.");
            let done = transcriber.catch_up(&Task::default(), |update| shared.publish(update, 0));
            let problem = done.map_or_else(Some, |done| done.problems.into_iter().next().map(unreadable));
            shared.publish(SpokenUpdate::default(), 0);
            shared.end_job(problem);
        });
    }
}
