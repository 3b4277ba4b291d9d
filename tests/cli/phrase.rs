use serde_json::json;

use crate::support::Lab;

#[test]
fn a_phrase_may_span_utterances_and_needs_no_study() {
    let lab = Lab::new();
    let heard = |utterances| lab.json(&format!("-C nowhere phrase --labels Yes,No {utterances}"));
    assert_eq!(heard("My answer is yes."), json!({"label": "Yes"}));
    assert_eq!(heard("Suppose my answer is yes."), json!({"label": null}));
}
