//! Studies that earlier versions stored.

use crate::support::{Lab, assert_says};

#[test]
fn a_study_of_format_1_opens_whole() {
    let lab = Lab::new().with_fixture("format-1");
    let tables = ["item_rows", "sample", "coder_rows", "judgement_rows", "runs", "answers"];
    let before = (tables.map(|table| lab.count(table)), lab.count("decisions"));
    assert_eq!(lab.count("pragma_user_version WHERE user_version = 1"), 1);

    // Columns may since have been added at the end.
    let (then, now) = (std::fs::read_to_string(lab.path("labels.csv")).unwrap(), lab.ok("export labels"));
    assert_eq!(then.lines().count(), now.lines().count());
    assert!(then.lines().zip(now.lines()).all(|(then, now)| now.starts_with(&format!("{then},"))));
    assert_eq!((tables.map(|table| lab.count(table)), lab.count("decision_rows")), before);
    // Format 1 let anything stand under `thinkaloud`.
    assert_eq!(lab.json("report")["variables"][0]["decided"], 18);
    assert!(lab.export("notes").is_empty());
    lab.fails("export thinkaloud", &["study.yaml, line", "mood"]);
}

#[test]
fn a_study_of_format_2_opens_whole_and_its_transcripts_are_traces() {
    let lab = Lab::new().with_fixture("format-2");
    assert_eq!(lab.count("pragma_user_version WHERE user_version = 2"), 1);
    assert_eq!(lab.ok("export labels"), std::fs::read_to_string(lab.path("labels.csv")).unwrap());

    let then: serde_json::Value =
        serde_json::from_slice(&std::fs::read(lab.path("thinkaloud.jsonl")).unwrap()).unwrap();
    assert_eq!(lab.export("thinkaloud")[0]["utterances"], then["utterances"]);
    assert_eq!(lab.column("traces", &["item", "coder", "origin"]), ["c02 first-pass spoken"]);
    assert_eq!(lab.export("traces")[0]["steps"][0], then["utterances"][0]["text"]);
    assert_eq!(lab.json("report")["usage"]["calls"], 24);
}

#[test]
fn a_study_of_format_4_gives_the_same_exports_and_costs() {
    let lab = Lab::new().with_fixture("format-4");
    assert_eq!(lab.count("pragma_user_version WHERE user_version = 4"), 1);
    let then = |name: &str| std::fs::read_to_string(lab.path(name)).unwrap();
    for what in ["labels", "traces", "rooms"] {
        assert_eq!(lab.ok(&format!("export {what}")), then(&format!("{what}.csv")));
    }
    let (before, now) = (serde_json::from_str::<serde_json::Value>(&then("report.json")).unwrap(), lab.json("report"));
    for figure in
        ["/usage/calls", "/usage_by_step/1/input_tokens", "/audit", "/variables/0/stages", "/variables/0/coders"]
    {
        assert_eq!(now.pointer(figure).unwrap(), before.pointer(figure).unwrap());
    }
}

#[test]
fn a_study_of_format_5_keeps_its_corpus_run() {
    let lab = Lab::new().with_fixture("format-5");
    assert_eq!(lab.count("pragma_user_version WHERE user_version = 5"), 1);
    let then = |name: &str| std::fs::read_to_string(lab.path(name)).unwrap();
    for what in ["labels", "decisions", "traces"] {
        assert_eq!(lab.ok(&format!("export {what}")), then(&format!("{what}.csv")));
    }
    let json = |name| serde_json::from_str::<serde_json::Value>(&then(name)).unwrap();
    assert_eq!(lab.export("thinkaloud")[0]["utterances"], json("thinkaloud.jsonl")["utterances"]);
    let (before, now) = (json("report.json"), lab.json("report --by year"));
    for figure in ["/usage", "/audit", "/variables/0/corpus", "/variables/0/shares"] {
        assert_eq!(now.pointer(figure).unwrap(), before.pointer(figure).unwrap());
    }
    assert_eq!(lab.count("embeddings"), 78);
}

#[test]
fn a_study_of_each_format_keeps_its_references_and_outlives_a_rename() {
    for format in ["1", "2", "4", "5", "5-jury"] {
        let lab = Lab::new().with_fixture(&format!("format-{format}"));
        let exports = || ["labels", "decisions", "predictions"].map(|what| lab.ok(&format!("export {what}")));
        let (before, variable) = (exports(), &lab.json("status")["codebook"]["variables"][0]);
        assert_eq!(lab.count("pragma_foreign_key_check"), 0, "format {format}");

        let [id, value] = [&variable["id"], &variable["categories"][0]["value"]].map(|it| it.as_str().unwrap());
        let rulings = || lab.column("decisions", &["item", "stage", "supervisor"]);
        let ruled = rulings();
        lab.ok(&format!("codebook rename {id} {value}=zqnew"));
        assert_eq!(rulings(), ruled, "format {format}");
        assert_eq!(exports()[0].lines().count(), before[0].lines().count(), "format {format}");
        lab.ok("undo");
        assert_eq!(exports(), before, "format {format}");
    }
}

#[test]
fn a_study_whose_items_hold_the_problems_of_traces_is_offered_the_repair() {
    let lab = Lab::new().with_fixture("format-6");
    assert_says(&lab.both("status").1, &["The problems of traces are among the items (3)", "--problems"]);
    let before = lab.ok("export items");
    assert_says(&lab.ok("items remove --problems"), &["Out of the results: 3 items"]);
    assert_eq!((lab.export("items").len(), lab.export("traces").len()), (4, 3));
    assert!(!lab.both("status").1.contains("problems"));
    lab.ok("undo");
    assert_eq!(lab.ok("export items"), before);
}
