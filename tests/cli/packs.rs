//! Offline packs, out and back.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};

use moot_base::Home;
use moot_engine::commands::{CommandCall, Engine};
use moot_engine::people::access::Caller;
use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};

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
    assert_eq!(
        (lab.count("judgement_rows"), other.count("judgement_rows"), other.count("coder_rows WHERE kind NOT NULL")),
        (0, 0, 0)
    );

    lab.write("mailed", whole.replace('\n', "\r\n"));
    lab.edit("codebook.yaml", "Housing costs.", "What homes cost.");
    assert_says(&lab.both("pack import mailed").1, &["3 labels were made under another wording"]);
    lab.ok("codebook keep topic");
    assert_eq!(lab.export("labels").len(), 3);
}

#[test]
fn a_pack_carries_transcripts_and_never_sound_with_whisper() {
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

/// The pointer to each value in a record.
fn places(part: &Json, here: String) -> Vec<String> {
    let inner: Vec<_> = match part {
        Json::Array(all) => all.iter().enumerate().map(|(at, one)| (at.to_string(), one)).collect(),
        Json::Object(all) => all.iter().map(|(key, one)| (key.clone(), one)).collect(),
        _ => return vec![here],
    };
    inner.into_iter().flat_map(|(step, one)| places(one, format!("{here}/{step}"))).collect()
}

/// A pack is not signed, so a sound seal says nothing of what is inside.
#[test]
fn a_resealed_pack_with_any_value_changed_is_refused_or_leaves_a_study_that_can_be_read() {
    let lab = Lab::new().with_items(1);
    work(&lab, "north", "roads");
    let whole = fs::read_to_string(lab.path("north.back")).unwrap();
    let mut lines = Json::from_iter(whole.lines().take(2).map(|line| line.parse::<Json>().unwrap()));
    let said = |start| json!({"start": start, "end": 900, "words": [["um", 5]], "model": "m", "corrected": "Um"});
    let choices = json!([{"at": 5, "variable": "topic", "value": "roads"}]);
    let take =
        |began| json!({"began": began, "millis": 900, "source": null, "choices": choices, "utterances": [said(5)]});
    (lines[1]["takes"], lines[1]["visits"]) = (json!([take(1), take(2)]), json!([[1, 2], [3, 4]]));
    lines[1]["labels"][0]["said"][1] = json!({"kind": "passage", "start": 0, "end": 6});

    let engine = Engine::new(Home::at(&lab.path("home")).unwrap(), || 1);
    let (mut refused, mut faults) = (0, vec![]);
    for (number, place) in places(&lines, String::new()).into_iter().enumerate() {
        let others = match lines.pointer(&place).unwrap() {
            Json::Number(_) => [json!(u64::MAX), json!(i64::MAX)],
            _ => [json!(""), json!("jury")],
        };
        for (other, folder) in others.into_iter().zip(["a", "b"].map(|side| format!("{number}{side}"))) {
            let mut changed = lines.clone();
            *changed.pointer_mut(&place).unwrap() = other.clone();
            let seal = hex::encode(Sha256::digest(format!("{}{}", changed[0], changed[1])));
            lab.write("changed", format!("{}\n{}\n{}\n", changed[0], changed[1], json!({ "sha256": seal })));
            copy(&lab, &folder);
            let call = |command: &str, params| {
                let call = CommandCall {
                    command: command.into(),
                    params,
                    study: lab.path(&folder),
                    task: None,
                    preview: false,
                };
                catch_unwind(AssertUnwindSafe(|| engine.call(Caller::Local, call).map_err(|error| error.message)))
                    .unwrap_or(Err("it panicked".into()))
            };
            let export = |contents| {
                call(
                    "export",
                    json!({"contents": contents, "format": "jsonl", "path": lab.path("out"), "overwrite": true}),
                )
            };
            let fault = match call("import_pack", json!(lab.path("changed"))) {
                Ok(_) => {
                    ["labels", "thinkaloud", "notes", "traces"].into_iter().find_map(|contents| export(contents).err())
                }
                Err(cause) if cause.contains("study.sqlite") || cause.contains("panicked") => Some(cause),
                Err(_) => {
                    refused += 1;
                    (export("labels").unwrap()["rows"] != 0).then(|| "it was refused, and yet left labels".into())
                }
            };
            faults.extend(fault.map(|fault| format!("{place} = {other}: {fault}")));
        }
    }
    assert!(faults.is_empty() && refused > 0, "{faults:#?}");
}
