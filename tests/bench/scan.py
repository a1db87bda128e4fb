#!/usr/bin/env python3
"""Times `scan_namespace` on snapshots of 1,000 and of 10,000 pods, and with as many events.

Each Deployment has five pods, a ReplicaSet and a Service, and one in fifty is out of memory. The
time is the whole process's, from its start. Usage: tests/bench/scan.py [ROUNDS]
"""

import json
import os
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

Json = dict[str, Any]

BELAY = str(Path(__file__).resolve().parents[2] / "build/bin/belay")
CREATED = "2026-03-09T14:00:00Z"
REPLICAS = 5
SPEC = {
    "nodeName": "worker",
    "containers": [{"name": "app", "image": "app:1", "ports": [{"containerPort": 8080}]}],
}


def metadata(name: str, owner: tuple[str, str] | None = None, **more: Json) -> Json:
    fields = {"name": name, "namespace": "shop", "uid": name, "creationTimestamp": CREATED, **more}
    if owner:
        reference = {"kind": owner[0], "name": owner[1], "uid": owner[1], "controller": True}
        return {**fields, "ownerReferences": [reference]}
    return fields


def pod_status(broken: bool) -> Json:
    state: Json = {"state": {"running": {"startedAt": CREATED}}}
    if broken:
        killed = {"reason": "OOMKilled", "exitCode": 137, "finishedAt": "2026-03-09T14:59:00Z"}
        waiting = {"waiting": {"reason": "CrashLoopBackOff"}}
        state = {"state": waiting, "lastState": {"terminated": killed}, "restartCount": 5}
    return {
        "phase": "Running",
        "conditions": [{"type": "Ready", "status": str(not broken)}],
        "containerStatuses": [{"name": "app", "ready": not broken, **state}],
    }


def objects_by_kind(pods: int, events: int) -> dict[str, list[Json]]:
    ready = {"type": "Ready", "status": "True", "lastHeartbeatTime": "2026-03-09T15:00:00Z"}
    made: dict[str, list[Json]] = defaultdict(list, Event=[])
    made["Node"].append({"metadata": {"name": "worker"}, "status": {"conditions": [ready]}})
    for number in range(pods // REPLICAS):
        name, broken = f"app{number}", number % 50 == 0
        labels = {"app": name}
        template = {"metadata": {"labels": labels}, "spec": SPEC}
        sized = {
            "spec": {
                "replicas": REPLICAS,
                "selector": {"matchLabels": labels},
                "template": template,
            },
            "status": {"replicas": REPLICAS, "readyReplicas": 0 if broken else REPLICAS},
        }
        service = {"selector": labels, "ports": [{"port": 80, "targetPort": 8080}]}
        made["Service"].append({"metadata": metadata(name), "spec": service})
        made["Deployment"].append({"metadata": metadata(name), **sized})
        made["ReplicaSet"].append(
            {"metadata": metadata(f"{name}-a", ("Deployment", name)), **sized}
        )
        for replica in range(REPLICAS):
            own = metadata(f"{name}-a-{replica}", ("ReplicaSet", f"{name}-a"), labels=labels)
            made["Pod"].append({"metadata": own, "spec": SPEC, "status": pod_status(broken)})
    for number in range(events):
        pod = made["Pod"][number % pods]["metadata"]["name"]
        about = {"kind": "Pod", "name": pod, "uid": pod}
        fields = {"type": "Normal", "reason": "Pulled", "lastTimestamp": CREATED}
        made["Event"].append(
            {"metadata": metadata(f"e{number}"), "involvedObject": about, **fields}
        )
    return made


def measure(folder: Path, pods: int, events: int, rounds: int) -> float:
    """The median CPU seconds."""
    snapshot = folder / f"{pods}-{events}" / "shop"
    snapshot.mkdir(parents=True)
    for kind, items in objects_by_kind(pods, events).items():
        (snapshot / f"{kind}.json").write_text(json.dumps({"kind": f"{kind}List", "items": items}))
    setting = f"kubernetes.snapshot={snapshot}"
    command = [BELAY, "call", "-m", "kubernetes", "--set", setting, "scan_namespace", "{}"]
    output = folder / "output"
    streams = [
        (os.POSIX_SPAWN_OPEN, 1, output, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600),
        (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
    ]
    seconds = []
    for _ in range(rounds):
        child = os.posix_spawn(BELAY, command, {"HOME": str(folder)}, file_actions=streams)
        _, status, usage = os.wait4(child, 0)
        if status != 0 or "oom_killed" not in output.read_text():
            sys.exit(f"the scan did not find the fault: {output.read_text()}")
        seconds.append(usage.ru_utime + usage.ru_stime)
    return statistics.median(seconds)


def main(rounds: int) -> None:
    print(f"Medians of {rounds} runs")
    with tempfile.TemporaryDirectory() as scratch:
        for events_per_pod in (0, 1, 10):
            smaller = 0.0
            for pods in (1000, 10000):
                events = pods * events_per_pod
                cpu = measure(Path(scratch), pods, events, rounds)
                growth = f"   x{cpu / smaller:.1f}" if smaller else ""
                print(f"{pods:>6} pods {events:>7} events   cpu {cpu:6.3f} s{growth}")
                smaller = cpu


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 5)
