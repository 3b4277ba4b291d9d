use moot_core::{jury::rules::Stage, value::Value};
use rusqlite::{Row, params};

use super::columns::{Json, Word};
use super::{Key, Pending, Store};
use crate::Result;

/// One jury's decisions on one meaning of one variable.
#[derive(Debug, Clone, Copy)]
pub struct Scope<'a> {
    pub basis: &'a str,
    pub variable: &'a str,
    pub meaning: &'a str,
}

#[derive(Debug, Clone, PartialEq)]
pub struct DecisionRow {
    pub item: Key,
    pub value: Option<Value>,
    pub stage: Stage,
    pub flipped: bool,
    pub failed_votes: usize,
}

#[derive(Debug, Default)]
pub struct DecisionFilter<'a> {
    pub stage: Option<Stage>,
    /// The value, or for a list one of its values.
    pub value: Option<&'a Value>,
    pub flipped: bool,
    pub failed: bool,
    pub search: &'a str,
    pub among: Option<&'a [Key]>,
}

const SELECT: &str = "SELECT item, value, stage, flipped, failed_votes";
const IN_SCOPE: &str = "FROM decisions d WHERE basis = ?1 AND variable = ?2 AND meaning = ?3";
const FILTERED: &str = "AND (?4 IS NULL OR stage = ?4)
    AND (?5 IS NULL OR d.value = ?5 OR EXISTS (SELECT 1 FROM json_each(d.value) one WHERE one.value = ?5 ->> '$'))
    AND flipped >= ?6 AND failed_votes >= ?7
    AND (?8 = '' OR (SELECT id = ?8 OR holds_words(text, ?9) FROM items WHERE key = item))
    AND (?10 IS NULL OR item IN (SELECT value FROM json_each(?10)))";

fn read(row: &Row) -> rusqlite::Result<DecisionRow> {
    let (item, Json(value), Word(stage), flipped, failed_votes) = row.try_into()?;
    Ok(DecisionRow { item, value, stage, flipped, failed_votes })
}

impl Store {
    pub fn put_decision(&self, Scope { basis, variable, meaning }: Scope, decision: &DecisionRow) -> Result<()> {
        let DecisionRow { item, value, stage, flipped, failed_votes } = decision;
        let sql = "REPLACE INTO decisions (basis, variable, meaning, item, value, stage, flipped, failed_votes)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
        self.execute(sql, (basis, variable, meaning, item, Json(value), Word(stage), flipped, failed_votes)).map(drop)
    }

    /// Takes back the decisions for which an import has brought a member's vote, and counts them.
    pub fn reopen_decisions(&self, import: Pending, basis: &str, members: &[Key]) -> Result<usize> {
        let sql = "DELETE FROM decisions AS d WHERE basis = ? AND EXISTS (SELECT 1 FROM judgement_rows j
            WHERE j.item = d.item AND j.variable = d.variable AND j.meaning = d.meaning AND blind AND import = ?
            AND coder IN (SELECT value FROM json_each(?)))";
        self.execute(sql, (basis, import.0, Json(members)))
    }

    pub fn decision(&self, Scope { basis, variable, meaning }: Scope, item: Key) -> Result<Option<DecisionRow>> {
        self.first(&format!("{SELECT} {IN_SCOPE} AND item = ?4"), (basis, variable, meaning, item), read)
    }

    /// How many decisions pass the filter, and up to `limit` of them that follow the item `after`.
    pub fn decisions(
        &self,
        scope: Scope,
        filter: &DecisionFilter,
        after: Key,
        limit: usize,
    ) -> Result<(u64, Vec<DecisionRow>)> {
        let DecisionFilter { stage, value, flipped, failed, search, among } = filter;
        let all = params![
            scope.basis,
            scope.variable,
            scope.meaning,
            Word(stage),
            Json(value),
            flipped,
            failed,
            search,
            search.to_lowercase(),
            Json(among),
            after,
            limit
        ];
        let count = self.scalar(&format!("SELECT count(*) {IN_SCOPE} {FILTERED}"), &all[..10])?;
        Ok((
            count,
            self.all(&format!("{SELECT} {IN_SCOPE} {FILTERED} AND item > ?11 ORDER BY item LIMIT ?12"), all, read)?,
        ))
    }

    /// The key and id of each drawn item that was given a label at this stage.
    pub fn sample_items_at(
        &self,
        Scope { basis, variable, meaning }: Scope,
        stage: Stage,
    ) -> Result<Vec<(Key, String)>> {
        let sql = format!(
            "SELECT item, (SELECT id FROM item_rows WHERE key = item) {IN_SCOPE}
            AND stage = ?4 AND value NOT NULL AND item IN (SELECT item FROM sample)"
        );
        self.all(&sql, (basis, variable, meaning, Word(stage)), |row| row.try_into())
    }

    pub fn decided_sample_items(&self, Scope { basis, variable, meaning }: Scope) -> Result<usize> {
        self.scalar(
            &format!("SELECT count(*) {IN_SCOPE} AND item IN (SELECT item FROM sample)"),
            (basis, variable, meaning),
        )
    }
}
