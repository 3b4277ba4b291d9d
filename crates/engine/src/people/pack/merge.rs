//! Merges a pack of labels, so that neither the order of packs nor a repeat has any effect.

use std::collections::BTreeMap;

use moot_base::{Error, Result};
use moot_core::keys::{CoderKey, DefinitionKey, ItemKey, TakeKey, VariableKey};
use moot_core::lineage::Lineage;
use moot_core::problem::{count, excerpt};
use moot_core::team::{PackLabelVersion, merge, merge_notes};
use moot_core::{digest, evidence::Span, jury::Ballot};

use super::file::{Pack, PackKind, damaged};
use super::labels::{PackedItemWork, PackedLabel, PackedRecording, packed};
use super::{PackSummary, of_another_study};
use crate::labels::person::{Person, outcome};
use crate::study::history::{Change, Reach};
use crate::study::store::{CoderKind, Item, Judgement, Store};
use crate::study::{Context, Study, StudySnapshot};

pub fn read(context: &Context, study: &Study, mut pack: Pack) -> Result<PackSummary> {
    let (store, snapshot) = (&study.store, study.snapshot()?);
    if store.identity()?.id != pack.header.study {
        return Err(of_another_study(&pack.header.name));
    }
    let name = snapshot.coder(&pack.header.coder).map(|coder| coder.name.clone());
    // The coder may have been renamed or merged while the pack was out.
    let name = name.or(store.name_now(&pack.header.coder)?).unwrap_or(pack.header.coder.clone());
    let recorded = context.record(study, Reach::AddsOrRenames, |action| {
        action.note_change(Change::Batch { batch: store.begin_batch(None, false)? });
        let known = Person::new(&name, store, &snapshot).coder()?;
        let coder = known.map_or_else(|| store.add_coder(&name, CoderKind::Human, None).map(|coder| coder.key), Ok)?;
        let packed = PackSummary::new(PackKind::Labels, &name);
        let (lineage, sent, made) = (store.lineage()?, store.last_pack_for(coder)?.unwrap_or(u64::MAX), pack.header.made);
        let mut merger = PackMerger { store, snapshot: &snapshot, lineage, coder, sent, made, outdated: 0, passed_over: 0, packed };
        while let Some(work) = pack.next()? {
            merger.add(work)?;
        }
        let PackMerger { mut packed, outdated, passed_over, .. } = merger;
        action.summary = format!("Imported {} by {name} from a pack", count(packed.labels, "label"));
        let note = format!("The work on {} is passed over, since the study no longer has them.", count(passed_over, "item"));
        packed.notes.extend((passed_over > 0).then(|| note.into()));
        let note = format!("{outdated} labels were made under another wording of their variable. They are kept, and count once you say that they hold.");
        packed.notes.extend((outdated > 0).then(|| note.into()));
        Ok(packed) });
    recorded.map(|(packed, _)| packed)
}

struct PackMerger<'a> {
    store: &'a Store,
    snapshot: &'a StudySnapshot,
    /// It grows with each wording that only the coder's copy of the codebook had.
    lineage: Lineage,
    coder: CoderKey,
    /// When the coder's items were last sent, which tells what the codebook then was.
    sent: u64,
    made: u64,
    outdated: u64,
    passed_over: u64,
    packed: PackSummary,
}

impl PackMerger<'_> {
    fn add(&mut self, work: PackedItemWork) -> Result<()> {
        let (store, name) = (self.store, &self.packed.coder.clone());
        let id = excerpt(&work.id);
        let item = store.item_key(&work.id)?.map(|key| store.item(key)).transpose()?;
        if item.is_none() && store.has_removed_items()? {
            self.passed_over += 1;
            return Ok(());
        }
        let mut texts = item.iter().map(|item| store.earlier_texts(item.key)).collect::<Result<Vec<_>>>()?.concat();
        texts.splice(..0, item.iter().map(|item| item.text.clone()));
        let text = texts.into_iter().find(|text| digest::of(text) == work.text_hash);
        let Some((item, text)) = item.zip(text) else {
            let message = format!("this study has no item \"{id}\" with the pack's text");
            return Err(Error::new(message, "Import that item first."));
        };
        if !work.has_possible_times() {
            return Err(damaged(&format!("the work on item \"{id}\" has impossible times")));
        }
        let before = (self.packed.labels, self.packed.transcripts);
        let takes = work.takes.into_iter().map(|take| self.add_take(item.key, take)).collect::<Result<Vec<_>>>()?;
        let mut by_variable: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for mut label in work.labels {
            self.check(&item, &text, &label)?;
            label.said = label.said.map(|(value, evidence)| (value, evidence.moved(&text, &item.text)));
            let definition = self.definition_of(&label)?;
            by_variable.entry(self.lineage.definitions[&definition].variable).or_default().push((label, definition));
        }
        by_variable.into_iter().try_for_each(|(variable, labels)| self.add_labels(&item, variable, labels, &takes))?;
        self.packed.items += u64::from(before != (self.packed.labels, self.packed.transcripts));

        let known = store.visits(name, item.key)?;
        let mut visits = work.visits.into_iter().filter(|(began, _)| known.iter().all(|(own, _)| own != began));
        visits.try_for_each(|visit| store.add_visit(name, item.key, visit))?;
        if !work.flagged && work.note.is_empty() {
            return Ok(());
        }
        store.mark(name, item.key, |marks| {
            marks.flagged |= work.flagged;
            marks.note = merge_notes(&marks.note, &work.note);
        })
    }

    /// Adds a take unless the study has it, and gives its key. Gives None for a take that has been erased here.
    fn add_take(&mut self, item: ItemKey, take: PackedRecording) -> Result<Option<TakeKey>> {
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

    fn check(&self, item: &Item, text: &str, label: &PackedLabel) -> Result<()> {
        let Some((value, evidence)) = &label.said else { return Ok(()) };
        let made = self.lineage.find(&label.variable, Some(&label.definition_hash), self.sent);
        let current = self.snapshot.current.iter().position(|variable| Some(variable.definition) == made);
        let is_answer = current.is_none_or(|at| self.snapshot.codebook.variables[at].allows(value));
        let is_outside = |span: Span| span.start >= span.end || span.end > text.chars().count();
        match is_answer && !evidence.span().is_some_and(is_outside) {
            true => Ok(()),
            false => Err(damaged(&format!("a label of item \"{}\" is no answer to its question", excerpt(&item.id)))),
        }
    }

    /// Finds the wording that a label was made under, or adds one of which only the hash is known.
    fn definition_of(
        &mut self,
        PackedLabel { variable: id, definition_hash, .. }: &PackedLabel,
    ) -> Result<DefinitionKey> {
        if let Some(known) = self.lineage.find(id, Some(definition_hash), self.sent) {
            return Ok(known);
        }
        let variable = self.lineage.find(id, None, self.sent).map(|other| self.lineage.definitions[&other].variable);
        let added = self.store.add_definition(
            variable.map_or_else(|| self.store.add_variable(id), Ok)?,
            id,
            definition_hash,
        )?;
        self.lineage = self.store.lineage()?;
        Ok(added)
    }

    /// Merges labels that all belong to one variable, each with its definition.
    fn add_labels(
        &mut self,
        item: &Item,
        variable: VariableKey,
        labels: Vec<(PackedLabel, DefinitionKey)>,
        takes: &[Option<TakeKey>],
    ) -> Result<()> {
        let (store, lineage, shown) =
            (self.store, &self.lineage, self.store.first_exposure(&self.packed.coder, item.key)?);
        let mut stored = store.judgements(item.key)?;
        stored.retain(|old| old.coder == self.coder && lineage.definitions[&old.definition].variable == variable);
        let mut known: BTreeMap<PackLabelVersion, (PackedLabel, DefinitionKey, Option<TakeKey>)> = BTreeMap::new();
        let mut enter = |label: PackedLabel, definition, take| {
            let content = digest::of(&(&label.definition_hash, &label.said));
            let version = PackLabelVersion { at: label.at, content, blind: label.blind };
            known.insert(version.clone(), (label, definition, take));
            version
        };
        let incoming = Vec::from_iter(labels.into_iter().map(|(label, definition)| {
            let (blind, take) =
                (label.blind && shown.is_none_or(|shown| shown > label.at), label.take.and_then(|at| *takes.get(at)?));
            enter(PackedLabel { blind, ..label }, definition, take)
        }));
        let history =
            Vec::from_iter(stored.iter().map(|old| enter(packed(lineage, old.clone()), old.definition, old.take)));
        let mut supersedes = stored.last().map(|last| last.key);
        for added in merge(&history, &incoming) {
            let (label, definition, take) = &known[&added];
            let ballot = label.said.clone().map(|(value, evidence)| Ballot { value, evidence });
            let judgement = Judgement::new(*definition, self.coder, label.blind, outcome(ballot));
            let judgement = Judgement { at: Some(label.at), take: *take, supersedes, ..judgement };
            supersedes = Some(store.add_judgement(item.key, &judgement)?);
            let holds = self
                .snapshot
                .position_of_key(variable)
                .and_then(|at| self.snapshot.carried(at, *definition, self.coder));
            self.packed.labels += u64::from(!history.contains(&added));
            self.outdated += u64::from(!history.contains(&added) && holds.is_none());
        }
        Ok(())
    }
}
