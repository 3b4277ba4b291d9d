-- All that an archive takes from a study, column by column. A table or column that is not named here stays out, and so
-- does the history with all that is undone or removed.
-- The `public_` functions are the methods of `Anonymiser`. Rulings are copied by `archive`, since their ids change.

INSERT INTO archive.imports (key, file, pending, items, columns, late, at)
    SELECT key, '', 0, items - left_out, public_columns(columns), late, 0 FROM shown_imports WHERE key > 0;

INSERT INTO archive.item_rows (key, id, import, row, metadata, text)
    SELECT key, public_id(key, id), import, 0, public_metadata(metadata), CASE
        WHEN asked('texts') THEN text
        WHEN asked('evidence') THEN public_text(text, (
            SELECT json_group_array(json(moved_evidence(evidence, earlier_text, text))) FROM judgements WHERE item = items.key))
        ELSE '' END
    FROM items;

INSERT INTO archive.sample (item, chance) SELECT item, chance FROM sample;

INSERT INTO archive.draw (basis, strata) SELECT basis, public_strata(strata) FROM draw;

INSERT INTO archive.coder_rows (key, stands_for, name, first_name, kind, origin)
    SELECT key, key, public_name(name), public_name(name), kind, origin FROM coders;

INSERT INTO archive.coder_rows (key, stands_for, name, first_name)
    SELECT key, key, public_name(name), public_name(name) FROM coder_rows
    WHERE key NOT IN (SELECT key FROM archive.coder_rows) AND key IN (
        SELECT n.coder FROM exposure_rows JOIN names n ON n.key = person WHERE opened
        UNION SELECT coder FROM takes WHERE asked('transcripts'))
    ON CONFLICT DO NOTHING;

-- A wording that nothing was labelled by may be a slip, such as a column of texts that was taken for categories.
INSERT INTO archive.definitions (key, variable, id, hash, at, recency, kind)
    SELECT key, variable, id, hash, iif(asked('transcripts'), at, 0), recency, kind FROM definitions WHERE key IN (
        SELECT definition FROM uses UNION SELECT definition FROM rulings
        UNION SELECT definition FROM codebook_definitions WHERE version IN (SELECT version FROM files)
        UNION SELECT made FROM carryovers UNION SELECT now FROM carryovers);

INSERT INTO archive.variables (key, first_id)
    SELECT key, first_id FROM variables WHERE key IN (SELECT variable FROM archive.definitions);

INSERT INTO archive.category_values (definition, position, value, category)
    SELECT definition, position, value, category FROM category_values WHERE definition IN (SELECT key FROM archive.definitions);

INSERT INTO archive.categories (key, variable)
    SELECT key, variable FROM categories WHERE key IN (SELECT category FROM archive.category_values);

INSERT INTO archive.carryover_rows (key, made, now, holds, renames)
    SELECT key, made, now, holds, public_renames(made, renames) FROM carryovers;

INSERT INTO archive.runs (key, purpose, basis, manifest, status, decided, started, ended)
    SELECT key, purpose, basis, public_manifest(manifest), status, decided, started, ended FROM runs_today
    WHERE purpose != 'traces';

INSERT INTO archive.seats (run, seat, coder)
    SELECT run, seat, stands_for FROM seats JOIN coder_rows ON key = coder
    WHERE run IN (SELECT key FROM archive.runs) AND stands_for IN (SELECT key FROM archive.coder_rows);

INSERT INTO archive.batches (key, run, corpus, finished, adopted)
    SELECT key, run, corpus, finished, adopted FROM shown_batches
    WHERE key > 0 AND (run IS NULL OR run IN (SELECT key FROM archive.runs));

-- The rows of merged coders get keys below all others, since those of the coder whom they were merged into stand.
INSERT INTO archive.judgement_rows (key, item, definition, coder, blind, basis, value, evidence, failure, probabilities,
        answer, import, row, batch, at, take)
    SELECT iif(merged_by, key + ((merged_by - (1 << 24)) << 36), key), item, definition, coder, blind, basis,
        public_value(definition, value),
        public_evidence(iif(earlier_text IS NULL, evidence,
            moved_evidence(evidence, earlier_text, (SELECT text FROM item_rows WHERE key = item)))),
        public_failure(failure), probabilities, iif(asked('answers'), answer, NULL), import, 0, batch, public_time(at),
        iif(asked('transcripts'), take, NULL)
    FROM judgements WHERE item IN (SELECT key FROM archive.item_rows);

INSERT INTO archive.use_rows (definition, coder, import, batch) SELECT DISTINCT definition, coder, 0, 0 FROM uses;

INSERT INTO archive.exposure_rows (person, item, opened, at)
    SELECT a.key, item, opened, public_time(at) FROM exposure_rows JOIN names n ON n.key = person
    JOIN archive.coder_rows a ON a.name = public_name(n.name)
    WHERE opened AND item IN (SELECT key FROM archive.item_rows) ON CONFLICT DO NOTHING;

INSERT INTO archive.revealed_votes (variable, coder, item)
    SELECT DISTINCT variable, a.key, item FROM revealed_votes v JOIN names n ON n.key = v.coder
    JOIN archive.coder_rows a ON a.key = n.coder
    WHERE variable IN (SELECT key FROM archive.variables) AND item IN (SELECT key FROM archive.item_rows);

INSERT INTO archive.decision_rows (basis, variable, item, batch, definition, has_others, value, stage, flipped,
        failed_votes, confidence, request)
    SELECT basis, variable, item, batch, definition, has_others, public_value(definition, value), stage, flipped,
        failed_votes, confidence, iif(request IS NULL, NULL, '')
    FROM decision_rows WHERE batch IN (SELECT key FROM archive.batches) AND item IN (SELECT key FROM archive.item_rows);

INSERT INTO archive.corpus_runs (basis, variable, batch, definition, pipeline)
    SELECT basis, variable, batch, definition,
        json_replace(pipeline, '$.schooling.model', public_model(coalesce(pipeline ->> '$.schooling.model', '')))
    FROM corpus_runs WHERE batch IN (SELECT key FROM archive.batches);

-- The report counts tokens and time, and tells a vote from a deliberation by its number of turns. The words of an answer
-- are left out if its item has been removed.
INSERT INTO archive.answers (key, request, usable, run, coder, input_tokens, output_tokens, seconds, briefing, turns,
        schema, reply, thinking, tokens)
    SELECT key, '', usable, (SELECT key FROM archive.runs WHERE key = run),
        (SELECT key FROM archive.coder_rows WHERE key = coder), input_tokens, output_tokens, seconds, briefing,
        iif(is_shown AND asked('texts'), turns,
            (SELECT json_group_array(json_object('role', value ->> 'role', 'content', '')) FROM json_each(turns))),
        '{}', iif(is_shown, reply, ''), iif(is_shown, thinking, ''), '[]'
    FROM (SELECT *, asked('answers') AND (item IS NULL OR item IN (SELECT key FROM archive.item_rows)) AS is_shown FROM answers)
    WHERE run IS NULL OR run IN (SELECT key FROM archive.runs);

-- These are made from the codebook alone.
INSERT INTO archive.briefings (hash, messages)
    SELECT hash, messages FROM briefings WHERE hash IN (SELECT briefing FROM archive.answers);

INSERT INTO archive.take_rows (key, person, item, began, millis, source, review, choices)
    SELECT key, coder, item, began, millis, iif(source IS NULL, NULL, ''), review, choices
    FROM takes WHERE asked('transcripts') AND millis NOT NULL AND item IN (SELECT key FROM archive.item_rows);

INSERT INTO archive.utterances (key, take, start, end, words, model, corrected)
    SELECT key, take, start, end, words, public_model(model), corrected
    FROM utterances WHERE take IN (SELECT key FROM archive.take_rows);
