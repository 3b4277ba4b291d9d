//! Builds the UI, so that `cargo build` alone gives a window with everything inside.

use std::path::Path;
use std::process::Command;

fn main() {
    for input in ["src", "index.html", "package-lock.json", "vite.config.ts", "../icons/moot.svg"] {
        println!("cargo::rerun-if-changed=../ui/{input}");
    }
    if !Path::new("../ui/node_modules").exists() {
        npm(&["ci"]);
    }
    npm(&["run", "build"]);
    tauri_build::build();
}

fn npm(arguments: &[&str]) {
    let program = if cfg!(windows) { "npm.cmd" } else { "npm" };
    let status = Command::new(program).args(arguments).current_dir("../ui").status();
    assert!(status.expect("the window needs Node.js and npm to build").success(), "npm {arguments:?} failed");
}
