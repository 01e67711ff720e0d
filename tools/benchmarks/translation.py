"""How fast translation is, and how much memory it takes."""

import os
import re
import shutil
import statistics
import subprocess
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import growth
from measure import (
    Command,
    Record,
    Row,
    paired,
    peak_megabytes,
    ratios,
    records,
    seconds_of,
    side_by_side,
    spread,
)
from samples import CORPUS, ROOT
from workspace import Workspace, llvm

PEER = ROOT / ".cache/peer/bin/metal2vulkan"
PEER_SECONDS = 20
LARGEST = 60
# A call of a transcendental function on `float`, without `fast_` in its name.
PRECISE_CALL = re.compile(
    rb"air\.(a?(sin|cos|tan)h?|atan2|sincos|(exp|log)(2|10)?|powr?)\.(v\d)?f32"
)


def unchecked(work: Workspace, *arguments: str | Path) -> Command:
    return [work.ours, "--no-validate", *arguments, "-o", work.scratch / "out.spv"]


def peer(work: Workspace) -> Iterator[Row]:
    if not PEER.exists():
        install = ["cargo", "install", "metal2vulkan@0.1.0", "--root", str(PEER.parents[1])]
        subprocess.run(install, check=True, cwd=work.scratch)
    ours, theirs = [], []
    sample = work.census("translate", "--sample", "25")
    for function in (it for it in sample if it["status"] == "pass"):
        files: Command = [work.text(function), work.scratch / "out.spv"]
        if first := seconds_of([PEER, *files], PEER_SECONDS):
            # A slow run is not repeated: its noise is small beside it.
            again = first < 0.2
            programs = [work.ours, PEER] if again else [work.ours]
            seconds = side_by_side([[program, *files] for program in programs], 3)
            ours.append(min(seconds[0]))
            theirs.append(min(seconds[1]) if again else first)
    each = ratios(ours, theirs)
    low, median, high = statistics.quantiles(each)
    times = " and ".join(f"{statistics.median(side) * 1e3:.1f}" for side in (ours, theirs))
    detail = f"{times} ms; quartiles {low:.2f} and {high:.2f}; {len(each)} functions"
    yield Row("Whole command / the peer, median", median, 1 / 4, "×", detail)
    detail = f"{sum(ours):.1f} and {sum(theirs):.1f} s"
    yield Row("Whole command / the peer, total", sum(ours) / sum(theirs), 0.1, "×", detail)


def texts(work: Workspace) -> Iterator[Row]:
    def is_torch(function: Record) -> bool:
        return Path(function["library"]).parent.name == "torch-2.14"

    def is_precise(function: Record) -> bool:
        return bool(PRECISE_CALL.search(work.bitcode(function).read_bytes()))

    groups = {"": None, " of torch-2.14": is_torch, " with precise maths": is_precise}
    for which, belongs in groups.items():
        ours, theirs = [0.0] * 3, [0.0] * 3
        for text in map(work.text, islice(filter(belongs, work.translated), LARGEST)):
            output = work.scratch / "out.bc"
            assemble: Command = [llvm("llvm-as"), "--disable-verify", text, "-o", output]
            seconds = side_by_side([unchecked(work, text), assemble], len(ours))
            for totals, times in zip((ours, theirs), seconds, strict=True):
                totals[:] = map(sum, zip(totals, times, strict=True))
        yield paired(f"The {LARGEST} largest texts{which} / `llvm-as`", ours, theirs, 1)


def in_process(work: Workspace) -> Iterator[Row]:
    sample = work.census("translate", "--sample", "100")
    folder = work.scratch / "together"
    folder.mkdir()
    files = [
        shutil.copy(work.bitcode(function), folder / f"{number}.air")
        for number, function in enumerate(it for it in sample if it["status"] == "pass")
    ]
    ours, theirs, medians = [], [], []
    for _ in range(5):
        seconds = [it["seconds"] for it in records([work.probe, "translate", *files])]
        ours.append(sum(seconds))
        medians.append(statistics.median(seconds) * 1e3)
        theirs += side_by_side([[llvm("llvm-dis"), *files]], 1)[0]
    yield paired("In process / one `llvm-dis` for all modules", ours, theirs, 1)
    detail = f"{spread(medians)} over 5 turns; {len(files)} functions"
    yield Row("In process, median", statistics.median(medians), 1, " ms", detail)


def library(work: Workspace) -> Iterator[Row]:
    largest = str(max(CORPUS.glob("*/*.metallib"), key=lambda it: it.stat().st_size))
    inside = [it for it in work.translated if it["library"] == largest]
    median = inside[len(inside) // 2]
    commands = [
        [work.ours, *source, "-o", work.scratch / "out.spv"]
        for source in ([largest, "--entry", median["entry"]], [str(work.bitcode(median))])
    ]
    whole, alone = side_by_side(commands, 21)
    yield paired("One function of the largest library / as `.air`", whole, alone, 2)


def threads(work: Workspace) -> Iterator[Row]:
    source = max((CORPUS / "gpt4all").glob("*.metallib"), key=lambda it: it.stat().st_size)
    translate: Command = [work.ours, source, "-o", f"{work.scratch}/all/"]
    two, one = side_by_side([["env", f"RAYON_NUM_THREADS={n}", *translate] for n in (2, 1)], 7)
    yield paired("A whole library on two threads / on one", two, one, 1 / 1.8)


def grown(work: Workspace, size: int) -> dict[str, list[Path]]:
    """Each shape as files of size 1, of `size` and of ten times that."""
    files: dict[str, list[Path]] = {}
    for each in (1, size, 10 * size):
        for shape, text in growth.inputs(each).items():
            files.setdefault(shape, []).append(work.scratch / f"{shape}.{each}.ll")
            files[shape][-1].write_text(text)
    return files


def growth_of(empty: float, small: float, large: float) -> float:
    """The empty command's cost is taken off, so that it does not flatter the ratio."""
    return (large - empty) / (small - empty)


def worst_shape(what: str, growths: dict[str, float], target: float, more: str = "") -> Row:
    worst = max(growths, key=lambda shape: growths[shape])
    median = statistics.median(growths.values())
    detail = f"`{worst}`; the median of {len(growths)} shapes is {median:.1f}{more}"
    return Row(f"Ten times the input: {what}, worst shape", growths[worst], target, "×", detail)


def scaling(work: Workspace) -> Iterator[Row]:
    times, memories = {}, {}
    for shape, files in grown(work, 2_000).items():
        commands = [unchecked(work, file) for file in files]
        times[shape] = growth_of(*map(min, side_by_side(commands, 5)))
        memories[shape] = growth_of(*map(peak_megabytes, commands))
    yield worst_shape("time", times, 13)
    yield worst_shape("memory", memories, 13)


def validation(work: Workspace) -> Iterator[Row]:
    """These inputs are smaller than those of `scaling`, on which spirv-val would take minutes."""
    files, times, shares = grown(work, 200), {}, []
    for shape in ("early_exits", "nested_ifs", "nested_loops"):
        commands: list[Command] = [
            [work.ours, file, "-o", work.scratch / "out.spv"] for file in files[shape]
        ]
        commands.append(unchecked(work, files[shape][-1]))
        empty, small, large, without = map(min, side_by_side(commands, 3))
        times[shape] = growth_of(empty, small, large)
        shares.append(100 * (1 - without / large))
    yield worst_shape("validating", times, 20, f"; spirv-val takes {spread(shares)}% of the time")


def many_kernels(work: Workspace) -> Iterator[Row]:
    commands: list[Command] = []
    for count in (4_000, 1_000):
        file = work.scratch / f"kernels.{count}.ll"
        file.write_text(growth.kernels(count))
        commands.append([work.ours, file, "-o", f"{work.scratch}/kernels.{count}/"])
    many, few = side_by_side(commands, 5)
    yield paired("One module with 4,000 kernels / with 1,000", many, few, 4.5)


def linking(work: Workspace) -> Iterator[Row]:
    kernel, commands = ROOT / "tests/cases/linking/table.ll", []
    for count in (200, 20):
        file = work.scratch / f"{count}.ll"
        file.write_text(growth.visible_functions(count))
        commands.append(unchecked(work, kernel, "--link", file))
    many, few = side_by_side(commands, 11)
    yield paired("A kernel with 200 linked functions / with 20", many, few, 13)


def memory(work: Workspace) -> Iterator[Row]:
    slowest = sorted(work.translated, key=lambda it: -it["milliseconds"])[:20]
    peaks = {
        it["entry"]: peak_megabytes([work.ours, work.bitcode(it), "-o", os.devnull])
        for it in work.translated[:20] + slowest
    }
    detail = f"validating; {spread(list(peaks.values()))}"
    yield Row("Peak memory, 20 largest and 20 slowest", max(peaks.values()), 200, " MB", detail)


PARTS = (
    peer,
    texts,
    in_process,
    library,
    threads,
    scaling,
    validation,
    many_kernels,
    linking,
    memory,
)
