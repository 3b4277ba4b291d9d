//! What someone meets just after installing Moot.

use crate::support::{Lab, assert_says};

#[test]
fn each_shell_gets_its_completions() {
    let lab = Lab::new();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert_says(&lab.ok(&format!("completions {shell}")), &["gather", "members"]);
    }
}

#[test]
fn with_nothing_else_installed_the_doctor_says_what_is_missing_and_that_whisper_is_tuned() {
    let output = Lab::new().spawn("doctor").wait_with_output().unwrap();
    let said = String::from_utf8(output.stdout).unwrap();
    assert_says(&said, &["FAIL  Ollama", "ok    Whisper     tuned build", "moot models add tiny.en"]);
}
