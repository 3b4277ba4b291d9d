use std::sync::LazyLock;

use proptest::prelude::*;

use super::*;

const TONES: [&str; 3] = ["Friendly", "Neutral", "Unfriendly"];
static ENGLISH: LazyLock<Language> = LazyLock::new(Language::english);

fn heard(labels: &[&str], said: &str) -> Option<String> {
    Listener::for_labels(ENGLISH.clone(), labels).confirmed(said).map(|value| value.to_string())
}

#[track_caller]
fn check(labels: &[&str], cases: &[(&str, &str)]) {
    for (said, expected) in cases {
        assert_eq!(heard(labels, said).unwrap_or_default(), *expected, "{said}");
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

proptest! {
    #![proptest_config(crate::testing::seeded())]

    #[test]
    fn the_last_confirmation_wins_whatever_came_before(before in "[a-z ,.?'-]{0,60}", first in 0..3usize, last in 0..3usize) {
        let said = format!("{before} okay. I pick {}. Well then. My answer is {}.", TONES[first], TONES[last]);
        prop_assert_eq!(heard(&TONES, &said), Some(TONES[last].into()));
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
