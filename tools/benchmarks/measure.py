"""Timing of whole commands, and the rows that results are reported in."""

import statistics
import subprocess
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import samples
import vulkan

Command = Sequence[str | Path]
Record = dict[str, Any]


@dataclass
class Row:
    """One figure beside its target, if it has one. Less is better."""

    measure: str
    value: float
    target: float | None
    unit: str
    detail: str

    def line(self) -> str:
        target, met = "", ""
        if self.target is not None:
            target, met = self.spell(self.target), "yes" if self.value <= self.target else "**no**"
        return f"| {self.measure} | {self.spell(self.value)} | {target} | {met} | {self.detail} |"

    def spell(self, number: float) -> str:
        return (f"{number:.3g}" if number < 999 else f"{number:,.0f}") + self.unit


def seconds_of(command: Command, limit: float = 600) -> float | None:
    """What one run of a command takes, or None if it fails or passes the limit."""
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    child = subprocess.Popen(command, stdout=quiet, stderr=quiet)
    # Waiting with a timeout polls, which would add up to 50 ms.
    timer = threading.Timer(limit, child.kill)
    timer.start()
    status = child.wait()
    seconds = time.perf_counter() - start
    timer.cancel()
    return seconds if status == 0 else None


def side_by_side(commands: Sequence[Command], turns: int) -> list[list[float]]:
    """The seconds of each command in each turn. They alternate, so they share the noise."""
    seconds: list[list[float]] = [[] for _ in commands]
    for _ in range(turns):
        for times, command in zip(seconds, commands, strict=True):
            if not (taken := seconds_of(command)):
                raise SystemExit(f"failed: {' '.join(map(str, command))}")
            times.append(taken)
    return seconds


def peak_megabytes(command: Command) -> float:
    """A child of Python starts with Python's peak, so GNU time runs the command."""
    done = subprocess.run(["time", "-f", "%M", *command], capture_output=True, check=True)
    return int(done.stderr.split()[-1]) * 1024 / 1e6


def records(command: Command, **env: str) -> list[Record]:
    """The lines of JSON that a command prints."""
    return samples.records(samples.output(*vulkan.env(env), *command))


def ratios(above: Sequence[float], below: Sequence[float]) -> list[float]:
    return [a / b for a, b in zip(above, below, strict=True)]


def spread(values: Sequence[float]) -> str:
    return f"{min(values):.3g} to {max(values):.3g}"


def paired(
    measure: str, ours: Sequence[float], theirs: Sequence[float], target: float, unit: str = "ms"
) -> Row:
    """The median ratio of turns that were taken side by side."""
    each = ratios(ours, theirs)
    scale = {"ms": 1e3, "ns": 1e9}[unit]
    times = " and ".join(f"{statistics.median(side) * scale:.1f}" for side in (ours, theirs))
    detail = f"{times} {unit}; {spread(each)} over {len(each)} turns"
    return Row(measure, statistics.median(each), target, "×", detail)
