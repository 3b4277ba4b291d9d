//! The desk's side of recording: starting it, and taking in what was heard.

use serde::Serialize;
use ts_rs::TS;

use super::acts::Undo;
use super::view::HeardLabel;
use super::{Desk, DeskView};
use crate::models::speech::Wanted;
use crate::task::Task;
use crate::thinkaloud::recorder::Recorder;
use crate::thinkaloud::scribe::{News, Scribe};
use crate::thinkaloud::voice::Change;
use crate::{Context, Error, Result};

#[derive(Debug, Serialize, TS)]
pub struct Pulse {
    pub recording: bool,
    /// The loudest sample since the last pulse, from 0 to 1.
    pub peak: f32,
    /// The microphone delivers no sound at all.
    pub silent: bool,
    /// How many pieces of sound are waiting to be transcribed.
    pub waiting: usize,
    pub problem: Option<Error>,
    /// "Next item" was said. The window moves on, since it knows what is being typed.
    pub next: bool,
    /// The desk, if words have changed it.
    pub view: Option<DeskView>,
}

/// Fetches the study's speech model, if it is not at hand.
pub fn prepare(context: &Context, (): ()) -> Result<()> {
    Wanted::find(context, &context.open_study()?.thinkaloud()?.model)?.file(context).map(drop)
}

pub fn record(context: &Context, on: bool) -> Result<()> {
    super::with(context, |desk, _| {
        desk.recorder = None;
        desk.live.update(|status| status.problem = None);
        if on {
            desk.settings = desk.study.thinkaloud()?;
            let recorder = Recorder::start(context, &desk.person, desk.lens.codebook.clone(), desk.live.clone())?;
            recorder.show(desk.visit, desk.study.store.now());
            desk.recorder = Some(recorder);
        }
        Ok(())
    })
}

/// How the recording is going. The window asks many times a second.
pub fn pulse(context: &Context, (): ()) -> Result<Pulse> {
    super::with(context, |desk, actor| {
        let (mut pulse, grown, next) = desk.live.update(|status| {
            let pulse = Pulse {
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
        desk.take_in_labels()?;
        // If a key has moved on since "next item" was said, that wish is fulfilled.
        pulse.next = desk.visit.is_some_and(|visit| Some(visit.began) == next);
        pulse.view = grown.then(|| desk.view()).transpose()?;
        pulse.view.iter().for_each(|view| desk.show(context, actor, view.item.as_ref(), true));
        Ok(pulse)
    })
}

impl Desk {
    /// Follows up on the labels that the scribe has stored.
    pub(super) fn take_in_labels(&mut self) -> Result<()> {
        for Change { person, item, variable, before, value, said } in
            self.live.update(|status| std::mem::take(&mut status.changes))
        {
            if !moot_core::codebook::same_name(&person, &self.person) || variable >= self.lens.meanings.len() {
                continue;
            }
            self.undo.push(Undo::Label { item, variable, before });
            self.heard = Some(HeardLabel { item: self.study.store.item_id(item)?, variable, value, said });
            self.change(|desk| {
                let unanswered = desk.take_stock(item, variable)?;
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

    /// Transcribes in the background whatever a crash left.
    pub(super) fn catch_up(&self, context: &Context) {
        let live = self.live.clone();
        let scribe = match Scribe::if_behind(context, &self.study) {
            Ok(Some(scribe)) => scribe,
            other => return live.update(|status| status.problem = other.err()),
        };
        live.update(|status| status.waiting += 1);
        std::thread::spawn(move || {
            let problem = match scribe.catch_up(&Task::default(), |news| live.tell(news, 0)) {
                Ok(done) => done
                    .problems
                    .into_iter()
                    .next()
                    .map(|cause| Error::new(cause, "Restore it from a copy, or erase it.")),
                Err(error) => Some(error),
            };
            live.tell(News::default(), 0);
            live.update(|status| {
                (status.waiting, status.problem) = (status.waiting - 1, problem.or(status.problem.take()))
            });
        });
    }
}
