"""How large the corpus's modules are, and how long lavapipe takes to start them."""

import statistics
from collections.abc import Callable, Iterator

import vulkan
from measure import Record, Row
from workspace import Workspace

# A module may be this many times its bitcode, and in any case this many bytes.
GROWTH, SMALL = 8, 64_000
MOST_SECONDS = 5
# A kernel's whole check may take this long: the search for inputs, both engines and every launch.
TIMEOUT = 120


def worst(found: list[Record], figure: Callable[[Record], float], unit: str) -> str:
    """The five functions with the greatest figures."""
    chosen = sorted(found, key=figure, reverse=True)[:5]
    return ", ".join(f"`{it['source']}` `{it['entry']}` {figure(it):.3g}{unit}" for it in chosen)


def translated(work: Workspace, target: str) -> list[Record]:
    found = work.kept_census(target, "translate", f"--target={target}", *work.selection())
    return [it for it in found if it["status"] == "pass"]


def sizes(work: Workspace) -> Iterator[Row]:
    def share(it: Record) -> float:
        return float(it["spirv_bytes"] / max(GROWTH * it["bytes"], SMALL))

    found = translated(work, "desktop")
    over, largest = sum(share(it) > 1 for it in found), max(it["spirv_bytes"] for it in found)
    detail = f"of {len(found):,}; the largest has {largest:,} bytes"
    yield Row(f"Modules over both {GROWTH}× their bitcode and 64 KB", over, 0, "", detail)
    measure = "A module / the greater of those, worst"
    yield Row(measure, max(map(share, found)), 1, "×", worst(found, share, "×"))


def portable(work: Workspace) -> Iterator[Row]:
    def key(it: Record) -> tuple[str, str, str]:
        return it["library"], it["entry"], it["stage"]

    def growth(it: Record) -> float:
        return float(it["spirv_instructions"] / desktop[key(it)])

    desktop = {key(it): it["spirv_instructions"] for it in translated(work, "desktop")}
    found = [it for it in translated(work, "portable") if key(it) in desktop]
    each, measure = list(map(growth, found)), "SPIR-V instructions, `portable` / `desktop`"
    detail = f"{sum(it > 3 for it in each):,} of {len(each):,} functions are over 3×"
    yield Row(f"{measure}, median", statistics.median(each), 3, "×", detail)
    yield Row(f"{measure}, worst", max(each), 3, "×", worst(found, growth, "×"))


def first_launches(work: Workspace, name: str, target: str, **driver: str) -> Iterator[Row]:
    def seconds(it: Record) -> float:
        return float(it["first_launch_milliseconds"] / 1e3)

    options = ["--stage=kernel", f"--target={target}", f"--timeout={TIMEOUT}", "--no-validate"]
    found = work.kept_census(
        f"launch-{target}", "execute", *options, *work.selection(100), **driver
    )
    timed = [it for it in found if "first_launch_milliseconds" in it]
    if not timed:
        raise SystemExit(f"no kernel ran on {name}")
    late = [f"`{it['entry']}`" for it in found if it["status"] == "timeout"]
    each = list(map(seconds, timed))
    measure = f"First launch on {name}"
    yield Row(f"{measure}, slowest", max(each), MOST_SECONDS, " s", worst(timed, seconds, " s"))
    detail = f"{len(timed)} of {len(found)} kernels were timed, with a median of "
    detail += (
        f"{statistics.median(each):.2g} s; no result in {TIMEOUT} s: {', '.join(late) or 'none'}"
    )
    over = sum(it > MOST_SECONDS for it in each) + len(late)
    yield Row(f"{measure}, kernels over {MOST_SECONDS} s", over, 0, "", detail)


def first_launch(work: Workspace) -> Iterator[Row]:
    return first_launches(work, "lavapipe", "device", **vulkan.lavapipe())


def first_launch_wide(work: Workspace) -> Iterator[Row]:
    return first_launches(work, "lavapipe with 32 lanes", "desktop", **vulkan.wide_lavapipe())
