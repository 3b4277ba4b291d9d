//! What people have seen of others' labels.

use moot_base::Result;
use moot_core::keys::{DefinitionKey, ItemKey};

use super::columns::Json;
use super::{PendingImport, Store};

impl Store {
    pub fn record_exposure(&self, person: &str, items: &[ItemKey], opened: bool) -> Result<()> {
        if items.is_empty() {
            return Ok(());
        }
        self.write(|| items.iter().try_for_each(|&item| self.expose(person, item, opened)))
    }

    pub fn expose(&self, person: &str, item: ItemKey, opened: bool) -> Result<()> {
        let sql = "INSERT INTO exposure_rows (person, item, opened, at) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING";
        self.execute(sql, (self.key_of_name(person)?, item, opened, self.now()))
    }

    /// Counts the sample items that someone opened while they had labels under an earlier wording of a variable alone.
    /// Each of the variable's definitions is given with whether it reads as today's does.
    pub fn development_items(&self, definitions: &[(DefinitionKey, bool)]) -> Result<usize> {
        let sql = "SELECT count(DISTINCT item) FROM exposure_rows e WHERE opened AND item IN (SELECT item FROM sample)
            AND (SELECT max(d.value ->> 1) FROM judgements j CROSS JOIN json_each(?) d ON d.value ->> 0 = definition
                WHERE j.item = e.item AND j.at <= e.at) = 0";
        self.scalar(sql, [Json(definitions)])
    }

    /// Gives each person to whom an import gives blind labels of items whose labels they have seen, with how many.
    pub fn exposed_in(&self, import: PendingImport) -> Result<Vec<(String, u64)>> {
        let sql = "SELECT name, count(DISTINCT e.item) FROM exposures e CROSS JOIN judgement_rows j ON j.item = e.item
            JOIN coder_rows c ON c.key = coder WHERE j.import = ? AND blind AND kind = 'human' AND name = person GROUP BY name";
        self.all(sql, [import.0], |row| row.try_into())
    }

    pub fn first_exposure(&self, person: &str, item: ItemKey) -> Result<Option<u64>> {
        self.scalar("SELECT min(at) FROM exposures WHERE person = ? AND item = ?", (person, item))
    }

    /// Gives the sample items on which a person has not been shown others' labels.
    pub fn unseen_sample_items(&self, person: &str) -> Result<Vec<ItemKey>> {
        let sql = "SELECT item FROM sample WHERE item NOT IN (SELECT item FROM exposures WHERE person = ?)";
        self.column(sql, [person])
    }
}
