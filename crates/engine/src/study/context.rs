//! What a command on a study works with.

use std::ops::Deref;
use std::path::PathBuf;

use moot_base::Result;
use moot_core::settings::Settings;
use moot_models::servers::{ModelContext, ServerPool};

use super::{folder::Study, store::Clock};

/// The context of a command on a study. It dereferences to the context for models.
#[derive(Clone)]
pub struct Context<'a> {
    pub models: ModelContext<'a>,
    /// The study's folder.
    pub study: PathBuf,
    pub clock: Clock,
}

impl<'a> Deref for Context<'a> {
    type Target = ModelContext<'a>;

    fn deref(&self) -> &Self::Target {
        &self.models
    }
}

impl Context<'_> {
    pub(crate) fn open_study(&self) -> Result<Study> {
        Study::open(&self.study, self.home, self.clock)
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
