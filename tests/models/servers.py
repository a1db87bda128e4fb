"""Serves a converted model on loopback, with llama.cpp or Ollama."""

import os
import subprocess
import urllib.error
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness import Json, free_port, get_json, installed, server, wait_until

CONTEXT_TOKENS = 12288
MAX_REPLY_TOKENS = 400


def weights_of(model: str) -> Path:
    return Path(os.environ["BELAY_TEST_CACHE"], model, "model.gguf")


def has_loaded(url: str) -> bool:
    try:
        return bool(get_json(f"{url}/health"))
    except urllib.error.HTTPError:
        return False


@contextmanager
def llama_cpp(model: str, folder: Path) -> Iterator[Json]:
    """Gives the model's entry for a manifest."""
    port = free_port()
    command: list[str | Path] = [
        installed("llama.cpp", "llama-server"),
        *["--model", str(weights_of(model))],
        *["--host", "127.0.0.1", "--port", str(port), "--offline", "--jinja", "--parallel", "1"],
        *["--ctx-size", str(CONTEXT_TOKENS), "--predict", str(MAX_REPLY_TOKENS), "--temp", "0"],
        *["--chat-template-kwargs", '{"enable_thinking":false}'],
    ]
    with server(command, folder, port):
        url = f"http://127.0.0.1:{port}"
        wait_until(lambda: has_loaded(url), "the model to load")
        yield {"provider": "openai", "model": model, "base_url": f"{url}/v1"}


@contextmanager
def ollama(model: str, folder: Path) -> Iterator[Json]:
    """Gives the model's entry for a manifest."""
    port = free_port()
    program = installed("ollama", "ollama")
    env = {"HOME": str(folder), "OLLAMA_HOST": f"127.0.0.1:{port}", "OLLAMA_NO_CLOUD": "1"}
    template = Path(__file__).with_name(f"{model}.Modelfile").read_text()
    modelfile = folder / "Modelfile"
    modelfile.write_text(
        f"FROM {weights_of(model)}\nPARAMETER num_predict {MAX_REPLY_TOKENS}\n{template}"
    )
    with server([program, "serve"], folder, port, env):
        create: list[str | Path] = [program, "create", model, "--file", modelfile]
        subprocess.run(create, env=env, check=True, capture_output=True)
        yield {"provider": "ollama", "model": model, "base_url": f"http://127.0.0.1:{port}"}


SERVERS = {"llama.cpp": llama_cpp, "ollama": ollama}
