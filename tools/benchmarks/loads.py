"""Finds the loads in AMD's machine code that are narrower than the shader's own.

Machine code does not say which load of the shader an instruction came from. So a load counts as
narrow only if it is narrower than *every* load that the shader has from that kind of memory. The
count is therefore a lower bound: a `float4` that is split in four is missed if the shader also
loads a single `float`.
"""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

# How many loads there are of each width, in bytes.
Widths = Counter[int]

# AIR's address spaces.
DEVICE, CONSTANT, THREADGROUP = 1, 2, 3
# The widest load that the hardware has.
WIDEST = 16

SCALAR_BYTES = {"half": 2, "bfloat": 2, "float": 4, "double": 8, "ptr": 8}
LOAD = re.compile(r"= load (?:volatile )?(?:<(\d+) x )?(\w+)[^,]*, ptr addrspace\((\d)\) %")
COPY = re.compile(r"call void @llvm\.mem(?:cpy|move)\.\w+\.p(\d)\w*\.\w+\(.*, i\d+ (\S+), i1 ")
MATRIX_LOAD = re.compile(r"call .*@air\.simdgroup_matrix_8x8_load\.v64[a-z]+(\d+)\.p(\d)")

MACHINE_LOAD = re.compile(
    r"^\s*(?:(?:buffer|global)_load|(ds)_read(2)?(?:st64)?)_([a-z0-9]+)", re.M
)
MACHINE_BYTES = {"ubyte": 1, "sbyte": 1, "ushort": 2, "sshort": 2, "short": 2, "dword": 4}
MACHINE_BYTES |= {f"dwordx{count}": 4 * count for count in (2, 3, 4)}
MACHINE_BYTES |= {f"{kind}{bits}": bits // 8 for kind in "bui" for bits in (8, 16, 32, 64, 96, 128)}


def of_shader(text: str, space: int) -> Widths:
    """The loads from one address space, in the text that `extract --text` writes.

    A copy is one load of its length, and a SIMD-group matrix is one of its element.
    """
    found: list[tuple[str, int]] = []
    for lanes, scalar, source in LOAD.findall(text):
        size = SCALAR_BYTES.get(scalar) or -(-int(scalar[1:]) // 8)
        found.append((source, int(lanes or 1) * size))
    found += [(source, int(size) if size.isdigit() else 1) for source, size in COPY.findall(text)]
    found += [(source, int(bits) // 8) for bits, source in MATRIX_LOAD.findall(text)]
    return Counter(min(size, WIDEST) for source, size in found if int(source) == space)


def of_assembly(assembly: str, is_threadgroup: bool) -> Widths:
    """The loads that each lane makes. Those of the scalar unit serve a whole subgroup."""
    return Counter(
        MACHINE_BYTES[kind] * int(pair or 1)
        for is_local, pair, kind in MACHINE_LOAD.findall(assembly)
        if bool(is_local) == is_threadgroup
    )


def of_misaligned_arms(assembly: str) -> Widths:
    """The loads from buffers that aligned data never reaches.

    The test of a vector's alignment leaves a block with that one load. The next block with loads
    has its words, and one more for the bytes that stick out.
    """
    blocks = [of_assembly(block, False) for block in re.split(r"^BB\d+:", assembly, flags=re.M)]
    found: Widths = Counter()
    for aligned, other in pairwise(filter(None, blocks)):
        if aligned.total() == 1 and max(aligned) > 4 and other == {4: max(aligned) // 4 + 1}:
            found += other
    return found


@dataclass
class Loads:
    """Those from buffers, or those from threadgroup memory."""

    shader: Widths
    machine: Widths
    narrow: int
    # Those that only misaligned data takes, which do not count as narrow.
    misaligned: int

    @staticmethod
    def compare(text: str, assembly: str, space: int) -> "Loads":
        shader, machine = of_shader(text, space), of_assembly(assembly, space == THREADGROUP)
        misaligned = of_misaligned_arms(assembly) if space == DEVICE else Widths()
        unexcused = machine - misaligned
        if space == DEVICE and shader:
            # `constant` memory is in buffers too, and each load from it excuses one of its width.
            unexcused -= of_shader(text, CONSTANT)
        elif space == DEVICE:
            # PyTorch's kernels read all their data from there. The wider loads may be of
            # parameters, which the scalar unit makes, so only the narrowest are kept.
            shader = Counter(dict(sorted(of_shader(text, CONSTANT).items())[:1]))
        narrowest = min(shader, default=0)
        narrow = sum(count for width, count in unexcused.items() if width < narrowest)
        return Loads(shader, machine, narrow, misaligned.total())

    @property
    def lost_widest(self) -> bool:
        """Whether no load is as wide as the shader's widest. `narrow` can miss that."""
        return max(self.machine, default=WIDEST) < max(self.shader, default=0)

    def __str__(self) -> str:
        machine = " ".join(f"{count}×{width}" for width, count in sorted(self.machine.items()))
        return f"{machine or 'none'} for {'/'.join(map(str, sorted(self.shader))) or 'none'}"
