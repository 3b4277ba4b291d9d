//! Records a new version of the codebook, and ties its variables and categories to those that it had before.

use std::collections::{HashMap, HashSet};

use moot_base::Result;
use moot_core::codebook::matching::{self, ValueMap};
use moot_core::codebook::{Codebook, Variable, renaming, same_name};
use moot_core::keys::{ActionKey, DefinitionKey, VariableKey};
use moot_core::lineage::{Carryover, Holds, Lineage};
use moot_core::{problem::listing, yaml};

use super::files::{self, CodebookVersion, alone};
use super::{Change, NewAction};
use crate::study::store::{Store, StudyFile};
use crate::study::{current::CurrentVariable, current::StudySnapshot, folder::Study};

/// What is known of an edit beyond the two codebooks.
pub(crate) enum EditKind<'a> {
    Unknown,
    /// The variable at this position has only had its id or its values renamed.
    Rename(usize, &'a ValueMap),
    /// Variables and categories have only been added, and `prepare_extension` gave this snapshot.
    Extension(&'a StudySnapshot),
}

/// A variable of a codebook, and the definition that it had before if it had one.
struct EditedDefinition<'a> {
    store: &'a Store,
    lineage: &'a Lineage,
    codebook: &'a Codebook,
    variable: &'a Variable,
    key: VariableKey,
    previous: Option<DefinitionKey>,
}

impl Study {
    /// Reads the study as it will be once variables and categories have been added to its codebook, so that an import
    /// can store labels by them. The definitions that this adds count for nothing until an action takes them up.
    pub(crate) fn prepare_extension(&self, codebook: Codebook) -> Result<StudySnapshot> {
        let (store, now) = (&self.store, self.snapshot()?);
        let (mut taken, mut definitions) = (HashSet::from_iter(now.current.iter().map(|it| it.key)), vec![]);
        store.write(|| {
            for (position, variable) in codebook.variables.iter().enumerate() {
                let (lineage, own) = (&*now.lineage, now.current.get(position).map(|it| it.definition));
                let previous = own.or_else(|| returning(lineage, &codebook, variable, &taken));
                let key = previous
                    .map_or_else(|| store.add_variable(&variable.id), |it| Ok(lineage.definitions[&it].variable))?;
                taken.insert(key);
                let edited = EditedDefinition { store, lineage, codebook: &codebook, variable, key, previous };
                let same = previous.map(|previous| edited.same_definition(previous)).transpose()?.flatten();
                definitions.push(edited.define(same, &matching::by_spelling(variable))?);
            }
            Ok(())
        })?;
        let mut lineage = store.lineage()?;
        let added = now.current.iter().zip(&definitions).filter(|(old, new)| old.definition != **new);
        let carryover = |(old, new): (&CurrentVariable, &DefinitionKey)| Carryover {
            made: old.definition,
            now: *new,
            holds: Holds::Labels,
            renames: Default::default(),
        };
        lineage.carryovers.splice(..0, Vec::from_iter(added.map(carryover)));
        StudySnapshot::under(store, codebook, definitions, lineage)
    }
}

impl NewAction<'_> {
    pub fn codebook(&self) -> Result<Codebook> {
        self.study.store.parsed_version(files::current(self.study, StudyFile::Codebook)?)
    }

    /// Changes the codebook. If only names differ, the file keeps its comments.
    pub fn set_codebook(&mut self, after: &Codebook, kind: &EditKind) -> Result<()> {
        after.check()?;
        let source = self.study.store.version_text(files::current(self.study, StudyFile::Codebook)?)?;
        if self.codebook()? == *after {
            return Ok(());
        }
        self.add_codebook(&renaming::respelt(&source, after).unwrap_or_else(|| yaml::render(after)), after, kind)
    }

    pub(super) fn add_codebook(&mut self, text: &str, after: &Codebook, kind: &EditKind) -> Result<()> {
        let (store, file) = (&self.study.store, StudyFile::Codebook);
        let (before, earlier) = (store.parsed_file::<Codebook>(file)?, store.file_version(file)?.map(|it| it.0));
        let old = earlier.map(|version| store.version_definitions(version)).transpose()?.unwrap_or_default();
        let became = match kind {
            EditKind::Unknown => matching::variables(&before.variables, &after.variables),
            _ => (0..old.len()).map(Some).collect(),
        };
        let previous: HashMap<_, _> = became.iter().zip(old).filter_map(|(at, key)| Some(((*at)?, key))).collect();
        let lineage = store.lineage()?;
        let mut taken: HashSet<_> = previous.values().map(|key| lineage.definitions[key].variable).collect();
        let mut definitions = vec![];
        for (position, variable) in after.variables.iter().enumerate() {
            if let EditKind::Extension(prepared) = kind {
                let now = prepared.current[position].definition;
                if let Some(&made) = previous.get(&position).filter(|made| **made != now) {
                    link(store, [made, now], &matching::by_spelling(variable), Holds::Labels, self.key)?;
                }
                definitions.push(now);
                continue;
            }
            let previous = previous.get(&position).copied().or_else(|| returning(&lineage, after, variable, &taken));
            let key = previous
                .map_or_else(|| store.add_variable(&variable.id), |it| Ok(lineage.definitions[&it].variable))?;
            taken.insert(key);
            let edited = EditedDefinition { store, lineage: &lineage, codebook: after, variable, key, previous };
            definitions.push(edited.record(self.key, position, kind)?);
        }
        store.bring_forward(&definitions)?;
        let version = store.add_file_version(file, (text, after), &definitions)?;
        store.set_file_version(file, version)?;
        self.summary = describe(&before, after, &became);
        let Some(before) = earlier else { return Ok(()) };
        let parts = CodebookVersion::read(store, before)?.parts(&CodebookVersion::read(store, version)?);
        self.note_change(Change::File { file, before, after: version, parts });
        Ok(())
    }
}

/// Finds the last definition of a variable that had this id, and that the codebook has not had since.
fn returning(
    lineage: &Lineage,
    codebook: &Codebook,
    variable: &Variable,
    taken: &HashSet<VariableKey>,
) -> Option<DefinitionKey> {
    let hash = codebook.definition_hash(variable);
    let named =
        lineage.definitions.iter().filter(|(_, it)| same_name(&it.id, &variable.id) && !taken.contains(&it.variable));
    named.max_by_key(|(_, it)| (it.hash == hash, it.recency)).map(|(key, _)| *key)
}

/// Gives each variable of a codebook a definition with its wording, where the store has only its hash or nothing.
pub(super) fn learn_wordings(store: &Store, codebook: &Codebook) -> Result<()> {
    for variable in &codebook.variables {
        let lineage = store.lineage()?;
        let known = lineage.find(&variable.id, Some(&codebook.definition_hash(variable)), u64::MAX);
        let Some(previous) = known.or_else(|| lineage.find(&variable.id, None, u64::MAX)) else { continue };
        let key = lineage.definitions[&previous].variable;
        let edited = EditedDefinition { store, lineage: &lineage, codebook, variable, key, previous: Some(previous) };
        if known.is_none_or(|known| lineage.definitions[&known].kind.is_none()) {
            edited.define(known, &matching::by_spelling(variable))?;
        }
    }
    Ok(())
}

impl EditedDefinition<'_> {
    /// Gives the variable's definition, which is the previous one unless an answer could depend on the edit.
    fn record(&self, action: ActionKey, position: usize, kind: &EditKind) -> Result<DefinitionKey> {
        let Self { store, lineage, codebook, variable, .. } = *self;
        let Some(previous) = self.previous else { return self.define(None, &ValueMap::new()) };
        if let EditKind::Rename(renamed, values) = *kind
            && renamed == position
        {
            let now = self.define(None, values)?;
            return link(store, [previous, now], values, Holds::Renamed, action).map(|()| now);
        }
        let old = store.wording(previous)?;
        let found = matching::categories(old.as_ref().map_or(variable, |old| &old.variables[0]), variable);
        let same = self.same_definition(previous)?;
        let now = self.define(same, &found.values)?;
        let is_linked = lineage.definitions.contains_key(&now) && lineage.carried_to(now).contains_key(&previous);
        let is_renamed = |old: Codebook| {
            let is_plain = !found.is_guess && !found.is_ambiguous;
            is_plain && matching::is_only_renamed((&old, &old.variables[0]), (codebook, variable), &found.values)
        };
        if !is_linked && old.is_some_and(is_renamed) {
            link(store, [previous, now], &found.values, Holds::Renamed, action)?;
        }
        Ok(now)
    }

    /// Finds a definition that reads as the variable now does, so that going back to a wording brings its labels back.
    fn same_definition(&self, previous: DefinitionKey) -> Result<Option<DefinitionKey>> {
        let hash = self.codebook.definition_hash(self.variable);
        let own = self.lineage.of(self.key).into_iter().map(|(key, _)| key);
        let is_alike = |key: &DefinitionKey| {
            let definition = &self.lineage.definitions[key];
            (&definition.id, &definition.hash) == (&self.variable.id, &hash)
        };
        let Some(alike) = [previous].into_iter().chain(own).find(is_alike) else { return Ok(None) };
        // Labels are no part of the hash, and two of them may have changed places.
        let is_ambiguous = |old: Codebook| matching::categories(&old.variables[0], self.variable).is_ambiguous;
        Ok((!self.store.wording(alike)?.is_some_and(is_ambiguous)).then_some(alike))
    }

    /// Stores the wording under a definition, or a new one. A category keeps the key of the value that became it.
    fn define(&self, existing: Option<DefinitionKey>, values: &ValueMap) -> Result<DefinitionKey> {
        let Self { store, lineage, codebook, variable, key, previous } = *self;
        let add = || store.add_definition(key, &variable.id, &codebook.definition_hash(variable));
        let definition = existing.map_or_else(add, Ok)?;
        if existing.is_none_or(|existing| lineage.definitions[&existing].kind.is_none()) {
            let mut old =
                Vec::from_iter(previous.iter().flat_map(|previous| &lineage.definitions[previous].categories));
            // Of two that are merged, the key that stays is that of the one whose value does.
            old.sort_by_key(|(value, _)| values.get(value) == Some(value));
            let keys: HashMap<_, _> =
                old.into_iter().filter_map(|(value, key)| Some((values.get(value)?, *key))).collect();
            let categories = variable.categories.iter().map(|it| (it.value.as_str(), keys.get(&it.value).copied()));
            store.add_categories((key, definition), categories)?;
        }
        store.set_wording(definition, &alone(codebook, variable)).map(|()| definition)
    }
}

/// Stores what holds from one definition to the other. If everything does, it holds on the way back too, so that
/// labels which are given after a rename outlast its undoing.
pub(super) fn link(
    store: &Store,
    [made, now]: [DefinitionKey; 2],
    values: &ValueMap,
    holds: Holds,
    action: ActionKey,
) -> Result<()> {
    let lineage = store.lineage()?;
    let carryover = |made, now, values: &ValueMap| {
        let by_keys = lineage.by_keys(made, now);
        let all = by_keys.keys().chain(values.keys()).map(|old| (old.clone(), values.get(old).cloned()));
        Carryover { made, now, holds, renames: all.filter(|(old, new)| by_keys.get(old) != Some(new)).collect() }
    };
    store.add_carryover(&carryover(made, now, values), Some(action))?;
    if holds < Holds::Everything {
        return Ok(());
    }
    let (by_keys, mut pairs) = (lineage.by_keys(made, now), Vec::from_iter(values.clone()));
    pairs.sort_by_key(|(old, new)| by_keys.get(old).is_some_and(|own| own.as_ref() == Some(new)));
    store.add_carryover(&carryover(now, made, &pairs.into_iter().map(|(old, new)| (new, old)).collect()), None)
}

fn describe(before: &Codebook, after: &Codebook, became: &[Option<usize>]) -> String {
    let (mut edited, mut removed) = (vec![], vec![]);
    for (old, at) in before.variables.iter().zip(became) {
        match at.map(|at| &after.variables[at]) {
            Some(new) => edited.extend((old != new).then_some(new.id.as_str())),
            None => removed.push(old.id.as_str()),
        }
    }
    let added = after.variables.iter().enumerate().filter(|(at, _)| !became.contains(&Some(*at)));
    let added = Vec::from_iter(added.map(|(_, variable)| variable.id.as_str()));
    let parts =
        [("added", added), ("changed", edited), ("removed", removed)].into_iter().filter(|(_, ids)| !ids.is_empty());
    let mut parts = Vec::from_iter(parts.map(|(verb, ids)| format!("{verb} {}", listing(ids))));
    parts.extend((before.instructions != after.instructions).then(|| "changed the instructions".into()));
    parts.extend((before.name != after.name).then(|| "changed the study's name".into()));
    let parts = if parts.is_empty() { "changed its comments or order".into() } else { parts.join("; ") };
    format!("Edited the codebook: {parts}")
}
