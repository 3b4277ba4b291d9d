//! Forecasts the time and the errors of each strategy for labelling the corpus, by replaying it on the sample.

use moot_base::{Error, Note, ProgressUnit, Result};
use moot_core::stats::{Figure, proportion::weighted_share, score::credit};
use moot_core::{jury::reply::PromptItem, keys::ItemKey, problem::count, value::Value};
use moot_models::trial::TokenCounts;
use serde::Serialize;
use ts_rs::TS;

use super::training::{self, TrainingData};
use crate::juries::codebook::embedder::{Embedder, TEXTS_A_CALL};
use crate::juries::codebook::estimate::{ASSUMED_DISPUTES, MemberSpeeds};
use crate::juries::codebook::route::{ItemRoute, Shortcuts};
use crate::juries::codebook::{JuryRequest, ask, estimate, jury::CodebookJury, members::Member, plan};
use crate::juries::runner::call::{self, ModelCaller};
use crate::study::{Context, ItemRecord, store::CorpusStrategy};

/// This many items outside the sample stand for the rest, in their length and in their stored answers.
const PROBES: usize = 300;

#[derive(Debug, Serialize, TS)]
pub struct Forecast {
    /// The number of items outside the sample.
    pub items: u64,
    /// While this is false, errors are not known, and times assume a usual share of disputes.
    pub sample_decided: bool,
    pub embedding_model: Option<String>,
    /// The strategies, fastest first. The apprentice is among them once it can be trained.
    pub ways: Vec<StrategyForecast>,
    /// The strategy with which a run has begun to label the corpus, and whether it has labelled every current item.
    pub begun: Option<(CorpusStrategy, bool)>,
    /// False while some model has not run here, and its time is a guess.
    pub timed: bool,
    /// The number of sample votes under an earlier version of the prompt, if a run would add others under today's.
    pub earlier_votes: usize,
    /// For each variable, what the apprentice learned.
    #[serde(rename = "schoolings")]
    pub trainings: Vec<String>,
    pub notes: Vec<Note>,
}

#[derive(Debug, Serialize, TS)]
pub struct StrategyForecast {
    pub way: CorpusStrategy,
    /// The time and the calls count only the answers that are not stored yet.
    pub seconds: f64,
    pub calls: u64,
    /// The share of items about which no member is asked.
    pub spared: f64,
    /// The expected error of each variable. It is empty until the sample is decided.
    pub variables: Vec<ExpectedError>,
}

#[derive(Debug, Serialize, TS)]
pub struct ExpectedError {
    pub variable: String,
    /// The share of labels that differ from the reference.
    pub error: Figure,
    /// The share of labels that differ from those of the complete protocol.
    pub differs: f64,
}

/// The shares of items that a strategy sends through each part of the protocol.
struct JuryWorkload {
    /// The share of all items about which no member is asked.
    spared: f64,
    /// Of the remaining items, the share that each member is asked about, and the share that is deliberated on.
    members: Vec<f64>,
    deliberation: f64,
}

/// An item outside the sample, read once for all strategies.
struct ForecastItem {
    key: ItemKey,
    text: String,
    record: ItemRecord,
    /// For each member, the vote that it still owes.
    votes: Vec<TokenCounts>,
}

impl ForecastItem {
    fn read(jury: &CodebookJury, key: ItemKey) -> Result<Self> {
        let store = &jury.study.store;
        let (text, record) = (store.item(key)?.text, jury.snapshot.record(store, key)?);
        let prompt_item = PromptItem::new(&text, jury.settings.jury.evidence);
        let vote = |member: &Member| {
            let seated = member.seated.as_ref()?;
            Some(estimate::effort_of(jury, &jury.vote_question(&record, &prompt_item, member)?, seated))
        };
        let votes = jury.members.iter().map(|member| vote(member).unwrap_or_default()).collect();
        Ok(Self { key, text, record, votes })
    }
}

/// Gives nothing where the sample is the whole study. It embeds the sample, and sends no text to a member.
pub fn run(context: &Context, request: JuryRequest) -> Result<Option<Forecast>> {
    // A study that is only being looked at causes no trial.
    let is_asked_for = request.corpus.is_some();
    let request = JuryRequest { corpus: Some(CorpusStrategy::Apprentice), ..request };
    let jury = &CodebookJury::open(context, context.open_study()?, request)?;
    let store = &jury.study.store;
    let (items, probes) = (store.item_count()? - jury.items.len() as u64, store.probe_outside_sample(PROBES)?);
    if probes.is_empty() {
        return Ok(None);
    }
    let plan = plan::of(context, jury, &jury.items)?;
    let sample_decided = plan.to_ask.is_empty();
    let sample = sample_decided.then(|| TrainingData::read(jury)).transpose()?;
    let early = Shortcuts { stops_early: true, ..Shortcuts::default() };
    let mut strategies = vec![(CorpusStrategy::Early, early), (CorpusStrategy::Full, Shortcuts::default())];
    let (mut trainings, mut notes) = (vec![], vec![]);
    if sample.is_none() {
        notes.push("Errors, and what an apprentice would take, are known once the sample is decided.".into());
    }
    if let (Some(embedder), Some(sample)) = (&jury.embedder, &sample) {
        embed_sample(context, jury, embedder)?;
        let (shortcuts, trained) = training::train(jury, embedder, sample)?;
        trainings.extend(jury.snapshot.variables().map(|(at, variable)| trained[at].describe(&variable.id)));
        strategies.insert(0, (CorpusStrategy::Apprentice, shortcuts));
    }

    let (draw, scopes) = (store.draw()?, jury.snapshot.variables().map(|(at, _)| jury.snapshot.scope(at)));
    let runs = scopes.map(|scope| Ok(store.corpus_runs(scope)?.into_iter().next())).collect::<Result<Vec<_>>>()?;
    let is_whole = runs.iter().all(|run| run.as_ref().is_some_and(|run| run.whole(&draw).is_some()));
    let begun = runs.iter().flatten().next().map(|run| (run.way, is_whole));
    if begun.is_some() {
        let items = count(items as usize, "item");
        notes.push(Note::from(format!(
            "A run labels all {items} outside the sample in one way. Every answer is kept, so going back to an earlier \
             way costs no call."
        )));
    }

    let mut speeds = MemberSpeeds::of(context, jury, is_asked_for)?;
    let probes = probes.into_iter().map(|key| ForecastItem::read(jury, key)).collect::<Result<Vec<_>>>()?;
    let forecasts = strategies.iter().map(|&(way, ref shortcuts)| {
        context.task.check()?;
        let (workload, variables) = match &sample {
            Some(sample) => replay(jury, shortcuts, sample)?,
            None => (assumed(jury, shortcuts), vec![]),
        };
        let (mut seconds, mut calls, mut votes) = (0.0, 0.0, vec![TokenCounts::default(); jury.members.len()]);
        for probe in &probes {
            let (more_seconds, more_calls) = cost(jury, shortcuts, &workload, &mut speeds, probe, &mut votes)?;
            (seconds, calls) = (seconds + more_seconds, calls + more_calls);
        }
        let scale = items as f64 / probes.len() as f64;
        seconds *= scale;
        for (member, votes) in jury.members.iter().zip(votes) {
            let Some(seated) = &member.seated else { continue };
            // A member that may be asked about no item at all may not be loaded.
            let chance = 1.0 - (-votes.calls * scale).exp();
            let one = TokenCounts { cached: votes.cached / votes.calls, calls: 1.0, ..votes };
            seconds += if chance > 0.0 { chance * speeds.starting_seconds(seated, one)? } else { 0.0 };
        }
        let calls = (calls * scale).ceil() as u64;
        Ok(StrategyForecast { way, seconds, calls, spared: workload.spared, variables })
    });
    let ways: Vec<_> = forecasts.collect::<Result<_>>()?;
    let would_mix = ways.iter().any(|forecast| forecast.calls > 0) && !plan.mixes_prompts;
    let earlier_votes = if would_mix { plan.earlier_votes } else { 0 };
    notes.extend((earlier_votes > 0).then(|| plan::mixing_note(earlier_votes)));
    let embedding_model = jury.embedder.as_ref().map(|embedder| embedder.model.name.clone());
    let timed = speeds.all_timed;
    Ok(Some(Forecast { items, sample_decided, embedding_model, ways, begun, timed, earlier_votes, trainings, notes }))
}

fn embed_sample(context: &Context, jury: &CodebookJury, embedder: &Embedder) -> Result<()> {
    let (store, mut caller) = (&jury.study.store, ModelCaller::new(context, jury.pool.clone(), 0));
    let missing = store.not_embedded(&embedder.identity, &jury.items)?;
    for (batch, done) in missing.chunks(TEXTS_A_CALL).zip((0..).step_by(TEXTS_A_CALL)) {
        context.task.advance("Embedding the sample", done, missing.len() as u64, ProgressUnit::default())?;
        if let failures @ [(id, failure), _, ..] = &embedder.embed(&mut caller, store, batch)?[..]
            && failures.len() == batch.len()
        {
            let message = format!("{} could not embed item {id}: {}", embedder.model.name, failure.message);
            return Err(Error::new(message, "Mend that, or choose another embedding model."));
        }
    }
    caller.save_speeds()
}

fn replay(
    jury: &CodebookJury,
    shortcuts: &Shortcuts,
    sample: &TrainingData,
) -> Result<(JuryWorkload, Vec<ExpectedError>)> {
    let routes = sample.routes(jury, shortcuts)?;
    let share = |of: &dyn Fn(&ItemRoute) -> Option<bool>| {
        let rows = routes.iter().zip(&sample.rows);
        weighted_share(rows.filter_map(|(route, row)| Some((f64::from(of(route)?), row.weight)))).value
    };
    // Where the apprentice takes the whole sample, the few items that it leaves elsewhere will be hard ones.
    let before_jury =
        |of: &dyn Fn(&ItemRoute) -> bool| share(&|route| (route.asked > 0).then(|| of(route))).unwrap_or(1.0);
    let workload = JuryWorkload {
        spared: share(&|route| Some(route.asked == 0)).unwrap_or(0.0),
        members: (0..jury.members.len()).map(|seat| before_jury(&|route| route.asked > seat)).collect(),
        deliberation: before_jury(&|route| route.deliberates),
    };
    let errors = jury.snapshot.variables().map(|(position, variable)| {
        let replays = routes.iter().zip(&sample.rows);
        let replays = replays.map(|(route, row)| route.decide(jury, row.key, &row.record, position).1);
        let given = Vec::from_iter(replays.map(|decision| decision.value));
        let against = |truths: &mut dyn Iterator<Item = &[Value]>| {
            let known = truths.zip(&given).zip(&sample.rows).filter(|((truth, _), _)| !truth.is_empty());
            weighted_share(known.map(|((truth, it), row)| (1.0 - credit(variable, truth, it.as_ref()), row.weight)))
        };
        ExpectedError {
            variable: variable.id.clone(),
            error: against(&mut sample.truths[position].iter().map(Vec::as_slice)),
            differs: against(&mut sample.outcomes[position].iter().map(Option::as_slice)).value.unwrap_or(0.0),
        }
    });
    Ok((workload, errors.collect()))
}

fn assumed(jury: &CodebookJury, shortcuts: &Shortcuts) -> JuryWorkload {
    let members = jury.members.len();
    let asked = |seat| if shortcuts.stops_early && seat > members / 2 { ASSUMED_DISPUTES.powi(2) } else { 1.0 };
    let deliberation = if members > 1 { ASSUMED_DISPUTES.min(asked(members - 1)) } else { 0.0 };
    JuryWorkload { spared: 0.0, members: (0..members).map(asked).collect(), deliberation }
}

/// Gives the seconds and the calls that one item is still expected to take, and adds each member's part to `votes`.
fn cost(
    jury: &CodebookJury,
    shortcuts: &Shortcuts,
    workload: &JuryWorkload,
    speeds: &mut MemberSpeeds,
    probe: &ForecastItem,
    votes: &mut [TokenCounts],
) -> Result<(f64, f64)> {
    let (store, key) = (&jury.study.store, probe.key);
    let (mut seconds, mut calls, mut chance) = (0.0, 0.0, 1.0);
    if let Some(Embedder { model, identity }) = jury.embedder.as_ref().filter(|_| shortcuts.has_apprentice())
        && store.embedding(identity, key)?.is_none()
    {
        seconds = speeds.embedding_seconds(model, call::tokens_in(&probe.text));
        // Even where the apprentice takes the whole sample, a new item may be harder than any of those.
        (calls, chance) = (1.0 / TEXTS_A_CALL as f64, (1.0 - workload.spared).max(1.0 / (jury.items.len() + 1) as f64));
    }
    if ask::is_owed(jury, shortcuts, key)?.is_none() {
        return Ok((seconds, calls));
    }
    let deliberates = shortcuts.route(jury, key, &probe.record)?.deliberates;
    let positions = Vec::from_iter(0..jury.snapshot.current.len());
    for (((member, asked), &vote), votes) in jury.members.iter().zip(&workload.members).zip(&probe.votes).zip(votes) {
        let Some(seated) = &member.seated else { continue };
        let mut effort = TokenCounts::default();
        effort.add(vote, chance * asked);
        votes.add(effort, 1.0);
        let deliberation = estimate::deliberation_after(jury, vote, &positions);
        effort.add(deliberation, chance * if deliberates { 1.0 } else { workload.deliberation });
        seconds += speeds.seconds(seated, effort, usize::MAX)?;
        calls += effort.calls;
    }
    Ok((seconds, calls))
}
