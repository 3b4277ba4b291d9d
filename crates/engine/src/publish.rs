//! What leaves a study as a file: exports, the archive, the HTML report and backups.

pub mod archive;
pub mod backup;
pub mod export;
pub mod html;
mod page;
