-- A recovery across workspaces goes through the endpoints by key, and starts a row of recoveries for each.
-- Lists are joined by spaces. queued and advanced are those of the rows that have ended and left it.
CREATE TABLE bulk_recoveries (
    key            INTEGER PRIMARY KEY,
    since          INTEGER NOT NULL,
    until          INTEGER NOT NULL,
    reasons        TEXT NOT NULL,
    enable         INTEGER NOT NULL,
    workspace_ids  TEXT NOT NULL,
    workspace_keys TEXT NOT NULL,
    endpoint_keys  TEXT NOT NULL,
    status         TEXT NOT NULL,
    total          INTEGER NOT NULL,
    last_endpoint  INTEGER NOT NULL DEFAULT 0,
    examined       INTEGER NOT NULL DEFAULT 0,
    endpoints      INTEGER NOT NULL DEFAULT 0,
    enabled        INTEGER NOT NULL DEFAULT 0,
    refused        INTEGER NOT NULL DEFAULT 0,
    queued         INTEGER NOT NULL DEFAULT 0,
    advanced       INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX bulk_recoveries_running ON bulk_recoveries (key) WHERE status = 'running';

ALTER TABLE recoveries ADD COLUMN advanced INTEGER NOT NULL DEFAULT 0;
ALTER TABLE recoveries ADD COLUMN reasons TEXT NOT NULL DEFAULT '';
ALTER TABLE recoveries ADD COLUMN bulk_key INTEGER NOT NULL DEFAULT 0;
CREATE INDEX recoveries_by_bulk ON recoveries (bulk_key) WHERE bulk_key <> 0;

-- This speaks of the excerpt, in which the detail of a redirect or a transform_error is sealed too.
ALTER TABLE attempts ADD COLUMN sealed INTEGER NOT NULL DEFAULT 0;

-- An attempt names its URL by a hash, which is 0 if none was kept. The text is the endpoint's, or one of these.
ALTER TABLE attempts ADD COLUMN url_hash INTEGER NOT NULL DEFAULT 0;
CREATE TABLE former_urls (
    endpoint_key INTEGER NOT NULL,
    url_hash     INTEGER NOT NULL,
    url          TEXT NOT NULL,
    PRIMARY KEY (endpoint_key, url_hash)
) STRICT;
