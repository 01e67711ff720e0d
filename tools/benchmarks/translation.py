"""How fast translation is, and how much memory it takes."""

import os
import shutil
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path

import growth
from measure import (
    Command,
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
    yield Row("Whole command / the peer, median", median, 1 / 3, "×", detail)
    detail = f"{sum(ours):.1f} and {sum(theirs):.1f} s"
    yield Row("Whole command / the peer, total", sum(ours) / sum(theirs), 0.1, "×", detail)


def texts(work: Workspace) -> Iterator[Row]:
    ours, theirs = [0.0] * 3, [0.0] * 3
    for text in map(work.text, work.translated[:20]):
        output = work.scratch / "out.bc"
        assemble: list[str | Path] = [llvm("llvm-as"), "--disable-verify", text, "-o", output]
        seconds = side_by_side([unchecked(work, text), assemble], len(ours))
        for totals, times in zip((ours, theirs), seconds, strict=True):
            totals[:] = map(sum, zip(totals, times, strict=True))
    yield paired("The 20 largest texts / `llvm-as`", ours, theirs, 1)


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


def scaling(work: Workspace) -> Iterator[Row]:
    """The empty command's cost is taken off, so that it does not flatter the ratios."""
    sizes = [growth.inputs(size) for size in (1, 2_000, 20_000)]
    times, memories = {}, {}
    for shape in sizes[0]:
        files = [work.scratch / f"{number}.ll" for number in range(len(sizes))]
        for file, inputs in zip(files, sizes, strict=True):
            file.write_text(inputs[shape])
        commands = [unchecked(work, file) for file in files]
        empty, small, large = map(min, side_by_side(commands, 5))
        times[shape] = (large - empty) / (small - empty)
        empty, small, large = map(peak_megabytes, commands)
        memories[shape] = (large - empty) / (small - empty)
    for what, growths in (("time", times), ("memory", memories)):
        worst = max(growths, key=lambda shape: growths[shape])
        median = statistics.median(growths.values())
        detail = f"`{worst}`; the median of {len(growths)} shapes is {median:.1f}"
        yield Row(f"Ten times the input: {what}, worst shape", growths[worst], 13, "×", detail)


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


PARTS = (peer, texts, in_process, library, threads, scaling, linking, memory)
