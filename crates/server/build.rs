//! Builds the UI, so that `cargo build` alone gives programs with everything inside. The window embeds it too.

use std::path::Path;
use std::process::Command;

const UI: &str = "../../ui";

fn main() {
    for input in ["src", "index.html", "package-lock.json", "vite.config.ts", "../icons/moot.svg"] {
        println!("cargo::rerun-if-changed={UI}/{input}");
    }
    if !Path::new(UI).join("node_modules").exists() {
        npm(&["ci"]);
    }
    npm(&["run", "build"]);
}

fn npm(arguments: &[&str]) {
    let program = if cfg!(windows) { "npm.cmd" } else { "npm" };
    let status = Command::new(program).args(arguments).current_dir(UI).status();
    assert!(status.expect("Moot needs Node.js and npm to build").success(), "npm {arguments:?} failed");
}
