"""How good the code is that comes out, and what the runtime costs."""

import statistics
from collections.abc import Iterator
from pathlib import Path

from measure import Record, Row, paired, ratios, records, spread
from samples import CORPUS, output
from vulkan import lavapipe, radv
from workspace import Workspace

TWINS = {"impeller": "impeller-twins", "open3d": "open3d-twins"}


def beside_twins(work: Workspace, name: str, *command: str | Path) -> list[Record]:
    """What RADV makes of each shader that a command translates, and of its twin."""
    pairs: list[Path] = []
    for source, twin_source in TWINS.items():
        folder = work.scratch / "twins" / name.strip("`") / source
        for library in sorted((CORPUS / source).glob("*.metallib")):
            output(*command, library, "-o", f"{folder}/")
        for twin in sorted((CORPUS / twin_source).glob("*.spv")):
            names = (folder / twin.name, folder / f"{twin.stem}_main.spv")
            if ours := next(filter(Path.exists, names), None):
                # Debug information would only slow the twin's pipeline down.
                stripped = ours.with_suffix(".twin")
                strip = ["spirv-opt", "--skip-validation", "--strip-nonsemantic", "--strip-debug"]
                output(*strip, twin, "-o", stripped)
                pairs += [ours, stripped]
    return records([work.probe, "twins", *pairs], **radv())


def mean(found: list[Record], measure: str, statistic: str, target: float) -> Row:
    each = ratios(*([it[side][statistic] for it in found] for side in ("ours", "twin")))
    detail = f"geometric mean; {spread(each)} over {len(each)} shaders"
    return Row(measure, statistics.geometric_mean(each), target, "×", detail)


def twins(work: Workspace) -> Iterator[Row]:
    commands: dict[str, list[str | Path]] = {
        f"`{model}`": [work.ours, "--binding", model] for model in ("descriptors", "table")
    }
    if work.older:
        commands["the older command"] = [work.older]
    spills = ("Spilled SGPRs", "Spilled VGPRs", "Scratch size")
    for name, command in commands.items():
        found = beside_twins(work, name, *command)
        yield mean(found, f"RADV instructions / the twins, {name}", "Instructions", 1.0)
        worse = [it["entry"] for it in found if any(it["ours"][s] > it["twin"][s] for s in spills)]
        yield Row(f"Shaders that spill more, {name}", len(worse), 0, "", ", ".join(worse))
        yield mean(found, f"RADV pipeline creation / the twins, {name}", "seconds", 1.2)


def pipelines(work: Workspace) -> Iterator[Row]:
    found = work.census("driver", "--sample", "100", "--no-validate", **radv())
    tried = [it for it in found if it["status"] in ("pass", "timeout")]
    slowest = max(tried, key=lambda it: it["milliseconds"])
    built = sum(it["status"] == "pass" for it in found)
    seconds = sorted(it["milliseconds"] / 1e3 for it in tried)
    detail = (
        f"in `{slowest['source']}`; {built} built; the tenth slowest takes {seconds[-10]:.1f} s"
    )
    yield Row("Slowest RADV pipeline", slowest["milliseconds"] / 1e3, 10, " s", detail)


def race(work: Workspace) -> Iterator[Row]:
    for it in records([work.probe, "race"], **lavapipe()):
        yield paired(f"Lavapipe, {it['name']} / WGSL by `naga`", it["ours"], it["theirs"], 1.1)


def recording(work: Workspace) -> Iterator[Row]:
    # Otherwise glibc gives the driver's memory back after each turn, and page faults hide the rest.
    heap = {"MALLOC_TRIM_THRESHOLD_": str(1 << 30), "MALLOC_TOP_PAD_": str(1 << 26)}
    for it in records([work.probe, "record"], **lavapipe(), **heap):
        measure = f"Recording a dispatch / plain `ash`, {it['name']}"
        yield paired(measure, it["ours"], it["theirs"], 2, "ns")
