//! Recordings and their transcripts.

use moot_base::Result;
use moot_core::keys::{BatchKey, ItemKey, TakeKey, UtteranceKey};
use moot_core::value::Value;
use rusqlite::Row;
use serde::{Deserialize, Serialize};

use super::{Store, columns::Json};

#[derive(Debug, Clone)]
pub struct Take {
    pub key: TakeKey,
    pub person: String,
    pub item: ItemKey,
    pub began: u64,
    /// Its length in milliseconds, once all of it is transcribed.
    pub millis: Option<u64>,
    /// The hash of the file that it was imported from.
    pub source: Option<String>,
    pub choices: Vec<SpokenChoice>,
    /// Whether the person was supervising.
    pub review: bool,
}

/// A label that was confirmed or withdrawn in a take.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SpokenChoice {
    /// Milliseconds from the start of the take.
    pub at: u64,
    pub variable: String,
    pub value: Option<Value>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StoredUtterance {
    /// It is 0 until the utterance is stored.
    #[serde(skip)]
    pub key: UtteranceKey,
    pub start: u64,
    pub end: u64,
    /// Each word with the time at which it starts.
    pub words: Vec<(String, u64)>,
    pub model: String,
    pub corrected: Option<String>,
}

impl StoredUtterance {
    pub fn as_corrected(&self) -> String {
        self.corrected.clone().unwrap_or_else(|| self.text())
    }

    pub fn text(&self) -> String {
        self.words.iter().map(|(word, _)| word.as_str()).collect::<Vec<_>>().join(" ")
    }
}

const SELECT: &str = "SELECT key, person, item, began, millis, source, choices, review FROM takes";

fn read(row: &Row) -> rusqlite::Result<Take> {
    let (key, person, item, began, millis, source, Json(choices), review) = row.try_into()?;
    Ok(Take { key, person, item, began, millis, source, choices, review })
}

impl Store {
    pub fn add_take(
        &self,
        person: &str,
        item: ItemKey,
        began: u64,
        source: Option<&str>,
        review: bool,
    ) -> Result<TakeKey> {
        let sql = "INSERT INTO take_rows (person, item, began, source, review, batch) VALUES (?, ?, ?, ?, ?, ?)";
        self.insert(sql, (self.key_of_name(person)?, item, began, source, review, self.batch()))
    }

    /// Gives the batch that a new label belongs to, which for one spoken in an imported recording is the recording's.
    pub(super) fn batch_of_take(&self, take: Option<TakeKey>) -> Result<BatchKey> {
        let Some(take) = take.filter(|_| self.batch() == BatchKey::NONE) else { return Ok(self.batch()) };
        self.scalar("SELECT coalesce(max(batch), 0) FROM take_rows WHERE key = ?", [take])
    }

    /// Gives the time at which a take began, even if it is hidden.
    pub fn take_began(&self, take: TakeKey) -> Result<Option<u64>> {
        self.first("SELECT began FROM take_rows WHERE key = ?", [take], |row| row.get(0))
    }

    pub fn shown_takes(&self) -> Result<Vec<i64>> {
        self.column("SELECT key FROM takes ORDER BY key", ())
    }

    pub fn take(&self, key: TakeKey) -> Result<Option<Take>> {
        self.first(&format!("{SELECT} WHERE key = ?"), [key], read)
    }

    /// Gives a person's takes of an item, oldest first.
    pub fn takes(&self, person: &str, item: ItemKey) -> Result<Vec<Take>> {
        self.all(&format!("{SELECT} WHERE item = ? AND person = ? ORDER BY began, key"), (item, person), read)
    }

    pub fn unfinished_takes(&self) -> Result<Vec<Take>> {
        self.all(&format!("{SELECT} WHERE millis IS NULL ORDER BY key"), (), read)
    }

    /// Gives each person and item with a recording.
    pub fn recorded(&self) -> Result<Vec<(String, ItemKey)>> {
        self.all("SELECT person, item FROM takes GROUP BY item, person ORDER BY item, person", (), |row| row.try_into())
    }

    pub fn save_choices(&self, take: TakeKey, choices: &[SpokenChoice]) -> Result<()> {
        self.execute("UPDATE take_rows SET choices = ? WHERE key = ?", (Json(choices), take))
    }

    pub fn finish_take(&self, take: TakeKey, millis: u64) -> Result<()> {
        self.execute("UPDATE take_rows SET millis = ? WHERE key = ?", (millis, take))
    }

    pub fn drop_take(&self, take: TakeKey) -> Result<()> {
        self.execute("DELETE FROM take_rows WHERE key = ?", [take])
    }

    pub fn add_utterance(&self, take: TakeKey, utterance: &StoredUtterance) -> Result<()> {
        let StoredUtterance { start, end, words, model, .. } = utterance;
        let sql = "INSERT INTO utterances (take, start, end, words, model) VALUES (?, ?, ?, ?, ?)";
        self.execute(sql, (take, start, end, Json(words), model))?;
        self.add_spoken_trace(take)
    }

    pub fn utterances(&self, take: TakeKey) -> Result<Vec<StoredUtterance>> {
        let sql = "SELECT key, start, end, words, model, corrected FROM utterances WHERE take = ? ORDER BY key";
        self.all(sql, [take], |row| {
            let (key, start, end, Json(words), model, corrected) = row.try_into()?;
            Ok(StoredUtterance { key, start, end, words, model, corrected })
        })
    }

    pub fn correct_utterance(&self, key: UtteranceKey, corrected: Option<&str>) -> Result<()> {
        self.execute("UPDATE utterances SET corrected = ? WHERE key = ?", (corrected, key))
    }
}
