-- A server holds a row by a lease: a random token in the row, which it renews.
-- Every write names the token, so a server that has lost a row can no longer change it.

-- When the database has just started, nobody has been able to renew yet.
CREATE FUNCTION belay_is_held(lease_until timestamptz) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT lease_until IS NOT NULL
       AND (lease_until > now() OR pg_postmaster_start_time() > now() - interval '10 seconds')
$$;

CREATE TABLE belay_sessions (
    id          text COLLATE "C" PRIMARY KEY,
    is_served   boolean NOT NULL DEFAULT true, -- False for an imported session of the terminal.
    lines       bigint NOT NULL DEFAULT 0,
    approvals   text NOT NULL DEFAULT '[]',    -- JSON: the calls that wait.
    written     timestamptz NOT NULL DEFAULT now(),
    lease       text,
    lease_until timestamptz
);
CREATE INDEX ON belay_sessions (lease) WHERE lease IS NOT NULL;

-- A journal's lines, byte for byte, as the hash chain needs them.
CREATE TABLE belay_events (
    session_id text COLLATE "C" REFERENCES belay_sessions ON DELETE CASCADE,
    number     bigint, -- From 1.
    line       text NOT NULL,
    PRIMARY KEY (session_id, number)
);

-- A cancel or an approval, on its way to the server that has this lease on the session.
CREATE TABLE belay_commands (
    id       text PRIMARY KEY,
    lease    text NOT NULL,
    command  text NOT NULL,
    sent     timestamptz NOT NULL DEFAULT now(),
    is_taken boolean NOT NULL DEFAULT false,
    reply    text
);

CREATE TABLE belay_alerts (
    id          text COLLATE "C" PRIMARY KEY,
    key         text UNIQUE, -- Null once it has failed, so that it is new when it comes again.
    prompt      text NOT NULL,
    sender      text NOT NULL,
    received    timestamptz NOT NULL DEFAULT now(),
    is_pending  boolean NOT NULL DEFAULT true,
    due         timestamptz NOT NULL DEFAULT now(),
    attempts    integer NOT NULL DEFAULT 0,
    shared_with text COLLATE "C",
    lease       text,
    lease_until timestamptz
);
CREATE INDEX ON belay_alerts (due, id) WHERE is_pending;
CREATE UNIQUE INDEX ON belay_alerts (lease) WHERE lease IS NOT NULL;

-- Notifications that have not been delivered yet.
CREATE TABLE belay_outbox (
    id          text COLLATE "C" PRIMARY KEY,
    crashes     integer NOT NULL DEFAULT 0, -- Leases in a row that ran out.
    lease       text,
    lease_until timestamptz
);
CREATE INDEX ON belay_outbox (lease) WHERE lease IS NOT NULL;

CREATE TABLE belay_groups (
    name         text PRIMARY KEY,
    leader       text COLLATE "C" NOT NULL,
    shares_until timestamptz NOT NULL DEFAULT 'infinity'
);
CREATE INDEX ON belay_groups (leader);

CREATE TABLE belay_charges (
    alert_id text COLLATE "C",
    seq      bigint,
    day      date NOT NULL DEFAULT (now() AT TIME ZONE 'UTC')::date,
    cost_usd double precision, -- Null if it is unknown.
    PRIMARY KEY (alert_id, seq)
);
CREATE INDEX ON belay_charges (day);
