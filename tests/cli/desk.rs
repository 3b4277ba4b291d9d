//! The desk's rules, through the commands that the window calls.

use moot_base::{Home, Result};
use moot_engine::commands::{CommandCall, Engine};
use moot_engine::people::access::Caller;
use serde_json::{Value as Json, json};

use crate::support::Lab;

struct Window<'a> {
    lab: &'a Lab,
    engine: Engine,
    view: Json,
}

impl<'a> Window<'a> {
    fn open(lab: &'a Lab, pile: Option<&str>) -> Self {
        let clock = || std::time::UNIX_EPOCH.elapsed().unwrap().as_micros() as u64;
        let mut window =
            Self { lab, engine: Engine::new(Home::at(&lab.path("home")).unwrap(), clock), view: Json::Null };
        window.call("set_person", json!("coder")).unwrap();
        window.view = window.call("open_desk", json!({ "pile": pile, "reveal": true })).unwrap()["view"].take();
        window
    }

    fn call(&self, command: &str, params: Json) -> Result<Json> {
        self.engine.call(
            Caller::Local,
            CommandCall { command: command.into(), params, study: self.lab.path(""), task: None, preview: false },
        )
    }

    /// Acts on the item and variable in view, and gives the id of the item that is then on the desk.
    fn act(&mut self, act: &str, mut fields: Json) -> &str {
        (fields["act"], fields["item"], fields["variable"]) =
            (act.into(), self.view["item"]["key"].clone(), self.view["focus"].clone());
        self.view = self.call("act_at_desk", fields).unwrap();
        self.shown()
    }

    fn shown(&self) -> &str {
        self.view["item"]["id"].as_str().unwrap_or("the end")
    }

    fn label(&mut self, topic: &str, urgent: bool) -> &str {
        self.act("label", json!({ "value": topic }));
        self.act("label", json!({ "value": urgent }))
    }
}

fn labels(lab: &Lab) -> Vec<String> {
    lab.column("labels", &["item", "value", "blind"])
}

#[test]
fn labels_are_stored_as_they_are_given_and_the_desk_reopens_where_it_stopped() {
    let lab = Lab::new().with_items(3);
    let mut window = Window::open(&lab, None);
    window.act("evidence", json!({ "span": { "start": 17, "end": 28 } }));
    assert_eq!(window.label("roads", true), "2");
    window.act("note", json!({ "text": "=odd" }));
    window.act("flag", json!({ "flagged": true }));
    assert_eq!(window.act("skip", json!({})), "3");
    window.act("label", json!({ "value": "parks" }));
    assert_eq!(
        lab.column("labels", &["item", "value", "evidence"]),
        ["1 roads It goes on.", "1 true null", "3 parks null"]
    );
    assert_eq!(lab.column("notes", &["item", "flagged", "skipped", "note"]), ["1 false false ", "2 true true =odd"]);

    let mut window = Window::open(&lab, None);
    assert_eq!((window.shown(), &window.view["focus"], &window.view["finished"]), ("3", &json!(1), &json!(1)));
    assert_eq!(window.act("label", json!({ "value": false })), "the end");
    assert_eq!(window.act("onward", json!({})), "2");
    window.label("rents", false);
    assert_eq!(Window::open(&lab, Some("skipped")).view["total"], 0);
    assert_eq!(Window::open(&lab, Some("flagged")).shown(), "2");
}

#[test]
fn undo_goes_back_through_items_and_deletes_nothing() {
    let lab = Lab::new().with_items(3);
    let mut window = Window::open(&lab, None);
    window.label("roads", true);
    window.act("back", json!({}));
    window.label("parks", true);
    assert_eq!(labels(&lab), ["1 parks true", "1 true true"]);

    (0..2).for_each(|_| assert_eq!(window.act("undo", json!({})), "1"));
    assert_eq!(labels(&lab), ["1 roads true", "1 true true"]);
    (0..3).for_each(|_| _ = window.act("undo", json!({})));
    assert!(labels(&lab).is_empty());
    assert_eq!((lab.count("judgement_rows"), &window.view["finished"]), (8, &json!(0)));
}

#[test]
fn the_desk_shows_no_other_label_and_a_label_after_seeing_one_is_not_blind() {
    let lab = Lab::new();
    lab.write("items.csv", "id,text,gold\n1,A letter.,rents\n");
    lab.ok("import items items.csv");
    lab.ok("import labels items.csv --kind model --coder other --map topic=gold");
    let mut window = Window::open(&lab, None);
    assert!(!window.view.to_string().contains("rents"), "{}", window.view);

    window.label("roads", true);
    window.call("case", json!({ "item": 1, "variable": "topic", "reveal": true })).unwrap();
    window.act("back", json!({}));
    window.act("label", json!({ "value": "rents" }));
    let own = lab.column("labels", &["coder", "value", "blind"]);
    assert_eq!(own[1..3], ["coder roads true", "coder rents false"]);
}

#[test]
fn at_the_review_desk_a_label_is_a_ruling_among_the_candidates() {
    let lab = crate::supervisor::split_jury("");
    let mut window = Window::open(&lab, Some("review"));
    assert_eq!(
        (window.shown(), &window.view["total"], &window.view["item"]["answers"][1]["request"]),
        ("1", &json!(6), &Json::Null)
    );
    window.act("remark", json!({ "justification": "Trees." }));
    assert_eq!(window.act("label", json!({ "value": "parks" })), "2");
    window.act("label", json!({ "value": "rents" }));
    assert_eq!(window.act("undo", json!({})), "2");

    assert_eq!(
        lab.column("decisions", &["variable", "value", "supervisor", "justification"])[0],
        "topic parks coder Trees."
    );
    assert_eq!(lab.json("status")["to_review"], 5);
    assert!(!lab.column("labels", &["coder"]).contains(&"coder".into()));
    assert_eq!(Window::open(&lab, None).view["item"]["blind"], false);
}

#[test]
fn a_large_sample_comes_shuffled_and_in_the_same_order_each_time() {
    let lab = Lab::new().with_items(60);
    let first_ten =
        |mut window: Window| (0..10).map(|_| window.act("forward", json!({})).parse().unwrap()).collect::<Vec<u32>>();
    let order = first_ten(Window::open(&lab, None));
    assert!(!order.is_sorted() && order.iter().any(|&id| id > 30), "{order:?}");
    Window::open(&lab, Some("all"));
    assert_eq!(first_ten(Window::open(&lab, Some("sample"))), order);
}

#[test]
fn what_the_codebook_does_not_allow_is_refused() {
    let lab = Lab::new().with_items(2);
    let window = Window::open(&lab, None);
    for (act, cause) in [
        (json!({ "act": "label", "item": 1, "variable": 0, "value": "trains" }), "no answer to this question"),
        (json!({ "act": "label", "item": 2, "variable": 0, "value": "roads" }), "no longer on the desk"),
        (json!({ "act": "focus", "item": 1, "variable": 9 }), "no such variable"),
        (json!({ "act": "evidence", "item": 1, "variable": 0, "span": { "start": 5, "end": 500 } }), "not in the text"),
    ] {
        assert!(window.call("act_at_desk", act).unwrap_err().message.contains(cause));
    }
    window.call("set_person", json!("Jury")).unwrap();
    assert!(
        window.call("open_desk", json!({ "reveal": false })).unwrap_err().message.contains("cannot be a person's name")
    );
    assert!(labels(&lab).is_empty());
}

#[test]
fn others_labels_are_guarded_until_every_variable_is_labelled_as_it_now_reads() {
    let lab = Lab::new().with_items(1);
    let mut window = Window::open(&lab, None);
    let is_guarded = |window: &Window| {
        // No item matches, so looking exposes none.
        let query = json!({"variable": "topic", "search": "absent", "reveal": false, "after": 0});
        window.call("list_decisions", query).is_err_and(|error| error.message.contains("1 sample items to label"))
    };
    window.act("label", json!({ "value": "roads" }));
    assert!(is_guarded(&window));
    window.act("label", json!({ "value": true }));
    assert!(!is_guarded(&window));
    lab.edit("codebook.yaml", "Housing costs", "The cost of housing");
    assert!(is_guarded(&window));
}

#[test]
fn the_desk_and_a_huddle_agree_on_the_label_that_a_person_holds() {
    let lab = Lab::new().with_items(1);
    lab.ask_topic_alone();
    let rows = "1,coder,topic,rents,false\n1,coder,topic,roads,true\n1,other,topic,parks,true";
    lab.write("labels.csv", format!("item,coder,variable,value,blind\n{rows}"));
    lab.ok("import labels labels.csv --kind human");
    let mut window = Window::open(&lab, None);
    window.act("back", json!({}));
    assert_eq!(window.view["item"]["answers"][0]["value"], "rents");

    window.call("case", json!({ "item": 1, "variable": "topic", "reveal": true })).unwrap();
    window.act("label", json!({ "value": null }));
    let huddle = window.call("create_room", json!({"kind": "huddle", "reveal": true}));
    assert!(huddle.unwrap_err().message.contains("no item on which coders disagree"));
}
