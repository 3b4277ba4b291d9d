//! The record of each run: what it depended on, and how it ended.

use moot_base::Result;
use moot_core::{codebook::Codebook, keys::CoderKey, keys::RunKey, settings::Settings};
use rusqlite::Row;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Store;
use super::columns::{EnumName, Json, json};

/// All that a run depended on.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RunManifest {
    pub moot: String,
    pub ollama: Option<String>,
    /// The prompt version of the sample's latest votes.
    pub prompt_version: u32,
    /// Whether some of the sample's votes were cast under an earlier version.
    #[serde(default)]
    pub mixes_prompts: bool,
    pub members: Vec<MemberRecord>,
    pub codebook: Codebook,
    pub settings: Settings,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct MemberRecord {
    pub name: String,
    pub family: Option<String>,
    /// This and the fields below are `None` for a member whose votes were imported.
    pub digest: Option<String>,
    pub context: Option<usize>,
    #[ts(type = "Record<string, unknown> | null")]
    pub sampling: Option<serde_json::Value>,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct Run {
    #[serde(skip)]
    pub key: RunKey,
    #[serde(skip)]
    pub setup_hash: String,
    pub members: Vec<MemberRecord>,
    pub status: RunStatus,
    pub error: Option<String>,
    /// The number of items that it has been through.
    pub decided: u64,
    /// The start, in milliseconds since 1970.
    pub started: u64,
    pub ended: Option<u64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum RunStatus {
    /// A run whose process was killed keeps this status too.
    Running,
    Paused,
    Failed,
    Finished,
}

#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RunPurpose {
    Labels,
    Traces,
    /// A run of the supervisor.
    Rulings,
}

const SELECT: &str = "SELECT key, basis, manifest -> 'members', status, error, decided, started, ended FROM runs";

const SHOWN: &str = "key NOT IN (SELECT run FROM batches WHERE run NOT NULL AND hidden_by NOT NULL)";

fn read(row: &Row) -> rusqlite::Result<Run> {
    let (key, setup_hash, Json(members), EnumName(status), error, decided, started, ended) = row.try_into()?;
    Ok(Run { key, setup_hash, members, status, error, decided, started, ended })
}

impl Store {
    pub fn begin_run(&self, purpose: RunPurpose, setup_hash: &str, manifest: &RunManifest) -> Result<RunKey> {
        let sql = "INSERT INTO runs (purpose, basis, manifest, status, started) VALUES (?, ?, ?, ?, ?)";
        self.insert(sql, (EnumName(purpose), setup_hash, Json(manifest), EnumName(RunStatus::Running), self.now()))
    }

    pub fn count_decided(&self, run: RunKey, items: usize) -> Result<()> {
        self.execute("UPDATE runs SET decided = decided + ? WHERE key = ?", (items, run))
    }

    pub fn end_run(&self, run: RunKey, status: RunStatus, error: Option<&str>) -> Result<()> {
        let sql = "UPDATE runs SET status = ?, error = ?, ended = ? WHERE key = ?";
        self.execute(sql, (EnumName(status), error, self.now(), run))
    }

    pub fn last_run(&self, purpose: RunPurpose) -> Result<Option<Run>> {
        self.first(
            &format!("{SELECT} WHERE purpose = ? AND {SHOWN} ORDER BY key DESC LIMIT 1"),
            [EnumName(purpose)],
            read,
        )
    }

    /// Tells whether the last run broke down. What failed in it was more likely the server's fault than the text's.
    pub fn last_run_failed(&self, purpose: RunPurpose) -> Result<bool> {
        Ok(self.last_run(purpose)?.is_some_and(|run| run.status == RunStatus::Failed))
    }

    /// Gives the latest runs that decided anything, the latest first, each with its jury's hash.
    pub fn deciding_manifests(&self) -> Result<Vec<(String, RunManifest)>> {
        let sql = "SELECT basis, manifest FROM runs_today WHERE decided > 0 ORDER BY key DESC LIMIT 100";
        self.all(sql, (), |row| Ok((row.get(0)?, json(row, 1)?)))
    }

    pub fn add_seats(&self, run: RunKey, members: &[CoderKey]) -> Result<()> {
        self.execute("INSERT INTO seats SELECT ?, key, value FROM json_each(?)", (run, Json(members)))
    }

    /// Gives the members of a run of the codebook jury, in order.
    pub fn seats(&self, run: RunKey) -> Result<Vec<CoderKey>> {
        self.column("SELECT stands_for FROM seats JOIN coder_rows ON key = coder WHERE run = ? ORDER BY seat", [run])
    }

    /// Lets `change` take names out of every run's record, for an erasure.
    pub fn rewrite_manifests(&self, change: impl Fn(&mut Settings)) -> Result<()> {
        for (run, manifest) in self.all("SELECT key, manifest FROM runs", (), |row| Ok((row.get(0)?, json(row, 1)?)))? {
            let mut manifest: RunManifest = manifest;
            for (member, coder) in manifest.members.iter_mut().zip(self.seats(run)?) {
                member.name = self.name_of(coder)?;
            }
            change(&mut manifest.settings);
            self.execute("UPDATE runs SET manifest = ?, error = NULL WHERE key = ?", (Json(manifest), run))?;
        }
        Ok(())
    }
}
