use crate::support::{Lab, assert_says};

#[test]
fn a_broken_codebook_is_named_with_its_line() {
    let lab = Lab::new().with_items(1);
    lab.edit("codebook.yaml", "definition: Housing", "defintion: Housing");
    lab.fails("jury run --members a", &["codebook.yaml, line 8", "unknown key \"defintion\"", "\"definition\""]);
    lab.fails("init other --codebook codebook.yaml", &["line 8"]);
    assert!(!lab.path("other").exists());
}

#[test]
fn after_an_edit_peoples_labels_are_set_aside_until_someone_says_that_they_hold() {
    let lab = Lab::new().with_items(1);
    lab.write("labels.csv", "id,topic,urgent\n1,roads,yes\n");
    lab.ok("import labels labels.csv --kind human --coder r1");
    let current = || lab.column("labels", &["variable"]);

    lab.edit("codebook.yaml", "Green spaces.", "Parks and gardens.");
    assert_eq!(current(), ["urgent"]);
    assert_says(&lab.both("status").1, &["Do they still hold?", "moot codebook keep topic"]);
    lab.ok("codebook keep topic");
    assert_eq!(current(), ["topic", "urgent"]);
    assert_eq!(lab.both("status").1, "");

    lab.edit("codebook.yaml", "Housing costs.", "Homes.");
    assert_says(&lab.both("report").1, &["Do they still hold?"]);
    lab.ok("codebook outdate topic");
    assert_says(&lab.both("export labels").1, &["earlier wording"]);
    assert_eq!((current(), lab.count("judgements")), (vec!["urgent".to_owned()], 2));
}

#[test]
fn labels_follow_a_renamed_category_and_survive_a_renamed_variable() {
    let lab = Lab::new().with_items(2);
    lab.write("labels.csv", "id,topic\n1,parks\n2,rents\n");
    lab.ok("import labels labels.csv --kind human --coder r1");
    lab.edit("codebook.yaml", "value: parks, definition: Green spaces.", "value: green, definition: Lawns.");
    assert_says(&lab.both("codebook keep topic").1, &["\"parks\" is no longer a category", "--rename parks=NEW"]);
    assert_eq!(lab.column("labels", &["value"]), ["rents"]);
    lab.ok("codebook keep topic --rename parks=green");
    assert_eq!(lab.column("labels", &["value"]), ["green", "rents"]);

    lab.edit("codebook.yaml", "id: topic", "id: theme");
    assert_eq!(lab.column("labels", &["variable", "value"]), ["theme green", "theme rents"]);
    let whole = std::fs::read_to_string(lab.path("codebook.yaml")).unwrap();
    lab.write("codebook.yaml", "variables: []");
    assert_says(&lab.both("status").1, &["Out of the results: 2 labels of \"theme\"", "no longer has \"theme\""]);
    lab.write("codebook.yaml", whole);
    assert_eq!(lab.export("labels").len(), 2);
}
