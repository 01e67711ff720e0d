"""Chats with a Llama model on Vulkan. Every operation is a kernel that MLX compiled for Metal.

Without a prompt it reads questions until the end of the input. docs/chat.md tells more.
"""

import argparse
import json
import math
import re
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import huggingface_hub
import numpy as np
import safetensors
import tokenizers

import metal2vulkan
from metal2vulkan import Buffer, Device

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# The most tokens of a conversation.
CONTEXT = 2048
# In 4 bits, this many weights share a scale and a bias.
GROUP = 64
# Each of these settings of config.json must have this value, or be absent.
IMPLEMENTED = {
    "model_type": "llama",
    "hidden_act": "silu",
    "rope_scaling": None,
    "rope_type": "default",
    "attention_bias": False,
    "mlp_bias": False,
    "quantization_config": None,
}


class Quantised(NamedTuple):
    """A matrix whose weights are `scale * code + bias`, with eight codes in each word."""

    codes: Buffer
    scales: Buffer
    biases: Buffer


class Mlx:
    """MLX's float16 kernels. Printing one shows its arguments.

    A launch only joins the device's queue. Each operation writes to `out`, and returns it.
    """

    def __init__(self, device: Device, path: Path, head: int, bits: int) -> None:
        if head not in (64, 96, 128, 192, 256, 512):
            raise ValueError(f"MLX has no attention kernel for heads of {head}")
        self.device, kernel = device, device.library(path).kernel
        self._norm, self._argmax = kernel("rms_loopedfloat16"), kernel("argmax_float16")
        self._add, self._multiply = kernel("vv_Addfloat16"), kernel("vv_Multiplyfloat16")
        self._sigmoid = kernel("v_Sigmoidfloat16float16")
        self._copy = kernel("gg1_dynamic_copyfloat16float16")
        # Function constants choose a kernel's variant before it is translated.
        self._rope = kernel("rope_single_float16", {"forward": True, "traditional": False})
        off = ["has_mask", "bool_mask", "float_mask", "has_sinks", "do_causal", "query_transposed"]
        self._attend = kernel(f"sdpa_vector_float16_t_{head}_{head}", dict.fromkeys(off, False))
        if bits == 4:
            form = f"float16_t_gs_{GROUP}_b_4"
            self._quantise = kernel(f"affine_quantize_{form}")
            self._dequantise = kernel(f"affine_dequantize_{form}")
            # Sums across Metal's 32 lanes are slow on a device with fewer. `wide` makes fewer sums.
            fast, wide = f"fast_{form}_batch_0_pr_1_hgs_0_r_4", f"wide_{form}_nv_2_kl_8_batch_0"
            self._qmv = kernel(
                f"affine_qmv_{fast if device.target['subgroup_size'] >= 32 else wide}"
            )
            self._one_vector = {"M": 1} if "M" in self._qmv.arguments else {}
        else:
            self._gemv = kernel("gemv_float16_bm1_bn1_sm8_sn4_tm1_tn4_nc0_axpby0")

    def add(self, a: Buffer, b: Buffer, out: Buffer) -> Buffer:
        self._add({"a": a, "b": b, "c": out}, grid=out.size, threadgroup=64)
        return out

    def multiply(self, a: Buffer, b: Buffer, out: Buffer) -> Buffer:
        self._multiply({"a": a, "b": b, "c": out}, grid=out.size, threadgroup=64)
        return out

    def silu(self, x: Buffer, out: Buffer) -> Buffer:
        self._sigmoid({"in": x, "out": out}, grid=out.size, threadgroup=64)
        return self.multiply(out, x, out)

    def norm(self, x: Buffer, gains: Buffer, eps: float, out: Buffer) -> Buffer:
        numbers = {"eps": eps, "axis_size": x.size, "w_stride": 1}
        self._norm({"x": x, "w": gains, "out": out, **numbers}, groups=1, threadgroup=256)
        return out

    def quantise(self, matrix: Buffer) -> Quantised:
        (rows, width), zeros = matrix.shape, self.device.zeros
        if width % GROUP:
            raise ValueError(f"4 bits need rows of a multiple of {GROUP} weights, and not {width}")
        codes = zeros((rows, width // 8), "uint32")
        scales, biases = (zeros((rows, width // GROUP), "float16") for _ in range(2))
        # This kernel declares the codes as bytes. No type is reinterpreted without a `view`.
        results = {"out": codes.view("uint8"), "scales": scales, "biases": biases}
        self._quantise({"w": matrix, **results}, grid=(width // 2, rows), threadgroup=(32, 8))
        return Quantised(codes, scales, biases)

    def row(self, matrix: Buffer | Quantised, index: int, out: Buffer) -> Buffer:
        if isinstance(matrix, Quantised):
            # An index gives a view. Each offset that the device cannot bind costs a pipeline,
            # so the short rows of scales and biases are copied instead.
            codes, short = matrix.codes[index].view("uint8"), matrix.scales.shape[1]
            scales = self.row(matrix.scales, index, self.device.zeros(short, "float16"))
            biases = self.row(matrix.biases, index, self.device.zeros(short, "float16"))
            arguments = {"w": codes, "scales": scales, "biases": biases, "out": out}
            self._dequantise(arguments, grid=codes.size, threadgroup=32)
        else:
            at = {"src_offset": index * out.size, "dst_offset": 0, "src_stride": 1, "dst_stride": 1}
            self._copy({"src": matrix, "dst": out, **at}, grid=out.size, threadgroup=64)
        return out

    def product(self, matrix: Buffer | Quantised, x: Buffer, out: Buffer) -> Buffer:
        # In each of these kernels a threadgroup takes eight rows.
        sizes, groups = {"in_vec_size": x.size, "out_vec_size": out.size}, math.ceil(out.size / 8)
        if isinstance(matrix, Quantised):
            weights = {"w": matrix.codes, "scales": matrix.scales, "biases": matrix.biases}
            arguments = {**weights, "x": x, "y": out, **sizes, **self._one_vector}
            self._qmv(arguments, groups=(1, groups), threadgroup=(32, 2))
        else:
            strides = {"marix_ld": x.size, "vector_batch_stride": 0, "matrix_batch_stride": 0}
            arguments = {"mat": matrix, "in_vec": x, "out_vec": out, **sizes, **strides}
            self._gemv(arguments, groups=groups, threadgroup=32)
        return out

    def rope(self, x: Buffer, position: int, theta: float) -> Buffer:
        """Turns each head of `x` in place."""
        heads, head = x.shape
        numbers = {"offset": position, "scale": 1.0, "stride": head, "base": math.log2(theta)}
        self._rope({"in": x, "out": x, **numbers}, grid=(head // 2, heads), threadgroup=16)
        return x

    def attend(self, query: Buffer, keys: Buffer, values: Buffer, out: Buffer) -> Buffer:
        (heads, head), (tokens, key_heads, _) = query.shape, keys.shape
        buffers = {"queries": query, "keys": keys, "values": values, "out": out}
        numbers = {"gqa_factor": heads // key_heads, "N": tokens, "scale": head**-0.5}
        numbers |= {"k_head_stride": head, "k_seq_stride": key_heads * head}
        numbers |= {"v_head_stride": head, "v_seq_stride": key_heads * head}
        self._attend({**buffers, **numbers}, groups=heads, threadgroup=1024)
        return out

    def argmax(self, x: Buffer, out: Buffer) -> Buffer:
        one_row = {"ndim": 0, "shape": 1, "in_strides": 0, "out_strides": 0, "axis_stride": 1}
        arguments = {"in": x, "out": out, "axis_size": x.size, **one_row}
        self._argmax(arguments, groups=1, threadgroup=1024)
        return out


class Model:
    """The weights and the key-value cache, which stay on the device."""

    def __init__(self, device: Device, library: Path, folder: Path, bits: int = 16) -> None:
        self.config = config = read_config(folder)
        width, heads = config["hidden_size"], config["num_attention_heads"]
        head = config.get("head_dim") or width // heads
        self.mlx = Mlx(device, library, head, bits)
        self.shapes: dict[str, tuple[int, ...]] = {}
        self.gains: dict[str, Buffer] = {}
        self.matrices: dict[str, Buffer | Quantised] = {}
        for name, array in read_weights(folder):
            weights, self.shapes[name] = device.buffer(array, "float16"), array.shape
            if array.ndim == 1:
                self.gains[name] = weights
            else:
                self.matrices[name] = self.mlx.quantise(weights) if bits == 4 else weights
        self.last = "embed_tokens" if config.get("tie_word_embeddings") else "lm_head"

        def halves(*shape: int) -> Buffer:
            return device.zeros(shape, "float16")

        self.position, self.context = 0, min(CONTEXT, config["max_position_embeddings"])
        past = self.context, config.get("num_key_value_heads") or heads, head
        self.cache = [(halves(*past), halves(*past)) for _ in range(config["num_hidden_layers"])]
        self.x, self.normed, self.change = (halves(width) for _ in range(3))
        self.query, self.attended = (halves(heads, head) for _ in range(2))
        self.gate, self.hidden = (halves(config["intermediate_size"]) for _ in range(2))
        self.logits, self.token = halves(config["vocab_size"]), device.zeros(1, "uint32")

    def norm(self, name: str) -> Buffer:
        return self.mlx.norm(self.x, self.gains[name], self.config["rms_norm_eps"], self.normed)

    def project(self, name: str, x: Buffer, out: Buffer) -> Buffer:
        if self.shapes[name] != (out.size, x.size):
            raise ValueError(f"{name} is {self.shapes[name]}, which does not fit config.json")
        return self.mlx.product(self.matrices[name], x, out)

    def read(self, token: int) -> None:
        """Queues the launches that take one more token through the layers."""
        mlx, project, at, theta = self.mlx, self.project, self.position, self.config["rope_theta"]
        if token >= (shape := self.shapes["embed_tokens"])[0] or shape[1] != self.x.size:
            raise ValueError(f"embed_tokens is {shape}, and has no row for the token {token}")
        x = mlx.row(self.matrices["embed_tokens"], token, self.x)
        for layer, (keys, values) in enumerate(self.cache):
            attention, mlp = f"layers.{layer}.self_attn", f"layers.{layer}.mlp"
            normed = self.norm(f"layers.{layer}.input_layernorm")
            query = mlx.rope(project(f"{attention}.q_proj", normed, self.query), at, theta)
            mlx.rope(project(f"{attention}.k_proj", normed, keys[at]), at, theta)
            project(f"{attention}.v_proj", normed, values[at])
            attended = mlx.attend(query, keys[: at + 1], values[: at + 1], self.attended)
            mlx.add(x, project(f"{attention}.o_proj", attended, self.change), x)

            normed = self.norm(f"layers.{layer}.post_attention_layernorm")
            hidden = mlx.silu(project(f"{mlp}.gate_proj", normed, self.gate), self.hidden)
            mlx.multiply(hidden, project(f"{mlp}.up_proj", normed, self.gate), hidden)
            mlx.add(x, project(f"{mlp}.down_proj", hidden, self.change), x)
        self.position += 1

    def predict(self) -> int:
        """The likeliest next token. Reading it waits for the launches."""
        logits = self.project(self.last, self.norm("norm"), self.logits)
        token = int(self.mlx.argmax(logits, self.token).numpy()[0])
        # An overflow in any layer makes every logit NaN, and then the first one wins.
        if token == 0 and np.isnan(logits.numpy()).any():
            raise ValueError("this model's activations overflow float16")
        return token


def find_model(name: str) -> Path:
    if Path(name).is_dir() or name.startswith((".", "/")):
        return Path(name)
    files = ["*config.json", "tokenizer.json", "chat_template.jinja", "model*.safetensors"]
    return Path(huggingface_hub.snapshot_download(name, allow_patterns=files))


def read_config(folder: Path) -> dict[str, Any]:
    config: dict[str, Any] = json.loads((folder / "config.json").read_text("utf-8"))
    config = {"rope_theta": 10_000, **config, **(config.get("rope_parameters") or {})}
    for name, value in IMPLEMENTED.items():
        if config.get(name, value) != value:
            raise ValueError(f"config.json has {name} = {config[name]}, which is not implemented")
    return config


def read_weights(folder: Path) -> Iterator[tuple[str, Any]]:
    for shard in sorted(folder.glob("model*.safetensors")):
        with safetensors.safe_open(shard, "numpy") as file:
            for name in file.keys():
                yield name.removeprefix("model.").removesuffix(".weight"), file.get_tensor(name)


class ChatML:
    """Turns a conversation into tokens."""

    def __init__(self, folder: Path) -> None:
        self.tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        self.end = self.tokenizer.token_to_id("<|im_end|>")
        settings = json.loads((folder / "tokenizer_config.json").read_text("utf-8"))
        template = str(settings.get("chat_template"))
        if (apart := folder / "chat_template.jinja").exists():
            template = apart.read_text("utf-8")
        if self.end is None or "<|im_start|>" not in template:
            raise ValueError("the chat template is not ChatML, and no other is implemented")
        # The template may spell out a system message.
        system = re.search(r"<\|im_start\|>system\n[^{}+]+?<\|im_end\|>\n", template)
        self.opening = system[0] if system else ""

    def ask(self, question: str, is_first: bool) -> list[int]:
        question = question.encode(errors="replace").decode()  # The terminal may send any bytes.
        text = self.opening if is_first else "<|im_end|>\n"
        text += f"<|im_start|>user\n{question}<|im_end|>\n<|im_start|>assistant\n"
        return list(self.tokenizer.encode(text, add_special_tokens=False).ids)


def chat(model: Model, chatml: ChatML, questions: Iterable[str], most_tokens: int) -> None:
    device = model.mlx.device
    for question in questions:
        prompt = chatml.ask(question, is_first=model.position == 0)
        room = model.context - model.position - len(prompt)
        if room <= 0:
            raise ValueError(f"the context of {model.context} tokens has no room for this question")
        for token in prompt:
            model.read(token)
        device.wait()
        # The stream holds back a character until it has all of its tokens.
        stream, count, start = chatml.tokenizer.decode_stream(), 0, time.perf_counter()
        while count < min(most_tokens, room) and (token := model.predict()) != chatml.end:
            print(stream.step(token) or "", end="", flush=True)
            model.read(token)
            count += 1
        device.wait()
        print(flush=True)
        rate = count / (time.perf_counter() - start)
        print(f"[{count} tokens, {rate:.2f} a second]", file=sys.stderr)
        if count == room:
            print(f"[the context of {model.context} tokens is full]", file=sys.stderr)
            return


def typed_questions() -> Iterator[str]:
    while True:
        if question := input("> " if sys.stdin.isatty() else "").strip():
            yield question


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="MLX's wheel for a Mac, or its mlx.metallib")
    parser.add_argument("prompt", nargs="?", help="a question to answer once")
    parser.add_argument("--model", default=MODEL, help="a folder, or a name on Hugging Face")
    parser.add_argument("--bits", type=int, choices=[16, 4], default=16, help="of each weight")
    parser.add_argument("--tokens", type=int, default=256, help="the most that an answer may have")
    args = parser.parse_intermixed_args()
    try:
        folder = find_model(args.model)
        chatml, device = ChatML(folder), Device()
        model = Model(device, args.library, folder, args.bits)
        kernels = f"{device.translations} kernels translated, {device.cache_hits} from the cache"
        print(f"[{device.name}: {kernels}]", file=sys.stderr)
        questions = typed_questions() if args.prompt is None else [args.prompt]
        chat(model, chatml, questions, args.tokens)
    except (EOFError, KeyboardInterrupt):
        print(file=sys.stderr)
    except KeyError as error:
        sys.exit(f"chat: the model has no {error}")
    except (metal2vulkan.Error, safetensors.SafetensorError, OSError, ValueError) as error:
        sys.exit(f"chat: {error}")


if __name__ == "__main__":
    main()
