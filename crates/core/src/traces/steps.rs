//! Cutting reasoning into steps.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Splits at a blank line that follows `.`, `!` or `?`, so that a derivation stays whole, and never in a code fence.
pub fn split(text: &str) -> Vec<String> {
    let (mut steps, mut start, mut end) = (vec![], 0, 0);
    let (mut fence, mut after_sentence) = (None, false);
    for line in text.split_inclusive('\n') {
        end += line.len();
        let bare = line.trim();
        if !bare.is_empty() {
            fence = fence_after(fence, bare);
            after_sentence = bare.ends_with(['.', '!', '?']);
        } else if after_sentence && fence.is_none() {
            steps.push(&text[start..end]);
            (start, after_sentence) = (end, false);
        }
    }
    steps.push(&text[start..]);
    steps.into_iter().map(str::trim).filter(|step| !step.is_empty()).map(String::from).collect()
}

/// The marks that opened the code fence which is open after this line.
fn fence_after<'a>(open: Option<&'a str>, line: &'a str) -> Option<&'a str> {
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'));
    let Some(mark) = mark else { return open };
    let (marks, rest) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    match open {
        Some(open) => (!(marks.starts_with(open) && rest.is_empty())).then_some(open),
        // More marks on the same line make it inline code.
        None => (marks.len() >= 3 && !rest.contains(mark)).then_some(marks),
    }
}

/// A model's output as its reasoning and what follows. A chat template often writes the opening tag itself.
pub fn thought_and_answer(output: &str) -> (&str, Option<&str>) {
    let opened = output.split_once("<think>").map_or(output, |(_, rest)| rest);
    match opened.split_once("</think>").map(|(thought, answer)| (thought.trim(), answer.trim())) {
        Some(("", answer)) => (answer, None),
        Some((thought, answer)) => (thought, Some(answer).filter(|answer| !answer.is_empty())),
        None => (opened.trim(), None),
    }
}

/// Text in which nothing can pose as a step's marker. Every character keeps its place, so offsets hold for both.
pub fn defused(text: &str) -> Cow<'_, str> {
    static MARKER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)[\[［【]([\s\p{Cf}]*STEP[\s\p{Cf}\p{Pd}_:#]*\d+[\s\p{Cf}]*)[\]］】]").expect("valid")
    });
    MARKER.replace_all(text, |found: &Captures| format!("({})", &found[1]))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_derivation_and_a_code_fence_stay_whole() {
        let text = "First.\n\nSo we have:\n\nx = 2\n\nDone! \r\n \r\n\r\n```py\nprint(1).\n\n# Why?\n\n```\nIt ran.\n\n```a``` b.\n\nEnd";
        let code = "```py\nprint(1).\n\n# Why?\n\n```\nIt ran.";
        assert_eq!(split(text), ["First.", "So we have:\n\nx = 2\n\nDone!", code, "```a``` b.", "End"]);
        assert_eq!(split("````\n```\nInner.\n\n```\nStill.\n\n````").len(), 1);
    }

    #[test]
    fn a_think_block_is_the_trace() {
        assert_eq!(thought_and_answer("Q <think>\nHm.\n</think>\n42"), ("Hm.", Some("42")));
        assert_eq!(thought_and_answer("Hm.</think>42"), ("Hm.", Some("42")));
        assert_eq!(thought_and_answer("<think>Cut off"), ("Cut off", None));
        assert_eq!(thought_and_answer("<think>\n\n</think>Plain."), ("Plain.", None));
    }

    #[test]
    fn markers_in_the_text_are_not_markers() {
        assert_eq!(defused("[STEP-2] a [ step 3 ] ［Step–4］ [1]"), "(STEP-2) a ( step 3 ) (Step–4) [1]");
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn without_fences_it_splits_as_the_published_pattern_does(text in "[ab.!?: \t\r\n]{0,60}") {
            let marked = Regex::new(r"([.!?])\s*\n\s*\n+").unwrap().replace_all(&text, "$1|").into_owned();
            let expected: Vec<_> = marked.split('|').map(str::trim).filter(|step| !step.is_empty()).collect();
            prop_assert_eq!(split(&text), expected);
        }

        #[test]
        fn nothing_but_white_space_is_lost(text in "([ab.é\n ]|```|~~~){0,40}") {
            let solid = |text: &str| text.split_whitespace().collect::<String>();
            prop_assert_eq!(solid(&split(&text).concat()), solid(&text));
        }

        #[test]
        fn no_marker_survives_and_no_character_moves(text in "(\\[|\\]|STEP-1|［|é| ){0,12}") {
            prop_assert!(!defused(&text).contains("[STEP-1]"));
            prop_assert_eq!(defused(&text).chars().count(), text.chars().count());
        }
    }
}
