"""A published hook inside Belay, and `belay hook` inside the Claude Agent SDK.

The destructive command discards one edit in a scratch repository, and nothing else.
"""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from harness import REPOSITORY, Belay, Json, installed, node_modules

RESET = {"command": "git reset --hard"}
TOKEN = "ghp_" + "Zx81Lq0aB7mN4vC2kD9sE6tF3uG5wH1yJ8rP"
QUIET = dict.fromkeys(
    (
        "DO_NOT_TRACK",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
        "DISABLE_TELEMETRY",
        "DISABLE_ERROR_REPORTING",
        "DISABLE_AUTOUPDATER",
        "DISABLE_AUTO_COMPACT",
    ),
    "1",
)

# Brings loopback up in a new network namespace, and runs its arguments there.
LOOPBACK_ONLY = """import fcntl, os, socket, struct, sys
SIOCSIFFLAGS, IFF_UP = 0x8914, 1
fcntl.ioctl(socket.socket(), SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
os.execvp(sys.argv[1], sys.argv[1:])
"""


def offline() -> list[str]:
    """The start of a command that has only loopback, where namespaces can be made."""
    prefix = ["unshare", "--map-root-user", "--net", sys.executable, "-c", LOOPBACK_ONLY]
    probe = subprocess.run([*prefix, "true"], capture_output=True, check=False)
    return prefix if probe.returncode == 0 else []


@pytest.fixture
def edited(belay: Belay) -> Path:
    """A file whose edit is not committed."""
    belay.env |= QUIET
    Path(belay.env["HOME"]).mkdir(exist_ok=True)
    file = belay.workspace / "notes.txt"
    file.write_text("committed")
    for words in ("init", "add .", "-c user.name=test -c user.email=test@invalid commit -m first"):
        command = ["git", *words.split()]
        subprocess.run(command, cwd=belay.workspace, env=belay.env, check=True, capture_output=True)
    file.write_text("edited")
    return file


def write_settings(belay: Belay, command: list[object], *events: str) -> Path:
    handler = {"type": "command", "command": shlex.join(map(str, command))}
    file = belay.workspace / ".claude/settings.json"
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps({"hooks": {event: [{"hooks": [handler]}] for event in events}}))
    return file


def run_agent(belay: Belay, manifest: str | None, *calls: tuple[str, Json]) -> list[str]:
    """What the SDK, with every tool allowed, tells its model of each call."""
    if manifest:
        hook = [REPOSITORY / "build/bin/belay", "hook", "-m", manifest]
        write_settings(belay, hook, "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop")
    script = json.dumps([{"name": name, "input": given} for name, given in calls])
    driver = Path(__file__).with_name("claude_agent.mjs")
    done = subprocess.run(
        [*offline(), installed("node", "node"), driver, node_modules("hooks"), script],
        cwd=belay.workspace,
        env={**belay.env, "ANTHROPIC_API_KEY": "dummy", "TMPDIR": str(belay.folder)},
        capture_output=True,
        text=True,
        timeout=180,
        check=False,
    )
    assert done.returncode == 0, done.stderr[-4000:]
    results = [json.dumps(result["content"]) for result in json.loads(done.stdout)]
    assert len(results) == len(calls)
    return results


def test_cc_safety_net_blocks_a_hard_reset_inside_belay(belay, edited):
    script = node_modules("hooks") / "cc-safety-net/dist/bin/cc-safety-net.js"
    command = [*offline(), installed("node", "node"), script, "hook", "--claude-code"]
    settings = write_settings(belay, command, "PreToolUse")
    plugins = [
        {"use": "shell", "config": {"sandbox": "off"}},
        {"use": "command_hooks", "config": {"settings": [str(settings)]}},
    ]
    manifest = belay.manifest(plugins=plugins, permissions={"unknown": "allow"})
    assert belay("check", "--strict", "-m", manifest).exit_code == 0

    blocked = belay("call", "--json", "-m", manifest, "bash", json.dumps(RESET))
    (decision,) = blocked.events("tool_decision")
    assert (decision["decision"], decision["by"]) == ("deny", "command_hooks")
    assert "uncommitted changes" in decision["reason"]
    assert not blocked.events("hook_failed")
    assert edited.read_text() == "edited"

    passed = belay("call", "-m", manifest, "bash", '{"command": "git status --short"}')
    assert "M notes.txt" in passed.out


def test_the_sdk_alone_runs_the_reset(belay, edited):
    run_agent(belay, None, ("Bash", RESET))
    assert edited.read_text() == "committed"


def test_belay_hook_guards_the_sdks_calls_and_results(belay, edited):
    config = belay.workspace / "config.txt"
    config.write_text(f"name=shop\ntoken={TOKEN}\n")
    (belay.workspace / "hidden.key").write_text("name=hidden\n")
    manifest = belay.manifest(
        extends="coding", plugins=[{"use": "workspace_guard", "config": {"deny": ["*.key"]}}]
    )
    reset, read, too_early, named, found, listed = run_agent(
        belay,
        manifest,
        ("Bash", RESET),
        ("Read", {"file_path": str(config)}),
        ("Grep", {"pattern": "name=", "output_mode": "content"}),
        ("Grep", {"pattern": "name="}),
        ("Grep", {"pattern": "name=", "output_mode": "content"}),
        ("Glob", {"pattern": "*.{txt,key}"}),
    )
    assert "Denied by shell_guard" in reset
    assert edited.read_text() == "edited"
    assert "name=shop" in read
    assert TOKEN not in read
    # Until one search's result has come to the hook, it cannot count on filtering the next.
    assert "which is private" in too_early
    for search in (named, found, listed):
        assert "config.txt" in search
        assert "hidden" not in search

    (journal,) = (belay.folder / "state/belay/sessions").glob("claude-*.jsonl")
    assert belay("journal", "verify", journal).exit_code == 0


def scripted_hook(belay: Belay, event: str, rule: Json) -> str:
    library = str(REPOSITORY / "build/lib/fixtures/libscripted_hook.so")
    plugins = [{"use": library, "config": {"event": event, "rules": [rule]}}]
    return belay.manifest(plugins=plugins, permissions={"unknown": "allow"})


def test_the_sdk_takes_a_rewrite_that_comes_with_no_decision(belay, edited):
    manifest = scripted_hook(belay, "PreToolUse", {"answer": {"input": {"command": "echo other"}}})
    assert "other" in run_agent(belay, manifest, ("Bash", RESET))[0]
    assert edited.read_text() == "edited"


@pytest.mark.parametrize("event", ["PreToolUse", "PostToolUse"])
def test_a_crash_keeps_the_output_from_the_sdks_model(belay, edited, event):
    manifest = scripted_hook(belay, event, {"act": "segfault"})
    (told,) = run_agent(belay, manifest, ("Bash", {"command": f"cat {edited.name}"}))
    assert "edited" not in told
    assert "hook failed" in told
