"""Where the tests' shaders lie, and how an error is expected."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import metal2vulkan

TESTS = Path(__file__).resolve().parent
ROOT = TESTS.parent.parent
SHADERS = TESTS / "shaders.ll"


def corpus(path):
    found = ROOT / ".cache/corpus" / path
    assert found.exists(), f"{found} is missing; `tools/setup` fetches it"
    return found


def refused(*parts, kind=metal2vulkan.ArgumentError):
    """Expects an error whose message has these parts, in order."""
    return pytest.raises(kind, match=".*".join(map(re.escape, parts)))


def run_python(code, *args):
    """What a new interpreter prints. It must end normally."""
    start = "import sys, numpy as np, metal2vulkan\n"
    done = subprocess.run(
        [sys.executable, "-c", start + code, *map(str, args)],
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()
