//! The study's history. Each change to its items, coders, codebook, settings or assignments is one action, which says
//! what it takes out of the results and can be undone.

pub mod carryover;
mod change;
pub mod codebook;
pub mod effect;
mod files;
pub mod hand_edits;
mod holdings;
pub mod settings;
pub mod undo;

use moot_base::{Note, Result};
use moot_core::{keys::ActionKey, problem::count};
use serde::Serialize;
use ts_rs::TS;

pub(crate) use change::Change;
use effect::Effect;
use holdings::Holdings;
pub(crate) use holdings::label_counts;

use super::folder::Study;
use super::store::{ActionRow, LastKeys, Store, StudyFile};
use super::{current::StudySnapshot, current::notes, sample};

pub(crate) type Action = ActionRow<Vec<Change>, Effect>;

/// Who acts, and whether they only want to know what would happen.
pub(crate) struct Author {
    pub person: String,
    pub is_preview: bool,
}

/// Whether an action can take anything out of the results. Counting reads every label, so it is done only if it can.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reach {
    AddsOrRenames,
    MayRemove,
}

/// An action while it is being made, inside its write.
pub(crate) struct NewAction<'a> {
    pub study: &'a Study,
    pub key: ActionKey,
    pub summary: String,
    pub notes: Vec<Note>,
    changes: Vec<Change>,
    before: Option<Holdings>,
    effect: Effect,
}

/// What an action did, or in a preview what it would do.
#[derive(Debug, Default, Serialize, TS)]
pub struct ActionOutcome {
    /// Its number in the history. It is null in a preview, and where there was nothing to change.
    pub action: Option<ActionKey>,
    pub summary: String,
    pub effect: Effect,
    /// The effect in sentences, which are none if nothing leaves the results or comes into them.
    pub sentences: Vec<String>,
    pub notes: Vec<Note>,
}

/// The results before a run that may replace them.
pub(crate) struct ResultsBefore(Holdings);

impl ResultsBefore {
    /// Gives nothing for a run of the jury whose decisions stand, under the wording that they were made under.
    pub fn of_run(store: &Store, setup_hash: &str) -> Result<Option<Self>> {
        let snapshot = StudySnapshot::read(store)?;

        let may_replace = snapshot.jury.is_some()
            && (snapshot.setup_hash() != setup_hash || notes::has_stale_decisions(store, &snapshot, false)?);
        may_replace.then(|| Holdings::read(store).map(Self)).transpose()
    }

    pub fn warning(&self) -> Option<Note> {
        let reviewed = count(self.0.rulings(), "reviewed decision");
        let text =
            format!("The study has {reviewed}. Where this run puts another in its place, the ruling or audit lapses.");
        (self.0.rulings() > 0).then(|| text.into())
    }

    /// Says what the run has taken out of the results.
    pub fn replaced(self, store: &Store) -> Result<Option<Note>> {
        let (Effect { leaving, .. }, _) = holdings::compare(store, &self.0, &Holdings::read(store)?, None)?;
        Ok((!leaving.is_empty()).then(|| format!("This run has replaced {}.", effect::describe(&leaving)).into()))
    }
}

impl NewAction<'_> {
    /// Makes a change as part of this action.
    pub fn apply(&mut self, change: Change) -> Result<()> {
        change.apply(self, self.key, true)?;
        self.note_change(change);
        Ok(())
    }

    /// Adds a change that the caller makes by itself.
    pub fn note_change(&mut self, change: Change) {
        self.changes.push(change);
    }

    /// Counts the effect so far, and gives the part of it that is later than `since`. An action counts only once.
    pub fn measure(&mut self, since: Option<LastKeys>) -> Result<Effect> {
        let (store, Some(before)) = (&self.study.store, self.before.take()) else { return Ok(Effect::default()) };
        // If no sample can be drawn, the overview says why.
        _ = sample::refresh(store, &store.parsed_file::<moot_core::settings::Settings>(StudyFile::Settings)?.sample);
        let later;
        (self.effect, later) = holdings::compare(store, &before, &Holdings::read(store)?, since)?;
        Ok(later)
    }
}

/// Does `work` as one action, whole or not at all. A preview does the same work and keeps none of it, so its counts
/// are those of the real thing. Work that changes nothing leaves no action.
pub(crate) fn record<T>(
    study: &Study,
    author: &Author,
    reach: Reach,
    work: impl FnOnce(&mut NewAction) -> Result<T>,
) -> Result<(T, ActionOutcome)> {
    let store = &study.store;
    store.begin()?;
    let done = (|| {
        let before = (reach == Reach::MayRemove).then(|| Holdings::read(store)).transpose()?;
        let (key, (summary, notes, changes, effect)) = (store.begin_action(&author.person)?, Default::default());
        let mut action = NewAction { study, key, summary, notes, changes, before, effect };
        let reply = work(&mut action)?;
        let is_kept = !action.changes.is_empty() && !author.is_preview;
        if !action.changes.is_empty() {
            action.measure(None)?;
        }
        let NewAction { summary, notes, changes, effect, .. } = action;
        store.end_action(key, &summary, &changes, &effect)?;
        Ok((
            reply,
            ActionOutcome { action: is_kept.then_some(key), summary, sentences: effect.sentences(), effect, notes },
        ))
    })();
    match done {
        Ok((_, ActionOutcome { action: None, .. })) => store.roll_back().and(done),
        done => store.end(done).and_then(|done| files::write_pending(study).map(|()| done)),
    }
}
