"""Debian's PostgreSQL on loopback, with a password."""

import os
import pwd
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from harness import SYSTEM_PATH, free_port, wait_until

PASSWORD = "password-of-the-tests"


class Postgres:
    def __init__(self, folder: Path) -> None:
        self.folder, self.port, self.databases = folder, free_port(), 0
        self.programs = max(Path("/usr/lib/postgresql").glob("*/bin/initdb")).parent
        env = {"PATH": SYSTEM_PATH, "PGPASSWORD": PASSWORD}
        self.options: dict[str, Any] = {"cwd": folder, "env": env, "text": True}
        if os.geteuid() == 0:  # It refuses to run as root.
            user = pwd.getpwnam("nobody")
            os.chown(folder, user.pw_uid, user.pw_gid)
            self.options |= {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
        (folder / "password").write_text(PASSWORD)
        login = ["--username=belay", "--pwfile=password", "--auth=scram-sha-256"]
        self.run("initdb", "--no-sync", "--encoding=UTF8", "--locale=C", *login, "data")

    def run(self, program: str, *arguments: str, script: str = "") -> str:
        command = [str(self.programs / program), *arguments]
        done = subprocess.run(
            command, input=script, capture_output=True, check=False, **self.options
        )
        if done.returncode != 0:
            raise RuntimeError(f"{program}: {done.stderr}")
        return str(done.stdout)

    def url(self, database: str) -> str:
        return f"postgresql://belay:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def sql(self, url: str, script: str) -> list[str]:
        """The rows, with | between their columns."""
        return self.run("psql", "-XAtq", "-v", "ON_ERROR_STOP=1", url, script=script).splitlines()

    def schema(self, url: str) -> list[str]:
        lines = self.run("pg_dump", "--schema-only", url).splitlines()
        return [line for line in lines if not line.startswith("\\")]  # Those have a random key.

    def new_database(self) -> str:
        """Gives its URL."""
        self.databases += 1
        self.sql(self.url("postgres"), f"CREATE DATABASE store{self.databases}")
        return self.url(f"store{self.databases}")

    def start(self) -> None:
        place = ["-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        with (self.folder / "log").open("a") as log:
            command = [str(self.programs / "postgres"), "-D", "data", *place]
            self.process = subprocess.Popen(command, stdout=log, stderr=log, **self.options)
        ready = [str(self.programs / "pg_isready"), "-q", *place[:4]]
        wait_until(lambda: subprocess.call(ready, **self.options) == 0, "PostgreSQL", 60)

    def crash(self) -> None:
        """Stops it with no checkpoint, so that the next start recovers."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()


@contextmanager
def running_postgres() -> Iterator[Postgres]:
    with tempfile.TemporaryDirectory() as folder:  # Another user must be able to enter it.
        database = Postgres(Path(folder))
        try:
            database.start()
            yield database
        finally:
            database.crash()
