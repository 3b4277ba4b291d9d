//! Adding a model from Ollama's library, Hugging Face or a folder.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;

use super::{Model, OFFLINE, catalogue::CATALOGUE, find, folder, gathered, has_cloud_name, hub, speech};
use crate::error::AtPath;
use crate::ollama::{Client, resumable_pull};
use crate::task::Unit;
use crate::{Code, Context, Error, Result, files};

#[derive(Debug, Deserialize, TS)]
pub struct NewModel {
    /// An Ollama name, a speech model's name, `hf:OWNER/REPO`, a folder or a GGUF file.
    pub source: String,
    pub name: Option<String>,
}

#[derive(Debug, Serialize, TS)]
#[serde(untagged)]
pub enum Added {
    One(Model),
    /// From a folder of gathered models.
    All {
        models: Vec<Model>,
    },
}

enum Source<'a> {
    Library(&'a str),
    Hub(&'a str),
    Local(&'a Path),
}

impl<'a> Source<'a> {
    /// `path` is what is written, read as a path.
    fn of(written: &'a str, path: &'a Path) -> Self {
        let on_hub = ["hf:", "https://huggingface.co/"].iter().find_map(|prefix| written.strip_prefix(prefix));
        match on_hub.or_else(|| CATALOGUE.named(written).or_else(|| speech::known(written))?.hub.as_deref()) {
            Some(repository) => Self::Hub(repository.trim_end_matches('/')),
            None if path.exists() || path.is_absolute() || written.starts_with('.') => Self::Local(path),
            None => Self::Library(written),
        }
    }
}

/// The name that a source is installed under, unless the user gives another.
pub(super) fn own_name(written: &str) -> Result<String> {
    Ok(match Source::of(written.trim(), &files::expand(Path::new(written.trim()))) {
        Source::Library(name) => name.to_owned(),
        Source::Hub(repository) => {
            CATALOGUE.on_hub(repository).map_or_else(|| name_from(Path::new(repository)), |known| known.name.clone())
        }
        Source::Local(path) => name_from(&path.canonicalize().at_path(path)?),
    })
}

pub fn one_or_all(context: &Context, new: NewModel) -> Result<Added> {
    let dir = files::expand(Path::new(new.source.trim()));
    match gathered::is_in(&dir) {
        true => Ok(Added::All { models: gathered::install(context, &dir, new.name)? }),
        false => run(context, new).map(Added::One),
    }
}

pub fn run(context: &Context, NewModel { source, name }: NewModel) -> Result<Model> {
    let written = source.trim();
    let path = files::expand(Path::new(written));
    let (source, own_name) = (Source::of(written, &path), own_name(written)?);
    let name = name.filter(|name| !name.trim().is_empty());
    match source {
        Source::Hub(repository) if repository.to_lowercase().contains("whisper") => {
            return speech::download(context, repository, &name.unwrap_or(own_name));
        }
        Source::Local(path) if moot_speech::convert::is_whisper(path) => {
            return speech::add_local(context, path, name, own_name);
        }
        _ => {}
    }
    let name = name.unwrap_or(own_name);
    if has_cloud_name(written) || has_cloud_name(&name) {
        return Err(cloud_refusal(written));
    }

    let client = context.ollama()?;
    let is_known = matches!(source, Source::Hub(repository) if CATALOGUE.on_hub(repository).is_some_and(|known| known.name == name));
    match (source, find(&client.installed()?, &name)) {
        (Source::Library(model), _) if model == name => pull(context, &client, model)?,
        (_, Some(_)) if is_known => {}
        (_, Some(_)) => {
            return Err(Error::new(
                format!("a model named {name} is already installed"),
                "Give this one another name (`--name`).",
            ));
        }
        (Source::Library(model), None) => {
            pull(context, &client, model)?;
            client.follow("create", &json!({"model": name, "from": model}), |_| context.task.check())?;
        }
        (Source::Hub(repository), None) => {
            let import = |dir: &Path| match moot_speech::convert::is_whisper(dir) {
                true => speech::add_local(context, dir, Some(name.clone()), name.clone()).map(Some),
                false => folder::import(context, &client, dir, &name).map(|()| None),
            };
            if let Some(model) = hub::with_download(context, repository, import)? {
                return Ok(model);
            }
        }
        (Source::Local(path), None) => folder::import(context, &client, path, &name)?,
    }
    described(&client, &name)
}

pub(super) fn described(client: &Client, name: &str) -> Result<Model> {
    let installed = client.installed()?;
    let added = find(&installed, name)
        .ok_or_else(|| Error::new(format!("Ollama does not list {name}"), "Try adding it again."))?;
    Ok(Model::of(added, &client.show(&added.name)?))
}

pub(crate) fn cloud_refusal(model: &str) -> Error {
    let message = format!("{model} is a cloud model: Ollama would send your texts to another machine");
    Error::new(message, "Choose a model that runs here. `moot models list` suggests some.")
}

fn pull(context: &Context, client: &Client, model: &str) -> Result<()> {
    let pulled = resumable_pull(&context.engine.home, || {
        client.follow("pull", &json!({"model": model}), |status| {
            context.task.advance(&format!("{model}: {}", status.status), status.completed, status.total, Unit::Bytes)
        })
    });
    let hint = format!(
        "Check the name at ollama.com/library, and the network. A download resumes where it stopped. {OFFLINE}"
    );
    pulled.map_err(|error| if error.code == Code::Stopped { error } else { Error::new(error.message, hint).at(model) })
}

/// A name that Ollama accepts, from the last part of a path.
fn name_from(path: &Path) -> String {
    let last = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let allowed = |c: char| c.is_ascii_alphanumeric() || "._".contains(c);
    last.trim_end_matches(".gguf").split(|c| !allowed(c)).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("-")
}
