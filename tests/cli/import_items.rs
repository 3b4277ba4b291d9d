use serde_json::json;

use crate::support::{Lab, assert_says, signal, wait_until};

fn imported(name: &str, content: impl AsRef<[u8]>, options: &str) -> Vec<String> {
    let lab = Lab::new();
    lab.write(name, content);
    lab.ok(format!("import items {name} {options}").trim());
    lab.column("items", &["id", "text"])
}

#[test]
fn files_as_people_save_them_read_like_a_clean_one() {
    let utf16: Vec<u8> =
        "\u{feff}id\ttext\r\n007\tNA\r\n2\tCafé, \"x\"\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let files: [(&str, &[u8], &str); 9] = [
        ("clean.csv", "id,text\n007,NA\n2,\"Café, \"\"x\"\"\"".as_bytes(), ""),
        ("excel.csv", "\u{feff}ID;Text;\r\n007;NA;\r\n;;\r\n\r\n2;\"Café, \"\"x\"\"\";\r\n".as_bytes(), ""),
        ("titled.csv", "sep=,\nSurvey 2024,\n\n Id , TEXT \n007,NA\n2,\"Café, \"\"x\"\"\"\n".as_bytes(), ""),
        ("mac.csv", "id,text\r007,NA\r2,\"Café, \"\"x\"\"\"\r".as_bytes(), ""),
        ("plain.tsv", "id\ttext\n007\tNA\n2\tCafé, \"x\"\n".as_bytes(), ""),
        ("unicode.txt", &utf16, ""),
        ("western.csv", b"id;text\n007;NA\n2;Caf\xe9, \"x\"\n", "--encoding windows-1252"),
        ("named.csv", "doc,body\n007,NA\n2,\"Café, \"\"x\"\"\"".as_bytes(), "--id DOC --text body"),
        ("lines.jsonl", "{\"id\":\"007\",\"text\":\"NA\"}\r\n\n{\"text\":\"Café, \\\"x\\\"\",\"id\":2}".as_bytes(), ""),
    ];
    for (name, content, options) in files {
        assert_eq!(imported(name, content, options), ["007 NA", "2 Café, \"x\""], "{name}");
    }
}

#[test]
fn texts_and_ids_stay_as_they_were() {
    assert_eq!(
        imported("a.jsonl", r#"{"id":1234567890123456789012345,"text":"a<b\f c"}"#, ""),
        ["1234567890123456789012345 a<b\u{c} c"]
    );
    assert_eq!(imported("a.tsv", "id\ttext\n1\t\"Hi\" she said\n", ""), ["1 \"Hi\" she said"]);
    assert_eq!(
        imported("a.csv", "id,head,body\n1,Title,\"A\n\nB\"\n", "--text head --text body --split paragraphs"),
        ["1#1 Title", "1#2 A", "1#3 B"]
    );
}

#[test]
fn a_broken_row_is_named_and_nothing_is_imported() {
    let good: String = (1..=5_000).map(|n| format!("{n},text {n}\n")).collect();
    let long = format!("x,{}\n", "a".repeat(1_000_001));
    let cases: [(&[u8], &[&str]); 8] = [
        (b"x,one,two\n", &["row 5003", "has 2 cells, and this row has 3", "quotes"]),
        (b"x\n", &["row 5003", "this row has 1"]),
        (b"x,\"open\ny,next\n", &["row 5003", "does not close"]),
        (b"x, \n", &["row 5003", "text is empty", "--skip-empty"]),
        (b",words\n", &["row 5003", "id is empty"]),
        (b"\r\n\n7,other\n", &["row 5005", "\"7\" has another text in row 9"]),
        (b"x,caf\xe9\n", &["row 5003", "not UTF-8", "--encoding"]),
        (long.as_bytes(), &["row 5003", "limit is 1 MB"]),
    ];
    let lab = Lab::new();
    for (row, expected) in cases {
        lab.write("broken.csv", [b"id,text\n0,\"two\nlines\"\n", good.as_bytes(), row].concat());
        lab.fails("import items broken.csv", &[expected, &["broken.csv"]].concat());
        assert_eq!(lab.count("item_rows"), 0);
    }
    lab.write("broken.jsonl", "{\"text\":\"a\"}\n{\"text\":\n");
    lab.fails("import items broken.jsonl", &["broken.jsonl, line 2", "not one JSON object"]);
    lab.write("other.csv", "id,body\n1,a\n");
    lab.fails("import items other.csv", &["lacks a column named text", "id, body", "--text"]);
}

#[test]
fn repeating_an_import_changes_nothing_even_without_ids() {
    let lab = Lab::new();
    lab.write("answers.csv", "text,year\nNo,2020\nYes,2020\nNo,2021\n");
    assert_eq!(lab.json("import items answers.csv")["added"], 3);
    let before = lab.export("items");
    let again = lab.json("import items answers.csv");
    assert_eq!((&again["added"], &again["unchanged"]), (&json!(0), &json!(3)));
    assert_eq!(lab.export("items"), before);
    assert_eq!(before[2]["year"], "2021");

    lab.write("later.csv", "text,year\nNo,2022\n");
    for added in [1, 0] {
        assert_eq!(lab.json("import items later.csv")["added"], added);
    }
}

#[test]
fn a_killed_import_shows_nothing_and_can_be_repeated() {
    let lab = Lab::new().with_items(1);
    lab.write("many.csv", format!("id,text\n{}", (0..60_000).map(|n| format!("m{n},text\n")).collect::<String>()));
    let mut import = lab.spawn("import items many.csv");
    wait_until("rows are written", || lab.count("item_rows") > 1);
    signal(import.id(), "KILL");
    import.wait().unwrap();
    assert_eq!(lab.export("items").len(), 1);
    assert_says(&lab.ok("import items many.csv"), &["Imported 60000 items", "has 60001"]);
}
