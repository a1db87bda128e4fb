"""The main job, through a real Ollama server."""

import json

import pytest
from harness import REPOSITORY, get_json

ANSWER = "Hooks run in the order of the manifest."
SEARCH = {"pattern": "^project\\(", "path": "CMakeLists.txt"}


@pytest.fixture(scope="module", autouse=True)
def models(ollama):
    ollama.create("searcher", "grep", SEARCH, ANSWER)
    ollama.create("narrow", "read_file", {"file_path": "long.txt"}, ANSWER, context_tokens=8192)
    as_json = json.dumps({"thought": "I know it.", "tool": "answer", "input": {"text": ANSWER}})
    ollama.create("toolless", "grep", SEARCH, as_json, template="{{ .Prompt }}<|say|>")


@pytest.fixture(autouse=True)
def host(belay, ollama):
    belay.env["OLLAMA_HOST"] = f"127.0.0.1:{ollama.port}"


def research(belay, model, *options, prompt="Where are hooks ordered?"):
    return belay("run", "-m", "research", "--model", model, *options, prompt)


@pytest.mark.parametrize("provider", ["ollama", "openai"])
def test_researches_a_repository(belay, ollama, provider):
    route = ["--base-url", f"{ollama.url}/v1"] if provider == "openai" else []
    run = research(belay, f"{provider}/searcher", "--json", "--workspace", REPOSITORY, *route)

    assert (run.exit_code, run.result["outcome"], run.result["text"]) == (0, "answer", ANSWER)
    call, answer = run.events("assistant")
    assert [(c["name"], c["input"]) for c in call["tool_calls"]] == [("grep", SEARCH)]
    (found,) = run.events("tool_result")
    assert "project(" in found["content"] and not found["is_error"]
    assert "".join(delta["text"] for delta in run.events("text_delta")) == ANSWER

    # At a token a byte, the server's count shows that the result reached the model.
    grown = answer["usage"]["input_tokens"] - call["usage"]["input_tokens"]
    assert grown > len(found["content"])
    assert run.result["cost_usd"] == (0 if provider == "ollama" else None)


def test_prints_only_the_answer_on_standard_output(belay):
    run = research(belay, "ollama/searcher", "--workspace", REPOSITORY)
    assert (run.exit_code, run.out) == (0, ANSWER + "\n")
    assert "grep" in run.err


def test_loads_the_model_with_the_manifests_context(belay, ollama):
    model = {"provider": "ollama", "model": "searcher", "context_tokens": 12288}
    assert belay("run", "-m", belay.manifest(models=[model]), "Hello").exit_code == 0
    loaded = {m["name"]: m["context_length"] for m in get_json(f"{ollama.url}/api/ps")["models"]}
    assert loaded["searcher:latest"] == 12288


@pytest.mark.parametrize(
    ("context_tokens", "reason"), [(8192, "near the limit"), (1_000_000, "exceeds the context")]
)
def test_a_result_larger_than_the_context_is_compacted(belay, context_tokens, reason):
    (belay.workspace / "long.txt").write_text("A line of a long file.\n" * 1500)
    model = {"provider": "ollama", "model": "narrow", "context_tokens": context_tokens}
    run = belay("run", "-m", belay.manifest(extends="research", models=[model]), "--json", "Read")

    assert run.result["outcome"] == "answer", run.result
    assert len(run.events("tool_result")[0]["content"]) > 8192
    assert reason in run.events("compaction")[0]["reason"]


def test_a_prompt_larger_than_the_context_is_refused_and_never_cut(belay):
    run = research(belay, "ollama/narrow", "--json", prompt="word " * 4000)
    assert (run.exit_code, run.events("assistant")) == (1, [])
    assert "exceeds the context length" in run.result["error"]
    assert "context_tokens" in run.result["error"]


def test_a_history_that_the_v1_route_cuts_is_an_error(belay, ollama):
    route = ["--base-url", f"{ollama.url}/v1"]
    run = research(belay, "openai/narrow", "--json", *route, prompt="word " * 10000)
    assert (run.exit_code, run.events("assistant")) == (1, [])
    assert "Use the provider ollama" in run.result["error"]


def test_a_missing_model_is_not_retried(belay):
    run = research(belay, "ollama/absent", "--json")
    assert (run.exit_code, run.events("model_retry")) == (1, [])
    assert "ollama pull absent" in run.result["error"]


@pytest.mark.parametrize("provider", ["ollama", "openai"])
def test_a_model_with_no_tool_template_is_constrained(belay, ollama, provider):
    route = ["--base-url", f"{ollama.url}/v1"] if provider == "openai" else []
    run = research(belay, f"{provider}/toolless", "--json", *route)
    assert [event["mode"] for event in run.events("model_tool_calling")] == ["constrained"]
    assert (run.exit_code, run.result["text"]) == (0, ANSWER), run.result
