"""How good the code is that comes out."""

import statistics
from collections.abc import Iterator
from pathlib import Path

from measure import Row, paired, ratios, records, spread
from samples import CONDA, CORPUS, output
from workspace import Workspace

TWINS = {"impeller": "impeller-twins", "open3d": "open3d-twins"}
DRIVERS = "share/vulkan/icd.d"


def radv() -> dict[str, str]:
    """AMD's production compiler, which needs no device to build pipelines."""
    driver = next(Path("/usr", DRIVERS).glob("radeon_icd*.json"), None)
    if not driver:
        raise SystemExit("RADV is missing: install Mesa's Vulkan drivers (mesa-vulkan-drivers)")
    return {"VK_DRIVER_FILES": str(driver), "RADV_FORCE_FAMILY": "navi21", "RADV_DEBUG": "nocache"}


def twins(work: Workspace) -> Iterator[Row]:
    pairs: list[Path] = []
    for source, twin_source in TWINS.items():
        folder = work.scratch / "twins" / source
        for library in sorted((CORPUS / source).glob("*.metallib")):
            output(work.ours, library, "-o", f"{folder}/")
        for twin in sorted((CORPUS / twin_source).glob("*.spv")):
            names = (folder / twin.name, folder / f"{twin.stem}_main.spv")
            if ours := next(filter(Path.exists, names), None):
                # Debug information would only slow the twin's pipeline down.
                stripped = ours.with_suffix(".twin")
                strip = ["spirv-opt", "--skip-validation", "--strip-nonsemantic", "--strip-debug"]
                output(*strip, twin, "-o", stripped)
                pairs += [ours, stripped]
    found = records([work.probe, "twins", *pairs], **radv())

    def mean(measure: str, name: str, target: float) -> Row:
        each = ratios(*([it[side][name] for it in found] for side in ("ours", "twin")))
        detail = f"geometric mean; {spread(each)} over {len(each)} shaders"
        return Row(measure, statistics.geometric_mean(each), target, "×", detail)

    yield mean("RADV instructions / the twins", "Instructions", 1.05)
    spills = ("Spilled SGPRs", "Spilled VGPRs", "Scratch size")
    worse = [it["entry"] for it in found if any(it["ours"][s] > it["twin"][s] for s in spills)]
    yield Row("Shaders that spill more than their twin", len(worse), 0, "", ", ".join(worse))
    yield mean("RADV pipeline creation / the twins", "seconds", 1.2)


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
    driver = next((CONDA.parent / DRIVERS).glob("lvp_icd*.json"))
    lavapipe = {"VK_DRIVER_FILES": str(driver), "LD_LIBRARY_PATH": str(CONDA.parent / "lib")}
    for it in records([work.probe, "race"], **lavapipe):
        yield paired(f"Lavapipe, {it['name']} / WGSL by `naga`", it["ours"], it["theirs"], 1.1)
