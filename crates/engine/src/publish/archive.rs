//! Builds an archive for a journal. An archive is itself a study, built afresh from what `store/archive.sql` names,
//! so the same code gives its report and no page of its database ever held anything else.

pub(crate) mod anonymiser;
mod documents;
mod names;
mod sql_functions;

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use moot_base::{AtPath, Error, ProgressUnit, Result, files};
use moot_core::codebook::{Codebook, same_name};
use moot_core::jury::Ballot;
use moot_core::jury::calibrated::stand_in_ticket;
use moot_core::jury::supervision::{Remarks, ReviewTask};
use moot_core::keys::ItemKey;
use moot_core::problem::count;
use moot_core::settings::Settings;
use moot_core::yaml;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use ts_rs::TS;

pub use names::Pseudonym;

use crate::results::report::layout::{self, LaidOutReport};
use crate::results::report::{Report, ReportRequest};
use crate::study::current::review_queue::{CurrentRuling, SupervisorQueue, SupervisorRequest};
use crate::study::folder::{self, DATABASE, SETTINGS};
use crate::study::{Context, Study, StudySnapshot, current::DrawPurpose, sample, setup};
use anonymiser::Anonymiser;

pub(super) const NUMBERED: &str = "In place of their ids, the items are numbered in the order of their import.";

/// A part of a study that stays out of an archive unless it is asked for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ArchivePart {
    Texts,
    Ids,
    /// The passages that labels rest on, and supervisors' justifications.
    Evidence,
    /// The values of `text` variables.
    FreeText,
    /// Models' raw answers.
    Answers,
    Transcripts,
    /// The names of people and of imported models, and a study's name that is also its folder's.
    Names,
}

#[derive(Debug, Clone, Default, Deserialize, TS)]
pub struct ArchiveContents {
    pub with: BTreeSet<ArchivePart>,
    /// The metadata columns to keep.
    pub columns: Vec<String>,
    pub report: ReportRequest,
}

#[derive(Debug, Deserialize, TS)]
pub struct ArchiveExport {
    pub contents: ArchiveContents,
    /// A zip file if it ends in `.zip`, and otherwise a new folder.
    pub path: PathBuf,
    pub overwrite: bool,
}

#[derive(Debug, Serialize, TS)]
pub struct Archived {
    pub items: u64,
    /// The real names behind the pseudonyms. They are for the owner alone, and the archive does not hold them.
    pub pseudonyms: Vec<Pseudonym>,
    pub notes: Vec<String>,
}

pub fn export(context: &Context, ArchiveExport { contents, path, overwrite }: ArchiveExport) -> Result<Archived> {
    match path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("zip")) {
        true => folder::create_file(&path, overwrite, |out| write_zip(context, contents, out)),
        false => files::build_folder(&files::expand(&path), |draft| build(context, contents, draft)),
    }
}

pub fn write_zip(context: &Context, contents: ArchiveContents, out: &mut dyn Write) -> Result<Archived> {
    let draft = tempfile::tempdir()?;
    let archived = build(context, contents, draft.path())?;
    let mut zip = zip::ZipWriter::new_stream(out);
    for path in files::within(draft.path())? {
        context.task.advance("Compressing", 0, 0, ProgressUnit::Items)?;
        let (mut file, name) = (File::open(&path).at_path(&path)?, path.strip_prefix(draft.path()).unwrap_or(&path));
        let is_large = file.metadata()?.len() > u64::from(u32::MAX / 2);
        let options = zip::write::SimpleFileOptions::default().unix_permissions(0o600).large_file(is_large);
        zip.start_file_from_path(Path::new("archive").join(name), options).map_err(io::Error::from)?;
        io::copy(&mut file, &mut zip)?;
    }
    zip.finish().map_err(io::Error::from)?.flush()?;
    Ok(archived)
}

fn build(context: &Context, mut contents: ArchiveContents, dir: &Path) -> Result<Archived> {
    let PublicCopy { original, recomputed, anonymiser, mut notes } = copy_study(context, &mut contents, dir)?;
    let inside = Context { study: dir.into(), ..context.clone() };
    documents::write(&inside, &inside.open_study()?, &recomputed, &contents, &anonymiser)?;
    notes.extend(original.report.notes.into_iter().map(|note| note.text));
    Ok(Archived { items: original.report.items, pseudonyms: anonymiser.names.pseudonyms(), notes })
}

/// The outcome of copying a study without its private parts.
pub(super) struct PublicCopy {
    /// The study's own report, which is for its owner alone.
    pub original: LaidOutReport,
    /// The report of the copy, which has the same figures.
    pub recomputed: LaidOutReport,
    pub anonymiser: Arc<Anonymiser>,
    notes: Vec<String>,
}

pub(super) fn copy_study(context: &Context, contents: &mut ArchiveContents, dir: &Path) -> Result<PublicCopy> {
    let (study, step) = (context.open_study()?, |name| context.task.advance(name, 0, 0, ProgressUnit::Items));
    let (store, mut settings, codebook) = (&study.store, study.settings()?, study.codebook()?);
    settings.reference = contents.report.reference.take().or(settings.reference);
    contents.report.by.take_if(|by| !contents.columns.iter().any(|kept| same_name(kept, by)));
    sample::refresh(store, &settings.sample)?;

    let inside = Context { study: dir.into(), ..context.clone() };
    let name = names::study_name(&codebook.name, &study.dir, contents.with.contains(&ArchivePart::Names));
    // Writing the files afresh drops their comments.
    setup::create_with(&inside, &yaml::render(&Codebook { name, ..codebook.clone() }), &Settings::default())?;

    let (original, anonymiser, bound, notes) = store.read_for_archive(&dir.join(DATABASE), || {
        step("Computing the report")?;
        let original =
            layout::run(context, ReportRequest { reference: settings.reference.clone(), ..contents.report.clone() })?;
        let snapshot = StudySnapshot::read(store)?;
        let bound = IdBoundData::read(&study, &snapshot)?;
        let anonymiser = Arc::new(Anonymiser::new(store, &snapshot, &settings, contents, &bound.rulings)?);
        sql_functions::define(store, &anonymiser)?;
        store.fill_archive(|| step("Copying the labels"))?;
        let notes = notes(&study, &snapshot, &anonymiser)?;
        Ok((original, anonymiser, bound, notes))
    })?;
    let settings = anonymiser.settings(&settings);
    files::replace_text(&dir.join(SETTINGS), &yaml::render(&settings))?;
    let archive = inside.open_study()?;
    archive.store.write(|| bound.save_tickets(&archive, &anonymiser))?;
    sample::keep_draw(&archive.store, &archive.snapshot()?, &settings.sample)?;
    archive.store.write(|| bound.save_rulings(&archive, &anonymiser))?;

    step("Computing the report again from what is published")?;
    let recomputed = layout::run(&inside, contents.report.clone())?;
    if !have_same_figures(&original.report, &recomputed.report) {
        let hint =
            "If someone was labelling or a jury was running, try again when they pause. If not, please report it.";
        return Err(Error::new("the published figures would differ from the study's, so nothing was written", hint));
    }
    Ok(PublicCopy { original, recomputed, anonymiser, notes })
}

/// The parts of a study that are tied to its items' ids, and so cannot be copied row by row.
struct IdBoundData {
    /// The drawn items' tickets for cross-validation, in order.
    folds: Vec<(u64, ItemKey)>,
    /// The audited decisions, each as an item and a variable's position. `rulings` has the same keys.
    audited: Vec<(ItemKey, usize)>,
    rulings: Vec<((ItemKey, usize), CurrentRuling)>,
}

impl IdBoundData {
    fn read(study: &Study, snapshot: &StudySnapshot) -> Result<Self> {
        let (store, queue) = (&study.store, SupervisorQueue::new(study, snapshot)?);
        let fold = |(item, _)| Ok((snapshot.ticket(DrawPurpose::Fold, &store.item_id(item)?), item));
        let mut folds: Vec<_> = store.sample()?.into_iter().map(fold).collect::<Result<_>>()?;
        folds.sort();
        let mut rulings = vec![];
        for (&place, request) in &queue.0 {
            rulings.extend(request.ruled(store)?.map(|ruled| (place, ruled)));
        }
        let audited = queue.0.iter().filter(|(_, request)| request.task == ReviewTask::Audit).map(|(&place, _)| place);
        Ok(Self { folds, audited: audited.collect(), rulings })
    }

    /// Stores stand-ins for the tickets. A real ticket is a hash of the id, so these keep only what decides the draw.
    fn save_tickets(&self, archive: &Study, anonymiser: &Anonymiser) -> Result<()> {
        let (store, snapshot, mut tickets) = (&archive.store, archive.snapshot()?, vec![]);
        for (rank, &(ticket, item)) in self.folds.iter().enumerate() {
            tickets.push((DrawPurpose::Fold.name(&store.item_id(item)?), stand_in_ticket(ticket, rank)));
        }
        for &(item, position) in &self.audited {
            let purpose = snapshot.audit(0, position);
            tickets.push((purpose.name(&store.item_id(item)?), 0));
        }
        // An archive of an archive may keep its ids, but their tickets were drawn under the original ids.
        if anonymiser.numbers_items || anonymiser.had_kept_tickets { store.keep_tickets(tickets) } else { Ok(()) }
    }

    fn save_rulings(&self, archive: &Study, anonymiser: &Anonymiser) -> Result<()> {
        let snapshot = archive.snapshot()?;
        let queue = SupervisorQueue::new(archive, &snapshot)?;
        for (&(item, position), request) in queue.0.iter().filter(|(_, request)| request.task == ReviewTask::Decide) {
            archive.store.name_request(snapshot.scope(position), item, &request.id)?;
        }
        for ((item, position), ruled) in self.rulings.iter().cloned() {
            let CurrentRuling { supervisor, family, ballot, remarks, answer } = ruled;
            let Some(request) = SupervisorRequest::on(&archive.store, &snapshot, item, position)? else { continue };
            let justification =
                if anonymiser.shows(ArchivePart::Evidence) { remarks.justification } else { String::new() };
            let ballot = Ballot {
                value: anonymiser.value(snapshot.current[position].definition, ballot.value),
                evidence: anonymiser.evidence(ballot.evidence),
            };
            let ruled = CurrentRuling {
                supervisor: anonymiser.name(&supervisor),
                family,
                ballot,
                remarks: Remarks { justification, none_adequate: remarks.none_adequate },
                answer: answer.filter(|_| anonymiser.shows(ArchivePart::Answers)),
            };
            request.rule(&archive.store, ruled)?;
        }
        Ok(())
    }
}

fn have_same_figures(a: &Report, b: &Report) -> bool {
    fn collect(part: &Json, figures: &mut Vec<f64>) {
        match part {
            Json::Array(parts) => parts.iter().for_each(|part| collect(part, figures)),
            Json::Object(parts) => parts.values().for_each(|part| collect(part, figures)),
            _ => figures.extend(part.as_f64().or(part.as_bool().map(f64::from))),
        }
    }
    let [a, b] = [a, b].map(|report| {
        let mut figures = vec![];
        collect(&serde_json::json!(report), &mut figures);
        figures
    });
    a.len() == b.len() && a.iter().zip(&b).all(|(a, b)| (a - b).abs() <= 1e-9 * a.abs().max(1.0))
}

fn notes(study: &Study, snapshot: &StudySnapshot, anonymiser: &Anonymiser) -> Result<Vec<String>> {
    /// Shorter examples turn up in texts by chance.
    const QUOTATION: usize = 25;
    let (store, mut notes) = (&study.store, vec![]);
    if anonymiser.numbers_items {
        notes.push(NUMBERED.into());
    }
    let categories = snapshot.codebook.variables.iter().flat_map(|variable| &variable.categories);
    let examples = categories.flat_map(|category| &category.examples).map(|example| example.trim());
    let (examples, mut quoted) = (Vec::from_iter(examples.filter(|example| example.len() >= QUOTATION)), 0);
    let may_leak = !anonymiser.shows(ArchivePart::Texts) && !examples.is_empty();
    for (item, _) in store.sample()?.into_iter().filter(|_| may_leak) {
        let text = store.item(item)?.text;
        quoted += usize::from(examples.iter().any(|example| text.contains(example)));
    }
    if quoted > 0 {
        let items = count(quoted, "item");
        notes.push(format!("The codebook's examples quote {items} of the sample, and are in the archive as written."));
    }
    if store.trace_count()? > 0 {
        notes.push("Reasoning traces and their scores are not part of an archive. Export them as traces.".into());
    }
    Ok(notes)
}
