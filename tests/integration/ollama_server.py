"""A real Ollama server, with scripted models."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness import Json, installed, server
from scripted_model import OLLAMA_TEMPLATE, scripted_gguf


@dataclass(frozen=True)
class Ollama:
    folder: Path
    port: int
    pid: int

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def create(
        self,
        name: str,
        tool: str,
        arguments: Json,
        answer: str,
        context_tokens: int = 32768,
        template: str = OLLAMA_TEMPLATE,
    ) -> None:
        """Adds a model that makes this call, and gives this answer once it has a result."""
        weights = self.folder / f"{name}.gguf"
        weights.write_bytes(scripted_gguf(tool, arguments, answer, context_tokens))
        recipe = self.folder / f"{name}.Modelfile"
        recipe.write_text(
            f'FROM {weights}\nPARAMETER num_ctx {context_tokens}\nTEMPLATE """{template}"""\n'
        )
        subprocess.run(
            [installed("ollama", "ollama"), "create", name, "--file", recipe],
            env={"HOME": str(self.folder), "OLLAMA_HOST": self.url},
            check=True,
            capture_output=True,
        )


@contextmanager
def running_ollama(folder: Path, port: int) -> Iterator[Ollama]:
    env = {"OLLAMA_HOST": f"127.0.0.1:{port}", "OLLAMA_NO_CLOUD": "1"}
    with server([installed("ollama", "ollama"), "serve"], folder, port, env) as process:
        yield Ollama(folder, port, process.pid)
