//! Each item's likeliest label and each coder's errors, with no reference (Dawid and Skene, 1979).

mod model;

use std::collections::BTreeSet;

use serde::Serialize;
use ts_rs::TS;

pub use model::Model;

use super::classes::{Classes, presence};
use super::ratings::{Ratings, of_row};
use super::{Undefined, mean};
use crate::codebook::{Variable, VariableType};
use crate::value::Value;

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct CoderErrors {
    /// The expected share of the coder's labels that are right.
    pub accuracy: f64,
    /// Those that some coder used. For a list they are false and true, and the figures are means over its categories.
    pub classes: Vec<Value>,
    /// The chance of each answer (column) for each true class (row).
    pub matrix: Vec<Vec<f64>>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Latent(Fitted);

#[derive(Debug, Clone, PartialEq)]
enum Fitted {
    Whole(Classes, Model),
    /// A category on which the coders never varied has no model.
    ByCategory(Vec<(String, Option<Model>)>),
}

/// `labels` has a row for each item and a column for each coder.
pub fn estimate(variable: &Variable, labels: &[Vec<Option<&Value>>]) -> Result<Latent, Undefined> {
    if variable.kind == VariableType::Text {
        return Err(Undefined::FreeText);
    }
    let (whole, classes) = Ratings::of_values(variable, labels);
    if variable.kind != VariableType::Multiple {
        return Ok(Latent(Fitted::Whole(classes, Model::fit(&whole)?)));
    }
    whole.comparable()?;
    let fit = |category: &String| (category.clone(), Model::fit(&Ratings::of_category(category, labels)).ok());
    Ok(Latent(Fitted::ByCategory(variable.categories.iter().map(|category| fit(&category.value)).collect())))
}

impl Latent {
    /// The likeliest label and its probability, for any row with the same columns.
    pub fn label(&self, row: &[Option<&Value>]) -> Option<(Value, f64)> {
        match &self.0 {
            Fitted::Whole(classes, model) => {
                let (class, probability) = model.label(of_row(row, |value| classes.find(value)))?;
                Some((classes.value(class as usize).clone(), probability))
            }
            Fitted::ByCategory(categories) => {
                row.iter().flatten().next()?;
                let (mut list, mut probability) = (BTreeSet::new(), 1.0);
                for (category, model) in categories {
                    let ratings = || of_row(row, |list| Some(presence(list, category)));
                    let by_vote = || {
                        let share = mean(ratings().map(|rating| f64::from(rating.class)));
                        (u32::from(share > 0.5), share.max(1.0 - share))
                    };
                    let (class, sure) = model.as_ref().and_then(|model| model.label(ratings())).unwrap_or_else(by_vote);
                    list.extend((class == 1).then(|| category.clone()));
                    probability *= sure;
                }
                Some((Value::Many(list), probability))
            }
        }
    }

    /// `None` for a coder with no label.
    pub fn coder(&self, column: usize) -> Option<CoderErrors> {
        match &self.0 {
            Fitted::Whole(classes, model) => Some(CoderErrors {
                accuracy: model.accuracy(column)?,
                classes: model.classes().iter().map(|&class| classes.value(class as usize).clone()).collect(),
                matrix: model.matrix(column)?,
            }),
            Fitted::ByCategory(categories) => {
                let models = categories.iter().filter_map(|(_, model)| model.as_ref());
                let errors: Vec<_> = models.filter_map(|m| m.accuracy(column).zip(m.matrix(column))).collect();
                let cell = |truth: usize, answer: usize| mean(errors.iter().map(|(_, matrix)| matrix[truth][answer]));
                (!errors.is_empty()).then(|| CoderErrors {
                    accuracy: mean(errors.iter().map(|(accuracy, _)| *accuracy)),
                    classes: vec![Value::Flag(false), Value::Flag(true)],
                    matrix: (0..2).map(|truth| vec![cell(truth, 0), cell(truth, 1)]).collect(),
                })
            }
        }
    }
}
