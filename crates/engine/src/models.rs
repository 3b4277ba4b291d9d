//! The models on this machine, and the jury to suggest.

pub mod add;
pub(crate) mod catalogue;
pub(crate) mod folder;
pub mod gather;
mod gathered;
mod hub;
mod layers;
pub(crate) mod speech;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use moot_core::jury::seats::full_name;
use moot_core::settings::ThinkAloudSettings;
use serde::Serialize;
use ts_rs::TS;

use crate::ollama::{Installed, Pool, Shown};
use crate::{Context, Result};
use catalogue::CATALOGUE;

/// The share of memory that a jury's weights may take, leaving room for contexts and the system.
const USABLE_MEMORY: f64 = 0.7;
const OFFLINE: &str = "With no network, gather the models on another machine (`moot models gather`), then run `moot models add FOLDER` here.";

#[derive(Debug, Serialize, TS)]
pub struct Models {
    pub server: Server,
    /// Bytes.
    pub memory: u64,
    pub installed: Vec<Model>,
    /// Three families, as strong as this machine's memory allows.
    pub suggested: Vec<Suggested>,
    /// Those that Moot fetches by itself when they are first needed.
    pub on_demand: Vec<Suggested>,
    /// The best jury that needs no download.
    pub ready: Vec<String>,
    /// The bytes to download for each model in the catalogue.
    pub sizes: BTreeMap<String, u64>,
}

#[derive(Debug, Serialize, TS)]
pub struct Server {
    pub address: String,
    pub version: String,
    /// Whether Moot started it.
    pub private: bool,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct Model {
    pub name: String,
    pub kind: ModelKind,
    pub family: String,
    pub parameters: String,
    /// Bytes.
    pub size: u64,
    pub context: Option<usize>,
    pub digest: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ModelKind {
    Chat,
    Embedding,
    Speech,
    /// It runs on someone else's machine, so Moot refuses it.
    Cloud,
}

#[derive(Debug, Serialize, TS)]
pub struct Suggested {
    pub name: String,
    /// Bytes to download.
    pub size: u64,
    pub licence: String,
    pub installed: bool,
}

impl Model {
    pub(crate) fn of(installed: &Installed, shown: &Shown) -> Self {
        let kind =
            if has_cloud_name(&installed.name) || !(installed.remote_host.is_empty() && shown.remote_host.is_empty()) {
                ModelKind::Cloud
            } else if shown.can("embedding") && !shown.can("completion") {
                ModelKind::Embedding
            } else {
                ModelKind::Chat
            };
        // A server reports an architecture with its generation, such as qwen2 or gemma3.
        let reported =
            || installed.details.family.split(|c: char| c.is_ascii_digit()).next().unwrap_or_default().to_owned();
        Self {
            name: installed.name.clone(),
            kind,
            family: CATALOGUE.named(&installed.name).map_or_else(reported, |entry| entry.family.clone()),
            parameters: installed.details.parameter_size.clone(),
            size: installed.size,
            context: shown.context_length(),
            digest: installed.digest.clone(),
        }
    }
}

pub(crate) fn has_cloud_name(name: &str) -> bool {
    [":cloud", "-cloud"].iter().any(|suffix| name.trim().to_lowercase().ends_with(suffix))
}

pub(crate) fn find<'a>(installed: &'a [Installed], name: &str) -> Option<&'a Installed> {
    installed.iter().find(|model| full_name(&model.name) == full_name(name))
}

fn on_demand() -> impl Iterator<Item = &'static catalogue::Entry> {
    speech::known(&ThinkAloudSettings::default().model).into_iter()
}

pub(crate) fn machine_memory() -> u64 {
    let Ok(mut system) = sysinfo::System::new() else { return 0 };
    system.refresh_memory();
    system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory)
}

/// Each model of these servers, once.
pub(crate) fn held_by(pool: &Pool) -> Vec<Model> {
    let mut names = HashSet::new();
    let held =
        pool.installed().flat_map(|(client, installed)| installed.iter().map(move |model| (client.clone(), model)));
    let described = held.filter(|(_, model)| names.insert(full_name(&model.name))).map(|(client, model)| {
        // Asking about a cloud model would itself call out, and one damaged model should not hide the others.
        let local = model.remote_host.is_empty() && !has_cloud_name(&model.name);
        Model::of(model, &local.then(|| client.show(&model.name).ok()).flatten().unwrap_or_default())
    });
    described.collect()
}

/// Those of the study's servers, where it lists any. `server` is the first that answers.
pub fn list(context: &Context, (): ()) -> Result<Models> {
    let pool = Pool::connect(context, &context.open_study().and_then(|study| study.settings()).unwrap_or_default())?;
    let (client, memory, mut installed) = (pool.client(0), machine_memory(), held_by(&pool));
    installed.sort_by_key(|model| Reverse(model.size));
    installed.extend(speech::installed(&context.engine.home));

    let room = (memory as f64 * USABLE_MEMORY) as u64;
    let suggest = |entry: &catalogue::Entry| Suggested {
        name: entry.name.clone(),
        size: entry.bytes(),
        licence: entry.licence.clone(),
        installed: installed.iter().any(|model| full_name(&model.name) == full_name(&entry.name)),
    };
    Ok(Models {
        server: Server {
            address: client.address.to_string(),
            version: client.version.clone(),
            private: client.private,
        },
        memory,
        suggested: CATALOGUE.jury_within(room).map(suggest).collect(),
        on_demand: on_demand().map(suggest).collect(),
        ready: best_installed(&installed, room),
        sizes: CATALOGUE.models.iter().map(|entry| (entry.name.clone(), entry.bytes())).collect(),
        installed,
    })
}

/// Up to three of `models`, which are given largest first: one of each family before two of any.
fn best_installed(models: &[Model], mut room: u64) -> Vec<String> {
    let mut families = HashSet::new();
    let fitting = models.iter().filter(|model| model.kind == ModelKind::Chat && model.size <= room);
    let (first_of_family, others): (Vec<_>, Vec<_>) = fitting.partition(|model| families.insert(&model.family));
    let fits = |model: &&Model| room.checked_sub(model.size).map(|left| room = left).is_some();
    first_of_family.into_iter().chain(others).filter(fits).take(3).map(|model| model.name.clone()).collect()
}
