"""Kernels, and their launches."""

from __future__ import annotations

import json
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from . import _native, arrays
from .arrays import Json
from .buffer import Buffer, code_of
from .errors import ArgumentError, ShaderWarning
from .signature import Argument, Arguments, Bindings, Key, Lengths, Signature

Size: TypeAlias = int | Sequence[int]
_Triple: TypeAlias = tuple[int, int, int]


@dataclass(frozen=True)
class Comparison:
    """How a device's results compare with the reference engine's. It is true if they agree."""

    # The first values that differ, in words, and how many there are in all.
    differences: list[str]
    difference_count: int
    # How many values the launch writes, and to how many of those Metal allows any value.
    written: int
    undefined: int
    # The result depends on the order of the threads, so nothing was compared.
    order_matters: bool
    warnings: list[str]

    def __bool__(self) -> bool:
        return not self.difference_count and not self.order_matters

    def __str__(self) -> str:
        if self.order_matters:
            return "the result depends on the order of the threads, so it is not compared"
        if self.difference_count:
            last = f"the engines differ in {self.difference_count} values"
            return "\n".join([*self.differences, last])
        return f"the engines agree on {self.written - self.undefined} values"


@dataclass
class _Slot:
    """What the native shortcut may take for a buffer argument. The rest goes by `Signature`."""

    index: int
    codes: list[int]
    least_bytes: int
    numbers: tuple[str, int] | None
    is_array: bool

    @classmethod
    def of(cls, argument: Argument) -> _Slot:
        layout = argument._layout
        if layout is None or layout.shapes[0][-1:] == (3,):
            return cls(argument.index, [], 0, None, False)
        codes = [code_of(it) for it in layout.fitting or []]
        number, is_array = layout.number, layout.about["is_array"]
        is_one = layout.about.get("buffer_size") in (None, layout.size)
        if number is None or layout.shapes[0] or argument.is_written or not is_one:
            return cls(argument.index, codes, layout.least_bytes, None, False)
        return cls(
            argument.index, codes, layout.least_bytes, (number.kind, number.itemsize), is_array
        )


class Kernel:
    """A kernel on a device, from `Library.kernel`. Call it to launch it."""

    def __init__(self, engine: _native.Engine, request: _native.Request, description: Json) -> None:
        self._launcher = _native.Launcher(engine, request)
        self._module = self._launcher.module
        self._is_reference = engine.name == "reference"
        reflection = self.reflection
        self._signature = Signature(engine, description, reflection)
        self._required_threadgroup = reflection["kernel"]["required_threadgroup"]
        buffers = [it for it in self._signature.arguments if it.kind == "buffer"]
        positions: dict[Key, int] = {}
        for position, it in enumerate(buffers):
            positions[it.index] = position
            if self._signature.find(it.name, None) is it and it.name not in self._signature._tables:
                positions[it.name] = position
        required = sum(it.is_required << position for position, it in enumerate(buffers))
        if any(it.is_required for it in self._signature.arguments if it.kind != "buffer"):
            # No launch has this bit, so each takes the long way.
            required = 1 << 63
        slots = [_Slot.of(it) for it in buffers]
        self._shortcut = _native.Shortcut(self._launcher, Buffer, [*slots], positions, required)

    @property
    def name(self) -> str:
        return str(self._signature.name)

    @property
    def arguments(self) -> dict[str, Argument]:
        """Its buffers, textures, samplers and threadgroup memory, by name."""
        return {it.name: it for it in self._signature.arguments}

    @property
    def reflection(self) -> Json:
        """The reflection of its module, as the command's `--emit-meta` writes it."""
        reflection: Json = json.loads(self._module.reflection())
        return reflection

    @property
    def pipeline_count(self) -> int:
        """How many Vulkan pipelines its launches have needed so far."""
        return self._launcher.pipeline_count

    def __call__(
        self,
        arguments: Arguments,
        grid: Size | None = None,
        threadgroup: Size | None = None,
        *,
        groups: Size | None = None,
        threadgroup_memory: Lengths | None = None,
    ) -> None:
        """Queues a launch. It sees all that earlier ones wrote, and reading a result waits for it.

        `arguments` go by name or by Metal's index. A buffer that the kernel only reads may also be
        given an array, a number, a list, or a dict for a struct. `None` leaves a slot empty.

        `grid` counts threads and `groups` counts threadgroups: give one of them. Each size has one
        to three numbers. `threadgroup_memory` has the bytes of each threadgroup argument.
        """
        if threadgroup_memory is None:
            if self._shortcut.launch(arguments, grid, groups, threadgroup):
                return
        launch = self._launch(arguments, grid, threadgroup, groups, threadgroup_memory)
        if self._is_reference:
            warn_of(self._launcher.interpret(*launch))
        else:
            self._launcher.launch(*launch)

    def interpret(
        self,
        arguments: Arguments,
        grid: Size | None = None,
        threadgroup: Size | None = None,
        *,
        groups: Size | None = None,
        threadgroup_memory: Lengths | None = None,
    ) -> None:
        """Runs a launch on the reference engine, which interprets the shader as Apple compiled it.

        It is slow, and raises an error where the kernel goes out of bounds or races.
        """
        launch = self._launch(arguments, grid, threadgroup, groups, threadgroup_memory)
        warn_of(self._launcher.interpret(*launch))

    def compare(
        self,
        arguments: Arguments,
        grid: Size | None = None,
        threadgroup: Size | None = None,
        *,
        groups: Size | None = None,
        threadgroup_memory: Lengths | None = None,
    ) -> Comparison:
        """Runs a launch on the device and on the reference engine, and keeps the device's results.

        Floats may differ as far as Metal allows, and no further.
        """
        launch = self._launch(arguments, grid, threadgroup, groups, threadgroup_memory)
        return Comparison(*self._launcher.compare(*launch))

    def _launch(
        self,
        arguments: Arguments,
        grid: Size | None,
        threadgroup: Size | None,
        groups: Size | None,
        lengths: Lengths | None,
    ) -> tuple[Bindings, _Triple, _Triple]:
        bindings = self._signature.bind(arguments, lengths, self._module.function_table)
        if (grid is None) == (groups is None):
            raise ArgumentError("a launch needs `grid`, in threads, or `groups`, but not both")
        if threadgroup is None and self._required_threadgroup is None:
            raise ArgumentError("a launch needs `threadgroup`, the threads of each threadgroup")
        size = _triple(
            self._required_threadgroup if threadgroup is None else threadgroup, "threadgroup"
        )
        if groups is not None:
            grid = [it * side for it, side in zip(_triple(groups, "groups"), size, strict=True)]
        return bindings, _triple(grid, "grid"), size

    def __repr__(self) -> str:
        unset = self._module.unset_constants()
        constants = "".join(
            f"constant {it['type_name']} {it['name']} [[function_constant({it['index']})]];"
            f"{'  // not set' if it['index'] in unset else ''}\n"
            for it in self.reflection["function_constants"]
            if it["state"] == "given" or it["index"] in unset
        )
        arguments = ",".join(
            f"\n    {it}{'' if it.is_required else ' /* optional */'}"
            for it in self._signature.arguments
        )
        return f"{constants}kernel void {self.name}({arguments})"


def _triple(size: object, what: str) -> _Triple:
    sides = arrays.counts(size, f"each side of `{what}`")
    if not 1 <= len(sides) <= 3:
        raise ArgumentError(f"`{what}` has one to three sides, and not {len(sides)}")
    x, y, z = (*sides, 1, 1)[:3]
    return x, y, z


def warn_of(messages: list[str]) -> None:
    for message in messages:
        warnings.warn(message, ShaderWarning, stacklevel=3)
