"""examples/chat.py. CHAT_TOKENS says how many of the real model's tokens are compared."""

import importlib.util
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from numpy_model import NumpyModel, dequantise, load_weights
from safetensors.numpy import save_file
from support import ROOT, corpus

import metal2vulkan

EXAMPLE, MLX = ROOT / "examples/chat.py", corpus("mlx-0.32/mlx.metallib")
TOKENS = int(os.environ.get("CHAT_TOKENS", "4"))
QUESTION = "Why is the sky blue?"
# SmolLM2's first tokens are the special ones and single bytes.
SMALL_VOCABULARY = 252

spec = importlib.util.spec_from_file_location("chat_example", EXAMPLE)
chat = importlib.util.module_from_spec(spec)
spec.loader.exec_module(chat)


@pytest.fixture(scope="module")
def smol():
    return chat.find_model(chat.MODEL)


def edit(path, **settings):
    path.write_text(json.dumps(json.loads(path.read_text("utf-8")) | settings))


@pytest.fixture
def small(smol, tmp_path):
    """A random model, unlike SmolLM2 where it can be: sharded, untied, and with wider heads."""
    folder, rng = tmp_path / "model", np.random.default_rng(1)
    folder.mkdir()
    for name in ["config.json", "tokenizer.json", "tokenizer_config.json"]:
        shutil.copyfile(smol / name, folder / name)
    pieces = json.loads((folder / "tokenizer.json").read_text("utf-8"))["model"]
    vocabulary = {text: it for text, it in pieces["vocab"].items() if it < SMALL_VOCABULARY}
    edit(folder / "tokenizer.json", model=pieces | {"vocab": vocabulary, "merges": []})
    edit(folder / "tokenizer_config.json", chat_template="<|im_start|>")
    sizes = {"hidden_size": 192, "intermediate_size": 320, "vocab_size": SMALL_VOCABULARY}
    sizes |= {"num_attention_heads": 2, "num_key_value_heads": 1, "head_dim": 128}
    sizes |= {"num_hidden_layers": 2, "max_position_embeddings": 64}
    edit(folder / "config.json", tie_word_embeddings=False, **sizes)

    ends = dict.fromkeys(["model.embed_tokens", "lm_head"], (SMALL_VOCABULARY, 192))
    layer = {"input_layernorm": (192,), "post_attention_layernorm": (192,)}
    layer |= {"self_attn.q_proj": (256, 192), "self_attn.o_proj": (192, 256)}
    layer |= {"self_attn.k_proj": (128, 192), "self_attn.v_proj": (128, 192)}
    layer |= {"mlp.gate_proj": (320, 192), "mlp.up_proj": (320, 192), "mlp.down_proj": (192, 320)}
    shards = [{f"model.layers.{n}.{name}": it for name, it in layer.items()} for n in range(2)]
    for index, shapes in enumerate([ends | {"model.norm": (192,)}, *shards]):
        tensors = {
            f"{name}.weight": rng.normal(len(shape) == 1, 0.1, shape).astype("float32")
            for name, shape in shapes.items()
        }
        save_file(tensors, folder / f"model-{index + 1:05}-of-00003.safetensors")
    return folder


def twin(model, folder):
    """The NumPy model with the same weights. Quantised ones must lie near the originals."""
    weights = load_weights(folder)
    for name, original in weights.items():
        matrix = model.matrices.get(name.removeprefix("model.").removesuffix(".weight"))
        if isinstance(matrix, chat.Quantised):
            codes, scales, biases = (it.numpy() for it in matrix)
            weights[name] = dequantise(codes, scales, biases)
            groups = original.reshape(*scales.shape, chat.GROUP)
            error = abs(weights[name].reshape(groups.shape) - groups).max(-1)
            # MLX stretches the step until a code means 0, which may cut one end short by a step.
            step = (groups.max(-1).clip(0) - groups.min(-1)) / 15
            assert (error <= 1.01 * step + 1e-6).all(), name
    return NumpyModel(folder, weights)


def compare(model, folder, count):
    """Has each side answer, and gives the tokens that they agree on."""
    plain, text = twin(model, folder), chat.ChatML(folder).ask(QUESTION, is_first=True)
    for _ in range(count):
        for token in text[model.position :]:
            model.read(token)
        token, expected = model.predict(), plain.logits(text)
        found, both = model.logits.numpy(), [token, int(expected.argmax())]
        assert token == both[1], f"{both} at {len(text)}: {found[both]}, and not {expected[both]}"
        assert abs(found - expected).max() < 0.01 * np.ptp(expected)
        text.append(token)
    return text[-count:]


@pytest.mark.parametrize("bits", [16, 4])
def test_the_first_tokens_equal_numpys(vulkan, smol, bits):
    model = chat.Model(vulkan, MLX, smol, bits)
    assert isinstance(model.matrices["embed_tokens"], chat.Quantised) == (bits == 4)
    answer = chat.ChatML(smol).tokenizer.decode(compare(model, smol, TOKENS))
    print(answer)
    assert answer and "The sky".startswith(answer[:7])
    kernels = [it for it in vars(model.mlx).values() if isinstance(it, metal2vulkan.Kernel)]
    assert max(it.pipeline_count for it in kernels) <= 2


@pytest.mark.parametrize("bits", [16, 4])
def test_a_sharded_model_with_untied_embeddings(vulkan, small, bits):
    compare(chat.Model(vulkan, MLX, small, bits), small, 4)


def start(folder, *arguments):
    command = [sys.executable, EXAMPLE, MLX, "--model", folder, "--tokens", "3", *arguments]
    environment = os.environ | {"METAL2VULKAN_CACHE": str(folder.with_name("cache"))}
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen(command, env=environment, encoding="utf-8", **pipes)


def run(folder, *arguments, typed="", status=0):
    with start(folder, *arguments) as child:
        answers, notes = child.communicate(typed)
    assert child.returncode == status and "Traceback" not in notes, notes
    return answers, notes


def test_a_second_start_translates_nothing(small):
    answer, notes = run(small, "Hi")
    assert "9 kernels translated, 0 from the cache" in notes
    # This one ends with its input.
    again, notes = run(small, typed="Hi\n")
    assert "0 kernels translated, 9 from the cache" in notes
    assert again == answer and re.search(r"3 tokens, [\d.]+ a second", notes)


def test_ctrl_c_ends_the_chat_quietly(small):
    # A shell's background job ignores this signal, and its children would too.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    child = start(small)
    signal.signal(signal.SIGINT, before)
    with child:
        while "translated" not in (line := child.stderr.readline()):
            assert line
        child.send_signal(signal.SIGINT)
        assert (child.wait(60), child.stderr.read().strip()) == (0, "")


class Scripted:
    """Stands in for the model: it gives these tokens, and keeps those that it reads."""

    def __init__(self, tokens, context):
        self.text, self.context, self.predict = [], context, iter(tokens).__next__
        self.read, self.mlx = self.text.append, SimpleNamespace(device=self)

    @property
    def position(self):
        return len(self.text)

    def wait(self):
        pass


def test_a_chat_keeps_its_context_and_prints_whole_characters(smol, capsys):
    chatml = chat.ChatML(smol)
    answers = chatml.tokenizer.encode("🦙<|im_end|>Yes<|im_end|>").ids
    assert len(answers) > 4
    model = Scripted(answers, 100)
    chat.chat(model, chatml, ["Who?", "Sure?"], 10)
    assert capsys.readouterr().out == "🦙\nYes\n"
    assert chatml.tokenizer.decode(model.text, skip_special_tokens=False) == (
        "<|im_start|>system\n"
        "You are a helpful AI assistant named SmolLM, trained by Hugging Face<|im_end|>\n"
        "<|im_start|>user\nWho?<|im_end|>\n<|im_start|>assistant\n🦙<|im_end|>\n"
        "<|im_start|>user\nSure?<|im_end|>\n<|im_start|>assistant\nYes"
    )


def test_a_full_context_ends_the_chat(vulkan, small, capsys):
    model, chatml = chat.Model(vulkan, MLX, small), chat.ChatML(small)
    with pytest.raises(ValueError, match="context of 64 tokens has no room"):
        chat.chat(model, chatml, ["x" * 64], 100)
    chat.chat(model, chatml, ["x" * 40, "More"], 100)
    assert model.position == 64 and "context of 64 tokens is full" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"model_type": "gemma"}, "model_type = gemma"),
        ({"rope_scaling": {"rope_type": "llama3"}}, "rope_scaling"),
        ({"rope_parameters": {"rope_type": "yarn"}}, "rope_type = yarn"),
        ({"attention_bias": True}, "attention_bias"),
        ({"hidden_size": 128}, "embed_tokens is"),
        ({"head_dim": 80}, "heads of 80"),
        ({"intermediate_size": 256}, r"gate_proj is \(320, 192\)"),
    ],
)
def test_another_architecture_is_refused(vulkan, small, settings, message):
    edit(small / "config.json", **settings)
    with pytest.raises(ValueError, match=message):
        chat.Model(vulkan, MLX, small).read(0)


def test_another_template_is_refused(small):
    edit(small / "tokenizer_config.json", chat_template="[INST] {{ message }} [/INST]")
    answer, notes = run(small, "Hi", status=1)
    assert not answer and "not ChatML" in notes


def test_an_overflow_is_reported(vulkan, small):
    model = chat.Model(vulkan, MLX, small)
    model.matrices["layers.0.mlp.down_proj"].write(60_000.0)
    model.read(100)
    with pytest.raises(ValueError, match="overflow float16"):
        model.predict()
