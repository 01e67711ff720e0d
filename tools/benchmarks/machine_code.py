"""What RADV makes of real kernels for navi21, from the module that users get by default."""

import json
import statistics
from collections.abc import Iterator
from dataclasses import dataclass

import vulkan
from loads import DEVICE, THREADGROUP, Loads
from measure import Row
from real_kernels import KERNELS, Kernel
from samples import Function, extract, output
from workspace import Workspace


@dataclass
class Code:
    kernel: Kernel
    # The driver's statistics, by its names for them.
    figures: dict[str, int]
    buffers: Loads
    threadgroup: Loads

    @property
    def narrow(self) -> int:
        return self.buffers.narrow + self.threadgroup.narrow

    @property
    def spilled(self) -> int:
        return self.figures["Spilled VGPRs"] + self.figures["Spilled SGPRs"]

    def row(self) -> Row:
        figures, goal = self.figures, self.kernel.most_instructions
        detail = (
            f"{figures['Branches']} branches; {figures['VGPRs']} VGPRs; {self.spilled} spilled; "
            f"scratch {figures['Scratch size']}; {self.narrow} narrow; buffer loads {self.buffers}"
        )
        if self.threadgroup.machine:
            detail += f"; threadgroup loads {self.threadgroup}"
        return Row(f"`{self.kernel.entry}`", figures["Instructions"], goal, "", detail)


def compiled(work: Workspace, kernel: Kernel) -> Code:
    stats = [work.ours, "stats", *kernel.arguments(), "--target=desktop", "--code", "--json"]
    [executable] = json.loads(output(*vulkan.env(vulkan.radv()), *stats))["executables"]
    forms = {it["name"]: it["text"] for it in executable["representations"]}
    text = extract(work.ours, Function(kernel.path, kernel.entry), "--text").decode()
    assembly = forms["Assembly"]
    for suffix, form in [("ll", text), ("nir", forms["NIR Shader(s)"]), ("s", assembly)]:
        (work.scratch / f"{kernel.entry}.{suffix}").write_text(form)
    figures = {it["name"]: it["value"] for it in executable["statistics"]}
    buffers, threadgroup = (Loads.compare(text, assembly, it) for it in (DEVICE, THREADGROUP))
    return Code(kernel, figures, buffers, threadgroup)


def names(found: list[Code]) -> str:
    return ", ".join(f"`{it.kernel.entry}`" for it in found)


def kernels(work: Workspace) -> Iterator[Row]:
    found = []
    for kernel in work.chosen(KERNELS):
        found.append(compiled(work, kernel))
        yield found[-1].row()
    count = f"of {len(found)} kernels"
    mean = statistics.geometric_mean(it.figures["Instructions"] for it in found)
    yield Row("RADV instructions, geometric mean", round(mean), None, "", count)
    narrow = [it.narrow for it in found if it.narrow]
    misaligned = sum(it.buffers.misaligned for it in found)
    detail = f"in {len(narrow)} {count}; the arms for misaligned data have {misaligned} loads"
    yield Row("Loads narrower than the shader's own, for aligned data", sum(narrow), 0, "", detail)
    split = [it for it in found if it.buffers.lost_widest]
    yield Row("Kernels without their widest load from a buffer", len(split), 0, "", names(split))
    spilling = [it for it in found if it.spilled or it.figures["Scratch size"]]
    yield Row("Kernels that spill or use scratch", len(spilling), 0, "", names(spilling))
