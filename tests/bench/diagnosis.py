#!/usr/bin/env python3
"""Times `belay run -m kubernetes --model none` on each incident, from its start to its exit.

FOLDER holds a folder for each incident, with a `snapshot`, and a `truth.json` that gives the
question and the namespace. Exits 1 if the median is 100 ms or more.
Usage: tests/bench/diagnosis.py FOLDER
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BELAY = Path(__file__).resolve().parents[2] / "build/bin/belay"
GOAL_MS = 100


def diagnose(incident: Path, home: str) -> float:
    """The milliseconds that it took. Exits unless it gave a runbook."""
    truth = json.loads((incident / "truth.json").read_text())
    command = [str(BELAY), "run", "-m", "kubernetes", "--model", "none", "--output", "json"]
    command += ["--set", f"kubernetes.snapshot={incident / 'snapshot'}"]
    command.append(f"{truth['question']} Namespace: {truth['namespace']}")
    start = time.perf_counter()
    done = subprocess.run(
        command, env={"HOME": home}, input="", capture_output=True, text=True, check=False
    )
    elapsed = time.perf_counter() - start
    if done.returncode != 0 or "status" not in json.loads(done.stdout):
        sys.exit(f"{incident.name} gave no runbook: {done.stderr}")
    return elapsed * 1000


def main(folder: Path) -> int:
    incidents = sorted(label.parent for label in folder.resolve().glob("*/truth.json"))
    if not incidents:
        sys.exit(f"{folder} holds no incident")
    with tempfile.TemporaryDirectory() as home:
        times = sorted(diagnose(incident, home) for incident in incidents)
    median = statistics.median(times)
    print(
        f"{len(times)} incidents: median {median:.0f} ms, "
        f"95th percentile {times[len(times) * 95 // 100]:.0f} ms, slowest {times[-1]:.0f} ms"
    )
    return 0 if median < GOAL_MS else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
