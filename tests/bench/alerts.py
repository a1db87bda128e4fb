#!/usr/bin/env python3
"""Times `belay serve` in a storm of alerts. Usage: tests/bench/alerts.py storm|replicas [COUNT]

storm     1,000 alerts on a namespace of 3,000 pods, with no model. A scripted API server on loopback
          has the cluster. The alerts name broken pods, then healthy ones, then ones that are gone.
replicas  60 alerts on one server and then on three, which share PostgreSQL (Debian's package). Each
          has a model of its own that takes one request at a time, and 0.25 s for it.
"""

import json
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from scan import objects_by_kind, pod_status

sys.path.append(str(Path(__file__).resolve().parents[1] / "integration"))

from harness import Belay, Json, wait_until
from postgres import running_postgres
from served import Served, firing, listening, model_at, says, serving

PODS, ALERTS = 3000, 1000


@contextmanager
def api_server(objects: dict[str, list[Json]], requests: list[str]) -> Iterator[str]:
    texts = {
        f"{kind.lower()}s": {item["metadata"]["name"]: json.dumps(item) for item in items}
        for kind, items in objects.items()
    }

    def find(target: str) -> str | None:
        url = urlsplit(target)
        query = dict(parse_qsl(url.query))
        plural, *rest = url.path.split("/v1/", 1)[-1].removeprefix("namespaces/shop/").split("/")
        if rest:
            return "a log line\n" if rest[-1] == "log" else texts.get(plural, {}).get(rest[0])
        items = list(texts.get(plural, {}).values())
        first = int(query.get("continue", 0))
        end = first + int(query.get("limit", len(items)))
        metadata = json.dumps({"continue": str(end)} if end < len(items) else {})
        return f'{{"metadata": {metadata}, "items": [{",".join(items[first:end])}]}}'

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            requests.append(self.path)
            found = find(self.path)
            body = (found or '{"kind": "Status", "reason": "NotFound", "code": 404}').encode()
            self.send_response(200 if found else 404)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{listener.server_port}"
        listener.shutdown()


def time_alerts(served: Served, alerts: list[Json]) -> tuple[float, list[Json]]:
    """The seconds until each has an answer, and the results."""
    began = time.monotonic()
    receipts = served("/v1/alerts", {"alerts": alerts})["alerts"]
    wait_until(lambda: served.metric("alert_queue_depth") == 0, "an empty queue", 900)
    results = [served.once(one["id"], "idle")["result"] for one in reversed(receipts)]
    if any(result["outcome"] != "answer" for result in results):
        sys.exit(f"an alert has no answer:\n{served.log()}")
    return time.monotonic() - began, results


def storm(belay: Belay, count: int) -> None:
    objects = objects_by_kind(PODS, 0)
    for number, pod in enumerate(objects["Pod"]):
        pod["status"] = pod_status(number < ALERTS)
    names = [pod["metadata"]["name"] for pod in objects["Pod"]]
    gone = [f"gone-{number}" for number in range(count)]
    for title, pods in (("broken", names), ("healthy", names[ALERTS:]), ("gone", gone)):
        requests: list[str] = []
        with api_server(objects, requests) as url:
            config = {
                "current-context": "c",
                "clusters": [{"name": "c", "cluster": {"server": url}}],
                "contexts": [{"name": "c", "context": {"cluster": "c"}}],
            }
            (belay.folder / "kubeconfig").write_text(json.dumps(config))
            setting = f"--set=kubernetes.kubeconfig={belay.folder / 'kubeconfig'}"
            with serving(belay, "kubernetes", "--model=none", setting) as served:
                alerts = [firing(pod, namespace="shop", pod=pod) for pod in pods[:count]]
                seconds, results = time_alerts(served, alerts)
                status = Path(f"/proc/{served.process.pid}/status").read_text()
        if title == "broken" and any(one["output"]["cause"] != "oom_killed" for one in results):
            sys.exit("a diagnosis is wrong")
        print(
            f"{count} alerts on {title:<7} pods {seconds:6.1f} s"
            f"   peak {int(status.split('VmHWM:')[1].split()[0]) // 1024:4} MiB"
            f"   {len({one['session_id'] for one in results}):4} sessions"
            f"   {len(requests):5} API requests",
            flush=True,
        )


def slow_model() -> Callable[[Json], bytes]:
    turn = threading.Lock()

    def reply(_: Json) -> bytes:
        with turn:
            time.sleep(0.25)
        return says("the cause")

    return reply


def replicas(belay: Belay, count: int) -> None:
    seconds = {}
    with running_postgres() as postgres:
        for size in (1, 3):
            belay.env["BELAY_STORE"] = postgres.new_database()
            with ExitStack() as stack:
                for _number in range(size):
                    model = model_at(stack.enter_context(listening(slow_model())))
                    served = stack.enter_context(serving(belay, belay.manifest(models=[model])))
                    served("/readyz")  # It has read the manifest, which the next one replaces.
                seconds[size], _ = time_alerts(served, [firing(str(n)) for n in range(count)])
            print(f"{count} alerts on {size}: {seconds[size]:.1f} s", flush=True)
    print(f"Three are {seconds[1] / seconds[3]:.2f} times as fast")


if __name__ == "__main__":
    benchmarks = {"storm": (storm, ALERTS), "replicas": (replicas, 60)}
    if len(sys.argv) < 2 or sys.argv[1] not in benchmarks:
        sys.exit(__doc__)
    run, default_count = benchmarks[sys.argv[1]]
    with tempfile.TemporaryDirectory() as scratch:
        run(Belay(Path(scratch)), int(sys.argv[2]) if len(sys.argv) > 2 else default_count)
