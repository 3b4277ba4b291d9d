//! Makes a backup of a study, even while it is in use.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

use moot_base::{AtPath, ProgressUnit, Result, files};
use moot_core::keys::TakeKey;
use serde::Serialize;
use ts_rs::TS;

use crate::study::folder::{CODEBOOK, DATABASE, SETTINGS};
use crate::study::{Context, Study};

#[derive(Debug, Serialize, TS)]
pub struct Backup {
    pub dir: PathBuf,
    pub items: u64,
    pub recordings: usize,
}

pub fn run(context: &Context, dir: PathBuf) -> Result<Backup> {
    let (study, dir) = (context.open_study()?, files::expand(&dir));
    let dir = std::path::absolute(&dir).at_path(&dir)?;
    files::build_folder(&dir, |draft| {
        // Under `keep_audio: false` audio is deleted once transcribed, and the copied database may predate that.
        let mut untranscribed: HashMap<TakeKey, File> = HashMap::new();
        for take in study.store.unfinished_takes()? {
            untranscribed.extend(open_if_there(&study.audio_path(take.key))?.map(|sound| (take.key, sound)));
        }
        context.task.advance("Copying the database", 0, 0, ProgressUnit::Items)?;
        study.store.copy_to(&draft.join(DATABASE))?;
        for name in [CODEBOOK.into(), SETTINGS.into()].into_iter().chain(own_phrases(&study)) {
            copy(open_if_there(&study.dir.join(&name))?, &draft.join(name))?;
        }

        let copied = Study::open(draft, context.home, context.clock)?;
        let (takes, mut recordings) = (copied.store.take_keys()?, 0);
        for (done, take) in takes.iter().enumerate() {
            context.task.advance("Copying recordings", done as u64, takes.len() as u64, ProgressUnit::Items)?;
            let held = untranscribed.remove(take);
            let sound = if held.is_some() { held } else { open_if_there(&study.audio_path(*take))? };
            recordings += usize::from(sound.is_some());
            copy(sound, &copied.audio_path_inside(*take))?;
        }
        context.task.check()?;
        Ok(Backup { dir: dir.clone(), items: copied.store.item_count()?, recordings })
    })
}

/// Gives the study's language file, where that is inside its folder.
fn own_phrases(study: &Study) -> Option<PathBuf> {
    let is_inside =
        |path: &PathBuf| path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    study.thinkaloud().ok()?.phrases.filter(is_inside)
}

fn open_if_there(path: &Path) -> Result<Option<File>> {
    match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        opened => opened.map(Some).at_path(path),
    }
}

fn copy(source: Option<File>, to: &Path) -> Result<()> {
    let Some(mut source) = source else { return Ok(()) };
    to.parent().map_or(Ok(()), files::create_dir)?;
    io::copy(&mut source, &mut files::create(to)?).map(drop).at_path(to)
}
