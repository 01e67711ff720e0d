"""What RADV makes of tensor kernels for navi31, with its matrix hardware and without."""

import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from measure import Row
from samples import CORPUS, records, run
from vulkan import env, radv
from workspace import Workspace

PORTABLE = ["--cooperative-matrix", "none"]
WHOLE_TILES = ["10=false", "100=false", "110=false", "200=true", "201=true", "202=true"]
KERNELS = [
    (
        "MLX's fused GEMM",
        "mlx-0.32",
        "steel_gemm_fused_nax_nn_float16_float16_bm64_bn64_bk256_wm2_wn2",
        [word for constant in WHOLE_TILES for word in ("--constant", constant)],
    ),
    ("mtlattn's attention", "mtlattn", "attn_mpp_1tile", []),
]
# The names of each source's tensor kernels, and how many of them are built.
SAMPLE = [("mlx-0.32", "*_nax*", 50), ("torch-2.14", "*_mpp_*", 30), ("mtlattn", "attn_mpp_*", 20)]
# The multiply-adds that one lane does in an instruction.
MULTIPLY_ADDS = {r"v_wmma_\w*16x16x16": 16 * 16 * 16 // 32, r"v_dot2\w*": 2, r"v_(dual_)?fma\w*": 1}


def on_radv(
    work: Workspace, *arguments: str | Path, **debug: str
) -> subprocess.CompletedProcess[bytes]:
    """Runs a census that builds pipelines."""
    census = [work.ours, "census", "--check", "driver", "--no-validate", "--jobs", "1", *arguments]
    return run(*env(radv("navi31") | debug), *census)


@dataclass
class Code:
    """The innermost loop that does the most multiply-adds, and the shader's spills."""

    instructions: int
    multiply_adds: int
    has_wmma: bool
    spills: int


def compiled(work: Workspace, *arguments: str | Path) -> Code:
    debug = {"METAL2VULKAN_DEBUG": "launches", "RADV_DEBUG": "shaders,shaderstats,nocache"}
    done = on_radv(work, *arguments, **debug)
    dump = (done.stdout + done.stderr).decode(errors="replace")
    if done.returncode != 0 or "\ndisasm:" not in dump:
        sys.exit(f"RADV built no pipeline: {dump[-2000:]}")
    lines = dump.split("\ndisasm:")[1].split("SHADER STATS")[0].splitlines()
    labels: dict[str, int] = {}
    loops: dict[int, int] = {}
    for at, line in enumerate(lines):
        if line.startswith("BB"):
            labels[line.rstrip(":")] = at
        elif (jump := re.search(r"branch\w* (BB\d+)", line)) and jump[1] in labels:
            loops[labels[jump[1]]] = at
    spills = sum(
        map(int, re.findall(r"^(?:Spilled .GPRs|Scratch size): (\d+)", dump, re.MULTILINE))
    )
    found = []
    for start, end in loops.items():
        if not any(start < other < end for other in loops):
            body = [line for line in lines[start : end + 1] if line.startswith("\t")]
            text = "\n".join(body)
            adds = sum(each * len(re.findall(name, text)) for name, each in MULTIPLY_ADDS.items())
            found.append(Code(len(body), adds, "v_wmma" in text, spills))
    return max(found, key=lambda loop: loop.multiply_adds)


def tensors(work: Workspace) -> Iterator[Row]:
    for name, source, entry, options in KERNELS:
        arguments = [str(CORPUS / source), "--entry", entry, *options]
        ours, portable = compiled(work, *arguments), compiled(work, *arguments, *PORTABLE)
        if not ours.has_wmma:
            sys.exit(f"{entry} does not use the matrix hardware")
        costs = [it.instructions / it.multiply_adds for it in (ours, portable)]
        loops = [f"{it.instructions} for {it.multiply_adds}" for it in (ours, portable)]
        measure = f"{name}: instructions for each multiply-add, hardware / portable"
        yield Row(measure, costs[0] / costs[1], 0.5, "×", " against ".join(loops))
        yield Row(f"{name}: spills and scratch", ours.spills, 0, "", f"portable {portable.spills}")
    for name, options in [("hardware", []), ("portable", PORTABLE)]:
        found = []
        for source, pattern, count in SAMPLE:
            chosen = [str(CORPUS / source), "--entry", pattern, f"--sample={count}", *options]
            found += records(on_radv(work, *chosen, "--json", "-").stdout)
        slowest = max(found, key=lambda it: it["milliseconds"])
        built = sum(it["status"] == "pass" for it in found)
        detail = f"`{slowest['entry']}`; {built} of {len(found)} built"
        yield Row(
            f"Slowest tensor pipeline, {name}", slowest["milliseconds"] / 1e3, 10, " s", detail
        )
