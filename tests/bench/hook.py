#!/usr/bin/env python3
"""Times `belay hook` with the shell guard beside a Python hook that only parses its input.

The two take turns, so that load on the machine falls on both. Usage: tests/bench/hook.py [ROUNDS]
"""

import json
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

BELAY = str(Path(__file__).resolve().parents[2] / "build/bin/belay")
SYSTEM_PYTHON = "/usr/bin/python3"


def run(command: list[str], folder: Path) -> tuple[float, float]:
    """The milliseconds that it took on the clock, and on the processor with its children."""
    streams = [
        (os.POSIX_SPAWN_OPEN, 0, folder / "input", os.O_RDONLY, 0),
        (os.POSIX_SPAWN_OPEN, 1, folder / "output", os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600),
    ]
    env = {"HOME": str(folder), "PATH": "/usr/bin:/bin"}
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, env, file_actions=streams), 0)
    elapsed = time.perf_counter() - start
    if status != 0:
        sys.exit(f"{command[0]} failed")
    return elapsed * 1000, (usage.ru_utime + usage.ru_stime) * 1000


def compare(folder: Path, rounds: int) -> None:
    event = {
        "session_id": "benchmark",
        "cwd": str(folder),
        "hook_event_name": "PreToolUse",
        "tool_name": "Bash",
        "tool_input": {"command": "git fetch && git reset --hard origin/main"},
    }
    (folder / "input").write_text(json.dumps(event))
    (folder / "hook.py").write_text("import json, sys\njson.load(sys.stdin)\n")
    (folder / "guard.json").write_text('{"version": 1, "plugins": [{"use": "shell_guard"}]}')
    hooks = {
        "Python, parsing only": [SYSTEM_PYTHON, str(folder / "hook.py")],
        "belay hook, shell_guard": [BELAY, "hook", "-m", str(folder / "guard.json")],
        "belay hook -m coding": [BELAY, "hook", "-m", "coding"],
    }
    turns = [[run(command, folder) for command in hooks.values()] for _ in range(rounds)]
    if (folder / "output").read_text().count('"permissionDecision":"deny"') != 2 * rounds:
        sys.exit("belay did not deny the command each time")

    medians = [
        [statistics.median(turn[index][kind] for turn in turns) for kind in (0, 1)]
        for index in range(len(hooks))
    ]
    print(f"Medians of {rounds} runs, in ms and as a share of Python's")
    for name, (wall, cpu) in zip(hooks, medians, strict=True):
        print(
            f"{name:<26} wall {wall:6.2f} ({wall / medians[0][0]:.2f})"
            f"   cpu {cpu:6.2f} ({cpu / medians[0][1]:.2f})"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        compare(Path(scratch), int(sys.argv[1]) if len(sys.argv) > 1 else 200)
