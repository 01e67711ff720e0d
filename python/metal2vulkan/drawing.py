"""Drawing with a vertex and a fragment function."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple, TypedDict

import numpy as np

from . import _native, arrays, packing
from .arrays import Array, Json
from .buffer import Buffer
from .errors import ArgumentError
from .kernel import warn_of
from .signature import Arguments, Bindings, Key, Signature
from .texture import Texel, Texture, format_for

if TYPE_CHECKING:
    from typing_extensions import Unpack

# Metal's last index for a buffer. Attributes take the free ones from here down.
_LAST_BUFFER = 30
# In a strip, this index starts another.
_RESTART = 2**32 - 1


class Settings(TypedDict, total=False):
    """What a draw may say. `Pipeline.draw_into` explains it."""

    vertices: int
    instances: int
    attributes: Arguments
    instance_attributes: Arguments
    indices: object
    primitive: Literal["points", "lines", "line_strip", "triangles", "triangle_strip"]
    cull: Literal["front", "back"] | None
    counter_clockwise: bool
    blend: tuple[str, str] | None
    depth: Texture | None
    depth_test: str


class Stage(NamedTuple):
    request: _native.Request
    description: Json


@dataclass
class _Scene:
    vertex: Bindings
    fragment: Bindings
    indices: _native.Memory | None
    color: _native.Image
    depth: _native.Image | None


class _Attribute(NamedTuple):
    name: str
    location: int
    values: Buffer
    format: str
    is_per_instance: bool


class Pipeline:
    """A vertex and a fragment function on a device, from `Library.pipeline`.

    It is translated when it first meets each set of formats.
    """

    def __init__(
        self,
        engine: _native.Engine,
        vertex: Stage | None,
        fragment: Stage,
        count_translation: Callable[[bool], None],
    ) -> None:
        self._engine, self._vertex, self._fragment = engine, vertex, fragment
        self._count_translation = count_translation
        self._built: dict[str, tuple[_native.Painter, dict[str, Signature]]] = {}

    def draw(
        self,
        size: Sequence[int],
        arguments: Arguments | None = None,
        *,
        format: str = "rgba8unorm",
        clear: object = 0,
        **settings: Unpack[Settings],
    ) -> Array:
        """Draws a picture of `size`, as width and height, and gives its rows from the top.

        `clear` is what each texel starts as, in the numbers that the format stores.
        """
        sides, texel = arrays.counts(size, "each side of `size`"), Texel.of(format)
        if len(sides) != 2:
            raise ArgumentError(f"`size` is a width and a height, and not {sides}")
        first, shape = arrays.numbers(clear, texel.dtype), (sides[1], sides[0], texel.channels)
        if first.shape not in ((), shape[2:]):
            raise ArgumentError(f"`clear` needs 1 or {texel.channels} numbers for {format}")
        target = Texture(self._engine, shape, format, "2d", (False, True))
        target.write(np.broadcast_to(first, shape))
        self.draw_into(target, arguments, **settings)
        return target.numpy()

    def draw_into(
        self, target: Texture, arguments: Arguments | None = None, **settings: Unpack[Settings]
    ) -> None:
        """Queues a draw over what a texture holds. The texture must be made with `is_target`.

        `arguments` are as for a kernel. Each goes to every stage that has it, or with `vertex.` or
        `fragment.` before its name or index to that one.

        `attributes` and `instance_attributes` go by name or index, and have a row for each vertex
        or instance. An array or a Buffer gives its numbers as they are, and a pair of one and a
        format such as `rgba8unorm` gives them as that. `vertices` and `instances` default to their
        rows. `indices` lists the vertices to draw.

        `primitive` is `triangles` by default. `cull` leaves out `front` or `back` faces, of which
        the front is clockwise unless `counter_clockwise`. `blend` has the source's and the target's
        factor, such as `("one", "one_minus_source_alpha")`. `depth_test`, such as `less`, compares
        with the texture `depth`, or with a new one of ones.
        """
        if unknown := settings.keys() - Settings.__annotations__.keys():
            known = ", ".join(Settings.__annotations__)
            raise ArgumentError(f"a draw has no setting `{unknown.pop()}`, but {known}")
        depth = settings.get("depth")
        for name, texture in [("target", target), ("depth", target if depth is None else depth)]:
            if not isinstance(texture, Texture) or texture.kind != "2d":
                raise ArgumentError(f"`{name}` must be a 2d Texture, and not {texture!r}")
        height, width = target.shape[:2]
        if depth is None and "depth_test" in settings:
            ones = np.ones((height, width), "f4")
            depth = Texture._holding(self._engine, ones, "depth32float", "2d", (False, True))
        attributes = self._attributes(settings.get("attributes", {}), False)
        attributes += self._attributes(settings.get("instance_attributes", {}), True)
        indices = None if settings.get("indices") is None else _indices(settings["indices"])
        draw = {
            "size": [width, height],
            "primitive": settings.get("primitive", "triangles"),
            "cull": settings.get("cull"),
            "counter_clockwise": settings.get("counter_clockwise", False),
            "blend": settings.get("blend"),
            "depth_test": settings.get("depth_test", "always"),
            **self._counts(settings, attributes, indices),
        }
        slots = self._free_slots(len(attributes))
        painter, signatures = self._build(target, depth, dict(zip(slots, attributes, strict=True)))
        bindings = _bind(signatures, arguments or {})
        bindings["vertex"].buffers |= {
            slot: it.values._memory for slot, it in zip(slots, attributes, strict=True)
        }
        listed = None if indices is None else Buffer._holding(self._engine, indices)._memory
        scene = _Scene(
            bindings["vertex"],
            bindings["fragment"],
            listed,
            target._image,
            depth._image if depth else None,
        )
        warn_of(painter.draw(scene, json.dumps(draw, default=repr)))

    def _attributes(self, given: Arguments, is_per_instance: bool) -> list[_Attribute]:
        declared = self._vertex.description.get("vertex_attributes", []) if self._vertex else []
        found = []
        for key, value in given.items():
            about = next((it for it in declared if key in (it["name"], it["index"])), None)
            if about is None or about["index"] is None:
                known = ", ".join(f"{it['type_name']} {it['name']}" for it in declared) or "none"
                raise ArgumentError(f"there is no attribute {key!r}; there are {known}")
            with packing.naming(about["name"], about["type_name"]):
                values, format = self._values(value)
            found.append(_Attribute(about["name"], about["index"], values, format, is_per_instance))
        return found

    def _values(self, given: object) -> tuple[Buffer, str]:
        values, format = given, ""
        if isinstance(given, tuple) and len(given) == 2 and isinstance(given[1], str):
            values, format = given
        if not isinstance(values, Buffer):
            if not arrays.is_array(values):
                raise ArgumentError(f"it needs an array, and not {arrays.describe(values)}")
            values = Buffer._holding(self._engine, arrays.to_array(values))
        packing.check_owner(self._engine, values._memory.engine)
        if len(values.shape) not in (1, 2):
            raise ArgumentError(f"it needs one row for each, and not the shape {values.shape}")
        channels = (*values.shape, 1)[1]
        format = format or format_for(values.dtype, channels, uint8="uint")
        if Texel.of(format)[:2] != (values.dtype, channels):
            raise ArgumentError(f"{format} is not stored as {channels} of {values.dtype}")
        return values, format

    def _counts(
        self, settings: Settings, attributes: list[_Attribute], indices: Array | None
    ) -> dict[str, int]:
        rows = [
            [len(it.values) for it in attributes if it.is_per_instance == kind]
            for kind in (False, True)
        ]
        whole_target = [3] * (self._vertex is None)
        usual = rows[0] + whole_target if indices is None else [indices.size]
        if "vertices" not in settings and not usual:
            raise ArgumentError("a draw without attributes or indices needs `vertices`")
        vertices = arrays.count(settings.get("vertices", [*usual, 0][0]), "`vertices`")
        instances = arrays.count(settings.get("instances", [*rows[1], 1][0]), "`instances`")
        needed = vertices
        if indices is not None:
            arrays.count(vertices, "`vertices`, with these indices,", indices.size)
            drawn = indices[:vertices]
            if str(settings.get("primitive")).endswith("strip"):
                drawn = drawn[drawn != _RESTART]
            needed = int(drawn.max()) + 1 if drawn.size else 0
        for it in attributes:
            least = instances if it.is_per_instance else needed
            if len(it.values) < least:
                raise ArgumentError(
                    f"`{it.name}` has {len(it.values)} rows, and the draw needs {least}"
                )
        return {"vertices": vertices, "instances": instances}

    def _free_slots(self, count: int) -> list[int]:
        arguments = self._vertex.description["arguments"] if self._vertex else []
        taken = {
            it["index"] + n
            for it in arguments
            if "layout" in it and it["index"] is not None
            for n in range(it["count"] or 1)
        }
        free = [it for it in range(_LAST_BUFFER, -1, -1) if it not in taken]
        if len(free) < count:
            raise ArgumentError(f"{count} attributes need a buffer each, and {len(free)} are free")
        return free[:count]

    def _build(
        self, target: Texture, depth: Texture | None, attributes: dict[int, _Attribute]
    ) -> tuple[_native.Painter, dict[str, Signature]]:
        layout: Json = {"attributes": {}, "buffers": {}}
        for slot, it in attributes.items():
            if it.location in layout["attributes"]:
                raise ArgumentError(f"`{it.name}` is given twice")
            layout["attributes"][it.location] = {"format": it.format, "buffer": slot, "offset": 0}
            step = {"per_instance": 1} if it.is_per_instance else "per_vertex"
            layout["buffers"][slot] = {"stride": _native.texel_bytes(it.format), "step": step}
        colors = {0: {"format": target.format, "write_mask": 15}}
        state = json.dumps(
            {"vertex_layout": layout, "colors": colors, "depth": depth and depth.format}
        )
        if state not in self._built:
            vertex = self._vertex and self._vertex.request
            painter = _native.Painter(self._engine, vertex, self._fragment.request, state)
            self._count_translation(painter.is_from_cache)
            stages = {"vertex": self._vertex, "fragment": self._fragment}
            signatures = {
                it["stage"]: Signature(self._engine, stage.description, it)
                for it in json.loads(painter.reflection)["stages"]
                if (stage := stages.get(it["stage"]))
            }
            self._built[state] = painter, signatures
        return self._built[state]

    def __repr__(self) -> str:
        names = [it.description["name"] for it in (self._vertex, self._fragment) if it]
        return f"<Pipeline {', '.join(names)}>"


def _indices(given: object) -> Array:
    with packing.naming("indices", "uint *"):
        return arrays.to_array(given, np.uint32).ravel()


def _bind(signatures: dict[str, Signature], arguments: Arguments) -> dict[str, Bindings]:
    if not isinstance(arguments, Mapping):
        raise ArgumentError(f"the arguments must be a dict, not {arrays.describe(arguments)}")
    shares: dict[str, dict[Key, object]] = {stage: {} for stage in signatures}
    for key, value in arguments.items():
        stage, _, rest = str(key).partition(".")
        if stage in signatures and rest:
            shares[stage][int(rest) if rest.isdecimal() else rest] = value
            continue
        takers = [stage for stage, it in signatures.items() if it.takes(key, value)]
        if not takers:
            known = "; ".join(f"`{it.name}` has {it.listing()}" for it in signatures.values())
            raise ArgumentError(f"no stage has an argument {key!r} for this value; {known}")
        for stage in takers:
            shares[stage].setdefault(key, value)
    bound = {stage: it.bind(shares[stage]) for stage, it in signatures.items()}
    return {"vertex": Bindings(), "fragment": Bindings()} | bound
