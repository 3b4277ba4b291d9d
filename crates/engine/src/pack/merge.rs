//! Merging a pack of labels, so that neither the order of packs nor a repeat has any effect.

use super::file::{Cargo, Pack, damaged};
use super::labels::{PackedLabel, PackedTake, Work, packed};
use super::{Packed, of_another_study};
use crate::person::{Person, outcome};
use crate::record::Lens;
use crate::store::{CoderKind, Item, Judgement, Key, Store};
use crate::study::Study;
use crate::{Error, Result};
use moot_core::digest;
use moot_core::jury::Ballot;
use moot_core::problem::excerpt;
use moot_core::team::{Entry, merge, merge_notes};
use std::collections::BTreeMap;

pub fn read(study: &Study, mut pack: Pack) -> Result<Packed> {
    let (store, lens) = (&study.store, Lens::new(&study.store, study.codebook()?)?);
    if store.identity()?.id != pack.header.study {
        return Err(of_another_study(&pack.header.name));
    }
    let name = lens.coder(&pack.header.coder).map_or(pack.header.coder.clone(), |coder| coder.name.clone());
    store.write(|| {
        let known = Person::new(&name, store, &lens).coder()?;
        let coder = known.map_or_else(|| store.add_coder(&name, CoderKind::Human, None).map(|coder| coder.key), Ok)?;
        let packed = Packed::new(Cargo::Labels, &name);
        let mut merger = Merger { store, lens: &lens, coder, made: pack.header.made, outdated: 0, packed };
        while let Some(work) = pack.next()? {
            merger.add(work)?;
        }
        let Merger { mut packed, outdated, .. } = merger;
        let note = format!("{outdated} labels were made under another wording of their variable. They are kept, and count once you say that they hold.");
        packed.notes.extend((outdated > 0).then_some(note));
        Ok(packed)
    })
}

struct Merger<'a> {
    store: &'a Store,
    lens: &'a Lens,
    coder: Key,
    made: u64,
    outdated: u64,
    packed: Packed,
}

impl Merger<'_> {
    fn add(&mut self, work: Work) -> Result<()> {
        let (store, name) = (self.store, &self.packed.coder.clone());
        let item = store
            .item_key(&work.id)?
            .map(|key| store.item(key))
            .transpose()?
            .filter(|item| digest::of(&item.text) == work.text_hash);
        let item = item.ok_or_else(|| {
            Error::new(
                format!("this study has no item \"{}\" with the pack's text", excerpt(&work.id)),
                "Import that item first.",
            )
        })?;
        if !work.has_possible_times() {
            return Err(damaged(&format!("the work on item \"{}\" has impossible times", excerpt(&work.id))));
        }
        let before = (self.packed.labels, self.packed.transcripts);
        let takes = work.takes.into_iter().map(|take| self.add_take(item.key, take)).collect::<Result<Vec<_>>>()?;
        let mut by_variable: BTreeMap<String, Vec<PackedLabel>> = BTreeMap::new();
        work.labels.into_iter().for_each(|label| by_variable.entry(label.variable.clone()).or_default().push(label));
        by_variable.into_values().try_for_each(|labels| self.add_labels(&item, labels, &takes))?;
        self.packed.items += u64::from(before != (self.packed.labels, self.packed.transcripts));

        work.visits.into_iter().try_for_each(|visit| store.add_visit_once(name, item.key, visit))?;
        if !work.flagged && work.note.is_empty() {
            return Ok(());
        }
        store.mark(name, item.key, |marks| {
            marks.flagged |= work.flagged;
            marks.note = merge_notes(&marks.note, &work.note);
        })
    }

    /// None for one that has been erased here.
    fn add_take(&mut self, item: Key, take: PackedTake) -> Result<Option<Key>> {
        let (store, name) = (self.store, &self.packed.coder);
        if store.was_erased(name, item, take.began)? {
            return Ok(None);
        }
        let stored =
            store.takes(name, item)?.into_iter().find(|old| (old.began, &old.source) == (take.began, &take.source));
        let key = match stored {
            Some(stored) => stored.key,
            None => {
                let key = store.add_take(name, item, take.began, take.source.as_deref(), false)?;
                take.utterances.iter().try_for_each(|utterance| store.add_utterance(key, utterance))?;
                store.save_choices(key, &take.choices)?;
                store.finish_take(key, take.millis)?;
                self.packed.transcripts += 1;
                key
            }
        };
        if store.note_packed_take(key, self.made)? {
            let mut pairs = store.utterances(key)?.into_iter().zip(&take.utterances);
            pairs.try_for_each(|(old, new)| store.correct_utterance(old.key, new.corrected.as_deref()))?;
        }
        Ok(Some(key))
    }

    /// All are of one variable.
    fn add_labels(&mut self, item: &Item, mut labels: Vec<PackedLabel>, takes: &[Option<Key>]) -> Result<()> {
        let (store, lens, variable) = (self.store, self.lens, labels[0].variable.clone());
        let (position, shown) = (lens.position(&variable).ok(), store.first_exposure(&self.packed.coder, item.key)?);
        let is_current = |label: &PackedLabel| position.filter(|&at| lens.meanings[at] == label.meaning);
        for label in &mut labels {
            label.blind &= shown.is_none_or(|shown| shown > label.at);
            let Some((value, evidence)) = &label.said else { continue };
            let is_answer = is_current(label).is_none_or(|at| lens.codebook.variables[at].allows(value));
            if !is_answer
                || evidence.span().is_some_and(|span| span.start >= span.end || span.end > item.text.chars().count())
            {
                return Err(damaged(&format!(
                    "a label of item \"{}\" is no answer to its question",
                    excerpt(&item.id)
                )));
            }
        }
        let mut stored = store.judgements(item.key)?;
        stored.retain(|old| old.coder == self.coder && old.variable == variable);
        let entry = |label: &PackedLabel| Entry {
            at: label.at,
            content: digest::of(&(&label.meaning, &label.said)),
            blind: label.blind,
        };
        let mut known: BTreeMap<Entry, (PackedLabel, Option<Key>)> = BTreeMap::new();
        let mut enter = |label: PackedLabel, take: Option<Key>| {
            known.insert(entry(&label), (label.clone(), take));
            entry(&label)
        };
        let incoming = Vec::from_iter(
            labels.into_iter().map(|label| enter(label.clone(), label.take.and_then(|at| *takes.get(at)?))),
        );
        let history = Vec::from_iter(stored.iter().map(|old| enter(packed(old.clone()), old.take)));

        let mut supersedes = stored.last().map(|last| last.key);
        for added in merge(&history, &incoming) {
            let (label, take) = &known[&added];
            let ballot = label.said.clone().map(|(value, evidence)| Ballot { value, evidence });
            let judgement = Judgement::new(&variable, &label.meaning, self.coder, label.blind, outcome(ballot));
            supersedes = Some(
                store
                    .add_judgement(item.key, &Judgement { at: Some(label.at), take: *take, supersedes, ..judgement })?,
            );
            self.packed.labels += u64::from(!history.contains(&added));
            self.outdated += u64::from(!history.contains(&added) && is_current(label).is_none());
        }
        Ok(())
    }
}
