"""Sets the workloads up on a control plane. As a program, it renews their stored snapshot."""

import json
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from control_plane import ControlPlane, running_control_plane
from harness import REPOSITORY, Json, wait_until
from workloads import IMAGE, Workload, catalogue

STORED = REPOSITORY / "tests/plugins/kubernetes/workloads"
NAME = "checkout"
LABELS = {"app": NAME}
KINDS = "nodes,pods,events,services,endpoints,pvc,deployments,rs,statefulsets,daemonsets,jobs"


def add_nodes(plane: ControlPlane) -> None:
    """Only one takes pods, so the scheduler's messages mix several reasons."""
    for name, ready, taint in [
        ("worker", "True", ""),
        ("tainted", "True", "node-role.kubernetes.io/control-plane"),
        ("down", "Unknown", "node.kubernetes.io/unreachable"),
    ]:
        node = {
            "metadata": {"name": name, "labels": {"node": name}},
            "spec": {"taints": [{"key": taint, "effect": "NoSchedule"}] if taint else []},
            "status": {
                "capacity": {"cpu": "2", "memory": "4Gi", "pods": "110"},
                "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
                "daemonEndpoints": {"kubeletEndpoint": {"Port": plane.kubelet_port}},
                "conditions": [{"type": "Ready", "status": ready}],
            },
        }
        plane.request("POST", "/api/v1/nodes", node)


def create(plane: ControlPlane, namespace: str, workload: Workload) -> None:
    def post(group: str, plural: str, spec: Json) -> None:
        held = {"finalizers": ["example.com/backup"]} if workload.deleted else {}
        body = {"metadata": {"name": NAME, "labels": LABELS, **held}, "spec": spec}
        plane.request("POST", f"/{group}/v1/namespaces/{namespace}/{plural}", body)

    core = f"/api/v1/namespaces/{namespace}"
    plane.request("POST", "/api/v1/namespaces", {"metadata": {"name": namespace}})
    wait_until(lambda: plane.has(f"{core}/serviceaccounts/default"), "a service account")
    for plural, spec in workload.beside.items():
        post("api", plural, spec)
    if "resourcequotas" in workload.beside:
        quota = f"{core}/resourcequotas/{NAME}"
        wait_until(lambda: plane.request("GET", quota)["status"].get("used"), "the quota")

    pod = {"containers": [{"name": "app", "image": IMAGE, **workload.app}], **workload.pod}
    template = {"metadata": {"labels": LABELS}, "spec": pod}
    if workload.kind in ("Pod", "Service"):
        post("api", "pods", pod)
    elif workload.kind == "Job":
        pod["restartPolicy"] = "Never"
        post("apis/batch", "jobs", {"template": template, "backoffLimit": 0})
    else:
        spec = {"selector": {"matchLabels": LABELS}, "template": template}
        post("apis/apps", workload.kind.lower() + "s", spec)
    if workload.service:
        post("api", "services", workload.service)


def play_kubelet(plane: ControlPlane, namespace: str, workload: Workload) -> None:
    core = f"/api/v1/namespaces/{namespace}"

    def placed_pods() -> list[Json]:
        return list(plane.request("GET", f"{core}/pods?fieldSelector=spec.nodeName!=")["items"])

    if workload.status is None:
        failed = "FailedCreate" if workload.kind != "Pod" else "FailedScheduling"
        events = f"{core}/events?fieldSelector=reason={failed}"
        wait_until(lambda: plane.request("GET", events)["items"], f"{failed} in {namespace}")
        return
    wait_until(placed_pods, f"a pod in {namespace}")
    (pod,) = placed_pods()
    name = pod["metadata"]["name"]
    plane.request("PATCH", f"{core}/pods/{name}/status", {"status": workload.status})
    for event in workload.events:
        plane.request("POST", f"{core}/events", event.about(pod))
    for file, text in workload.logs.items():
        plane.logs[f"{namespace}/{name}/{file}"] = text
    if workload.deleted:
        plane.request("DELETE", f"{core}/pods/{name}?gracePeriodSeconds=0")
    if workload.kind == "Job":
        job = f"/apis/batch/v1/namespaces/{namespace}/jobs/{NAME}"
        wait_until(lambda: plane.request("GET", job)["status"].get("conditions"), "the Job's end")


def stage(plane: ControlPlane) -> dict[str, Json]:
    """Gives each workload's target and true cause, by label. No name hints at a cause."""
    add_nodes(plane)
    workloads = catalogue()
    namespaces = [f"shop-{number}" for number in range(1, len(workloads) + 1)]
    with ThreadPoolExecutor(4) as pool:
        for step in (create, play_kubelet):
            list(pool.map(step, [plane] * len(namespaces), namespaces, workloads.values()))
    return {
        label: {"kind": one.kind, "namespace": namespace, "name": NAME, "cause": one.cause}
        for namespace, (label, one) in zip(namespaces, workloads.items(), strict=True)
    }


def store(plane: ControlPlane, truths: dict[str, Json]) -> None:
    items = json.loads(plane.kubectl("get", KINDS, "-A", "-o", "json"))["items"]
    objects = ",\n".join(json.dumps(item, separators=(",", ":")) for item in items)
    causes = ",\n".join(f"{json.dumps(label)}: {json.dumps(one)}" for label, one in truths.items())
    files = {
        "truth.json": f"{{\n{causes}\n}}\n",
        "snapshot/cluster.json": f'{{"kind":"List","apiVersion":"v1","items":[\n{objects}\n]}}\n',
        **{f"snapshot/{path}": text for path, text in plane.logs.items()},
    }
    shutil.rmtree(STORED, ignore_errors=True)
    for path, text in files.items():
        (STORED / path).parent.mkdir(parents=True, exist_ok=True)
        (STORED / path).write_text(text)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, running_control_plane(Path(folder)) as started:
        store(started, stage(started))
