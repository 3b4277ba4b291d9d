use serde_json::json;

use crate::support::{Lab, assert_says};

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
    for (coder, name) in topic["coders"].as_array().unwrap().iter().zip(["jury", "jury-r1", "x"]) {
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
    assert_says(&lab.ok("report --reference x"), &["jury (circular)", "The comparison is circular"]);
    lab.fails("report --reference nobody", &["no coder \"nobody\"", "r1"]);
}
