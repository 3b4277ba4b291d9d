//! Whether the labels can be trusted, which source is best and what to fix. Every form of the report is made from
//! this one computation.

pub mod agreement;
pub mod confusions;
pub mod corpus;
pub mod headline;
pub mod html;
pub mod layout;
mod methods;
pub(crate) mod panel;
pub mod process;
pub(crate) mod reference;
pub mod revision;
pub(crate) mod rows;
pub mod shares;
mod summary;

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::codebook::{EditedVariable, edited_variables};
use crate::record::Lens;
use crate::sources::Sources;
use crate::store::{Key, MemberRecord, Usage};
use crate::supervisor::Outside;
use crate::{Context, Error, Result, sample};
use panel::Panel;

#[derive(Debug, Clone, Default, Deserialize, TS)]
pub struct ReportRequest {
    /// Null takes the one in `study.yaml`, or else chooses.
    pub reference: Option<String>,
    /// For the alternative annotator test. Null is 0.2, as for experts.
    pub epsilon: Option<f64>,
    /// A column of the items' metadata, for whose values the corpus shares are given too.
    #[ts(optional)]
    pub by: Option<String>,
    /// Only what is cheap enough to follow a run with: stages, failures and plain scores.
    pub brief: bool,
}

#[derive(Debug, Serialize, TS)]
pub struct Report {
    pub study: String,
    pub items: u64,
    pub sample: usize,
    pub members: Vec<MemberRecord>,
    /// Of all the study's runs together.
    pub usage: Usage,
    /// The same, for votes, deliberation and the supervisor.
    pub usage_by_step: Option<[Usage; 3]>,
    /// Over all variables.
    pub audit: process::Audit,
    pub variables: Vec<VariableReport>,
    pub notes: Vec<String>,
    /// Of the items that figures lead to.
    #[serde(skip)]
    pub ids: HashMap<Key, String>,
}

#[derive(Debug, Serialize, TS)]
pub struct VariableReport {
    pub id: String,
    pub question: String,
    pub summary: Vec<String>,
    #[serde(flatten)]
    pub headline: headline::Headline,
    #[serde(flatten)]
    pub process: process::Process,
    #[serde(flatten)]
    pub confusions: confusions::Confusions,
    /// Null unless a run has labelled every item outside the sample.
    pub corpus: Option<corpus::Corpus>,
    /// This and the rest are null in a brief report.
    pub agreement: Option<agreement::Agreements>,
    pub dawid_skene: Option<agreement::ErrorBars>,
    pub shares: Option<shares::Shares>,
    /// The results before the variable was last edited, beside today's.
    pub revision: Option<revision::Revision>,
    /// Sample items that were opened before an edit, and so may have shaped it.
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
    store.snapshot(|| {
        let lens = Lens::new(store, study.codebook()?)?;
        let mut rows = rows::sample(store, &lens)?;
        let (drawn, items, mut sources) =
            (rows.len(), store.item_count()?, Sources::new(&study, &lens, &settings, &rows, Outside::Nothing)?);
        if !brief {
            sources.calibrate(&rows, |_| true);
            rows.extend(rows::others(store, &lens, &rows)?);
        }
        let runs = store.deciding_manifests()?;
        let members = runs.first().map(|(_, latest)| latest.members.clone()).unwrap_or_default();

        let describe = |(position, _)| {
            context.task.check()?;
            let panel = Panel::new(&lens, &sources, &settings, &members, position, (&rows, drawn));
            let headline = headline::of(&panel, (!brief).then_some(epsilon));
            let labelled = corpus::Labelled::read(&panel, store)?;
            let mut report = VariableReport {
                id: panel.variable.id.clone(),
                question: panel.variable.question.clone(),
                summary: vec![],
                process: process::of(&panel, store)?,
                confusions: confusions::of(&panel, &headline),
                corpus: labelled.as_ref().map(|labelled| corpus::of(&panel, store, labelled)).transpose()?,
                agreement: (!brief).then(|| agreement::of(&panel)),
                dawid_skene: (!brief).then(|| agreement::error_bars(&panel)),
                shares: if brief {
                    None
                } else {
                    shares::of(&panel, &headline, store, labelled.as_ref(), by.as_deref())?
                },
                revision: if brief { None } else { revision::of(&panel, store, &runs)? },
                development_items: store.development_items(lens.scope(position))?,
                methods: String::new(),
                headline,
            };
            report.summary = summary::sentences(&report, &panel);
            report.methods =
                methods::paragraph(&report, &panel, &settings, runs.first().map(|(_, latest)| latest), items);
            Ok(report)
        };
        let variables: Vec<_> = lens.variables().map(describe).collect::<Result<_>>()?;

        let mut notes: Vec<_> = edited_variables(store, &lens)?.iter().filter_map(EditedVariable::question).collect();
        notes.extend(study.supervision().err().map(|error| format!("{error}. The audit has its default size.")));
        if variables.is_empty() && store.trace_count()? > 0 {
            notes.push("The codebook has no variables to report on. `moot traces score` scores the traces.".into());
        }
        for ((position, _), variable) in lens.variables().zip(&variables).filter(|(_, it)| it.corpus.is_none()) {
            notes.extend(store.pipeline(lens.scope(position))?.map(|_| format!(
                "The corpus run is unfinished for \"{}\", or older than the sample, so its labels are left out here. \
                 Run it again (`moot jury run --corpus`); only what is missing is asked.",
                variable.id
            )));
        }
        if by.is_some() && !brief && variables.iter().all(|variable| variable.shares.is_none()) {
            notes.push("Shares need reference labels on the sample, so there are none to break down.".into());
        }
        if rows.len() - drawn == rows::MOST_OTHERS {
            notes.push(format!(
                "Outside the sample, figures on imported and people's labels rest on {} evenly spaced items.",
                layout::grouped(rows::MOST_OTHERS)
            ));
        }
        let audits = variables.iter().map(|variable| &variable.process.audit);
        Ok(Report {
            study: crate::study::name_of(&study.dir),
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
