"""One run of one runtime against the scripted model."""

import json
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from scripted import Model, marker

REPOSITORY = Path(__file__).resolve().parents[3]
BUILD = REPOSITORY / "build"
FILE_BYTES = 2048

# Gives the command, from the model's port and an empty home folder.
Runtime = Callable[[int, Path], list[str]]


def belay(*more_plugins: object) -> Runtime:
    def command(port: int, home: Path) -> list[str]:
        url = f"http://127.0.0.1:{port}/v1"
        manifest = {
            "extends": "research",
            "models": [{"provider": "openai", "model": "scripted", "base_url": url}],
            "plugins": more_plugins,
            "limits": {"max_steps": 10000},
        }
        (home / "manifest.json").write_text(json.dumps(manifest))
        return [str(BUILD / "bin/belay"), "run", "-m", str(home / "manifest.json"), "Read on."]

    return command


def floor(port: int, _home: Path) -> list[str]:
    return [str(BUILD / "tests/bench/floor_bench"), str(port)]


def peer(*cached_files: str) -> Runtime:
    """A program that field.sh has installed, and its script if it has one."""
    program = [str(Path(os.environ["BELAY_TEST_CACHE"], file)) for file in cached_files]
    return lambda port, _home: [*program, f"http://127.0.0.1:{port}"]


def write_files(workspace: Path, count: int) -> list[Path]:
    """Each is a different piece of this project's source."""
    sources = sorted((REPOSITORY / "host").glob("*/*.cpp"))
    text = "".join(path.read_text() for path in sources).encode("ascii", "ignore")
    files = [workspace / f"part_{index}.txt" for index in range(count)]
    for index, file in enumerate(files):
        start = index * FILE_BYTES % (len(text) - FILE_BYTES)
        piece = f"{marker(index)}\n".encode() + text[start : start + FILE_BYTES]
        file.write_bytes(piece[:FILE_BYTES])
    return files


def peak_mib(pid: int) -> float:
    """The peak resident memory of a process, and of its children that still run."""
    folder = Path(f"/proc/{pid}")
    kib = (folder / "status").read_text().partition("VmHWM:")[2].split()[:1]
    children = " ".join(path.read_text() for path in folder.glob("task/*/children")).split()
    return sum(map(int, kib)) / 1024 + sum(peak_mib(int(child)) for child in children)


@dataclass
class Figures:
    start_ms: float = 0
    gap_ms: float = 0
    memory_mib: float = 0
    answer_s: float = 0  # From the start of the last reply to the runtime's exit.


def run(runtime: Runtime, workspace: Path, files: list[Path], words: int = 1) -> Figures:
    """Exits unless the runtime read each file, printed the whole answer and ended well."""
    figures = Figures()

    def weigh() -> None:
        figures.memory_mib = peak_mib(process.pid)

    model = Model(files, words, weigh)
    with socket.create_server(("127.0.0.1", 0)) as listener, tempfile.TemporaryDirectory() as home:
        threading.Thread(target=model.serve, args=[listener], daemon=True).start()
        command = runtime(listener.getsockname()[1], Path(home))
        env = {"HOME": home, "PATH": "/usr/bin:/bin", "DO_NOT_TRACK": "1"}
        output = Path(home) / "output"
        with output.open("w") as sink:
            started = time.perf_counter()
            process = subprocess.Popen(
                command, cwd=workspace, env=env, stdin=subprocess.DEVNULL, stdout=sink, stderr=sink
            )
            status = process.wait()
        figures.answer_s = time.perf_counter() - model.last_reply
        listener.shutdown(socket.SHUT_RDWR)
        printed = output.read_text()
    if status != 0 or model.carried != len(files) or printed.count("done") < words:
        sys.exit(f"{command} sent {model.carried} of {len(files)} files:\n{printed[-2000:]}")
    figures.start_ms = (model.first_request - started) * 1000
    figures.gap_ms = statistics.median(model.gaps) * 1000
    return figures
