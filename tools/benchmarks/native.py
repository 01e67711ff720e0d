"""Races llama.cpp's Metal kernels, as we translate them, against its own Vulkan shaders.

Each side is launched as llama.cpp's host launches it. For Vulkan that is a device with subgroups
of 32, `half` arithmetic, no matrix hardware and no integer dot product, and sums in `float`.
"""

import contextlib
import json
import math
import random
import re
import struct
import subprocess
import sys
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import real_kernels
import vulkan
from measure import Command, Row, paired
from packages import CACHE, ensure, from_conda_forge
from real_kernels import Kernel
from samples import CORPUS, ROOT, output
from workspace import Workspace

SOURCE = "llama-cpp-shaders"
SHADERC = ["shaderc 2026.*"]
TURNS, RUNS_PER_TURN = 5, 3
# The length of each row of the weights and of the input.
DEPTH = 4096
# As a share of the results' root mean square. The Vulkan matrix products round inputs to `half`.
TOLERANCE = 0.01


@dataclass
class Format:
    """A block of weights is some `half` numbers, and then bytes that may have any value."""

    weights: int
    halves: int
    other_bytes: int

    @property
    def row_bytes(self) -> int:
        return DEPTH // self.weights * (2 * self.halves + self.other_bytes)

    def row(self, numbers: random.Random) -> bytes:
        return b"".join(
            b"".join(struct.pack("<e", numbers.uniform(-0.1, 0.1)) for _ in range(self.halves))
            + numbers.randbytes(self.other_bytes)
            for _ in range(DEPTH // self.weights)
        )


F16, Q4_0, Q4_K = Format(1, 1, 0), Format(32, 1, 16), Format(256, 2, 140)


@dataclass
class Shader:
    """One of llama.cpp's Vulkan shaders."""

    file: str
    defines: str
    # From id 0 on.
    constants: list[int]
    # The rows and columns of the result that a workgroup computes.
    tile: tuple[int, int]


def vector_shader(file: str, format_name: str) -> Shader:
    types = "FLOAT_TYPE=float FLOAT_TYPEV2=vec2 B_TYPE=float B_TYPEV2=vec2 B_TYPEV4=vec4"
    defines = f"DATA_A_{format_name}=1 {types} D_TYPE=float USE_SUBGROUP_ADD_NO_SHMEM=1"
    # The threads, rows and columns of a workgroup.
    return Shader(file, defines, [32, 2, 1], (2, 1))


def matrix_shader(defines: str, step: int, *format_id: int) -> Shader:
    defines += (
        " FLOAT16=1 FLOAT_TYPE=float16_t FLOAT_TYPEV2=f16vec2 FLOAT_TYPEV4=f16vec4"
        " FLOAT_TYPEV8=f16mat2x4 ACC_TYPE=float ACC_TYPEV2=vec2 ACC_TYPE_VEC4=vec4"
        " LOAD_VEC_B=8 B_TYPE=mat2x4 B_TYPE_SCALAR=float B_TYPEV4=vec4 D_TYPE=float"
    )
    # The large tile, which the host takes for more than 64 rows and columns.
    threads, tile, warp_tile, thread_tile = 128, [128, 128, step], [64, 64, 2], [4, 4, 1]
    lanes, is_aligned = 32, 1
    constants = [threads, *tile, *warp_tile, *thread_tile, lanes, is_aligned, *format_id]
    return Shader("mul_mm.comp", defines, constants, (128, 128))


@dataclass
class Product:
    """Weights of `rows` rows, times `columns` input vectors."""

    kernel: Kernel
    # The rows and columns of the result that one of its threadgroups computes.
    tile: tuple[int, int]
    shader: Shader
    weights: Format
    rows: int
    columns: int

    @property
    def entry(self) -> str:
        return self.kernel.entry

    def groups(self, tile: tuple[int, int]) -> list[int]:
        return [self.rows // tile[0], self.columns // tile[1], 1]

    def metal_parameters(self) -> dict[str, str]:
        """ggml's `ne` counts elements and its `nb` bytes, of the weights (0) or the input (1)."""
        row, columns = self.weights.row_bytes, self.columns
        sizes = {"ne00": DEPTH, "ne02": 1, "nb01": row, "nb02": row * self.rows}
        sizes |= {"ne12": 1, "nb10": 4, "nb11": 4 * DEPTH, "nb12": 4 * DEPTH * columns}
        sizes |= {"ne0": self.rows, "ne1": columns}
        if columns == 1:
            sizes |= {"ne01": self.rows, "ne10": DEPTH}
        return {name: f"u64:{size}" for name, size in sizes.items()} | {
            "r2": "u32:1",
            "r3": "u32:1",
        }

    def push_constants(self) -> list[int]:
        rows, columns = self.rows, self.columns
        strides = [DEPTH, DEPTH, rows, DEPTH * rows, DEPTH * columns, rows * columns]
        one_batch = [1, 1, 1, 1]
        if columns == 1:
            fusion_flags, first_batch = 0, 0
            return [DEPTH, *strides, fusion_flags, first_batch, *one_batch]
        first_batch, batches, no_stream_k, divisions_by_one = 0, 1, [0] * 6, [1, 1, 1, 0, 0]
        launch = [first_batch, batches, DEPTH, *one_batch, columns]
        return [rows, columns, DEPTH, *strides, *launch, *no_stream_k, *divisions_by_one]


PRODUCTS = [
    Product(
        real_kernels.MUL_MV_Q4_0, (8, 1), vector_shader("mul_mat_vec.comp", "Q4_0"), Q4_0, 4096, 1
    ),
    Product(
        real_kernels.MUL_MV_Q4_K,
        (4, 1),
        vector_shader("mul_mat_vec_q4_k.comp", "Q4_K"),
        Q4_K,
        4096,
        1,
    ),
    Product(
        real_kernels.MUL_MM_F16,
        (64, 32),
        matrix_shader("DATA_A_F16=1 LOAD_VEC_A=8", 16),
        F16,
        256,
        128,
    ),
    # 2 is ggml's number for q4_0.
    Product(
        real_kernels.MUL_MM_Q4_0, (64, 32), matrix_shader("MULMAT_QUANT=1", 32, 2), Q4_0, 256, 128
    ),
]


class Race:
    """The files of one product, and a turn of each side."""

    def __init__(self, work: Workspace, product: Product) -> None:
        self.work, self.product = work, product
        self.folder = work.scratch / product.entry
        self.folder.mkdir(exist_ok=True)
        # With more threads, the time would depend on how the workgroups are shared out.
        self.driver = vulkan.env(vulkan.wide_lavapipe() | {"LP_NUM_THREADS": "1"})
        numbers = random.Random(0)
        inputs = array("f", (numbers.uniform(-1, 1) for _ in range(DEPTH * product.columns)))
        contents = {
            "weights": b"".join(product.weights.row(numbers) for _ in range(product.rows)),
            "input": inputs.tobytes(),
            "zeros": bytes(4 * product.rows * product.columns),
        }
        self.buffers = [self.folder / f"{name}.bin" for name in contents]
        for path, data in zip(self.buffers, contents.values(), strict=True):
            path.write_bytes(data)
        self.results = [self.folder / "ours.bin", self.folder / "native.bin"]

    def native_job(self) -> Path:
        product, shader = self.product, self.product.shader
        module, path = self.folder / "native.spv", self.folder / "native.json"
        options = ["-fshader-stage=compute", "--target-env=vulkan1.2", "-O"]
        options += [f"-D{define}" for define in shader.defines.split()]
        output(CACHE / "shaderc/bin/glslc", *options, CORPUS / SOURCE / shader.file, "-o", module)
        job = {
            "module": module,
            "constants": shader.constants,
            "pushed": product.push_constants(),
            # Only launches of other kinds use the last two bindings.
            "buffers": [*self.buffers, self.buffers[2], self.buffers[2]],
            "groups": product.groups(shader.tile),
            "runs": 1 + RUNS_PER_TURN,
            "save": [2, self.results[1]],
        }
        path.write_text(json.dumps(job, default=str))
        return path

    def ours(self) -> float:
        product = self.product
        buffers = [*enumerate(self.buffers), *product.metal_parameters().items()]
        options = [f"--buffer={name}={data}" for name, data in buffers]
        options += [f"--groups={','.join(map(str, product.groups(product.tile)))}"]
        options += [f"--repeat={1 + RUNS_PER_TURN}", f"--save=2={self.results[0]}"]
        run = [self.work.ours, "run", *product.kernel.arguments(), "--target=desktop", *options]
        [least] = re.findall(r"least ([\d.]+) ms", output(*self.driver, *run).decode())
        return float(least) / 1e3

    def turns(self, count: int) -> Iterator[tuple[float, float]]:
        """The seconds of our side and of the native one, in each turn."""
        # It stays up, since lavapipe takes many seconds to compile the matrix products.
        command: Command = [*self.driver, self.work.probe, "native", self.native_job()]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, bufsize=0) as probe:
            assert probe.stdin and probe.stdout
            for _ in range(count):
                with contextlib.suppress(BrokenPipeError):
                    probe.stdin.write(b"\n")
                answer = probe.stdout.readline() or sys.exit(f"`{self.work.probe} native` failed")
                seconds = self.ours(), min(json.loads(answer)["seconds"])
                self.check()
                yield seconds

    def check(self) -> None:
        ours, native = (array("f", path.read_bytes()) for path in self.results)
        bound = TOLERANCE * math.sqrt(sum(value * value for value in native) / len(native))
        # This also fails for a NaN, and for results that are all zero.
        if not all(abs(a - b) < bound for a, b in zip(ours, native, strict=True)):
            sys.exit(f"`{self.product.entry}` and llama.cpp's Vulkan shader give different results")


def native(work: Workspace) -> Iterator[Row]:
    output(sys.executable, ROOT / "corpus/fetch.py", CORPUS, SOURCE)
    ensure(CACHE / "shaderc", SHADERC, from_conda_forge)
    for product in work.chosen(PRODUCTS):
        ours, theirs = zip(*Race(work, product).turns(work.turns or TURNS), strict=True)
        yield paired(f"`{product.entry}` / llama.cpp's Vulkan shader", ours, theirs, 1.2)
