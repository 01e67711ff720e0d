"""Textures and samplers."""

from __future__ import annotations

import json
import re
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from . import _native, arrays
from .arrays import Array, DType, Json
from .errors import ArgumentError

Kind: TypeAlias = Literal["1d", "1d_array", "2d", "2d_array", "3d", "cube", "cube_array", "buffer"]

# What each axis of an array stands for, apart from the channels.
_AXES = {
    "1d": "x",
    "1d_array": "lx",
    "2d": "yx",
    "2d_array": "lyx",
    "3d": "zyx",
    "cube": "lyx",
    "cube_array": "lyx",
    "buffer": "x",
}
_PLAIN_FORMAT = re.compile(
    r"(r|rg|rgb|rgba|bgra|a|depth|stencil)(8|16|32)(unorm|snorm|uint|sint|float|)(_srgb)?"
)


class Texel(NamedTuple):
    """One texel of a format, as an array holds it. A packed format is one word."""

    dtype: DType
    channels: int
    # The kind of number that a shader gets.
    numeric: str

    @classmethod
    def of(cls, format: str) -> Texel:
        if not isinstance(format, str):
            raise ArgumentError(f"a format is a name, and not {arrays.describe(format)}")
        size, plain = _native.texel_bytes(format), _PLAIN_FORMAT.fullmatch(format)
        numeric = "uint" if format == "stencil8" else format[-4:]
        numeric = numeric if numeric in ("uint", "sint") else "float"
        if not plain:
            return cls(np.dtype(f"u{size}"), 1, numeric)
        each = int(plain[2]) // 8
        kind = {"float": "f", "snorm": "i", "sint": "i"}.get(plain[3], "u")
        return cls(np.dtype(f"{kind}{each}"), size // each, numeric)


def format_for(dtype: DType, channels: int, uint8: str) -> str:
    """The format that holds such numbers as they are. `uint8` says how a shader reads bytes."""
    encoding = {"f": "float", "i": "sint", "u": "uint"}.get(dtype.kind)
    if encoding is None or dtype.itemsize > 4 or not 1 <= channels <= 4:
        raise ArgumentError(f"no format has {channels} channels of {dtype}")
    return f"{'rgba'[:channels]}{8 * dtype.itemsize}{uint8 if dtype == np.uint8 else encoding}"


class Texture:
    """A texture in a device's memory, from `Device.texture`. It has one level."""

    def __init__(
        self,
        engine: _native.Engine,
        shape: tuple[int, ...],
        format: str,
        kind: str,
        uses: tuple[bool | None, bool],
    ) -> None:
        self._texel, self._format, self._kind = Texel.of(format), format, kind
        axes, channels = _axes(kind), self._texel.channels
        if shape[len(axes) :] != (channels,) and (channels, len(shape)) != (1, len(axes)):
            raise ArgumentError(
                f"a {kind} texture of {format} has {len(axes)} axes and then {channels} channels, "
                f"and not the shape {shape}"
            )
        writable, is_target = uses
        if writable is None:
            # Vulkan does not promise that shaders can write the others.
            writable = bool(re.fullmatch(r"(r|rg|rgba)(8|16|32)[a-z]+", format))
        self._shape, self._is_writable = shape, writable
        sides = dict(zip(axes, shape, strict=False))
        outline = {
            "format": format,
            "dimension": kind.removesuffix("_array"),
            "arrayed": kind.endswith("_array"),
            "size": [sides.get(axis, 1) for axis in "xyz"],
            "layers": sides.get("l", 1),
            "writable": writable,
            "is_target": is_target,
        }
        self._image = _native.Image(engine, json.dumps(outline))

    @classmethod
    def _holding(
        cls,
        engine: _native.Engine,
        array: Array,
        format: str | None,
        kind: str,
        uses: tuple[bool | None, bool],
    ) -> Texture:
        channels = array.shape[-1] if array.ndim > len(_axes(kind)) else 1
        if format is None and channels == 3:
            raise ArgumentError("no texture has 3 channels; add a fourth")
        format = format or format_for(array.dtype, channels, uint8="unorm")
        texture = cls(engine, array.shape, format, kind, uses)
        texture.write(array)
        return texture

    @property
    def shape(self) -> tuple[int, ...]:
        """That of its arrays: any layers or depth, rows from the top, columns and channels."""
        return self._shape

    @property
    def dtype(self) -> DType:
        return self._texel.dtype

    @property
    def format(self) -> str:
        """Its pixel format, by Metal's name in lower case."""
        return self._format

    @property
    def kind(self) -> str:
        return self._kind

    def numpy(self) -> Array:
        """A copy of its texels as they are stored, once all launches so far have finished."""
        return np.frombuffer(self._image.read(), self.dtype).reshape(self._shape)

    def write(self, data: object) -> None:
        """Replaces its texels with an array or a DLPack tensor of the same type and shape."""
        array = arrays.to_array(data)
        if (array.dtype, array.shape) != (self.dtype, self._shape):
            raise ArgumentError(f"{arrays.describe(self)} cannot take {arrays.describe(array)}")
        self._image.write(array.tobytes())

    def _check(self, shape: Json, texel: str, is_written: bool) -> None:
        """Refuses a declaration that this does not fit."""
        kind = shape["dimension"] + "_array" * shape["arrayed"]
        if shape["multisampled"]:
            raise ArgumentError("the package has no textures with several samples")
        if (kind, texel) != (self._kind, self._texel.numeric):
            raise ArgumentError(f"it needs a {kind} texture that gives {texel}, and not {self!r}")
        if shape["depth"] and not self._format.startswith("depth"):
            raise ArgumentError(f"it needs a format for depth, and not {self._format}")
        if is_written and not self._is_writable:
            raise ArgumentError(f"it is written, and {self!r} is not `writable`")

    def __repr__(self) -> str:
        return f"<Texture {self._kind} {self._format} {self._shape}>"


def _axes(kind: str) -> str:
    if not isinstance(kind, str) or kind not in _AXES:
        raise ArgumentError(f"a texture's kind is one of {', '.join(_AXES)}, and not {kind!r}")
    return _AXES[kind]


class Sampler:
    """How a texture is sampled, from `Device.sampler`."""

    def __init__(self, engine: _native.Engine, state: Json) -> None:
        self._state, self._handle = state, _native.SamplerHandle(engine, json.dumps(state))

    def __repr__(self) -> str:
        return f"<Sampler {self._state['mag_filter']} {self._state['address'][0]}>"
