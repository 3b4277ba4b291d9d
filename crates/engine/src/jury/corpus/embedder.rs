//! The embedding model: finding it, and storing its embedding of each item.

use moot_core::jury::apprentice::pieces;
use moot_core::jury::prompt::{Message, Role};

use crate::jury::call::Caller;
use crate::jury::members;
use crate::models::{self, Model, ModelKind, add::cloud_refusal};
use crate::ollama::{ChatFault, Pool};
use crate::store::{Failure, FailureKind, Key, Store};
use crate::{Context, Error, Result};

pub const WITHOUT_ONE: &str = "With an embedding model, an apprentice could take the easy items. `moot models add all-minilm` \
    adds a small one for English, and `embeddinggemma` one for many languages.";
pub const TEXTS_A_CALL: usize = 32;
/// Longer pieces cost more for each word, and blur.
const MOST_CONTEXT: usize = 2_048;
/// A first guess. A piece that does not fit after all is halved.
const BYTES_A_TOKEN: usize = 3;
const SMALLEST_PIECE: usize = 32;

/// Embeddings with the length of the text of each.
type Pieces = Vec<(usize, Vec<f32>)>;

#[derive(Clone)]
pub struct Embedder {
    pub model: Model,
}

/// An item's tokens, in the units that a model is timed by.
pub fn effort(text: &str) -> f64 {
    Message::new(Role::User, text).tokens() as f64
}

impl Embedder {
    pub fn named(context: &Context, pool: &Pool, name: &str) -> Result<Self> {
        if models::has_cloud_name(name) {
            return Err(cloud_refusal(name));
        }
        let (client, model) = members::locate(context, pool, name).map(|(client, model, ..)| (client, model))?;
        // Other servers do not say what their models are for.
        if model.kind != ModelKind::Embedding && client.is_ollama() {
            return Err(Error::new(format!("{name} is not an embedding model"), "`moot models list` shows which are."));
        }
        Ok(Self { model })
    }

    pub fn largest(pool: &Pool) -> Option<Self> {
        let models = models::held_by(pool).into_iter().filter(|model| model.kind == ModelKind::Embedding);
        models.max_by_key(|model| model.size).map(|model| Self { model })
    }

    /// Stores what it can, and gives each item that it could not embed with the cause.
    pub fn embed(&self, caller: &mut Caller, store: &Store, keys: &[Key]) -> Result<Vec<(String, Failure)>> {
        let items = keys.iter().map(|&key| store.item(key)).collect::<Result<Vec<_>>>()?;
        let most_bytes = BYTES_A_TOKEN * self.context();
        let (owners, texts): (Vec<usize>, Vec<&str>) = (items.iter().enumerate())
            .flat_map(|(at, item)| pieces::split(&item.text, most_bytes).into_iter().map(move |piece| (at, piece)))
            .unzip();
        let mut gathered: Vec<Result<Pieces, String>> = vec![Ok(vec![]); items.len()];
        for (owners, texts) in owners.chunks(TEXTS_A_CALL).zip(texts.chunks(TEXTS_A_CALL)) {
            for (&owner, embedded) in owners.iter().zip(self.each(caller, texts)?) {
                match (&mut gathered[owner], embedded) {
                    (Ok(all), Ok(more)) => all.extend(more),
                    (all, Err(cause)) => *all = Err(cause),
                    (Err(_), Ok(_)) => {}
                }
            }
        }
        store.write(|| {
            let mut failures = vec![];
            for (item, pieces) in items.iter().zip(gathered) {
                match pieces.and_then(|pieces| pieces::join(&pieces).ok_or_else(|| "its embedding is empty".into())) {
                    Ok(vector) => store.add_embedding(&self.model.digest, item.key, &vector)?,
                    Err(message) => failures.push((item.id.clone(), Failure { kind: FailureKind::Server, message })),
                }
            }
            Ok(failures)
        })
    }

    fn context(&self) -> usize {
        self.model.context.unwrap_or(MOST_CONTEXT).min(MOST_CONTEXT)
    }

    /// A server refuses a whole call for one text, so a refused call is halved until that text is found.
    fn each(&self, caller: &mut Caller, texts: &[&str]) -> Result<Vec<Result<Pieces, String>>> {
        let fault = match caller.embed(&self.model, texts, self.context())? {
            Ok(all) => return Ok(texts.iter().zip(all).map(|(text, one)| Ok(vec![(text.len(), one)])).collect()),
            Err(fault) => fault,
        };
        Ok(match (texts, fault) {
            ([text], ChatFault::TooLong) if text.len() > SMALLEST_PIECE => {
                let halves = self.each(caller, &pieces::split(text, text.len().div_ceil(2)))?;
                vec![halves.into_iter().collect::<Result<Vec<_>, _>>().map(|halves| halves.concat())]
            }
            ([_], ChatFault::Other(cause)) => vec![Err(cause)],
            ([_], _) => vec![Err("the model takes not even a few words".into())],
            _ => {
                let (first, second) = texts.split_at(texts.len() / 2);
                [self.each(caller, first)?, self.each(caller, second)?].concat()
            }
        })
    }
}
