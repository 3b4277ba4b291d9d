//! Transcribes a study's takes: while they are recorded, and after an import or a crash.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;

use moot_base::{Error, ProgressUnit, Result, Task};
use moot_core::codebook::Codebook;
use moot_core::keys::TakeKey;
use moot_models::install::speech::SpeechModelSource;
use moot_speech::batch::{self, BatchEvent};
use moot_speech::splitter::Utterance;
use moot_speech::wav::WavReader;
use moot_speech::whisper::{RecognisedSpeech, Recogniser};
use serde::Serialize;
use ts_rs::TS;

use super::{SpeechPipeline, voice};
use crate::labels::person::Person;
use crate::study::current::review_queue::SupervisorQueue;
use crate::study::{Context, Study, StudySnapshot, audio::TakeLock};

pub(crate) struct Transcriber {
    pub study: Study,
    snapshot: StudySnapshot,
    review_queue: OnceCell<Result<SupervisorQueue>>,
    pub pipeline: SpeechPipeline,
}

/// The labels that newly transcribed words changed, and whether they asked for the next item.
#[derive(Default)]
pub(crate) struct SpokenUpdate {
    pub changes: Vec<voice::SpokenChange>,
    pub next: bool,
}

#[derive(Debug, Default, Serialize, TS)]
pub struct BacklogSummary {
    pub recordings: usize,
    /// The number of labels that the recordings gave or changed.
    pub labels: usize,
    /// Recordings that could not be read, and why.
    pub problems: Vec<String>,
}

impl Transcriber {
    pub fn new(context: &Context, codebook: Codebook) -> Result<Self> {
        let study = context.open_study()?;
        let pipeline = SpeechPipeline::of_study(context, &study, &codebook.variables)?;
        let snapshot = StudySnapshot::as_worded(&study.store, codebook, u64::MAX)?;
        Ok(Self { study, snapshot, review_queue: OnceCell::new(), pipeline })
    }

    /// Makes a transcriber only if some takes are unfinished and the speech model is installed.
    pub fn if_behind(context: &Context, study: &Study) -> Result<Option<Self>> {
        if study.abandoned_takes()?.is_empty() {
            return Ok(None);
        }
        let source = SpeechModelSource::find(context, &context.study, &study.thinkaloud()?.model);
        matches!(source, Ok(SpeechModelSource::Installed(_))).then(|| Self::new(context, study.codebook()?)).transpose()
    }

    /// Transcribes an utterance. It is read back from the take's file, so that queued utterances take no memory.
    pub fn transcribe(
        &self,
        recogniser: &mut Recogniser,
        take: TakeKey,
        sound: Range<usize>,
        voice: Range<usize>,
    ) -> Result<SpokenUpdate> {
        if !self.study.audio_path(take).exists() {
            return Ok(SpokenUpdate::default());
        }
        let start = sound.start;
        let sound = WavReader::open(&self.study.audio_path(take), sound)?.collect::<Result<Vec<_>, _>>()?.concat();
        self.write(take, recogniser.recognise(&[Utterance { start, voice, sound }])?)
    }

    fn write(&self, take: TakeKey, speeches: Vec<RecognisedSpeech>) -> Result<SpokenUpdate> {
        let store = &self.study.store;
        store.write(|| {
            // It may have been erased meanwhile.
            let Some(take) = store.take(take)?.filter(|_| !speeches.is_empty()) else {
                return Ok(SpokenUpdate::default());
            };
            for speech in speeches {
                store.add_utterance(take.key, &self.pipeline.utterance(speech))?;
            }
            let queue = || self.review_queue.get_or_init(|| SupervisorQueue::new(&self.study, &self.snapshot)).as_ref();
            let review_queue = take.review.then(queue).transpose().map_err(Error::clone)?;
            let person = Person { review_queue, ..Person::new(&take.person, store, &self.snapshot) };
            let (changes, next) = voice::update_labels(&person, &self.pipeline.listener, &take)?;
            Ok(SpokenUpdate { changes, next })
        })
    }

    /// Transcribes each abandoned take from the end of its last stored words.
    pub fn catch_up(&self, task: &Task, mut report: impl FnMut(SpokenUpdate)) -> Result<BacklogSummary> {
        let (mut done, mut recognisers) = (BacklogSummary::default(), self.pipeline.recognisers()?);
        let takes = self.study.abandoned_takes()?;
        // A claim is an open file, so only some are held at a time.
        for chunk in takes.chunks(64) {
            let (mut claims, mut files) = (HashMap::<usize, TakeLock>::new(), vec![]);
            for take in chunk {
                let Some(claim) = self.study.claim(take.key)? else { continue };
                if self.study.store.take(take.key)?.is_some_and(|take| take.millis.is_none()) {
                    let resume_at = self.study.store.utterances(take.key)?.last().map_or(0, |last| last.end);
                    claims.insert(files.len(), claim);
                    files.push((self.study.audio_path(take.key), resume_at));
                }
            }
            let sources = files.iter().map(|(path, resume_at)| {
                let wav = WavReader::open(path, moot_speech::samples(*resume_at)..usize::MAX)?;
                Ok((wav.left.start, wav))
            });
            batch::transcribe(&mut recognisers, sources, |index, outcome| {
                task.advance("Transcribing", done.recordings as u64, takes.len() as u64, ProgressUnit::Items)?;
                let millis = match outcome {
                    Ok(BatchEvent::Said(speeches)) => {
                        let update = self.write(claims[&index].take, speeches)?;
                        done.labels += update.changes.len();
                        report(SpokenUpdate { next: false, ..update });
                        return Ok::<_, Error>(());
                    }
                    Ok(BatchEvent::Ended(millis)) => millis,
                    // With `keep_audio: false`, a crash can fall between deleting the sound and saying so.
                    Err(_) if !files[index].0.exists() => files[index].1,
                    Err(error) => {
                        done.problems.push(Error::from(error).at(files[index].0.display()).message);
                        return Ok(());
                    }
                };
                done.recordings += 1;
                self.finish(claims.remove(&index).expect("each ends once"), millis)
            })?;
        }
        Ok(done)
    }

    pub(super) fn finish(&self, claim: TakeLock, millis: u64) -> Result<()> {
        // The coder may have changed this setting since the recording began.
        let keep_audio = self.study.thinkaloud().map_or(self.pipeline.settings.keep_audio, |now| now.keep_audio);
        self.study.finish_take(claim, millis, keep_audio)
    }
}

/// Transcribes what is left of the study's recordings.
pub fn catch_up(context: &Context, (): ()) -> Result<BacklogSummary> {
    let study = context.open_study()?;
    if study.abandoned_takes()?.is_empty() {
        return Ok(BacklogSummary::default());
    }
    Transcriber::new(context, study.codebook()?)?.catch_up(&context.task, drop)
}
