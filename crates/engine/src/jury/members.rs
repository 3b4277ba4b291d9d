//! Turning the names in the settings into members that can sit.

use std::collections::BTreeMap;
use std::sync::Arc;

use moot_core::codebook::{Codebook, same_name};
use moot_core::digest;
use moot_core::jury::{prompt, seats, seats::Seat};
use moot_core::problem::nearest;
use moot_core::settings::Settings;
use serde_json::{Value as Json, json};

use crate::models::{self, Model, ModelKind, add::cloud_refusal};
use crate::ollama::{Client, Installed, Pool, Shown};
use crate::record::Lens;
use crate::store::{CoderKind, Key, Manifest, MemberRecord, Origin};
use crate::{Context, Error, Result};

/// Some models think even when told not to, and may spend this much on it.
const THINKING_TOKENS: usize = 2_048;

#[derive(Clone)]
pub struct Member {
    pub name: String,
    /// Below zero for a member that has not sat in this study yet.
    pub coder: Key,
    pub family: Option<String>,
    /// `None` for a coder whose votes were imported.
    pub live: Option<Live>,
}

#[derive(Clone)]
pub struct Live {
    pub model: Model,
    /// A hash of all that its votes depend on besides the item and the variable.
    pub basis: String,
    pub sampling: Json,
    pub think: Option<Json>,
    pub thinking_tokens: usize,
    /// The largest context that it may be given.
    pub limit: usize,
}

impl Live {
    /// With its thinking turned on, where it has any.
    pub fn thinking(self, most_tokens: u32) -> Self {
        let Some(think) = &self.think else { return self };
        let think = Some(if think.is_string() { json!("medium") } else { json!(true) });
        Self { think, thinking_tokens: most_tokens as usize, ..self }
    }
}

/// Models that need not be coders of the study, with their server.
pub fn seat_models(context: &Context, settings: &Settings, seats: &[Seat]) -> Result<(Arc<Pool>, Vec<Live>)> {
    if let Some(seat) = seats.iter().find(|seat| models::has_cloud_name(&seat.model)) {
        return Err(cloud_refusal(&seat.model));
    }
    let pool = Pool::connect(context, settings)?;
    let lives = seats.iter().map(|seat| live(context, &pool, seat, settings)).collect::<Result<_>>()?;
    Ok((pool.into(), lives))
}

/// The manifest of a run by such models.
pub fn manifest<'a>(
    pool: &Pool,
    prompt_version: u32,
    seats: impl IntoIterator<Item = (&'a str, &'a Live)>,
    codebook: &Codebook,
    settings: &Settings,
) -> Manifest {
    let record = |(name, live): (&str, &Live)| MemberRecord {
        name: name.into(),
        family: Some(live.model.family.clone()),
        digest: Some(live.model.digest.clone()),
        context: None,
        sampling: Some(live.sampling.clone()),
    };
    Manifest {
        moot: env!("CARGO_PKG_VERSION").into(),
        ollama: pool.ollama_version(),
        prompt_version,
        members: seats.into_iter().map(record).collect(),
        codebook: codebook.clone(),
        settings: settings.clone(),
    }
}

/// The members in order, and the servers if any of them needs one.
pub fn seat(context: &Context, lens: &Lens, settings: &Settings) -> Result<(Vec<Member>, Option<Arc<Pool>>)> {
    let mut pool = None;
    let mut members = vec![];
    for (seat, placeholder) in seats::seat(&settings.jury.members)?.into_iter().zip(1..) {
        let coder = lens.coder(&seat.name);
        let live = match coder.map(|coder| (coder.kind, coder.origin)) {
            Some((CoderKind::Model, Origin::Imported)) => None,
            Some((CoderKind::Human | CoderKind::Derived, _)) => {
                let hint = "A member is a model, or a coder whose labels were imported with `--kind model`.";
                return Err(Error::new(
                    format!("\"{}\" is not a model, so it cannot sit on the jury", seat.name),
                    hint,
                ));
            }
            _ if models::has_cloud_name(&seat.model) => return Err(cloud_refusal(&seat.model)),
            _ => {
                if pool.is_none() {
                    pool = Some(Pool::connect(context, settings)?);
                }
                pool.as_ref().map(|pool| live(context, pool, &seat, settings)).transpose()?
            }
        };
        let reported = live.as_ref().map(|live| live.model.family.clone()).filter(|family| !family.is_empty());
        members.push(Member {
            coder: coder.map_or(-placeholder, |coder| coder.key),
            family: stated_family(settings, &seat.name).or(reported),
            name: seat.name,
            live,
        });
    }
    Ok((members, pool.map(Arc::new)))
}

pub fn stated_family(settings: &Settings, coder: &str) -> Option<String> {
    settings.families.iter().find(|(name, _)| same_name(name, coder)).map(|(_, family)| family.to_lowercase())
}

/// The first server that has a model says which build it is. Only servers with that build are asked.
pub fn locate<'p>(context: &Context, pool: &'p Pool, name: &str) -> Result<(Client, Model, &'p Installed, Shown)> {
    let mut holders = pool.installed().filter_map(|(client, installed)| Some((client, models::find(installed, name)?)));
    let everything = || Vec::from_iter(pool.installed().flat_map(|(_, installed)| installed).cloned());
    let (client, found) = holders.next().ok_or_else(|| missing(name, &everything()))?;
    for (other, _) in holders.filter(|(_, model)| model.digest != found.digest) {
        let note =
            format!("{name} is not asked of {}, whose build of it is not that of {}.", other.name(), client.name());
        context.task.note(note);
    }
    if !found.remote_host.is_empty() {
        return Err(cloud_refusal(name));
    }
    let shown = client.show(&found.name)?;
    match Model::of(found, &shown) {
        Model { kind: ModelKind::Cloud, .. } => Err(cloud_refusal(name)),
        model => Ok((client, model, found, shown)),
    }
}

fn live(context: &Context, pool: &Pool, seat: &Seat, settings: &Settings) -> Result<Live> {
    let (_, model, found, shown) = locate(context, pool, &seat.model)?;
    if model.kind != ModelKind::Chat {
        return Err(Error::new(
            format!("{} is an embedding model, which cannot vote", seat.model),
            "Choose a chat model.",
        ));
    }
    // Every value is pinned, since the defaults differ between models and between versions of Ollama.
    let sampling = json!({
        "temperature": seat.temperature, "seed": seat.seed, "top_k": 40, "top_p": 1.0, "min_p": 0.0,
        "repeat_penalty": 1.0, "presence_penalty": 0.0, "frequency_penalty": 0.0,
    });
    let always_thinks = found.details.family.replace('-', "") == "gptoss";
    let max_context = settings.jury.max_context as usize;
    let basis = digest::of(&(&model.digest, &sampling, settings.jury.evidence, prompt::VERSION));
    Ok(Live {
        basis: if settings.jury.reasoning { digest::of(&(basis, "reasoning")) } else { basis },
        sampling,
        think: shown.can("thinking").then(|| if always_thinks { json!("low") } else { json!(false) }),
        thinking_tokens: if shown.can("thinking") { THINKING_TOKENS } else { 0 },
        limit: model.context.map_or(max_context, |own| own.min(max_context)),
        model,
    })
}

pub fn missing(model: &str, installed: &[Installed]) -> Error {
    let closest = nearest(model, installed.iter().map(|model| model.name.as_str()));
    let closest = closest.map(|name| format!(" The nearest installed one is {name}.")).unwrap_or_default();
    Error::new(
        format!("the model {model} is not installed"),
        format!("Add it with `moot models add {model}`.{closest}"),
    )
}

pub fn family_notes(members: &[Member]) -> Vec<String> {
    let mut families: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for member in members {
        if let Some(family) = &member.family {
            families.entry(family).or_default().push(&member.name);
        }
    }
    let note = |(family, names): (&str, Vec<&str>)| {
        let (last, others) = names.split_last().filter(|(_, others)| !others.is_empty())?;
        Some(format!(
            "{} and {last} share a family ({family}). Related models make the same mistakes, and two of a kind tend to \
             outvote a better third.",
            others.join(", ")
        ))
    };
    families.into_iter().filter_map(note).collect()
}
