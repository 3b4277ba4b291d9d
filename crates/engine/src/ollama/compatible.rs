//! Servers that speak OpenAI's protocol, such as llama.cpp's and vLLM, made to look like an Ollama.

use serde_json::{Value as Json, json};

use super::chat::{ALTERNATIVES, ChatFault, ChatReply, ChatRequest, SLOWEST_CALL, Said};
use super::client::{Client, Details, Fault, Installed, Shown};

/// Sent to such servers if it is set. A study cannot name another variable, since studies get passed around.
pub const KEY_VARIABLE: &str = "MOOT_SERVER_KEY";

impl Client {
    pub(super) fn compatible_models(&self, thinking: bool) -> Result<Vec<(Installed, Shown)>, Fault> {
        let listed: Json = self.get("models")?;
        let describe = |model: &Json| {
            let (name, meta) = (model["id"].as_str()?, &model["meta"]);
            let family = if name.to_lowercase().contains("gpt-oss") { "gptoss" } else { "" };
            let installed = Installed {
                name: name.into(),
                // No such server gives a hash of its weights, so its name and what it says of their size must do.
                digest: moot_core::digest::of(&(name, &meta["n_params"], &meta["size"])),
                size: meta["size"].as_u64().unwrap_or(0),
                remote_host: String::new(),
                details: Details { family: family.into(), parameter_size: String::new() },
            };
            let context =
                [&model["max_model_len"], &meta["n_ctx"], &meta["n_ctx_train"]].into_iter().find_map(Json::as_u64);
            let capabilities = ["completion"].into_iter().chain((thinking || !family.is_empty()).then_some("thinking"));
            let model_info = json!({"model.context_length": context}).as_object().cloned();
            Some((
                installed,
                Shown { capabilities: capabilities.map(String::from).collect(), model_info, ..Shown::default() },
            ))
        };
        let models = listed["data"].as_array().ok_or_else(|| Fault::Refused(200, "another program is there".into()))?;
        Ok(models.iter().filter_map(describe).collect())
    }

    /// These servers refuse a prompt that does not fit, and never cut it.
    pub(super) fn compatible_chat(&self, body: &Json) -> Result<ChatReply, ChatFault> {
        let mut reply: Json = self.post("chat/completions", body, SLOWEST_CALL).map_err(ChatFault::from)?;
        let (usage, choice) = (
            reply.get("usage").cloned().unwrap_or_default(),
            reply.pointer_mut("/choices/0").map(Json::take).unwrap_or_default(),
        );
        let text = |key: &str| choice["message"][key].as_str().map(String::from);
        let read = ChatReply {
            message: Said {
                content: text("content").unwrap_or_default(),
                thinking: text("reasoning_content").or_else(|| text("reasoning")).unwrap_or_default(),
            },
            logprobs: serde::Deserialize::deserialize(&choice["logprobs"]["content"]).ok(),
            prompt_eval_count: usage["prompt_tokens"].as_u64().unwrap_or(0),
            eval_count: usage["completion_tokens"].as_u64().unwrap_or(0),
            done_reason: choice["finish_reason"].as_str().unwrap_or_default().into(),
            ..ChatReply::default()
        };
        // A reply that ends early for its length has filled the context.
        let filled_context = Some(read.eval_count) < body["max_tokens"].as_u64();
        read.finished(filled_context)
    }
}

impl ChatRequest<'_> {
    pub(super) fn compatible_body(&self, model: &str) -> Json {
        let mut body = self.sampling.clone();
        let rest = json!({
            "model": model,
            "messages": self.messages,
            "max_tokens": self.most_tokens,
            "repetition_penalty": self.sampling["repeat_penalty"],
            "chat_template_kwargs": {"enable_thinking": self.think.is_some_and(|think| *think != false)},
            "stream": false,
        });
        rest.as_object().into_iter().flatten().for_each(|(key, value)| body[key] = value.clone());
        if !self.schema.is_null() {
            // llama.cpp ignores a schema that is not nested like this, without saying so.
            body["response_format"] =
                json!({"type": "json_schema", "json_schema": {"name": "answer", "schema": self.schema}});
        }
        if let Some(effort) = self.think.filter(|think| think.is_string()) {
            body["reasoning_effort"] = effort.clone();
        }
        if self.probabilities {
            (body["logprobs"], body["top_logprobs"]) = (true.into(), ALTERNATIVES.into());
        }
        body
    }
}
