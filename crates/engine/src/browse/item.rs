//! One item with all that was said about it.

use moot_core::codebook::Variable;
use moot_core::evidence::Evidence;
use moot_core::jury::prompt::{Message, Role};
use moot_core::jury::rules::{self, Stage};
use moot_core::jury::supervision::{Remarks, Task};
use moot_core::jury::{FIRST_ROUND, probabilities::Probabilities};
use moot_core::value::Value;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::import::cell_text;
use crate::record::{Lens, Record};
use crate::report::rows;
use crate::sources::Sources;
use crate::store::{CoderKind, Judgement, Key, Store};
use crate::supervisor::{Outside, Ruled};
use crate::{Context, Result};

#[derive(Debug, Deserialize, TS)]
pub struct CaseQuery {
    pub item: Key,
    pub variable: String,
    /// As in `DecisionQuery`.
    pub reveal: bool,
}

#[derive(Debug, Serialize, TS)]
pub struct Case {
    pub id: String,
    pub text: String,
    pub metadata: Vec<(String, String)>,
    pub verdict: Option<Verdict>,
    pub members: Vec<MemberCase>,
    /// The labels of coders who are not on the jury, and outdated ones.
    pub others: Vec<OtherLabel>,
    /// `jury-calibrated`, with the probability that it is right.
    pub calibrated: Option<(Value, f64)>,
    pub ruling: Option<RulingView>,
}

#[derive(Debug, Serialize, TS)]
pub struct RulingView {
    pub supervisor: String,
    pub task: Task,
    pub value: Value,
    pub evidence: Evidence,
    pub remarks: Remarks,
    /// What to pass to `conversation`, for a model's.
    pub answer: Option<Key>,
}

#[derive(Debug, Serialize, TS)]
pub struct Verdict {
    pub value: Option<Value>,
    pub first_round: Option<Value>,
    pub stage: Stage,
    pub flipped: bool,
    /// The apprentice's, where it gave the label.
    pub confidence: Option<f64>,
}

#[derive(Debug, Serialize, TS)]
pub struct MemberCase {
    pub name: String,
    pub vote: Option<Said>,
    pub deliberation: Option<Deliberation>,
}

#[derive(Debug, Serialize, TS)]
pub struct Deliberation {
    pub said: Said,
    pub effect: Effect,
}

#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    Kept,
    Changed,
    /// It changed without evidence, so its vote stands.
    NotCounted,
    Failed,
}

#[derive(Debug, Serialize, TS)]
pub struct OtherLabel {
    pub coder: String,
    pub kind: CoderKind,
    pub said: Said,
    pub blind: bool,
    pub outdated: bool,
}

#[derive(Debug, Serialize, TS)]
pub struct Said {
    pub value: Option<Value>,
    pub evidence: Evidence,
    /// Whether the value needs evidence and has none that is in the text.
    pub unsupported: bool,
    pub failure: Option<String>,
    pub probabilities: Option<Probabilities>,
    /// What to pass to `conversation`.
    pub answer: Option<Key>,
}

impl Said {
    fn new(variable: &Variable, judgement: &Judgement) -> Self {
        Self {
            unsupported: judgement
                .ballot()
                .is_some_and(|ballot| variable.needs_evidence(&ballot.value) && !ballot.evidence.passes()),
            value: judgement.value().cloned(),
            evidence: judgement.ballot().map_or(Evidence::Absent, |ballot| ballot.evidence.clone()),
            failure: judgement.outcome.as_ref().err().map(|failure| failure.message.clone()),
            probabilities: judgement.probabilities.clone(),
            answer: judgement.answer,
        }
    }
}

pub fn case(context: &Context, query: CaseQuery) -> Result<Case> {
    let study = context.open_study()?;
    let (store, lens, person) =
        (&study.store, Lens::new(&study.store, study.codebook()?)?, context.engine.home.person()?);
    if !query.reveal {
        super::guard_blindness(store, &lens, &person)?;
    }
    let (item, record, position) =
        (store.item(query.item)?, lens.record(store, query.item)?, lens.position(&query.variable)?);
    store.record_exposure(&person, &[item.key], true)?;

    let off_jury = |judgement: &Judgement| {
        !lens.members().contains(&judgement.coder) && lens.coders[&judgement.coder].kind != CoderKind::Derived
    };
    let current = record.current().filter(|(_, judgement)| off_jury(judgement)).map(|found| (found, false));
    let others = current.chain(record.outdated().map(|found| (found, true))).filter(|((at, _), _)| *at == position);
    let other = |((_, judgement), outdated): ((usize, &Judgement), bool)| {
        let coder = &lens.coders[&judgement.coder];
        OtherLabel {
            coder: coder.name.clone(),
            kind: coder.kind,
            said: Said::new(&lens.codebook.variables[position], judgement),
            blind: judgement.blind,
            outdated,
        }
    };
    let sources =
        Sources::as_saved(&study, &lens, &rows::sample(store, &lens)?, Outside::Item(item.key), |at| at == position)?;
    let ruled = sources.docket.get(item.key, position).zip(sources.rulings.get(&(item.key, position)).cloned());
    Ok(Case {
        calibrated: sources.calibrated(item.key, position, &record).map(|pooled| (pooled.value, pooled.probability)),
        ruling: ruled.map(|(request, Ruled { supervisor, ballot, remarks, answer, .. })| RulingView {
            supervisor,
            task: request.task,
            value: ballot.value,
            evidence: ballot.evidence,
            remarks,
            answer,
        }),
        verdict: verdict(store, &lens, &record, position, item.key)?,
        members: lens.members().iter().map(|&member| member_case(&lens, &record, position, member)).collect(),
        others: others.map(other).collect(),
        metadata: item.metadata.iter().map(|(name, cell)| (name.clone(), cell_text(cell).into())).collect(),
        id: item.id,
        text: item.text,
    })
}

fn verdict(store: &Store, lens: &Lens, record: &Record, position: usize, item: Key) -> Result<Option<Verdict>> {
    let first_round = lens.coder(FIRST_ROUND).and_then(|source| record.blind_value(position, source.key)).cloned();
    let decision = store.decision(lens.scope(position), item)?;
    Ok(decision.map(|decision| Verdict {
        value: decision.value,
        first_round,
        stage: decision.stage,
        flipped: decision.flipped,
        confidence: decision.confidence,
    }))
}

fn member_case(lens: &Lens, record: &Record, position: usize, member: Key) -> MemberCase {
    let (variable, vote) = (&lens.codebook.variables[position], record.get(position, member, true));
    let deliberation =
        record.get(position, member, false).zip(vote.and_then(Judgement::ballot)).map(|(again, vote)| {
            let effect = match again.ballot() {
                None => Effect::Failed,
                Some(again) if again.value == vote.value => Effect::Kept,
                Some(again) if rules::replaces(variable, vote, again) => Effect::Changed,
                Some(_) => Effect::NotCounted,
            };
            Deliberation { said: Said::new(variable, again), effect }
        });
    MemberCase {
        name: lens.coders[&member].name.clone(),
        vote: vote.map(|vote| Said::new(variable, vote)),
        deliberation,
    }
}

#[derive(Debug, Serialize, TS)]
pub struct Transcript {
    /// The codebook and the worked examples.
    pub briefing: Vec<Message>,
    pub turns: Vec<Message>,
}

/// Exactly what a model was sent and what it replied.
pub fn conversation(context: &Context, answer: Key) -> Result<Transcript> {
    let (mut conversation, content) = context.open_study()?.store.conversation(answer)?;
    conversation.turns.push(Message { role: Role::Assistant, content });
    Ok(Transcript { briefing: conversation.briefing.to_vec(), turns: conversation.turns })
}
