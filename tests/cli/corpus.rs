//! Labelling the items outside the sample, against a scripted server.

use serde_json::{Value as Json, json};

use crate::support::scripted::{Chat, Reply, Scripted, model, reply};
use crate::support::{Lab, assert_says, wait_until};

const ITEMS: usize = 240;
const SAMPLE: usize = 100;

fn truth(item: usize) -> &'static str {
    if item.is_multiple_of(3) { "rents" } else { "roads" }
}

/// These say nothing of their topic, so an apprentice cannot be sure of them.
fn is_vague(item: usize) -> bool {
    item.is_multiple_of(4)
}

/// All are wrong on one item in 16. On one in 8 others b dissents, and on one in 40 each has its own answer.
fn members(chat: &Chat) -> Reply {
    let topic = match (chat.model(), chat.item()) {
        ("b", item) if item % 40 == 0 => "parks",
        ("c", item) if item % 40 == 0 => truth(if truth(item) == "roads" { 0 } else { 1 }),
        (_, item) if item % 16 == 1 => "parks",
        ("b", item) if item % 8 == 4 => "parks",
        (_, item) => truth(item),
    };
    chat.answer(topic, 1)
}

/// With the topic alone, unless `urgent` is kept.
fn lab(server: &Scripted, reference: Option<fn(usize) -> &'static str>, urgent: bool) -> Lab {
    let lab = Lab::new().with("OLLAMA_HOST", &server.host);
    if !urgent {
        lab.ask_topic_alone();
    }
    let row = |item: usize| {
        let (words, year) = (if is_vague(item) { "things" } else { truth(item) }, [2020, 2021, 999][item / 118]);
        format!("{item},Letter {item} is about {words}. It ends.,{year},{}\n", reference.unwrap_or(truth)(item))
    };
    lab.write("items.csv", format!("id,text,year,topic\n{}", (1..=ITEMS).map(row).collect::<String>()));
    lab.write(
        "study.yaml",
        json!({"sample": {"size": SAMPLE}, "jury": {"members": ["a", "b", "c"], "audit": 5}}).to_string(),
    );
    lab.ok("import items items.csv");
    if reference.is_some() {
        lab.ok("import labels items.csv --kind human --coder gold");
    }
    lab
}

fn with_embedder(server: Scripted) -> Scripted {
    server.state.lock().unwrap().models.push(model("embedder:latest", "bert"));
    server
}

/// The item, stage and value of each decision on the topic outside the sample.
fn outside(lab: &Lab) -> Vec<(usize, String, String)> {
    let (items, word) = (lab.export("items"), |cell: &Json| cell.as_str().unwrap().to_owned());
    let decisions = lab.export("decisions").into_iter().filter(|row| row["variable"] == "topic");
    let read =
        decisions.map(|row| (word(&row["item"]).parse::<usize>().unwrap(), word(&row["stage"]), word(&row["value"])));
    read.filter(|(item, ..)| items[item - 1]["in_sample"] == false).collect()
}

#[test]
fn asking_stops_at_an_early_majority_and_full_asks_only_for_the_rest() {
    let server = Scripted::start(members);
    let lab = lab(&server, Some(truth), true);
    assert_eq!(lab.json("jury plan --corpus")["corpus"]["sample_decided"], false);
    lab.ok("jury run");
    server.take_chats();
    let planned = lab.json("jury plan")["corpus"]["ways"].clone();
    assert_eq!([&planned[0]["way"], &planned[1]["way"]], ["early", "full"]);

    assert_says(&lab.both("jury run --corpus").1, &["With an embedding model"]);
    let (chats, decisions) = (server.take_chats(), outside(&lab));
    assert_eq!(decisions.len(), ITEMS - SAMPLE);
    for (item, stage, _) in &decisions {
        let calls = chats.iter().filter(|chat| chat.item() == *item).count();
        let expected = match (item % 40, item % 8) {
            (0, _) => ("no_majority", 6),
            (_, 4) => ("deliberation", 6),
            _ => ("early", 2),
        };
        assert_eq!((stage.as_str(), calls), expected, "item {item}");
    }
    assert!((planned[0]["calls"].as_f64().unwrap() / chats.len() as f64 - 1.0).abs() < 0.15, "{planned}");
    assert_eq!(lab.json("jury plan")["corpus"]["ways"][0]["calls"], 0);
    assert_eq!(lab.json("jury run --corpus")["calls"], 0);

    let early = decisions.iter().filter(|(_, stage, _)| stage == "early").count();
    assert_eq!(lab.json("jury run --corpus --full")["calls"], early);
    assert!(outside(&lab).iter().all(|(_, stage, _)| stage != "early"));
    assert_eq!(lab.json("jury run --corpus")["calls"], 0);
    assert_eq!(outside(&lab), decisions);
}

#[test]
fn the_apprentice_takes_what_it_is_sure_of_and_the_report_corrects_the_real_pipeline() {
    let server = with_embedder(Scripted::start(members));
    let lab = lab(&server, Some(truth), false);
    lab.ok("jury run");
    assert_says(
        &lab.ok("jury plan"),
        &["with the apprentice", "--no-apprentice", "Expected error", "learned \"topic\""],
    );
    server.take_chats();
    assert_eq!(lab.json("jury run --corpus")["embedded"], ITEMS - SAMPLE);
    assert_says(&std::fs::read_to_string(lab.path("study.yaml")).unwrap(), &["embedder:latest"]);

    let (chats, decisions) = (server.take_chats(), outside(&lab));
    for (item, stage, value) in &decisions {
        assert_eq!(stage == "apprentice", chats.iter().all(|chat| chat.item() != *item));
        assert!(is_vague(*item) || value == truth(*item) || stage != "apprentice", "item {item}");
    }
    let taken = decisions.iter().filter(|(_, stage, _)| stage == "apprentice").count();
    assert!((90..ITEMS - SAMPLE).contains(&taken), "{taken}");
    assert!(lab.export("decisions").iter().all(|row| row["confidence"].is_f64() == (row["stage"] == "apprentice")));

    let report = &lab.json("report --by YEAR")["variables"][0];
    let (corpus, shares) = (&report["corpus"], &report["shares"]);
    assert_eq!((&corpus["stages"][0]["stage"], &corpus["stages"][0]["items"]), (&json!("apprentice"), &json!(taken)));
    assert!(corpus["accuracy"]["value"].as_f64() > corpus["full_accuracy"].as_f64(), "{corpus}");
    assert_says(report["methods"].as_str().unwrap(), &["logistic regression on embeddings by embedder"]);
    let rents = decisions.iter().filter(|(.., value)| value == "rents").count() as f64 / decisions.len() as f64;
    assert_eq!((&shares["labeller"], &shares["categories"][1]["uncorrected"]), (&json!("jury"), &json!(rents)));
    let interval = &shares["categories"][1]["share"]["interval"];
    assert!(interval["low"].as_f64() < Some(1.0 / 3.0) && Some(1.0 / 3.0) < interval["high"].as_f64(), "{interval}");
    let groups = shares["groups"].as_array().unwrap();
    assert_eq!(Vec::from_iter(groups.iter().map(|group| &group["group"])), ["999", "2020", "2021"]);
    assert_eq!(groups.iter().map(|group| group["other_items"].as_u64().unwrap()).sum::<u64>(), 140);
    assert!(groups[0]["categories"][0]["undefined"].is_string() && groups[1]["categories"][0]["share"].is_object());
    lab.fails("report --by decade", &["decade", "year"]);

    // The sample's predictions are the pipeline's, where the jury's own label is wrong.
    let predictions = lab.export("predictions");
    let wrong_by_jury = |row: &&Json| row["item"].as_str().unwrap().parse::<usize>().unwrap() % 16 == 1;
    let drawn = predictions.iter().filter(|row| !row["reference"].is_null());
    assert!(drawn.filter(wrong_by_jury).any(|row| row["prediction"] == row["reference"]));

    // After new items the figures stand, marked as partial, until a run has labelled those too.
    lab.write("more.csv", "id,text\n241,Letter 241 is about roads. It ends.");
    lab.ok("import items more.csv");
    let (report, notes) = lab.both("report --json");
    assert!(!report.contains("\"corpus\":null"), "{report}");
    assert_says(&notes, &["partial", "moot jury run --corpus"]);
    assert_eq!(lab.json("jury run --corpus")["embedded"], 1);
    assert!(lab.json("report")["variables"][0]["corpus"].is_object());
}

#[test]
fn with_shuffled_labels_the_apprentice_takes_nothing_and_embeds_only_the_sample() {
    let server = with_embedder(Scripted::start(members));
    let lab = lab(&server, Some(|item| truth(moot_core::sample::ticket(5, &item.to_string()) as usize)), false);
    let (summary, notes) = lab.both("jury run --corpus --json");
    assert_says(&summary, &["\"embedded\":100"]);
    assert_says(&notes, &["takes nothing", "commonest answer"]);
    assert!(outside(&lab).iter().all(|(_, stage, _)| stage != "apprentice"));
}

#[test]
fn without_a_reference_it_imitates_the_jury_but_only_where_that_spares_the_calls() {
    let server = with_embedder(Scripted::start(|chat| chat.answer(truth(chat.item()), 1)));
    let alone = lab(&server, None, false);
    assert_says(&alone.both("jury run --corpus").1, &["labels by the jury", "5.0% is allowed"]);
    assert!(outside(&alone).iter().filter(|(_, stage, _)| stage == "apprentice").count() > 80);
    assert_says(&alone.ok("report"), &["The whole corpus", "Label, uncorrected"]);

    // Nothing is urgent, so there is nothing to learn of that, and the members are asked anyway.
    let beside = lab(&server, None, true);
    beside.ok("jury run --corpus");
    assert!(outside(&beside).iter().all(|(_, stage, _)| stage == "early"));
}

#[test]
fn shortcuts_are_audited_and_the_supervisor_decides_outside_the_sample_too() {
    let server = with_embedder(Scripted::start(members));
    let lab = lab(&server, Some(truth), false);
    lab.ok("jury run --corpus --tolerance 0.05");
    lab.ok("supervisor export requests.jsonl");
    let requests = std::fs::read_to_string(lab.path("requests.jsonl")).unwrap();
    let requests = Vec::from_iter(requests.lines().map(|line| serde_json::from_str::<Json>(line).unwrap()));
    assert_eq!(requests.iter().filter(|request| request["task"] == "audit").count(), 3 * 5);
    assert_eq!(lab.json("status")["to_review"], requests.len());

    let answer = |request: &Json| {
        let mut answer = json!({"id": request["id"], "evidence": "It ends.", "justification": "So it says."});
        match request["task"].as_str() {
            Some("audit") => {
                (answer["correct"], answer["value"]) =
                    (json!(request["candidates"][0]["value"] == "parks"), json!("parks"))
            }
            _ => answer["choice"] = json!(3),
        }
        format!("{answer}\n")
    };
    lab.write("answers.jsonl", requests.iter().map(answer).collect::<String>());
    lab.ok("supervisor import answers.jsonl");
    assert_eq!(lab.json("status")["to_review"], 0);
    let ruled = Vec::from_iter(outside(&lab).into_iter().filter(|(_, stage, _)| stage == "no_majority"));
    assert!(!ruled.is_empty() && ruled.iter().all(|(.., value)| value == "parks"), "{ruled:?}");
    let report = &lab.json("report")["variables"][0];
    let audit = &report["corpus"]["stages"][0]["audit"];
    assert_eq!([&audit["reviewed"], &audit["errors"], &report["audit"]["reviewed"]], [5, 5, 5]);

    lab.ok("export archive -o archive");
    assert_eq!(lab.json("-C archive report")["variables"][0]["corpus"], report["corpus"]);
}

#[test]
fn a_long_item_is_embedded_whole_and_one_that_cannot_be_goes_to_the_jury() {
    let server = with_embedder(Scripted::start(members));
    let lab = lab(&server, Some(truth), false);
    let words: String = (0..700).map(|word| format!("w{word} ")).collect();
    lab.write("more.csv", format!("id,text\n241,Letter 241 is {words}\n242,Letter 242 is poison about roads."));
    lab.ok("import items more.csv");
    assert_says(&lab.both("jury run --corpus").1, &["could not embed 1 of the items"]);
    let embedded = server.state.lock().unwrap().embedded.concat();
    assert!(embedded.contains(words.trim()));
    assert!(
        lab.column("decisions", &["item", "stage"])
            .iter()
            .any(|row| row.starts_with("242 ") && row != "242 apprentice")
    );

    lab.fails("jury run --corpus --apprentice a", &["not an embedding model"]);
    lab.fails("jury run --corpus --apprentice embedder:cloud", &["cloud model"]);
    lab.fails("jury run --corpus --tolerance 5", &["0.05 is 5%"]);
}

#[test]
fn a_killed_corpus_run_resumes_without_asking_anything_twice() {
    let server = Scripted::start(|chat| if chat.item() == 7 { reply("nonsense", "stop") } else { members(chat) });
    let lab = lab(&server, Some(truth), false);
    lab.ok("jury run");
    let before = lab.count("answers");
    let mut run = lab.spawn("jury run --corpus");
    wait_until("answers are stored", || lab.count("answers") > before + 20);
    run.kill().and_then(|()| run.wait()).unwrap();
    assert_says(&lab.both("report").1, &["unfinished"]);
    let summary = lab.json("jury run --corpus");
    assert_eq!([&summary["decided"], &summary["unlabelled"]], [ITEMS, 1]);
    assert_eq!(lab.count("answers"), lab.count("(SELECT DISTINCT request FROM answers)"));
    assert_eq!(lab.json("report")["usage"]["calls"], lab.count("answers"));
}
