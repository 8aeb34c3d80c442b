-- A recovery across workspaces goes through the endpoints by key, and starts a row of recoveries for each.
-- Lists are joined by spaces. queued and advanced are those of the rows that have ended and left it.
CREATE TABLE zapyflow.bulk_recoveries (
    key            bigint PRIMARY KEY,
    since          bigint NOT NULL,
    until          bigint NOT NULL,
    reasons        text NOT NULL,
    enable         bigint NOT NULL,
    workspace_ids  text NOT NULL,
    workspace_keys text NOT NULL,
    endpoint_keys  text NOT NULL,
    status         text NOT NULL,
    total          bigint NOT NULL,
    last_endpoint  bigint NOT NULL DEFAULT 0,
    examined       bigint NOT NULL DEFAULT 0,
    endpoints      bigint NOT NULL DEFAULT 0,
    enabled        bigint NOT NULL DEFAULT 0,
    refused        bigint NOT NULL DEFAULT 0,
    queued         bigint NOT NULL DEFAULT 0,
    advanced       bigint NOT NULL DEFAULT 0
);
CREATE INDEX bulk_recoveries_running ON zapyflow.bulk_recoveries (key) WHERE status = 'running';

ALTER TABLE zapyflow.recoveries
    ADD COLUMN advanced bigint NOT NULL DEFAULT 0,
    ADD COLUMN reasons text NOT NULL DEFAULT '',
    ADD COLUMN bulk_key bigint NOT NULL DEFAULT 0;
CREATE INDEX recoveries_by_bulk ON zapyflow.recoveries (bulk_key) WHERE bulk_key <> 0;

-- This speaks of the excerpt, in which the detail of a redirect or a transform_error is sealed too.
-- It fits where the row would have padding.
ALTER TABLE zapyflow.attempts ADD COLUMN sealed smallint NOT NULL DEFAULT 0;

-- An attempt names its URL by a hash, which is 0 if none was kept. The text is the endpoint's, or one of these.
ALTER TABLE zapyflow.attempts ADD COLUMN url_hash bigint NOT NULL DEFAULT 0;
CREATE TABLE zapyflow.former_urls (
    endpoint_key bigint NOT NULL,
    url_hash     bigint NOT NULL,
    url          text NOT NULL,
    PRIMARY KEY (endpoint_key, url_hash)
);
