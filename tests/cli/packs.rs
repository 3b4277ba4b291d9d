//! Offline packs, out and back.

use std::fs;

use crate::support::{Lab, assert_says};

/// Opens a pack in the folder `name`, labels its items, and writes `name.back`.
fn work(lab: &Lab, name: &str, topic: &str) {
    lab.ok(&format!("pack export --coder {name} {name}.out"));
    lab.ok(&format!("-C {name} pack import {name}.out"));
    relabel(lab, name, topic, &format!("{name}.back"));
}

fn relabel(lab: &Lab, name: &str, topic: &str, pack: &str) {
    let items = lab.ok(&format!("-C {name} export items"));
    let rows: String =
        items.lines().skip(1).map(|line| format!("{},{topic}\n", line.split(',').next().unwrap())).collect();
    lab.write("own.csv", format!("id,topic\n{rows}"));
    lab.ok(&format!("-C {name} import labels own.csv --kind human --coder {name} --repeats last"));
    lab.ok(&format!("-C {name} pack export {pack}"));
}

fn copy(lab: &Lab, name: &str) {
    fs::create_dir(lab.path(name)).unwrap();
    for file in ["study.sqlite", "study.yaml", "codebook.yaml"] {
        fs::copy(lab.path(file), lab.path(name).join(file)).unwrap();
    }
}

#[test]
fn packs_give_the_same_study_in_any_order_and_twice() {
    let lab = Lab::new();
    lab.write("items.csv", "id,text,verdict\n1,One.,secret\n2,Two.,secret\n3,Three.,secret\n4,Four.,secret\n");
    lab.ok("import items items.csv");
    lab.write("labels.csv", "id,topic\n1,parks\n");
    lab.ok("import labels labels.csv --kind human --coder earlier");
    lab.ok("team assign --coders north,south --shared 50");
    work(&lab, "north", "roads");
    work(&lab, "south", "rents");
    relabel(&lab, "north", "parks", "north.later");
    let sent = fs::read_to_string(lab.path("north.out")).unwrap();
    assert!(!sent.contains("secret") && !sent.contains("earlier") && sent.matches("\"text\"").count() == 3);

    for (name, order) in
        [("a", ["north.back", "south.back", "north.later"]), ("b", ["north.later", "south.back", "north.back"])]
    {
        copy(&lab, name);
        order.iter().for_each(|pack| drop(lab.ok(&format!("-C {name} pack import {pack}"))));
        order.iter().for_each(|pack| assert_eq!(lab.json(&format!("-C {name} pack import {pack}"))["labels"], 0));
    }
    let labels = lab.ok("-C a export labels");
    assert_eq!(labels, lab.ok("-C b export labels"));
    assert_eq!(
        [",north,parks,", ",south,rents,", ",north,roads,"].map(|label| labels.matches(label).count()),
        [3, 3, 0]
    );
    assert_eq!(lab.json("-C a report")["variables"], lab.json("-C b report")["variables"]);
}

#[test]
fn a_damaged_pack_or_one_from_another_study_changes_nothing() {
    let (lab, other) = (Lab::new().with_items(3), Lab::new().with_items(3));
    work(&lab, "north", "roads");
    let whole = fs::read_to_string(lab.path("north.back")).unwrap();
    let without_an_item: String =
        whole.split_inclusive('\n').enumerate().filter(|(at, _)| *at != 2).map(|(_, line)| line).collect();
    for damaged in
        [whole.replacen("roads", "rents", 1), whole[..whole.len() - 9].into(), without_an_item, String::new()]
    {
        lab.write("damaged", damaged);
        lab.fails("pack import damaged", &["damaged", "Nothing was changed"]);
    }
    for pack in ["north.back", "north.out"] {
        other.fails(&format!("pack import {}", lab.path(pack).display()), &["another study", "Nothing was changed"]);
    }
    lab.fails("-C nowhere pack import north.back", &["no study here"]);
    assert_eq!((lab.count("judgement_rows"), other.count("judgement_rows"), other.count("coder_rows")), (0, 0, 0));

    lab.write("mailed", whole.replace('\n', "\r\n"));
    lab.edit("codebook.yaml", "Housing costs.", "What homes cost.");
    assert_says(&lab.both("pack import mailed").1, &["3 labels were made under another wording"]);
    lab.ok("codebook keep topic");
    assert_eq!(lab.export("labels").len(), 3);
}

#[test]
fn a_pack_carries_transcripts_and_never_sound() {
    let lab = Lab::new().with_items(2).with_speech();
    lab.ok("pack export --coder north out");
    lab.ok("-C north pack import out");
    lab.fails("-C north pack export back", &["north has labelled nothing"]);
    fs::rename(lab.path("thinking.flac"), lab.path("1.flac")).unwrap();
    lab.ok("-C north import audio 1.flac --coder north");
    lab.ok("-C north pack export back");
    assert!(fs::metadata(lab.path("back")).unwrap().len() < 4_000);

    assert_eq!([0, 1].map(|_| lab.json("pack import back")["transcripts"].clone()), [1, 0]);
    let (there, here) = (lab.json("-C north export thinkaloud"), &lab.export("thinkaloud")[0]);
    assert!(
        ["text", "label", "fillers", "silent_seconds", "seconds_to_confirmation"]
            .iter()
            .all(|field| there[field] == here[field])
    );
    assert_says(here["text"].as_str().unwrap(), &["pavement"]);
    assert_eq!(lab.column("traces", &["id", "answer"]), ["1/north topic: roads"]);
    assert!(!lab.path("audio").exists());
    lab.ok("erase --coder north --all");
    assert_eq!(lab.json("pack import back")["transcripts"], 0);
    assert!(lab.export("thinkaloud").is_empty());
}

#[test]
fn a_coders_folder_stays_theirs_and_keeps_the_newest_codebook() {
    let lab = Lab::new().with_items(2);
    lab.ok("pack export --coder north older");
    lab.edit("codebook.yaml", "Housing costs.", "What homes cost.");
    lab.ok("pack export --coder north newer");
    lab.ok("pack export --coder south other");
    lab.ok("-C north pack import newer");
    lab.ok("-C north pack import older");
    assert_says(&fs::read_to_string(lab.path("north/codebook.yaml")).unwrap(), &["What homes cost."]);
    lab.fails("-C north pack import other", &["is for south", "the work of north"]);

    lab.write("own.csv", "id,topic\n1,parks\n");
    lab.ok("-C north import labels own.csv --kind human --coder login");
    assert_says(&lab.both("-C north pack export back").1, &["login gave here go back as those of north"]);
    lab.ok("pack import back");
    assert_eq!(lab.column("labels", &["coder", "value"]), ["north parks"]);
}
