--
-- PostgreSQL database dump
--


-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: zapyflow; Type: SCHEMA; Schema: -; Owner: -
--

CREATE SCHEMA zapyflow;


--
-- Name: enqueue(text, text, text, boolean, text, text); Type: FUNCTION; Schema: zapyflow; Owner: -
--

CREATE FUNCTION zapyflow.enqueue(workspace text, event text, content text, enveloped boolean, id text, ordering_key text) RETURNS text
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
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
END $_$;


--
-- Name: publish(text, text, text, text, text); Type: FUNCTION; Schema: zapyflow; Owner: -
--

CREATE FUNCTION zapyflow.publish(workspace text, event text, data text, id text DEFAULT NULL::text, ordering_key text DEFAULT NULL::text) RETURNS text
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$ SELECT zapyflow.enqueue(workspace, event, data, true, id, ordering_key) $$;


--
-- Name: publish_payload(text, text, text, text, text); Type: FUNCTION; Schema: zapyflow; Owner: -
--

CREATE FUNCTION zapyflow.publish_payload(workspace text, event text, payload text, id text DEFAULT NULL::text, ordering_key text DEFAULT NULL::text) RETURNS text
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$ SELECT zapyflow.enqueue(workspace, event, payload, false, id, ordering_key) $$;


--
-- Name: start_again(); Type: FUNCTION; Schema: zapyflow; Owner: -
--

CREATE FUNCTION zapyflow.start_again() RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE serialization_failure USING MESSAGE = 'zapyflow: the configuration changed, so this publish starts again; no action is needed';
END $$;


--
-- Name: trim_space(text); Type: FUNCTION; Schema: zapyflow; Owner: -
--

CREATE FUNCTION zapyflow.trim_space(value text) RETURNS text
    LANGUAGE plpgsql STABLE
    AS $_$
DECLARE
    spaces CONSTANT text := '(?:0[9a-d]|20|c285|c2a0|e19a80|e2808[0-9a]|e280a[89f]|e2819f|e38080)+';
BEGIN
    RETURN convert_from(decode(regexp_replace(encode(convert_to(value, 'UTF8'), 'hex'),
        '^' || spaces || '|' || spaces || '$', '', 'g'), 'hex'), 'UTF8');
END $_$;


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: activity; Type: TABLE; Schema: zapyflow; Owner: -
--

CREATE TABLE zapyflow.activity (
    hour bigint NOT NULL,
    endpoint_key bigint NOT NULL,
    workspace_key bigint NOT NULL,
    succeeded bigint NOT NULL,
    failed bigint NOT NULL,
    duration bigint NOT NULL
);


--
-- Name: attempts; Type: TABLE; Schema: zapyflow; Owner: -
--

CREATE TABLE zapyflow.attempts (
    delivery_key bigint NOT NULL,
    started_at bigint NOT NULL,
    duration bigint NOT NULL,
    number integer NOT NULL,
    status_code integer NOT NULL,
    reason text NOT NULL,
    detail text NOT NULL,
    excerpt bytea NOT NULL
);


--
-- Name: deliveries; Type: TABLE; Schema: zapyflow; Owner: -
--

CREATE TABLE zapyflow.deliveries (
    key bigint NOT NULL,
    event_key bigint NOT NULL,
    endpoint_key bigint NOT NULL,
    "position" bigint NOT NULL,
    updated_at bigint NOT NULL,
    attempt_count integer DEFAULT 0 NOT NULL,
    status smallint NOT NULL,
    missed smallint NOT NULL
)
WITH (fillfactor='60');
ALTER TABLE ONLY zapyflow.deliveries ALTER COLUMN endpoint_key SET (n_distinct=1000);


--
-- Name: endpoints; Type: TABLE; Schema: zapyflow; Owner: -
--

CREATE TABLE zapyflow.endpoints (
    key bigint NOT NULL,
    workspace_key bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    url text DEFAULT ''::text NOT NULL,
    description text DEFAULT ''::text NOT NULL,
    event_types text DEFAULT ''::text NOT NULL,
    max_concurrency bigint DEFAULT 0 NOT NULL,
    rate_limit bigint DEFAULT 0 NOT NULL,
    ordered bigint DEFAULT 0 NOT NULL,
    standard_webhooks bigint DEFAULT 0 NOT NULL,
    disabled_reason text DEFAULT ''::text NOT NULL,
    disabled_at bigint DEFAULT 0 NOT NULL,
    consecutive_failures bigint DEFAULT 0 NOT NULL,
    epoch bigint DEFAULT 0 NOT NULL,
    settled_epoch bigint DEFAULT 0 NOT NULL,
    generation bigint DEFAULT 0 NOT NULL,
    last_position bigint DEFAULT 0 NOT NULL,
    next_slot_at bigint DEFAULT 0 NOT NULL,
    updated_at bigint DEFAULT 0 NOT NULL,
    deleted_at bigint DEFAULT 0 NOT NULL,
    key_id text DEFAULT ''::text NOT NULL,
    credentials bytea DEFAULT '\x'::bytea NOT NULL
);


--
-- Name: event_types; Type: TABLE; Schema: zapyflow; Owner: -
--

CREATE TABLE zapyflow.event_types (
    key bigint NOT NULL,
    name text NOT NULL,
    description text NOT NULL,
    example bytea NOT NULL
);


--
-- Name: events; Type: TABLE; Schema: zapyflow; Owner: -
--

CREATE TABLE zapyflow.events (
    key bigint NOT NULL,
    workspace_key bigint NOT NULL,
    size bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL,
    ordering_key text NOT NULL,
    body bytea NOT NULL
);
ALTER TABLE ONLY zapyflow.events ALTER COLUMN workspace_key SET (n_distinct=1000);


--
-- Name: migrations; Type: TABLE; Schema: zapyflow; Owner: -
--

CREATE TABLE zapyflow.migrations (
    version bigint NOT NULL,
    readable_from bigint NOT NULL
);


--
-- Name: notices; Type: TABLE; Schema: zapyflow; Owner: -
--

CREATE TABLE zapyflow.notices (
    key bigint NOT NULL,
    workspace_key bigint NOT NULL,
    endpoint_id text NOT NULL,
    endpoint_host text NOT NULL,
    reason text NOT NULL,
    failures bigint NOT NULL,
    last_reason text NOT NULL,
    last_status_code bigint NOT NULL,
    tries bigint DEFAULT 0 NOT NULL,
    due_at bigint DEFAULT 0 NOT NULL
);


--
-- Name: outbox; Type: TABLE; Schema: zapyflow; Owner: -
--

CREATE TABLE zapyflow.outbox (
    key bigint NOT NULL,
    workspace_id text NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL,
    ordering_key text NOT NULL,
    body bytea NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000', autovacuum_vacuum_cost_delay='0', vacuum_truncate=off);


--
-- Name: outbox_key_seq; Type: SEQUENCE; Schema: zapyflow; Owner: -
--

ALTER TABLE zapyflow.outbox ALTER COLUMN key ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME zapyflow.outbox_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: portal_links; Type: TABLE; Schema: zapyflow; Owner: -
--

CREATE TABLE zapyflow.portal_links (
    token_hash bytea NOT NULL,
    workspace_key bigint NOT NULL,
    read_only bigint NOT NULL,
    expires_at bigint NOT NULL
);


--
-- Name: queue; Type: TABLE; Schema: zapyflow; Owner: -
--

CREATE TABLE zapyflow.queue (
    key bigint NOT NULL,
    endpoint_key bigint NOT NULL,
    event_key bigint NOT NULL,
    due_at bigint NOT NULL,
    lease bigint NOT NULL,
    epoch bigint NOT NULL,
    "position" bigint NOT NULL,
    size bigint NOT NULL,
    attempts bigint DEFAULT 0 NOT NULL,
    stage bigint NOT NULL,
    chain text NOT NULL COLLATE pg_catalog."C"
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000', autovacuum_vacuum_cost_delay='0', vacuum_truncate=off);


--
-- Name: recoveries; Type: TABLE; Schema: zapyflow; Owner: -
--

CREATE TABLE zapyflow.recoveries (
    key bigint NOT NULL,
    endpoint_key bigint NOT NULL,
    workspace_key bigint NOT NULL,
    since bigint NOT NULL,
    until bigint NOT NULL,
    next_event bigint NOT NULL,
    last_event bigint NOT NULL,
    queued bigint DEFAULT 0 NOT NULL,
    status text NOT NULL
);


--
-- Name: rejected_events; Type: TABLE; Schema: zapyflow; Owner: -
--

CREATE TABLE zapyflow.rejected_events (
    key bigint NOT NULL,
    workspace_id text NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL,
    ordering_key text NOT NULL,
    code text NOT NULL,
    body bytea NOT NULL
);


--
-- Name: state; Type: TABLE; Schema: zapyflow; Owner: -
--

CREATE TABLE zapyflow.state (
    key bigint NOT NULL,
    config_version bigint DEFAULT 0 NOT NULL,
    paused bigint DEFAULT 0 NOT NULL,
    starts bigint DEFAULT 0 NOT NULL,
    max_event_bytes bigint DEFAULT 1048576 NOT NULL,
    key_id text DEFAULT ''::text NOT NULL,
    CONSTRAINT state_key_check CHECK ((key = 1))
);


--
-- Name: workspaces; Type: TABLE; Schema: zapyflow; Owner: -
--

CREATE TABLE zapyflow.workspaces (
    key bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL,
    owner_email text NOT NULL,
    locale text NOT NULL,
    search_text text NOT NULL,
    deleted_at bigint DEFAULT 0 NOT NULL
);


--
-- Data for Name: activity; Type: TABLE DATA; Schema: zapyflow; Owner: -
--



--
-- Data for Name: attempts; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.attempts VALUES (1814991667200009217, 1772452800000000, 1342, 1, 200, 'success', '', '\x');
INSERT INTO zapyflow.attempts VALUES (1814991667200015361, 1772452800000000, 650, 1, 500, 'server_error', '', '\x');


--
-- Data for Name: deliveries; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.deliveries VALUES (1814991667200010241, 1814991667200008193, 1814991667200003073, 1814991667200008193, 1772452800000010, 0, 3, 1);
INSERT INTO zapyflow.deliveries VALUES (1814991667200009217, 1814991667200008193, 1814991667200002049, 1814991667200008193, 1772452800000000, 1, 1, 0);
INSERT INTO zapyflow.deliveries VALUES (1814991667200016385, 1814991667200014337, 1814991667200003073, 1814991667200014337, 1772452800000016, 0, 3, 1);
INSERT INTO zapyflow.deliveries VALUES (1814991667200015361, 1814991667200014337, 1814991667200002049, 1814991667200014337, 1772452800000000, 1, 0, 0);
INSERT INTO zapyflow.deliveries VALUES (1814991667200021505, 1814991667200020481, 1814991667200002049, 1814991667200020481, 1772452800000021, 0, 0, 0);
INSERT INTO zapyflow.deliveries VALUES (1814991667200022529, 1814991667200020481, 1814991667200003073, 1814991667200020481, 1772452800000022, 0, 3, 1);


--
-- Data for Name: endpoints; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.endpoints VALUES (1814991667200003073, 1814991667200001025, 'retired', 'http://hooks.customer.test:34269/', '', '', 0, 0, 0, 0, 'manual', 1772452800000000, 0, 1, 1, 1, 1814991667200020481, 0, 1772452800000000, 0, 'ef4b066d', '\x01ef4b066d96949ddc9ed2666cb26cee418f44c980cd9c6865e00440f108891e66220a7f590fa6b908a8a168cdb092515a7353aac1a7c0ba4b8df7363b322c9788881ded1384c3643866afa531ca2e0dd6a38e89af514980d914018a74720dfe1728a74ba6679dd04a1bb64f14');
INSERT INTO zapyflow.endpoints VALUES (1814991667200002049, 1814991667200001025, 'orders', 'http://hooks.customer.test:34269/', '', '', 0, 0, 1, 0, '', 0, 0, 0, 0, 1, 1814991667200020481, 0, 1772452800000000, 0, 'ef4b066d', '\x01ef4b066d225afc007c1d10f2e660510eb547ba7cdf63edf845d5e1e2dff69740fc520161dc054de904cb602a6af37de5d9e598b492ac9960486c176b59befb5f40ed404d2d002b54073be26c79653994697d3fba35f77126715648acaaf56ac5804ed1446911f2368fe0b4ef7b3b26d69918faca701c281d4512a9a2e75779436b73dd71f69d6d4bb941fc005b90fff8c3182b299a03368a192cba48a968afc424874d489853cae53c45d624be1491af80a57da5ce8d13948806ec8444332773812bf9caeec0fe8ca5c2686c01931b0b95f82ac2fe273224');


--
-- Data for Name: event_types; Type: TABLE DATA; Schema: zapyflow; Owner: -
--



--
-- Data for Name: events; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.events VALUES (1814991667200006145, 1814991667200000001, 124, 'evt_34r2akgsr0c02', 'endpoint.disabled', '', '\x7b226576656e74223a22656e64706f696e742e64697361626c6564222c2264617461223a7b22776f726b7370616365223a2261636d65222c22656e64706f696e745f6964223a2272657469726564222c22726561736f6e223a226d616e75616c222c22636f6e73656375746976655f6661696c75726573223a307d7d');
INSERT INTO zapyflow.events VALUES (1814991667200008193, 1814991667200001025, 59, 'done', 'order.created', 'ord_1', '\x7b227a223a312c202261223a393030373139393235343734303939332c2261223a312e31302c2265223a31453430302c2268223a223c623e26227d');
INSERT INTO zapyflow.events VALUES (1814991667200014337, 1814991667200001025, 59, 'retrying', 'order.created', 'ord_1', '\x7b227a223a312c202261223a393030373139393235343734303939332c2261223a312e31302c2265223a31453430302c2268223a223c623e26227d');
INSERT INTO zapyflow.events VALUES (1814991667200020481, 1814991667200001025, 59, 'waiting', 'order.created', 'ord_1', '\x7b227a223a312c202261223a393030373139393235343734303939332c2261223a312e31302c2265223a31453430302c2268223a223c623e26227d');


--
-- Data for Name: migrations; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.migrations VALUES (1, 1);


--
-- Data for Name: notices; Type: TABLE DATA; Schema: zapyflow; Owner: -
--



--
-- Data for Name: outbox; Type: TABLE DATA; Schema: zapyflow; Owner: -
--



--
-- Data for Name: portal_links; Type: TABLE DATA; Schema: zapyflow; Owner: -
--



--
-- Data for Name: queue; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.queue VALUES (1814991667200015361, 1814991667200002049, 1814991667200014337, 1772452830294501, 0, 0, 1814991667200014337, 59, 1, 0, '#ord_1');
INSERT INTO zapyflow.queue VALUES (1814991667200021505, 1814991667200002049, 1814991667200020481, 1772452800000021, 0, 0, 1814991667200020481, 59, 0, 1, '#ord_1');


--
-- Data for Name: recoveries; Type: TABLE DATA; Schema: zapyflow; Owner: -
--



--
-- Data for Name: rejected_events; Type: TABLE DATA; Schema: zapyflow; Owner: -
--



--
-- Data for Name: state; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.state VALUES (1, 4, 1, 1, 1048576, 'ef4b066d');


--
-- Data for Name: workspaces; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.workspaces VALUES (1814991667200000001, '_operator', 'Operator', '', 'en', '_operator
operator
', 0);
INSERT INTO zapyflow.workspaces VALUES (1814991667200001025, 'acme', 'Acme', 'owner@customer.test', 'pt-BR', 'acme
acme
owner@customer.test', 0);


--
-- Name: outbox_key_seq; Type: SEQUENCE SET; Schema: zapyflow; Owner: -
--

SELECT pg_catalog.setval('zapyflow.outbox_key_seq', 1, true);


--
-- Name: activity activity_pkey; Type: CONSTRAINT; Schema: zapyflow; Owner: -
--

ALTER TABLE ONLY zapyflow.activity
    ADD CONSTRAINT activity_pkey PRIMARY KEY (hour, endpoint_key);


--
-- Name: attempts attempts_pkey; Type: CONSTRAINT; Schema: zapyflow; Owner: -
--

ALTER TABLE ONLY zapyflow.attempts
    ADD CONSTRAINT attempts_pkey PRIMARY KEY (delivery_key, number);


--
-- Name: deliveries deliveries_pkey; Type: CONSTRAINT; Schema: zapyflow; Owner: -
--

ALTER TABLE ONLY zapyflow.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (key);


--
-- Name: endpoints endpoints_pkey; Type: CONSTRAINT; Schema: zapyflow; Owner: -
--

ALTER TABLE ONLY zapyflow.endpoints
    ADD CONSTRAINT endpoints_pkey PRIMARY KEY (key);


--
-- Name: event_types event_types_name_key; Type: CONSTRAINT; Schema: zapyflow; Owner: -
--

ALTER TABLE ONLY zapyflow.event_types
    ADD CONSTRAINT event_types_name_key UNIQUE (name);


--
-- Name: event_types event_types_pkey; Type: CONSTRAINT; Schema: zapyflow; Owner: -
--

ALTER TABLE ONLY zapyflow.event_types
    ADD CONSTRAINT event_types_pkey PRIMARY KEY (key);


--
-- Name: events events_pkey; Type: CONSTRAINT; Schema: zapyflow; Owner: -
--

ALTER TABLE ONLY zapyflow.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (key);


--
-- Name: migrations migrations_pkey; Type: CONSTRAINT; Schema: zapyflow; Owner: -
--

ALTER TABLE ONLY zapyflow.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (version);


--
-- Name: notices notices_pkey; Type: CONSTRAINT; Schema: zapyflow; Owner: -
--

ALTER TABLE ONLY zapyflow.notices
    ADD CONSTRAINT notices_pkey PRIMARY KEY (key);


--
-- Name: outbox outbox_pkey; Type: CONSTRAINT; Schema: zapyflow; Owner: -
--

ALTER TABLE ONLY zapyflow.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (key);


--
-- Name: portal_links portal_links_pkey; Type: CONSTRAINT; Schema: zapyflow; Owner: -
--

ALTER TABLE ONLY zapyflow.portal_links
    ADD CONSTRAINT portal_links_pkey PRIMARY KEY (token_hash);


--
-- Name: queue queue_pkey; Type: CONSTRAINT; Schema: zapyflow; Owner: -
--

ALTER TABLE ONLY zapyflow.queue
    ADD CONSTRAINT queue_pkey PRIMARY KEY (key);


--
-- Name: recoveries recoveries_pkey; Type: CONSTRAINT; Schema: zapyflow; Owner: -
--

ALTER TABLE ONLY zapyflow.recoveries
    ADD CONSTRAINT recoveries_pkey PRIMARY KEY (key);


--
-- Name: rejected_events rejected_events_pkey; Type: CONSTRAINT; Schema: zapyflow; Owner: -
--

ALTER TABLE ONLY zapyflow.rejected_events
    ADD CONSTRAINT rejected_events_pkey PRIMARY KEY (key);


--
-- Name: state state_pkey; Type: CONSTRAINT; Schema: zapyflow; Owner: -
--

ALTER TABLE ONLY zapyflow.state
    ADD CONSTRAINT state_pkey PRIMARY KEY (key);


--
-- Name: workspaces workspaces_pkey; Type: CONSTRAINT; Schema: zapyflow; Owner: -
--

ALTER TABLE ONLY zapyflow.workspaces
    ADD CONSTRAINT workspaces_pkey PRIMARY KEY (key);


--
-- Name: activity_by_workspace; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX activity_by_workspace ON zapyflow.activity USING btree (workspace_key, hour);


--
-- Name: deliveries_by_endpoint; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX deliveries_by_endpoint ON zapyflow.deliveries USING btree (endpoint_key, key);


--
-- Name: deliveries_by_event; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX deliveries_by_event ON zapyflow.deliveries USING btree (event_key);


--
-- Name: deliveries_missed; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX deliveries_missed ON zapyflow.deliveries USING btree (key) WHERE (missed = 1);


--
-- Name: deliveries_missed_by_endpoint; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX deliveries_missed_by_endpoint ON zapyflow.deliveries USING btree (endpoint_key, key) WHERE (missed = 1);


--
-- Name: endpoints_by_id; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE UNIQUE INDEX endpoints_by_id ON zapyflow.endpoints USING btree (workspace_key, id, deleted_at);


--
-- Name: endpoints_deleted; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX endpoints_deleted ON zapyflow.endpoints USING btree (key) WHERE (deleted_at <> 0);


--
-- Name: endpoints_unsettled; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX endpoints_unsettled ON zapyflow.endpoints USING btree (key) WHERE (settled_epoch < epoch);


--
-- Name: events_by_id; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE UNIQUE INDEX events_by_id ON zapyflow.events USING btree (id, ((workspace_key + 0)));


--
-- Name: events_by_workspace; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX events_by_workspace ON zapyflow.events USING btree (workspace_key, key);


--
-- Name: portal_links_by_expiry; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX portal_links_by_expiry ON zapyflow.portal_links USING btree (expires_at);


--
-- Name: portal_links_by_workspace; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX portal_links_by_workspace ON zapyflow.portal_links USING btree (workspace_key);


--
-- Name: queue_by_chain; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX queue_by_chain ON zapyflow.queue USING btree (endpoint_key, chain, "position", key) WHERE (chain <> ''::text);


--
-- Name: queue_by_lane; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX queue_by_lane ON zapyflow.queue USING btree (stage, endpoint_key, due_at);


--
-- Name: recoveries_by_endpoint; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX recoveries_by_endpoint ON zapyflow.recoveries USING btree (endpoint_key, key);


--
-- Name: recoveries_running; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX recoveries_running ON zapyflow.recoveries USING btree (key) WHERE (status = 'running'::text);


--
-- Name: workspaces_by_id; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE UNIQUE INDEX workspaces_by_id ON zapyflow.workspaces USING btree (id) WHERE (deleted_at = 0);


--
-- Name: workspaces_deleted; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX workspaces_deleted ON zapyflow.workspaces USING btree (key) WHERE (deleted_at <> 0);


--
-- Name: SCHEMA zapyflow; Type: ACL; Schema: -; Owner: -
--

GRANT USAGE ON SCHEMA zapyflow TO PUBLIC;


--
-- Name: FUNCTION enqueue(workspace text, event text, content text, enveloped boolean, id text, ordering_key text); Type: ACL; Schema: zapyflow; Owner: -
--

REVOKE ALL ON FUNCTION zapyflow.enqueue(workspace text, event text, content text, enveloped boolean, id text, ordering_key text) FROM PUBLIC;


--
-- Name: FUNCTION publish(workspace text, event text, data text, id text, ordering_key text); Type: ACL; Schema: zapyflow; Owner: -
--

REVOKE ALL ON FUNCTION zapyflow.publish(workspace text, event text, data text, id text, ordering_key text) FROM PUBLIC;


--
-- Name: FUNCTION publish_payload(workspace text, event text, payload text, id text, ordering_key text); Type: ACL; Schema: zapyflow; Owner: -
--

REVOKE ALL ON FUNCTION zapyflow.publish_payload(workspace text, event text, payload text, id text, ordering_key text) FROM PUBLIC;


--
-- Name: FUNCTION start_again(); Type: ACL; Schema: zapyflow; Owner: -
--

REVOKE ALL ON FUNCTION zapyflow.start_again() FROM PUBLIC;


--
-- Name: FUNCTION trim_space(value text); Type: ACL; Schema: zapyflow; Owner: -
--

REVOKE ALL ON FUNCTION zapyflow.trim_space(value text) FROM PUBLIC;


--
-- PostgreSQL database dump complete
--


