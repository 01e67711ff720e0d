"""What a launch costs from Python. Run as a script, this is the side that is measured."""

import json
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from measure import Row, paired, records
from samples import ROOT, output
from vulkan import lavapipe
from workspace import Workspace

# As in the probe's `launch`.
LAUNCHES, THREADS = 2000, 64
LENGTHS = 200
TURNS = 15


def python_path(work: Workspace) -> str:
    """For a process that imports the package which was built with the command."""
    package = output(sys.executable, ROOT / "tools/python-package", work.ours.parent)
    return f"{package.decode().strip()}:{ROOT / '.cache/python'}"


def launches(work: Workspace) -> Iterator[Row]:
    env = lavapipe() | {"PYTHONPATH": python_path(work), "METAL2VULKAN_CACHE": ""}
    commands: list[list[str | Path]] = [[sys.executable, __file__], [work.probe, "launch"]]
    turns = [[records(it, **env)[0] for it in commands] for _ in range(TURNS)]
    ours, rust = zip(*turns, strict=True)
    yield paired(
        "A launch from Python / from Rust, until it has run",
        [it["finished"] for it in ours],
        [it["finished"] for it in rust],
        1.5,
        "ns",
    )
    yield paired(
        f"{LENGTHS} new grid lengths / one length {LENGTHS} times",
        [it["new_lengths"] for it in ours],
        [it["one_length"] for it in ours],
        1.5,
    )


def main() -> None:
    import metal2vulkan

    device = metal2vulkan.Device()
    saxpy = device.library(ROOT / "examples/saxpy.ll").kernel()
    x, y = device.buffer([1.0] * 1024, "f4"), device.zeros(1024)

    def seconds(grids: Iterable[int]) -> float:
        start = time.perf_counter()
        for grid in grids:
            saxpy({"a": 2.0, "x": x, "y": y}, grid=grid, threadgroup=THREADS)
        device.wait()
        return time.perf_counter() - start

    # These build the pipelines for whole threadgroups and for an edge.
    seconds([THREADS] * LAUNCHES + [THREADS + 1])
    found = {
        "finished": seconds([THREADS] * LAUNCHES) / LAUNCHES,
        "one_length": seconds([500] * LENGTHS),
        "new_lengths": seconds(range(400, 400 + LENGTHS)),
    }
    if y.numpy()[0] != 2 * (2 * LAUNCHES + 1 + 2 * LENGTHS):
        sys.exit("the sum is wrong")
    print(json.dumps(found))


if __name__ == "__main__":
    main()
