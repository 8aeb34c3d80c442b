-- A key is Unix microseconds shifted left by 10 bits, plus a node number.
-- Times are Unix microseconds, with 0 for none. Booleans are 0 or 1.
-- docs/architecture.md describes the tables.

CREATE TABLE state (
    key             INTEGER PRIMARY KEY CHECK (key = 1),
    config_version  INTEGER NOT NULL DEFAULT 0,
    paused          INTEGER NOT NULL DEFAULT 0,
    starts          INTEGER NOT NULL DEFAULT 0,
    max_event_bytes INTEGER NOT NULL DEFAULT 1048576,
    key_id          TEXT NOT NULL DEFAULT ''
) STRICT;
INSERT INTO state (key) VALUES (1);

CREATE TABLE workspaces (
    key         INTEGER PRIMARY KEY,
    id          TEXT NOT NULL,
    name        TEXT NOT NULL,
    owner_email TEXT NOT NULL,
    locale      TEXT NOT NULL,
    search_text TEXT NOT NULL,
    deleted_at  INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE UNIQUE INDEX workspaces_by_id ON workspaces (id) WHERE deleted_at = 0;
CREATE INDEX workspaces_deleted ON workspaces (key) WHERE deleted_at <> 0;

CREATE TABLE endpoints (
    key                  INTEGER PRIMARY KEY,
    workspace_key        INTEGER NOT NULL,
    id                   TEXT NOT NULL,
    url                  TEXT NOT NULL DEFAULT '',
    description          TEXT NOT NULL DEFAULT '',
    event_types          TEXT NOT NULL DEFAULT '',
    max_concurrency      INTEGER NOT NULL DEFAULT 0,
    rate_limit           INTEGER NOT NULL DEFAULT 0,
    ordered              INTEGER NOT NULL DEFAULT 0,
    standard_webhooks    INTEGER NOT NULL DEFAULT 0,
    disabled_reason      TEXT NOT NULL DEFAULT '',
    disabled_at          INTEGER NOT NULL DEFAULT 0,
    consecutive_failures INTEGER NOT NULL DEFAULT 0,
    epoch                INTEGER NOT NULL DEFAULT 0,
    settled_epoch        INTEGER NOT NULL DEFAULT 0,
    generation           INTEGER NOT NULL DEFAULT 0,
    last_position        INTEGER NOT NULL DEFAULT 0,
    next_slot_at         INTEGER NOT NULL DEFAULT 0,
    updated_at           INTEGER NOT NULL DEFAULT 0,
    deleted_at           INTEGER NOT NULL DEFAULT 0,
    key_id               TEXT NOT NULL DEFAULT '',
    credentials          BLOB NOT NULL DEFAULT x''
) STRICT;
CREATE UNIQUE INDEX endpoints_by_id ON endpoints (workspace_key, id, deleted_at);
CREATE INDEX endpoints_unsettled ON endpoints (key) WHERE settled_epoch < epoch;
CREATE INDEX endpoints_deleted ON endpoints (key) WHERE deleted_at <> 0;

CREATE TABLE events (
    key           INTEGER PRIMARY KEY,
    workspace_key INTEGER NOT NULL,
    size          INTEGER NOT NULL,
    id            TEXT NOT NULL,
    name          TEXT NOT NULL,
    ordering_key  TEXT NOT NULL,
    body          BLOB NOT NULL
) STRICT;
-- The id comes first because ours rise with time, so inserts touch one page.
-- Look-ups by id add the 0 too, which keeps them off events_by_workspace.
CREATE UNIQUE INDEX events_by_id ON events (id, (workspace_key + 0));
CREATE INDEX events_by_workspace ON events (workspace_key);

CREATE TABLE deliveries (
    key           INTEGER PRIMARY KEY,
    event_key     INTEGER NOT NULL,
    endpoint_key  INTEGER NOT NULL,
    position      INTEGER NOT NULL,
    updated_at    INTEGER NOT NULL,
    attempt_count INTEGER NOT NULL DEFAULT 0,
    status        INTEGER NOT NULL, -- 0 pending, 1 succeeded, 2 failed, 3 skipped
    missed        INTEGER NOT NULL  -- failed or skipped; a success then changes no index
) STRICT;
CREATE INDEX deliveries_by_event ON deliveries (event_key);
CREATE INDEX deliveries_by_endpoint ON deliveries (endpoint_key);
CREATE INDEX deliveries_missed ON deliveries (key) WHERE missed = 1;
CREATE INDEX deliveries_missed_by_endpoint ON deliveries (endpoint_key, missed) WHERE missed = 1;

CREATE TABLE attempts (
    delivery_key INTEGER NOT NULL,
    number       INTEGER NOT NULL,
    started_at   INTEGER NOT NULL,
    duration     INTEGER NOT NULL,
    status_code  INTEGER NOT NULL,
    reason       TEXT NOT NULL,
    detail       TEXT NOT NULL,
    excerpt      BLOB NOT NULL,
    PRIMARY KEY (delivery_key, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE queue (
    key          INTEGER PRIMARY KEY, -- the delivery's
    endpoint_key INTEGER NOT NULL,
    event_key    INTEGER NOT NULL,
    due_at       INTEGER NOT NULL, -- while leased: the lease's end, by the database's clock
    lease        INTEGER NOT NULL,
    epoch        INTEGER NOT NULL,
    position     INTEGER NOT NULL,
    size         INTEGER NOT NULL,
    attempts     INTEGER NOT NULL DEFAULT 0,
    stage        INTEGER NOT NULL, -- 0 retry, 1 fresh, 2 parked, 3 leased
    chain        TEXT NOT NULL     -- on an ordered endpoint: '#' and the ordering key
) STRICT;
CREATE INDEX queue_by_lane ON queue (stage, endpoint_key, due_at);
CREATE INDEX queue_by_chain ON queue (endpoint_key, chain, position) WHERE chain <> '';

CREATE TABLE recoveries (
    key           INTEGER PRIMARY KEY,
    endpoint_key  INTEGER NOT NULL,
    workspace_key INTEGER NOT NULL,
    since         INTEGER NOT NULL,
    until         INTEGER NOT NULL,
    next_event    INTEGER NOT NULL,
    last_event    INTEGER NOT NULL,
    queued        INTEGER NOT NULL DEFAULT 0,
    status        TEXT NOT NULL
) STRICT;
CREATE INDEX recoveries_by_endpoint ON recoveries (endpoint_key);
CREATE INDEX recoveries_running ON recoveries (key) WHERE status = 'running';

CREATE TABLE notices (
    key              INTEGER PRIMARY KEY,
    workspace_key    INTEGER NOT NULL,
    endpoint_id      TEXT NOT NULL,
    endpoint_host    TEXT NOT NULL,
    reason           TEXT NOT NULL,
    failures         INTEGER NOT NULL,
    last_reason      TEXT NOT NULL,
    last_status_code INTEGER NOT NULL,
    tries            INTEGER NOT NULL DEFAULT 0,
    due_at           INTEGER NOT NULL DEFAULT 0 -- by the database's clock
) STRICT;

CREATE TABLE outbox (
    key          INTEGER PRIMARY KEY,
    workspace_id TEXT NOT NULL,
    id           TEXT NOT NULL,
    name         TEXT NOT NULL,
    ordering_key TEXT NOT NULL,
    body         BLOB NOT NULL
) STRICT;

CREATE TABLE rejected_events (
    key          INTEGER PRIMARY KEY,
    workspace_id TEXT NOT NULL,
    id           TEXT NOT NULL,
    name         TEXT NOT NULL,
    ordering_key TEXT NOT NULL,
    code         TEXT NOT NULL,
    body         BLOB NOT NULL
) STRICT;

CREATE TABLE event_types (
    key         INTEGER PRIMARY KEY,
    name        TEXT NOT NULL UNIQUE,
    description TEXT NOT NULL,
    example     BLOB NOT NULL
) STRICT;

CREATE TABLE portal_links (
    token_hash    BLOB PRIMARY KEY,
    workspace_key INTEGER NOT NULL,
    read_only     INTEGER NOT NULL,
    expires_at    INTEGER NOT NULL
) STRICT;
CREATE INDEX portal_links_by_workspace ON portal_links (workspace_key);
CREATE INDEX portal_links_by_expiry ON portal_links (expires_at);

CREATE TABLE activity (
    hour          INTEGER NOT NULL,
    endpoint_key  INTEGER NOT NULL,
    workspace_key INTEGER NOT NULL,
    succeeded     INTEGER NOT NULL,
    failed        INTEGER NOT NULL,
    duration      INTEGER NOT NULL,
    PRIMARY KEY (hour, endpoint_key)
) STRICT, WITHOUT ROWID;
CREATE INDEX activity_by_workspace ON activity (workspace_key, hour);
