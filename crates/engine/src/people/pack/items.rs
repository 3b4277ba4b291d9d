//! A pack of items holds the codebook and one coder's items. It omits metadata, which may hold somebody's labels.

use std::io::Write;
use std::num::NonZeroU32;

use moot_base::{Error, Note, Remedy, Result, files};
use moot_core::codebook::{Codebook, same_name};
use moot_core::settings::{Settings, ThinkAloudSettings};
use moot_core::{limits, problem::count, problem::excerpt, yaml};
use serde::{Deserialize, Serialize};

use super::file::{Pack, PackHeader, PackKind, PackWriter, damaged};
use super::{PackSummary, of_another_study};
use crate::people::{context::PeopleContext, team};
use crate::study::history::{Change, Reach, codebook::EditKind};
use crate::study::store::{Metadata, PendingImport, Pile, Store, StudyIdentity};
use crate::study::{Study, StudyLock, sample, setup};
use crate::study::{folder, import};

const PHRASES: &str = "phrases.yaml";

#[derive(Serialize, Deserialize)]
struct PackedSettings {
    codebook: Codebook,
    thinkaloud: ThinkAloudSettings,
    phrases: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct PackedItem {
    id: String,
    text: String,
}

pub fn write(context: &PeopleContext, study: &Study, coder: &str, out: &mut dyn Write) -> Result<PackSummary> {
    let (store, snapshot) = (&study.store, study.snapshot()?);
    if snapshot.codebook.variables.is_empty() || sample::refresh(store, &study.settings()?.sample)?.size() == 0 {
        return Err(Error::new("a pack needs a codebook and items", "Write the one and import the others first."));
    }
    let mut thinkaloud = study.thinkaloud()?;
    let phrases = thinkaloud.phrases.take().map(|file| files::read_optional(&study.dir.join(file))).transpose()?;
    let recorded = context.record(study, Reach::AddsOrRenames, |action| {
        let coder = team::enrol(context, store, &snapshot, coder)?;
        let mut packed = PackSummary::new(PackKind::Items, &coder);
        let mut items = store.pile(&coder, Pile::Assigned)?;
        if items.is_empty() && store.deals()? > 0 && !store.assignments()?.is_empty() {
            let error = Error::new(format!("{coder} has no items, and others have theirs"), "Assign them some first.");
            return Err(error.with(Remedy::AssignItems));
        } else if items.is_empty() {
            items = store.pile("", Pile::Sample)?;
            let note =
                format!("{coder} had no assignment, and now has the sample. Assign items to give them a part of it.");
            packed.notes.push(Note::new(note, Remedy::AssignItems));
        }
        action.summary = format!("Made a pack of {} for {coder}", count(items.len(), "item"));
        action.note_change(Change::Assignments);
        store.keep_assignments(action.key)?;
        store.note_pack_for(&coder)?;
        let mut writer = PackWriter::new(out, PackHeader::new(PackKind::Items, study, &coder)?)?;
        writer.add(&PackedSettings { codebook: snapshot.codebook.clone(), thinkaloud, phrases })?;
        for &key in &items {
            let item = store.item(key)?;
            writer.add(&PackedItem { id: item.id, text: item.text })?;
            store.put_assignment(&coder, key, true)?;
        }
        writer.finish().map(|()| PackSummary { items: items.len() as u64, ..packed })
    });
    recorded.map(|(packed, _)| packed)
}

pub fn read(context: &PeopleContext, mut pack: Pack) -> Result<PackSummary> {
    let PackedSettings { codebook, mut thinkaloud, phrases } =
        pack.next()?.ok_or_else(|| damaged("it has no codebook"))?;
    codebook.check()?;
    let (mut packed, rendered) = (PackSummary::new(PackKind::Items, &pack.header.coder), yaml::render(&codebook));
    if !folder::exists(&files::expand(&context.study)) {
        setup::create_with(context, &rendered, &Settings::default())?;
    }
    let study = context.open_study()?;
    let (store, own, _lock) = (&study.store, study.store.identity()?, study.hold(StudyLock::Import)?);
    let is_new = own.id != pack.header.study;
    if !is_new && own.coder.is_none() {
        let note = "This study made that pack, and has all that is in it. The coder opens it in an empty folder.";
        packed.notes.push(note.into());
        return Ok(packed);
    }
    if let Some(own) = own.coder.as_ref().filter(|own| !is_new && !same_name(own, &pack.header.coder)) {
        let (coder, own) = (excerpt(&pack.header.coder), excerpt(own));
        let message = format!("the pack is for {coder}, and this folder holds the work of {own}");
        return Err(Error::new(message, "Open it in an empty folder."));
    }
    let variables = study.codebook()?.variables;
    if is_new && (store.item_count()? > 0 || !variables.is_empty() && variables != codebook.variables) {
        return Err(of_another_study(&pack.header.name));
    }

    let import = store.begin_import(&pack.path)?;
    let (is_latest, count_before) = (pack.header.made >= own.packed, store.item_count()?);
    let added = import::end(context, (&study, Reach::MayRemove), import, |action| {
        while let Some(item) = pack.next()? {
            packed.items += u64::from(add(store, import, &pack.header.coder, item)?);
        }
        store.describe_items(import, packed.items, &[])?;
        let PackHeader { study: id, coder, made, .. } = &pack.header;
        store.adopt_identity(&StudyIdentity {
            id: id.clone(),
            coder: Some(coder.clone()),
            packed: own.packed.max(*made),
        })?;
        if is_latest {
            action.set_codebook(&codebook, &EditKind::Unknown)?;
        }
        let mut settings = action.settings()?;
        settings.sample.size = NonZeroU32::new((count_before + packed.items) as u32).unwrap_or(settings.sample.size);
        if is_new {
            // What is recorded, and by which model, stays the coder's own choice afterwards.
            let save = |text: String| files::replace_text(&study.dir.join(PHRASES), &text).map(|()| PHRASES.into());
            thinkaloud.phrases = phrases.map(save).transpose()?;
            settings.thinkaloud = (thinkaloud != ThinkAloudSettings::default()).then(|| serde_json::json!(thinkaloud));
        }
        action.set_settings(&settings)?;
        action.summary = format!("Imported {} from a pack", count(packed.items, "item"));
        Ok(())
    });
    store.discard_pending_imports()?;
    if let leaving @ [_, ..] = &added?.effect.leaving[..] {
        let text = format!(
            "The pack's codebook differs. Out of the results: {}.",
            crate::study::history::effect::describe(leaving)
        );
        packed.notes.push(text.into());
    }
    Ok(packed)
}

/// Adds an item and assigns it to the coder. Gives whether the item was new.
fn add(store: &Store, import: PendingImport, coder: &str, PackedItem { id, text }: PackedItem) -> Result<bool> {
    let namesake = store.add_item(import, 0, &id, &text, &Metadata::new())?;
    if text.len() > limits::ITEM_BYTES || namesake.as_ref().is_some_and(|first| first.text != text) {
        return Err(damaged(&format!("its item \"{}\" is too long, or not the one in this study", excerpt(&id))));
    }
    let key = store.item_for_import(import, &id)?.expect("it was added or there").key;
    store.put_assignment(coder, key, false).map(|()| namesake.is_none())
}
