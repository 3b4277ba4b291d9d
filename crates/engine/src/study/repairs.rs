//! The commands that list the history, take an action back, and mend coders and items.

pub mod coders;
pub mod erase;
pub mod items;

use moot_base::{Error, Remedy, Result};
use moot_core::keys::ActionKey;
use moot_core::problem::listing;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::history::{Action, ActionOutcome, Change, Reach};
use super::{context::Context, folder::StudyLock};

#[derive(Debug, Default, Deserialize, TS)]
pub struct HistoryQuery {
    /// Null starts with the latest action.
    pub before: Option<ActionKey>,
    pub limit: usize,
}

#[derive(Debug, Serialize, TS)]
pub struct ActionLine {
    pub number: ActionKey,
    pub person: String,
    /// Milliseconds since 1970.
    pub at: u64,
    pub summary: String,
    /// What it took out of the results and brought into them.
    pub sentences: Vec<String>,
    pub undone_by: Option<ActionKey>,
    pub can_be_undone: bool,
}

/// Lists the actions, the latest first.
pub fn history(context: &Context, HistoryQuery { before, limit }: HistoryQuery) -> Result<Vec<ActionLine>> {
    let actions: Vec<Action> = context.open_study()?.store.actions(before.unwrap_or(ActionKey::MAX), limit)?;
    let line = |action: Action| ActionLine {
        can_be_undone: action.can_be_undone(),
        sentences: action.effect.sentences(),
        number: action.key,
        person: action.person,
        at: action.at,
        summary: action.summary,
        undone_by: action.undone_by,
    };
    Ok(actions.into_iter().map(line).collect())
}

#[derive(Debug, Clone, Deserialize, TS)]
pub struct UndoRequest {
    /// Null is the latest action.
    pub number: Option<ActionKey>,
    /// Whether to go on if later work rests on it.
    pub with_later: bool,
}

#[derive(Debug, Serialize, TS)]
pub struct Undone {
    #[serde(flatten)]
    pub outcome: ActionOutcome,
    /// The later work that is taken back with it.
    pub later: Vec<String>,
}

pub fn undo(context: &Context, UndoRequest { number, with_later }: UndoRequest) -> Result<Undone> {
    let study = context.open_study()?;
    let _no_import = study.hold(StudyLock::Import)?;
    let with_later = with_later || context.is_preview;
    let (later, outcome) = context.record(&study, Reach::MayRemove, |action| action.undo(number, with_later))?;
    Ok(Undone { outcome, later })
}

/// Lets the jury that ran last take the place of an earlier one that labelled more.
pub fn adopt_jury(context: &Context, (): ()) -> Result<ActionOutcome> {
    let study = context.open_study()?;
    context.act(&study, Reach::MayRemove, |action| {
        let snapshot = study.snapshot()?;
        let none = || Error::new("no later jury has decisions waiting", "Run it first.").with(Remedy::RunJury);
        let jury = snapshot.waiting_jury.as_ref().ok_or_else(none)?;
        let names = snapshot.names_of(jury);
        action.summary = format!("Chose the decisions of {}", listing(names.iter().map(String::as_str)));
        action.apply(Change::Adoption { batch: jury.batch })
    })
}
