//! Changes what an archive keeps, so that it gives the same figures and reveals nothing private.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::{Arc, Mutex};

use indexmap::IndexSet;
use moot_base::{Result, locked};
use moot_core::codebook::{Codebook, VariableType, same_name};
use moot_core::evidence::{Evidence, Span};
use moot_core::keys::{DefinitionKey, ItemKey};
use moot_core::settings::{JurySettings, SampleSettings, Settings};
use moot_core::text::normalise;
use moot_core::value::Value;
use moot_formats::read::rows::cell_text;
use serde_json::{Value as Json, json};

use super::names::{Pseudonyms, without_folder};
use super::{ArchiveContents, ArchivePart};
use crate::labels::reference::MAJORITY;
use crate::study::current::review_queue::CurrentRuling;
use crate::study::store::{
    Coder, CoderKind, CoderOrigin, Failure, FailureKind, MemberRecord, Metadata, RunManifest, Store, Stratum,
};
use crate::study::{StudySnapshot, current::ADJUDICATED, sample};

const PERSON: &str = "person";

pub struct Anonymiser {
    pub names: Pseudonyms,
    pub numbers_items: bool,
    pub had_kept_tickets: bool,
    shown: BTreeSet<ArchivePart>,
    columns: Vec<String>,
    /// The column that the sample is stratified by, unless it is kept as it is.
    coded_column: Option<String>,
    /// What such a column is called in place of its name.
    coded_column_name: String,
    strata: TextNumbers,
    /// The families of the models that Moot ran, in lower case. Any other may be named after a person.
    public_families: HashSet<String>,
    families: TextNumbers,
    /// For each definition, the values that its variable's categories have had. Any other word is taken for free text.
    categories: HashMap<DefinitionKey, Arc<HashSet<String>>>,
    free_text: TextNumbers,
    opening_times: Vec<u64>,
}

/// Numbers that stand for texts, in the order in which those were first met.
struct TextNumbers(&'static str, Mutex<IndexSet<String>>);

impl TextNumbers {
    fn of(&self, text: &str) -> String {
        match text {
            "" => String::new(),
            _ => format!("{}-{:08}", self.0, locked(&self.1).insert_full(text.into()).0 + 1),
        }
    }
}

impl Anonymiser {
    pub fn new<T>(
        store: &Store,
        snapshot: &StudySnapshot,
        settings: &Settings,
        contents: &ArchiveContents,
        rulings: &[(T, CurrentRuling)],
    ) -> Result<Self> {
        let shown = contents.with.clone();
        let column = |wanted: &String| sample::column_named(store, wanted, "Name another.");
        let columns: Vec<String> = contents.columns.iter().map(column).collect::<Result<_>>()?;
        let stratify = settings.sample.stratify.as_ref().and_then(|wanted| column(wanted).ok());

        // Codes sort as their texts do, since ties are broken in that order.
        let mut given = Vec::from_iter(rulings.iter().map(|(_, ruled)| ruled.ballot.value.clone()));
        let mut categories = HashMap::new();
        for (position, variable) in snapshot.variables() {
            let own = snapshot.lineage.of(snapshot.current[position].key);
            let values = own.iter().flat_map(|(_, definition)| &definition.categories).map(|(value, _)| value.clone());
            let values = Arc::new(HashSet::from_iter(values));
            for (definition, _) in own {
                categories.insert(definition, values.clone());
                if variable.kind == VariableType::Text {
                    given.extend(store.values_under(definition)?);
                }
            }
        }
        let sorted: BTreeSet<String> = given.iter().map(|value| normalise(&value.to_string())).collect();

        let mut coded_column_name = String::from("hidden_column");
        while columns.iter().any(|kept| same_name(kept, &coded_column_name)) {
            coded_column_name.push('_');
        }

        let (own, outside): (Vec<_>, Vec<_>) = snapshot
            .coders
            .values()
            .partition(|coder| coder.kind != CoderKind::Human && coder.origin == CoderOrigin::Moot);
        let runs = store.deciding_manifests()?;
        let seated = runs.iter().flat_map(|(_, run)| &run.members).filter(|member| member.digest.is_some());
        let stated = settings.families.iter().filter(|(name, _)| own.iter().any(|coder| same_name(&coder.name, name)));
        let public_families = seated
            .filter_map(|member| member.family.as_ref())
            .chain(rulings.iter().filter_map(|(_, ruled)| ruled.family.as_ref()))
            .chain(stated.map(|(_, family)| family));

        let anonymiser = Self {
            names: Pseudonyms::default(),
            numbers_items: !shown.contains(&ArchivePart::Ids),
            had_kept_tickets: !store.kept_tickets()?.is_empty(),
            shown,
            coded_column: stratify.filter(|column| !columns.contains(column)),
            columns,
            coded_column_name,
            strata: TextNumbers("stratum", Mutex::default()),
            public_families: public_families.map(|family| family.to_lowercase()).collect(),
            families: TextNumbers("family", Mutex::default()),
            categories,
            free_text: TextNumbers("text", Mutex::new(sorted.into_iter().collect())),
            opening_times: store.opening_times()?,
        };
        own.iter().for_each(|coder| _ = anonymiser.names.public(&coder.name));
        outside.iter().for_each(|coder| anonymiser.name_outside_coder(coder));
        for (_, CurrentRuling { supervisor, answer, .. }) in rulings {
            _ = if answer.is_some() { anonymiser.names.public(supervisor) } else { anonymiser.name(supervisor) };
        }
        Ok(anonymiser)
    }

    /// Names a person or an imported coder. An imported model may be called after a person or a file.
    fn name_outside_coder(&self, Coder { name, kind, .. }: &Coder) {
        match kind {
            _ if self.shows(ArchivePart::Names) => self.names.public(name),
            CoderKind::Human => self.names.private(name, PERSON),
            CoderKind::Model => self.names.private(name, "model"),
            CoderKind::Derived if name == ADJUDICATED => self.names.public(name),
            CoderKind::Derived => self.names.private(name, ADJUDICATED),
        };
    }

    fn family(&self, family: &str) -> String {
        let lower = family.to_lowercase();
        let is_public = self.shows(ArchivePart::Names) || self.public_families.contains(&lower);
        if is_public { family.into() } else { self.families.of(&lower) }
    }

    pub fn shows(&self, part: ArchivePart) -> bool {
        self.shown.contains(&part)
    }

    pub fn id(&self, key: ItemKey, id: String) -> String {
        if self.numbers_items { format!("item-{key}") } else { id }
    }

    /// Gives a coder's name in the archive. Whoever is not known to be a model is taken for a person.
    pub fn name(&self, name: &str) -> String {
        if self.shows(ArchivePart::Names) { self.names.public(name) } else { self.names.private(name, PERSON) }
    }

    /// When people worked can tell who they are. The report asks only whether a label came before an item was opened,
    /// while hesitation needs the real times.
    pub fn time(&self, at: u64) -> u64 {
        if self.shows(ArchivePart::Transcripts) {
            return at;
        }
        self.opening_times.partition_point(|&opened| opened < at) as u64
    }

    pub fn columns(&self, names: Vec<String>) -> Vec<String> {
        let keep = |name: String| match self.coded_column.as_ref() == Some(&name) {
            true => Some(self.coded_column_name.clone()),
            false => self.columns.contains(&name).then_some(name),
        };
        names.into_iter().filter_map(keep).collect()
    }

    pub fn metadata(&self, all: Metadata) -> Metadata {
        let keep = |(name, cell): (String, Json)| match self.coded_column.as_ref() == Some(&name) {
            true => Some((self.coded_column_name.clone(), self.strata.of(cell_text(&cell).trim()).into())),
            false => self.columns.contains(&name).then_some((name, cell)),
        };
        all.into_iter().filter_map(keep).collect()
    }

    pub fn strata(&self, mut strata: Vec<Stratum>) -> Vec<Stratum> {
        if self.coded_column.is_some() {
            strata.iter_mut().for_each(|stratum| stratum.value = self.strata.of(&stratum.value));
        }
        strata
    }

    fn word(&self, definition: DefinitionKey, word: String) -> String {
        let is_category = self.categories.get(&definition).is_some_and(|categories| categories.contains(&word));
        if is_category || self.shows(ArchivePart::FreeText) { word } else { self.free_text.of(&normalise(&word)) }
    }

    pub fn value(&self, definition: DefinitionKey, value: Value) -> Value {
        match value {
            Value::Flag(_) => value,
            Value::One(word) => Value::One(self.word(definition, word)),
            Value::Many(words) => Value::Many(words.into_iter().map(|word| self.word(definition, word)).collect()),
        }
    }

    pub fn renames(
        &self,
        definition: DefinitionKey,
        renames: BTreeMap<String, Option<String>>,
    ) -> BTreeMap<String, Option<String>> {
        renames.into_iter().map(|(old, new)| (self.word(definition, old), new)).collect()
    }

    /// The rules ask only whether there was evidence, and whether it was in the text.
    pub fn evidence(&self, evidence: Evidence) -> Evidence {
        match evidence {
            _ if self.shows(ArchivePart::Evidence) => evidence,
            Evidence::Passage(_) => Evidence::Passage(Span { start: 0, end: 0 }),
            Evidence::NotInText { .. } => Evidence::NotInText { quote: String::new() },
            Evidence::NotAsked | Evidence::Absent => evidence,
        }
    }

    /// Replaces a failure's message, which may quote a reply or name a server.
    pub fn failure(&self, Failure { kind, .. }: Failure) -> Failure {
        let message = match kind {
            FailureKind::TooLong(tokens) => format!("the item is too long for a context of {tokens} tokens"),
            FailureKind::CutOff => "the reply was cut off".into(),
            FailureKind::OutsideSchema => "the reply is outside the schema".into(),
            FailureKind::Server => "the server failed".into(),
            FailureKind::NoVotes => "no member has a vote".into(),
            FailureKind::Withdrawn => "withdrawn".into(),
        };
        Failure { kind, message }
    }

    pub fn manifest(&self, run: RunManifest) -> RunManifest {
        let member = |member: MemberRecord| MemberRecord {
            name: self.names.public(&member.name),
            family: member.family.as_deref().map(|family| self.family(family)),
            ..member
        };
        RunManifest {
            moot: run.moot,
            ollama: run.ollama,
            prompt_version: run.prompt_version,
            mixes_prompts: run.mixes_prompts,
            members: run.members.into_iter().map(member).collect(),
            codebook: Codebook { name: String::new(), ..run.codebook },
            settings: self.settings(&run.settings),
        }
    }

    /// Copies only the settings that are named here, so servers' addresses and paths stay out.
    pub fn settings(&self, Settings { sample, reference, families, jury, thinkaloud, .. }: &Settings) -> Settings {
        let keep = |part: &Option<Json>, keys: &[&str]| {
            let mut kept = part.as_ref()?.as_object()?.clone();
            kept.retain(|key, _| keys.contains(&key.as_str()));
            if let Some(Json::String(model)) = kept.get_mut("model") {
                *model = without_folder(model).into();
            }
            Some(json!(kept))
        };
        let public = |name: &str| self.names.known(name).or_else(|| same_name(name, MAJORITY).then(|| MAJORITY.into()));
        let reference = reference.as_deref().and_then(public);
        let families =
            families.iter().filter_map(|(name, family)| Some((self.names.known(name)?, self.family(family))));
        let stratify = sample.stratify.as_ref().map(|column| {
            let is_kept = self.columns.iter().any(|kept| same_name(kept, column));
            if is_kept { column.clone() } else { self.coded_column_name.clone() }
        });
        Settings {
            sample: SampleSettings { stratify, ..sample.clone() },
            reference,
            families: families.collect(),
            jury: JurySettings {
                members: jury.members.iter().map(|member| self.names.public(member)).collect(),
                evidence: jury.evidence,
                reasoning: jury.reasoning,
                max_context: jury.max_context,
                apprentice: jury.apprentice.as_deref().map(|model| without_folder(model).into()),
                tolerance: jury.tolerance,
                audit: jury.audit.clone().filter(Json::is_number),
                supervisor: keep(&jury.supervisor, &["mode", "model"]),
            },
            thinkaloud: keep(thinkaloud, &["model", "language", "silence", "fillers", "hedges"]),
            ..Settings::default()
        }
    }
}

/// Gives the text with spaces in place of all that is not evidence, so that offsets still hold.
pub fn only_evidence(text: &str, evidence: &[Evidence]) -> String {
    let mut cited = vec![false; text.chars().count()];
    for Span { start, end } in evidence.iter().filter_map(Evidence::span) {
        cited.iter_mut().take(end).skip(start).for_each(|cited| *cited = true);
    }
    text.chars().zip(cited).map(|(c, cited)| if cited { c } else { ' ' }).collect::<String>().trim_end().into()
}
