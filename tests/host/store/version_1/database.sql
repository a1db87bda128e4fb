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
CREATE FUNCTION public.belay_is_held(lease_until timestamp with time zone) RETURNS boolean
    LANGUAGE sql STABLE
    AS $$
    SELECT lease_until IS NOT NULL
       AND (lease_until > now() OR pg_postmaster_start_time() > now() - interval '10 seconds')
$$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.belay_alerts (
    id text NOT NULL COLLATE pg_catalog."C",
    key text,
    prompt text NOT NULL,
    sender text NOT NULL,
    received timestamp with time zone DEFAULT now() NOT NULL,
    is_pending boolean DEFAULT true NOT NULL,
    due timestamp with time zone DEFAULT now() NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    shared_with text COLLATE pg_catalog."C",
    lease text,
    lease_until timestamp with time zone
);
CREATE TABLE public.belay_charges (
    alert_id text NOT NULL COLLATE pg_catalog."C",
    seq bigint NOT NULL,
    day date DEFAULT ((now() AT TIME ZONE 'UTC'::text))::date NOT NULL,
    cost_usd double precision
);
CREATE TABLE public.belay_commands (
    id text NOT NULL,
    lease text NOT NULL,
    command text NOT NULL,
    sent timestamp with time zone DEFAULT now() NOT NULL,
    is_taken boolean DEFAULT false NOT NULL,
    reply text
);
CREATE TABLE public.belay_events (
    session_id text NOT NULL COLLATE pg_catalog."C",
    number bigint NOT NULL,
    line text NOT NULL
);
CREATE TABLE public.belay_groups (
    name text NOT NULL,
    leader text NOT NULL COLLATE pg_catalog."C",
    shares_until timestamp with time zone DEFAULT 'infinity'::timestamp with time zone NOT NULL
);
CREATE TABLE public.belay_outbox (
    id text NOT NULL COLLATE pg_catalog."C",
    crashes integer DEFAULT 0 NOT NULL,
    lease text,
    lease_until timestamp with time zone
);
CREATE TABLE public.belay_schema (
    version integer NOT NULL
);
CREATE TABLE public.belay_sessions (
    id text NOT NULL COLLATE pg_catalog."C",
    is_served boolean DEFAULT true NOT NULL,
    lines bigint DEFAULT 0 NOT NULL,
    approvals text DEFAULT '[]'::text NOT NULL,
    written timestamp with time zone DEFAULT now() NOT NULL,
    lease text,
    lease_until timestamp with time zone
);
COPY public.belay_alerts (id, key, prompt, sender, received, is_pending, due, attempts, shared_with, lease, lease_until) FROM stdin;
20270101-061243-3a986e68	9ae8d2df9713d4074a3fa0757e168c7d41ce6d0827aaed103400bf9d700c17d0			2027-01-01 06:12:43.24197+00	f	2027-01-01 06:12:43.24197+00	1	\N	\N	\N
20270101-061243-c94713f7	b4d2699c1c728a30654b2085cc6e91d1b13ca2db62fd5191c668bdb3cf045aa8	second		2027-01-01 06:12:43.825678+00	t	2027-01-01 06:12:43.825678+00	1	\N	5736f7822164c104295794fbc51889d1	2027-01-01 06:12:53.831024+00
\.
COPY public.belay_charges (alert_id, seq, day, cost_usd) FROM stdin;
20270101-061243-3a986e68	2	2027-01-01	0.01
20270101-061243-3a986e68	6	2027-01-01	0.01
20270101-061243-c94713f7	2	2027-01-01	0.01
\.
COPY public.belay_commands (id, lease, command, sent, is_taken, reply) FROM stdin;
\.
COPY public.belay_events (session_id, number, line) FROM stdin;
20270101-061243-3a986e68	1	{"type":"session_start","session_id":"20270101-061243-3a986e68","seq":0,"time":"2027-01-01T06:12:43.267Z","format":1,"journal":null,"manifest":"/tmp/examplee1dn27y0/manifest.json","manifest_digest":"b9053b066e210f42ec17000d32ddee4a7466591f566dc7acb2ae545c5a8a11c5","workspace":"/tmp/examplee1dn27y0/workspace","resumed":false,"tools":["notify"],"plugins":["notify"],"host_version":"0.1.0","provenance":{"notify":{"version":"0.1.0","isolation":"none","sandbox":null}},"origin":"serve","prev":null,"hash":"c26491c8907c733347e9f5ddf73f4049c7c313f3a584f00889c00f29ee555e81"}
20270101-061243-3a986e68	2	{"type":"prompt","session_id":"20270101-061243-3a986e68","seq":1,"time":"2027-01-01T06:12:43.267Z","text":"first","prev":"c26491c8907c733347e9f5ddf73f4049c7c313f3a584f00889c00f29ee555e81","hash":"2ec049fc5083d1128d56078ea7d1cae325a6b328519217b8db46d22762ec9f90"}
20270101-061243-3a986e68	3	{"type":"assistant","session_id":"20270101-061243-3a986e68","seq":2,"time":"2027-01-01T06:12:43.272Z","text":"","tool_calls":[{"id":"c","name":"notify","input":{"channel":"ops","text":"call of first"}}],"usage":{"input_tokens":10,"cached_tokens":0,"output_tokens":5},"cost_usd":0.01,"provider":"openai","model":"m","prev":"2ec049fc5083d1128d56078ea7d1cae325a6b328519217b8db46d22762ec9f90","hash":"704e0a37a80f9a8f06f1e027b62ceb5829274ba799b81c1e555a7559344482e0"}
20270101-061243-3a986e68	4	{"type":"tool_decision","session_id":"20270101-061243-3a986e68","seq":3,"time":"2027-01-01T06:12:43.272Z","call_id":"c","tool":"notify","input":{"channel":"ops","text":"call of first"},"risk":"write","decision":"allow","by":"permissions","reason":"permissions.write is allow","policy_decision":"allow","hooks":[],"prev":"704e0a37a80f9a8f06f1e027b62ceb5829274ba799b81c1e555a7559344482e0","hash":"ad65b406eef8c1e099381f868a7c34cc15577a56d9d577dd5c8eb9d919bb08e0"}
20270101-061243-3a986e68	5	{"type":"tool_start","session_id":"20270101-061243-3a986e68","seq":4,"time":"2027-01-01T06:12:43.272Z","call_id":"c","tool":"notify","prev":"ad65b406eef8c1e099381f868a7c34cc15577a56d9d577dd5c8eb9d919bb08e0","hash":"445b964c3759cca2302ffcc8d1bf8e76bd460bc6f2730b491cc76bfd43c6bbf6"}
20270101-061243-3a986e68	6	{"type":"tool_result","session_id":"20270101-061243-3a986e68","seq":5,"time":"2027-01-01T06:12:43.292Z","call_id":"c","tool":"notify","content":"Posted to ops.","is_error":false,"status":"ran","prev":"445b964c3759cca2302ffcc8d1bf8e76bd460bc6f2730b491cc76bfd43c6bbf6","hash":"11565282724a84b4bf8eb63c73fb04c973596bd7ad108a91f5560ee6528e67ba"}
20270101-061243-3a986e68	7	{"type":"assistant","session_id":"20270101-061243-3a986e68","seq":6,"time":"2027-01-01T06:12:43.296Z","text":"result of first","tool_calls":[],"usage":{"input_tokens":10,"cached_tokens":0,"output_tokens":5},"cost_usd":0.01,"provider":"openai","model":"m","prev":"11565282724a84b4bf8eb63c73fb04c973596bd7ad108a91f5560ee6528e67ba","hash":"b6a72e202549d640d39d6d4ec1780898a60b553f50b056532a95992d3fdafd3d"}
20270101-061243-3a986e68	8	{"type":"result","session_id":"20270101-061243-3a986e68","seq":7,"time":"2027-01-01T06:12:43.296Z","outcome":"answer","text":"result of first","output":null,"refusal":null,"error":null,"steps":2,"cost_usd":0.02,"usage":{"input_tokens":20,"cached_tokens":0,"output_tokens":10},"by_model":{"m":{"replies":2,"usage":{"input_tokens":20,"cached_tokens":0,"output_tokens":10},"cost_usd":0.02}},"prev":"b6a72e202549d640d39d6d4ec1780898a60b553f50b056532a95992d3fdafd3d","hash":"326c982bfe6851dc17c8e807968db59e3ddcc01f32153f8096fcc7d93f10938a"}
20270101-061243-c94713f7	1	{"type":"session_start","session_id":"20270101-061243-c94713f7","seq":0,"time":"2027-01-01T06:12:43.835Z","format":1,"journal":null,"manifest":"/tmp/examplee1dn27y0/manifest.json","manifest_digest":"b9053b066e210f42ec17000d32ddee4a7466591f566dc7acb2ae545c5a8a11c5","workspace":"/tmp/examplee1dn27y0/workspace","resumed":false,"tools":["notify"],"plugins":["notify"],"host_version":"0.1.0","provenance":{"notify":{"version":"0.1.0","isolation":"none","sandbox":null}},"origin":"serve","prev":null,"hash":"02850a292439ec7e7f800e9bfb124e0aa1edfb7a1e04285532fbecb2831c8493"}
20270101-061243-c94713f7	2	{"type":"prompt","session_id":"20270101-061243-c94713f7","seq":1,"time":"2027-01-01T06:12:43.835Z","text":"second","prev":"02850a292439ec7e7f800e9bfb124e0aa1edfb7a1e04285532fbecb2831c8493","hash":"1d198085e07ef3616b0eb869b3bccc18e76fccfafc91c22b0e8a9b82b33f8858"}
20270101-061243-c94713f7	3	{"type":"assistant","session_id":"20270101-061243-c94713f7","seq":2,"time":"2027-01-01T06:12:43.836Z","text":"","tool_calls":[{"id":"c","name":"notify","input":{"channel":"ops","text":"call of second"}}],"usage":{"input_tokens":10,"cached_tokens":0,"output_tokens":5},"cost_usd":0.01,"provider":"openai","model":"m","prev":"1d198085e07ef3616b0eb869b3bccc18e76fccfafc91c22b0e8a9b82b33f8858","hash":"1545e8fac6ff1dca6de030d91ddc6548384aa45cc63d8138a371b37697f73fa6"}
20270101-061243-c94713f7	4	{"type":"tool_decision","session_id":"20270101-061243-c94713f7","seq":3,"time":"2027-01-01T06:12:43.836Z","call_id":"c","tool":"notify","input":{"channel":"ops","text":"call of second"},"risk":"write","decision":"allow","by":"permissions","reason":"permissions.write is allow","policy_decision":"allow","hooks":[],"prev":"1545e8fac6ff1dca6de030d91ddc6548384aa45cc63d8138a371b37697f73fa6","hash":"59722cc9fbada782d4d7d84d3b789cefdb190ddccacafeb29b8b5d68cecee215"}
20270101-061243-c94713f7	5	{"type":"tool_start","session_id":"20270101-061243-c94713f7","seq":4,"time":"2027-01-01T06:12:43.836Z","call_id":"c","tool":"notify","prev":"59722cc9fbada782d4d7d84d3b789cefdb190ddccacafeb29b8b5d68cecee215","hash":"87b1bcf45b2e2601983d420c29c2f8917ff838544c0acb6b286e6ed7a8c61d24"}
\.
COPY public.belay_groups (name, leader, shares_until) FROM stdin;
\.
COPY public.belay_outbox (id, crashes, lease, lease_until) FROM stdin;
1798783963296.20270101-061243-3a986e68.6.notify	0	\N	\N
\.
COPY public.belay_schema (version) FROM stdin;
1
\.
COPY public.belay_sessions (id, is_served, lines, approvals, written, lease, lease_until) FROM stdin;
20270101-061243-3a986e68	t	8	[]	2027-01-01 06:12:43.299425+00	\N	\N
20270101-061243-c94713f7	t	5	[]	2027-01-01 06:12:43.840244+00	562442ee3ab15e20eede3c51a13d22a7	2027-01-01 06:12:53.833426+00
\.
ALTER TABLE ONLY public.belay_alerts
    ADD CONSTRAINT belay_alerts_key_key UNIQUE (key);
ALTER TABLE ONLY public.belay_alerts
    ADD CONSTRAINT belay_alerts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.belay_charges
    ADD CONSTRAINT belay_charges_pkey PRIMARY KEY (alert_id, seq);
ALTER TABLE ONLY public.belay_commands
    ADD CONSTRAINT belay_commands_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.belay_events
    ADD CONSTRAINT belay_events_pkey PRIMARY KEY (session_id, number);
ALTER TABLE ONLY public.belay_groups
    ADD CONSTRAINT belay_groups_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.belay_outbox
    ADD CONSTRAINT belay_outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.belay_schema
    ADD CONSTRAINT belay_schema_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.belay_sessions
    ADD CONSTRAINT belay_sessions_pkey PRIMARY KEY (id);
CREATE INDEX belay_alerts_due_id_idx ON public.belay_alerts USING btree (due, id) WHERE is_pending;
CREATE UNIQUE INDEX belay_alerts_lease_idx ON public.belay_alerts USING btree (lease) WHERE (lease IS NOT NULL);
CREATE INDEX belay_charges_day_idx ON public.belay_charges USING btree (day);
CREATE INDEX belay_groups_leader_idx ON public.belay_groups USING btree (leader);
CREATE INDEX belay_outbox_lease_idx ON public.belay_outbox USING btree (lease) WHERE (lease IS NOT NULL);
CREATE INDEX belay_sessions_lease_idx ON public.belay_sessions USING btree (lease) WHERE (lease IS NOT NULL);
ALTER TABLE ONLY public.belay_events
    ADD CONSTRAINT belay_events_session_id_fkey FOREIGN KEY (session_id) REFERENCES public.belay_sessions(id) ON DELETE CASCADE;
