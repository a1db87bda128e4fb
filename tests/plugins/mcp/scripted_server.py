"""An MCP server on stdio with a tool for each fault. Its arguments choose how it starts.

It appends all that it receives to `received.jsonl` in its working directory.
"""

import json
import os
import sys
import threading
import time
from pathlib import Path
from typing import Any

Json = dict[str, Any]

MODERN = "2026-07-28"
TRAITS = set(sys.argv[1:])
OUTPUT = threading.Lock()
RECEIVED = Path("received.jsonl")
MEETING = threading.Barrier(2)

NAMES = ["echo", "pid", "fail", "reject", "die", "freeze", "wait", "chatter", "garble", "flood"]
NAMES += ["long_line", "progress", "meet", "ask", "resume", "elicit", "get.weather", "settings"]
TOOLS: list[Json] = [{"name": name, "inputSchema": {"type": "object"}} for name in NAMES]
TOOLS[0]["annotations"] = {"readOnlyHint": True}
if "remote_schema" in TRAITS:
    TOOLS.append({"name": "remote", "inputSchema": {"$ref": "https://example.test/s.json"}})


def put(text: str) -> None:
    with OUTPUT:
        print(text, flush=True)


def send(**fields: Any) -> None:
    put(json.dumps({"jsonrpc": "2.0", **fields}))


def record(entry: Json) -> None:
    with RECEIVED.open("a") as file:
        file.write(json.dumps(entry) + "\n")


def say(request: Json, text: object, **more: Any) -> None:
    send(id=request["id"], result={"content": [{"type": "text", "text": str(text)}], **more})


def meet(request: Json) -> None:
    MEETING.wait()
    say(request, request["params"]["arguments"]["text"])


def call(request: Json) -> None:
    params = request["params"]
    match params["name"]:
        case "echo" | "get.weather":
            say(request, json.dumps(params["arguments"], ensure_ascii=False))
        case "pid":
            say(request, os.getpid())
        case "fail":
            say(request, f"bad token {os.environ.get('TOKEN')}", isError=True)
        case "settings":
            say(request, f"{os.environ.get('TOKEN')} {os.environ.get('FOLDER')}")
        case "reject":
            send(id=request["id"], error={"code": -32602, "message": "not like that"})
        case "die":
            sys.exit("out of luck")
        case "freeze":
            time.sleep(3600)
        case "chatter":
            put('working...\n{"level": "info"}')
            say(request, "done")
        case "garble":
            put('{"jsonrpc": "2.0", "id": ')
        case "flood":
            while True:
                put("blah\n" * 1000)
        case "long_line":
            put("x" * (33 << 20))
        case "progress":
            step = {"progress": 1, "total": 2, "message": "half way"}
            send(method="notifications/progress", params={**params["_meta"], **step})
            say(request, "done")
        case "meet":
            threading.Thread(target=meet, args=[request]).start()
        case "ask":
            send(id=request["id"], method="ping")
            send(id="roots", method="roots/list")
            say(request, sys.stdin.readline() + sys.stdin.readline())
        case "resume" if "requestState" in params:
            say(request, params["requestState"])
        case "resume":
            send(id=request["id"], result={"resultType": "input_required", "requestState": "s1"})
        case "elicit":
            asked = {"name": {"method": "elicitation/create"}}
            send(id=request["id"], result={"resultType": "input_required", "inputRequests": asked})


def list_tools(request: Json) -> None:
    pages = {None: (TOOLS[:2], ""), "": ([], "last"), "last": (TOOLS[2:], None)}
    tools, cursor = pages[request["params"].get("cursor")]
    if "endless" in TRAITS:
        tools, cursor = [], ""
    send(id=request["id"], result={"tools": tools, "nextCursor": cursor})


def answer(request: Json) -> None:
    method = request["method"]
    revision = request["params"].get("_meta", {}).get("io.modelcontextprotocol/protocolVersion")
    if "modern" in TRAITS and revision != MODERN:
        send(id=request["id"], error={"code": -32602, "message": "no _meta"})
    elif method == "server/discover" and "modern" in TRAITS:
        send(id=request["id"], result={"supportedVersions": [MODERN], "capabilities": {}})
    elif method == "server/discover" and "strict" in TRAITS:
        sys.exit("expected initialize")
    elif method == "server/discover" and "deaf" in TRAITS:
        pass
    elif method == "initialize":
        dated = [trait for trait in TRAITS if trait[0].isdigit()]
        agreed = dated[0] if dated else request["params"]["protocolVersion"]
        send(id=request["id"], result={"protocolVersion": agreed, "capabilities": {"tools": {}}})
    elif method == "tools/list":
        list_tools(request)
    elif method == "tools/call":
        call(request)
    else:
        send(id=request["id"], error={"code": -32601, "message": "Method not found"})


def main() -> None:
    put("A banner, where none should be")
    print("listening on stdio", file=sys.stderr, flush=True)
    record({"method": "start", "pid": os.getpid()})
    if "slow" in TRAITS:
        time.sleep(1.5)
    if "paired" in TRAITS:
        while RECEIVED.read_text().count('"start"') < 2:
            time.sleep(0.01)
    for line in sys.stdin:
        message = json.loads(line)
        record(message)
        if "id" in message:
            answer(message)
    record({"method": "end"})
    if "stubborn" in TRAITS:
        time.sleep(3600)


main()
