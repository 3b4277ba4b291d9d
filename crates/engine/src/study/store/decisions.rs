//! The jury's decisions, and searching them.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use moot_base::Result;
use moot_core::keys::{BatchKey, CoderKey, DefinitionKey, ItemKey, VariableKey};
use moot_core::lineage::{Carried, Holds};
use moot_core::{jury::rules::Stage, value::Value};
use serde::{Deserialize, Serialize};

use super::columns::{EnumName, Json};
use super::{PendingImport, Store};

/// One jury's current decisions on one variable.
#[derive(Debug, Clone, Copy)]
pub struct DecisionScope<'a> {
    pub setup_hash: &'a str,
    pub variable: VariableKey,
    /// The definition that a new decision is made under.
    pub definition: DefinitionKey,
    pub choice: &'a DecisionChoice,
}

/// Chooses among the rows that runs have stored for an item.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DecisionChoice {
    /// The definitions under which a jury's work still holds.
    pub carried: HashMap<DefinitionKey, Carried>,
    pub hidden: HashSet<BatchKey>,
    /// The runs that have not finished. Their rows count only where there is no other.
    pub unfinished: HashSet<BatchKey>,
}

impl DecisionChoice {
    /// The row with the highest rank is current, and one with none does not count.
    pub(super) fn rank(&self, batch: BatchKey, definition: DefinitionKey) -> Option<i64> {
        let counts = self.carried.contains_key(&definition) && !self.hidden.contains(&batch);
        counts.then(|| i64::from(!self.unfinished.contains(&batch)) << 62 | batch.0 << 31 | definition.0)
    }
}

impl<'a> DecisionScope<'a> {
    /// Gives the parameters ?1, ?2 and ?3 of a query.
    pub(super) fn params(self) -> (&'a str, VariableKey, Json<&'a DecisionChoice>) {
        (self.setup_hash, self.variable, Json(self.choice))
    }

    /// Gives the same parameters, and one more as ?4.
    pub(super) fn and<T>(self, more: T) -> (&'a str, VariableKey, Json<&'a DecisionChoice>, T) {
        (self.setup_hash, self.variable, Json(self.choice), more)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct DecisionRow {
    pub item: ItemKey,
    pub value: Option<Value>,
    pub stage: Stage,
    pub flipped: bool,
    pub failed_votes: usize,
    /// The apprentice's confidence, where it gave the label.
    pub confidence: Option<f64>,
    /// The id of what the supervisor is asked, where there is no majority.
    pub request: Option<String>,
    /// Whether it was made under an earlier wording of the variable.
    pub is_stale: bool,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct DecisionFilter<'a> {
    pub stage: Option<Stage>,
    /// The value, or for a list one of its values.
    pub value: Option<&'a Value>,
    pub flipped: bool,
    pub failed: bool,
    pub search: &'a str,
    pub among: Option<&'a [ItemKey]>,
}

pub(super) const OF_JURY: &str = "d.basis = ?1 AND d.variable = ?2";
const IS_ITEM: &str = "d.item NOT IN (SELECT item FROM removed_items) AND d.item NOT IN (SELECT item FROM problems)";
/// The supervisor's value for the row `d`, in today's spelling.
pub(super) const RULED_VALUE: &str =
    "(SELECT value_now(?3, coalesce(r.definition, d.definition), r.value) FROM rulings r
    WHERE r.request = d.request AND +r.item = d.item ORDER BY r.key DESC LIMIT 1)";

/// Gives the condition that the row `d` is current. It is slower than most, so it should come last.
pub(super) fn is_current() -> String {
    format!(
        "{IS_ITEM} AND decision_rank(?3, d.batch, d.definition) NOT NULL
         AND (NOT d.has_others OR NOT EXISTS (SELECT 1 FROM decision_rows o
             WHERE (o.basis, o.variable, o.item) = (?1, ?2, d.item)
                 AND decision_rank(?3, o.batch, o.definition) > decision_rank(?3, d.batch, d.definition)))
         AND (d.value IS NULL OR value_now(?3, d.definition, d.value) NOT NULL)"
    )
}

impl Store {
    pub fn put_decision(&self, scope: DecisionScope, decision: &DecisionRow) -> Result<()> {
        let DecisionRow { item, value, stage, flipped, failed_votes, confidence, request, .. } = decision;
        let DecisionScope { setup_hash, variable, definition, .. } = scope;
        let sql = "UPDATE decision_rows SET has_others = 1 WHERE basis = ? AND variable = ? AND item = ?";
        let (has_others, batch) = (self.count_changed(sql, (setup_hash, variable, item))? > 0, self.batch.get());
        let (value, stage) = (Json(value), EnumName(stage));
        self.execute(
            "REPLACE INTO decision_rows VALUES (?,?,?,?,?,?,?,?,?,?,?,?)",
            (
                setup_hash,
                variable,
                item,
                batch,
                definition,
                has_others,
                value,
                stage,
                flipped,
                failed_votes,
                confidence,
                request,
            ),
        )
    }

    pub fn name_request(&self, scope: DecisionScope, item: ItemKey, request: &str) -> Result<()> {
        let sql =
            format!("UPDATE decision_rows AS d SET request = ?5 WHERE {OF_JURY} AND item = ?4 AND {}", is_current());
        self.execute(&sql, (scope.setup_hash, scope.variable, Json(scope.choice), item, request))
    }

    /// Counts the decisions for which an import has brought a member's vote.
    pub fn decisions_voted_on(
        &self,
        scope: DecisionScope,
        import: PendingImport,
        members: &[CoderKey],
    ) -> Result<usize> {
        let sql = format!(
            "SELECT count(*) FROM decision_rows d WHERE {OF_JURY} AND EXISTS (SELECT 1 FROM judgement_rows j
                 WHERE j.item = d.item AND j.definition = ?4 AND blind AND import = ?5
                     AND coder IN (SELECT value FROM json_each(?6))) AND {}",
            is_current()
        );
        self.scalar(
            &sql,
            (scope.setup_hash, scope.variable, Json(scope.choice), scope.definition, import.0, Json(members)),
        )
    }

    /// Gives an item's current decision, with its value in today's spelling.
    pub fn decision(&self, scope: DecisionScope, item: ItemKey) -> Result<Option<DecisionRow>> {
        Ok(self.decision_from(scope, item, |_| true)?.map(|(_, decision)| decision))
    }

    /// Works like `decision` on the rows of some batches, and gives the row's definition too.
    pub(super) fn decision_from(
        &self,
        scope: DecisionScope,
        item: ItemKey,
        is_wanted: impl Fn(BatchKey) -> bool,
    ) -> Result<Option<(DefinitionKey, DecisionRow)>> {
        let sql = "SELECT batch, definition, value, stage, flipped, failed_votes, confidence, request
            FROM decision_rows WHERE basis = ? AND variable = ? AND item = ?";
        let rows = self.all(sql, (scope.setup_hash, scope.variable, item), |row| {
            let (batch, definition, Json(value), EnumName(stage), flipped, failed_votes, confidence, request) =
                row.try_into()?;
            let rank = scope.choice.rank(batch, definition).filter(|_| is_wanted(batch));
            let row = DecisionRow { item, value, stage, flipped, failed_votes, confidence, request, is_stale: false };
            Ok(rank.map(|rank| (rank, definition, row)))
        })?;
        Ok(rows.into_iter().flatten().max_by_key(|(rank, ..)| *rank).and_then(|(_, definition, row)| {
            let carried = &scope.choice.carried[&definition];
            let value = row.value.map_or(Some(None), |given| carried.value(given).map(Some))?;
            Some((definition, DecisionRow { value, is_stale: carried.holds < Holds::Everything, ..row }))
        }))
    }

    /// Gives the same decision with the supervisor's value in place of the jury's, where one has ruled.
    pub fn ruled_decision(&self, scope: DecisionScope, item: ItemKey) -> Result<Option<DecisionRow>> {
        let Some((made, mut row)) = self.decision_from(scope, item, |_| true)? else { return Ok(None) };
        let last =
            row.request.as_ref().map(|request| self.rulings(item, request)).transpose()?.unwrap_or_default().pop();
        let ruled =
            last.and_then(|it| scope.choice.carried.get(&it.definition.unwrap_or(made))?.value(it.ballot?.value));
        row.value = ruled.or(row.value);
        Ok(Some(row))
    }

    /// Gives up to `limit` of these items whose decisions pass the filter, in order.
    pub fn decided_items(
        &self,
        scope: DecisionScope,
        filter: &DecisionFilter,
        keys: RangeInclusive<ItemKey>,
        limit: usize,
    ) -> Result<Vec<ItemKey>> {
        let DecisionFilter { stage, value, flipped, failed, search, among } = filter;
        let (setup, variable, choice) = scope.params();
        let (stage, value, among, limit) = (EnumName(stage), Json(value), Json(among), limit.min(i64::MAX as usize));
        let shown = format!("coalesce(iif(request NOT NULL, {RULED_VALUE}), value_now(?3, definition, d.value))");
        let sql = format!(
            "SELECT item FROM decision_rows d WHERE {OF_JURY} AND item BETWEEN ?10 AND ?11
                 AND (?4 IS NULL OR stage = ?4) AND flipped >= ?6 AND failed_votes >= ?7
                 AND (?9 IS NULL OR item IN (SELECT value FROM json_each(?9)))
                 AND (?5 IS NULL OR iif(d.value GLOB '[[]*' OR ?5 GLOB '[[]*',
                     {shown} = ?5 OR EXISTS (SELECT 1 FROM json_each({shown}) one WHERE one.value = ?5 ->> '$'),
                     {shown} = ?5))
                 AND (?8 = '' OR (SELECT id = ?8 OR holds_words(text, ?8) FROM item_rows WHERE key = item))
                 AND {} ORDER BY item LIMIT ?12",
            is_current()
        );
        let (first, last) = keys.into_inner();
        self.column(&sql, (setup, variable, choice, stage, value, flipped, failed, search, among, first, last, limit))
    }

    /// Tells whether more than `count` rows are stored, whether or not they are current.
    pub fn has_more_decisions_than(&self, scope: DecisionScope, count: usize) -> Result<bool> {
        let sql = format!("SELECT EXISTS (SELECT 1 FROM decision_rows d WHERE {OF_JURY} LIMIT 1 OFFSET ?3)");
        self.scalar(&sql, (scope.setup_hash, scope.variable, count))
    }

    pub fn has_decisions(&self, scope: DecisionScope) -> Result<bool> {
        let sql = format!("SELECT EXISTS (SELECT 1 FROM decision_rows d WHERE {OF_JURY} AND {})", is_current());
        self.scalar(&sql, scope.params())
    }

    /// Gives the item of each current decision, in order, with the batch that made it.
    pub fn decision_batches(&self, scope: DecisionScope) -> Result<Vec<(ItemKey, BatchKey)>> {
        let sql = format!("SELECT item, batch FROM decision_rows d WHERE {OF_JURY} AND {} ORDER BY item", is_current());
        self.all(&sql, scope.params(), |row| row.try_into())
    }

    /// Gives the key and id of each drawn item that was given a label at this stage.
    pub fn sample_items_at(&self, scope: DecisionScope, stage: Stage) -> Result<Vec<(ItemKey, String)>> {
        let sql = format!(
            "SELECT item, (SELECT id FROM item_rows WHERE key = item) FROM decision_rows d WHERE {OF_JURY}
             AND item IN (SELECT item FROM sample) AND stage = ?4 AND value NOT NULL AND {}",
            is_current()
        );
        self.all(&sql, scope.and(EnumName(stage)), |row| row.try_into())
    }

    pub fn decided_sample_items(&self, scope: DecisionScope) -> Result<usize> {
        self.count_decisions(scope, "item IN (SELECT item FROM sample) AND stage NOT IN ('early', 'apprentice')")
    }

    /// Counts the decisions that have no value, since no member had a vote.
    pub fn unlabelled(&self, scope: DecisionScope) -> Result<usize> {
        self.count_decisions(scope, "value IS NULL")
    }

    /// Counts the decisions that were made under an earlier wording of the variable: all, or those on the sample.
    pub fn stale_decisions(&self, scope: DecisionScope, only_sample: bool) -> Result<usize> {
        let among = if only_sample { "AND item IN (SELECT item FROM sample)" } else { "" };
        let stale = scope.choice.carried.iter().filter(|(_, carried)| carried.holds < Holds::Everything);
        match Vec::from_iter(stale.map(|(definition, _)| definition.to_string())).join(", ") {
            none if none.is_empty() => Ok(0),
            stale => self.count_decisions(scope, &format!("definition IN ({stale}) {among}")),
        }
    }

    fn count_decisions(&self, scope: DecisionScope, condition: &str) -> Result<usize> {
        let sql = format!("SELECT count(*) FROM decision_rows d WHERE {OF_JURY} AND {condition} AND {}", is_current());
        self.scalar(&sql, scope.params())
    }
}
