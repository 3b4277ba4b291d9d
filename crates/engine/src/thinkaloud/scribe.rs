//! Writing down what is on the tapes: live, and for takes that were imported or left by a crash.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;

use moot_core::codebook::Codebook;
use moot_speech::batch::{self, Outcome};
use moot_speech::cutter::Utterance;
use moot_speech::tape::Reel;
use moot_speech::whisper::{Recogniser, Speech};
use serde::Serialize;
use ts_rs::TS;

use super::takes::Claim;
use super::{Ear, voice};
use crate::models::speech::Wanted;
use crate::person::Person;
use crate::record::Lens;
use crate::store::Key;
use crate::study::Study;
use crate::supervisor::Docket;
use crate::task::{Task, Unit};
use crate::{Context, Error, Result};

pub(crate) struct Scribe {
    pub study: Study,
    lens: Lens,
    docket: OnceCell<Result<Docket>>,
    pub ear: Ear,
}

/// What new words brought.
#[derive(Default)]
pub(crate) struct News {
    pub changes: Vec<voice::Change>,
    pub next: bool,
}

#[derive(Debug, Default, Serialize, TS)]
pub struct CaughtUp {
    pub recordings: usize,
    /// The labels that they gave or changed.
    pub labels: usize,
    /// Recordings that could not be read, and why.
    pub problems: Vec<String>,
}

impl Scribe {
    pub fn new(context: &Context, codebook: Codebook) -> Result<Self> {
        let study = context.open_study()?;
        let ear = Ear::of_study(context, &study, &codebook.variables)?;
        Ok(Self { lens: Lens::new(&study.store, codebook)?, docket: OnceCell::new(), study, ear })
    }

    /// None where there is nothing to catch up on, or no speech model at hand to do it with.
    pub fn if_behind(context: &Context, study: &Study) -> Result<Option<Self>> {
        let is_behind = !study.abandoned_takes()?.is_empty();
        let can = is_behind && matches!(Wanted::find(context, &study.thinkaloud()?.model), Ok(Wanted::Installed(_)));
        can.then(|| Self::new(context, study.codebook()?)).transpose()
    }

    /// Reads an utterance back from its tape, so that a queue of them takes no memory.
    pub fn hear(
        &self,
        recogniser: &mut Recogniser,
        take: Key,
        sound: Range<usize>,
        voice: Range<usize>,
    ) -> Result<News> {
        if !self.study.audio_path(take).exists() {
            return Ok(News::default());
        }
        let start = sound.start;
        let sound = Reel::open(&self.study.audio_path(take), sound)?.collect::<Result<Vec<_>, _>>()?.concat();
        self.write(take, recogniser.hear(&[Utterance { start, voice, sound }])?)
    }

    fn write(&self, take: Key, speeches: Vec<Speech>) -> Result<News> {
        let store = &self.study.store;
        store.write(|| {
            // It may have been erased meanwhile.
            let Some(take) = store.take(take)?.filter(|_| !speeches.is_empty()) else { return Ok(News::default()) };
            speeches.into_iter().try_for_each(|speech| store.add_utterance(take.key, &self.ear.utterance(speech)))?;
            let docket = take.review.then(|| self.docket.get_or_init(|| Docket::new(&self.study, &self.lens)).as_ref());
            let person = Person {
                docket: docket.transpose().map_err(Error::clone)?,
                ..Person::new(&take.person, store, &self.lens)
            };
            let (changes, next) = voice::settle(&person, &self.ear.listener, &take)?;
            Ok(News { changes, next })
        })
    }

    /// Transcribes each abandoned take from the end of its last stored words.
    pub fn catch_up(&self, task: &Task, mut tell: impl FnMut(News)) -> Result<CaughtUp> {
        let (mut done, mut recognisers) = (CaughtUp::default(), self.ear.recognisers()?);
        let takes = self.study.abandoned_takes()?;
        // A claim is an open file, so only some are held at a time.
        for some in takes.chunks(64) {
            let (mut claims, mut reels) = (HashMap::<usize, Claim>::new(), vec![]);
            for take in some {
                let Some(claim) = self.study.claim(take.key)? else { continue };
                if self.study.store.take(take.key)?.is_some_and(|take| take.millis.is_none()) {
                    let heard = self.study.store.utterances(take.key)?.last().map_or(0, |last| last.end);
                    claims.insert(reels.len(), claim);
                    reels.push((self.study.audio_path(take.key), heard));
                }
            }
            let sources = reels.iter().map(|(path, heard)| {
                let reel = Reel::open(path, moot_speech::samples(*heard)..usize::MAX)?;
                Ok((reel.left.start, reel))
            });
            batch::transcribe(&mut recognisers, sources, |index, outcome| {
                task.advance("Transcribing", done.recordings as u64, takes.len() as u64, Unit::Items)?;
                let millis = match outcome {
                    Ok(Outcome::Said(speeches)) => {
                        let news = self.write(claims[&index].take, speeches)?;
                        done.labels += news.changes.len();
                        tell(News { next: false, ..news });
                        return Ok::<_, Error>(());
                    }
                    Ok(Outcome::Ended(millis)) => millis,
                    // With `keep_audio: false`, a crash can fall between deleting the sound and saying so.
                    Err(_) if !reels[index].0.exists() => reels[index].1,
                    Err(error) => {
                        done.problems.push(Error::from(error).at(reels[index].0.display()).message);
                        return Ok(());
                    }
                };
                done.recordings += 1;
                self.finish(claims.remove(&index).expect("each ends once"), millis)
            })?;
        }
        Ok(done)
    }

    pub(super) fn finish(&self, claim: Claim, millis: u64) -> Result<()> {
        // The coder may have asked since the recording began.
        let keep_audio = self.study.thinkaloud().map_or(self.ear.settings.keep_audio, |now| now.keep_audio);
        self.study.finish_take(claim, millis, keep_audio)
    }
}

/// Transcribes what is left of the study's recordings.
pub fn catch_up(context: &Context, (): ()) -> Result<CaughtUp> {
    let study = context.open_study()?;
    if study.abandoned_takes()?.is_empty() {
        return Ok(CaughtUp::default());
    }
    Scribe::new(context, study.codebook()?)?.catch_up(&context.task, drop)
}
