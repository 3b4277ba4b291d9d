//! Erasing items and coders: no byte of the study's folder holds anything of them afterwards.

use serde_json::{Value as Json, json};

use crate::support::scripted::{Scripted, model};
use crate::support::served::Served;
use crate::support::{Lab, assert_says};

/// Item zqid, of the participant zqwho, has zqtext and once had zqold. The coder zqcoder was once zqfirst.
fn study() -> (Scripted, Lab) {
    let server = Scripted::start(|chat| chat.answer(if chat.model() == "a" { "roads" } else { "rents" }, 1));
    server.state.lock().unwrap().models.push(model("embedder:latest", "bert"));
    let lab = server.lab(3);
    let import = |name: &str, content: &str, command: &str| {
        lab.write(name, content);
        lab.ok(&command.replace("FILE", name));
        std::fs::remove_file(lab.path(name)).unwrap();
    };
    import("zqfile.csv", "id,text,who\nzqid,Letter 9 says zqold. It ends.,zqwho\n", "import items FILE");
    import("fix.csv", "id,text\nzqid,Letter 9 says zqtext. It ends.\n", "import items FILE --update");
    let labels = "id,topic,evidence\nzqid,roads,zqquote\n1,rents,zqown\n2,parks,\n";
    import("zqsheet.csv", labels, "import labels FILE --coder zqfirst --kind human");
    import("other.csv", "id,topic\nzqid,parks\n1,parks\n", "import labels FILE --coder other --kind human");
    let trace = json!({"id": "t", "item": "zqid", "steps": ["zqstep"], "label": 0});
    import("t.jsonl", &trace.to_string(), "import traces FILE --coder zqfirst");
    lab.write("study.yaml", "reference: zqfirst\n");
    lab.ok("jury run --members a,b");
    lab.ok("coders rename zqfirst zqcoder");
    lab.ok("team assign --coders zqcoder,other");
    lab.ok("supervisor export requests.jsonl");
    let requests = std::fs::read_to_string(lab.path("requests.jsonl")).unwrap();
    std::fs::remove_file(lab.path("requests.jsonl")).unwrap();
    let answers = Json::from_iter(requests.lines().map(|line| {
        let request: Json = serde_json::from_str(line).unwrap();
        let justification = if request["item"] == "zqid" { "zqreason" } else { "zqview" };
        json!({"id": request["id"], "choice": 1, "correct": true, "justification": justification})
    }));
    import("answers.jsonl", &answers.to_string(), "supervisor import FILE --coder zqcoder");

    let served = Served::start(&lab, "");
    let opened = served.open(json!({"kind": "norming", "items": {"ids": ["zqid", "1"]}}));
    let (guest, room) = (served.guest(&opened.1, "zqcoder"), &opened.0);
    served.host.act(room, json!({"act": "admit", "name": "zqcoder", "same_person": true}));
    for (position, said) in ["zqchat", "zqremark"].into_iter().enumerate() {
        served.host.act(room, json!({"act": "go", "position": position}));
        guest.vote(room, position, "roads");
        guest.act(room, json!({"act": "say", "text": said}));
        served.host.act(room, json!({"act": "reveal", "position": position}));
    }
    drop(served);
    (server, lab)
}

/// Gives those of these marks that any file has.
fn found<'a>(lab: &Lab, marks: &[&'a str]) -> Vec<&'a str> {
    let all = String::from_iter(lab.files("").values().map(|bytes| String::from_utf8_lossy(bytes)));
    marks.iter().copied().filter(|mark| all.contains(mark)).collect()
}

fn assert_works(lab: &Lab) {
    assert_eq!(lab.count("pragma_foreign_key_check"), 0);
    for command in ["report", "history", "rooms", "export rooms", "team status", "jury run", "export archive -o a.zip"]
    {
        lab.ok(command);
    }
}

#[test]
fn an_erased_item_is_gone_with_all_that_was_made_from_it() {
    let (_server, lab) = study();
    let marks = ["zqid", "zqwho", "zqtext", "zqold", "zqfile", "zqquote", "zqstep", "zqreason", "zqchat"];
    lab.ok("items remove zqid");
    lab.ok("undo");
    let tried = lab.ok("erase --where who=zqwho --dry-run");
    lab.fails("erase --items zqid", &["1 item", "1 trace", "cannot be undone", "--yes"]);
    assert_eq!(found(&lab, &marks), marks);

    assert_eq!(lab.ok("erase --where who=zqwho --yes").lines().nth(1), tried.lines().nth(1));
    assert_eq!(found(&lab, &marks), [""; 0]);
    assert_eq!(found(&lab, &["zqown", "zqremark"]).len(), 2);
    lab.fails("undo", &["is final"]);
    assert_works(&lab);
    lab.ok("undo 2 --yes");
    lab.ok("undo");
    assert_eq!(lab.column("items", &["id"]), ["1", "2", "3"]);
}

#[test]
fn an_erased_coder_is_gone_with_their_name_and_work() {
    let (_server, lab) = study();
    let marks = ["zqcoder", "zqfirst", "zqsheet", "zqown", "zqquote", "zqview", "zqreason", "zqchat", "zqremark"];
    assert_eq!(found(&lab, &marks), marks);
    assert_says(&lab.ok("erase --coder zqcoder --everything --yes"), &["labels", "rulings"]);
    assert_eq!(found(&lab, &marks), [""; 0]);
    assert_eq!(lab.column("labels", &["coder"]).iter().filter(|coder| *coder == "other").count(), 2);
    assert_works(&lab);
    lab.fails("erase --coder zqcoder --everything --yes", &["no coder"]);
}
