//! Creates files that only their owner may read, replaces files atomically, and takes file locks.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use crate::error::{AtPath, Error, Result};

/// The folders that this process builds under temporary names.
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub fn create_dir(path: &Path) -> Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path).at_path(path)
}

/// Opens a file to append to, and creates it if need be.
pub fn open(path: &Path) -> Result<File> {
    owner_only().read(true).append(true).create(true).open(path).at_path(path)
}

/// Opens a file to write from its start.
pub fn create(path: &Path) -> Result<File> {
    owner_only().write(true).truncate(true).create(true).open(path).at_path(path)
}

fn owner_only() -> fs::OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

/// Writes a file so that a reader, or a crash, sees either the old content or all of the new.
pub fn replace<T>(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::metadata(folder).at_path(folder)?;
    let mut draft = BufWriter::new(tempfile::NamedTempFile::new_in(folder).at_path(path)?);
    let result = write(&mut draft)?;
    let draft = draft.into_inner().map_err(io::Error::from).at_path(path)?;
    draft.as_file().sync_all().at_path(path)?;
    draft.persist(path).map_err(io::Error::from).at_path(path)?;
    Ok(result)
}

/// Builds a folder that appears complete and synced, or not at all. It can replace only an empty folder.
pub fn build_folder<T>(path: &Path, fill: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
    let path = std::path::absolute(path).at_path(path)?;
    let is_empty = fs::read_dir(&path).is_ok_and(|mut entries| entries.next().is_none());
    let is_free = !path.exists() && !path.is_symlink() || is_empty;
    let Some(parent) = path.parent().filter(|_| is_free) else {
        let message = format!("{} exists, and is not an empty folder", path.display());
        return Err(Error::new(message, "Name a new folder. Nothing is ever written over."));
    };
    create_dir(parent)?;
    let staging = tempfile::Builder::new().prefix(".unfinished-").tempdir_in(parent).at_path(&path)?;
    let draft = staging.path().join("draft");
    create_dir(&draft)?;
    mark_draft(&draft);
    let result = fill(&draft)?;
    within(&draft)?.iter().try_for_each(|file| open(file)?.sync_all().at_path(&path))?;
    if path.is_dir() {
        let hint = "Name a new folder inside it.".into();
        fs::remove_dir(&path).at_path(&path).map_err(|error| Error { hint, ..error })?;
    }
    fs::rename(&draft, &path).at_path(&path)?;
    Ok(result)
}

/// Notes that a folder has a temporary name and is still being built.
pub fn mark_draft(folder: &Path) {
    let mut drafts = crate::locked(&DRAFTS);
    drafts.retain(|draft| draft.exists());
    drafts.push(folder.into());
}

pub fn is_draft(folder: &Path) -> bool {
    crate::locked(&DRAFTS).iter().any(|draft| folder.starts_with(draft))
}

/// Lists the files in a folder and its subfolders, sorted by name.
pub fn within(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter();
    let entries = entries.collect::<Result<Vec<_>, _>>().map_err(io::Error::from).at_path(folder)?;
    Ok(entries.into_iter().filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect())
}

pub fn replace_text(path: &Path, text: &str) -> Result<()> {
    replace(path, |file| file.write_all(text.as_bytes()).at_path(path))
}

/// Reads a text file, or gives an empty text if it does not exist.
pub fn read_optional(path: &Path) -> Result<String> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(String::new()),
        result => result.at_path(path),
    }
}

/// Expands a leading `~`, since no shell does that for a path typed in the window.
pub fn expand(path: &Path) -> PathBuf {
    let in_home = path.strip_prefix("~").ok().and_then(|rest| Some(dirs::home_dir()?.join(rest)));
    in_home.unwrap_or_else(|| path.to_owned())
}

/// Takes a lock that lasts until the file is closed or the process dies. Gives `None` if another holds it.
pub fn try_lock(path: &Path) -> Result<Option<File>> {
    let file = open(path)?;
    // This tries again, since `is_locked` holds the lock for an instant.
    for _ in 0..10 {
        match file.try_lock() {
            Ok(()) => return Ok(Some(file)),
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(10)),
            Err(TryLockError::Error(error)) => return Err(error).at_path(path),
        }
    }
    Ok(None)
}

pub fn is_locked(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}
