use std::fs;

use crate::support::{Lab, assert_says};

#[test]
fn a_folder_is_not_made_a_study_twice_nor_taken_for_one() {
    let lab = Lab::new();
    lab.fails("init .", &["already holds a study"]);
    lab.fails("demo . --no-run", &["already holds a study"]);
    lab.fails("-C nowhere report", &["no study in", "moot init"]);
    lab.fails("-C nowhere report --json", &[r#"{"error":{"code":"failed","message":"there is no study"#]);
}

#[cfg(unix)]
#[test]
fn only_the_owner_can_read_a_study() {
    use std::os::unix::fs::PermissionsExt;
    let lab = Lab::new();
    lab.ok("demo demo --no-run");
    lab.ok("-C demo export items -o demo/items.csv");
    for path in fs::read_dir(lab.path("demo")).unwrap().map(|entry| entry.unwrap().path()).chain([lab.path("demo")]) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{}", path.display());
    }
}

#[test]
fn the_demo_comes_with_a_label_for_every_item_and_variable() {
    let lab = Lab::new();
    lab.ok("demo demo --no-run");
    assert_says(&lab.ok("-C demo status"), &["18, with 18 in the sample", "Next: moot jury run"]);
    assert_eq!(lab.ok("-C demo export labels").lines().filter(|row| row.contains(",model,")).count(), 18 * 3);
}
