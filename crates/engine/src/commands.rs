//! Lists every command once. The list gives the dispatcher for the window and the server, and the TypeScript types.

pub mod demo;
pub mod doctor;
mod engine;
pub mod models;
pub mod overview;
pub mod tasks;
pub mod user;

use std::path::PathBuf;

use moot_base::{Error, Result, task};
use moot_core::problem::excerpt;
use moot_models::install;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value as Json;

pub use engine::Engine;

use crate::juries::{self, supervisor};
use crate::people::access::{Caller, CallerRole, forbidden};
use crate::people::desk::{self, DeskContext};
use crate::people::{self, pack, rooms, sharing, team, thinkaloud};
use crate::publish::{archive, backup, export, html};
use crate::results::{agreement, browse, report, traces};
use crate::study::{codebook, import, repairs, restore, setup};

#[derive(Debug, Deserialize)]
pub struct CommandCall {
    pub command: String,
    #[serde(default)]
    pub params: Json,
    #[serde(default)]
    pub study: PathBuf,
    /// A name by which the caller can follow or stop the work.
    pub task: Option<String>,
    /// Asks what the command would do, and changes nothing. Only those in `PREVIEWED` take it.
    #[serde(default)]
    pub preview: bool,
}

/// The commands whose whole work is one action of the history, which can be tried without being kept.
const PREVIEWED: [&str; 13] = [
    "save_settings",
    "save_codebook",
    "rename_in_codebook",
    "rule_on_labels",
    "import_items",
    "import_labels",
    "import_traces",
    "undo",
    "repair_coder",
    "remove_items",
    "set_problems_apart",
    "adopt_jury",
    "erase",
];

macro_rules! commands {
    ($($name:ident: $role:ident => $run:path,)*) => {
        /// Every command, with its least role.
        pub const COMMANDS: &[(&str, CallerRole)] = &[$((stringify!($name), CallerRole::$role),)*];

        impl Engine {
            pub fn call(&self, caller: Caller, call: CommandCall) -> Result<Json> {
                // A visitor could otherwise take the name of the owner's work, and with it its stop button.
                let name = call.task.filter(|_| !matches!(caller, Caller::Browser(_)));
                let named = |name| task::NamedTask { name, command: call.command.clone(), study: call.study.clone() };
                let task = self.tasks.start(name.map(named))?;
                let mut context = DeskContext { people: self.context(call.study, task, caller), desks: &self.desks };
                context.people.base.is_preview = call.preview;
                if call.preview && !PREVIEWED.contains(&call.command.as_str()) {
                    return Err(Error::new("this command has no preview", "Nothing was changed."));
                }
                let reply = match call.command.as_str() {
                    $(stringify!($name) if context.role()? >= CallerRole::$role => run(stringify!($name), |params| $run(&context, params), call.params),)*
                    unknown => Err(forbidden(format!("there is no command \"{}\" for you", excerpt(unknown)), "Check its name, or ask the host.")),
                };
                reply.map_err(|error| restore::offer_if_damaged(&context.study, error))
            }
        }

        #[cfg(test)]
        fn declare_all(declarations: &mut typescript::Declarations) {
            $(declarations.command(stringify!($name), $run);)*
        }
    };
}

// Each function's signature declares the command's parameters and reply.
commands! {
    welcome: Host => user::welcome,
    set_person: Host => user::set_person,
    privacy: Host => user::privacy,
    doctor: Host => doctor::run,
    task_progress: Host => tasks::progress,
    stop_task: Host => tasks::stop,

    list_models: Host => models::list,
    try_model: Host => models::try_again,
    add_model: Host => install::gathered::add_models,
    gather_models: Host => install::gather::run,

    create_study: Host => setup::create,
    create_demo: Host => demo::create,
    open_study: Host => setup::open,
    overview: Host => overview::run,
    save_settings: Host => setup::save_settings,
    back_up: Host => backup::run,
    list_snapshots: Host => restore::list,
    restore_snapshot: Host => restore::run,
    export_archive: Host => archive::export,

    read_codebook: Host => codebook::exchange::read,
    save_codebook: Host => codebook::save,
    label_columns: Host => codebook::label_columns,
    rename_in_codebook: Host => codebook::rename,
    rule_on_labels: Host => codebook::rule_on_labels,

    history: Host => repairs::history,
    undo: Host => repairs::undo,
    list_coders: Host => repairs::coders::list,
    repair_coder: Host => repairs::coders::repair,
    remove_items: Host => repairs::items::remove,
    set_problems_apart: Host => repairs::items::set_problems_apart,
    adopt_jury: Host => repairs::adopt_jury,
    erase: Host => repairs::erase::run,

    list_sheets: Host => import::sheets,
    preview_items: Host => import::items::preview,
    import_items: Host => import::items::run,
    preview_labels: Host => import::labels::preview,
    import_labels: Host => import::labels::run,
    export: Host => export::to_file,

    open_desk: Member => desk::open,
    act_at_desk: Member => desk::act,
    close_desk: Member => desk::close,
    prepare_speech: Local => desk::listening::prepare,
    record: Local => desk::listening::record,
    desk_pulse: Local => desk::listening::pulse,

    speech_setup: Host => thinkaloud::setup::read,
    save_speech_setup: Host => thinkaloud::setup::save,
    microphones: Local => thinkaloud::setup::microphones,
    rehearse_phrase: Host => thinkaloud::setup::rehearse,
    transcribe: Host => thinkaloud::files::all,
    import_audio: Host => thinkaloud::import::run,
    open_recording: Host => thinkaloud::recording::open,
    play: Local => thinkaloud::recording::play,
    correct_transcript: Host => thinkaloud::recording::correct,

    hesitation: Host => thinkaloud::hesitation::run,

    add_seat: Host => models::add_seat,
    plan_jury: Host => juries::codebook::plan::run,
    forecast_corpus: Host => juries::codebook::corpus::forecast::run,
    run_jury: Host => juries::codebook::run::run,

    list_items: Host => browse::items,
    list_decisions: Host => browse::decisions,
    case: Host => browse::item::case,
    conversation: Host => browse::item::conversation,
    report: Host => report::layout::run,
    export_report: Host => html::export,
    agreement: Host => agreement::run,

    import_traces: Host => import::traces::run,
    list_traces: Host => traces::browse::list,
    open_trace: Host => people::traces::view::open,
    rate_steps: Host => people::traces::review::rate,
    rule_on_defect: Host => people::traces::review::rule,
    plan_judging: Host => juries::traces::judge::plan,
    judge_traces: Host => juries::traces::judge::run,
    retry_traces: Host => juries::traces::retry::run,
    score_traces: Host => traces::score::run,
    list_raters: Host => traces::score::raters,
    list_comparisons: Host => traces::compare::list,
    compare_item: Host => traces::compare::open,
    add_mark: Host => traces::compare::add_mark,
    remove_mark: Host => traces::compare::remove_mark,

    sharing: Host => sharing::status,
    share: Local => sharing::share,
    arrive: Stranger => rooms::join::arrive,
    join_room: Stranger => rooms::join::join,
    watch_room: Guest => rooms::view::watch,
    room_item: Member => rooms::view::item,
    act_in_room: Member => rooms::act::run,
    room_summary: Member => rooms::summary::of,
    invitation: Member => sharing::invitation,
    create_room: Member => rooms::create::run,
    list_rooms: Host => rooms::summary::list,

    team: Host => team::progress,
    assign: Host => team::assign,
    inspect_pack: Host => pack::inspect,
    export_pack: Host => pack::export,
    import_pack: Host => pack::import,

    supervisor_setup: Host => supervisor::setup,
    save_supervisor_setup: Host => supervisor::save_setup,
    export_requests: Host => supervisor::files::export,
    import_answers: Host => supervisor::files::import,
    plan_supervisor: Host => supervisor::run::plan,
    run_supervisor: Host => supervisor::run::run,
}

fn run<P: DeserializeOwned, R: Serialize>(name: &str, body: impl FnOnce(P) -> Result<R>, params: Json) -> Result<Json> {
    let malformed = |error| Error::new(format!("the request is not valid: {error}"), "Check what you entered.");
    let began = std::time::Instant::now();
    let reply = serde_json::from_value(params).map_err(malformed).and_then(body);
    // The window polls many times a second, and a browser waits for its room, so only the rest is logged.
    let seconds = began.elapsed().as_secs_f64();
    if reply.is_err() || seconds > 0.25 && name != "watch_room" {
        moot_base::log::command(name, seconds, reply.as_ref().err());
    }
    serde_json::to_value(reply?).map_err(malformed)
}

#[cfg(test)]
mod typescript;
