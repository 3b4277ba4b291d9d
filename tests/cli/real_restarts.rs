//! Starting, sharing and outlasting a real Ollama.

use std::fs;
use std::net::TcpStream;

use crate::support::real::{Server, free_address, lab, private_server, summary, turn};
use crate::support::{signal, wait_until};

#[expect(clippy::print_stderr, reason = "a test that cannot run says so")]
fn another_ollama_is_running() -> bool {
    let running = TcpStream::connect("127.0.0.1:11434").is_ok();
    if running {
        eprintln!("not tested: Moot starts no server of its own while Ollama runs on port 11434");
    }
    running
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
