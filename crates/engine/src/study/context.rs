//! What a command on a study works with.

use std::ops::Deref;
use std::path::PathBuf;

use moot_base::Result;
use moot_core::settings::Settings;
use moot_models::servers::{ModelContext, ServerPool};

use super::history::{self, ActionOutcome, Author, NewAction, Reach, hand_edits};
use super::{folder::Study, store::Clock};

/// The context of a command on a study. It dereferences to the context for models.
#[derive(Clone)]
pub struct Context<'a> {
    pub models: ModelContext<'a>,
    /// The study's folder.
    pub study: PathBuf,
    pub clock: Clock,
    /// Whether an action is only to be tried, to say what it would do.
    pub is_preview: bool,
}

impl<'a> Deref for Context<'a> {
    type Target = ModelContext<'a>;

    fn deref(&self) -> &Self::Target {
        &self.models
    }
}

impl Context<'_> {
    /// Opens the study, and records any edit that its files have had by hand.
    pub(crate) fn open_study(&self) -> Result<Study> {
        let study = Study::open(&self.study, self.home, self.clock)?;
        hand_edits::record(&study, || self.home.person())?.into_iter().for_each(|note| self.task.note(note));
        Ok(study)
    }

    /// Does `work` as one action of the user's. If it renames them, they go by the new name from then on.
    pub(crate) fn record<T>(
        &self,
        study: &Study,
        reach: Reach,
        work: impl FnOnce(&mut NewAction) -> Result<T>,
    ) -> Result<(T, ActionOutcome)> {
        let author = Author { person: self.home.person()?, is_preview: self.is_preview };
        let own = study.store.find_name(&author.person)?;
        let (reply, mut outcome) = history::record(study, &author, reach, work)?;
        if let Some(name) = own.map(|key| study.store.name_of(key)).transpose()?
            && !name.eq_ignore_ascii_case(&author.person)
            && study.store.find_name(&name)?.is_some()
        {
            outcome.notes.push(format!("You now go by {name} on this machine.").into());
            self.home.change(|preferences| preferences.person = Some(name))?;
        }
        Ok((reply, outcome))
    }

    /// Works like `record`, for work that has no reply of its own.
    pub(crate) fn act(
        &self,
        study: &Study,
        reach: Reach,
        work: impl FnOnce(&mut NewAction) -> Result<()>,
    ) -> Result<ActionOutcome> {
        self.record(study, reach, work).map(|((), outcome)| outcome)
    }

    /// Saves the settings as one action, unless they are the same. A sample that cannot be drawn is refused.
    pub(crate) fn save_settings(&self, study: &Study, settings: &Settings) -> Result<ActionOutcome> {
        let is_same_sample = study.settings()?.sample == settings.sample;
        self.act(study, if is_same_sample { Reach::AddsOrRenames } else { Reach::MayRemove }, |action| {
            if !is_same_sample {
                super::sample::refresh(&study.store, &settings.sample)?;
            }
            let keys = action.set_settings(settings)?;
            if keys.is_empty() { Ok(()) } else { action.describe_settings(&keys, settings) }
        })
    }

    /// Gives the study's settings, or the defaults where there is no study to read.
    pub(crate) fn settings_or_default(&self) -> Settings {
        self.open_study().and_then(|study| study.settings()).unwrap_or_default()
    }

    /// Connects to the study's servers, or to this machine's Ollama if it lists none.
    pub fn usual_pool(&self) -> Result<ServerPool> {
        ServerPool::connect(self, &self.settings_or_default())
    }
}
