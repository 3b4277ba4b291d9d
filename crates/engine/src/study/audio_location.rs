//! Where a take's sound is: in the study's folder, or in the user's own if the study's is synced.

use std::path::PathBuf;

use moot_base::{AtPath, Result, files};
use moot_core::keys::TakeKey;
use sha2::{Digest, Sha256};

use super::{folder::Study, synced::is_synced};

pub const AUDIO: &str = "audio";
const DRAFTS: &str = ".importing";

impl Study {
    /// Gives the path of a take's sound in either place. The file may not exist.
    pub fn audio_path(&self, take: TakeKey) -> PathBuf {
        let inside = self.audio_path_inside(take);
        if inside.exists() {
            return inside;
        }
        self.audio_path_outside(take).ok().filter(|outside| outside.exists()).unwrap_or(inside)
    }

    pub fn audio_path_inside(&self, take: TakeKey) -> PathBuf {
        self.dir.join(AUDIO).join(format!("{take}.wav"))
    }

    /// Copies of a study share its id and give out the same keys, so the name also has the time of the take.
    fn audio_path_outside(&self, take: TakeKey) -> Result<PathBuf> {
        let began = self.store.take_began(take)?.unwrap_or(0);
        Ok(self.folder_outside()?.join(format!("{take}-{began}.wav")))
    }

    fn folder_outside(&self) -> Result<PathBuf> {
        // The id may have come from a pack.
        let id: String = self.store.identity()?.id.chars().filter(char::is_ascii_alphanumeric).collect();
        Ok(self.home.join(AUDIO).join(id))
    }

    fn keeps_audio_outside(&self) -> bool {
        is_synced(&self.dir) && !self.thinkaloud().is_ok_and(|settings| settings.audio_in_folder)
    }

    /// Says whether the sound may be on another machine, which must then be left to transcribe it.
    pub fn is_audio_elsewhere(&self, take: TakeKey) -> bool {
        !self.audio_path(take).exists() && self.keeps_audio_outside()
    }

    /// Gives the path for the sound of a take that was just added, and makes its folder.
    pub fn new_audio_path(&self, take: TakeKey) -> Result<PathBuf> {
        let path =
            if self.keeps_audio_outside() { self.audio_path_outside(take)? } else { self.audio_path_inside(take) };
        path.parent().map_or(Ok(()), files::create_dir).map(|()| path)
    }

    /// Gives the folder for the sound of an unfinished import, which is on the same disk as new sound.
    pub fn audio_drafts(&self) -> Result<PathBuf> {
        let [inside, outside] = self.all_audio_drafts()?;
        Ok(if self.keeps_audio_outside() { outside } else { inside })
    }

    /// Removes the files of an unfinished import. The caller must hold the import lock.
    pub fn clear_audio_drafts(&self) -> Result<()> {
        let mut folders = self.all_audio_drafts()?.into_iter().filter(|folder| folder.exists());
        folders.try_for_each(|folder| std::fs::remove_dir_all(&folder).at_path(&folder))
    }

    fn all_audio_drafts(&self) -> Result<[PathBuf; 2]> {
        // Two copies of a study may import at once.
        let copy = Sha256::digest(dunce::canonicalize(&self.dir)?.as_os_str().as_encoded_bytes());
        let outside = self.folder_outside()?.join(format!("{DRAFTS}-{}", hex::encode(&copy[..8])));
        Ok([self.dir.join(AUDIO).join(DRAFTS), outside])
    }
}
