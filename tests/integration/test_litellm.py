"""A real LiteLLM proxy in front of real Ollama, through each of its three routes."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from harness import free_port, get_json, installed, server, wait_until
from ollama_server import running_ollama
from pydantic import BaseModel  # type: ignore[import-not-found]

KEY = "sk-integration-4f9c2a7e51b8d3606c1e"
ANSWER = "The note says to tie in first."
PRICE = {"input": 3.0, "output": 15.0}
ROUTES = pytest.mark.parametrize("provider", ["openai", "responses", "anthropic"])


class Place(BaseModel):
    file: str
    line: int


class Finding(BaseModel):
    summary: str
    places: list[Place]


FINDING = Finding(summary="Tie in first.", places=[Place(file="note.txt", line=1)])


@dataclass(frozen=True)
class Proxy:
    url: str
    doomed_port: int

    def model(self, provider, name, **more):
        if provider == "responses":
            return self.model("openai", name, api="responses", **more)
        base_url = self.url + ("/v1" if provider == "openai" else "")
        entry = {"provider": provider, "model": name, "base_url": base_url}
        return {**entry, "api_key_env": "LITELLM_KEY", **more}

    def spend(self, reply):
        """What the proxy itself booked for the call behind an `assistant` event."""
        url = f"{self.url}/spend/logs?request_id={reply['proxy_call_id']}"
        wait_until(lambda: get_json(url, KEY), "the proxy's spend row", 30)
        (row,) = get_json(url, KEY)
        return row["spend"]


def deployment(name, model, url):
    return {
        "model_name": name,
        "model_info": {"id": f"{name}-1", "supports_function_calling": True},
        "litellm_params": {
            "model": f"ollama_chat/{model}",
            "api_base": url,
            "input_cost_per_token": PRICE["input"] / 1e6,
            "output_cost_per_token": PRICE["output"] / 1e6,
        },
    }


@pytest.fixture(scope="module")
def proxy(ollama, tmp_path_factory):
    ollama.create("reader", "read_file", {"file_path": "note.txt"}, ANSWER)
    ollama.create("reporter", "final_answer", FINDING.model_dump(), ANSWER)
    folder, port, doomed_port = tmp_path_factory.mktemp("litellm"), free_port(), free_port()
    doomed_url = f"http://127.0.0.1:{doomed_port}"
    config = {
        "model_list": [
            deployment("reader", "reader", ollama.url),
            deployment("reporter", "reporter", ollama.url),
            deployment("doomed", "doomed", doomed_url),
            deployment("backed", "doomed", doomed_url),
        ],
        "router_settings": {
            "num_retries": 0,
            "disable_cooldowns": True,
            "fallbacks": [{"backed": ["reader"]}],
        },
        "litellm_settings": {
            "include_cost_in_streaming_usage": True,
            "callbacks": ["spend_table.table"],
        },
        "general_settings": {"master_key": KEY},
    }
    (folder / "config.yaml").write_text(json.dumps(config))
    shutil.copy(Path(__file__).with_name("spend_table.py"), folder)

    bundled = ["MODEL_COST_MAP", "BLOG_POSTS", "ANTHROPIC_BETA_HEADERS"]
    bundled += ["AUTOROUTER_PRESETS", "POLICY_TEMPLATES"]
    env = {f"LITELLM_LOCAL_{name}": "True" for name in bundled}
    env |= {"OLLAMA_API_BASE": ollama.url, "HF_HUB_OFFLINE": "1"}
    options = f"--config config.yaml --telemetry False --host 127.0.0.1 --port {port}".split()
    with server([installed("python", "litellm"), *options], folder, port, env):
        yield Proxy(f"http://127.0.0.1:{port}", doomed_port)


@pytest.fixture(autouse=True)
def workspace(belay):
    (belay.workspace / "note.txt").write_text("Tie in first.\n")
    belay.env["LITELLM_KEY"] = KEY


def ask(belay, *models, **fields):
    manifest = belay.manifest(**{"plugins": [{"use": "files"}], "models": models, **fields})
    return belay("run", "-m", manifest, "--json", "What does the note say?")


@ROUTES
def test_a_tool_round_trip_costs_what_the_proxy_booked(belay, proxy, provider):
    run = ask(belay, proxy.model(provider, "reader"))

    assert (run.exit_code, run.result["text"]) == (0, ANSWER), run.result
    assert "Tie in first." in run.events("tool_result")[0]["content"]
    replies = run.events("assistant")
    assert [reply["deployment"] for reply in replies] == ["reader-1", "reader-1"]
    booked = [proxy.spend(reply) for reply in replies]
    assert min(booked) > 0
    assert [reply["cost_usd"] for reply in replies] == pytest.approx(booked)
    assert run.result["cost_usd"] == pytest.approx(sum(booked))


@ROUTES
def test_an_unstreamed_reply_has_its_cost_in_a_header(belay, proxy, provider):
    run = ask(belay, proxy.model(provider, "reader", options={"stream": False}))
    assert run.result["text"] == ANSWER, run.result
    assert run.result["cost_usd"] == pytest.approx(sum(map(proxy.spend, run.events("assistant"))))


@ROUTES
def test_structured_output_fits_a_pydantic_model(belay, proxy, provider):
    run = ask(belay, proxy.model(provider, "reporter"), output_schema=Finding.model_json_schema())
    assert run.exit_code == 0, run.result
    assert Finding.model_validate(run.result["output"]) == FINDING


@pytest.mark.parametrize(("first", "second"), [("openai", "anthropic"), ("anthropic", "openai")])
def test_falls_back_when_the_first_model_dies_in_mid_task(
    belay, proxy, tmp_path_factory, first, second
):
    with running_ollama(tmp_path_factory.mktemp("doomed"), proxy.doomed_port) as doomed:
        # The model's one call ends the server that it runs on.
        command = f"echo ran >> calls.txt; kill -KILL -- -{doomed.pid}"
        doomed.create("doomed", "bash", {"command": command}, "Never said.")
        run = ask(
            belay,
            proxy.model(first, "doomed", max_retries=1),
            proxy.model(second, "reader"),
            plugins=[{"use": "shell", "config": {"sandbox": "off"}}],
            permissions={"unknown": "allow"},
        )

    assert (run.exit_code, run.result["text"]) == (0, ANSWER), run.result
    assert [reply["model"] for reply in run.events("assistant")] == ["doomed", "reader"]
    assert len(run.events("model_retry")) == 1
    assert [(e["from"], e["to"]) for e in run.events("model_fallback")] == [("doomed", "reader")]
    assert (belay.workspace / "calls.txt").read_text() == "ran\n"


def test_records_the_deployment_after_a_fallback_inside_the_proxy(belay, proxy):
    run = ask(belay, proxy.model("openai", "backed"))
    used = {(reply["model"], reply["deployment"]) for reply in run.events("assistant")}
    assert used == {("backed", "reader-1")}, run.result


@ROUTES
def test_a_wrong_key_is_named_and_never_shown(belay, proxy, provider):
    belay.env["LITELLM_KEY"] = "sk-not-the-right-key"
    run = ask(belay, proxy.model(provider, "reader"))
    assert (run.exit_code, run.events("model_retry")) == (1, [])
    assert "check LITELLM_KEY" in run.result["error"]
    assert "sk-not-the-right-key" not in run.out + run.err


def test_journals_reconcile_with_the_spend_logs(belay, proxy):
    runs = [ask(belay, proxy.model(provider, "reader")) for provider in ("openai", "anthropic")]
    reconcile = ["journal", "cost", "--json", "--spend-logs", proxy.url]
    reconcile += ["--api-key-env", "LITELLM_KEY"]

    agreed = belay(*reconcile)
    report = json.loads(agreed.out)
    assert (agreed.exit_code, report["spend_logs"]["equal"]) == (0, 4), agreed
    assert report["cost_usd"] == pytest.approx(report["spend_logs"]["spend_usd"])

    journal = Path(runs[0].events("session_start")[0]["journal"])
    journal.write_text(journal.read_text().replace('"cost_usd":0.', '"cost_usd":1.', 1))
    disputed = belay(*reconcile)
    assert (disputed.exit_code, json.loads(disputed.out)["spend_logs"]["different"]) == (1, 1)
