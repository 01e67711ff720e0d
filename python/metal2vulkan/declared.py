"""Metal's types, as reflection gives them, and the NumPy types that lie the same in memory."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arrays import DType, Json, bfloat16
from .errors import ArgumentError

SCALARS: dict[str, DType] = {
    "bool": np.dtype("?"),
    "char": np.dtype("i1"),
    "uchar": np.dtype("u1"),
    "short": np.dtype("i2"),
    "ushort": np.dtype("u2"),
    "int": np.dtype("i4"),
    "uint": np.dtype("u4"),
    "long": np.dtype("i8"),
    "ulong": np.dtype("u8"),
    "half": np.dtype("f2"),
    "bfloat": bfloat16,
    "float": np.dtype("f4"),
}


@dataclass(frozen=True)
class Member:
    name: str
    offset: int
    declared: Declared
    # None unless it is an array.
    length: int | None

    @property
    def end(self) -> int:
        return self.offset + (self.declared.size or 0) * (self.length or 1)


class Declared:
    """The type of one value. `structs` are the lists of members that its tree refers to."""

    def __init__(self, about: Json, structs: list[list[Json]] | None = None) -> None:
        self.about, self._structs = about, about.get("structs", structs or [])
        self.name: str = about["type_name"] or "void"
        self.kind: str = about["kind"]
        self.size: int | None = about["size"]
        if self.size is None and self.members:
            self.size = max(it.end for it in self.members)

    @cached_property
    def members(self) -> list[Member]:
        at = self.about.get("members_at")
        listed = self.about.get("members", []) if at is None else self._structs[at]
        return [
            Member(it["name"], it["offset"], Declared(it, self._structs), it.get("array_length"))
            for it in listed
        ]

    @cached_property
    def pointee(self) -> Declared:
        return Declared(self.about["pointee"], self._structs)

    @cached_property
    def has_links(self) -> bool:
        """Whether it holds an address or an id, which no plain bytes may stand for."""
        is_link = self.kind in ("pointer", "texture", "sampler") or "ray_record" in self.about
        return is_link or any(it.declared.has_links for it in self.members)

    @cached_property
    def is_unknown(self) -> bool:
        """AIR gives only its size and an expression, such as `decltype(a + b)`. It is no enum."""
        return self.kind == "other" and bool(self.size and re.search(r"\w\(", self.name))

    @cached_property
    def least_bytes(self) -> int:
        """What a buffer must hold for it. Nothing says how long an array must be."""
        return 0 if self.about["is_array"] else self.about.get("buffer_size") or self.size or 0

    @cached_property
    def number(self) -> DType | None:
        """The type of its numbers, if it is a scalar, a vector or a matrix."""
        if "numbers" in self.about:
            return SCALARS[self.about["numbers"]["scalar"]]
        # Libraries declare these two as structs.
        parts = [it.declared.number for it in self.members if it.length is None]
        if "complex" in self.name.lower() and self.size == 8 and parts == [SCALARS["float"]] * 2:
            return np.dtype(np.complex64)
        if "bfloat" in self.name.lower() and self.size == 2 and parts == [SCALARS["ushort"]]:
            return bfloat16
        return None

    @cached_property
    def shapes(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """The shape of its numbers, and the same with the fourth lane that three may leave."""
        numbers = self.about.get("numbers", {"lanes": 1, "columns": 1})
        lanes, columns = numbers["lanes"], (numbers["columns"],) * (numbers["columns"] > 1)
        if lanes == 1:
            return (), ()
        return (*columns, lanes), (*columns, 4 if lanes == 3 and not numbers["packed"] else lanes)

    @cached_property
    def dtype(self) -> DType | None:
        """The NumPy type with the same layout, if there is one."""
        if self.number is not None:
            return np.dtype((self.number, self.shapes[1]))
        if self.has_links or not self.size:
            return None
        if not self.members:
            is_enum = self.size in (1, 2, 4, 8) and not self.is_unknown
            return np.dtype(f"{'i' if is_enum else 'V'}{self.size}")
        fields = {it.name: it for it in self.members if it.declared.size and it.end <= self.size}
        return np.dtype(
            {
                "names": list(fields),
                "formats": [
                    np.dtype((it.declared.dtype, (it.length,) if it.length else ()))  # type: ignore[arg-type,call-overload,unused-ignore]
                    for it in fields.values()
                ],
                "offsets": [it.offset for it in fields.values()],
                "itemsize": self.size,
            }
        )

    @cached_property
    def fitting(self) -> list[DType] | None:
        """The types of the arrays that it may point to. None stands for any."""
        if self.size is None and not self.members:
            return None
        if self.dtype is None:
            return []
        found = [self.dtype.base]
        if self.is_unknown:
            known = [*SCALARS.values(), np.dtype(np.complex64)]
            return [it for it in known if it.itemsize == self.size] + found
        if self.number is None and not self.members:
            # An enum may have either sign.
            return [*found, np.dtype(f"u{self.size}")] if self.dtype.kind == "i" else found
        # A struct that is nothing but numbers of one type is also a row of them.
        if self.members and sum(it.end - it.offset for it in self.members) == self.size:
            common = [set(it.declared.fitting or []) for it in self.members]
            found += [it for it in set.intersection(*common) if it.names is None]
        return found

    def check_array(self, dtype: DType, shape: tuple[int, ...], cure: str) -> None:
        """Refuses an array whose bytes would be read as something else."""
        if self.has_links:
            raise ArgumentError("it holds pointers or textures, so it must be given as a dict")
        if self.fitting is not None and dtype not in self.fitting:
            wanted = "its own `dtype`" if self.fitting[0].names else self.fitting[0]
            wanted = f"a type of {self.size} bytes" if self.is_unknown else wanted
            raise ArgumentError(f"it needs {wanted}, and not {dtype}; {cure}")
        lanes, room = (it[-1] if it else 1 for it in self.shapes)
        if lanes == 3 and len(shape) > 1 and shape[-1] != room:
            raise ArgumentError(f"each takes the room of {room} numbers, and not of {shape[-1]}")
