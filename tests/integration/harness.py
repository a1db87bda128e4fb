"""Starts real servers on loopback, and runs the built `belay` as a user would."""

import json
import os
import signal
import socket
import subprocess
import time
import urllib.request
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]

REPOSITORY = Path(__file__).resolve().parents[2]
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"


def installed(environment: str, program: str) -> Path:
    """A program in one of the environments that run.sh makes."""
    return Path(os.environ["BELAY_TEST_CACHE"], environment, "bin", program)


def node_modules(environment: str) -> Path:
    """The npm packages of one of run.sh's environments. Run them with installed("node", "node")."""
    return Path(os.environ["BELAY_TEST_CACHE"], environment, "node_modules")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def open_without_proxy(request: urllib.request.Request) -> Any:
    return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, None, 30)


def get_json(url: str, key: str = "") -> Any:
    request = urllib.request.Request(url, headers={"Authorization": f"Bearer {key}"})
    with open_without_proxy(request) as reply:
        return json.load(reply)


def replay(folder: Path, *replies: str | Sequence[tuple[str, Json]]) -> str:
    """The `--model` value for these replies. Each is a text, or a list of (tool, input)."""
    events = [
        {"type": "assistant", "text": reply}
        if isinstance(reply, str)
        else {"type": "assistant", "tool_calls": [{"name": n, "input": i} for n, i in reply]}
        for reply in replies
    ]
    (folder / "replies.jsonl").write_text("".join(json.dumps(event) + "\n" for event in events))
    return f"replay/{folder}/replies.jsonl"


def accepts_connections(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_until(condition: Callable[[], object], what: str, seconds: float = 180) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.05)


@contextmanager
def server(
    command: Sequence[str | Path], folder: Path, port: int, env: Mapping[str, str] | None = None
) -> Iterator[subprocess.Popen[bytes]]:
    """Runs a server in `folder`, which is also its home, with only `env` for an environment.

    Enters once it listens on `port`. On leaving, it is killed with all of its children.
    """
    name = Path(command[0]).name
    log = folder / f"{name}.log"
    with log.open("ab") as output:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env={"PATH": SYSTEM_PATH, "HOME": str(folder), **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        wait_until(
            lambda: process.poll() is not None or accepts_connections(port), f"{name}: {log}"
        )
        if process.poll() is not None:
            raise RuntimeError(f"{name} did not start:\n{log.read_text()[-4000:]}")
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@dataclass(frozen=True)
class Run:
    exit_code: int
    out: str
    err: str

    def events(self, kind: str) -> list[Json]:
        return [event for event in map(json.loads, self.out.splitlines()) if event["type"] == kind]

    @property
    def result(self) -> Json:
        results = self.events("result")
        assert len(results) == 1, self.out + self.err
        return results[0]


class Belay:
    """A user's machine in a scratch folder. `env` is the program's whole environment."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.workspace = folder / "workspace"
        self.workspace.mkdir()
        self.env = {
            "PATH": SYSTEM_PATH,
            "HOME": str(folder / "home"),
            "XDG_STATE_HOME": str(folder / "state"),
        }

    def manifest(self, **fields: Any) -> str:
        """Writes a manifest, and gives its path."""
        path = self.folder / "manifest.json"
        path.write_text(json.dumps({"version": 1, **fields}))
        return str(path)

    def __call__(self, *arguments: str | Path) -> Run:
        done = subprocess.run(
            [REPOSITORY / "build/bin/belay", *arguments],
            cwd=self.workspace,
            env=self.env,
            input="",
            capture_output=True,
            text=True,
            timeout=180,
            check=False,
        )
        return Run(done.returncode, done.stdout, done.stderr)
