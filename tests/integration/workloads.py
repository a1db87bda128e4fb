"""Broken workloads, and healthy ones that look broken, each with its one true cause."""

from dataclasses import dataclass, field, replace

from harness import Json
from kubelet_reports import DAY, Event, container, crash_loop, ended, pod_status, running, waiting

IMAGE = "registry.example.com/app:1"
PASSWORD = "correct-horse-9"


@dataclass(frozen=True)
class Workload:
    cause: str
    kind: str = "Pod"
    app: Json = field(default_factory=dict)  # Added to the main container.
    pod: Json = field(default_factory=dict)  # Added to the pod's spec.
    status: Json | None = None  # None leaves the pod to the scheduler and the controllers.
    events: tuple[Event, ...] = ()
    logs: Json = field(default_factory=dict)
    service: Json = field(default_factory=dict)
    beside: Json = field(default_factory=dict)  # Other objects, by the plural of their kind.
    deleted: bool = False


def probe(kind: str) -> Json:
    return {f"{kind}Probe": {"httpGet": {"path": "/healthz", "port": 8080}}}


def probe_kill(kind: str, at: int = 35) -> tuple[Event, ...]:
    return (
        Event(
            "Unhealthy", f"{kind.title()} probe failed: HTTP probe failed with statuscode: 500", at
        ),
        Event("Killing", f"Container app failed {kind} probe, will be restarted", at),
    )


def pending(reason: str, message: str = "") -> Json:
    return pod_status(container(waiting(reason, message)), phase="Pending")


def in_init(last: Json) -> Json:
    main = container(waiting("PodInitializing"))
    return pod_status(main, init=crash_loop(last, "setup"), phase="Pending")


def container_failures() -> dict[str, Workload]:
    limit = {"resources": {"requests": {"memory": "1Mi"}, "limits": {"memory": "64Mi"}}}
    setup = {"name": "setup", "image": IMAGE}
    out_of_memory = ended(137, "OOMKilled")
    oom = Workload("oom_killed", app=limit, status=pod_status(crash_loop(out_of_memory)))
    fatal = f"connecting to postgres://shop:{PASSWORD}@db/shop\nFATAL: relation orders is missing\n"
    crash = Workload(
        "app_crash",
        app={"env": [{"name": "DB_PASSWORD", "value": PASSWORD}]},
        status=pod_status(crash_loop(ended(1))),
        logs={"app.previous.log": fatal, "app.log": fatal},
    )
    killed = Workload(
        "liveness_probe_failing",
        app=probe("liveness") | limit,
        status=pod_status(crash_loop(ended(137, lasted=60))),
        events=probe_kill("liveness"),
    )
    no_program = (
        "failed to create containerd task: OCI runtime create failed: unable to start container "
        'process: exec: "serve": executable file not found in $PATH: unknown'
    )
    wrong_cpu = "exec /app/server: exec format error\n"
    healthy = container(running(600), ready=True)
    return {
        "oom": oom,
        "oom-just-ended": replace(oom, status=pod_status(container(out_of_memory, restarts=2))),
        "oom-between-crashes": replace(
            oom, status=pod_status(container(running(10), ended(137, "OOMKilled", 300), 6, True))
        ),
        "oom-in-init": replace(oom, pod={"initContainers": [setup]}, status=in_init(out_of_memory)),
        "oom-in-sidecar": replace(
            oom,
            pod={"initContainers": [setup | {"restartPolicy": "Always"}]},
            status=pod_status(healthy, init=crash_loop(out_of_memory, "setup")),
        ),
        "oom-with-failed-probes": replace(oom, app=killed.app, events=killed.events[:1]),
        "oom-deployment": replace(oom, kind="Deployment"),
        "crash": crash,
        "crash-in-init": Workload(
            "app_crash",
            pod={"initContainers": [setup]},
            status=in_init(ended(2)),
            logs={"setup.previous.log": fatal, "setup.log": fatal},
        ),
        "crash-with-failed-probes": replace(crash, app=killed.app, events=killed.events[:1]),
        "crash-after-namesake": replace(
            crash,
            app=killed.app,
            events=tuple(replace(one, at=31, of_earlier_pod=True) for one in killed.events),
        ),
        "crash-statefulset": replace(crash, kind="StatefulSet"),
        "crash-job": replace(
            crash, kind="Job", status=pod_status(container(ended(1)), phase="Failed")
        ),
        "no-such-program": Workload(
            "bad_command",
            app={"command": ["serve"]},
            status=pod_status(crash_loop(ended(128, "StartError", message=no_program))),
        ),
        "exit-127": Workload(
            "bad_command",
            app={"command": ["sh", "-c", "serve"]},
            status=pod_status(crash_loop(ended(127))),
        ),
        "wrong-architecture": Workload(
            "bad_command",
            status=pod_status(crash_loop(ended(255))),
            logs={"app.previous.log": wrong_cpu, "app.log": wrong_cpu},
        ),
        "liveness": killed,
        "liveness-clean-exit": replace(
            killed, status=pod_status(crash_loop(ended(0, "Completed", 30)))
        ),
        "liveness-between-kills": replace(
            killed, status=pod_status(container(running(10), ended(137, lasted=300), 2, True))
        ),
        "liveness-rationed-events": replace(killed, events=probe_kill("liveness", 1500)),
        "startup": replace(killed, app=probe("startup"), events=probe_kill("startup")),
        "readiness": Workload(
            "readiness_probe_failing",
            app=probe("readiness"),
            status=pod_status(container(running(DAY), ended(1, at=DAY), 1)),
            events=probe_kill("readiness")[:1],
        ),
    }


def start_failures() -> dict[str, Workload]:
    pull = Workload(
        "image_pull_failed",
        status=pending("ImagePullBackOff", f'Back-off pulling image "{IMAGE}"'),
        events=(Event("Failed", f'Failed to pull image "{IMAGE}": manifest unknown'),),
    )
    key = {"name": "DB_URL", "valueFrom": {"secretKeyRef": {"name": "db", "key": "url"}}}
    no_volume = 'MountVolume.SetUp failed for volume "config" : configmap "settings" not found'
    return {
        "no-such-image": pull,
        "no-such-image-daemonset": replace(pull, kind="DaemonSet"),
        "no-configmap": Workload(
            "missing_config",
            app={"envFrom": [{"configMapRef": {"name": "settings"}}]},
            status=pending("CreateContainerConfigError", 'configmap "settings" not found'),
        ),
        "no-secret-key": Workload(
            "missing_config",
            app={"env": [key]},
            status=pending("CreateContainerConfigError", "couldn't find key url in Secret shop/db"),
        ),
        "no-configmap-volume": Workload(
            "missing_config",
            pod={"volumes": [{"name": "config", "configMap": {"name": "settings"}}]},
            status=pending("ContainerCreating"),
            events=(Event("FailedMount", no_volume, container=""),),
        ),
    }


def cluster_failures() -> dict[str, Workload]:
    claim = {
        "accessModes": ["ReadWriteOnce"],
        "storageClassName": "fast",
        "resources": {"requests": {"storage": "1Gi"}},
    }
    no_claim = Workload(
        "volume_unbound",
        pod={"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "checkout"}}]},
    )
    too_big = {"resources": {"requests": {"cpu": "64"}}}
    quota = Workload("quota_exceeded", beside={"resourcequotas": {"hard": {"pods": "0"}}})
    low = "The node was low on resource: memory. Container app was using 912Mi, request is 0."
    healthy = pod_status(container(running(600), ready=True))
    return {
        "too-big": Workload("insufficient_resources", app=too_big),
        "no-such-node": Workload("placement_mismatch", pod={"nodeSelector": {"disk": "ssd"}}),
        "too-big-for-tainted-node": Workload(
            "placement_mismatch", app=too_big, pod={"nodeSelector": {"node": "tainted"}}
        ),
        "no-claim": no_claim,
        "unbound-claim": replace(no_claim, beside={"persistentvolumeclaims": claim}),
        "evicted": Workload(
            "evicted",
            status=pod_status(container(ended(137)), phase="Failed", reason="Evicted", message=low),
        ),
        "node-down": Workload("node_not_ready", pod={"nodeName": "down"}, status=healthy),
        "finalizer": Workload("stuck_terminating", status=healthy, deleted=True),
        **{
            f"quota-{kind.lower()}": replace(quota, kind=kind)
            for kind in ("Deployment", "StatefulSet", "DaemonSet", "Job")
        },
    }


def services_and_healthy() -> dict[str, Workload]:
    healthy = Workload(
        "healthy",
        app={"ports": [{"name": "http", "containerPort": 8080}]},
        status=pod_status(container(running(600), ready=True)),
        logs={"app.log": "listening on :8080\n"},
    )

    def service(cause: str, target: int | str, app: str = "checkout") -> Workload:
        spec = {"selector": {"app": app}, "ports": [{"port": 80, "targetPort": target}]}
        return replace(healthy, cause=cause, kind="Service", service=spec)

    return {
        "selector-typo": service("selector_mismatch", 8080, "check-out"),
        "wrong-port": service("port_mismatch", 9090),
        "wrong-port-name": service("port_mismatch", "web"),
        "well-service": service("healthy", "http"),
        "well-deployment": replace(healthy, kind="Deployment"),
        "well-after-old-oom": replace(
            healthy,
            status=pod_status(container(running(DAY), ended(137, "OOMKilled", at=DAY), 4, True)),
        ),
        "well-after-slow-start": replace(
            healthy,
            app=probe("liveness"),
            status=pod_status(container(running(1500), ended(137, lasted=60, at=1500), 2, True)),
            events=probe_kill("liveness", 1530),
        ),
        "well-job": Workload(
            "healthy", "Job", status=pod_status(container(ended(0, "Completed")), phase="Succeeded")
        ),
    }


def catalogue() -> dict[str, Workload]:
    """By label. Its times count back from this call."""
    return container_failures() | start_failures() | cluster_failures() | services_and_healthy()
