-- A key is Unix microseconds shifted left by 10 bits, plus a node number.
-- Times are Unix microseconds, with 0 for none. Booleans are 0 or 1.
-- docs/architecture.md describes the tables.

CREATE TABLE zapyflow.state (
    key             bigint PRIMARY KEY CHECK (key = 1),
    config_version  bigint NOT NULL DEFAULT 0,
    paused          bigint NOT NULL DEFAULT 0,
    starts          bigint NOT NULL DEFAULT 0,
    max_event_bytes bigint NOT NULL DEFAULT 1048576,
    key_id          text NOT NULL DEFAULT ''
);
INSERT INTO zapyflow.state (key) VALUES (1);

CREATE TABLE zapyflow.workspaces (
    key         bigint PRIMARY KEY,
    id          text COLLATE "C" NOT NULL,
    name        text NOT NULL,
    owner_email text NOT NULL,
    locale      text NOT NULL,
    search_text text NOT NULL,
    deleted_at  bigint NOT NULL DEFAULT 0
);
CREATE UNIQUE INDEX workspaces_by_id ON zapyflow.workspaces (id) WHERE deleted_at = 0;
CREATE INDEX workspaces_deleted ON zapyflow.workspaces (key) WHERE deleted_at <> 0;

CREATE TABLE zapyflow.endpoints (
    key                  bigint PRIMARY KEY,
    workspace_key        bigint NOT NULL,
    id                   text COLLATE "C" NOT NULL,
    url                  text NOT NULL DEFAULT '',
    description          text NOT NULL DEFAULT '',
    event_types          text NOT NULL DEFAULT '',
    max_concurrency      bigint NOT NULL DEFAULT 0,
    rate_limit           bigint NOT NULL DEFAULT 0,
    ordered              bigint NOT NULL DEFAULT 0,
    standard_webhooks    bigint NOT NULL DEFAULT 0,
    disabled_reason      text NOT NULL DEFAULT '',
    disabled_at          bigint NOT NULL DEFAULT 0,
    consecutive_failures bigint NOT NULL DEFAULT 0,
    epoch                bigint NOT NULL DEFAULT 0,
    settled_epoch        bigint NOT NULL DEFAULT 0,
    generation           bigint NOT NULL DEFAULT 0,
    last_position        bigint NOT NULL DEFAULT 0,
    next_slot_at         bigint NOT NULL DEFAULT 0,
    updated_at           bigint NOT NULL DEFAULT 0,
    deleted_at           bigint NOT NULL DEFAULT 0,
    key_id               text NOT NULL DEFAULT '',
    credentials          bytea NOT NULL DEFAULT ''
);
CREATE UNIQUE INDEX endpoints_by_id ON zapyflow.endpoints (workspace_key, id, deleted_at);
CREATE INDEX endpoints_unsettled ON zapyflow.endpoints (key) WHERE settled_epoch < epoch;
CREATE INDEX endpoints_deleted ON zapyflow.endpoints (key) WHERE deleted_at <> 0;

CREATE TABLE zapyflow.events (
    key           bigint PRIMARY KEY,
    workspace_key bigint NOT NULL,
    size          bigint NOT NULL,
    id            text COLLATE "C" NOT NULL,
    name          text NOT NULL,
    ordering_key  text NOT NULL,
    body          bytea NOT NULL
);
-- The id comes first because ours rise with time, so inserts touch one page.
-- Look-ups by id add the 0 too, which keeps them off events_by_workspace.
CREATE UNIQUE INDEX events_by_id ON zapyflow.events (id, (workspace_key + 0));
CREATE INDEX events_by_workspace ON zapyflow.events (workspace_key, key);
-- If statistics showed one workspace owning most rows, a small one's page would be sought by walking the primary key.
ALTER TABLE zapyflow.events ALTER workspace_key SET (n_distinct = 1000);

CREATE TABLE zapyflow.deliveries (
    key           bigint PRIMARY KEY,
    event_key     bigint NOT NULL,
    endpoint_key  bigint NOT NULL,
    position      bigint NOT NULL,
    updated_at    bigint NOT NULL,
    attempt_count integer NOT NULL DEFAULT 0,
    status        smallint NOT NULL, -- 0 pending, 1 succeeded, 2 failed, 3 skipped
    missed        smallint NOT NULL  -- failed or skipped; a success then changes no index
) WITH (fillfactor = 60); -- room to record the result on the same page
CREATE INDEX deliveries_by_event ON zapyflow.deliveries (event_key);
CREATE INDEX deliveries_by_endpoint ON zapyflow.deliveries (endpoint_key, key);
CREATE INDEX deliveries_missed ON zapyflow.deliveries (key) WHERE missed = 1;
CREATE INDEX deliveries_missed_by_endpoint ON zapyflow.deliveries (endpoint_key, key) WHERE missed = 1;
ALTER TABLE zapyflow.deliveries ALTER endpoint_key SET (n_distinct = 1000); -- as for events

CREATE TABLE zapyflow.attempts (
    delivery_key bigint NOT NULL,
    started_at   bigint NOT NULL,
    duration     bigint NOT NULL,
    number       integer NOT NULL,
    status_code  integer NOT NULL,
    reason       text NOT NULL,
    detail       text NOT NULL,
    excerpt      bytea NOT NULL,
    PRIMARY KEY (delivery_key, number)
);

CREATE TABLE zapyflow.queue (
    key          bigint PRIMARY KEY, -- the delivery's
    endpoint_key bigint NOT NULL,
    event_key    bigint NOT NULL,
    due_at       bigint NOT NULL, -- while leased: the lease's end, by the database's clock
    lease        bigint NOT NULL,
    epoch        bigint NOT NULL,
    position     bigint NOT NULL,
    size         bigint NOT NULL,
    attempts     bigint NOT NULL DEFAULT 0,
    stage        bigint NOT NULL, -- 0 retry, 1 fresh, 2 parked, 3 leased
    chain        text COLLATE "C" NOT NULL     -- on an ordered endpoint: '#' and the ordering key
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000, autovacuum_vacuum_cost_delay = 0, vacuum_truncate = off);
CREATE INDEX queue_by_lane ON zapyflow.queue (stage, endpoint_key, due_at);
CREATE INDEX queue_by_chain ON zapyflow.queue (endpoint_key, chain, position, key) WHERE chain <> '';

CREATE TABLE zapyflow.recoveries (
    key           bigint PRIMARY KEY,
    endpoint_key  bigint NOT NULL,
    workspace_key bigint NOT NULL,
    since         bigint NOT NULL,
    until         bigint NOT NULL,
    next_event    bigint NOT NULL,
    last_event    bigint NOT NULL,
    queued        bigint NOT NULL DEFAULT 0,
    status        text NOT NULL
);
CREATE INDEX recoveries_by_endpoint ON zapyflow.recoveries (endpoint_key, key);
CREATE INDEX recoveries_running ON zapyflow.recoveries (key) WHERE status = 'running';

CREATE TABLE zapyflow.notices (
    key              bigint PRIMARY KEY,
    workspace_key    bigint NOT NULL,
    endpoint_id      text NOT NULL,
    endpoint_host    text NOT NULL,
    reason           text NOT NULL,
    failures         bigint NOT NULL,
    last_reason      text NOT NULL,
    last_status_code bigint NOT NULL,
    tries            bigint NOT NULL DEFAULT 0,
    due_at           bigint NOT NULL DEFAULT 0 -- by the database's clock
);

CREATE TABLE zapyflow.outbox (
    key          bigint GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY,
    workspace_id text NOT NULL,
    id           text COLLATE "C" NOT NULL,
    name         text NOT NULL,
    ordering_key text NOT NULL,
    body         bytea NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000, autovacuum_vacuum_cost_delay = 0, vacuum_truncate = off);

CREATE TABLE zapyflow.rejected_events (
    key          bigint PRIMARY KEY,
    workspace_id text NOT NULL,
    id           text COLLATE "C" NOT NULL,
    name         text NOT NULL,
    ordering_key text NOT NULL,
    code         text NOT NULL,
    body         bytea NOT NULL
);

CREATE TABLE zapyflow.event_types (
    key         bigint PRIMARY KEY,
    name        text NOT NULL UNIQUE,
    description text NOT NULL,
    example     bytea NOT NULL
);

CREATE TABLE zapyflow.portal_links (
    token_hash    bytea PRIMARY KEY,
    workspace_key bigint NOT NULL,
    read_only     bigint NOT NULL,
    expires_at    bigint NOT NULL
);
CREATE INDEX portal_links_by_workspace ON zapyflow.portal_links (workspace_key);
CREATE INDEX portal_links_by_expiry ON zapyflow.portal_links (expires_at);

CREATE TABLE zapyflow.activity (
    hour          bigint NOT NULL,
    endpoint_key  bigint NOT NULL,
    workspace_key bigint NOT NULL,
    succeeded     bigint NOT NULL,
    failed        bigint NOT NULL,
    duration      bigint NOT NULL,
    PRIMARY KEY (hour, endpoint_key)
);
CREATE INDEX activity_by_workspace ON zapyflow.activity (workspace_key, hour);

-- Ends a transaction that relied on a cached configuration which has changed.
CREATE FUNCTION zapyflow.start_again() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    RAISE serialization_failure USING MESSAGE = 'zapyflow: the configuration changed, so this publish starts again; no action is needed';
END $$;

-- Trims Unicode white space. It works on UTF-8 bytes, so the database's encoding and locale do not matter.
CREATE FUNCTION zapyflow.trim_space(value text) RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    spaces CONSTANT text := '(?:0[9a-d]|20|c285|c2a0|e19a80|e2808[0-9a]|e280a[89f]|e2819f|e38080)+';
BEGIN
    RETURN convert_from(decode(regexp_replace(encode(convert_to(value, 'UTF8'), 'hex'),
        '^' || spaces || '|' || spaces || '$', '', 'g'), 'hex'), 'UTF8');
END $$;

-- Publishing inside the caller's transaction. It reads two rows and inserts
-- into a table without foreign keys, so an open transaction locks no row of ours.
-- The rules are those of internal/domain; a test holds the two together.
CREATE FUNCTION zapyflow.enqueue(workspace text, event text, content text, enveloped boolean, id text, ordering_key text)
RETURNS text LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    clean_workspace CONSTANT text := zapyflow.trim_space(workspace);
    event_name CONSTANT text := zapyflow.trim_space(event);
    event_id text := zapyflow.trim_space(id);
    clean_key CONSTANT text := zapyflow.trim_space(coalesce(ordering_key, ''));
    key_bytes CONSTANT bytea := convert_to(clean_key, 'UTF8');
    body bytea;
    max_bytes bigint;
BEGIN
    IF NOT EXISTS (SELECT FROM zapyflow.workspaces w WHERE w.id = clean_workspace AND w.deleted_at = 0) THEN
        RAISE invalid_parameter_value USING MESSAGE = format('zapyflow: there is no workspace %L', left(workspace, 140));
    END IF;
    IF event_name IS NULL OR length(event_name) > 128 OR event_name COLLATE "C" !~ '^[A-Za-z0-9][A-Za-z0-9_:./-]*$' THEN
        RAISE invalid_parameter_value USING MESSAGE =
            'zapyflow: event must be 1 to 128 characters of A-Z a-z 0-9 and _:-./, starting with a letter or digit';
    END IF;
    IF length(event_id) > 128 OR event_id COLLATE "C" !~ '^[A-Za-z0-9][A-Za-z0-9_:-]*$' THEN
        RAISE invalid_parameter_value USING MESSAGE =
            'zapyflow: id must be 1 to 128 characters of A-Z a-z 0-9 and _:-, starting with a letter or digit';
    END IF;
    IF length(key_bytes, 'UTF8') > 256 OR encode(key_bytes, 'hex') ~ '^(..)*([01].|7f|c2[89].)' THEN
        RAISE invalid_parameter_value USING MESSAGE =
            'zapyflow: ordering_key must be at most 256 characters, without line breaks or other control characters';
    END IF;
    IF content IS NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = 'zapyflow: the JSON text must not be NULL';
    END IF;

    body := convert_to(CASE WHEN enveloped THEN '{"event":"' || event_name || '","data":' || content || '}' ELSE content END, 'UTF8');
    SELECT max_event_bytes INTO max_bytes FROM zapyflow.state;
    IF length(body) > max_bytes THEN
        RAISE program_limit_exceeded USING MESSAGE =
            format('zapyflow: the event''s body is %s bytes; the limit is %s', length(body), max_bytes);
    END IF;
    PERFORM content::json; -- raises unless it is JSON; the parsed value is not used

    event_id := coalesce(event_id, 'evt_' || to_hex((extract(epoch FROM clock_timestamp()) * 1000)::bigint)
        || right(replace(gen_random_uuid()::text, '-', ''), 15));
    INSERT INTO zapyflow.outbox (workspace_id, id, name, ordering_key, body)
    VALUES (clean_workspace, event_id, event_name, clean_key, body);
    RETURN event_id;
END $$;

CREATE FUNCTION zapyflow.publish(workspace text, event text, data text, id text DEFAULT NULL, ordering_key text DEFAULT NULL)
RETURNS text LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$ SELECT zapyflow.enqueue(workspace, event, data, true, id, ordering_key) $$;

CREATE FUNCTION zapyflow.publish_payload(workspace text, event text, payload text, id text DEFAULT NULL, ordering_key text DEFAULT NULL)
RETURNS text LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$ SELECT zapyflow.enqueue(workspace, event, payload, false, id, ordering_key) $$;

-- A role then needs only EXECUTE on the two functions. Seeing the schema opens none of its tables.
REVOKE ALL ON FUNCTION zapyflow.start_again, zapyflow.trim_space, zapyflow.enqueue, zapyflow.publish, zapyflow.publish_payload FROM PUBLIC;
GRANT USAGE ON SCHEMA zapyflow TO PUBLIC;
