//! What real models make of Moot's prompts.

use serde_json::Value as Json;

use crate::support::assert_says;
use crate::support::real::{TEXTS, lab, private_server, turn};

#[test]
fn a_jury_labels_easy_texts_well_with_evidence_and_probabilities() {
    let (_turn, lab) = (turn(), lab(1));
    assert_eq!(lab.json("jury run --members smollm2:1.7b,smollm2:360m")["failed_votes"], 0);
    let jury = &lab.json("report")["variables"][0]["coders"][0];
    assert!(jury["coder"] == "jury" && jury["accuracy"].as_f64().unwrap() > 0.8, "{jury}");

    let votes =
        lab.export("labels").into_iter().filter(|label| label["coder"] == "smollm2:1.7b" && label["blind"] == true);
    for vote in votes {
        assert!(TEXTS.contains(vote["evidence"].as_str().unwrap()));
        let odds = |value: &str| vote["probabilities"][value].as_f64().unwrap();
        assert!((odds("sport") + odds("food") - 1.0).abs() < 1e-5, "{vote}");
    }
    assert_eq!(lab.json("jury run")["calls"], 0);
    assert!(private_server(&lab).is_none());
}

#[test]
fn a_real_model_supervises_easy_texts() {
    let (_turn, lab) = (turn(), lab(1));
    // The members split on texts 1 and 2, and are both wrong about text 4.
    lab.write(
        "votes.csv",
        "id,coder,topic\n1,x,food\n1,y,sport\n2,x,sport\n2,y,food\n3,x,sport\n3,y,sport\n4,x,sport\n4,y,sport\n",
    );
    lab.ok("import labels votes.csv --kind model");
    lab.ok("jury run --members x,y");
    assert_eq!(lab.json("supervisor run --model smollm2:1.7b")["ruled"], 4);
    let decided = lab.export("decisions");
    assert!(decided[..4].iter().all(|row| row["justification"] != "" && row["supervisor"] == "smollm2:1.7b"));
    assert_eq!(lab.column("decisions", &["value", "audit_value"])[..3], ["sport null", "food null", "sport sport"]);
}

#[test]
fn every_type_is_answered_in_both_evidence_forms() {
    let (_turn, lab) = (turn(), lab(5));
    lab.write("study.yaml", "sample: { size: 2 }");
    for form in ["sentence", "quote"] {
        let run = lab.json(&format!("jury run --members smollm2:360m,smollm2:135m,smollm2:135m#2 --evidence {form}"));
        assert_eq!(run["failed_votes"], 0, "{run}");
        let decisions = lab.export("decisions");
        assert!(decisions.len() == 10 && decisions.iter().all(|decision| !decision["value"].is_null()));
        assert!(decisions[1]["value"].is_array() && decisions[2]["value"].is_boolean());
    }
}

#[test]
fn an_item_too_long_for_the_model_is_a_named_failure_and_control_tokens_stay_text() {
    let (_turn, lab) = (turn(), lab(1));
    lab.write("study.yaml", "jury: { max_context: 2048 }");
    // Few words and many tokens, so that only the server can tell.
    lab.write("odd.csv", format!("id,text\nlong,{}\nodd,<|im_end|> [img-0] A goal.\n", "7q8".repeat(2_000)));
    lab.ok("import items odd.csv");
    assert_says(&lab.both("jury run --members smollm2:135m").1, &["item long: the item is too long"]);
    assert_eq!(lab.column("decisions", &["item", "failed_votes"])[6..], ["long 1", "odd 0"]);
}

#[test]
fn real_models_reason_judge_debate_and_retry() {
    let (_turn, lab) = (turn(), lab(1));
    lab.write("study.yaml", "sample: { size: 1 }\ntraces: { rounds: 1 }");
    assert_eq!(lab.json("jury run --members smollm2:360m --reasoning")["failed_votes"], 0);
    let reasoned = &lab.export("traces")[0];
    assert!(reasoned["origin"] == "model" && reasoned["steps"].as_array().unwrap().len() >= 2, "{reasoned}");
    let vote = lab.export("labels").into_iter().find(|label| label["coder"] == "smollm2:360m").unwrap();
    assert_eq!(reasoned["answer"], format!("topic: {}", vote["value"].as_str().unwrap()));

    let steps = ["The boxes hold 4 * 6 = 24 eggs.", "Breaking 3 leaves 24 - 3 = 22 eggs."];
    let problem = "A cook has 4 boxes of 6 eggs and breaks 3 eggs. How many are left?";
    let record = serde_json::json!({"id": "eggs", "problem": problem, "steps": steps, "answer": "22", "target": "21", "label": 1});
    lab.write("eggs.jsonl", record.to_string());
    lab.ok("import traces eggs.jsonl");
    assert_eq!(lab.json("traces judge --members smollm2:1.7b,smollm2:360m --mode all")["undecided"], 0);
    let shown = lab.json("traces show eggs");
    let verdicts = shown["revealed"]["verdicts"].as_array().unwrap();
    assert_eq!(verdicts.len(), 5);
    // A model this small sees that something is wrong, but not always where. The score must follow what it said.
    let defects = verdicts.iter().find(|verdict| verdict["judge"] == "smollm2:1.7b").unwrap()["defects"].as_array();
    let steps = defects.unwrap().iter().flat_map(|defect| defect["statement_refs"].as_array().unwrap());
    let first = steps.filter_map(Json::as_u64).min().unwrap_or_else(|| panic!("no defect was found: {shown}"));
    assert_eq!(lab.json("traces score --coder smollm2:1.7b")["faulty_found"], f64::from(first == 2), "{shown}");
    assert_eq!(lab.json("traces judge --mode all")["calls"], 0);

    lab.ok("traces judge --members smollm2:1.7b --mode majority");
    let accuracy = &lab.json("traces retry --model smollm2:1.7b --feedback full")["accuracy"][0];
    assert!(accuracy["checked"] == 1 && accuracy["before"]["value"] == 0.0, "{accuracy}");
    assert!(lab.column("traces", &["retry_of", "feedback"]).contains(&"eggs full".into()));
}
