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

INSERT INTO zapyflow.activity VALUES (1772452800000000, 1814991667200007169, 1814991667200001025, 0, 1, 835);
INSERT INTO zapyflow.activity VALUES (1772452800000000, 1814991667200009217, 1814991667200001025, 0, 1, 0);
INSERT INTO zapyflow.activity VALUES (1772452800000000, 1814991667200031745, 1814991667200026625, 1, 1, 868);


--
-- Data for Name: activity_totals; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.activity_totals VALUES (1772452800000000, 1, 3, 1704);


--
-- Data for Name: api_key_workspaces; Type: TABLE DATA; Schema: zapyflow; Owner: -
--



--
-- Data for Name: api_keys; Type: TABLE DATA; Schema: zapyflow; Owner: -
--



--
-- Data for Name: attempts; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.attempts VALUES (1814991667200013313, 1772452800000000, 0, 1, 0, 'transform_error', '', '\x01c9a511acebc3028125acfb247172358540116792047b973e80cb2bd74fca4ff1638e3ead057b98c3185d43d01d7c6f7a6842110954cbf28c24d7257e273e5a08fbfb96c0a408c33ef9d96a42b189f1f93f519ba57da0add7ed0afdacd9bb731428f459a505d51a6796ca', 1, 9217870449132001857, 0);
INSERT INTO zapyflow.attempts VALUES (1814991667200014337, 1772452800000000, 835, 1, 500, 'server_error', '', '\x014ed42545c30121adab80c9bd6722d333b0d221552ca7885b3816408053edef074445885c50d0df72a34327704f223932517f27d3', 1, 9217870449132001857, 0);
INSERT INTO zapyflow.attempts VALUES (1814991667200041985, 1772452800000000, 481, 1, 200, 'success', '', '\x', 0, 9010451969025166577, 0);
INSERT INTO zapyflow.attempts VALUES (1814991667200046081, 1772452800000000, 387, 1, 500, 'server_error', '', '\x', 0, 9010451969025166577, 0);


--
-- Data for Name: audit_log; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.audit_log VALUES (1814991667200002049, 'key', 'flag_ceb035fa151d', '--api-key', '--api-key', 'workspace.created', 1814991667200001025, 'sealed', 'workspace', 'sealed', '[{"field":"locale","to":"en"},{"field":"sending","to":"on"}]');
INSERT INTO zapyflow.audit_log VALUES (1814991667200008193, 'key', 'flag_ceb035fa151d', '--api-key', '--api-key', 'endpoint.created', 1814991667200001025, 'sealed', 'endpoint', 'shaped', '[{"field":"url","to":"http://hooks.customer.test:43129"},{"field":"transform","withheld":true},{"field":"secrets","withheld":true},{"field":"status","to":"enabled"}]');
INSERT INTO zapyflow.audit_log VALUES (1814991667200010241, 'key', 'flag_ceb035fa151d', '--api-key', '--api-key', 'endpoint.created', 1814991667200001025, 'sealed', 'endpoint', 'failing', '[{"field":"url","to":"http://hooks.customer.test:43129"},{"field":"filter","withheld":true},{"field":"transform","withheld":true},{"field":"secrets","withheld":true},{"field":"status","to":"enabled"}]');
INSERT INTO zapyflow.audit_log VALUES (1814991667200018433, 'key', 'flag_ceb035fa151d', '--api-key', '--api-key', 'endpoint.updated', 1814991667200001025, 'sealed', 'endpoint', 'shaped', '[{"field":"transform","withheld":true}]');
INSERT INTO zapyflow.audit_log VALUES (1814991667200025601, 'key', 'flag_ceb035fa151d', '--api-key', '--api-key', 'body.read', 0, '', 'rejected_event', '', '');
INSERT INTO zapyflow.audit_log VALUES (1814991667200027649, 'key', 'flag_ceb035fa151d', '--api-key', '--api-key', 'workspace.created', 1814991667200026625, 'acme', 'workspace', 'acme', '[{"field":"name","to":"Acme"},{"field":"owner_email","to":"owner@customer.test"},{"field":"locale","to":"pt-BR"},{"field":"sending","to":"on"}]');
INSERT INTO zapyflow.audit_log VALUES (1814991667200032769, 'key', 'flag_ceb035fa151d', '--api-key', '--api-key', 'endpoint.created', 1814991667200026625, 'acme', 'endpoint', 'orders', '[{"field":"url","to":"http://hooks.customer.test:43675"},{"field":"ordered","to":"true"},{"field":"secrets","withheld":true},{"field":"headers","to":"X-Tenant"},{"field":"status","to":"enabled"}]');
INSERT INTO zapyflow.audit_log VALUES (1814991667200034817, 'key', 'flag_ceb035fa151d', '--api-key', '--api-key', 'endpoint.created', 1814991667200026625, 'acme', 'endpoint', 'retired', '[{"field":"url","to":"http://hooks.customer.test:43675"},{"field":"secrets","withheld":true},{"field":"status","to":"enabled"}]');
INSERT INTO zapyflow.audit_log VALUES (1814991667200035841, 'key', 'flag_ceb035fa151d', '--api-key', '--api-key', 'endpoint.disabled', 1814991667200026625, 'acme', 'endpoint', 'retired', '[{"field":"status","from":"enabled","to":"disabled"}]');
INSERT INTO zapyflow.audit_log VALUES (1814991667200048129, 'key', 'flag_ceb035fa151d', '--api-key', '--api-key', 'dispatch.paused', 0, '', 'installation', '', '');
INSERT INTO zapyflow.audit_log VALUES (1814991667200057345, 'key', 'flag_ceb035fa151d', '--api-key', '--api-key', 'secret.rotated', 1814991667200026625, 'acme', 'endpoint', 'orders', '[{"field":"secrets","withheld":true}]');


--
-- Data for Name: broadcasts; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.broadcasts VALUES (1814991667200004097, 'to-all', 'order.created', '', 2845, 1, 1814991667200001025, 1814991667200001025, 1, 0, 1772452800000000, '\x', '\x', '\x', '\xa079ecc0bce7db001545cbbdc8a3e0ba');


--
-- Data for Name: bulk_recoveries; Type: TABLE DATA; Schema: zapyflow; Owner: -
--



--
-- Data for Name: deliveries; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.deliveries VALUES (1814991667200013313, 1814991667200012289, 1814991667200009217, 1814991667200012289, 1772452800000000, 1, 2, 1);
INSERT INTO zapyflow.deliveries VALUES (1814991667200014337, 1814991667200012289, 1814991667200007169, 1814991667200012289, 1772452800000000, 1, 0, 0);
INSERT INTO zapyflow.deliveries VALUES (1814991667200043009, 1814991667200040961, 1814991667200033793, 1814991667200040961, 1772452800000042, 0, 3, 1);
INSERT INTO zapyflow.deliveries VALUES (1814991667200041985, 1814991667200040961, 1814991667200031745, 1814991667200040961, 1772452800000000, 1, 1, 0);
INSERT INTO zapyflow.deliveries VALUES (1814991667200047105, 1814991667200045057, 1814991667200033793, 1814991667200045057, 1772452800000046, 0, 3, 1);
INSERT INTO zapyflow.deliveries VALUES (1814991667200046081, 1814991667200045057, 1814991667200031745, 1814991667200045057, 1772452800000000, 1, 0, 0);
INSERT INTO zapyflow.deliveries VALUES (1814991667200055297, 1814991667200054273, 1814991667200031745, 1814991667200054273, 1772452800000054, 0, 0, 0);
INSERT INTO zapyflow.deliveries VALUES (1814991667200056321, 1814991667200054273, 1814991667200033793, 1814991667200054273, 1772452800000055, 0, 3, 1);


--
-- Data for Name: endpoints; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.endpoints VALUES (1814991667200007169, 1814991667200001025, 'shaped', 'http://hooks.customer.test:43129/', '', '', 0, 0, 0, 0, '', 0, 0, 0, 0, 1, 0, 0, 1772452800000001, 0, 'ef4b066d', '\x01ef4b066df1bfedbbc907134ed8172290fcef9bf76a29d0986583bacf7cc666a7ac5b2e601a27cbdb9305d43c0985ed3d6b9e4c57f02595432b18b03d3f67e42146da11e3a88b64f714646081e6bfd2337c1aeed77c320ef84e66bc2a02e9937c66980d051757916591a25a7c', 'unstable', 1, 1, 1772452800000000, 1772452800000000, 'server_error', 500, 0, 0, '', 0, '', '"changed since"', '', '', 0, 0, 0, 0, '', '', 0, 0);
INSERT INTO zapyflow.endpoints VALUES (1814991667200031745, 1814991667200026625, 'orders', 'http://hooks.customer.test:43675/', '', '', 0, 0, 1, 0, '', 0, 0, 0, 0, 1, 1814991667200054273, 0, 1772452800000001, 0, 'ef4b066d', '\x01ef4b066d43e3d0c5dd6a461bc99b465d2e76295c82269ca2484d70db1a71c5c1503bdfa94cd33b5fb5f7ff068b8f4253005a743c5b8be7d7b3d7c5dbcfff80cc4dfe533913a01c7db861ae9abea287183003fb9cc6773d821a83a8cf8a34c8efc46ec553d3299d7cb0e11a0e5b5352001cfaff74f3f3e9b058b8b4baf6cc6dfed85d145fa796b6839a9541db8bc3da0b8e827b73dca0ae9d291d02985990418c460d9039e6a5766017bfeab582fa3f667b39a53a3d38a3168aa09be05f699456a7276b176317d18ec3d5b6b54abb10923cec1bfb8167be43', 'unstable', 1, 1, 1772452800000000, 1772452800000000, 'server_error', 500, 0, 0, '', 0, '', '', '', '', 0, 0, 0, 0, '', '', 0, 0);
INSERT INTO zapyflow.endpoints VALUES (1814991667200009217, 1814991667200001025, 'failing', 'http://hooks.customer.test:43129/', '', '', 0, 0, 0, 0, '', 0, 0, 0, 0, 1, 0, 0, 1772452800000000, 0, 'ef4b066d', '\x01ef4b066ddb8c50ef3d53ef8de6f7ad59323cb9d298e7aee2ce38f48ba47b41fe4f4e1ffa0a49fadf9203b23d1f8c21d954491054144def98ad00d0b67bcd30a84c05c93a266c05c0e3e76d3a27df83b42a6fee9fce5e228922ecbe876819cd67d3f38a038a0b3836d4662664', 'idle', 0, 0, 0, 0, '', 0, 0, 0, '', 0, 'timestamp(body.text) > timestamp(0)', 'timestamp(body.text) > timestamp(0)', '', '', 0, 0, 0, 0, '', '', 0, 0);
INSERT INTO zapyflow.endpoints VALUES (1814991667200033793, 1814991667200026625, 'retired', 'http://hooks.customer.test:43675/', '', '', 0, 0, 0, 0, 'manual', 1772452800000000, 0, 1, 1, 1, 1814991667200054273, 0, 1772452800000001, 0, 'ef4b066d', '\x01ef4b066d7be135e737e05ac9318645f6237cebdd467a872cabc063c32538f3fe530004357a7d726f2fe4515b050500d12c37d41a9e2767385d47f16a01ef48266480e073211bf7f67611b7a557b53e6dfacf12d7852f6db8bacb9212d2bc8848cda62120cb4b621fb3e12ecb', 'idle', 0, 0, 0, 0, '', 0, 0, 0, '', 0, '', '', '', '', 0, 0, 0, 0, '', '', 0, 0);


--
-- Data for Name: erasures; Type: TABLE DATA; Schema: zapyflow; Owner: -
--



--
-- Data for Name: event_tags; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.event_tags VALUES (7429668051188696313, 1814991667200001025, 1814991667200006145);
INSERT INTO zapyflow.event_tags VALUES (7429668051188696313, 1814991667200001025, 1814991667200012289);


--
-- Data for Name: event_types; Type: TABLE DATA; Schema: zapyflow; Owner: -
--



--
-- Data for Name: events; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.events VALUES (1814991667200006145, 1814991667200001025, 2845, 'to-all', 'order.created', '', '\x03e249fab2e0c5358e9c49014e4c508b4d6c86ba001efc12f55b83d1ceececf496d9bd67c86bc0e15c027e5ecb07d9187f3068b42d4bfb3bd954422a95319cc41c3efd946907ea42ddf43730e7dab1fe2ae9cab01952dee780e0767e37d44afd76efc81440ced39ed2680a2670bc1ec3047804a19b25b729659238e2f829a9bc8bb981b386fb7e11dc32df380a32a0dea5e57cded8c387e3f0f2029113b549c45570e9076dcdd39f4daff7a914dcfcf93cc232811da9a7814cd54152caeeaca0cb70a8885ba06c314362152a929493a3861f9ea5c3ffedd917a58320f60f39270ea212569668248f325bbef0b290142874e3a77ac7ad46e14f000b38a5c30ec627436e74e325ee1ea31775f7f4fab953849cf02bca5810a203c206f320338b1a07c57b26b1ed621651d15ec1bc404e8f12bb61118a16dde4d76ebddc0835b2e9e32764fc74a83ce9ec976851113f78b24bc541f0603796b5ebf40ce792e0a3d2b031d09275c3e1866370d499af4c46e2e6548e8c6073f0f70f3f6e66857332dfe614e9dc7ec6b1b046ceb2b80617dec97761c8b03ade9881a6e738da835395d4cafb89c2e84d0192393f6d0f9660153ca5c284cd8168e264a4be973c92cd86f8b5318683b432b58ddb2f909af0f5d648880dfe981aa7f5729206bfbab29f9f81f589de4828ef3e8c9a3c84d0663d35bed620f36b9d15ffab9b7cdb169a01606bb971baa1f5bd473edd63aabd8d87fa3516c4b69325a20ba09896b37afe3a99fa27f80eef4bb403a48bc6be9f27b0fa463ea61a7880be179266d71967248f4eb18f13aced0a9cec5c1260999ea2cb4734d83a1b64', '\x015df6007e94ee8ca765986d6ce33002d2f3c0a71e4fdd85ed66f57cc376b601190783246758be2a8c3e7f5f', '\x671b7bba7e2bc4f9', '\x0173e424b5fa84d89f88e6b6663b0884aa24e7cd73e6f7ec8dcf7af437bb1162c69984105baa', '\x', '\x', '\x7f1fb54a07a67bbf698b25e8b743cb0a', 0);
INSERT INTO zapyflow.events VALUES (1814991667200012289, 1814991667200001025, 2845, 'retrying', 'order.created', '', '\x03bc38bf091492389411741b41fba9b7b25121b757a9cd131dafc81f6dbd31c04454b5b0d65d82bc404dff2d999e0dede9505e47e8343c6b59f5ea49f7a14b1703d64759cd21b9c130eb97d3e8f94b86f7da84907e8f84d32730c0ea237be506bb4f6a2fc9e51281be6d2ee760737f0b266063a2a6751fa3b4785f32a4cb1e97282cf7baa81551c84c012c3b4de6896767d21c9bc4892aa374537970910804555f92137e41900ded02199924187fbbcdbc54f6f6968de39900086eb2a2a58e4a48ca70f5812eb71bb1c9e6743c17e33d616cc8d23a0f1e3dc65eea05253edd6c66ea6374709b6ab4e763766e7eaf777d9fb859ed6fe1f645bed63988a70851525657fe36773b357bf9eda036244c89d852ab1e4d9a0aa668c9bdbe4f026be1383bd5a1664bff081208cd1e06df785687c6e15f6993949b6ad9648b68acd07b64efa95513274774544e5981e067f61e6b9f8e8af18f827bf6b41e916469279290f6f9e5f91d93d6af744d56674add62b3b776945a4bd774980c91eb9e61c431dbf2f8e2970e520d0604b882ed4bbbb4ee01acc567d642b70a1b64ce27d07d5a0e9863d8f1b165855ae71e13747c7b54318e222622f0408ee40e84784c8ec59d838b50dccafc786d8aee1f423bf1ec40c84b0c524bb262aaee3d06464097fdfaa2920a1e1c9105366f2c9eca6bf1f4f535a105cc814b3c35376604c5fe5bad917f9181d1cf739c56f6df795b319889ddbb932be65dae452ba8a67c95a0e76dfa3c549a13a9663d37ee321415cb57527b9ad574ab04869b16d969c873af5f7641e3d0cfefd018bcad4138466881b3f71805b1587d18', '\x01a14f14ce7e49ba58d96e58c6ee79fc2eb1b244b8c19a1e09d883dad172d6104cda90bc7e45d64ef681b8f8', '\x671b7bba7e2bc4f9', '\x01432af690fdcb746ee580a8ca070681e5595e8a9f852ae744a55bddc16465db64eaf6bc8a07', '\x', '\x01395daa4575a7a71c26b2f932f628421bf20aa90597a8bfac24563d1ea4ff415cf126f3c6c65834348444f1ddb47a3d8db2a5567ef1bcad18e450122f721ad42dac85a71529fbb2bcad7b4d0d5289567fb8c573b8217e25445139866e9488bcb757909b4e76f9831ed67a920b0f1855653bf4ba61d3', '\xf7e0416764e17141733e97da53194304', 0);
INSERT INTO zapyflow.events VALUES (1814991667200017409, 1814991667200000001, 206, 'evt_34r2akgsr0y02', 'delivery.failed', '', '\x01fe162a35cd357505df4a33be4fd98ae5455e4465bf263819fbcda738ea5fedee04ae731c5659bcd89095dd6792d3b28edcc19cc965436f0bfdf74b73da25bd324fda82e79eb1f6b5cffd07e999649f96b5557046c57db25ef3f1b6d4913219a4c263290d499e1b1e9e82bb121552c2228059dcfe43849bd48eadb26e079c15906d118c125b01183e4aeff27510a0e2ddbe52f7f73f293b61dbc3fcc63991057911f07d9e98faef3bb3c6ac89061820cbd9f3ffa74fc153e407626e3ac1a8a3112d61bca164485fcdcdc7325b1c28968dd2d6c3208a559ea126785e0beaa58ec4cea9090371d971e87f7e', '\x', '\x', '\x', '\x', '\x', '\x58728e9d6645dc9fa6f0d41b34131620', 0);
INSERT INTO zapyflow.events VALUES (1814991667200030721, 1814991667200000001, 113, 'evt_34r2akgsr1r02', 'event.rejected', '', '\x01fc057482ad7e635c28dde38369e74eddad96fd3896f647fe9b2f1a6eac1ce4046e83cf340fdb903189f000f478171c2f7b473c4e28ba7c95c2230fdb6f4ee17fe3f0787f9471112165aace9afd495a7ca37bc09ce96087c8305c7f53497f9b1695809a2d0127e8dfaf92841ed930c418f96187ef521d2cd59a507f6d1868e6abfad41316b363f0a8bd31fb3ca6', '\x', '\x', '\x', '\x', '\x', '\x83cca74417dbcfe0360e34a26dfab52d', 0);
INSERT INTO zapyflow.events VALUES (1814991667200039937, 1814991667200000001, 124, 'evt_34r2akgsr2a02', 'endpoint.disabled', '', '\x01b1f25f9cc9bbaf42f078a4ea8ebcbd34f9a436011c117352db5aab920590417e7627257b46ea2d9fc062b46a3230fdc5efe049ae7586a1076cb5bddf0663bf2051f36eb9b0abd6d87e52c3b48cc01d60672c5f3807db4fe3fb5086af0bedfbe39aba2b818f7489cc2a048ce4a42f3da6b803371ccbdede3d54cd222df1eb20d7f12bccb4fb595682af11e095615e3c431dc92f37b7efdf5c', '\x', '\x', '\x', '\x', '\x', '\xd65134defc6b04bcb2c8c4e5aed11815', 0);
INSERT INTO zapyflow.events VALUES (1814991667200040961, 1814991667200026625, 59, 'done', 'order.created', 'ord_1', '\x017412e6558f4a4171fbb098e9c9b6dc0784599ac296366a165da918358852a9be031e5fe49cdd0f9393534b7b437b2095e4e95a0853bf0ef3ab52d27104b391378e2b22341824169f47dbfb24d1ea3cbb9a76a1e7be9ac4', '\x', '\x', '\x', '\x', '\x', '\x288e62768d3d5b7a846b20bb1bc8ea23', 0);
INSERT INTO zapyflow.events VALUES (1814991667200045057, 1814991667200026625, 59, 'retrying', 'order.created', 'ord_1', '\x011946e5ad6a7fe81393c376a546afd7aec31ca9851453b2d02033377a8b16bd7785b21f2ce0a90222971e703ca3300002e65b520dfc728513545d9f5eea8bb117337ac39c26e69db29348dc1e609a679d8c2a4039e2f16c', '\x', '\x', '\x', '\x', '\x', '\xbf46786a93d7e891f07feacb10503a02', 0);
INSERT INTO zapyflow.events VALUES (1814991667200054273, 1814991667200026625, 59, 'waiting', 'order.created', 'ord_1', '\x018a724b30f9c459e0fc034aa64cc197989be1d855759ee8c56c5fba617cc358ec30df2ed926f1dc7773207712f5ad0e077e840381ea6c70c6c4582ea445520e7350829dbcbf437cddfac41e4f0c4dca4bb7fcf73a0508de', '\x', '\x', '\x', '\x', '\x', '\xc0812f56585714b1f035f2552e03094e', 0);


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

INSERT INTO zapyflow.queue VALUES (1814991667200014337, 1814991667200007169, 1814991667200012289, 1772452832373923, 0, 0, 1814991667200012289, 2845, 1, 0, '', 29, 0);
INSERT INTO zapyflow.queue VALUES (1814991667200046081, 1814991667200031745, 1814991667200045057, 1772452830245823, 0, 0, 1814991667200045057, 59, 1, 0, '#ord_1', -1, 0);
INSERT INTO zapyflow.queue VALUES (1814991667200055297, 1814991667200031745, 1814991667200054273, 1772452800000054, 0, 0, 1814991667200054273, 59, 0, 2, '#ord_1', -1, 0);


--
-- Data for Name: recoveries; Type: TABLE DATA; Schema: zapyflow; Owner: -
--



--
-- Data for Name: rejected_events; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.rejected_events VALUES (1814991667200024577, 'sealed', 'retrying', 'e', '', 'id_conflict', '\x01f2aee0a823459aa441b0b00e868798be559ad4a2231e394504a634568745b36b93e844', '\x', '\x', '\x75a0edc5d2844f628a12ea6209fa2c7b', 1814991667200001025, 7, '', '');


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
INSERT INTO zapyflow.runs VALUES ('event.rejected', 1814991667200030721, 1814991667200030721);
INSERT INTO zapyflow.runs VALUES ('endpoint.disabled', 1814991667200039937, 1814991667200039937);
INSERT INTO zapyflow.runs VALUES ('order.created', 1814991667200045057, 1814991667200040961);
INSERT INTO zapyflow.runs VALUES ('order.created', 1814991667200049153, 1814991667200046081);
INSERT INTO zapyflow.runs VALUES ('order.created', 1814991667200059393, 1814991667200054273);


--
-- Data for Name: sealing; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.sealing VALUES (1, 'done', 0, 0, 0, 0);


--
-- Data for Name: shaped_bodies; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.shaped_bodies VALUES (1814991667200014337, 29, '', '\x0169454531fafed26fafddafbba7e3cce706ba9bf22bcc54364880505dac522fdf4e29b8cde299dbbcf64bd3637ec00d1559ece271f009819e93', 1);


--
-- Data for Name: shared_responses; Type: TABLE DATA; Schema: zapyflow; Owner: -
--



--
-- Data for Name: sign_ins; Type: TABLE DATA; Schema: zapyflow; Owner: -
--



--
-- Data for Name: state; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.state VALUES (1, 1, 1, 1048576, 'ef4b066d', 1, 0, '\x01ef4b066dc5b12e673343800d934e56a5181d15cea7df151d58fe4d85af26c3d3c1a28fecf678bc26e29d2fc0e3f80dd8870c833ccda8b4991848445b2bf304537a965e76cc55a34095fbf7afc35e6deac6c2a373757a473b374283fa784159d4153c329f78c9c4cee203fd962673a5d0114602ceca71124b97', 'X-ZapyFlow', 0, 0, 15000000);


--
-- Data for Name: workspace_versions; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.workspace_versions VALUES (1814991667200000001, 1);
INSERT INTO zapyflow.workspace_versions VALUES (1814991667200001025, 1798716282690287);
INSERT INTO zapyflow.workspace_versions VALUES (1814991667200026625, 1798716282831032);


--
-- Data for Name: workspaces; Type: TABLE DATA; Schema: zapyflow; Owner: -
--

INSERT INTO zapyflow.workspaces VALUES (1814991667200000001, '_operator', 'Operator', '', 'en', '_operator
operator
', 0, 0, '', '', 0, 0, 'ef4b066d', '\x01ef4b066dc5bf5dae35853b9b38f97aadea891ec98106fbecc5c03effa421a7b80367fca4381e2560d78d33b31a87453dcfa09c103ba8a56acdd5c4647e3bc5c8ac8ac660f252219e', -1, -1, 0, '');
INSERT INTO zapyflow.workspaces VALUES (1814991667200001025, 'sealed', '', '', 'en', 'sealed

', 0, 0, '', 'on', 0, 0, 'ef4b066d', '\x01ef4b066d7fb7f81961cd4024853a1b9cb09956ced91bf73e1477f67cdfcce01161431a8e65d5927314a29b5c01e0e8c45dce21924513933343381eafb8435cba96e3494f6dae8cd4', -1, -1, 0, '');
INSERT INTO zapyflow.workspaces VALUES (1814991667200026625, 'acme', 'Acme', 'owner@customer.test', 'pt-BR', 'acme
acme
owner@customer.test', 0, 0, '', 'on', 0, 0, 'ef4b066d', '\x01ef4b066d05ed311453eb5460e8ea99a7a2027973b398c096b9dd525f0d1dce1192430381970ee43ea595f83a011258019eb9410a857336440081e195a378615d0ea41d9e258e2861', -1, -1, 0, '');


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


