-- A workspace's data key is wrapped by the encryption key that key_id names. Both are empty while the upgrade is
-- unfinished, and once the workspace is deleted.
ALTER TABLE workspaces ADD COLUMN key_id TEXT NOT NULL DEFAULT '';
ALTER TABLE workspaces ADD COLUMN data_key BLOB NOT NULL DEFAULT x'';

-- The body, tags, headers and filter errors of a row with a digest are sealed, unless they are empty.
ALTER TABLE events ADD COLUMN digest BLOB NOT NULL DEFAULT x'';
ALTER TABLE broadcasts ADD COLUMN digest BLOB NOT NULL DEFAULT x'';
ALTER TABLE rejected_events ADD COLUMN digest BLOB NOT NULL DEFAULT x'';
-- Whose key sealed it, or 0 for the installation's.
ALTER TABLE rejected_events ADD COLUMN workspace_key INTEGER NOT NULL DEFAULT 0;
ALTER TABLE rejected_events ADD COLUMN size INTEGER NOT NULL DEFAULT 0;

-- This speaks of the body.
ALTER TABLE shaped_bodies ADD COLUMN sealed INTEGER NOT NULL DEFAULT 0;

-- The sealing of earlier history goes through the events by key, from reached to up_to.
CREATE TABLE sealing (
    key     INTEGER PRIMARY KEY CHECK (key = 1),
    stage   TEXT NOT NULL DEFAULT 'waiting',
    reached INTEGER NOT NULL DEFAULT 0,
    up_to   INTEGER NOT NULL DEFAULT 0,
    done    INTEGER NOT NULL DEFAULT 0,
    total   INTEGER NOT NULL DEFAULT 0
) STRICT;
INSERT INTO sealing (key) VALUES (1);
