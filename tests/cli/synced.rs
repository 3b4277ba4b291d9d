//! Studies in folders whose files a sync client copies and replaces.

use std::fs;
use std::process::Command;
use std::time::Duration;

use moot_base::{Home, Result};
use moot_engine::commands::{CommandCall, Engine};
use moot_engine::people::access::Caller;
use serde_json::{Value as Json, json};

use crate::support::{Lab, assert_says, wait_until};

/// An open desk, which holds the study open in this process.
struct Desk<'a> {
    lab: &'a Lab,
    engine: Engine,
    view: Json,
}

impl<'a> Desk<'a> {
    fn open(lab: &'a Lab) -> Self {
        let clock = || std::time::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64;
        let mut desk = Self { lab, engine: Engine::new(Home::at(&lab.path("home")).unwrap(), clock), view: Json::Null };
        desk.call("set_person", json!("coder")).unwrap();
        desk.view = desk.call("open_desk", json!({ "pile": null, "reveal": true })).unwrap()["view"].take();
        desk
    }

    fn call(&self, command: &str, params: Json) -> Result<Json> {
        let call =
            CommandCall { command: command.into(), params, study: self.lab.path(""), task: None, preview: false };
        self.engine.call(Caller::Local, call)
    }

    fn label(&mut self, count: usize) -> Result<()> {
        for _ in 0..count {
            let act = json!({ "act": "label", "item": self.view["item"]["key"], "variable": 0, "value": "parks" });
            self.view = self.call("act_at_desk", act)?;
        }
        Ok(())
    }
}

impl Drop for Desk<'_> {
    fn drop(&mut self) {
        self.engine.shut_down();
    }
}

fn study(items: usize) -> Lab {
    let lab = Lab::new();
    lab.ask_topic_alone();
    lab.with_items(items)
}

/// Files are handled by another process, since opening the database in this one would drop SQLite's locks.
fn shell(lab: &Lab, script: &str) {
    assert!(Command::new("sh").args(["-ec", script]).current_dir(lab.path("")).status().unwrap().success());
}

fn names(lab: &Lab, folder: &str, start: &str) -> Vec<String> {
    let all = fs::read_dir(lab.path(folder)).into_iter().flatten().flatten();
    all.map(|entry| entry.file_name().into_string().unwrap()).filter(|name| name.starts_with(start)).collect()
}

fn rest(lab: &Lab) {
    wait_until("the log is empty", || lab.path("study.sqlite-wal").metadata().unwrap().len() == 0);
}

#[track_caller]
fn assert_whole(lab: &Lab, labels: usize) {
    assert_eq!(lab.export("labels").len(), labels);
    assert_eq!(lab.database().pragma_query_value(None, "integrity_check", |row| row.get(0)), Ok("ok".to_owned()));
}

fn import_label(lab: &Lab, study: &str, coder: &str) {
    lab.write("labels.csv", "id,topic\n1,roads\n");
    lab.ok(&format!("-C {study} import labels labels.csv --kind human --coder {coder}"));
}

#[test]
fn no_label_is_lost_when_the_files_are_replaced_under_an_open_desk() {
    for replace in [
        "cp study.sqlite new; mv new study.sqlite",
        "mv older study.sqlite",
        "rm study.sqlite",
        "rm study.sqlite-wal",
        "for file in study.sqlite*; do cp $file new; mv new $file; done",
    ] {
        let lab = study(250);
        lab.write("study.yaml", "sample: { size: 250 }");
        shell(&lab, "cp study.sqlite older");
        let mut desk = Desk::open(&lab);
        desk.label(40).unwrap();
        shell(&lab, replace);
        desk.label(210).unwrap();
        drop(desk);
        assert_eq!(names(&lab, "", ".~study"), [""; 0], "{replace}");
        assert_eq!(names(&lab, "snapshots", "other-version"), [""; 0], "{replace}");
        assert_whole(&lab, 250);
    }
}

#[test]
fn a_second_process_puts_the_file_back_and_writes_to_the_same_study() {
    let lab = study(50);
    shell(&lab, "cp study.sqlite older");
    lab.write("labels.csv", "id,topic\n1,roads\n");
    let mut desk = Desk::open(&lab);
    desk.label(10).unwrap();
    // The other process starts at once, so it usually meets the older file before the desk's thread does.
    let moot = format!("MOOT_HOME=home {} import labels labels.csv --kind human --coder b", env!("CARGO_BIN_EXE_moot"));
    shell(&lab, &format!("mv older study.sqlite; {moot} >/dev/null"));
    desk.label(10).unwrap();
    shell(&lab, "cp study.sqlite new; mv new study.sqlite");
    desk.label(10).unwrap();
    assert_eq!(lab.export("labels").len(), 31);
    drop(desk);
    assert_whole(&lab, 31);
}

#[test]
fn a_version_with_other_work_is_kept_and_announced() {
    let lab = study(5);
    lab.ok("backup theirs");
    import_label(&lab, "theirs", "colleague");
    let mut desk = Desk::open(&lab);
    desk.label(2).unwrap();
    shell(&lab, "mv theirs/study.sqlite study.sqlite");
    desk.label(2).unwrap();
    drop(desk);
    assert_whole(&lab, 4);
    let kept = format!("snapshots/{}", names(&lab, "snapshots", "other-version").concat());
    assert_says(&lab.both("status").1, &["Two versions", &kept]);
    fs::rename(lab.path(&kept), lab.path("theirs/study.sqlite")).unwrap();
    assert_eq!(lab.column("labels -C theirs", &["coder"]), ["colleague"]);
}

#[test]
fn without_links_a_replaced_file_refuses_labels_and_a_snapshot_has_the_earlier_ones() {
    let lab = study(5);
    shell(&lab, "cp study.sqlite older");
    let mut desk = Desk::open(&lab);
    desk.label(3).unwrap();
    shell(&lab, "rm .~study.sqlite*; mv older study.sqlite");
    assert_says(&desk.label(1).unwrap_err().message, &["was replaced"]);
    drop(desk);
    assert_eq!(names(&lab, "snapshots", "kept-").len(), 1);
    lab.ok("restore");
    assert_whole(&lab, 3);
}

#[test]
fn a_file_that_is_written_over_refuses_labels_and_is_not_damaged() {
    let lab = study(50);
    import_label(&lab, ".", "b");
    shell(&lab, "cp study.sqlite older");
    let mut desk = Desk::open(&lab);
    desk.label(30).unwrap();
    rest(&lab);
    std::thread::sleep(Duration::from_millis(500));
    shell(&lab, "cp older study.sqlite");
    assert_says(&desk.label(1).unwrap_err().message, &["wrote over study.sqlite"]);
    lab.fails("status", &["wrote over study.sqlite"]);
    drop(desk);
    assert_says(&lab.both("status").1, &["snapshots/kept-"]);
    assert_whole(&lab, 1);
}

#[test]
fn the_log_of_a_killed_process_is_not_applied_to_a_file_that_came_later() {
    let lab = study(50);
    lab.ok("backup theirs");
    import_label(&lab, "theirs", "colleague");
    let mut desk = Desk::open(&lab);
    desk.label(30).unwrap();
    // This is the folder as a kill would leave it.
    shell(&lab, "mkdir left; cp -a study.* .~study.* codebook.yaml left; mv theirs/study.sqlite left");
    assert_eq!(lab.column("labels -C left", &["coder"]), ["colleague"]);
    shell(&lab, "for f in left/snapshots/other-version-*; do mv $f theirs/study.sqlite${f##*.sqlite}; done");
    assert_eq!(lab.export("labels -C theirs").len(), 30);
}

#[test]
fn a_study_at_rest_is_whole_in_one_file() {
    let lab = study(40);
    let mut desk = Desk::open(&lab);
    desk.label(40).unwrap();
    std::thread::sleep(Duration::from_secs(3));
    shell(&lab, "mkdir copy; cp study.sqlite codebook.yaml copy");
    assert_eq!(lab.export("labels -C copy").len(), 40);
}

#[test]
fn a_large_study_is_one_file_after_each_command_and_is_not_copied_each_time() {
    let lab = study(1);
    let before = names(&lab, "snapshots", "");
    let rows: String = (2..3000).map(|id| format!("{id},{}\n", "word ".repeat(600))).collect();
    lab.write("long.csv", format!("id,text\n{rows}"));
    for command in ["import items long.csv", "status", "export labels"] {
        lab.ok(command);
        assert_eq!(names(&lab, "", "study.sqlite"), ["study.sqlite"], "{command}");
        assert_eq!(names(&lab, "snapshots", ""), before, "{command}");
    }
}

#[test]
fn a_damaged_blank_or_missing_study_is_restored_and_nothing_is_deleted() {
    let lab = study(5);
    ["a", "b", "c", "d"].into_iter().for_each(|coder| import_label(&lab, ".", coder));
    let before = names(&lab, "snapshots", "");
    lab.export("labels");
    assert_eq!((before.len(), names(&lab, "snapshots", "")), (3, before));
    assert_eq!(lab.json("restore --list")[2]["number"], 3);
    lab.fails("restore 4", &["no snapshot 4"]);

    shell(&lab, "mkdir audio; echo sound > audio/7.wav");
    for (fault, said) in [("echo junk >", "is damaged"), (": >", "is damaged"), ("rm", "there is no study")] {
        shell(&lab, &format!("{fault} study.sqlite"));
        let broken = fs::read(lab.path("study.sqlite")).ok();
        lab.fails("status", &[said, "moot restore"]);
        let replaced = lab.json("restore")["replaced"].take();
        assert_eq!(replaced.as_str().map(|path| fs::read(lab.path(path)).unwrap()), broken);
        assert_whole(&lab, 4);
    }
    assert!(lab.files("snapshots").keys().any(|name| name.ends_with(".audio/7.wav")));
    assert!(!lab.path("audio/7.wav").exists());

    let desk = Desk::open(&lab);
    lab.fails("restore", &["the study is open"]);
    drop(desk);
    lab.write(lab.json("restore --list")[0]["file"].as_str().unwrap(), "junk");
    lab.fails("restore", &["snapshot 1 is damaged"]);
    assert_whole(&lab, 4);
}

#[test]
fn backups_and_archives_hold_no_snapshots_links_or_locks() {
    let lab = study(5);
    import_label(&lab, ".", "a");
    let _desk = Desk::open(&lab);
    ["backup out/backup", "export archive -o out/archive", "export archive -o out/a.zip"]
        .iter()
        .for_each(|it| _ = lab.ok(it));
    let files = lab.files("out");
    let listed = format!("{:?} {}", files.keys(), String::from_utf8_lossy(&files["a.zip"]));
    assert_says(&listed, &["backup/study.sqlite", "archive/study.sqlite"]);
    assert!(!["snapshots/", "/.~", "sqlite-wal"].iter().any(|name| listed.contains(name)), "{:?}", files.keys());
}

#[test]
fn thinkaloud_sound_stays_outside_a_synced_folder_unless_the_owner_chooses() {
    let lab = study(3).with_speech();
    shell(&lab, "mkdir said .stfolder; for n in 1 2; do cp parks.mp3 said/$n.mp3; done");
    lab.ok("backup copy");
    lab.ok("import audio said/1.mp3 --coder a");
    lab.ok("-C copy import audio said/1.mp3 --coder b");
    assert_eq!((lab.files("audio").len(), lab.files("home/audio").len()), (0, 2));
    let exported = lab.export("thinkaloud")[0]["audio"][0].take();
    assert!(lab.path(exported.as_str().unwrap()).starts_with(lab.path("home/audio")), "{exported}");

    lab.write("study.yaml", "thinkaloud: { audio_in_folder: true }");
    lab.ok("import audio said/2.mp3 --coder a");
    assert!(lab.files("audio").keys().eq(["2.wav"]));
    lab.ok("backup later");
    assert!(lab.files("later/audio").keys().eq(["1.wav", "2.wav"]));

    let earlier = names(&lab, "snapshots", "");
    lab.ok("erase --coder a --all");
    assert_eq!((lab.files("audio").len(), lab.files("home/audio").len()), (0, 1));
    assert!(!earlier.is_empty() && !earlier.iter().any(|name| lab.path("snapshots").join(name).exists()));
}
