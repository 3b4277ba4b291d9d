//! The protocol, against a scripted server.

use serde_json::json;

use crate::support::scripted::{Chat, Scripted, model, two_against_one};
use crate::support::{Lab, assert_says};

fn topics(lab: &Lab, fields: &[&str]) -> Vec<String> {
    let rows = lab.column("decisions", &[&["variable"], fields].concat());
    rows.iter().filter_map(|row| row.strip_prefix("topic ")).map(String::from).collect()
}

#[test]
fn each_stage_is_reached_by_its_rule() {
    let server = Scripted::start(|chat| match (chat.item(), chat.model(), chat.is_vote()) {
        (1, ..) => chat.answer("roads", 0),
        (2, "a", _) | (3 | 4, "a", _) => chat.answer("rents", 2),
        (3, "b", false) => chat.answer("rents", 3),
        (4, "b", false) => chat.answer("rents", 0),
        (5, member, _) => chat
            .answer([("a", "parks"), ("b", "roads"), ("c", "rents")].iter().find(|(m, _)| *m == member).unwrap().1, 1),
        _ => chat.answer("roads", 1),
    });
    let lab = server.lab(5);
    assert_eq!(lab.json("jury run --members a,b,c")["calls"], 15 + 12);
    assert_eq!(
        topics(&lab, &["value", "stage", "flipped", "evidence"]),
        [
            "roads unanimous false null",
            "roads deliberation false Letter 2 begins.",
            "rents deliberation true It goes on.",
            "roads deliberation false Letter 4 begins.",
            "parks no_majority false Letter 5 begins.",
        ]
    );
    let labels = lab.column("labels", &["item", "variable", "coder", "value", "blind"]);
    for row in [
        "3 topic jury-r1 roads true",
        "3 topic jury rents true",
        "3 topic b roads true",
        "3 topic b rents false",
        "4 topic b roads false",
    ] {
        assert!(labels.contains(&row.into()), "{row} in {labels:?}");
    }
}

#[test]
fn deliberation_continues_the_vote_and_names_no_model() {
    let server = Scripted::start(two_against_one);
    server.lab(1).ok("jury run --members a,b,c");
    let chats = server.take_chats();
    assert!(chats[..3].iter().all(|chat| chat.0["messages"] == chats[0].0["messages"]));
    assert!(chats.iter().all(|chat| chat.0["truncate"] == false && chat.0["shift"] == false));

    let again = chats.iter().rfind(|chat| chat.model() == "a").unwrap();
    assert!(again.0["messages"].as_array().unwrap().starts_with(chats[0].0["messages"].as_array().unwrap()));
    assert_eq!(again.said(0), "topic: you roads [1], Model A rents [1], Model B roads [1]");
    assert_eq!(again.0["format"]["required"], json!(["topic"]));
}

#[test]
fn a_quotation_that_is_not_in_the_text_is_kept_marked_and_carries_no_majority() {
    let server = Scripted::start(|chat| match chat.model() {
        "a" => chat.answer("rents", "it GOES on"),
        _ => chat.answer("roads", "a pothole"),
    });
    let lab = server.lab(1);
    lab.ok("jury run --members a,b,c --evidence quote");
    assert_eq!(topics(&lab, &["value", "stage", "evidence"]), ["rents no_majority It goes on"]);
    assert!(lab.column("labels", &["coder", "evidence", "evidence_in_text"]).contains(&"b a pothole false".into()));
    assert_says(server.take_chats().last().unwrap().said(0), &["\"a pothole\" (not in the text)"]);
}

#[test]
fn a_run_asks_only_for_what_is_missing() {
    let server = Scripted::start(two_against_one);
    let lab = server.lab(4);
    assert_eq!(lab.json("jury plan --members a,b,c")["members"][0]["votes"], 4);
    assert!(server.take_chats().is_empty());
    lab.ok("jury run --members a,b,c");
    let (first, judgements) = (lab.ok("export labels"), lab.count("judgements"));
    server.take_chats();

    lab.edit("codebook.yaml", "Roads and paths", "Streets");
    assert_eq!(lab.json("jury plan")["calls"], 0);
    lab.ok("jury run");
    assert_eq!((server.take_chats().len(), lab.count("judgements")), (0, judgements));

    lab.ok("jury run --members a,b,c,d");
    let votes: Vec<_> =
        server.take_chats().into_iter().filter(Chat::is_vote).map(|chat| chat.model().to_owned()).collect();
    assert_eq!(votes, ["d"; 4]);

    lab.ok("jury run --members a,b,c");
    assert!(server.take_chats().is_empty());
    let without_d: String =
        lab.ok("export labels").lines().filter(|row| !row.contains(",d,")).map(|row| format!("{row}\n")).collect();
    assert_eq!(without_d, first);
}

#[test]
fn an_edited_variable_is_outdated_and_asked_again_alone() {
    let server = Scripted::start(two_against_one);
    let lab = server.lab(2);
    lab.ok("jury run --members a,b,c");
    server.take_chats();

    lab.edit("codebook.yaml", "Is it urgent?", "Is it pressing?");
    assert_eq!(lab.column("decisions", &["variable"]), ["topic"; 2]);
    lab.ok("jury run");
    let chats = server.take_chats();
    assert_eq!(chats.len(), 6);
    assert!(chats.iter().all(|chat| !chat.0.to_string().contains("Housing costs")));
    assert_eq!(lab.export("decisions").len(), 4);
}

#[test]
fn seats_of_one_model_differ_and_a_shared_family_is_pointed_out() {
    let server = Scripted::start(two_against_one);
    let (_, notes) = server.lab(1).both("jury run --members a,a#2,b");
    assert_says(&notes, &["a and a#2 share a family"]);
    let sampling: Vec<_> = server
        .take_chats()
        .iter()
        .map(|chat| json!([chat.0["options"]["seed"], chat.0["options"]["temperature"]]))
        .collect();
    assert_eq!(sampling, [json!([1, 0.7]), json!([2, 0.7]), json!([1, 0.0])]);
}

#[test]
fn models_that_do_not_fit_in_memory_together_take_turns() {
    let server = Scripted::start(two_against_one);
    server.state.lock().unwrap().all_loaded = false;
    server.lab(21).ok("jury run --members a,b,c");
    let mut turns: Vec<_> = server.take_chats().iter().map(|chat| chat.model().to_owned()).collect();
    assert_eq!(turns.len(), 21 * 6);
    turns.dedup();
    assert_eq!(turns.concat(), "abcbabcba");
}

#[test]
fn imported_votes_need_no_server_and_do_not_deliberate() {
    let lab = Lab::new().with_items(2);
    lab.write("votes.csv", "id,coder,topic\n1,x,rents\n1,y,roads\n1,z,roads\n2,x,parks\n2,y,roads\n");
    lab.ok("import labels votes.csv --kind model");
    lab.ok("jury run --members x,y,z");
    assert_eq!(topics(&lab, &["value", "stage"]), ["roads majority", "parks no_majority"]);

    lab.write("quoted.csv", "id,coder,topic,evidence\n1,p,roads,\n1,q,roads,made up\n");
    lab.ok("import labels quoted.csv --kind model");
    lab.ok("jury run --members x,p,q");
    assert_eq!(topics(&lab, &["value", "stage"])[0], "rents no_majority");

    let server = Scripted::start(two_against_one);
    server.state.lock().unwrap().models.push(model("x:latest", "x"));
    lab.with("OLLAMA_HOST", &server.host).ok("jury run --members x,a");
    assert!(server.take_chats().iter().all(|chat| chat.model() == "a"));
}

#[test]
fn a_decision_stands_after_an_imported_vote_changes_until_the_next_run() {
    let lab = Lab::new().with_items(2);
    lab.write("votes.csv", "id,coder,topic\n1,x,parks\n1,y,parks\n1,z,roads\n2,x,rents\n");
    lab.ok("import labels votes.csv --kind model");
    assert_says(&lab.both("jury run --members x,y,z").1, &["x abstains on urgent"]);
    lab.write("change.csv", "id,topic\n1,roads\n");
    assert_says(&lab.both("import labels change.csv --coder x --repeats last").1, &["run the jury again"]);
    assert_eq!(topics(&lab, &["item", "value"]), ["1 parks", "2 rents"]);
    assert!(lab.column("labels", &["item", "coder", "value"]).contains(&"1 x roads".into()));
    lab.ok("jury run");
    assert_eq!(topics(&lab, &["value", "stage"])[0], "roads majority");

    let copy = Lab::new().with_items(2);
    copy.write("labels.csv", lab.ok("export labels"));
    copy.ok("import labels labels.csv");
    copy.ok("jury run --members x,y,z");
    assert_eq!(copy.export("decisions"), lab.export("decisions"));
}
