use std::io::Read;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value as Json, json};

use crate::support::scripted::{Scripted, two_against_one};
use crate::support::{Lab, assert_says};

const TYPES: &str = "variables:
  - { id: tags, type: multiple, question: Which?, categories: [{ value: a }, { value: '=b' }] }
  - { id: flag, type: boolean, question: Is it? }
  - { id: place, type: text, question: Where? }
";

const FORMATS: [&str; 5] = ["csv", "excel-csv", "jsonl", "xlsx", "parquet"];

fn carry(what: &str, format: &str, from: &Lab, to: &Lab) {
    from.ok(&format!("export {what} --format {format} -o {}", to.path("file").display()));
    to.ok(&format!("import {what} file"));
}

fn lines(records: impl Iterator<Item = Json>) -> String {
    records.map(|record| format!("{record}\n")).collect()
}

const AWKWARD: &str = "([=+@',;\"|\t\r\n é🚌\u{0}\u{c}\u{feff}\u{ffff}<&-]|_x000D_|007|1E5|NA|null|TRUE){0,5}";

proptest! {
    #![proptest_config(Config { cases: 4, max_shrink_iters: 0, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn whatever_the_texts_export_then_import_loses_nothing(rows in prop::collection::vec([AWKWARD; 4], 150)) {
        let lab = Lab::with_codebook(TYPES);
        let rows = || rows.iter().enumerate().filter(|(_, [_, text, ..])| !text.trim().is_empty());
        let id = |at: usize, start: &str| format!("{start}{at}");
        lab.write("items.jsonl", lines(rows().map(|(at, [start, text, note, _])| json!({"id": id(at, start), "text": text, "note": note}))));
        lab.write("labels.jsonl", lines(rows().map(|(at, [start, text, _, place])| {
            let tags = &["a", "=b"][..at % 3];
            json!({"id": id(at, start), "coder": format!("-{}", at % 2), "tags": tags, "flag": at % 2 == 0, "place": place, "place_evidence": text})
        })));
        lab.ok("import items items.jsonl");
        lab.ok("import labels labels.jsonl --kind model");
        let (items, labels) = (lab.column("items", &["id", "text", "note"]), lab.export("labels"));
        for format in FORMATS {
            let copy = Lab::with_codebook(TYPES);
            ["items", "labels"].into_iter().for_each(|what| carry(what, format, &lab, &copy));
            for (read, written) in copy.column("items", &["id", "text", "note"]).iter().zip(&items) {
                prop_assert_eq!(read, written, "{}", format);
            }
            for (read, written) in copy.export("labels").iter().zip(&labels) {
                prop_assert_eq!(read, written, "{}", format);
            }
            prop_assert_eq!((copy.count("items"), copy.count("judgements")), (items.len(), labels.len()));
        }
    }
}

#[test]
fn numbers_flags_offsets_and_probabilities_survive_the_typed_formats() {
    let lab = Lab::new();
    lab.write(
        "items.jsonl",
        r#"{"id":1,"text":"Go on. Go on.","year":2020,"share":0.25,"open":true,"tweet":1234567890123456789}"#,
    );
    let label = json!({"item": 1, "coder": "m", "kind": "model", "variable": "topic", "value": "roads", "evidence": "Go on.", "evidence_start": 7, "probabilities": {"roads": 0.75, "rents": 0.25}});
    lab.write("labels.jsonl", label.to_string());
    lab.ok("import items items.jsonl");
    lab.ok("import labels labels.jsonl");
    for (format, tweet) in [("xlsx", json!("1234567890123456789")), ("parquet", json!(1234567890123456789_i64))] {
        let copy = Lab::new();
        ["items", "labels"].into_iter().for_each(|what| carry(what, format, &lab, &copy));
        let (item, read) = (&copy.export("items")[0], &copy.export("labels")[0]);
        assert_eq!(json!([item["year"], item["share"], item["open"], item["tweet"]]), json!([2020, 0.25, true, tweet]));
        assert_eq!((&read["evidence_start"], &read["probabilities"]), (&json!(7), &label["probabilities"]));
    }
}

#[test]
fn a_workbook_has_no_formula_and_refuses_what_it_cannot_hold() {
    let lab = Lab::new();
    lab.write("items.csv", "id,text\n1,=1+1\n");
    lab.ok("import items items.csv");
    lab.ok("export items -o items.xlsx");
    let (mut archive, mut sheet) =
        (zip::ZipArchive::new(std::fs::File::open(lab.path("items.xlsx")).unwrap()).unwrap(), String::new());
    archive.by_name("xl/worksheets/sheet1.xml").unwrap().read_to_string(&mut sheet).unwrap();
    assert!(sheet.contains("<t>=1+1</t>") && !sheet.contains("<f>"), "{sheet}");

    lab.write("long.csv", format!("id,text\nessay,{}\n", "🚌".repeat(16_384)));
    lab.ok("import items long.csv");
    lab.fails("export items -o long.xlsx", &["\"text\" of id \"essay\"", "32,767", "Parquet"]);
    assert!(!lab.path("long.xlsx").exists());
    lab.ok("export items -o long.parquet");
}

#[test]
fn export_then_import_loses_nothing_in_any_format() {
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
    for format in FORMATS {
        let copy = Lab::with_codebook(TYPES);
        for what in ["items", "labels"] {
            carry(what, format, &lab, &copy);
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
    lab.fails("export items --format csv -o study.sqlite", &["study's own file"]);
    lab.fails("export items -o missing/items.csv", &["missing", "No such file"]);
    assert_eq!(lab.export("items").len(), 1);
}

#[test]
fn csv_leaves_numbers_alone_and_says_where_it_adds_an_apostrophe() {
    let lab = Lab::new();
    lab.write("items.csv", "id,text,score\na,Fine.,+1\nb,Poor.,-2\n");
    lab.ok("import items items.csv");
    let (sheet, said) = lab.both("export items");
    assert!(sheet.contains(",+1\n") && sheet.contains(",-2\n") && said.is_empty(), "{sheet}{said}");

    lab.write("more.csv", "id,text\n-Xk3fQ,@you there\n");
    lab.ok("import items more.csv");
    let (sheet, said) = lab.both("export items");
    assert_says(&sheet, &["'-Xk3fQ,'@you there"]);
    assert_says(&said, &["cells of id, text could", "offsets count from the character after it", ".parquet"]);
    assert!(!lab.both("export items -o items.parquet").1.contains("apostrophe"));
}

#[test]
fn the_ending_decides_the_format_and_an_unknown_one_is_refused() {
    let lab = Lab::new().with_items(1);
    for name in ["x.sav", "x.docx"] {
        lab.fails(&format!("export items -o {name}"), &["does not write", ".csv, .jsonl, .xlsx or .parquet"]);
        assert!(!lab.path(name).exists());
    }
    lab.fails("export items --format csv -o x.xlsx", &["the ending of another format"]);
    for (options, name, start) in [("", "x.XLSX", "PK"), ("", "x", "id,"), (" --format jsonl", "x.txt", "{")] {
        lab.ok(&format!("export items -o {name}{options}"));
        assert!(std::fs::read(lab.path(name)).unwrap().starts_with(start.as_bytes()), "{name}");
    }
}
