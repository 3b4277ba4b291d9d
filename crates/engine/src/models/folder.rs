//! Importing a model's files into Ollama: safetensors as Hugging Face lays them out, or GGUF.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use serde_json::{Map, Value as Json, json};
use sha2::{Digest, Sha256};

use crate::error::AtPath;
use crate::ollama::Client;
use crate::task::{Task, Unit};
use crate::{Context, Error, Result, files};

const POOLING: &str = "1_Pooling/config.json";
const COMPANIONS: [&str; 9] = [
    "config.json",
    "generation_config.json",
    "tokenizer.json",
    "tokenizer.model",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "modules.json",
    POOLING,
];

/// Ollama knows chat templates only by their exact text. These are told by a mark in the model's own:
/// the mark, the template and the word that ends a turn.
const TEMPLATES: [(&str, &str, &str); 3] = [
    (
        "<|im_start|>",
        "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n",
        "<|im_end|>",
    ),
    (
        "<|start_header_id|>",
        "{{ range .Messages }}<|start_header_id|>{{ .Role }}<|end_header_id|>\n\n{{ .Content }}<|eot_id|>{{ end }}\
         <|start_header_id|>assistant<|end_header_id|>\n\n",
        "<|eot_id|>",
    ),
    (
        "<start_of_turn>",
        "{{ range .Messages }}<start_of_turn>{{ if eq .Role \"assistant\" }}model{{ else }}user{{ end }}\n\
         {{ .Content }}<end_of_turn>\n{{ end }}<start_of_turn>model\n",
        "<end_of_turn>",
    ),
];

/// Whether an import reads the file with this name.
pub fn is_needed(name: &str) -> bool {
    COMPANIONS.contains(&name)
        || moot_speech::convert::INPUTS.contains(&name)
        || name == "chat_template.jinja"
        || is_weights(name)
}

pub fn is_weights(name: &str) -> bool {
    name.starts_with("model") && name.ends_with(".safetensors") && !name.contains(['/', '\\'])
}

pub fn import(context: &Context, client: &Client, path: &Path, name: &str) -> Result<()> {
    let (dir, names) = match path.parent().zip(path.file_name()).filter(|_| path.is_file()) {
        Some((dir, file)) => (dir, vec![file.to_string_lossy().into_owned()]),
        None => (path, listing(path).at_path(path)?),
    };
    let ggufs: Vec<&String> = names.iter().filter(|name| name.ends_with(".gguf")).collect();
    let (chosen, mut request) = if names.iter().any(|name| is_weights(name)) && path.is_dir() {
        let chosen = names.iter().filter(|name| is_weights(name) || COMPANIONS.contains(&name.as_str()));
        (chosen.collect(), conversion(dir)?)
    } else if ggufs.len() == 1 {
        (ggufs, json!({}))
    } else {
        let hint = "Give a folder of gathered models, one with model.safetensors, config.json and tokenizer.json, or \
                    one .gguf file.";
        return Err(Error::new(format!("{} does not hold one model", path.display()), hint));
    };

    let mut digests = Map::new();
    for file in chosen {
        let (source, task) = (dir.join(file), &*context.task);
        let digest = format!("sha256:{}", hash(Sha256::new(), &source, task)?);
        let uploaded = client.upload(&digest, &mut Watched::open(&source, task, "Copying")?);
        task.check().and(uploaded)?;
        digests.insert(file.clone(), digest.into());
    }
    (request["model"], request["files"]) = (name.into(), digests.into());
    client.follow("create", &request, |status| {
        context.task.advance(&format!("Converting {name}"), status.completed, status.total, Unit::Bytes)
    })?;
    let shown = client.show(name)?;
    if shown.can("completion") && shown.template.trim() == "{{ .Prompt }}" {
        context.task.note(format!("Neither Moot nor Ollama knows the chat template of {name}, so it may label badly."));
    }
    Ok(())
}

fn listing(dir: &Path) -> io::Result<Vec<String>> {
    let names = fs::read_dir(dir)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    names.chain(dir.join(POOLING).exists().then(|| Ok(POOLING.to_owned()))).collect()
}

/// How Ollama is to convert the safetensors in `dir`.
fn conversion(dir: &Path) -> Result<Json> {
    let config = dir.join("config.json");
    fs::metadata(&config).at_path(&config)?;
    if dir.join("modules.json").exists() {
        return Ok(json!({}));
    }
    let tokenizer: Json =
        serde_json::from_str(&files::read_optional(&dir.join("tokenizer_config.json"))?).unwrap_or_default();
    let own_template =
        files::read_optional(&dir.join("chat_template.jinja"))? + &tokenizer["chat_template"].to_string();
    Ok(match TEMPLATES.iter().find(|(mark, ..)| own_template.contains(mark)) {
        Some((_, template, stop)) => json!({"quantize": "q8_0", "template": template, "parameters": {"stop": [stop]}}),
        None => json!({"quantize": "q8_0"}),
    })
}

pub fn hash(mut hasher: impl Digest, path: &Path, task: &Task) -> Result<String> {
    let (mut file, mut buffer) = (Watched::open(path, task, "Checking")?, vec![0; 1 << 20]);
    loop {
        let read = file.read(&mut buffer);
        match task.check().and(read.at_path(path))? {
            0 => return Ok(hex::encode(hasher.finalize())),
            count => hasher.update(&buffer[..count]),
        }
    }
}

/// A stream whose reading shows as progress, and fails once the user has asked to stop.
pub struct Watched<'a, R> {
    pub source: R,
    pub task: &'a Task,
    pub step: String,
    pub done: u64,
    pub total: u64,
}

impl<'a> Watched<'a, File> {
    pub fn open(path: &Path, task: &'a Task, verb: &str) -> Result<Self> {
        let step = format!("{verb} {}", path.file_name().unwrap_or_default().display());
        Ok(Self {
            source: File::open(path).at_path(path)?,
            task,
            step,
            done: 0,
            total: path.metadata().at_path(path)?.len(),
        })
    }
}

impl<R: Read> Read for Watched<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        self.done += count as u64;
        self.task.advance(&self.step, self.done, self.total, Unit::Bytes).map_err(io::Error::other)?;
        Ok(count)
    }
}
