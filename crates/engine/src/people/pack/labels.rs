//! A pack of labels holds one coder's labels, transcripts, notes and times, and never their audio.

use std::collections::HashMap;
use std::io::Write;

use indexmap::IndexSet;
use moot_base::{Error, Remedy, Result};
use moot_core::codebook::same_name;
use moot_core::digest;
use moot_core::evidence::Evidence;
use moot_core::jury::Ballot;
use moot_core::lineage::{Definition, Lineage};
use moot_core::problem::{excerpt, listing};
use moot_core::value::Value;
use serde::{Deserialize, Serialize};

use super::PackSummary;
use super::file::{LATEST, PackHeader, PackKind, PackWriter};
use crate::labels::{person::Person, takes::Takes};
use crate::people::thinkaloud::transcriber::Transcriber;
use crate::study::store::{CoderKind, Item, ItemMarks, Judgement, SpokenChoice, StoredUtterance};
use crate::study::{Context, Study};

/// All that the coder did on one item.
#[derive(Serialize, Deserialize)]
pub struct PackedItemWork {
    pub id: String,
    pub text_hash: String,
    pub labels: Vec<PackedLabel>,
    pub takes: Vec<PackedRecording>,
    pub visits: Vec<(u64, u64)>,
    pub flagged: bool,
    pub note: String,
}

impl PackedItemWork {
    fn is_empty(&self) -> bool {
        let Self { labels, takes, visits, note, flagged, .. } = self;
        labels.is_empty() && takes.is_empty() && visits.is_empty() && note.is_empty() && !flagged
    }

    /// Times are added up long after an import, where an impossible one would spoil every export.
    pub fn has_possible_times(&self) -> bool {
        const LONGEST: u64 = 1 << 40;
        let is_possible = |take: &PackedRecording| {
            let spoken = &take.utterances;
            let words = spoken.iter().flat_map(|one| one.words.iter().map(|(_, start)| *start).chain([one.end]));
            let mut offsets = words.chain(take.choices.iter().map(|choice| choice.at)).chain([take.millis]);
            take.began <= LATEST && offsets.all(|at| at <= LONGEST) && spoken.iter().all(|one| one.start <= one.end)
        };
        self.takes.iter().all(is_possible)
            && self.labels.iter().all(|label| label.at <= LATEST)
            && self.visits.iter().all(|&(began, millis)| began <= LATEST && millis <= LONGEST)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct PackedLabel {
    pub variable: String,
    #[serde(rename = "meaning")]
    pub definition_hash: String,
    /// The value and its evidence. None is a withdrawal.
    pub said: Option<(Value, Evidence)>,
    pub blind: bool,
    pub at: u64,
    /// The index in `takes` of the take that it was spoken in.
    pub take: Option<usize>,
}

#[derive(Serialize, Deserialize)]
pub struct PackedRecording {
    pub began: u64,
    pub millis: u64,
    pub source: Option<String>,
    pub choices: Vec<SpokenChoice>,
    pub utterances: Vec<StoredUtterance>,
}

/// `asked` is the coder that the user named, and `own` is the coder whom the pack of items was for.
pub fn write(
    context: &Context,
    study: &Study,
    asked: Option<String>,
    own: &str,
    out: &mut dyn Write,
) -> Result<PackSummary> {
    if let Ok(Some(transcriber)) = Transcriber::if_behind(context, study) {
        transcriber.catch_up(&context.task, drop)?;
    }
    let (store, snapshot) = (&study.store, study.snapshot()?);
    let humans = snapshot.coders.values().filter(|coder| coder.kind == CoderKind::Human);
    let mut people: IndexSet<String> = humans.map(|coder| coder.name.clone()).collect();
    people.extend(store.recorded()?.into_iter().map(|(person, _)| person));
    let wanted = asked.as_deref().unwrap_or(own);
    // At the desk, the pack's coder may well have gone by their login.
    let lone = people.first().filter(|_| people.len() == 1 && same_name(wanted, own));
    let Some(name) = people.iter().find(|person| same_name(person, wanted)).or(lone) else {
        let hint = match listing(people.iter().map(String::as_str)) {
            nobody if nobody.is_empty() => "Label some items first.".into(),
            names => format!("Choose one of those who have: {names}."),
        };
        return Err(Error::new(format!("{} has labelled nothing here", excerpt(wanted)), hint).with(Remedy::NameCoder));
    };
    let (person, mut packed) = (Person::new(name, store, &snapshot), PackSummary::new(PackKind::Labels, wanted));
    if !same_name(name, wanted) {
        let note = format!("The labels that {name} gave here go back as those of {wanted}, whose pack it is.");
        packed.notes.push(note.into());
    }
    packed.notes.extend(study.backlog_note()?);
    let others = listing(people.iter().filter(|other| !same_name(other, name)).map(String::as_str));
    if !others.is_empty() {
        packed.notes.push(format!("The work of {others} is not in this pack. Export one for each.").into());
    }
    store.read_consistently(|| {
        let mut writer = PackWriter::new(out, PackHeader::new(PackKind::Labels, study, wanted)?)?;
        store.each_item(false, |item| {
            let work = work_on(&person, item)?;
            if work.is_empty() {
                return Ok(());
            }
            packed.items += 1;
            packed.labels += work.labels.len() as u64;
            packed.transcripts += work.takes.len() as u64;
            writer.add(&work)
        })?;
        writer.finish().map(|()| packed)
    })
}

fn work_on(person: &Person, item: Item) -> Result<PackedItemWork> {
    let (store, snapshot, coder) = (person.store, person.snapshot, person.coder()?);
    let mut takes = Takes::read(person, item.key)?.0;
    takes.retain(|(take, _)| take.millis.is_some());
    let (mut last, mut labels) = (HashMap::<_, u64>::new(), vec![]);
    for mut judgement in store.judgements(item.key)?.into_iter().filter(|one| Some(one.coder) == coder) {
        // A label that the coder has said still holds goes back under the wording that it holds for.
        if let Some(position) = snapshot.admitted(&mut judgement) {
            judgement.definition = snapshot.current[position].definition;
        }
        // Times must tell the order, and a spoken label is dated from when it was said.
        let variable = snapshot.lineage.definitions[&judgement.definition].variable;
        let earliest = last.get(&variable).map_or(0, |at| at + 1);
        let at = judgement.at.unwrap_or(0).max(earliest);
        last.insert(variable, at);
        let take = takes.iter().position(|(take, _)| Some(take.key) == judgement.take);
        labels.push(PackedLabel { at, take, ..packed(&snapshot.lineage, judgement) });
    }
    let ItemMarks { flagged, note, .. } = store.marks(person.name, item.key)?;
    let takes = takes.into_iter().map(|(take, utterances)| PackedRecording {
        began: take.began,
        millis: take.millis.unwrap_or(0),
        source: take.source,
        choices: take.choices,
        utterances,
    });
    let visits = store.visits(person.name, item.key)?;
    let text_hash = digest::of(&item.text);
    Ok(PackedItemWork { id: item.id, text_hash, labels, takes: takes.collect(), visits, flagged, note })
}

pub fn packed(lineage: &Lineage, Judgement { definition, outcome, blind, at, .. }: Judgement) -> PackedLabel {
    let Definition { id: variable, hash: definition_hash, .. } = lineage.definitions[&definition].clone();
    let said = outcome.ok().map(|Ballot { value, evidence }| (value, evidence));
    PackedLabel { variable, definition_hash, said, blind, at: at.unwrap_or(0), take: None }
}
