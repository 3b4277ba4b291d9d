//! Each version of the study's codebook and settings.

use moot_base::Result;
use moot_core::keys::{DefinitionKey, FileVersionKey};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::Store;
use super::columns::{EnumName, Json, json};

/// A file of the study that people may edit by hand.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StudyFile {
    Codebook,
    Settings,
}

impl Store {
    /// Gives a file's current version, and the version that was last seen on the disk.
    pub fn file_version(&self, file: StudyFile) -> Result<Option<(FileVersionKey, FileVersionKey)>> {
        self.first("SELECT version, on_disk FROM files WHERE name = ?", [EnumName(file)], |row| row.try_into())
    }

    pub fn set_file_version(&self, file: StudyFile, version: FileVersionKey) -> Result<()> {
        let sql = "INSERT INTO files VALUES (?1, ?2, ?2) ON CONFLICT DO UPDATE SET version = ?2";
        self.execute(sql, (EnumName(file), version))
    }

    pub fn set_on_disk(&self, file: StudyFile) -> Result<()> {
        self.execute("UPDATE files SET on_disk = version WHERE name = ?", [EnumName(file)])
    }

    /// Stores a version. A codebook's comes with the definition of each of its variables.
    pub fn add_file_version(
        &self,
        file: StudyFile,
        (text, parsed): (&str, &impl Serialize),
        definitions: &[DefinitionKey],
    ) -> Result<FileVersionKey> {
        let sql = "INSERT INTO file_versions (name, content, parsed) VALUES (?, ?, ?)";
        let version = self.insert(sql, (EnumName(file), text, Json(parsed)))?;
        let add = |(position, key)| {
            self.execute("INSERT INTO codebook_definitions VALUES (?, ?, ?)", (version, position, key))
        };
        definitions.iter().enumerate().try_for_each(add).map(|()| version)
    }

    pub fn version_text(&self, version: FileVersionKey) -> Result<String> {
        self.scalar("SELECT content FROM file_versions WHERE key = ?", [version])
    }

    pub fn parsed_version<T: DeserializeOwned>(&self, version: FileVersionKey) -> Result<T> {
        self.one("SELECT parsed FROM file_versions WHERE key = ?", [version], |row| json(row, 0))
    }

    /// Gives a file's current version as it was parsed, or the default if it has never been readable.
    pub fn parsed_file<T: DeserializeOwned + Default>(&self, file: StudyFile) -> Result<T> {
        self.file_version(file)?.map_or(Ok(T::default()), |(version, _)| self.parsed_version(version))
    }

    pub fn version_definitions(&self, version: FileVersionKey) -> Result<Vec<DefinitionKey>> {
        self.column("SELECT definition FROM codebook_definitions WHERE version = ? ORDER BY position", [version])
    }

    /// Gives the text of the latest version that says the same, and so has the comments that went with it.
    pub fn text_saying(&self, file: StudyFile, parsed: &impl Serialize) -> Result<Option<String>> {
        let sql = "SELECT content FROM file_versions WHERE name = ? AND parsed = ? ORDER BY key DESC LIMIT 1";
        self.first(sql, (EnumName(file), Json(parsed)), |row| row.get(0))
    }

    pub fn versions_of(&self, file: StudyFile) -> Result<Vec<FileVersionKey>> {
        self.column("SELECT key FROM file_versions WHERE name = ?", [EnumName(file)])
    }

    /// Overwrites a version, which only an erasure may do.
    pub fn overwrite_version(&self, version: FileVersionKey, text: &str, parsed: &impl Serialize) -> Result<()> {
        self.execute("UPDATE file_versions SET content = ?, parsed = ? WHERE key = ?", (text, Json(parsed), version))
    }
}
