"""Each exact fix, applied with kubectl to a real control plane, and then rolled back.

The scheduler and the controllers show whether most faults are there. For those that only a running
container can show, a stand-in kubelet reports on each pod by what is in its spec.
"""

import json
import subprocess
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

import pytest
from control_plane import ControlPlane, running_control_plane
from harness import SYSTEM_PATH, Json, installed, wait_until
from kubelet_reports import Event, container, crash_loop, ended, pod_status, running
from staging import add_nodes
from workloads import IMAGE

LABELS = {"app": "web"}
PORTS = [{"name": "http", "containerPort": 8080}]


class Namespace:
    def __init__(self, plane: ControlPlane, name: str) -> None:
        self.plane, self.name = plane, name
        self.core = f"/api/v1/namespaces/{name}"
        plane.request("POST", "/api/v1/namespaces", {"metadata": {"name": name}})
        wait_until(lambda: plane.has(f"{self.core}/serviceaccounts/default"), "a service account")

    def path(self, plural: str) -> str:
        group = {"deployments": "apps", "jobs": "batch", "ingresses": "networking.k8s.io"}
        root = f"/apis/{group[plural]}/v1" if plural in group else "/api/v1"
        return f"{root}/namespaces/{self.name}/{plural}"

    def create(self, plural: str, spec: Json, name: str = "web") -> None:
        self.plane.request("POST", self.path(plural), {"metadata": {"name": name}, "spec": spec})

    def get(self, plural: str, name: str = "web") -> Json:
        return dict(self.plane.request("GET", f"{self.path(plural)}/{name}"))

    def pods(self) -> list[Json]:
        return list(self.plane.request("GET", self.path("pods"))["items"])


def is_rolled_out(deployment: Json) -> bool:
    status = deployment["status"]
    counts = [status.get(key) for key in ("replicas", "updatedReplicas", "availableReplicas")]
    return (
        counts == [1, 1, 1] and status["observedGeneration"] == deployment["metadata"]["generation"]
    )


def has_no_pods(ns: Namespace) -> bool:
    return not ns.pods()


def has_an_unschedulable_pod(ns: Namespace) -> bool:
    conditions = [one for pod in ns.pods() for one in pod["status"].get("conditions", [])]
    return any(one.get("reason") == "Unschedulable" for one in conditions)


def has_a_failing_pod(ns: Namespace) -> bool:
    statuses = [one for pod in ns.pods() for one in pod["status"].get("containerStatuses", [])]
    return any(not one["ready"] for one in statuses)


def has_an_old_image(ns: Namespace) -> bool:
    wanted = ns.get("deployments")["spec"]["template"]["spec"]["containers"][0]["image"]
    return any(pod["spec"]["containers"][0]["image"] != wanted for pod in ns.pods())


def misses_the_pods_port(ns: Namespace) -> bool:
    subsets = ns.get("endpoints").get("subsets", [])
    ports = [port for one in subsets if one.get("addresses") for port in one.get("ports", [])]
    return (8080, "TCP") not in [(port["port"], port["protocol"]) for port in ports]


def names_no_service_port(ns: Namespace) -> bool:
    port = ns.get("ingresses")["spec"]["defaultBackend"]["service"]["port"]["number"]
    return bool(port != ns.get("services")["spec"]["ports"][0]["port"])


@dataclass(frozen=True)
class Fault:
    cause: str
    shows: Callable[[Namespace], bool]  # Judged from the control plane, without Belay.
    kind: str = "Deployment"
    workload: Json = field(default_factory=dict)  # Added to the workload's spec.
    pod: Json = field(default_factory=dict)
    app: Json = field(default_factory=dict)
    service: Json = field(default_factory=dict)
    # A pod whose spec has this text fails: by its probe, or with this line in its log.
    bad_spec: str = ""
    probe_error: str = ""
    log: str = ""
    # Both are run with kubectl once there is a pod, and the trigger again after the rollback.
    setup: str = ""
    trigger: str = ""


def probe_fault(probes: Json, bad_spec: str, error: str) -> Fault:
    cause = "readiness_probe_failing"
    return Fault(cause, has_a_failing_pod, app=probes, bad_spec=bad_spec, probe_error=error)


def address_fault(address: str, log: str) -> Fault:
    app = {"env": [{"name": "STORE_URL", "value": f"http://{address}"}]}
    return Fault("bad_address", has_a_failing_pod, app=app, bad_spec=address, log=log)


def port_fault(**port: str | int) -> Fault:
    service = {"ports": [{"port": 80, **port}]}
    return Fault("port_mismatch", misses_the_pods_port, "Service", service=service)


def placement_fault(node: str) -> Fault:
    pod = {"nodeSelector": {"node": node}}
    return Fault("placement_mismatch", has_an_unschedulable_pod, pod=pod)


FAULTS = {
    "scaled-to-zero": Fault("scaled_to_zero", has_no_pods, workload={"replicas": 0}),
    # A pause holds back only a new template. The shell's process id makes one each time.
    "paused": Fault(
        "suspended",
        has_an_old_image,
        setup="rollout pause deployment/web",
        trigger="set image deployment/web app=app:$$",
    ),
    "suspended-job": Fault("suspended", has_no_pods, "Job", workload={"suspend": True}),
    "node-selector": placement_fault("workr"),
    "taint": placement_fault("dedicated"),
    # A cordon stops only new pods.
    "cordon": replace(placement_fault("cordoned"), trigger="delete pods --all --wait=false"),
    "selector": Fault(
        "selector_mismatch", misses_the_pods_port, "Service", service={"selector": {"app": "wbe"}}
    ),
    "target-port": port_fault(targetPort=9090),
    "port-name": port_fault(targetPort="web"),
    "protocol": port_fault(targetPort=8080, protocol="UDP"),
    "ingress-port": Fault("bad_address", names_no_service_port, "Ingress"),
    "probe-port": probe_fault(
        {"readinessProbe": {"httpGet": {"port": 9090}}},
        "9090",
        'Get "http://10.244.0.7:9090/": dial tcp 10.244.0.7:9090: connect: connection refused',
    ),
    "probe-scheme": probe_fault(
        {"readinessProbe": {"httpGet": {"port": 8080, "scheme": "HTTPS"}}},
        "HTTPS",
        'Get "https://10.244.0.7:8080/": http: server gave HTTP response to HTTPS client',
    ),
    "probe-handler": probe_fault(
        {"readinessProbe": {"httpGet": {"port": 8080}}, "livenessProbe": {"grpc": {"port": 8080}}},
        "httpGet",
        'Get "http://10.244.0.7:8080/": malformed HTTP response "\\x00\\x00\\x06\\x04"',
    ),
    "host": address_fault("storre:80", "dial tcp: lookup storre on 10.96.0.10:53: no such host"),
    "service-port": address_fault(
        "store:81", 'Get "http://store:81": dial tcp 10.96.0.9:81: i/o timeout'
    ),
    "dns-policy": replace(
        address_fault("store:80", "dial tcp: lookup store on 192.0.2.1:53: no such host"),
        pod={"dnsPolicy": "None", "dnsConfig": {"nameservers": ["192.0.2.1"]}},
        bad_spec="192.0.2.1",
        cause="app_crash",
    ),
}


@pytest.fixture(scope="module")
def plane(tmp_path_factory):
    with running_control_plane(tmp_path_factory.mktemp("fixes")) as started:
        add_nodes(started)
        worker = started.request("GET", "/api/v1/nodes/worker")
        for name, spec in {
            "cordoned": {"unschedulable": True},
            "dedicated": {"taints": [{"key": "team", "value": "data", "effect": "NoSchedule"}]},
        }.items():
            metadata = {"name": name, "labels": {"node": name}}
            node = {"metadata": metadata, "spec": spec, "status": worker["status"]}
            started.request("POST", "/api/v1/nodes", node)
        yield started


def create(ns: Namespace, fault: Fault) -> None:
    pod = {
        "containers": [{"name": "app", "image": IMAGE, "ports": PORTS, **fault.app}],
        **fault.pod,
    }
    template = {"metadata": {"labels": LABELS}, "spec": pod}
    if fault.kind == "Job":
        pod["restartPolicy"] = "Never"
        ns.create("jobs", {"template": template, **fault.workload})
        return
    spec = {"selector": {"matchLabels": LABELS}, "template": template, **fault.workload}
    ns.create("deployments", spec)
    ports = [{"port": 80, "targetPort": 8080}]
    ns.create("services", {"selector": LABELS, "ports": ports, **fault.service})
    ns.create("services", {"ports": ports}, "store")
    if fault.kind == "Ingress":
        backend = {"service": {"name": "web", "port": {"number": 8080}}}
        ns.create("ingresses", {"defaultBackend": backend})


def play_kubelet(ns: Namespace, fault: Fault) -> None:
    """Reports on each new pod, and removes each deleted one."""
    for pod in ns.pods():
        name = pod["metadata"]["name"]
        path = f"{ns.core}/pods/{name}"
        if "deletionTimestamp" in pod["metadata"]:
            ns.plane.request("DELETE", f"{path}?gracePeriodSeconds=0")
            continue
        if "nodeName" not in pod["spec"] or "containerStatuses" in pod["status"]:
            continue
        fails = bool(fault.bad_spec) and fault.bad_spec in json.dumps(pod["spec"])
        state = container(running(600), ready=not fails)
        for file in ("app.log", "app.previous.log"):
            ns.plane.logs[f"{ns.name}/{name}/{file}"] = f"{fault.log if fails else 'started'}\n"
        if fails and fault.log:
            state = crash_loop(ended(1))
        elif fails:
            event = Event("Unhealthy", f"Readiness probe failed: {fault.probe_error}", at=0)
            ns.plane.request("POST", f"{ns.core}/events", event.about(pod))
        ns.plane.request("PATCH", f"{path}/status", {"status": pod_status(state)})


def shell(plane: ControlPlane, command: str) -> None:
    """As the admin would paste it."""
    path = f"{installed('kubernetes', 'kubectl').parent}:{SYSTEM_PATH}"
    env = {"PATH": path, "HOME": str(plane.folder), "KUBECONFIG": str(plane.admin)}
    done = subprocess.run(
        ["sh", "-c", command], env=env, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, f"{command}\n{done.stderr}"


@pytest.mark.parametrize("label", FAULTS)
def test_the_fix_clears_the_fault_and_the_rollback_brings_it_back(belay, plane, label):
    fault = FAULTS[label]
    ns = Namespace(plane, f"shop-{list(FAULTS).index(label)}")
    belay.env["KUBECONFIG"] = str(plane.kubeconfig("operator", plane.certificate_data("operator")))
    claim = json.dumps(
        {"namespace": ns.name, "kind": fault.kind, "name": "web", "cause": fault.cause}
    )

    def settle(condition: Callable[[], object], what: str) -> None:
        def holds() -> object:
            # A pod can go between a read and a write, and a controller may not have acted yet.
            with suppress(LookupError):
                play_kubelet(ns, fault)
                return condition()
            return False

        wait_until(holds, what, 30)

    def validate() -> Json:
        run = belay("call", "--json", "-m", "kubernetes", "validate_diagnosis", claim)
        return dict(json.loads(run.events("tool_result")[0]["content"]))

    def cause_fault() -> Json:
        if fault.trigger:
            settle(ns.pods, "a pod")
            shell(plane, f"kubectl -n {ns.name} {fault.trigger}")
        settle(lambda: fault.shows(ns), "the fault")
        with suppress(TimeoutError):
            settle(lambda: validate()["verdict"] == "confirmed", "the verdict")
        answer = validate()
        assert answer["verdict"] == "confirmed", answer
        return dict(answer["root" if "root" in answer else "finding"])

    create(ns, fault)
    if fault.setup:
        settle(ns.pods, "a pod")
        shell(plane, f"kubectl -n {ns.name} {fault.setup}")
    finding = cause_fault()
    assert finding["fix_tested"], finding

    shell(plane, finding["steps"][0]["command"])
    settle(lambda: not fault.shows(ns), "the fault to clear")
    settle(lambda: validate()["verdict"] != "confirmed", "Belay to see that")
    if fault.kind != "Job":
        settle(lambda: is_rolled_out(ns.get("deployments")), "the rollout")
    for check in finding["verify"]:
        shell(plane, check["command"])

    shell(plane, finding["rollback"][0]["command"])
    assert cause_fault()["subcause"] == finding["subcause"]
    assert {entry["verb"] for entry in plane.audit()} <= {"get", "list"}
    assert {entry.get("objectRef", {}).get("subresource") for entry in plane.audit()} <= {
        None,
        "log",
    }
