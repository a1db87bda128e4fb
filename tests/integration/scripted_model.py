"""A GGUF model that makes one fixed tool call, and then gives one fixed answer.

It is not a language model. Its one layer is all zeros, so each token depends only on the one before,
and its two matrices are a table of what follows what. A real server still does all of its own work
on it: templating, tokenizing (about a token a byte), parsing the call and streaming.
"""

import json
import struct
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise
from typing import Any

WIDTH = 64
ALIGNMENT = 32
CALL_CUE, ANSWER_CUE, END = "<|call|>", "<|say|>", "</s>"

# A prompt ends in the cue for a call, unless it offers no tools or ends in a tool's result.
OLLAMA_TEMPLATE = """{{ range .Tools }}{{ . }}
{{ end }}{{ $last := "" }}
{{- range .Messages }}{{ $last = .Role }}{{ .Role }}: {{ .Content }}
{{- if .ToolCalls }}<tool_call>
{{ range .ToolCalls }}{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}
{{ end }}</tool_call>{{ end }}</s>{{ end }}
{{- if and .Tools (ne $last "tool") }}<|call|>{{ else }}<|say|>{{ end }}"""


class Kind(IntEnum):
    NORMAL = 1
    UNKNOWN = 2
    CONTROL = 3
    USER_DEFINED = 4
    BYTE = 6


@dataclass(frozen=True)
class Tensor:
    name: str
    shape: tuple[int, ...]
    values: list[float]


def scripted_gguf(tool: str, arguments: dict[str, Any], answer: str, context_tokens: int) -> bytes:
    call = "\n" + json.dumps({"name": tool, "arguments": arguments}) + "\n"
    call, answer = (text.replace(" ", "▁") for text in (call, answer))
    middle = len(answer) // 2
    sequences = [
        [CALL_CUE, "<tool_call>", call, "</tool_call>", END],
        [ANSWER_CUE, answer[:middle], answer[middle:], END],
    ]
    follower = {token: after for sequence in sequences for token, after in pairwise(sequence)}

    vocabulary = {"<unk>": Kind.UNKNOWN, "<s>": Kind.CONTROL, END: Kind.CONTROL}
    vocabulary |= {f"<0x{byte:02X}>": Kind.BYTE for byte in range(256)}
    vocabulary |= dict.fromkeys(["▁", *follower], Kind.NORMAL)
    vocabulary |= dict.fromkeys([CALL_CUE, ANSWER_CUE], Kind.CONTROL)
    vocabulary |= dict.fromkeys(["<tool_call>", "</tool_call>"], Kind.USER_DEFINED)
    return gguf(metadata(vocabulary, context_tokens), tensors(list(vocabulary), follower))


def tensors(tokens: list[str], follower: dict[str, str]) -> list[Tensor]:
    """Each scripted token has an axis of its own. All others share axis 0, which leads to END."""
    axis = {token: number for number, token in enumerate(follower, 1)}
    embedding = [0.0] * (len(tokens) * WIDTH)
    output = [0.0] * (len(tokens) * WIDTH)
    for row, token in enumerate(tokens):
        embedding[row * WIDTH + axis.get(token, 0)] = 1.0
        output[tokens.index(follower.get(token, END)) * WIDTH + axis.get(token, 0)] = 10.0

    norms = ["output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"]
    layer = ["attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"]
    return [
        Tensor("token_embd", (WIDTH, len(tokens)), embedding),
        Tensor("output", (WIDTH, len(tokens)), output),
        *(Tensor(name, (WIDTH,), [1.0] * WIDTH) for name in norms),
        *(Tensor(f"blk.0.{name}", (WIDTH, WIDTH), [0.0] * WIDTH**2) for name in layer),
    ]


def metadata(vocabulary: dict[str, Kind], context_tokens: int) -> dict[str, Any]:
    tokens = list(vocabulary)
    return {
        "general.architecture": "llama",
        "general.name": "scripted",
        "general.file_type": 0,
        "llama.context_length": context_tokens,
        "llama.embedding_length": WIDTH,
        "llama.block_count": 1,
        "llama.feed_forward_length": WIDTH,
        "llama.attention.head_count": 1,
        "llama.attention.head_count_kv": 1,
        "llama.attention.layer_norm_rms_epsilon": 1e-5,
        "llama.rope.dimension_count": WIDTH,
        "llama.vocab_size": len(tokens),
        "tokenizer.ggml.model": "llama",
        "tokenizer.ggml.tokens": tokens,
        "tokenizer.ggml.scores": [0.0] * len(tokens),
        "tokenizer.ggml.token_type": list(vocabulary.values()),
        "tokenizer.ggml.unknown_token_id": tokens.index("<unk>"),
        "tokenizer.ggml.bos_token_id": tokens.index("<s>"),
        "tokenizer.ggml.eos_token_id": tokens.index(END),
        "tokenizer.ggml.add_space_prefix": False,
    }


def encode(value: Any) -> tuple[int, bytes]:
    """GGUF's number for the value's type, and its bytes."""
    match value:
        case bool():
            return 7, struct.pack("<?", value)
        case Kind():
            return 5, struct.pack("<i", value)
        case int():
            return 4, struct.pack("<I", value)
        case float():
            return 6, struct.pack("<f", value)
        case str():
            return 8, struct.pack("<Q", len(value.encode())) + value.encode()
        case _:
            items = [encode(item) for item in value]
            return 9, struct.pack("<IQ", items[0][0], len(items)) + b"".join(b for _, b in items)


def gguf(fields: dict[str, Any], weights: list[Tensor]) -> bytes:
    """A version 3 file of 32-bit floats."""
    head = b"GGUF" + struct.pack("<IQQ", 3, len(weights), len(fields))
    for key, value in fields.items():
        kind, encoded = encode(value)
        head += encode(key)[1] + struct.pack("<I", kind) + encoded
    data = b""
    for tensor in weights:
        rank = len(tensor.shape)
        head += encode(f"{tensor.name}.weight")[1]
        head += struct.pack(f"<I{rank}QIQ", rank, *tensor.shape, 0, len(data))
        data += struct.pack(f"<{len(tensor.values)}f", *tensor.values)
    return head + bytes(-len(head) % ALIGNMENT) + data
