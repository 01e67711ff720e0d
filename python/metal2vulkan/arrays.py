"""Data on the host: NumPy arrays, DLPack tensors and Python's numbers."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from typing import Any, Protocol, TypeAlias, runtime_checkable

import ml_dtypes
import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native
from .errors import ArgumentError

Array: TypeAlias = NDArray[Any]
DType: TypeAlias = np.dtype[Any]
Json: TypeAlias = dict[str, Any]
Capsule: TypeAlias = Any

bfloat16: DType = np.dtype(ml_dtypes.bfloat16)


@runtime_checkable
class Tensor(Protocol):
    """Whatever speaks DLPack, such as a tensor of PyTorch, JAX or MLX."""

    def __dlpack__(self) -> Capsule: ...

    def __dlpack_device__(self) -> tuple[int, int]: ...


class _AsUnsigned:
    """Shows NumPy a tensor of `bfloat16` as one of `uint16`."""

    def __init__(self, tensor: Tensor) -> None:
        self.tensor, self.is_bfloat = tensor, False

    def __dlpack__(self, **options: object) -> Capsule:
        capsule = self.tensor.__dlpack__(**options)
        self.is_bfloat = _native.relabel(capsule, False)
        return capsule

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.tensor.__dlpack_device__()


def from_dlpack(tensor: Tensor) -> Array:
    """A tensor in the host's memory, as an array."""
    shown = _AsUnsigned(tensor)
    try:
        array = np.from_dlpack(shown)  # type: ignore[arg-type,unused-ignore]
    except (BufferError, RuntimeError) as error:
        raise ArgumentError(
            f"this {type(tensor).__name__} cannot be read; it must lie on the CPU: {error}"
        ) from error
    return array.view(bfloat16) if shown.is_bfloat else array


def to_dlpack(array: Array, max_version: tuple[int, int] | None) -> Capsule:
    """A capsule with a copy of an array."""
    is_bfloat = array.dtype == bfloat16
    plain = array.view(np.uint16) if is_bfloat else array
    capsule = plain.__dlpack__(max_version=max_version, copy=True)
    if is_bfloat:
        _native.relabel(capsule, True)
    return capsule


def plain_dtype(dtype: DTypeLike) -> DType:
    """A type that can lie in a buffer, in the device's byte order."""
    try:
        found = bfloat16 if isinstance(dtype, str) and dtype == "bfloat16" else np.dtype(dtype)
    except TypeError as error:
        raise ArgumentError(str(error)) from error
    if found.hasobject or found.kind in "USmMT" or found.itemsize == 0:
        raise ArgumentError(f"a buffer holds numbers or structs of them, and not {found}")
    return found if found.isnative else found.newbyteorder("=")


def is_array(value: object) -> bool:
    """Whether a value has a type of its own for its elements."""
    return isinstance(value, np.ndarray) or isinstance(value, Tensor)


def to_array(value: object, dtype: DTypeLike | None = None) -> Array:
    """Data as an array. With a `dtype` it is converted as `numbers` does."""
    if isinstance(value, np.ma.MaskedArray):
        raise ArgumentError("a buffer cannot keep an array's mask; give `array.filled(value)`")
    if isinstance(value, bytes | bytearray):
        wanted = plain_dtype(dtype or np.uint8)
        if len(value) % wanted.itemsize:
            raise ArgumentError(f"{len(value)} bytes are no whole number of {wanted}")
        return np.frombuffer(bytes(value), wanted)
    if isinstance(value, Tensor) and not isinstance(value, np.ndarray):
        value = from_dlpack(value)
    if dtype is not None:
        return numbers(value, plain_dtype(dtype))
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ArgumentError(str(error)) from error
    return array.astype(plain_dtype(array.dtype), copy=False)


def _kind(dtype: DType) -> str:
    return "f" if dtype == bfloat16 else dtype.kind


def numbers(value: object, dtype: DType) -> Array:
    """Converts numbers, unless that loses more than a float's last digits."""
    if isinstance(value, np.ndarray | np.generic) and value.dtype == dtype:
        return np.asarray(value)
    kind = _kind(dtype)
    # Python's integers may need more than 64 bits, or both signs.
    given = np.asarray(value, None if isinstance(value, np.ndarray | np.generic) else object)
    if given.dtype == object:
        kinds = {_kind_of_item(it) for it in given.flat}
    else:
        kinds = {_kind(given.dtype)}
    takes = {"b": "biu", "i": "biu", "u": "biu", "f": "iuf", "c": "iufc"}.get(kind, "")
    if not kinds <= set(takes):
        raise ArgumentError(f"{describe(value)} cannot be {dtype}")
    if kind in "biu":
        least, most = (0, 1) if kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        for end in (int(given.min()), int(given.max())) if given.size else ():
            if not least <= end <= most:
                raise ArgumentError(f"{end} is outside {dtype}'s range of {least} to {most}")
        return given.astype(dtype)
    try:
        exact = given.astype(complex if kind == "c" else float) if given.dtype == object else given
    except OverflowError as error:
        raise ArgumentError(f"{describe(value)} is too large for {dtype}") from error
    with np.errstate(over="ignore", invalid="ignore"):
        rounded = exact.astype(dtype)
        lost = np.isfinite(exact) & ~np.isfinite(rounded)
    if lost.any():
        raise ArgumentError(f"{exact[lost].flat[0]} is too large for {dtype}")
    return rounded


def _kind_of_item(item: object) -> str:
    if isinstance(item, np.generic):
        return _kind(item.dtype)
    kinds = [(bool, "b"), (int, "i"), (float, "f"), (complex, "c")]
    return next((kind for python, kind in kinds if isinstance(item, python)), "O")


def describe(value: object) -> str:
    """A few words on a value, for a message."""
    if hasattr(value, "dtype") and hasattr(value, "shape") and not isinstance(value, np.generic):
        return f"this {type(value).__name__} of {value.dtype} with the shape {tuple(value.shape)}"
    text = repr(value) if not isinstance(value, int) or value.bit_length() < 128 else "..."
    return f"the {type(value).__name__} {text if len(text) < 60 else text[:56] + ' ...'}"


def count(value: object, what: str, most: int = 2**32 - 1) -> int:
    """An integer from 0 up to `most`."""
    if isinstance(value, bool) or not isinstance(value, int | np.integer):
        raise ArgumentError(f"{what} must be an integer, and not {describe(value)}")
    if not 0 <= operator.index(value) <= most:
        raise ArgumentError(f"{what} must lie from 0 to {most}, and is {describe(value)}")
    return operator.index(value)


def counts(value: object, what: str, most: int = 2**32 - 1) -> tuple[int, ...]:
    """One such integer, or several."""
    many = value if isinstance(value, Sequence) and not isinstance(value, str | bytes) else [value]
    return tuple(count(it, what, most) for it in many)


def byte_count(shape: tuple[int, ...], dtype: DType) -> int:
    return math.prod(shape) * dtype.itemsize
