//! Putting the open requests to a model, on this machine or through Anthropic's API.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use moot_base::{Code, Error, Remedy, Result, locked};
use moot_core::jury::supervision::{self, SupervisorPrompt};
use moot_core::jury::{prompt, seats};
use moot_core::settings::{Settings, SupervisorMode};
use moot_core::{digest, keys::ItemKey, message::Message};
use moot_models::servers::ServerPool;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::api::{CostEstimate, PaidApi};
use super::open_queue;
use crate::juries::runner::model::{self, SeatedModel};
use crate::juries::runner::{ModelQuery, RunProgress, Runner};
use crate::study::current::review_queue::{CurrentRuling, SupervisorQueue, SupervisorRequest};
use crate::study::store::{Conversation, Failure, RunPurpose, Store};
use crate::study::{Context, Study, StudyLock, StudySnapshot};

#[derive(Debug, Default, Deserialize, TS)]
pub struct SupervisorRunRequest {
    /// A local model to use in place of the supervisor in the settings.
    pub model: Option<String>,
    /// The plan's `confirmation`, once the person has agreed to it.
    pub confirmed: Option<String>,
}

#[derive(Debug, Serialize, TS)]
pub struct SupervisorPlan {
    pub model: String,
    pub requests: usize,
    pub texts: usize,
    /// The expected cost, if texts would leave the machine.
    pub cost: Option<CostEstimate>,
    /// The question that the person must agree to, if there is one.
    pub question: Option<String>,
    /// A hash of these requests, this model and this address, which the run must be given back.
    pub confirmation: String,
}

#[derive(Debug, Default, Serialize, TS)]
pub struct SupervisorSummary {
    /// It is false if the run was paused.
    pub finished: bool,
    pub ruled: usize,
    /// Each failure as "item, variable: cause". The next run asks these again.
    pub failures: Vec<String>,
    pub open: usize,
    /// The US dollars spent in this run.
    pub spent: f64,
}

/// Gives the supervisor's model, and its API if it is a paid one.
fn choose(context: &Context, study: &Study, local_model: Option<String>) -> Result<(String, Option<PaidApi>)> {
    let mut settings = study.supervision()?.supervisor;
    if local_model.is_some() {
        (settings.mode, settings.model) = (SupervisorMode::Model, local_model);
    }
    if settings.mode == SupervisorMode::Person {
        let hint = "Have them review the requests, or choose a model.";
        return Err(Error::new("this study's supervisor is a person", hint).with(Remedy::Review));
    }
    let none = || Error::new("the supervisor has no model", "Choose one.").with(Remedy::EditSupervisor("model".into()));
    let model = settings.model.clone().ok_or_else(none)?;
    let api = (settings.mode == SupervisorMode::Api).then(|| PaidApi::new(context, &settings, &model)).transpose()?;
    Ok((model, api))
}

pub fn plan(context: &Context, request: SupervisorRunRequest) -> Result<SupervisorPlan> {
    let (study, snapshot, queue) = open_queue(context)?;
    let (model, api) = choose(context, &study, request.model)?;
    plan_for(&study, &snapshot, &queue, model, api.as_ref()).map(|(plan, _)| plan)
}

/// Gives the plan, and the number of tokens in the longest request.
fn plan_for(
    study: &Study,
    snapshot: &StudySnapshot,
    queue: &SupervisorQueue,
    model: String,
    api: Option<&PaidApi>,
) -> Result<(SupervisorPlan, usize)> {
    let (open, mut tokens) = (queue.open(&study.store)?, vec![]);
    for &(item, position, request) in &open {
        let text = study.store.item(item)?.text;
        let brief =
            SupervisorPrompt::new(&snapshot.codebook.variables[position], request.task, &request.candidates, &text);
        tokens.push(brief.messages(&snapshot.codebook).iter().map(Message::tokens).sum::<usize>());
    }
    let texts = open.iter().map(|(item, ..)| item).collect::<HashSet<_>>().len();
    let cost = api.map(|api| api.cost(&study.store, &tokens)).transpose()?;
    let question = cost.as_ref().filter(|_| texts > 0).map(|CostEstimate { host, estimate, spent, limit }| {
        format!(
            "Send {texts} {} to {host} for {model}? That leaves this machine, and should cost about ${estimate:.2}. \
             The study has spent ${spent:.2} of its limit of ${limit:.2}.",
            if texts == 1 { "text" } else { "texts" }
        )
    });
    let ids: Vec<_> = open.iter().map(|(.., request)| &request.id).collect();
    let confirmation = digest::of(&(&question, ids));
    let plan = SupervisorPlan { model, requests: open.len(), texts, cost, question, confirmation };
    Ok((plan, tokens.into_iter().max().unwrap_or(0)))
}

pub fn run(context: &Context, request: SupervisorRunRequest) -> Result<SupervisorSummary> {
    let (study, snapshot, queue) = open_queue(context)?;
    let _lock = study.hold(StudyLock::Run)?;
    let (model, api) = choose(context, &study, request.model)?;
    let (plan, longest) = plan_for(&study, &snapshot, &queue, model, api.as_ref())?;
    if let Some(question) = plan.question.filter(|_| request.confirmed.as_ref() != Some(&plan.confirmation)) {
        let message = "nothing was sent, since this run is not confirmed";
        return Err(Error::new(message, question).with_code(Code::NeedsConsent));
    }
    let (store, settings, mut open) = (&study.store, study.settings()?, queue.open(&study.store)?);
    let (pool, seated) = match api {
        Some(api) => api.seat(context)?,
        None => seat(context, store, &settings, &plan.model, !open.is_empty())?,
    };
    let manifest = model::manifest(&pool, prompt::VERSION, [(&*plan.model, &seated)], &snapshot.codebook, &settings);
    let (longest, spent) = (longest + supervision::MOST_TOKENS + seated.thinking_tokens, store.spent()?);
    let purpose = (RunPurpose::Rulings, snapshot.setup_hash());
    let mut runner = Runner::begin(context, store, purpose, &manifest, Some(pool), longest)?;

    // Requests with the same instructions follow one another, so that a server has them cached.
    open.sort_by_key(|(_, position, request)| (*position, request.task as u8));
    let (failures, mut asked) = (Mutex::new(vec![]), 0);
    let ended = runner.spread(
        (&Vec::from_iter(0..open.len()), &[&seated.model.digest], 1),
        |study| study,
        |_, runner, places| {
            for &place in places {
                let failure = rule(runner, &snapshot, (&plan.model, &seated), open[place])?;
                locked(&failures).extend(failure.map(|failure| (place, failure)));
            }
            Ok(())
        },
        |runner, places| {
            asked += places.len();
            runner.report(RunProgress::even("Supervising", asked, open.len()))
        },
    );
    let (finished, _) = runner.end(ended)?;
    let (still_open, mut failures) = (queue.open(store)?.len(), std::mem::take(&mut *locked(&failures)));
    failures.sort();
    Ok(SupervisorSummary {
        finished,
        ruled: plan.requests.saturating_sub(still_open),
        failures: failures.into_iter().map(|(_, failure)| failure).collect(),
        open: still_open,
        spent: store.spent()? - spent,
    })
}

/// Seats a model on the jury's own servers. It thinks before it rules if the members reason before they vote.
fn seat(
    context: &Context,
    store: &Store,
    settings: &Settings,
    model: &str,
    has_work: bool,
) -> Result<(Arc<ServerPool>, SeatedModel)> {
    let (pool, mut models) = model::seat_models(context, store, settings, &seats::seat(&[model.into()])?)?;
    let seated = models.remove(0).thinking(if settings.jury.reasoning { settings.traces.thinking_tokens } else { 0 });
    if has_work {
        seated.tried(context, &pool)?;
        seated.notes(false).into_iter().for_each(|note| context.task.note(note));
    }
    if settings.jury.members.iter().any(|member| seats::full_name(member) == seats::full_name(model)) {
        context.task.note(format!("{model} is on the jury too, so it will tend to confirm its own answers."));
    }
    Ok((pool, seated))
}

/// Asks for one ruling and stores it. Gives the failure as "item, variable: cause".
fn rule(
    runner: &mut Runner,
    snapshot: &StudySnapshot,
    (supervisor, seated): (&str, &SeatedModel),
    (item, position, request): (ItemKey, usize, &SupervisorRequest),
) -> Result<Option<String>> {
    let (store, variable) = (runner.store, &snapshot.codebook.variables[position]);
    let item = store.item(item)?;
    let brief = SupervisorPrompt::new(variable, request.task, &request.candidates, &item.text);
    let [instructions, turn] = brief.messages(&snapshot.codebook);
    let conversation = Conversation { briefing: Arc::new(vec![instructions]), turns: vec![turn] };
    let query = ModelQuery::new(seated, &conversation, brief.schema(), supervision::MOST_TOKENS, &item.id);
    let query = ModelQuery { item: Some(item.key), ..query };
    let answered = runner.ask(&query)?;
    let ruling = answered.reply().and_then(|reply| brief.read(&reply.content).map_err(Failure::outside_schema));
    runner.write(|| {
        let answer = runner.save(&query, &answered, ruling.is_ok())?;
        let Ok((ballot, remarks)) = ruling.clone() else { return Ok(()) };
        let family = Some(seated.model.family.clone()).filter(|family| !family.is_empty());
        request.rule(store, CurrentRuling { supervisor: supervisor.into(), family, ballot, remarks, answer })
    })?;
    runner.track(supervisor, &format!("item {}", item.id), ruling.as_ref().err())?;
    Ok(ruling.err().map(|failure| format!("{}, {}: {}", item.id, variable.id, failure.message)))
}
