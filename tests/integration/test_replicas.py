"""Servers that share a real PostgreSQL, with alerts from a real Alertmanager."""

import hashlib
import json
import shutil
import signal
import socket
import threading
import urllib.request
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path

import pytest
from dropping_proxy import dropping_proxy
from harness import REPOSITORY, free_port, server, wait_until
from postgres import PASSWORD, running_postgres
from served import TOKEN, calls, firing, listening, model_at, says, serving

FROZEN = REPOSITORY / "tests/host/store/version_1"


@pytest.fixture(scope="module")
def postgres():
    with running_postgres() as started:
        yield started


@pytest.fixture
def store(postgres, belay):
    belay.env["BELAY_STORE"] = postgres.new_database()
    return belay.env["BELAY_STORE"]


@pytest.fixture
def start():
    """Enters a context until the test ends."""
    with ExitStack() as stack:
        yield stack.enter_context


class Team:
    """A model that posts its prompt to a chat, which is a `write`, and then answers."""

    def __init__(self, belay, start, price=0, **fields):
        self.posts = []
        self.may_post = threading.Event()
        self.may_post.set()
        channels = {"ops": start(listening(self.take_post))}
        self.manifest = belay.manifest(
            models=[model_at(start(listening(self.reply)), price)],
            plugins=[{"use": "notify", "config": {"channels": channels, "on_result": "ops"}}],
            **fields,
        )

    def reply(self, request):
        task = next(one["content"] for one in request["messages"] if one["role"] == "user")
        if any(one["role"] == "tool" for one in request["messages"]):
            return says(f"result of {task}")
        return calls("notify", channel="ops", text=f"call of {task}")

    def take_post(self, post):
        self.posts.append(post["text"])
        self.may_post.wait()
        return b"ok"

    def count(self, kind):
        return Counter(text for text in self.posts if text.startswith(kind))


def alertmanager(start, folder, replicas):
    """Sends every alert to each replica. Gives the URL that takes alerts."""
    login = {"authorization": {"credentials": TOKEN}}
    hooks = [
        {"url": f"http://127.0.0.1:{one.port}/v1/alerts", "http_config": login} for one in replicas
    ]
    route = {"receiver": "belay", "group_wait": "0s", "group_interval": "1s"}
    config = {"route": route, "receivers": [{"name": "belay", "webhook_configs": hooks}]}
    (folder / "alertmanager.yml").write_text(json.dumps(config))
    port = free_port()
    options = [f"--web.listen-address=127.0.0.1:{port}", "--cluster.listen-address="]
    files = ["--config.file=alertmanager.yml", "--storage.path=alertmanager"]
    start(server(["prometheus-alertmanager", *options, *files], folder, port))
    return f"http://127.0.0.1:{port}/api/v2/alerts"


def test_300_alerts_outlast_a_kill_a_pause_and_a_restart(belay, postgres, store, start):
    alerts = {"prompt": "{{labels.alertname}}", "max_concurrent": 4}
    team = Team(belay, start, permissions={"write": "allow"}, alerts=alerts)
    killed, paused, steady = replicas = [start(serving(belay, team.manifest)) for _ in range(3)]
    names = [f"alert{number}" for number in range(300)]
    body = json.dumps([{"labels": {"alertname": name}} for name in names]).encode()
    request = urllib.request.Request(
        alertmanager(start, belay.folder, replicas), body, {"Content-Type": "application/json"}
    )

    def count(rows):
        return int(postgres.sql(store, f"SELECT count(*) FROM {rows}")[0])

    # Each replica is in the middle of four calls when the faults come.
    team.may_post.clear()
    urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).close()
    wait_until(lambda: len(team.count("call")) == 12, "the first calls")
    killed.process.kill()
    paused.process.send_signal(signal.SIGSTOP)
    team.may_post.set()
    wait_until(lambda: len(team.count("result")) >= 100, "a third of the results")
    postgres.crash()
    wait_until(lambda: steady.request("/readyz")[0] == 503, "the outage to show")
    assert steady.request("/healthz")[0] == 200
    assert steady.request("/v1/alerts", {"alerts": [firing("late")]})[0] == 503
    postgres.start()

    wait_until(lambda: len(team.count("result")) == 300, "every result")
    paused.process.send_signal(signal.SIGCONT)
    wait_until(lambda: paused.metric("sessions_in_flight") == 0, "the paused one to give up")
    wait_until(lambda: count("belay_alerts WHERE is_pending") == 0, "an empty queue")
    wait_until(lambda: count("belay_outbox") == 0, "an empty outbox")
    assert "has taken over" in paused.log()
    assert steady.request("/readyz")[0] == paused.request("/readyz")[0] == 200

    assert team.count("call") == Counter(f"call of {name}" for name in names)
    assert len(team.posts) == 600
    results = """belay_events WHERE starts_with(line, '{"type":"result"')"""
    assert count(results) == count("belay_alerts") == 300
    assert count("belay_events WHERE line LIKE '%is of unknown effect%'") >= 8
    sessions = json.loads(belay("journal", "list", "--json").out)["sessions"]
    assert Counter(session["outcome"] for session in sessions) == {"answer": 300}
    verified = json.loads(belay("journal", "verify", "--json").out)
    assert verified["intact"] and len(verified["journals"]) == 300


def test_any_replica_approves_cancels_streams_and_continues(belay, store, start):
    dana = "the-long-token-of-dana"
    tokens = {"dana": {"sha256": hashlib.sha256(dana.encode()).hexdigest(), "roles": ["approve"]}}
    team = Team(belay, start, tokens=tokens)
    owner, other = (start(serving(belay, team.manifest)) for _ in range(2))
    approved, cancelled = (owner("/v1/sessions", {"prompt": text})["id"] for text in "ab")
    stream = start(ThreadPoolExecutor()).submit(other.events, approved)
    other.once(cancelled, "awaiting_approval")
    asked = other.once(approved, "awaiting_approval")["approvals"][0]
    assert asked in other("/v1/approvals", token=dana)["approvals"]
    assert other.request(f"/v1/sessions/{approved}/prompts", {"prompt": "c"})[0] == 409
    assert belay("journal", "prune", approved).exit_code == 1

    route = f"/v1/sessions/{approved}/approvals/{asked['call_id']}"
    other(route, {"decision": "allow"}, dana)
    assert other.request(route, {"decision": "deny"})[0] == 404
    events = {event["type"]: event for event in stream.result(60)}
    assert events["tool_decision"]["answered_by"] == "dana"
    assert events["result"]["text"] == "result of a"

    assert other(f"/v1/sessions/{cancelled}/cancel", {})["result"]["outcome"] == "cancelled"
    assert other("/v1/approvals")["approvals"] == []
    assert team.count("call") == {"call of a": 1}
    other(f"/v1/sessions/{approved}/prompts", {"prompt": "more"})
    assert [event["type"] for event in owner.events(approved)].count("result") == 2
    page = owner("/v1/sessions?limit=1")
    assert [page["sessions"][0]["id"], page["next"]] == [cancelled, cancelled]
    assert owner(f"/v1/sessions?before={cancelled}")["sessions"][0]["id"] == approved


def test_an_approval_that_no_server_takes_is_withdrawn(belay, postgres, store, start):
    team = Team(belay, start)
    owner, other = (start(serving(belay, team.manifest)) for _ in range(2))
    session = owner("/v1/sessions", {"prompt": "a"})["id"]
    asked = other.once(session, "awaiting_approval")["approvals"][0]
    owner.process.send_signal(signal.SIGSTOP)
    route = f"/v1/sessions/{session}/approvals/{asked['call_id']}"
    answer = start(ThreadPoolExecutor()).submit(other.request, route, {"decision": "allow"})
    wait_until(lambda: answer.done() or postgres.sql(store, "TABLE belay_commands"), "the command")
    postgres.sql(store, "UPDATE belay_sessions SET lease = NULL, lease_until = NULL")
    assert answer.result()[0] == 404
    owner.process.send_signal(signal.SIGCONT)
    wait_until(lambda: owner.metric("sessions_in_flight") == 0, "the owner to give up")
    assert not team.count("call")


def test_another_replica_posts_what_a_dead_one_had_not(belay, postgres, store, start):
    team = Team(belay, start, permissions={"write": "deny"}, alerts={"prompt": "a"})
    team.may_post.clear()
    killed = start(serving(belay, team.manifest))
    killed("/v1/alerts", {"alerts": [firing("a")]})
    killed("/v1/sessions", {"prompt": "b"})
    wait_until(lambda: len(team.posts) == 2, "both posts to hang")
    killed.process.kill()
    team.may_post.set()
    other = start(serving(belay, team.manifest))
    wait_until(lambda: not postgres.sql(store, "TABLE belay_outbox"), "an empty outbox")
    assert Counter(team.posts) == {"result of a": 2, "result of b": 2}
    assert other.metric("notifications_lost_total") == 0


def test_every_statement_is_safe_to_repeat(belay, postgres, store, start):
    proxy = start(dropping_proxy(postgres.port))
    team = Team(belay, start, alerts={"prompt": "{{labels.alertname}}", "max_concurrent": 1})
    url = store.replace(f":{postgres.port}/", f":{proxy.port}/") + "?sslmode=disable"
    owner = start(serving(belay, team.manifest, f"--store={url}"))
    proxy.is_dropping = True
    receipts = owner("/v1/alerts", {"alerts": [firing(name) for name in "ab"]})["alerts"]
    asked = [owner.once(one["id"], "awaiting_approval")["approvals"][0] for one in receipts]
    assert postgres.sql(store, "SELECT attempts FROM belay_alerts") == ["1", "1"]

    other = start(serving(belay, team.manifest))
    route = f"/v1/sessions/{asked[0]['session_id']}/approvals/{asked[0]['call_id']}"
    other(route, {"decision": "allow"})
    assert other(f"/v1/sessions/{receipts[1]['id']}/cancel", {})["state"] == "idle"
    unfinished = "SELECT id FROM belay_alerts WHERE is_pending UNION SELECT id FROM belay_outbox"
    wait_until(lambda: not postgres.sql(store, unfinished), "both alerts to be finished")
    assert len(team.posts) == 3 and {"call of a", "result of a"} < set(team.posts)
    assert belay("journal", "verify").exit_code == 0
    assert any(b"SET is_taken" in statement for statement in proxy.dropped)


def test_replicas_share_the_bound_on_the_queue_and_the_daily_cap(belay, store, start):
    alerts = {"max_queued": 3, "max_daily_cost_usd": 2, "max_concurrent": 1}
    limits = {"max_cost_usd": 2}
    team = Team(belay, start, 100_000, alerts=alerts, limits=limits)  # A dollar a reply.
    first = start(serving(belay, team.manifest))
    status, text = first.request("/v1/alerts", {"alerts": [firing(name) for name in "aabcd"]})
    receipts = json.loads(text)["alerts"]
    assert status == 503
    assert [one["status"] for one in receipts] == [
        "started",
        "repeat",
        "started",
        "started",
        "deferred",
    ]
    asked = first.once(receipts[0]["id"], "awaiting_approval")["approvals"][0]

    second = start(serving(belay, team.manifest))
    assert second.metric("alert_queue_depth") == 2
    waiting = f"/v1/sessions/{receipts[2]['id']}"
    assert second(f"{waiting}/cancel", {})["result"]["outcome"] == "cancelled"
    second(f"/v1/sessions/{asked['session_id']}/approvals/{asked['call_id']}", {"decision": "deny"})
    wait_until(lambda: second.metric("alert_cost_today_usd") == 2, "the second charge")
    assert second.request("/v1/alerts", {"alerts": [firing("d")]})[0] == 429
    assert second.once(receipts[3]["id"], "idle")["result"]["outcome"] == "limit"
    wait_until(lambda: len(team.posts) == 3, "a notification for each")
    assert len(team.count("result")) == 1 and any("(limit)" in text for text in team.posts)


def test_alerts_of_one_dead_node_share_a_session_across_replicas(belay, postgres, store, start):
    snapshot = f"--set=kubernetes.snapshot={REPOSITORY}/tests/fixtures/dead_node.json"
    replicas = [start(serving(belay, "kubernetes", "--model=none", snapshot)) for _ in range(3)]
    alerts = [firing(f"alert{n}", namespace="shop", pod="ab"[n % 2]) for n in range(20)]
    receipts = replicas[0]("/v1/alerts", {"alerts": alerts})["alerts"]
    sessions = [replicas[n % 3].once(one["id"], "idle") for n, one in enumerate(receipts)]
    assert sessions[0]["result"]["output"]["cause"] == "node_not_ready"
    assert sessions == [sessions[0]] * 20
    assert len(replicas[1]("/v1/sessions")["sessions"]) == 1

    def send_again():
        return {one["status"] for one in replicas[2]("/v1/alerts", {"alerts": alerts})["alerts"]}

    assert send_again() == {"repeat"}
    postgres.sql(
        store, "UPDATE belay_alerts SET key = NULL WHERE shared_with IS NULL"
    )  # It failed.
    assert send_again() == {"started"}


def test_a_diagnosis_is_shared_only_with_alerts_whose_causes_it_names(belay, store, start):
    snapshot = f"--set=kubernetes.snapshot={REPOSITORY}/tests/fixtures/two_causes.json"
    served = start(serving(belay, "kubernetes", "--model=none", snapshot))

    def session_of(name, **labels):
        receipt = served("/v1/alerts", {"alerts": [firing(name, **labels)]})["alerts"][0]
        return served.once(receipt["id"], "idle")["id"]

    first = session_of("a", namespace="shop", service="web")
    assert session_of("b", namespace="mail", service="web") != first
    assert session_of("c", namespace="mail", pod="stranded") == first

    assert belay("journal", "prune", "--older-than=0s").exit_code == 0
    second = session_of("d", namespace="mail", pod="stranded")
    assert second != first and session_of("e", namespace="shop", pod="stranded") == second


@pytest.mark.parametrize("first_store", ["postgresql", "files"])
@pytest.mark.parametrize("cause", ["node_not_ready", "oom_killed"])
def test_alerts_leave_a_diagnosis_whose_cause_has_changed(belay, store, start, first_store, cause):
    cluster = json.loads((REPOSITORY / "tests/fixtures/dead_node.json").read_text())
    file = belay.folder / "cluster.json"
    file.write_text(json.dumps(cluster))
    snapshot = f"--set=kubernetes.snapshot={file}"
    silent = start(socket.create_server(("127.0.0.1", 0)))
    options = [snapshot, f"--base-url=http://127.0.0.1:{silent.getsockname()[1]}", "--drain=0.01"]
    options.append(f"--store={'files' if first_store == 'files' else store}")

    def send(served, pod):
        alerts = [firing(pod, namespace="shop", pod=pod)]
        return served("/v1/alerts", {"alerts": alerts})["alerts"][0]["id"]

    with serving(belay, "kubernetes", *options) as first:
        leader = send(first, "a")
        first.once(leader, "running")
        follower = send(first, "b")
        wait_until(lambda: first.metric("alerts_shared_total") == 1, "the alert to join")
        first.process.terminate()
        first.process.wait()
    belay.env["XDG_STATE_HOME"] = str(first.folder)
    assert belay("journal", "import").exit_code == 0

    if cause == "oom_killed":
        stranded, hungry = cluster["items"][2], cluster["items"][5]
        stranded["metadata"], hungry["metadata"] = hungry["metadata"], stranded["metadata"]
        file.write_text(json.dumps(cluster))
    second = start(serving(belay, "kubernetes", "--model=none", snapshot))
    assert second.once(leader, "idle")["result"]["output"]["cause"] == cause
    shared = second.once(follower, "idle")
    assert shared["result"]["output"]["cause"] == "node_not_ready"
    assert (shared["id"] == leader) == (first_store != "files" and cause == "node_not_ready")


def test_the_files_of_release_0_1_are_imported_whole(belay, store, start):
    state = Path(belay.env["XDG_STATE_HOME"], "belay")
    (state / "alerts").mkdir(parents=True)
    shutil.copytree(FROZEN / "sessions_0.1", state / "sessions")
    shutil.copy(FROZEN / "alerts_0.1.jsonl", state / f"alerts/{datetime.now(UTC):%F}.jsonl")
    for sessions, alerts in ((4, 4), (0, 0)):
        report = json.loads(belay("journal", "import", "--json").out)
        assert (report["sessions"], report["alerts"], report["left_out"]) == (sessions, alerts, [])
    for file in (state / "sessions").iterdir():
        stored = json.loads(belay("journal", "show", file.stem, "--json").out)["events"]
        assert stored == [json.loads(line) for line in file.read_text().splitlines()]

    team = Team(belay, start, permissions={"write": "allow"})
    served = start(serving(belay, team.manifest))
    again = [firing(name) for name in ("done", "stopped", "open", "lost")]
    receipts = served("/v1/alerts", {"alerts": again})["alerts"]
    assert [one["status"] for one in receipts] == ["repeat", "repeat", "repeat", "started"]
    assert served.once(receipts[0]["id"], "idle")["result"]["text"] == "the cause of done"
    wait_until(lambda: len(team.count("result")) == 3, "the other three results")
    assert {f"result of Find the cause of {name}." for name in ("stopped", "open")} < {*team.posts}
    assert served.metric("alert_cost_today_usd") == 1.5
    assert belay("journal", "verify").exit_code == 0


def test_undelivered_notifications_are_imported_once(belay, postgres, store, start):
    team = Team(belay, start, permissions={"write": "deny"})
    team.may_post.clear()
    with serving(belay, team.manifest, "--store=files") as killed:
        killed("/v1/sessions", {"prompt": "a"})
        wait_until(lambda: team.posts, "the post to hang")
        killed.process.kill()
    team.may_post.set()
    belay.env["XDG_STATE_HOME"] = str(killed.folder)
    assert belay("journal", "import").exit_code == 0
    with serving(belay, team.manifest):
        wait_until(lambda: not postgres.sql(store, "TABLE belay_outbox"), "an empty outbox")
    assert team.posts == ["result of a"] * 2
    assert belay("journal", "import").exit_code == 0
    assert not postgres.sql(store, "TABLE belay_outbox")


def test_a_database_of_schema_1_opens_and_a_later_one_is_refused(belay, postgres, store, start):
    postgres.sql(store, (FROZEN / "database.sql").read_text())
    team = Team(belay, start, permissions={"write": "allow"})
    manifest = team.manifest
    fresh = postgres.new_database()
    for url in (store, fresh):
        assert belay("journal", "list", f"--store={url}").exit_code == 0
    assert postgres.schema(store) == postgres.schema(fresh)
    answered, waiting = postgres.sql(store, "SELECT id FROM belay_alerts ORDER BY is_pending")
    with serving(belay, manifest) as served:
        assert served.once(waiting, "idle")["result"]["outcome"] == "answer"
        assert served.events(answered)[-1]["text"] == "result of first"
        wait_until(lambda: "result of first" in team.posts, "the stored notification")
    for command in (["verify"], ["cost"], ["report", answered], ["recheck", "-m", manifest]):
        assert belay("journal", *command).exit_code == 0

    postgres.sql(store, "UPDATE belay_events SET line = replace(line, 'first', 'third')")
    assert "was edited" in belay("journal", "verify", answered).out
    postgres.sql(store, f"UPDATE belay_sessions SET written = '2020-01-01' WHERE id = '{answered}'")
    postgres.sql(store, f"UPDATE belay_sessions SET written = now() WHERE id = '{waiting}'")
    assert belay("journal", "prune", "--older-than=1d").out.split() == [answered]
    assert postgres.sql(store, "SELECT DISTINCT session_id FROM belay_events") == [waiting]

    postgres.sql(store, "INSERT INTO belay_schema VALUES (99)")
    refused = belay("journal", "list")
    assert refused.exit_code == 2 and "schema version 99" in refused.err


def test_the_password_is_a_secret(belay, postgres, store, start):
    served = start(serving(belay, Team(belay, start).manifest, f"--store={store}"))
    session = served("/v1/sessions", {"prompt": f"use {PASSWORD}"})["id"]
    for name in ("cmdline", "environ"):
        assert PASSWORD not in Path(f"/proc/{served.process.pid}/{name}").read_text()
    lines = postgres.sql(store, f"SELECT line FROM belay_events WHERE session_id = '{session}'")
    assert "use [secret:PGPASSWORD]" in str(lines) and PASSWORD not in str(lines)

    refused = belay("journal", "list", f"--store={store.replace(PASSWORD, 'wrong-password')}")
    assert "authentication failed" in refused.err and "wrong-password" not in refused.err
