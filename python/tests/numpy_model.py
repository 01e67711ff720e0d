"""A Llama model in plain NumPy and float32, which shares no code with examples/chat.py."""

import json

import ml_dtypes  # noqa: F401  (teaches NumPy bfloat16)
import numpy as np
from safetensors.numpy import load_file


def load_weights(folder):
    """Every tensor under its name in the files, rounded to float16 as the example has it."""
    return {
        name: tensor.astype(np.float16).astype(np.float32)
        for shard in folder.glob("*.safetensors")
        for name, tensor in load_file(shard).items()
    }


def dequantise(codes, scales, biases):
    """MLX's affine format: eight codes a word, the first in its low bits."""
    nibbles = (codes[..., None] >> np.arange(0, 32, 4, dtype=np.uint32)) & 15
    groups = nibbles.reshape(*scales.shape, -1).astype(np.float32)
    return (groups * scales[..., None] + biases[..., None]).reshape(len(codes), -1)


class NumpyModel:
    """Keeps no key-value cache: it takes the whole text through the layers each time."""

    def __init__(self, folder, weights):
        self.config, self.weights = json.loads((folder / "config.json").read_text()), weights

    def norm(self, name, x):
        mean_square = (x * x).mean(-1, keepdims=True) + self.config["rms_norm_eps"]
        return x / np.sqrt(mean_square) * self.weights[f"{name}.weight"]

    def project(self, name, x):
        return x @ self.weights[f"{name}.weight"].T

    def rope(self, x):
        _, tokens, head = x.shape
        speeds = self.config["rope_theta"] ** (-np.arange(0, head, 2) / head)
        turns = np.exp(1j * np.outer(np.arange(tokens), speeds))
        turned = (x[..., : head // 2] + 1j * x[..., head // 2 :]) * turns
        return np.concatenate([turned.real, turned.imag], -1).astype(np.float32)

    def attention(self, name, x):
        heads, key_heads = self.config["num_attention_heads"], self.config["num_key_value_heads"]

        def by_head(part, count):
            each = self.project(f"{name}.{part}_proj", x).reshape(len(x), count, -1)
            return each.transpose(1, 0, 2).repeat(heads // count, axis=0)

        q, k, v = by_head("q", heads), by_head("k", key_heads), by_head("v", key_heads)
        scores = self.rope(q) @ self.rope(k).transpose(0, 2, 1) / q.shape[-1] ** 0.5
        scores = np.where(np.tri(len(x), dtype=bool), scores, -np.inf)
        shares = np.exp(scores - scores.max(-1, keepdims=True))
        attended = shares / shares.sum(-1, keepdims=True) @ v
        return self.project(f"{name}.o_proj", attended.transpose(1, 0, 2).reshape(len(x), -1))

    def feed_forward(self, name, x):
        gate, up = self.project(f"{name}.gate_proj", x), self.project(f"{name}.up_proj", x)
        return self.project(f"{name}.down_proj", gate * (1 + np.tanh(gate / 2)) / 2 * up)

    def logits(self, tokens):
        """Of the token after these."""
        x = self.weights["model.embed_tokens.weight"][tokens]
        for index in range(self.config["num_hidden_layers"]):
            layer = f"model.layers.{index}"
            x = x + self.attention(f"{layer}.self_attn", self.norm(f"{layer}.input_layernorm", x))
            normed = self.norm(f"{layer}.post_attention_layernorm", x)
            x = x + self.feed_forward(f"{layer}.mlp", normed)
        head = "model.embed_tokens" if self.config["tie_word_embeddings"] else "lm_head"
        return self.project(head, self.norm("model.norm", x[-1]))
