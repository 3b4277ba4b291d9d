use serde_json::json;

use crate::support::scripted::{Scripted, two_against_one};
use crate::support::{Lab, assert_says};

const TYPES: &str = "variables:
  - { id: tags, type: multiple, question: Which?, categories: [{ value: a }, { value: '=b' }] }
  - { id: flag, type: boolean, question: Is it? }
  - { id: place, type: text, question: Where? }
";

#[test]
fn export_then_import_loses_nothing_in_either_format() {
    let lab = Lab::with_codebook(TYPES);
    let texts = ["=SUM(A1)", "'=already guarded", "🚌 a, \"b\"\r\nc", "-5"];
    lab.write(
        "items.jsonl",
        texts.iter().zip(1..).map(|(text, id)| format!("{}\n", json!({"id": id, "text": text}))).collect::<String>(),
    );
    lab.write(
        "labels.csv",
        "item,variable,value,evidence\n1,tags,a|=b,SUM\n2,tags,|,\n3,flag,no,not there\n3,place,@home,c\n",
    );
    lab.ok("import items items.jsonl");
    lab.ok("import labels labels.csv --kind human --coder r1");
    let labels = lab.export("labels");
    assert_eq!(
        Vec::from_iter(labels.iter().map(|label| &label["value"])),
        [&json!(["=b", "a"]), &json!([]), &json!(false), &json!("@home")]
    );
    assert_eq!(labels[3]["evidence_start"], 10);

    for what in ["items", "labels"] {
        let sheet = lab.ok(&format!("export {what}"));
        for record in csv::Reader::from_reader(sheet.as_bytes()).records() {
            assert!(record.unwrap().iter().all(|cell| !cell.starts_with(['=', '@'])), "{sheet}");
        }
    }
    for format in ["csv", "excel-csv", "jsonl"] {
        let copy = Lab::with_codebook(TYPES);
        for what in ["items", "labels"] {
            copy.write("file", lab.ok(&format!("export {what} --format {format}")));
            copy.ok(&format!("import {what} file"));
        }
        assert_eq!(copy.column("items", &["text"]), texts);
        assert_eq!(copy.export("labels"), labels);
    }
}

#[test]
fn a_jurys_labels_can_be_imported_again_without_posing_as_a_run() {
    let server = Scripted::start(two_against_one);
    let lab = server.lab(2);
    lab.ok("jury run --members a,b,c");
    lab.ok("export labels -o labels.jsonl");
    assert_says(&lab.both("import labels labels.jsonl").1, &["a, b, c, jury, jury-r1 were passed over"]);

    let copy = Lab::new().with_items(2);
    copy.ok(&format!("import labels {}", lab.path("labels.jsonl").display()));
    copy.ok("jury run --members a,b,c");
    assert_eq!(copy.column("decisions", &["value", "evidence"]), lab.column("decisions", &["value", "evidence"]));
}

#[test]
fn an_export_cannot_overwrite_the_study() {
    let lab = Lab::new().with_items(1);
    lab.fails("export items -o study.sqlite", &["study's own file"]);
    lab.fails("export items -o missing/items.csv", &["missing", "No such file"]);
    assert_eq!(lab.export("items").len(), 1);
}
