//! The pack that comes back: one coder's labels, transcripts, notes and times, and never their sound.

use std::collections::{BTreeMap, HashMap};
use std::io::Write;

use moot_core::codebook::same_name;
use moot_core::digest;
use moot_core::evidence::Evidence;
use moot_core::jury::Ballot;
use moot_core::problem::{excerpt, listing};
use moot_core::team::{Entry, merge, merge_notes};
use moot_core::value::Value;
use serde::{Deserialize, Serialize};

use super::file::{Cargo, Header, Pack, Packer, damaged};
use super::{Packed, of_another_study};
use crate::person::{Person, outcome};
use crate::record::Lens;
use crate::store::{CoderKind, Item, Judgement, Key, SpokenChoice, Store, Utterance};
use crate::study::{self, Study};
use crate::thinkaloud::{recording::Takes, scribe::Scribe};
use crate::{Context, Error, Result};

/// All that the coder did on one item.
#[derive(Serialize, Deserialize)]
struct Work {
    id: String,
    text_hash: String,
    labels: Vec<PackedLabel>,
    takes: Vec<PackedTake>,
    visits: Vec<(u64, u64)>,
    flagged: bool,
    note: String,
}

#[derive(Clone, Serialize, Deserialize)]
struct PackedLabel {
    variable: String,
    meaning: String,
    /// None is a withdrawal.
    said: Option<(Value, Evidence)>,
    blind: bool,
    at: u64,
    /// The place in `takes` of the one that it was spoken in.
    take: Option<usize>,
}

#[derive(Serialize, Deserialize)]
struct PackedTake {
    began: u64,
    millis: u64,
    source: Option<String>,
    choices: Vec<SpokenChoice>,
    utterances: Vec<Utterance>,
}

/// `coder` is the one that was asked for, and the one that the pack of items was for.
pub fn write(context: &Context, study: &Study, coder: (Option<String>, String), out: &mut dyn Write) -> Result<Packed> {
    if let Ok(Some(scribe)) = Scribe::if_behind(context, study) {
        scribe.catch_up(&context.task, drop)?;
    }
    let (store, lens) = (&study.store, Lens::new(&study.store, study.codebook()?)?);
    let labellers = lens.coders.values().filter(|coder| coder.kind == CoderKind::Human).map(|coder| coder.name.clone());
    let people = indexmap::IndexSet::<String>::from_iter(
        labellers.chain(store.recorded()?.into_iter().map(|(person, _)| person)),
    );
    let (asked, own) = coder;
    let (wanted, find) =
        (asked.as_ref().unwrap_or(&own), |name: &str| people.iter().find(|person| same_name(person, name)));
    // At the desk, the pack's coder may well have gone by their login.
    let lone = people.first().filter(|_| people.len() == 1 && same_name(wanted, &own));
    let Some(name) = find(wanted).or(lone) else {
        let hint = match listing(people.iter().map(String::as_str)) {
            nobody if nobody.is_empty() => "Label some items first.".into(),
            names => format!("Choose one of those who have (`--coder`): {names}."),
        };
        return Err(Error::new(format!("{} has labelled nothing here", excerpt(wanted)), hint));
    };
    let (person, mut packed) = (Person::new(name, store, &lens), Packed::new(Cargo::Labels, wanted));
    packed.notes.extend(
        (!same_name(name, wanted))
            .then(|| format!("The labels that {name} gave here go back as those of {wanted}, whose pack it is.")),
    );
    packed.notes.extend(study.backlog_note()?);
    let others = listing(people.iter().filter(|other| !same_name(other, name)).map(String::as_str));
    packed.notes.extend(
        (!others.is_empty()).then(|| format!("The work of {others} is not in this pack. Export one for each.")),
    );
    store.snapshot(|| {
        let header = Header {
            cargo: Cargo::Labels,
            study: store.identity()?.id,
            name: study::name_of(&study.dir),
            coder: wanted.clone(),
            made: store.now(),
        };
        let mut packer = Packer::new(out, header)?;
        store.each_item(|item| {
            let work = work_on(&person, item)?;
            if work.labels.is_empty()
                && work.takes.is_empty()
                && work.visits.is_empty()
                && work.note.is_empty()
                && !work.flagged
            {
                return Ok(());
            }
            packed.items += 1;
            packed.labels += work.labels.len() as u64;
            packed.transcripts += work.takes.len() as u64;
            packer.add(&work)
        })?;
        packer.finish().map(|()| packed)
    })
}

fn work_on(person: &Person, item: Item) -> Result<Work> {
    let (store, lens, coder) = (person.store, person.lens, person.coder()?);
    let mut takes = Takes::read(person, item.key)?.0;
    takes.retain(|(take, _)| take.millis.is_some());
    let mut last: HashMap<String, u64> = HashMap::new();
    let label = |judgement: Judgement| {
        // Times must tell the order, and a spoken label is dated from when it was said.
        let earliest = last.get(&judgement.variable).map_or(0, |at| at + 1);
        let at = judgement.at.unwrap_or(0).max(earliest);
        last.insert(judgement.variable.clone(), at);
        PackedLabel {
            at,
            take: takes.iter().position(|(take, _)| Some(take.key) == judgement.take),
            ..packed(judgement)
        }
    };
    // A label that the coder has said still holds goes back under the wording that it holds for.
    let carried = |mut judgement: Judgement| {
        lens.admitted(&mut judgement)
            .into_iter()
            .for_each(|position| judgement.meaning.clone_from(&lens.meanings[position]));
        judgement
    };
    let labels = store
        .judgements(item.key)?
        .into_iter()
        .filter(|one| Some(one.coder) == coder)
        .map(carried)
        .map(label)
        .collect();
    let marks = store.marks(person.name, item.key)?;
    let takes = takes.into_iter().map(|(take, utterances)| PackedTake {
        began: take.began,
        millis: take.millis.unwrap_or(0),
        source: take.source,
        choices: take.choices,
        utterances,
    });
    let visits = store.visits(person.name, item.key)?;
    Ok(Work {
        id: item.id,
        text_hash: digest::of(&item.text),
        labels,
        takes: takes.collect(),
        visits,
        flagged: marks.flagged,
        note: marks.note,
    })
}

fn packed(Judgement { variable, meaning, outcome, blind, at, .. }: Judgement) -> PackedLabel {
    let said = outcome.ok().map(|Ballot { value, evidence }| (value, evidence));
    PackedLabel { variable, meaning, said, blind, at: at.unwrap_or(0), take: None }
}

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
        if take.utterances.iter().any(|one| one.start > one.end) || take.began.max(take.millis) > 1 << 53 {
            return Err(damaged("a transcript has impossible times"));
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
