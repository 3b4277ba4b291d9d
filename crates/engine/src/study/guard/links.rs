//! Hard links to an open database's files, by which they are put back when other files take their names.
//!
//! The caller of a function that changes them must hold the turn.

use std::fs;
use std::path::{Path, PathBuf};

use moot_base::{AtPath, Result, files};

use crate::study::database_files::{DatabaseFiles, file_id, unsynced};
use crate::study::snapshots::{Kind, Snapshots};
use crate::study::store::{Clock, Store};

fn link_to(file: &Path) -> PathBuf {
    unsynced(file.parent().unwrap_or(file), &file.file_name().unwrap_or_default().to_string_lossy())
}

fn is_displaced(file: &Path) -> bool {
    file_id(&link_to(file)).is_some_and(|ours| file_id(file) != Some(ours))
}

pub fn exist(files: &DatabaseFiles) -> bool {
    link_to(&files.database).exists()
}

/// Makes all of the links, or none on a disk that has no hard links.
pub fn make(files: &DatabaseFiles) {
    if cfg!(unix) && files.all().into_iter().try_for_each(|file| fs::hard_link(file, link_to(file))).is_err() {
        remove(files);
    }
}

pub fn remove(files: &DatabaseFiles) {
    files.all().into_iter().for_each(|file| _ = fs::remove_file(link_to(file)));
}

/// Removes the links that a killed process left.
pub fn discard_stale(files: &DatabaseFiles) -> Result<()> {
    // If the database has been replaced since, its log would damage the new one. The two are set aside together.
    if is_displaced(&files.database) && !is_displaced(&files.log) && files.filled_log().is_some() {
        let aside = DatabaseFiles::at(&Snapshots::of(&files.dir).new_path(Kind::OtherVersion)?);
        fs::rename(&files.log, &aside.log).at_path(&files.log)?;
        fs::rename(link_to(&files.database), &aside.database).at_path(&aside.database)?;
    }
    remove(files);
    Ok(())
}

/// Gives our files their names again, and keeps what had taken them.
pub fn put_back(files: &DatabaseFiles, clock: Clock) -> Result<()> {
    let (snapshots, mut arrived) = (Snapshots::of(&files.dir), None);
    for file in files.all().into_iter().filter(|file| is_displaced(file)) {
        // The name is never free, since a sync client would pass that on as a deletion.
        if file == files.database && file.exists() {
            let aside = arrived.insert(snapshots.new_path(Kind::OtherVersion)?);
            fs::hard_link(file, aside).at_path(file)?;
        } else if file == files.log && files.filled_log().is_some() {
            let aside = snapshots.folder.join("other-log");
            files::create_dir(&snapshots.folder)?;
            _ = fs::remove_file(&aside);
            fs::hard_link(file, aside).at_path(file)?;
        }
        let draft = unsynced(&files.dir, "link");
        _ = fs::remove_file(&draft);
        fs::hard_link(link_to(file), &draft).and_then(|()| fs::rename(&draft, file)).at_path(file)?;
    }
    let is_earlier = |other: &PathBuf| {
        Store::open(&files.database, clock).and_then(|ours| ours.is_continuation_of(other)).unwrap_or(false)
    };
    let Some(earlier) = arrived.filter(is_earlier) else { return Ok(()) };
    fs::rename(&earlier, snapshots.folder.join("earlier-copy.sqlite")).at_path(&earlier)
}
