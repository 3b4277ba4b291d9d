//! Faults that users reported in other annotation tools, one test for each. Those that need the window are in
//! `ui/tests/reported-faults.test.js`: the key of a 15th category, and how long ids, markup, emoji and control
//! characters are shown.

use rust_xlsxwriter::Workbook;

use crate::support::scripted::Scripted;
use crate::support::{Lab, assert_says};

const FORMATS: [&str; 4] = ["csv", "jsonl", "xlsx", "parquet"];

fn with_file(name: &str, content: impl AsRef<[u8]>) -> Lab {
    let lab = Lab::new();
    lab.write(name, content);
    lab.ok(&format!("import items {name}"));
    lab
}

/// The study has these items, and so has one made from its export in any format.
#[track_caller]
fn assert_items(lab: &Lab, expected: &[&str]) {
    assert_eq!(lab.column("items", &["id", "text"]), expected);
    for format in FORMATS {
        lab.ok(&format!("export items -o out.{format}"));
        let copy = with_file(&format!("in.{format}"), std::fs::read(lab.path(&format!("out.{format}"))).unwrap());
        assert_eq!(copy.column("items", &["id", "text"]), expected, "{format}");
    }
}

/// doccano #88, Label Studio #8569.
#[test]
fn a_utf16_or_semicolon_csv_imports() {
    let table = "\u{feff}id;text\r\n1;Café, 🚌\r\n";
    let utf16 = |order: fn(u16) -> [u8; 2]| Vec::from_iter(table.encode_utf16().flat_map(order));
    for bytes in [table.into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        assert_eq!(with_file("a.csv", bytes).column("items", &["id", "text"]), ["1 Café, 🚌"]);
    }
}

/// Argilla #3265.
#[test]
fn a_19_digit_id_is_not_rounded_and_one_that_was_is_refused() {
    let lab = with_file("a.json", r#"[{"id":1234567890123456788,"text":"a"},{"id":1234567890123456789,"text":"a"}]"#);
    assert_items(&lab, &["1234567890123456788 a", "1234567890123456789 a"]);

    let mut workbook = Workbook::new();
    workbook
        .add_worksheet()
        .write_row(0, 0, ["id", "text"])
        .unwrap()
        .write_row(1, 0, [1.234567890123456e18, 1.0])
        .unwrap();
    workbook.save(lab.path("rounded.xlsx")).unwrap();
    lab.write("rounded.csv", "id,text\n1.23457E+18,a\n");
    for file in ["rounded.xlsx", "rounded.csv"] {
        lab.fails(&format!("import items {file}"), &["row 2", "lost its last digits", "formatted as text"]);
    }
}

/// Argilla #5630.
#[test]
fn an_empty_text_cell_is_named_as_such() {
    let lab = Lab::new();
    lab.write("a.csv", "id,text\n1,a\n2,\n");
    lab.fails("import items a.csv", &["a.csv, row 3", "the text is empty", "--skip-empty"]);
}

/// INCEpTION #4791, #1799, #5408.
#[test]
fn a_bom_leaves_the_text_and_control_characters_block_no_export() {
    let lab = with_file("a.csv", "\u{feff}text,id\none\u{c}two\u{1}\u{1b},1\n");
    std::fs::create_dir(lab.path("texts")).unwrap();
    lab.write("texts/2.txt", "\u{feff}three");
    lab.ok("import items texts");
    assert_items(&lab, &["1 one\u{c}two\u{1}\u{1b}", "2 three"]);
}

/// Label Studio #1347.
#[test]
fn an_emoji_before_a_span_does_not_shift_its_offsets() {
    let lab = with_file("a.csv", "id,text\n1,🚌🚌 Potholes again\n");
    lab.write("labels.csv", "id,topic,evidence\n1,roads,Potholes\n");
    lab.ok("import labels labels.csv --kind human --coder r1");
    assert_eq!(lab.column("labels", &["evidence", "evidence_start", "evidence_end"]), ["Potholes 3 11"]);
}

/// Label Studio #4033.
#[test]
fn commas_in_a_text_make_no_extra_columns() {
    let sheet = with_file("a.jsonl", r#"{"id":1,"text":"a, \"b\",\nc"}"#).ok("export items");
    let rows: Vec<_> = csv::Reader::from_reader(sheet.as_bytes()).records().map(Result::unwrap).collect();
    assert_eq!((rows.len(), rows[0].len(), &rows[0][1]), (1, 4, "a, \"b\",\nc"));
}

/// doccano #1476. `export.rs` tries the same on generated texts.
#[test]
fn export_then_import_loses_no_label() {
    let lab = Lab::new().with_items(2);
    lab.write("labels.csv", "id,coder,topic,urgent\n1,r1,roads,no\n1,r2,rents,\n2,r1,parks,yes\n");
    assert_eq!(lab.json("import labels labels.csv --kind human")["added"], 5);
    for format in FORMATS {
        let copy = Lab::new().with_items(2);
        lab.ok(&format!("export labels -o {}.{format}", copy.path("labels").display()));
        copy.ok(&format!("import labels labels.{format}"));
        assert_eq!(copy.export("labels"), lab.export("labels"), "{format}");
    }
}

/// Label Studio #5873, where it took 4 minutes. Its time is a matter for the benchmarks.
#[test]
fn fifty_thousand_records_export_whole() {
    let lab = Lab::new().with_items(50_000);
    lab.write("labels.csv", format!("id,topic\n{}", String::from_iter((1..=50_000).map(|id| format!("{id},roads\n")))));
    lab.ok("import labels labels.csv --kind human --coder r1");
    assert_eq!(lab.ok("export labels").lines().filter(|row| row.contains(",r1,roads,")).count(), 50_000);
}

/// INCEpTION #2219.
#[test]
fn two_coders_with_no_item_in_common_have_no_alpha() {
    let lab = Lab::new();
    lab.write("labels.csv", "item,coder,value\n1,r1,a\n2,r1,b\n3,r2,a\n4,r2,b\n");
    assert!(lab.json("agreement labels.csv")["alpha"].is_null());
    assert_says(&lab.ok("agreement labels.csv"), &["undefined", "no item in common"]);
}

/// autolabel #325.
#[test]
fn a_models_answer_outside_the_list_is_not_stored_as_a_label() {
    let server = Scripted::start(|chat| chat.answer(if chat.item() == 2 { "trains" } else { "roads" }, 1));
    let lab = server.lab(3);
    assert_says(&lab.both("jury run --members a").1, &["\"trains\" is not an answer"]);
    let labels = lab.column("labels", &["item", "value"]);
    assert!(labels.contains(&"1 roads".into()) && labels.iter().all(|label| !label.contains("trains")), "{labels:?}");
}

/// Seen in Potato.
#[test]
fn angle_brackets_and_leading_zeros_stay() {
    assert_items(&with_file("a.csv", "id,text\n007,if a<b and c>d\n7,NA\n"), &["007 if a<b and c>d", "7 NA"]);
}
