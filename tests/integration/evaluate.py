#!/usr/bin/env python3
"""Scores a model on the stored Kubernetes workloads. Fails if a confirmed cause is wrong."""

import argparse
import json
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from harness import REPOSITORY, Json
from staging import STORED

SCORES = ("right", "inconclusive", "wrong", "no runbook")


def score(result: Json, truth: Json) -> str:
    runbook = result.get("output")
    if not runbook:
        return "no runbook"
    if runbook["status"] != "confirmed":
        return "inconclusive"
    # Each workload has a namespace to itself, so its pod or its ReplicaSet is as good a target.
    # Calling a well part of a broken workload healthy is true, but it is the wrong answer.
    in_place = runbook["target"]["namespace"] == truth["namespace"]
    return "right" if in_place and runbook["cause"] == truth["cause"] else "wrong"


def diagnose(truth: Json, options: argparse.Namespace) -> str:
    """Gives the run's events."""
    question = "What is wrong with {kind} {name} in namespace {namespace}?".format(**truth)
    command = [
        *[str(REPOSITORY / "build/bin/belay"), "run", "--json", "-m", options.manifest],
        *["--set", f"kubernetes.snapshot={STORED / 'snapshot'}"],
        *(["--model", options.model] if options.model else []),
        *(["--base-url", options.base_url] if options.base_url else []),
        question,
    ]
    done = subprocess.run(command, input="", capture_output=True, text=True, check=False)
    if not done.stdout:
        sys.exit(done.stderr)
    return done.stdout


def parse_options(labels: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Workloads: " + " ".join(labels))
    parser.add_argument("workloads", nargs="*", help="all by default")
    parser.add_argument("--each-cause", action="store_true", help="one workload for each cause")
    parser.add_argument("--model", help="PROVIDER/NAME")
    parser.add_argument("--base-url")
    parser.add_argument("--manifest", default="kubernetes", help="one that extends kubernetes")
    parser.add_argument("--keep", type=Path, help="a folder for each run's events")
    options = parser.parse_args()
    if unknown := set(options.workloads) - set(labels):
        parser.error(f"no such workload: {', '.join(sorted(unknown))}")
    return options


def main() -> int:
    truths = json.loads((STORED / "truth.json").read_text())
    options = parse_options(list(truths))
    labels = options.workloads or list(truths)
    if options.each_cause:
        labels = list({truths[label]["cause"]: label for label in reversed(labels)}.values())[::-1]

    scores: Counter[str] = Counter()
    for label in labels:
        start = time.monotonic()
        events = diagnose(truths[label], options)
        if options.keep:
            options.keep.mkdir(parents=True, exist_ok=True)
            (options.keep / f"{label}.jsonl").write_text(events)
        result = json.loads(events.rstrip().rpartition("\n")[2])
        mark = score(result, truths[label])
        scores[mark] += 1
        detail = (result.get("output") or {}).get("cause") or result.get("error") or ""
        cost = f"{result.get('steps', 0):>2} steps {time.monotonic() - start:>4.0f} s"
        print(f"{label:<26}{mark:<14}{cost}  {detail}", flush=True)
    print(", ".join(f"{scores[mark]} {mark}" for mark in SCORES), f"of {len(labels)}")
    return 1 if scores["wrong"] else 0


if __name__ == "__main__":
    sys.exit(main())
