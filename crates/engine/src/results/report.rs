//! Computes the report, which says whether the labels can be trusted, which source is best and what to fix.
//! Every form of the report is made from this one computation.

pub mod agreement;
pub mod confusions;
pub mod corpus;
pub mod layout;
pub(crate) mod matrix;
mod methods;
pub mod process;
pub mod revision;
pub mod scores;
pub mod shares;
mod summary;

use std::collections::HashMap;

use moot_base::{Error, Note, Remedy, Result};
use moot_core::keys::ItemKey;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::labels::{derived::DerivedSources, judged_items};
use crate::study::current::review_queue::CorpusRequests;
use crate::study::store::{MemberRecord, Usage};
use crate::study::{Context, folder, sample};
use crate::study::{current::notes, history::carryover, repairs::items};
use matrix::LabelMatrix;

#[derive(Debug, Clone, Default, Deserialize, TS)]
pub struct ReportRequest {
    /// The reference coder. Null takes the one in `study.yaml`, or else chooses one.
    pub reference: Option<String>,
    /// The epsilon of the alternative annotator test. Null is 0.2, as for experts.
    pub epsilon: Option<f64>,
    /// A column of the items' metadata, for whose values the corpus shares are given too.
    #[ts(optional)]
    pub by: Option<String>,
    /// Whether to give only what is cheap enough to follow a run with: stages, failures and plain scores.
    pub brief: bool,
}

#[derive(Debug, Serialize, TS)]
pub struct Report {
    pub study: String,
    pub items: u64,
    pub sample: usize,
    pub members: Vec<MemberRecord>,
    /// The usage of all the study's runs together.
    pub usage: Usage,
    /// The same usage, split into votes, deliberation and the supervisor.
    pub usage_by_step: Option<[Usage; 3]>,
    /// The audit of all variables together.
    pub audit: process::Audit,
    pub variables: Vec<VariableReport>,
    pub notes: Vec<Note>,
    /// The ids of the items that figures lead to.
    #[serde(skip)]
    pub ids: HashMap<ItemKey, String>,
}

#[derive(Debug, Serialize, TS)]
pub struct VariableReport {
    pub id: String,
    pub question: String,
    pub summary: Vec<String>,
    #[serde(flatten)]
    pub headline: scores::ReferenceScores,
    #[serde(flatten)]
    pub process: process::ProcessReport,
    #[serde(flatten)]
    pub confusions: confusions::ConfusionReport,
    /// Null until a run has been through the items outside the sample.
    pub corpus: Option<corpus::CorpusReport>,
    /// This and the next three fields are null in a brief report.
    pub agreement: Option<agreement::AgreementReport>,
    pub dawid_skene: Option<agreement::DawidSkeneReport>,
    pub shares: Option<shares::SharesReport>,
    /// The results before the variable was last edited, beside today's.
    pub revision: Option<revision::RevisionReport>,
    /// The number of sample items that were opened before an edit, and so may have shaped it.
    pub development_items: usize,
    pub methods: String,
}

pub fn run(context: &Context, ReportRequest { reference, epsilon, by, brief }: ReportRequest) -> Result<Report> {
    let (study, epsilon) = (context.open_study()?, epsilon.unwrap_or(0.2));
    if !(0.0..=1.0).contains(&epsilon) {
        return Err(Error::new("epsilon is not between 0 and 1", "Use 0.2 for experts, or 0.1 for crowds."));
    }
    let (store, mut settings) = (&study.store, study.settings()?);
    settings.reference = reference.or(settings.reference);
    sample::refresh(store, &settings.sample)?;
    let by = by.map(|wanted| sample::column_named(store, &wanted, "Name another.")).transpose()?;
    store.read_consistently(|| {
        let snapshot = study.snapshot()?;
        let mut rows = judged_items::sample(store, &snapshot)?;
        let (drawn, items) = (rows.len(), store.item_count()?);
        let mut sources = DerivedSources::new(&study, &snapshot, &settings, &rows, CorpusRequests::Nothing)?;
        if !brief {
            sources.calibrate(&rows, |_| true);
            rows.extend(judged_items::others(store, &snapshot, &rows)?);
        }
        let runs = store.deciding_manifests()?;
        let latest = runs.iter().find(|(jury, _)| jury == snapshot.setup_hash()).map(|(_, latest)| latest);
        let members = latest.map(|latest| latest.members.clone()).unwrap_or_default();

        let describe = |(position, _)| {
            context.task.check()?;
            let matrix = LabelMatrix::new(&snapshot, &sources, &settings, &members, position, (&rows, drawn));
            let headline = scores::of(&matrix, (!brief).then_some(epsilon));
            let labelled = corpus::FinishedCorpusRun::read(&matrix, store)?;
            let shares = || shares::of(&matrix, &headline, store, labelled.as_ref(), by.as_deref());
            let mut report = VariableReport {
                id: matrix.variable.id.clone(),
                question: matrix.variable.question.clone(),
                summary: vec![],
                process: process::of(&matrix, store)?,
                confusions: confusions::of(&matrix, &headline),
                corpus: labelled.as_ref().map(|labelled| corpus::of(&matrix, store, labelled)).transpose()?,
                agreement: (!brief).then(|| agreement::of(&matrix)),
                dawid_skene: (!brief).then(|| agreement::dawid_skene(&matrix)),
                shares: if brief { None } else { shares()? },
                revision: if brief { None } else { revision::of(&matrix, store, &runs)? },
                development_items: store.development_items(&revision::wordings(&snapshot, position))?,
                methods: String::new(),
                headline,
            };
            report.summary = summary::sentences(&report, &matrix);
            report.methods = methods::paragraph(&report, &matrix, &settings, latest, items);
            Ok(report)
        };
        let variables: Vec<_> = snapshot.variables().map(describe).collect::<Result<_>>()?;

        let mut notes = [carryover::questions(store, &snapshot)?, notes::on_results(store, &snapshot)?].concat();
        notes.extend(items::stray_problems_note(items::stray_problems(store, &snapshot)?));
        notes.extend(study.supervision().err().map(|error| format!("{error}. The audit has its default size.").into()));
        if variables.is_empty() && store.trace_count()? > 0 {
            let note = "The codebook has no variables to report on. Its traces are scored apart.";
            notes.push(Note::new(note, Remedy::ScoreTraces));
        }
        if by.is_some() && !brief && variables.iter().all(|variable| variable.shares.is_none()) {
            notes.push("Shares need reference labels on the sample, so there are none to break down.".into());
        }
        if rows.len() - drawn == judged_items::MOST_OTHERS {
            let most = layout::grouped(judged_items::MOST_OTHERS);
            let note = format!(
                "Outside the sample, figures on imported and people's labels rest on {most} evenly spaced items."
            );
            notes.push(note.into());
        }
        let audits = variables.iter().map(|variable| &variable.process.audit);
        Ok(Report {
            study: folder::name_of(&study.dir),
            items,
            sample: drawn,
            members: members.clone(),
            usage: store.usage()?,
            usage_by_step: (!brief).then(|| store.usage_by_step()).transpose()?,
            audit: process::Audit::sum(audits),
            variables,
            notes,
            ids: rows.iter().map(|row| (row.key, row.id.clone())).collect(),
        })
    })
}
