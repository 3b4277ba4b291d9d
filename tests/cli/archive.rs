//! Replication archives: the same figures, and nothing private.

use std::fs;

use serde_json::{Value as Json, json};

use crate::support::scripted::{Scripted, reply};
use crate::support::served::Served;
use crate::support::{CODEBOOK, Lab, assert_says};

const TOPICS: [&str; 3] = ["roads", "rents", "parks"];
const ITEMS: usize = 90;

/// A study with a mark wherever something private can be: `zq` and a word for what it is in.
fn marked_study() -> (Lab, Scripted) {
    let server = Scripted::start(|chat| {
        let (item, seat) = (chat.item(), usize::from(chat.model().as_bytes()[0] - b'a'));
        let topic = TOPICS[(item + if item % 5 == 0 || item % 7 == seat { seat + 1 } else { 0 }) % 3];
        let quote = if item % 4 == seat { "zqinvented" } else { "zqcited" };
        let wish = ["zqwish b", "ZQWISH  B", "zqwish a", ""][(item + seat * (item % 2)) % 4];
        let all = json!({"topic": [topic, quote], "urgent": [item % 2 == 0, quote], "wish": [wish, quote], "aside": "zqreply"});
        match (item % 20, seat) {
            (11, 1) => reply("zqbabble", "stop"),
            (12, 2) => (500, json!({"error": "zqserver"})),
            _ => reply(&all.to_string(), "stop"),
        }
    });
    let codebook = format!("# zqcomment\n{CODEBOOK}  - {{ id: wish, type: text, question: What is asked for? }}\n");
    let lab = Lab::with_codebook(&codebook).with("USER", "zqnameowner");
    let rows = |row: &dyn Fn(usize) -> String| (1..=ITEMS).map(row).collect::<String>();
    let id = |n: usize| format!("zqid{}{n}", ["x", "y"][n % 2]);
    let items = rows(&|n| {
        format!("{},Letter {n} begins. So zqcited here. And zqtext.,zqward{},zqcell,{}\n", id(n), n % 2, 2000 + n % 3)
    });
    lab.write("zqfile.csv", format!("id,text,zqstratifier,zqcolumn,year\n{items}"));
    lab.ok("import items zqfile.csv");
    for (name, slips) in [("zqnameone", 8), ("zqnametwo", 9), ("zqnamethree", 4)] {
        let labels = rows(&|n| {
            format!(
                "{},{},{},zqwish {}\n",
                id(n),
                TOPICS[(n + usize::from(n % slips == 0)) % 3],
                n % 2 == 0,
                ["b", "a"][n % slips % 2]
            )
        });
        lab.write("zqfile.csv", format!("id,topic,urgent,wish\n{labels}"));
        lab.ok(&format!("import labels zqfile.csv --kind human --coder {name}"));
    }
    lab.write("zqfile.csv", format!("id,topic\n{}", rows(&|n| format!("{},{}\n", id(n), TOPICS[n % 7 % 3]))));
    lab.ok("import labels zqfile.csv --kind model --coder zqnamemodel");
    lab.write(
        "zqfile.csv",
        format!("item,variable,value,coder,kind\n{},urgent,yes,adjudicated by zqnamechair,derived\n", id(1)),
    );
    lab.ok("import labels zqfile.csv");
    lab.write(
        "study.yaml",
        format!(
            "# zqcomment\nsample: {{ size: 70, stratify: zqstratifier }}\nfamilies: {{ zqnameone: a, zqnamegone: b, zqnamemodel: zqnamefamily }}\n\
             servers: ['{}']\njury: {{ members: [a, b, c], evidence: quote, audit: 9 }}\nrooms: {{ persist_votes: true }}\n",
            server.host
        ),
    );
    lab.ok("jury run");

    let served = Served::start(&lab, "--port 0");
    let drawn = lab.export("items").into_iter().find(|item| item["in_sample"] == true).unwrap();
    let opened = served.open(json!({"kind": "norming", "items": {"ids": [drawn["id"]]}}));
    let (room, guest) = (&opened.0, served.member(&opened, "zqnameguest"));
    guest.vote(room, 0, "rents");
    served.host.vote(room, 0, "parks");
    served.host.act(room, json!({"act": "reveal", "position": 0}));
    guest.act(room, json!({"act": "note", "category": "roads", "text": "zqchat"}));
    guest.vote(room, 0, "parks");
    lab.database()
        .execute_batch(
            "INSERT INTO coder_rows (key, stands_for, name, first_name) VALUES (99, 99, 'zqnamereader', 'zqnamereader');
             INSERT INTO mark_rows SELECT NULL, 1, key, 0, 1, 0, 'zqnote' FROM coders WHERE name = 'zqnameone';
             INSERT INTO exposure_rows SELECT 99, item, 1, (SELECT max(at) FROM judgements) FROM sample LIMIT 3;
             INSERT INTO take_rows (person, item, began, millis, source, review)
                 SELECT key, 1, 5, 900, 'zqhash', 0 FROM coders WHERE name = 'zqnameone';
             INSERT INTO utterances (take, start, end, words, model) VALUES (1, 0, 800, '[[\"zqspoken\", 0]]', '/zqpath/tiny');
             CREATE TABLE added_later AS SELECT 'zqlater' AS word",
        )
        .unwrap();
    fs::create_dir(lab.path("audio")).unwrap();
    lab.write("audio/1.wav", "zqsound");

    lab.edit("codebook.yaml", "Housing costs.", "The cost of housing.");
    lab.edit("codebook.yaml", "value: parks", "value: gardens");
    lab.edit("codebook.yaml", "Green spaces.", "Green spaces., label: parks");
    lab.ok("codebook keep topic --rename parks=gardens");
    lab.edit("study.yaml", "rooms:", "thinkaloud: { model: /zqpath/tiny, phrases: /zqpath/words.yaml }\nrooms:");
    lab.ok("jury run --corpus");
    lab.ok("supervisor export requests.jsonl");
    let rule = |(at, line): (usize, &str)| {
        let request: Json = serde_json::from_str(line).unwrap();
        let answer = match request["task"] == "decide" {
            true => {
                json!({"id": request["id"], "choice": 1, "justification": "zqjustified", "none_adequate": at % 3 == 0})
            }
            false => json!({"id": request["id"], "correct": true}),
        };
        format!("{answer}\n")
    };
    lab.write(
        "answers.jsonl",
        fs::read_to_string(lab.path("requests.jsonl")).unwrap().lines().enumerate().map(rule).collect::<String>(),
    );
    lab.ok("supervisor import answers.jsonl --coder zqnamelead");
    let trace = json!({"id": "zqtraceid", "item": id(1), "task": "zqtracetask", "steps": ["zqtracestep"], "generator": "zqnamewriter", "label": 0});
    lab.write("zqfile.jsonl", trace.to_string());
    lab.ok("import traces zqfile.jsonl --coder zqnamerater");
    (lab, server)
}

/// The kinds of mark in any byte of a folder's files, or in their names.
fn marks(lab: &Lab, folder: &str) -> String {
    const KINDS: &str = "babble cell chat cited column comment file hash id invented justified later name note path reply \
        server sound spoken stratifier text trace ward wish";
    let all = lab.files(folder).into_iter().map(|(name, bytes)| name + &String::from_utf8_lossy(&bytes));
    let all = all.collect::<String>().to_lowercase();
    Vec::from_iter(KINDS.split(' ').filter(|kind| all.contains(&format!("zq{kind}")))).join(" ")
}

/// Every number and flag of a report, by its place.
fn figures(part: &Json, place: String) -> Vec<String> {
    match part {
        Json::Array(all) => all.iter().zip(0..).flat_map(|(one, at)| figures(one, format!("{place}/{at}"))).collect(),
        Json::Object(all) => all.iter().flat_map(|(key, one)| figures(one, format!("{place}/{key}"))).collect(),
        Json::String(_) => vec![],
        _ => vec![format!("{place} {part}")],
    }
}

fn report(lab: &Lab, options: &str) -> Json {
    let mut report = lab.json(&format!("report {options}"));
    report.as_object_mut().unwrap().shift_remove("hesitation");
    report
}

#[test]
fn an_archive_gives_the_same_figures_and_holds_only_what_was_asked_for() {
    let (lab, server) = marked_study();
    assert_eq!(marks(&lab, "").split(' ').count(), 24, "every mark is in the study: {}", marks(&lab, ""));
    server.take_chats();

    let done = lab.json("export archive -o paper.zip --epsilon 0.1");
    assert!(done["pseudonyms"].as_array().unwrap().iter().any(|one| one["name"] == "zqnametwo"));
    zip::ZipArchive::new(fs::File::open(lab.path("paper.zip")).unwrap()).unwrap().extract(lab.path("out")).unwrap();
    assert_eq!(marks(&lab, "out"), "");
    let files = lab.files("out/archive");
    assert_eq!(
        Vec::from_iter(files.keys().filter(|name| !name.starts_with("prompts/")).map(String::as_str)).join(" "),
        "README.md codebook.yaml decisions.csv items.csv labels.csv models.json predictions.csv report.html report.json \
         study.sqlite study.yaml"
    );
    let text = |name: &str| String::from_utf8_lossy(&files[name]).into_owned();
    assert_says(&text("README.md"), &["moot report --epsilon 0.1 --html"]);
    assert_says(&text("models.json"), &["digest of a:latest", "temperature"]);
    assert_says(&text("prompts/as-sent.json"), &["The cost of housing."]);
    assert_says(&text("labels.csv"), &["item-1,topic,person-2,rents", ",jury-calibrated,"]);

    // Nor an address, the study's folder or identity, a hash of a request, or the time at which a person worked.
    let database = lab.database();
    let mut asked = database
        .prepare("SELECT request FROM answers UNION SELECT request FROM rulings UNION SELECT id FROM identity")
        .unwrap();
    let hashes = asked.query_map((), |row| row.get::<_, String>(0)).unwrap().map(Result::unwrap);
    let everything: String = files.keys().map(|name| text(name)).collect();
    for secret in hashes.chain([server.host.clone(), lab.path("").display().to_string()]) {
        assert!(!everything.contains(&secret), "{secret}");
    }
    let inside = rusqlite::Connection::open(lab.path("out/archive/study.sqlite")).unwrap();
    assert!(inside.query_row("SELECT max(at) < 10 FROM judgement_rows", (), |row| row.get::<_, bool>(0)).unwrap());

    let (original, recomputed) = (report(&lab, "--epsilon 0.1"), report(&lab, "--epsilon 0.1 -C out/archive"));
    let topic = &original["variables"][0];
    for part in ["calibration", "corpus", "revision", "shares", "conformity", "failures"] {
        assert!(!topic[part].is_null() && topic[part] != json!([]), "the study has no {part}");
    }
    assert!(topic["development_items"] == 3 && topic["supervisor"]["ruled"] != 0 && original["audit"]["reviewed"] != 0);
    assert_eq!(figures(&recomputed, String::new()), figures(&original, String::new()));
    assert_eq!(recomputed, serde_json::from_str::<Json>(&text("report.json")).unwrap());
    assert!(server.take_chats().is_empty());

    for (at, (options, expected)) in [
        ("--with texts", "cited text"),
        ("--with ids,names --column ZQSTRATIFIER", "id name stratifier ward"),
        ("--with evidence,free-text", "cited invented justified wish"),
        ("--with answers,transcripts --reference zqnametwo", "babble cited invented reply spoken wish"),
    ]
    .into_iter()
    .enumerate()
    {
        lab.ok(&format!("export archive -o asked{at} {options}"));
        assert_eq!(marks(&lab, &format!("asked{at}")), expected, "{options}");
    }
    for (folder, options, expected) in
        [("plain", "", ""), ("ids", " --with ids", "id"), ("names", " --with names", "name")]
    {
        lab.ok(&format!("export archive -o {folder}{options}"));
        fs::create_dir(lab.path(&format!("{folder}-page"))).unwrap();
        lab.ok(&format!("report --html {folder}-page/report.html{options}"));
        assert_eq!([marks(&lab, folder), marks(&lab, &format!("{folder}-page"))], [expected; 2], "{options}");
        assert!(lab.files(folder)["report.html"] == lab.files(&format!("{folder}-page"))["report.html"], "{options}");
    }
    let (printed, said) = lab.both("report --html plain-page/report.html --by zqcolumn --reference zqnametwo");
    assert_eq!(marks(&lab, "plain-page"), "cell column");
    assert_says(&said, &["person-3  zqnametwo", "model-1  zqnamemodel"]);
    assert_says(&printed, &["zqnametwo"]);

    assert_eq!(report(&lab, "-C asked3")["variables"][0]["reference"], "person-3");
    lab.ok("export archive -o yearly --by year");
    assert_says(&fs::read_to_string(lab.path("yearly/README.md")).unwrap(), &["moot report --by 'year' --html"]);
    assert_eq!(
        report(&lab, "-C yearly --by year")["variables"][0]["shares"],
        report(&lab, "--by year")["variables"][0]["shares"]
    );
    lab.ok("export archive -C out/archive -o again");
}

#[test]
fn serial_ids_the_folders_name_and_an_imported_jury_are_hidden_too() {
    let lab = Lab::new();
    lab.ok("init zqfile");
    let named = fs::read_to_string(lab.path("zqfile/codebook.yaml")).unwrap();
    lab.write("zqfile/codebook.yaml", CODEBOOK.replace("name: Letters", named.lines().next().unwrap()));
    lab.write("items.csv", "id,text\nzqid-4410137,yes\nzqid-4410138,no\n");
    lab.write("labels.csv", "id,coder,topic\nzqid-4410137,zqname1,roads\nzqid-4410137,zqname2,parks\n");
    lab.ok("-C zqfile import items items.csv");
    lab.ok("-C zqfile import labels labels.csv --kind model");
    lab.ok("-C zqfile jury run --members zqname1,zqname2");

    assert_says(&lab.both("-C zqfile export archive -o out").1, &["numbered"]);
    lab.ok("-C zqfile report --html out/page.html");
    assert_eq!(marks(&lab, "out"), "");
    assert_eq!(lab.column("items -C out", &["id"]), ["item-1", "item-2"]);
    lab.ok("-C zqfile export archive -o named --with names");
    assert_eq!(marks(&lab, "named"), "file name");
}

#[test]
fn a_mistake_writes_nothing() {
    let lab = Lab::new().with_items(2);
    lab.fails("export archive -o out --column year", &["no item has a column \"year\""]);
    lab.fails("export archive -o out.zip --reference nobody", &["no coder \"nobody\""]);
    lab.fails("export archive -o out --format csv", &["-o NAME.zip"]);
    lab.fails("export archive -o .", &["exists"]);
    lab.fails("export labels -o out --with names", &["only an archive"]);
    let left = fs::read_dir(lab.path("")).unwrap().flatten().map(|entry| entry.file_name().into_string().unwrap());
    assert_eq!(left.filter(|name| name.starts_with("out") || name.starts_with(".unfinished")).count(), 0);
}

#[test]
fn a_study_of_an_earlier_format_is_archived() {
    for fixture in ["format-1", "format-2"] {
        let lab = Lab::new().with_fixture(fixture);
        lab.ok("export archive -o out");
        assert_eq!(figures(&report(&lab, "-C out"), String::new()), figures(&report(&lab, "-C ."), String::new()));
    }
}
