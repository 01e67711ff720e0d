"""What a launch costs from Python. The probe's `launch` is the other side."""

import sys
from collections.abc import Iterator
from pathlib import Path

from measure import Row, paired, records
from samples import ROOT, output
from vulkan import lavapipe
from workspace import Workspace

TURNS = 15


def python_path(work: Workspace) -> str:
    """For a process that imports the package which was built with the command."""
    package = output(sys.executable, ROOT / "tools/python-package", work.ours.parent)
    return f"{package.decode().strip()}:{ROOT / '.cache/python'}"


def launches(work: Workspace) -> Iterator[Row]:
    env = lavapipe() | {"PYTHONPATH": python_path(work), "METAL2VULKAN_CACHE": ""}
    script = Path(__file__).with_name("python_launches.py")
    commands: list[list[str | Path]] = [[sys.executable, script], [work.probe, "launch"]]
    turns = [[records(it, **env)[0] for it in commands] for _ in range(TURNS)]
    ours, rust = zip(*turns, strict=True)
    for end, key in [("has run", "finished"), ("is recorded", "recorded")]:
        yield paired(
            f"A launch from Python / from Rust, until it {end}",
            [it[key] for it in ours],
            [it[key] for it in rust],
            1.5,
            "ns",
        )
    yield paired(
        "200 new grid lengths / one length 200 times",
        [it["new_lengths"] for it in ours],
        [it["one_length"] for it in ours],
        1.5,
    )
