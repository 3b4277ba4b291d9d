//! One call to a chat model.

use std::time::Duration;

use moot_core::jury::probabilities::Token;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::client::{Client, Fault};

/// A large model reading a long text on a CPU really does take this long.
pub(super) const SLOWEST_CALL: Duration = Duration::from_secs(2 * 3600);
/// The most that Ollama gives.
pub(super) const ALTERNATIVES: usize = 20;

/// All that an answer depends on.
#[derive(serde::Serialize)]
pub struct ChatRequest<'a> {
    pub messages: Vec<&'a moot_core::jury::prompt::Message>,
    pub schema: &'a Json,
    pub sampling: &'a Json,
    pub most_tokens: usize,
    pub think: Option<&'a Json>,
    pub probabilities: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct ChatReply {
    pub message: Said,
    pub logprobs: Option<Vec<Token>>,
    pub prompt_eval_count: u64,
    pub eval_count: u64,
    /// Nanoseconds.
    pub load_duration: u64,
    pub(super) done_reason: String,
    pub(super) error: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Said {
    pub content: String,
    pub thinking: String,
}

#[derive(Debug)]
pub enum ChatFault {
    /// The server is gone or busy, and may be back.
    Away(String),
    NoSuchModel,
    TooLong,
    /// The reply ran into its limit of tokens.
    CutOff(Box<ChatReply>),
    Other(String),
}

impl ChatRequest<'_> {
    fn body(&self, model: &str, context: usize) -> Json {
        let mut body = json!({
            "model": model,
            "messages": self.messages,
            "format": self.schema,
            "options": self.sampling,
            "stream": false,
            "keep_alive": "10m",
            // Otherwise a prompt that does not fit is cut, and the item's text goes first.
            "truncate": false,
            "shift": false,
        });
        body["options"]["num_ctx"] = context.into();
        body["options"]["num_predict"] = self.most_tokens.into();
        if let Some(think) = self.think {
            body["think"] = think.clone();
        }
        if self.probabilities {
            (body["logprobs"], body["top_logprobs"]) = (true.into(), ALTERNATIVES.into());
        }
        body
    }
}

impl From<Fault> for ChatFault {
    fn from(fault: Fault) -> Self {
        let is_too_long = |cause: &str| {
            ["context length", "context size", "maximum model length", "too large to process"]
                .iter()
                .any(|words| cause.contains(words))
        };
        match fault {
            Fault::Unreachable(cause) | Fault::Refused(429 | 502 | 503 | 504, cause) => Self::Away(cause),
            Fault::Refused(404, _) => Self::NoSuchModel,
            Fault::Refused(_, cause) if is_too_long(&cause) => Self::TooLong,
            Fault::Refused(_, cause) => Self::Other(cause),
        }
    }
}

impl ChatReply {
    pub(super) fn finished(self, filled_context: bool) -> Result<Self, ChatFault> {
        match self.done_reason.as_str() {
            _ if !self.error.is_empty() => Err(ChatFault::Other(self.error)),
            "stop" => Ok(self),
            "length" if filled_context => Err(ChatFault::TooLong),
            "length" => Err(ChatFault::CutOff(self.into())),
            _ => Err(ChatFault::Other("the reply was cut off before its end".into())),
        }
    }
}

impl Client {
    pub fn body(&self, request: &ChatRequest, model: &str, context: usize) -> Json {
        if self.is_ollama() { request.body(model, context) } else { request.compatible_body(model) }
    }

    pub fn chat(&self, body: &Json) -> Result<ChatReply, ChatFault> {
        if !self.is_ollama() {
            return self.compatible_chat(body);
        }
        let reply: ChatReply = self.post("chat", body, SLOWEST_CALL)?;
        let filled_context =
            Some(reply.prompt_eval_count + reply.eval_count + 1) >= body["options"]["num_ctx"].as_u64();
        reply.finished(filled_context)
    }
}
