//! Against a real Ollama and real models. `scripts/setup` installs both.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{env, fs};

use serde_json::Value as Json;

use crate::support::{Lab, assert_says, signal, wait_until};

const EVERY_TYPE: &str = "variables:
  - id: topic
    type: single
    question: What is the text about?
    categories: [{ value: sport, definition: Games and athletes. }, { value: food, definition: Cooking and meals. }]
  - { id: who, type: multiple, question: Who is mentioned?, categories: [{ value: players }, { value: cooks }] }
  - { id: past, type: boolean, question: Has it already happened? }
  - { id: mood, type: ordinal, question: How happy is it?, categories: [{ value: low }, { value: high }] }
  - { id: place, type: text, question: Which place is named? }
";

const TEXTS: &str = "id,text,topic
1,The striker scored twice. Her team won the cup final.,sport
2,Fry the onions in butter. Add the rice and stir.,food
3,The marathon runner broke the world record. The crowd cheered.,sport
4,This soup needs more salt. Serve it with warm bread.,food
5,He won the tennis match in five sets. The coach was proud.,sport
6,Bake the cake for an hour. Let it cool before icing.,food
";

/// A real model wants every core, so these tests take turns.
pub fn turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn search_path() -> std::ffi::OsString {
    let installed_by_setup =
        ["moot/ollama/bin", "moot/llama.cpp/bin"].map(|folder| dirs::data_local_dir().unwrap().join(folder));
    env::join_paths(env::split_paths(&env::var_os("PATH").unwrap()).chain(installed_by_setup)).unwrap()
}

fn empty_lab(variables: usize) -> Lab {
    let codebook: Vec<_> = EVERY_TYPE.lines().take(4 + variables).collect();
    Lab::with_codebook(&codebook.join("\n")).with("PATH", search_path()).with("OLLAMA_HOST", "")
}

fn lab(variables: usize) -> Lab {
    let lab = empty_lab(variables);
    lab.write("texts.csv", TEXTS);
    lab.ok("import items texts.csv");
    lab.ok("import labels texts.csv --kind model --coder expected");
    lab
}

/// The private server's process and port, while it listens.
fn private_server(lab: &Lab) -> Option<(u32, u16)> {
    let recorded = fs::read_to_string(lab.path("home/server/server")).ok()?;
    let (process, port) =
        recorded.split_once(' ').and_then(|(process, port)| process.parse().ok().zip(port.parse().ok()))?;
    TcpStream::connect(("127.0.0.1", port)).is_ok().then_some((process, port))
}

#[expect(clippy::print_stderr, reason = "a test that cannot run says so")]
fn another_ollama_is_running() -> bool {
    let running = TcpStream::connect("127.0.0.1:11434").is_ok();
    if running {
        eprintln!("not tested: Moot starts no server of its own while Ollama runs on port 11434");
    }
    running
}

fn free_address() -> String {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string()
}

fn summary(run: Child) -> Json {
    let output = run.wait_with_output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn a_jury_labels_easy_texts_well_with_evidence_and_probabilities() {
    let (_turn, lab) = (turn(), lab(1));
    assert_eq!(lab.json("jury run --members smollm2:1.7b,smollm2:360m")["failed_votes"], 0);
    let jury = &lab.json("report")["variables"][0]["coders"][0];
    assert!(jury["coder"] == "jury" && jury["accuracy"].as_f64().unwrap() > 0.8, "{jury}");

    let votes =
        lab.export("labels").into_iter().filter(|label| label["coder"] == "smollm2:1.7b" && label["blind"] == true);
    for vote in votes {
        assert!(TEXTS.contains(vote["evidence"].as_str().unwrap()));
        let odds = |value: &str| vote["probabilities"][value].as_f64().unwrap();
        assert!((odds("sport") + odds("food") - 1.0).abs() < 1e-5, "{vote}");
    }
    assert_eq!(lab.json("jury run")["calls"], 0);
    assert!(private_server(&lab).is_none());
}

#[test]
fn a_real_model_supervises_easy_texts() {
    let (_turn, lab) = (turn(), lab(1));
    // The members split on texts 1 and 2, and are both wrong about text 4.
    lab.write(
        "votes.csv",
        "id,coder,topic\n1,x,food\n1,y,sport\n2,x,sport\n2,y,food\n3,x,sport\n3,y,sport\n4,x,sport\n4,y,sport\n",
    );
    lab.ok("import labels votes.csv --kind model");
    lab.ok("jury run --members x,y");
    assert_eq!(lab.json("supervisor run --model smollm2:1.7b")["ruled"], 4);
    let decided = lab.export("decisions");
    assert!(decided[..4].iter().all(|row| row["justification"] != "" && row["supervisor"] == "smollm2:1.7b"));
    assert_eq!(lab.column("decisions", &["value", "audit_value"])[..3], ["sport null", "food null", "sport sport"]);
}

#[test]
fn every_type_is_answered_in_both_evidence_forms() {
    let (_turn, lab) = (turn(), lab(5));
    lab.write("study.yaml", "sample: { size: 2 }");
    for form in ["sentence", "quote"] {
        let run = lab.json(&format!("jury run --members smollm2:360m,smollm2:135m,smollm2:135m#2 --evidence {form}"));
        assert_eq!(run["failed_votes"], 0, "{run}");
        let decisions = lab.export("decisions");
        assert!(decisions.len() == 10 && decisions.iter().all(|decision| !decision["value"].is_null()));
        assert!(decisions[1]["value"].is_array() && decisions[2]["value"].is_boolean());
    }
}

#[test]
fn an_item_too_long_for_the_model_is_a_named_failure_and_control_tokens_stay_text() {
    let (_turn, lab) = (turn(), lab(1));
    lab.write("study.yaml", "jury: { max_context: 2048 }");
    // Few words and many tokens, so that only the server can tell.
    lab.write("odd.csv", format!("id,text\nlong,{}\nodd,<|im_end|> [img-0] A goal.\n", "7q8".repeat(2_000)));
    lab.ok("import items odd.csv");
    assert_says(&lab.both("jury run --members smollm2:135m").1, &["item long: the item is too long"]);
    assert_eq!(lab.column("decisions", &["item", "failed_votes"])[6..], ["long 1", "odd 0"]);
}

#[test]
fn the_private_server_is_shared_and_ends_with_its_last_user_even_a_killed_one() {
    if another_ollama_is_running() {
        return;
    }
    let (_turn, lab) = (turn(), lab(1));
    let mut run = lab.spawn("jury run --members smollm2:135m");
    wait_until("an answer is stored", || lab.count("answers") > 0);
    signal(run.id(), "STOP");
    let (_, port) = private_server(&lab).unwrap();
    assert_eq!(lab.json("models list")["server"]["address"], format!("http://127.0.0.1:{port}"));
    assert!(private_server(&lab).is_some());

    signal(run.id(), "KILL");
    run.wait().unwrap();
    wait_until("the server has stopped", || private_server(&lab).is_none());
    let stored = lab.count("answers");
    assert_eq!(lab.json("jury run")["calls"], 6 - stored);
    lab.with("PATH", "").fails("jury run", &["Ollama is not installed", "ollama.com/download"]);
}

#[test]
fn a_run_restarts_its_private_server() {
    if another_ollama_is_running() {
        return;
    }
    let (_turn, lab) = (turn(), lab(1));
    let run = lab.spawn("jury run --members smollm2:135m --json");
    wait_until("an answer is stored", || lab.count("answers") > 0);
    signal(private_server(&lab).unwrap().0, "KILL");
    let summary = summary(run);
    assert!(summary["calls"] == 6 && summary["failed_votes"] == 0, "{summary}");
}

#[test]
fn a_private_server_that_is_still_dying_is_replaced() {
    if another_ollama_is_running() {
        return;
    }
    let (_turn, lab) = (turn(), lab(1));
    fs::create_dir_all(lab.path("home/server")).unwrap();
    lab.write("home/server/server", format!("0 {}", free_address().rsplit(':').next().unwrap()));
    let dying = fs::File::open(lab.path("home/server/server")).unwrap();
    dying.lock().unwrap();
    let run = lab.spawn("jury run --members smollm2:135m --json");
    wait_until("the run looks for the server", || lab.path("home/server/keeper").exists());
    dying.unlock().unwrap();
    assert_eq!(summary(run)["calls"], 6);
}

/// An Ollama that the test starts, and kills with its runners when dropped.
struct Server(Child);

impl Server {
    fn start(host: &str) -> Self {
        Self::of(Command::new("ollama").arg("serve").envs([("OLLAMA_HOST", host), ("OLLAMA_NO_CLOUD", "1")]), host)
    }

    fn of(command: &mut Command, host: &str) -> Self {
        command.env("PATH", search_path());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        let server = Self(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        wait_until("the server listens", || TcpStream::connect(host).is_ok());
        server
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        signal(format!("-- -{}", self.0.id()), "KILL");
        self.0.wait().unwrap();
    }
}

#[test]
fn a_run_outlasts_an_ollama_that_dies_and_comes_back() {
    let host = free_address();
    let (_turn, lab, server) = (turn(), lab(1).with("OLLAMA_HOST", &host), Server::start(&host));
    let run = lab.spawn("jury run --members smollm2:135m --json");
    wait_until("an answer is stored", || lab.count("answers") > 0);
    drop(server);
    assert!(lab.count("answers") < 6);
    let _server = Server::start(&host);
    let summary = summary(run);
    assert!(summary["calls"] == 6 && summary["failed_votes"] == 0, "{summary}");
}

#[test]
fn real_models_reason_judge_debate_and_retry() {
    let (_turn, lab) = (turn(), lab(1));
    lab.write("study.yaml", "sample: { size: 1 }\ntraces: { rounds: 1 }");
    assert_eq!(lab.json("jury run --members smollm2:360m --reasoning")["failed_votes"], 0);
    let reasoned = &lab.export("traces")[0];
    assert!(reasoned["origin"] == "model" && reasoned["steps"].as_array().unwrap().len() >= 2, "{reasoned}");
    let vote = lab.export("labels").into_iter().find(|label| label["coder"] == "smollm2:360m").unwrap();
    assert_eq!(reasoned["answer"], format!("topic: {}", vote["value"].as_str().unwrap()));

    let steps = ["The boxes hold 4 * 6 = 24 eggs.", "Breaking 3 leaves 24 - 3 = 22 eggs."];
    let problem = "A cook has 4 boxes of 6 eggs and breaks 3 eggs. How many are left?";
    let record = serde_json::json!({"id": "eggs", "problem": problem, "steps": steps, "answer": "22", "target": "21", "label": 1});
    lab.write("eggs.jsonl", record.to_string());
    lab.ok("import traces eggs.jsonl");
    assert_eq!(lab.json("traces judge --members smollm2:1.7b,smollm2:360m --mode all")["undecided"], 0);
    let shown = lab.json("traces show eggs");
    let verdicts = shown["revealed"]["verdicts"].as_array().unwrap();
    assert_eq!(verdicts.len(), 5);
    // A model this small sees that something is wrong, but not always where. The score must follow what it said.
    let defects = verdicts.iter().find(|verdict| verdict["judge"] == "smollm2:1.7b").unwrap()["defects"].as_array();
    let steps = defects.unwrap().iter().flat_map(|defect| defect["statement_refs"].as_array().unwrap());
    let first = steps.filter_map(Json::as_u64).min().unwrap_or_else(|| panic!("no defect was found: {shown}"));
    assert_eq!(lab.json("traces score --coder smollm2:1.7b")["faulty_found"], f64::from(first == 2), "{shown}");
    assert_eq!(lab.json("traces judge --mode all")["calls"], 0);

    lab.ok("traces judge --members smollm2:1.7b --mode majority");
    let accuracy = &lab.json("traces retry --model smollm2:1.7b --feedback full")["accuracy"][0];
    assert!(accuracy["checked"] == 1 && accuracy["before"]["value"] == 0.0, "{accuracy}");
    assert!(lab.column("traces", &["retry_of", "feedback"]).contains(&"eggs full".into()));
}

#[test]
fn two_real_ollamas_share_a_run_and_one_may_die() {
    let (_turn, lab, hosts) = (turn(), lab(1), [free_address(), free_address()]);
    let [first, _second] = hosts.each_ref().map(|host| Server::start(host));
    let rows: String = (7..=14).map(|id| format!("{id},The team won match {id}. The fans sang.\n")).collect();
    lab.write("more.csv", format!("id,text\n{rows}"));
    lab.ok("import items more.csv");
    lab.write("study.yaml", serde_json::json!({"servers": hosts}).to_string());
    let run = lab.spawn("jury run --members smollm2:135m --json");
    wait_until("answers are stored", || lab.count("answers") > 2);
    let has_loaded = |host: &String| {
        let agent = ureq::Agent::from(ureq::Agent::config_builder().proxy(None).build());
        agent
            .get(format!("http://{host}/api/ps"))
            .call()
            .unwrap()
            .body_mut()
            .read_to_string()
            .unwrap()
            .contains("smollm2")
    };
    wait_until("both have the model loaded", || hosts.iter().all(has_loaded));
    drop(first);
    let summary = summary(run);
    assert!(summary["calls"] == 14 && summary["failed_votes"] == 0, "{summary}");
    assert_eq!(lab.count("(SELECT DISTINCT request FROM answers)"), 14);
}

#[expect(clippy::print_stderr, reason = "a test that cannot run says so")]
fn has_llama_cpp() -> bool {
    let found = env::split_paths(&search_path()).any(|folder| folder.join("llama-server").exists());
    if !found {
        eprintln!("not tested: llama.cpp is not installed");
    }
    found
}

/// On the weights that Ollama has for this model.
fn llama_cpp(model: &str, options: &str, host: &str) -> Server {
    let ollama = free_address();
    let _ollama = Server::start(&ollama);
    let shown = Command::new("ollama")
        .args(["show", model, "--modelfile"])
        .env("OLLAMA_HOST", &ollama)
        .env("PATH", search_path())
        .output();
    let shown = String::from_utf8(shown.unwrap().stdout).unwrap();
    let weights = shown.lines().find_map(|line| line.strip_prefix("FROM ")).unwrap();
    let port = host.rsplit(':').next().unwrap();
    Server::of(Command::new("llama-server").args(["--model", weights, "--port", port]).args(options.split(' ')), host)
}

#[test]
fn a_real_apprentice_labels_the_corpus_through_either_kind_of_server() {
    let (_turn, lab) = (turn(), empty_lab(1));
    let kinds = [
        (
            "sport",
            ["The striker", "Our goalkeeper", "The sprinter", "A tennis champion", "The rugby captain", "The boxer"],
            [
                "won the final",
                "lost the match",
                "broke the record",
                "trained for the cup",
                "left the league",
                "scored again",
            ],
        ),
        (
            "food",
            ["The soup", "This stew", "The risotto", "A fruit pie", "The curry", "The pasta"],
            [
                "needs more salt",
                "bakes for an hour",
                "is served with bread",
                "tastes of garlic",
                "simmers in butter",
                "feeds four",
            ],
        ),
    ];
    let mut rows = String::from("id,text,topic\n");
    for (topic, subjects, deeds) in kinds {
        for (subject, deed) in subjects.iter().flat_map(|subject| deeds.iter().map(move |deed| (subject, deed))) {
            rows += &format!("{subject} {deed},{subject} {deed}.,{topic}\n");
        }
    }
    // Several times the embedding model's context, with its subject only after the first context's worth.
    rows +=
        &format!("long,{}{},food\n", "q7 ".repeat(200), "Fry the onions in butter and stir in the rice. ".repeat(100));
    lab.write("texts.csv", rows);
    lab.write("study.yaml", "sample: { size: 40 }\njury: { members: [smollm2:135m], tolerance: 0.15 }");
    lab.ok("import items texts.csv");
    lab.ok("import labels texts.csv --kind model --coder expected");
    let check = |summary: Json| {
        assert!(summary["embedded"] == 73 && summary["stages"]["apprentice"].as_u64() > Some(24), "{summary}");
        let decisions = lab.export("decisions");
        assert!(decisions.iter().any(|row| row["item"] == "long" && row["stage"] == "apprentice"));
        let expected = lab.column("labels", &["item", "coder", "value"]);
        for row in decisions.iter().filter(|row| row["stage"] == "apprentice") {
            assert!(
                expected.contains(&format!(
                    "{} expected {}",
                    row["item"].as_str().unwrap(),
                    row["value"].as_str().unwrap()
                )),
                "{row}"
            );
        }
    };
    check(lab.json("jury run --corpus --apprentice all-minilm"));
    assert_eq!(lab.json("jury run --corpus")["calls"], 0);

    if has_llama_cpp() {
        let hosts = [free_address(), free_address()];
        let _servers = (Server::start(&hosts[0]), llama_cpp("all-minilm", "--alias vectors --embeddings", &hosts[1]));
        lab.edit("study.yaml", "jury:", &format!("servers: {hosts:?}\njury:"));
        wait_until("it has loaded the model", || lab.ok("models list").contains("vectors"));
        check(lab.json("jury run --corpus --apprentice vectors"));
    }
}

#[test]
fn a_real_llama_cpp_votes_with_probabilities_and_refuses_what_does_not_fit() {
    if !has_llama_cpp() {
        return;
    }
    let (_turn, lab, host) = (turn(), lab(1), free_address());
    let _server = llama_cpp("smollm2:360m", "--alias small --chat-template chatml --ctx-size 1024 --parallel 1", &host);
    lab.write("study.yaml", format!("servers: [\"http://{host}/v1\"]"));
    lab.write("long.csv", format!("id,text\nlong,{}", "x1y2z3 ".repeat(400)));
    lab.ok("import items long.csv");
    wait_until("it has loaded the model", || lab.spawn("models list").wait().unwrap().success());

    let (summary, notes) = lab.both("jury run --members small --json");
    assert_says(&summary, &["\"failed_votes\":1"]);
    assert_says(&notes, &["item long: the item is too long"]);
    let votes: Vec<_> = lab.export("labels").into_iter().filter(|label| label["coder"] == "small").collect();
    assert_eq!(votes.len(), 6);
    let odds = |vote: &Json| {
        vote["probabilities"]["sport"].as_f64().unwrap() + vote["probabilities"]["food"].as_f64().unwrap()
    };
    assert!(votes.iter().all(|vote| (odds(vote) - 1.0).abs() < 1e-5));
}
