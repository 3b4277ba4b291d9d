//! Batches: work that is hidden or shown together, such as a run or a pack.

use moot_base::Result;
use moot_core::keys::{ActionKey, BatchKey, ImportKey, RunKey};

use super::Store;

/// A run of the codebook jury on the sample, or on the other items.
#[derive(Debug, Clone)]
pub struct JuryBatch {
    pub key: BatchKey,
    pub run: RunKey,
    pub setup_hash: String,
    pub corpus: bool,
    pub finished: bool,
    pub adopted: bool,
    /// The number of items that its run has been through.
    pub decided: u64,
}

impl Store {
    /// Begins a batch. All that this connection stores from now on belongs to it.
    pub fn begin_batch(&self, run: Option<RunKey>, corpus: bool) -> Result<BatchKey> {
        self.join_batch(self.insert("INSERT INTO batches (run, corpus) VALUES (?, ?)", (run, corpus))?);
        Ok(self.batch())
    }

    pub fn batch(&self) -> BatchKey {
        self.batch.get()
    }

    pub fn join_batch(&self, batch: BatchKey) {
        self.batch.set(batch);
    }

    pub fn finish_batch(&self) -> Result<()> {
        self.execute("UPDATE batches SET finished = 1 WHERE key = ?", [self.batch()])
    }

    /// Gives the jury's batches that are not hidden, oldest first.
    pub fn jury_batches(&self) -> Result<Vec<JuryBatch>> {
        let sql = "SELECT b.key, run, basis, corpus, finished, adopted, decided
            FROM shown_batches b JOIN runs ON runs.key = run ORDER BY b.key";
        self.all(sql, (), |row| {
            let (key, run, setup_hash, corpus, finished, adopted, decided) = row.try_into()?;
            Ok(JuryBatch { key, run, setup_hash, corpus, finished, adopted, decided })
        })
    }

    pub fn hidden_batches(&self) -> Result<Vec<BatchKey>> {
        self.column("SELECT key FROM batches WHERE hidden_by NOT NULL", ())
    }

    pub fn last_batch(&self) -> Result<BatchKey> {
        self.scalar("SELECT max(key) FROM batches", ())
    }

    pub fn hide_batch(&self, batch: BatchKey, by: ActionKey) -> Result<()> {
        self.execute("UPDATE batches SET hidden_by = ? WHERE key = ?", (by, batch))
    }

    /// Hides the later runs, or with an import only those whose jury has one of its coders.
    pub fn hide_runs_after(&self, batch: BatchKey, import: Option<ImportKey>, by: ActionKey) -> Result<()> {
        let sql = "UPDATE batches SET hidden_by = ?1 WHERE key > ?2 AND run NOT NULL AND hidden_by IS NULL
            AND (?3 IS NULL OR run IN (SELECT run FROM seats JOIN coder_rows ON key = coder WHERE stands_for IN (
                SELECT stands_for FROM use_rows u JOIN coder_rows ON key = coder WHERE u.import = ?3)))";
        self.execute(sql, (by, batch, import))
    }

    pub fn show_batches(&self, hidden_by: ActionKey) -> Result<()> {
        self.execute("UPDATE batches SET hidden_by = NULL WHERE hidden_by = ?", [hidden_by])
    }

    pub fn set_adopted(&self, batch: BatchKey, adopted: bool) -> Result<()> {
        self.execute("UPDATE batches SET adopted = ? WHERE key = ?", (adopted, batch))
    }
}
