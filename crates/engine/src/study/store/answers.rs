//! Models' raw answers, with the conversations that led to them.

use std::{iter::Sum, ops::AddAssign, sync::Arc};

use moot_base::Result;
use moot_core::keys::{AnswerKey, CoderKey, ItemKey, RunKey, TraceKey};
use moot_core::{digest, jury::probabilities::Token, message::Message};
use rusqlite::Row;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Store;
use super::columns::{Json, json};

#[derive(Debug, Clone)]
pub struct Conversation {
    /// The opening messages, which it shares with other items' conversations.
    pub briefing: Arc<Vec<Message>>,
    pub turns: Vec<Message>,
}

impl Conversation {
    pub fn messages(&self) -> impl Iterator<Item = &Message> {
        self.briefing.iter().chain(&self.turns)
    }

    pub fn tokens(&self) -> usize {
        self.messages().map(Message::tokens).sum()
    }
}

#[derive(Debug, Default)]
pub struct StoredReply {
    pub content: String,
    pub thinking: String,
    pub tokens: Vec<Token>,
    pub usage: Usage,
}

pub struct NewAnswer<'a> {
    pub request: &'a str,
    pub usable: bool,
    pub run: RunKey,
    pub coder: CoderKey,
    pub item: Option<ItemKey>,
    pub trace: Option<TraceKey>,
    pub conversation: &'a Conversation,
    pub schema: &'a serde_json::Value,
    pub reply: &'a StoredReply,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, TS)]
pub struct Usage {
    pub calls: u64,
    /// The input tokens as the server counts them, cached ones included.
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// The time spent waiting for the server, without the time for loading models.
    pub model_seconds: f64,
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.calls += other.calls;
        self.input_tokens += other.input_tokens;
        self.output_tokens += other.output_tokens;
        self.model_seconds += other.model_seconds;
    }
}

impl Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        let mut all = Self::default();
        parts.for_each(|part| all += part);
        all
    }
}

const REPLY: &str = "reply, thinking, tokens, input_tokens, output_tokens, seconds";

fn reply(row: &Row) -> rusqlite::Result<StoredReply> {
    let usage = Usage { calls: 1, input_tokens: row.get(3)?, output_tokens: row.get(4)?, model_seconds: row.get(5)? };
    Ok(StoredReply { content: row.get(0)?, thinking: row.get(1)?, tokens: json(row, 2)?, usage })
}

impl Store {
    pub fn add_answer(&self, answer: &NewAnswer) -> Result<AnswerKey> {
        let NewAnswer { request, usable, run, coder, item, trace, conversation, schema, reply } = answer;
        let StoredReply { content, thinking, tokens, usage } = reply;
        let Usage { input_tokens: input, output_tokens: output, model_seconds: seconds, .. } = usage;
        let briefing = digest::of(&*conversation.briefing);
        let sql = "INSERT INTO briefings (hash, messages) VALUES (?, ?) ON CONFLICT DO NOTHING";
        self.execute(sql, (&briefing, Json(&*conversation.briefing)))?;
        let (turns, schema, tokens) = (Json(&conversation.turns), schema.to_string(), Json(tokens));
        self.insert(
            "INSERT INTO answers (request, usable, run, coder, input_tokens, output_tokens, seconds, briefing, turns,
                schema, reply, tokens, thinking, trace, item) VALUES (?,?,?,nullif(?, 0),?,?,?,?,?,?,?,?,?,?,?)",
            (
                request, usable, run, coder, input, output, seconds, briefing, turns, schema, content, tokens,
                thinking, trace, item,
            ),
        )
    }

    /// Gives a usable answer to this very request.
    pub fn answer_to(&self, request: &str) -> Result<Option<(AnswerKey, StoredReply)>> {
        let sql = format!("SELECT {REPLY}, key FROM answers WHERE request = ? AND usable");
        self.first(&sql, [request], |row| Ok((row.get(6)?, reply(row)?)))
    }

    /// Gives an answer's schema and its reply.
    pub fn answer(&self, key: AnswerKey) -> Result<(serde_json::Value, StoredReply)> {
        let sql = format!("SELECT {REPLY}, schema FROM answers WHERE key = ?");
        self.one(&sql, [key], |row| Ok((row.get(6)?, reply(row)?)))
    }

    /// Gives the conversation that an answer ended, and the answer's text.
    pub fn conversation(&self, answer: AnswerKey) -> Result<(Conversation, String)> {
        let sql = "SELECT messages, turns, reply FROM answers JOIN briefings ON hash = briefing WHERE key = ?";
        let (Json(briefing), Json(turns), reply) = self.one(sql, [answer], |row| row.try_into())?;
        Ok((Conversation { briefing: Arc::new(briefing), turns }, reply))
    }

    pub fn usage_of_run(&self, run: RunKey) -> Result<Usage> {
        self.usage_where("run = ?", [run])
    }

    /// Gives the cost of all labelling, which leaves out runs on traces.
    pub fn usage(&self) -> Result<Usage> {
        self.usage_where("run = 0 OR run IN (SELECT key FROM runs_today WHERE purpose != 'traces')", ())
    }

    /// Gives the cost of votes, of deliberation, and of the supervisor, whose answers had no run before format 6.
    pub fn usage_by_step(&self) -> Result<[Usage; 3]> {
        let condition = "run IN (SELECT key FROM runs_today WHERE purpose = 'labels') AND first_turn = ?";
        let rulings = self.usage_where("run = 0 OR run IN (SELECT key FROM runs WHERE purpose = 'rulings')", ())?;
        Ok([self.usage_where(condition, [true])?, self.usage_where(condition, [false])?, rulings])
    }

    fn usage_where(&self, condition: &str, params: impl rusqlite::Params) -> Result<Usage> {
        let sums = "coalesce(sum(calls), 0), coalesce(sum(input_tokens), 0), coalesce(sum(output_tokens), 0), total(microseconds) / 1e6";
        let sql = format!("SELECT {sums} FROM costs WHERE {condition}");
        let (calls, input_tokens, output_tokens, model_seconds) = self.one(&sql, params, |row| row.try_into())?;
        Ok(Usage { calls, input_tokens, output_tokens, model_seconds })
    }
}
