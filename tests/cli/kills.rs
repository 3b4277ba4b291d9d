//! 200 kills at random moments lose nothing that was acknowledged.
//!
//! The seed fixes the delays. Where in the work each one lands still depends on the machine.

use std::collections::HashSet;
use std::process::Child;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use fastrand::Rng;
use serde_json::{Value as Json, json};

use crate::support::scripted::{Scripted, two_against_one};
use crate::support::served::{Browser, Served, in_room, label_in_view};
use crate::support::{Lab, wait_until};

/// How often each of the four kinds of work is killed. `scripts/test quick` asks for fewer.
static KILLS: LazyLock<usize> =
    LazyLock::new(|| std::env::var("MOOT_TEST_KILLS").map_or(50, |kills| kills.parse().unwrap()));
const MOMENT: Duration = Duration::from_millis(40);

/// Says whether it was still at work. If not, it must have succeeded.
fn kill_within(mut process: Child, longest: Duration, random: &mut Rng) -> bool {
    sleep(longest.mul_f64(random.f64()));
    process.kill().unwrap();
    let output = process.wait_with_output().unwrap();
    assert!(output.status.code().is_none_or(|code| code == 0), "{}", String::from_utf8_lossy(&output.stderr));
    !output.status.success()
}

fn assert_sound(lab: &Lab) {
    assert_eq!(lab.count("pragma_integrity_check WHERE integrity_check != 'ok'"), 0);
    assert_eq!(lab.count("pragma_foreign_key_check"), 0);
}

#[test]
fn an_import_is_whole_or_absent_and_whole_once_acknowledged() {
    // More than one transaction's worth.
    const ROWS: usize = 4_500;
    let (lab, mut random) = (Lab::new(), Rng::with_seed(1));
    let (mut killed, mut batch) = (0, 0);
    let mut longest = [Duration::ZERO; 2];
    while killed < *KILLS {
        lab.write(
            "batch.csv",
            format!("id,text,topic\n{}", String::from_iter((0..ROWS).map(|n| format!("{batch}-{n},Text,roads\n")))),
        );
        let imports =
            [("items", "import items batch.csv"), ("judgements", "import labels batch.csv --kind human --coder a")];
        for ((table, command), longest) in imports.into_iter().zip(&mut longest) {
            let (before, after) = (batch * ROWS, (batch + 1) * ROWS);
            for _ in 0..if batch == 0 { 0 } else { 5 } {
                let cut_short = kill_within(lab.spawn(command), *longest, &mut random);
                killed += usize::from(cut_short);
                let rows = lab.count(table);
                assert!(rows == after || (cut_short && rows == before), "{rows} {table} in batch {batch}");
            }
            let began = Instant::now();
            lab.ok(command);
            *longest = began.elapsed().max(*longest / 2);
            assert_eq!(lab.count(table), after);
        }
        batch += 1;
    }
    assert_eq!([lab.export("items").len(), lab.export("labels").len()], [batch * ROWS; 2]);
    assert_sound(&lab);
}

#[test]
fn a_run_loses_only_the_call_in_flight_and_ends_as_an_unbroken_one_does() {
    let server = Scripted::start(|chat| {
        sleep(Duration::from_millis(5));
        two_against_one(chat)
    });
    let items = (4 * *KILLS).max(40);
    let (lab, mut random) = (server.lab(items), Rng::with_seed(2));
    let calls = || server.state.lock().unwrap().chats.len();
    for kills in 1..=*KILLS {
        let (before, run) = (calls(), lab.spawn("jury run --members a,b,c"));
        // The others are killed as they start.
        if random.u8(..5) > 0 {
            wait_until("a call", || calls() > before);
        }
        assert!(kill_within(run, MOMENT, &mut random), "the run ended before kill {kills}");
        let asked: HashSet<_> = server.state.lock().unwrap().chats.iter().map(|chat| chat.0.to_string()).collect();
        assert!(lab.count("answers") + 1 >= asked.len(), "an answer was lost in kill {kills}");
    }
    lab.ok("jury run --members a,b,c");
    assert!(calls() <= 6 * items + *KILLS && lab.count("answers") == 6 * items, "{} calls", calls());
    let unbroken = Scripted::start(two_against_one).lab(items);
    unbroken.ok("jury run --members a,b,c");
    assert!(lab.export("decisions") == unbroken.export("decisions"));
    assert_eq!(lab.export("labels").len(), unbroken.export("labels").len());
    assert_sound(&lab);
}

/// A browser whose server may die at any moment.
struct Hopeful<'a> {
    browser: Browser,
    acknowledged: &'a AtomicUsize,
}

impl Hopeful<'_> {
    /// None once the server is gone, or finds the browser too quick.
    fn call(&self, command: &str, params: Json) -> Option<Json> {
        let mut reply = self.browser.post().send_json(json!({"command": command, "params": params})).ok()?;
        let body = reply.body_mut().read_json().ok()?;
        assert!([200, 429].contains(&reply.status().as_u16()), "{command}: {body}");
        (reply.status() == 200).then_some(body)
    }

    fn write(&self, command: &str, params: Json) -> Option<Json> {
        let reply = self.call(command, params)?;
        self.acknowledged.fetch_add(1, SeqCst);
        Some(reply)
    }
}

/// Has `work` write as the host until the server is killed under it, again and again.
fn kill_servers(lab: &Lab, seed: u64, mut work: impl FnMut(Hopeful) -> Option<()> + Send) {
    let mut random = Rng::with_seed(seed);
    for _ in 0..*KILLS {
        let (served, acknowledged) = (Served::start(lab, "--port 0"), AtomicUsize::new(0));
        let host = Hopeful { browser: served.host.clone(), acknowledged: &acknowledged };
        thread::scope(|threads| {
            let worker = threads.spawn(|| work(host));
            wait_until("a write", || acknowledged.load(SeqCst) > 0 || worker.is_finished());
            sleep(MOMENT.mul_f64(random.f64()));
            drop(served);
        });
    }
    assert_sound(lab);
}

#[track_caller]
fn assert_kept(acknowledged: &[String], stored: &[String]) {
    assert!(acknowledged.len() >= *KILLS);
    assert_eq!(stored.len(), HashSet::<_>::from_iter(stored).len(), "something is stored twice");
    assert_eq!(Vec::from_iter(acknowledged.iter().filter(|write| !stored.contains(write))), [""; 0]);
}

#[test]
fn a_desk_keeps_every_label_that_it_acknowledged() {
    let (lab, mut given) = (Lab::new().with_items(1_000), vec![]);
    lab.write("study.yaml", "sample: { size: 1000 }");
    kill_servers(&lab, 3, |host| {
        let mut view = host.call("open_desk", json!({"reveal": false}))?["view"].take();
        loop {
            let (label, id) = (label_in_view(&view), view["item"]["id"].as_str()?.to_owned());
            view = host.write("act_at_desk", label.clone())?;
            given.push(format!("{id} {}", label["value"]).replace('"', ""));
        }
    });
    assert_kept(&given, &lab.column("labels", &["item", "value"]));
}

#[test]
fn a_room_keeps_every_event_that_it_acknowledged_with_the_labels_that_follow() {
    let lab = Lab::new().with_items(500).with("USER", "owner");
    let served = Served::start(&lab, "--port 0");
    let opened =
        served.open(json!({"kind": "norming", "items": {"ids": Vec::from_iter((1..=500).map(|id| id.to_string()))}}));
    let (room, secret) = (&opened.0, served.member(&opened, "north").secret);
    drop(served);

    let (mut events, mut labels) = (vec![], vec![]);
    kill_servers(&lab, 4, |host| {
        let north = Hopeful { browser: Browser { secret: secret.clone(), ..host.browser.clone() }, ..host };
        let reached = host.call("watch_room", json!({"room": room}))?["view"]["round"]["position"].as_u64().unwrap();
        for position in reached + 1..500 {
            let item = position + 1;
            host.write("act_in_room", in_room(room, json!({"act": "go", "position": position})))?;
            for (name, member) in [("north", &north), ("owner", &host)] {
                member.write(
                    "act_in_room",
                    in_room(room, json!({"act": "vote", "position": position, "value": "rents"})),
                )?;
                events.push(format!("voted {name} {item}"));
            }
            host.write("act_in_room", in_room(room, json!({"act": "reveal", "position": position})))?;
            events.push(format!("revealed owner {item}"));
            labels.extend(["north", "owner"].map(|name| format!("{item} {name} rents")));
        }
        None
    });
    let mut stored = lab.column("rooms", &["event", "by", "item"]);
    stored.retain(|event| event.starts_with("voted") || event.starts_with("revealed"));
    assert_kept(&events, &stored);
    let stored_labels = lab.column("labels", &["item", "coder", "value"]);
    assert!(labels.iter().all(|label| stored_labels.contains(label)));
    assert_eq!(stored_labels.len(), 2 * stored.iter().filter(|event| event.starts_with("revealed")).count());
}
