"""Files of shaders."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, TypeAlias

from . import _native, arrays, packing
from .arrays import Json
from .context import Cache, Context, cache_folder
from .declared import SCALARS
from .drawing import Pipeline, Stage
from .errors import ArgumentError, Error, UnsupportedError, UsageError
from .kernel import Kernel, warn_of
from .signature import Arguments

Source: TypeAlias = str | os.PathLike[str] | bytes


@dataclass(frozen=True)
class Shader:
    """A translated function, for a Vulkan program of your own."""

    # The module, as the bytes of a `.spv` file.
    spirv: bytes = field(repr=False)
    # What a host must enable and bind, as the command's `--emit-meta` writes it.
    reflection: Json = field(repr=False)
    _module: _native.Module = field(repr=False, compare=False)

    def assembly(self) -> str:
        """The module as text."""
        return self._module.assembly()

    def __repr__(self) -> str:
        about = self.reflection
        return f"<Shader {about['stage']} {about['entry']}, {len(self.spirv)} bytes>"


class Library:
    """The functions of a `.metallib`, an `.air` or `.ll` file, a Mach-O program, a wheel, a zip
    archive or an application's folder, or of a file's bytes.

    `Device.library` gives one that can also run them. Wherever one function is named, `*` in the
    name stands for any text, and `None` for the only one.
    """

    def __init__(self, source: Source, *, cache: Cache = True) -> None:
        self._context = Context(cache_folder(cache))
        self._kernels: dict[object, Kernel] = {}
        if not isinstance(source, str | os.PathLike | bytes | bytearray | memoryview):
            raise ArgumentError(f"a library is a path or bytes, and not {arrays.describe(source)}")
        with self._blamed():
            if isinstance(source, str | os.PathLike):
                path = Path(source).expanduser()
                # Python's own exception says best that a file is missing.
                path.stat()
                self._label = str(source).encode(errors="replace").decode()
                self._file = _native.File.open(path)
            else:
                self._label = "the bytes"
                self._file = _native.File.from_bytes(bytes(source))
        warn_of([f"{self._label}: {it}" for it in self._file.skipped()])

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        """Names this library in an error."""
        try:
            yield
        except Error as error:
            raise type(error)(f"{self._label}: {error}") from None

    @cached_property
    def _stages(self) -> dict[str, str]:
        return dict(json.loads(self._file.entries()))

    def names(self, pattern: str | None = None, *, stage: str | None = None) -> list[str]:
        """The functions that fit a pattern and a stage, such as `kernel` or `fragment`."""
        try:
            found = self._stages if pattern is None else self._file.matching(pattern)
        except UsageError:
            return []
        return [it for it in found if stage in (None, self._stages[it])]

    def describe(self, name: str | None = None) -> Json:
        """What a function declares, as `metal2vulkan list --json` gives it."""
        if not isinstance(name, str | None):
            raise ArgumentError(f"a function's name is text, and not {arrays.describe(name)}")
        with self._blamed():
            description: Json = json.loads(self._file.describe(self._file.find(name)))
        return description

    def translate(
        self,
        name: str | None = None,
        constants: Arguments | None = None,
        *,
        target: Literal["desktop", "portable"] | os.PathLike[str] | str | None = None,
        link: Sequence[Library | Source] = (),
        **options: object,
    ) -> Shader:
        """Translates a function to SPIR-V.

        `constants` has function constants, by name or index. `target` is `desktop`, `portable` or a
        file that describes a device. The default is the library's device, or else `desktop`. `link`
        has the libraries of the functions that it calls. Any other option is a field of the Rust
        library's `Options`, such as `binding_model="table"` or `max_call_depth=4`.
        """
        description = self.describe(name)
        fit: _native.Engine | bytes | bool
        if target is None or target in ("desktop", "portable"):
            fit = (target is None and self._context.engine) or target == "portable"
        else:
            fit = Path(target).read_bytes()
        options["constants"] = _constants(constants, [description])[0]
        request = self._request(description, options, fit, link)
        module = request.translate(self._context.cache)
        self._context.count_translation(module.is_from_cache)
        return Shader(module.spirv(), json.loads(module.reflection()), module)

    def kernel(
        self,
        name: str | None = None,
        constants: Arguments | None = None,
        *,
        link: Sequence[Library | Source] = (),
        max_call_depth: int | None = None,
        tensor_layout: Literal["apple10", "apple9"] = "apple10",
    ) -> Kernel:
        """Loads a kernel on the library's device. Asking again gives the same one.

        `constants` and `link` are as for `translate`. `max_call_depth` bounds recursion, and
        `tensor_layout` names the Apple GPU whose cooperative tensors the kernel assumes.
        """
        engine, description = self._engine(), self._of_stage(name, "kernel")
        options = {
            "constants": _constants(constants, [description])[0],
            "max_call_depth": max_call_depth,
            "tensor_layout": tensor_layout,
            "confine_addresses": True,
        }
        key = description["name"], repr(options)
        if key in self._kernels and not link:
            return self._kernels[key]
        kernel = Kernel(engine, self._request(description, options, engine, link), description)
        self._context.count_translation(kernel._module.is_from_cache)
        unset = kernel._module.unset_constants()
        warn_of(
            [
                f"`{kernel.name}` reads the function constant `{it['name']}` ({it['type_name']}), "
                "which is not in `constants`, and so is undefined and reads as 0"
                for it in description["function_constants"]
                if it["index"] in unset
            ]
        )
        return kernel if link else self._kernels.setdefault(key, kernel)

    def pipeline(
        self,
        vertex: str | Literal[False] | None = None,
        fragment: str | None = None,
        constants: Arguments | None = None,
    ) -> Pipeline:
        """Prepares to draw on the library's device.

        With `vertex=False`, or if the library has no vertex function, the fragment function covers
        the target, and each of its float inputs is (u, v, 0, 1) from the top left.
        """
        engine, descriptions = self._engine(), [self._of_stage(fragment, "fragment")]
        if vertex is not False and (vertex is not None or self.names(stage="vertex")):
            descriptions.append(self._of_stage(vertex, "vertex"))
        if any("patch" in it for it in descriptions):
            raise UnsupportedError("the package draws no patches; `metal2vulkan render` does")
        stages = [
            Stage(self._request(it, {"constants": own, "confine_addresses": True}, engine, ()), it)
            for it, own in zip(descriptions, _constants(constants, descriptions), strict=True)
        ]
        first = stages[1] if len(stages) > 1 else None
        return Pipeline(engine, first, stages[0], self._context.count_translation)

    def _engine(self) -> _native.Engine:
        if self._context.engine is None:
            raise UsageError("this library has no device; open it with `Device.library`")
        return self._context.engine

    def _of_stage(self, name: str | None, stage: str) -> Json:
        if name is None:
            found = self.names(stage=stage)
            if not found:
                raise UsageError(f"{self._label} has no {stage} function")
            if len(found) > 1:
                some = ", ".join(found[:8]) + ", ..." * (len(found) > 8)
                raise UsageError(f"there are {len(found)} {stage} functions, so name one: {some}")
            name = found[0]
        description = self.describe(name)
        if description["stage"] != stage:
            raise UsageError(f"`{name}` is for the stage {description['stage']}, and not {stage}")
        return description

    def _request(
        self,
        description: Json,
        options: Mapping[str, object],
        fit: _native.Engine | bytes | bool,
        link: Sequence[Library | Source],
    ) -> _native.Request:
        if not isinstance(link, list | tuple):
            raise ArgumentError(f"`link` is a list of libraries, and not {arrays.describe(link)}")
        linked = [it if isinstance(it, Library) else Library(it) for it in link]
        files = [(it._label, it._file) for it in linked]
        text = json.dumps(options, default=repr)
        return _native.Request(self._file, description["name"], text, fit, files)

    def __iter__(self) -> Iterator[str]:
        return iter(self._stages)

    def __len__(self) -> int:
        return len(self._stages)

    def __contains__(self, name: object) -> bool:
        return name in self._stages

    def __repr__(self) -> str:
        return f"<Library {self._label}, {len(self)} functions>"


def _constants(given: Arguments | None, descriptions: list[Json]) -> list[list[tuple[str, str]]]:
    """For each function, the index and the value of its constants, as the compiler takes them."""
    if not isinstance(given, Mapping | None):
        raise ArgumentError(f"`constants` must be a dict, and not {arrays.describe(given)}")
    found: list[dict[int, str]] = [{} for _ in descriptions]
    declared = [
        (own, it)
        for own, description in zip(found, descriptions, strict=True)
        for it in description["function_constants"]
    ]
    for key, value in (given or {}).items():
        matches = [(own, it) for own, it in declared if key in (it["name"], it["index"])]
        if not matches or isinstance(key, bool):
            known = ", ".join(f"{it['type_name']} {it['name']}" for _, it in declared) or "none"
            raise ArgumentError(f"there is no function constant {key!r}; there are {known}")
        for own, it in matches:
            with packing.naming(it["name"], it["type_name"]):
                if it["index"] in own:
                    raise ArgumentError("it is given twice")
                own[it["index"]] = _constant(it, value)
    return [[(str(index), text) for index, text in sorted(own.items())] for own in found]


def _constant(declared: Json, value: object) -> str:
    # An enum has no numbers of its own.
    numbers = declared.get("numbers", {"scalar": "long", "lanes": 1})
    lanes = arrays.numbers(value, SCALARS[numbers["scalar"]])
    if lanes.size != numbers["lanes"]:
        raise ArgumentError(f"it takes {numbers['lanes']} numbers, and not {lanes.size}")
    return "hex:" + lanes.tobytes().hex() if "numbers" in declared else str(lanes.item())
