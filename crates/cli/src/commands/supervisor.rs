//! `moot supervisor` has a person or a larger model decide and audit the jury's items.

use std::path::PathBuf;

use moot_base::{Error, Result};
use moot_engine::juries::supervisor::files::{self, AnswersImport, RequestsExport};
use moot_engine::juries::supervisor::run::{self, SupervisorRunRequest};
use moot_engine::study::Context;

use crate::console::{Console, count};

#[derive(clap::Subcommand)]
pub enum Supervisor {
    /// Write the open requests as JSON Lines, for someone to answer
    Export {
        file: PathBuf,
        /// Also those that have a ruling
        #[arg(long)]
        all: bool,
    },
    /// Read answers to exported requests: all of them, or none if a line is at fault
    Import {
        file: PathBuf,
        /// Whose answers they are [default: you]
        #[arg(long, value_name = "NAME")]
        coder: Option<String>,
    },
    /// Put the open requests to the model that study.yaml names; --yes confirms that texts may go to Anthropic
    Run {
        /// A local model to use instead
        #[arg(long, value_name = "NAME")]
        model: Option<String>,
    },
}

impl Supervisor {
    pub fn run(self, context: &Context, console: &Console) -> Result<()> {
        match self {
            Self::Export { file, all } => {
                let done = files::export(context, RequestsExport { path: file.clone(), overwrite: true, all })?;
                let (decide, audit, file) = (done.decide, done.audit, file.display());
                let requests = count(decide + audit, "request");
                console
                    .result(&done, |_| format!("Wrote {requests} to {file}: {decide} to decide and {audit} to audit."))
            }
            Self::Import { file, coder } => {
                let done = files::import(context, AnswersImport { path: file, supervisor: coder })?;
                console.notes(&done.notes);
                console.result(&done, |done| {
                    let (rulings, open) = (count(done.added, "ruling"), count(done.open, "request"));
                    format!("Imported {rulings} ({} already there). {open} still open.", done.unchanged)
                })
            }
            Self::Run { model } => ask_model(context, console, model),
        }
    }
}

fn ask_model(context: &Context, console: &Console, model: Option<String>) -> Result<()> {
    let plan = run::plan(context, SupervisorRunRequest { model: model.clone(), confirmed: None })?;
    match &plan.question {
        Some(question) if console.has_consent() => console.note(format!("{question} Confirmed by --yes.")),
        Some(question) if !console.confirm(question)? => {
            return Err(Error::new("nothing was sent", "Answer y to send the texts."));
        }
        _ => {}
    }
    let done = run::run(context, SupervisorRunRequest { model, confirmed: Some(plan.confirmation) })?;
    console.notes(&done.failures);
    console.result(&done, |done| {
        let cost = if plan.cost.is_some() { format!(" for ${:.2}", done.spent) } else { String::new() };
        format!("{} ruled on {}{cost}. {} still open.", plan.model, count(done.ruled, "request"), done.open)
    })?;
    super::jury::check_finished(done.finished)
}
