//! A finished result stands until another replaces it, and keeps its rulings through renames.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value as Json, json};

use crate::support::scripted::{Chat, Reply, Scripted};
use crate::support::{Lab, assert_says};

/// The members split three ways on every fourth item, and agree on the others. Member d always says parks.
fn split(chat: &Chat) -> Reply {
    let seat = ["a", "b", "c"].iter().position(|name| *name == chat.model());
    let place = seat.map_or(2, |seat| if chat.item().is_multiple_of(4) { seat } else { chat.item() % 3 });
    chat.answer(["roads", "rents", "parks"][place], 1)
}

/// Gives a study of 24 items, of which 12 are drawn, with a corpus run, rulings and audits. The server fails once the
/// counter has run down.
fn study() -> (Scripted, Lab, Arc<AtomicUsize>) {
    let calls_left = Arc::new(AtomicUsize::new(usize::MAX));
    let counter = calls_left.clone();
    let server = Scripted::start(move |chat| {
        match counter.try_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1)) {
            Ok(_) => split(chat),
            Err(_) => (400, json!({"error": "gone"})),
        }
    });
    let lab = server.lab(24);
    lab.write("study.yaml", "sample: { size: 12 }\njury: { audit: 6 }\n");
    let rows: String = (1..=24).map(|item| format!("{item},{}\n", ["roads", "rents", "parks"][item % 3])).collect();
    lab.write("gold.csv", format!("id,topic\n{rows}"));
    lab.ok("import labels gold.csv --coder gold --kind human");
    lab.ok("jury run --members a,b,c --corpus --no-apprentice");
    lab.ok("supervisor export requests.jsonl");
    let requests = std::fs::read_to_string(lab.path("requests.jsonl")).unwrap();
    let answer = |line| json!({"id": serde_json::from_str::<Json>(line).unwrap()["id"], "choice": 2, "correct": true});
    lab.write("answers.jsonl", Json::from_iter(requests.lines().map(answer)).to_string());
    lab.ok("supervisor import answers.jsonl --coder chair");
    server.take_chats();
    (server, lab, calls_left)
}

fn decisions(lab: &Lab) -> Vec<String> {
    lab.column("decisions", &["item", "variable", "value", "stage", "supervisor", "audit_value"])
}

fn ruled(lab: &Lab, variable: &str) -> usize {
    lab.column("decisions", &["variable", "supervisor"])
        .iter()
        .filter(|row| **row == format!("{variable} chair"))
        .count()
}

fn corpus(lab: &Lab) -> Json {
    let mut report = lab.json("report");
    json!([report["variables"][0]["corpus"].take(), report["variables"][0]["shares"]["labeller"].take()])
}

#[test]
fn a_rename_or_a_new_order_keeps_votes_rulings_and_audits_with_no_call() {
    let (server, lab, _) = study();
    let (before, figures) = (decisions(&lab), corpus(&lab).to_string());
    lab.edit("codebook.yaml", "value: rents", "value: homes");
    lab.ok("codebook keep topic");
    let first = "      - { value: roads, label: Roads and paths, definition: Streets and traffic. }\n";
    lab.edit("codebook.yaml", first, "");
    lab.edit("codebook.yaml", "  - id: urgent", &format!("{first}  - id: urgent"));
    lab.ok("codebook rename topic homes=rents");
    lab.ok("codebook rename urgent --id pressing");
    lab.ok("jury run --corpus --no-apprentice");
    assert_eq!(decisions(&lab).join("\n"), before.join("\n").replace("urgent", "pressing"));
    assert_eq!((server.take_chats().len(), corpus(&lab).to_string()), (0, figures));
    assert_eq!(lab.json("supervisor import answers.jsonl --coder chair")["added"], 0);
}

#[test]
fn an_edit_says_what_it_sets_aside_and_another_variable_keeps_its_audits() {
    let (_server, lab, _) = study();
    let (audits, rulings) = (ruled(&lab, "urgent"), ruled(&lab, "topic"));
    lab.edit("codebook.yaml", "Housing costs.", "Homes.");
    let said = lab.both("status").1;
    let expected = format!("6 rulings, {} audits, 12 sample decisions and 12 corpus labels of \"topic\"", rulings - 6);
    assert_says(&said, &["24 labels", &expected]);
    assert_says(&lab.ok("codebook outdate topic --dry-run"), &[&expected]);
    assert!(audits > 0);
    assert_eq!((ruled(&lab, "urgent"), decisions(&lab).len()), (audits, 24));
}

#[test]
fn kept_votes_are_marked_and_stand_until_a_run_has_asked_again() {
    let (server, lab, calls_left) = study();
    let before = decisions(&lab);
    lab.edit("codebook.yaml", "the letter about", "this letter about");
    lab.ok("codebook keep topic");
    assert_says(&lab.both("report").1, &["\"topic\" has 24 decisions given under earlier wording"]);
    assert_eq!(lab.column("decisions", &["earlier_wording"])[..2], ["true", "false"]);
    calls_left.store(20, Ordering::Relaxed);
    lab.fails("jury run", &["gone"]);
    assert_eq!(decisions(&lab), before);

    calls_left.store(usize::MAX, Ordering::Relaxed);
    assert_says(&lab.both("jury run").1, &["This run has replaced", "has 12 decisions given under earlier wording"]);
    assert_eq!(decisions(&lab).len(), before.len());
    lab.ok("codebook keep topic --votes");
    server.take_chats();
    lab.ok("jury run --corpus --no-apprentice");
    assert_eq!((server.take_chats().len(), lab.export("decisions")[0].get("earlier_wording")), (0, None));
}

#[test]
fn a_trial_of_another_jury_waits_until_it_is_chosen() {
    let (_server, lab, calls_left) = study();
    let (before, labels, figures) = (decisions(&lab), lab.ok("export labels"), corpus(&lab));
    calls_left.store(9, Ordering::Relaxed);
    lab.fails("jury run --members a,a#2", &["gone"]);
    calls_left.store(usize::MAX, Ordering::Relaxed);
    assert_says(&lab.both("jury run --members d").1, &["These are the decisions of a, b, c", "moot jury adopt"]);
    assert_eq!((decisions(&lab), corpus(&lab)), (before.clone(), figures));

    assert_says(&lab.ok("jury adopt"), &["12 corpus labels of \"topic\""]);
    assert_eq!(decisions(&lab).len(), 24);
    lab.fails("undo 6", &["later work", "Changed the jury to d"]);
    lab.ok("undo 6 --yes");
    assert_eq!((decisions(&lab), lab.ok("export labels")), (before, labels));
    assert_eq!(lab.json("status")["settings"]["jury"]["members"], json!(["a", "b", "c"]));
}

#[test]
fn more_items_or_an_unfinished_run_of_another_way_leave_the_corpus_results() {
    let (_server, lab, calls_left) = study();
    let (before, figures) = (decisions(&lab), corpus(&lab));
    calls_left.store(3, Ordering::Relaxed);
    lab.fails("jury run --corpus --full", &["gone"]);
    assert_eq!((decisions(&lab), corpus(&lab)), (before.clone(), figures.clone()));
    assert_says(&lab.both("export decisions").1, &["the last run that finished"]);

    let lab = lab.with_items(30);
    assert_eq!((decisions(&lab), corpus(&lab)), (before, figures));
    assert_says(&lab.both("report").1, &["are partial"]);
    lab.ok("export archive -o archive");
}

#[test]
fn a_jury_of_imported_models_decides_nothing_on_a_variable_that_it_has_no_labels_for() {
    let lab = Lab::new().with_items(2);
    lab.write("votes.csv", "id,coder,topic,urgent\n1,x,parks,no\n2,x,rents,no\n");
    lab.ok("import labels votes.csv --kind model");
    lab.ok("jury run --members x");
    lab.ok("coders rename x y");
    lab.edit("codebook.yaml", "Housing costs.", "Homes.");
    assert_says(&lab.both("jury run").1, &["y abstains on topic"]);
    assert_eq!(lab.column("decisions", &["variable"]), ["urgent", "urgent"]);
    lab.ok("codebook keep topic");
    assert_eq!(lab.export("decisions").len(), 4);
    assert_says(&lab.ok("coders remove y"), &["2 labels and 2 sample decisions of \"topic\""]);
    assert!(lab.export("decisions").is_empty());
}

#[test]
fn undoing_a_merge_of_categories_takes_back_the_run_that_decided_by_it() {
    let (_server, lab, _) = study();
    let before = decisions(&lab);
    let merge = lab.json("codebook rename topic rents=roads")["action"].to_string();
    lab.ok("jury run");
    lab.fails(&format!("undo {merge}"), &["later work"]);
    lab.ok(&format!("undo {merge} --yes"));
    assert_eq!(decisions(&lab), before);
}

#[test]
fn decisions_go_with_the_imported_votes_and_the_members_that_they_rest_on() {
    let lab = Lab::with_codebook(crate::support::CODEBOOK).with_items(2);
    let import = |rows: &str| {
        lab.write("votes.csv", format!("id,coder,topic\n{rows}"));
        lab.ok("import labels votes.csv --kind model --repeats last");
        lab.json("history")[0]["number"].to_string()
    };
    import("1,x,roads\n1,y,roads\n1,z,rents\n2,x,rents\n2,y,rents\n2,z,rents");
    lab.ok("jury run --members x,y,z");
    let before = decisions(&lab);
    let wrong = import("1,x,parks\n1,y,parks");
    lab.ok("jury run");
    assert_ne!(decisions(&lab), before);
    lab.ok(&format!("undo {wrong} --yes"));
    assert_eq!(decisions(&lab), before);

    assert_says(&lab.ok("coders merge x y"), &["2 sample decisions"]);
    assert!(lab.export("decisions").is_empty());
}

#[test]
fn an_audit_s_value_is_read_as_it_was_spelt_when_its_request_went_out() {
    let (_server, lab, _) = study();
    let audit = || {
        lab.ok("supervisor export all.jsonl --all");
        let lines = std::fs::read_to_string(lab.path("all.jsonl")).unwrap();
        let mut requests = lines.lines().map(|line| serde_json::from_str::<Json>(line).unwrap());
        requests.find(|it| it["task"] == "audit" && it["candidates"][0]["value"] == "parks").unwrap()
    };
    let corrected_to = |request: &Json, value: &str| {
        lab.write("one.jsonl", json!({"id": request["id"], "correct": false, "value": value}).to_string());
        lab.ok("supervisor import one.jsonl --coder chair");
        let mut rows = lab.export("decisions").into_iter();
        rows.find(|row| row["item"] == request["item"] && row["variable"] == "topic").unwrap()["audit_value"].clone()
    };
    let early = audit();
    lab.ok("codebook rename topic roads=rents rents=roads");
    assert_eq!(corrected_to(&early, "roads"), "rents");
    assert_eq!(corrected_to(&audit(), "roads"), "roads");
}

#[test]
fn stale_labels_outside_the_sample_ask_for_a_run_on_the_corpus() {
    let (_server, lab, _) = study();
    let codebook = std::fs::read_to_string(lab.path("codebook.yaml")).unwrap();
    lab.write("codebook.yaml", codebook.replacen("question: ", "question: So ", 1));
    lab.ok("codebook keep topic");
    lab.ok("jury run");
    let (status, notes) = lab.both("status");
    assert_says(&notes, &["12 decisions given under earlier wording", "moot jury run --corpus"]);
    assert!(!status.contains("Next: moot jury run"), "{status}");
}
