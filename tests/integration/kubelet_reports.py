"""What a kubelet writes about a pod. A time is a count of seconds before now."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from harness import Json

DAY = 86400


def ago(seconds: int) -> str:
    return (datetime.now(UTC) - timedelta(seconds=seconds)).strftime("%Y-%m-%dT%H:%M:%SZ")


def waiting(reason: str, message: str = "") -> Json:
    return {"waiting": {"reason": reason, "message": message}}


def running(since: int) -> Json:
    return {"running": {"startedAt": ago(since)}}


def ended(
    code: int, reason: str = "Error", lasted: int = 2, at: int = 30, message: str = ""
) -> Json:
    times = {"startedAt": ago(at + lasted), "finishedAt": ago(at)}
    return {"terminated": {"exitCode": code, "reason": reason, "message": message, **times}}


def container(
    state: Json, last: Json | None = None, restarts: int = 0, ready: bool = False, name: str = "app"
) -> Json:
    return {
        "name": name,
        "state": state,
        "lastState": last or {},
        "restartCount": restarts,
        "ready": ready,
        "started": "running" in state,
        "image": "registry.example.com/app:1",
        "imageID": "",
    }


def crash_loop(last: Json, name: str = "app") -> Json:
    back_off = waiting("CrashLoopBackOff", f"back-off 2m40s restarting failed container={name}")
    return container(back_off, last, restarts=5, name=name)


def pod_status(
    *containers: Json, init: Json | None = None, phase: str = "Running", **fields: str
) -> Json:
    ready = all(one["ready"] for one in containers)
    return {
        "phase": phase,
        "podIP": "10.244.0.7",
        "conditions": [{"type": "Ready", "status": str(ready)}],
        "containerStatuses": containers,
        "initContainerStatuses": [init] if init else [],
        **fields,
    }


@dataclass(frozen=True)
class Event:
    reason: str
    message: str
    at: int = 35
    count: int = 5
    container: str = "app"
    of_earlier_pod: bool = False

    def about(self, pod: Json) -> Json:
        metadata = pod["metadata"]
        return {
            "metadata": {"generateName": metadata["name"] + "."},
            "involvedObject": {
                "kind": "Pod",
                "namespace": metadata["namespace"],
                "name": metadata["name"],
                "uid": metadata["uid"][::-1] if self.of_earlier_pod else metadata["uid"],
                "fieldPath": f"spec.containers{{{self.container}}}" if self.container else "",
            },
            "type": "Normal" if self.reason == "Killing" else "Warning",
            "reason": self.reason,
            "message": self.message,
            "count": self.count,
            "lastTimestamp": ago(self.at),
        }
