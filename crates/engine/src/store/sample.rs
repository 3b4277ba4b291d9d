use serde::{Deserialize, Serialize};

use super::columns::Json;
use super::{Key, Store};
use crate::Result;

#[derive(Debug, Default)]
pub struct Draw {
    /// A hash of the settings and the imports that it was drawn from.
    pub basis: String,
    pub strata: Vec<Stratum>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Stratum {
    /// The import, for items that came after labelling had begun.
    pub late_import: Option<Key>,
    /// The value in the column that the sample is stratified by.
    pub value: String,
    pub items: usize,
    pub drawn: usize,
}

impl Stratum {
    pub fn chance(&self) -> f64 {
        self.drawn as f64 / self.items as f64
    }
}

impl Draw {
    pub fn size(&self) -> usize {
        self.strata.iter().map(|stratum| stratum.drawn).sum()
    }
}

impl Store {
    pub fn draw(&self) -> Result<Draw> {
        let draw = self.first("SELECT basis, strata FROM draw", (), |row| row.try_into())?;
        Ok(draw.map(|(basis, Json(strata))| Draw { basis, strata }).unwrap_or_default())
    }

    pub fn save_draw(&self, draw: &Draw, drawn: &[(Key, f64)]) -> Result<()> {
        self.write(|| {
            self.db.execute_batch("DELETE FROM draw; DELETE FROM sample")?;
            self.execute("INSERT INTO draw (basis, strata) VALUES (?, ?)", (&draw.basis, Json(&draw.strata)))?;
            drawn
                .iter()
                .try_for_each(|&row| self.execute("INSERT INTO sample (item, chance) VALUES (?, ?)", row).map(drop))
        })
    }

    /// The drawn items, each with its chance of being drawn.
    pub fn sample(&self) -> Result<Vec<(Key, f64)>> {
        self.all("SELECT item, chance FROM sample ORDER BY item", (), |row| row.try_into())
    }
}
