//! The part of a run that labels the items outside the sample.

pub mod forecast;
mod training;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use moot_base::{ProgressUnit, Result};
use moot_core::keys::ItemKey;

use super::decide::{BATCH_WHEN_IDLE, DecisionWriter};
use super::embedder::{Embedder, TEXTS_A_CALL};
use super::plan::{self, JuryPlan};
use super::{ask, route::Shortcuts};
use crate::juries::runner::{RunProgress, Runner};
use crate::study::store::{CorpusRun, CorpusStrategy};
use crate::study::{Context, current::corpus::tally};
use training::TrainingData;

/// The context is sized by this many of the longest items, since the very longest may be too long for any.
const LONGEST_ITEMS: usize = 50;

/// Labels the items outside the sample. The sample must have been decided.
pub(super) fn label(
    context: &Context,
    decisions: &mut DecisionWriter,
    runner: &mut Runner,
    strategy: CorpusStrategy,
    sample_plan: &JuryPlan,
) -> Result<()> {
    let (jury, store) = (decisions.jury, &decisions.jury.study.store);
    let outside = store.items_outside_sample()?;
    if outside.is_empty() {
        return Ok(());
    }
    let sample = TrainingData::read(jury)?;
    let (shortcuts, trainings) = match &jury.embedder {
        Some(embedder) => {
            embed(decisions, runner, embedder, &jury.items)?;
            context.task.advance("Training the apprentice", 0, 0, ProgressUnit::default())?;
            training::train(jury, embedder, &sample)?
        }
        None => (Shortcuts { stops_early: strategy != CorpusStrategy::Full, ..Shortcuts::default() }, vec![]),
    };
    for (variable, training) in jury.snapshot.codebook.variables.iter().zip(&trainings) {
        context.task.note(training.describe(&variable.id));
    }
    if let Some(embedder) = jury.embedder.as_ref().filter(|_| shortcuts.has_apprentice()) {
        embed(decisions, runner, embedder, &outside)?;
    }

    let lacks_embedder = strategy == CorpusStrategy::Apprentice && jury.embedder.is_none();
    let way = if lacks_embedder { CorpusStrategy::Early } else { strategy };
    let (draw, batch) = (store.draw()?.setup_hash, store.begin_batch(Some(runner.key), true)?);
    let corpus_run = |at: usize, tally| {
        let (training, definition) = (trainings.get(at).cloned(), jury.snapshot.current[at].definition);
        CorpusRun { way, draw: draw.clone(), training, tally, batch, definition }
    };
    let voted = || jury.snapshot.variables().map(|(position, _)| position).filter(|position| jury.has_voter(*position));
    let routes = sample.routes(jury, &shortcuts)?;
    runner.write(|| {
        voted().try_for_each(|position| {
            let replays = sample.rows.iter().zip(&routes);
            let replays = replays.map(|(row, route)| route.decide(jury, row.key, &row.record, position).1);
            store.save_replays(jury.snapshot.scope(position), replays)?;
            store.save_corpus_run(jury.snapshot.scope(position), &corpus_run(position, None))
        })
    })?;

    let (to_ask, longest) = decide_without_calls(context, decisions, runner, &shortcuts, &outside)?;
    let plan = plan::of(context, jury, &longest)?;
    let new_notes = plan.model_notes.iter().filter(|note| !sample_plan.notes.contains(note));
    new_notes.for_each(|note| context.task.note(note.clone()));
    if sample_plan.earlier_votes > 0 && !sample_plan.mixes_prompts && !to_ask.is_empty() {
        context.task.note(plan::mixing_note(sample_plan.earlier_votes));
    }
    runner.start_over(plan.longest);
    decisions.ask_about(runner, &shortcuts, &to_ask, None)?;
    let count = |position| Ok((position, tally(store, &jury.snapshot, position, jury.settings.sample.seed)?));
    let tallies = voted().map(count).collect::<Result<Vec<_>>>()?;
    runner.write(|| {
        for (position, tally) in tallies {
            store.save_corpus_run(jury.snapshot.scope(position), &corpus_run(position, Some(tally)))?;
        }
        store.finish_batch()
    })
}

/// Embeds the items that have no embedding yet. An item that cannot be embedded goes to the jury.
fn embed(decisions: &mut DecisionWriter, runner: &mut Runner, embedder: &Embedder, items: &[ItemKey]) -> Result<()> {
    let (model, mut done) = (&embedder.model, 0);
    let missing = decisions.jury.study.store.not_embedded(&embedder.identity, items)?;
    runner.start_over(0);
    runner.spread(
        (&missing, &[&model.digest], TEXTS_A_CALL),
        |study| study,
        |study, runner, items| {
            let failures = embedder.embed(&mut runner.caller, &study.store, items)?;
            if failures.len() < items.len() {
                return runner.track(&model.name, "", None);
            }
            failures.iter().try_for_each(|(id, cause)| runner.track(&model.name, &format!("item {id}"), Some(cause)))
        },
        |runner, items| {
            done += items.len();
            runner.report(RunProgress::even("Embedding", done, missing.len()))
        },
    )?;
    let failed = decisions.jury.study.store.not_embedded(&embedder.identity, &missing)?.len();
    decisions.summary.embedded += missing.len() - failed;
    if failed > 0 {
        let note = format!("{} could not embed {failed} of the items, so the jury has them.", model.name);
        decisions.summary.failures.push(note.into());
    }
    Ok(())
}

/// Decides the items that need no call. Gives the items that are left to ask about, and the longest of them.
fn decide_without_calls(
    context: &Context,
    decisions: &mut DecisionWriter,
    runner: &Runner,
    shortcuts: &Shortcuts,
    items: &[ItemKey],
) -> Result<(Vec<ItemKey>, Vec<ItemKey>)> {
    let (jury, mut to_ask, mut longest) = (decisions.jury, vec![], BinaryHeap::new());
    let step = if shortcuts.has_apprentice() { "The apprentice is labelling" } else { "Looking for stored answers" };
    for (batch, before) in items.chunks(BATCH_WHEN_IDLE).zip((0..).step_by(BATCH_WHEN_IDLE)) {
        context.task.advance(step, before, items.len() as u64, ProgressUnit::default())?;
        let mut idle = vec![];
        jury.study.store.read_consistently(|| {
            for &item in batch {
                let Some(bytes) = ask::is_owed(jury, shortcuts, item)? else {
                    idle.push(item);
                    continue;
                };
                to_ask.push(item);
                longest.push(Reverse((bytes, item)));
                if longest.len() > LONGEST_ITEMS {
                    longest.pop();
                }
            }
            Ok(())
        })?;
        decisions.decide(runner, shortcuts, &idle)?;
    }
    Ok((to_ask, longest.into_iter().map(|Reverse((_, item))| item).collect()))
}
