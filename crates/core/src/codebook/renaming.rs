//! Renames and merges a variable's categories, in the codebook and in the text of its file.

use serde::Deserialize;
use serde_saphyr::Spanned;

use super::matching::{ValueMap, by_spelling};
use super::{Category, Codebook, Variable, VariableType, same_name};
use crate::problem::{Problem, ensure, excerpt, listing};

/// Applies all renames at once, so that two values can swap. Where several get one value, they become the category
/// that had it already, or else the first of them. Gives the variable, and what each value has become.
pub fn rename(variable: &Variable, renames: &[(String, String)]) -> Result<(Variable, ValueMap), Problem> {
    let id = &variable.id;
    ensure(
        renames.is_empty() || variable.kind.has_categories(),
        format!("\"{id}\" has no categories"),
        "Choose another.",
    )?;
    let mut told = ValueMap::new();
    for (old, new) in renames {
        let category = variable.category_named(old).ok_or_else(|| {
            let known = listing(variable.categories.iter().map(|category| category.value.as_str()));
            Problem::new(format!("\"{}\" is not a category of \"{id}\"", excerpt(old)), format!("It has {known}."))
        })?;
        ensure(!new.trim().is_empty(), format!("\"{}\" has no new value", excerpt(old)), "Give it one.")?;
        let is_once = told.insert(category.value.clone(), new.trim().into()).is_none_or(|other| other == new.trim());
        ensure(is_once, format!("\"{}\" is given two new values", excerpt(old)), "Give it one.")?;
    }
    let (mut values, mut categories) = (by_spelling(variable), Vec::<Option<Category>>::new());
    categories.extend(variable.categories.iter().map(|it| (!told.contains_key(&it.value)).then(|| it.clone())));
    for (at, category) in variable.categories.iter().enumerate() {
        let Some(new) = told.get(&category.value) else { continue };
        let value = match categories.iter_mut().flatten().find(|kept| same_name(&kept.value, new)) {
            Some(kept) => {
                // The merged category has to cover the texts of both.
                if !kept.definition.contains(category.definition.trim()) {
                    kept.definition =
                        format!("{} {}", kept.definition.trim(), category.definition.trim()).trim().into();
                }
                kept.examples.extend(category.examples.iter().cloned());
                kept.spoken.extend(category.spoken.iter().cloned());
                kept.value.clone()
            }
            None => {
                let renamed = Category { value: new.clone(), label: label_for(category, new), ..category.clone() };
                categories[at].insert(renamed).value.clone()
            }
        };
        values.insert(category.value.clone(), value);
    }
    Ok((Variable { categories: categories.into_iter().flatten().collect(), ..variable.clone() }, values))
}

/// Says what follows from a merge, given what each value has become.
pub fn merge_notes(variable: &Variable, values: &ValueMap) -> impl Iterator<Item = &'static str> {
    let mut order = Vec::from_iter(variable.categories.iter().map(|category| values.get(&category.value)));
    order.dedup();
    let is_apart = order.iter().enumerate().any(|(at, value)| order[..at].contains(value));
    let on_scale = "These points were not neighbours on the scale. If you meant to reverse it, undo this, and give \
        each point its new value in one rename.";
    let always = "The merged category has both definitions. The next run decides again from the stored votes, and a \
        ruling lapses where it chose between the two.";
    (is_apart && variable.kind == VariableType::Ordinal).then_some(on_scale).into_iter().chain([always])
}

/// A label that only repeats the value is renamed with it, unless the new value is a number, which needs its label.
fn label_for(category: &Category, new: &str) -> String {
    if !same_name(&category.label, &category.value) || !new.contains(char::is_alphabetic) {
        return category.label.clone();
    }
    let capitals = usize::from(category.label != category.value);
    new.chars().take(capitals).flat_map(char::to_uppercase).chain(new.chars().skip(capitals)).collect()
}

/// Gives the text of a codebook's file with other ids, values and labels, and its comments and layout as they are.
/// Gives `None` if more than those differ.
pub fn respelt(source: &str, after: &Codebook) -> Option<String> {
    #[derive(Deserialize)]
    struct CodebookNames {
        variables: Vec<VariableNames>,
    }
    #[derive(Deserialize)]
    struct VariableNames {
        id: Spanned<String>,
        #[serde(default)]
        categories: Vec<CategoryName>,
    }
    #[derive(Deserialize)]
    struct CategoryName {
        value: Spanned<String>,
        label: Option<Spanned<String>>,
    }

    let mut edits = vec![];
    for (old, new) in crate::yaml::parse::<CodebookNames>(source).ok()?.variables.into_iter().zip(&after.variables) {
        edits.push((old.id, &new.id));
        for (old, new) in old.categories.into_iter().zip(&new.categories) {
            edits.push((old.value, &new.value));
            edits.extend(old.label.map(|label| (label, &new.label)));
        }
    }
    edits.retain(|(old, new)| old.value != **new);
    edits.sort_by_key(|(old, _)| std::cmp::Reverse(old.referenced.span().offset()));
    let mut text = Vec::from_iter(source.chars());
    for (old, new) in edits {
        let span = old.referenced.span();
        let place = span.offset() as usize..(span.offset() + span.len()) as usize;
        let is_plain = new.chars().all(|c| c.is_alphanumeric() || c == '_');
        let written = if is_plain { new.clone() } else { serde_json::json!(new).to_string() };
        text.get(place.clone())?;
        text.splice(place, written.chars());
    }
    Some(String::from_iter(text)).filter(|text| Codebook::from_yaml(text).as_ref() == Ok(after))
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = "\
# Agreed on Monday: café rules.
variables:
  - id: topic # the main one
    type: single
    question: What?
    categories:
      - { value: roads, definition: Streets. }
      - value: 'rents'
        definition: Housing.
      - { value: parks, definition: Green. }
";

    fn renamed(renames: &[(&str, &str)]) -> Result<Codebook, Problem> {
        let mut codebook = Codebook::from_yaml(SOURCE)?;
        let renames = Vec::from_iter(renames.iter().map(|(old, new)| (old.to_string(), new.to_string())));
        codebook.variables[0] = rename(&codebook.variables[0], &renames)?.0;
        Ok(codebook)
    }

    #[test]
    fn values_swap_and_the_comments_stay() {
        let text = respelt(SOURCE, &renamed(&[("roads", "rents"), ("RENTS", "a, b")]).unwrap()).unwrap();
        assert_eq!(text, SOURCE.replace("'rents'", "\"a, b\"").replace("roads", "rents"));
    }

    #[test]
    fn a_label_that_repeats_the_value_follows_it() {
        let source = SOURCE.replace("roads,", "roads, label: Roads,").replace("parks,", "parks, label: Parks,");
        let after = |renames: [(&str, &str); 2]| {
            let mut codebook = Codebook::from_yaml(&source).unwrap();
            let renames = renames.map(|(old, new)| (old.into(), new.into()));
            codebook.variables[0] = rename(&codebook.variables[0], &renames).unwrap().0;
            respelt(&source, &codebook).unwrap()
        };
        let swapped = after([("roads", "parks"), ("parks", "roads")]);
        assert!(swapped.contains("parks, label: Parks, definition: Streets."), "{swapped}");
        assert!(swapped.contains("roads, label: Roads, definition: Green."), "{swapped}");
        assert!(after([("roads", "1"), ("parks", "2")]).contains("label: Roads, definition: Streets."));
    }

    #[test]
    fn a_merged_category_keeps_both_definitions() {
        let merged = renamed(&[("roads", "Parks")]).unwrap();
        let left = Vec::from_iter(merged.variables[0].categories.iter().map(|it| (&*it.value, &*it.definition)));
        assert_eq!(left, [("rents", "Housing."), ("parks", "Green. Streets.")]);
        assert_eq!(respelt(SOURCE, &merged), None);
    }

    #[test]
    fn unknown_empty_and_conflicting_renames_are_refused() {
        for renames in [&[("bins", "x")][..], &[("roads", " ")], &[("roads", "x"), ("Roads", "y")]] {
            assert!(renamed(renames).is_err(), "{renames:?}");
        }
    }
}
