//! Adding models, against a local stand-in for Hugging Face.

use std::fs;
use std::sync::{Arc, Mutex};

use serde_json::json;
use sha2::Digest;

use crate::support::Lab;
use crate::support::scripted::{Scripted, serve, two_against_one};

const WEIGHTS: &[u8] = &[7; 100_000];
const CONFIG: &str = r#"{"chat_template": "<|im_start|>"}"#;
const PARTIAL: &str = "home/downloads/lab--tiny/model.safetensors";

/// Gives the first byte of each request for the weights.
fn with_hub(server: &Scripted) -> (Lab, Arc<Mutex<Vec<usize>>>) {
    let starts = Arc::new(Mutex::new(vec![]));
    let seen = starts.clone();
    let hub = serve(move |request| {
        let small = hex::encode(sha1::Sha1::digest(format!("blob {}\0{CONFIG}", CONFIG.len())));
        let range = request.headers().iter().find(|header| header.field.equiv("Range"));
        let start =
            range.map_or(0, |range| range.value.as_str()["bytes=".len()..].trim_end_matches('-').parse().unwrap());
        let listing = json!([
            {"path": "config.json", "size": CONFIG.len(), "oid": small},
            {"path": "tokenizer_config.json", "size": CONFIG.len(), "oid": small},
            {"path": "model.safetensors", "size": WEIGHTS.len(), "oid": "", "lfs": {"oid": hex::encode(sha2::Sha256::digest(WEIGHTS))}},
            {"path": "training.py", "size": 1, "oid": ""},
        ]);
        let (status, body) = match request.url() {
            url if !url.contains("lab/tiny") => (404, vec![]),
            url if url.starts_with("/api/") => (200, listing.to_string().into()),
            url if url.ends_with(".json") => (200, CONFIG.into()),
            _ => {
                seen.lock().unwrap().push(start);
                (if start > 0 { 206 } else { 200 }, WEIGHTS[start..].into())
            }
        };
        request.respond(tiny_http::Response::from_data(body).with_status_code(status)).unwrap();
    });
    let lab = server.lab(1).with("HF_ENDPOINT", format!("http://{hub}")).with("HF_TOKEN", "none");
    fs::create_dir_all(lab.path(PARTIAL).parent().unwrap()).unwrap();
    (lab, starts)
}

#[test]
fn a_download_resumes_and_is_imported_with_its_chat_template() {
    let server = Scripted::start(two_against_one);
    let (lab, starts) = with_hub(&server);
    lab.write(PARTIAL, &WEIGHTS[..40_000]);
    assert_eq!(lab.json("models add hf:lab/tiny")["name"], "tiny");
    assert_eq!(*starts.lock().unwrap(), [40_000]);
    assert!(!lab.path(PARTIAL).exists());

    let created = server.state.lock().unwrap().created[0].clone();
    assert_eq!(created["files"]["model.safetensors"], format!("sha256:{}", hex::encode(sha2::Sha256::digest(WEIGHTS))));
    assert_eq!(created["parameters"]["stop"], json!(["<|im_end|>"]));
    lab.fails("models add hf:lab/tiny", &["already installed", "--name"]);
}

#[test]
fn a_damaged_download_is_refused_and_the_next_try_is_clean() {
    let server = Scripted::start(two_against_one);
    let (lab, _) = with_hub(&server);
    lab.write(PARTIAL, [0; 10]);
    lab.fails("models add hf:lab/tiny", &["model.safetensors", "does not match its published hash"]);
    assert!(server.state.lock().unwrap().created.is_empty());
    lab.ok("models add hf:lab/tiny");
}

#[test]
fn each_kind_of_source_is_added_or_explained() {
    let server = Scripted::start(two_against_one);
    let (lab, _) = with_hub(&server);
    assert_eq!(lab.json("models add gemma3:1b")["family"], "gemma");
    lab.write("My_Model.gguf", WEIGHTS);
    assert_eq!(lab.json("models add My_Model.gguf")["name"], "my_model");

    lab.fails("models add unknown", &["file does not exist", "Check the name"]);
    lab.fails("models add hf:lab/other", &["does not offer lab/other"]);
    lab.fails("models add hf:../escape", &["hf:OWNER/REPO"]);
    lab.fails("models add ./home", &["does not hold one model"]);
}
