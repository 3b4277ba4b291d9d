//! Each category's probability, from the token probabilities of one reply.
//!
//! The server reports, at each token it wrote, the likeliest alternatives. Following the written path, an alternative
//! that leaves it gives its share to the categories that it could still spell. Categories that share a first token are
//! thus told apart where the path passes their fork, and split equally where it does not.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::codebook::{Variable, VariableType};

pub type Probabilities = IndexMap<String, f64>;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Token {
    #[serde(default)]
    pub token: String,
    pub logprob: f64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub top_logprobs: Vec<Token>,
}

/// `written` is the part of `reply` that holds the variable's value.
pub(super) fn of(variable: &Variable, reply: &str, written: &str, tokens: &[Token]) -> Option<Probabilities> {
    // The tokens also cover any thinking that came before the reply.
    let spelt: String = tokens.iter().map(|token| token.token.as_str()).collect();
    let offset = |part: &str| part.as_ptr() as usize - reply.as_ptr() as usize;
    let start = spelt.rfind(&reply[..offset(written) + written.len()])? + offset(written);

    let mut names: Vec<String> = variable.categories.iter().map(|category| category.value.clone()).collect();
    let mut spellings: Vec<String> = names.iter().map(|name| serde_json::Value::from(&**name).to_string()).collect();
    let shares = match variable.kind {
        VariableType::Text => return None,
        VariableType::Single | VariableType::Ordinal => choice(tokens, start, &spellings)?,
        VariableType::Boolean => {
            names = vec!["true".into(), "false".into()];
            choice(tokens, start, &names)?
        }
        VariableType::Multiple => {
            // At each place in the list the model picks a category or the end; a category is in if any place picks it.
            let mut missed = vec![1.0; names.len()];
            let listed: Vec<&serde_json::value::RawValue> = serde_json::from_str(written).ok()?;
            let later = listed.iter().map(|one| offset(one.get()) + one.get().len() - offset(written));
            spellings.push("]".into());
            for place in std::iter::once(1).chain(later) {
                for (missed, share) in
                    missed.iter_mut().zip(choice(tokens, start + place, &spellings).unwrap_or_default())
                {
                    *missed *= 1.0 - share;
                }
                if place == 1 {
                    spellings[..names.len()].iter_mut().for_each(|spelling| spelling.insert(0, ','));
                }
            }
            missed.into_iter().map(|missed| 1.0 - missed).collect()
        }
    };
    Some(names.into_iter().zip(shares.into_iter().map(|share| (share * 1e6).round() / 1e6)).collect())
}

/// The chance that the text from byte `start` on spells each option, given that it spells one.
fn choice(tokens: &[Token], start: usize, options: &[String]) -> Option<Vec<f64>> {
    let squeeze = |text: &str| text.split_whitespace().collect::<String>().to_lowercase();
    let options: Vec<String> = options.iter().map(|option| squeeze(option)).collect();
    let spellable = |text: &str| -> Vec<usize> {
        (0..options.len()).filter(|&i| options[i].starts_with(text) || text.starts_with(&options[i])).collect()
    };
    let mut shares = vec![0.0; options.len()];
    let mut give = |takers: &[usize], share: f64| takers.iter().for_each(|&i| shares[i] += share / takers.len() as f64);

    let (mut path, mut reach, mut end) = (String::new(), 1.0, 0);
    for token in tokens {
        let before_start = start.saturating_sub(end);
        end += token.token.len();
        if end <= start {
            continue;
        }
        let (lead, taken) = token.token.split_at_checked(before_start)?;
        let open = spellable(&path).len();
        let taken = format!("{path}{}", squeeze(taken));
        let stays = spellable(&taken);
        // Punctuation that every option shares is no choice, and its alternatives are only other ways to space it.
        if stays.len() < open || options.len() == 1 {
            for other in token.top_logprobs.iter().filter(|other| other.token != token.token) {
                let takers = other.token.strip_prefix(lead).map(|rest| spellable(&format!("{path}{}", squeeze(rest))));
                if let Some(takers) = takers.filter(|takers| takers.len() < open) {
                    give(&takers, reach * other.logprob.exp());
                }
            }
            reach *= token.logprob.exp();
        }
        path = taken;
        if stays.len() <= 1 {
            give(&stays, reach);
            break;
        }
    }
    let total: f64 = shares.iter().sum();
    (total > 0.0).then(|| shares.into_iter().map(|share| share / total).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::every_type;

    /// Each step lists its alternatives with their probabilities, the written one first.
    fn found(variable: usize, steps: &[&[(&str, f64)]], written: &str) -> Vec<f64> {
        let token = |&(text, p): &(&str, f64)| Token { token: text.into(), logprob: p.ln(), top_logprobs: vec![] };
        let tokens: Vec<_> = steps
            .iter()
            .map(|step| Token { top_logprobs: step.iter().map(token).collect(), ..token(&step[0]) })
            .collect();
        let reply: String = steps.iter().map(|step| step[0].0).collect();
        let written = &reply[reply.find(written).unwrap()..][..written.len()];
        of(&every_type().variables[variable], &reply, written, &tokens).unwrap().into_values().collect()
    }

    #[test]
    fn categories_that_share_a_first_token_are_told_apart() {
        let steps: &[&[_]] = &[
            &[("[\"", 0.9), ("[", 0.1)],
            &[("r", 0.6), ("not", 0.2), ("The", 0.2)],
            &[("oads", 0.75), ("ents", 0.25)],
            &[("\",1]", 1.0)],
        ];
        assert_eq!(found(0, steps, "\"roads\""), [0.5625, 0.1875, 0.25]);
    }

    #[test]
    fn a_boolean_ignores_spacing() {
        let steps: &[&[_]] = &[&[("[", 1.0)], &[("true", 0.5), (" true", 0.2), ("false", 0.3)], &[(",1]", 1.0)]];
        assert_eq!(found(2, steps, "true"), [0.7, 0.3]);
    }

    #[test]
    fn a_list_gives_each_category_its_own_chance() {
        let steps: &[&[_]] =
            &[&[("[\"", 0.8), ("[]", 0.2)], &[("elders", 0.75), ("children", 0.25)], &[("\"]", 1.0)], &[(",1]", 1.0)]];
        assert_eq!(found(1, steps, "[\"elders\"]"), [0.2, 0.6]);
    }
}
