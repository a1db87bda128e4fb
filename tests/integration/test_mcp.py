"""The `mcp` plugin and `belay mcp`, against the protocol's own servers, SDKs and conformance tool."""

import json
import shlex
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
from harness import REPOSITORY, free_port, installed, node_modules, replay, server

SCRIPTS = Path(__file__).parent / "node"
BELAY = REPOSITORY / "build/bin/belay"


def node(script, *arguments):
    """A command line on which nothing can listen beyond loopback."""
    words = [installed("node", "node"), "--require", SCRIPTS / "loopback.cjs", script, *arguments]
    return [str(word) for word in words]


def package(name):
    return node_modules("mcp") / "@modelcontextprotocol" / name / "dist/index.js"


def node_path_env():
    return {"NODE_PATH": str(node_modules("mcp"))}


def entry(name, **config):
    return {"use": "mcp", "name": name, "config": config}


def run_node(belay, script, *arguments):
    env = {**belay.env, **node_path_env()}
    return subprocess.run(
        node(script, *arguments),
        cwd=belay.workspace,
        env=env,
        capture_output=True,
        text=True,
        timeout=180,
        check=False,
    )


def run_calls(belay, manifest, calls):
    """A run whose model makes these calls, one a step."""
    model = replay(belay.folder, *([call] for call in calls), "Done.")
    run = belay("run", "--json", "-v", "-m", manifest, f"--model={model}", "go")
    assert run.exit_code == 0, run.err
    return run


def contents(run):
    return [event["content"] for event in run.events("tool_result")]


@pytest.fixture
def servers():
    with ExitStack() as stack:
        yield stack


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_server_everything(belay, servers, transport):
    if transport == "stdio":
        config = {"command": node(package("server-everything"), "stdio")}
    else:
        port = free_port()
        command = node(package("server-everything"), "streamableHttp")
        servers.enter_context(server(command, belay.folder, port, {"PORT": str(port)}))
        config = {"url": f"http://127.0.0.1:{port}/mcp"}
    listed = {**entry("e", **config, trust_annotations=True), "timeout_s": 4}
    run = run_calls(
        belay,
        belay.manifest(plugins=[listed]),
        [
            ("mcp__e__echo", {"message": "héllo"}),
            ("mcp__e__get-sum", {"a": "two"}),
            ("mcp__e__get-tiny-image", {}),
            ("mcp__e__get-structured-content", {"location": "Chicago"}),
            ("mcp__e__trigger-long-running-operation", {"duration": 0.6, "steps": 3}),
            ("mcp__e__trigger-long-running-operation", {"duration": 600, "steps": 1}),
            ("mcp__e__get-sum", {"a": 1.5, "b": 2}),
        ],
    )
    echo, invalid, image, weather, slow, endless, total = contents(run)
    assert len(run.events("session_start")[0]["tools"]) == 13
    assert echo == "Echo: héllo"
    assert invalid.startswith("Invalid input")
    assert "[image, image/png, " in image and len(image) < 200
    assert json.loads(weather).keys() == {"temperature", "conditions", "humidity"}
    assert "completed" in slow
    assert run.events("tool_progress")[0]["text"].endswith("/3")
    assert "timed out" in endless
    assert "3.5" in total
    assert "protocol revision 2025-11-25" in run.err


def test_server_filesystem_behind_the_gate(belay):
    note, draft = belay.workspace / "note.txt", belay.workspace / "draft.txt"
    note.write_text("hello\n")
    command = node(package("server-filesystem"), belay.workspace)
    manifest = belay.manifest(
        plugins=[
            entry("trusted", command=command, trust_annotations=True),
            entry("rated", command=command, risk={"write_file": "write"}),
        ],
        permissions={"write": "allow"},
    )
    run = run_calls(
        belay,
        manifest,
        [
            ("mcp__trusted__read_text_file", {"path": str(note)}),
            ("mcp__trusted__read_text_file", {"path": manifest}),
            ("mcp__trusted__write_file", {"path": str(note), "content": "gone"}),
            ("mcp__rated__read_text_file", {"path": str(note)}),
            ("mcp__rated__write_file", {"path": str(draft), "content": "new"}),
        ],
    )
    assert [(event["risk"], event["decision"]) for event in run.events("tool_decision")] == [
        ("read", "allow"),
        ("read", "allow"),
        ("destructive", "deny"),
        ("unknown", "deny"),
        ("write", "allow"),
    ]
    inside, outside = run.events("tool_result")[:2]
    assert inside["content"] == "hello\n"
    assert outside["is_error"] and "Access denied" in outside["content"]
    assert (note.read_text(), draft.read_text()) == ("hello\n", "new")


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_a_server_that_speaks_only_the_modern_revision(belay, servers, transport):
    script = SCRIPTS / "mcp_modern_server.cjs"
    if transport == "stdio":
        config = {"command": node(script), "env": node_path_env()}
    else:
        port = free_port()
        servers.enter_context(server(node(script, port), belay.folder, port, node_path_env()))
        config = {"url": f"http://127.0.0.1:{port}/mcp"}
    manifest = belay.manifest(plugins=[entry("m", **config, risk={"weather.now": "read"})])
    run = run_calls(belay, manifest, [("mcp__m__weather_now", {"city": "東京"})])
    assert contents(run) == ["Rain in 東京"]
    assert "protocol revision 2026-07-28" in run.err


@pytest.mark.parametrize(
    ("scenario", "action", "check_ids"),
    [
        ("initialize", ["check"], ["mcp-client-initialization"]),
        ("tools_call", ["call", "mcp__c__add_numbers", '{"a": 2, "b": 3}'], ["tool-add-numbers"]),
        (
            "sse-retry",
            ["call", "mcp__c__test_reconnection"],
            [
                "client-sse-graceful-reconnect",
                "client-sse-retry-timing",
                "client-sse-last-event-id",
            ],
        ),
    ],
)
def test_conformance_scenarios(belay, scenario, action, check_ids):
    manifest = belay.manifest(
        plugins=[entry("c", url="${env:URL}")], permissions={"unknown": "allow"}
    )
    client = belay.folder / "client.sh"
    client.write_text(f"URL=$1 {shlex.join([str(BELAY), *action, '-m', manifest])} && touch ended")
    options = ["--scenario", scenario, "--command", f"sh {client}", "--output-dir", "results"]
    done = run_node(belay, package("conformance"), "client", *options)

    assert (belay.workspace / "ended").exists(), done.stdout + done.stderr
    [report] = belay.workspace.glob("results/*/checks.json")
    checks = [check for check in json.loads(report.read_text()) if check["status"] != "INFO"]
    assert [check["id"] for check in checks] == check_ids
    for check in checks:
        # A loaded machine can make a reconnection late, and never early.
        assert check["status"] == "SUCCESS" or check["details"].get("slightlyLate"), check


def sdk_client(belay, era, manifest, calls):
    listed = json.dumps([{"name": name, "arguments": fields} for name, fields in calls])
    done = run_node(belay, SCRIPTS / "mcp_client.cjs", era, listed, BELAY, "mcp", "-m", manifest)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("era", ["legacy", "modern"])
def test_the_sdk_gets_the_kubernetes_tools(belay, era):
    snapshot = REPOSITORY / "host/deployments/kubernetes/demo/snapshot"
    plugins = [{"use": "kubernetes", "config": {"snapshot": str(snapshot)}}]
    pod = {"namespace": "shop", "name": "checkout-6d9f7c5b84-x2kqp"}
    calls = [
        ("validate_diagnosis", {**pod, "cause": "liveness_probe_failing"}),
        ("delete_pod", pod),
        ("no", {}),
    ]
    seen = sdk_client(belay, era, belay.manifest(extends="kubernetes", plugins=plugins), calls)

    writers = [tool["name"] for tool in seen["tools"] if not tool["annotations"]["readOnlyHint"]]
    assert writers == ["delete_pod"]
    verdict, refused, unknown = seen["results"]
    assert json.loads(verdict["content"][0]["text"])["verdict"] == "confirmed"
    assert refused["isError"] and refused["content"][0]["text"].startswith("Denied by")
    assert unknown == {"code": -32602}
    assert seen["errors"] == []

    journals = (belay.folder / "state/belay/sessions").glob("*.jsonl")
    events = [json.loads(line) for file in journals for line in file.read_text().splitlines()]
    decisions = [event["decision"] for event in events if event["type"] == "tool_decision"]
    assert decisions == ["allow", "refuse"]


@pytest.mark.parametrize("era", ["legacy", "modern"])
def test_the_sdk_reaches_another_server_through_the_gate(belay, era):
    command = node(package("server-everything"), "stdio")
    manifest = belay.manifest(plugins=[entry("e", command=command, trust_annotations=True)])
    calls = [("mcp__e__trigger-long-running-operation", {"duration": 1.5, "steps": 3})]
    seen = sdk_client(belay, era, manifest, calls)
    assert "completed" in seen["results"][0]["content"][0]["text"]
    assert seen["progress"][0]["message"].endswith("/3")
