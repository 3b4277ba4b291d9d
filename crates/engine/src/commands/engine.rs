//! The state that all of a program's commands share.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::{SystemTime, UNIX_EPOCH};

use moot_base::{Home, Result, Task, task::TaskRegistry};
use moot_models::servers::{LocalOllama, ModelContext};

use crate::people::web_server::WebServer;
use crate::people::{PeopleContext, access::Caller, desk::OpenDesks, room_state::RoomRegistries};
use crate::study::{Context, store::Clock};

pub struct Engine {
    pub home: Home,
    clock: Clock,
    ollama: LocalOllama,
    pub(super) tasks: TaskRegistry,
    pub(super) desks: OpenDesks,
    rooms: RoomRegistries,
    web_server: OnceLock<Box<dyn WebServer>>,
}

impl Engine {
    pub fn new(home: Home, clock: Clock) -> Self {
        let (ollama, tasks, desks, rooms, web_server) = Default::default();
        Self { home, clock, ollama, tasks, desks, rooms, web_server }
    }

    /// Makes the engine for the user who runs this program, and starts their log.
    pub fn for_user() -> Result<Self> {
        let clock = || SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64);
        Ok(Self::new(Home::of_user().inspect(moot_base::log::start)?, clock))
    }

    pub fn set_web_server(&self, server: impl WebServer + 'static) {
        _ = self.web_server.set(Box::new(server));
    }

    /// Makes the context for one command on the study in this folder.
    pub fn context(&self, study: PathBuf, task: Arc<Task>, caller: Caller) -> PeopleContext<'_> {
        let models = ModelContext { home: &self.home, local_ollama: &self.ollama, tasks: &self.tasks, task };
        let (base, web_server) =
            (Context { models, study, clock: self.clock, is_preview: false }, self.web_server.get().map(Box::as_ref));
        PeopleContext { base, caller, rooms: &self.rooms, web_server }
    }

    /// Stops all work, and the private Ollama unless another Moot is using it.
    pub fn shut_down(&self) {
        self.web_server.get().inspect(|server| server.close());
        self.tasks.stop_all();
        self.desks.shut_down();
        self.ollama.release();
    }
}
