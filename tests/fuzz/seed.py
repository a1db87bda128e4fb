#!/usr/bin/env python3
"""seed.py TARGET FOLDER: writes a fuzz target's first inputs and its dictionary.

The inputs are the data and the JSON literals of the tests. The words are the parser's own strings.
"""

import bz2
import gzip
import io
import json
import lzma
import re
import sys
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]


def texts(*patterns: str) -> list[str]:
    return [file.read_text() for pattern in patterns for file in sorted(ROOT.glob(pattern))]


def literals(*patterns: str) -> list[str]:
    raw_string = re.compile(r'R"(\w*)\((.*?)\)\1"', re.DOTALL)
    return [found[2] for text in texts(*patterns) for found in raw_string.finditer(text)]


def values(*patterns: str) -> Iterator[Any]:
    for literal in literals(*patterns):
        try:
            yield json.loads(literal)
        except json.JSONDecodeError:
            continue  # A part of a value, or a format string.


def strings(*patterns: str) -> list[str]:
    """The short string literals, with their quotes."""
    short_string = re.compile(r'"[!#-\[\]-~]{1,24}"')
    return sorted({found for text in texts(*patterns) for found in short_string.findall(text)})


def runs(items: list[Any], length: int) -> Iterator[list[Any]]:
    return (items[start : start + length] for start in range(len(items)))


def streams() -> Iterator[str]:
    for recording in texts("tests/host/model/recorded/*.http"):
        yield recording.partition("\n\n")[2]
    chunks = list(values("tests/host/model/*.cpp", "tests/support/model_server.cpp"))
    end = {"type": "message_stop", "choices": [{"finish_reason": "stop"}], "done": True}
    responses_end = {"type": "response.completed", "response": {"output": []}}
    for run in runs(chunks, 6):
        for last in (end, responses_end):
            yield "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in [*run, last])
    for chunk in chunks:
        if isinstance(chunk, dict) and "tool" in chunk:  # A constrained reply.
            yield json.dumps({"message": {"content": json.dumps(chunk)}, "done": True})


def tool_calls() -> Iterator[str]:
    found = list(values("tests/host/model/*.cpp", "tests/host/schema/*.cpp"))
    call = {"tool": "look", "input": {"a": 1}}
    replies = [call, f"```json\n{json.dumps(call)}```", {"tool": "answer", "input": {"text": "a"}}]
    for first, *rest in runs(found, 3):
        yield json.dumps({"schema": first, "data": rest + replies})
    for text in literals("tests/host/model/call_markup_test.cpp"):
        yield json.dumps({"schema": {}, "data": [text]})


def shell() -> Iterator[str]:
    (labelled,) = texts("tests/plugins/shell_guard/commands.jsonl")
    (disguises,) = texts("tests/plugins/shell_guard/disguises.txt")
    yield from (json.loads(line)["command"] for line in labelled.splitlines())
    yield from (line.replace("⏎", "\n") for line in disguises.splitlines())
    yield from literals("tests/plugins/shell_guard/*.cpp")


def schema() -> Iterator[str]:
    found = list(values("tests/host/schema/*.cpp", "tests/host/agent/*.cpp"))
    found += map(json.loads, texts("host/**/*.schema.json"))
    data = ["text", 1.5, [1, "a", 1], {"a": "b", "c": {"a": 1}}]
    for first, *rest in runs(found, 4):
        yield json.dumps({"schema": first, "data": rest + data})
    part = {"const": "a", "readOnly": True, "format": "path"}
    for keyword in strings("host/schema/build_graph.cpp"):
        for value in (2, "#", ["a"], part, [part, {}], {"a": part}, {"a": {"$ref": "#"}}):
            yield json.dumps({"schema": {json.loads(keyword): value}, "data": data})


def manifest() -> Iterator[str]:
    yield from texts("host/deployments/*.json")
    for page in texts("docs/*.md"):
        yield from re.findall(r"```jsonc?\n(.*?)```", page, re.DOTALL)
    for literal in literals("tests/host/manifest/*.cpp", "tests/host/plugin/*.cpp"):
        yield from (literal, f'{{"version": 1, {literal}}}')
        yield f'{{"version": 1, "extends": "./parent.json"}}\f{literal}\ffiles.a.b=1'
        yield f'{{"version": 1, "extends": "coding", "plugins": [{literal}]}}'


def journal() -> Iterator[str]:
    for text in texts("tests/host/journal/*.jsonl", "host/deployments/**/*.jsonl"):
        yield from map("".join, runs(text.splitlines(keepends=True), 4))
    blocks = [{"type": "thinking"}, {"type": "text", "text": "done"}]
    cuts = [{"message": 0, "keep_bytes": 9}]
    events = [
        {"type": "prompt", "text": "é" * 40},
        {"type": "compaction", "shortened": cuts, "summary": "notes", "replaced": 1, "kept": [0]},
        {"type": "assistant", "text": "done", "opaque": {"blocks": blocks}},
    ]
    history = "".join(json.dumps(event) + "\n" for event in events)
    for fields in values("tests/host/model/*.cpp", "tests/host/journal/*.cpp"):
        if isinstance(fields, dict):
            for kind in ("assistant", "compaction"):
                yield history + json.dumps({"type": kind} | fields) + "\n"


def frames() -> Iterator[str]:
    yield from literals("tests/fixtures/*.cpp", "tests/host/gate/*.cpp", "plugins/*/plugin.cpp")
    yield '{"name": "n", "version": "1", "description": "", "config_schema": {}}'
    yield '{"tools": [{"name": "n", "description": "", "input_schema": {}, "timeout_s": 1}]}'
    yield '{"hooks": [{"event": "OnEvent", "types": ["result"]}], "protect": ["file"]}'


def files_below(folder: Path) -> dict[str, bytes]:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {str(file.relative_to(folder)): file.read_bytes() for file in files}


def archives(files: dict[str, bytes]) -> Iterator[bytes]:
    for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        with zipfile.ZipFile(packed := io.BytesIO(), "w", method) as zipped:
            for name, data in files.items():
                zipped.writestr(name, data)
        yield packed.getvalue()
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as tar:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    for compress in (bytes, gzip.compress, bz2.compress, lzma.compress):
        yield compress(packed.getvalue())


def snapshot() -> Iterator[bytes]:
    def joined(files: dict[str, bytes]) -> bytes:
        return b"\f".join(name.encode() + b"\n" + data for name, data in files.items())

    demo = files_below(ROOT / "host/deployments/kubernetes/demo/snapshot")
    yield joined(demo)
    for name, data in demo.items():
        yield joined({name: data.decode().encode("utf-16")})
        yield joined({"paste": b"$ kubectl get all -l a=b -o yaml\n" + data + b"$ \n"})
        yield gzip.compress(data)

    logs = files_below(ROOT / "tests/plugins/kubernetes/workloads/snapshot")
    namespaces: dict[str, list[Any]] = {}
    for item in json.loads(logs.pop("cluster.json"))["items"]:
        namespaces.setdefault(item["metadata"].get("namespace", ""), []).append(item)
    for namespace, items in namespaces.items():
        listed = json.dumps({"kind": "List", "items": items}, separators=(",", ":")).encode()
        own = {name: data for name, data in logs.items() if name.startswith(f"{namespace}/")}
        yield joined({"objects.json": listed} | own)
        if own:
            yield from archives({"objects.json": listed} | own)
            marker = f"logs for container app of pod {namespace}/checkout ====\n".encode()
            section = b"\n==== START " + marker + min(own.values()) + b"==== END " + marker
            yield joined({"dump": listed + section})

    for text in literals("tests/plugins/kubernetes/s*_test.cpp"):
        yield joined({"shop/pods.yaml": text.encode(), "shop/web/logs.txt": b"panic: nil map"})
    for text in texts("tests/plugins/kubernetes/cases/defaults.yaml"):
        yield joined({"aliases.yaml": text.encode()})


def logs() -> Iterator[str]:
    (built_in,) = texts("plugins/kubernetes/engine/log_signatures.txt")
    signatures = [line for line in built_in.splitlines() if line[:1].isalpha()]
    lines = [
        line
        for text in texts("tests/plugins/kubernetes/cases/*.yaml", "tests/plugins/kubernetes/*.cpp")
        for line in re.findall(r'"([^"\n]* [^"\n]{12,})"', text)
    ]
    # Most of a pattern is plain words, which then match it.
    lines += [part for line in signatures for part in line.split(" ", 1)[1].split("|")]
    for run in runs(lines, 3):
        yield "\n".join(run)
    for log in texts("host/deployments/kubernetes/demo/snapshot/**/logs.txt"):
        for signature in signatures:
            yield f"{log}\f{signature}\ferror|refused"


TARGETS: dict[str, tuple[Callable[[], Iterator[str | bytes]], list[str]]] = {
    "streams": (streams, ["host/model/**/*.cpp", "sdk/support/wire/sse.cpp"]),
    "tool_calls": (tool_calls, ["host/model/*.cpp"]),
    "shell": (shell, ["plugins/shell_guard/**/*.cpp"]),
    "schema": (schema, ["host/schema/*.cpp"]),
    "manifest": (manifest, ["host/manifest/*.cpp", "host/manifest/*.json"]),
    "journal": (journal, ["host/journal/*.cpp", "host/model/conversation.cpp"]),
    "frames": (frames, ["host/plugin/answers.json"]),
    "snapshot": (snapshot, ["plugins/kubernetes/**/*.cpp"]),
    "logs": (logs, ["plugins/kubernetes/*/log_*.cpp", "plugins/kubernetes/tools/scrub.cpp"]),
}


def main() -> None:
    inputs, sources = TARGETS[sys.argv[1]]
    folder = Path(sys.argv[2])
    (folder / "seeds").mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(inputs()):
        data = seed.encode() if isinstance(seed, str) else seed
        (folder / "seeds" / str(number)).write_bytes(data)
    (folder / "words").write_text("\n".join(strings(*sources)) + "\n")


if __name__ == "__main__":
    main()
