use std::fs;

use moot_core::sample::ticket;
use serde_json::{Value as Json, json};

use crate::support::scripted::Scripted;
use crate::support::{Lab, assert_says};

const TOPICS: [&str; 3] = ["roads", "rents", "parks"];

/// Fifty items on which `r1` and the model `x` make the table 20, 5 / 10, 15, whose kappa is 0.4.
fn labelled() -> Lab {
    let lab = Lab::new().with_items(50);
    let column = |is_roads: fn(usize) -> bool| {
        let rows: String = (1..=50).map(|n| format!("{n},{}\n", if is_roads(n) { "roads" } else { "rents" })).collect();
        lab.write("labels.csv", format!("id,topic\n{rows}"));
    };
    column(|n| n <= 20 || (26..=35).contains(&n));
    lab.ok("import labels labels.csv --kind model --coder x");
    column(|n| n <= 25);
    lab.ok("import labels labels.csv --kind human --coder r1");
    lab.ok("jury run --members x");
    lab
}

#[test]
fn the_jury_and_its_members_are_scored_against_the_person() {
    let report = labelled().json("report");
    let topic = &report["variables"][0];
    assert_eq!((&topic["reference"], &topic["commonest"]["accuracy"]), (&json!("r1"), &json!(0.5)));
    for (coder, name) in topic["coders"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|coder| coder["coder"] != "jury-calibrated")
        .zip(["jury", "jury-r1", "x"])
    {
        let figure = |name: &str| (coder[name].as_f64().unwrap() * 1e6).round() / 1e6;
        assert_eq!(
            (coder["coder"].as_str().unwrap(), figure("n"), figure("accuracy"), figure("kappa")),
            (name, 50.0, 0.7, 0.4)
        );
    }
    assert_eq!(report["variables"][1]["reference"], json!(null));
}

#[test]
fn a_reference_from_the_jury_is_marked_circular_and_an_unknown_one_is_refused() {
    let lab = labelled();
    assert_says(&lab.ok("report --reference x"), &["jury (circular;", "The comparison is circular"]);
    lab.fails("report --reference nobody", &["no coder \"nobody\"", "r1"]);
}

/// A seeded number below `bound`.
fn chance(what: &str, item: usize, bound: u64) -> usize {
    (ticket(1, &format!("{what} {item}")) % bound) as usize
}

fn truth(item: usize) -> usize {
    chance("truth", item, 3)
}

/// Imports one coder's topics, by their place in `TOPICS`.
fn import(lab: &Lab, coder: &str, kind: &str, items: impl IntoIterator<Item = usize>, topic: impl Fn(usize) -> usize) {
    let rows: String = items.into_iter().map(|item| format!("{item},{}\n", TOPICS[topic(item)])).collect();
    lab.write("labels.csv", format!("id,topic\n{rows}"));
    lab.ok(&format!("import labels labels.csv --kind {kind} --coder {coder}"));
}

/// 600 items with three members' votes on all, and a person's labels of the 200 drawn.
fn corpus(vote: fn(&str, usize) -> usize) -> Lab {
    let lab = Lab::new().with_items(600);
    let drawn = lab.export("items").into_iter().filter(|item| item["in_sample"] == true);
    import(&lab, "coder", "human", drawn.map(|item| item["id"].as_str().unwrap().parse().unwrap()), truth);
    ["x", "y", "z"].iter().for_each(|member| import(&lab, member, "model", 1..=600, |item| vote(member, item)));
    lab.ok("jury run --members x,y,z");
    lab
}

fn topic(lab: &Lab, options: &str) -> Json {
    lab.json(format!("report {options}").trim())["variables"][0].take()
}

fn coder<'a>(report: &'a Json, name: &str) -> &'a Json {
    report["coders"].as_array().unwrap().iter().find(|coder| coder["coder"] == name).unwrap()
}

#[test]
fn the_pooled_label_learns_the_members_biases_and_corrects_the_corpus_shares() {
    // x takes parks for roads, y takes rents for roads, and z guesses.
    let lab = corpus(|member, item| match (member, truth(item)) {
        ("x", 2) | ("y", 1) => 0,
        ("z", _) => chance("guess", item, 3),
        (_, right) => right,
    });
    let report = topic(&lab, "");
    assert_eq!(
        (&report["best"], &coder(&report, "jury-calibrated")["accuracy"]),
        (&json!("jury-calibrated"), &json!(1.0))
    );
    let pooled: Vec<_> = lab.export("labels").into_iter().filter(|row| row["coder"] == "jury-calibrated").collect();
    assert!(
        pooled.len() == 600
            && (1..)
                .zip(&pooled)
                .all(|(item, row)| row["value"] == TOPICS[truth(item)] && row["probability"].as_f64() > Some(0.5))
    );

    let (shares, real) = (&report["shares"], (1..=600).filter(|&item| truth(item) == 0).count() as f64 / 600.0);
    let width = |interval: &str| {
        ["high", "low"].map(|bound| shares["categories"][0]["share"][interval][bound].as_f64().unwrap())
    };
    let ([high, low], [wide_high, wide_low]) = (width("interval"), width("sample_interval"));
    assert!(
        shares["other_items"] == 400 && (low..high).contains(&real) && high - low < 0.7 * (wide_high - wide_low),
        "{shares}"
    );
    let predictions = lab.export("predictions");
    assert_eq!((predictions.len(), predictions.iter().filter(|row| !row["reference"].is_null()).count()), (600, 200));
    assert!(predictions.iter().all(|row| row["source"] == "jury-calibrated" && row["sample_chance"] == 1.0 / 3.0));
}

#[test]
fn votes_that_are_noise_pool_to_chance_and_are_not_praised() {
    let report = topic(&corpus(|member, item| chance(member, item, 3)), "");
    let pooled = coder(&report, "jury-calibrated");
    assert!(pooled["accuracy"].as_f64() < Some(0.42) && pooled["kappa"].as_f64().unwrap().abs() < 0.12, "{pooled}");
    assert!(!report["summary"].to_string().contains("best source"), "{}", report["summary"]);
}

#[test]
fn derived_sources_change_no_alpha_and_labels_after_seeing_others_stay_out_of_the_reference() {
    let lab = Lab::new().with_items(60);
    import(&lab, "coder", "human", 1..=55, truth);
    ["x", "y"]
        .iter()
        .for_each(|member| import(&lab, member, "model", 1..=60, |item| truth(item) * chance(member, item, 4).min(1)));
    let before = topic(&lab, "");
    lab.ok("jury run --members x,y");
    lab.write(
        "late.csv",
        format!("item,variable,value,blind\n1,topic,{},false\n56,topic,roads,false\n", TOPICS[(truth(1) + 1) % 3]),
    );
    lab.ok("import labels late.csv --coder coder");

    let after = topic(&lab, "");
    assert!(after["agreement"]["members"]["alpha"]["value"].is_f64() && coder(&after, "jury-calibrated")["n"] == 55);
    assert_eq!([&after["agreement"], &after["dawid_skene"]], [&before["agreement"], &before["dawid_skene"]]);
    assert_eq!(coder(&after, "x")["accuracy"], coder(&before, "x")["accuracy"]);
    assert_eq!(after["reference_items"], json!({"used": 55, "split": 0, "unlabelled": 5, "not_blind": 1}));
    assert_eq!((&after["conformity"][0]["coder"], &after["conformity"][0]["changed"]), (&json!("coder"), &json!(1)));
}

#[test]
fn several_people_make_a_majority_and_an_item_that_they_split_on_is_averaged() {
    let lab = Lab::new().with_items(50);
    import(&lab, "p", "human", 1..=50, |_| 0);
    import(&lab, "q", "human", 1..=50, |item| usize::from(item <= 10));
    import(&lab, "x", "model", 1..=50, |item| if item > 45 { 2 } else { 0 });
    let report = topic(&lab, "--epsilon 0.1");
    assert_eq!(
        (&report["reference"], &report["reference_items"]["split"], &coder(&report, "p")["circular"]),
        (&json!("majority"), &json!(10), &json!(true))
    );
    assert!((coder(&report, "x")["accuracy"].as_f64().unwrap() - 0.8).abs() < 1e-9);
    assert_eq!(coder(&report, "x")["alt_test"]["advantage"], 0.9);
    assert_eq!(coder(&topic(&lab, "--reference q"), "p")["circular"], false);
}

#[test]
fn an_undefined_figure_is_a_reason() {
    let lab = Lab::new().with_items(4);
    import(&lab, "x", "model", 1..=2, |_| 0);
    import(&lab, "y", "model", 3..=4, |_| 0);
    import(&lab, "z", "model", 3..=4, |_| 0);
    assert_says(
        &lab.ok("report").replace("\n ", ""),
        &["there is none: no person has labelled 50", "single category", "two coders"],
    );
    let report = topic(&lab, "--reference y");
    for (name, reason) in [("x", "no item in common"), ("z", "single category")] {
        assert!(coder(&report, name)["kappa"].is_null());
        assert_says(&coder(&report, name)["undefined"].to_string(), &[reason]);
    }
}

#[test]
fn the_html_file_needs_nothing_else_and_keeps_text_as_text() {
    let lab = labelled();
    lab.edit("codebook.yaml", "name: Letters", "name: <script>alert(1)</script>");
    import(&lab, "<img>", "model", 1..=50, truth);
    lab.ok("report --html report.html --with ids,names");
    let page = fs::read_to_string(lab.path("report.html")).unwrap();
    assert_says(
        &page,
        &["&lt;img&gt;", "70.0%", "class=\"whisker\"", "rents by the reference, roads by jury:</b> 26, 27,"],
    );
    assert!(["<script", "<img", "src=", "http", "It goes on"].iter().all(|unwanted| !page.contains(unwanted)));
}

#[test]
fn an_edit_is_set_beside_the_results_before_it() {
    let server = Scripted::start(|chat| {
        let is_rewritten = chat.0["messages"][0]["content"].as_str().unwrap().contains("Trees");
        chat.answer(if chat.item() > 6 || (is_rewritten && chat.item() > 2) { "parks" } else { "roads" }, 1)
    });
    let lab = server.lab(8);
    import(&lab, "coder", "human", 1..=8, |_| 2);
    lab.ok("jury run --members a");
    lab.database()
        .execute_batch(
            "INSERT INTO exposure_rows SELECT max(person), 3, 1, (SELECT max(at) FROM judgement_rows) FROM actions",
        )
        .unwrap();
    assert_eq!(topic(&lab, "")["development_items"], 0);

    lab.edit("codebook.yaml", "Green spaces.", "Trees.");
    lab.ok("codebook keep topic");
    lab.ok("jury run");
    let report = topic(&lab, "");
    let revision = &report["revision"];
    assert_eq!(revision["edits"], json!([{"part": "parks", "before": "Green spaces.", "after": "Trees."}]));
    assert_eq!(
        [&revision["before"]["accuracy"], &revision["after"]["accuracy"], &revision["paired"]["p"]]
            .map(|figure| (figure.as_f64().unwrap() * 1e3).round()),
        [250.0, 750.0, 125.0]
    );
    assert_says(
        &format!("{} {}", report["summary"], report["methods"]),
        &["1 development item", "development figures"],
    );
}
