//! What a run would cost, worked out without calling a model.

use std::collections::{BTreeMap, HashSet};

use moot_core::codebook::{Variable, VariableType};
use moot_core::jury::prompt::Message;
use moot_core::jury::reply::{self, Exhibit};
use moot_core::jury::rules;
use moot_core::settings::EvidenceForm;
use moot_core::traces::attempt::TOKENS_FOR_A_LABEL;
use serde::Serialize;
use ts_rs::TS;

use super::sitting::{Question, Sitting};
use super::{JuryRequest, members};
use crate::models::{Model, ModelKind};
use crate::store::Key;
use crate::{Context, Result};

/// Writing a token takes about this many times as long as reading one.
const WRITING_COST: f64 = 3.0;
/// Seconds to read a token, for each GB of model on one CPU core. It stands in until a model has been timed here.
const UNTIMED_PACE: f64 = 0.015;
const UNTIMED_OVERHEAD: f64 = 0.001;
/// The share of items assumed to be disputed until this many have been voted on.
pub(super) const ASSUMED_DISPUTES: f64 = 0.75;
const ENOUGH_VOTED: usize = 10;

/// What reasoning adds to a vote: the request, and its steps, which are written and then read again.
const REASONING: Effort = Effort { calls: 1.0, input: 180.0, output: 130.0 };

#[derive(Debug, Default, Serialize, TS)]
pub struct Plan {
    pub items: usize,
    /// The items on which something is still to be asked.
    pub items_to_ask: usize,
    pub members: Vec<MemberPlan>,
    pub calls: usize,
    /// Tokens that the server has to read, beyond those that it has cached.
    pub input_tokens: usize,
    pub output_tokens: usize,
    pub seconds: f64,
    /// Whether every model has been timed on this machine. If not, the time is a guess for a CPU.
    pub timed: bool,
    pub notes: Vec<String>,
    #[serde(skip)]
    pub(super) to_ask: HashSet<Key>,
    /// Tokens in the longest conversation.
    #[serde(skip)]
    pub(super) longest: usize,
}

#[derive(Debug, Default, Serialize, TS)]
pub struct MemberPlan {
    pub name: String,
    pub imported: bool,
    pub votes: usize,
    /// An estimate until the votes are in.
    pub deliberations: usize,
    pub seconds: f64,
}

/// The work in one call, or in many.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Effort {
    pub calls: f64,
    input: f64,
    output: f64,
}

impl Effort {
    pub fn of(sitting: &Sitting, question: &Question) -> Self {
        let input = question.conversation.turns.last().map_or(0, Message::tokens) as f64;
        let output = usual_reply(&sitting.variables(&question.variables), sitting.settings.jury.evidence);
        Self { calls: 1.0, input, output }
    }

    pub fn of_vote(sitting: &Sitting, question: &Question) -> Self {
        let mut effort = Self::of(sitting, question);
        effort.add(REASONING, f64::from(sitting.settings.jury.reasoning));
        effort
    }

    /// Of one member's deliberation, if these variables all turn out to be disputed.
    pub fn of_deliberation(sitting: &Sitting, positions: &[usize]) -> Self {
        let mut debatable = sitting.variables(positions);
        debatable.retain(|variable| variable.kind != VariableType::Text && sitting.members.len() > 1);
        let output = usual_reply(&debatable, sitting.settings.jury.evidence);
        if debatable.is_empty() {
            Self::default()
        } else {
            Self { calls: 1.0, input: 5.0 + sitting.members.len() as f64 * output, output }
        }
    }

    pub fn units(self) -> f64 {
        self.input + WRITING_COST * self.output
    }

    pub fn add(&mut self, other: Self, times: f64) {
        self.calls += other.calls * times;
        self.input += other.input * times;
        self.output += other.output * times;
    }
}

/// How fast each model has been on this machine.
pub(super) struct Paces {
    timed: BTreeMap<String, f64>,
    cores: f64,
    /// Of the models asked about so far.
    pub all_timed: bool,
}

impl Paces {
    pub fn of(context: &Context) -> Result<Self> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from).min(8) as f64;
        Ok(Self { timed: context.engine.home.preferences()?.paces, cores, all_timed: true })
    }

    pub fn seconds(&mut self, model: &Model, units: f64) -> f64 {
        let timed = self.timed.get(&model.digest).copied();
        self.all_timed &= timed.is_some() || units == 0.0;
        let overhead = if model.kind == ModelKind::Embedding { 0.0 } else { UNTIMED_OVERHEAD };
        units * timed.unwrap_or(overhead + UNTIMED_PACE * model.size as f64 / 1e9 / self.cores)
    }
}

fn usual_reply(variables: &[&Variable], form: EvidenceForm) -> f64 {
    variables.len() as f64 * if form == EvidenceForm::Quote { 24.0 } else { 8.0 }
}

pub fn run(context: &Context, request: JuryRequest) -> Result<Plan> {
    let sitting = Sitting::open(context, context.open_study()?, JuryRequest { corpus: None, ..request })?;
    of(context, &sitting, &sitting.items)
}

pub(super) fn of(context: &Context, sitting: &Sitting, items: &[Key]) -> Result<Plan> {
    let (store, form) = (&sitting.study.store, sitting.settings.jury.evidence);
    let mut plan = Plan { items: items.len(), ..Plan::default() };
    // For each member: its votes, the deliberations known to be owed, and those that the missing votes may bring.
    let mut efforts = vec![[Effort::default(); 3]; sitting.members.len()];
    let (mut voted, mut disputed, mut too_long) = (0, 0, 0);
    let smallest_limit = sitting.live().map(|(_, live)| live.limit).min().unwrap_or(usize::MAX);
    let largest_limit = sitting.live().map(|(_, live)| live.limit).max().unwrap_or(0);

    for &key in items {
        context.task.check()?;
        let (item, record) = (store.item(key)?, sitting.lens.record(store, key)?);
        let exhibit = Exhibit::new(&item.text, form);
        let votes: Vec<_> = (sitting.members.iter())
            .map(|member| sitting.vote_question(&record, &exhibit, member, member.live.as_ref()?))
            .collect();
        let mut awaited: Vec<usize> = votes.iter().flatten().flat_map(|question| question.variables.clone()).collect();
        awaited.sort_unstable();
        awaited.dedup();
        if awaited.is_empty() {
            voted += 1;
            disputed += usize::from(
                sitting
                    .lens
                    .variables()
                    .any(|(at, variable)| rules::is_disputed(variable, &sitting.votes(&record, at))),
            );
        }
        let deliberation = Effort::of_deliberation(sitting, &awaited);

        let mut longest = 0;
        for ((member, vote), [voting, owed, possible]) in sitting.members.iter().zip(votes).zip(&mut efforts) {
            let Some(live) = &member.live else { continue };
            let known = if awaited.is_empty() {
                sitting.deliberation_questions(&record, &exhibit, member, live)?
            } else {
                vec![]
            };
            for question in vote.iter().chain(&known) {
                let reasoning = sitting
                    .settings
                    .jury
                    .reasoning
                    .then(|| live.clone().thinking(sitting.settings.traces.thinking_tokens));
                let read = question.conversation.tokens()
                    + reasoning.map_or(0, |live| TOKENS_FOR_A_LABEL + live.thinking_tokens);
                let written = reply::budget(&sitting.variables(&question.variables), form);
                longest = longest.max(read + 2 * written + live.thinking_tokens + deliberation.input as usize);
                let effort = if question.blind { &mut *voting } else { &mut *owed };
                if effort.calls == 0.0 && question.blind {
                    effort.input += question.conversation.briefing.iter().map(Message::tokens).sum::<usize>() as f64;
                }
                effort.add(
                    if question.blind { Effort::of_vote(sitting, question) } else { Effort::of(sitting, question) },
                    1.0,
                );
            }
            possible.add(deliberation, 1.0);
        }
        if longest > 0 {
            plan.to_ask.insert(key);
            too_long += usize::from(longest > smallest_limit);
            if !super::call::cannot_fit([&*item.text], largest_limit) {
                plan.longest = plan.longest.max(longest);
            }
        }
    }

    let dispute_share = if voted >= ENOUGH_VOTED { disputed as f64 / voted as f64 } else { ASSUMED_DISPUTES };
    let mut paces = Paces::of(context)?;
    let at_once =
        sitting.pool.as_ref().map_or(1, |pool| pool.concurrency(&sitting.digests())).min(plan.to_ask.len().max(1));
    for (member, [voting, mut deliberating, possible]) in sitting.members.iter().zip(efforts) {
        deliberating.add(possible, dispute_share);
        let calls_a_vote = 1 + usize::from(sitting.settings.jury.reasoning);
        let (votes, deliberations) = (voting.calls as usize / calls_a_vote, deliberating.calls.ceil() as usize);
        let units = voting.units() + deliberating.units();
        let seconds = member.live.as_ref().map_or(0.0, |live| paces.seconds(&live.model, units)) / at_once as f64;
        plan.calls += votes * calls_a_vote + deliberations;
        plan.input_tokens += (voting.input + deliberating.input) as usize;
        plan.output_tokens += (voting.output + deliberating.output) as usize;
        plan.seconds += seconds;
        plan.members.push(MemberPlan {
            name: member.name.clone(),
            imported: member.live.is_none(),
            votes,
            deliberations,
            seconds,
        });
    }
    (plan.items_to_ask, plan.timed) = (plan.to_ask.len(), paces.all_timed);
    plan.notes = members::family_notes(&sitting.members);
    plan.notes.extend(sitting.notes_on_imported_members()?);
    if too_long > 0 {
        plan.notes.push(format!(
            "{too_long} of the items may not fit in a context of {smallest_limit} tokens. An item that does not is \
             recorded as a failure, never cut short."
        ));
    }
    Ok(plan)
}
