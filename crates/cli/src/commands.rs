//! The subcommands. Each turns its arguments into a call to the engine, and the reply into words.

mod agreement;
mod archive;
mod backup;
mod codebook;
mod coders;
mod completions;
mod demo;
mod doctor;
mod erase;
mod export;
mod history;
mod import;
mod init;
mod items;
mod jury;
mod models;
mod pack;
mod phrase;
mod privacy;
mod report;
mod restore;
mod rooms;
mod serve;
mod status;
mod supervisor;
mod team;
mod traces;
mod transcribe;

use moot_base::{Error, Result};
use moot_engine::people::PeopleContext;

use crate::console::Console;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make the bundled example study and run its jury on small models
    Demo(demo::Demo),
    /// Check Ollama, models, memory, microphone, speech model and study, and say how to mend each
    Doctor,
    /// List and add models, or gather them for a machine with no network
    #[command(subcommand)]
    Models(models::Models),
    /// Make a new study
    Init(init::Init),
    /// Bring items, labels, recordings or reasoning traces into the study
    #[command(subcommand)]
    Import(import::Import),
    /// Say where the study stands, and what to do next
    Status,
    /// Rename categories, or say whether labels still hold after an edit
    #[command(subcommand)]
    Codebook(codebook::Codebook),
    /// List, rename, merge or remove coders
    #[command(subcommand)]
    Coders(coders::Coders),
    /// Remove items
    #[command(subcommand)]
    Items(items::Items),
    /// List what was done to the study, by whom and when
    History(history::History),
    /// Take back the latest action, or any one in the history
    Undo(history::Undo),
    /// Plan or run the jury
    #[command(subcommand)]
    Jury(jury::Jury),
    /// Have a person or a larger model decide where the jury could not, and audit where it agreed
    #[command(subcommand)]
    Supervisor(supervisor::Supervisor),
    /// Judge, score and retry reasoning traces
    #[command(subcommand)]
    Traces(traces::Traces),
    /// Serve rooms and labelling to browsers
    Serve(serve::Serve),
    /// List the study's rooms, or sum one up
    Rooms(rooms::Rooms),
    /// Assign items to coders, and follow their progress
    #[command(subcommand)]
    Team(team::Team),
    /// Send items to a coder who works offline, and take their labels back
    #[command(subcommand)]
    Pack(pack::Pack),
    /// Say whether the labels can be trusted, which source is best and what to fix
    Report(report::Report),
    /// Measure agreement among the coders in a table of labels; needs no study
    Agreement(agreement::Agreement),
    /// Write items, labels, decisions, predictions, transcripts, notes, traces or room events as a table, or an archive for a journal
    Export(export::Export),
    /// Copy the study with its audio, even while it is in use
    Backup(backup::Backup),
    /// Go back to an automatic snapshot of the study; the file that it replaces is kept
    Restore(restore::Restore),
    /// Write down recordings word for word; needs no study
    Transcribe(transcribe::Transcribe),
    /// Erase for good a coder's recordings, some items, or all of a coder
    Erase(erase::Erase),
    /// Show which label some spoken words would confirm; needs no study
    Phrase(phrase::Phrase),
    /// Show or change where texts may be sent
    Privacy(privacy::Privacy),
    /// Print the script that completes moot's commands in a shell
    Completions(completions::Completions),
}

impl Command {
    /// Tells whether the command's whole work is one action of the history, which can be tried without being kept.
    fn has_dry_run(&self) -> bool {
        match self {
            Self::Import(import) => !matches!(import, import::Import::Audio(_)),
            Self::Jury(jury) => !matches!(jury, jury::Jury::Run(_)),

            other => matches!(
                other,
                Self::Codebook(_) | Self::Coders(_) | Self::Items(_) | Self::Undo(_) | Self::Erase(_) | Self::Team(_)
            ),
        }
    }

    pub fn run(self, context: PeopleContext, console: &Console) -> Result<()> {
        if context.is_preview && !self.has_dry_run() {
            let hint = "Nothing was changed. To see what a run would do, use `moot jury plan`.";
            return Err(Error::new("this command has no dry run", hint));
        }
        match self {
            Self::Demo(command) => command.run(context.base, console),
            Self::Doctor => doctor::run(&context, console),
            Self::Models(command) => command.run(&context, console),
            Self::Init(command) => command.run(context.base, console),
            Self::Import(command) => command.run(&context, console),
            Self::Status => status::run(&context, console),
            Self::Codebook(command) => command.run(&context, console),
            Self::Coders(command) => command.run(&context, console),
            Self::Items(command) => command.run(&context, console),
            Self::History(command) => command.run(&context, console),
            Self::Undo(command) => command.run(&context, console),
            Self::Jury(command) => command.run(&context, console),
            Self::Supervisor(command) => command.run(&context, console),
            Self::Traces(command) => command.run(&context, console),
            Self::Serve(command) => command.run(&context, console),
            Self::Rooms(command) => command.run(&context, console),
            Self::Team(command) => command.run(&context, console),
            Self::Pack(command) => command.run(&context, console),
            Self::Report(command) => command.run(&context, console),
            Self::Agreement(command) => command.run(&context, console),
            Self::Export(command) => command.run(&context, console),
            Self::Backup(command) => command.run(&context, console),
            Self::Restore(command) => command.run(&context, console),
            Self::Transcribe(command) => command.run(&context, console),
            Self::Erase(command) => command.run(&context, console),
            Self::Phrase(command) => command.run(console),
            Self::Privacy(command) => command.run(&context, console),
            Self::Completions(command) => command.run(),
        }
    }
}

/// Reads an argument of the form `NAME=VALUE`.
fn pair(written: &str) -> Result<(String, String), &'static str> {
    let (name, value) = written.split_once('=').ok_or("it needs an = between its two parts")?;
    Ok((name.into(), value.into()))
}
