//! The window's lists of items and decisions.

use serde_json::{Value as Json, json};

use crate::support::Lab;
use crate::support::served::Served;

/// Enough for a search to be spread over threads, and for decisions to go uncounted.
const ITEMS: usize = 31_000;

fn ids(page: &Json) -> Vec<usize> {
    page["rows"].as_array().unwrap().iter().map(|row| row["id"].as_str().unwrap().parse().unwrap()).collect()
}

#[test]
fn a_search_of_a_large_study_finds_every_match_in_order() {
    let lab = Lab::new();
    let row =
        |id: usize| format!("{id},{},roads\n", if id.is_multiple_of(500) { "Die ÜBERstraße (a+b)" } else { "plain" });
    lab.write("items.csv", format!("id,text,topic\n{}", (1..=ITEMS).map(row).collect::<String>()));
    lab.ok("import items items.csv");
    lab.ask_topic_alone();
    lab.ok("import labels items.csv --kind model --coder m");
    lab.ok("jury run --members m --corpus");
    let served = Served::start(&lab, "--port 0");
    for (command, query) in [
        ("list_items", json!({"sample_only": false})),
        ("list_decisions", json!({"variable": "topic", "reveal": true})),
    ] {
        let page = |search: &str, after: &Json| {
            let mut query = query.clone();
            (query["search"], query["after"]) = (json!(search), after.clone());
            served.host.ok(command, query)
        };
        let first = page("berSTRAße (a+", &json!(0));
        let all = [ids(&first), ids(&page("überstraße", &first["next"]))].concat();
        assert_eq!(all, Vec::from_iter((500..=ITEMS).step_by(500)));
        assert_eq!(ids(&page("30001", &json!(0))), [30_001]);
        assert!(ids(&page("a.b", &json!(0))).is_empty());
    }
}

#[test]
fn the_items_keep_a_samples_answers_back_and_the_decisions_follow_a_ruling() {
    let lab = Lab::new();
    lab.write("items.csv", "id,text,Topic,year\n1,A letter.,roads,2020");
    lab.ok("import items items.csv");
    lab.write("votes.csv", "id,coder,topic\n1,a,roads\n1,b,rents");
    lab.ok("import labels votes.csv --kind model");
    lab.ok("jury run --members a,b");
    lab.ok("supervisor export requests.jsonl");
    let request: Json = serde_json::from_slice(&std::fs::read(lab.path("requests.jsonl")).unwrap()).unwrap();
    lab.write("answers.jsonl", json!({"id": request["id"], "choice": 2}).to_string());
    lab.ok("supervisor import answers.jsonl");

    let served = Served::start(&lab, "--port 0");
    let items = served.host.ok("list_items", json!({"search": "", "sample_only": false, "after": 0}));
    assert_eq!(items["rows"][0]["metadata"], json!([["year", "2020"]]));
    let shown = |value: Json| {
        let query = json!({"variable": "topic", "value": value, "search": "", "reveal": true, "after": 0});
        served.host.ok("list_decisions", query)["rows"][0]["value"].clone()
    };
    // A study before format 5 did not store the request's id with the decision.
    for change in ["SELECT 1", "UPDATE decision_rows SET request = NULL; DELETE FROM files"] {
        lab.database().execute_batch(change).unwrap();
        assert_eq!(json!([json!(null), json!("rents"), json!("roads")].map(shown)), json!(["rents", "rents", null]));
    }
}

#[test]
fn the_review_desk_takes_a_corpus_up_in_batches() {
    let lab = Lab::new();
    let rows = |row: fn(usize) -> String| (1..=520).map(row).collect::<String>();
    lab.write("items.csv", format!("id,text\n{}", rows(|id| format!("{id},Letter {id}.\n"))));
    lab.write("votes.csv", format!("id,coder,topic\n{}", rows(|id| format!("{id},a,roads\n{id},b,rents\n"))));
    lab.write("study.yaml", "sample: { size: 10 }");
    lab.ask_topic_alone();
    lab.ok("import items items.csv");
    lab.ok("import labels votes.csv --kind model");
    lab.ok("jury run --members a,b --corpus");

    let served = Served::start(&lab, "--port 0");
    let review = |count: usize| {
        let mut opened = served.host.ok("open_desk", json!({"pile": "review", "reveal": true}));
        let seen = json!([opened["view"]["finished"], opened["view"]["total"], opened["later"]]);
        for _ in 0..count {
            let label = json!({"act": "label", "item": opened["view"]["item"]["key"], "variable": 0, "value": "rents"});
            opened["view"] = served.host.ok("act_at_desk", label);
        }
        seen
    };
    assert_eq!(review(510), json!([0, 510, 10]));
    assert_eq!(review(10), json!([500, 510, 0]));
    assert_eq!(lab.json("status")["to_review"], 0);
}
