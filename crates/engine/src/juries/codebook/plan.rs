//! Estimates what a run would cost. It sends no item to a model, but runs the trial of an untried model that has work.

use std::collections::HashSet;

use indexmap::IndexSet;
use moot_base::{Note, Remedy, Result};
use moot_core::jury::reply::{self, PromptItem};
use moot_core::{jury::rules, keys::ItemKey, problem::count, traces::attempt::TOKENS_FOR_A_LABEL};
use moot_models::trial::TokenCounts;
use serde::Serialize;
use ts_rs::TS;

use super::estimate::{ASSUMED_DISPUTES, MemberSpeeds, deliberation_after, effort_of};
use super::{JuryRequest, jury::CodebookJury, members};
use crate::juries::runner::call::cannot_fit;
use crate::study::Context;

/// The sample's own share of disputes is used once this many items have been voted on.
const ENOUGH_VOTED: usize = 10;

#[derive(Debug, Default, Serialize, TS)]
pub struct JuryPlan {
    pub items: usize,
    /// The items on which something is still to be asked.
    pub items_to_ask: usize,
    pub members: Vec<MemberPlan>,
    pub calls: usize,
    /// Tokens that the server has to read, beyond those that it has cached.
    pub input_tokens: usize,
    pub output_tokens: usize,
    pub seconds: f64,
    /// Always true, since a member is timed in its trial.
    pub timed: bool,
    /// The number of sample votes that were cast under an earlier version of the prompt.
    pub earlier_votes: usize,
    /// Whether the sample has, or after this run will have, votes under today's version beside them.
    pub mixes_prompts: bool,
    pub notes: Vec<Note>,
    /// The part of `notes` that is about the members which have work.
    #[serde(skip)]
    pub(super) model_notes: IndexSet<Note>,
    #[serde(skip)]
    pub(super) to_ask: HashSet<ItemKey>,
    /// The number of tokens in the longest conversation.
    #[serde(skip)]
    pub(super) longest: usize,
}

#[derive(Debug, Default, Serialize, TS)]
pub struct MemberPlan {
    pub name: String,
    pub imported: bool,
    pub votes: usize,
    /// The number of deliberations, which is an estimate until the votes are in.
    pub deliberations: usize,
    pub seconds: f64,
}

pub(super) fn mixing_note(earlier_votes: usize) -> Note {
    let votes = count(earlier_votes, "vote");
    let text = format!(
        "{votes} on the sample came from an earlier wording of Moot's prompt, and new ones get today's. All of them \
         count. To have one wording throughout, ask the sample again."
    );
    Note::new(text, Remedy::AskAgain)
}

pub fn run(context: &Context, request: JuryRequest) -> Result<JuryPlan> {
    let jury = CodebookJury::open(context, context.open_study()?, JuryRequest { corpus: None, ..request })?;
    of(context, &jury, &jury.items)
}

/// Checks that the study's jury can be seated, and gives the size of the sample.
pub(crate) fn check(context: &Context) -> Result<usize> {
    Ok(CodebookJury::open(context, context.open_study()?, JuryRequest::default())?.items.len())
}

pub(super) fn of(context: &Context, jury: &CodebookJury, items: &[ItemKey]) -> Result<JuryPlan> {
    let (store, form) = (&jury.study.store, jury.settings.jury.evidence);
    let mut plan = JuryPlan { items: items.len(), ..JuryPlan::default() };
    // For each member: its votes, the deliberations known to be owed, and those that the missing votes may bring.
    let mut efforts = vec![[TokenCounts::default(); 3]; jury.members.len()];
    let (mut voted, mut disputed, mut too_long) = (0, 0, 0);
    let smallest_limit = jury.seated().map(|(_, seated)| seated.limit).min().unwrap_or(usize::MAX);
    let largest_limit = jury.seated().map(|(_, seated)| seated.limit).max().unwrap_or(0);

    for &key in items {
        context.task.check()?;
        let (item, record) = (store.item(key)?, jury.snapshot.record(store, key)?);
        let prompt_item = PromptItem::new(&item.text, form);
        let votes = Vec::from_iter(jury.members.iter().map(|member| jury.vote_question(&record, &prompt_item, member)));
        let mut awaited: Vec<usize> = votes.iter().flatten().flat_map(|question| question.variables.clone()).collect();
        awaited.sort_unstable();
        awaited.dedup();
        if awaited.is_empty() {
            voted += 1;
            let is_disputed = |(at, variable)| rules::is_disputed(variable, &jury.votes(&record, at));
            disputed += usize::from(jury.snapshot.variables().any(is_disputed));
        }
        let first = jury.members.iter().zip(&votes).find_map(|(it, vote)| it.seated.as_ref().zip(vote.as_ref()));
        let vote = first.map(|(seated, question)| effort_of(jury, question, seated));
        let deliberation = deliberation_after(jury, vote.unwrap_or_default(), &awaited);

        let mut longest = 0;
        for ((member, vote), [voting, owed, possible]) in jury.members.iter().zip(votes).zip(&mut efforts) {
            let Some(seated) = &member.seated else { continue };
            let known = awaited.is_empty().then(|| jury.deliberation_questions(&record, &prompt_item, member, seated));
            let known = known.transpose()?.unwrap_or_default();
            for question in vote.iter().chain(&known) {
                let reasoning =
                    jury.settings.jury.reasoning.then(|| seated.clone().thinking(jury.settings.traces.thinking_tokens));
                let read = question.conversation.tokens()
                    + reasoning.map_or(0, |seated| TOKENS_FOR_A_LABEL + seated.thinking_tokens);
                let written = reply::budget(&jury.variables(&question.variables), form);
                longest = longest.max(read + 2 * written + seated.thinking_tokens + deliberation.input as usize);
                (if question.blind { &mut *voting } else { &mut *owed }).add(effort_of(jury, question, seated), 1.0);
            }
            possible.add(deliberation, 1.0);
            for (position, _) in jury.snapshot.variables() {
                let hash = jury.vote(&record, position, member).and_then(|vote| vote.setup_hash.as_ref());
                let is_earlier = hash.is_some_and(|hash| hash != seated.setup_hash());
                plan.earlier_votes += usize::from(is_earlier);
                plan.mixes_prompts |= !is_earlier;
            }
        }
        if longest > 0 {
            plan.to_ask.insert(key);
            too_long += usize::from(longest > smallest_limit);
            if !cannot_fit([&*item.text], largest_limit) {
                plan.longest = plan.longest.max(longest);
            }
        }
    }

    let dispute_share = if voted >= ENOUGH_VOTED { disputed as f64 / voted as f64 } else { ASSUMED_DISPUTES };
    let mut speeds = MemberSpeeds::of(context, jury, true)?;
    for (member, [voting, mut deliberating, possible]) in jury.members.iter().zip(efforts) {
        deliberating.add(possible, dispute_share);
        let calls_a_vote = 1 + usize::from(jury.settings.jury.reasoning);
        let (votes, deliberations) = (voting.calls as usize / calls_a_vote, deliberating.calls.ceil() as usize);
        let (mut all, mut seconds) = (voting, 0.0);
        all.add(deliberating, 1.0);
        if let Some(seated) = member.seated.as_ref().filter(|_| all.calls > 0.0) {
            seconds = speeds.seconds(seated, all, plan.to_ask.len())? + speeds.starting_seconds(seated, voting)?;
            plan.model_notes.extend(seated.notes(votes > 0));
            plan.input_tokens += (voting.cached / voting.calls.max(1.0)) as usize;
        }
        plan.calls += votes * calls_a_vote + deliberations;
        plan.input_tokens += (voting.input + deliberating.input) as usize;
        plan.output_tokens += (voting.output + deliberating.output) as usize;
        plan.seconds += seconds;
        let imported = member.seated.is_none();
        plan.members.push(MemberPlan { name: member.name.clone(), imported, votes, deliberations, seconds });
    }
    (plan.items_to_ask, plan.timed) = (plan.to_ask.len(), speeds.all_timed);
    plan.mixes_prompts &= plan.earlier_votes > 0;
    plan.notes = Vec::from_iter(plan.model_notes.iter().cloned().chain(members::family_notes(&jury.members)));
    plan.notes.extend(plan.mixes_prompts.then(|| mixing_note(plan.earlier_votes)));
    plan.notes.extend(jury.notes_on_imported_members());
    if too_long > 0 {
        plan.notes.push(Note::from(format!(
            "{too_long} of the items may not fit in a context of {smallest_limit} tokens. An item that does not is \
             recorded as a failure, never cut short."
        )));
    }
    Ok(plan)
}
