use std::collections::BTreeSet;

use crate::support::{Lab, assert_says};

fn with_rows(ids: impl Iterator<Item = usize>, settings: &str) -> Lab {
    let lab = Lab::new();
    lab.write("study.yaml", settings);
    add(&lab, ids);
    lab
}

fn add(lab: &Lab, ids: impl Iterator<Item = usize>) {
    let rows: String = ids.map(|n| format!("{n},text {n},{}\n", if n % 10 == 0 { "rare" } else { "usual" })).collect();
    lab.write("items.csv", format!("id,text,kind\n{rows}"));
    lab.ok("import items items.csv");
}

fn drawn(lab: &Lab) -> BTreeSet<usize> {
    lab.column("items", &["in_sample", "id"]).iter().filter_map(|row| row.strip_prefix("true ")?.parse().ok()).collect()
}

#[test]
fn the_draw_ignores_row_order_follows_the_seed_and_keeps_its_items_when_enlarged() {
    let lab = with_rows(0..500, "sample: { size: 50 }");
    let first = drawn(&lab);
    assert_eq!(first.len(), 50);
    assert_eq!(drawn(&with_rows((0..500).rev(), "sample: { size: 50 }")), first);
    assert_eq!(lab.column("items", &["sample_chance"]), ["0.1"; 500]);

    lab.write("study.yaml", "sample: { size: 80 }");
    assert!(drawn(&lab).is_superset(&first) && drawn(&lab).len() == 80);
    lab.write("study.yaml", "sample: { size: 50, seed: 2 }");
    assert_ne!(drawn(&lab), first);
}

#[test]
fn strata_are_drawn_in_proportion() {
    let lab = with_rows(0..500, "sample: { size: 50, stratify: Kind }");
    assert_eq!(drawn(&lab).iter().filter(|&id| id % 10 == 0).count(), 5);
    lab.write("study.yaml", "sample: { stratify: year }");
    lab.fails("export items", &["\"year\"", "kind"]);
}

#[test]
fn items_that_come_after_labelling_began_are_drawn_at_the_same_rate() {
    let lab = with_rows(0..500, "sample: { size: 50 }");
    let first = drawn(&lab);
    lab.write("labels.csv", "id,topic\n1,roads\n");
    let notes = lab.both("import labels labels.csv --kind human --coder r1").1;
    assert_says(&notes, &["labels 0 of its 50 items", "No column was taken as labels for: urgent"]);
    add(&lab, 500..700);
    assert!(drawn(&lab).is_superset(&first));
    assert_eq!(drawn(&lab).len(), 70);
}
