//! The question that an edit of a variable raises, whether its labels still hold, and the owner's answer.

use std::collections::{BTreeSet, HashSet};

use moot_base::{Error, Note, Remedy, Result};
use moot_core::codebook::matching::{self, CategoryMatch, ValueMap};
use moot_core::keys::{ActionKey, CoderKey, DefinitionKey};
use moot_core::lineage::Holds;
use moot_core::problem::{excerpt, listing};
use moot_core::value::Value;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::effect::{EffectCount, describe};
use super::{Action, Change, NewAction, codebook::link};
use crate::study::current::StudySnapshot;
use crate::study::store::{CoderKind, Store, StudyFile};

/// A variable that was edited after it had labels or votes.
#[derive(Debug, Serialize, TS)]
pub struct EditedVariable {
    pub variable: String,
    pub people: BTreeSet<String>,
    /// Whether their labels still hold, or null until someone says.
    pub holds: Option<bool>,
    /// Whether votes and rulings hold for good.
    pub votes_hold: bool,
    /// Each earlier value, with the one that it has become or seems to have. Null is a value that is gone.
    pub values: Vec<(String, Option<String>)>,
    /// Whether a value now seems to stand for another category, so that an answer must say what each has become.
    pub is_ambiguous: bool,
    /// What is out of the results until the answer, in words.
    pub set_aside: String,
}

#[derive(Debug, Clone, Deserialize, TS)]
pub struct CarryoverAnswer {
    pub variable: String,
    pub holds: bool,
    /// Whether only the spelling changed, so that votes and rulings hold for good.
    #[serde(default)]
    pub votes: bool,
    /// Old values, each with the category that it now stands for. An empty one means that it is gone.
    pub renames: ValueMap,
}

impl EditedVariable {
    /// Gives the question about these labels, until it is answered.
    pub fn question(&self) -> Option<Note> {
        let who =
            if self.people.is_empty() { "models".into() } else { listing(self.people.iter().map(String::as_str)) };
        let counts = if self.set_aside.is_empty() { String::new() } else { format!(" ({})", self.set_aside) };
        let text = format!(
            "\"{}\" was edited after {who} labelled by it, so those labels are set aside{counts}. Do they still hold?",
            self.variable
        );
        self.holds.is_none().then(|| Note::new(text, Remedy::ConfirmLabels(self.variable.clone())))
    }
}

/// One variable's earlier definitions, as they stand to today's.
struct EarlierDefinitions<'a> {
    store: &'a Store,
    snapshot: &'a StudySnapshot,
    position: usize,
    uses: &'a [(DefinitionKey, CoderKey)],
}

impl EarlierDefinitions<'_> {
    /// Gives the coders who have judged under a definition or any that leads to it, but for those `known` already.
    fn coders_behind(&self, definition: DefinitionKey, known: &mut HashSet<DefinitionKey>) -> BTreeSet<CoderKey> {
        let behind = self.snapshot.lineage.carried_to(definition).into_keys();
        let behind: HashSet<_> = behind.filter(|key| known.insert(*key)).collect();
        self.uses.iter().filter(|(used, _)| behind.contains(used)).map(|(_, coder)| *coder).collect()
    }

    /// Gives the last definition of each line that has judgements and no answer, with their coders.
    fn unanswered(&self) -> Vec<(DefinitionKey, BTreeSet<CoderKey>)> {
        let current = &self.snapshot.current[self.position];
        let (mut known, mut open) = (HashSet::from_iter(current.carried.keys().copied()), vec![]);
        for (key, _) in self.snapshot.lineage.of(current.key) {
            if !known.contains(&key) {
                open.extend(Some((key, self.coders_behind(key, &mut known))).filter(|(_, coders)| !coders.is_empty()));
            }
        }
        open
    }

    /// Gives the definitions for which an answer was given since the variable was last edited, with their coders.
    fn answered(&self) -> Vec<(DefinitionKey, BTreeSet<CoderKey>)> {
        let now = self.snapshot.current[self.position].definition;
        let answers = self.snapshot.lineage.carryovers.iter().filter(|it| it.now == now && it.holds < Holds::Renamed);
        let with_coders = answers.map(|it| (it.made, self.coders_behind(it.made, &mut HashSet::from([now]))));
        with_coders.filter(|(_, coders)| !coders.is_empty()).collect()
    }

    /// Gives a definition's values, and what each has become or seems to have.
    fn values(&self, made: DefinitionKey) -> Result<(Vec<String>, CategoryMatch)> {
        let (definition, now) =
            (&self.snapshot.lineage.definitions[&made], &self.snapshot.codebook.variables[self.position]);
        let mut values = Vec::from_iter(definition.categories.iter().map(|(value, _)| value.clone()));
        if definition.kind.is_none() && now.kind.has_categories() {
            let given = self.store.values_under(made)?;
            values.extend(BTreeSet::from_iter(given.iter().flat_map(Value::parts).map(|part| part.to_string())));
        }
        let answered = self.snapshot.current[self.position].carried.get(&made).filter(|it| it.holds > Holds::Nothing);
        let plain = |values| CategoryMatch { values, is_guess: false, is_ambiguous: false };
        let found = match (answered, self.store.wording(made)?) {
            (Some(carried), _) => {
                plain(values.iter().filter_map(|it| Some((it.clone(), carried.category(it)?))).collect())
            }
            (None, Some(old)) => matching::categories(&old.variables[0], now),
            (None, None) => plain(matching::by_spelling(now)),
        };
        Ok((values, found))
    }

    fn describe(&self) -> Result<Option<EditedVariable>> {
        let (snapshot, current) = (self.snapshot, &self.snapshot.current[self.position]);
        let is_person = |coder: &CoderKey| snapshot.coders.get(coder).is_some_and(|it| it.kind == CoderKind::Human);
        let is_today = |used| current.carried.get(used).is_some_and(|carried| carried.holds >= Holds::Everything);
        let has_new_votes = self.uses.iter().any(|(used, coder)| is_today(used) && !is_person(coder));
        // Once models have been asked again, their earlier votes raise no question.
        let mut earlier = self.unanswered();
        earlier.retain(|(_, coders)| !has_new_votes || coders.iter().any(is_person));
        let is_open = !earlier.is_empty();
        let earlier = if is_open { earlier } else { self.answered() };
        let Some(most) = earlier.iter().map(|(made, _)| current.carried.get(made).map(|it| it.holds)).max() else {
            return Ok(None);
        };
        let (mut values, mut is_ambiguous) = (indexmap::IndexMap::new(), false);
        for (made, _) in &earlier {
            let (old, found) = self.values(*made)?;
            is_ambiguous |= found.is_ambiguous;
            old.into_iter()
                .for_each(|old| _ = values.entry(old).or_insert_with_key(|old| found.values.get(old).cloned()));
        }
        let people = earlier.iter().flat_map(|(_, coders)| coders).filter(|coder| is_person(coder));
        Ok(Some(EditedVariable {
            variable: snapshot.codebook.variables[self.position].id.clone(),
            people: people.map(|coder| snapshot.coders[coder].name.clone()).collect(),
            holds: most.map(|holds| holds > Holds::Nothing),
            votes_hold: most >= Some(Holds::Everything),
            values: values.into_iter().collect(),
            is_ambiguous,
            set_aside: if is_open { describe(&self.set_aside(earlier[0].0)?) } else { String::new() },
        }))
    }

    /// Gives what left the results with the edit that followed a definition.
    fn set_aside(&self, made: DefinitionKey) -> Result<Vec<EffectCount>> {
        let id = &self.snapshot.lineage.definitions[&made].id;
        for Action { changes, effect, .. } in self.store.actions::<Vec<Change>, _>(ActionKey::MAX, 50)? {
            for change in changes {
                if let Change::File { file: StudyFile::Codebook, before, after, .. } = change
                    && self.store.version_definitions(before)?.contains(&made)
                    && !self.store.version_definitions(after)?.contains(&made)
                {
                    return Ok(effect.leaving.into_iter().filter(|it| it.variable.as_ref() == Some(id)).collect());
                }
            }
        }
        Ok(vec![])
    }
}

pub(crate) fn edited_variables(store: &Store, snapshot: &StudySnapshot) -> Result<Vec<EditedVariable>> {
    let uses = &store.uses()?;
    let describe = |(position, _)| EarlierDefinitions { store, snapshot, position, uses }.describe().transpose();
    snapshot.variables().filter_map(describe).collect()
}

/// Gives the open questions on whether labels still hold after an edit.
pub(crate) fn questions(store: &Store, snapshot: &StudySnapshot) -> Result<Vec<Note>> {
    Ok(edited_variables(store, snapshot)?.iter().filter_map(EditedVariable::question).collect())
}

impl NewAction<'_> {
    /// Records what holds after an edit. Gives the earlier values that are gone, whose labels stay out.
    pub fn answer(&mut self, answer: &CarryoverAnswer) -> Result<BTreeSet<String>> {
        let (store, snapshot) = (&self.study.store, &StudySnapshot::read(&self.study.store)?);
        let position = snapshot.position(&answer.variable)?;
        let (current, variable) = (&snapshot.current[position], &snapshot.codebook.variables[position]);
        let earlier = EarlierDefinitions { store, snapshot, position, uses: &store.uses()? };
        let asked = Some(earlier.unanswered()).filter(|open| !open.is_empty()).unwrap_or_else(|| earlier.answered());
        let mut asked = Vec::from_iter(asked.into_iter().map(|(made, _)| made));
        let holds_of = |made: &DefinitionKey| current.carried.get(made).map(|carried| carried.holds);
        if asked.is_empty() {
            // The last edit was a rename, which raised no question. An answer can still overrule it.
            let own = Vec::from_iter(snapshot.lineage.of(current.key).into_iter().map(|(key, _)| key));
            let nothing = format!("nobody labelled \"{}\" under an earlier wording", variable.id);
            let hint = "There is nothing to answer. If you changed its id along with its wording, put the old id back, \
                answer, and then rename it.";
            let last = own.iter().skip(1).find(|made| holds_of(made).is_some());
            asked.push(*last.ok_or_else(|| Error::new(nothing, hint))?);
            asked.extend(own.iter().filter(|made| answer.votes && holds_of(made) == Some(Holds::Labels)));
        }

        let (mut lost, mut unknown) = (BTreeSet::new(), BTreeSet::from_iter(answer.renames.keys()));
        for made in asked {
            let ((old, found), mut told) = (earlier.values(made)?, ValueMap::new());
            for (typed, new) in &answer.renames {
                let is_flag = snapshot.lineage.definitions[&made].kind.is_some_and(|kind| !kind.has_categories());
                let Some(old) = matching::value_named(old.iter(), typed).or(is_flag.then_some(typed)) else { continue };
                told.insert(old.clone(), if new.is_empty() { new.clone() } else { variable.parse(new)?.to_string() });
                unknown.remove(typed);
            }
            let (proposal, is_ambiguous) = (found.values.clone(), found.is_ambiguous && answer.holds);
            let values = CategoryMatch { is_ambiguous, ..found }.with(&told, variable);
            let values = values.ok_or_else(|| ambiguous(&variable.id, &proposal))?;
            let renamed = |old: moot_core::codebook::Codebook| {
                matching::is_only_renamed((&old, &old.variables[0]), (&snapshot.codebook, variable), &values)
            };
            let holds = match answer.holds {
                false => Holds::Nothing,
                true if holds_of(&made) == Some(Holds::Renamed) && values == proposal => continue,
                true if answer.votes || store.wording(made)?.is_some_and(renamed) => Holds::Everything,
                true => Holds::Labels,
            };
            if answer.holds && snapshot.lineage.definitions[&made].kind.is_some_and(|kind| kind != variable.kind) {
                let note =
                    format!("\"{}\" has another type now, so earlier labels that do not fit it stay out.", variable.id);
                self.notes.push(note.into());
            }
            lost.extend(old.iter().filter(|old| answer.holds && !values.contains_key(*old)).cloned());
            let moved =
                values.iter().filter(|(old, new)| old != new).map(|(old, new)| format!("\"{old}\" as \"{new}\""));
            if let moved @ [_, ..] = &Vec::from_iter(moved)[..]
                && answer.holds
            {
                self.notes.push(format!("Earlier labels count {}.", listing(moved.iter().map(String::as_str))).into());
            }
            if holds_of(&made) != Some(holds) || values != proposal {
                link(store, [made, current.definition], &values, holds, self.key)?;
                self.note_change(Change::Carryover { variable: current.key });
            }
        }
        if let Some(typed) = unknown.first() {
            let message = format!("\"{}\" was no category of \"{}\"", excerpt(typed), variable.id);
            return Err(Error::new(message, "Name the value that the labels were given with."));
        }
        for value in &lost {
            let text =
                format!("\"{value}\" is no longer a category, so no label has it now. If it has a new value, say so.");
            self.notes
                .push(Note::new(text, Remedy::MapValues(variable.id.clone(), [(value.clone(), "NEW".into())].into())));
        }
        Ok(lost)
    }
}

fn ambiguous(id: &str, proposal: &ValueMap) -> Error {
    let moved = Vec::from_iter(proposal.clone().into_iter().filter(|(old, new)| old != new));
    let seems = Vec::from_iter(moved.iter().map(|(old, new)| format!("\"{old}\" as \"{new}\"")));
    let message =
        format!("the values of \"{id}\" now stand for other categories, so its labels can be read in two ways");
    let hint = format!(
        "Say what each old value has become. It seems that labels should count {}. No label has moved.",
        listing(seems.iter().map(String::as_str))
    );
    Error::new(message, hint).with(Remedy::MapValues(id.into(), moved.into()))
}
