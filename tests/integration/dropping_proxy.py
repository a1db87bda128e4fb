"""A proxy for PostgreSQL that loses replies, as a connection that drops after a commit does."""

import re
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer

READY_FOR_QUERY = b"Z\0\0\0\5I"
CHANGED_ROWS = re.compile(rb"(INSERT 0|UPDATE|DELETE) [1-9]")


class DroppingProxy(ThreadingTCPServer):
    """While `is_dropping`, it hangs up on a statement that changed a row, unless that is a repeat."""

    daemon_threads = True

    def __init__(self, target: int) -> None:
        super().__init__(("127.0.0.1", 0), Relay)
        self.target, self.port = target, self.server_address[1]
        self.is_dropping = False
        self.dropped: set[bytes] = set()

    def drops(self, statement: bytes, reply: bytes) -> bool:
        is_write = CHANGED_ROWS.search(reply) or b"INSERT INTO" in statement
        if not self.is_dropping or not is_write or statement in self.dropped:
            return False
        self.dropped.add(statement)
        return True


class Relay(BaseRequestHandler):
    server: DroppingProxy

    def handle(self) -> None:
        self.statement = b""
        with socket.create_connection(("127.0.0.1", self.server.target)) as database:
            threading.Thread(target=self.forward, args=(database,), daemon=True).start()
            reply = b""
            with suppress(OSError):
                while data := database.recv(1 << 16):
                    reply += data
                    if self.statement and not reply.endswith(READY_FOR_QUERY):
                        continue
                    statement, self.statement = self.statement, b""
                    if statement and self.server.drops(statement, reply):
                        break
                    self.request.sendall(reply)
                    reply = b""
                database.shutdown(socket.SHUT_RDWR)

    def forward(self, database: socket.socket) -> None:
        with suppress(OSError):
            while data := self.request.recv(1 << 16):
                if self.statement or data.startswith(b"P"):  # The protocol's Parse message.
                    self.statement += data
                database.sendall(data)
            database.shutdown(socket.SHUT_RDWR)


@contextmanager
def dropping_proxy(target: int) -> Iterator[DroppingProxy]:
    with DroppingProxy(target) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        yield proxy
        proxy.shutdown()
