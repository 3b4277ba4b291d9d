//! Making and opening a study, and saving its settings.

use std::fs;
use std::path::PathBuf;

use moot_base::{AtPath, Error, Result, files};
use moot_core::{codebook::Codebook, settings::Settings, yaml};
use moot_formats::codebook::{self, read_codebook};
use moot_formats::read::rows::TableFile;
use moot_models::servers::Address;
use serde::Deserialize;
use ts_rs::TS;

use super::folder::{CODEBOOK, DATABASE, SETTINGS, exists, is_blank, name_of};
use super::history::ActionOutcome;
use super::{context::Context, store::Store};

#[derive(Debug, Default, Deserialize, TS)]
pub struct NewStudy {
    pub name: Option<String>,
    /// A codebook file to start from.
    pub codebook: Option<PathBuf>,
}

/// Makes a study in the context's folder, and gives that folder's full path.
pub fn create(context: &Context, new: NewStudy) -> Result<PathBuf> {
    let dir = files::expand(&context.study);
    let source = new.codebook.map(|path| files::expand(&path)).or(Some(dir.join(CODEBOOK)).filter(|own| own.exists()));
    let codebook = match source {
        Some(path) if !codebook::is_yaml(&path) => {
            let mut codebook = codebook::from_file(&TableFile::at(path))?;
            let own_name = Some(codebook.name).filter(|name| !name.is_empty());
            codebook.name = new.name.or(own_name).unwrap_or_else(|| name_of(&dir));
            yaml::render(&codebook)
        }
        Some(path) => read_codebook(&path).and_then(|_| fs::read_to_string(&path).at_path(&path))?,
        None => yaml::render(&Codebook { name: new.name.unwrap_or_else(|| name_of(&dir)), ..Codebook::default() }),
    };
    let dir = create_with(context, &codebook, &Settings::default())?;
    // This records the files as they are, so that the first edit by hand is an action.
    context.open_study().map(|_| dir)
}

pub(crate) fn create_with(context: &Context, codebook: &str, settings: &Settings) -> Result<PathBuf> {
    let dir = files::expand(&context.study);
    let own_codebook = files::read_optional(&dir.join(CODEBOOK))?;
    if (exists(&dir) && !is_blank(&dir)) || !(own_codebook.is_empty() || own_codebook == codebook) {
        let message = format!("{} already holds a study or another codebook", dir.display());
        return Err(Error::new(message, "Open that study, or choose another folder."));
    }
    files::create_dir(&dir)?;
    files::replace_text(&dir.join(CODEBOOK), codebook)?;
    if !dir.join(SETTINGS).exists() {
        files::replace_text(&dir.join(SETTINGS), &yaml::render(settings))?;
    }
    // SQLite gives its side files the permissions of this one.
    let database = dir.join(DATABASE);
    files::open(&database)?;
    Store::open(&database, context.clock).inspect_err(|_| _ = fs::remove_file(&database))?;
    std::path::absolute(&dir).at_path(&dir)
}

/// Checks that the context's folder is a study, lists it among the recent ones, and gives its full path.
pub fn open(context: &Context, (): ()) -> Result<PathBuf> {
    let study = context.open_study()?;
    // The window joins names to it with a slash, which the paths of `fs::canonicalize` forbid on Windows.
    let dir = dunce::canonicalize(&study.dir).at_path(&study.dir)?;
    context.home.remember(&dir)?;
    Ok(dir)
}

pub fn save_settings(context: &Context, settings: Settings) -> Result<ActionOutcome> {
    let study = context.open_study()?;
    if settings.servers != study.settings()?.servers {
        settings.servers.iter().try_for_each(|server| Address::parse(&server.settings().url).map(drop))?;
    }
    context.save_settings(&study, &settings)
}
