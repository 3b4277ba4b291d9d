use crate::support::{Lab, assert_says};

const FIELDS: [&str; 4] = ["item", "variable", "coder", "value"];

#[test]
fn long_and_wide_tables_give_the_same_labels() {
    for (content, options) in [
        ("item,coder,variable,value\n1,r1,topic,roads\n1,r1,urgent,true\n2,r1,topic,rents\n2,r1,urgent,\n", ""),
        ("ID;Topic;URGENT\n1; Roads and Paths ;yes\n2;RENTS;\n", " --coder r1"),
        ("id,topic,urgent\n1.0,roads,1.0\n2.0,rents,\n", " --coder r1"),
        ("doc,who,about,urgent\n1,r1,roads,1\n2,r1,rents,\n", " --item doc --coder-column who --map topic=about"),
        (
            "{\"id\":1,\"topic\":\"roads\",\"urgent\":true}\n{\"id\":2,\"topic\":\"rents\",\"urgent\":null}\n",
            " --coder r1",
        ),
    ] {
        let lab = Lab::new().with_items(2);
        lab.write("labels.txt", content);
        lab.ok(&format!("import labels labels.txt --kind human{options}"));
        assert_eq!(
            lab.column("labels", &FIELDS),
            ["1 topic r1 roads", "1 urgent r1 true", "2 topic r1 rents"],
            "{content}"
        );
        assert_eq!(lab.json(&format!("import labels labels.txt{options}"))["added"], 0);
    }
}

#[test]
fn labels_find_their_items_by_text_where_there_are_no_ids() {
    let lab = Lab::new();
    lab.write("sheet.csv", "text,topic\nSame,roads\nOther,parks\nSame,rents\n");
    lab.ok("import items sheet.csv");
    lab.ok("import labels sheet.csv --kind human --coder r1");
    assert_eq!(lab.column("labels", &["value"]), ["roads", "parks", "rents"]);
}

#[test]
fn a_bad_label_names_its_row_and_changes_nothing() {
    let lab = Lab::new().with_items(2);
    let cases: [(&str, &[&str]); 4] = [
        ("2,r1,topic,rnets", &["row 3", "\"rnets\" is not a category", "nearest is \"rents\""]),
        ("2,r1,topik,rents", &["row 3", "no variable \"topik\"", "\"topic\""]),
        ("9,r1,topic,rents", &["row 3", "no item \"9\""]),
        ("1,r1,topic,rents", &["row 3", "\"roads\" in row 2", "--repeats"]),
    ];
    for (row, expected) in cases {
        lab.write("labels.csv", format!("item,coder,variable,value\n1,r1,topic,roads\n{row}\n"));
        lab.fails("import labels labels.csv --kind human", expected);
        assert_eq!((lab.count("judgement_rows"), lab.count("coder_rows WHERE name = 'r1'")), (0, 0));
    }
    lab.fails("import labels labels.csv", &["new coder", "--kind"]);
}

#[test]
fn repeats_are_settled_as_asked_and_a_change_keeps_the_old_judgement() {
    let lab = Lab::new().with_items(1);
    lab.write("labels.csv", "id,topic\n1,roads\n1,rents\n");
    lab.ok("import labels labels.csv --kind human --coder r1 --repeats first");
    assert_eq!(lab.column("labels", &["value"]), ["roads"]);
    for _ in 0..2 {
        lab.ok("import labels labels.csv --coder r1 --repeats last");
        assert_eq!(lab.column("labels", &["value"]), ["rents"]);
        assert_eq!((lab.count("judgements"), lab.count("judgements WHERE supersedes IS NOT NULL")), (2, 1));
    }
}

#[test]
fn a_crowd_is_not_named_in_full_and_its_numbers_may_be_a_scale() {
    let lab = Lab::new().with_items(1);
    let rows: String = (1..=40).map(|coder| format!("1,rater-{coder:02},{}\n", coder % 5)).collect();
    lab.write("ratings.csv", format!("id,coder,rating\n{rows}"));
    let (_, notes) = lab.both("import labels ratings.csv --kind human --value rating --extend-codebook");
    assert_says(&notes, &["0, 1, 2, 3, 4 (if those are a scale"]);
    lab.edit("codebook.yaml", "fits the text best", "is it");
    let (status, notes) = lab.both("status");
    assert_says(&status, &["rater-12 and 28 more"]);
    assert_says(&notes, &["rater-12 and 28 more labelled"]);
}
