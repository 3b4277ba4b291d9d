//! The changes that actions are made of, and how each is made and taken back.

use moot_base::{Error, Result};
use moot_core::keys::{ActionKey, BatchKey, CoderKey, FileVersionKey, ImportKey, ItemKey, VariableKey};
use serde::{Deserialize, Serialize};

use super::{NewAction, files};
use crate::study::store::{CoderKind, StudyFile};

/// A change holds keys alone, so that an erasure leaves no name or text in it.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "change", rename_all = "snake_case")]
pub(crate) enum Change {
    Import {
        import: ImportKey,
        updates: bool,
    },
    /// A pack of labels, recordings, or a file of rulings.
    Batch {
        batch: BatchKey,
    },
    /// `parts` names what differs between the two versions.
    File {
        file: StudyFile,
        before: FileVersionKey,
        after: FileVersionKey,
        parts: Vec<String>,
    },
    /// An answer to whether labels still hold. Its rows count for as long as the action is not undone.
    Carryover {
        variable: VariableKey,
    },
    /// A change of jury, on which every run after this batch rests.
    Jury {
        after: BatchKey,
    },
    /// A change to what members voted, on which the runs after this batch rest. With an import, only those do whose
    /// jury has a coder of that import.
    Votes {
        after: BatchKey,
        import: Option<ImportKey>,
    },
    Adoption {
        batch: BatchKey,
    },
    Assignments,
    Name {
        coder: CoderKey,
    },
    Kind {
        coder: CoderKey,
        before: CoderKind,
        after: CoderKind,
    },
    /// `keys` holds the merged coder, and then those who had been merged into them.
    Merge {
        keys: Vec<CoderKey>,
        into: CoderKey,
    },
    CoderRemoval {
        coder: CoderKey,
    },
    ItemRemoval {
        items: Vec<ItemKey>,
    },
    Problems {
        items: Vec<ItemKey>,
        are_problems: bool,
    },
    /// The actions that were undone, or with false brought back, in order.
    Undo {
        actions: Vec<(ActionKey, bool)>,
    },
    Erasure {
        coders: Vec<CoderKey>,
    },
}

impl Change {
    /// Makes the change that belongs to the action `of`, or takes it back.
    pub(super) fn apply(&self, now: &mut NewAction, of: ActionKey, forward: bool) -> Result<()> {
        let (store, by) = (&now.study.store, forward.then_some(of));
        match *self {
            Self::Import { import, .. } => store.set_import_undone(import, of, !forward),
            Self::Batch { .. } | Self::Jury { .. } | Self::Votes { .. } if forward => store.show_batches(of),
            Self::Batch { batch } => store.hide_batch(batch, of),
            Self::Jury { after } => store.hide_runs_after(after, None, of),
            Self::Votes { after, import } => store.hide_runs_after(after, import, of),
            Self::File { file, before, after, .. } if forward => files::repeat_edit(now.study, file, [before, after]),
            Self::File { file, before, after, .. } => files::repeat_edit(now.study, file, [after, before]),
            Self::Adoption { batch } => store.set_adopted(batch, forward),
            Self::Assignments => store.swap_assignments(of, now.key),
            Self::Name { coder } => {
                free_name(now, &store.staged_name(of, coder)?, coder)?;
                store.swap_name(of, coder)
            }
            Self::Kind { coder, before, after } => store.set_kind(coder, if forward { after } else { before }),
            Self::Merge { ref keys, into } if forward => store.set_merged(keys, into, by),
            Self::Merge { ref keys, .. } => {
                free_name(now, &store.own_name(keys[0])?, keys[0])?;
                store.set_merged(keys, keys[0], None)
            }
            Self::CoderRemoval { coder } => {
                free_name(now, &store.own_name(coder)?, coder)?;
                store.set_removed(coder, by)
            }
            Self::ItemRemoval { ref items } => store.set_items_removed(items, of, forward),
            Self::Problems { ref items, are_problems } => store.set_problems(items, are_problems == forward),
            Self::Carryover { .. } | Self::Undo { .. } | Self::Erasure { .. } => Ok(()),
        }
    }

    /// Names what the change sets, as paths. A later change rests on it if one's path starts with the other's.
    pub(super) fn parts(&self) -> Vec<String> {
        match self {
            Self::File { parts, .. } => parts.clone(),
            Self::Carryover { variable } => vec![format!("codebook/{variable}/")],
            Self::Import { updates: true, .. } => vec!["updates/".into()],
            Self::Jury { .. } | Self::Adoption { .. } => vec!["jury/".into()],
            Self::Assignments => vec!["assignments/".into()],
            Self::Name { coder } => vec![format!("coder/{coder}/name/")],
            Self::Kind { coder, .. } => vec![format!("coder/{coder}/kind/")],
            Self::Merge { keys, into } => vec![format!("coder/{}/", keys[0]), format!("coder/{into}/merges/")],
            Self::CoderRemoval { coder } => vec![format!("coder/{coder}/")],
            Self::Erasure { coders } => coders.iter().map(|coder| format!("coder/{coder}/")).collect(),
            Self::Problems { .. } => vec!["problems/".into()],
            Self::Import { .. }
            | Self::Batch { .. }
            | Self::Votes { .. }
            | Self::ItemRemoval { .. }
            | Self::Undo { .. } => vec![],
        }
    }
}

/// Lets a coder take a name. Whoever has it and has no work in the study is taken for the same person.
fn free_name(now: &NewAction, name: &str, coder: CoderKey) -> Result<()> {
    let store = &now.study.store;
    let Some(holder) = store.find_name(name)?.filter(|holder| *holder != coder) else { return Ok(()) };
    let is_coder = store.coders()?.iter().any(|other| other.key == holder);
    if is_coder || store.other_workers()?.iter().any(|(other, ..)| *other == holder) {
        let hint = "If they are one person, merge the two. If not, rename the other first.";
        return Err(Error::new(format!("another coder is named \"{name}\""), hint));
    }
    store.set_merged(&store.keys_of(holder)?, coder, Some(now.key))
}
