//! Trouble with the disk, the database or another writer gives a clear message and loses nothing.

use std::fs;

use serde_json::{Value as Json, json};

use crate::support::isolated::on_a_small_disk;
use crate::support::scripted::{Scripted, two_against_one};
use crate::support::served::{Served, in_room, label_in_view};
use crate::support::{Lab, assert_says};

const FULL: [&str; 2] = ["disk is full", "Free some space"];

fn labelled(lab: Lab) -> Lab {
    lab.write("labels.csv", "id,topic\n1,roads\n2,parks\n");
    lab.ok("import labels labels.csv --kind human --coder first");
    lab
}

fn write_many(lab: &Lab, count: usize) {
    lab.write(
        "many.csv",
        format!("id,text\n{}", String::from_iter((0..count).map(|n| format!("m{n},Letter {n} is new.\n")))),
    );
}

fn contents(lab: &Lab) -> [Vec<Json>; 2] {
    [lab.export("items"), lab.export("labels")]
}

#[test]
fn on_a_full_disk_commands_fail_by_name_and_pass_once_there_is_room() {
    on_a_small_disk(|disk| {
        let server = Scripted::start(two_against_one);
        let lab = labelled(server.lab(20));
        write_many(&lab, 10_000);
        lab.write("kept.csv", "an earlier export");
        let before = contents(&lab);

        // With no room to open the study, to begin, and to finish.
        for free in [0, 40_000, 300_000] {
            let filler = disk.fill(free);
            lab.fails("import items many.csv", &FULL);
            drop(filler);
            assert_eq!(contents(&lab), before);
        }
        let filler = disk.fill(32_768);
        lab.fails("export labels -o kept.csv", &["Free some space"]);
        lab.fails("init other", &["Free some space"]);
        drop(filler);
        assert_eq!(fs::read_to_string(lab.path("kept.csv")).unwrap(), "an earlier export");
        lab.ok("init other");

        lab.write("study.yaml", "jury: { members: [a, b, c] }");
        let filler = disk.fill(600_000);
        lab.fails("jury run", &FULL);
        drop(filler);
        let stored = lab.count("answers");
        assert!(stored > 0);
        assert_eq!(lab.json("jury run")["calls"], 120 - stored);
        assert_says(&lab.ok("import items many.csv"), &["has 10,020"]);
    });
}

#[test]
fn on_a_full_disk_a_label_or_a_vote_is_refused_and_can_be_given_again() {
    on_a_small_disk(|disk| {
        let lab = Lab::new().with_items(3).with("USER", "owner");
        let served = Served::start(&lab, "--port 0");
        let opened = served.open(json!({"kind": "norming", "items": {"ids": ["3"]}}));
        let (host, north) = (&served.host, served.member(&opened, "north"));
        let view = host.ok("open_desk", json!({"reveal": false}))["view"].take();
        let view = host.ok("act_at_desk", label_in_view(&view));
        let vote = in_room(&opened.0, json!({"act": "vote", "position": 0, "value": "rents"}));

        let filler = disk.fill(0);
        host.fails("act_at_desk", label_in_view(&view), FULL[0]);
        north.fails("act_in_room", vote.clone(), FULL[0]);
        drop(filler);
        assert_eq!(lab.column("labels", &["item", "value"]), ["1 roads"]);
        assert_eq!(host.ok("act_at_desk", json!({"act": "look"}))["item"], view["item"]);
        assert!(north.view(&opened.0)["round"]["own"].is_null());

        host.ok("act_at_desk", label_in_view(&view));
        north.ok("act_in_room", vote);
        host.act(&opened.0, json!({"act": "reveal", "position": 0}));
        assert_eq!(lab.column("labels", &["item", "value"]), ["1 roads", "1 false", "3 rents"]);
    });
}

#[test]
fn a_read_only_study_says_so_and_is_whole_afterwards() {
    on_a_small_disk(|disk| {
        let lab = labelled(Lab::new().with_items(3));
        let before = contents(&lab);
        disk.remount("ro");
        for command in ["status", "import items items.csv", "jury run --members first"] {
            lab.fails(command, &["may not write", "copy"]);
        }
        lab.fails("init other", &["Read-only file system"]);
        disk.remount("rw");
        assert_eq!(contents(&lab), before);
    });
}

#[test]
fn a_damaged_database_is_named_and_left_as_it_is() {
    let lab = labelled(Lab::new().with_items(200));
    let whole = fs::read(lab.path("study.sqlite")).unwrap();
    let page = "SELECT (rootpage - 1) * page_size FROM sqlite_schema, pragma_page_size WHERE name = 'item_rows'";
    let items: usize = lab.database().query_row(page, (), |row| row.get(0)).unwrap();
    let overwritten = |start: usize| [&whole[..start], &[0xAB; 4096], &whole[start + 4096..]].concat();
    for damaged in [vec![], whole[..whole.len() / 2].to_vec(), overwritten(0), overwritten(items)] {
        lab.write("study.sqlite", &damaged);
        lab.fails("export items", &["study.sqlite is damaged", "Restore"]);
        let checks = lab.spawn("doctor").wait_with_output().unwrap().stdout;
        assert_says(&String::from_utf8(checks).unwrap(), &["FAIL  Study       study.sqlite is damaged"]);
        assert!(fs::read(lab.path("study.sqlite")).unwrap() == damaged);
    }
}

#[test]
fn a_study_of_a_newer_format_is_refused_untouched() {
    let lab = Lab::new().with_items(1);
    lab.database().pragma_update(None, "user_version", 99).unwrap();
    lab.write("study.yaml", "a_later_setting: true");
    let folder = || {
        let files = fs::read_dir(lab.path("")).unwrap().flatten();
        std::collections::BTreeMap::from_iter(files.map(|file| (file.path(), fs::read(file.path()).ok())))
    };
    let before = folder();
    for command in ["import items items.csv", "status", "jury run --members a", "export labels", "serve --port 0"] {
        lab.fails(command, &["format version 99", "newer Moot"]);
    }
    assert!(folder() == before);
}

#[test]
fn several_programs_may_open_an_old_study_at_once() {
    for _ in 0..5 {
        let lab = Lab::new().with_fixture("format-1");
        for opener in Vec::from_iter((0..6).map(|_| lab.spawn("export items"))) {
            let output = opener.wait_with_output().unwrap();
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        }
    }
}

#[test]
fn a_desk_an_import_and_a_run_write_at_once_and_all_of_it_is_kept() {
    let server = Scripted::start(two_against_one);
    let lab = server.lab(200).with("USER", "owner");
    lab.write("study.yaml", "sample: { size: 60 }");
    write_many(&lab, 20_000);
    let window = Served::start(&lab, "--port 0");
    let mut view = window.host.ok("open_desk", json!({"reveal": false}))["view"].take();

    let mut run = lab.spawn("jury run --members a,b,c");
    crate::support::wait_until("the run has its items", || lab.count("answers") > 0);
    let (mut import, mut given) = (lab.spawn("import items many.csv"), 0);
    while !view["item"].is_null() && [&mut run, &mut import].iter_mut().any(|cli| cli.try_wait().unwrap().is_none()) {
        view = window.host.ok("act_at_desk", label_in_view(&view));
        given += 1;
    }
    for cli in [run, import] {
        let output = cli.wait_with_output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
    assert!(given > 0);
    assert_eq!(lab.column("labels", &["coder"]).iter().filter(|coder| *coder == "owner").count(), given);
    assert_eq!((lab.count("items"), lab.count("answers")), (20_200, 360));
}
