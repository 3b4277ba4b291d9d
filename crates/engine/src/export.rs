//! What a study holds, as tables.

pub(crate) mod formula;
mod people;
mod sheet;

use std::collections::HashMap;
use std::io::Write;
use std::path::PathBuf;

use moot_core::codebook::{Variable, same_name};
use moot_core::evidence::Evidence;
use moot_core::jury::{Ballot, FINAL, rules};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use ts_rs::TS;

pub use sheet::Format;

use crate::error::AtPath;
use crate::record::Lens;
use crate::sample::{self, Stratifier};
use crate::store::{Item, Judgement};
use crate::study::{self, Study};
use crate::task::Unit;
use crate::thinkaloud::scribe::Scribe;
use crate::{Code, Context, Error, Result, files};
use sheet::Sheet;

const EVIDENCE_COLUMNS: [&str; 4] = ["evidence", "evidence_in_text", "evidence_start", "evidence_end"];

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Contents {
    Items,
    Labels,
    Decisions,
    Thinkaloud,
    Notes,
}

#[derive(Debug, Deserialize, TS)]
pub struct Export {
    pub contents: Contents,
    pub format: Format,
    pub path: PathBuf,
    pub overwrite: bool,
}

#[derive(Debug, Serialize, TS)]
pub struct Exported {
    pub rows: u64,
    pub notes: Vec<String>,
}

pub fn to_file(context: &Context, Export { contents, format, path, overwrite }: Export) -> Result<Exported> {
    let path = files::expand(&path);
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if [study::DATABASE, study::CODEBOOK, study::SETTINGS].iter().any(|own| name.starts_with(own)) {
        return Err(Error::new(format!("{name} is the name of a study's own file"), "Export under another name."));
    }
    if path.exists() && !overwrite {
        return Err(Error::new(format!("{} exists", path.display()), "Replace it, or choose another name.")
            .with_code(Code::Exists));
    }
    match path.metadata() {
        // A device or a pipe is written to, not replaced.
        Ok(found) if !found.is_file() => {
            write(context, contents, format, &mut std::fs::File::create(&path).at_path(&path)?)
        }
        _ => files::replace(&path, |out| write(context, contents, format, out)),
    }
}

pub fn write(context: &Context, contents: Contents, format: Format, out: &mut dyn Write) -> Result<Exported> {
    let study = context.open_study()?;
    let exporter = Exporter { context, study: &study, format };
    if contents == Contents::Items {
        return Ok(Exported { rows: exporter.items(out)?, notes: vec![] });
    }
    if let Some(scribe) = Scribe::if_behind(context, &study).ok().flatten().filter(|_| contents != Contents::Decisions)
    {
        scribe.catch_up(&context.task, drop)?.problems.into_iter().for_each(|problem| context.task.note(problem));
    }
    study.store.snapshot(|| {
        let lens = Lens::new(&study.store, study.codebook()?)?;
        let mut outdated = 0;
        let rows = match contents {
            Contents::Labels => exporter.labels(&lens, out, &mut outdated)?,
            Contents::Thinkaloud => exporter.thinkaloud(&lens, out)?,
            Contents::Notes => exporter.notes(out)?,
            _ => exporter.decisions(&lens, out)?,
        };
        let mut notes = Vec::from_iter(study.backlog_note()?);
        if outdated > 0 {
            notes.push(format!("{outdated} labels made under an earlier wording of their variable are left out."));
        }
        if contents == Contents::Decisions {
            let sample = study.store.draw()?.size();
            for (position, Variable { id, .. }) in lens.variables() {
                let decided = study.store.decided_sample_items(lens.scope(position))?;
                let note =
                    format!("\"{id}\" is decided on {decided} of {sample} sample items. Run the jury for the rest.");
                notes.extend((decided < sample).then_some(note));
            }
        }
        Ok(Exported { rows, notes })
    })
}

struct Exporter<'a> {
    context: &'a Context<'a>,
    study: &'a Study,
    format: Format,
}

impl Exporter<'_> {
    fn each_item<'n>(
        &self,
        out: &mut dyn Write,
        columns: impl IntoIterator<Item = &'n str>,
        mut add_rows: impl FnMut(&mut Sheet, Item) -> Result<()>,
    ) -> Result<u64> {
        let mut sheet = Sheet::new(out, self.format, columns.into_iter().map(String::from).collect())?;
        let (mut done, total) = (0, self.study.store.item_count()?);
        self.study.store.each_item(|item| {
            if done % 1024 == 0 {
                self.context.task.advance("Exporting", done, total, Unit::Items)?;
            }
            done += 1;
            add_rows(&mut sheet, item)
        })?;
        sheet.finish()
    }

    fn items(&self, out: &mut dyn Write) -> Result<u64> {
        const OWN: [&str; 4] = ["id", "text", "in_sample", "sample_chance"];
        let (store, settings) = (&self.study.store, self.study.settings()?.sample);
        let strata = sample::refresh(store, &settings)?.strata;
        let chances: HashMap<_, _> = strata.iter().map(|s| ((s.late_import, s.value.clone()), s.chance())).collect();
        let (stratifier, metadata) = (Stratifier::new(store, &settings)?, store.metadata_columns()?);
        let unclashed = |name: &String| {
            if OWN.iter().any(|own| same_name(own, name)) { format!("imported_{name}") } else { name.clone() }
        };
        let names: Vec<String> = metadata.iter().map(unclashed).collect();
        self.each_item(out, OWN.into_iter().chain(names.iter().map(String::as_str)), |sheet, mut item| {
            let chance = chances.get(&stratifier.stratum(item.import, Some(&item.metadata)));
            let mut cells = vec![item.id.into(), item.text.into(), item.in_sample.into(), json!(chance)];
            cells.extend(metadata.iter().map(|name| item.metadata.get_mut(name).map_or(Json::Null, Json::take)));
            sheet.add(&cells)
        })
    }

    fn labels(&self, lens: &Lens, out: &mut dyn Write, outdated: &mut usize) -> Result<u64> {
        let columns = ["item", "variable", "coder", "value"].into_iter().chain(EVIDENCE_COLUMNS);
        self.each_item(out, columns.chain(["blind", "kind", "probabilities"]), |sheet, item| {
            let record = lens.record(&self.study.store, item.key)?;
            *outdated += record.outdated().count();
            let mut judgements: Vec<_> = record.current().collect();
            judgements.sort_by_key(|(position, judgement)| (*position, judgement.coder, !judgement.blind));
            for (position, judgement) in judgements {
                let (coder, Some(ballot)) = (&lens.coders[&judgement.coder], judgement.ballot()) else { continue };
                let vote = record.get(position, coder.key, true).and_then(Judgement::ballot);
                let variable = &lens.codebook.variables[position];
                let deliberated = !judgement.blind && lens.is_of_a_jury(judgement);
                let ballot = match vote.filter(|_| deliberated) {
                    Some(vote) if !rules::replaces(variable, vote, ballot) => vote,
                    _ => ballot,
                };
                let mut cells = vec![json!(item.id), json!(variable.id), json!(coder.name), json!(ballot.value)];
                cells.extend(evidence_cells(Some(ballot), &item.text));
                cells.extend([json!(judgement.blind), json!(coder.kind), json!(judgement.probabilities)]);
                sheet.add(&cells)?;
            }
            Ok(())
        })
    }

    fn decisions(&self, lens: &Lens, out: &mut dyn Write) -> Result<u64> {
        let columns = ["item", "variable", "value", "stage", "flipped"].into_iter().chain(EVIDENCE_COLUMNS);
        self.each_item(out, columns.chain(["failed_votes", "text"]), |sheet, item| {
            let record = lens.record(&self.study.store, item.key)?;
            for (position, variable) in lens.variables() {
                let Some(judgement) = lens.coder(FINAL).and_then(|jury| record.get(position, jury.key, true)) else {
                    continue;
                };
                let Some(decision) = self.study.store.decision(lens.scope(position), item.key)? else { continue };
                let mut cells = vec![
                    json!(item.id),
                    json!(variable.id),
                    json!(decision.value),
                    json!(decision.stage),
                    json!(decision.flipped),
                ];
                cells.extend(evidence_cells(judgement.ballot(), &item.text));
                cells.extend([json!(decision.failed_votes), json!(item.text)]);
                sheet.add(&cells)?;
            }
            Ok(())
        })
    }
}

fn evidence_cells(ballot: Option<&Ballot>, text: &str) -> [Json; 4] {
    let evidence = ballot.map_or(&Evidence::Absent, |ballot| &ballot.evidence);
    let (words, span) = (evidence.words(text), evidence.span());
    [
        json!(words),
        json!((*evidence != Evidence::NotAsked).then_some(span.is_some())),
        json!(span.map(|span| span.start)),
        json!(span.map(|span| span.end)),
    ]
}
