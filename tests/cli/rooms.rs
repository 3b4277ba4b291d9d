//! Meetings, through the server.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value as Json, json};

use crate::support::served::{Served, in_room};
use crate::support::{Lab, assert_says, wait_until};

fn lab() -> Lab {
    Lab::new().with_items(3).with("USER", "owner")
}

fn norming() -> Json {
    json!({"kind": "norming", "items": {"ids": ["1", "2", "3"]}})
}

fn labels(lab: &Lab) -> Vec<String> {
    let mut all = lab.column("labels", &["item", "coder", "value", "blind"]);
    all.sort();
    all
}

#[test]
fn votes_are_withheld_until_the_reveal_and_blind_ones_survive_a_change() {
    let lab = lab();
    let served = Served::start(&lab, "--port 0");
    let opened = served.open(norming());
    let (room, host) = (&opened.0, &served.host);
    let [north, south, west] = ["north", "south", "west"].map(|name| served.member(&opened, name));
    let mut pushed = host.stream(room, &host.ok("watch_room", json!({"room": room}))["cursor"]);
    pushed.next();

    north.vote(room, 0, "rents");
    let update = pushed.next().unwrap();
    assert_eq!(update["events"].as_array().unwrap().len(), 1);
    assert_eq!(update["view"]["members"][1], json!({"name": "north", "voted": true, "in_minority": 0, "gave_way": 0}));
    assert_eq!(north.view(room)["round"]["own"], "rents");
    // The first event lists the categories.
    let polled =
        |browser: &crate::support::served::Browser| browser.ok("watch_room", json!({"room": room, "after": 1}));
    let exported = json!(lab.export("rooms")[1..]);
    let summary = host.ok("room_summary", room.clone());
    for seen in
        [update, polled(host), polled(&south), exported, json!(lab.export("labels")), summary["disputed"].clone()]
    {
        assert!(!seen.to_string().contains("rents"), "{seen}");
    }

    south.vote(room, 0, "roads");
    host.vote(room, 0, "roads");
    host.act(room, json!({"act": "reveal", "position": 0}));
    let change = in_room(room, json!({"act": "vote", "position": 0, "value": "roads", "request": "r1"}));
    north.ok("act_in_room", change.clone());
    north.vote(room, 0, "parks");
    north.ok("act_in_room", change);
    west.vote(room, 0, "parks");
    host.act(room, json!({"act": "go", "position": 1}));
    west.fails("act_in_room", in_room(room, json!({"act": "vote", "position": 0, "value": "rents"})), "not in view");
    west.vote(room, 1, "rents");
    south.act(room, json!({"act": "note", "category": "roads", "text": "=Paths count too."}));
    host.act(room, json!({"act": "close"}));

    assert_eq!(
        labels(&lab),
        ["1 north parks false", "1 north rents true", "1 owner roads true", "1 south roads true", "1 west parks false"]
    );
    let changes = lab.column("rooms", &["event", "by", "item", "from", "to", "majority"]);
    assert!(
        changes.contains(&"changed north 1 rents roads roads".into())
            && changes.contains(&"changed north 1 roads parks roads".into())
    );
    assert_eq!(changes.iter().filter(|row| row.starts_with("changed")).count(), 2);
    assert!(lab.column("rooms", &["event", "by", "item", "value"]).contains(&"voted west 2 null".into()));
    assert_says(&lab.ok("export rooms"), &["'=Paths count too."]);

    // One item: alpha is 0 whenever its votes differ at all.
    let code = opened.1.as_str().unwrap();
    let summary = lab.json(&format!("rooms {code}"));
    assert!(summary["meter"]["blind"]["value"].as_f64().unwrap().abs() < 1e-12);
    assert_eq!(
        (&summary["conformity"]["north"]["in_minority"], &summary["conformity"]["west"]),
        (&json!(1), &Json::Null)
    );
    assert_says(&lab.ok(&format!("rooms {code}")), &["parks against roads", "south on roads: =Paths count too."]);
    assert_says(&lab.ok("rooms"), &[code, "closed"]);
    let reported = lab.json("report")["variables"][0]["conformity"].take();
    let kept = reported.as_array().unwrap().iter().find(|one| one["coder"] == "south").unwrap();
    assert_eq!((&kept["reconsidered"], &kept["changed"]), (&json!(1), &json!(0)));
}

#[test]
fn a_request_is_known_by_its_browser_and_room_even_if_it_changed_nothing() {
    let lab = lab();
    let served = Served::start(&lab, "--port 0");
    for (room, _) in [served.open(norming()), served.open(norming())] {
        for (request, value) in [("1", "roads"), ("2", "roads"), ("3", "rents"), ("2", "roads")] {
            served.host.act(&room, json!({"act": "vote", "position": 0, "value": value, "request": request}));
        }
        assert_eq!(served.host.view(&room)["round"]["own"], "rents");
    }
}

#[test]
fn without_persist_votes_a_room_leaves_no_label_but_is_still_seen() {
    let lab = lab();
    lab.write("study.yaml", "rooms: { persist_votes: false }");
    lab.write("votes.csv", "id,coder,topic,topic_evidence\n1,x,parks,It goes on\n");
    lab.ok("import labels votes.csv --kind model");
    lab.ok("jury run --members x");
    let served = Served::start(&lab, "--port 0");
    let (room, _) = served.open(json!({"kind": "norming", "items": {"ids": ["1"]}, "seat_jury": true}));
    served.host.vote(&room, 0, "roads");
    assert!(!served.host.view(&room).to_string().contains("parks"));
    served.host.act(&room, json!({"act": "reveal", "position": 0}));
    let revealed = &served.host.view(&room)["round"]["revealed"];
    assert_eq!(
        revealed["stored"],
        json!([{"coder": "x", "is_model": true, "value": "parks", "evidence": {"start": 17, "end": 27}}])
    );
    assert_eq!(revealed["tally"], json!([["roads", 1]]));
    assert!(labels(&lab).iter().all(|label| !label.contains("owner")));
    assert_eq!(lab.count("exposures WHERE person = 'owner'"), 1);
}

#[test]
fn a_kill_loses_no_acknowledged_event_and_members_stay_who_they_were() {
    let lab = lab();
    let served = Served::start(&lab, "--port 0");
    let (opened, port) = (served.open(norming()), served.port().to_owned());
    let members = ["north", "south", "west"].map(|name| served.member(&opened, name));
    let (room, sent) = (&opened.0, AtomicUsize::new(0));
    members[0].vote(room, 0, "parks");
    let acknowledged: Vec<String> = std::thread::scope(|threads| {
        let talkers = members.each_ref().map(|member| {
            threads.spawn(|| {
                let say = || {
                    let text = format!("message {}", sent.fetch_add(1, Ordering::Relaxed));
                    let call =
                        json!({"command": "act_in_room", "params": in_room(room, json!({"act": "say", "text": text}))});
                    member.post().send_json(call).ok().map(|reply| (reply.status() == 200).then_some(text))
                };
                std::iter::from_fn(say).flatten().collect::<Vec<_>>()
            })
        });
        wait_until("they are talking", || sent.load(Ordering::Relaxed) > 40);
        drop(served);
        talkers.into_iter().flat_map(|talker| talker.join().unwrap()).collect()
    });

    let _served = Served::start(&lab, &format!("--port {port}"));
    let update = members[0].stream(room, &json!(0)).next().unwrap();
    assert_eq!((&update["view"]["you"], &update["view"]["round"]["own"]), (&json!("north"), &json!("parks")));
    let stored = lab.column("rooms", &["text"]);
    assert!(acknowledged.len() > 30 && acknowledged.iter().all(|text| stored.contains(text)));
}

#[test]
fn a_huddle_takes_the_most_split_items_and_its_outcome_is_the_reference() {
    let lab = Lab::new().with_items(60).with("USER", "owner");
    let row = |item: usize| match item {
        2 => ["roads", "roads", "rents"],
        5 => ["roads", "rents", "parks"],
        _ => [["roads", "rents"][item % 2]; 3],
    };
    let rows: String = (1..=60)
        .flat_map(|item| {
            ["north", "south", "west"]
                .into_iter()
                .zip(row(item))
                .map(move |(coder, topic)| format!("{item},{coder},{topic}\n"))
        })
        .collect();
    lab.write("labels.csv", format!("id,coder,topic\n{rows}"));
    lab.ok("import labels labels.csv --kind human");
    lab.write(
        "votes.csv",
        format!(
            "id,topic\n{}",
            (1..=60)
                .map(|item| format!("{item},{}\n", if item == 2 { "rents" } else { row(item)[0] }))
                .collect::<String>()
        ),
    );
    lab.ok("import labels votes.csv --kind model --coder x");
    let accuracy = |options: &str| {
        let report = &lab.json(&format!("report{options}"))["variables"][0];
        let scored = report["coders"].as_array().unwrap().iter().find(|coder| coder["coder"] == "x").unwrap();
        (report["reference"].clone(), (60.0 * scored["accuracy"].as_f64().unwrap() * 3.0).round() / 3.0)
    };
    let before = accuracy("");

    let served = Served::start(&lab, "--port 0");
    let opened = served.open(json!({"kind": "huddle"}));
    let (room, host, north) = (&opened.0, &served.host, served.member(&opened, "north"));
    assert_eq!(
        (&host.view(room)["round"]["total"], &host.ok("room_item", json!({"room": room}))["id"]),
        (&json!(2), &json!("5"))
    );
    for (position, value) in [(0, "roads"), (1, "rents")] {
        host.act(room, json!({"act": "go", "position": position}));
        north.vote(room, position, value);
        host.fails(
            "act_in_room",
            in_room(room, json!({"act": "adjudicate", "position": position, "value": value})),
            "after the reveal",
        );
        host.act(room, json!({"act": "reveal", "position": position}));
        host.act(room, json!({"act": "adjudicate", "position": position, "value": value}));
    }
    assert_eq!(host.view(room)["round"]["revealed"]["stored"].as_array().unwrap().len(), 3);
    for label in ["2 adjudicated rents true", "2 north roads true", "2 north rents false"] {
        assert!(labels(&lab).contains(&label.into()), "{label}");
    }
    assert_eq!((&before.0, accuracy("")), (&json!("majority"), (json!("adjudicated"), 60.0)));
    assert_eq!(accuracy(" --reference majority"), before);
    let other = Lab::new().with_items(60);
    other.write("all.csv", lab.ok("export labels"));
    other.ok("import labels all.csv");
    assert_eq!(
        (labels(&other), &other.json("report")["variables"][0]["reference"]),
        (labels(&lab), &json!("adjudicated"))
    );
    host.fails("create_room", json!({"kind": "huddle", "reveal": true}), "no item on which coders disagree");
}

#[test]
fn a_coder_labels_their_assignment_in_a_browser_while_a_trainee_watches() {
    let lab = Lab::new().with_items(8);
    assert_eq!(lab.json("team assign --coders north,south --shared 50")["shared_items"], 4);
    let served = Served::start(&lab, "--port 0");
    let team = served.open(json!({"kind": "team"}));
    let [north, south] = ["north", "south"].map(|name| served.member(&team, name));
    assert!(north.view(&team.0).is_null() && north.ok("arrive", Json::Null)["has_assignment"] == true);

    let shadow = north.ok("create_room", json!({"kind": "shadow"}));
    let trainee = served.member(&(shadow.clone(), north.view(&shadow)["code"].clone()), "trainee");
    trainee.fails("open_desk", json!({"reveal": false}), "not on the team");
    north.fails("act_at_desk", json!({"act": "look"}), "desk_closed");
    for (coder, topic) in [(&north, "roads"), (&south, "roads")] {
        let mut view = coder.ok("open_desk", json!({"pile": "all", "reveal": true}))["view"].take();
        assert_eq!((&view["pile"], &view["total"]), (&json!("assigned"), &json!(6)));
        while let Some(item) = view["item"]["key"].as_i64() {
            coder.ok("act_at_desk", json!({"act": "label", "item": item, "variable": 0, "value": if item % 2 == 0 { topic } else { "rents" }}));
            if view["position"] == 0 && coder.secret == north.secret {
                coder.ok(
                    "act_at_desk",
                    json!({"act": "evidence", "item": item, "variable": 0, "span": {"start": 0, "end": 6}}),
                );
                let glimpse = &trainee.view(&shadow)["shadow"]["glimpse"];
                assert_eq!(
                    (&glimpse["item"], &glimpse["focus"], &glimpse["answers"][0][1]["end"]),
                    (&json!(item), &json!(1), &json!(6))
                );
                assert_eq!(trainee.ok("room_item", json!({"room": shadow}))["text"], view["item"]["text"]);
            }
            view = coder.ok("act_at_desk", json!({"act": "label", "item": item, "variable": 1, "value": false}));
        }
    }
    trainee.fails("act_in_room", in_room(&shadow, json!({"act": "share_transcript", "on": true})), "only the coder");
    assert_eq!(lab.count("exposures WHERE person = 'trainee'"), 6);
    let is_whole = |event: &&Json| event["details"]["glimpse"]["answers"][1][0] == false;
    assert_eq!(lab.export("rooms").iter().filter(is_whole).count(), 6);

    let status = lab.json("team status");
    assert_eq!(
        status["coders"][0],
        json!({"name": "north", "assigned": 6, "finished": 6, "joined": true, "packed": false})
    );
    assert_eq!(status["agreement"][0][1]["items"], 4);
    served.host.act(&team.0, json!({"act": "remove", "name": "south"}));
    south.fails("act_at_desk", json!({"act": "back"}), "forbidden");
    // What has been labelled stays where it is when the team grows.
    assert_eq!(lab.json("team assign --coders north,south,west")["coders"][2]["assigned"], 4);
    north.fails("act_at_desk", json!({"act": "back"}), "desk_closed");
}
