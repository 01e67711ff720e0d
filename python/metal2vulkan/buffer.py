"""Arrays that stay on a device."""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Sequence

import numpy as np
from numpy.typing import DTypeLike

from . import _native, arrays
from .arrays import Array, Capsule, DType
from .errors import ArgumentError, LimitError

_codes: dict[DType, int] = {}
_new_codes = itertools.count(1)
# DLPack's name for the host's memory.
_CPU = (1, 0)


def code_of(dtype: DType) -> int:
    """A number that stands for a type, which a launch can check at little cost."""
    return _codes.get(dtype) or _codes.setdefault(dtype, next(_new_codes))


class Buffer:
    """An array in a device's memory, from `Device.buffer` or `Device.zeros`.

    Its elements lie in row order, without gaps. An index or a slice along the first axis gives a
    view of the same memory, and so do `reshape` and `view`. The memory lives as long as any view,
    or any launch that uses it.
    """

    __slots__ = ("_dtype", "_memory", "_shape")

    def __init__(
        self, memory: _native.Memory, shape: tuple[int, ...], dtype: DType, start: int = 0
    ) -> None:
        self._shape, self._dtype = shape + dtype.shape, dtype.base
        self._memory = memory.part(start, arrays.byte_count(shape, dtype), code_of(dtype.base))

    @classmethod
    def _zeros(cls, engine: _native.Engine, shape: tuple[int, ...], dtype: DType) -> Buffer:
        length = arrays.byte_count(shape, dtype)
        if length >= 2**63:
            raise LimitError(f"no device has room for {length} bytes")
        return cls(_native.Memory(engine, length), shape, dtype)

    @classmethod
    def _holding(cls, engine: _native.Engine, array: Array) -> Buffer:
        buffer = cls._zeros(engine, array.shape, array.dtype)
        buffer._memory.write(array.tobytes())
        return buffer

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def dtype(self) -> DType:
        return self._dtype

    @property
    def size(self) -> int:
        """The number of its elements."""
        return math.prod(self._shape)

    @property
    def nbytes(self) -> int:
        return self.size * self._dtype.itemsize

    def numpy(self) -> Array:
        """A copy of its contents, once all launches so far have finished."""
        return np.frombuffer(self._memory.read(), self._dtype).reshape(self._shape)

    def write(self, data: object) -> None:
        """Replaces its contents, after all launches so far and before any later one.

        `data` is a buffer, an array or a DLPack tensor of the same type and shape, or Python's
        numbers. One number fills it.
        """
        source: Buffer | Array
        if isinstance(data, Buffer):
            source = data
        else:
            source = arrays.to_array(data, None if arrays.is_array(data) else self._dtype)
            source = np.broadcast_to(source, self._shape) if source.shape == () else source
        if (source.dtype, source.shape) != (self._dtype, self._shape):
            raise ArgumentError(f"{arrays.describe(self)} cannot take {arrays.describe(source)}")
        if isinstance(source, Buffer):
            self._memory.copy_from(source._memory)
        else:
            self._memory.write(source.tobytes())

    def reshape(self, *shape: int | Sequence[int]) -> Buffer:
        """A view with another shape. One side may be -1, for what is left."""
        sides = shape[0] if len(shape) == 1 else shape
        try:
            found = np.broadcast_to(False, self._shape).reshape(sides).shape  # type: ignore[arg-type]
        except (TypeError, ValueError) as error:
            raise ArgumentError(str(error)) from error
        return Buffer(self._memory, found, self._dtype)

    def view(self, dtype: DTypeLike) -> Buffer:
        """A view that reads the same bytes as another type. The last axis changes to suit."""
        wanted = arrays.plain_dtype(dtype)
        if wanted.itemsize == self._dtype.itemsize:
            return Buffer(self._memory, self._shape, wanted)
        row = arrays.byte_count(self._shape[-1:], self._dtype)
        if row % wanted.itemsize:
            raise ArgumentError(f"a row of {row} bytes is no whole number of {wanted}")
        return Buffer(self._memory, (*self._shape[:-1], row // wanted.itemsize), wanted)

    def __getitem__(self, key: int | slice | tuple[int | slice, ...]) -> Buffer:
        if isinstance(key, tuple):
            *leading, last = key or [slice(None)]
            if any(isinstance(it, slice) for it in leading):
                raise ArgumentError("a view has no gaps, so only its last index may be a slice")
            return self[tuple(leading)][last] if leading else self[last]
        rows, inner = range(len(self)), self._shape[1:]
        stride = arrays.byte_count(inner, self._dtype)
        if isinstance(key, slice):
            chosen = rows[key]
            if chosen.step != 1:
                raise ArgumentError("a view has no gaps, so a slice cannot have a step")
            return Buffer(self._memory, (len(chosen), *inner), self._dtype, chosen.start * stride)
        if isinstance(key, bool) or not isinstance(key, int | np.integer):
            raise ArgumentError(f"an index is an integer or a slice, not {arrays.describe(key)}")
        if not -len(rows) <= key < len(rows):
            raise IndexError(f"the index {key} is outside an axis of {len(rows)}")
        return Buffer(self._memory, inner, self._dtype, rows[operator.index(key)] * stride)

    def __setitem__(self, key: int | slice | tuple[int | slice, ...], data: object) -> None:
        self[key].write(data)

    def __len__(self) -> int:
        if not self._shape:
            raise ArgumentError("this buffer is one value, and has no axis")
        return self._shape[0]

    def __bool__(self) -> bool:
        return bool(self.numpy())

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ArgumentError("a buffer lies on its device, so an array of it is a copy")
        return np.asarray(self.numpy(), dtype)

    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Capsule:
        """Gives another library a copy in the host's memory."""
        if copy is False or dl_device not in (None, _CPU) or stream is not None:
            raise BufferError("a buffer can only be given as a copy on the CPU")
        return arrays.to_dlpack(self.numpy(), max_version)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _CPU

    def __repr__(self) -> str:
        return f"<Buffer {self._dtype} {self._shape}>"
