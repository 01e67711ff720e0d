"""The device that holds buffers and runs shaders."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from numpy.typing import DTypeLike

from . import _native, arrays
from .arrays import Json
from .buffer import Buffer
from .context import Cache, Context, cache_folder
from .errors import ArgumentError, DeviceError, Error
from .library import Library, Source
from .texture import Kind, Sampler, Texture


class Device:
    """A Vulkan device: the most capable one, or that with this index or part of a name.

    `Device("reference")` needs no driver. It runs shaders on the reference engine, slowly.

    Translations and the driver's pipelines are kept on disk. `cache` names another folder for that,
    or with `False` turns it off. Any number of threads may use a device.
    """

    def __init__(self, name: str | int | None = None, *, cache: Cache = True) -> None:
        folder = cache_folder(cache)
        if "LP_NATIVE_VECTOR_WIDTH" in os.environ:
            # Mesa's own cache would give lavapipe code that was made for another width.
            os.environ["MESA_SHADER_CACHE_DISABLE"] = "true"
        try:
            self._engine = (
                _native.Engine.reference(folder)
                if name == "reference"
                else _native.Engine.vulkan(None if name is None else str(name), folder)
            )
        except Error as error:
            raise DeviceError(f"{error}; `Device('reference')` needs no driver") from None
        self._context = Context(folder, self._engine)

    @staticmethod
    def names() -> list[str]:
        """The name of each Vulkan device, by index."""
        try:
            return _native.Engine.names()
        except Error as error:
            raise DeviceError(str(error)) from None

    @property
    def name(self) -> str:
        return self._engine.name

    @property
    def target(self) -> Json:
        """What translations for it may use, such as its `subgroup_size`."""
        target: Json = json.loads(self._engine.target())
        return target

    @property
    def cache(self) -> Path | None:
        """The folder of its disk cache."""
        return self._context.cache

    @property
    def translations(self) -> int:
        """How many kernels and pipelines have been translated for it."""
        return self._context.translations

    @property
    def cache_hits(self) -> int:
        """How many came from the disk cache instead."""
        return self._context.cache_hits

    def library(self, source: Source) -> Library:
        """Opens a `Library` whose functions run on this device."""
        library = Library(source, cache=False)
        library._context = self._context
        return library

    def buffer(self, data: object, dtype: DTypeLike | None = None) -> Buffer:
        """A buffer with a copy of a NumPy array, a DLPack tensor, bytes or a list.

        It has their shape and type. With a `dtype` numbers are converted, and an error is raised if
        that loses more than a float's last digits.
        """
        return Buffer._holding(self._engine, arrays.to_array(data, dtype))

    def zeros(self, shape: int | Sequence[int], dtype: DTypeLike = "float32") -> Buffer:
        """A buffer of zeros."""
        sides = arrays.counts(shape, "each side of a shape", most=2**63 - 1)
        return Buffer._zeros(self._engine, sides, arrays.plain_dtype(dtype))

    def texture(
        self,
        data: object,
        format: str | None = None,
        *,
        kind: Kind = "2d",
        writable: bool | None = None,
        is_target: bool = False,
    ) -> Texture:
        """A texture with a copy of an array: any layers or depth, rows, columns and channels.

        The `format` is Metal's name in lower case, and must store the array's type. By default it
        follows from the array, and bytes are `unorm`. Kernels may write it if it is `writable`, as
        the plain formats are by default. Draws may write it if it `is_target`.
        """
        return Texture._holding(
            self._engine, arrays.to_array(data), format, kind, (writable, is_target)
        )

    def sampler(
        self,
        filter: Literal["nearest", "linear"] = "nearest",
        address: Literal[
            "clamp_to_edge", "clamp_to_border", "repeat", "mirrored_repeat"
        ] = "clamp_to_edge",
        *,
        border: Literal["transparent_black", "opaque_black", "opaque_white"] = "transparent_black",
        compare: str | None = None,
        pixel_coordinates: bool = False,
    ) -> Sampler:
        """A sampler. `compare` is a test such as `less`, for a shader that compares depths."""
        if not all(isinstance(it, str) for it in (filter, address, border, compare or "")):
            raise ArgumentError("a sampler's filter, address, border and test are names")
        state = {
            "mag_filter": filter,
            "min_filter": filter,
            "address": [address] * 3,
            "border": border,
            "compare": compare,
            "pixel_coordinates": bool(pixel_coordinates),
        }
        return Sampler(self._engine, state)

    def wait(self) -> None:
        """Waits for all launches so far. Reading a buffer or a texture does so too."""
        self._engine.wait()

    def __repr__(self) -> str:
        return f"<Device {self.name}>"
