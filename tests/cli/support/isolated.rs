//! Tests that need a machine of their own: no network, or a disk that fills up.

use std::io::Write;
use std::process::Command;
use std::{env, thread};

const INSIDE: &str = "MOOT_TEST_ISOLATED";

/// Runs the calling test again in new Linux namespaces, where `prepare` has run in a shell, and there calls `test`.
fn isolated(namespace: &str, prepare: &str, test: impl FnOnce()) {
    if env::var_os(INSIDE).is_some() {
        return test();
    }
    let (name, scratch) = (thread::current().name().unwrap().to_owned(), tempfile::tempdir().unwrap());
    let unshare = |script: &str| {
        let mut command = Command::new("unshare");
        command.args(["--map-root-user", namespace, "sh", "-ec", script]).env("TMPDIR", scratch.path());
        command
    };
    let refusal = match unshare(prepare).output() {
        Ok(tried) if tried.status.success() => None,
        Ok(tried) => Some(String::from_utf8_lossy(&tried.stderr).into_owned()),
        Err(error) => Some(format!("unshare: {error}")),
    };
    if let Some(cause) = refusal {
        // The test runner would hide what `eprintln!` says.
        let said = format!("NOT TESTED: {name} needs a namespace, which cannot be made here ({})\n", cause.trim());
        return std::io::stderr().write_all(said.as_bytes()).unwrap();
    }
    let mut again = unshare(&format!("{prepare}; exec \"$0\" --exact \"$1\""));
    let output = again.arg(env::current_exe().unwrap()).arg(name).env(INSIDE, "1").output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(output.status.success() && out.contains(" 1 passed"), "{out}{err}");
}

pub fn with_only_loopback(test: impl FnOnce()) {
    isolated("--net", "PATH=$PATH:/usr/sbin:/sbin ip link set lo up", test);
}

/// Every `Lab` is then on a disk of 16 MB.
pub fn on_a_small_disk(test: impl FnOnce(Disk)) {
    isolated("--mount", "mount -t tmpfs -o size=16m small \"$TMPDIR\"", || test(Disk(())));
}

/// Only a test that is on the small disk has one.
pub struct Disk(());

impl Disk {
    /// Until the file is dropped, the disk has so many bytes free.
    pub fn fill(&self, free: u64) -> std::fs::File {
        let mut filler = tempfile::tempfile().unwrap();
        while filler.write_all(&[1; 4096]).is_ok() {}
        filler.set_len(filler.metadata().unwrap().len() - free).unwrap();
        filler
    }

    pub fn remount(&self, option: &str) {
        let mut mount = Command::new("mount");
        assert!(mount.args(["-o", &format!("remount,bind,{option}")]).arg(env::temp_dir()).status().unwrap().success());
    }
}
