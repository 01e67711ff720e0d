#!/usr/bin/env python3
"""Download the packages that sources.json pins and unpack their Metal libraries.

    fetch.py OUT_DIR [SOURCE ...] [--manifest FILE] [--core | --tested]

Each source lands in OUT_DIR/<name>/. Packages are only unpacked, never installed or run. For a
source package, pip checks the checksum and then has the build backend read the metadata.
"""

import argparse
import functools
import hashlib
import io
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path
from typing import Any


def download(package: dict[str, str], cache: Path) -> Path:
    """Return the package's archive, fetched with its registry's own client."""
    archive = cache / package["archive"]
    if not archive.exists():
        cache.mkdir(parents=True, exist_ok=True)
        pip = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "-d", str(cache)]
        pip.append("--disable-pip-version-check")
        pinned = f"{package['name']}=={package['version']}"
        if package["registry"] == "pypi" and "platform" in package:
            wheel = ["--platform", package["platform"], "--python-version", package["python"]]
            subprocess.run([*pip, "--only-binary=:all:", *wheel, pinned], check=True)
        elif package["registry"] == "pypi":
            # pip takes a checksum only from a file.
            with tempfile.NamedTemporaryFile("w") as wanted:
                print(f"{pinned} --hash=sha256:{package['sha256']}", file=wanted, flush=True)
                source = [f"--no-binary={package['name']}", "-r", wanted.name]
                subprocess.run([*pip, *source], check=True)
        else:
            spec = f"{package['name']}@{package['version']}"
            subprocess.run(
                ["cargo", "info", "-q", spec],
                check=True,
                cwd=tempfile.gettempdir(),
                stdout=subprocess.DEVNULL,
            )
            home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
            shutil.copy(next(home.glob(f"registry/cache/*/{package['archive']}")), archive)
    if hashlib.sha256(archive.read_bytes()).hexdigest() != package["sha256"]:
        sys.exit(f"{archive}: checksum differs from the manifest; delete it and retry")
    return archive


@functools.lru_cache(maxsize=1)
def member(archive: Path, path: str) -> bytes:
    """Read a file from an archive; `outer!inner` reaches into a nested one."""
    data = archive.read_bytes()
    for name in path.split("!"):
        if data.startswith(b"PK"):
            data = zipfile.ZipFile(io.BytesIO(data)).read(name)
        else:
            file = tarfile.open(fileobj=io.BytesIO(data)).extractfile(name)
            if file is None:
                sys.exit(f"{archive}: {name} is not a regular file")
            data = file.read()
    return data


def carve(data: bytes, file: dict[str, Any]) -> bytes:
    """Cut one file out of a member, where it may be spelled as a C byte array."""
    start, size = file.get("offset", 0), file.get("size", len(data))
    if file.get("c_array"):
        text = re.sub(rb"//[^\n]*", b"", data[start : data.index(b"}", start)])
        return bytes(int(n, 0) for n in re.findall(rb"0x[0-9a-fA-F]+|\d+", text))[:size]
    return data[start : start + size]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("out", type=Path)
    parser.add_argument("sources", nargs="*", help="default: all")
    parser.add_argument("--manifest", type=Path, default=Path(__file__).with_name("sources.json"))
    parser.add_argument("--core", action="store_true", help="only the small downloads")
    parser.add_argument("--tested", action="store_true", help="only what the tests use")
    args = parser.parse_args()
    sources = json.loads(args.manifest.read_text())
    if unknown := set(args.sources) - {source["name"] for source in sources}:
        sys.exit(f"no such source: {', '.join(sorted(unknown))}")
    for source in sources:
        if args.sources and source["name"] not in args.sources:
            continue
        if not source["core"] and (args.core or args.tested and not source.get("tested")):
            continue
        folder = args.out / source["name"]
        missing = [file for file in source["files"] if not (folder / file["name"]).exists()]
        if not missing:
            continue
        print(f"fetching {source['name']}", file=sys.stderr)
        archive = download(source["package"], args.out / ".archives")
        folder.mkdir(exist_ok=True)
        for file in missing:
            partial = folder / ".partial"
            partial.write_bytes(carve(member(archive, file["member"]), file))
            partial.replace(folder / file["name"])


if __name__ == "__main__":
    main()
