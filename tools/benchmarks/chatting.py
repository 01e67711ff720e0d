"""Races examples/chat.py against llama.cpp's Vulkan back end, on the same model and driver."""

import json
import re
import statistics
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import vulkan
from from_python import python_path
from measure import Command, Row, ratios, spread
from packages import CACHE, ensure, from_conda_forge, from_pypi
from samples import CORPUS, ROOT, output, run
from workspace import Workspace

# Despite its name, this build has the Vulkan back end.
LLAMA_CPP = ["llama.cpp ==9222 cpu*"]
CONVERTER = ["gguf==0.19.0"]
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
QUESTION = "Why is the sky blue?"
# What the example makes of the question, and its length in tokens.
PROMPT = (
    "<|im_start|>system\n"
    "You are a helpful AI assistant named SmolLM, trained by Hugging Face<|im_end|>\n"
    f"<|im_start|>user\n{QUESTION}<|im_end|>\n<|im_start|>assistant\n"
)
PROMPT_TOKENS, TOKENS, TURNS = 36, 32, 3
# So many characters of the two answers in float16 must agree. Later a near-tie may part them.
SAME_START = 40


@dataclass
class Answer:
    text: str
    tokens_a_second: float
    translations: int


@dataclass
class Race:
    package: str
    folder: Path
    driver: vulkan.Variables
    bits: int

    def ours(self) -> Answer:
        cache = str(self.folder / "cache")
        variables = self.driver | {"PYTHONPATH": self.package, "METAL2VULKAN_CACHE": cache}
        example: Command = [ROOT / "examples/chat.py", CORPUS / "mlx-0.32/mlx.metallib", QUESTION]
        options = [f"--model={MODEL}", f"--bits={self.bits}", f"--tokens={TOKENS}"]
        done = run(*vulkan.env(variables), sys.executable, *example, *options)
        notes = done.stderr.decode(errors="replace")
        found = re.search(rf"(?s)(\d+) kernels translated.*\[{TOKENS} tokens, ([\d.]+) a", notes)
        if done.returncode != 0 or not found:
            sys.exit(f"the example did not give {TOKENS} tokens: {notes}")
        return Answer(done.stdout.decode(), float(found[2]), int(found[1]))

    def llama(self, program: str, *options: str) -> bytes:
        # It passes over a device that is a CPU, unless that is named.
        variables = self.driver | {"GGML_VK_VISIBLE_DEVICES": "0"}
        model = self.folder / f"{self.bits}.gguf"
        command: Command = [CACHE / "llama-cpp/bin" / program, "-m", model]
        # It too reads the prompt token by token. Its idle threads must leave the driver the cores.
        common = f"-dev Vulkan0 -ngl 99 -ub 1 -t 1 --poll 0 -n {TOKENS}".split()
        return output(*vulkan.env(variables), *command, *common, *options)

    def their_rate(self) -> float:
        options = f"-p 0 -d {PROMPT_TOKENS} -r 1 -o json".split()
        [result] = json.loads(self.llama("llama-bench", *options))
        return float(result["avg_ts"])

    def check(self, ours: str) -> None:
        options = "--temp 0 -c 256 -no-cnv --no-display-prompt --no-warmup".split()
        theirs = self.llama("llama-completion", "-p", PROMPT, *options).decode()
        if ours[:SAME_START] != theirs[:SAME_START]:
            sys.exit(f"the example answers {ours!r}, and llama.cpp {theirs!r}")


def chat(work: Workspace) -> Iterator[Row]:
    ensure(CACHE / "llama-cpp", LLAMA_CPP, from_conda_forge)
    ensure(CACHE / "gguf", CONVERTER, from_pypi)
    package, folder = python_path(work), work.scratch / "chat"
    folder.mkdir(exist_ok=True)
    converter = [*vulkan.env({"PYTHONPATH": f"{package}:{CACHE / 'gguf'}"}), sys.executable]
    output(*converter, Path(__file__).with_name("write_gguf.py"), MODEL, folder)
    for lanes, driver in [(8, vulkan.lavapipe()), (32, vulkan.wide_lavapipe())]:
        for bits, name in [(16, "float16"), (4, "4 bits")]:
            race = Race(package, folder, driver, bits)
            turns = [(race.ours(), race.their_rate()) for _ in range(work.turns or TURNS)]
            if bits == 16:
                race.check(turns[0][0].text)
            ours, theirs = [it.tokens_a_second for it, _ in turns], [it for _, it in turns]
            each = ratios(theirs, ours)
            rates = " and ".join(f"{statistics.median(side):.3g}" for side in (ours, theirs))
            detail = f"{rates} tokens a second; {spread(each)} over {len(each)} turns"
            measure = f"A token of the chat in {name} / llama.cpp's, {lanes} lanes"
            yield Row(measure, statistics.median(each), None, "×", detail)
    translated = race.ours().translations
    yield Row("Kernels that a second start of the chat translates", translated, 0, "", "")
