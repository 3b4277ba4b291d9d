//! Copies of a study that is in use.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::Lab;
use crate::support::served::Served;

#[test]
fn a_backup_of_an_open_study_is_whole_and_private_with_whisper() {
    let lab = Lab::new().with_items(3).with_speech().with("USER", "owner");
    fs::create_dir(lab.path("words")).unwrap();
    lab.write("words/own.yaml", "extends: english\n");
    fs::copy(lab.path("parks.mp3"), lab.path("2.mp3")).unwrap();
    lab.ok("import audio 2.mp3 --coder first");
    lab.write("study.yaml", "# Kept as written.\nthinkaloud: { phrases: words/own.yaml }\n");

    // The vote is only in the log, which the server keeps open, and another write is half done.
    let served = Served::start(&lab, "--port 0");
    let (room, _) = served.open(json!({"kind": "norming", "items": {"ids": ["1"]}}));
    served.host.vote(&room, 0, "rents");
    served.host.act(&room, json!({"act": "reveal", "position": 0}));
    let writer = lab.database();
    writer.execute_batch("BEGIN IMMEDIATE; DELETE FROM judgement_rows").unwrap();
    let done = lab.json("backup copies/monday");
    writer.execute_batch("ROLLBACK").unwrap();

    assert_eq!((&done["items"], &done["recordings"]), (&json!(3), &json!(1)));
    let copied = lab.files("copies");
    let names = ["audio/1.wav", "codebook.yaml", "study.sqlite", "study.yaml", "words/own.yaml"];
    assert!(copied.keys().eq(&names.map(|name| format!("monday/{name}"))), "{:?}", copied.keys());
    for name in names.into_iter().filter(|name| *name != "study.sqlite") {
        assert_eq!(copied[&format!("monday/{name}")], fs::read(lab.path(name)).unwrap(), "{name}");
    }
    for entry in walkdir::WalkDir::new(lab.path("copies")).into_iter().flatten() {
        assert_eq!(entry.path().metadata().unwrap().permissions().mode() & 0o077, 0, "{entry:?}");
    }
    assert_eq!(lab.column("labels -C copies/monday", &["item", "coder", "value"]), ["1 owner rents", "2 first parks"]);
    for what in ["items", "thinkaloud", "rooms"] {
        assert_eq!(lab.export(&format!("{what} -C copies/monday")), lab.export(what), "{what}");
    }
    let copy = rusqlite::Connection::open(lab.path("copies/monday/study.sqlite")).unwrap();
    assert_eq!(copy.pragma_query_value(None, "journal_mode", |row| row.get(0)), Ok("wal".to_owned()));
}

#[test]
fn a_backup_replaces_nothing_and_one_that_fails_leaves_nothing() {
    let lab = Lab::new().with_items(2);
    fs::create_dir_all(lab.path("copies/empty")).unwrap();
    lab.ok("backup copies/empty");
    let before = lab.files("copies");
    for taken in ["copies/empty", "items.csv", "."] {
        lab.fails(&format!("backup {taken}"), &["exists", "Name a new folder"]);
    }

    lab.database()
        .execute("INSERT INTO take_rows (person, item, began, millis, review) VALUES (1, 1, 0, 9, 0)", ())
        .unwrap();
    fs::create_dir_all(lab.path("audio/1.wav")).unwrap();
    lab.fails("backup copies/second", &["1.wav"]);
    assert_eq!((lab.files("copies"), fs::read_dir(lab.path("copies")).unwrap().count()), (before, 1));
}
