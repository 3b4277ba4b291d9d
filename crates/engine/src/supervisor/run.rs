//! Putting the open requests to a model, on this machine or through Anthropic's API.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Instant;

use moot_core::digest;
use moot_core::jury::prompt::Message;
use moot_core::jury::supervision::Brief;
use moot_core::settings::{SupervisorMode, SupervisorSettings};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::anthropic::{Api, Cost};
use super::local::Local;
use super::{Docket, Ruled, open_docket};
use crate::record::Lens;
use crate::store::{Conversation, NewAnswer, Reply, Usage};
use crate::study::{Exclusive, Study};
use crate::task::Unit;
use crate::{Code, Context, Error, Result};

const FAILURES_IN_A_ROW: usize = 5;

/// A model that can be asked for rulings.
pub(super) trait Supervisor {
    fn family(&self) -> Option<String>;
    /// The inner error is a cause that concerns this request alone.
    fn ask(&mut self, messages: &[Message; 2], schema: &serde_json::Value) -> Result<Result<(String, Usage), String>>;
}

#[derive(Debug, Default, Deserialize, TS)]
pub struct SupervisorRun {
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
    /// Where texts would leave the machine.
    pub cost: Option<Cost>,
    /// What the person is asked, where they must be.
    pub question: Option<String>,
    /// It stands for these very requests, this model and this address.
    pub confirmation: String,
}

#[derive(Debug, Default, Serialize, TS)]
pub struct Supervised {
    pub ruled: usize,
    /// Each as "item, variable: cause". The next run asks them again.
    pub failures: Vec<String>,
    pub open: usize,
    /// US dollars, in this run.
    pub spent: f64,
}

fn settings(study: &Study, local_model: Option<String>) -> Result<(SupervisorSettings, String)> {
    let mut settings = study.supervision()?.supervisor;
    if local_model.is_some() {
        (settings.mode, settings.model) = (SupervisorMode::Model, local_model);
    }
    let hint =
        "Set jury.supervisor in study.yaml, such as { mode: model, model: gemma3:27b }, or give one (`--model NAME`).";
    match (settings.mode, settings.model.clone()) {
        (SupervisorMode::Person, _) => Err(Error::new(
            "this study's supervisor is a person",
            format!("Use Review in the window, or `moot supervisor export FILE`. For a model: {hint}"),
        )),
        (_, None) => Err(Error::new("the supervisor has no model", hint)),
        (_, Some(model)) => Ok((settings, model)),
    }
}

pub fn plan(context: &Context, request: SupervisorRun) -> Result<SupervisorPlan> {
    let (study, lens, docket) = open_docket(context)?;
    let (settings, model) = settings(&study, request.model)?;
    let api = (settings.mode == SupervisorMode::Api)
        .then(|| Api::new(context, &study.store, &settings, &model))
        .transpose()?;
    plan_for(&study, &lens, &docket, model, api.as_ref()).map(|(plan, _)| plan)
}

/// With the tokens of the longest request.
fn plan_for(
    study: &Study,
    lens: &Lens,
    docket: &Docket,
    model: String,
    api: Option<&Api>,
) -> Result<(SupervisorPlan, usize)> {
    let (open, mut tokens) = (docket.open(&study.store)?, vec![]);
    for &(item, position, request) in &open {
        let text = study.store.item(item)?.text;
        let brief = Brief::new(&lens.codebook.variables[position], request.task, &request.candidates, &text);
        tokens.push(brief.messages(&lens.codebook).iter().map(Message::tokens).sum::<usize>());
    }
    let texts = open.iter().map(|(item, ..)| item).collect::<HashSet<_>>().len();
    let cost = api.map(|api| api.cost(&tokens)).transpose()?;
    let question = cost.as_ref().filter(|_| texts > 0).map(|Cost { host, estimate, spent, limit }| {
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

pub fn run(context: &Context, request: SupervisorRun) -> Result<Supervised> {
    let (study, lens, docket) = open_docket(context)?;
    let (_lock, (settings, model)) = (study.hold(Exclusive::Run)?, settings(&study, request.model)?);
    let api = (settings.mode == SupervisorMode::Api)
        .then(|| Api::new(context, &study.store, &settings, &model))
        .transpose()?;
    let (plan, longest) = plan_for(&study, &lens, &docket, model, api.as_ref())?;
    if let Some(question) = plan.question.filter(|_| request.confirmed.as_ref() != Some(&plan.confirmation)) {
        return Err(
            Error::new("nothing was sent, since this run is not confirmed", question).with_code(Code::NeedsConsent)
        );
    }
    let (store, spent, local) = (&study.store, study.store.spent()?, api.is_none());
    let mut supervisor: Box<dyn Supervisor> = match api {
        Some(api) => Box::new(api),
        None => Box::new(Local::new(context, &study.settings()?, &plan.model, longest)?),
    };

    // Requests with the same instructions follow one another, so that a server has them cached.
    let (mut open, mut done, mut streak) = (docket.open(store)?, Supervised::default(), 0);
    open.sort_by_key(|(_, position, request)| (*position, request.task as u8));
    for (asked, (item, position, request)) in (0..).zip(open) {
        context.task.advance("Supervising", asked, plan.requests as u64, Unit::Items)?;
        let (item, variable, began) = (store.item(item)?, &lens.codebook.variables[position], Instant::now());
        let brief = Brief::new(variable, request.task, &request.candidates, &item.text);
        let (messages, schema) = (brief.messages(&lens.codebook), brief.schema(local));
        let outcome = match supervisor.ask(&messages, &schema)? {
            Err(cause) => Err(cause),
            Ok((reply, usage)) => store.write(|| {
                let (read, [instructions, turn]) = (brief.read(&reply), messages);
                let conversation = &Conversation { briefing: Arc::new(vec![instructions]), turns: vec![turn] };
                let usage = Usage { model_seconds: began.elapsed().as_secs_f64(), ..usage };
                let answer = NewAnswer {
                    request: &request.id,
                    usable: read.is_ok(),
                    run: 0,
                    coder: 0,
                    trace: None,
                    conversation,
                    schema: &schema,
                    reply: &Reply { content: reply, usage, ..Reply::default() },
                };
                let answer = Some(store.add_answer(&answer)?);
                let rule = |(ballot, remarks)| {
                    request.rule(
                        store,
                        Ruled { supervisor: plan.model.clone(), family: supervisor.family(), ballot, remarks, answer },
                    )
                };
                read.map_or_else(
                    |cause| Ok(Err(format!("the reply is outside the schema: {cause}"))),
                    |ruling| rule(ruling).map(Ok),
                )
            })?,
        };
        streak = if outcome.is_ok() { 0 } else { streak + 1 };
        match outcome {
            Ok(()) => done.ruled += 1,
            Err(cause) if streak < FAILURES_IN_A_ROW => {
                done.failures.push(format!("{}, {}: {cause}", item.id, variable.id))
            }
            Err(cause) => {
                let message = format!(
                    "{} failed {FAILURES_IN_A_ROW} times in a row, last on item {}: {cause}",
                    plan.model, item.id
                );
                return Err(Error::new(message, "Mend that or choose another model. Every ruling so far is kept."));
            }
        }
    }
    Ok(Supervised { open: plan.requests - done.ruled, spent: store.spent()? - spent, ..done })
}
