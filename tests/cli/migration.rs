//! Studies that earlier versions stored.

use crate::support::Lab;

#[test]
fn a_study_of_format_1_opens_whole() {
    let lab = Lab::new().with_fixture("format-1");
    let tables = ["item_rows", "sample", "coder_rows", "judgement_rows", "runs", "answers", "decisions"];
    let before = tables.map(|table| lab.count(table));
    assert_eq!(lab.count("pragma_user_version WHERE user_version = 1"), 1);

    assert_eq!(lab.ok("export labels"), std::fs::read_to_string(lab.path("labels.csv")).unwrap());
    assert_eq!(tables.map(|table| lab.count(table)), before);
    // Format 1 let anything stand under `thinkaloud`.
    assert_eq!(lab.json("report")["variables"][0]["decided"], 18);
    assert!(lab.export("notes").is_empty());
    lab.fails("export thinkaloud", &["study.yaml, line", "mood"]);
}
