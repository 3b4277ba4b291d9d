//! A run of the reasoning jury: each juror's verdict on each trace, and then each mode's.

mod calls;
mod jury;

use std::collections::HashMap;
use std::time::Instant;

use moot_base::{Error, Note, Result};
use moot_core::keys::TraceKey;
use moot_core::traces::{JudgingMode, defects::DroppedDefects};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::juries::runner::{RunProgress, Runner};
use crate::labels::traces::{Trace, TraceLoader, is_flagged};
use crate::study::store::{Failure, FailureKind, RunPurpose, Usage, Verdict};
use crate::study::{Context, StudyLock};
use jury::TraceJury;

#[derive(Debug, Clone, Default, Deserialize, TS)]
pub struct JudgeRequest {
    /// Null, here and in the next two, uses the value in `study.yaml`. A run saves the members and the moderator.
    pub members: Option<Vec<String>>,
    /// An empty name means the first member.
    pub moderator: Option<String>,
    pub mode: Option<JudgingMode>,
    /// Judges only this many traces, drawn by a hash of their ids.
    pub limit: Option<usize>,
    /// Asks again where a reply was cut off or outside the schema.
    pub retry_failed: bool,
}

#[derive(Debug, Serialize, TS)]
pub struct JudgePlan {
    pub members: Vec<String>,
    pub moderator: String,
    pub mode: JudgingMode,
    pub traces: usize,
    /// The number of traces on which a verdict is missing.
    pub to_judge: usize,
    /// The number of calls for the jurors' own readings. Later calls depend on what the jurors find.
    pub juror_calls: usize,
    /// The number of failed calls on the traces already judged. `failures` has each juror's first of each kind.
    pub failed_calls: usize,
    pub failures: Vec<Note>,
    /// Why the last run broke down, if it did.
    pub last_error: Option<String>,
    pub notes: Vec<Note>,
}

/// The counts are over all the traces of the run, those judged earlier too, and by the mode that was asked for.
#[derive(Debug, Default, Serialize, TS)]
pub struct JudgeSummary {
    /// It is false if the run was paused.
    pub finished: bool,
    pub mode: JudgingMode,
    pub traces: usize,
    pub judged: usize,
    /// The number of traces with a wrong step.
    pub flagged: usize,
    pub defects: usize,
    pub debated: usize,
    /// The number of traces on which the jury as a whole has no verdict.
    pub undecided: usize,
    /// The defects that were dropped from the jurors' and the moderator's replies.
    pub dropped: DroppedDefects,
    pub failed_calls: usize,
    /// The first failure of each kind for each juror, as "juror, trace: cause".
    pub failures: Vec<Note>,
    /// The cost of this run alone.
    #[serde(flatten)]
    pub usage: Usage,
    pub seconds: f64,
}

/// The traces of a run, split into those that are judged and those that still need calls.
struct TraceWorkList {
    judged: Vec<TraceKey>,
    open: Vec<TraceKey>,
    juror_calls: usize,
    /// The number of tokens in the longest conversation.
    longest: usize,
    notes: Vec<Note>,
}

fn work(context: &Context, loader: &TraceLoader, jury: &TraceJury, drawn: Vec<TraceKey>) -> Result<TraceWorkList> {
    let mut work = TraceWorkList { judged: vec![], open: vec![], juror_calls: 0, longest: 0, notes: jury.notes() };
    let (smallest, largest) = jury.limits();
    let mut too_long = 0;
    for key in drawn {
        context.task.check()?;
        let trace = loader.trace(key)?;
        let openings = jury.openings(loader.store, &trace)?;
        let missing = openings.iter().filter(|opening| opening.is_none()).count();
        let openings: Vec<Verdict> = openings.into_iter().flatten().collect();
        if missing == 0 && jury.owed(loader.store, &trace, &openings)?.is_empty() {
            work.judged.push(key);
            continue;
        }
        let read = jury.conversation(&trace).tokens();
        too_long += usize::from(read > smallest);
        if read < 2 * largest {
            work.longest = work.longest.max(read + jury.room_after(&trace));
        }
        work.juror_calls += missing;
        work.open.push(key);
    }
    if !work.open.is_empty() {
        work.notes.extend(jury.try_models(context)?);
    }
    if too_long > 0 {
        work.notes.push(Note::from(format!(
            "{too_long} of the traces may not fit in a context of {smallest} tokens. A trace that does not is recorded \
             as a failure, never cut short."
        )));
    }
    Ok(work)
}

fn draw(loader: &TraceLoader, limit: Option<usize>) -> Result<Vec<TraceKey>> {
    Ok(loader.draw()?.into_iter().take(limit.unwrap_or(usize::MAX)).collect())
}

pub fn plan(context: &Context, request: JudgeRequest) -> Result<JudgePlan> {
    let study = context.open_study()?;
    let loader = TraceLoader::new(&study)?;
    let (drawn, jury) = (draw(&loader, request.limit)?, TraceJury::seat(context, &study, &request, false)?);
    let TraceWorkList { judged, open, juror_calls, notes, .. } = work(context, &loader, &jury, drawn)?;
    let mut run = TraceJuryRun::new(&loader, &jury, 0, 0);
    judged.iter().try_for_each(|&key| run.count(&loader.trace(key)?))?;
    let JudgeSummary { failed_calls, failures, .. } = run.into_summary();
    Ok(JudgePlan {
        failed_calls,
        failures,
        last_error: study.store.last_run(RunPurpose::Traces)?.and_then(|run| run.error),
        members: jury.jurors.iter().map(|juror| juror.judge.name.clone()).collect(),
        moderator: jury.moderator.judge.name.clone(),
        mode: jury.settings.traces.mode,
        traces: judged.len() + open.len(),
        to_judge: open.len(),
        juror_calls,
        notes,
    })
}

pub fn run(context: &Context, request: JudgeRequest) -> Result<JudgeSummary> {
    let began = Instant::now();
    context.task.update(|progress| progress.step = "Seating the jury".into());
    let study = context.open_study()?;
    let _lock = study.hold(StudyLock::Run)?;
    let (loader, store) = (TraceLoader::new(&study)?, &study.store);
    let (drawn, jury) = (draw(&loader, request.limit)?, TraceJury::seat(context, &study, &request, true)?);
    let mut chosen = jury.settings.clone();
    chosen.traces.mode = study.settings()?.traces.mode;
    let work = work(context, &loader, &jury, drawn)?;
    context.save_settings(&study, &chosen)?;
    work.notes.iter().for_each(|note| context.task.note(note.clone()));

    let manifest = jury.manifest(&loader.snapshot.codebook);
    let purpose = (RunPurpose::Traces, &*jury.asked().setup_hash);
    let mut runner = Runner::begin(context, store, purpose, &manifest, Some(jury.pool.clone()), work.longest)?;
    store.write(|| store.seat_judges(jury.judges()))?;
    let traces = work.judged.len() + work.open.len();
    let mut run = TraceJuryRun::new(&loader, &jury, traces, work.open.len());
    let ended = run.all_traces(&mut runner, &work);
    let (finished, usage) = runner.end(ended)?;
    Ok(JudgeSummary { finished, usage, seconds: began.elapsed().as_secs_f64(), ..run.into_summary() })
}

struct TraceJuryRun<'a> {
    loader: &'a TraceLoader<'a>,
    jury: &'a TraceJury,
    to_ask: usize,
    failures: HashMap<(String, FailureKind), Note>,
    summary: JudgeSummary,
}

impl<'a> TraceJuryRun<'a> {
    fn new(loader: &'a TraceLoader, jury: &'a TraceJury, traces: usize, to_ask: usize) -> Self {
        let summary = JudgeSummary { traces, mode: jury.settings.traces.mode, ..JudgeSummary::default() };
        Self { loader, jury, to_ask, failures: HashMap::new(), summary }
    }

    fn into_summary(self) -> JudgeSummary {
        let mut failures = Vec::from_iter(self.failures.into_values());
        failures.sort();
        JudgeSummary { failures, ..self.summary }
    }

    fn all_traces(&mut self, runner: &mut Runner, work: &TraceWorkList) -> Result<()> {
        let jury = self.jury;
        self.count_all(runner, &work.judged)?;
        if !work.open.is_empty() {
            calls::cache_both_roles(jury, runner)?;
        }
        runner.spread(
            (&work.open, &jury.digests(), 1),
            |study| study,
            |study, runner, traces| calls::all(jury, study, runner, traces),
            |runner, traces| self.count_all(runner, traces),
        )?;
        let judged_none = self.summary.undecided == self.summary.judged && self.summary.judged > 1;
        let Some(cause) = self.failures.values().min().filter(|_| judged_none) else { return Ok(()) };
        let message = format!("the jury could judge no trace. {}", cause.text);
        Err(Error::new(message, "Mend that or choose other members, then run again."))
    }

    fn count_all(&mut self, runner: &Runner, traces: &[TraceKey]) -> Result<()> {
        traces.iter().try_for_each(|&key| self.count(&self.loader.trace(key)?))?;
        self.report(runner)
    }

    fn count(&mut self, trace: &Trace) -> Result<()> {
        let (jury, summary) = (self.jury, &mut self.summary);
        summary.judged += 1;
        for judge in jury.judges() {
            let Some(verdict) = self.loader.store.verdict(trace.row.key, &trace.content, judge)? else { continue };
            // A mode that made no call of its own only passes on its jurors' failure.
            let is_own = |failure: &&Failure| !judge.is_mode || !failure.message.starts_with(calls::NO_JUROR);
            let own = verdict.outcome.as_ref().err().filter(is_own);
            for Failure { kind, message } in own.into_iter().chain(&verdict.setbacks) {
                summary.failed_calls += 1;
                let text = || format!("{}, trace {}: {message}", judge.name, trace.row.id);
                let first = || Note { text: text(), remedy: kind.remedy(&jury.settings) };
                self.failures.entry((judge.name.clone(), *kind)).or_insert_with(first);
            }
            summary.debated += usize::from(verdict.debate.is_some_and(|debate| debate.was_held()));
            summary.dropped += verdict.outcome.as_ref().map(|findings| findings.dropped).unwrap_or_default();
            match verdict.outcome {
                _ if judge != jury.asked() => {}
                Ok(findings) => {
                    summary.flagged += usize::from(is_flagged(&findings.defects));
                    summary.defects += findings.defects.len();
                }
                Err(_) => summary.undecided += 1,
            }
        }
        Ok(())
    }

    fn report(&self, runner: &Runner) -> Result<()> {
        let JudgeSummary { traces, judged, flagged, debated, failed_calls, .. } = self.summary;
        runner.report(RunProgress {
            step: "Judging",
            done: judged,
            total: traces,
            // A step is one juror's reading of a trace that needs judging, or the combining of all readings of it.
            asked: runner.steps() / (self.jury.jurors.len() + 1) as f64,
            to_ask: self.to_ask,
            planned_seconds: None,
            detail: RunProgress::counts([("flagged", flagged), ("debated", debated), ("failed calls", failed_calls)]),
        })
    }
}
