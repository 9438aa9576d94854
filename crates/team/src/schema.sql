CREATE SCHEMA IF NOT EXISTS owed;

CREATE TABLE owed.version AS SELECT 1 AS version;

-- A store remembers the newest mark that it has seen. If that is gone, the database was replaced or restored.
CREATE TABLE owed.pushes (
    number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    mark   text NOT NULL UNIQUE DEFAULT gen_random_uuid()::text
);

CREATE TABLE owed.lines (
    position     bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    push         bigint NOT NULL,
    id           text NOT NULL UNIQUE,
    conversation text NOT NULL,
    project      text,
    -- A tombstone's id is its conversation's.
    is_tombstone boolean GENERATED ALWAYS AS (id = conversation) STORED,
    body         text NOT NULL
);

CREATE INDEX ON owed.lines (conversation);

CREATE TABLE owed.claims (
    reminder text PRIMARY KEY,
    claimant text NOT NULL
);

-- Positions are drawn under a lock that lasts until the commit, so no line can appear behind a reader's cursor, and none
-- can slip past a tombstone. It is one statement, so a client that hangs never holds the lock. Readers do not wait.
CREATE FUNCTION owed.push(ids text[], conversations text[], projects text[], bodies text[], OUT pushed bigint, OUT added bigint)
LANGUAGE plpgsql AS $$
BEGIN
    LOCK TABLE owed.pushes IN SHARE ROW EXCLUSIVE MODE;
    INSERT INTO owed.pushes DEFAULT VALUES RETURNING number INTO pushed;
    INSERT INTO owed.lines (push, id, conversation, project, body)
    SELECT pushed, sent.id, sent.conversation, sent.project, sent.body
    FROM unnest(ids, conversations, projects, bodies) WITH ORDINALITY AS sent (id, conversation, project, body, place)
    WHERE NOT EXISTS (SELECT FROM owed.lines tombstone WHERE tombstone.id = sent.conversation)
    ORDER BY sent.place
    ON CONFLICT (id) DO NOTHING;
    GET DIAGNOSTICS added = ROW_COUNT;
    DELETE FROM owed.lines WHERE conversation = ANY (ids) AND NOT is_tombstone;
END $$;
