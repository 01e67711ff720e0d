"""Launches a small kernel as the probe's `launch` does, and prints the times for from_python.py."""

import json
import sys
import time
from collections.abc import Iterable
from pathlib import Path

import metal2vulkan

LAUNCHES, RECORDED, THREADS = 2000, 100, 64
LENGTHS = 200


def main() -> None:
    device = metal2vulkan.Device()
    saxpy = device.library(Path(__file__).parents[2] / "examples/saxpy.ll").kernel()
    x, y = device.buffer([1.0] * 1024, "f4"), device.zeros(1024)

    def seconds(grids: Iterable[int]) -> float:
        start = time.perf_counter()
        for grid in grids:
            saxpy({"a": 2.0, "x": x, "y": y}, grid=grid, threadgroup=THREADS)
        device.wait()
        return time.perf_counter() - start

    def recording() -> float:
        start = time.perf_counter()
        for _ in range(RECORDED):
            saxpy({"a": 0.0, "x": x, "y": y}, grid=THREADS, threadgroup=THREADS)
        each = (time.perf_counter() - start) / RECORDED
        device.wait()
        return each

    # These build the pipelines for whole threadgroups and for an edge.
    seconds([THREADS] * LAUNCHES + [THREADS + 1])
    found = {
        "finished": seconds([THREADS] * LAUNCHES) / LAUNCHES,
        "recorded": min(recording() for _ in range(20)),
        "one_length": seconds([500] * LENGTHS),
        "new_lengths": seconds(range(400, 400 + LENGTHS)),
    }
    if y.numpy()[0] != 2 * (2 * LAUNCHES + 1 + 2 * LENGTHS):
        sys.exit("the sum is wrong")
    print(json.dumps(found))


if __name__ == "__main__":
    main()
