//! Reads, plays and corrects what one person said about one item.

use moot_base::{Error, Result};
use moot_core::codebook::same_name;
use moot_core::hesitation::{self, HesitationSignals};
use moot_core::keys::{ItemKey, TakeKey, UtteranceKey};
use moot_core::settings::ThinkAloudSettings;
use moot_core::value::Value;
use moot_speech::{device, millis, samples, wav::WavReader};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::labels::{person::Person, takes::Takes};
use crate::study::store::{Item, StoredUtterance, Take};
use crate::study::{Context, Study, current::guard_blindness};

#[derive(Debug, Serialize, TS)]
pub struct Recording {
    pub takes: Vec<TakeView>,
    pub signals: HesitationSignals,
}

/// One take of a recording. Times are milliseconds from its start.
#[derive(Debug, Serialize, TS)]
pub struct TakeView {
    pub key: TakeKey,
    /// The take's length. Null while it is being recorded or transcribed.
    pub millis: Option<u64>,
    pub has_audio: bool,
    pub utterances: Vec<UtteranceView>,
}

#[derive(Debug, Serialize, TS)]
pub struct UtteranceView {
    pub key: UtteranceKey,
    pub start: u64,
    pub end: u64,
    /// The seconds of the silent segment before it, if there is one.
    pub silence: Option<f64>,
    pub words: Vec<WordView>,
    pub corrected: Option<String>,
}

#[derive(Debug, Serialize, TS)]
pub struct WordView {
    pub text: String,
    pub start: u64,
    pub filler: bool,
}

impl Recording {
    pub(crate) fn read(
        study: &Study,
        person: &Person,
        item: ItemKey,
        settings: &ThinkAloudSettings,
    ) -> Result<Option<Self>> {
        let takes = Takes::read(person, item)?;
        if takes.0.is_empty() {
            return Ok(None);
        }
        let signals = takes.signals(person, item, settings)?;
        let word = |(text, start): (String, u64)| {
            let filler = hesitation::is_filler(settings, &text);
            WordView { text, start, filler }
        };
        let view = |(take, utterances): (Take, Vec<StoredUtterance>)| {
            let mut ended = None;
            let utterance = |StoredUtterance { key, start, end, words, corrected, .. }| {
                let silence = ended.replace(end).and_then(|ended| hesitation::silence(settings, ended, start));
                let silence = silence.map(|millis| millis as f64 / 1000.0);
                UtteranceView { key, start, end, silence, words: words.into_iter().map(word).collect(), corrected }
            };
            let utterances = utterances.into_iter().map(utterance).collect();
            TakeView { key: take.key, millis: take.millis, has_audio: study.audio_path(take.key).exists(), utterances }
        };
        Ok(Some(Self { takes: takes.0.into_iter().map(view).collect(), signals }))
    }
}

#[derive(Debug, Deserialize, TS)]
pub struct RecordingQuery {
    pub coder: String,
    pub item: ItemKey,
    /// Whether the person agrees to see labels of items that they have yet to label.
    pub reveal: bool,
}

#[derive(Debug, Serialize, TS)]
pub struct RecordedItem {
    pub id: String,
    pub text: String,
    /// The coder's label for each variable.
    pub labels: Vec<Option<Value>>,
    pub note: String,
    pub recording: Option<Recording>,
}

pub fn open(context: &Context, RecordingQuery { coder, item, reveal }: RecordingQuery) -> Result<RecordedItem> {
    let (study, reader) = (context.open_study()?, context.home.person()?);
    let (store, snapshot) = (&study.store, &study.snapshot()?);
    if !same_name(&coder, &reader) {
        if !reveal {
            guard_blindness(store, snapshot, &reader)?;
        }
        store.record_exposure(&reader, &[item], true)?;
    }
    let (person, Item { id, text, .. }) = (Person::new(&coder, store, snapshot), store.item(item)?);
    Ok(RecordedItem {
        id,
        text,
        labels: person.ballots(item)?.into_iter().map(|ballot| Some(ballot?.value)).collect(),
        note: store.marks(&coder, item)?.note,
        recording: Recording::read(&study, &person, item, &study.thinkaloud()?)?,
    })
}

#[derive(Debug, Deserialize, TS)]
pub struct Playback {
    pub take: TakeKey,
    /// Where to start, in milliseconds.
    pub from: u64,
}

/// Plays a take on this machine's speaker. The task's `done` is the position in milliseconds.
pub fn play(context: &Context, Playback { take, from }: Playback) -> Result<()> {
    let path = context.open_study()?.audio_path(take);
    let unreadable = |error| Error::from(error).at(path.display());
    let wav = WavReader::open(&path, samples(from)..usize::MAX).map_err(unreadable)?;
    device::play(wav, |played| {
        context.task.update(|progress| progress.done = from + millis(played));
        context.task.check().is_ok()
    })?;
    context.task.check()
}

#[derive(Debug, Deserialize, TS)]
pub struct Correction {
    pub utterance: UtteranceKey,
    /// None takes an earlier correction back.
    pub text: Option<String>,
}

pub fn correct(context: &Context, Correction { utterance, text }: Correction) -> Result<()> {
    context.open_study()?.store.correct_utterance(utterance, text.as_deref().map(str::trim))
}
