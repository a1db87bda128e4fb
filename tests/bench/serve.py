#!/usr/bin/env python3
"""Loads `belay serve` on loopback, and exits 1 if it misses a goal.

The server runs the `research` deployment and the tests' probe plugin, and starts under a soft limit
of 1,024 descriptors. Each session has two replies of a second each, a tool call between them, and a
client that reads its events. Usage: tests/bench/serve.py [SESSIONS_AT_ONCE [WAVES]]
"""

import asyncio
import json
import os
import resource
import statistics
import sys
import tempfile
import time
from asyncio import StreamReader, StreamWriter
from pathlib import Path
from typing import Any

BUILD = Path(__file__).resolve().parents[2] / "build"
TOKEN = "token-of-the-benchmark"
REPLY_SECONDS = 1
BLOCKED_CALLS = 200
MAX_KIB_A_SESSION = 150
MAX_GROWTH = 1.1
MAX_DELAY_SECONDS = 0.5


class Model:
    """A Chat Completions server that makes the call which the prompt spells out, then answers."""

    def __init__(self) -> None:
        self.crowd: asyncio.Barrier | None = None

    async def converse(self, reader: StreamReader, writer: StreamWriter) -> None:
        try:
            while True:
                head = (await reader.readuntil(b"\r\n\r\n")).lower()
                size = int(head.split(b"content-length:")[1].split()[0])
                body = await self.reply(json.loads(await reader.readexactly(size))["messages"])
                writer.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n")
                writer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        except (asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError):
            writer.close()

    async def reply(self, messages: list[dict[str, Any]]) -> bytes:
        delta: dict[str, Any] = {"content": "It says hello."}
        if messages[-1]["role"] != "tool":
            name, arguments = messages[-1]["content"].splitlines()[-1].split(" ", 1)
            call = {"index": 0, "id": "call_1", "function": {"name": name, "arguments": arguments}}
            delta = {"tool_calls": [call]}
        elif self.crowd:  # No session ends before all are in flight, each with its longest history.
            await self.crowd.wait()
        await asyncio.sleep(REPLY_SECONDS)
        chunk = {
            "choices": [{"delta": delta, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": 10, "completion_tokens": 5},
        }
        return f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode()


class Server:
    def __init__(self, pid: int, port: int) -> None:
        self.pid = pid
        self.port = port

    def kib(self, field: str) -> int:
        return int(Path(f"/proc/{self.pid}/status").read_text().split(field + ":")[1].split()[0])

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.pid}/stat").read_text().split()
        return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

    async def request(self, line: str, body: str = "") -> bytes:
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        headers = f"Authorization: Bearer {TOKEN}\r\nContent-Length: {len(body)}"
        writer.write(f"{line} HTTP/1.0\r\n{headers}\r\n\r\n{body}".encode())
        head, _, answer = (await reader.read()).partition(b"\r\n\r\n")
        writer.close()
        if not head.startswith(b"HTTP/1.1 20"):
            raise RuntimeError(f"{line}: {answer!r}")
        return answer

    async def start(self, prompt: str) -> str:
        made = await self.request("POST /v1/sessions", json.dumps({"prompt": prompt}))
        return str(json.loads(made)["id"])

    async def session(self, prompt: str) -> float:
        """The seconds that it took. Any failure ends the benchmark."""
        start = time.monotonic()
        events = await self.request(f"GET /v1/sessions/{await self.start(prompt)}/events")
        wanted = b'"is_error":false' in events and b'"outcome":"answer"' in events
        if not wanted or b"model_retry" in events or b"hook_failed" in events:
            raise RuntimeError(f"a session failed:\n{events.decode()}")
        return time.monotonic() - start

    async def sessions(self, prompt: str, count: int) -> list[float]:
        return await asyncio.gather(*(self.session(prompt) for _ in range(count)))


async def crowds_fit(server: Server, model: Model, at_once: int, waves: int) -> bool:
    prompt = 'read_file {"file_path": "hello.txt"}'
    idle = server.kib("VmRSS")
    model.crowd = asyncio.Barrier(at_once)
    peaks = []
    for wave in range(1, waves + 1):
        cpu = server.cpu_seconds()
        slowest = max(await server.sessions(prompt, at_once))
        peaks.append(server.kib("VmHWM"))
        print(
            f"{wave * at_once:6} sessions, none failed: peak {peaks[-1] / 1024:.0f} MiB, wave in "
            f"{slowest:.1f} s, {(server.cpu_seconds() - cpu) / at_once * 1000:.1f} ms of CPU each",
            flush=True,
        )
    model.crowd = None
    each, growth = (peaks[-1] - idle) / at_once, peaks[-1] / peaks[min(1, waves - 1)]
    print(f"{each:.0f} KiB a session at the peak, over {idle / 1024:.0f} MiB when idle")
    print(f"the last peak is {growth:.3f} times the second")
    return each < MAX_KIB_A_SESSION and growth < MAX_GROWTH


async def blocked_calls_delay_nobody(server: Server, trace: Path) -> bool:
    alone = statistics.median(await server.sessions("look {}", 20))
    for _ in range(BLOCKED_CALLS):
        await server.start('look {"act": "hang", "text": "hung"}')
    while trace.read_text().count("+hung") < BLOCKED_CALLS:
        await asyncio.sleep(0.1)
    beside = statistics.median(await server.sessions("look {}", 20))
    print(f"median of {alone:.2f} s alone, {beside:.2f} s beside {BLOCKED_CALLS} blocked calls")
    return beside < alone + MAX_DELAY_SECONDS


async def main(folder: Path, at_once: int = 2000, waves: int = 10) -> bool:
    model = Model()
    listener = await asyncio.start_server(model.converse, "127.0.0.1", 0, backlog=4096)
    url = f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}/v1"
    manifest = {
        "extends": "research",
        "models": [{"provider": "openai", "model": "scripted", "base_url": url}],
        "plugins": [{"use": str(BUILD / "lib/fixtures/libprobe.so")}],
    }
    (folder / "manifest.json").write_text(json.dumps(manifest))
    workspace = folder / "workspace"
    workspace.mkdir()
    (workspace / "hello.txt").write_text("Hello.\n" * 50)
    process = await asyncio.create_subprocess_exec(
        *["/bin/sh", "-c", 'ulimit -Sn 1024 && exec "$@"', "sh", str(BUILD / "bin/belay")],
        *["serve", "-m", str(folder / "manifest.json"), "--listen", "127.0.0.1:0"],
        cwd=workspace,
        env={"HOME": str(folder), "BELAY_TOKEN": TOKEN},
        stdout=asyncio.subprocess.PIPE,
    )
    try:
        assert process.stdout
        server = Server(process.pid, int((await process.stdout.readline()).split(b":")[-1]))
        async with asyncio.timeout(300):
            fits = await crowds_fit(server, model, at_once, waves)
            return await blocked_calls_delay_nobody(server, workspace / "trace") and fits
    finally:
        process.kill()
        await process.wait()


if __name__ == "__main__":
    _, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard_limit, hard_limit))
    with tempfile.TemporaryDirectory() as scratch:
        met = asyncio.run(main(Path(scratch), *map(int, sys.argv[1:])))
    sys.exit(0 if met else "a goal was missed")
