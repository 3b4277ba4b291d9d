//! A take's files, and who may work on it.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use moot_base::{AtPath, Error, Note, Remedy, Result, files};
use moot_core::keys::TakeKey;
use moot_speech::wav::WavWriter;

use super::{audio_location::AUDIO, folder::Study, store::Take};

/// A wordless take shorter than this is dropped, since the person was only paging past the item.
const PASSING_MILLIS: u64 = 500;

/// The right to record or transcribe a take. An unfinished take that nobody holds was left by a crash.
pub struct TakeLock {
    pub take: TakeKey,
    _lock: File,
}

impl Study {
    fn claim_path(&self, take: TakeKey) -> PathBuf {
        self.dir.join(AUDIO).join(format!(".{take}.lock"))
    }

    pub fn claim(&self, take: TakeKey) -> Result<Option<TakeLock>> {
        files::create_dir(&self.dir.join(AUDIO))?;
        Ok(files::try_lock(&self.claim_path(take))?.map(|lock| TakeLock { take, _lock: lock }))
    }

    pub(crate) fn abandoned_takes(&self) -> Result<Vec<Take>> {
        let unfinished = self.store.unfinished_takes()?.into_iter().filter(|take| !self.is_audio_elsewhere(take.key));
        Ok(unfinished.filter(|take| !files::is_locked(&self.claim_path(take.key))).collect())
    }

    pub(crate) fn backlog_note(&self) -> Result<Option<Note>> {
        let takes = self.abandoned_takes()?.len();
        let text = format!("Recordings that are not yet transcribed: {takes}. Opening the desk goes on with them.");
        Ok((takes > 0).then(|| Note::new(text, Remedy::Transcribe)))
    }

    /// Ends a take whose words are all stored.
    pub fn finish_take(&self, TakeLock { take, _lock }: TakeLock, millis: u64, keep_audio: bool) -> Result<()> {
        let only_passed = millis < PASSING_MILLIS
            && self.store.take(take)?.is_some_and(|take| take.source.is_none())
            && self.store.utterances(take)?.is_empty();
        if only_passed || !keep_audio {
            remove(&self.audio_path(take))?;
        }
        if only_passed { self.store.drop_take(take) } else { self.store.finish_take(take, millis) }?;
        remove(&self.claim_path(take))
    }
}

pub fn create_wav(path: &Path) -> Result<WavWriter> {
    WavWriter::new(files::create(path)?).map_err(|error| Error::from(error).at(path.display()))
}

pub fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.at_path(path),
    }
}
