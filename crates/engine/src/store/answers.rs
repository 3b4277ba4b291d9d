//! Models' raw answers, with the conversations that led to them.

use std::sync::Arc;

use moot_core::digest;
use moot_core::jury::{probabilities::Token, prompt::Message};
use rusqlite::params;
use serde::Serialize;
use ts_rs::TS;

use super::columns::Json;
use super::{Key, Store};
use crate::Result;

#[derive(Debug, Clone)]
pub struct Conversation {
    /// The start that it shares with other items' conversations.
    pub briefing: Arc<Vec<Message>>,
    pub turns: Vec<Message>,
}

impl Conversation {
    pub fn messages(&self) -> impl Iterator<Item = &Message> {
        self.briefing.iter().chain(&self.turns)
    }
}

pub struct NewAnswer<'a> {
    pub request: &'a str,
    pub usable: bool,
    pub run: Key,
    pub coder: Key,
    pub usage: Usage,
    pub conversation: &'a Conversation,
    pub schema: &'a serde_json::Value,
    pub reply: &'a str,
    pub tokens: &'a [Token],
}

#[derive(Debug, Clone, Copy, Default, Serialize, TS)]
pub struct Usage {
    pub calls: u64,
    /// As the server counts them, cached ones included.
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// The time spent waiting for the server.
    pub model_seconds: f64,
}

impl Store {
    pub fn add_answer(&self, answer: &NewAnswer) -> Result<Key> {
        let NewAnswer { request, usable, run, coder, usage, conversation, schema, reply, tokens } = answer;
        let briefing = digest::of(&*conversation.briefing);
        let sql = "INSERT INTO briefings (hash, messages) VALUES (?, ?) ON CONFLICT DO NOTHING";
        self.execute(sql, (&briefing, Json(&*conversation.briefing)))?;
        self.insert(
            "INSERT INTO answers (request, usable, run, coder, input_tokens, output_tokens, seconds, briefing, turns,
                schema, reply, tokens) VALUES (?,?,?,?,?,?,?,?,?,?,?,?)",
            params![
                request,
                usable,
                run,
                coder,
                usage.input_tokens,
                usage.output_tokens,
                usage.model_seconds,
                briefing,
                Json(&conversation.turns),
                Json(schema),
                reply,
                Json(tokens)
            ],
        )
    }

    /// The key, text and tokens of a usable answer to this very request.
    pub fn answer_to(&self, request: &str) -> Result<Option<(Key, String, Vec<Token>)>> {
        let found =
            self.first("SELECT key, reply, tokens FROM answers WHERE request = ? AND usable", [request], |row| {
                row.try_into()
            })?;
        Ok(found.map(|(key, reply, Json(tokens))| (key, reply, tokens)))
    }

    /// The conversation that an answer ended, and the answer's text.
    pub fn conversation(&self, answer: Key) -> Result<(Conversation, String)> {
        let sql = "SELECT messages, turns, reply FROM answers JOIN briefings ON hash = briefing WHERE key = ?";
        let (Json(briefing), Json(turns), reply) =
            self.db.prepare_cached(sql)?.query_row([answer], |row| row.try_into())?;
        Ok((Conversation { briefing: Arc::new(briefing), turns }, reply))
    }

    /// What one run has cost, or all of them.
    pub fn usage(&self, run: Option<Key>) -> Result<Usage> {
        self.usage_where("run BETWEEN ? AND ?", (run.unwrap_or(0), run.unwrap_or(Key::MAX)))
    }

    /// Of votes, of deliberation, and of the supervisor, whose answers belong to no run.
    pub fn usage_by_step(&self) -> Result<[Usage; 3]> {
        let of_jury = |is_vote: bool| self.usage_where("run > 0 AND (json_array_length(turns) = 1) = ?", [is_vote]);
        Ok([of_jury(true)?, of_jury(false)?, self.usage(Some(0))?])
    }

    fn usage_where(&self, condition: &str, params: impl rusqlite::Params) -> Result<Usage> {
        let sums = "count(*), coalesce(sum(input_tokens), 0), coalesce(sum(output_tokens), 0), total(seconds)";
        let sql = format!("SELECT {sums} FROM answers WHERE {condition}");
        let (calls, input_tokens, output_tokens, model_seconds) =
            self.db.query_row(&sql, params, |row| row.try_into())?;
        Ok(Usage { calls, input_tokens, output_tokens, model_seconds })
    }
}
