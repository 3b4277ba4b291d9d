//! A run: every missing vote and deliberation on the sample, and the decisions that follow.

use std::collections::{BTreeMap, HashMap, hash_map::Entry};
use std::time::Instant;

use moot_core::jury::{FINAL, FIRST_ROUND, prompt, rules::Stage};
use serde::Serialize;
use ts_rs::TS;

use super::ask;
use super::call::context_for;
use super::members::Member;
use super::plan::{self, Plan};
use super::runner::{Runner, Standing};
use super::{JuryRequest, sitting::Sitting};
use crate::codebook::edited_variables;
use crate::store::{
    CoderKind, DecisionRow, Failure, FailureKind, Judgement, Key, Manifest, MemberRecord, Purpose, Usage,
};
use crate::study::Exclusive;
use crate::{Context, Error, Result};

/// Items with nothing to ask are settled this many to a transaction.
const BATCH_WHEN_IDLE: usize = 500;

#[derive(Debug, Default, Serialize, TS)]
pub struct RunSummary {
    /// False if it was paused.
    pub finished: bool,
    pub items: usize,
    pub decided: usize,
    #[serde(flatten)]
    pub usage: Usage,
    pub seconds: f64,
    pub stages: BTreeMap<Stage, usize>,
    /// Decisions for which no member had a vote.
    pub unlabelled: usize,
    pub failed_votes: usize,
    /// The first of each kind, as "member, item: cause".
    pub failures: Vec<String>,
}

pub fn run(context: &Context, request: JuryRequest) -> Result<RunSummary> {
    let began = Instant::now();
    context.task.update(|progress| progress.step = "Seating the jury".into());
    let study = context.open_study()?;
    let _lock = study.hold(Exclusive::Run)?;
    let mut sitting = Sitting::open(context, study, request)?;
    sitting.study.save_settings(&sitting.settings)?;
    let sources = enrol(&mut sitting)?;
    let plan = plan::of(context, &sitting)?;
    let store = &sitting.study.store;
    let questions = edited_variables(store, &sitting.lens)?.into_iter().filter_map(|edited| edited.question());
    plan.notes.iter().cloned().chain(questions).for_each(|note| context.task.note(note));

    let (basis, pool) = ((Purpose::Labels, sitting.lens.basis()), sitting.pool.clone());
    let mut runner = Runner::begin(context, store, basis, &manifest(&sitting, &plan), pool, plan.longest)?;
    let mut labelling = Labelling {
        sitting: &sitting,
        plan: &plan,
        sources,
        voters: HashMap::new(),
        failures: HashMap::new(),
        summary: RunSummary { items: sitting.items.len(), ..RunSummary::default() },
    };
    let ended = labelling.all_items(&mut runner);
    let (finished, usage) = runner.end(ended)?;

    let timings = runner.caller.timings();
    let timed =
        Vec::from_iter(timings.calls.iter().filter(|(_, calls)| calls.count > 2 && !sitting.settings.jury.reasoning));
    if !timed.is_empty() {
        let paces = timed.into_iter().map(|(digest, calls)| (digest.clone(), calls.seconds / calls.effort));
        context.engine.home.change(|preferences| preferences.paces.extend(paces))?;
    }
    let mut failures: Vec<String> = labelling.failures.into_values().collect();
    failures.sort();
    Ok(RunSummary { finished, usage, failures, seconds: began.elapsed().as_secs_f64(), ..labelling.summary })
}

/// Makes coders of the new members, and gives those of the two sources.
fn enrol(sitting: &mut Sitting) -> Result<[Key; 2]> {
    let (store, lens) = (&sitting.study.store, &mut sitting.lens);
    let mut coder = |name: &str, kind| -> Result<Key> {
        let coder = lens.coder(name).cloned().map_or_else(|| store.add_coder(name, kind, None), Ok)?;
        Ok(lens.coders.entry(coder.key).or_insert(coder).key)
    };
    for member in &mut sitting.members {
        member.coder = coder(&member.name, CoderKind::Model)?;
    }
    let sources = [coder(FIRST_ROUND, CoderKind::Derived)?, coder(FINAL, CoderKind::Derived)?];
    sitting.look_as_this_jury();
    Ok(sources)
}

fn manifest(sitting: &Sitting, plan: &Plan) -> Manifest {
    let record = |member: &Member| MemberRecord {
        name: member.name.clone(),
        family: member.family.clone(),
        digest: member.live.as_ref().map(|live| live.model.digest.clone()),
        context: member.live.as_ref().map(|live| context_for(live, plan.longest)),
        sampling: member.live.as_ref().map(|live| live.sampling.clone()),
    };
    Manifest {
        moot: env!("CARGO_PKG_VERSION").into(),
        ollama: sitting.pool.as_ref().and_then(|pool| pool.ollama_version()),
        prompt_version: prompt::VERSION,
        members: sitting.members.iter().map(record).collect(),
        codebook: sitting.lens.codebook.clone(),
        settings: sitting.settings.clone(),
    }
}

struct Labelling<'a> {
    sitting: &'a Sitting,
    plan: &'a Plan,
    sources: [Key; 2],
    /// For each member: whether it has cast any vote, or else why not.
    voters: HashMap<Key, Result<(), String>>,
    failures: HashMap<FailureKind, String>,
    summary: RunSummary,
}

impl Labelling<'_> {
    fn all_items(&mut self, runner: &mut Runner) -> Result<()> {
        let sitting = self.sitting;
        let (to_ask, idle): (Vec<Key>, Vec<Key>) =
            sitting.items.iter().partition(|item| self.plan.to_ask.contains(item));
        idle.chunks(BATCH_WHEN_IDLE).try_for_each(|batch| self.settle(runner, batch))?;
        runner.spread(
            (&to_ask, &sitting.digests()),
            |study| sitting.fork(study),
            ask::all,
            |runner, items| self.settle(runner, items),
        )?;
        self.check_that_each_member_voted()
    }

    /// Applies the rules to each item, and stores whatever that changes.
    fn settle(&mut self, runner: &Runner, items: &[Key]) -> Result<()> {
        if !items.is_empty() {
            runner.write(|| {
                items.iter().try_for_each(|&item| self.settle_item(item))?;
                runner.store.count_decided(runner.key, items.len())
            })?;
        }
        self.summary.decided += items.len();
        self.report_progress(runner)
    }

    fn settle_item(&mut self, item: Key) -> Result<()> {
        let (sitting, store) = (self.sitting, &self.sitting.study.store);
        let record = sitting.lens.record(store, item)?;
        for (position, variable) in sitting.lens.variables() {
            let (decision, scope) = (sitting.decide(&record, position), sitting.lens.scope(position));
            let mut failed_votes = 0;
            for member in &sitting.members {
                match sitting.vote(&record, position, member).map(|vote| &vote.outcome) {
                    Some(Ok(_)) => drop(self.voters.insert(member.coder, Ok(()))),
                    Some(Err(failure)) => {
                        failed_votes += 1;
                        self.voters.entry(member.coder).or_insert_with(|| Err(failure.message.clone()));
                        if let Entry::Vacant(first) = self.failures.entry(failure.kind) {
                            first.insert(format!(
                                "{}, item {}: {}",
                                member.name,
                                store.item_id(item)?,
                                failure.message
                            ));
                        }
                    }
                    None => {}
                }
            }
            match decision.outcome {
                Some(_) => *self.summary.stages.entry(decision.stage).or_default() += 1,
                None => self.summary.unlabelled += 1,
            }
            self.summary.failed_votes += failed_votes;

            let value = decision.outcome.as_ref().map(|ballot| ballot.value.clone());
            let row = DecisionRow { item, value, stage: decision.stage, flipped: decision.flipped, failed_votes };
            if store.decision(scope, item)?.as_ref() != Some(&row) {
                store.put_decision(scope, &row)?;
            }
            for (source, ballot) in self.sources.into_iter().zip([decision.first_round, decision.outcome]) {
                let outcome = ballot
                    .ok_or_else(|| Failure { kind: FailureKind::NoVotes, message: "no member has a vote".into() });
                let earlier = record.get(position, source, true);
                if earlier.is_none_or(|earlier| earlier.outcome != outcome) {
                    let (basis, supersedes) = (Some(scope.basis.to_owned()), earlier.map(|earlier| earlier.key));
                    store.add_judgement(
                        item,
                        &Judgement {
                            basis,
                            supersedes,
                            ..Judgement::new(&variable.id, scope.meaning, source, true, outcome)
                        },
                    )?;
                }
            }
        }
        Ok(())
    }

    fn check_that_each_member_voted(&self) -> Result<()> {
        self.sitting.members.iter().try_for_each(|member| match self.voters.get(&member.coder) {
            Some(Ok(())) => Ok(()),
            Some(Err(cause)) => Err(Error::new(
                format!("{} could not vote on any item: {cause}", member.name),
                "Mend that or replace this member, then run again.",
            )),
            None => Err(Error::new(
                format!("{} has no label on the sample under this codebook", member.name),
                "Import its labels again, or take it off the jury.",
            )),
        })
    }

    fn report_progress(&self, runner: &Runner) -> Result<()> {
        let RunSummary { items, decided, stages, failed_votes, .. } = &self.summary;
        let counts =
            stages.iter().map(|(stage, count)| (stage.words(), *count)).chain([("failed votes", *failed_votes)]);
        runner.report(Standing {
            step: "Labelling",
            done: *decided,
            total: *items,
            // A step is one member's turn to vote or to deliberate on an item that needs asking about.
            asked: runner.steps() / (2 * self.sitting.live().count()).max(1) as f64,
            to_ask: self.plan.items_to_ask,
            planned_seconds: Some(self.plan.seconds),
            counts: counts.collect(),
        })
    }
}
