//! The supervisor's settings, and rulings from a model or from files.

pub mod api;
pub mod files;
pub mod run;
mod spelling;

use moot_base::{Error, Remedy, Result};
use moot_core::settings::{Supervision, SupervisorMode};
use moot_models::catalogue::CATALOGUE;
use serde::Serialize;
use ts_rs::TS;

use crate::study::current::review_queue::SupervisorQueue;
use crate::study::{Context, Study, StudySnapshot, sample};

/// Opens the study with its supervisor's queue. It fails unless a jury has decided something.
fn open_queue(context: &Context) -> Result<(Study, StudySnapshot, SupervisorQueue)> {
    let study = context.open_study()?;
    study.supervision()?;
    sample::refresh(&study.store, &study.settings()?.sample)?;
    let snapshot = study.snapshot()?;
    if snapshot.jury.is_none() {
        return Err(Error::new("the jury has not decided anything yet", "Run it first.").with(Remedy::RunJury));
    }
    let queue = SupervisorQueue::new(&study, &snapshot)?;
    Ok((study, snapshot, queue))
}

#[derive(Debug, Serialize, TS)]
pub struct SupervisorSetup {
    pub settings: Supervision,
    /// The Anthropic models whose prices Moot knows.
    pub api_models: Vec<String>,
}

pub fn setup(context: &Context, (): ()) -> Result<SupervisorSetup> {
    let api_models = CATALOGUE.api.keys().cloned().collect();
    Ok(SupervisorSetup { settings: context.open_study()?.supervision()?, api_models })
}

pub fn save_setup(context: &Context, mut supervision: Supervision) -> Result<()> {
    let study = context.open_study()?;
    supervision.check()?;
    supervision.supervisor.send_texts &= supervision.supervisor.mode == SupervisorMode::Api;
    if study.supervision().ok().as_ref() == Some(&supervision) {
        return Ok(());
    }
    let mut settings = study.settings()?;
    settings.jury.audit = Some(supervision.audit.into());
    settings.jury.supervisor = Some(serde_json::json!(supervision.supervisor));
    context.save_settings(&study, &settings).map(drop)
}
