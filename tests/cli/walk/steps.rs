//! The steps of a walk.

use std::time::Duration;

use serde_json::{Value as Json, json};

use super::checks::State;
use super::{OTHER, Walk, meaning};

const MOST_ITEMS: usize = 24;
const EVERY_KIND: [&str; 5] = ["items", "labels", "decisions", "rulings", "audits"];

impl Walk {
    pub fn step(&mut self, state: &State) -> State {
        let (id, has_items) = (&state.variable()["id"], !state.items.is_empty());
        match self.random.usize(0..20) {
            choice if !has_items || choice == 0 && state.items.len() < MOST_ITEMS => self.import_items(state),
            1 | 2 => self.import_labels(state),
            3 | 4 => {
                let rename = self.rename(state);
                let after = self.act(state, "rename_in_codebook", rename);
                after.assert_no_smaller_than(state, &EVERY_KIND);
                after
            }
            5 | 6 => self.edit(state),
            7 => {
                let answer = json!({"variable": id, "holds": self.random.usize(0..4) > 0, "votes": self.random.bool(), "renames": {}});
                self.act(state, "rule_on_labels", answer)
            }
            8..=10 => self.run(state),
            11 => self.rule(state),
            12 => self.repair_coder(state),
            13 => {
                let item = &self.random.choice(&state.items).unwrap()["id"];
                self.act(state, "remove_items", json!({"ids": [item], "having": []}))
            }
            14 => self.change_settings(state),
            15 => self.act(state, "adopt_jury", Json::Null),
            16 => self.assign(state),
            17 => self.kill(state),
            _ => {
                // Action 1 gave the study its server.
                let number = self.random.u64(2..=state.overview["last_action"].as_u64().unwrap().max(2));
                self.act(state, "undo", json!({"number": number, "with_later": true}))
            }
        }
    }

    /// Tries a command and then calls it. A refusal must be the same in both, and change nothing.
    fn act(&mut self, before: &State, command: &str, params: Json) -> State {
        self.trail.push(format!("{command} {params}"));
        let outcome = |reply: Json| reply.get("outcome").cloned().unwrap_or(reply);
        let [tried, done] =
            [true, false].map(|preview| self.window.try_call(command, params.clone(), preview).map(outcome));
        let said =
            |outcome: &moot_base::Result<Json>| outcome.clone().map(|it| it["effect"].clone()).map_err(|it| it.message);
        assert_eq!(said(&tried), said(&done));
        let after = self.check();
        let done = done.inspect_err(|error| assert!(!error.message.contains("sqlite"), "{error}"));
        let Some(done) = done.ok().filter(|done| !done["action"].is_null()) else {
            assert_eq!(after.bytes, before.bytes);
            return after;
        };
        self.trail.push(format!("  = {} {} {}", done["action"], done["summary"], done["sentences"]));
        if command.starts_with("import") {
            after.assert_no_smaller_than(before, &EVERY_KIND);
        } else {
            after.assert_changed_by(before, &done["effect"]);
        }
        self.maybe_undo(before, after)
    }

    /// Undoes the latest action and then the undoing, each of which must restore every byte.
    fn maybe_undo(&mut self, before: &State, after: State) -> State {
        if self.random.usize(0..3) > 0 {
            return after;
        }
        for expected in [before, &after] {
            self.trail.push("  undo".into());
            self.window.call("undo", json!({"with_later": false}));
            assert_eq!(self.bytes(), expected.bytes);
        }
        self.check()
    }

    fn import_items(&mut self, state: &State) -> State {
        let rows: String = (0..6).map(|_| self.next()).map(|n| format!("{n},Letter {n} begins. It ends.\n")).collect();
        self.lab.write("items.csv", format!("id,text\n{rows}"));
        let request = json!({"file": {"path": self.lab.path("items.csv")}, "text": [], "split_paragraphs": false, "skip_empty": false});
        self.act(state, "import_items", request)
    }

    fn write_labels(&mut self, state: &State) -> String {
        let values = self.script.lock().unwrap().values.clone();
        let chosen = state.items.iter().filter(|_| self.random.bool()).map(|item| item["id"].as_str().unwrap());
        let label = |id: &str| Some(format!("{id},{}\n", values.get(&meaning("", id.parse().unwrap()))?));
        self.lab.write("labels.csv", format!("id,label\n{}", String::from_iter(chosen.filter_map(label))));
        format!("coder{}", self.random.usize(0..3))
    }

    fn import_labels(&mut self, state: &State) -> State {
        let (coder, file) = (self.write_labels(state), json!({"path": self.lab.path("labels.csv")}));
        let request =
            json!({"file": file, "kind": "human", "coder": coder, "columns": {"variables": {}}, "repeats": "first"});
        self.act(state, "import_labels", request)
    }

    /// Gives a rename, a swap, a merge or a new id.
    fn rename(&mut self, state: &State) -> Json {
        let (other, categories) =
            (self.script.lock().unwrap().values[&OTHER].clone(), state.variable()["categories"].as_array().unwrap());
        let [a, b] = [(); 2].map(|()| &self.random.choice(categories).unwrap()["value"]);
        let (fresh, variable) = (format!("n{}", self.next()), &state.variable()["id"]);
        match self.random.usize(0..8) {
            0 if categories.len() > 3 => json!({"variable": variable, "values": [[a, other]]}),
            1 => json!({"variable": variable, "id": fresh, "values": []}),
            2..=4 if a != b => json!({"variable": variable, "values": [[a, b], [b, a]]}),
            _ => json!({"variable": variable, "values": [[a, fresh]]}),
        }
    }

    /// Edits the codebook by hand or in the form. The question that it raises is answered at once or left open.
    fn edit(&mut self, state: &State) -> State {
        let (mut after, fresh) = (state.overview["codebook"].clone(), format!("n{}", self.next()));
        let categories = after["variables"][0]["categories"].as_array_mut().unwrap();
        let at = self.random.usize(0..categories.len());
        let (definition, value) =
            (categories[at]["definition"].as_str().unwrap().to_owned(), categories[at]["value"].clone());
        let mut renames = json!({});
        match self.random.usize(0..6) {
            0 => self.random.shuffle(categories),
            1 => categories[at]["value"] = json!(fresh),
            2 if categories.len() > 3 && !definition.contains(&format!("Meaning {OTHER}.")) => {
                drop(categories.remove(at))
            }
            3 if at > 0 => {
                categories[at]["value"] = std::mem::replace(&mut categories[0]["value"], value.clone());
                renames[value.as_str().unwrap()] = categories[at]["value"].clone();
            }
            _ => after["variables"][0]["question"] = json!(format!("What is it, {fresh}?")),
        }
        let is_open = state.overview["edited"].as_array().unwrap().iter().any(|edited| edited["holds"].is_null());
        if self.random.bool() && !is_open {
            let answer = json!({"variable": state.variable()["id"], "holds": true, "votes": self.random.bool(), "renames": renames});
            return self.act(
                state,
                "save_codebook",
                json!({"before": state.overview["codebook"], "after": after, "answers": [answer]}),
            );
        }
        self.trail.push(format!("by hand {after}"));
        self.lab.write("codebook.yaml", after.to_string());
        let edited = self.check();
        if edited.overview["last_action"] == state.overview["last_action"] {
            return edited;
        }
        let effect: String = self
            .lab
            .database()
            .query_row("SELECT effect FROM actions ORDER BY key DESC", (), |row| row.get(0))
            .unwrap();
        edited.assert_changed_by(state, &serde_json::from_str(&effect).unwrap());
        self.maybe_undo(state, edited)
    }

    fn run(&mut self, state: &State) -> State {
        let juries = [json!(["a", "b", "c"]), json!(["a", "b", "c"]), json!(["a", "b", "c"]), json!(["b", "d"])];
        let (members, corpus) =
            (self.random.choice(juries).unwrap(), self.random.choice([None, Some("early"), Some("full")]).unwrap());
        let pause_after = self.random.bool().then(|| self.random.usize(0..25));
        self.trail.push(format!("run {members} {corpus:?}, paused after {pause_after:?}"));
        self.script.lock().unwrap().pause_after = pause_after;
        let request = json!({"members": members, "corpus": corpus, "retry_failed": false});
        let summary = self.window.call("run_jury", request.clone());
        self.script.lock().unwrap().pause_after = None;
        let after = self.check();
        // A run that finishes replaces decisions, and with them their rulings.
        let is_whole = state.overview["decided"][0] == state.overview["sample"];
        let is_paused_on_sample = summary["decided"].as_u64() < state.overview["sample"].as_u64();
        match summary["finished"] == true {
            false if is_whole && is_paused_on_sample && state.overview["last_run"]["status"] == "finished" => {
                after.assert_no_smaller_than(state, &EVERY_KIND);
            }
            false => after.assert_no_smaller_than(state, &["labels"]),
            true => {
                after.assert_no_smaller_than(state, &["labels"]);
                self.server.take_chats();
                self.window.call("run_jury", request);
                assert_eq!((self.server.take_chats().len(), self.bytes()), (0, after.bytes.clone()));
            }
        }
        if after.overview["jury"] == state.overview["jury"] {
            after.assert_no_smaller_than(state, &["decisions"]);
        }
        after
    }

    fn rule(&mut self, state: &State) -> State {
        let path = self.lab.path("requests.jsonl");
        let exported =
            self.window.try_call("export_requests", json!({"path": path, "overwrite": true, "all": false}), false);
        let requests = exported.map(|_| std::fs::read_to_string(&path).unwrap()).unwrap_or_default();
        let answer =
            |line| json!({"id": serde_json::from_str::<Json>(line).unwrap()["id"], "choice": 1, "correct": true});
        let answers = Vec::from_iter(requests.lines().filter(|_| self.random.usize(0..4) > 0).map(answer));
        if answers.is_empty() {
            return self.check();
        }
        self.trail.push(format!("rule on {}", answers.len()));
        self.lab.write("requests.jsonl", json!(answers).to_string());
        self.window.call("import_answers", json!({"path": path, "supervisor": "chair"}));
        let after = self.check();
        let ruled =
            |state: &State| state.decisions.iter().filter(|decision| decision["supervisor"].is_string()).count();
        assert_eq!(ruled(&after), ruled(state) + answers.len());
        self.maybe_undo(state, after)
    }

    fn repair_coder(&mut self, state: &State) -> State {
        let [coder, other] = [(); 2].map(|()| format!("coder{}", self.random.usize(0..4)));
        let repair = match self.random.usize(0..6) {
            0 | 1 => json!({"repair": "rename", "coder": coder, "name": other}),
            2 | 3 => json!({"repair": "merge", "coder": coder, "into": other}),
            4 => json!({"repair": "kind", "coder": coder, "kind": if self.random.bool() { "model" } else { "human" }}),
            _ => json!({"repair": "remove", "coder": self.random.choice([&*coder, "chair", "d"])}),
        };
        self.act(state, "repair_coder", repair)
    }

    fn change_settings(&mut self, state: &State) -> State {
        let mut settings = state.overview["settings"].clone();
        settings["sample"][if self.random.bool() { "size" } else { "seed" }] = json!(self.random.usize(3..9));
        self.act(state, "save_settings", settings)
    }

    fn assign(&mut self, state: &State) -> State {
        let (before, coders) = (self.window.call("team", Json::Null), ["north", "south", "east"]);
        let request = json!({"coders": coders[self.random.usize(0..3)..], "corpus": self.random.bool(), "shared": 50});
        self.trail.push(format!("assign {request}"));
        self.window.call("assign", request);
        if self.random.bool() {
            self.window.call("undo", json!({"with_later": false}));
            assert_eq!(self.window.call("team", Json::Null), before);
        }
        let after = self.check();
        assert_eq!(after.bytes, state.bytes);
        after
    }

    /// Kills a command at some moment. The study must then have all of its action or none.
    fn kill(&mut self, state: &State) -> State {
        let (variable, value) =
            (state.variable()["id"].as_str().unwrap(), state.variable()["categories"][0]["value"].as_str().unwrap());
        let command = match self.random.bool() {
            true => format!("codebook rename {variable} {value}=n{}", self.next()),
            false => {
                format!("import labels labels.csv --kind human --repeats first --coder {}", self.write_labels(state))
            }
        };
        self.trail.push(format!("kill {command}"));
        let mut process = self.lab.spawn(&command);
        std::thread::sleep(Duration::from_micros(self.random.u64(0..60_000)));
        process.kill().and_then(|()| process.wait()).unwrap();
        let after = self.check();
        if after.overview["last_action"] != state.overview["last_action"] {
            after.assert_no_smaller_than(state, &EVERY_KIND);
            self.window.call("undo", json!({"with_later": false}));
        }
        let restored = self.check();
        assert_eq!(restored.bytes, state.bytes);
        restored
    }
}
