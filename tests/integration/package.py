"""An installed Belay outside the checkout, and a shell in which to use it as a plugin author."""

import json
import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from harness import REPOSITORY, SYSTEM_PATH, Run

BUILD = REPOSITORY / "build"


def run(*command: str | Path, cwd: Path, env: Mapping[str, str], expect: int = 0) -> Run:
    done = subprocess.run(
        command, cwd=cwd, env=env, input="", capture_output=True, text=True, check=False
    )
    assert done.returncode == expect, f"{command}\n{done.stdout}{done.stderr}"
    return Run(done.returncode, done.stdout, done.stderr)


def install(folder: Path) -> Path:
    """Installs, and then moves the prefix, so that no path from before can be in use."""
    run("cmake", "--install", BUILD, "--prefix", folder / "first", cwd=folder, env=os.environ)
    return (folder / "first").rename(folder / "moved")


class Author:
    """Has the installed programs on PATH, and knows nothing else of Belay."""

    def __init__(self, prefix: Path, home: Path) -> None:
        self.home = home
        self.env = {
            "PATH": f"{prefix}/bin:{SYSTEM_PATH}",
            "HOME": str(home),
            "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig",
        }

    def __call__(self, *command: str | Path, cwd: Path | None = None, expect: int = 0) -> Run:
        return run(*command, cwd=cwd or self.home, env=self.env, expect=expect)

    def new(self, folder: str, *options: str) -> Path:
        self("belay", "new", folder, *options)
        return self.home / folder

    def build_and_test(self, project: Path) -> None:
        commands = "cmake -B build && cmake --build build && ctest --test-dir build -V"
        assert "tests passed" in self("sh", "-c", commands, cwd=project).out

    def call(self, library: Path, tool: str, arguments: object, isolated: bool = False) -> str:
        entry = {"use": str(library), **({"isolation": "process"} if isolated else {})}
        manifest = self.home / "one_plugin.json"
        manifest.write_text(json.dumps({"version": 1, "plugins": [entry]}))
        return self("belay", "call", "-m", manifest, tool, json.dumps(arguments)).out
