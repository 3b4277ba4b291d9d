//! A scratch study with its own user, and the ways to run `moot` on it.

pub mod isolated;
pub mod real;
pub mod scripted;
pub mod served;
pub mod stand_in;
pub mod window;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

use serde_json::Value as Json;
use tempfile::TempDir;

pub const CODEBOOK: &str = "\
name: Letters
variables:
  - id: topic
    type: single
    question: What is the letter about?
    categories:
      - { value: roads, label: Roads and paths, definition: Streets and traffic. }
      - { value: rents, definition: Housing costs. }
      - { value: parks, definition: Green spaces. }
  - id: urgent
    type: boolean
    question: Is it urgent?
";

pub struct Lab {
    dir: TempDir,
    pub env: Vec<(&'static str, OsString)>,
}

impl Lab {
    pub fn new() -> Self {
        Self::with_codebook(CODEBOOK)
    }

    /// Its `PATH` is empty and its `OLLAMA_HOST` answers nothing, so that no test reaches a server by accident.
    pub fn with_codebook(codebook: &str) -> Self {
        let dir = tempfile::tempdir().unwrap();
        let home = dir.path().join("home").into();
        let lab =
            Self { dir, env: vec![("MOOT_HOME", home), ("PATH", "".into()), ("OLLAMA_HOST", "127.0.0.1:1".into())] };
        lab.write("codebook.yaml", codebook);
        lab.ok("init .");
        lab
    }

    /// Adds items `1` to `count`, each of three sentences.
    pub fn with_items(self, count: usize) -> Self {
        let rows: String = (1..=count).map(|n| format!("{n},Letter {n} begins. It goes on. It ends.\n")).collect();
        self.write("items.csv", format!("id,text\n{rows}"));
        self.ok("import items items.csv");
        self
    }

    /// Adds the speech clips, and the real whisper model that `scripts/test` installs.
    pub fn with_speech(self) -> Self {
        let home = env::var_os("MOOT_HOME").map_or_else(|| dirs::data_local_dir().unwrap().join("moot"), PathBuf::from);
        fs::create_dir_all(self.path("home/speech")).unwrap();
        fs::copy(home.join("speech/tiny.en.bin"), self.path("home/speech/tiny.en.bin"))
            .expect("`moot models add tiny.en` has been run");
        self.with_fixture("speech")
    }

    pub fn with_fixture(self, name: &str) -> Self {
        for file in
            fs::read_dir(format!("{}/../../tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap().flatten()
        {
            fs::copy(file.path(), self.dir.path().join(file.file_name())).unwrap();
        }
        self
    }

    pub fn with(mut self, name: &'static str, value: impl Into<OsString>) -> Self {
        self.env.push((name, value.into()));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.dir.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn ask_topic_alone(&self) {
        self.edit("codebook.yaml", "  - id: urgent\n    type: boolean\n    question: Is it urgent?\n", "");
    }

    pub fn edit(&self, name: &str, from: &str, to: &str) {
        let before = fs::read_to_string(self.path(name)).unwrap();
        assert!(before.contains(from), "{before}");
        self.write(name, before.replace(from, to));
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_moot"));
        command.args(arguments.split(' ')).current_dir(self.dir.path()).envs(self.env.clone()).stdin(Stdio::null());
        command
    }

    pub fn spawn(&self, arguments: &str) -> Child {
        self.command(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    /// Gives stdout and stderr.
    #[track_caller]
    pub fn both(&self, arguments: &str) -> (String, String) {
        let output = self.command(arguments).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(output.status.success(), "moot {arguments}: {err}");
        (out, err)
    }

    #[track_caller]
    pub fn ok(&self, arguments: &str) -> String {
        self.both(arguments).0
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Json {
        serde_json::from_str(&self.ok(&format!("{arguments} --json"))).unwrap()
    }

    #[track_caller]
    pub fn fails(&self, arguments: &str, expected: &[&str]) {
        let output = self.command(arguments).output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(1), "moot {arguments}: {said}");
        assert_says(&said, expected);
    }

    #[track_caller]
    pub fn export(&self, what: &str) -> Vec<Json> {
        self.ok(&format!("export {what} --format jsonl"))
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    /// The given fields of each exported row, joined by spaces.
    #[track_caller]
    pub fn column(&self, what: &str, fields: &[&str]) -> Vec<String> {
        let bare = |cell: &Json| cell.as_str().map_or(cell.to_string(), str::to_owned);
        self.export(what)
            .iter()
            .map(|row| fields.iter().map(|field| bare(&row[field])).collect::<Vec<_>>().join(" "))
            .collect()
    }

    /// Each file in a folder or below it, by its path from there, with its bytes.
    pub fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let (root, name) = (self.path(folder), |path: &Path| path.to_str().unwrap().to_owned());
        let found = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
        let files = found.filter(|path| path.is_file());
        files.map(|path| (name(path.strip_prefix(&root).unwrap()), fs::read(path).unwrap())).collect()
    }

    pub fn database(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.path("study.sqlite")).unwrap()
    }

    pub fn count(&self, rows: &str) -> usize {
        self.database().query_row(&format!("SELECT count(*) FROM {rows}"), (), |row| row.get(0)).unwrap()
    }
}

#[track_caller]
pub fn assert_says(said: &str, expected: &[&str]) {
    for words in expected {
        assert!(said.contains(words), "expected \"{words}\" in: {said}");
    }
}

#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(180);
    while !condition() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

pub fn signal(process: impl std::fmt::Display, signal: &str) {
    assert!(Command::new("sh").args(["-c", &format!("kill -s {signal} {process}")]).status().unwrap().success());
}

/// A test that calls this is ignored, and `scripts/test` includes it where the data is present.
pub fn shared(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data").join(name).canonicalize().expect("shared data")
}
