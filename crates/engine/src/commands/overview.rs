//! Summarises the current state of a study.

use std::collections::BTreeMap;

use moot_base::{Error, Note, Result, task::NamedTask};
use moot_core::settings::{Settings, TraceSettings};
use moot_core::{codebook::Codebook, jury::seats, keys::ActionKey};
use serde::Serialize;
use ts_rs::TS;

use crate::study::current::review_queue::SupervisorQueue;
use crate::study::history::carryover::{EditedVariable, edited_variables};
use crate::study::store::{Coder, CoderKind, Run, RunPurpose};
use crate::study::{Context, StudyLock, folder::name_of, sample};
use crate::study::{codebook::removed_variables, current::notes, repairs::items};

#[derive(Debug, Serialize, TS)]
pub struct Overview {
    pub name: String,
    pub codebook: Codebook,
    pub settings: Settings,
    /// `settings.traces`, which is left out while it has only defaults.
    pub trace_settings: TraceSettings,
    pub items: u64,
    pub traces: u64,
    /// Whether the reasoning jury has judged any trace.
    pub traces_judged: bool,
    /// The names of the items' metadata.
    pub columns: Vec<String>,
    pub sample: usize,
    /// Why no sample could be drawn.
    pub sample_problem: Option<Error>,
    pub coders: Vec<Coder>,
    /// For each variable, the number of sample items that the jury has decided under its current wording.
    pub decided: Vec<usize>,
    /// The members whose decisions those are.
    pub jury: Vec<String>,
    /// The members of a jury that has run since, and whose decisions do not stand yet.
    pub waiting_jury: Option<Vec<String>>,
    /// Whether some decisions on the sample were given under earlier wording, so that a run would ask again.
    pub has_stale_decisions: bool,
    /// The number of traces' problems that are among the items.
    pub stray_problems: usize,
    /// The number of the history's latest action, or 0.
    pub last_action: ActionKey,
    /// The model of each member in the settings, of either jury.
    pub seats: BTreeMap<String, SeatModel>,
    pub last_run: Option<Run>,
    /// Whether some process is running the jury now.
    pub running: bool,
    /// What this program is doing for the study, or for no study, at a client's request.
    pub tasks: Vec<NamedTask>,
    /// The number of requests that await a supervisor.
    pub to_review: usize,
    /// Whether a run has labelled every item outside the sample, as the study now stands.
    pub corpus_labelled: bool,
    /// The number of decisions outside the sample that a finished run left without a label, since every vote failed.
    pub corpus_unlabelled: usize,
    pub edited: Vec<EditedVariable>,
    pub notes: Vec<Note>,
}

#[derive(Debug, Serialize, TS)]
pub struct SeatModel {
    /// The member's name without the number of its seat.
    pub name: String,
    /// This equals the `full_name` of the installed model.
    pub full_name: String,
}

fn seat_model(member: &str) -> (String, SeatModel) {
    let name = seats::split(member).0;
    (member.into(), SeatModel { name: name.into(), full_name: seats::full_name(name) })
}

pub fn run(context: &Context, (): ()) -> Result<Overview> {
    let study = context.open_study()?;
    let (store, settings) = (&study.store, study.settings()?);
    let draw = sample::refresh(store, &settings.sample);
    let snapshot = study.snapshot()?;
    let (mut is_through, mut corpus_unlabelled) = (snapshot.jury.is_some(), 0);
    for (position, _) in snapshot.variables() {
        let pipeline = store.corpus_run(snapshot.scope(position))?;
        let tally = pipeline.as_ref().zip(draw.as_ref().ok()).and_then(|(it, draw)| it.whole(draw));
        is_through &= tally.is_some();
        corpus_unlabelled += tally.map_or(0, |tally| tally.unlabelled());
    }
    let is_here = |task: &NamedTask| task.study == context.study || task.study.as_os_str().is_empty();
    let removal_note =
        |id| format!("The codebook no longer has \"{id}\". Its labels are kept, and come back if that id does.");
    let name = if snapshot.codebook.name.is_empty() { name_of(&study.dir) } else { snapshot.codebook.name.clone() };
    let decided = snapshot.variables().map(|(position, _)| store.decided_sample_items(snapshot.scope(position)));
    let (removed, stray_problems) = (removed_variables(store, &snapshot)?, items::stray_problems(store, &snapshot)?);
    let on_results = notes::on_results(store, &snapshot)?.into_iter().chain(items::stray_problems_note(stray_problems));
    Ok(Overview {
        name,
        trace_settings: settings.traces.clone(),
        seats: settings.jury.members.iter().chain(&settings.traces.members).map(|it| seat_model(it)).collect(),
        settings,
        items: store.item_count()?,
        traces: store.trace_count()?,
        traces_judged: !store.judges()?.is_empty(),
        columns: store.metadata_columns()?,
        sample: draw.as_ref().map_or(0, |draw| draw.size()),
        sample_problem: draw.err(),
        coders: snapshot.coders.values().filter(|coder| coder.kind != CoderKind::Derived).cloned().collect(),
        decided: decided.collect::<Result<_>>()?,
        jury: snapshot.members().iter().map(|member| snapshot.coders[member].name.clone()).collect(),
        waiting_jury: snapshot.waiting_jury.as_ref().map(|jury| snapshot.names_of(jury)),
        has_stale_decisions: notes::has_stale_decisions(store, &snapshot, true)?,
        stray_problems,
        last_action: store.last_action()?,
        last_run: store.last_run(RunPurpose::Labels)?,
        running: study.is_held(StudyLock::Run),
        tasks: context.tasks.under_way().into_iter().filter(is_here).collect(),
        to_review: SupervisorQueue::count_open(&study, &snapshot)?,
        corpus_labelled: is_through && corpus_unlabelled == 0,
        corpus_unlabelled,
        edited: edited_variables(store, &snapshot)?,
        notes: removed
            .iter()
            .map(removal_note)
            .map(Note::from)
            .chain(on_results)
            .chain(study.backlog_note()?)
            .chain(study.set_aside_notes())
            .collect(),
        codebook: snapshot.codebook,
    })
}
