-- Coders, variables and categories get keys, tables get foreign keys, and the study gets a history.
-- A table that ends in `_rows` holds everything. The view beside it leaves out what is pending, undone or removed.
-- The views use nothing newer than SQLite 3.38 has, since an older one would refuse the whole file.

DROP VIEW items;
DROP VIEW coders;
DROP VIEW judgements;
DROP VIEW uses;
DROP VIEW traces;
DROP VIEW ratings;
DROP TRIGGER answers_have_costs;

-- Everyone who is known by name: coders, and also supervisors, raters, visitors and the authors of traces.
CREATE TABLE new_coder_rows (
    key        INTEGER PRIMARY KEY,
    name       TEXT NOT NULL COLLATE NOCASE,
    -- A jury's hash is made from this name, so that it outlives a rename.
    first_name TEXT NOT NULL,
    -- These two are NULL for someone who has never been enrolled to label items.
    kind       TEXT,
    origin     TEXT,
    import     INTEGER NOT NULL DEFAULT 0 REFERENCES imports,
    -- Its own key, or that of the coder into whom it was merged.
    stands_for INTEGER NOT NULL REFERENCES coder_rows,
    merged_by  INTEGER REFERENCES actions,
    removed_by INTEGER REFERENCES actions,
    -- When the latest pack of items was made for them.
    packed     INTEGER
) STRICT;
INSERT INTO new_coder_rows (key, name, first_name, kind, origin, import, stands_for)
SELECT key, name, name, kind, origin, import, key FROM coder_rows;
DROP TABLE coder_rows;
ALTER TABLE new_coder_rows RENAME TO coder_rows;
CREATE INDEX coders_by_name ON coder_rows (name);
CREATE INDEX coders_by_survivor ON coder_rows (stands_for);
CREATE UNIQUE INDEX one_coder_of_a_name ON coder_rows (name) WHERE merged_by IS NULL AND removed_by IS NULL;
CREATE TEMP TABLE known AS
    SELECT person AS name FROM exposures UNION SELECT person FROM visits UNION SELECT person FROM places
    UNION SELECT person FROM marks UNION SELECT person FROM focuses UNION SELECT person FROM takes
    UNION SELECT supervisor FROM rulings UNION SELECT supervisor FROM remarks UNION SELECT coder FROM trace_rows
    UNION SELECT rater FROM rating_rows UNION SELECT person FROM trace_exposures
    UNION SELECT person FROM defect_rulings UNION SELECT person FROM trace_marks UNION SELECT name FROM visitors
    UNION SELECT coder FROM assignments UNION SELECT person FROM erased_takes
    UNION SELECT person FROM carryovers WHERE person != ''
    UNION SELECT event ->> 'by' FROM room_events UNION SELECT event ->> 'name' FROM room_events
    UNION SELECT value ->> 'coder' FROM room_events, json_each(event, '$.stored');
INSERT OR IGNORE INTO coder_rows (name, first_name, stands_for) SELECT name, name, 0 FROM known WHERE name NOT NULL;
UPDATE coder_rows SET stands_for = key;
DROP TABLE known;

-- One entry of the history.
CREATE TABLE actions (
    key            INTEGER PRIMARY KEY,
    person         INTEGER NOT NULL REFERENCES coder_rows,
    at             INTEGER NOT NULL,
    summary        TEXT NOT NULL,
    -- What it changed, and what it took out of the results or brought into them, as JSON. Neither holds a name.
    changes        TEXT NOT NULL,
    effect         TEXT NOT NULL,
    undone_by      INTEGER REFERENCES actions,
    -- The action that last did or undid it, which is at first itself.
    since          INTEGER NOT NULL REFERENCES actions,
    -- The highest keys when it ended, by which later work is known.
    last_judgement INTEGER NOT NULL DEFAULT 0,
    last_ruling    INTEGER NOT NULL DEFAULT 0,
    last_batch     INTEGER NOT NULL DEFAULT 0
) STRICT;

-- The name that a coder had before a rename, or after one that is undone.
CREATE TABLE other_names (
    action INTEGER NOT NULL REFERENCES actions,
    coder  INTEGER NOT NULL REFERENCES coder_rows,
    name   TEXT NOT NULL COLLATE NOCASE,
    PRIMARY KEY (action, coder)
) STRICT, WITHOUT ROWID;

-- Each version of codebook.yaml and study.yaml, as it was written and as JSON.
CREATE TABLE file_versions (
    key     INTEGER PRIMARY KEY,
    name    TEXT NOT NULL,
    content TEXT NOT NULL,
    parsed  TEXT NOT NULL
) STRICT;

CREATE TABLE files (
    name    TEXT PRIMARY KEY,
    version INTEGER NOT NULL REFERENCES file_versions,
    -- It differs from `version` between an action's commit and the writing of the file.
    on_disk INTEGER NOT NULL REFERENCES file_versions
) STRICT;

-- Import 0 stands for work that was done in Moot.
ALTER TABLE imports ADD COLUMN undone INTEGER NOT NULL DEFAULT 0;
-- The number of its items that are removed or are traces' problems, and the sum of their keys.
ALTER TABLE imports ADD COLUMN left_out INTEGER NOT NULL DEFAULT 0;
ALTER TABLE imports ADD COLUMN left_out_sum INTEGER NOT NULL DEFAULT 0;
ALTER TABLE imports ADD COLUMN updates INTEGER NOT NULL DEFAULT 0;
-- Whether it brought traces, and their problems came in as items. Only an import before format 7 did that.
ALTER TABLE imports ADD COLUMN problems_as_items INTEGER NOT NULL DEFAULT 0;
UPDATE imports SET problems_as_items = items > 0 AND key IN (SELECT import FROM trace_rows);
INSERT INTO imports (key, file, pending, late, at) VALUES (0, '', 0, 0, 0);

-- Work that is hidden or shown together: a run on the sample or on the corpus, a pack, recordings, or a file of
-- rulings. Batch 0 stands for all other work.
CREATE TABLE batches (
    key       INTEGER PRIMARY KEY,
    run       INTEGER REFERENCES runs,
    corpus    INTEGER NOT NULL DEFAULT 0,
    finished  INTEGER NOT NULL DEFAULT 0,
    -- Whether its jury's results replace earlier ones, however many items those cover.
    adopted   INTEGER NOT NULL DEFAULT 0,
    hidden_by INTEGER REFERENCES actions
) STRICT;
INSERT INTO batches (key, finished) VALUES (0, 1);
INSERT INTO batches (key, run, finished, adopted) SELECT key, key, status = 'finished', 1 FROM runs WHERE decided > 0;

CREATE TABLE seats (
    run   INTEGER NOT NULL REFERENCES runs,
    seat  INTEGER NOT NULL,
    coder INTEGER NOT NULL REFERENCES coder_rows,
    PRIMARY KEY (run, seat)
) STRICT, WITHOUT ROWID;
INSERT INTO seats
SELECT runs.key, member.key, coder_rows.key FROM runs, json_each(manifest, '$.members') member
JOIN coder_rows ON name = member.value ->> 'name' WHERE purpose = 'labels';

-- `namesakes` counts the earlier rows with this id, none of which was in the study when this one came.
CREATE TABLE new_item_rows (
    key       INTEGER PRIMARY KEY,
    id        TEXT NOT NULL,
    namesakes INTEGER NOT NULL DEFAULT 0,
    import    INTEGER NOT NULL REFERENCES imports,
    row       INTEGER NOT NULL,
    metadata  TEXT NOT NULL,
    text      TEXT NOT NULL,
    UNIQUE (id, namesakes)
) STRICT;
INSERT INTO new_item_rows SELECT key, id, 0, import, row, metadata, text FROM item_rows;
DROP TABLE item_rows;
ALTER TABLE new_item_rows RENAME TO item_rows;
CREATE INDEX items_with_namesakes ON item_rows (id) WHERE namesakes > 0;

-- An item is out of the study while any action has it here: a removal, an erasure, or its own import if undone.
CREATE TABLE removed_items (
    item   INTEGER NOT NULL REFERENCES item_rows,
    action INTEGER NOT NULL REFERENCES actions,
    PRIMARY KEY (item, action)
) STRICT, WITHOUT ROWID;

-- The rows that hold only the problem of some traces. They are not labelled by the codebook.
CREATE TABLE problems (item INTEGER PRIMARY KEY REFERENCES item_rows) STRICT;

-- What an import that updates items will put in their place, or once it has, what they held before.
CREATE TABLE item_updates (
    import   INTEGER NOT NULL REFERENCES imports,
    item     INTEGER NOT NULL REFERENCES item_rows,
    metadata TEXT NOT NULL,
    -- NULL leaves the text as it is.
    text     TEXT,
    PRIMARY KEY (import, item)
) STRICT;

-- The text that an item's judgements and rulings up to these keys were made on.
CREATE TABLE earlier_texts (
    key            INTEGER PRIMARY KEY,
    item           INTEGER NOT NULL REFERENCES item_rows,
    last_judgement INTEGER NOT NULL,
    last_ruling    INTEGER NOT NULL,
    text           TEXT NOT NULL
) STRICT;
CREATE INDEX earlier_texts_by_item ON earlier_texts (item);

-- In an archive that hides its items' ids, the tickets that they drew under those ids.
CREATE TABLE IF NOT EXISTS tickets (name TEXT PRIMARY KEY, ticket INTEGER NOT NULL) STRICT;

CREATE TABLE variables (
    key      INTEGER PRIMARY KEY,
    -- Audits are drawn and requests are named by this id, so that they outlive a rename.
    first_id TEXT NOT NULL UNIQUE
) STRICT;

CREATE TABLE categories (
    key      INTEGER PRIMARY KEY,
    variable INTEGER NOT NULL REFERENCES variables
) STRICT;

-- Each wording that a variable has had.
CREATE TABLE definitions (
    key      INTEGER PRIMARY KEY,
    variable INTEGER NOT NULL REFERENCES variables,
    id       TEXT NOT NULL,
    hash     TEXT NOT NULL,
    at       INTEGER NOT NULL DEFAULT 0,
    recency  INTEGER NOT NULL DEFAULT 0,
    -- The variable's type, and a codebook of it alone as JSON. They are NULL where only the hash is known.
    kind     TEXT,
    wording  TEXT
) STRICT;

CREATE TABLE category_values (
    definition INTEGER NOT NULL REFERENCES definitions,
    position   INTEGER NOT NULL,
    value      TEXT NOT NULL,
    category   INTEGER NOT NULL REFERENCES categories,
    PRIMARY KEY (definition, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE codebook_definitions (
    version    INTEGER NOT NULL REFERENCES file_versions,
    position   INTEGER NOT NULL,
    definition INTEGER NOT NULL REFERENCES definitions,
    PRIMARY KEY (version, position)
) STRICT, WITHOUT ROWID;

CREATE TEMP TABLE worded AS
    SELECT variable, meaning, min(key) AS first FROM judgement_rows GROUP BY variable, meaning
    UNION ALL SELECT variable, meaning, NULL FROM use_rows
    UNION ALL SELECT DISTINCT variable, meaning, NULL FROM decisions
    UNION ALL SELECT variable, meaning, NULL FROM pipelines
    UNION ALL SELECT variable, meaning, NULL FROM carryovers
    UNION ALL SELECT variable, made, NULL FROM carryovers;
INSERT INTO variables (first_id)
SELECT variable FROM worded UNION SELECT variable FROM focuses UNION SELECT variable FROM revealed_votes;
INSERT INTO definitions (variable, id, hash)
SELECT key, variable, meaning FROM worded JOIN variables ON first_id = variable
GROUP BY variable, meaning ORDER BY min(first);
DROP TABLE worded;
CREATE INDEX definitions_by_hash ON definitions (id, hash);

-- What holds, under the definition `now`, of that which was made under another. The latest row for a pair counts.
CREATE TABLE carryover_rows (
    key     INTEGER PRIMARY KEY,
    made    INTEGER NOT NULL REFERENCES definitions,
    now     INTEGER NOT NULL REFERENCES definitions,
    holds   TEXT NOT NULL,
    -- The values that do not follow their category's key, as a JSON object.
    renames TEXT NOT NULL,
    action  INTEGER REFERENCES actions
) STRICT;
INSERT INTO carryover_rows (key, made, now, holds, renames)
SELECT c.key, old.key, new.key, iif(holds, 'people', 'nothing'), renames FROM carryovers c
JOIN definitions old ON (old.id, old.hash) = (c.variable, c.made)
JOIN definitions new ON (new.id, new.hash) = (c.variable, c.meaning);
INSERT INTO actions (key, person, at, summary, changes, effect, since)
SELECT min(c.key), coder_rows.key, at,
    'Said that people''s labels of "' || variable || iif(max(holds), '" still hold', '" no longer hold'),
    '[]', '{"leaving":[],"coming":[]}', min(c.key)
FROM carryovers c JOIN coder_rows ON name = person GROUP BY variable, meaning, at;
DROP TABLE carryovers;

-- One unbroken recording of a person on an item.
CREATE TABLE take_rows (
    key     INTEGER PRIMARY KEY AUTOINCREMENT,
    person  INTEGER NOT NULL REFERENCES coder_rows,
    item    INTEGER NOT NULL REFERENCES item_rows,
    began   INTEGER NOT NULL,
    -- NULL until all of it is transcribed.
    millis  INTEGER,
    -- The hash of the file, for an imported one.
    source  TEXT,
    -- Whether the person was supervising, so that what they confirm is a ruling.
    review  INTEGER NOT NULL,
    -- The labels that were confirmed and withdrawn in it, as JSON.
    choices TEXT NOT NULL DEFAULT '[]',
    -- For a take that came in a pack, when the latest such pack was made.
    packed  INTEGER,
    batch   INTEGER NOT NULL DEFAULT 0 REFERENCES batches
) STRICT;
UPDATE sqlite_sequence SET name = 'take_rows' WHERE name = 'takes';
INSERT INTO take_rows SELECT t.key, c.key, item, began, millis, source, review, choices, t.packed, 0
FROM takes t JOIN coder_rows c ON c.name = person;
DROP TABLE takes;
CREATE INDEX takes_by_item ON take_rows (item);
CREATE INDEX unfinished_takes ON take_rows (key) WHERE millis IS NULL;

-- Times are milliseconds from the start of the take.
CREATE TABLE new_utterances (
    key       INTEGER PRIMARY KEY AUTOINCREMENT,
    take      INTEGER NOT NULL REFERENCES take_rows ON DELETE CASCADE,
    start     INTEGER NOT NULL,
    end       INTEGER NOT NULL,
    -- What was recognised, as a JSON list of [word, start].
    words     TEXT NOT NULL,
    model     TEXT NOT NULL,
    corrected TEXT
) STRICT;
UPDATE sqlite_sequence SET name = 'new_utterances' WHERE name = 'utterances';
INSERT INTO new_utterances SELECT * FROM utterances WHERE take IN (SELECT key FROM take_rows);
DROP TABLE utterances;
ALTER TABLE new_utterances RENAME TO utterances;
CREATE INDEX utterances_by_take ON utterances (take);

-- Append-only. A row has a value or a failure, never both. The value is spelt as its definition has it.
CREATE TABLE new_judgement_rows (
    key           INTEGER PRIMARY KEY,
    item          INTEGER NOT NULL REFERENCES item_rows,
    definition    INTEGER NOT NULL REFERENCES definitions,
    coder         INTEGER NOT NULL REFERENCES coder_rows,
    -- 0 once the coder has seen others' labels for the item.
    blind         INTEGER NOT NULL,
    -- The import and the row of its file, or 0.
    import        INTEGER NOT NULL REFERENCES imports,
    row           INTEGER NOT NULL,
    batch         INTEGER NOT NULL REFERENCES batches,
    -- For a vote, the hash of the seat; for a deliberation or a source, the hash of the jury.
    basis         TEXT,
    value         TEXT,
    evidence      TEXT NOT NULL,
    failure       TEXT,
    probabilities TEXT,
    answer        INTEGER REFERENCES answers,
    supersedes    INTEGER REFERENCES judgement_rows,
    -- The take whose words gave it. Its `at` is then when they were spoken.
    take          INTEGER REFERENCES take_rows ON DELETE SET NULL,
    at            INTEGER NOT NULL,
    CHECK ((value IS NULL) != (failure IS NULL))
) STRICT;
INSERT INTO new_judgement_rows
SELECT j.key, item, d.key, coder, blind, import, row, 0, basis, value, evidence, failure, probabilities, answer,
    (SELECT key FROM judgement_rows WHERE key = j.supersedes), (SELECT key FROM take_rows WHERE key = take), j.at
FROM judgement_rows j CROSS JOIN definitions d ON (d.id, d.hash) = (j.variable, j.meaning);
DROP TABLE judgement_rows;
ALTER TABLE new_judgement_rows RENAME TO judgement_rows;
CREATE INDEX judgements_by_item ON judgement_rows (item);
CREATE INDEX judgements_by_take ON judgement_rows (take) WHERE take NOT NULL;
CREATE INDEX judgements_by_earlier ON judgement_rows (supersedes) WHERE supersedes NOT NULL;

-- Which coders have judged under which definition, so that no screen has to scan the judgements.
CREATE TABLE new_use_rows (
    definition INTEGER NOT NULL REFERENCES definitions,
    coder      INTEGER NOT NULL REFERENCES coder_rows,
    import     INTEGER NOT NULL REFERENCES imports,
    batch      INTEGER NOT NULL REFERENCES batches,
    PRIMARY KEY (coder, definition, import, batch)
) STRICT, WITHOUT ROWID;
INSERT INTO new_use_rows
SELECT d.key, coder, import, 0 FROM use_rows u JOIN definitions d ON (d.id, d.hash) = (u.variable, u.meaning);
DROP TABLE use_rows;
ALTER TABLE new_use_rows RENAME TO use_rows;

-- How each `jury` judgement was reached. A run adds a row where it decides otherwise than the one before.
CREATE TABLE decision_rows (
    basis        TEXT NOT NULL,
    variable     INTEGER NOT NULL REFERENCES variables,
    item         INTEGER NOT NULL REFERENCES item_rows,
    batch        INTEGER NOT NULL REFERENCES batches,
    definition   INTEGER NOT NULL REFERENCES definitions,
    -- Whether the jury has other rows for this item and variable. If not, no query needs to look for them.
    has_others   INTEGER NOT NULL,
    value        TEXT,
    stage        TEXT NOT NULL,
    flipped      INTEGER NOT NULL,
    failed_votes INTEGER NOT NULL,
    -- The apprentice's, where it gave the label.
    confidence   REAL,
    -- The id of what the supervisor is asked, where there is no majority.
    request      TEXT,
    PRIMARY KEY (basis, variable, item, batch, definition)
) STRICT, WITHOUT ROWID;
INSERT INTO decision_rows
SELECT basis, d.variable, item, 0, d.key, count(*) OVER (PARTITION BY basis, d.variable, item) > 1, value, stage,
    flipped, failed_votes, confidence, request
FROM decisions JOIN definitions d ON (d.id, d.hash) = (decisions.variable, meaning);
DROP TABLE decisions;
CREATE INDEX decisions_to_review ON decision_rows (basis, variable, item, request, has_others, value)
WHERE request NOT NULL;

-- How a corpus run labelled the items outside the sample, as JSON. What it would have made of the sample is in
-- `decision_rows`, under the basis followed by " replayed".
CREATE TABLE corpus_runs (
    basis      TEXT NOT NULL,
    variable   INTEGER NOT NULL REFERENCES variables,
    batch      INTEGER NOT NULL REFERENCES batches,
    definition INTEGER NOT NULL REFERENCES definitions,
    pipeline   TEXT NOT NULL,
    PRIMARY KEY (basis, variable, batch, definition)
) STRICT;
INSERT INTO corpus_runs SELECT basis, d.variable, 0, d.key, pipeline
FROM pipelines p JOIN definitions d ON (d.id, d.hash) = (p.variable, meaning);
DROP TABLE pipelines;

-- Append-only. A request's id is a hash of all that was asked, so a ruling lapses when the candidates change.
CREATE TABLE ruling_rows (
    key        INTEGER PRIMARY KEY,
    request    TEXT NOT NULL,
    item       INTEGER REFERENCES item_rows,
    variable   INTEGER REFERENCES variables,
    -- The definition that its value is spelt under. NULL is that of the decision.
    definition INTEGER REFERENCES definitions,
    supervisor INTEGER NOT NULL REFERENCES coder_rows,
    family     TEXT,
    -- NULL takes a ruling back.
    value      TEXT,
    evidence   TEXT NOT NULL,
    answer     INTEGER REFERENCES answers,
    take       INTEGER REFERENCES take_rows ON DELETE SET NULL,
    batch      INTEGER NOT NULL REFERENCES batches,
    at         INTEGER NOT NULL
) STRICT;
CREATE TEMP TABLE subjects (subject TEXT PRIMARY KEY, item INTEGER, variable INTEGER);
INSERT OR IGNORE INTO subjects
SELECT request_subject(id, first_id), item, variable
FROM (SELECT DISTINCT item, variable FROM decision_rows WHERE EXISTS (SELECT 1 FROM rulings))
JOIN item_rows ON item_rows.key = item JOIN variables ON variables.key = variable
WHERE request_subject(id, first_id) IN (SELECT substr(request, 1, 12) FROM rulings);
INSERT INTO ruling_rows
SELECT r.key, request, item, variable, NULL, c.key, family, value, evidence, answer,
    (SELECT key FROM take_rows WHERE key = take), 0, at
FROM rulings r JOIN coder_rows c ON c.name = supervisor LEFT JOIN subjects ON subject = substr(request, 1, 12);
DROP TABLE subjects;
DROP TABLE rulings;
CREATE INDEX rulings_by_request ON ruling_rows (request);
CREATE INDEX rulings_by_item ON ruling_rows (variable, item);
CREATE INDEX rulings_by_take ON ruling_rows (take) WHERE take NOT NULL;

-- The latest row of a supervisor counts.
CREATE TABLE remark_rows (
    key           INTEGER PRIMARY KEY,
    request       TEXT NOT NULL,
    supervisor    INTEGER NOT NULL REFERENCES coder_rows,
    batch         INTEGER NOT NULL REFERENCES batches,
    justification TEXT NOT NULL,
    none_adequate INTEGER NOT NULL,
    UNIQUE (request, supervisor, batch)
) STRICT;
INSERT INTO remark_rows SELECT NULL, request, key, 0, justification, none_adequate
FROM remarks JOIN coder_rows ON name = supervisor;
DROP TABLE remarks;

CREATE TABLE new_trace_rows (
    key            INTEGER PRIMARY KEY AUTOINCREMENT,
    id             TEXT NOT NULL,
    item           INTEGER NOT NULL REFERENCES item_rows,
    coder          INTEGER NOT NULL REFERENCES coder_rows,
    origin         TEXT NOT NULL,
    import         INTEGER NOT NULL DEFAULT 0 REFERENCES imports,
    row            INTEGER NOT NULL DEFAULT 0,
    -- For a member's, the answer that holds the vote which it led to.
    vote           INTEGER REFERENCES answers,
    retry_of       INTEGER REFERENCES trace_rows,
    feedback       TEXT,
    is_correct     INTEGER,
    correct_answer TEXT,
    answer         TEXT,
    -- What was asked about the item, unless the item's text is the whole problem.
    task           TEXT,
    -- A JSON list. A spoken trace has none: its steps are its utterances.
    steps          TEXT NOT NULL DEFAULT '[]',
    batch          INTEGER NOT NULL DEFAULT 0 REFERENCES batches
) STRICT;
UPDATE sqlite_sequence SET name = 'new_trace_rows' WHERE name = 'trace_rows';
INSERT INTO new_trace_rows
SELECT t.key, id, item, c.key, t.origin, t.import, row, vote, (SELECT key FROM trace_rows WHERE key = t.retry_of),
    feedback, is_correct, correct_answer, answer, task, steps, 0
FROM trace_rows t JOIN coder_rows c ON c.name = t.coder;
DROP TABLE trace_rows;
ALTER TABLE new_trace_rows RENAME TO trace_rows;
CREATE INDEX traces_by_id ON trace_rows (id);
CREATE INDEX traces_by_item ON trace_rows (item, import);
CREATE INDEX retries_by_trace ON trace_rows (retry_of) WHERE retry_of IS NOT NULL;

CREATE TABLE new_answers (
    key           INTEGER PRIMARY KEY,
    -- The hash of the whole request and the model's identity.
    request       TEXT NOT NULL,
    usable        INTEGER NOT NULL,
    run           INTEGER REFERENCES runs,
    coder         INTEGER REFERENCES coder_rows,
    -- What the call was about, so that an erasure finds every copy of the words.
    item          INTEGER REFERENCES item_rows,
    trace         INTEGER REFERENCES trace_rows,
    input_tokens  INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    seconds       REAL NOT NULL,
    briefing      TEXT NOT NULL REFERENCES briefings,
    turns         TEXT NOT NULL,
    schema        TEXT NOT NULL,
    reply         TEXT NOT NULL,
    tokens        TEXT NOT NULL,
    thinking      TEXT NOT NULL
) STRICT;
INSERT INTO new_answers
SELECT key, request, usable, nullif(run, 0), nullif(coder, 0), item, trace, input_tokens, output_tokens, seconds,
    briefing, turns, schema, reply, tokens, thinking
FROM answers LEFT JOIN (
    SELECT answer, min(item) AS item FROM (SELECT answer, item FROM judgement_rows WHERE answer NOT NULL
        UNION ALL SELECT answer, item FROM ruling_rows) GROUP BY answer
) ON answer = key;
DROP TABLE answers;
ALTER TABLE new_answers RENAME TO answers;
CREATE INDEX answers_by_request ON answers (request);
CREATE INDEX answers_by_run ON answers (run);
CREATE INDEX answers_by_trace ON answers (trace) WHERE trace IS NOT NULL;
CREATE TRIGGER answers_have_costs AFTER INSERT ON answers BEGIN
    INSERT INTO costs
    VALUES (coalesce(new.run, 0), json_array_length(new.turns) = 1, 1, new.input_tokens, new.output_tokens,
        CAST(new.seconds * 1e6 AS INTEGER))
    ON CONFLICT DO UPDATE SET
        calls = calls + 1,
        input_tokens = input_tokens + excluded.input_tokens,
        output_tokens = output_tokens + excluded.output_tokens,
        microseconds = microseconds + excluded.microseconds;
END;

-- Append-only. Each row rates the steps from first to last, numbered from 1; NULL takes their ratings back.
CREATE TABLE new_rating_rows (
    key    INTEGER PRIMARY KEY,
    trace  INTEGER NOT NULL REFERENCES trace_rows,
    rater  INTEGER NOT NULL REFERENCES coder_rows,
    first  INTEGER NOT NULL,
    last   INTEGER NOT NULL,
    rating TEXT,
    blind  INTEGER NOT NULL,
    import INTEGER NOT NULL REFERENCES imports,
    at     INTEGER NOT NULL
) STRICT;
INSERT INTO new_rating_rows SELECT r.key, trace, c.key, first, last, rating, blind, r.import, at
FROM rating_rows r JOIN coder_rows c ON c.name = rater;
DROP TABLE rating_rows;
ALTER TABLE new_rating_rows RENAME TO rating_rows;
CREATE INDEX ratings_by_trace ON rating_rows (trace);
CREATE INDEX ratings_by_rater ON rating_rows (rater, trace, import);

-- When a person was first shown what others made of a trace.
CREATE TABLE trace_exposure_rows (
    trace  INTEGER NOT NULL REFERENCES trace_rows,
    person INTEGER NOT NULL REFERENCES coder_rows,
    at     INTEGER NOT NULL,
    PRIMARY KEY (trace, person)
) STRICT, WITHOUT ROWID;
INSERT INTO trace_exposure_rows SELECT trace, key, at FROM trace_exposures JOIN coder_rows ON name = person;
DROP TABLE trace_exposures;

CREATE TABLE new_verdicts (
    trace   INTEGER NOT NULL REFERENCES trace_rows,
    judge   TEXT NOT NULL COLLATE NOCASE,
    basis   TEXT NOT NULL,
    -- The hash of the problem, steps and answer as they were read.
    content TEXT NOT NULL,
    -- Defects or a failure, the debate, and the calls that it took, as JSON.
    verdict TEXT NOT NULL,
    at      INTEGER NOT NULL,
    -- The hash of the steps alone, by which a verdict outlasts an edit of the codebook.
    steps   TEXT,
    UNIQUE (trace, judge, basis)
) STRICT;
INSERT INTO new_verdicts SELECT *, NULL FROM verdicts ORDER BY rowid;
DROP TABLE verdicts;
ALTER TABLE new_verdicts RENAME TO verdicts;

-- Whether a person accepts a defect, which is known by its hash.
CREATE TABLE defect_ruling_rows (
    trace    INTEGER NOT NULL REFERENCES trace_rows,
    defect   TEXT NOT NULL,
    person   INTEGER NOT NULL REFERENCES coder_rows,
    accepted INTEGER NOT NULL,
    at       INTEGER NOT NULL,
    PRIMARY KEY (trace, defect, person)
) STRICT, WITHOUT ROWID;
INSERT INTO defect_ruling_rows SELECT trace, defect, key, accepted, at FROM defect_rulings JOIN coder_rows ON name = person;
DROP TABLE defect_rulings;

-- What researchers note with an item's traces side by side.
CREATE TABLE trace_mark_rows (
    key         INTEGER PRIMARY KEY AUTOINCREMENT,
    item        INTEGER NOT NULL REFERENCES item_rows,
    kind        TEXT NOT NULL,
    trace       INTEGER REFERENCES trace_rows,
    step        INTEGER,
    other_trace INTEGER REFERENCES trace_rows,
    other_step  INTEGER,
    note        TEXT NOT NULL,
    person      INTEGER NOT NULL REFERENCES coder_rows,
    at          INTEGER NOT NULL
) STRICT;
UPDATE sqlite_sequence SET name = 'trace_mark_rows' WHERE name = 'trace_marks';
INSERT INTO trace_mark_rows SELECT m.key, item, m.kind, trace, step, other_trace, other_step, note, c.key, at
FROM trace_marks m JOIN coder_rows c ON c.name = person;
DROP TABLE trace_marks;
CREATE INDEX trace_marks_by_item ON trace_mark_rows (item);

-- A retry that gave no attempt. It counts as a wrong one until it does.
CREATE TABLE new_failed_retries (
    trace    INTEGER NOT NULL REFERENCES trace_rows,
    model    TEXT NOT NULL,
    feedback TEXT NOT NULL,
    PRIMARY KEY (trace, model, feedback)
) STRICT, WITHOUT ROWID;
INSERT INTO new_failed_retries SELECT * FROM failed_retries WHERE trace IN (SELECT key FROM trace_rows);
DROP TABLE failed_retries;
ALTER TABLE new_failed_retries RENAME TO failed_retries;

CREATE TABLE new_sample (
    item   INTEGER PRIMARY KEY REFERENCES item_rows,
    chance REAL NOT NULL
) STRICT;
INSERT INTO new_sample SELECT * FROM sample;
DROP TABLE sample;
ALTER TABLE new_sample RENAME TO sample;

-- Each vector has length 1, as little-endian 16-bit floats.
CREATE TABLE new_embeddings (
    model  TEXT NOT NULL,
    item   INTEGER NOT NULL REFERENCES item_rows,
    vector BLOB NOT NULL
) STRICT;
INSERT INTO new_embeddings SELECT * FROM embeddings;
DROP TABLE embeddings;
ALTER TABLE new_embeddings RENAME TO embeddings;
CREATE UNIQUE INDEX embeddings_by_item ON embeddings (model, item);

-- When a person was first shown others' labels for an item, in a list or by opening it.
CREATE TABLE exposure_rows (
    person INTEGER NOT NULL REFERENCES coder_rows,
    item   INTEGER NOT NULL REFERENCES item_rows,
    opened INTEGER NOT NULL,
    at     INTEGER NOT NULL,
    PRIMARY KEY (person, item, opened)
) STRICT, WITHOUT ROWID;
INSERT INTO exposure_rows SELECT key, item, opened, at FROM exposures JOIN coder_rows ON name = person;
DROP TABLE exposures;

-- Each time that an item was on a person's desk.
CREATE TABLE visit_rows (
    person INTEGER NOT NULL REFERENCES coder_rows,
    item   INTEGER NOT NULL REFERENCES item_rows,
    began  INTEGER NOT NULL,
    millis INTEGER NOT NULL,
    batch  INTEGER NOT NULL REFERENCES batches
) STRICT;
INSERT INTO visit_rows SELECT key, item, began, millis, 0 FROM visits JOIN coder_rows ON name = person;
DROP TABLE visits;
CREATE INDEX visits_by_item ON visit_rows (item);

-- Where each person's desk reopens.
CREATE TABLE place_rows (
    person INTEGER PRIMARY KEY REFERENCES coder_rows,
    pile   TEXT NOT NULL,
    item   INTEGER REFERENCES item_rows
) STRICT;
INSERT INTO place_rows SELECT key, pile, item FROM places JOIN coder_rows ON name = person;
DROP TABLE places;

-- The latest row of a person counts.
CREATE TABLE mark_rows (
    key     INTEGER PRIMARY KEY,
    item    INTEGER NOT NULL REFERENCES item_rows,
    person  INTEGER NOT NULL REFERENCES coder_rows,
    batch   INTEGER NOT NULL REFERENCES batches,
    flagged INTEGER NOT NULL,
    skipped INTEGER NOT NULL,
    note    TEXT NOT NULL,
    UNIQUE (item, person, batch)
) STRICT;
INSERT INTO mark_rows SELECT NULL, item, key, 0, flagged, skipped, note FROM marks JOIN coder_rows ON name = person;
DROP TABLE marks;

-- When each variable came into focus, which decides where a spoken label goes.
CREATE TABLE focus_rows (
    item     INTEGER NOT NULL REFERENCES item_rows,
    person   INTEGER NOT NULL REFERENCES coder_rows,
    variable INTEGER NOT NULL REFERENCES variables,
    at       INTEGER NOT NULL
) STRICT;
INSERT INTO focus_rows SELECT item, c.key, v.key, at
FROM focuses f JOIN coder_rows c ON name = person JOIN variables v ON first_id = variable ORDER BY f.rowid;
DROP TABLE focuses;
CREATE INDEX focuses_by_item ON focus_rows (item);

-- A browser that has asked to come in. Its secret is not kept, since studies get passed around.
CREATE TABLE visitor_rows (
    key         INTEGER PRIMARY KEY AUTOINCREMENT,
    secret_hash TEXT NOT NULL UNIQUE,
    person      INTEGER NOT NULL REFERENCES coder_rows
) STRICT;
INSERT INTO visitor_rows SELECT v.key, secret_hash, c.key FROM visitors v JOIN coder_rows c ON c.name = v.name;
DROP TABLE visitors;

-- In place of each name, an event holds the coder's key as text.
UPDATE room_events SET event = json_replace(event,
    '$.by', (SELECT '' || key FROM coder_rows WHERE name = event ->> 'by'),
    '$.name', (SELECT '' || key FROM coder_rows WHERE name = event ->> 'name'),
    '$.stored', json((
        SELECT json_group_array(json_replace(value, '$.coder', '' || c.key) ORDER BY vote.key)
        FROM json_each(event, '$.stored') vote JOIN coder_rows c ON name = value ->> 'coder'
    )));

-- Labels that their coders could have changed after a reveal, for the report's conformity.
CREATE TABLE new_revealed_votes (
    variable INTEGER NOT NULL REFERENCES variables,
    coder    INTEGER NOT NULL REFERENCES coder_rows,
    item     INTEGER NOT NULL REFERENCES item_rows,
    PRIMARY KEY (variable, coder, item)
) STRICT, WITHOUT ROWID;
INSERT INTO new_revealed_votes SELECT key, coder, item FROM revealed_votes JOIN variables ON first_id = variable;
DROP TABLE revealed_votes;
ALTER TABLE new_revealed_votes RENAME TO revealed_votes;

CREATE TABLE assignment_rows (
    coder  INTEGER NOT NULL REFERENCES coder_rows,
    item   INTEGER NOT NULL REFERENCES item_rows,
    -- Whether it has gone out in a pack, after which it stays with this coder.
    packed INTEGER NOT NULL,
    PRIMARY KEY (coder, item)
) STRICT, WITHOUT ROWID;
INSERT INTO assignment_rows SELECT key, item, a.packed FROM assignments a JOIN coder_rows ON name = coder;
DROP TABLE assignments;

-- The assignments before an action, or after one that is undone.
CREATE TABLE other_assignments (
    action INTEGER NOT NULL REFERENCES actions,
    coder  INTEGER NOT NULL REFERENCES coder_rows,
    item   INTEGER NOT NULL REFERENCES item_rows,
    packed INTEGER NOT NULL,
    PRIMARY KEY (action, coder, item)
) STRICT, WITHOUT ROWID;

-- Takes that were erased, so that a pack does not bring their words back.
CREATE TABLE new_erased_takes (
    person INTEGER NOT NULL REFERENCES coder_rows,
    item   INTEGER NOT NULL REFERENCES item_rows,
    began  INTEGER NOT NULL,
    PRIMARY KEY (person, item, began)
) STRICT, WITHOUT ROWID;
INSERT INTO new_erased_takes SELECT key, item, began FROM erased_takes JOIN coder_rows ON name = person;
DROP TABLE erased_takes;
ALTER TABLE new_erased_takes RENAME TO erased_takes;

-- For each key that is not removed, the coder whom it now stands for and their name.
CREATE VIEW names AS
SELECT own.key, own.merged_by, now.key AS coder, now.name
FROM coder_rows own JOIN coder_rows now ON now.key = own.stands_for WHERE now.removed_by IS NULL;

CREATE VIEW shown_imports AS SELECT * FROM imports WHERE NOT pending AND NOT undone;

CREATE VIEW shown_batches AS SELECT * FROM batches WHERE hidden_by IS NULL;

CREATE VIEW carryovers AS
SELECT c.* FROM carryover_rows c LEFT JOIN actions ON actions.key = action WHERE undone_by IS NULL;

CREATE VIEW items_and_problems AS
SELECT * FROM item_rows
WHERE import IS NOT (SELECT key FROM imports WHERE pending)
    AND (NOT EXISTS (SELECT 1 FROM removed_items) OR key NOT IN (SELECT item FROM removed_items));

CREATE VIEW items AS
SELECT * FROM items_and_problems WHERE NOT EXISTS (SELECT 1 FROM problems) OR key NOT IN (SELECT item FROM problems);

CREATE VIEW uses AS
SELECT definition, n.coder FROM use_rows u JOIN names n ON n.key = u.coder
WHERE EXISTS (SELECT 1 FROM shown_imports WHERE key = import) AND EXISTS (SELECT 1 FROM shown_batches WHERE key = batch);

-- A coder whom an import brought goes with it, unless they have other work.
CREATE VIEW coders AS
SELECT * FROM coder_rows c WHERE kind NOT NULL AND merged_by IS NULL AND removed_by IS NULL
    AND (EXISTS (SELECT 1 FROM shown_imports WHERE key = import) OR EXISTS (SELECT 1 FROM uses WHERE coder = c.key)
        OR EXISTS (SELECT 1 FROM assignment_rows WHERE coder = c.key));

CREATE VIEW judgements AS
SELECT j.key, item, definition, c.stands_for AS coder, merged_by, blind, j.import, row, batch, basis, value, evidence,
    failure, probabilities, answer, supersedes, take, at,
    (SELECT text FROM earlier_texts e WHERE e.item = j.item AND last_judgement >= j.key ORDER BY e.key) AS earlier_text
FROM judgement_rows j CROSS JOIN coder_rows c ON c.key = j.coder
WHERE removed_by IS NULL AND EXISTS (SELECT 1 FROM shown_imports WHERE key = j.import)
    AND (batch = 0 OR EXISTS (SELECT 1 FROM shown_batches WHERE key = batch));

CREATE VIEW rulings AS
SELECT r.key, request, item, variable, definition, name AS supervisor, family, value, evidence, answer, take, at,
    (SELECT text FROM earlier_texts e WHERE e.item = r.item AND last_ruling >= r.key ORDER BY e.key) AS earlier_text
FROM ruling_rows r CROSS JOIN names n ON n.key = r.supervisor WHERE EXISTS (SELECT 1 FROM shown_batches WHERE key = batch);

CREATE VIEW remarks AS
SELECT r.key, request, name AS supervisor, justification, none_adequate
FROM remark_rows r CROSS JOIN names n ON n.key = r.supervisor WHERE EXISTS (SELECT 1 FROM shown_batches WHERE key = batch);

CREATE VIEW takes AS
SELECT t.key, n.coder, name AS person, item, began, millis, source, review, choices
FROM take_rows t CROSS JOIN names n ON n.key = t.person
WHERE item NOT IN (SELECT item FROM removed_items) AND EXISTS (SELECT 1 FROM shown_batches WHERE key = batch);

CREATE VIEW visits AS
SELECT name AS person, item, began, millis FROM visit_rows v CROSS JOIN names n ON n.key = v.person
WHERE EXISTS (SELECT 1 FROM shown_batches WHERE key = batch);

CREATE VIEW marks AS
SELECT m.key, name AS person, item, flagged, skipped, note FROM mark_rows m CROSS JOIN names n ON n.key = m.person
WHERE m.key = (SELECT max(o.key) FROM mark_rows o JOIN shown_batches b ON b.key = o.batch
        WHERE (o.item, o.person) = (m.item, m.person))
    AND EXISTS (SELECT 1 FROM items WHERE key = item);

CREATE VIEW assignments AS
SELECT name AS coder, item, a.packed FROM names n CROSS JOIN assignment_rows a ON a.coder = n.key
WHERE item NOT IN (SELECT item FROM removed_items) AND item NOT IN (SELECT item FROM problems);

-- What someone has seen stays seen, even if they were removed and have come back under their name.
CREATE VIEW exposures AS
SELECT now.name AS person, item, opened, at
FROM coder_rows now CROSS JOIN coder_rows own ON own.stands_for = now.key CROSS JOIN exposure_rows e ON e.person = own.key;

-- This includes those of a pending import.
CREATE VIEW kept_traces AS
SELECT t.key, id, item, name AS coder, origin, import, row, vote, retry_of, feedback, is_correct, correct_answer, answer,
    task, steps
FROM trace_rows t CROSS JOIN names n ON n.key = t.coder
WHERE item NOT IN (SELECT item FROM removed_items) AND NOT (SELECT undone FROM imports WHERE key = import)
    AND EXISTS (SELECT 1 FROM shown_batches WHERE key = batch)
    AND (retry_of IS NULL OR EXISTS (SELECT 1 FROM trace_rows first JOIN shown_imports i ON i.key = first.import
        JOIN names ON names.key = first.coder WHERE first.key = t.retry_of))
    AND (origin != 'spoken' OR EXISTS (SELECT 1 FROM takes WHERE item = t.item AND coder = n.coder AND NOT review)
        AND NOT EXISTS (SELECT 1 FROM trace_rows o JOIN names ON names.key = o.coder
            WHERE o.item = t.item AND o.origin = 'spoken' AND names.coder = n.coder AND o.key < t.key));

CREATE VIEW traces AS SELECT * FROM kept_traces WHERE import IS NOT (SELECT key FROM imports WHERE pending);

CREATE VIEW kept_ratings AS
SELECT r.key, merged_by, trace, name AS rater, first, last, rating, blind, import
FROM rating_rows r CROSS JOIN names n ON n.key = r.rater WHERE NOT (SELECT undone FROM imports WHERE key = import);

CREATE VIEW ratings AS
SELECT * FROM kept_ratings
WHERE import IS NOT (SELECT key FROM imports WHERE pending) AND EXISTS (SELECT 1 FROM traces WHERE key = trace);

CREATE VIEW trace_marks AS
SELECT m.key, item, kind, trace, step, other_trace, other_step, note, name AS person
FROM trace_mark_rows m CROSS JOIN names n ON n.key = m.person
WHERE item NOT IN (SELECT item FROM removed_items)
    AND (trace IS NULL OR EXISTS (SELECT 1 FROM traces WHERE key = trace))
    AND (other_trace IS NULL OR EXISTS (SELECT 1 FROM traces WHERE key = other_trace));

-- The runs that are not undone and whose members are all still coders, with the members' names as they are today.
CREATE VIEW runs_today AS
SELECT key, purpose, basis, status, decided, started, ended, iif(purpose != 'labels', manifest,
    json_replace(manifest, '$.members', json((
        SELECT json_group_array(json_replace(member.value, '$.name', n.name)) FROM json_each(manifest, '$.members') member
        CROSS JOIN seats s ON (s.run, s.seat) = (runs.key, member.key) CROSS JOIN names n ON n.key = s.coder
    )))) AS manifest
FROM runs WHERE NOT EXISTS (SELECT 1 FROM batches WHERE run = runs.key AND hidden_by NOT NULL)
    AND NOT EXISTS (SELECT 1 FROM seats JOIN coder_rows c ON c.key = coder
        WHERE run = runs.key AND c.stands_for NOT IN (SELECT key FROM coders WHERE kind = 'model'));
