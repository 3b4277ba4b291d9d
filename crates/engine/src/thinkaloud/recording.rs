//! All that one person said about one item: to read, to play and to correct.

use moot_core::codebook::same_name;
use moot_core::hesitation::{self, Choice, Signals};
use moot_core::settings::ThinkAloudSettings;
use moot_core::value::Value;
use moot_speech::{device, millis, samples, tape::Reel};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::browse::guard_blindness;
use crate::person::Person;
use crate::record::Lens;
use crate::store::{Key, SpokenChoice, Take, Utterance};
use crate::study::Study;
use crate::{Context, Error, Result};

#[derive(Debug, Serialize, TS)]
pub struct Recording {
    pub takes: Vec<TakeView>,
    pub signals: Signals,
}

/// Times are milliseconds from the start of the take.
#[derive(Debug, Serialize, TS)]
pub struct TakeView {
    pub key: Key,
    /// None while it is being recorded or transcribed.
    pub millis: Option<u64>,
    pub has_audio: bool,
    pub utterances: Vec<UtteranceView>,
}

#[derive(Debug, Serialize, TS)]
pub struct UtteranceView {
    pub key: Key,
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

/// A person's takes of an item as a coder, or as the supervisor, with their words.
pub(crate) struct Takes(pub Vec<(Take, Vec<Utterance>)>);

impl Takes {
    pub fn read(person: &Person, item: Key) -> Result<Self> {
        let with_words = |take: Take| person.store.utterances(take.key).map(|utterances| (take, utterances));
        let takes = person.store.takes(person.name, item)?.into_iter();
        takes.filter(|take| take.review == person.docket.is_some()).map(with_words).collect::<Result<_>>().map(Self)
    }

    /// Counts the labels given by key too, in their place among the spoken ones.
    pub fn signals(&self, person: &Person, item: Key, settings: &ThinkAloudSettings) -> Result<Signals> {
        // A key that changes the item comes an instant after the take's last sound.
        const SLACK: u64 = 500;
        let takes: Vec<_> = self.0.iter().map(|(take, utterances)| countable(take.millis, utterances)).collect();
        let (mut choices, mut spans, mut before) = (vec![], vec![], 0);
        for ((take, _), hesitation::Take { length, .. }) in self.0.iter().zip(&takes) {
            choices.extend(take.choices.iter().map(|choice| (take.began + choice.at, spoken(choice, before))));
            let end = take.millis.map_or(u64::MAX, |millis| take.began + millis + SLACK);
            spans.extend(take.source.is_none().then_some((take.began..end, before)));
            before += length;
        }
        for keyed in person.history(item)?.into_iter().flatten().filter(|label| label.take.is_none()) {
            let when = keyed.at.unwrap_or(0);
            let at =
                spans.iter().rfind(|(span, _)| span.contains(&when)).map(|(span, before)| before + when - span.start);
            choices.push((when, Choice { at, value: keyed.value().cloned(), variable: keyed.variable }));
        }
        choices.sort_by_key(|(when, _)| *when);
        Ok(hesitation::signals(settings, &takes, &choices.into_iter().map(|(_, choice)| choice).collect::<Vec<_>>()))
    }
}

pub(super) fn countable(millis: Option<u64>, utterances: &[Utterance]) -> hesitation::Take {
    let said = |utterance: &Utterance| hesitation::Utterance {
        start: utterance.start,
        end: utterance.end,
        text: utterance.text(),
    };
    let length = millis.or(utterances.last().map(|last| last.end)).unwrap_or(0);
    hesitation::Take { length, utterances: utterances.iter().map(said).collect() }
}

pub(super) fn spoken(SpokenChoice { at, variable, value }: &SpokenChoice, before: u64) -> Choice {
    Choice { at: Some(before + at), variable: variable.clone(), value: value.clone() }
}

impl Recording {
    pub(crate) fn read(
        study: &Study,
        person: &Person,
        item: Key,
        settings: &ThinkAloudSettings,
    ) -> Result<Option<Self>> {
        let takes = Takes::read(person, item)?;
        if takes.0.is_empty() {
            return Ok(None);
        }
        let signals = takes.signals(person, item, settings)?;
        let view = |(take, utterances): (Take, Vec<Utterance>)| {
            let mut ended = None;
            let utterances = utterances.into_iter().map(|Utterance { key, start, end, words, corrected, .. }| {
                let silence = ended.replace(end).and_then(|ended| hesitation::silence(settings, ended, start));
                let word = |(text, start): (String, u64)| WordView {
                    filler: hesitation::is_filler(settings, &text),
                    text,
                    start,
                };
                UtteranceView {
                    key,
                    start,
                    end,
                    silence: silence.map(|millis| millis as f64 / 1000.0),
                    words: words.into_iter().map(word).collect(),
                    corrected,
                }
            });
            TakeView {
                key: take.key,
                millis: take.millis,
                has_audio: study.audio_path(take.key).exists(),
                utterances: utterances.collect(),
            }
        };
        Ok(Some(Self { takes: takes.0.into_iter().map(view).collect(), signals }))
    }
}

#[derive(Debug, Deserialize, TS)]
pub struct RecordingQuery {
    pub coder: String,
    pub item: Key,
    /// As in `DecisionQuery`.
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
    let (study, reader) = (context.open_study()?, context.engine.home.person()?);
    let (store, lens) = (&study.store, &Lens::new(&study.store, study.codebook()?)?);
    if !same_name(&coder, &reader) {
        if !reveal {
            guard_blindness(store, lens, &reader)?;
        }
        store.record_exposure(&reader, &[item], true)?;
    }
    let (person, crate::store::Item { id, text, .. }) = (Person::new(&coder, store, lens), store.item(item)?);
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
    pub take: Key,
    /// Milliseconds.
    pub from: u64,
}

/// Plays a take on this machine's speaker. The task's `done` is the place in milliseconds.
pub fn play(context: &Context, Playback { take, from }: Playback) -> Result<()> {
    let path = context.open_study()?.audio_path(take);
    let reel = Reel::open(&path, samples(from)..usize::MAX).map_err(|error| Error::from(error).at(path.display()))?;
    device::play(reel, |played| {
        context.task.update(|progress| progress.done = from + millis(played));
        context.task.check().is_ok()
    })?;
    context.task.check()
}

#[derive(Debug, Deserialize, TS)]
pub struct Correction {
    pub utterance: Key,
    /// None takes an earlier correction back.
    pub text: Option<String>,
}

pub fn correct(context: &Context, Correction { utterance, text }: Correction) -> Result<()> {
    context.open_study()?.store.correct_utterance(utterance, text.as_deref().map(str::trim))
}
