//! What must hold after each step of a walk.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value as Json, json};

use super::{MEANINGS, OTHER, Walk, meaning};

/// The study as its user sees it.
pub struct State {
    pub overview: Json,
    /// The exports of items, labels and decisions, and the two files that people edit.
    pub bytes: [String; 5],
    pub items: Vec<Json>,
    pub labels: Vec<Json>,
    pub decisions: Vec<Json>,
}

impl State {
    pub fn variable(&self) -> &Json {
        &self.overview["codebook"]["variables"][0]
    }

    /// Counts the exports' rows by the kinds that an effect names.
    fn counts(&self) -> BTreeMap<&'static str, i64> {
        let count = |rows: &[Json], is_counted: &dyn Fn(&Json) -> bool| {
            rows.iter().filter(|row| is_counted(row)).count() as i64
        };
        BTreeMap::from([
            ("items", self.items.len() as i64),
            ("labels", count(&self.labels, &|row| row["kind"] != "derived" && !is_run(row))),
            ("votes", count(&self.labels, &|row| is_run(row) && row["blind"] == true)),
            ("decisions", self.decisions.len() as i64),
            ("rulings", count(&self.decisions, &|row| row["none_adequate"].is_boolean())),
            ("audits", count(&self.decisions, &|row| row["audit_value"].is_string())),
        ])
    }

    /// Checks that the exports have changed by just what an effect says.
    #[track_caller]
    pub fn assert_changed_by(&self, before: &Self, effect: &Json) {
        let mut expected = before.counts();
        for (way, sign) in [("leaving", -1), ("coming", 1)] {
            for one in effect[way].as_array().unwrap() {
                let what = one["what"].as_str().unwrap().replace("sample_", "").replace("corpus_labels", "decisions");
                expected.entry(what.leak()).and_modify(|count| *count += sign * one["count"].as_i64().unwrap());
            }
        }
        assert_eq!(self.counts(), expected, "{effect}");
    }

    #[track_caller]
    pub fn assert_no_smaller_than(&self, before: &Self, kinds: &[&str]) {
        let (now, then) = (self.counts(), before.counts());
        assert!(kinds.iter().all(|kind| now[kind] >= then[kind]), "{then:?} became {now:?}");
    }
}

fn is_run(label: &Json) -> bool {
    label["coder"].as_str().unwrap().len() == 1
}

fn item_of(row: &Json) -> usize {
    row["item"].as_str().unwrap().parse().unwrap()
}

impl Walk {
    pub fn export(&self, contents: &str) -> String {
        let path = self.lab.path("export.jsonl");
        self.window.call("export", json!({"contents": contents, "path": path, "overwrite": true}));
        std::fs::read_to_string(path).unwrap()
    }

    pub fn bytes(&self) -> [String; 5] {
        let [items, labels, decisions] = ["items", "labels", "decisions"].map(|contents| self.export(contents));
        let [codebook, settings] =
            ["codebook.yaml", "study.yaml"].map(|name| std::fs::read_to_string(self.lab.path(name)).unwrap());
        [items, labels, decisions, codebook, settings]
    }

    pub fn check(&mut self) -> State {
        let (overview, bytes) = (self.window.call("overview", Json::Null), self.bytes());
        let [items, labels, decisions] =
            [0, 1, 2].map(|at| bytes[at].lines().map(|line| serde_json::from_str(line).unwrap()).collect());
        let state = State { overview, bytes, items, labels, decisions };
        self.check_meanings(&state);
        self.check_agreement(&state);
        state
    }

    fn check_meanings(&mut self, state: &State) {
        let mut values = HashMap::new();
        for category in state.variable()["categories"].as_array().unwrap() {
            let has =
                |meaning: &usize| category["definition"].as_str().unwrap().contains(&format!("Meaning {meaning}."));
            values.extend(
                (0..MEANINGS).filter(has).map(|meaning| (meaning, category["value"].as_str().unwrap().to_owned())),
            );
        }
        self.folded
            .extend((0..MEANINGS).filter(|meaning| values.get(meaning).is_none_or(|value| *value == values[&OTHER])));
        let means = |value: &Json, meaning: usize| {
            values.get(&meaning).is_some_and(|own| value == own)
                || *value == values[&OTHER] && self.folded.contains(&meaning)
        };
        for label in state.labels.iter().filter(|label| label["kind"] != "derived") {
            let meaning = meaning(label["coder"].as_str().unwrap(), item_of(label));
            assert!(means(&label["value"], meaning), "{label} should mean {meaning}, of {values:?}");
        }
        for decision in &state.decisions {
            let is_a_members =
                |value| ["a", "b", "c", "d"].iter().any(|model| means(value, meaning(model, item_of(decision))));
            assert!(
                is_a_members(&decision["value"]) && is_a_members(&decision["jury_value"]),
                "{decision}, of {values:?}"
            );
            assert!(decision["audit_value"].is_null() || decision["audit_value"] == decision["value"], "{decision}");
        }
        self.script.lock().unwrap().values = values;
    }

    /// Checks that Home, Results, the list of decisions and the exports say the same.
    fn check_agreement(&self, State { overview, items, labels, decisions, .. }: &State) {
        let report = self.window.call("report", json!({"brief": true}));
        let (report, drawn) =
            (&report["report"], Vec::from_iter(items.iter().filter(|it| it["in_sample"] == true).map(|it| &it["id"])));
        assert_eq!(json!([overview["items"], report["items"]]), json!([items.len(), items.len()]));
        assert_eq!(json!([overview["sample"], report["sample"]]), json!([drawn.len(), drawn.len()]));
        let of_sample = Vec::from_iter(decisions.iter().filter(|decision| drawn.contains(&&decision["item"])));
        assert_eq!(report["variables"][0]["decided"], of_sample.len());
        assert_eq!(overview["decided"][0], of_sample.iter().filter(|decision| decision["stage"] != "early").count());

        let pairs = |rows: &mut dyn Iterator<Item = &Json>, [id, value]: [&str; 2]| {
            Json::from_iter(rows.map(|row| json!([row[id], row[value]])))
        };
        let outcomes = pairs(&mut labels.iter().filter(|label| label["coder"] == "jury"), ["item", "value"]);
        assert_eq!(outcomes, pairs(&mut decisions.iter(), ["item", "jury_value"]));
        let query = json!({"variable": report["variables"][0]["id"], "search": "", "reveal": true, "after": 0});
        let listed = self.window.call("list_decisions", query);
        let listed = pairs(&mut listed["rows"].as_array().unwrap().iter(), ["id", "value"]);
        assert_eq!(listed, pairs(&mut decisions.iter().take(50), ["item", "value"]));
    }
}
