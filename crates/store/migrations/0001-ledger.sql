-- `records` and `tombstones` are the ledger. The other tables are caches, or say what has been read, and from where.

CREATE TABLE notes (
    name TEXT PRIMARY KEY,
    body TEXT NOT NULL
) STRICT, WITHOUT ROWID;

INSERT INTO notes VALUES ('id', json_quote(lower(hex(randomblob(8)))));

-- The other stores that records have come from.
CREATE TABLE stores (
    id      INTEGER PRIMARY KEY,
    machine TEXT NOT NULL,
    person  TEXT NOT NULL,
    -- Of the record that brought these names.
    tick    INTEGER NOT NULL
) STRICT;

CREATE TABLE conversations (
    key       INTEGER PRIMARY KEY,
    id        TEXT NOT NULL UNIQUE,
    -- Rises with every update, so that a writer can tell that it worked from stale state.
    revision  INTEGER NOT NULL DEFAULT 0,
    -- The highest among its records.
    tick      INTEGER NOT NULL DEFAULT 0,
    reader    INTEGER NOT NULL DEFAULT 0,
    last_at   INTEGER NOT NULL DEFAULT 0,
    folder    TEXT,
    about     TEXT NOT NULL,
    elsewhere TEXT NOT NULL DEFAULT 'null'
) STRICT;

CREATE INDEX conversations_by_folder ON conversations (folder, last_at);
CREATE INDEX conversations_elsewhere ON conversations (id) WHERE elsewhere <> 'null';

CREATE TABLE records (
    -- The order of arrival here. Never used twice, since a push goes on from it.
    seq          INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation INTEGER NOT NULL,
    kind         TEXT NOT NULL,
    -- The order in every store: the time, raised above all that the writer knew of the conversation.
    tick         INTEGER NOT NULL,
    -- The store that wrote it.
    store        INTEGER NOT NULL,
    -- 0 written here, 1 imported, 2 pulled.
    route        INTEGER NOT NULL DEFAULT 0,
    recorded_at  INTEGER NOT NULL,
    -- JSON: text, or a Zstandard frame where it is long.
    body         ANY NOT NULL
) STRICT;

CREATE UNIQUE INDEX records_by_kind ON records (kind, conversation, tick, store);

CREATE TABLE tombstones (
    seq          INTEGER PRIMARY KEY,
    conversation TEXT NOT NULL UNIQUE
) STRICT;

CREATE TRIGGER records_are_never_changed BEFORE UPDATE ON records
BEGIN SELECT RAISE(ABORT, 'records only grow'); END;

CREATE TRIGGER records_are_never_removed BEFORE DELETE ON records
WHEN NOT EXISTS (SELECT 1 FROM tombstones t JOIN conversations c ON c.id = t.conversation WHERE c.key = OLD.conversation)
BEGIN SELECT RAISE(ABORT, 'records only grow'); END;

CREATE TABLE checkpoints (
    conversation INTEGER NOT NULL,
    part         TEXT NOT NULL,
    body         ANY NOT NULL,
    PRIMARY KEY (conversation, part)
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
    -- NULL if it is in a bundle.
    body          TEXT,
    bundle         INTEGER,
    line          INTEGER,
    UNIQUE (id, conversation)
) STRICT;

CREATE INDEX items_by_conversation ON items (conversation, worth_raising);
CREATE INDEX items_worth_raising ON items (id) WHERE worth_raising = 1;

-- Settled items, one on each line, packed together.
CREATE TABLE bundles (
    key          INTEGER PRIMARY KEY,
    conversation INTEGER NOT NULL,
    body         ANY NOT NULL
) STRICT;

CREATE INDEX bundles_by_conversation ON bundles (conversation);

CREATE TABLE standings (
    conversation INTEGER NOT NULL,
    id           TEXT NOT NULL,
    -- Higher for a rule, and then for a later one. NULL unless it is in force.
    rank         INTEGER,
    body         TEXT NOT NULL,
    UNIQUE (id, conversation)
) STRICT;

CREATE INDEX standings_by_conversation ON standings (conversation, rank);

CREATE TABLE sources (
    path   TEXT PRIMARY KEY,
    -- Changes whenever the file does. NULL until the file has been read to its end.
    stamp  TEXT,
    cursor TEXT
) STRICT;

-- A sync that finds nothing new reads only this.
CREATE INDEX sources_by_stamp ON sources (path, stamp);

CREATE TABLE skipped_lines (
    path   TEXT NOT NULL,
    line   INTEGER NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (path, line)
) STRICT, WITHOUT ROWID;

-- The files that each conversation was read from.
CREATE TABLE conversation_sources (
    conversation INTEGER NOT NULL,
    path         TEXT NOT NULL,
    PRIMARY KEY (conversation, path)
) STRICT, WITHOUT ROWID;
