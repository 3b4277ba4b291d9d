//! Listing, renaming, merging and removing coders, and changing their kind.

use moot_base::{Error, Remedy, Result};
use moot_core::codebook::same_name;
use moot_core::jury::SOURCES;
use moot_core::keys::CoderKey;
use moot_core::problem::{excerpt, listing};
use moot_core::settings::Settings;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::study::current::ADJUDICATED;
use crate::study::history::{self, ActionOutcome, Change, NewAction, Reach};
use crate::study::store::{CoderKind, CoderOrigin, Store};
use crate::study::{Context, StudyLock};

const LONGEST_NAME: usize = 200;

#[derive(Debug, Serialize, TS)]
pub struct CoderLine {
    #[serde(skip)]
    pub key: CoderKey,
    pub name: String,
    /// It is null for someone who has only other work, such as a supervisor.
    pub kind: Option<CoderKind>,
    pub origin: Option<CoderOrigin>,
    /// The number of their current labels or votes.
    pub labels: u64,
    /// For someone who is no coder of items, the kinds of work that they have.
    pub work: String,
}

impl CoderLine {
    /// Such a model is known to its server by its name, and its votes are tied to its answers.
    fn is_run_by_moot(&self) -> bool {
        (self.kind, self.origin) == (Some(CoderKind::Model), Some(CoderOrigin::Moot))
    }
}

fn everyone(store: &Store) -> Result<Vec<CoderLine>> {
    let coders = store.coders()?.into_iter().filter(|coder| coder.kind != CoderKind::Derived);
    let coders = coders.map(|it| (it.key, it.name, Some(it.kind), Some(it.origin), String::new()));
    let others = store.other_workers()?.into_iter().map(|(key, name, work)| (key, name, None, None, work));
    Ok(coders
        .chain(others)
        .map(|(key, name, kind, origin, work)| CoderLine { key, name, kind, origin, labels: 0, work })
        .collect())
}

pub fn list(context: &Context, (): ()) -> Result<Vec<CoderLine>> {
    let study = context.open_study()?;
    study.store.read_consistently(|| {
        let counts = history::label_counts(&study.store, study.snapshot()?)?;
        let counted = |line: CoderLine| CoderLine { labels: counts.get(&line.key).copied().unwrap_or(0), ..line };
        Ok(everyone(&study.store)?.into_iter().map(counted).collect())
    })
}

pub(super) fn unknown(store: &Store, name: &str) -> Result<Error> {
    let names = listing(everyone(store)?.iter().map(|coder| coder.name.as_str()));
    let hint = if names.is_empty() { "It has none yet.".into() } else { format!("The coders are {names}.") };
    Ok(Error::new(format!("this study has no coder \"{}\"", excerpt(name)), hint))
}

fn find(store: &Store, name: &str) -> Result<CoderLine> {
    let found = everyone(store)?.into_iter().filter(|coder| same_name(&coder.name, name));
    found.min_by_key(|coder| coder.name != name).map_or_else(|| Err(unknown(store, name)?), Ok)
}

#[derive(Debug, Clone, Deserialize, TS)]
#[serde(tag = "repair", rename_all = "snake_case")]
pub enum CoderRepair {
    Rename {
        coder: String,
        name: String,
    },
    Kind {
        coder: String,
        kind: CoderKind,
    },
    /// Where both labelled an item, the label of `into` stands.
    Merge {
        coder: String,
        into: String,
    },
    Remove {
        coder: String,
    },
}

pub fn repair(context: &Context, repair: CoderRepair) -> Result<ActionOutcome> {
    let study = context.open_study()?;
    let _no_import = study.hold(StudyLock::Import)?;
    let reach = if matches!(repair, CoderRepair::Rename { .. }) { Reach::AddsOrRenames } else { Reach::MayRemove };
    let (CoderRepair::Rename { coder, .. }
    | CoderRepair::Kind { coder, .. }
    | CoderRepair::Merge { coder, .. }
    | CoderRepair::Remove { coder }) = &repair;
    context.act(&study, reach, |action| {
        let coder = find(&study.store, coder)?;
        if coder.is_run_by_moot() && !matches!(repair, CoderRepair::Remove { .. }) {
            return Err(run_by_moot(&coder));
        }
        match &repair {
            CoderRepair::Rename { name, .. } => rename(action, &coder, name.trim()),
            CoderRepair::Kind { kind, .. } => change_kind(action, &coder, *kind),
            CoderRepair::Merge { into, .. } => merge(action, &coder, &find(&study.store, into)?),
            CoderRepair::Remove { .. } => {
                action.summary = format!("Removed the coder {}", coder.name);
                action.apply(Change::CoderRemoval { coder: coder.key })?;
                follow_in_settings(action, &coder.name, None)
            }
        }
    })
}

fn run_by_moot(coder: &CoderLine) -> Error {
    let message = format!("{} is a model that Moot ran, and is known by that name", coder.name);
    Error::new(message, "It can only be removed.")
}

fn rename(action: &mut NewAction, coder: &CoderLine, name: &str) -> Result<()> {
    let store = &action.study.store;
    let is_reserved = SOURCES.iter().chain([&ADJUDICATED]).any(|own| same_name(own, name));
    if is_reserved || name.is_empty() || name.contains(char::is_control) || name.chars().count() > LONGEST_NAME {
        let hint = "Choose one line of up to 200 characters that is no name of the jury's.";
        return Err(Error::new(format!("\"{}\" cannot be a coder's name", excerpt(name)), hint));
    }
    if let Some(other) = everyone(store)?.iter().find(|other| other.key != coder.key && same_name(&other.name, name)) {
        let error = Error::new(format!("another coder is named \"{}\"", other.name), "If they are one, merge them.");
        return Err(error.with(Remedy::MergeCoders(coder.name.clone(), other.name.clone())));
    }
    if coder.name == name {
        return Ok(());
    }
    action.summary = format!("Renamed the coder {} to {name}", coder.name);
    store.stage_name(action.key, coder.key, name)?;
    action.apply(Change::Name { coder: coder.key })?;
    follow_in_settings(action, &coder.name, Some(name))
}

fn change_kind(action: &mut NewAction, coder: &CoderLine, after: CoderKind) -> Result<()> {
    let before = coder.kind.filter(|_| coder.origin == Some(CoderOrigin::Imported) && after != CoderKind::Derived);
    let Some(before) = before.or(coder.kind.filter(|kind| *kind == after)) else {
        let message = format!("{} is not a coder whose labels were imported", coder.name);
        return Err(Error::new(message, "Only such a coder can be made a person or a model."));
    };
    if before == after {
        return Ok(());
    }
    action.summary = format!("Made {} {}", coder.name, if after == CoderKind::Human { "a person" } else { "a model" });
    action.notes.push("The reference and the agreement are worked out again, from the same labels.".into());
    action.apply(Change::Kind { coder: coder.key, before, after })?;
    let mut settings = action.settings()?;
    settings.jury.members.retain(|member| after == CoderKind::Model || !same_name(member, &coder.name));
    action.set_settings(&settings).map(drop)
}

fn merge(action: &mut NewAction, from: &CoderLine, into: &CoderLine) -> Result<()> {
    let refusal = match (from.kind, into.kind) {
        _ if into.is_run_by_moot() => Some(run_by_moot(into)),
        _ if from.key == into.key => Some(Error::new("a coder cannot be merged into themselves", "Name two coders.")),
        (Some(a), Some(b)) if a != b => {
            let message = format!("of {} and {}, one is a person and the other a model", from.name, into.name);
            Some(Error::new(message, "Change the kind of one first.").with(Remedy::ChangeKind))
        }
        (Some(_), None) => {
            let hint = format!("Merge {} into {}, and then rename them.", into.name, from.name);
            Some(Error::new(format!("{} is no coder of items", into.name), hint))
        }
        _ => None,
    };
    refusal.map_or(Ok(()), Err)?;
    action.summary = format!("Merged the coder {} into {}", from.name, into.name);
    action.notes.push(format!("Where both labelled an item, the label of {} stands.", into.name).into());
    action.apply(Change::Merge { keys: action.study.store.keys_of(from.key)?, into: into.key })?;
    follow_in_settings(action, &from.name, Some(&into.name))
}

pub(super) fn follow_in_settings(action: &mut NewAction, old: &str, new: Option<&str>) -> Result<()> {
    let mut settings = action.settings()?;
    rename_in(&mut settings, old, new);
    action.set_settings(&settings).map(drop)
}

/// Puts a new name in each place where the settings have the old one, or with none takes it out.
pub(super) fn rename_in(settings: &mut Settings, old: &str, new: Option<&str>) {
    let renamed = |name: String| if same_name(&name, old) { new.map(String::from) } else { Some(name) };
    settings.reference = settings.reference.take().and_then(renamed);
    let families = std::mem::take(&mut settings.families).into_iter();
    settings.families = families.filter_map(|(name, family)| Some((renamed(name)?, family))).collect();
    let members: indexmap::IndexSet<_> =
        std::mem::take(&mut settings.jury.members).into_iter().filter_map(renamed).collect();
    settings.jury.members = members.into_iter().collect();
}
