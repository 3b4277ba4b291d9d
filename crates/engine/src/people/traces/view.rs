//! One trace as a person is shown it. What others made of it is withheld until they ask for it.

use moot_base::{Error, Remedy, Result};
use moot_core::codebook::same_name;
use moot_core::digest;
use moot_core::evidence::{Evidence, Span};
use moot_core::hesitation::{self, HesitationSignals};
use moot_core::keys::{AnswerKey, ItemKey, TakeKey, TraceKey};
use moot_core::problem::excerpt;
use moot_core::traces::debate::Debate;
use moot_core::traces::defects::{Defect, DroppedDefects};
use moot_core::traces::{Feedback, Ratings};
use moot_core::value::Value;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::labels::person::Person;
use crate::labels::traces::{Trace, TraceLoader};
use crate::study::store::{TraceJudge, TraceOrigin, TraceRow, Usage, Verdict};
use crate::study::{Context, current::guard_blindness};

#[derive(Debug, Deserialize, TS)]
pub struct TraceQuery {
    pub trace: TraceKey,
    /// Shows verdicts, others' ratings and the correct answer. The person's later ratings of it are not blind.
    pub reveal: bool,
    /// Whether the person agrees to see labels of items that they have yet to label, which a trace can give away.
    pub reveal_labels: bool,
}

#[derive(Debug, Serialize, TS)]
pub struct TraceView {
    pub key: TraceKey,
    pub id: String,
    pub item: ItemKey,
    pub item_id: String,
    /// The problem, or the text that was labelled.
    pub text: String,
    /// What was asked about the text, unless it is the whole problem.
    pub task: Option<String>,
    pub coder: String,
    pub origin: TraceOrigin,
    pub steps: Vec<String>,
    /// The audio and timing of each step. Empty unless the trace was spoken.
    pub speech: Vec<SpokenStep>,
    pub signals: Option<HesitationSignals>,
    pub answer: Option<String>,
    pub labels: Vec<TraceLabel>,
    /// The reader's own ratings.
    pub ratings: Ratings,
    /// Whether the jury has a verdict on it, shown or not.
    pub judged: bool,
    /// Null while the reader is blind to this trace. Once they have seen it, it is always given.
    pub revealed: Option<RevealedFindings>,
    /// The attempt that this one is a retry of.
    pub retry_of: Option<TraceKey>,
    pub feedback: Option<Feedback>,
}

#[derive(Debug, Serialize, TS)]
pub struct SpokenStep {
    /// The take to pass to `play`, together with `start`, which is in milliseconds.
    pub take: TakeKey,
    pub start: u64,
    pub end: u64,
    pub has_audio: bool,
    /// The seconds of the silent segment before it, if there is one.
    pub silence: Option<f64>,
    pub fillers: Vec<Span>,
}

#[derive(Debug, Serialize, TS)]
pub struct TraceLabel {
    pub variable: String,
    pub value: Value,
    /// A passage of the item's text.
    pub evidence: Evidence,
}

#[derive(Debug, Serialize, TS)]
pub struct RevealedFindings {
    pub correct_answer: Option<String>,
    pub is_correct: Option<bool>,
    /// The verdicts of the modes, latest first, and then of the jurors. The first without a failure is the jury's.
    pub verdicts: Vec<TraceVerdict>,
    /// The ratings of everyone but the reader.
    pub ratings: Vec<(String, Ratings)>,
    pub retries: Vec<RetryLine>,
}

#[derive(Debug, Serialize, TS)]
pub struct TraceVerdict {
    /// A juror's name, or `deliberate`, `consolidate` or `majority`.
    pub judge: String,
    pub is_mode: bool,
    pub defects: Vec<DefectView>,
    pub dropped: DroppedDefects,
    pub failure: Option<String>,
    /// The debate of the `deliberate` mode. It has no turns where nothing was disputed.
    pub debate: Option<Debate>,
    pub usage: Usage,
    /// What to pass to `conversation`.
    pub answer: Option<AnswerKey>,
}

/// A defect with the rulings on it. Its steps are numbered from 1.
#[derive(Debug, Serialize, TS)]
pub struct DefectView {
    /// What to pass to `rule_on_defect`. The same defect has the same id in every verdict.
    pub id: String,
    #[serde(flatten)]
    pub defect: Defect,
    pub accepted_by: Vec<String>,
    pub rejected_by: Vec<String>,
}

#[derive(Debug, Serialize, TS)]
pub struct RetryLine {
    pub key: TraceKey,
    pub coder: String,
    pub feedback: Option<Feedback>,
    pub answer: Option<String>,
    pub is_correct: Option<bool>,
}

pub fn open(context: &Context, TraceQuery { trace, reveal, reveal_labels }: TraceQuery) -> Result<TraceView> {
    let (study, reader) = (context.open_study()?, context.home.person()?);
    let loader = TraceLoader::new(&study)?;
    let trace = loader.trace(trace)?;
    show(&loader, &reader, std::slice::from_ref(&trace), reveal, reveal_labels)?;
    view_of(&loader, trace, &reader)
}

/// Finds a trace by the id that a user typed.
pub fn find(context: &Context, id: &str) -> Result<TraceKey> {
    let unknown = || Error::new(format!("the study has no trace \"{}\"", excerpt(id)), "Check its id.");
    context.open_study()?.store.trace_key(id)?.ok_or_else(|| unknown().with(Remedy::ListTraces))
}

/// Records that a person is being shown these traces of one item, and with `reveal` what others made of them.
pub(crate) fn show(
    loader: &TraceLoader,
    reader: &str,
    traces: &[Trace],
    reveal: bool,
    reveal_labels: bool,
) -> Result<()> {
    let gives_labels = |trace: &&Trace| !loader.snapshot.current.is_empty() && !same_name(&trace.row.coder, reader);
    if let Some(trace) = traces.iter().find(gives_labels) {
        if !reveal_labels {
            guard_blindness(loader.store, &loader.snapshot, reader)?;
        }
        loader.store.record_exposure(reader, &[trace.item.key], true)?;
    }
    for trace in traces.iter().filter(|_| reveal) {
        let by_others = loader.reviews(trace)?.iter().any(|review| !same_name(&review.rater, reader));
        let has_answer = trace.row.is_correct.is_some() || trace.row.correct_answer.is_some();
        // Where there is nothing to see yet, the person stays blind to what comes later.
        if by_others || has_answer || !loader.verdicts(trace)?.is_empty() {
            loader.store.expose_trace(reader, trace.row.key)?;
        }
    }
    Ok(())
}

pub(crate) fn view_of(loader: &TraceLoader, trace: Trace, reader: &str) -> Result<TraceView> {
    let (own, others): (Vec<_>, _) =
        loader.reviews(&trace)?.into_iter().partition(|review| same_name(&review.rater, reader));
    let verdicts = verdict_views(loader, &trace)?;
    let (judged, key) = (!verdicts.is_empty(), trace.row.key);
    let revealed = match loader.store.has_seen_trace(reader, key)? {
        false => None,
        true => Some(RevealedFindings {
            correct_answer: trace.row.correct_answer.clone(),
            is_correct: trace.row.is_correct,
            verdicts,
            ratings: others.into_iter().map(|review| (review.rater, review.current)).collect(),
            retries: loader.store.retries(Some(key))?.into_iter().map(retry_line).collect(),
        }),
    };
    let (speech, signals, labels) =
        (spoken_steps(loader, &trace)?, signals_of(loader, &trace)?, labels_of(loader, &trace));
    let Trace { row, item, reasoning, .. } = trace;
    Ok(TraceView {
        key,
        id: row.id,
        item: item.key,
        item_id: item.id,
        text: item.text,
        task: row.task,
        coder: row.coder,
        origin: row.origin,
        ratings: own.into_iter().next().map_or_else(|| vec![None; reasoning.steps.len()], |review| review.current),
        steps: reasoning.steps,
        answer: reasoning.answer,
        retry_of: row.retry_of,
        feedback: row.feedback,
        speech,
        signals,
        labels,
        judged,
        revealed,
    })
}

fn retry_line(TraceRow { key, coder, feedback, answer, is_correct, .. }: TraceRow) -> RetryLine {
    RetryLine { key, coder, feedback, answer, is_correct }
}

fn labels_of(loader: &TraceLoader, trace: &Trace) -> Vec<TraceLabel> {
    let label = |(at, ballot): &(usize, moot_core::jury::Ballot)| TraceLabel {
        variable: loader.snapshot.codebook.variables[*at].id.clone(),
        value: ballot.value.clone(),
        evidence: ballot.evidence.clone(),
    };
    trace.labels.iter().map(label).collect()
}

pub(crate) fn verdict_views(loader: &TraceLoader, trace: &Trace) -> Result<Vec<TraceVerdict>> {
    let rulings = loader.store.defect_rulings(trace.row.key)?;
    let defect_view = |defect: Defect| {
        let id = digest::of(&(&defect.what_went_wrong, &defect.statement_refs));
        let by = |accepted: bool| {
            let matching = rulings.iter().filter(|(defect, _, ruling)| *defect == id && *ruling == accepted);
            matching.map(|(_, person, _)| person.clone()).collect()
        };
        DefectView { accepted_by: by(true), rejected_by: by(false), id, defect }
    };
    let view = |(judge, Verdict { outcome, debate, usage, answer, .. }): (&TraceJudge, Verdict)| {
        let failure = outcome.as_ref().err().map(|failure| failure.message.clone());
        let findings = outcome.unwrap_or_default();
        TraceVerdict {
            judge: judge.name.clone(),
            is_mode: judge.is_mode,
            defects: findings.defects.into_iter().map(defect_view).collect(),
            dropped: findings.dropped,
            usage: usage.into_values().sum(),
            failure,
            debate,
            answer,
        }
    };
    Ok(loader.verdicts(trace)?.into_iter().map(view).collect())
}

pub(crate) fn signals_of(loader: &TraceLoader, trace: &Trace) -> Result<Option<HesitationSignals>> {
    let person = Person::new(&trace.row.coder, loader.store, &loader.snapshot);
    let signals = || trace.takes.signals(&person, trace.item.key, &loader.study.thinkaloud()?);
    (trace.row.origin == TraceOrigin::Spoken).then(signals).transpose()
}

fn spoken_steps(loader: &TraceLoader, trace: &Trace) -> Result<Vec<SpokenStep>> {
    if trace.takes.0.is_empty() {
        return Ok(vec![]);
    }
    let (settings, mut texts, mut steps) = (loader.study.thinkaloud()?, trace.reasoning.steps.iter(), vec![]);
    for (take, utterances) in &trace.takes.0 {
        let (has_audio, mut ended) = (loader.study.audio_path(take.key).exists(), None);
        for (utterance, text) in utterances.iter().zip(&mut texts) {
            let silence =
                ended.replace(utterance.end).and_then(|ended| hesitation::silence(&settings, ended, utterance.start));
            let (mut fillers, mut start) = (vec![], 0);
            for word in text.split(' ') {
                let end = start + word.chars().count();
                fillers.extend(hesitation::is_filler(&settings, word).then_some(Span { start, end }));
                start = end + 1;
            }
            let silence = silence.map(|millis| millis as f64 / 1000.0);
            let (start, end) = (utterance.start, utterance.end);
            steps.push(SpokenStep { take: take.key, start, end, has_audio, silence, fillers });
        }
    }
    Ok(steps)
}
