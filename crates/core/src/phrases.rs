//! Hearing which label a speaker confirms. A wrong label is far worse than a missed one, so doubt gives nothing.

mod guards;
mod labels;
mod language;
mod words;

pub use language::Language;

use labels::Labels;
use words::{Pause, Word};

/// How often a starred part of a phrase may repeat.
const MOST_REPEATS: usize = 5;

/// The index of the label that a transcript leaves confirmed. The last confirmation wins.
pub fn confirmed(language: &Language, labels: &[&str], transcript: &str) -> Option<usize> {
    let parser = Parser { language, labels: Labels::new(language, labels), words: words::split(language, transcript) };
    let (mut standing, mut just_confirmed, mut at) = (None, false, 0);
    while at < parser.words.len() {
        let follow_up =
            || parser.asserted(&language.corrections, at).or_else(|| parser.longest(&language.retractions, at));
        let opening =
            || parser.asserted(&language.confirmations, at).or_else(|| parser.longest(&language.withdrawals, at));
        let heard = just_confirmed
            .then(follow_up)
            .flatten()
            .or_else(|| opening().filter(|_| language.guards.may_open(&parser.words, at)));
        just_confirmed = heard.is_some_and(|heard| heard.label.is_some());
        (standing, at) = heard.map_or((standing, at + 1), |heard| (heard.label, heard.end));
    }
    standing
}

/// One way to read a phrase.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Reading {
    end: usize,
    label: Option<usize>,
}

struct Parser<'a> {
    language: &'a Language,
    labels: Labels<'a>,
    words: Vec<Word>,
}

impl Parser<'_> {
    fn asserted(&self, patterns: &[String], at: usize) -> Option<Reading> {
        let corrected = |end| self.longest(&self.language.corrections, end).is_some();
        self.longest(patterns, at).filter(|reading| {
            self.language.guards.may_close(&self.words, &self.labels, at, reading.end) || corrected(reading.end)
        })
    }

    /// The reading that takes the most words, unless another of that length has another label.
    fn longest(&self, patterns: &[String], at: usize) -> Option<Reading> {
        let readings: Vec<Reading> = patterns.iter().flat_map(|pattern| self.read(pattern, at)).collect();
        let longest = readings.iter().copied().max()?;
        readings.iter().all(|other| other.end < longest.end || other.label == longest.label).then_some(longest)
    }

    fn read(&self, pattern: &str, at: usize) -> Vec<Reading> {
        let mid_clause = at > 0 && self.words[at - 1].pause == Pause::None;
        if pattern.starts_with("X ")
            && mid_clause
            && self.language.guards.resuming.last_end(&self.words[at - 1..at]).is_none()
        {
            return vec![];
        }
        let mut readings = vec![Reading { end: at, label: None }];
        for slot in pattern.split(' ') {
            let name = slot.trim_end_matches(['?', '*']);
            let mut kept = if name == slot { vec![] } else { readings.clone() };
            for _ in 0..if slot.ends_with('*') { MOST_REPEATS } else { 1 } {
                readings = readings.iter().flat_map(|&reading| self.advance(reading, name, at)).collect();
                kept.extend(&readings);
            }
            kept.sort();
            kept.dedup();
            readings = kept;
        }
        readings
    }

    fn advance(&self, Reading { end: at, label }: Reading, name: &str, start: usize) -> Vec<Reading> {
        if at > start && self.words[at - 1].pause == Pause::Question {
            return vec![];
        }
        match self.language.parts.get(name) {
            Some(part) => part.ends(&self.words, at).map(|end| Reading { end, label }).collect(),
            None if name == "X" => self
                .labels
                .at(&self.words, at)
                .map(|(label, end)| Reading { end, label: Some(label) })
                .into_iter()
                .collect(),
            None => self
                .words
                .get(at)
                .filter(|word| word.text == name)
                .map(|_| Reading { end: at + 1, label })
                .into_iter()
                .collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::LazyLock;

    use proptest::prelude::*;

    use super::*;

    const TONES: [&str; 3] = ["Friendly", "Neutral", "Unfriendly"];
    static ENGLISH: LazyLock<Language> = LazyLock::new(Language::english);

    fn heard<'a>(labels: &[&'a str], said: &str) -> Option<&'a str> {
        confirmed(&ENGLISH, labels, said).map(|label| labels[label])
    }

    #[track_caller]
    fn check(labels: &[&str], cases: &[(&str, &str)]) {
        for (said, expected) in cases {
            assert_eq!(heard(labels, said).unwrap_or(""), *expected, "{said}");
        }
    }

    #[test]
    fn an_asserted_phrase_confirms() {
        check(
            &TONES,
            &[
                ("It isn't rude, so I'm gonna mark this one as, uh, neutral.", "Neutral"),
                ("I I went with un- friendly because if I got it I'd be hurt", "Unfriendly"),
                ("Freindly, that's my final answer.", "Friendly"),
                ("My label is friendly. Oh, sorry, I mean neutral.", "Neutral"),
            ],
        );
    }

    #[test]
    fn a_phrase_that_is_not_asserted_or_is_taken_back_confirms_nothing() {
        for said in [
            "Friendly.",
            "I'm not sure I'd call it friendly.",
            "do I mark this friendly",
            "I'll go with neutral?",
            "Unless it's sarcasm, I pick friendly.",
            "I'd call it friendly if it had a greeting.",
            "I'd call it friendly, but look at the ending.",
            "The post reads, my answer is neutral.",
            "I pick friendly shops.",
            "Not friendly, that's my final answer.",
            "I pick friendly. Hmm, scratch that.",
            "I pick friendly. No, wait, let me read it again.",
        ] {
            assert_eq!(heard(&TONES, said), None, "{said}");
        }
    }

    #[test]
    fn labels_that_are_alike_are_kept_apart() {
        check(&["Tax", "tax_cut"], &[("I choose tax cut.", "tax_cut"), ("I choose tax.", "Tax")]);
        check(&["Typical", "Rare"], &[("I call it atypical.", "")]);
        check(&["Typical", "Atypical"], &[("I call it a typical.", "")]);
        check(
            &["1", "2", "3"],
            &[("I rate this one two.", "2"), ("I rate this one, let me see.", ""), ("I rate it 2.5.", "")],
        );
        check(&["Yes", "No"], &[("My answer is yes, no wait, no.", "No"), ("My answer is no longer clear.", "")]);
    }

    #[test]
    fn a_language_without_guard_words_is_refused() {
        let english = include_str!("phrases/english.yaml");
        let negating = english.lines().find(|line| line.contains("negating:")).unwrap();
        assert!(
            Language::from_yaml(&english.replace(negating, "  negating: []")).unwrap_err().message.contains("negate")
        );
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn the_last_confirmation_wins_whatever_came_before(before in "[a-z ,.?'-]{0,60}", first in 0..3usize, last in 0..3usize) {
            let said = format!("{before} okay. I pick {}. Well then. My answer is {}.", TONES[first], TONES[last]);
            prop_assert_eq!(heard(&TONES, &said), Some(TONES[last]));
        }

        #[test]
        fn no_guarded_phrase_confirms(
            guard in "I don't think|I doubt|If|Suppose|It says|Maybe",
            phrase in "I label this|I'll go with|my answer is|I'd rate it",
            label in 0..3usize,
        ) {
            prop_assert_eq!(heard(&TONES, &format!("{guard} {phrase} {}.", TONES[label])), None);
        }
    }
}
