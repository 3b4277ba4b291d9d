//! One call to an embedding model.

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::chat::{ChatFault, SLOWEST_CALL};
use super::client::Client;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Embedded {
    pub embeddings: Vec<Vec<f32>>,
    /// Nanoseconds.
    pub load_duration: u64,
    /// OpenAI's form.
    data: Vec<Numbered>,
}

#[derive(Debug, Deserialize)]
struct Numbered {
    index: usize,
    embedding: Vec<f32>,
}

impl Client {
    pub fn embed_body(&self, texts: &[&str], model: &str, context: usize) -> Json {
        if !self.is_ollama() {
            return json!({"model": model, "input": texts, "encoding_format": "float"});
        }
        // Ollama cuts a long text unless told not to, and reads an embedding's text in one batch.
        let options = json!({"num_ctx": context, "num_batch": context});
        json!({"model": model, "input": texts, "truncate": false, "keep_alive": "10m", "options": options})
    }

    /// Gives an embedding for each text, in order.
    pub fn embed(&self, body: &Json) -> Result<Embedded, ChatFault> {
        let mut reply: Embedded =
            self.post(if self.is_ollama() { "embed" } else { "embeddings" }, body, SLOWEST_CALL)?;
        reply.data.sort_by_key(|one| one.index);
        reply.embeddings.extend(reply.data.drain(..).map(|one| one.embedding));
        match Some(reply.embeddings.len()) == body["input"].as_array().map(Vec::len) {
            true => Ok(reply),
            false => Err(ChatFault::Other("it did not give an embedding for each text".into())),
        }
    }
}
