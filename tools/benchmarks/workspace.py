"""The programs that are measured, and corpus functions as files of their own."""

import shutil
import sys
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Protocol, TypeVar

import vulkan
from measure import Command, Record, records
from samples import CONDA, CORPUS, output, run
from samples import records as parse


def llvm(program: str) -> str:
    """LLVM 19's program if there is one, since the peer reads its text best, and else ours."""
    return shutil.which(f"{program}-19") or str(CONDA / program)


class HasEntry(Protocol):
    @property
    def entry(self) -> str: ...


T = TypeVar("T", bound=HasEntry)


@dataclass
class Workspace:
    ours: Path
    probe: Path
    sources: list[Path]
    scratch: Path
    older: Path | None = None
    # The options of `tools/bench` that make a run smaller.
    entry: str | None = None
    sample: int | None = None
    turns: int | None = None
    jobs: int | None = None
    kept: dict[str, list[Record]] = field(default_factory=dict)

    def chosen(self, kernels: list[T]) -> list[T]:
        """Those that `--entry` matches."""
        found = [it for it in kernels if fnmatchcase(it.entry, self.entry or "*")]
        return found or sys.exit(f"no kernel of this part matches `{self.entry}`")

    def selection(self, usual_sample: int | None = None) -> list[str]:
        """The same options, as the census takes them."""
        given = {"entry": self.entry, "sample": self.sample or usual_sample, "jobs": self.jobs}
        return [f"--{name}={value}" for name, value in given.items() if value]

    def kept_census(self, name: str, check: str, *options: str, **env: str) -> list[Record]:
        """A census that runs once and leaves `name`.jsonl. Its functions may fail."""
        if name not in self.kept:
            path = self.scratch / f"{name}.jsonl"
            path.unlink(missing_ok=True)
            census: Command = [self.ours, "census", *self.sources, "--check", check, "--json", path]
            done = run(*vulkan.env(env), *census, *options)
            if done.returncode not in (0, 1) or not path.exists():
                sys.exit(f"the census failed: {done.stderr.decode(errors='replace')}")
            self.kept[name] = parse(path.read_bytes())
        return self.kept[name]

    def census(self, check: str, *options: str, **env: str) -> list[Record]:
        return records(
            [self.ours, "census", *self.sources, "--check", check, "--json", "-", *options], **env
        )

    @cached_property
    def translated(self) -> list[Record]:
        """Every function that translates, the largest first."""
        passed = (it for it in self.census("translate") if it["status"] == "pass")
        return sorted(passed, key=lambda it: -it["bytes"])

    def bitcode(self, function: Record) -> Path:
        library = Path(function["library"])
        folder: Path = self.scratch / library.relative_to(CORPUS) / function["entry"][:200]
        if not folder.exists():
            output(self.ours, "extract", library, "--entry", function["entry"], "-o", folder)
        return next(folder.glob("*.air"))

    def text(self, function: Record) -> Path:
        bitcode = self.bitcode(function)
        text = bitcode.with_suffix(".ll")
        output(llvm("llvm-dis"), bitcode, "-o", text)
        return text
