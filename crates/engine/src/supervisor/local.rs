//! A supervisor that runs on the jury's own server.

use moot_core::jury::prompt::Message;
use moot_core::jury::{seats, supervision};
use moot_core::settings::Settings;

use super::run::Supervisor;
use crate::jury::call::Caller;
use crate::jury::members::{self, Live};
use crate::ollama::ChatRequest;
use crate::store::Usage;
use crate::{Context, Result};

pub struct Local<'a> {
    caller: Caller<'a>,
    live: Live,
}

impl<'a> Local<'a> {
    /// `longest` is the tokens of the longest request.
    pub fn new(context: &'a Context, settings: &Settings, model: &str, longest: usize) -> Result<Self> {
        let (pool, mut lives) = members::seat_models(context, settings, &seats::seat(&[model.into()])?)?;
        let live = lives.remove(0);
        if settings.jury.members.iter().any(|member| seats::full_name(member) == seats::full_name(model)) {
            context.task.note(format!("{model} is on the jury too, so it will tend to confirm its own answers."));
        }
        Ok(Self {
            caller: Caller::new(context, Some(pool), longest + supervision::MOST_TOKENS + live.thinking_tokens),
            live,
        })
    }
}

impl Supervisor for Local<'_> {
    fn family(&self) -> Option<String> {
        Some(self.live.model.family.clone()).filter(|family| !family.is_empty())
    }

    fn ask(&mut self, messages: &[Message; 2], schema: &serde_json::Value) -> Result<Result<(String, Usage), String>> {
        let request = ChatRequest {
            messages: messages.iter().collect(),
            schema,
            sampling: &self.live.sampling,
            most_tokens: supervision::MOST_TOKENS + self.live.thinking_tokens,
            think: self.live.think.as_ref(),
            probabilities: false,
        };
        Ok(match self.caller.call(&self.live, &request, 0.0)? {
            (Some(reply), None) => Ok((reply.content, reply.usage)),
            (_, failure) => Err(failure.map(|failure| failure.message).unwrap_or_default()),
        })
    }
}
