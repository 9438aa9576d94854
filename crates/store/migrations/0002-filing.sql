-- Keeps the usual questions from reading every conversation. It adds only caches and indexes.

CREATE INDEX conversations_by_time ON conversations (last_at);
CREATE INDEX conversations_by_reader ON conversations (reader);
CREATE INDEX conversations_by_parent ON conversations (about ->> 'parent') WHERE instr(about, '"parent":"');
CREATE INDEX standings_of_rules ON standings (id) WHERE (rank < 0 OR rank >= 4294967296);

-- A conversation is filed once nothing about it can change unless it is written to. These are the others.
CREATE TABLE unfiled (
    conversation INTEGER PRIMARY KEY,
    -- Changes with every write, so that nobody files what they saw before it.
    stamp        INTEGER NOT NULL
) STRICT;

INSERT INTO unfiled SELECT key, random() FROM conversations;

-- The listed items of the filed conversations, in the list's order.
CREATE TABLE filed_items (
    on_person    INTEGER NOT NULL,
    gravity      INTEGER NOT NULL,
    said         INTEGER NOT NULL,
    rank         INTEGER NOT NULL,
    id           TEXT NOT NULL,
    conversation INTEGER NOT NULL,
    -- The conversation's folder and repository, as JSON.
    place        TEXT NOT NULL,
    PRIMARY KEY (on_person, gravity, said DESC, rank DESC, id DESC)
) STRICT, WITHOUT ROWID;

CREATE INDEX filed_items_by_conversation ON filed_items (conversation);

-- How many of those each place has.
CREATE TABLE filed_counts (
    place     TEXT NOT NULL,
    on_person INTEGER NOT NULL,
    count     INTEGER NOT NULL,
    PRIMARY KEY (place, on_person)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER a_filed_item_counts AFTER INSERT ON filed_items
BEGIN
    INSERT INTO filed_counts VALUES (NEW.place, NEW.on_person, 1) ON CONFLICT DO UPDATE SET count = count + 1;
END;

CREATE TRIGGER an_unfiled_item_does_not AFTER DELETE ON filed_items
BEGIN
    UPDATE filed_counts SET count = count - 1 WHERE place = OLD.place AND on_person = OLD.on_person;
    DELETE FROM filed_counts WHERE place = OLD.place AND count = 0;
END;

CREATE TRIGGER unfiling_drops_items AFTER INSERT ON unfiled
BEGIN DELETE FROM filed_items WHERE conversation = NEW.conversation; END;

CREATE TRIGGER an_update_unfiles AFTER UPDATE OF revision ON conversations
BEGIN INSERT OR REPLACE INTO unfiled VALUES (NEW.key, random()); END;

-- A resumed conversation may settle an item that a filed one lists.
CREATE TRIGGER a_copy_unfiles AFTER INSERT ON items
WHEN EXISTS (SELECT 1 FROM items WHERE id = NEW.id AND worth_raising = 1 AND conversation <> NEW.conversation)
BEGIN
    INSERT OR REPLACE INTO unfiled SELECT conversation, random() FROM items WHERE id = NEW.id AND worth_raising = 1;
END;

CREATE TRIGGER filing_goes_with_its_conversation AFTER DELETE ON conversations
BEGIN
    DELETE FROM unfiled WHERE conversation = OLD.key;
    DELETE FROM filed_items WHERE conversation = OLD.key;
END;
