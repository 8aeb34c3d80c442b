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
    LANGUAGE sql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$ SELECT zapyflow.enqueue(workspace, event, content, enveloped, id, ordering_key, NULL, NULL) $$;


--
-- Name: enqueue(text, text, text, boolean, text, text, text[], jsonb); Type: FUNCTION; Schema: zapyflow; Owner: -
--

CREATE FUNCTION zapyflow.enqueue(workspace text, event text, content text, enveloped boolean, id text, ordering_key text, tags text[], headers jsonb) RETURNS text
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
DECLARE
    clean_workspace CONSTANT text := zapyflow.trim_space(workspace);
    event_name CONSTANT text := zapyflow.trim_space(event);
    event_id text := zapyflow.trim_space(id);
    clean_key CONSTANT text := zapyflow.trim_space(coalesce(ordering_key, ''));
    tag_lines bytea := '';
    header_lines bytea := '';
    body bytea;
    max_bytes bigint;
BEGIN
    IF NOT EXISTS (SELECT FROM zapyflow.workspaces w WHERE w.id = clean_workspace AND w.deleted_at = 0) THEN
        RAISE invalid_parameter_value USING MESSAGE =
            format('zapyflow: there is no workspace %L', left(workspace, 140));
    END IF;
    IF event_name IS NULL OR length(event_name) > 128 OR event_name COLLATE "C" !~ '^[A-Za-z0-9][A-Za-z0-9_:./-]*$' THEN
        RAISE invalid_parameter_value USING MESSAGE =
            'zapyflow: event must be 1 to 128 characters of A-Z a-z 0-9 and _:-./, starting with a letter or digit';
    END IF;
    IF clean_workspace = '_operator' AND event_name IN ('endpoint.disabled', 'endpoint.failing', 'endpoint.recovered',
        'delivery.failed', 'event.rejected', 'egress.down', 'egress.up') THEN
        RAISE insufficient_privilege USING MESSAGE =
            format('zapyflow: %s is one of our own events, which only the API key can publish to _operator', event_name);
    END IF;
    IF length(event_id) > 255 OR event_id COLLATE "C" !~ '^[!-~]+$' OR event_id IN ('.', '..') THEN
        RAISE invalid_parameter_value USING MESSAGE =
            'zapyflow: id must be 1 to 255 printable ASCII characters without spaces, other than . and ..';
    END IF;
    IF length(event_id) > 128 OR event_id COLLATE "C" !~ '^[A-Za-z0-9][A-Za-z0-9_:-]*$' THEN
        IF (SELECT upgrade_unfinished = 1 FROM zapyflow.state) THEN
            RAISE object_not_in_prerequisite_state USING MESSAGE =
                'zapyflow: an id other than 1 to 128 of A-Z a-z 0-9 and _:-, starting with a letter or digit, '
                'needs every node to run this release; once they do, run zapyflow finish-upgrade';
        END IF;
    END IF;
    IF NOT zapyflow.is_one_line(clean_key, 256) THEN
        RAISE invalid_parameter_value USING MESSAGE =
            'zapyflow: ordering_key must be at most 256 characters, without line breaks or other control characters';
    END IF;
    IF tags IS NOT NULL OR headers IS NOT NULL THEN
        tag_lines := zapyflow.tag_lines(tags);
        header_lines := zapyflow.header_lines(headers);
        IF length(tag_lines || header_lines) > 0 AND (SELECT upgrade_unfinished = 1 FROM zapyflow.state) THEN
            RAISE object_not_in_prerequisite_state USING MESSAGE = 'zapyflow: tags and headers '
                'need every node to run this release; once they do, run zapyflow finish-upgrade';
        END IF;
    END IF;
    IF content IS NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = 'zapyflow: the JSON text must not be NULL';
    END IF;

    body := convert_to(
        CASE WHEN enveloped THEN '{"event":"' || event_name || '","data":' || content || '}' ELSE content END, 'UTF8');
    SELECT max_event_bytes INTO max_bytes FROM zapyflow.state;
    IF length(body) > max_bytes THEN
        RAISE program_limit_exceeded USING MESSAGE =
            format('zapyflow: the event''s body is %s bytes; the limit is %s', length(body), max_bytes);
    END IF;
    PERFORM content::json; -- raises unless it is JSON; the parsed value is not used

    event_id := coalesce(event_id, 'evt_' || to_hex((extract(epoch FROM clock_timestamp()) * 1000)::bigint)
        || right(replace(gen_random_uuid()::text, '-', ''), 15));
    INSERT INTO zapyflow.outbox (workspace_id, id, name, ordering_key, body, tags, headers)
    VALUES (clean_workspace, event_id, event_name, clean_key, body, tag_lines, header_lines);
    RETURN event_id;
END $_$;


--
-- Name: header_lines(jsonb); Type: FUNCTION; Schema: zapyflow; Owner: -
--

CREATE FUNCTION zapyflow.header_lines(headers jsonb) RETURNS bytea
    LANGUAGE plpgsql STABLE
    AS $_$
DECLARE
    prefix CONSTANT text := (SELECT lower(header_prefix COLLATE "C") FROM zapyflow.state);
    header record;
    name text;
    lower_name text;
    value text;
    seen text[] := '{}';
    lines text[] := '{}';
BEGIN
    IF headers IS NULL OR headers = 'null' THEN
        RETURN '';
    END IF;
    IF jsonb_typeof(headers) <> 'object' THEN
        RAISE invalid_parameter_value USING MESSAGE = 'zapyflow: headers must be an object of names and strings';
    END IF;
    FOR header IN SELECT * FROM jsonb_each(headers) LOOP
        name := zapyflow.trim_space(header.key);
        lower_name := lower(name COLLATE "C");
        value := zapyflow.trim_space(header.value #>> '{}');
        IF cardinality(seen) = 10 THEN
            RAISE invalid_parameter_value USING MESSAGE = 'zapyflow: headers may have at most 10 entries';
        ELSIF jsonb_typeof(header.value) <> 'string' THEN
            RAISE invalid_parameter_value USING MESSAGE = 'zapyflow: headers must be an object of names and strings';
        ELSIF length(name) > 128 OR name COLLATE "C" !~ '^[A-Za-z0-9!#$%&''*+.^_`|~-]+$' THEN
            RAISE invalid_parameter_value USING MESSAGE =
                format('zapyflow: headers holds %L, which is not a header name', left(name, 140));
        ELSIF lower_name = ANY (seen) THEN
            RAISE invalid_parameter_value USING MESSAGE = format('zapyflow: headers names %L twice', name);
        ELSIF lower_name IN ('content-type', 'content-length', 'content-encoding', 'user-agent',
            'webhook-id', 'webhook-timestamp', 'webhook-signature',
            'host', 'connection', 'keep-alive', 'transfer-encoding', 'te', 'trailer', 'upgrade', 'expect',
            'proxy-authorization', 'proxy-connection', prefix || '-event', prefix || '-event-id',
            prefix || '-delivery-id', prefix || '-attempt', prefix || '-timestamp', prefix || '-signature') THEN
            RAISE invalid_parameter_value USING MESSAGE =
                format('zapyflow: headers cannot hold %L, which the sender sets or which frames the request', name);
        ELSIF value = '***' OR NOT zapyflow.is_one_line(value, 4096) THEN
            RAISE invalid_parameter_value USING MESSAGE = format(
                'zapyflow: headers needs for %L one line of at most 4096 characters, other than ***', name);
        END IF;
        seen := seen || lower_name;
        lines := lines || (name || ':' || value);
    END LOOP;
    RETURN convert_to(array_to_string(lines, E'\n'), 'UTF8');
END $_$;


--
-- Name: is_one_line(text, integer); Type: FUNCTION; Schema: zapyflow; Owner: -
--

CREATE FUNCTION zapyflow.is_one_line(value text, max_length integer) RETURNS boolean
    LANGUAGE sql STABLE
    AS $$
    SELECT length(convert_to(value, 'UTF8'), 'UTF8') <= max_length
        AND encode(convert_to(value, 'UTF8'), 'hex') !~ '^(..)*([01].|7f|c2[89].)'
$$;


--
-- Name: publish(text, text, text, text, text, text[], jsonb); Type: FUNCTION; Schema: zapyflow; Owner: -
--

CREATE FUNCTION zapyflow.publish(workspace text, event text, data text, id text DEFAULT NULL::text, ordering_key text DEFAULT NULL::text, tags text[] DEFAULT NULL::text[], headers jsonb DEFAULT NULL::jsonb) RETURNS text
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$ SELECT zapyflow.enqueue(workspace, event, data, true, id, ordering_key, tags, headers) $$;


--
-- Name: publish_format_1(text, text, text, text, text); Type: FUNCTION; Schema: zapyflow; Owner: -
--

CREATE FUNCTION zapyflow.publish_format_1(workspace text, event text, data text, id text DEFAULT NULL::text, ordering_key text DEFAULT NULL::text) RETURNS text
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$ SELECT zapyflow.enqueue(workspace, event, data, true, id, ordering_key) $$;


--
-- Name: publish_payload(text, text, text, text, text, text[], jsonb); Type: FUNCTION; Schema: zapyflow; Owner: -
--

CREATE FUNCTION zapyflow.publish_payload(workspace text, event text, payload text, id text DEFAULT NULL::text, ordering_key text DEFAULT NULL::text, tags text[] DEFAULT NULL::text[], headers jsonb DEFAULT NULL::jsonb) RETURNS text
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$ SELECT zapyflow.enqueue(workspace, event, payload, false, id, ordering_key, tags, headers) $$;


--
-- Name: publish_payload_format_1(text, text, text, text, text); Type: FUNCTION; Schema: zapyflow; Owner: -
--

CREATE FUNCTION zapyflow.publish_payload_format_1(workspace text, event text, payload text, id text DEFAULT NULL::text, ordering_key text DEFAULT NULL::text) RETURNS text
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$ SELECT zapyflow.enqueue(workspace, event, payload, false, id, ordering_key) $$;


--
-- Name: refuse_format_1(); Type: FUNCTION; Schema: zapyflow; Owner: -
--

CREATE FUNCTION zapyflow.refuse_format_1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF coalesce(current_setting('zapyflow.node_format', true), '') = '' THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = 'zapyflow: the upgrade has been finished, and this node is too old for the database; replace it',
            HINT = 'To change this table by hand, first run: SET zapyflow.node_format = 2';
    END IF;
    RETURN NULL;
END $$;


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
-- Name: tag_lines(text[]); Type: FUNCTION; Schema: zapyflow; Owner: -
--

CREATE FUNCTION zapyflow.tag_lines(tags text[]) RETURNS bytea
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    tag text;
    clean text[] := '{}';
BEGIN
    IF cardinality(tags) > 10 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'zapyflow: tags may have at most 10 entries';
    END IF;
    FOREACH tag IN ARRAY coalesce(tags, '{}') LOOP
        tag := zapyflow.trim_space(coalesce(tag, ''));
        IF tag = '' OR NOT zapyflow.is_one_line(tag, 128) THEN
            RAISE invalid_parameter_value USING MESSAGE =
                'zapyflow: tags must each be 1 to 128 characters, without line breaks or other control characters';
        END IF;
        IF tag <> ALL (clean) THEN
            clean := clean || tag;
        END IF;
    END LOOP;
    RETURN convert_to(array_to_string(clean, E'\n'), 'UTF8');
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
-- Name: activity_totals; Type: TABLE; Schema: zapyflow; Owner: -
--

CREATE TABLE zapyflow.activity_totals (
    hour bigint NOT NULL,
    succeeded bigint NOT NULL,
    failed bigint NOT NULL,
    duration bigint NOT NULL
);


--
-- Name: api_key_workspaces; Type: TABLE; Schema: zapyflow; Owner: -
--

CREATE TABLE zapyflow.api_key_workspaces (
    api_key bigint NOT NULL,
    workspace_key bigint NOT NULL
);


--
-- Name: api_keys; Type: TABLE; Schema: zapyflow; Owner: -
--

CREATE TABLE zapyflow.api_keys (
    key bigint NOT NULL,
    hash bytea NOT NULL,
    name text NOT NULL,
    role text NOT NULL,
    limited bigint NOT NULL,
    made_by bigint NOT NULL,
    expires_at bigint NOT NULL,
    last_used_at bigint DEFAULT 0 NOT NULL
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
    excerpt bytea NOT NULL,
    sealed smallint DEFAULT 0 NOT NULL,
    url_hash bigint DEFAULT 0 NOT NULL,
    shared_key bigint DEFAULT 0 NOT NULL
);


--
-- Name: audit_log; Type: TABLE; Schema: zapyflow; Owner: -
--

CREATE TABLE zapyflow.audit_log (
    key bigint NOT NULL,
    actor_kind text NOT NULL,
    actor_id text NOT NULL,
    actor_name text NOT NULL,
    actor_search text NOT NULL,
    action text NOT NULL,
    workspace_key bigint NOT NULL,
    workspace_id text NOT NULL,
    target_kind text NOT NULL,
    target_id text NOT NULL,
    changes text NOT NULL
);


--
-- Name: broadcasts; Type: TABLE; Schema: zapyflow; Owner: -
--

CREATE TABLE zapyflow.broadcasts (
    key bigint NOT NULL,
    id text NOT NULL,
    name text NOT NULL,
    ordering_key text NOT NULL,
    size bigint NOT NULL,
    total bigint NOT NULL,
    up_to bigint NOT NULL,
    reached bigint DEFAULT 0 NOT NULL,
    published bigint DEFAULT 0 NOT NULL,
    conflicts bigint DEFAULT 0 NOT NULL,
    finished_at bigint DEFAULT 0 NOT NULL,
    body bytea NOT NULL,
    tags bytea DEFAULT '\x'::bytea NOT NULL,
    headers bytea DEFAULT '\x'::bytea NOT NULL,
    digest bytea DEFAULT '\x'::bytea NOT NULL
);


--
-- Name: bulk_recoveries; Type: TABLE; Schema: zapyflow; Owner: -
--

CREATE TABLE zapyflow.bulk_recoveries (
    key bigint NOT NULL,
    since bigint NOT NULL,
    until bigint NOT NULL,
    reasons text NOT NULL,
    enable bigint NOT NULL,
    workspace_ids text NOT NULL,
    workspace_keys text NOT NULL,
    endpoint_keys text NOT NULL,
    status text NOT NULL,
    total bigint NOT NULL,
    last_endpoint bigint DEFAULT 0 NOT NULL,
    examined bigint DEFAULT 0 NOT NULL,
    endpoints bigint DEFAULT 0 NOT NULL,
    enabled bigint DEFAULT 0 NOT NULL,
    refused bigint DEFAULT 0 NOT NULL,
    queued bigint DEFAULT 0 NOT NULL,
    advanced bigint DEFAULT 0 NOT NULL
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
    credentials bytea DEFAULT '\x'::bytea NOT NULL,
    health text DEFAULT 'idle'::text NOT NULL,
    failure_bits bigint DEFAULT 0 NOT NULL,
    failed_attempts bigint DEFAULT 0 NOT NULL,
    failing_since bigint DEFAULT 0 NOT NULL,
    last_failure_at bigint DEFAULT 0 NOT NULL,
    last_failure_reason text DEFAULT ''::text NOT NULL,
    last_failure_status bigint DEFAULT 0 NOT NULL,
    warned_at bigint DEFAULT 0 NOT NULL,
    held_until bigint DEFAULT 0 NOT NULL,
    retry_schedule text DEFAULT ''::text NOT NULL,
    timeout_seconds bigint DEFAULT 0 NOT NULL,
    filter_source text DEFAULT ''::text NOT NULL,
    transform_source text DEFAULT ''::text NOT NULL,
    encoding text DEFAULT ''::text NOT NULL,
    type text DEFAULT ''::text NOT NULL,
    batch_max_events bigint DEFAULT 0 NOT NULL,
    batch_max_wait_ms bigint DEFAULT 0 NOT NULL,
    certificate_expires_at bigint DEFAULT 0 NOT NULL,
    certificate_warned_of bigint DEFAULT 0 NOT NULL,
    legacy_scheme text DEFAULT ''::text NOT NULL,
    legacy_header text DEFAULT ''::text NOT NULL,
    allow_weak_secret bigint DEFAULT 0 NOT NULL,
    allow_http bigint DEFAULT 0 NOT NULL
);


--
-- Name: erasures; Type: TABLE; Schema: zapyflow; Owner: -
--

CREATE TABLE zapyflow.erasures (
    key bigint NOT NULL,
    workspace_key bigint NOT NULL,
    tag_hash bigint NOT NULL,
    up_to bigint NOT NULL,
    event_keys text NOT NULL,
    erased bigint DEFAULT 0 NOT NULL,
    worked_at bigint DEFAULT 0 NOT NULL,
    finished_at bigint DEFAULT 0 NOT NULL
);


--
-- Name: event_tags; Type: TABLE; Schema: zapyflow; Owner: -
--

CREATE TABLE zapyflow.event_tags (
    hash bigint NOT NULL,
    workspace_key bigint NOT NULL,
    event_key bigint NOT NULL
);


--
-- Name: event_types; Type: TABLE; Schema: zapyflow; Owner: -
--

CREATE TABLE zapyflow.event_types (
    key bigint NOT NULL,
    name text NOT NULL,
    description text NOT NULL,
    example bytea NOT NULL,
    json_schema bytea DEFAULT '\x'::bytea NOT NULL,
    deprecated bigint DEFAULT 0 NOT NULL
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
    body bytea NOT NULL,
    tags bytea DEFAULT '\x'::bytea NOT NULL,
    tag_hashes bytea DEFAULT '\x'::bytea NOT NULL,
    headers bytea DEFAULT '\x'::bytea NOT NULL,
    routing bytea DEFAULT '\x'::bytea NOT NULL,
    filter_errors bytea DEFAULT '\x'::bytea NOT NULL,
    digest bytea DEFAULT '\x'::bytea NOT NULL,
    erased_at bigint DEFAULT 0 NOT NULL
);
ALTER TABLE ONLY zapyflow.events ALTER COLUMN workspace_key SET (n_distinct=1000);


--
-- Name: fan_outs; Type: TABLE; Schema: zapyflow; Owner: -
--

CREATE TABLE zapyflow.fan_outs (
    key bigint NOT NULL,
    workspace_key bigint NOT NULL,
    endpoint_key bigint NOT NULL,
    first_event bigint NOT NULL,
    next_event bigint NOT NULL,
    remaining bigint NOT NULL,
    next_position bigint NOT NULL,
    epoch bigint NOT NULL,
    selection bytea NOT NULL,
    in_shadow bigint DEFAULT 0 NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000', vacuum_truncate=off);


--
-- Name: former_urls; Type: TABLE; Schema: zapyflow; Owner: -
--

CREATE TABLE zapyflow.former_urls (
    endpoint_key bigint NOT NULL,
    url_hash bigint NOT NULL,
    url text NOT NULL
);


--
-- Name: imported_rows; Type: TABLE; Schema: zapyflow; Owner: -
--

CREATE TABLE zapyflow.imported_rows (
    workspace_key bigint NOT NULL,
    endpoint_id text NOT NULL,
    record text NOT NULL
);


--
-- Name: kept_bodies; Type: TABLE; Schema: zapyflow; Owner: -
--

CREATE TABLE zapyflow.kept_bodies (
    event_key bigint NOT NULL,
    workspace_key bigint NOT NULL,
    needed_until bigint NOT NULL
);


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
    due_at bigint DEFAULT 0 NOT NULL,
    failing_since bigint DEFAULT 0 NOT NULL,
    certificate_expires_at bigint DEFAULT 0 NOT NULL,
    recipient text DEFAULT ''::text NOT NULL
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
    body bytea NOT NULL,
    tags bytea DEFAULT '\x'::bytea NOT NULL,
    headers bytea DEFAULT '\x'::bytea NOT NULL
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
    expires_at bigint NOT NULL,
    actor text DEFAULT ''::text NOT NULL,
    made_by bigint DEFAULT 0 NOT NULL
);


--
-- Name: pull_tests; Type: TABLE; Schema: zapyflow; Owner: -
--

CREATE TABLE zapyflow.pull_tests (
    key bigint NOT NULL,
    endpoint_key bigint NOT NULL,
    event text NOT NULL,
    event_id text NOT NULL,
    delivery_id text NOT NULL,
    encoding text NOT NULL,
    body bytea NOT NULL,
    expires_at bigint NOT NULL,
    is_pulled bigint DEFAULT 0 NOT NULL,
    status_code bigint DEFAULT 0 NOT NULL,
    excerpt bytea NOT NULL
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
    chain text NOT NULL COLLATE pg_catalog."C",
    shaped_size bigint DEFAULT '-1'::integer NOT NULL,
    erased_at bigint DEFAULT 0 NOT NULL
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
    status text NOT NULL,
    advanced bigint DEFAULT 0 NOT NULL,
    reasons text DEFAULT ''::text NOT NULL,
    bulk_key bigint DEFAULT 0 NOT NULL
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
    body bytea NOT NULL,
    tags bytea DEFAULT '\x'::bytea NOT NULL,
    headers bytea DEFAULT '\x'::bytea NOT NULL,
    digest bytea DEFAULT '\x'::bytea NOT NULL,
    workspace_key bigint DEFAULT 0 NOT NULL,
    size bigint DEFAULT 0 NOT NULL,
    source text DEFAULT ''::text NOT NULL,
    detail text DEFAULT ''::text NOT NULL
);


--
-- Name: run_progress; Type: TABLE; Schema: zapyflow; Owner: -
--

CREATE TABLE zapyflow.run_progress (
    subject text NOT NULL,
    filled_before bigint NOT NULL
);


--
-- Name: runs; Type: TABLE; Schema: zapyflow; Owner: -
--

CREATE TABLE zapyflow.runs (
    name text NOT NULL COLLATE pg_catalog."C",
    last_key bigint NOT NULL,
    first_key bigint NOT NULL
);


--
-- Name: sealing; Type: TABLE; Schema: zapyflow; Owner: -
--

CREATE TABLE zapyflow.sealing (
    key bigint NOT NULL,
    stage text DEFAULT 'waiting'::text NOT NULL,
    reached bigint DEFAULT 0 NOT NULL,
    up_to bigint DEFAULT 0 NOT NULL,
    done bigint DEFAULT 0 NOT NULL,
    total bigint DEFAULT 0 NOT NULL,
    CONSTRAINT sealing_key_check CHECK ((key = 1))
);


--
-- Name: shaped_bodies; Type: TABLE; Schema: zapyflow; Owner: -
--

CREATE TABLE zapyflow.shaped_bodies (
    delivery_key bigint NOT NULL,
    size integer NOT NULL,
    encoding text NOT NULL,
    body bytea NOT NULL,
    sealed smallint DEFAULT 0 NOT NULL
);


--
-- Name: shared_responses; Type: TABLE; Schema: zapyflow; Owner: -
--

CREATE TABLE zapyflow.shared_responses (
    key bigint NOT NULL,
    excerpt bytea NOT NULL
);


--
-- Name: sign_ins; Type: TABLE; Schema: zapyflow; Owner: -
--

CREATE TABLE zapyflow.sign_ins (
    key bigint NOT NULL,
    token_hash bytea NOT NULL,
    actor_kind text NOT NULL,
    actor_id text NOT NULL,
    actor_name text NOT NULL,
    role text NOT NULL,
    staff_digest text NOT NULL,
    address text NOT NULL,
    expires_at bigint NOT NULL
);


--
-- Name: state; Type: TABLE; Schema: zapyflow; Owner: -
--

CREATE TABLE zapyflow.state (
    key bigint NOT NULL,
    paused bigint DEFAULT 0 NOT NULL,
    starts bigint DEFAULT 0 NOT NULL,
    max_event_bytes bigint DEFAULT 1048576 NOT NULL,
    key_id text DEFAULT ''::text NOT NULL,
    version bigint DEFAULT 0 NOT NULL,
    upgrade_unfinished bigint DEFAULT 1 NOT NULL,
    event_keys bytea DEFAULT '\x'::bytea NOT NULL,
    header_prefix text DEFAULT 'X-ZapyFlow'::text NOT NULL,
    api_keys_version bigint DEFAULT 0 NOT NULL,
    wipes_wanted bigint DEFAULT 0 NOT NULL,
    shortest_lease bigint DEFAULT 0 NOT NULL,
    CONSTRAINT state_key_check CHECK ((key = 1))
);


--
-- Name: workspace_versions; Type: TABLE; Schema: zapyflow; Owner: -
--

CREATE TABLE zapyflow.workspace_versions (
    workspace_key bigint NOT NULL,
    version bigint NOT NULL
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
    deleted_at bigint DEFAULT 0 NOT NULL,
    mail_failed_at bigint DEFAULT 0 NOT NULL,
    mail_error text DEFAULT ''::text NOT NULL,
    sending text DEFAULT 'on'::text NOT NULL,
    had_shadow bigint DEFAULT 0 NOT NULL,
    publish_rate_limit bigint DEFAULT 0 NOT NULL,
    key_id text DEFAULT ''::text NOT NULL,
    data_key bytea DEFAULT '\x'::bytea NOT NULL,
    retention bigint DEFAULT '-1'::integer NOT NULL,
    payload_retention bigint DEFAULT '-1'::integer NOT NULL,
    bodies_checked_to bigint DEFAULT 0 NOT NULL,
    notify_emails text DEFAULT ''::text NOT NULL
);


--
-- Data for Name: activity; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.activity VALUES (1772452800000000, 1814991667200007169, 1814991667200001025, 0, 1, 470);
INSERT INTO zapyflow.activity VALUES (1772452800000000, 1814991667200009217, 1814991667200001025, 0, 1, 0);
INSERT INTO zapyflow.activity VALUES (1772452800000000, 1814991667200029697, 1814991667200027649, 1, 1, 892);


--
-- Data for Name: activity_totals; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.activity_totals VALUES (1772452800000000, 1, 3, 1363);


--
-- Data for Name: api_key_workspaces; Type: TABLE DATA; Schema: zapyflow; Owner: -
--



--
-- Data for Name: api_keys; Type: TABLE DATA; Schema: zapyflow; Owner: -
--



--
-- Data for Name: attempts; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.attempts VALUES (1814991667200013313, 1772452800000000, 0, 1, 0, 'transform_error', '', '\x0105482b6755c1a03fab9ce0402202ac508e5e9ecce12aae5716931e0d62c29cbcff497ab219ea17c40b7ff3cb93a1027944cffc89b8df68ecf2ffee819da81fd84b5c2bf6b67d691ccdb394678ed1b78cd208963b2a2337f71edb13190db3004d96c29b323cc2570383a1', 1, 2909423830346139971, 0);
INSERT INTO zapyflow.attempts VALUES (1814991667200014337, 1772452800000000, 470, 1, 500, 'server_error', '', '\x01ef6b88078f3c6e411017657a841c079e3a3f519566489363a023481942d5f0f7ce5a1e423486d857c6f58dfa0241c14b34ed3b0d', 1, 2909423830346139971, 0);
INSERT INTO zapyflow.attempts VALUES (1814991667200036865, 1772452800000000, 518, 1, 200, 'success', '', '\x', 0, 2603038649060568081, 0);
INSERT INTO zapyflow.attempts VALUES (1814991667200044033, 1772452800000000, 374, 1, 500, 'server_error', '', '\x', 0, 2603038649060568081, 0);


--
-- Data for Name: audit_log; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.audit_log VALUES (1814991667200002049, 'key', 'flag_ceb035fa151d', '--api-key', '--api-key', 'workspace.created', 1814991667200001025, 'sealed', 'workspace', 'sealed', '[{"field":"locale","to":"en"},{"field":"sending","to":"on"}]');
INSERT INTO zapyflow.audit_log VALUES (1814991667200008193, 'key', 'flag_ceb035fa151d', '--api-key', '--api-key', 'endpoint.created', 1814991667200001025, 'sealed', 'endpoint', 'shaped', '[{"field":"url","to":"http://hooks.customer.test:46275"},{"field":"transform","withheld":true},{"field":"secrets","withheld":true},{"field":"status","to":"enabled"}]');
INSERT INTO zapyflow.audit_log VALUES (1814991667200010241, 'key', 'flag_ceb035fa151d', '--api-key', '--api-key', 'endpoint.created', 1814991667200001025, 'sealed', 'endpoint', 'failing', '[{"field":"url","to":"http://hooks.customer.test:46275"},{"field":"filter","withheld":true},{"field":"transform","withheld":true},{"field":"secrets","withheld":true},{"field":"status","to":"enabled"}]');
INSERT INTO zapyflow.audit_log VALUES (1814991667200018433, 'key', 'flag_ceb035fa151d', '--api-key', '--api-key', 'endpoint.updated', 1814991667200001025, 'sealed', 'endpoint', 'shaped', '[{"field":"transform","withheld":true}]');
INSERT INTO zapyflow.audit_log VALUES (1814991667200023553, 'key', 'flag_ceb035fa151d', '--api-key', '--api-key', 'body.read', 0, '', 'rejected_event', '', '');
INSERT INTO zapyflow.audit_log VALUES (1814991667200028673, 'key', 'flag_ceb035fa151d', '--api-key', '--api-key', 'workspace.created', 1814991667200027649, 'acme', 'workspace', 'acme', '[{"field":"name","to":"Acme"},{"field":"owner_email","to":"owner@customer.test"},{"field":"locale","to":"pt-BR"},{"field":"sending","to":"on"}]');
INSERT INTO zapyflow.audit_log VALUES (1814991667200030721, 'key', 'flag_ceb035fa151d', '--api-key', '--api-key', 'endpoint.created', 1814991667200027649, 'acme', 'endpoint', 'orders', '[{"field":"url","to":"http://hooks.customer.test:43667"},{"field":"ordered","to":"true"},{"field":"secrets","withheld":true},{"field":"headers","to":"X-Tenant"},{"field":"status","to":"enabled"}]');
INSERT INTO zapyflow.audit_log VALUES (1814991667200032769, 'key', 'flag_ceb035fa151d', '--api-key', '--api-key', 'endpoint.created', 1814991667200027649, 'acme', 'endpoint', 'retired', '[{"field":"url","to":"http://hooks.customer.test:43667"},{"field":"secrets","withheld":true},{"field":"status","to":"enabled"}]');
INSERT INTO zapyflow.audit_log VALUES (1814991667200033793, 'key', 'flag_ceb035fa151d', '--api-key', '--api-key', 'endpoint.disabled', 1814991667200027649, 'acme', 'endpoint', 'retired', '[{"field":"status","from":"enabled","to":"disabled"}]');
INSERT INTO zapyflow.audit_log VALUES (1814991667200046081, 'key', 'flag_ceb035fa151d', '--api-key', '--api-key', 'dispatch.paused', 0, '', 'installation', '', '');
INSERT INTO zapyflow.audit_log VALUES (1814991667200051201, 'key', 'flag_ceb035fa151d', '--api-key', '--api-key', 'secret.rotated', 1814991667200027649, 'acme', 'endpoint', 'orders', '[{"field":"secrets","withheld":true}]');


--
-- Data for Name: broadcasts; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.broadcasts VALUES (1814991667200004097, 'to-all', 'order.created', '', 2816, 1, 1814991667200001025, 1814991667200001025, 1, 0, 1772452800000000, '\x', '\x', '\x', '\x53c37fe32ac17967c3125deeb4a72413');


--
-- Data for Name: bulk_recoveries; Type: TABLE DATA; Schema: zapyflow; Owner: -
--



--
-- Data for Name: deliveries; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.deliveries VALUES (1814991667200013313, 1814991667200012289, 1814991667200009217, 1814991667200012289, 1772452800000000, 1, 2, 1);
INSERT INTO zapyflow.deliveries VALUES (1814991667200014337, 1814991667200012289, 1814991667200007169, 1814991667200012289, 1772452800000000, 1, 0, 0);
INSERT INTO zapyflow.deliveries VALUES (1814991667200037889, 1814991667200035841, 1814991667200031745, 1814991667200035841, 1772452800000037, 0, 3, 1);
INSERT INTO zapyflow.deliveries VALUES (1814991667200036865, 1814991667200035841, 1814991667200029697, 1814991667200035841, 1772452800000000, 1, 1, 0);
INSERT INTO zapyflow.deliveries VALUES (1814991667200045057, 1814991667200043009, 1814991667200031745, 1814991667200043009, 1772452800000044, 0, 3, 1);
INSERT INTO zapyflow.deliveries VALUES (1814991667200044033, 1814991667200043009, 1814991667200029697, 1814991667200043009, 1772452800000000, 1, 0, 0);
INSERT INTO zapyflow.deliveries VALUES (1814991667200049153, 1814991667200048129, 1814991667200029697, 1814991667200048129, 1772452800000048, 0, 0, 0);
INSERT INTO zapyflow.deliveries VALUES (1814991667200050177, 1814991667200048129, 1814991667200031745, 1814991667200048129, 1772452800000049, 0, 3, 1);


--
-- Data for Name: endpoints; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.endpoints VALUES (1814991667200007169, 1814991667200001025, 'shaped', 'http://hooks.customer.test:46275/', '', '', 0, 0, 0, 0, '', 0, 0, 0, 0, 1, 0, 0, 1772452800000001, 0, 'ef4b066d', '\x01ef4b066d4c3b582b3c91c5d89efc20337403fdc06ae1b8563ae9978b2f1f61066b2c6e1690d17d05c27da998f07c08e38990830d14b9b55915b7fba7f2ec760f159365ebc6ea395b5315842fea2cdf672f1452333a662d8d6518aeeb7bd9c0193759a57054b033d1781a9abd', 'unstable', 1, 1, 1772452800000000, 1772452800000000, 'server_error', 500, 0, 0, '', 0, '', '"changed since"', '', '', 0, 0, 0, 0, '', '', 0, 0);
INSERT INTO zapyflow.endpoints VALUES (1814991667200029697, 1814991667200027649, 'orders', 'http://hooks.customer.test:43667/', '', '', 0, 0, 1, 0, '', 0, 0, 0, 0, 1, 1814991667200048129, 0, 1772452800000001, 0, 'ef4b066d', '\x01ef4b066d2e944fad2cb158cb236cb97c15fd1817f4675473994b537705cb1d626285901d2e1695ed531091ffe6e019997cc202c42567fb6c5913969c0821c5179b0d0f0e1523643e6810845822d188b40195b35f940fc7530f0d84718ac78872ae9cc7cc3a0928b52cdbf98a69e286a70656ad142fd382647fafa88f427c1b5a96b30a736f7f69c201cbd926b714bd9c0be9c8510db4635c1212d760731af9880bcfb3d6167e7a7a33b12d863c60bb063285b2b3bff951f4b536fafd14d30c95366f4b74cf6f76fd35f4d7ee833e33ebd4b8952ed0db7af6', 'unstable', 1, 1, 1772452800000000, 1772452800000000, 'server_error', 500, 0, 0, '', 0, '', '', '', '', 0, 0, 0, 0, '', '', 0, 0);
INSERT INTO zapyflow.endpoints VALUES (1814991667200031745, 1814991667200027649, 'retired', 'http://hooks.customer.test:43667/', '', '', 0, 0, 0, 0, 'manual', 1772452800000000, 0, 1, 1, 1, 1814991667200048129, 0, 1772452800000001, 0, 'ef4b066d', '\x01ef4b066df8bb35fadba22e19549447b1d53def7c13fd0a363c755587264c748dd90bc69cd714df16ef5d18c49564531f1ce60b7af1b37f33820f33f2de6b50bf0f41f6e76bb9658bb07731c8c93988b887f8959f7310373779460eb1757b8f39212504205c9d11c118c8df7e', 'idle', 0, 0, 0, 0, '', 0, 0, 0, '', 0, '', '', '', '', 0, 0, 0, 0, '', '', 0, 0);
INSERT INTO zapyflow.endpoints VALUES (1814991667200009217, 1814991667200001025, 'failing', 'http://hooks.customer.test:46275/', '', '', 0, 0, 0, 0, '', 0, 0, 0, 0, 1, 0, 0, 1772452800000000, 0, 'ef4b066d', '\x01ef4b066d08b12cb478bafb0ce312c472d82aa8e09c165d02bbc79126c8af3d68efa5c9eb48cccffcdfb79d71ca4d4b939e6d547f00dc7fa4472764d78972b4647b58973587df2a9037cd3850e06a86a35cd772b72cbd1ffadc86e0ab9229d1ed653dd9c6274ae32ba95ea662', 'idle', 0, 0, 0, 0, '', 0, 0, 0, '', 0, 'timestamp(body.text) > timestamp(0)', 'timestamp(body.text) > timestamp(0)', '', '', 0, 0, 0, 0, '', '', 0, 0);


--
-- Data for Name: erasures; Type: TABLE DATA; Schema: zapyflow; Owner: -
--



--
-- Data for Name: event_tags; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.event_tags VALUES (4832143616164063440, 1814991667200001025, 1814991667200006145);
INSERT INTO zapyflow.event_tags VALUES (4832143616164063440, 1814991667200001025, 1814991667200012289);


--
-- Data for Name: event_types; Type: TABLE DATA; Schema: zapyflow; Owner: -
--



--
-- Data for Name: events; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.events VALUES (1814991667200006145, 1814991667200001025, 2816, 'to-all', 'order.created', '', '\x03997c08fa1f761227e3b0e44aaee8874552c98df5d822ea448ddee324fe4e1dd3936df0082a899b255085cb6ca76ed5bacb1cfa2fab2a36e289bf2ce18dbf929ff226cbc4560c8697d2cec5954474e9088d2afb149942b0cb19b37f13c3dbe51d9cbd7aaa4b987cc059e1d20228a178128efa5b0fd53e210e25fa5f53cdfd297087465ae284e47c1b0f99b2838ac9b3856729a653052c4630fb7e4d05a22872b4379b7cd5df765e977c53b1b1d98afa803905bd36f26f7a5c35ab1b0f1941e1e117e82c84c85a37c9a389c10ddf440bc0697692045f9538865960bf1111eef56666b3fcc903be05480b3adbb21a137cb249b1c270981fb21b3cc1d0131dee97aa34b4c906310c56b4518632905955f82f14b2684672f5114d1865cde1e9b13c9707ed52d344cb2781d41c884d3bcbe29efe3533b5a265bc098834fdc47b3bd7deb4352a34684eae7b70a2567cbc2ec699fcdd89804fd4ba9b5aab54b32768dce1f3eaeab8fe81d631a17fe0f5b84577673b74cea1c576e3eb30685281fd33c5e0c82f70543721cf024fc181953c237d97fd467c469d34e094c5b0a7b4aa15639035ca4e70a36cdcf5e8dede43ffe4956a150711321959a568807c13588bc9960f51bdb626180f79704b74d346cb3ef312d926a8faef3156d6bbdf361a9d7f92e430d1d4a4650269b914363319c0d5ce0d421e75ab902508d230dbf7b6d15e56aa2a478172dcc6d4eb4cc4ecbe099733c9e241a5bbeae0dd64c5893d87cc83887c6bb8a9b5b44816d7504d78a8df77b1fc4cd87db8aaf77d5409c17f1feb90758f3b6b77ffff7e9634db582646b0a431', '\x0169ccdd8ef76001fde9cc33bd9926b53ccb1b924e6a7d1c998c02fe8e7746f302f74ef3c94c8be6a195690d', '\x430f3904612168d0', '\x01eb5e529c9ec83069626453b3617d76f572934d7f5012c898b3a9e7470c0fcbe6c9dfd02f79', '\x', '\x', '\xb970374fd4039d722807d69dbeecf049', 0);
INSERT INTO zapyflow.events VALUES (1814991667200012289, 1814991667200001025, 2816, 'retrying', 'order.created', '', '\x03c96677dc480750abc5b959af60486e8492e2fb9f2f23000dab3c630f945b49ca936a6efa600ee936491754edc19e8c885c479e7285ac1d3790785abb09f971d67df7cbb1253bd71cabfb3a76c4c5e76d1a5b251281814d32e39ba2247e3ab27b0f82db14cf534e97e7a64be67c25eb7aecfc94ef234d8e604d6d67745d0856d05839e5ff19be01bf15f0633f721be77e9535f311a109118b44c1c6a7a4ab1ae0aa37dec81e3b24900b8c53a4880b8a0d637037ee0684f4ce9087d62dec8fe1b53bef86f0e828aaeecad99bad78de94e2426df7d56d7444165239ee65201c9e92efec06f62f51c118e6402bd79bec4622ec649512d090c72e549dfcbb204ddb39d45d88d88745b0465a15acba23daf050705f614b1218455baf51b7740eb202f9fb5e7588720d18f375909932e4170507f63492e3bfdc2de0346d5f2727cec5eef83b97f8069aeba6b7a39733f3f2e3c928637d6d58ae2db67e75fe8654772fdb3bbb2d12371dba779776de59b7b7badc3e1f8308c4f3e06efd9b9f776399c237228c86c2ade8ed257d8c5db9a3937d0ad86e3e460837a84408c34fcb18d4604e7702497c5061800652f70342b9f5f55bb86a260dfa6c51ce05781c02245dd725bda5e373bb64803750b7a7d7624ed322f7022206d3177b956fdf30502a96f9bef58118544b853666bb2ff5672e2665f7d769092dcedc23361d5cb4e1bfb9fad1554ccfb2740f8f406c6f505e5170f7337d125cf5b6b9245ea5000af3272c775e4ace3ccf6c33a3547c41457da2575b9a40d8624b4549abdbfe61e65ee01e6e0267af911b355a19824144269a21dd6b', '\x011583083c94dec6f012e388f5e2288c73f48096abe36fbceda67af2db2b4d4953539e2b8e14e4d2323ab05e', '\x430f3904612168d0', '\x01ef45e9a3b1366f5de74fc9eeed09ead1c3e60d172af952ab1a263615c03fd7d4a76c14bd20', '\x', '\x016f32745791e4d9c045ee010759ff87ddd1b486aa2965e4f1ffd254319a1204d08b3d9c8095a4ec8f13e5a5e9d6059ac88e5325b3159c79216faf613dc4cd4e80772951ddf8344f3fa5b355bf1e6e05cee9bbb4bdbbc085507d1ab87c25471b8d63dd33b61f20f454f4203ceb6346de36e3deef1da3', '\x322621695499a57b68d2677c55b6ea57', 0);
INSERT INTO zapyflow.events VALUES (1814991667200017409, 1814991667200000001, 206, 'evt_34r2akgsr0y02', 'delivery.failed', '', '\x0172c917afb5b91fafc25cc6429b22f9c7cf0ba39cb0b50195b185cc5ceb5db2135849ab95a6f37defb3d1fcc4e9e70e197897c6bdd32f57813f9bd821c6c997b9e2d0b73100da2fbac455ffbee7a6ecb1d57d2e518824a8ed631b544f412f5cc4c3a922cd2e6572a45218769a177e01cd6924d2816ba55249538fbe014cdae5e0aefdff0aa2415a1234bfc89b47d00ac94907af600978118d95948c3ca87e9b1d0867b5148696e6382a02d1f37293764e7251249af8e7eff76424eefec1cd158fa5dad460153a411c528eab964a74737a48674e9686b2085f39705e18479f66117776103c4e28d56489d2', '\x', '\x', '\x', '\x', '\x', '\xde5f0bc62bf01cc5b310cd9fa1c286d4', 0);
INSERT INTO zapyflow.events VALUES (1814991667200026625, 1814991667200000001, 113, 'evt_34r2akgsr1g02', 'event.rejected', '', '\x018c881e3eef16cb3c2991b3b11b670387bf4466a0412082e5624c995592af2d0de538aceb4441dfdb2cfa065ce59de417a095e4a297e8610a06d6838fd9e9a0ef31ab652b891992060d255ad355eba9656c119768e8109b693142e96b9b597254412ec34e8329867cf4b2bfc6ccea4c2adbe792ee37bfa03df3454cd07a581140e636b8057a8d3beb27890b8c22', '\x', '\x', '\x', '\x', '\x', '\xa5052f7254f067001ccdad12ebe549ef', 0);
INSERT INTO zapyflow.events VALUES (1814991667200035841, 1814991667200027649, 59, 'done', 'order.created', 'ord_1', '\x01833266b867db8fc847edc64cc284d63ccf0edbc710825243544c8f5a796534ee8d8260af41d22ac266ed160fd446f34695e2b4b88f6f2542c30ae28c88e641fef149286d73c5014e3530b61f902ca0a5efb3fec2e66d71', '\x', '\x', '\x', '\x', '\x', '\x6015fe5c644c26957941e3b5f6489a13', 0);
INSERT INTO zapyflow.events VALUES (1814991667200040961, 1814991667200000001, 124, 'evt_34r2akgsr2c02', 'endpoint.disabled', '', '\x012220b84be19565bd25ef4310438381d9cdd2dfd8975c838caf66e19a347e1b43f4fd7996e6fb4c18c6dd57dd1c4a6a5dcd21e09a1c4cd6cd8ef9e2ac7d3ced04ccbc169e2df393bdd7f6314811ae76703fc244c89ef6303a5f7f480b41302ec86af2a7308a3b46ac964833d5740bc969c20ca578d6673c9cccaad6708428580c84a28f7db49409b7e0268405e5f46790d7aa549597e13dd8', '\x', '\x', '\x', '\x', '\x', '\xe891d810894e37f7b7b1e17da4909f18', 0);
INSERT INTO zapyflow.events VALUES (1814991667200043009, 1814991667200027649, 59, 'retrying', 'order.created', 'ord_1', '\x0176615405d04cef35549b9402823e1e24f6bb94256b7f1875be2fa19708b95cfd425bed5f6d59f078fad9609e6ede3813527164ce22c9f4816276ce1c87516681d6ebe9ca7609fa62e8695e836a1d75abd55d6c57226c3a', '\x', '\x', '\x', '\x', '\x', '\xa6abb90a6ab19a15ad0a46d51e74e2ac', 0);
INSERT INTO zapyflow.events VALUES (1814991667200048129, 1814991667200027649, 59, 'waiting', 'order.created', 'ord_1', '\x01adefd373cbc6a19a8681817b406ec4bced0385e08d983bd5779dc51886d9c6c03bbcee7496e55dc04662e6f6e828ed2634dca3668cc708993c4f5edf6bdb9c72d76d47dbf13658f6e9109d0e3b9c7884d06dad6e602400', '\x', '\x', '\x', '\x', '\x', '\xbf2586a5c4f3b70edcaad8cdd00e94e4', 0);


--
-- Data for Name: fan_outs; Type: TABLE DATA; Schema: zapyflow; Owner: -
--



--
-- Data for Name: former_urls; Type: TABLE DATA; Schema: zapyflow; Owner: -
--



--
-- Data for Name: imported_rows; Type: TABLE DATA; Schema: zapyflow; Owner: -
--



--
-- Data for Name: kept_bodies; Type: TABLE DATA; Schema: zapyflow; Owner: -
--



--
-- Data for Name: migrations; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.migrations VALUES (1, 1);
INSERT INTO zapyflow.migrations VALUES (2, 1);
INSERT INTO zapyflow.migrations VALUES (3, 1);
INSERT INTO zapyflow.migrations VALUES (4, 1);
INSERT INTO zapyflow.migrations VALUES (5, 1);
INSERT INTO zapyflow.migrations VALUES (6, 1);
INSERT INTO zapyflow.migrations VALUES (7, 1);
INSERT INTO zapyflow.migrations VALUES (8, 1);
INSERT INTO zapyflow.migrations VALUES (9, 1);
INSERT INTO zapyflow.migrations VALUES (10, 1);
INSERT INTO zapyflow.migrations VALUES (11, 1);
INSERT INTO zapyflow.migrations VALUES (12, 1);
INSERT INTO zapyflow.migrations VALUES (13, 1);
INSERT INTO zapyflow.migrations VALUES (14, 1);
INSERT INTO zapyflow.migrations VALUES (15, 1);
INSERT INTO zapyflow.migrations VALUES (16, 1);
INSERT INTO zapyflow.migrations VALUES (17, 1);
INSERT INTO zapyflow.migrations VALUES (18, 1);
INSERT INTO zapyflow.migrations VALUES (19, 1);
INSERT INTO zapyflow.migrations VALUES (20, 1);
INSERT INTO zapyflow.migrations VALUES (21, 1);
INSERT INTO zapyflow.migrations VALUES (22, 1);
INSERT INTO zapyflow.migrations VALUES (23, 23);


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
-- Data for Name: pull_tests; Type: TABLE DATA; Schema: zapyflow; Owner: -
--



--
-- Data for Name: queue; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.queue VALUES (1814991667200014337, 1814991667200007169, 1814991667200012289, 1772452835485487, 0, 0, 1814991667200012289, 2816, 1, 0, '', 29, 0);
INSERT INTO zapyflow.queue VALUES (1814991667200044033, 1814991667200029697, 1814991667200043009, 1772452831010902, 0, 0, 1814991667200043009, 59, 1, 0, '#ord_1', -1, 0);
INSERT INTO zapyflow.queue VALUES (1814991667200049153, 1814991667200029697, 1814991667200048129, 1772452800000048, 0, 0, 1814991667200048129, 59, 0, 2, '#ord_1', -1, 0);


--
-- Data for Name: recoveries; Type: TABLE DATA; Schema: zapyflow; Owner: -
--



--
-- Data for Name: rejected_events; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.rejected_events VALUES (1814991667200022529, 'sealed', 'retrying', 'e', '', 'id_conflict', '\x018fc42b38af76e9970d4b50a41a0edbf29a0d51eb7fd33f9e030af2deb4686002923940', '\x', '\x', '\x53b52c84325ff24c656765f1b2436fe2', 1814991667200001025, 7, '', '');


--
-- Data for Name: run_progress; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.run_progress VALUES ('names', 9223372036854775807);
INSERT INTO zapyflow.run_progress VALUES ('failures', 9223372036854775807);


--
-- Data for Name: runs; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.runs VALUES ('order.created', 1814991667200006145, 1814991667200006145);
INSERT INTO zapyflow.runs VALUES ('order.created', 1814991667200014337, 1814991667200012289);
INSERT INTO zapyflow.runs VALUES ('!failed', 1814991667200013313, 1814991667200013313);
INSERT INTO zapyflow.runs VALUES ('delivery.failed', 1814991667200017409, 1814991667200017409);
INSERT INTO zapyflow.runs VALUES ('event.rejected', 1814991667200026625, 1814991667200026625);
INSERT INTO zapyflow.runs VALUES ('order.created', 1814991667200038913, 1814991667200035841);
INSERT INTO zapyflow.runs VALUES ('endpoint.disabled', 1814991667200040961, 1814991667200040961);
INSERT INTO zapyflow.runs VALUES ('order.created', 1814991667200047105, 1814991667200043009);
INSERT INTO zapyflow.runs VALUES ('order.created', 1814991667200052225, 1814991667200048129);


--
-- Data for Name: sealing; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.sealing VALUES (1, 'done', 0, 0, 0, 0);


--
-- Data for Name: shaped_bodies; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.shaped_bodies VALUES (1814991667200014337, 29, '', '\x01251573af4fa4d74535a362d44a903131cbc4686eddcf54bda741026dfbeaa2a73c0830e6e1be26a4d8815fbfe3f68abbd0f192c391354d5e66', 1);


--
-- Data for Name: shared_responses; Type: TABLE DATA; Schema: zapyflow; Owner: -
--



--
-- Data for Name: sign_ins; Type: TABLE DATA; Schema: zapyflow; Owner: -
--



--
-- Data for Name: state; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.state VALUES (1, 1, 1, 1048576, 'ef4b066d', 1, 0, '\x01ef4b066d69bbecbf5a6a950fce050b3bf78a111d2c3a078c47b3415e61be07145e4bc018cc7d3b7a34527f930dda2c7d691667a987167201256ae64a252524953fb048e38913e1a771074dd5417d3c0a4aded7bcb3530de14ee2ed47670a7bd88555031abb5d7dce553469a27af13722b47975f62671f16e4d', 'X-ZapyFlow', 0, 0, 15000000);


--
-- Data for Name: workspace_versions; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.workspace_versions VALUES (1814991667200000001, 1);
INSERT INTO zapyflow.workspace_versions VALUES (1814991667200001025, 1798713683696747);
INSERT INTO zapyflow.workspace_versions VALUES (1814991667200027649, 1798713683832466);


--
-- Data for Name: workspaces; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.workspaces VALUES (1814991667200000001, '_operator', 'Operator', '', 'en', '_operator
operator
', 0, 0, '', '', 0, 0, 'ef4b066d', '\x01ef4b066d69f6fa2d1123896052808fc813186adf9a65af38c093020d83ff5de7508364a24ba1620e99149b6d1b82f0235bf396b5972d33b3841edd676eff80e7ab76c826856fb2ba', -1, -1, 0, '');
INSERT INTO zapyflow.workspaces VALUES (1814991667200001025, 'sealed', '', '', 'en', 'sealed

', 0, 0, '', 'on', 0, 0, 'ef4b066d', '\x01ef4b066de5be55b48cab1b9cfbc1ed21ce197233e1678d0bf26e8107c073a7c1df2d0f5a91acbb582b88452e2b393d789b99803f42eadd60af1ac31e19bc60e5fad58ae4bbd320cb', -1, -1, 0, '');
INSERT INTO zapyflow.workspaces VALUES (1814991667200027649, 'acme', 'Acme', 'owner@customer.test', 'pt-BR', 'acme
acme
owner@customer.test', 0, 0, '', 'on', 0, 0, 'ef4b066d', '\x01ef4b066ddbf3607133051b52409347026ad654e7163999ff2d9e44e40e0b723ac7088baafa53a317d38fa3ab5f7566a2dff45d956c00b91274bab7e00e30cbf548213f403459574b', -1, -1, 0, '');


--
-- Name: outbox_key_seq; Type: SEQUENCE SET; Schema: zapyflow; Owner: -
--

SELECT pg_catalog.setval('zapyflow.outbox_key_seq', 4, true);


--
-- Name: activity activity_pkey; Type: CONSTRAINT; Schema: zapyflow; Owner: -
--

ALTER TABLE ONLY zapyflow.activity
    ADD CONSTRAINT activity_pkey PRIMARY KEY (hour, endpoint_key);


--
-- Name: activity_totals activity_totals_pkey; Type: CONSTRAINT; Schema: zapyflow; Owner: -
--

ALTER TABLE ONLY zapyflow.activity_totals
    ADD CONSTRAINT activity_totals_pkey PRIMARY KEY (hour);


--
-- Name: api_key_workspaces api_key_workspaces_pkey; Type: CONSTRAINT; Schema: zapyflow; Owner: -
--

ALTER TABLE ONLY zapyflow.api_key_workspaces
    ADD CONSTRAINT api_key_workspaces_pkey PRIMARY KEY (api_key, workspace_key);


--
-- Name: api_keys api_keys_pkey; Type: CONSTRAINT; Schema: zapyflow; Owner: -
--

ALTER TABLE ONLY zapyflow.api_keys
    ADD CONSTRAINT api_keys_pkey PRIMARY KEY (key);


--
-- Name: attempts attempts_pkey; Type: CONSTRAINT; Schema: zapyflow; Owner: -
--

ALTER TABLE ONLY zapyflow.attempts
    ADD CONSTRAINT attempts_pkey PRIMARY KEY (delivery_key, number);


--
-- Name: audit_log audit_log_pkey; Type: CONSTRAINT; Schema: zapyflow; Owner: -
--

ALTER TABLE ONLY zapyflow.audit_log
    ADD CONSTRAINT audit_log_pkey PRIMARY KEY (key);


--
-- Name: broadcasts broadcasts_id_key; Type: CONSTRAINT; Schema: zapyflow; Owner: -
--

ALTER TABLE ONLY zapyflow.broadcasts
    ADD CONSTRAINT broadcasts_id_key UNIQUE (id);


--
-- Name: broadcasts broadcasts_pkey; Type: CONSTRAINT; Schema: zapyflow; Owner: -
--

ALTER TABLE ONLY zapyflow.broadcasts
    ADD CONSTRAINT broadcasts_pkey PRIMARY KEY (key);


--
-- Name: bulk_recoveries bulk_recoveries_pkey; Type: CONSTRAINT; Schema: zapyflow; Owner: -
--

ALTER TABLE ONLY zapyflow.bulk_recoveries
    ADD CONSTRAINT bulk_recoveries_pkey PRIMARY KEY (key);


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
-- Name: erasures erasures_pkey; Type: CONSTRAINT; Schema: zapyflow; Owner: -
--

ALTER TABLE ONLY zapyflow.erasures
    ADD CONSTRAINT erasures_pkey PRIMARY KEY (key);


--
-- Name: event_tags event_tags_pkey; Type: CONSTRAINT; Schema: zapyflow; Owner: -
--

ALTER TABLE ONLY zapyflow.event_tags
    ADD CONSTRAINT event_tags_pkey PRIMARY KEY (hash, workspace_key, event_key);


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
-- Name: fan_outs fan_outs_pkey; Type: CONSTRAINT; Schema: zapyflow; Owner: -
--

ALTER TABLE ONLY zapyflow.fan_outs
    ADD CONSTRAINT fan_outs_pkey PRIMARY KEY (key);


--
-- Name: former_urls former_urls_pkey; Type: CONSTRAINT; Schema: zapyflow; Owner: -
--

ALTER TABLE ONLY zapyflow.former_urls
    ADD CONSTRAINT former_urls_pkey PRIMARY KEY (endpoint_key, url_hash);


--
-- Name: imported_rows imported_rows_pkey; Type: CONSTRAINT; Schema: zapyflow; Owner: -
--

ALTER TABLE ONLY zapyflow.imported_rows
    ADD CONSTRAINT imported_rows_pkey PRIMARY KEY (workspace_key, endpoint_id);


--
-- Name: kept_bodies kept_bodies_pkey; Type: CONSTRAINT; Schema: zapyflow; Owner: -
--

ALTER TABLE ONLY zapyflow.kept_bodies
    ADD CONSTRAINT kept_bodies_pkey PRIMARY KEY (event_key);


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
-- Name: pull_tests pull_tests_pkey; Type: CONSTRAINT; Schema: zapyflow; Owner: -
--

ALTER TABLE ONLY zapyflow.pull_tests
    ADD CONSTRAINT pull_tests_pkey PRIMARY KEY (key);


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
-- Name: run_progress run_progress_pkey; Type: CONSTRAINT; Schema: zapyflow; Owner: -
--

ALTER TABLE ONLY zapyflow.run_progress
    ADD CONSTRAINT run_progress_pkey PRIMARY KEY (subject);


--
-- Name: runs runs_pkey; Type: CONSTRAINT; Schema: zapyflow; Owner: -
--

ALTER TABLE ONLY zapyflow.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (name, last_key, first_key);


--
-- Name: sealing sealing_pkey; Type: CONSTRAINT; Schema: zapyflow; Owner: -
--

ALTER TABLE ONLY zapyflow.sealing
    ADD CONSTRAINT sealing_pkey PRIMARY KEY (key);


--
-- Name: shaped_bodies shaped_bodies_pkey; Type: CONSTRAINT; Schema: zapyflow; Owner: -
--

ALTER TABLE ONLY zapyflow.shaped_bodies
    ADD CONSTRAINT shaped_bodies_pkey PRIMARY KEY (delivery_key);


--
-- Name: shared_responses shared_responses_pkey; Type: CONSTRAINT; Schema: zapyflow; Owner: -
--

ALTER TABLE ONLY zapyflow.shared_responses
    ADD CONSTRAINT shared_responses_pkey PRIMARY KEY (key);


--
-- Name: sign_ins sign_ins_pkey; Type: CONSTRAINT; Schema: zapyflow; Owner: -
--

ALTER TABLE ONLY zapyflow.sign_ins
    ADD CONSTRAINT sign_ins_pkey PRIMARY KEY (key);


--
-- Name: sign_ins sign_ins_token_hash_key; Type: CONSTRAINT; Schema: zapyflow; Owner: -
--

ALTER TABLE ONLY zapyflow.sign_ins
    ADD CONSTRAINT sign_ins_token_hash_key UNIQUE (token_hash);


--
-- Name: state state_pkey; Type: CONSTRAINT; Schema: zapyflow; Owner: -
--

ALTER TABLE ONLY zapyflow.state
    ADD CONSTRAINT state_pkey PRIMARY KEY (key);


--
-- Name: workspace_versions workspace_versions_pkey; Type: CONSTRAINT; Schema: zapyflow; Owner: -
--

ALTER TABLE ONLY zapyflow.workspace_versions
    ADD CONSTRAINT workspace_versions_pkey PRIMARY KEY (workspace_key);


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
-- Name: audit_log_by_action; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX audit_log_by_action ON zapyflow.audit_log USING btree (action, key);


--
-- Name: audit_log_by_actor_id; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX audit_log_by_actor_id ON zapyflow.audit_log USING btree (actor_id, key);


--
-- Name: audit_log_by_actor_name; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX audit_log_by_actor_name ON zapyflow.audit_log USING btree (actor_search, key);


--
-- Name: audit_log_by_target; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX audit_log_by_target ON zapyflow.audit_log USING btree (target_id, key);


--
-- Name: audit_log_by_workspace; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX audit_log_by_workspace ON zapyflow.audit_log USING btree (workspace_key, key);


--
-- Name: audit_log_by_workspace_id; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX audit_log_by_workspace_id ON zapyflow.audit_log USING btree (workspace_id, key);


--
-- Name: audit_log_with_changes; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX audit_log_with_changes ON zapyflow.audit_log USING btree (workspace_key) WHERE (changes <> ''::text);


--
-- Name: broadcasts_running; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX broadcasts_running ON zapyflow.broadcasts USING btree (key) WHERE (finished_at = 0);


--
-- Name: bulk_recoveries_running; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX bulk_recoveries_running ON zapyflow.bulk_recoveries USING btree (key) WHERE (status = 'running'::text);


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
-- Name: endpoints_by_shared_id; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX endpoints_by_shared_id ON zapyflow.endpoints USING btree (((id || ''::text)));


--
-- Name: endpoints_deleted; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX endpoints_deleted ON zapyflow.endpoints USING btree (key) WHERE (deleted_at <> 0);


--
-- Name: endpoints_disabled; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX endpoints_disabled ON zapyflow.endpoints USING btree (key) WHERE ((disabled_reason <> ''::text) AND (deleted_at = 0));


--
-- Name: endpoints_expiring; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX endpoints_expiring ON zapyflow.endpoints USING btree (certificate_expires_at) WHERE ((disabled_reason = ''::text) AND (certificate_expires_at <> 0) AND (certificate_expires_at <> certificate_warned_of));


--
-- Name: endpoints_failing; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX endpoints_failing ON zapyflow.endpoints USING btree (key) WHERE ((disabled_reason = ''::text) AND (health = 'failing'::text));


--
-- Name: endpoints_pulled; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX endpoints_pulled ON zapyflow.endpoints USING btree (key) WHERE (type = 'pull'::text);


--
-- Name: endpoints_unsettled; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX endpoints_unsettled ON zapyflow.endpoints USING btree (key) WHERE (settled_epoch < epoch);


--
-- Name: erasures_by_workspace; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX erasures_by_workspace ON zapyflow.erasures USING btree (workspace_key, key);


--
-- Name: erasures_running; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX erasures_running ON zapyflow.erasures USING btree (key) WHERE (finished_at = 0);


--
-- Name: events_by_id; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE UNIQUE INDEX events_by_id ON zapyflow.events USING btree (id, ((workspace_key + 0)));


--
-- Name: events_by_workspace; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX events_by_workspace ON zapyflow.events USING btree (workspace_key, key);


--
-- Name: fan_outs_by_endpoint; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX fan_outs_by_endpoint ON zapyflow.fan_outs USING btree (endpoint_key, next_position);


--
-- Name: fan_outs_by_workspace; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX fan_outs_by_workspace ON zapyflow.fan_outs USING btree (workspace_key, next_event, key);


--
-- Name: kept_bodies_by_workspace; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX kept_bodies_by_workspace ON zapyflow.kept_bodies USING btree (workspace_key, needed_until);


--
-- Name: outbox_by_workspace; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX outbox_by_workspace ON zapyflow.outbox USING btree (workspace_id, ((key + 0)));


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
-- Name: recoveries_by_bulk; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX recoveries_by_bulk ON zapyflow.recoveries USING btree (bulk_key) WHERE (bulk_key <> 0);


--
-- Name: recoveries_by_endpoint; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX recoveries_by_endpoint ON zapyflow.recoveries USING btree (endpoint_key, key);


--
-- Name: recoveries_running; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX recoveries_running ON zapyflow.recoveries USING btree (key) WHERE (status = 'running'::text);


--
-- Name: runs_by_end; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX runs_by_end ON zapyflow.runs USING btree (((last_key + 0)));


--
-- Name: sign_ins_by_expiry; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX sign_ins_by_expiry ON zapyflow.sign_ins USING btree (expires_at);


--
-- Name: workspaces_by_id; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE UNIQUE INDEX workspaces_by_id ON zapyflow.workspaces USING btree (id) WHERE (deleted_at = 0);


--
-- Name: workspaces_by_payload_retention; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX workspaces_by_payload_retention ON zapyflow.workspaces USING btree (payload_retention) WHERE (payload_retention >= 0);


--
-- Name: workspaces_by_retention; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX workspaces_by_retention ON zapyflow.workspaces USING btree (retention) WHERE (retention >= 0);


--
-- Name: workspaces_deleted; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX workspaces_deleted ON zapyflow.workspaces USING btree (key) WHERE (deleted_at <> 0);


--
-- Name: workspaces_with_shadow; Type: INDEX; Schema: zapyflow; Owner: -
--

CREATE INDEX workspaces_with_shadow ON zapyflow.workspaces USING btree (sending) WHERE (had_shadow = 1);


--
-- Name: endpoints refuse_format_1; Type: TRIGGER; Schema: zapyflow; Owner: -
--

CREATE TRIGGER refuse_format_1 BEFORE DELETE ON zapyflow.endpoints FOR EACH STATEMENT EXECUTE FUNCTION zapyflow.refuse_format_1();


--
-- Name: event_types refuse_format_1; Type: TRIGGER; Schema: zapyflow; Owner: -
--

CREATE TRIGGER refuse_format_1 BEFORE DELETE ON zapyflow.event_types FOR EACH STATEMENT EXECUTE FUNCTION zapyflow.refuse_format_1();


--
-- Name: events refuse_format_1; Type: TRIGGER; Schema: zapyflow; Owner: -
--

CREATE TRIGGER refuse_format_1 BEFORE DELETE ON zapyflow.events FOR EACH STATEMENT EXECUTE FUNCTION zapyflow.refuse_format_1();


--
-- Name: notices refuse_format_1; Type: TRIGGER; Schema: zapyflow; Owner: -
--

CREATE TRIGGER refuse_format_1 BEFORE UPDATE ON zapyflow.notices FOR EACH STATEMENT EXECUTE FUNCTION zapyflow.refuse_format_1();


--
-- Name: portal_links refuse_format_1; Type: TRIGGER; Schema: zapyflow; Owner: -
--

CREATE TRIGGER refuse_format_1 BEFORE DELETE ON zapyflow.portal_links FOR EACH STATEMENT EXECUTE FUNCTION zapyflow.refuse_format_1();


--
-- Name: recoveries refuse_format_1; Type: TRIGGER; Schema: zapyflow; Owner: -
--

CREATE TRIGGER refuse_format_1 BEFORE DELETE ON zapyflow.recoveries FOR EACH STATEMENT EXECUTE FUNCTION zapyflow.refuse_format_1();


--
-- Name: rejected_events refuse_format_1; Type: TRIGGER; Schema: zapyflow; Owner: -
--

CREATE TRIGGER refuse_format_1 BEFORE DELETE ON zapyflow.rejected_events FOR EACH STATEMENT EXECUTE FUNCTION zapyflow.refuse_format_1();


--
-- Name: workspaces refuse_format_1; Type: TRIGGER; Schema: zapyflow; Owner: -
--

CREATE TRIGGER refuse_format_1 BEFORE INSERT OR DELETE ON zapyflow.workspaces FOR EACH STATEMENT EXECUTE FUNCTION zapyflow.refuse_format_1();


--
-- Name: SCHEMA zapyflow; Type: ACL; Schema: -; Owner: -
--

GRANT USAGE ON SCHEMA zapyflow TO PUBLIC;


--
-- Name: FUNCTION enqueue(workspace text, event text, content text, enveloped boolean, id text, ordering_key text); Type: ACL; Schema: zapyflow; Owner: -
--

REVOKE ALL ON FUNCTION zapyflow.enqueue(workspace text, event text, content text, enveloped boolean, id text, ordering_key text) FROM PUBLIC;


--
-- Name: FUNCTION enqueue(workspace text, event text, content text, enveloped boolean, id text, ordering_key text, tags text[], headers jsonb); Type: ACL; Schema: zapyflow; Owner: -
--

REVOKE ALL ON FUNCTION zapyflow.enqueue(workspace text, event text, content text, enveloped boolean, id text, ordering_key text, tags text[], headers jsonb) FROM PUBLIC;


--
-- Name: FUNCTION header_lines(headers jsonb); Type: ACL; Schema: zapyflow; Owner: -
--

REVOKE ALL ON FUNCTION zapyflow.header_lines(headers jsonb) FROM PUBLIC;


--
-- Name: FUNCTION is_one_line(value text, max_length integer); Type: ACL; Schema: zapyflow; Owner: -
--

REVOKE ALL ON FUNCTION zapyflow.is_one_line(value text, max_length integer) FROM PUBLIC;


--
-- Name: FUNCTION publish(workspace text, event text, data text, id text, ordering_key text, tags text[], headers jsonb); Type: ACL; Schema: zapyflow; Owner: -
--

REVOKE ALL ON FUNCTION zapyflow.publish(workspace text, event text, data text, id text, ordering_key text, tags text[], headers jsonb) FROM PUBLIC;


--
-- Name: FUNCTION publish_format_1(workspace text, event text, data text, id text, ordering_key text); Type: ACL; Schema: zapyflow; Owner: -
--

REVOKE ALL ON FUNCTION zapyflow.publish_format_1(workspace text, event text, data text, id text, ordering_key text) FROM PUBLIC;


--
-- Name: FUNCTION publish_payload(workspace text, event text, payload text, id text, ordering_key text, tags text[], headers jsonb); Type: ACL; Schema: zapyflow; Owner: -
--

REVOKE ALL ON FUNCTION zapyflow.publish_payload(workspace text, event text, payload text, id text, ordering_key text, tags text[], headers jsonb) FROM PUBLIC;


--
-- Name: FUNCTION publish_payload_format_1(workspace text, event text, payload text, id text, ordering_key text); Type: ACL; Schema: zapyflow; Owner: -
--

REVOKE ALL ON FUNCTION zapyflow.publish_payload_format_1(workspace text, event text, payload text, id text, ordering_key text) FROM PUBLIC;


--
-- Name: FUNCTION start_again(); Type: ACL; Schema: zapyflow; Owner: -
--

REVOKE ALL ON FUNCTION zapyflow.start_again() FROM PUBLIC;


--
-- Name: FUNCTION tag_lines(tags text[]); Type: ACL; Schema: zapyflow; Owner: -
--

REVOKE ALL ON FUNCTION zapyflow.tag_lines(tags text[]) FROM PUBLIC;


--
-- Name: FUNCTION trim_space(value text); Type: ACL; Schema: zapyflow; Owner: -
--

REVOKE ALL ON FUNCTION zapyflow.trim_space(value text) FROM PUBLIC;


--
-- PostgreSQL database dump complete
--


