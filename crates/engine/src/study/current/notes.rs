//! Says which of the jury's results are partial or stale, for every place that shows them.

use std::collections::HashSet;

use moot_base::{Note, Remedy, Result};
use moot_core::jury::FINAL;
use moot_core::problem::{count, listing};

use super::StudySnapshot;
use crate::study::store::Store;

pub fn on_results(store: &Store, snapshot: &StudySnapshot) -> Result<Vec<Note>> {
    let Some(jury) = &snapshot.jury else { return Ok(vec![]) };
    let names = |jury| listing(snapshot.names_of(jury).iter().map(String::as_str));
    let (draw, mut notes) = (store.draw()?, vec![]);
    if let Some(waiting) = &snapshot.waiting_jury {
        let (until, remedy) = match waiting.is_finished {
            true => ("has labelled the corpus too, or you choose it", Remedy::AdoptJury),
            false => ("has finished its run", Remedy::RunJury),
        };
        let (jury, waiting) = (names(jury), names(waiting));
        let waiting = if waiting == jury { "the same with other settings or weights".into() } else { waiting };
        let text = format!("These are the decisions of {jury}. They stand until the later jury, {waiting}, {until}.");
        notes.push(Note::new(text, remedy));
    }
    let has_corpus = store.item_count()? > draw.size() as u64;
    let (mut older, mut paused, mut restarted) = (vec![], vec![], vec![]);
    for (position, variable) in snapshot.variables() {
        let (scope, id) = (snapshot.scope(position), variable.id.as_str());
        if let stale @ 1.. = store.stale_decisions(scope, false)? {
            let text = format!(
                "\"{id}\" has {} given under earlier wording. They stand until a run asks again.",
                count(stale, "decision")
            );
            let is_on_sample = store.stale_decisions(scope, true)? > 0;
            notes.push(Note::new(text, if is_on_sample { Remedy::KeepVotes(id.into()) } else { Remedy::RunCorpus }));
        }
        let runs = if has_corpus { store.corpus_runs(scope)? } else { vec![] };
        match runs.iter().find(|run| run.tally.is_some()) {
            None => paused.extend(runs.first().map(|_| id)),
            Some(finished) if finished.whole(&draw).is_none() => older.push(id),
            Some(_) => restarted.extend(runs[0].tally.is_none().then_some(id)),
        }
    }
    let states = [
        (
            older,
            "are partial: the items or the sample have changed since that run, and its figures are of the items that it labelled",
        ),
        (paused, "are partial: the run is unfinished, so no figure rests on them"),
        (restarted, "are those of the last run that finished, and a later one is unfinished"),
    ];
    for (ids, state) in states.into_iter().filter(|(ids, _)| !ids.is_empty()) {
        notes.push(Note::new(format!("The corpus labels of {} {state}.", listing(ids)), Remedy::RunCorpus));
    }
    if let corrected @ 1.. = decided_before_correction(store, snapshot, false)? {
        let items = count(corrected, "item");
        let text =
            format!("The jury decided {items} before the text was corrected. That stands until a run asks again.");
        let is_on_sample = decided_before_correction(store, snapshot, true)? > 0;
        notes.push(Note::new(text, if is_on_sample { Remedy::RunJury } else { Remedy::RunCorpus }));
    }
    Ok(notes)
}

/// Tells whether any decision, or any on the sample, was given under an earlier wording of its variable or its text.
pub fn has_stale_decisions(store: &Store, snapshot: &StudySnapshot, only_sample: bool) -> Result<bool> {
    let stale = snapshot.variables().map(|(position, _)| store.stale_decisions(snapshot.scope(position), only_sample));
    Ok(stale.sum::<Result<usize>>()? + decided_before_correction(store, snapshot, only_sample)? > 0)
}

fn decided_before_correction(store: &Store, snapshot: &StudySnapshot, only_sample: bool) -> Result<usize> {
    let Some(jury) = snapshot.coder(FINAL) else { return Ok(0) };
    let (mut stale, mut corrected) = (0, store.corrected_items()?);
    if only_sample && !corrected.is_empty() {
        let sample = HashSet::<_>::from_iter(store.sample()?.into_iter().map(|(item, _)| item));
        corrected.retain(|item| sample.contains(item));
    }
    store.each_item_judged_by(jury.key, &corrected, |_, outcomes| {
        let last = outcomes.iter().rfind(|outcome| outcome.setup_hash.as_deref() == Some(snapshot.setup_hash()));
        stale += usize::from(last.is_some_and(|outcome| outcome.is_stale));
    })?;
    Ok(stale)
}
