"""The drivers that are measured on, each as the variables that make a command use it."""

import functools
import json
import sys

from samples import ROOT, output

Variables = dict[str, str]


@functools.cache
def installed(*tools: str) -> Variables:
    """What `.cache/env` sets, and after it the `env` of each of these installers in tools/."""
    scripts = [ROOT / ".cache/env"]
    for tool in tools:
        output(sys.executable, ROOT / "tools" / tool)
        scripts.append(ROOT / ".cache" / tool / "env")
    show = "import json, os; print(json.dumps(dict(os.environ)))"
    shell = 'python=$1 show=$2; shift 2; for it; do . "$it"; done; exec "$python" -c "$show"'
    found = json.loads(output("sh", "-c", shell, "sh", sys.executable, show, *scripts))
    names = ["LD_LIBRARY_PATH", "VK_DRIVER_FILES", "LP_NATIVE_VECTOR_WIDTH"]
    variables = {name: found[name] for name in names if name in found}
    # A pipeline from the disk would hide the time that it takes to build.
    return variables | {"MESA_SHADER_CACHE_DISABLE": "true"}


def radv(family: str = "navi21") -> Variables:
    """AMD's compiler in Mesa, which needs no device to build pipelines."""
    return installed("radv") | {"RADV_FORCE_FAMILY": family, "RADV_DEBUG": "nocache"}


def lavapipe() -> Variables:
    return installed()


def wide_lavapipe() -> Variables:
    """With subgroups of 32 lanes, on which the default module runs."""
    return installed("wide-lavapipe")


def env(variables: Variables) -> list[str]:
    """The start of a command that runs with these variables."""
    return ["env", *(f"{name}={value}" for name, value in variables.items())]
