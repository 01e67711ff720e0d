"""The programs that are measured, and corpus functions as files of their own."""

import shutil
import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from measure import CACHE, CONDA, Record, records

CORPUS = CACHE / "corpus"


def llvm(program: str) -> str:
    """LLVM 19's program if there is one, since the peer reads its text best, and else ours."""
    return shutil.which(f"{program}-19") or str(CONDA / "bin" / program)


@dataclass
class Workspace:
    ours: Path
    probe: Path
    scratch: Path

    def census(self, check: str, *options: str, **env: str) -> list[Record]:
        sources = [it for it in sorted(CORPUS.iterdir()) if any(it.glob("*.metallib"))]
        return records(
            [self.ours, "census", *sources, "--check", check, "--json", "-", *options], **env
        )

    @cached_property
    def translated(self) -> list[Record]:
        """Every function that translates, the largest first."""
        passed = (it for it in self.census("translate") if it["status"] == "pass")
        return sorted(passed, key=lambda it: -it["bytes"])

    def bitcode(self, function: Record) -> Path:
        library = Path(function["library"])
        folder = self.scratch / library.relative_to(CORPUS) / function["entry"][:200]
        if not folder.exists():
            extract = ["extract", str(library), "--entry", function["entry"], "-o", str(folder)]
            subprocess.run([self.ours, *extract], check=True, capture_output=True)
        return next(folder.glob("*.air"))

    def text(self, function: Record) -> Path:
        bitcode = self.bitcode(function)
        text = bitcode.with_suffix(".ll")
        subprocess.run([llvm("llvm-dis"), bitcode, "-o", text], check=True, capture_output=True)
        return text
