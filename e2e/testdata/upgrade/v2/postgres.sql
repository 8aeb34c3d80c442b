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
    url_hash integer DEFAULT 0 NOT NULL,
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
    url_hash integer NOT NULL,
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

INSERT INTO zapyflow.activity VALUES (1772452800000000, 1814991667200007169, 1814991667200001025, 0, 1, 445);
INSERT INTO zapyflow.activity VALUES (1772452800000000, 1814991667200009217, 1814991667200001025, 0, 1, 0);
INSERT INTO zapyflow.activity VALUES (1772452800000000, 1814991667200029697, 1814991667200027649, 1, 1, 1371);


--
-- Data for Name: activity_totals; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.activity_totals VALUES (1772452800000000, 1, 3, 1817);


--
-- Data for Name: api_key_workspaces; Type: TABLE DATA; Schema: zapyflow; Owner: -
--



--
-- Data for Name: api_keys; Type: TABLE DATA; Schema: zapyflow; Owner: -
--



--
-- Data for Name: attempts; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.attempts VALUES (1814991667200013313, 1772452800000000, 0, 1, 0, 'transform_error', '', '\x01448854e54f52b57a83d1ec2bb3d943c3174592e8da6ae962cc89612409490fb8dacfb26abc0fab4161d7c87f76dc8ec8cc0017f92cfbf0fbc08fd2377c3aea347ab33035013200bc31b9a80fdae7e95968a061d71359db49dbb46582ffa1764cd8c1ad7f8254c6542fa1', 1, 1741706454, 0);
INSERT INTO zapyflow.attempts VALUES (1814991667200014337, 1772452800000000, 445, 1, 500, 'server_error', '', '\x0135eff6b329293cc0a51b65ddd170d2743508bf56e729bd708902a54397605bb6ab2de37f017fa5aeed9f43da11f03dfb72e6c1e4', 1, 1741706454, 0);
INSERT INTO zapyflow.attempts VALUES (1814991667200036865, 1772452800000000, 1008, 1, 200, 'success', '', '\x', 0, 1577187055, 0);
INSERT INTO zapyflow.attempts VALUES (1814991667200044033, 1772452800000000, 363, 1, 500, 'server_error', '', '\x', 0, 1577187055, 0);


--
-- Data for Name: audit_log; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.audit_log VALUES (1814991667200002049, 'key', 'flag_ceb035fa151d', '--api-key', '--api-key', 'workspace.created', 1814991667200001025, 'sealed', 'workspace', 'sealed', '[{"field":"locale","to":"en"},{"field":"sending","to":"on"}]');
INSERT INTO zapyflow.audit_log VALUES (1814991667200008193, 'key', 'flag_ceb035fa151d', '--api-key', '--api-key', 'endpoint.created', 1814991667200001025, 'sealed', 'endpoint', 'shaped', '[{"field":"url","to":"http://hooks.customer.test:45807"},{"field":"transform","withheld":true},{"field":"secrets","withheld":true},{"field":"status","to":"enabled"}]');
INSERT INTO zapyflow.audit_log VALUES (1814991667200010241, 'key', 'flag_ceb035fa151d', '--api-key', '--api-key', 'endpoint.created', 1814991667200001025, 'sealed', 'endpoint', 'failing', '[{"field":"url","to":"http://hooks.customer.test:45807"},{"field":"filter","withheld":true},{"field":"transform","withheld":true},{"field":"secrets","withheld":true},{"field":"status","to":"enabled"}]');
INSERT INTO zapyflow.audit_log VALUES (1814991667200018433, 'key', 'flag_ceb035fa151d', '--api-key', '--api-key', 'endpoint.updated', 1814991667200001025, 'sealed', 'endpoint', 'shaped', '[{"field":"transform","withheld":true}]');
INSERT INTO zapyflow.audit_log VALUES (1814991667200026625, 'key', 'flag_ceb035fa151d', '--api-key', '--api-key', 'body.read', 0, '', 'rejected_event', '', '');
INSERT INTO zapyflow.audit_log VALUES (1814991667200028673, 'key', 'flag_ceb035fa151d', '--api-key', '--api-key', 'workspace.created', 1814991667200027649, 'acme', 'workspace', 'acme', '[{"field":"name","to":"Acme"},{"field":"owner_email","to":"owner@customer.test"},{"field":"locale","to":"pt-BR"},{"field":"sending","to":"on"}]');
INSERT INTO zapyflow.audit_log VALUES (1814991667200030721, 'key', 'flag_ceb035fa151d', '--api-key', '--api-key', 'endpoint.created', 1814991667200027649, 'acme', 'endpoint', 'orders', '[{"field":"url","to":"http://hooks.customer.test:33363"},{"field":"ordered","to":"true"},{"field":"secrets","withheld":true},{"field":"headers","to":"X-Tenant"},{"field":"status","to":"enabled"}]');
INSERT INTO zapyflow.audit_log VALUES (1814991667200032769, 'key', 'flag_ceb035fa151d', '--api-key', '--api-key', 'endpoint.created', 1814991667200027649, 'acme', 'endpoint', 'retired', '[{"field":"url","to":"http://hooks.customer.test:33363"},{"field":"secrets","withheld":true},{"field":"status","to":"enabled"}]');
INSERT INTO zapyflow.audit_log VALUES (1814991667200033793, 'key', 'flag_ceb035fa151d', '--api-key', '--api-key', 'endpoint.disabled', 1814991667200027649, 'acme', 'endpoint', 'retired', '[{"field":"status","from":"enabled","to":"disabled"}]');
INSERT INTO zapyflow.audit_log VALUES (1814991667200046081, 'key', 'flag_ceb035fa151d', '--api-key', '--api-key', 'dispatch.paused', 0, '', 'installation', '', '');
INSERT INTO zapyflow.audit_log VALUES (1814991667200051201, 'key', 'flag_ceb035fa151d', '--api-key', '--api-key', 'secret.rotated', 1814991667200027649, 'acme', 'endpoint', 'orders', '[{"field":"secrets","withheld":true}]');


--
-- Data for Name: broadcasts; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.broadcasts VALUES (1814991667200004097, 'to-all', 'order.created', '', 2816, 1, 1814991667200001025, 1814991667200001025, 1, 0, 1772452800000000, '\x', '\x', '\x', '\x068f788dfd6ba273dc191c10f2524074');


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

INSERT INTO zapyflow.endpoints VALUES (1814991667200007169, 1814991667200001025, 'shaped', 'http://hooks.customer.test:45807/', '', '', 0, 0, 0, 0, '', 0, 0, 0, 0, 1, 0, 0, 1772452800000001, 0, 'ef4b066d', '\x01ef4b066d2294f517511fdb9f4e22ac57fafc48c6941489f87e81f70c121a09886a675df6690861e47dacfbee1174717001d03900def5aed27d03947ca3cbe136829dbe530222ddaa4bbb25e9d1eb62b2aa9a18e0a7c239f780679196e69d7a429ddddc45515b751a3c8468ef', 'unstable', 1, 1, 1772452800000000, 1772452800000000, 'server_error', 500, 0, 0, '', 0, '', '"changed since"', '', '', 0, 0, 0, 0, '', '', 0, 0);
INSERT INTO zapyflow.endpoints VALUES (1814991667200029697, 1814991667200027649, 'orders', 'http://hooks.customer.test:33363/', '', '', 0, 0, 1, 0, '', 0, 0, 0, 0, 1, 1814991667200048129, 0, 1772452800000001, 0, 'ef4b066d', '\x01ef4b066d3b73f6d3d3e0b2f866963694b2e573f3a312976248f6f36f21dda7b72e24f5eae147ad55a4b497344b533aaf65d6b3af9d360282078107b2cfa59441ed1e1b84703957359914b3aeb5be2088ca0a78486ec376c54cd0d60f93f10f6fd978439bb1f6450a524845a6b61aea011d3e6a96f716cbf0b927c76f22446c6ae4ad0338bc73109bd84aa9457ea69ccc00578be9742c9e61d9701436d3ded8059452f84debb7c05bc497fcba41923457d7d7a149893bd1f79c43cda0f33d8d9af83076f6b711d777ed3e2bcc5d64a4ed49b9291fbc4d7b02', 'unstable', 1, 1, 1772452800000000, 1772452800000000, 'server_error', 500, 0, 0, '', 0, '', '', '', '', 0, 0, 0, 0, '', '', 0, 0);
INSERT INTO zapyflow.endpoints VALUES (1814991667200031745, 1814991667200027649, 'retired', 'http://hooks.customer.test:33363/', '', '', 0, 0, 0, 0, 'manual', 1772452800000000, 0, 1, 1, 1, 1814991667200048129, 0, 1772452800000001, 0, 'ef4b066d', '\x01ef4b066d1ab18e5a47f4d0e7195d7dc09b9927cee9e7f66ed1befa570d08913f9ba13f02e1166087338a0e94edae9c427245fc2562fca595095cd8ea8688137991aad15fc6aa1629454fb34710e19bee7357c5a3462812f5248d1f1d3e902e31da0ca291d6caee60344efd0a', 'idle', 0, 0, 0, 0, '', 0, 0, 0, '', 0, '', '', '', '', 0, 0, 0, 0, '', '', 0, 0);
INSERT INTO zapyflow.endpoints VALUES (1814991667200009217, 1814991667200001025, 'failing', 'http://hooks.customer.test:45807/', '', '', 0, 0, 0, 0, '', 0, 0, 0, 0, 1, 0, 0, 1772452800000000, 0, 'ef4b066d', '\x01ef4b066d075b5a9663e0a7c062008f042096a3b2d4d7c5dc7b9f08a434bbba89392088709530b274dabfa0b6587df7b8cc170883dbb390d0444049feeaacc28b591fba09f710c3e41d25c1ff6b9cc00fb7addf84a400b575b34ac8ba46fa822f4e1bb1332c21fd09791b6363', 'idle', 0, 0, 0, 0, '', 0, 0, 0, '', 0, 'timestamp(body.text) > timestamp(0)', 'timestamp(body.text) > timestamp(0)', '', '', 0, 0, 0, 0, '', '', 0, 0);


--
-- Data for Name: erasures; Type: TABLE DATA; Schema: zapyflow; Owner: -
--



--
-- Data for Name: event_tags; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.event_tags VALUES (2157235474480849047, 1814991667200001025, 1814991667200006145);
INSERT INTO zapyflow.event_tags VALUES (2157235474480849047, 1814991667200001025, 1814991667200012289);


--
-- Data for Name: event_types; Type: TABLE DATA; Schema: zapyflow; Owner: -
--



--
-- Data for Name: events; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.events VALUES (1814991667200006145, 1814991667200001025, 2816, 'to-all', 'order.created', '', '\x0327d7c84ea2fedabdfa392871df3b112940d5f6310f033ba799c558dd0dd4963738b1b123aebefde84e43ba80196e1543ef521fd55e03fb1f5608ef5f7008c2273f279eea664ab531a06a4f266f48eb3111abe710c46a35c7d637981bea224b78f991663da79e9d6b72fa7a1daaaf4f56f435b89b0a839533db0bd82205ab150479b222dbe0ed6aa8a687e79de0ee850858e5745f65c6c1ae530398cc4ec4116a9b6e8399078e693c6125da754a75170069a7bc9b55ee0623d11fb71f453e76b2684dfdd8ff430be30009eeb051ba558c2f9df365929f1fa23cc07c687e91786f3c65d2e2fa1428950896e140a1f83e777f53a1c38f7812cac367381e7640d098b63473736f7bc986a4816e782ffd6434777dc9bebc1a32ef89dc990af9c922ee33efe8d80f31ed96f45b737deb7d49155397de876af4eefeaf7548962ad351ba3887fb0040b42901a383c351f27f0185db41791e15373079b9773c078dd1cc19b03473e74a07965686bb35635f273354781eaf16129def5610e592ed7f5f86ea50fa94dcf759ea399d02a245471049a6865e026715d963749b094381214d3640a842201132345f660f20ccd6114e72570057e4e0619adcd64e343eea729a3928f373f47a12a293fec39e1447f6aa0b6936a8cc4498ef5a2ea6c51c45e6296c268f6c3c6bc8dc679481425d8e50819ceac7f2ef9705477126340b104673be8941caed28935be8b8a743f77d9cbbb4f1cf9ccb0a626e181c9b61dfe0c17a21cc430d37b4e81d429169803da5b413d9be6ed879a25cb5b0c13579af8d8be56eca83ffca6abd9c98e6e3b9547cd2abf1b6', '\x017be7df5e4ff97843783a64eaf7b24eff1d2469af32fdbe69de80486f2cff531102f894a666bd64844b24b4', '\x1df00a3c094d6097', '\x01a6fbf4d4b06890a612df4d38bf17292f51b3155002997abb6e73b99717d065e3f505bc507a', '\x', '\x', '\x5390af03ffef0ee0d9d3ce7476d287ee', 0);
INSERT INTO zapyflow.events VALUES (1814991667200012289, 1814991667200001025, 2816, 'retrying', 'order.created', '', '\x031c328f75171cfbf92738aba2fd1f83f79d57e93c74d70a46b6fc05aca118a3794946aade06b6a3c9719bcc268abe78bd657c50e5774591c1ac4516ea0bb83c38cbe91ba96cb506228a1e8cb08a150aacd979a91ee452e29dc6bbb68ae529180c5ec342e259cfd26b5f818713b2528e20fd26d50261ca3058597b1fd719263f4507586f29a9cb8358f64da19950ef9c80adc814306e1c88304e6a4710dae40585b04b5dfbc2cfb16ee2ae97f302711fbb5426418d80047459272bf8c7dbb0a3dd3e4611503f5a89faf160bd8faa0036c4b28e11566db1089c53d07d50a2b8cb43bad43d4185d594325ea9a99fe199bf3654f832716da4cd506f9de1b753248676d0f6c404f0884a13e1c946d88c2c7df4539408aff9fe1b35d2af31bcbb9417ebddc2b2f46978cecac1fcb8df413815d9c218f1e587c24b746ac795942c786c94a1e82b1d840d16785926eb958b7a6c04020c7066283428119da292ed277d046399532ff7a77cf61d28f7561f4e8fbac9444f2592a19859cfb263c624cde91a5e8fe23ba2d9a4793ea890cbaddf4cfbe9a73c1091b915f192f826498fa5a5dc5c0edb0505a58ea9f81199c21e466332c582e24bec6f725e7f4bfe9ebf73f50a5e47766f7d7b097a757399a08c14f3df32458cb8fe620a6eee0e35a94acd2b8bc7b4d3756af8f1a9f7d00adbbc084caf6756e6c169608f25a0b51e07b3c6182b4cd3d6d04874c434b088c07278f1de09c71830e618335f091b25b2662d3f19d2342e1bf64458aacd47311fc744e8d58ee9839389c088f7226b8ca3a6f231bdf7ae900daf6288d37e737079e7d4ef197d', '\x01f6f9f7636796ace8c0e87e7e511bd4fd8c23ca87c13f57ed4f2f5d15570b091c9e88e54fca1961004d6367', '\x1df00a3c094d6097', '\x0136f56bf81fb96d123bc800c3da33bb30f8ad33cce7fd3bd9f84ca0b67ef2340cc2877dd752', '\x', '\x01504acd9bce23d0fba66a3cfd5a3f597ac697cdd33efc75c6a14d1e9a06f5771f5fae9df253412d7ce4679d8aaee67eec52d79ef5d630e48d6c1b42760b9dad04ac1ddeb1f83ecce15f55ab18b1a45682cd40e8ee058bdc1c2aaebcb4280ebd2fe932e217cba66f80ccdada986a55ae0394d0bf4c1d', '\x040a33bb1635ad07bd7dda06fca44540', 0);
INSERT INTO zapyflow.events VALUES (1814991667200017409, 1814991667200000001, 206, 'evt_34r2akgsr0y02', 'delivery.failed', '', '\x0151b08e6e349ca5d8c8ebf667ce3dad04616b3a5c23f74be764738e5c246f9859e66c7173c9d077c675c8fb759674aa49fe0016d3c2f0ff0ba9b88deb6a89dd92d6daf7b64f58db3fd84b74569853b83e42bd1d03484ae4a36547f879f42627d1bc457b2ab3de7534fa3cdd71ea22dfa7e036462f9b498a6f2a6e4a30538aae1c118197999a0661c675cd0faa4e25d3b99f04ff061f4d19b050f532425dd2a17e58175e5de82cca839a5a62702a029f9f62c608938a39ed59ddea852414a83a10c357b754ec8d00f181c2cc1f1615b02231758c9e776d1b5ac76c27cba9696e97a3d350403f93daa5ef3f', '\x', '\x', '\x', '\x', '\x', '\x8edf099a5ce19e7e6e1e640fa1e48d1a', 0);
INSERT INTO zapyflow.events VALUES (1814991667200025601, 1814991667200000001, 113, 'evt_34r2akgsr1e02', 'event.rejected', '', '\x014a00918fd4db1d7c88c20ede2458df2831765218280333c871fa604534ee3e681a6e64fa6f2f0ac39686dcd3ebd2ef22ab34ab49e89c1a4f700698fa798fb62f5b6b096b62637818d9ac59e7fa64091292e996b64afd7f17b2420145d421f11a1755db1d90fbc9e9a2fce72f3ea4221e065310570920cca3ac6e95b76d978d106f3862f139895b12731e739ade', '\x', '\x', '\x', '\x', '\x', '\x3e7515cb407d86d4cc088dc2abd75855', 0);
INSERT INTO zapyflow.events VALUES (1814991667200035841, 1814991667200027649, 59, 'done', 'order.created', 'ord_1', '\x01d9c94033502b0b53c72a23ab7744565c2b0a9ab9a01e8408054518f1ec9b5a0dc900e88fbca080b746eac02011b2982aa0bd8196d2bf45de1f38790b34cc4aaf510a8e6e4334c6fa370a2b1e5bfbb24ab2106749f9f3bf', '\x', '\x', '\x', '\x', '\x', '\x8781ab269ae33ecb5162e363cdaabc18', 0);
INSERT INTO zapyflow.events VALUES (1814991667200040961, 1814991667200000001, 124, 'evt_34r2akgsr2c02', 'endpoint.disabled', '', '\x015d7e1e9fb3232381da465bbe4443a1c9bd7baa68b6e926213cd8ddf91d4501805f6275044ffa77b34f86fe190f9233918badb18af7dbc9ae42421e1f27227fe6287d1a45992b416a6e19496cd562b09ef7bb5b9119a706f26d869b04e147d184d35906ec5ee3356161f6ccb1e86ce540ff9a4f70164be94f7d7a451829f41cebefe93ecea3c449e1c336cab2d1c4ee6addadca62759c4a21', '\x', '\x', '\x', '\x', '\x', '\x18849cfa4a9340e1a7e40d2d2e6c44b1', 0);
INSERT INTO zapyflow.events VALUES (1814991667200043009, 1814991667200027649, 59, 'retrying', 'order.created', 'ord_1', '\x011b9340aae60b094dd2e7e8c8f07b7757b95eb74a4c6b5822702202b42172701e6d336c4a06cd7128733411e2fb3d4fa67c8af63b4ad98d9fb8b7a5e7fc220b04cf633cbe8b27333221056e2ffc4ebd6f1ba98c1eaf924a', '\x', '\x', '\x', '\x', '\x', '\x1178defc0c17c1ed1455c8586cf58adf', 0);
INSERT INTO zapyflow.events VALUES (1814991667200048129, 1814991667200027649, 59, 'waiting', 'order.created', 'ord_1', '\x01c758099f68fc8cd433474f8d3fb782417b92b2c0805951680f0607314a8fb053414dad52831a7d5b3139f8a211a50d71345f8535cc4326a3057bf35d53ffe8ca8dc5d6b201a79724cf6e24171a7bd6415b79b9a4c58e1b', '\x', '\x', '\x', '\x', '\x', '\x80c2f3beb701099599b60e4ca83bd7aa', 0);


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
INSERT INTO zapyflow.migrations VALUES (22, 22);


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

INSERT INTO zapyflow.queue VALUES (1814991667200014337, 1814991667200007169, 1814991667200012289, 1772452832278629, 0, 0, 1814991667200012289, 2816, 1, 0, '', 29, 0);
INSERT INTO zapyflow.queue VALUES (1814991667200044033, 1814991667200029697, 1814991667200043009, 1772452834641778, 0, 0, 1814991667200043009, 59, 1, 0, '#ord_1', -1, 0);
INSERT INTO zapyflow.queue VALUES (1814991667200049153, 1814991667200029697, 1814991667200048129, 1772452800000048, 0, 0, 1814991667200048129, 59, 0, 2, '#ord_1', -1, 0);


--
-- Data for Name: recoveries; Type: TABLE DATA; Schema: zapyflow; Owner: -
--



--
-- Data for Name: rejected_events; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.rejected_events VALUES (1814991667200022529, 'sealed', 'retrying', 'e', '', 'id_conflict', '\x01fdc3cfcd60d4bd1e322a1aeed9169e5a96251793512ad5f9119f750ce55aa789e1b7f7', '\x', '\x', '\x6678757ab2b752079b7bda9b2e7f17d2', 1814991667200001025, 7, '', '');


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
INSERT INTO zapyflow.runs VALUES ('event.rejected', 1814991667200025601, 1814991667200025601);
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

INSERT INTO zapyflow.shaped_bodies VALUES (1814991667200014337, 29, '', '\x0194fecce3c31c89d5fddb94d8f8de8f008b87f6bf6e8205e7b4b76f773086ea2bd92248d189021909f7d0e11d6a7b1886bd3528e71124b456db', 1);


--
-- Data for Name: shared_responses; Type: TABLE DATA; Schema: zapyflow; Owner: -
--



--
-- Data for Name: sign_ins; Type: TABLE DATA; Schema: zapyflow; Owner: -
--



--
-- Data for Name: state; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.state VALUES (1, 1, 1, 1048576, 'ef4b066d', 1, 0, '\x01ef4b066dfb0876f4aaa155622eb5d872dc93ee292e431369a9ed52fc5d10260c9ed1b497b4ba2273f7396e3ddea8880f74ac80baf0a638eb9215c70f27db32688169dfd9d8b17e4302ae6693bfebef9d34e48177920858d58062acff4c565f6aabbf6c4eaeb0b6eb958c24c3a21d53831ff778068122fef406', 'X-ZapyFlow', 0, 0);


--
-- Data for Name: workspace_versions; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.workspace_versions VALUES (1814991667200000001, 1);
INSERT INTO zapyflow.workspace_versions VALUES (1814991667200001025, 1798713117178744);
INSERT INTO zapyflow.workspace_versions VALUES (1814991667200027649, 1798713117366554);


--
-- Data for Name: workspaces; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.workspaces VALUES (1814991667200000001, '_operator', 'Operator', '', 'en', '_operator
operator
', 0, 0, '', '', 0, 0, 'ef4b066d', '\x01ef4b066d88e91272687c36fc79c1be6ca1f661984f1c0cf5a846291d682dd959fdfa255e9e25d919b95849cf27fd795e55af4237ad2fa0b3d4a916eae7ceff727b2a7cc668a8e53a', -1, -1, 0, '');
INSERT INTO zapyflow.workspaces VALUES (1814991667200001025, 'sealed', '', '', 'en', 'sealed

', 0, 0, '', 'on', 0, 0, 'ef4b066d', '\x01ef4b066d6f43e354354e6a7b0db2421e3899a82a0ac8fbba3669d586380eee054429e59f4844ba982ccde7c4be5e9932a6aa6c4a77d66c0d7be863dbe71011c936ad80db392a4547', -1, -1, 0, '');
INSERT INTO zapyflow.workspaces VALUES (1814991667200027649, 'acme', 'Acme', 'owner@customer.test', 'pt-BR', 'acme
acme
owner@customer.test', 0, 0, '', 'on', 0, 0, 'ef4b066d', '\x01ef4b066d441a568e6bdfd3fec2f66538427240a9569a0edb544e1a5c0fd61402f323119745aabd1c42cc723788cd23d6dad36755c83b0d3d7eb184ffdfc3e4115e25ee69a0c55351', -1, -1, 0, '');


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


