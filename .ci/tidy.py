#!/usr/bin/env python3
"""tidy.py [PATH...]: clang-tidy on the build's sources below these paths, or on all of them.

A pass is remembered by the content of the file, its headers and the settings.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "belay" / "tidy"
TIDY = "clang-tidy-19"

# Clang cannot read g++'s precompiled headers. Going without also shows each missing include.
NOT_FOR_CLANG = re.compile(r" (-include \S+cmake_pch\S+|-Winvalid-pch|-fpch-\S+|-[oc] \S+)")


def output_of(command: list[str]) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def sources_in(unit: Path) -> list[Path]:
    """A unity build compiles a folder as one file, which is also far quicker to lint."""
    if not unit.is_relative_to(BUILD):
        return [unit]
    included = re.findall(r'^#include "(.+)"', unit.read_text(), re.MULTILINE)
    return [Path(path) for path in included if not Path(path).is_relative_to(BUILD)]


def fingerprint(source: Path, compiler: str, flags: list[str], toolchain: str) -> str:
    digest = hashlib.sha256((toolchain + " ".join(flags)).replace(str(ROOT), "").encode())
    rule = output_of([compiler, *flags, "-MM", str(source)]).replace("\\\n", " ")
    for file in [ROOT / ".clang-tidy", *map(Path, shlex.split(rule)[1:])]:
        digest.update(file.read_bytes().replace(bytes(ROOT), b""))
    return digest.hexdigest()


def lint(source: Path, command: str, toolchain: str) -> bool:
    compiler, *flags = shlex.split(NOT_FOR_CLANG.sub("", command))
    passed = CACHE / fingerprint(source, compiler, flags, toolchain)
    if passed.exists():
        return True
    flags.append("-Wno-unknown-warning-option")
    tidy = [TIDY, "--quiet", "--checks=-bugprone-suspicious-include", str(source), "--", *flags]
    run = subprocess.run(tidy, check=False, capture_output=True, text=True)
    if run.returncode != 0:
        print(run.stdout or run.stderr, flush=True)
        return False
    passed.touch()
    return True


def main() -> int:
    wanted = [Path(path).resolve() for path in sys.argv[1:]] or [ROOT]
    commands = {
        Path(entry["file"]): entry["command"]
        for entry in json.loads((BUILD / "compile_commands.json").read_text())
        for source in sources_in(Path(entry["file"]))
        if any(source.is_relative_to(path) for path in wanted)
    }
    toolchain = output_of([TIDY, "--version"])
    CACHE.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passes = list(pool.map(lambda source: lint(source, commands[source], toolchain), commands))
    print(f"clang-tidy: findings in {passes.count(False)} of {len(passes)} files")
    return 0 if passes and all(passes) else 1


if __name__ == "__main__":
    sys.exit(main())
