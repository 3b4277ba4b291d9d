//! A supervisor behind Anthropic's Messages API: the one place where Moot sends texts to a company.

use std::env;
use std::time::Duration;

use moot_core::jury::prompt::Message;
use moot_core::settings::{Price, SupervisorSettings};
use serde::Serialize;
use serde_json::{Value as Json, json};
use ts_rs::TS;

use super::run::Supervisor;
use crate::models::catalogue::CATALOGUE;
use crate::ollama::{Address, agent_config};
use crate::store::{Store, Usage};
use crate::task::Task;
use crate::{Context, Error, Result};

/// Recent models think before they answer, which counts towards this.
const MOST_TOKENS: u64 = 4096;
const USUAL_OUTPUT_TOKENS: u64 = 400;
/// The API adds instructions of its own for a schema.
const HIDDEN_INPUT_TOKENS: u64 = 1000;
const TRIES: u32 = 5;
const LONGEST_WAIT: Duration = Duration::from_secs(120);
const SLOWEST_CALL: Duration = Duration::from_secs(600);
const KEPT: &str = "Every ruling so far is kept.";

/// In US dollars.
#[derive(Debug, Serialize, TS)]
pub struct Cost {
    pub host: String,
    pub estimate: f64,
    pub spent: f64,
    pub limit: f64,
}

/// The status, the seconds that the server asks to wait and the body; or why no reply came.
type Sent = Result<(u16, Option<u64>, Json), String>;

pub struct Api<'a> {
    store: &'a Store,
    task: &'a Task,
    agent: ureq::Agent,
    address: Address,
    key: String,
    model: String,
    price: Price,
    limit: f64,
}

impl<'a> Api<'a> {
    /// Sends nothing. It fails unless every setting allows texts to be sent.
    pub fn new(context: &'a Context, store: &'a Store, settings: &SupervisorSettings, model: &str) -> Result<Self> {
        let setting =
            |cause: &str, what: &str| Error::new(cause, format!("{what} under jury.supervisor in study.yaml."));
        if !settings.send_texts {
            return Err(setting(
                "the api supervisor would send texts off this machine, which this study does not allow",
                "If it may, set send_texts: true",
            ));
        }
        let privacy = context.engine.home.privacy()?;
        if privacy.local_only {
            return Err(Error::new(
                format!("Moot is set to {}", privacy.describe()),
                "Use a person or a local model as the supervisor.",
            ));
        }
        let limit = settings
            .spend_limit
            .ok_or_else(|| setting("the api supervisor has no spend_limit", "Set spend_limit, in US dollars,"))?;
        // A name may end in the date of its snapshot.
        let undated = model.rsplit_once('-').filter(|(_, date)| date.len() == 8).map_or(model, |(name, _)| name);
        let price = match (CATALOGUE.api.get(undated).copied(), settings.price) {
            (Some(known), Some(own)) => {
                Price { input: known.input.max(own.input), output: known.output.max(own.output) }
            }
            (known, own) => known.or(own).ok_or_else(|| {
                setting(
                    &format!("Moot does not know the price of {model}"),
                    "Set price: { input: N, output: N }, in US dollars for a million tokens,",
                )
            })?,
        };
        let key = env::var("ANTHROPIC_API_KEY").ok().map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        let key = key.ok_or_else(|| {
            Error::new("ANTHROPIC_API_KEY is not set", "Set it where Moot is started. Moot never stores it.")
        })?;

        // The address is the user's to choose, never a study's.
        let written = env::var("ANTHROPIC_BASE_URL").ok().filter(|url| !url.is_empty());
        let address = Address::parse(written.as_deref().unwrap_or("https://api.anthropic.com"))?;
        let mut config = agent_config().max_redirects(0).timeout_global(Some(SLOWEST_CALL));
        if address.is_loopback() {
            config = config.proxy(None);
        } else if !address.to_string().starts_with("https:") {
            return Err(Error::new(
                format!("texts and the key would go to {address} unencrypted"),
                "Start ANTHROPIC_BASE_URL with https://.",
            ));
        }
        Ok(Self {
            store,
            task: &context.task,
            agent: config.build().into(),
            address,
            key,
            model: model.into(),
            price,
            limit,
        })
    }

    /// For requests of about so many tokens each.
    pub fn cost(&self, tokens: &[usize]) -> Result<Cost> {
        let estimate = tokens
            .iter()
            .map(|&input| self.price.of(input as u64 + HIDDEN_INPUT_TOKENS / 4, USUAL_OUTPUT_TOKENS))
            .sum();
        Ok(Cost { host: self.address.to_string(), estimate, spent: self.store.spent()?, limit: self.limit })
    }

    fn send(&self, body: &str) -> Result<Sent> {
        let request = self.agent.post(format!("{}/v1/messages", self.address)).content_type("application/json");
        let (request, body) =
            (request.header("x-api-key", &self.key).header("anthropic-version", "2023-06-01"), body.to_owned());
        self.task.wait_for(move || {
            let mut reply = request.send(body).map_err(|error| error.to_string())?;
            let wait = reply.headers().get("retry-after").and_then(|wait| wait.to_str().ok()?.parse().ok());
            Ok((reply.status().as_u16(), wait, reply.body_mut().read_json().unwrap_or_default()))
        })
    }

    /// The worst case is charged before each try and corrected after it, so that no crash hides a cost.
    fn try_once(&self, body: &str) -> Result<Sent> {
        // No token is shorter than a byte.
        let (worst, spent) = (self.price.of(body.len() as u64 + HIDDEN_INPUT_TOKENS, MOST_TOKENS), self.store.spent()?);
        if spent + worst > self.limit {
            let message = format!(
                "the next call could cost ${worst:.2}, and ${spent:.2} of the spend_limit of ${:.2} is spent",
                self.limit
            );
            return Err(Error::new(message, format!("Raise jury.supervisor.spend_limit to go on. {KEPT}")));
        }
        let charge = self.store.add_charge(&self.model, worst)?;
        let sent = self.send(body)?;
        match &sent {
            Ok((200, _, reply)) if reply["usage"].is_object() => {
                let Usage { input_tokens, output_tokens, .. } = usage(reply);
                self.store.settle_charge(charge, self.price.of(input_tokens, output_tokens))?;
            }
            Ok((200, ..)) | Err(_) => {}
            Ok(_) => self.store.settle_charge(charge, 0.0)?,
        }
        Ok(sent)
    }
}

fn usage(reply: &Json) -> Usage {
    let count = |name: &str| reply["usage"][name].as_u64().unwrap_or(0);
    let input_tokens =
        ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"].map(count).iter().sum();
    Usage { calls: 1, input_tokens, output_tokens: count("output_tokens"), model_seconds: 0.0 }
}

impl Supervisor for Api<'_> {
    fn family(&self) -> Option<String> {
        Some("claude".into())
    }

    fn ask(&mut self, [system, user]: &[Message; 2], schema: &Json) -> Result<Result<(String, Usage), String>> {
        let format = json!({"type": "json_schema", "schema": schema});
        let body = json!({"model": self.model, "max_tokens": MOST_TOKENS, "system": system.content, "messages": [user], "output_config": {"format": format}});
        let mut tries = 0;
        loop {
            tries += 1;
            let (status, wait, cause) = match self.try_once(&body.to_string())? {
                Ok((200, _, reply)) if reply["stop_reason"] == "end_turn" => {
                    let blocks =
                        reply["content"].as_array().into_iter().flatten().filter(|block| block["type"] == "text");
                    return Ok(Ok((blocks.filter_map(|block| block["text"].as_str()).collect(), usage(&reply))));
                }
                Ok((200, _, reply)) => {
                    return Ok(Err(format!("the model stopped without a ruling ({})", reply["stop_reason"])));
                }
                Ok((status, wait, reply)) => {
                    (status, wait, format!("HTTP {status} {}", reply["error"]["message"].as_str().unwrap_or_default()))
                }
                Err(cause) => (503, None, cause),
            };
            let cause = cause.trim().replace(&self.key, "(the key)");
            match status {
                400 | 413 => return Ok(Err(format!("the API refused the request: {cause}"))),
                408 | 409 | 429 | 500.. if tries < TRIES => {
                    self.task.update(|progress| progress.detail = format!("waiting after {cause}"));
                    self.task.sleep(Duration::from_secs(wait.unwrap_or(1 << (tries - 1))).min(LONGEST_WAIT))?;
                }
                _ => {
                    let hint = format!("Check the key, the model's name and the network, then run again. {KEPT}");
                    return Err(Error::new(format!("{} did not answer: {cause}", self.address), hint));
                }
            }
        }
    }
}
