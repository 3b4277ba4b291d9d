//! Which jury's decisions are the study's. A finished result stands until another replaces it.

use std::collections::HashSet;

use moot_base::Result;
use moot_core::keys::{BatchKey, CoderKey};

use super::StudySnapshot;
use crate::study::store::{CoderKind, DecisionScope, JuryBatch, Store};

#[derive(Debug, Clone)]
pub struct CurrentJury {
    pub setup_hash: String,
    pub members: Vec<CoderKey>,
    /// Its latest batch, which is `NONE` for a jury that is about to run.
    pub batch: BatchKey,
    /// Whether it has been through the whole sample.
    pub is_finished: bool,
}

/// Gives the batches whose work no later run of the same jury on the same items has finished.
pub(super) fn unfinished(batches: &[JuryBatch]) -> HashSet<BatchKey> {
    let (mut finished, mut unfinished) = (HashSet::new(), HashSet::new());
    for JuryBatch { key, setup_hash, corpus, finished: is_finished, .. } in batches.iter().rev() {
        if *is_finished {
            finished.insert((setup_hash, corpus));
        } else if !finished.contains(&(setup_hash, corpus)) {
            unfinished.insert(*key);
        }
    }
    unfinished
}

/// Gives the jury whose decisions stand, and any other that has run since. Another jury takes over once it has
/// finished as much: the sample, or the corpus too.
pub(super) fn standing(
    store: &Store,
    snapshot: &StudySnapshot,
    batches: &[JuryBatch],
) -> Result<(Option<CurrentJury>, Option<CurrentJury>)> {
    let has_any = |jury: &CurrentJury, has: &dyn Fn(DecisionScope) -> Result<bool>| {
        let scope = |at| DecisionScope { setup_hash: &jury.setup_hash, ..snapshot.scope(at) };
        (0..snapshot.current.len()).try_fold(false, |found, at| if found { Ok(true) } else { has(scope(at)) })
    };
    let (mut standing, mut waiting, mut decided) = (None::<CurrentJury>, None::<CurrentJury>, 0);
    for batch in batches.iter().filter(|batch| batch.decided > 0) {
        let members = store.seats(batch.run)?;
        let is_model = |key| snapshot.coders.get(key).is_some_and(|coder| coder.kind == CoderKind::Model);
        // A jury is gone once a member is no longer a model, or two have been merged.
        if HashSet::<_>::from_iter(members.iter().filter(|key| is_model(*key))).len() < members.len() {
            continue;
        }
        let same = [&standing, &waiting].into_iter().flatten().find(|jury| jury.setup_hash == batch.setup_hash);
        let is_finished = batch.finished || same.is_some_and(|jury| jury.is_finished);
        let jury = CurrentJury { setup_hash: batch.setup_hash.clone(), members, batch: batch.key, is_finished };
        let takes_over = match &standing {
            Some(earlier) if earlier.setup_hash != jury.setup_hash && !batch.adopted => match batch.finished {
                true => batch.corpus || !has_any(earlier, &|scope| Ok(store.corpus_run(scope)?.is_some()))?,
                false => {
                    !earlier.is_finished && batch.decided >= decided
                        || !has_any(earlier, &|scope| store.has_decisions(scope))?
                }
            },
            _ => true,
        };
        if takes_over {
            (standing, waiting, decided) = (Some(jury), None, decided.max(batch.decided));
        } else {
            waiting = Some(jury);
        }
    }
    Ok((standing, waiting))
}
