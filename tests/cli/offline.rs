//! Carrying real models to a machine with no network.

use std::fs;
use std::path::PathBuf;

use serde_json::Value as Json;

use crate::support::isolated::with_only_loopback;
use crate::support::real::{search_path, turn};
use crate::support::scripted::{Scripted, two_against_one};
use crate::support::{Lab, assert_says};

/// It has the models that `scripts/test` installs.
fn connected() -> Lab {
    Lab::new().with_speech().with("PATH", search_path()).with("OLLAMA_HOST", "")
}

fn names(models: &Json) -> Vec<&str> {
    models.as_array().unwrap().iter().map(|model| model["name"].as_str().unwrap()).collect()
}

fn only_file(folder: PathBuf) -> PathBuf {
    fs::read_dir(folder).unwrap().next().unwrap().unwrap().path()
}

#[test]
fn with_only_loopback_a_study_goes_from_gathered_real_models_to_a_report() {
    let _turn = turn();
    with_only_loopback(|| {
        let routes = fs::read_to_string("/proc/net/route").unwrap();
        assert_eq!(routes.lines().skip(1).count(), 0, "there is a route: {routes}");
        let source = connected();
        assert_eq!(
            names(&source.json("models gather stick smollm2:135m tiny.en")["models"]),
            ["smollm2:135m", "tiny.en"]
        );

        let lab = Lab::new().with_items(1).with_fixture("speech").with("PATH", search_path()).with("OLLAMA_HOST", "");
        let store = lab.path("ollama-models");
        let lab = lab.with("OLLAMA_MODELS", store);
        fs::rename(source.path("stick"), lab.path("stick")).unwrap();
        assert!(names(&lab.json("models list")["installed"]).is_empty());
        for _ in ["new", "already there"] {
            assert_eq!(names(&lab.json("models add stick")["models"]), ["tiny.en", "smollm2:135m"]);
        }
        lab.ok("models gather again smollm2:135m");
        let parts = |folder| {
            let index: Json =
                serde_json::from_slice(&fs::read(lab.path(folder).join("moot-models.json")).unwrap()).unwrap();
            // The first is Ollama's description, which names the machine's processor.
            index["models"][0]["parts"].as_array().unwrap()[1..].to_vec()
        };
        assert_eq!(parts("again"), parts("stick"), "its weights, template and parameters are as they were");

        assert_eq!(lab.json("jury run --members smollm2:135m,smollm2:135m#2")["failed_votes"], 0);
        assert_eq!(lab.export("decisions").len(), 2);
        fs::copy(lab.path("thinking.flac"), lab.path("1.flac")).unwrap();
        lab.ok("import audio 1.flac --coder speaker");
        assert_says(&lab.ok("export thinkaloud"), &["broken pavement"]);
        assert!(lab.column("labels", &["item", "coder", "value"]).contains(&"1 speaker roads".into()));
        lab.ok("report --reference speaker --html report.html --with names");
        assert_says(&fs::read_to_string(lab.path("report.html")).unwrap(), &["smollm2:135m", "speaker"]);
    });
}

#[test]
fn a_damaged_or_missing_file_installs_nothing_and_gathering_again_mends_it_with_whisper() {
    let (source, lab) = (Lab::new().with_speech(), Lab::new());
    source.ok("models gather stick tiny.en");
    let (add, weights) =
        (format!("models add {}", source.path("stick").display()), only_file(source.path("stick/tiny-en")));
    let mut bytes = fs::read(&weights).unwrap();
    bytes[20_000_000] ^= 1;
    fs::write(&weights, bytes).unwrap();
    lab.fails(&add, &["tiny-en", "does not match its hash", "Copy the folder again"]);
    fs::rename(&weights, source.path("aside")).unwrap();
    lab.fails(&add, &["is missing"]);
    assert!(!lab.path("home/speech/tiny.en.bin").exists());

    fs::rename(source.path("aside"), &weights).unwrap();
    source.ok("models gather stick tiny.en");
    assert_says(&lab.ok(&add), &["tiny.en is installed"]);
    source.write("stick/moot-models.json", "{\"models\": [");
    lab.fails(&add, &["moot-models.json cannot be read"]);
}

#[test]
fn an_installed_model_is_never_replaced_and_the_rest_are_still_added() {
    let server = Scripted::start(two_against_one);
    let lab = server.lab(1);
    let files =
        [("model", "weights"), ("config", r#"{"renderer": "new", "remote_host": "elsewhere"}"#), ("license", "Free")];
    let entry = |name: &str| {
        fs::create_dir_all(lab.path(&format!("stick/{name}"))).unwrap();
        let parts = files.map(|(role, content)| {
            let sha256 = hex::encode(<sha2::Sha256 as sha2::Digest>::digest(content));
            lab.write(&format!("stick/{name}/{role}-{sha256:.12}"), content);
            serde_json::json!({"role": role, "sha256": sha256})
        });
        serde_json::json!({"name": name, "parts": parts})
    };
    lab.write("stick/moot-models.json", serde_json::json!({"models": [entry("a"), entry("e")]}).to_string());
    lab.fails("models add stick --name both", &["2 models"]);
    lab.fails("models add stick", &["a: other weights are already installed", "Installed so far: e"]);
    let created = &server.state.lock().unwrap().created;
    assert_eq!((created.len(), &created[0]["renderer"], &created[0]["license"][0]), (1, &"new".into(), &"Free".into()));
    assert!(created[0]["remote_host"].is_null());
}
