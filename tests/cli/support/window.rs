//! The commands that the window calls, run in the test's own process.

use std::path::PathBuf;

use moot_base::{Home, Result};
use moot_engine::commands::{CommandCall, Engine};
use moot_engine::people::access::Caller;
use serde_json::Value as Json;

use super::Lab;

pub struct Commands {
    engine: Engine,
    study: PathBuf,
}

impl Commands {
    pub fn of(lab: &Lab) -> Self {
        let clock = || std::time::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64;
        Self { engine: Engine::new(Home::at(&lab.path("home")).unwrap(), clock), study: lab.path("") }
    }

    /// Calls a command, as a preview or not, and as a task of its own name.
    pub fn try_call(&self, command: &str, params: Json, preview: bool) -> Result<Json> {
        let (study, task) = (self.study.clone(), Some(command.into()));
        self.engine.call(Caller::Local, CommandCall { command: command.into(), params, study, task, preview })
    }

    #[track_caller]
    pub fn call(&self, command: &str, params: Json) -> Json {
        self.try_call(command, params, false).unwrap_or_else(|error| panic!("{command}: {error}. {}", error.hint))
    }
}
