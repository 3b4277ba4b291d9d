//! Exports labels, the jury's decisions, and the predictions that a regression needs.

use std::io::Write;

use moot_base::Result;
use moot_core::evidence::Evidence;
use moot_core::jury::{Ballot, CALIBRATED, FINAL, SUPERVISED, rules};
use moot_core::value::Value;
use serde_json::{Value as Json, json};

use super::Exporter;
use crate::labels::derived::DerivedSources;
use crate::labels::judged_items::{self, JudgedItem};
use crate::results::report::{agreement, corpus::FinishedCorpusRun, matrix::LabelMatrix, scores, shares};
use crate::study::current::notes;
use crate::study::current::review_queue::CorpusRequests;
use crate::study::store::{CoderKind, Judgement};
use crate::study::{StudySnapshot, sample::InclusionChances};

const EVIDENCE_COLUMNS: [&str; 4] = ["evidence", "evidence_in_text", "evidence_start", "evidence_end"];

impl Exporter<'_> {
    fn sources<'l>(&self, snapshot: &'l StudySnapshot, sample: &[JudgedItem]) -> Result<DerivedSources<'l>> {
        DerivedSources::as_saved(self.study, snapshot, sample, CorpusRequests::All, |_| true)
    }

    pub(super) fn labels(&self, snapshot: &StudySnapshot, out: &mut dyn Write, outdated: &mut usize) -> Result<u64> {
        let sources = self.sources(snapshot, &judged_items::sample(&self.study.store, snapshot)?)?;
        let columns = ["item", "variable", "coder", "value"].into_iter().chain(EVIDENCE_COLUMNS);
        self.each_item(out, columns.chain(["blind", "kind", "probabilities", "probability"]), |sheet, item| {
            let record = snapshot.record(&self.study.store, item.key)?;
            *outdated += record.outdated().count();
            let mut judgements: Vec<_> = record.current().collect();
            judgements.sort_by_key(|(position, judgement)| (*position, judgement.coder, !judgement.blind));
            for of_variable in judgements.chunk_by(|a, b| a.0 == b.0) {
                let position = of_variable[0].0;
                let variable = &snapshot.codebook.variables[position];
                let mut add = |coder: &str, ballot: &Ballot, last: [Json; 4]| {
                    let first = cells![item.id, variable.id, coder, ballot.value];
                    let cells = [first, evidence_cells(Some(ballot), &item.text), last];
                    sheet.add(cells.as_flattened())
                };
                for (_, judgement) in of_variable {
                    let Some(ballot) = judgement.ballot() else { continue };
                    let coder = &snapshot.coders[&judgement.coder];
                    let vote = record.get(position, coder.key, true).and_then(Judgement::ballot);
                    let deliberated = !judgement.blind && snapshot.is_of_a_jury(judgement);
                    let ballot =
                        vote.filter(|vote| deliberated && !rules::replaces(variable, vote, ballot)).unwrap_or(ballot);
                    add(&coder.name, ballot, cells![judgement.blind, coder.kind, judgement.probabilities, Json::Null])?;
                }
                if let Some(pooled) = sources.calibrated(item.key, position, &record) {
                    let ballot =
                        Ballot { evidence: sources.evidence_for(position, &record, &pooled), value: pooled.value };
                    add(
                        CALIBRATED,
                        &ballot,
                        cells![true, CoderKind::Derived, pooled.probabilities, pooled.probability],
                    )?;
                }
                if let Some(ballot) = sources.supervised(item.key, position, &record).flatten() {
                    add(SUPERVISED, &ballot, cells![true, CoderKind::Derived, Json::Null, Json::Null])?;
                }
            }
            Ok(())
        })
    }

    pub(super) fn decisions(&self, snapshot: &StudySnapshot, out: &mut dyn Write) -> Result<u64> {
        let (store, sample) = (&self.study.store, judged_items::sample(&self.study.store, snapshot)?);
        let (sources, chances) =
            (self.sources(snapshot, &sample)?, InclusionChances::new(store, &self.study.settings()?.sample)?);
        let columns = ["item", "variable", "value", "stage", "flipped"].into_iter().chain(EVIDENCE_COLUMNS);
        let jury = ["failed_votes", "text", "jury_value"];
        let supervision = ["supervisor", "justification", "none_adequate", "audit_value"];
        let columns = columns.chain(jury).chain(supervision).chain(["reference", "sample_chance", "confidence"]);
        let has_stale = notes::has_stale_decisions(store, snapshot, false)?;
        let columns = columns.chain(has_stale.then_some("earlier_wording"));
        self.each_item(out, columns, |sheet, item| {
            let record = snapshot.record(store, item.key)?;
            for (position, variable) in snapshot.variables() {
                let jury = snapshot.coder(FINAL);
                let Some(judgement) = jury.and_then(|jury| record.get(position, jury.key, true)) else { continue };
                let Some(decision) = store.decision(snapshot.scope(position), item.key)? else { continue };
                let (ruling, ruled) = (sources.ruling(item.key, position), sources.rulings.get(&(item.key, position)));
                let ballot = ruling.as_ref().map(|(ballot, _)| ballot).or(judgement.ballot());
                let value = ballot.map(|ballot| &ballot.value);
                let mut cells = Vec::from(cells![item.id, variable.id, value, decision.stage, decision.flipped]);
                cells.extend(evidence_cells(ballot, &item.text));
                cells.extend(cells![decision.failed_votes, item.text, decision.value]);
                cells.extend(cells![
                    ruled.map(|ruled| &ruled.supervisor),
                    ruled.map(|ruled| &ruled.remarks.justification),
                    ruling.as_ref().map(|(_, ruled)| ruled.remarks.none_adequate),
                    ruled.filter(|_| ruling.is_none()).map(|ruled| &ruled.ballot.value),
                ]);
                let reference = reference_cell(&sources.references[position].truth(&record), item.in_sample);
                cells.extend(cells![reference, chances.of(&item), decision.confidence]);
                cells.extend(has_stale.then(|| json!(judgement.is_stale)));
                sheet.add(&cells)?;
            }
            Ok(())
        })
    }

    /// Writes one labeller's label for each item, beside the reference's where the item was drawn.
    pub(super) fn predictions(&self, snapshot: &StudySnapshot, out: &mut dyn Write) -> Result<u64> {
        let (store, settings) = (&self.study.store, self.study.settings()?);
        let mut rows = judged_items::sample(store, snapshot)?;
        let (drawn, sources, corpus) = (rows.len(), self.sources(snapshot, &rows)?, store.item_count()?);
        rows.extend(judged_items::others(store, snapshot, &rows)?);
        let matrix = |(position, _)| LabelMatrix::new(snapshot, &sources, &settings, &[], position, (&rows, drawn));
        let matrices = Vec::from_iter(snapshot.variables().map(matrix));
        let mut models = vec![];
        for matrix in &matrices {
            let headline = scores::of(matrix, None);
            let preferred = [Some(CALIBRATED), Some(FINAL), headline.best.as_deref()];
            let fallback = || preferred.into_iter().find_map(|name| matrix.column(name?));
            let run = FinishedCorpusRun::read(matrix, store)?.map(|run| run.batch);
            let jury = matrix.column(FINAL).filter(|_| run.is_some());
            let labeller = jury.or_else(|| Some(shares::labeller(matrix, &headline, corpus)?.0)).or_else(fallback);
            models.push((labeller, run, agreement::latent(matrix).ok()));
        }

        let chances = InclusionChances::new(store, &settings.sample)?;
        let columns = ["item", "variable", "prediction", "probability", "source", "reference", "sample_chance"];
        let columns = columns.into_iter().chain(["dawid_skene", "dawid_skene_probability"]);
        self.each_item(out, columns, |sheet, item| {
            let record = snapshot.record(store, item.key)?;
            for ((position, variable), (labeller, run, latent)) in snapshot.variables().zip(&models) {
                let is_pooled = labeller.is_some_and(|column| column.name == CALIBRATED);
                let pooled = if is_pooled { sources.calibrated(item.key, position, &record) } else { None };
                let value_of = |coder| record.blind_value(position, coder?);
                // A correction needs the sample labelled as the rest was, not by the complete protocol.
                let replay =
                    run.filter(|_| item.in_sample).map(|run| store.replay(snapshot.scope(position), run, item.key));
                let replay = replay.transpose()?.flatten();
                let prediction = match &replay {
                    Some(replay) => replay.value.as_ref(),
                    None => pooled.as_ref().map(|pooled| &pooled.value).or_else(|| value_of((*labeller)?.key)),
                };
                let likeliest = latent.as_ref().and_then(|(latent, coders)| {
                    latent.label(&Vec::from_iter(coders.iter().map(|coder| value_of(coder.key))))
                });
                let reference = reference_cell(&sources.references[position].truth(&record), item.in_sample);
                if prediction.is_some() || likeliest.is_some() || !reference.is_null() {
                    let probability = pooled.as_ref().map(|pooled| pooled.probability);
                    let source = prediction.and(labeller.map(|column| column.name));
                    let mut cells = Vec::from(cells![item.id, variable.id, prediction, probability, source]);
                    let (likeliest, certainty) = likeliest.unzip();
                    cells.extend(cells![reference, chances.of(&item), likeliest, certainty]);
                    sheet.add(&cells)?;
                }
            }
            Ok(())
        })
    }
}

/// Gives the reference label, or an empty cell outside the random sample and where people split.
fn reference_cell(truth: &[Value], in_sample: bool) -> Json {
    match truth {
        [label] if in_sample => json!(label),
        _ => Json::Null,
    }
}

fn evidence_cells(ballot: Option<&Ballot>, text: &str) -> [Json; 4] {
    let evidence = ballot.map_or(&Evidence::Absent, |ballot| &ballot.evidence);
    let (words, span) = (evidence.words(text), evidence.span());
    let in_text = (*evidence != Evidence::NotAsked).then_some(span.is_some());
    cells![words, in_text, span.map(|span| span.start), span.map(|span| span.end)]
}
