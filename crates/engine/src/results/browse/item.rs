//! One item with all of its votes, labels and rulings.

use moot_base::Result;
use moot_core::codebook::Variable;
use moot_core::evidence::Evidence;
use moot_core::jury::rules::{self, Stage};
use moot_core::jury::supervision::{Remarks, ReviewTask};
use moot_core::jury::{FIRST_ROUND, probabilities::Probabilities};
use moot_core::keys::{AnswerKey, CoderKey, ItemKey};
use moot_core::message::{Message, MessageRole};
use moot_core::value::Value;
use moot_formats::read::rows::cell_text;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::labels::{derived::DerivedSources, judged_items};
use crate::study::current::review_queue::{CorpusRequests, CurrentRuling};
use crate::study::store::{CoderKind, DecisionRow, Judgement};
use crate::study::{Context, ItemRecord, StudySnapshot, current::guard_blindness};

#[derive(Debug, Deserialize, TS)]
pub struct ItemDetailQuery {
    pub item: ItemKey,
    pub variable: String,
    /// Whether the person agrees to see labels of items that they have yet to label.
    pub reveal: bool,
}

#[derive(Debug, Serialize, TS)]
pub struct ItemDetail {
    pub id: String,
    pub text: String,
    pub metadata: Vec<(String, String)>,
    pub verdict: Option<DecisionView>,
    pub members: Vec<MemberAnswers>,
    /// The labels of coders who are not on the jury, and outdated ones.
    pub others: Vec<OtherCoderLabel>,
    /// The label of `jury-calibrated`, with the probability that it is right.
    pub calibrated: Option<(Value, f64)>,
    pub ruling: Option<RulingView>,
}

#[derive(Debug, Serialize, TS)]
pub struct RulingView {
    pub supervisor: String,
    pub task: ReviewTask,
    pub value: Value,
    pub evidence: Evidence,
    pub remarks: Remarks,
    /// What to pass to `conversation`, if a model gave the ruling.
    pub answer: Option<AnswerKey>,
}

#[derive(Debug, Serialize, TS)]
pub struct DecisionView {
    pub value: Option<Value>,
    pub first_round: Option<Value>,
    pub stage: Stage,
    pub flipped: bool,
    /// The apprentice's confidence, where it gave the label.
    pub confidence: Option<f64>,
}

#[derive(Debug, Serialize, TS)]
pub struct MemberAnswers {
    pub name: String,
    pub vote: Option<JudgementView>,
    pub deliberation: Option<Deliberation>,
}

#[derive(Debug, Serialize, TS)]
pub struct Deliberation {
    pub said: JudgementView,
    pub effect: DeliberationEffect,
}

#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum DeliberationEffect {
    Kept,
    Changed,
    /// It changed without evidence, so its vote stands.
    NotCounted,
    Failed,
}

#[derive(Debug, Serialize, TS)]
pub struct OtherCoderLabel {
    pub coder: String,
    pub kind: CoderKind,
    pub said: JudgementView,
    pub blind: bool,
    pub outdated: bool,
}

#[derive(Debug, Serialize, TS)]
pub struct JudgementView {
    pub value: Option<Value>,
    pub evidence: Evidence,
    /// Whether the value needs evidence and has none that is in the text.
    pub unsupported: bool,
    /// Whether it was given under earlier wording.
    pub is_stale: bool,
    pub failure: Option<String>,
    pub probabilities: Option<Probabilities>,
    /// What to pass to `conversation`.
    pub answer: Option<AnswerKey>,
}

impl JudgementView {
    fn new(variable: &Variable, judgement: &Judgement) -> Self {
        let ballot = judgement.ballot();
        Self {
            unsupported: ballot.is_some_and(|it| variable.needs_evidence(&it.value) && !it.evidence.passes()),
            is_stale: judgement.is_stale,
            value: judgement.value().cloned(),
            evidence: ballot.map_or(Evidence::Absent, |ballot| ballot.evidence.clone()),
            failure: judgement.outcome.as_ref().err().map(|failure| failure.message.clone()),
            probabilities: judgement.probabilities.clone(),
            answer: judgement.answer,
        }
    }
}

pub fn case(context: &Context, query: ItemDetailQuery) -> Result<ItemDetail> {
    let study = context.open_study()?;
    let (store, snapshot, person) = (&study.store, study.snapshot()?, context.home.person()?);
    if !query.reveal {
        guard_blindness(store, &snapshot, &person)?;
    }
    let (item, record, position) =
        (store.item(query.item)?, snapshot.record(store, query.item)?, snapshot.position(&query.variable)?);
    store.record_exposure(&person, &[item.key], true)?;

    let off_jury = |judgement: &Judgement| {
        !snapshot.members().contains(&judgement.coder) && snapshot.coders[&judgement.coder].kind != CoderKind::Derived
    };
    let current = record.current().filter(|(_, judgement)| off_jury(judgement)).map(|found| (found, false));
    let others = current.chain(record.outdated().map(|found| (found, true))).filter(|((at, _), _)| *at == position);
    let other = |((_, judgement), outdated): ((usize, &Judgement), bool)| {
        let coder = &snapshot.coders[&judgement.coder];
        let said = JudgementView::new(&snapshot.codebook.variables[position], judgement);
        OtherCoderLabel { coder: coder.name.clone(), kind: coder.kind, said, blind: judgement.blind, outdated }
    };
    let (sample, requests) = (judged_items::sample(store, &snapshot)?, CorpusRequests::Item(item.key));
    let sources = DerivedSources::as_saved(&study, &snapshot, &sample, requests, |at| at == position)?;
    let ruled = sources.review_queue.get(item.key, position).zip(sources.rulings.get(&(item.key, position)).cloned());
    let first_round = snapshot.coder(FIRST_ROUND).and_then(|source| record.blind_value(position, source.key)).cloned();
    Ok(ItemDetail {
        calibrated: sources.calibrated(item.key, position, &record).map(|pooled| (pooled.value, pooled.probability)),
        ruling: ruled.map(|(request, CurrentRuling { supervisor, ballot, remarks, answer, .. })| RulingView {
            supervisor,
            task: request.task,
            value: ballot.value,
            evidence: ballot.evidence,
            remarks,
            answer,
        }),
        verdict: store.decision(snapshot.scope(position), item.key)?.map(
            |DecisionRow { value, stage, flipped, confidence, .. }| DecisionView {
                value,
                first_round,
                stage,
                flipped,
                confidence,
            },
        ),
        members: snapshot.members().iter().map(|&member| answers_of(&snapshot, &record, position, member)).collect(),
        others: others.map(other).collect(),
        metadata: item.metadata.iter().map(|(name, cell)| (name.clone(), cell_text(cell).into())).collect(),
        id: item.id,
        text: item.text,
    })
}

fn answers_of(snapshot: &StudySnapshot, record: &ItemRecord, position: usize, member: CoderKey) -> MemberAnswers {
    let (variable, vote) = (&snapshot.codebook.variables[position], record.get(position, member, true));
    let deliberation =
        record.get(position, member, false).zip(vote.and_then(Judgement::ballot)).map(|(again, vote)| {
            let effect = match again.ballot() {
                None => DeliberationEffect::Failed,
                Some(again) if again.value == vote.value => DeliberationEffect::Kept,
                Some(again) if rules::replaces(variable, vote, again) => DeliberationEffect::Changed,
                Some(_) => DeliberationEffect::NotCounted,
            };
            Deliberation { said: JudgementView::new(variable, again), effect }
        });
    let vote = vote.map(|vote| JudgementView::new(variable, vote));
    MemberAnswers { name: snapshot.coders[&member].name.clone(), vote, deliberation }
}

#[derive(Debug, Serialize, TS)]
pub struct ConversationView {
    /// The codebook and the worked examples.
    pub briefing: Vec<Message>,
    pub turns: Vec<Message>,
}

/// Gives exactly what a model was sent and what it replied.
pub fn conversation(context: &Context, answer: AnswerKey) -> Result<ConversationView> {
    let (mut conversation, content) = context.open_study()?.store.conversation(answer)?;
    conversation.turns.push(Message { role: MessageRole::Assistant, content });
    Ok(ConversationView { briefing: conversation.briefing.to_vec(), turns: conversation.turns })
}
