"""Lays Python's values out as a shader declares them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import numpy as np

from . import _native, arrays
from .arrays import Json
from .buffer import Buffer
from .declared import SCALARS, Declared, Member
from .errors import ArgumentError, UnsupportedError
from .texture import Sampler, Texture

# Values may nest this deep. A list that holds itself would never end.
_MOST_DEPTH = 64


@contextmanager
def naming(path: str, declaration: str) -> Iterator[None]:
    """Adds an argument's name and declaration to an error about its value."""
    try:
        yield
    except ArgumentError as error:
        if error.argument is None:
            error.argument, error.args = (
                path,
                (f"`{path}` is declared as `{declaration}`: {error}",),
            )
        raise


def check_owner(engine: _native.Engine, owner: _native.Engine) -> None:
    if engine != owner:
        raise ArgumentError("what it is given belongs to another device")


def texture(
    engine: _native.Engine, value: object, shape: Json, texel: str, is_written: bool
) -> _native.Image:
    if not isinstance(value, Texture):
        raise ArgumentError(f"it needs a Texture, and not {arrays.describe(value)}")
    check_owner(engine, value._image.engine)
    value._check(shape, texel, is_written)
    return value._image


def sampler(engine: _native.Engine, value: object) -> _native.SamplerHandle:
    if not isinstance(value, Sampler):
        raise ArgumentError(f"it needs a Sampler, and not {arrays.describe(value)}")
    check_owner(engine, value._handle.engine)
    return value._handle


def contents(
    engine: _native.Engine,
    layout: Declared,
    value: object,
    path: str,
    is_written: bool,
    depth: int = 0,
) -> _native.Memory | _native.Packed | None:
    """What a buffer argument, or a pointer in one, is to lead to."""
    if value is None:
        return None
    if "tensor" in layout.about and not isinstance(value, Mapping):
        value = _tensor_record(layout.about["tensor"], value)
    if isinstance(value, Buffer):
        check_owner(engine, value._memory.engine)
        cure = "`device.buffer(data, dtype)` converts numbers, and `view` keeps their bytes"
        layout.check_array(value.dtype, value.shape, cure)
        offset, alignment = value._memory.offset, layout.about.get("alignment") or 1
        # A plan checks a slot's offset, but never sees an address.
        if depth and offset % alignment:
            raise ArgumentError(
                f"it must start at a multiple of {alignment} bytes, and not at {offset}"
            )
        _check_length(layout, value.nbytes, is_exact=False)
        return value._memory
    if is_written and not layout.has_links:
        raise ArgumentError(
            f"the shader writes it, so it needs a Buffer, and not {arrays.describe(value)}"
        )
    if is_written and "tensor" not in layout.about:
        raise UnsupportedError(
            f"the shader writes `{path}`, which holds pointers or textures. "
            "The package makes such a struct anew for each launch, so the write would be lost"
        )
    packer = _Packer(engine, depth)
    packer.whole(layout, value, path)
    return _native.Packed(bytes(packer.bytes), packer.links)


def _check_length(layout: Declared, length: int, is_exact: bool) -> None:
    needed = layout.least_bytes
    if layout.about["is_array"]:
        if is_exact and length % (layout.size or 1):
            raise ArgumentError(f"{length} bytes are no whole number of elements of {layout.size}")
    elif length < needed or (is_exact and length > needed > 0):
        raise ArgumentError(f"it has {needed} bytes, and is given {length}")


def _tensor_record(tensor: Json, value: object) -> Json:
    """Metal counts a tensor's axes from the innermost."""
    if not isinstance(value, Buffer):
        raise ArgumentError(f"it needs a Buffer, and not {arrays.describe(value)}")
    extents = list(reversed(value.shape))
    if tensor["element_bits"] == 4 and extents:
        extents[0] *= 2
    fixed = tensor["extents"]
    if len(extents) != tensor["rank"] or any(
        it not in (None, given) for it, given in zip(fixed, extents, strict=False)
    ):
        raise ArgumentError(f"it needs the shape {tuple(reversed(fixed))}, and not {value.shape}")
    if value.dtype != SCALARS[tensor["scalar"]]:
        raise ArgumentError(f"it needs {SCALARS[tensor['scalar']]}, and not {value.dtype}")
    strides = [math.prod(extents[:axis]) for axis in range(len(extents))]
    return {"data": value} | ({"extents": extents, "strides": strides} if extents else {})


def _is_list(value: object) -> bool:
    return isinstance(value, list | tuple | range)


class _Packer:
    """The bytes of one buffer, and the links to write into them."""

    def __init__(self, engine: _native.Engine, depth: int) -> None:
        if depth > _MOST_DEPTH:
            raise ArgumentError(f"its pointers nest more than {_MOST_DEPTH} deep")
        self.engine, self.depth, self.bytes = engine, depth, bytearray()
        self.links: list[
            tuple[int, _native.Memory | _native.Packed | _native.Image | _native.SamplerHandle]
        ] = []

    def whole(self, layout: Declared, value: object, path: str) -> None:
        """Takes one value, or for an array any number of them."""
        if isinstance(value, bytes | bytearray) and not layout.has_links:
            self.bytes += value
        elif arrays.is_array(value) or isinstance(value, np.void):
            array = arrays.to_array(value)
            layout.check_array(array.dtype, array.shape, "`astype` converts it")
            self.bytes += self.padded(layout, array) if array.shape == (3,) else array.tobytes()
        elif not layout.size:
            raise ArgumentError(f"it needs a Buffer or an array, and not {arrays.describe(value)}")
        elif layout.number is not None:
            self.bytes += self.padded(layout, arrays.numbers(value, layout.number))
        else:
            is_many = layout.about["is_array"] or layout.about.get("buffer_size", 0) > layout.size
            items = list(value) if is_many and _is_list(value) else [value]  # type: ignore[call-overload]
            self.bytes += bytes(layout.size * len(items))
            for position, item in enumerate(items):
                name = f"{path}[{position}]" if items[0] is not value else path
                self.one(layout, item, position * layout.size, name)
        _check_length(layout, len(self.bytes), is_exact=True)

    @staticmethod
    def padded(declared: Declared, array: arrays.Array) -> bytes:
        """The bytes of one scalar, vector or matrix, or of several."""
        shape, room = declared.shapes
        if shape and array.shape[-len(shape) :] != shape:
            if array.ndim != 1 or shape != room:
                raise ArgumentError(f"each has the shape {shape}, which {array.shape} does not fit")
        elif shape != room:
            array = np.concatenate([array, np.zeros_like(array[..., :1])], axis=-1)
        return array.tobytes()

    def one(self, declared: Declared, value: object, at: int, path: str) -> None:
        about = declared.about
        is_written = about.get("access") in ("write", "read_write")
        with naming(path, declared.name + " *" * (declared.kind == "pointer")):
            if declared.kind == "pointer":
                pointee, depth = declared.pointee, self.depth + 1
                if target := contents(self.engine, pointee, value, path, is_written, depth):
                    self.links.append((at, target))
            elif declared.kind == "texture":
                if value is not None:
                    kind = about["texture"]
                    image = texture(self.engine, value, kind["shape"], kind["texel"], is_written)
                    self.links.append((at, image))
            elif declared.kind == "sampler":
                self.links.append((at, sampler(self.engine, value)))
            elif declared.number is None and declared.members:
                self.struct(declared, value, at, path)
            else:
                self.plain(declared, value, at)

    def plain(self, declared: Declared, value: object, at: int) -> None:
        if declared.dtype is None or declared.dtype.kind == "V" and declared.number is None:
            raise ArgumentError("AIR does not say what it holds, so give its whole struct as bytes")
        dtype = declared.dtype.base
        if declared.number is None and isinstance(value, int) and value > 0:
            dtype = np.dtype(f"u{declared.size}")
        data = self.padded(declared, arrays.numbers(value, dtype))
        if len(data) != declared.dtype.itemsize:
            raise ArgumentError(f"it takes one value, and not {arrays.describe(value)}")
        self.bytes[at : at + len(data)] = data

    def struct(self, declared: Declared, value: object, at: int, path: str) -> None:
        members = {it.name: it for it in declared.members}
        if list(members) == ["__elems"] and not isinstance(value, Mapping):
            # This is a `metal::array`.
            return self.member(members["__elems"], value, at, path)
        if not isinstance(value, Mapping):
            wanted = ", ".join(members)
            raise ArgumentError(f"it needs a dict of {wanted}, and not {arrays.describe(value)}")
        for name in value:
            if name not in members:
                raise ArgumentError(f"it has no member {name!r}, but {', '.join(members)}")
        for member in declared.members:
            # The members of a union share their bytes.
            rivals = [it for it in value if it != member.name and _overlap(members[it], member)]
            if member.name in value and rivals:
                raise ArgumentError(f"`{member.name}` and `{rivals[0]}` share their bytes")
            if member.name in value:
                self.member(member, value[member.name], at, f"{path}.{member.name}")
            elif not rivals and member.end > member.offset:
                raise ArgumentError(f"its member `{member.name}` is not given")

    def member(self, member: Member, value: object, at: int, path: str) -> None:
        declared, at = member.declared, at + member.offset
        if member.length is None:
            return self.one(declared, value, at, path)
        with naming(path, f"{declared.name}{' *' * (declared.kind == 'pointer')}[{member.length}]"):
            is_many = _is_list(value) or isinstance(value, np.ndarray) and value.ndim > 0
            items = list(value) if is_many else None  # type: ignore[call-overload]
            if items is None or len(items) != member.length:
                raise ArgumentError(
                    f"it takes {member.length} values, and not {arrays.describe(value)}"
                )
            for position, item in enumerate(items):
                self.one(
                    declared, item, at + position * (declared.size or 0), f"{path}[{position}]"
                )


def _overlap(one: Member, other: Member) -> bool:
    return one.offset < other.end and other.offset < one.end
