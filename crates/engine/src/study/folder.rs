//! A study's folder: its codebook, its settings and its store.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use moot_base::{AtPath, Code, Error, Home, Remedy, Result, files};
use moot_core::settings::{RoomSettings, Settings, Supervision, ThinkAloudSettings};
use moot_core::{codebook::Codebook, problem::Problem};
use moot_formats::codebook::read_codebook;

use super::store::{Clock, Store, StudyFile};
use super::{guard, snapshots::Snapshots};

pub(crate) const CODEBOOK: &str = "codebook.yaml";
pub(crate) const SETTINGS: &str = "study.yaml";
pub(crate) const DATABASE: &str = "study.sqlite";

pub(crate) struct Study {
    pub dir: PathBuf,
    pub store: Store,
    /// The user's own folder.
    pub(super) home: PathBuf,
}

/// Work that one process at a time may do on a study.
#[derive(Clone, Copy)]
pub(crate) enum StudyLock {
    Run,
    Import,
}

impl StudyFile {
    pub(crate) fn name(self) -> &'static str {
        if self == Self::Codebook { CODEBOOK } else { SETTINGS }
    }
}

impl AsRef<Self> for Study {
    fn as_ref(&self) -> &Self {
        self
    }
}

impl Study {
    pub fn open(dir: &Path, home: &Home, clock: Clock) -> Result<Self> {
        let dir = files::expand(dir);
        let offer = |error| Snapshots::of(&dir).offer(error);
        let opened = guard::open_store(&dir.join(DATABASE), clock);
        let Some(store) = opened.map_err(|error| if error.is_damaged_study() { offer(error) } else { error })? else {
            let shown = std::path::absolute(&dir).unwrap_or(dir.clone());
            let hint = "Choose the folder that holds study.sqlite, or make a study.";
            let missing = Error::new(format!("there is no study in {}", shown.display()), hint);
            return Err(offer(missing.with(Remedy::ChooseStudy)));
        };
        Ok(Self { store, dir, home: home.path("") })
    }

    pub fn path_of(&self, file: StudyFile) -> PathBuf {
        self.dir.join(file.name())
    }

    /// Tells whether a file is on the disk as the store has last recorded it.
    pub fn is_recorded(&self, file: StudyFile) -> Result<bool> {
        let Some((version, _)) = self.store.file_version(file)? else { return Ok(false) };
        Ok(files::read_optional(&self.path_of(file)).ok() == Some(self.store.version_text(version)?))
    }

    pub fn codebook(&self) -> Result<Codebook> {
        match self.is_recorded(StudyFile::Codebook)? {
            true => self.store.parsed_file(StudyFile::Codebook),
            false => read_codebook(&self.path_of(StudyFile::Codebook)),
        }
    }

    pub fn settings(&self) -> Result<Settings> {
        self.read_settings(Settings::from_yaml)
    }

    pub fn thinkaloud(&self) -> Result<ThinkAloudSettings> {
        self.read_settings(ThinkAloudSettings::from_study_yaml)
    }

    pub fn supervision(&self) -> Result<Supervision> {
        self.read_settings(Supervision::from_study_yaml)
    }

    pub fn room_settings(&self) -> Result<RoomSettings> {
        self.read_settings(RoomSettings::from_study_yaml)
    }

    fn read_settings<T>(&self, read: impl FnOnce(&str) -> Result<T, Problem>) -> Result<T> {
        let path = self.dir.join(SETTINGS);
        read(&files::read_optional(&path)?).map_err(|problem| Error::in_file(&path, problem))
    }

    pub fn hold(&self, work: StudyLock) -> Result<File> {
        let what = match work {
            StudyLock::Run => "a jury is already running on this study",
            StudyLock::Import => "another import into this study is under way",
        };
        let hint = "Wait for it to end, or stop it in the window or terminal that started it.";
        files::try_lock(&self.lock_path(work))?.ok_or_else(|| Error::new(what, hint))
    }

    pub fn is_held(&self, work: StudyLock) -> bool {
        files::is_locked(&self.lock_path(work))
    }

    fn lock_path(&self, work: StudyLock) -> PathBuf {
        self.dir.join(match work {
            StudyLock::Run => ".run.lock",
            StudyLock::Import => ".import.lock",
        })
    }
}

pub fn exists(dir: &Path) -> bool {
    dir.join(DATABASE).is_file()
}

pub(super) fn is_blank(dir: &Path) -> bool {
    dir.join(DATABASE).metadata().is_ok_and(|database| database.len() == 0)
}

/// Gives a file's name without its folder, short enough for the history.
pub(crate) fn file_name(path: &Path) -> String {
    moot_core::problem::excerpt(&path.file_name().unwrap_or_default().to_string_lossy())
}

pub(crate) fn name_of(dir: &Path) -> String {
    let name = read_codebook(&dir.join(CODEBOOK)).map(|codebook| codebook.name).ok().filter(|name| !name.is_empty());
    name.unwrap_or_else(|| dir.file_name().unwrap_or_default().to_string_lossy().into_owned())
}

/// Writes a file that the user has named, whole or not at all, and never over one of a study's own.
pub(crate) fn create_file<T>(
    path: &Path,
    overwrite: bool,
    write: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    let path = files::expand(path);
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if [DATABASE, CODEBOOK, SETTINGS].iter().any(|own| name.starts_with(own)) {
        return Err(Error::new(format!("{name} is the name of a study's own file"), "Export under another name."));
    }
    if path.exists() && !overwrite {
        let message = format!("{} exists", path.display());
        return Err(Error::new(message, "Replace it, or choose another name.").with_code(Code::Exists));
    }
    match path.metadata() {
        // A device or a pipe is written to, not replaced.
        Ok(found) if !found.is_file() => write(&mut File::create(&path).at_path(&path)?),
        _ => files::replace(&path, write),
    }
}
