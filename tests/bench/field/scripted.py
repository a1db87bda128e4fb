"""A model server that asks for one file after another, and times the client between requests."""

import json
import re
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

MAX_REQUEST_BYTES = 32 << 20
# A request ends with the last result, or with that and the list of tools.
TAIL_BYTES = 1 << 17
CONTENT_LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)


def marker(index: int) -> str:
    """The first line of each file, by which the server knows that it was read."""
    return f"This is part {index} of the sample"


def chat_events(step: int, arguments: str | None, words: int) -> Iterator[str]:
    def chunk(**fields: Any) -> str:
        head = {"id": f"reply_{step}", "object": "chat.completion.chunk", "model": "scripted"}
        return f"data: {json.dumps({**head, 'created': 1, **fields}, separators=(',', ':'))}\n\n"

    if arguments:
        function = {"name": "read_file", "arguments": arguments}
        call = {"index": 0, "id": f"call_{step}", "type": "function", "function": function}
        yield chunk(choices=[{"index": 0, "delta": {"role": "assistant", "tool_calls": [call]}}])
    else:
        yield chunk(choices=[{"index": 0, "delta": {"content": "done "}}]) * words
    yield chunk(
        choices=[{"index": 0, "delta": {}, "finish_reason": "tool_calls" if arguments else "stop"}],
        usage={"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
    )
    yield "data: [DONE]\n\n"


def messages_events(step: int, arguments: str | None, words: int) -> Iterator[str]:
    def event(kind: str, **fields: Any) -> str:
        return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"

    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{step}", "type": "message", "role": "assistant", "model": "scripted"}
    yield event("message_start", message={**message, "content": [], "usage": usage})
    block: dict[str, Any] = {"type": "text", "text": ""}
    delta = {"type": "text_delta", "text": "done " * words}
    if arguments:
        block = {"type": "tool_use", "id": f"toolu_{step}", "name": "Read", "input": {}}
        delta = {"type": "input_json_delta", "partial_json": arguments}
    yield event("content_block_start", index=0, content_block=block)
    yield event("content_block_delta", index=0, delta=delta)
    yield event("content_block_stop", index=0)
    reason = "tool_use" if arguments else "end_turn"
    yield event("message_delta", delta={"stop_reason": reason}, usage=usage)
    yield event("message_stop")


ROUTES = {b"POST /v1/chat/completions": chat_events, b"POST /v1/messages": messages_events}


@dataclass
class Model:
    """Serves one run: a call for each file, then an answer of `words` tokens."""

    files: list[Path]
    words: int
    before_answer: Callable[[], None]
    first_request: float = 0
    last_reply: float = 0
    gaps: list[float] = field(default_factory=list)
    carried: int = 0  # The requests that held the file which had been asked for.

    def serve(self, listener: socket.socket) -> None:
        """Until the listener is shut down."""
        with suppress(OSError):
            while True:
                client, _ = listener.accept()
                threading.Thread(target=self.converse, args=[client], daemon=True).start()

    def converse(self, client: socket.socket) -> None:
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        view = spare_buffers.pop()
        with client, suppress(ConnectionError):
            while received := client.recv_into(view):
                head = bytes(view[: min(received, 4096)]).partition(b"\r\n\r\n")[0]
                length = CONTENT_LENGTH.search(head)
                size = len(head) + 4 + (int(length[1]) if length else 0)
                if received < size:
                    client.recv_into(view[received:size], 0, socket.MSG_WAITALL)
                arrived = time.perf_counter()
                route = ROUTES.get(re.split(rb"\?| HTTP", head)[0])
                if route is None:
                    client.sendall(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n")
                    continue
                step = self.count(arrived, bytes(view[max(0, size - TAIL_BYTES) : size]))
                body = "".join(route(step, self.arguments(step), self.words)).encode()
                reply = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n"
                reply += b"Content-Length: %d\r\n\r\n%s" % (len(body), body)
                self.last_reply = time.perf_counter()
                client.sendall(reply)
        spare_buffers.append(view)

    def count(self, arrived: float, tail: bytes) -> int:
        """Notes a request, and gives its number."""
        if self.first_request:
            self.carried += marker(len(self.gaps)).encode() in tail
            self.gaps.append(arrived - self.last_reply)
        else:
            self.first_request = arrived
        return len(self.gaps)

    def arguments(self, step: int) -> str | None:
        if step < len(self.files):
            return json.dumps({"file_path": str(self.files[step])}, separators=(",", ":"))
        self.before_answer()
        return None


# Made and touched beforehand, so that no run pays for them.
spare_buffers = [memoryview(bytearray(b" ") * MAX_REQUEST_BYTES) for _ in range(4)]
