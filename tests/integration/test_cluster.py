"""The manifests in host/deployments/cluster, against a real API server.

No container engine runs. Bubblewrap stands in for one: it gives the built program the arguments,
environment, user and mounts of the pods that the real controllers made.
"""

import base64
import json
import re
import subprocess
import urllib.request

import pytest
from control_plane import running_control_plane
from harness import (
    REPOSITORY,
    SYSTEM_PATH,
    free_port,
    get_json,
    open_without_proxy,
    replay,
    server,
    wait_until,
)
from served import TOKEN
from staging import stage
from test_kubernetes import runbook

CLUSTER = REPOSITORY / "host/deployments/cluster"
CONTAINERFILE = (CLUSTER / "Containerfile").read_text()
QUESTION = "--why, and what's $HOME?"


@pytest.fixture(scope="module")
def plane(tmp_path_factory):
    """With the manifests applied as the docs say. Pod Security's warnings are errors."""
    with running_control_plane(tmp_path_factory.mktemp("cluster")) as started:
        strict = ["--validate=strict", "--warnings-as-errors"]
        started.kubectl("apply", *strict, "-f", CLUSTER / "base.yaml")
        secret = ["secret", "generic", "belay", f"--from-literal=BELAY_TOKEN={TOKEN}"]
        started.kubectl("-n", "belay", "create", *secret)
        started.kubectl("apply", *strict, "-f", CLUSTER / "server.yaml")
        job = started.folder / "job.yaml"
        options = ["--local", "-f", str(CLUSTER / "job.yaml"), "-o", "yaml"]
        job.write_text(started.kubectl("set", "env", *options, f"QUESTION={QUESTION}"))
        started.kubectl("create", *strict, "-f", job)
        yield started


@pytest.fixture(scope="module")
def truths(plane):
    return stage(plane)


def pod_of(plane, component):
    path = f"/api/v1/namespaces/belay/pods?labelSelector=app.kubernetes.io/component={component}"
    wait_until(lambda: plane.request("GET", path)["items"], f"the {component}'s pod")
    return plane.request("GET", path)["items"][0]


def container_command(plane, pod, folder):
    """The command that runs the pod's container."""
    (container,) = pod["spec"]["containers"]
    core = "/api/v1/namespaces/belay"
    image_env = CONTAINERFILE.split("\nENV ")[1].splitlines()[0]
    env = dict(pair.split("=") for pair in image_env.split())
    env |= {"KUBERNETES_SERVICE_HOST": "127.0.0.1", "KUBERNETES_SERVICE_PORT": str(plane.port)}
    for source in container["envFrom"]:
        secret = plane.request("GET", f"{core}/secrets/{source['secretRef']['name']}")
        env |= {name: base64.b64decode(value).decode() for name, value in secret["data"].items()}
    env |= {variable["name"]: variable["value"] for variable in container.get("env", [])}

    user = str(pod["spec"]["securityContext"]["runAsUser"])
    command = ["bwrap", "--unshare-user", "--uid", user, "--gid", user, "--cap-drop", "ALL"]
    for path in ("/usr", "/bin", "/lib", "/lib64", "/proc"):
        command += ["--ro-bind-try", path, path]
    command += ["--dev", "/dev", "--dir", "/srv", "--chdir", "/srv"]
    command += ["--ro-bind", str(REPOSITORY / "build"), "/opt/belay"]
    command += ["--ro-bind", str(folder / "model"), "/model"]

    volumes = {volume["name"]: volume for volume in pod["spec"]["volumes"]}
    for mount in container["volumeMounts"]:
        volume, place = volumes[mount["name"]], folder / mount["name"]
        files = {}
        if "configMap" in volume:
            files = plane.request("GET", f"{core}/configmaps/{volume['configMap']['name']}")["data"]
        elif "projected" in volume:
            bound = ["--bound-object-kind=Pod", f"--bound-object-name={pod['metadata']['name']}"]
            account = pod["spec"]["serviceAccountName"]
            files["token"] = plane.kubectl("-n", "belay", "create", "token", account, *bound)
            files |= {"ca.crt": (plane.folder / "ca.crt").read_text(), "namespace": "belay"}
        (place / "..data" if files else place).mkdir(parents=True)
        for name, text in files.items():
            (place / "..data" / name).write_text(text)
            (place / name).symlink_to(f"..data/{name}")
        bind = "--ro-bind" if mount.get("readOnly") else "--bind"
        command += [bind, str(place), mount["mountPath"]]

    assert container["securityContext"]["readOnlyRootFilesystem"]
    command += ["--remount-ro", "/", "--clearenv"]
    for name, value in env.items():
        command += ["--setenv", name, value]
    program = json.loads(CONTAINERFILE.split("\nENTRYPOINT ")[1])
    job, *rest = (re.sub(r"\$\((\w+)\)", lambda m: env[m[1]], word) for word in container["args"])
    return [*command, *program, job, "--model=replay//model/replies.jsonl", *rest]


def script(folder, *replies):
    (folder / "model").mkdir()
    replay(folder / "model", *replies)


def test_the_namespace_admits_only_restricted_pods(plane):
    assert pod_of(plane, "server") and pod_of(plane, "incident")
    with pytest.raises(subprocess.CalledProcessError) as refused:
        plane.kubectl("-n", "belay", "run", "plain", "--image=belay", "--dry-run=server")
    assert 'violates PodSecurity "restricted' in refused.value.stderr


def test_the_variant_with_replicas_can_replace_the_server(plane):
    options = ["--validate=strict", "--warnings-as-errors", "--dry-run=server", "-o", "json"]
    applied = json.loads(plane.kubectl("apply", *options, "-f", CLUSTER / "replicas.yaml"))
    deployment = applied["items"][0]["spec"]
    assert (deployment["replicas"], deployment["strategy"]["type"]) == (3, "RollingUpdate")


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("list pods", "yes"),
        ("get pods --subresource=log", "yes"),
        ("list nodes", "yes"),
        ("get deployments.apps", "yes"),
        ("get secrets", "no"),
        ("list secrets", "no"),
        ("watch secrets", "no"),
        ("get secrets --namespace=belay", "no"),
        ("delete pods", "no"),
        ("patch deployments.apps", "no"),
        ("create pods --subresource=exec", "no"),
        ("get pods --subresource=exec", "no"),
        ("get nodes --subresource=proxy", "no"),
        ("create serviceaccounts --subresource=token", "no"),
    ],
)
def test_the_account_only_reads(plane, question, answer):
    try:
        reply = plane.kubectl(
            "auth", "can-i", *question.split(), "--as=system:serviceaccount:belay:belay"
        )
    except subprocess.CalledProcessError as denial:
        reply = denial.stdout
    assert reply.strip() == answer


def test_the_job_confirms_every_cause_with_those_rights(plane, truths, tmp_path):
    checks = [("validate_diagnosis", truth) for truth in truths.values()]
    secrets = [("list_resources", {"kind": "Secret", "namespace": "belay"})]
    script(tmp_path, checks, secrets, runbook(truths["oom"]))
    command = container_command(plane, pod_of(plane, "incident"), tmp_path)
    done = subprocess.run(command, capture_output=True, text=True, timeout=180, check=False)
    assert done.returncode == 0, done.stderr

    events = [json.loads(line) for line in done.stdout.splitlines()]
    assert [event["text"] for event in events if event["type"] == "prompt"] == [QUESTION]
    contents = [event["content"] for event in events if event["type"] == "tool_result"]
    scan, *verdicts, secret, _ = contents
    assert "403" not in scan and "Not read" not in scan
    assert [json.loads(text)["verdict"] for text in verdicts] == ["confirmed"] * len(truths)
    assert "403" in secret and "system:serviceaccount:belay:belay" in secret


def test_the_server_diagnoses_an_alert_with_its_service_account(plane, truths, tmp_path):
    truth = truths["crash"]
    script(tmp_path, [("validate_diagnosis", truth)], runbook(truth))
    port = free_port()
    command = container_command(plane, pod_of(plane, "server"), tmp_path)
    command[command.index("--listen=0.0.0.0:8080")] = f"--listen=127.0.0.1:{port}"
    alert = {"status": "firing", "fingerprint": "1", "labels": {"namespace": truth["namespace"]}}
    url = f"http://127.0.0.1:{port}"
    webhook = urllib.request.Request(
        f"{url}/v1/alerts",
        json.dumps({"alerts": [alert]}).encode(),
        {"Authorization": f"Bearer {TOKEN}"},
    )
    with server(command, tmp_path, port):
        with open_without_proxy(webhook) as reply:
            session = f"{url}/v1/sessions/{json.load(reply)['alerts'][0]['id']}"
        wait_until(lambda: get_json(session, TOKEN)["result"], "the diagnosis")
        output = get_json(session, TOKEN)["result"]["output"]
    assert (output["status"], output["cause"]) == ("confirmed", "app_crash")
    assert len(list((tmp_path / "state/belay/sessions").glob("*.jsonl"))) == 1


def test_the_image_has_every_library_that_is_linked():
    def output_of(*command):
        env = {"PATH": SYSTEM_PATH}
        return subprocess.run(command, env=env, capture_output=True, text=True, check=True).stdout

    if "bookworm" not in output_of("cat", "/etc/os-release"):
        pytest.skip("the image's package names are Debian 12's")
    build = REPOSITORY / "build"
    headers = output_of("objdump", "-p", build / "bin/belay", *build.glob("lib/belay/plugins/*.so"))
    libraries = {f"*-linux-gnu/{name}" for name in re.findall(r"NEEDED +(\S+)", headers)}
    owners = {line.split(":")[0] for line in output_of("dpkg", "-S", *libraries).splitlines()}
    in_every_image = {"libc6", "libgcc-s1", "libstdc++6"}
    assert owners - in_every_image <= set(CONTAINERFILE.split())
