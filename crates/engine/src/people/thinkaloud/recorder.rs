//! Records at the desk. One thread writes the audio file and never waits for whisper; another transcribes from it.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};

use moot_base::{Error, Result};
use moot_core::codebook::Codebook;
use moot_core::keys::{ItemKey, TakeKey};
use moot_speech::device::{self, Microphone};
use moot_speech::splitter::{Utterance, UtteranceSplitter};
use moot_speech::wav::WavWriter;
use moot_speech::whisper::Recogniser;
use moot_speech::{RATE, millis};

use super::status::SharedStatus;
use super::transcriber::{SpokenUpdate, Transcriber};
use crate::study::audio::{TakeLock, create_wav};
use crate::study::{Context, Study};

/// A working microphone always picks up more than this.
const FAINTEST: f32 = 1e-4;
/// How many samples of silence are tolerated at the start.
const FIRST_SILENCE: usize = 3 * RATE;
/// Later silences may be longer, since a noise gate may close in the pauses.
const LATER_SILENCE: usize = 30 * RATE;

/// An item on the desk.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ItemVisit {
    pub item: ItemKey,
    pub began: u64,
    pub review: bool,
}

/// Sound and item changes share one queue, which puts them in order.
enum RecorderInput {
    Sound(moot_speech::Result<Vec<f32>>),
    /// The item that is now on the desk, and the current time.
    Show(Option<ItemVisit>, u64),
    Stop,
}

enum Job {
    Transcribe { take: TakeKey, visit: u64, sound: Range<usize>, voice: Range<usize> },
    Finish(TakeLock, u64),
}

/// Records until it is dropped. Transcription of the remaining audio then continues in the background.
pub struct Recorder {
    inputs: Sender<RecorderInput>,
    thread: Option<JoinHandle<()>>,
}

impl Recorder {
    pub fn start(context: &Context, person: &str, codebook: Codebook, shared: Arc<SharedStatus>) -> Result<Self> {
        let (inputs, received) = mpsc::channel();
        let (device, sender) = (context.home.preferences()?.microphone, inputs.clone());
        let on_sound = move |sound| _ = sender.send(RecorderInput::Sound(sound));
        let microphone = Microphone::open(device.as_deref(), on_sound)?;

        let (transcriber, (jobs, queue)) = (Transcriber::new(context, codebook)?, mpsc::channel());
        let (recogniser, status) = (transcriber.pipeline.desk_recogniser()?, shared.clone());
        thread::spawn(move || transcribe(&transcriber, recogniser, queue, &status));

        let (study, person) = (context.open_study()?, person.to_owned());
        shared.update(|status| (status.recording, status.silent, status.problem) = (true, false, None));
        let thread = thread::spawn(move || {
            let splitter = UtteranceSplitter::default();
            let mut writer = RecordingWriter { study, person, jobs, shared, splitter, take: None };
            let recorded = writer.run(&received);
            drop(microphone);
            let problem = recorded.and(writer.end_take()).err();
            writer.shared.update(|status| {
                (status.recording, status.silent) = (false, false);
                status.problem = problem.or(status.problem.take());
            });
        });
        Ok(Self { inputs, thread: Some(thread) })
    }

    /// Attributes all speech from now on to this item.
    pub fn show(&self, visit: Option<ItemVisit>, now: u64) {
        _ = self.inputs.send(RecorderInput::Show(visit, now));
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        _ = self.inputs.send(RecorderInput::Stop);
        _ = self.thread.take().map(JoinHandle::join);
    }
}

struct RecordingWriter {
    study: Study,
    person: String,
    jobs: Sender<Job>,
    shared: Arc<SharedStatus>,
    splitter: UtteranceSplitter,
    take: Option<(TakeLock, WavWriter, ItemVisit)>,
}

impl RecordingWriter {
    fn run(&mut self, inputs: &Receiver<RecorderInput>) -> Result<()> {
        let mut silence_left = FIRST_SILENCE;
        loop {
            match inputs.recv_timeout(device::STALL).map_err(|_| device::unplugged())? {
                RecorderInput::Sound(sound) => {
                    let sound = sound?;
                    self.record(&sound)?;
                    let peak = sound.iter().fold(0.0, |peak, sample| sample.abs().max(peak));
                    silence_left =
                        if peak > FAINTEST { LATER_SILENCE } else { silence_left.saturating_sub(sound.len()) };
                    self.shared.update(|status| {
                        status.peak = status.peak.max(peak);
                        status.silent = silence_left == 0;
                    });
                }
                RecorderInput::Show(visit, now) => {
                    self.end_take()?;
                    self.take = visit.map(|visit| self.begin_take(visit, now)).transpose()?;
                }
                RecorderInput::Stop => return Ok(()),
            }
        }
    }

    fn begin_take(&self, visit: ItemVisit, now: u64) -> Result<(TakeLock, WavWriter, ItemVisit)> {
        self.study.store.write(|| {
            let take = self.study.store.add_take(&self.person, visit.item, now, None, visit.review)?;
            let busy = || Error::new("another program is recording in this study", "Start again.");
            Ok((self.study.claim(take)?.ok_or_else(busy)?, create_wav(&self.study.new_audio_path(take)?)?, visit))
        })
    }

    fn record(&mut self, sound: &[f32]) -> Result<()> {
        let Some((claim, wav, visit)) = &mut self.take else { return Ok(()) };
        wav.write(sound)?;
        let (take, visit) = (claim.take, *visit);
        // The take has been erased, here or by another program, so further speech starts a new one.
        if !self.study.audio_path(take).exists() {
            self.end_take()?;
            self.take = Some(self.begin_take(visit, self.study.store.now())?);
            return Ok(());
        }
        self.splitter.push(sound).into_iter().for_each(|utterance| self.queue(job_for(take, visit, utterance)));
        Ok(())
    }

    fn end_take(&mut self) -> Result<()> {
        let Some((claim, wav, visit)) = self.take.take() else { return Ok(()) };
        self.splitter.finish().into_iter().for_each(|last| self.queue(job_for(claim.take, visit, last)));
        self.queue(Job::Finish(claim, millis(wav.finish()?)));
        Ok(())
    }

    fn queue(&self, job: Job) {
        self.shared.update(|status| status.waiting += 1);
        _ = self.jobs.send(job);
    }
}

fn job_for(take: TakeKey, visit: ItemVisit, Utterance { start, voice, sound }: Utterance) -> Job {
    Job::Transcribe { take, visit: visit.began, sound: start..start + sound.len(), voice }
}

fn transcribe(transcriber: &Transcriber, mut recogniser: Recogniser, jobs: Receiver<Job>, shared: &SharedStatus) {
    // A take with a failed utterance is left unfinished, so that transcription later resumes from there.
    let mut broken = HashSet::new();
    for job in jobs {
        let (Job::Transcribe { take, .. } | Job::Finish(TakeLock { take, .. }, _)) = job;
        let result = match job {
            _ if broken.contains(&take) => Ok(()),
            Job::Transcribe { visit, sound, voice, .. } => {
                transcriber.transcribe(&mut recogniser, take, sound, voice).map(|update| shared.publish(update, visit))
            }
            Job::Finish(claim, millis) => {
                transcriber.finish(claim, millis).map(|()| shared.publish(SpokenUpdate::default(), 0))
            }
        };
        broken.extend(result.is_err().then_some(take));
        shared.end_job(result.err());
    }
}
