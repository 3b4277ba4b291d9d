//! An Ollama model as the files that it is made of: taking them from one Ollama, and handing them to another.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value as Json, json};

use super::folder::Watched;
use super::gathered::{Part, Role};
use crate::error::AtPath;
use crate::ollama::Client;
use crate::task::Task;
use crate::{Error, Result};

const NO_ACCESS: &str = "Gather on the machine where Ollama keeps its models, as a user who may read them. \
                         On Linux that may take membership of the group ollama.";

#[derive(Deserialize)]
struct Manifest {
    config: Layer,
    layers: Vec<Layer>,
}

#[derive(Deserialize)]
struct Layer {
    #[serde(rename = "mediaType")]
    media_type: String,
    digest: String,
}

/// Ollama's API hands out no weights, but it says where they are.
pub fn locate(client: &Client, name: &str) -> Result<Vec<(Part, PathBuf)>> {
    let modelfile = client.show(name)?.modelfile;
    let weights = modelfile.lines().find_map(|line| line.strip_prefix("FROM ")).map(Path::new);
    let store = weights.filter(|weights| weights.is_absolute()).and_then(|weights| weights.parent()?.parent());
    let store = store.ok_or_else(|| Error::new(format!("Ollama does not say where {name} is"), NO_ACCESS))?;
    let Manifest { config, layers } =
        read_json(&store.join(manifest_path(name))).map_err(|error| Error::new(error.message, NO_ACCESS))?;

    let located = |role, layer: &Layer| {
        let sha256 = layer.digest.trim_start_matches("sha256:").to_owned();
        let path = store.join("blobs").join(format!("sha256-{sha256}"));
        (Part { role, sha256 }, path)
    };
    let mut parts = vec![located(Role::Config, &config)];
    for layer in &layers {
        let kind = layer.media_type.trim_start_matches("application/vnd.ollama.image.");
        let role = serde_json::from_value(kind.into()).map_err(|_| {
            let hint = format!("Leave it out, or copy {} to the other machine's Ollama.", store.display());
            Error::new(format!("{name} has a part that Moot cannot carry ({kind})"), hint)
        })?;
        parts.push(located(role, layer));
    }
    Ok(parts)
}

/// A name is `[[host/]namespace/]model:tag`.
fn manifest_path(name: &str) -> PathBuf {
    let (model, tag) = name.rsplit_once(':').unwrap_or((name, "latest"));
    let implied = ["registry.ollama.ai", "library"].into_iter().take(2usize.saturating_sub(model.matches('/').count()));
    ["manifests"].into_iter().chain(implied).chain(model.split('/')).chain([tag]).collect()
}

pub fn has_weights(client: &Client, name: &str, parts: &[Part]) -> Result<bool> {
    let modelfile = client.show(name)?.modelfile;
    Ok(parts.iter().filter(|part| part.role == Role::Model).all(|part| modelfile.contains(&part.sha256)))
}

pub fn assemble<'a>(
    client: &Client,
    name: &str,
    parts: impl Iterator<Item = (&'a Part, PathBuf)>,
    task: &Task,
) -> Result<()> {
    let (mut request, mut licences) = (json!({ "model": name }), vec![]);
    for (Part { role, sha256 }, path) in parts {
        let text = || fs::read_to_string(&path).at_path(&path);
        match role {
            Role::Model | Role::Projector | Role::Speech => {
                let digest = format!("sha256:{sha256}");
                let uploaded = client.upload(&digest, &mut Watched::open(&path, task, "Copying")?);
                task.check().and(uploaded)?;
                request["files"][format!("{sha256}.gguf")] = digest.into();
            }
            Role::Config => {
                let config: Json = read_json(&path)?;
                // Newer models have their chat format built into Ollama, under these names.
                for key in ["renderer", "parser", "requires"] {
                    request[key] = config[key].clone();
                }
            }
            Role::Template => request["template"] = text()?.into(),
            Role::System => request["system"] = text()?.into(),
            Role::Params => request["parameters"] = read_json(&path)?,
            Role::Messages => request["messages"] = read_json(&path)?,
            Role::License => licences.push(text()?),
        }
    }
    request["license"] = licences.into();
    client.follow("create", &request, |_| task.check())
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    fs::read(path).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)).at_path(path)
}

#[test]
fn a_name_leads_to_its_manifest() {
    for (name, path) in [
        ("gemma3:4b", "registry.ollama.ai/library/gemma3/4b"),
        ("lab/own:latest", "registry.ollama.ai/lab/own/latest"),
        ("hf.co/lab/Own-GGUF:Q8_0", "hf.co/lab/Own-GGUF/Q8_0"),
    ] {
        assert_eq!(manifest_path(name), Path::new("manifests").join(path));
    }
}
