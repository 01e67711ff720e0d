"""Installs packages from PyPI and conda-forge into a folder, with no root and no conda program."""

import asyncio
import importlib
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = ROOT / ".cache"
# The wide lavapipe is compiled against this LLVM, and runs with the one of `tools/setup`.
LLVM = "22.*"


def from_pypi(folder: Path, packages: list[str]) -> None:
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "--target", str(folder), *packages], check=True)


def from_conda_forge(folder: Path, packages: list[str]) -> None:
    """Needs py-rattler, which `tools/setup` installs first."""
    sys.path.insert(0, str(CACHE / "python"))
    importlib.invalidate_caches()
    import rattler

    downloads = folder.with_name("downloads")

    async def install() -> None:
        records = await rattler.solve(
            ["conda-forge"],
            packages,
            gateway=rattler.Gateway(cache_dir=downloads / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, folder, cache_dir=downloads, show_progress=False)

    asyncio.run(install())
    shutil.rmtree(downloads)


def ensure(folder: Path, packages: list[str], install: Callable[[Path, list[str]], None]) -> None:
    """Install packages, unless a finished run has put these very ones there."""
    # Conda packages hold the path of their folder, so a moved one is installed again.
    stamp, wanted = folder / "installed.txt", "\n".join([str(folder.resolve()), *packages])
    if not stamp.exists() or stamp.read_text() != wanted:
        print(f"installing {', '.join(packages)}", file=sys.stderr)
        shutil.rmtree(folder, ignore_errors=True)
        install(folder, packages)
        stamp.write_text(wanted)
