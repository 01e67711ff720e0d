"""The arguments of one function, and the checking of what they are given."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from . import _native, arrays, packing
from .arrays import DType, Json
from .declared import Declared
from .errors import ArgumentError, UnsupportedError
from .texture import Sampler, Texture

Key: TypeAlias = str | int
Arguments: TypeAlias = Mapping[str, object] | Mapping[int, object] | Mapping[Key, object]
Lengths: TypeAlias = Mapping[str, int] | Mapping[int, int] | Mapping[Key, int]
FunctionTable: TypeAlias = Callable[[str, list[str | None]], bytes]


@dataclass(frozen=True)
class Argument:
    """One argument of a shader."""

    name: str
    # Metal numbers each kind apart.
    kind: Literal["buffer", "texture", "sampler", "threadgroup"]
    index: int
    # Its type, much as Metal spells it.
    declaration: str
    # The shader uses it, and does not test whether it is null.
    is_required: bool
    is_written: bool
    _about: Json = field(repr=False, compare=False)
    _layout: Declared | None = field(default=None, repr=False, compare=False)

    @property
    def dtype(self) -> DType | None:
        """For a buffer, the NumPy type of one element, unless that holds pointers or is `void`."""
        return self._layout.dtype if self._layout else None

    def __str__(self) -> str:
        gap = "" if self.declaration[-1:] in "*&" else " "
        return f"{self.declaration}{gap}{self.name} [[{self.kind}({self.index})]]"


@dataclass
class Bindings:
    """What is in each slot, as the native part takes it."""

    buffers: dict[int, _native.Memory | _native.Packed | None] = field(default_factory=dict)
    textures: dict[int, _native.Image | None] = field(default_factory=dict)
    samplers: dict[int, _native.SamplerHandle] = field(default_factory=dict)
    threadgroup_memory: dict[int, int] = field(default_factory=dict)


def _argument(about: Json) -> Argument:
    is_required = (about["read"] or about["written"]) and not about.get("optional", False)
    common = (is_required, about["written"], about)
    if about["kind"] == "sampler":
        return Argument(about["name"], "sampler", about["index"], "sampler", *common)
    if "dimension" in about:
        return Argument(about["name"], "texture", about["index"], about["type_name"], *common)
    unknown = {"type_name": about["type_name"], "kind": "other", "size": None, "is_array": True}
    layout = Declared(about.get("layout", unknown))
    const = "const " * (layout.about.get("access") == "read")
    declaration = f"{const}{layout.name} {'*' if layout.about['is_array'] else '&'}"
    declaration = layout.name if "tensor" in layout.about else declaration
    return Argument(about["name"], "buffer", about["index"], declaration, *common, layout)


def _arguments(description: Json, reflection: Json) -> Iterator[Argument]:
    found: dict[tuple[str, int], Argument] = {}
    for about in reflection["descriptors"]:
        if about["index"] is not None and about["kind"] != "input_attachment":
            new = _argument(about)
            # A module may take one argument in two forms.
            known = found.get((new.kind, new.index), new)
            found[new.kind, new.index] = replace(
                known,
                is_required=known.is_required or new.is_required,
                is_written=known.is_written or new.is_written,
            )
    yield from found.values()
    types = {it["name"]: it["type_name"] for it in description["arguments"]}
    for it in (reflection.get("kernel") or {}).get("threadgroup_arguments", []):
        declaration = f"threadgroup {types.get(it['name']) or 'void'} *"
        yield Argument(it["name"], "threadgroup", it["index"], declaration, it["used"], True, it)


class Signature:
    def __init__(self, engine: _native.Engine, description: Json, reflection: Json) -> None:
        self.engine, self.name = engine, description["name"]
        if "rayQuery" in reflection["features"]:
            raise UnsupportedError(
                f"`{self.name}` traces rays, and the package builds no acceleration structures"
            )
        self.arguments = list(_arguments(description, reflection))
        self._known: dict[object, Argument] = {(it.kind, it.index): it for it in self.arguments}
        self._known |= {it.name: it for it in reversed(self.arguments)}
        self._disabled = {
            key: it["name"]
            for it in description["arguments"]
            if it["gated"] and it["name"] not in self._known
            for key in (it["name"], it["index"])
        }
        constants = reflection["function_constants"]
        self._undefined = [it["name"] for it in constants if it["state"] == "undefined"]
        tables = (reflection.get("linking") or {}).get("tables", [])
        self._tables = {it["name"] for it in tables}

    def find(self, key: object, value: object) -> Argument | None:
        """An index means the kind of argument that can take the value."""
        if isinstance(key, str):
            return self._known.get(key)
        index = arrays.count(key, "an argument's index")
        kinds = {Texture: ["texture"], Sampler: ["sampler"], type(None): ["buffer", "texture"]}
        slots = (self._known.get((kind, index)) for kind in kinds.get(type(value), ["buffer"]))
        return next(filter(None, slots), None)

    def takes(self, key: object, value: object) -> bool:
        is_array = isinstance(key, str) and f"{key}[0]" in self._known
        return is_array or self.find(key, value) is not None or key in self._disabled

    def listing(self) -> str:
        return ", ".join(str(it) for it in self.arguments) or "none"

    def _given(self, arguments: Arguments) -> Iterator[tuple[Argument, object]]:
        if not isinstance(arguments, Mapping):
            raise ArgumentError(f"the arguments must be a dict, not {arrays.describe(arguments)}")
        for key, value in arguments.items():
            if argument := self.find(key, value):
                yield argument, value
            elif f"{key}[0]" in self._known and isinstance(value, list | tuple):
                yield from self._given({f"{key}[{n}]": it for n, it in enumerate(value)})
            elif key not in self._disabled:
                raise ArgumentError(
                    f"`{self.name}` has no argument {key!r} for {arrays.describe(value)}; "
                    f"it has {self.listing()}"
                )
            elif self._undefined and value is not None:
                raise ArgumentError(
                    f"`{self._disabled[key]}` exists only if a function constant enables it, "
                    f"and these are not set: {', '.join(self._undefined)}"
                )

    def bind(
        self,
        arguments: Arguments,
        lengths: Lengths | None = None,
        table: FunctionTable | None = None,
    ) -> Bindings:
        bindings, seen = Bindings(), set()
        for argument, value in [*self._given(arguments), *self._lengths(lengths or {})]:
            if argument in seen:
                raise ArgumentError(f"`{argument.name}` is given twice")
            seen.add(argument)
            with packing.naming(argument.name, argument.declaration):
                self._bind(bindings, argument, value, table)
        missing = [str(it) for it in self.arguments if it.is_required and it not in seen]
        if missing:
            raise ArgumentError(f"`{self.name}` also needs {', '.join(missing)}")
        return bindings

    def _lengths(self, lengths: Lengths) -> Iterator[tuple[Argument, object]]:
        if not isinstance(lengths, Mapping):
            raise ArgumentError(f"threadgroup_memory is a dict, and not {arrays.describe(lengths)}")
        for key, length in lengths.items():
            argument = self._known.get(key if isinstance(key, str) else ("threadgroup", key))
            if argument is None or argument.kind != "threadgroup":
                raise ArgumentError(
                    f"`{self.name}` has no threadgroup argument {key!r}; it has {self.listing()}"
                )
            yield argument, _Length(length)

    def _bind(
        self, bindings: Bindings, argument: Argument, value: object, table: FunctionTable | None
    ) -> None:
        engine, index, about = self.engine, argument.index, argument._about
        if argument.kind == "threadgroup":
            if not isinstance(value, _Length):
                raise ArgumentError("give its length in bytes, in `threadgroup_memory`")
            bindings.threadgroup_memory[index] = arrays.count(value.bytes, "its length")
        elif argument.kind == "sampler":
            bindings.samplers[index] = packing.sampler(engine, value)
        elif argument._layout is None:
            is_storage = about["kind"].startswith("storage") or argument.is_written
            bindings.textures[index] = (
                None
                if value is None
                else packing.texture(engine, value, about, about["texel"], is_storage)
            )
        elif argument.name in self._tables and value is not None:
            if not (
                table
                and isinstance(value, list)
                and all(isinstance(it, str | None) for it in value)
            ):
                raise ArgumentError("a kernel's function table takes a list of names")
            bindings.buffers[index] = _native.Packed(table(argument.name, value), [])
        else:
            bindings.buffers[index] = packing.contents(
                engine, argument._layout, value, argument.name, argument.is_written
            )


@dataclass
class _Length:
    bytes: object
