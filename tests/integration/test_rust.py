"""The Rust SDK, and one SQLite plugin in Rust and in typed C++, from the installed package."""

import os
import shutil
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

import pytest
from harness import REPOSITORY, Belay, Json, Run, free_port, replay, server
from package import BUILD, Author, run

PROBE = REPOSITORY / "tests/integration/rust_probe"
TARGET = BUILD / "rust"  # Shared, so that serde is compiled once.


def cargo(project: Path, *commands: str) -> None:
    env = {**os.environ, "CARGO_TARGET_DIR": str(TARGET)}
    for command in commands:
        run("cargo", *command.split(), cwd=project, env=env)


def lint_and_build(project: Path) -> None:
    cargo(project, "fmt --check", "clippy -- --deny warnings", "build")


@pytest.fixture(scope="module")
def probe() -> Path:
    lint_and_build(PROBE)
    return TARGET / "debug/librust_probe.so"


@pytest.fixture
def web_server(tmp_path: Path) -> Iterator[str]:
    port = free_port()
    (tmp_path / "page").write_text("served")
    with server(
        [sys.executable, "-m", "http.server", "-b", "127.0.0.1", str(port)], tmp_path, port
    ):
        yield f"http://127.0.0.1:{port}"


def run_replies(belay: Belay, entries: list[Json], prompt: str, *calls: tuple[str, str]) -> Run:
    steps = [[(name, {"text": text})] for name, text in calls]
    model = replay(belay.folder, *steps, "done", "done")
    manifest = belay.manifest(plugins=entries)
    return belay("run", "--json", "-m", manifest, "--model", model, prompt)


def test_the_crates_own_tests() -> None:
    cargo(REPOSITORY / "sdk/rust", "fmt --check", "clippy -- --deny warnings", "test --locked")


def test_a_new_project_passes_conformance(author: Author) -> None:
    project = author.new("my tools/ticket-desk", "--lang", "rust")
    lint_and_build(project)
    (project / "target/release").mkdir(parents=True)
    library = shutil.copy(TARGET / "debug/libticket_desk.so", project / "target/release")
    author("belay-conformance", library, "--cases", "cases.json", cwd=project)
    call = ("belay", "call", "-m", "manifest.json", "greet", '{"name": "Rust"}')
    assert author(*call, cwd=project).out == "Hello, Rust!\n"


@pytest.mark.parametrize("isolation", ["none", "process"])
def test_every_part_of_the_sdk(belay: Belay, probe: Path, web_server: str, isolation: str) -> None:
    entry = {"use": str(probe), "isolation": isolation}
    second = {**entry, "name": "second", "tool_prefix": "b_", "matcher": "b_count"}
    expected = {
        ("panic", "at once"): "panic: panic failed: it panicked: at once",
        ("count", "first"): "count: 1",
        ("count", "second"): "count: 2",
        ("count", "panic in the hook"): "its PreToolUse hook failed: it panicked: as asked",
        ("cat", "echo"): "cat: echo Some(0)",
        ("cat", "deny"): "Denied by rust_probe: as asked",
        ("b_cat", "deny"): "b_cat: deny Some(0)",
        ("get", f"{web_server}/page"): "get: 200 served None",
        ("wait", ""): "timed out",
        ("version", ""): belay("--version").out.split()[1],
    }
    ran = run_replies(belay, [entry, second], "go", *expected)
    for part, result in zip(expected.values(), ran.events("tool_result"), strict=True):
        assert part in result["content"]
    assert ran.events("prompt")[0]["text"] == "GO"
    assert ran.events("tool_progress")[0]["text"] == "waiting"
    assert "once more" in ran.out
    assert ran.result["outcome"] == "answer"
    assert "saw the cancel" in ran.err and 'observed "answer"' in ran.err

    assert run_replies(belay, [entry], "refuse").result["outcome"] == "refusal"


def build_sqlite_plugin(author: Author, prefix: Path, project: Path, language: str) -> Path:
    if language == "cpp":
        author("sh", "-c", "cmake -B build && cmake --build build", cwd=project / "cpp")
        return project / "cpp/build/libsql.so"
    manifest = project / "rust/Cargo.toml"
    manifest.write_text(manifest.read_text().replace("../../..", f"{prefix}/share/belay"))
    lint_and_build(project / "rust")
    return TARGET / "debug/libsql.so"


@pytest.mark.parametrize("language", ["cpp", "rust"])
def test_the_sqlite_plugin_under_a_policy(author: Author, prefix: Path, language: str) -> None:
    project = shutil.copytree(prefix / "share/belay/examples/sqlite", author.home / "sql")
    with closing(sqlite3.connect(project / "shop.db")) as database:
        database.executescript((project / "shop.sql").read_text())
    plugins = author.home / ".local/share/belay/plugins"
    plugins.mkdir(parents=True)
    library = shutil.copy(build_sqlite_plugin(author, prefix, project, language), plugins)

    config = '{"database": "shop.db"}'
    author("belay-conformance", library, "--config", config, "--cases", "cases.json", cwd=project)

    test = ("belay", "test", "-m", "manifest.json", "policy.tests.json", "--junit", "junit.xml")
    assert author(*test, cwd=project).out.endswith("3 passed, 0 failed\n")
    author(*test, "--set", "sql.max_per_minute=6", cwd=project, expect=1)
    report = ElementTree.parse(project / "junit.xml")
    failed = [case.get("name") for case in report.findall(".//testcase[failure]")]
    assert failed == ["the plugin limits the rate"]

    query = ("sql_query", '{"sql": "SELECT count(*) AS n FROM orders"}')
    assert author("belay", "call", "-m", "manifest.json", *query, cwd=project).out == "n\n3\n"
    assert "libjq" not in author("readelf", "--dynamic", prefix / "bin/belay").out
