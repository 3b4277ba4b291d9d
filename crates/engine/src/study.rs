//! A study on the disk: its store, which judgements are current, its sample, imports and codebook edits.

pub(crate) mod audio;
mod audio_location;
pub mod codebook;
mod context;
pub(crate) mod current;
mod database_files;
pub mod folder;
mod guard;
pub mod history;
pub mod import;
pub mod repairs;
pub mod restore;
pub(crate) mod sample;
pub mod setup;
mod snapshots;
pub mod store;
pub(crate) mod synced;

pub use context::Context;
pub(crate) use current::{ItemRecord, StudySnapshot};
pub(crate) use folder::{Study, StudyLock};
