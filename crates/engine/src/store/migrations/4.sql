-- One row: what packs know this study by, and for a study that was opened from a pack, whose it is.
CREATE TABLE identity (
    id    TEXT NOT NULL,
    coder TEXT
) STRICT;
INSERT INTO identity (id) VALUES (lower(hex(randomblob(16))));

-- A browser that has asked to come in. Its secret is not kept, since studies get passed around.
CREATE TABLE visitors (
    key         INTEGER PRIMARY KEY AUTOINCREMENT,
    secret_hash TEXT NOT NULL UNIQUE,
    name        TEXT NOT NULL
) STRICT;

-- Append-only. A room is known by the key of the event that opened it.
CREATE TABLE room_events (
    key     INTEGER PRIMARY KEY,
    room    INTEGER NOT NULL,
    actor   TEXT NOT NULL,
    -- The client's name for the request, by which a repeat is known.
    request TEXT,
    event   TEXT NOT NULL
) STRICT;
CREATE UNIQUE INDEX room_requests ON room_events (actor, request) WHERE request IS NOT NULL;

CREATE TABLE assignments (
    coder  TEXT NOT NULL COLLATE NOCASE,
    item   INTEGER NOT NULL,
    -- Whether it has gone out in a pack, after which it stays with this coder.
    packed INTEGER NOT NULL,
    PRIMARY KEY (coder, item)
) STRICT, WITHOUT ROWID;

-- For a take that came in a pack, when the latest such pack was made.
ALTER TABLE takes ADD COLUMN packed INTEGER;
