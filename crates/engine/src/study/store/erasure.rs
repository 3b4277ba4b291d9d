//! Deleting recordings, items and coders, with every copy of them in the database.

use moot_base::{Error, Result};
use moot_core::keys::{CoderKey, ImportKey, ItemKey, TakeKey};

use super::Store;
use super::columns::Json;

/// Keeps an answer's cost and its number of turns, which the report counts.
const BLANK_ANSWERS: &str = "UPDATE answers SET request = '', usable = 0, trace = NULL, schema = '{}', reply = '',
    thinking = '', tokens = '[]',
    turns = (SELECT json_group_array(json_object('role', value ->> 'role', 'content', '')) FROM json_each(turns))";
const CHOSEN: &str = "(SELECT value FROM json_each(?1))";

impl Store {
    /// Runs an erasure, and then rewrites the database so that no page of it or of its log has a copy.
    pub fn erasing<T>(&self, is_preview: bool, erase: impl FnOnce() -> Result<T>) -> Result<T> {
        // This covers most copies even if the rewriting is interrupted.
        self.db.pragma_update(None, "secure_delete", true)?;
        let erased = self.without_foreign_keys(erase)?;
        if !is_preview {
            self.db.execute_batch("VACUUM")?;
            if self.scalar("PRAGMA wal_checkpoint(TRUNCATE)", ())? {
                let message = "another program is reading the study, so its log may still hold the words";
                return Err(Error::new(message, "When it has finished, erase again."));
            }
        }
        Ok(erased)
    }

    /// Gives every row that ever had this id, or is a paragraph of a text that had it, removed ones included.
    pub fn items_ever_named(&self, id: &str) -> Result<Vec<ItemKey>> {
        let sql = "SELECT key FROM item_rows WHERE id = ?1 AND id != ''
            UNION SELECT key FROM item_rows WHERE id > ?1 || '#' AND id < ?1 || '$' AND metadata ->> 'split_from' = ?1";
        self.column(sql, [id])
    }

    /// Visits every row's key and metadata, removed ones included.
    pub fn each_metadata_ever(&self, mut visit: impl FnMut(ItemKey, super::Metadata)) -> Result<()> {
        self.each("SELECT key, metadata FROM item_rows", (), |row| {
            visit(row.get(0)?, super::columns::json(row, 1)?);
            Ok(())
        })
    }

    /// Gives every key that goes by this name, removed ones included.
    pub fn coders_ever_named(&self, name: &str) -> Result<Vec<CoderKey>> {
        let same = self.all_names()?.into_iter().filter(|(_, own)| moot_core::codebook::same_name(own, name));
        Ok(same.map(|(key, _)| key).collect())
    }

    /// Gives every name that these keys have had.
    pub fn names_ever(&self, coders: &[CoderKey]) -> Result<Vec<String>> {
        let sql = format!(
            "SELECT name FROM coder_rows WHERE key IN {CHOSEN} UNION SELECT first_name FROM coder_rows WHERE key IN {CHOSEN}
             UNION SELECT name FROM other_names WHERE coder IN {CHOSEN}"
        );
        self.column(&sql, [Json(coders)])
    }

    /// Gives the takes of these people on these items, hidden ones included. `None` stands for all.
    pub fn takes_ever(
        &self,
        people: Option<&[CoderKey]>,
        items: Option<&[ItemKey]>,
    ) -> Result<Vec<(TakeKey, ItemKey)>> {
        let sql = format!(
            "SELECT key, item FROM take_rows WHERE (?1 IS NULL OR person IN {CHOSEN})
                 AND (?2 IS NULL OR item IN (SELECT value FROM json_each(?2)))"
        );
        self.all(&sql, (Json(people), Json(items)), |row| row.try_into())
    }

    fn for_chosen(&self, chosen: &impl serde::Serialize, statements: &str) -> Result<()> {
        let mut statements = statements.split(';').filter(|sql| !sql.trim().is_empty());
        statements.try_for_each(|sql| self.execute(&sql.replace("CHOSEN", CHOSEN), [Json(chosen)]))
    }

    /// Deletes takes with their words. A spoken trace goes with its last take.
    pub fn erase_takes(&self, takes: &[TakeKey]) -> Result<()> {
        self.for_chosen(
            &takes,
            "REPLACE INTO erased_takes SELECT person, item, began FROM take_rows WHERE packed AND key IN CHOSEN;
             UPDATE judgement_rows SET take = NULL WHERE take IN CHOSEN;
             UPDATE ruling_rows SET take = NULL WHERE take IN CHOSEN;
             DELETE FROM utterances WHERE take IN CHOSEN;
             DELETE FROM take_rows WHERE key IN CHOSEN",
        )?;
        let silent = "origin = 'spoken' AND ?1 NOT NULL AND NOT EXISTS (SELECT 1 FROM take_rows
            WHERE item = trace_rows.item AND person = trace_rows.coder AND NOT review)";
        self.erase_traces(&takes, silent)
    }

    /// Deletes the traces that meet a condition, their retries, and all that was said of them, which may quote them.
    fn erase_traces(&self, chosen: &impl serde::Serialize, condition: &str) -> Result<()> {
        let sql = format!(
            "WITH first AS (SELECT key FROM trace_rows WHERE {condition})
             SELECT key FROM trace_rows WHERE key IN first OR retry_of IN first"
        );
        let traces: Vec<i64> = self.column(&sql, [Json(chosen)])?;
        for table in
            ["answers", "verdicts", "rating_rows", "trace_exposure_rows", "defect_ruling_rows", "failed_retries"]
        {
            self.for_chosen(&traces, &format!("DELETE FROM {table} WHERE trace IN CHOSEN"))?;
        }
        self.for_chosen(
            &traces,
            "DELETE FROM trace_mark_rows WHERE trace IN CHOSEN OR other_trace IN CHOSEN;
             DELETE FROM trace_rows WHERE key IN CHOSEN",
        )?;
        self.execute("DELETE FROM briefings WHERE hash NOT IN (SELECT briefing FROM answers)", ())
    }

    /// Deletes all that was made from these items, and leaves their rows blank. Gives the imports that brought any of it.
    pub fn erase_items(&self, items: &[ItemKey]) -> Result<Vec<ImportKey>> {
        let sql = format!(
            "SELECT import FROM item_rows WHERE key IN {CHOSEN} UNION SELECT import FROM item_updates WHERE item IN {CHOSEN}"
        );
        let imports = self.column(&sql, [Json(items)])?;
        self.erase_traces(&items, &format!("item IN {CHOSEN}"))?;
        // Two items with one text share an answer. Before format 7, a call that gave no label was tied to no item.
        let answers = format!(
            "{BLANK_ANSWERS} WHERE (item IN CHOSEN OR item IS NULL AND trace IS NULL
                     OR key IN (SELECT answer FROM judgement_rows WHERE item IN CHOSEN))
                 AND key NOT IN (SELECT answer FROM judgement_rows WHERE answer NOT NULL AND item NOT IN CHOSEN);
             DELETE FROM remark_rows WHERE substr(request, 1, 12) IN (
                 SELECT request_subject(id, first_id) FROM item_rows, variables WHERE item_rows.key IN CHOSEN)"
        );
        self.for_chosen(&items, &answers)?;
        for table in [
            "judgement_rows",
            "decision_rows",
            "ruling_rows",
            "embeddings",
            "exposure_rows",
            "visit_rows",
            "mark_rows",
            "focus_rows",
            "trace_mark_rows",
            "revealed_votes",
            "assignment_rows",
            "other_assignments",
            "erased_takes",
            "item_updates",
            "earlier_texts",
            "sample",
        ] {
            self.for_chosen(&items, &format!("DELETE FROM {table} WHERE item IN CHOSEN"))?;
        }
        self.for_chosen(
            &items,
            "UPDATE place_rows SET item = NULL WHERE item IN CHOSEN;
             UPDATE item_rows SET id = '', namesakes = -key, metadata = '{}', text = '' WHERE key IN CHOSEN",
        )?;
        // The draw names the values of its strata.
        self.execute("DELETE FROM draw", ())?;
        // A run's error names the item that it broke down on.
        self.execute("UPDATE runs SET error = NULL", ())?;
        self.forget_deleted_keys().map(|()| imports)
    }

    /// Deletes all that these coders made, with their names and the decisions of any jury that they sat on. Gives the
    /// imports that brought any of it.
    pub fn erase_coders(&self, coders: &[CoderKey]) -> Result<Vec<ImportKey>> {
        let sql = format!(
            "SELECT import FROM use_rows WHERE coder IN {CHOSEN} UNION SELECT import FROM rating_rows WHERE rater IN {CHOSEN}
             UNION SELECT import FROM trace_rows WHERE coder IN {CHOSEN}"
        );
        let imports = self.column(&sql, [Json(coders)])?;
        self.erase_traces(&coders, &format!("coder IN {CHOSEN}"))?;
        let juries = "(SELECT basis FROM runs JOIN seats ON run = runs.key WHERE coder IN CHOSEN)";
        let requests = format!("(SELECT request FROM decision_rows WHERE basis IN {juries})");
        let statements = format!(
            "{BLANK_ANSWERS} WHERE coder IN CHOSEN OR key IN (SELECT answer FROM judgement_rows WHERE basis IN {juries}
                 UNION ALL SELECT answer FROM ruling_rows WHERE supervisor IN CHOSEN OR request IN {requests});
             DELETE FROM judgement_rows WHERE coder IN CHOSEN OR basis IN {juries};
             DELETE FROM decision_rows WHERE replace(basis, ' replayed', '') IN {juries};
             DELETE FROM corpus_runs WHERE basis IN {juries};
             UPDATE coder_rows SET name = 'erased coder ' || key, first_name = '', packed = NULL WHERE key IN CHOSEN;
             UPDATE other_names SET name = 'erased coder ' || coder WHERE coder IN CHOSEN"
        );
        self.for_chosen(&coders, &statements)?;
        let by_person = ["exposure_rows", "visit_rows", "place_rows", "mark_rows", "focus_rows", "visitor_rows"];
        let on_traces = ["trace_exposure_rows", "defect_ruling_rows", "trace_mark_rows", "erased_takes"];
        let by_coder =
            ["use_rows", "revealed_votes", "assignment_rows", "other_assignments"].map(|table| (table, "coder"));
        let others = [("ruling_rows", "supervisor"), ("remark_rows", "supervisor"), ("rating_rows", "rater")];
        let by_person = by_person.into_iter().chain(on_traces).map(|table| (table, "person"));
        for (table, column) in by_person.chain(by_coder).chain(others) {
            self.for_chosen(&coders, &format!("DELETE FROM {table} WHERE {column} IN CHOSEN"))?;
        }
        self.forget_deleted_keys().map(|()| imports)
    }

    /// SQLite gives the highest keys out again once their rows are deleted, so nothing may still refer to them.
    fn forget_deleted_keys(&self) -> Result<()> {
        let lowered = "last_judgement = min(last_judgement, (SELECT coalesce(max(key), 0) FROM judgement_rows)),
            last_ruling = min(last_ruling, (SELECT coalesce(max(key), 0) FROM ruling_rows))";
        Ok(self.db.execute_batch(&format!(
            "UPDATE actions SET {lowered}; UPDATE earlier_texts SET {lowered};
             UPDATE judgement_rows SET supersedes = NULL
                 WHERE supersedes NOT NULL AND supersedes NOT IN (SELECT key FROM judgement_rows)"
        ))?)
    }

    pub fn forget_file_name(&self, import: ImportKey) -> Result<()> {
        self.execute("UPDATE imports SET file = 'a file' WHERE key = ? AND key > 0", [import])
    }
}
