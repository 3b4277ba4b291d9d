//! A seeded random walk through ordinary steps, against a simple model of the study.
//!
//! Each category has one or more meanings, which its definition names. What a coder means on an item is fixed, so a label
//! is right if its category has that meaning, whatever the category is called by now.

mod checks;
mod steps;

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use fastrand::Rng;
use serde_json::{Value as Json, json};

use crate::support::Lab;
use crate::support::scripted::Scripted;
use crate::support::window::Commands;

const STEPS_A_WALK: usize = 125;
const MEANINGS: usize = 5;
/// The meaning of the category that the others are merged into. It is never deleted.
const OTHER: usize = 0;

/// Gives what a model, or any person, means on an item. The models agree on every second item.
fn meaning(coder: &str, item: usize) -> usize {
    let seat = ["a", "b", "c", "d"].iter().position(|model| *model == coder);
    (item / 2 + seat.map_or(0, |seat| seat * (item % 2))) % MEANINGS
}

/// What the model server knows, and the walk changes.
#[derive(Default)]
struct ServerScript {
    /// The value that each meaning has in the codebook.
    values: HashMap<usize, String>,
    /// The number of calls after which the run is paused.
    pause_after: Option<usize>,
}

struct Walk {
    lab: Lab,
    window: Arc<Commands>,
    server: Scripted,
    script: Arc<Mutex<ServerScript>>,
    random: Rng,
    /// It makes each new id, name and value.
    counter: usize,
    /// The meanings that have at some time had no category of their own, and were then given as `OTHER`.
    folded: BTreeSet<usize>,
    trail: Vec<String>,
}

impl Walk {
    fn new(seed: u64) -> Self {
        let categories =
            (0..MEANINGS).map(|at| json!({"value": format!("v{at}"), "definition": format!("Meaning {at}.")}));
        let topic =
            json!({"id": "topic", "type": "single", "question": "What?", "categories": Json::from_iter(categories)});
        let lab = Lab::with_codebook(&json!({"variables": [topic]}).to_string());
        let (script, window) = (Arc::<Mutex<ServerScript>>::default(), Arc::new(OnceLock::<Weak<Commands>>::new()));
        let (shared, running) = (script.clone(), window.clone());
        let server = Scripted::start(move |chat| {
            let mut script = shared.lock().unwrap();
            if script.pause_after.take_if(|left| std::mem::replace(left, left.saturating_sub(1)) == 0).is_some() {
                running.wait().upgrade().unwrap().call("stop_task", json!("run_jury"));
            }
            chat.answer(script.values.get(&meaning(chat.model(), chat.item())).unwrap_or(&script.values[&OTHER]), 1)
        });
        let settings = json!({"sample": {"size": 6}, "servers": [server.host], "jury": {"audit": 3}});
        lab.write("study.yaml", settings.to_string());
        let commands = Arc::new(Commands::of(&lab));
        window.set(Arc::downgrade(&commands)).unwrap();
        let (counter, folded, trail) = Default::default();
        Self { lab, window: commands, server, script, random: Rng::with_seed(seed), counter, folded, trail }
    }

    fn next(&mut self) -> usize {
        self.counter += 1;
        self.counter
    }
}

impl Drop for Walk {
    #[expect(clippy::print_stderr, reason = "A walk that fails shows its steps.")]
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("The steps were:\n{}", self.trail.join("\n"));
        }
    }
}

/// Takes every second walk. MOOT_TEST_WALKS gives other seeds, as in `0-1`.
fn walk(part: u64) {
    let seeds = std::env::var("MOOT_TEST_WALKS").unwrap_or("0-15".into());
    let (first, last) = seeds.split_once('-').unwrap();
    for seed in (first.parse::<u64>().unwrap()..=last.parse().unwrap()).filter(|seed| seed % 2 == part) {
        let mut walk = Walk::new(seed);
        walk.trail.push(format!("seed {seed}"));
        let mut state = walk.check();
        for _ in 0..STEPS_A_WALK {
            state = walk.step(&state);
        }
    }
}

#[test]
fn a_thousand_ordinary_steps_keep_the_study_right() {
    walk(0);
}

#[test]
fn another_thousand_do_too() {
    walk(1);
}
