-- `records` is the ledger. Every other table is a cache of it, or says how far a transcript has been read.

CREATE TABLE conversations (
    key      INTEGER PRIMARY KEY,
    id       TEXT NOT NULL UNIQUE,
    -- Rises with every update, so that a writer can tell that it worked from stale state.
    revision INTEGER NOT NULL,
    reader   INTEGER NOT NULL,
    last_at  INTEGER NOT NULL,
    folder   TEXT,
    about    TEXT NOT NULL
) STRICT;

CREATE INDEX conversations_by_folder ON conversations (folder, last_at);

CREATE TABLE records (
    seq          INTEGER PRIMARY KEY,
    conversation INTEGER NOT NULL,
    kind         TEXT NOT NULL,
    recorded_at  INTEGER NOT NULL,
    body         TEXT NOT NULL
) STRICT;

CREATE INDEX records_by_kind ON records (kind, conversation);

CREATE TRIGGER records_are_never_changed BEFORE UPDATE ON records
BEGIN SELECT RAISE(ABORT, 'records only grow'); END;

CREATE TRIGGER records_are_never_removed BEFORE DELETE ON records
BEGIN SELECT RAISE(ABORT, 'records only grow'); END;

CREATE TABLE checkpoints (
    conversation INTEGER PRIMARY KEY,
    body         TEXT NOT NULL
) STRICT;

-- A hash of each confirmed turn's id.
CREATE TABLE turn_ids (
    conversation INTEGER NOT NULL,
    hash         INTEGER NOT NULL,
    PRIMARY KEY (conversation, hash)
) STRICT, WITHOUT ROWID;

-- A resumed or forked conversation holds its own copy of the items that it inherited.
CREATE TABLE items (
    conversation  INTEGER NOT NULL,
    id            TEXT NOT NULL,
    worth_raising INTEGER NOT NULL,
    body          TEXT NOT NULL,
    UNIQUE (id, conversation)
) STRICT;

CREATE INDEX items_by_conversation ON items (conversation, worth_raising);
CREATE INDEX items_worth_raising ON items (id) WHERE worth_raising;

CREATE TABLE standings (
    conversation INTEGER NOT NULL,
    id           TEXT NOT NULL,
    body         TEXT NOT NULL,
    UNIQUE (id, conversation)
) STRICT;

CREATE INDEX standings_by_conversation ON standings (conversation);

CREATE TABLE sources (
    path   TEXT PRIMARY KEY,
    -- Changes whenever the file does. NULL until the file has been read to its end.
    stamp  TEXT,
    cursor TEXT
) STRICT;

CREATE TABLE skipped_lines (
    path   TEXT NOT NULL,
    line   INTEGER NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (path, line)
) STRICT, WITHOUT ROWID;
