"""What a device shares with its libraries."""

from __future__ import annotations

import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from . import _native

Cache: TypeAlias = bool | str | os.PathLike[str]


def cache_folder(cache: Cache) -> Path | None:
    """The folder that `cache` names, or for `True` the usual one."""
    if not isinstance(cache, bool):
        return Path(cache).expanduser().absolute()
    if not cache:
        return None
    if (chosen := os.environ.get("METAL2VULKAN_CACHE")) is not None:
        return cache_folder(chosen or False)
    usual = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
    base = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or usual
    base = os.path.expanduser(base)
    # A user may have no home.
    return Path(base, "metal2vulkan") if os.path.isabs(base) else None


@dataclass
class Context:
    cache: Path | None
    engine: _native.Engine | None = None
    translations: int = 0
    cache_hits: int = 0

    def count_translation(self, is_from_cache: bool) -> None:
        self.cache_hits += is_from_cache
        self.translations += not is_from_cache
