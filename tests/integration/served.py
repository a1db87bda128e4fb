"""`belay serve` on loopback, and small servers for it to call."""

import http.client
import json
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from harness import REPOSITORY, Belay, Json, free_port, server, wait_until

TOKEN = "token-of-the-tests"


@contextmanager
def listening(answer: Callable[[Json], bytes]) -> Iterator[str]:
    """Answers each POST of JSON, on a thread of its own. Gives the URL."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self) -> None:
            body = answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: Any) -> None:
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 1024

        def handle_error(self, *_: Any) -> None:
            """A client that is killed hangs up."""

    with Server(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{listener.server_port}"
        listener.shutdown()


def chat_stream(delta: Json, finish: str) -> bytes:
    choice = {"index": 0, "delta": delta, "finish_reason": finish}
    chunk = {"choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 5}}
    return f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode()


def says(text: str) -> bytes:
    return chat_stream({"content": text}, "stop")


def calls(tool: str, **arguments: Any) -> bytes:
    function = {"name": tool, "arguments": json.dumps(arguments)}
    return chat_stream(
        {"tool_calls": [{"index": 0, "id": "c", "function": function}]}, "tool_calls"
    )


def model_at(url: str, price: float = 0) -> Json:
    """A manifest's entry for a server that answers with `says` and `calls`."""
    return {
        "provider": "openai",
        "model": "m",
        "base_url": url,
        "price": {"input": price, "output": 0},
    }


def firing(name: str, **labels: str) -> Json:
    fields = {"status": "firing", "fingerprint": name, "startsAt": "2030-01-01T00:00:00Z"}
    return {**fields, "labels": {"alertname": name, **labels}}


@dataclass
class Served:
    process: subprocess.Popen[bytes]
    port: int
    folder: Path

    def request(self, path: str, body: Json | None = None, token: str = TOKEN) -> tuple[int, str]:
        link = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            method, text = ("GET", None) if body is None else ("POST", json.dumps(body))
            link.request(method, path, text, {"Authorization": f"Bearer {token}"})
            reply = link.getresponse()
            return reply.status, reply.read().decode()
        finally:
            link.close()

    def __call__(self, path: str, body: Json | None = None, token: str = TOKEN) -> Any:
        status, text = self.request(path, body, token)
        if status >= 300:
            raise RuntimeError(f"{path}: {status} {text}\n{self.log()}")
        return json.loads(text)

    def once(self, session: str, state: str) -> Any:
        route = f"/v1/sessions/{session}"
        wait_until(lambda: self(route)["state"] == state, f"{session} to be {state}")
        return self(route)

    def events(self, session: str) -> list[Json]:
        lines = self.request(f"/v1/sessions/{session}/events")[1].splitlines()
        return [json.loads(line[6:]) for line in lines if line.startswith("data: ")]

    def metric(self, name: str) -> float:
        return float(self.request("/metrics")[1].split(f"\nbelay_{name} ")[1].split()[0])

    def log(self) -> str:
        return (self.folder / "belay.log").read_text()


@contextmanager
def serving(belay: Belay, manifest: str, *options: str) -> Iterator[Served]:
    """A server with a state folder of its own, as on another machine."""
    port = free_port()
    folder = belay.folder / f"server-{port}"
    folder.mkdir()
    env = {**belay.env, "BELAY_TOKEN": TOKEN, "XDG_STATE_HOME": str(folder)}
    place = [f"--listen=127.0.0.1:{port}", f"--workspace={belay.workspace}"]
    command = [str(REPOSITORY / "build/bin/belay"), "serve", "-m", manifest, *place, *options]
    with server(command, folder, port, env) as process:
        yield Served(process, port, folder)
