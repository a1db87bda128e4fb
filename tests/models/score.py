"""Scores Belay with a real model. Start it with run.sh, which installs what it needs."""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import incidents
import research
from harness import REPOSITORY, SYSTEM_PATH, Json, Run
from servers import CONTEXT_TOKENS, SERVERS

MAX_STEPS = 8
MAX_RESULT_CHARS = 3000  # For research: the default would fill a third of the context.


@dataclass(frozen=True)
class Case:
    name: str
    arguments: list[str]
    mark: Callable[[Run], str]


def mark_incident(truth: Json, run: Run) -> str:
    return incidents.mark(run.result.get("output"), truth)


def incident_cases(folder: Path) -> Iterator[Case]:
    for case in sorted(label.parent for label in folder.resolve().glob("*/truth.json")):
        truth = json.loads((case / "truth.json").read_text())
        question = f"{truth['question']} Namespace: {truth['namespace']}"
        arguments = ["--set", f"kubernetes.snapshot={case / 'snapshot'}", question]
        yield Case(case.name, arguments, partial(mark_incident, truth))


def research_cases() -> Iterator[Case]:
    source = Path(os.environ["BELAY_TEST_CACHE"], "requests")
    for number, (question, answer) in enumerate(research.QUESTIONS.items(), 1):
        arguments = ["--workspace", str(source), question]
        yield Case(f"question-{number}", arguments, partial(research.mark, answer=answer))


def run_belay(manifest: Path, arguments: list[str]) -> Run:
    done = subprocess.run(
        [REPOSITORY / "build/bin/belay", "run", "--json", "--manifest", manifest, *arguments],
        env={"PATH": SYSTEM_PATH, "HOME": str(manifest.parent / "home")},
        input="",
        capture_output=True,
        text=True,
        check=False,
    )
    if not done.stdout:
        sys.exit(done.stderr)
    return Run(done.returncode, done.stdout, done.stderr)


def score(cases: list[Case], manifest: Path, options: argparse.Namespace) -> None:
    marks: Counter[str] = Counter()
    steps: list[int] = []
    seconds: list[float] = []
    for case in cases:
        start = time.monotonic()
        run = run_belay(manifest, case.arguments)
        seconds.append(time.monotonic() - start)
        steps.append(run.result["steps"])
        marks[mark := case.mark(run)] += 1
        line = f"{case.name:<32}{mark:<14}{steps[-1]:>2} steps {seconds[-1]:>4.0f} s"
        if options.task == "incidents":
            alone = run_belay(manifest, ["--model", "none", *case.arguments])
            line += f"   with no model: {case.mark(alone)}"
        print(line, flush=True)
        if options.keep:
            options.keep.mkdir(parents=True, exist_ok=True)
            (options.keep / f"{case.name}.jsonl").write_text(run.out)
    print(
        f"{len(cases)} cases:",
        ", ".join(f"{count} {mark}" for mark, count in marks.most_common()) + ";",
        f"median {statistics.median(steps):g} steps and {statistics.median(seconds):.0f} s",
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="run.sh", description=__doc__)
    parser.add_argument("model")
    parser.add_argument("task", choices=["incidents", "research"])
    parser.add_argument("folder", nargs="?", type=Path, help="holds CASE/{snapshot,truth.json}")
    parser.add_argument("--server", choices=SERVERS, default="llama.cpp")
    parser.add_argument("--tool-calling", default="auto", help="as in a model's entry")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth case")
    parser.add_argument("--only", default="", metavar="REGEX", help="cases whose name matches")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="store each run's events here")
    options = parser.parse_args()
    if options.task == "incidents" and not options.folder:
        parser.error("incidents needs their folder")
    found = incident_cases(options.folder) if options.task == "incidents" else research_cases()
    cases = [case for case in found if re.search(options.only, case.name)][:: options.every]
    if not cases:
        parser.error("there is no such case")

    with (
        tempfile.TemporaryDirectory() as scratch,
        SERVERS[options.server](options.model, Path(scratch)) as entry,
    ):
        manifest = Path(scratch, "manifest.json")
        fields = {
            "version": 1,
            "extends": "kubernetes" if options.task == "incidents" else "research",
            "models": [
                entry | {"context_tokens": CONTEXT_TOKENS, "tool_calling": options.tool_calling}
            ],
            "limits": {"max_steps": MAX_STEPS},
        }
        if options.task == "research":
            fields["plugins"] = [{"use": "truncate", "config": {"max_chars": MAX_RESULT_CHARS}}]
        manifest.write_text(json.dumps(fields))
        score(cases, manifest, options)


if __name__ == "__main__":
    main()
