//! Scoring one coder against the reference, for a variable of any type.

use std::collections::HashMap;

use serde::Serialize;
use ts_rs::TS;

use super::{Interval, Undefined, confusion::Confusion, proportion::wilson};
use crate::codebook::{Variable, VariableType};
use crate::value::Value;

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Score {
    /// Items compared, failed votes among them.
    pub n: usize,
    pub failed: usize,
    pub accuracy: Option<f64>,
    pub accuracy_interval: Option<Interval>,
    pub kappa: Option<f64>,
    /// Why a figure above is null.
    pub undefined: Option<String>,
}

pub struct Scorer<'a> {
    variable: &'a Variable,
    /// One table, or for `multiple` a yes/no table for each category.
    tables: Vec<Confusion>,
    classes: HashMap<Value, usize>,
    n: usize,
    failed: usize,
    weights: f64,
    squared_weights: f64,
}

impl<'a> Scorer<'a> {
    pub fn new(variable: &'a Variable) -> Self {
        let tables = if variable.kind == VariableType::Multiple { variable.categories.len() } else { 1 };
        let classes = variable.categories.iter().map(|category| Value::One(category.value.clone())).zip(0..).collect();
        let tables = vec![Confusion::default(); tables];
        Self { variable, tables, classes, n: 0, failed: 0, weights: 0.0, squared_weights: 0.0 }
    }

    /// `answer` is `None` for a failed vote, and `weight` is one over the item's chance of being drawn.
    pub fn add(&mut self, reference: &Value, answer: Option<&Value>, weight: f64) {
        self.n += 1;
        self.failed += usize::from(answer.is_none());
        self.weights += weight;
        self.squared_weights += weight * weight;
        if self.variable.kind == VariableType::Multiple {
            for (table, category) in self.tables.iter_mut().zip(&self.variable.categories) {
                let class =
                    |value: &Value| usize::from(matches!(value, Value::Many(all) if all.contains(&category.value)));
                table.add(class(reference), answer.map(class), weight);
            }
        } else {
            let (reference, answer) = (self.class(reference), answer.map(|answer| self.class(answer)));
            self.tables[0].add(reference, answer, weight);
        }
    }

    fn class(&mut self, value: &Value) -> usize {
        let next = self.classes.len();
        *self.classes.entry(self.variable.comparable(value)).or_insert(next)
    }

    pub fn score(&self) -> Score {
        let accuracy = self.mean(Confusion::accuracy);
        let kappa = match self.variable.kind {
            VariableType::Ordinal => self.mean(|table| table.quadratic_kappa(self.variable.categories.len())),
            _ => self.mean(Confusion::kappa),
        };
        // Kish's effective size: unequal weights carry less information than their count.
        let effective_n = self.weights * self.weights / self.squared_weights;
        Score {
            n: self.n,
            failed: self.failed,
            accuracy: accuracy.ok(),
            accuracy_interval: accuracy.ok().map(|share| wilson(share, effective_n)),
            kappa: kappa.ok(),
            undefined: kappa.err().map(|undefined| undefined.reason().to_owned()),
        }
    }

    /// The mean over the tables in which the figure is defined.
    fn mean(&self, figure: impl Fn(&Confusion) -> Result<f64, Undefined>) -> Result<f64, Undefined> {
        let defined: Vec<f64> = self.tables.iter().filter_map(|table| figure(table).ok()).collect();
        match defined.len() {
            0 => figure(&self.tables[0]),
            count => Ok(defined.iter().sum::<f64>() / count as f64),
        }
    }
}

/// The one answer that would score best against these weighted reference labels.
pub fn commonest(variable: &Variable, labels: &[(&Value, f64)]) -> Option<Value> {
    let total: f64 = labels.iter().map(|(_, weight)| weight).sum();
    let mut weights: HashMap<Value, f64> = HashMap::new();
    for (value, weight) in labels {
        variable.comparable(value).parts().into_iter().for_each(|part| *weights.entry(part).or_default() += weight);
    }
    if variable.kind == VariableType::Multiple {
        let usual = weights.into_iter().filter(|(_, weight)| 2.0 * weight > total);
        return Some(Value::Many(usual.map(|(value, _)| value.to_string()).collect()));
    }
    weights.into_iter().max_by(|a, b| a.1.total_cmp(&b.1).then_with(|| b.0.cmp(&a.0))).map(|(value, _)| value)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::every_type;

    fn score(variable: usize, pairs: &[(&str, &str, f64)]) -> Score {
        let codebook = every_type();
        let variable = &codebook.variables[variable];
        let mut scorer = Scorer::new(variable);
        for (reference, answer, weight) in pairs {
            scorer.add(&variable.parse(reference).unwrap(), variable.parse(answer).ok().as_ref(), *weight);
        }
        scorer.score()
    }

    #[test]
    fn items_count_by_their_weight_and_failures_count_as_wrong() {
        let score = score(0, &[("roads", "roads", 6.0), ("rents", "roads", 1.0), ("rents", "(failed)", 1.0)]);
        assert_eq!((score.n, score.failed, score.accuracy), (3, 1, Some(0.75)));
    }

    #[test]
    fn lists_are_scored_by_category_and_text_by_its_normal_form() {
        assert_eq!(score(1, &[("children|elders", "children", 1.0), ("|", "|", 1.0)]).accuracy, Some(0.75));
        assert_eq!(score(4, &[("Mill  Lane", "mill lane", 1.0), ("Park", "Lane", 1.0)]).accuracy, Some(0.5));
    }

    #[test]
    fn no_overlap_gives_a_reason() {
        let score = score(0, &[]);
        assert_eq!((score.accuracy, score.kappa), (None, None));
        assert_eq!(score.undefined.as_deref(), Some(Undefined::NoOverlap.reason()));
    }
}
