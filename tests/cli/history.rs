//! Renames, repairs and undoing, and what each says of its effect.

use std::collections::BTreeMap;
use std::fs;

use serde_json::json;

use crate::support::served::Served;
use crate::support::window::Commands;
use crate::support::{Lab, assert_says};

const SCALE: &str = "\
# Our scale.
variables:
  - id: tone
    type: ordinal
    question: How warm?
    categories: [{ value: 1, definition: Cold. }, { value: 2, definition: Plain. }, { value: 3, definition: Warm. }]
";

/// Imports a label of each of 30 items, going through the values in turn.
fn import(lab: &Lab, coder: &str, variable: &str, values: &[&str]) -> String {
    let rows: String = (0..30).map(|at| format!("{},{}\n", at + 1, values[at % values.len()])).collect();
    lab.write("labels.csv", format!("id,{variable}\n{rows}"));
    lab.both(&format!("import labels labels.csv --kind human --coder {coder}")).1
}

fn labelled(codebook: &str, variable: &str, values: &[&str]) -> Lab {
    let lab = Lab::with_codebook(codebook).with_items(30);
    import(&lab, "first", variable, values);
    lab
}

fn letters() -> Lab {
    labelled(crate::support::CODEBOOK, "topic", &["roads", "rents", "parks"])
}

fn first_values(lab: &Lab) -> String {
    lab.column("labels", &["value"]).into_iter().take(3).collect::<Vec<_>>().join(" ")
}

fn exports(lab: &Lab) -> Vec<String> {
    let files = ["codebook.yaml", "study.yaml"].map(|name| fs::read_to_string(lab.path(name)).unwrap());
    ["items", "labels", "notes"].map(|what| lab.ok(&format!("export {what}"))).into_iter().chain(files).collect()
}

#[test]
fn a_retyped_scale_moves_no_label_until_its_owner_has_said_how() {
    let lab = labelled(SCALE, "tone", &["1", "2", "3"]);
    lab.write("codebook.yaml", SCALE.replace(": 1", ": 0").replace(": 2", ": 1").replace(": 3", ": 2"));
    assert_says(&lab.both("status").1, &["set aside (30 labels of \"tone\")"]);
    lab.fails("codebook keep tone", &["two ways", "--rename 1=0 --rename 2=1 --rename 3=2"]);
    assert_eq!(first_values(&lab), "");
    lab.ok("codebook keep tone --rename 3=2");
    assert_eq!((first_values(&lab), lab.export("labels").len()), ("0 1 2".into(), 30));
}

#[test]
fn reversed_numbers_are_asked_about_even_where_the_hash_is_the_same() {
    let bare = SCALE.replace("definition", "label").replace("ordinal", "single");
    let lab = labelled(&bare, "tone", &["1", "2", "3"]);
    lab.write("codebook.yaml", bare.replace("Cold", "x").replace("Warm.", "Cold.").replace("x.", "Warm."));
    lab.fails("codebook keep tone", &["two ways"]);
    lab.ok("codebook keep tone --rename 1=3");
    assert_eq!(first_values(&lab), "3 2 1");
    lab.ok("undo");
    lab.ok("codebook keep tone --rename 1=1");
    assert_eq!(first_values(&lab), "1 2 3");
}

#[test]
fn a_rename_is_made_all_at_once_keeps_the_comments_and_outlasts_later_edits() {
    let lab = labelled(SCALE, "tone", &["1", "2", "3"]);
    lab.ok("codebook rename tone 1=0 2=1 3=2 --id warmth");
    assert!(fs::read_to_string(lab.path("codebook.yaml")).unwrap().starts_with("# Our scale."));
    lab.edit("codebook.yaml", "Plain.", "Neither.");
    lab.ok("codebook keep warmth");
    assert_eq!((first_values(&lab), lab.export("labels").len()), ("0 1 2".into(), 30));
    assert_says(&lab.ok("codebook rename warmth 0=1"), &["Merged"]);
    assert_eq!(first_values(&lab), "1 1 2");
    lab.ok("undo");
    lab.ok("codebook rename warmth 0=-1 1=0 2=1");
    lab.ok("codebook rename warmth -1=1 1=-1 --yes");
    assert_eq!(first_values(&lab), "1 0 -1");
}

#[test]
fn labels_given_after_a_rename_outlast_its_undoing() {
    let lab = letters();
    lab.ok("codebook rename topic roads=rents rents=roads");
    import(&lab, "second", "topic", &["rents", "roads", "parks"]);
    lab.ok("undo 3");
    assert_eq!(lab.column("labels", &["item", "value"])[..2], ["1 roads", "1 roads"]);
}

#[test]
fn deleting_a_category_of_a_list_keeps_the_other_ticks_and_a_new_type_says_what_it_loses() {
    let codebook = crate::support::CODEBOOK.replace("single", "multiple");
    let lab = labelled(&codebook, "topic", &["roads|parks", "parks", "rents"]);
    lab.edit("codebook.yaml", "      - { value: parks, definition: Green spaces. }\n", "");
    assert_says(&lab.both("codebook keep topic").1, &["\"parks\" is no longer a category"]);
    assert_eq!(first_values(&lab), r#"["roads"] [] ["rents"]"#);

    let (lab, scale) =
        (labelled(SCALE, "tone", &["1", "2", "3"]), json!(moot_core::codebook::Codebook::from_yaml(SCALE).unwrap()));
    let mut after = scale.clone();
    (after["variables"][0]["type"], after["variables"][0]["categories"]) = (json!("boolean"), json!([]));
    let edit = |renames| json!({"before": scale, "after": after, "answers": [{"variable": "tone", "holds": true, "renames": renames}]});
    let window = Commands::of(&lab);
    let tried = window.try_call("save_codebook", edit(json!({})), true).unwrap();
    assert_eq!(tried["sentences"], json!(["Out of the results: 30 labels of \"tone\"."]));
    let saved = window.call("save_codebook", edit(json!({"1": "no", "3": "yes"})));
    assert_eq!(saved["sentences"], json!(["Out of the results: 10 labels of \"tone\"."]));
    assert_eq!(first_values(&lab), "false true false");
}

#[test]
fn a_coder_who_was_imported_twice_is_pointed_out_and_merged() {
    let lab = letters();
    assert_says(&import(&lab, "frist", "topic", &["roads", "rents", "parks"]), &["moot coders merge first frist"]);
    assert!(!import(&lab, "third", "topic", &["roads", "rents", "rents"]).contains("merge"));
    lab.fails("coders rename frist FIRST", &["another coder", "moot coders merge frist first"]);
    let before = exports(&lab);
    assert_says(
        &lab.ok("coders merge third first --dry-run"),
        &["Out of the results: 30 labels", "Nothing was changed"],
    );
    assert_eq!(exports(&lab), before);
    lab.ok("coders merge third first");
    lab.ok("coders merge frist first");
    assert_eq!((first_values(&lab), lab.export("labels").len()), ("roads rents parks".into(), 30));
    assert_eq!(lab.json("coders list").as_array().unwrap().len(), 1);
    lab.fails("undo 5", &["later work rests on action 5", "action 6", "--yes"]);
    lab.ok("undo 5 --yes");
    assert_eq!(exports(&lab), before);
}

#[test]
fn a_coders_new_name_and_kind_reach_the_settings_and_the_reference() {
    let lab = letters();
    lab.write("study.yaml", "reference: first\nfamilies: { first: own }\n");
    let window = Commands::of(&lab);
    window.call("repair_coder", json!({"repair": "rename", "coder": "FIRST", "name": "North, A"}));
    assert_eq!(lab.json("report")["variables"][0]["reference"], "North, A");
    let team = window.call("assign", json!({"coders": ["North", " A", "south"], "corpus": false, "shared": 100}));
    assert_eq!(
        json!([team["coders"][0]["name"], team["coders"][0]["assigned"], team["coders"][2]]),
        json!(["North, A", 30, null])
    );

    import(&lab, "gpt", "topic", &["roads"]);
    lab.ok("coders kind gpt model");
    assert!(lab.column("labels", &["coder", "kind"]).contains(&"gpt model".into()));
    lab.fails("coders merge gpt south", &["a person and the other a model"]);
    lab.fails("coders rename nobody x", &["no coder \"nobody\"", "gpt"]);
}

#[test]
fn a_wrong_import_is_undone_and_its_ids_are_free_again() {
    let lab = Lab::new();
    lab.write("items.csv", "id,text,date\n1,A letter.,May\n2,Another.,June\n");
    lab.ok("import items items.csv --text date");
    lab.write("labels.csv", "id,topic\n1,roads\n");
    lab.ok("import labels labels.csv --coder first --kind human");
    lab.fails("undo 1", &["later work rests on action 1", "1 label of \"topic\"", "--yes"]);
    assert_says(&lab.ok("undo 1 --yes"), &["Out of the results: 2 items; 1 label"]);
    lab.ok("import items items.csv");
    assert_eq!(
        (lab.column("items", &["text"]), lab.export("labels")),
        (vec!["A letter.".into(), "Another.".into()], vec![])
    );
    lab.fails("undo 3", &["has brought the id \"1\" again"]);
    lab.fails("undo 1", &["undone already", "action 3"]);
    lab.fails("undo 9", &["no action 9"]);
    lab.ok("undo 4");
    lab.ok("undo 3");
    assert_eq!(lab.column("labels", &["item", "value"]), ["1 roads"]);
    assert_says(&lab.ok("history"), &["Brought back action 1: Imported 2 items from items.csv", "(undone by 5)"]);
}

#[test]
fn an_earlier_edit_is_undone_without_the_later_ones_that_do_not_rest_on_it() {
    let lab = letters();
    lab.ok("codebook rename topic roads=streets");
    lab.edit("codebook.yaml", "Is it urgent?", "Is it pressing?");
    lab.write("study.yaml", "sample: { size: 10 }");
    assert_says(&lab.both("status").1, &["20 labelled items from the sample"]);
    lab.write("study.yaml", "sample: { size: 10, seed: 2 }");
    lab.ok("undo 3");
    lab.ok("undo 4");
    let study = lab.json("status");
    assert_eq!(study["settings"]["sample"], json!({"size": 200, "seed": 2}));
    assert_eq!(
        (first_values(&lab), &study["codebook"]["variables"][1]["question"]),
        ("roads rents parks".into(), &json!("Is it pressing?"))
    );
}

#[test]
fn updated_items_keep_their_labels_and_evidence() {
    let lab = Lab::new().with_items(3);
    lab.write("labels.csv", "id,topic,evidence\n1,roads,It ends\n2,rents,goes on\n");
    lab.ok("import labels labels.csv --coder first --kind human");
    let before = exports(&lab);
    lab.write("more.csv", "ID;Decade\n1;1990\n3;2000\n");
    assert_says(&lab.ok("import items more.csv --update"), &["Updated 2 items"]);
    lab.write("texts.csv", "id,text,decade\n1,The first letter begins. It goes on. It ends.,1990\n3,,\n4,New.,2010\n");
    lab.fails("import items texts.csv --skip-empty", &["another text", "--update"]);
    assert_says(&lab.ok("import items texts.csv --update"), &["Updated 2 items and added 1", "correcting 1 text"]);
    assert_eq!(lab.column("items", &["id", "Decade"]), ["1 1990", "2 null", "3 null", "4 2010"]);
    assert_eq!(lab.export("items")[0].as_object().unwrap().len(), 5);
    assert_eq!(lab.column("labels", &["evidence", "evidence_start"]), ["It ends 37", "goes on 20"]);
    lab.write("stray.csv", "id,decade\n9,1990\n");
    lab.fails("import items stray.csv --update", &["row 2", "no item \"9\""]);
    lab.ok("undo 3 --yes");
    assert_eq!(exports(&lab), before);
}

#[test]
fn removed_items_leave_every_count_and_their_rows_are_passed_over() {
    let lab = letters();
    lab.ok("team assign --coders first");
    lab.fails("items remove 1 99", &["no item \"99\"", "Nothing was changed"]);
    assert_says(&lab.ok("items remove 1 2"), &["Out of the results: 2 items; 2 labels of \"topic\"."]);
    assert_eq!(
        json!([lab.json("status")["sample"], lab.json("report")["items"], lab.json("team status")["items"]]),
        json!([28, 28, 28])
    );
    assert_says(&import(&lab, "second", "topic", &["roads"]), &["removed are passed over: 2"]);
}

#[test]
fn a_stray_value_extends_the_codebook_and_sets_nothing_aside() {
    let lab = letters();
    let before = exports(&lab);
    lab.write("more.csv", "id,topic\n1,bins\n");
    lab.ok("import labels more.csv --coder second --kind human --extend-codebook --dry-run");
    assert_eq!(exports(&lab), before);
    lab.ok("import labels more.csv --coder second --kind human --extend-codebook");
    assert_eq!(lab.export("labels").len(), 31);
    lab.ok("undo");
    assert_eq!(exports(&lab), before);
}

#[test]
fn assigning_while_a_question_is_open_takes_no_labelled_item_from_anyone() {
    let lab = letters();
    lab.ask_topic_alone();
    lab.ok("team assign --coders first");
    lab.edit("codebook.yaml", "Housing costs.", "Homes.");
    let team = lab.json("team assign --coders first,second --overlap 1");
    assert_eq!(json!([team["coders"][0]["assigned"], team["coders"][0]["finished"]]), json!([30, 30]));
    lab.fails("pack export --coder second out.pack", &["second has no items"]);
}

#[test]
fn a_pack_comes_back_through_renames_and_can_be_undone() {
    let lab = Lab::new().with_items(2);
    lab.ok("pack export --coder north out.pack");
    lab.ok("undo");
    assert_eq!(lab.json("team status")["items"], 0);
    lab.ok("-C away pack import out.pack");
    lab.write("labels.csv", "id,topic\n1,roads\n2,rents\n");
    lab.ok("-C away import labels labels.csv --coder north --kind human");
    lab.ok("-C away pack export back.pack");

    lab.ok("codebook rename topic roads=rents rents=homes --id theme");
    lab.ok("coders rename north south");
    lab.ok("pack import back.pack");
    assert_eq!(lab.column("labels", &["coder", "variable", "value"]), ["south theme rents", "south theme homes"]);
    lab.ok("undo");
    assert!(lab.export("labels").is_empty());
}

#[test]
fn the_problems_of_traces_are_no_items() {
    let lab = Lab::new().with_items(2);
    lab.write("traces.jsonl", r#"{"id": "t", "item": "sum", "problem": "One and one?", "steps": ["Two."]}"#);
    lab.ok("import traces traces.jsonl");
    assert_eq!(
        (lab.export("items").len(), &lab.json("status")["sample"], lab.export("traces").len()),
        (2, &json!(2), 1)
    );
    lab.write("sums.csv", "id,text\nsum,One and one?\n");
    assert_says(&lab.ok("import items sums.csv"), &["Imported 1 item", "has 3, with 3"]);
    lab.ok("undo");
    assert_eq!((lab.export("items").len(), lab.export("traces").len()), (2, 1));
}

#[test]
fn a_host_who_changes_their_name_in_a_meeting_stays_one_voter() {
    let lab = Lab::new().with_items(2);
    let served = Served::start(&lab, "");
    let opened = served.open(json!({"kind": "norming", "items": {"ids": ["1", "2"]}}));
    let (host, guest, room) = (&served.host, served.member(&opened, "guest"), &opened.0);
    host.vote(room, 0, "roads");
    guest.vote(room, 0, "rents");
    let first = host.ok("welcome", json!(null))["person"].clone();
    host.ok("repair_coder", json!({"repair": "rename", "coder": first, "name": "chair"}));
    lab.ok("coders rename guest visitor");
    host.ok("set_person", json!("Chairperson"));
    host.vote(room, 0, "parks");
    host.act(room, json!({"act": "reveal", "position": 0}));
    let votes = BTreeMap::from_iter(
        lab.export("labels").into_iter().map(|row| (row["coder"].to_string(), row["value"].clone())),
    );
    assert_eq!(json!(votes), json!({"\"chair\"": "parks", "\"visitor\"": "rents"}));
    guest.vote(room, 0, "parks");
}

#[test]
fn a_mapping_that_differs_from_the_likely_one_must_cover_each_value_in_doubt() {
    let lab = labelled(SCALE, "tone", &["1", "2", "3"]);
    lab.write("codebook.yaml", SCALE.replace(": 1", ": 0").replace(": 2", ": 1").replace(": 3", ": 2"));
    lab.fails("codebook keep tone --rename 3=0", &["two ways"]);
    lab.ok("codebook keep tone --rename 3=0 --rename 2=1 --rename 1=2");
    assert_eq!(first_values(&lab), "2 1 0");
    assert_says(&lab.both("codebook rename tone 0=2").1, &["not neighbours"]);
}

#[test]
fn a_list_that_becomes_one_choice_keeps_the_labels_with_one_tick() {
    let lab = labelled(&SCALE.replace("ordinal", "multiple"), "tone", &["1", "2|3", "3"]);
    lab.write("codebook.yaml", SCALE.replace("ordinal", "single"));
    let (said, notes) = lab.both("codebook keep tone");
    assert_says(&said, &["Into the results: 20 labels"]);
    assert_says(&notes, &["do not fit it stay out"]);
    assert_eq!(first_values(&lab), "1 3 1");
}
