-- A workspace's data key is wrapped by the encryption key that key_id names. Both are empty while the upgrade is
-- unfinished, and once the workspace is deleted.
ALTER TABLE zapyflow.workspaces ADD COLUMN key_id text NOT NULL DEFAULT '';
ALTER TABLE zapyflow.workspaces ADD COLUMN data_key bytea NOT NULL DEFAULT '';

-- The body, tags, headers and filter errors of a row with a digest are sealed, unless they are empty.
ALTER TABLE zapyflow.events ADD COLUMN digest bytea NOT NULL DEFAULT '';
ALTER TABLE zapyflow.broadcasts ADD COLUMN digest bytea NOT NULL DEFAULT '';
ALTER TABLE zapyflow.rejected_events ADD COLUMN digest bytea NOT NULL DEFAULT '';
-- Whose key sealed it, or 0 for the installation's.
ALTER TABLE zapyflow.rejected_events ADD COLUMN workspace_key bigint NOT NULL DEFAULT 0;
ALTER TABLE zapyflow.rejected_events ADD COLUMN size bigint NOT NULL DEFAULT 0;

-- This speaks of the body.
ALTER TABLE zapyflow.shaped_bodies ADD COLUMN sealed smallint NOT NULL DEFAULT 0;

-- The sealing of earlier history goes through the events by key, from reached to up_to.
CREATE TABLE zapyflow.sealing (
    key     bigint PRIMARY KEY CHECK (key = 1),
    stage   text NOT NULL DEFAULT 'waiting',
    reached bigint NOT NULL DEFAULT 0,
    up_to   bigint NOT NULL DEFAULT 0,
    done    bigint NOT NULL DEFAULT 0,
    total   bigint NOT NULL DEFAULT 0
);
INSERT INTO zapyflow.sealing (key) VALUES (1);
