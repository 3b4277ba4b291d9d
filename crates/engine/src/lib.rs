//! Everything that Moot does to files, databases and model servers. It never prints.

pub mod agreement;
pub mod browse;
pub mod codebook;
pub mod commands;
pub mod demo;
pub mod desk;
pub mod doctor;
pub mod error;
pub mod export;
mod files;
pub mod home;
pub mod import;
pub mod jury;
pub mod models;
pub mod ollama;
pub mod overview;
mod person;
mod record;
pub mod report;
mod sample;
mod sources;
mod store;
pub mod study;
pub mod supervisor;
pub mod task;
pub mod thinkaloud;
pub mod traces;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

pub use error::{Code, Error, Result};
pub use store::{Coder, CoderKind, Failure, FailureKind, Origin, Run, RunStatus, TraceOrigin, Usage};

use home::Home;
use study::Study;
use task::{Task, Tasks};

/// Milliseconds since 1970.
pub type Clock = fn() -> u64;

pub struct Engine {
    home: Home,
    clock: Clock,
    servers: ollama::Servers,
    tasks: Tasks,
    desks: desk::Desks,
}

/// What one command works with.
pub struct Context<'a> {
    pub engine: &'a Engine,
    pub study: PathBuf,
    pub task: Arc<Task>,
}

impl Engine {
    pub fn new(home: Home, clock: Clock) -> Self {
        Self { home, clock, servers: ollama::Servers::default(), tasks: Tasks::default(), desks: Default::default() }
    }

    /// The engine for the user who runs this program.
    pub fn for_user() -> Result<Self> {
        let clock = || SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64);
        Ok(Self::new(Home::of_user()?, clock))
    }

    /// Stops all work, and the private Ollama unless another Moot is using it.
    pub fn shut_down(&self) {
        self.tasks.stop_all();
        self.desks.shut_down();
        self.servers.release();
    }
}

impl Context<'_> {
    fn open_study(&self) -> Result<Study> {
        Study::open(&self.study, self.engine.clock)
    }

    /// Has the private server keep two conversations cached for each model, which doubles the memory for contexts.
    /// One that is running is started again, unless other work is using it.
    fn ask_for_two_slots(&self) {
        if self.engine.servers.want_two_slots() && self.engine.tasks.count() <= 1 {
            self.engine.servers.release();
        }
    }

    fn ollama(&self) -> Result<ollama::Client> {
        self.engine.servers.connect(&self.engine.home)
    }
}
