"""The fixtures that several test files share."""

import signal
from collections.abc import Iterator
from pathlib import Path

import pytest
from harness import Belay, free_port
from ollama_server import Ollama, running_ollama
from package import Author, install


def pytest_configure() -> None:
    # So that fixtures stop their servers when the run is terminated, as they do on Ctrl-C.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)


@pytest.fixture
def belay(tmp_path: Path) -> Belay:
    return Belay(tmp_path)


@pytest.fixture(scope="session")
def ollama(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Ollama]:
    with running_ollama(tmp_path_factory.mktemp("ollama"), free_port()) as started:
        yield started


@pytest.fixture(scope="session")
def prefix(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return install(tmp_path_factory.mktemp("package"))


@pytest.fixture
def author(prefix: Path, tmp_path: Path) -> Author:
    return Author(prefix, tmp_path)
