"""What the measuring scripts share: the corpus, samples of its functions, and the programs."""

import argparse
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

ROOT = Path(__file__).resolve().parent.parent
CORPUS = ROOT / ".cache/corpus"
CONDA = ROOT / ".cache/conda/bin"

T = TypeVar("T")
U = TypeVar("U")


@dataclass(frozen=True)
class Function:
    library: Path
    name: str

    def __str__(self) -> str:
        return f"{self.library.parent.name}/{self.library.name} {self.name}"


def run(*command: str | Path, feed: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(command, input=feed, capture_output=True, check=False)


def output(*command: str | Path, feed: bytes = b"") -> bytes:
    """What a command that must succeed prints."""
    result = run(*command, feed=feed)
    if result.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))}: {result.stderr.decode(errors='replace')}")
    return result.stdout


def parser(description: str | None) -> argparse.ArgumentParser:
    formatter = argparse.RawDescriptionHelpFormatter
    arguments = argparse.ArgumentParser(description=description, formatter_class=formatter)
    arguments.add_argument("--program", type=Path, help="default: build one, without its C++")
    arguments.add_argument("--jobs", type=int, default=os.cpu_count(), help="default: one a core")
    return arguments


def program(given: Path | None, *features: str) -> Path:
    """The `metal2vulkan` to measure."""
    if given:
        return given
    build = ["cargo", "build", "--release", "--message-format=json-render-diagnostics"]
    build += ["--no-default-features", "--features", ",".join(["cli", *features])]
    lines = subprocess.run(build, cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout.splitlines()
    return Path(next(filter(None, (json.loads(line).get("executable") for line in lines))))


def sources(tested_only: bool = False) -> list[Path]:
    """Install what is missing, and give the folder of each source that has shaders."""
    if not (CONDA / "spirv-val").exists():
        subprocess.run([sys.executable, ROOT / "tools/setup"], check=True)
    manifest = json.loads((ROOT / "corpus/sources.json").read_text())
    wanted = [it for it in manifest if not tested_only or it["core"] or it.get("tested")]
    names = [source["name"] for source in wanted if source["functions"]]
    subprocess.run([sys.executable, ROOT / "corpus/fetch.py", CORPUS, *names], check=True)
    return [CORPUS / name for name in sorted(names)]


def llvm_dis(version: int) -> Path:
    name = f"llvm-dis-{version}"
    found = shutil.which(name, path=f"{CONDA}{os.pathsep}{os.environ['PATH']}")
    if not found:
        sys.exit(f"{name} is missing; Debian has it in the package llvm-{version}")
    return Path(found)


def records(printed: bytes) -> list[dict[str, Any]]:
    """The lines of `census --json`."""
    return [json.loads(line) for line in printed.splitlines()]


def functions(m2v: Path, source: Path, *stages: str) -> list[Function]:
    """A source's functions, in the order that the census samples them in."""
    found = []
    for library in sorted(source.glob("*.metallib")):
        flags = [f"--stage={stage}" for stage in stages]
        names = output(m2v, "list", library, "--names", *flags).decode().splitlines()
        found += [Function(library, name) for name in names]
    return found


def evenly_spaced(items: Sequence[T], count: int) -> list[T]:
    count = min(count, len(items))
    return [items[index * len(items) // count] for index in range(count)]


def extract(m2v: Path, function: Function, *flags: str) -> bytes:
    return output(m2v, "extract", function.library, f"--entry={function.name}", "-o", "-", *flags)


def in_parallel(work: Callable[[T], U], items: Iterable[T], jobs: int) -> list[U]:
    with ThreadPoolExecutor(jobs) as pool:
        return list(pool.map(work, items))
