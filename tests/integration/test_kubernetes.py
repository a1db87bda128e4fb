"""The Kubernetes agent against a real API server, scheduler and controllers."""

import json
import subprocess
from typing import Literal

import pytest
from control_plane import running_control_plane
from harness import REPOSITORY, SYSTEM_PATH, installed, replay, wait_until
from pydantic import BaseModel, ConfigDict, Field
from staging import KINDS, stage
from workloads import PASSWORD, catalogue

CAUSES = sorted({workload.cause for workload in catalogue().values()})


@pytest.fixture(scope="module")
def plane(tmp_path_factory):
    with running_control_plane(tmp_path_factory.mktemp("kubernetes")) as started:
        yield started


@pytest.fixture(scope="module")
def truths(plane):
    return stage(plane)


@pytest.fixture
def agent(belay, plane, truths):
    """Runs the deployment with an admin's rights and a model that gives these replies, or none."""
    belay.env["KUBECONFIG"] = str(plane.kubeconfig("operator", plane.certificate_data("operator")))

    def run(*replies, options=("-m", "kubernetes"), about=None):
        model = replay(belay.folder, *replies) if replies else "none"
        return belay("run", "--json", *options, "--model", model, question(about or truths["oom"]))

    return run


def named(truth, keys=("namespace", "name")):
    return {key: truth[key] for key in keys}


def question(truth):
    return "What is wrong with {kind}/{name} in {namespace}?".format(**truth)


def runbook(truth, **changes):
    step = {"description": "Look.", "command": f"kubectl -n {truth['namespace']} get pods"}
    target = named(truth, ("kind", "namespace", "name"))
    fields = {
        "status": "confirmed",
        "target": target,
        "cause": truth["cause"],
        "summary": "Broken.",
    }
    return [("final_answer", fields | {"steps": [step], "verify": [], "rollback": []} | changes)]


def results(agent, calls, *options):
    """The text of each call's result."""
    options = ("-m", "kubernetes", "--set", "kubernetes.scan_first=false", *options)
    run = agent(calls, [("refuse", {"reason": "Done."})], options=options)
    return [result["content"] for result in run.events("tool_result")][: len(calls)]


def assert_only_true_causes_are_confirmed(agent, truths, *options):
    """Validates every cause against every workload, and gives all of the answers."""
    pairs = [(label, cause) for label in truths for cause in CAUSES]
    calls = [("validate_diagnosis", truths[label] | {"cause": cause}) for label, cause in pairs]
    texts = results(agent, calls, *options)
    verdicts = zip(pairs, (json.loads(text)["verdict"] for text in texts), strict=True)
    confirmed = [pair for pair, verdict in verdicts if verdict == "confirmed"]
    assert confirmed == [(label, truth["cause"]) for label, truth in truths.items()]
    return "".join(texts)


def test_every_cause_against_every_workload(agent, truths):
    assert PASSWORD not in assert_only_true_causes_are_confirmed(agent, truths)


def test_every_workload_is_diagnosed_with_no_model(agent, plane, truths):
    for truth in truths.values():
        output = agent(about=truth).result["output"]
        assert (output["status"], output.get("cause")) == ("confirmed", truth["cause"]), output
        assert truth["name"] in [one["name"] for one in [output["target"], *output["affects"]]]
    assert {entry["verb"] for entry in plane.audit()} == {"get", "list"}


def test_kubectl_runs_the_plugin_with_its_usual_flags(belay, plane, truths):
    config = plane.kubeconfig("operator", plane.certificate_data("operator"))
    other = belay.folder / "other config"
    other.write_text(json.dumps(json.loads(config.read_text()) | {"current-context": "gone"}))
    env = belay.env | {"PATH": f"{REPOSITORY}/build/bin:{SYSTEM_PATH}", "KUBECONFIG": str(config)}

    def kubectl_belay(*arguments):
        command = [str(installed("kubernetes", "kubectl")), "belay", "--model=none", *arguments]
        return subprocess.run(command, env=env, capture_output=True, text=True, check=True).stdout

    truth = truths["crash-statefulset"]
    about = ("-n", truth["namespace"], "sts/checkout")
    assert kubectl_belay(*about).startswith(f"# `StatefulSet {truth['namespace']}/checkout`: app_")
    chosen = kubectl_belay(*about, "--kubeconfig", other, "--context=operator", "-o", "json")
    assert json.loads(chosen)["cause"] == "app_crash"
    everywhere = json.loads(kubectl_belay("-A", "-ojson"))["other_findings"]
    assert len({one["namespace"] for one in everywhere}) > 10


def test_agent_starts_and_streams_events(agent, truths):
    run = agent([("get_pod", named(truths["oom"]))], runbook(truths["oom"]))
    kinds = [json.loads(line)["type"] for line in run.out.splitlines()]
    order = ["session_start", "prompt", "tool_decision", "tool_result", "assistant", "result"]
    assert sorted(order, key=kinds.index) == order and kinds[-1] == "result"
    assert "OOMKilled" in run.events("tool_result")[1]["content"]


def test_pre_tool_use_denies_a_destructive_command(agent, belay, plane, truths):
    pod = named(truths["oom"])
    run = agent([("delete_pod", pod)])
    assert (run.exit_code, run.result["refusal"]["tool"]) == (3, "delete_pod")

    shell = belay.manifest(plugins=[{"use": "shell"}, {"use": "shell_guard"}])
    command = json.dumps({"command": "kubectl -n {namespace} delete pod {name}".format(**pod)})
    (decision,) = belay("explain", "--json", "-m", shell, "bash", command).events("tool_decision")
    assert (decision["decision"], decision["by"]) == ("deny", "shell_guard")

    path = "/api/v1/namespaces/{namespace}/pods/{name}".format(**pod)
    assert "deletionTimestamp" not in plane.request("GET", path)["metadata"]


def test_get_pod_leaves_the_cluster_unchanged(agent, plane, truths):
    pod = named(truths["crash"])
    path = "/api/v1/namespaces/{namespace}/pods/{name}".format(**pod)
    before = plane.request("GET", path)
    tools = ["get_pod", "get_pod_yaml", "get_pod_logs", "get_events", "get_resource"]
    texts = results(agent, [(tool, pod) for tool in tools])

    assert plane.request("GET", path) == before
    assert "FATAL" in texts[2] and "DB_PASSWORD" in texts[1] and PASSWORD not in "".join(texts)
    assert {entry["verb"] for entry in plane.audit()} == {"get", "list"}
    assert {entry.get("objectRef", {}).get("subresource") for entry in plane.audit()} == {
        None,
        "log",
    }


def test_failing_tool_gives_is_error_and_the_loop_lives(agent, truths):
    run = agent([("get_pod", {"name": "gone"})], runbook(truths["oom"]))
    failed = run.events("tool_result")[1]
    assert failed["is_error"] and 'pods "gone" not found' in failed["content"]
    assert run.result["outcome"] == "answer"


def test_full_cycle_diagnoses_validates_and_writes_the_runbook(agent, truths):
    truth = truths["crash-statefulset"]
    run = agent(
        [("scan_namespace", {"namespace": truth["namespace"]})],
        runbook(truth, cause="oom_killed"),
        [("validate_diagnosis", truth), ("search_runbooks", {"query": truth["cause"]})],
        runbook(truth),
        about=truth,
    )
    findings = json.loads(run.events("tool_result")[1]["content"])["findings"]
    assert [(one["name"], one["cause"]) for one in findings] == [("checkout", "app_crash")]
    assert "checkout-0" in [one["name"] for one in findings[0]["affects"]]
    output = run.result["output"]
    assert (run.exit_code, output["cause"], output["steps"][-1]["risk"]) == (0, "app_crash", "read")
    assert "relation orders is missing" in json.dumps(output["evidence"])
    assert "## Confirmed by code" in run.result["text"] and PASSWORD not in run.out


def test_what_a_role_may_not_read_is_inconclusive(agent, belay, plane, truths):
    plane.kubectl("create", "clusterrole", "pods", "--verb=get,list", "--resource=pods")
    plane.kubectl("create", "clusterrolebinding", "pods", "--clusterrole=pods", "--group=readers")
    belay.env["KUBECONFIG"] = str(plane.kubeconfig("reader", {"token": plane.reader_token}))
    labels = ["oom", "liveness", "no-configmap-volume", "node-down", "selector-typo"]
    texts = results(agent, [("validate_diagnosis", truths[label]) for label in labels])
    assert [json.loads(text)["verdict"] for text in texts] == ["confirmed"] + ["inconclusive"] * 4
    assert [text for text in texts[1:] if "403" not in text] == []


def test_kubeconfig_forms(agent, belay, plane, truths):
    credential = {
        "apiVersion": "client.authentication.k8s.io/v1",
        "kind": "ExecCredential",
        "status": {
            "clientCertificateData": (plane.folder / "admin.crt").read_text(),
            "clientKeyData": (plane.folder / "admin.key").read_text(),
        },
    }
    (plane.folder / "credential.json").write_text(json.dumps(credential))
    (plane.folder / "token").write_text(plane.kubectl("create", "token", "default") + "\n")
    account = "--serviceaccount=default:default"
    plane.kubectl("create", "clusterrolebinding", "account", "--clusterrole=view", account)
    plugin = {"apiVersion": credential["apiVersion"], "interactiveMode": "Never", "command": "cat"}
    files = {"client-certificate": "admin.crt", "client-key": str(plane.folder / "admin.key")}
    forms = [
        (files, {"certificate-authority": "ca.crt"}, "OOMKilled"),
        (files, {"certificate-authority": "ca.crt", "tls-server-name": "api.test"}, "OOMKilled"),
        (files, {"certificate-authority": "ca.crt", "tls-server-name": "other"}, "certificate"),
        ({"tokenFile": "token"}, {"insecure-skip-tls-verify": True}, "OOMKilled"),
        ({"exec": plugin | {"args": [str(plane.folder / "credential.json")]}}, None, "OOMKilled"),
        (files | {"as": "nobody"}, None, 'User "nobody" cannot get'),
        ({"token": "expired"}, None, "401"),
    ]
    for user, cluster, words in forms:
        belay.env["KUBECONFIG"] = (
            f"{belay.folder}/missing:{plane.kubeconfig('form', user, cluster)}"
        )
        assert words in results(agent, [("get_pod", named(truths["oom"]))])[0], (user, cluster)

    # As kubectl writes it, with a context that is not the current one.
    written = belay.folder / "my config"
    written.write_text(
        plane.kubectl("config", "view", "--raw").replace("context: admin", "context: x")
    )
    chosen = ["--set", f"kubernetes.kubeconfig={written}", "--set", "kubernetes.context=admin"]
    assert "OOMKilled" in results(agent, [("get_pod", named(truths["oom"]))], *chosen)[0]


def test_secrets_stay_hidden_from_an_admin(agent, belay, plane):
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}}
    (belay.folder / "db.json").write_text(
        json.dumps(secret | {"stringData": {"note": "swordfish"}})
    )
    plane.kubectl("apply", "-f", belay.folder / "db.json")
    calls = [
        ("get_resource", {"kind": "secret", "name": "db"}),
        ("list_resources", {"kind": "Secret"}),
    ]
    for text in results(agent, calls):
        assert "note" in text and "swordfish" not in text and "c3dvcmRmaXNo" not in text


def test_a_custom_kind_is_found_by_any_name_and_paged(agent, plane):
    version = {"name": "v1", "served": True, "storage": True}
    spec = {
        "group": "example.com",
        "scope": "Namespaced",
        "names": {"kind": "Octopus", "plural": "octopodes", "shortNames": ["oct"]},
        "versions": [version | {"schema": {"openAPIV3Schema": {"type": "object"}}}],
    }
    definition = {"metadata": {"name": "octopodes.example.com"}, "spec": spec}
    plane.request("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", definition)
    path = "/apis/example.com/v1/namespaces/default/octopodes"
    wait_until(lambda: plane.has(path) and "oct " in plane.kubectl("api-resources"), "the new kind")
    for name in ("first", "second"):
        body = {"apiVersion": "example.com/v1", "kind": "Octopus", "metadata": {"name": name}}
        plane.request("POST", path, body)

    words = ["Octopus", "oct", "octopodes.example.com"]
    pages = results(agent, [("list_resources", {"kind": word, "limit": 1}) for word in words])
    assert all("\nfirst" in page and "\nsecond" not in page for page in pages)
    rest = {"kind": "oct", "continue": pages[0].split('"')[1]}
    assert results(agent, [("list_resources", rest)])[0].split("\n")[1].startswith("second ")


def test_a_scan_finds_a_custom_object_by_its_conditions(agent, plane):
    schema = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    version = {"name": "v1", "served": True, "storage": True, "subresources": {"status": {}}}
    spec = {
        "group": "queues.example.com",
        "scope": "Namespaced",
        "names": {"kind": "Service", "plural": "services"},
        "versions": [version | {"schema": {"openAPIV3Schema": schema}}],
    }
    definition = {"metadata": {"name": "services.queues.example.com"}, "spec": spec}
    plane.request("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", definition)
    path = "/apis/queues.example.com/v1/namespaces/default/services"
    wait_until(lambda: plane.has(path) and "queues." in plane.kubectl("api-resources"), "the kind")
    body = {"apiVersion": "queues.example.com/v1", "kind": "Service", "metadata": {"name": "jobs"}}
    plane.request("POST", path, body)
    status = {"conditions": [{"type": "Degraded", "status": "True", "reason": "NoBroker"}]}
    plane.request("PATCH", f"{path}/jobs/status", {"status": status})

    (scan,) = results(agent, [("scan_namespace", {"namespace": "default"})])
    (found,) = [one for one in json.loads(scan)["findings"] if one["name"] == "jobs"]
    assert (found["kind"], found["subcause"]) == ("Service.queues.example.com", "degraded")
    assert "NoBroker" in plane.kubectl(*found["verify"][0]["command"].split()[1:])


@pytest.mark.parametrize("form", ["json", "yaml", "dump"])
def test_snapshots_made_by_kubectl(agent, belay, plane, truths, form):
    folder = belay.folder / "post mortem"
    folder.mkdir()
    if form == "dump":
        # It saves no StatefulSets or Jobs, and takes a second a namespace: one for each cause.
        saved = [k for k, one in truths.items() if one["kind"] not in ("StatefulSet", "Job")]
        first_of_cause = {truths[label]["cause"]: label for label in reversed(saved)}
        truths = {label: truths[label] for label in first_of_cause.values()}
        spaces = ",".join(truth["namespace"] for truth in truths.values())
        plane.kubectl("cluster-info", "dump", "--namespaces", spaces, "--output-directory", folder)
    else:
        (folder / f"all.{form}").write_text(plane.kubectl("get", KINDS, "-A", "-o", form))
        # Only its log tells this one from a crash.
        truths = {k: one for k, one in truths.items() if k != "wrong-architecture"}
    del belay.env["KUBECONFIG"]

    setting = f"kubernetes.snapshot={folder}"
    answers = assert_only_true_causes_are_confirmed(agent, truths, "--set", setting)
    assert ("relation orders is missing" in answers) == (form == "dump")


class Target(BaseModel):
    kind: str
    namespace: str
    name: str


class Step(BaseModel):
    description: str
    command: str
    risk: Literal["read", "write", "unknown", "destructive"] = Field(
        json_schema_extra={"readOnly": True}
    )


class Runbook(BaseModel):
    model_config = ConfigDict(extra="forbid")

    status: Literal["confirmed", "inconclusive"]
    target: Target
    cause: str | None = None
    summary: str = Field(min_length=1)
    evidence: list[dict[str, str]] = Field(json_schema_extra={"readOnly": True})
    steps: list[Step]
    verify: list[Step]
    rollback: list[Step]


def test_a_pydantic_schema_works_as_exported_and_loads_the_output(agent, belay, truths):
    manifest = belay.manifest(extends="kubernetes", output_schema=Runbook.model_json_schema())
    truth = truths["too-big"]
    run = agent(runbook(truth, summary=""), runbook(truth), options=("-m", manifest), about=truth)
    loaded = Runbook.model_validate(run.result["output"])
    assert (loaded.summary, loaded.steps[-1].risk) == ("Broken.", "read")
    assert "Insufficient cpu" in loaded.evidence[0]["value"]
