"""Kernels that grow in one way each, to show how translation time and memory scale.

`growth.py SIZE DIR` writes each as DIR/SHAPE.ll.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

Lines = Iterator[str]

DEVICE = "ptr addrspace(1)"
THREADGROUP = "ptr addrspace(3)"
# SPIR-V allows 1,023 constructs inside one another, so loops nest one deep for each 20 of the size.
SIZE_PER_LOOP = 20
ENDING = """ret void
}
declare i32 @air.simd_sum.u.i32(i32)
declare void @air.wg.barrier(i32, i32)
declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)
declare void @llvm.memcpy.p0.p1.i32(ptr, ptr addrspace(1), i32, i1)
declare void @llvm.memcpy.p1.p0.i32(ptr addrspace(1), ptr, i32, i1)
!air.kernel = !{!0}
!0 = !{ptr @grow, !{}, !{!1, !2, !3}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write"}
!3 = !{i32 2, !"air.thread_position_in_grid"}
"""


def test(i: int) -> Lines:
    """Block `b{i}`, up to its terminator: it adds to memory, and `%c{i}` tests what it found."""
    yield f"b{i}:"
    yield f"%x{i} = load i32, {DEVICE} %a"
    yield f"%y{i} = add i32 %x{i}, {i}"
    yield f"store i32 %y{i}, {DEVICE} %a"
    yield f"%c{i} = icmp ult i32 %x{i}, %id"


def graph(count: int, successors: Callable[[int], tuple[int, int]]) -> Lines:
    """Blocks that each branch two ways. Block `count` is the end."""
    yield "br label %b0"
    for i in range(count):
        yield from test(i)
        yes, no = (min(max(to, 0), count) for to in successors(i))
        yield f"br i1 %c{i}, label %b{yes}, label %b{no}"
    yield f"b{count}:"
    yield f"store i32 0, {DEVICE} %b"


def instructions(size: int) -> Lines:
    yield f"%v0 = load i32, {DEVICE} %a"
    for i in range(size):
        yield f"%m{i} = mul i32 %v{i}, %id"
        yield f"%s{i} = lshr i32 %m{i}, {i % 31 + 1}"
        yield f"%v{i + 1} = xor i32 %m{i}, %s{i}"
    yield f"store i32 %v{size}, {DEVICE} %b"


def diamonds(size: int) -> Lines:
    return graph(size, lambda i: (i + 1, i + 2 - i % 2))


def ladder(size: int) -> Lines:
    return graph(size, lambda i: (i + 1, i + 2))


def early_exits(size: int) -> Lines:
    return graph(size, lambda i: (i + 1, size))


def loops(size: int) -> Lines:
    return graph(size, lambda i: (i, i + 1))


def continues(size: int) -> Lines:
    return graph(size, lambda i: (0, i + 1))


def nested_ifs(size: int) -> Lines:
    return graph(size, lambda i: (i + 1, size - i if i < size // 2 else i + 1))


def nested_loops(size: int) -> Lines:
    depth = size // SIZE_PER_LOOP
    return graph(2 * depth, lambda i: (i + 1, i + 1 if i < depth else 2 * depth - 1 - i))


def irreducible_pairs(size: int) -> Lines:
    """Many cycles of two blocks, each entered at both."""
    return graph(size, lambda i: [(i + 1, i + 2), (i + 1, i + 2), (i - 1, i + 1)][i % 3])


def irreducible_chain(size: int) -> Lines:
    """One cycle, entered at both ends, in which each block leads to both its neighbours."""
    return graph(size, lambda i: (1, size - 1) if i == 0 else (i + 1, max(i - 1, 1)))


def irreducible_tangle(size: int) -> Lines:
    return graph(size, lambda i: (i + 1, i * 7919 % size + 1))


def switch(size: int) -> Lines:
    """Each case falls through to the next."""
    cases = " ".join(f"i32 {i}, label %b{i}" for i in range(size))
    yield f"switch i32 %id, label %b{size} [{cases}]"
    for i in range(size):
        yield from test(i)
        yield f"br label %b{i + 1}"
    yield f"b{size}:"


def wide_phi(size: int) -> Lines:
    """One phi with an arm for each early exit."""
    *blocks, _ = early_exits(size)
    yield from blocks
    yield "%last = phi i32 " + ", ".join(f"[%y{i}, %b{i}]" for i in [*range(size), size - 1])
    yield f"store i32 %last, {DEVICE} %b"


def rotation(size: int, ty: str, first: Callable[[int], str]) -> Lines:
    """A loop whose phis each take the next one's value."""
    yield "br label %b0"
    label, *body = test(0)
    yield label
    for i in range(size):
        yield f"%p{i} = phi {ty} [{first(i)}, %entry], [%p{(i + 1) % size}, %b0]"
    yield from body
    yield "br i1 %c0, label %b0, label %end"
    yield "end:"


def phis(size: int) -> Lines:
    yield from rotation(size, "i32", str)
    yield f"store i32 %p0, {DEVICE} %b"


def pointer_phis(size: int) -> Lines:
    yield from rotation(size, DEVICE, lambda i: "%b" if i == size - 1 else "%a")
    yield f"store i32 1, {DEVICE} %p0"


def pointers(size: int) -> Lines:
    """Each pointer is a step from the last, or the other buffer."""
    yield f"%p0 = getelementptr i32, {DEVICE} %a, i32 %id"
    for i in range(size):
        yield f"%x{i} = load i32, {DEVICE} %p{i}"
        yield f"%c{i} = icmp eq i32 %x{i}, {i}"
        yield f"%q{i} = getelementptr i32, {DEVICE} %p{i}, i32 %x{i}"
        yield f"%p{i + 1} = select i1 %c{i}, {DEVICE} %q{i}, {DEVICE} %b"
    yield f"store i32 1, {DEVICE} %p{size}"


def variables(size: int) -> Lines:
    """Each variable is set in an `if` of its own, and all are read at the end."""
    for i in range(size):
        yield f"%v{i} = alloca i32"
        yield f"store i32 %id, ptr %v{i}"
    yield "br label %b0"
    for i in range(size):
        yield from test(i)
        yield f"br i1 %c{i}, label %set{i}, label %b{i + 1}"
        yield f"set{i}:"
        yield f"store i32 %y{i}, ptr %v{i}"
        yield f"br label %b{i + 1}"
    yield f"b{size}:"
    for i in range(size):
        yield f"%r{i} = load i32, ptr %v{i}"
        yield f"store volatile i32 %r{i}, {DEVICE} %b"


def tangled_variables(size: int) -> Lines:
    """Every block of the tangle adds to one of four variables."""
    for i in range(4):
        yield f"%v{i} = alloca i32"
        yield f"store i32 %id, ptr %v{i}"
    for i, line in enumerate(irreducible_tangle(size)):
        if line.startswith("br i1"):
            yield f"%old{i} = load i32, ptr %v{i // 6 % 4}"
            yield f"%new{i} = add i32 %old{i}, {i}"
            yield f"store i32 %new{i}, ptr %v{i // 6 % 4}"
            yield f"store i32 %new{i}, {DEVICE} %b"
        yield line


def simd_sums(size: int) -> Lines:
    """A SIMD-group operation in each block of the diamonds."""
    for number, line in enumerate(diamonds(size)):
        if line.startswith("br i1"):
            yield f"%s{number} = call i32 @air.simd_sum.u.i32(i32 %id)"
            yield f"store i32 %s{number}, {DEVICE} %b"
        yield line


def arrays(size: int) -> Lines:
    """Variables that stay in memory, each copied from the last."""
    yield "%v0 = alloca [4 x i32]"
    yield f"call void @llvm.memcpy.p0.p1.i32(ptr %v0, {DEVICE} %a, i32 16, i1 false)"
    for i in range(1, size + 1):
        yield f"%v{i} = alloca [4 x i32]"
        yield f"call void @llvm.memcpy.p0.p0.i32(ptr %v{i}, ptr %v{i - 1}, i32 16, i1 false)"
        yield f"%p{i} = getelementptr i32, ptr %v{i}, i32 %id"
        yield f"store i32 {i}, ptr %p{i}"
    yield f"call void @llvm.memcpy.p1.p0.i32({DEVICE} %b, ptr %v{size}, i32 16, i1 false)"


def stored_pointers(size: int) -> Lines:
    """A table of pointers in thread memory, read at run-time indices."""
    yield f"%table = alloca [{size} x {DEVICE}]"
    for i in range(size):
        yield f"%slot{i} = getelementptr {DEVICE}, ptr %table, i32 {i}"
        yield f"%p{i} = getelementptr i32, {DEVICE} %{'ab'[i % 2]}, i32 {i}"
        yield f"store {DEVICE} %p{i}, ptr %slot{i}"
    yield "%x0 = add i32 %id, 1"
    for i in range(size):
        yield f"%at{i} = getelementptr {DEVICE}, ptr %table, i32 %x{i}"
        yield f"%q{i} = load {DEVICE}, ptr %at{i}"
        yield f"%x{i + 1} = load i32, {DEVICE} %q{i}"
    yield f"store i32 %x{size}, {DEVICE} %b"


def shifted_pointers(size: int) -> Lines:
    """A loop moves each pointer of a table down by one place."""
    yield f"%table = alloca [{size + 1} x {DEVICE}]"
    for i in range(size + 1):
        yield f"%slot{i} = getelementptr {DEVICE}, ptr %table, i32 {i}"
        yield f"store {DEVICE} {'%b' if i == size else '%a'}, ptr %slot{i}"
    yield "br label %b0"
    yield from test(0)
    for i in range(size):
        yield f"%p{i} = load {DEVICE}, ptr %slot{i + 1}"
        yield f"store {DEVICE} %p{i}, ptr %slot{i}"
    yield "br i1 %c0, label %b0, label %end\nend:"
    yield f"%at = getelementptr {DEVICE}, ptr %table, i32 %id"
    yield f"%last = load {DEVICE}, ptr %at"
    yield f"store i32 1, {DEVICE} %last"


def shifted_variables(size: int) -> Lines:
    """A loop gives each variable the next one's value, and all are equal."""
    for i in range(size + 1):
        yield f"%v{i} = alloca i32"
        yield f"store i32 %id, ptr %v{i}"
    yield "br label %b0"
    yield from test(0)
    for i in range(size):
        yield f"%r{i} = load i32, ptr %v{i + 1}"
        yield f"store i32 %r{i}, ptr %v{i}"
    yield "br i1 %c0, label %b0, label %end\nend:"
    yield "%last = load i32, ptr %v0"
    yield f"store i32 %last, {DEVICE} %b"


def insertions(size: int) -> Lines:
    """An array value, built an element at a time."""
    count, last = size // 2, "undef"
    for i in range(count):
        yield f"%v{i} = insertvalue [{count} x i32] {last}, i32 %id, {i}"
        last = f"%v{i}"
    yield f"store [{count} x i32] {last}, {DEVICE} %b"


def nested_calls(size: int) -> Lines:
    for i in range(size):
        yield f"call void @f{i}({DEVICE} %a, i32 %id)"
        yield "ret void\n}"
        yield f"define internal void @f{i}({DEVICE} %a, i32 %id) {{"
        yield from test(0)


def objects(size: int) -> Lines:
    """Arrays `%v{i}` that stay in memory."""
    for i in range(size):
        yield f"%v{i} = alloca [2 x i32]"
        yield f"store i32 {i}, ptr %v{i}"


def use_once(pointer: str) -> Lines:
    yield f"%at = getelementptr i32, ptr {pointer}, i32 %id"
    yield "%last = load i32, ptr %at"
    yield f"store i32 %last, {DEVICE} %b"


def roots_by_phi(size: int) -> Lines:
    """One pointer that can point into every array: a phi with an arm for each."""
    yield from objects(size)
    *blocks, _ = early_exits(size)
    yield from blocks
    yield "%p = phi ptr " + ", ".join(f"[%v{i}, %b{i}]" for i in [*range(size), size - 1])
    yield from use_once("%p")


def roots_by_select(size: int) -> Lines:
    """Each pointer can point into one array more than the last."""
    yield from objects(size)
    yield "%p0 = getelementptr i32, ptr %v0, i32 1"
    for i in range(size):
        yield f"%c{i} = icmp eq i32 %id, {i}"
        yield f"%p{i + 1} = select i1 %c{i}, ptr %v{i}, ptr %p{i}"
    yield from use_once(f"%p{size}")


def roots_by_table(size: int) -> Lines:
    """A table of pointers to every array, read at a run-time index."""
    yield from objects(size)
    yield f"%table = alloca [{size} x ptr]"
    for i in range(size):
        yield f"%slot{i} = getelementptr ptr, ptr %table, i32 {i}"
        yield f"store ptr %v{i}, ptr %slot{i}"
    yield "%slot = getelementptr ptr, ptr %table, i32 %id"
    yield "%p = load ptr, ptr %slot"
    yield from use_once("%p")


def roots_by_rotation(size: int) -> Lines:
    """A loop gives each pointer the next one's array, so all can point into all."""
    yield from objects(size)
    yield from rotation(size, "ptr", lambda i: f"%v{i}")
    yield from use_once("%p0")


def roots_with_stored_pointer(size: int) -> Lines:
    """Once any pointer is stored, every value is searched for the bits of addresses."""
    yield "%table = alloca [2 x ptr]"
    yield "%slot = getelementptr ptr, ptr %table, i32 %id"
    yield "store ptr %table, ptr %slot"
    yield from roots_by_select(size)


def ladder_variables(size: int) -> Lines:
    """Each rung of a ladder may set a variable of its own, and then reads it."""
    for i in range(size):
        yield f"%v{i} = alloca i32"
    yield "br label %b0"
    for i in range(size):
        yield f"b{i}:\n%c{i} = icmp ult i32 %id, {i}"
        yield f"br i1 %c{i}, label %set{i}, label %get{i}"
        yield f"set{i}:\nstore i32 %id, ptr %v{i}\nbr label %get{i}"
        yield f"get{i}:\n%x{i} = load i32, ptr %v{i}"
        yield f"%y{i} = atomicrmw add {DEVICE} %a, i32 %x{i} monotonic"
        yield f"%d{i} = icmp eq i32 %y{i}, 0"
        yield f"br i1 %d{i}, label %b{i + 1}, label %b{min(i + 2, size)}"
    yield f"b{size}:"


def then_items(items: Iterable[str]) -> Lines:
    """Ends the kernel, gives globals or functions, and opens a function for `ENDING` to close."""
    yield "ret void\n}"
    yield from items
    yield "define internal void @unused() {"


def callees(size: int) -> Lines:
    """The kernel calls many functions, once each."""
    for i in range(size):
        yield f"call void @f{i}({DEVICE} %a, i32 %id)"
    head = f"define internal void @f{{}}({DEVICE} %a, i32 %id)"
    yield from then_items(
        line for i in range(size) for line in [head.format(i) + " {", *test(i), "ret void\n}"]
    )


def tables(size: int) -> Lines:
    """Many constant tables, each read at the index that the last one gave."""
    yield "%x0 = and i32 %id, 1"
    for i in range(size):
        yield f"%p{i} = getelementptr i32, ptr addrspace(2) @t{i}, i32 %x{i}"
        yield f"%x{i + 1} = load i32, ptr addrspace(2) %p{i}"
    yield f"store i32 %x{size}, {DEVICE} %b"
    table = "internal addrspace(2) constant [2 x i32]"
    yield from then_items(f"@t{i} = {table} [i32 1, i32 {i}]" for i in range(size))


def barriers(size: int) -> Lines:
    """Threads exchange a value through threadgroup memory, again and again."""
    yield f"%x0 = load i32, {DEVICE} %a"
    yield f"%own = getelementptr i32, {THREADGROUP} @shared, i32 %id"
    for i in range(size):
        yield f"store i32 %x{i}, {THREADGROUP} %own"
        yield "call void @air.wg.barrier(i32 2, i32 1)"
        yield f"%p{i} = getelementptr i32, {THREADGROUP} @shared, i32 %x{i}"
        yield f"%x{i + 1} = load i32, {THREADGROUP} %p{i}"
    yield f"store i32 %x{size}, {DEVICE} %b"
    yield from then_items(["@shared = internal addrspace(3) global [64 x i32] undef"])


def elements(size: int) -> Lines:
    """One array in thread memory, of which each element is set and read at a constant index."""
    yield f"%v = alloca [{size} x i32]"
    for i in range(size):
        yield f"%p{i} = getelementptr i32, ptr %v, i32 {i}"
        yield f"%x{i} = mul i32 %id, {i}"
        yield f"store i32 %x{i}, ptr %p{i}"
    for i in range(size):
        yield f"%r{i} = load i32, ptr %p{i}"
        yield f"%q{i} = getelementptr i32, {DEVICE} %b, i32 {i}"
        yield f"store i32 %r{i}, {DEVICE} %q{i}"


SHAPES: list[Callable[[int], Lines]] = [
    instructions,
    diamonds,
    ladder,
    early_exits,
    switch,
    loops,
    continues,
    nested_ifs,
    nested_loops,
    nested_calls,
    irreducible_pairs,
    irreducible_chain,
    irreducible_tangle,
    phis,
    wide_phi,
    pointer_phis,
    pointers,
    stored_pointers,
    variables,
    tangled_variables,
    arrays,
    shifted_pointers,
    shifted_variables,
    insertions,
    simd_sums,
    roots_by_phi,
    roots_by_select,
    roots_by_table,
    roots_by_rotation,
    roots_with_stored_pointer,
    ladder_variables,
    callees,
    tables,
    barriers,
    elements,
]


def inputs(size: int) -> dict[str, str]:
    """LLVM text by the name of its shape. `size`, up to 20,000, counts what the shape repeats."""
    head = f"define void @grow({DEVICE} %a, {DEVICE} %b, i32 %id) {{\nentry:"
    return {shape.__name__: "\n".join([head, *shape(size), ENDING]) for shape in SHAPES}


def visible_functions(count: int) -> str:
    """A library of functions from `i32` to `i32`, each of 100 instructions."""
    lines = ["!air.visible = !{" + ", ".join(f"!{n}" for n in range(count)) + "}"]
    for n in range(count):
        lines += [f"!{n} = !{{ptr @f{n}, !{{}}, !{{}}}}", f"define i32 @f{n}(i32 %v0) {{"]
        for i in range(50):
            lines.append(f"%m{i} = mul i32 %v{i}, {2 * (n + i) + 3}")
            lines.append(f"%v{i + 1} = xor i32 %m{i}, %v0")
        lines.append("ret i32 %v50\n}")
    return "\n".join(lines)


def kernels(count: int) -> str:
    """A module of small kernels, each with its own description, constants and helper function."""
    lines = ["!air.kernel = !{" + ", ".join(f"!{3 * n}" for n in range(count)) + "}"]
    for n in range(count):
        own, buffer, thread = (f"!{3 * n + i}" for i in range(3))
        slot = '!"air.location_index", i32 0, i32 1, !"air.read_write"'
        lines += [
            f"{own} = !{{ptr @k{n}, !{{}}, !{{{buffer}, {thread}}}}}",
            f'{buffer} = !{{i32 0, !"air.buffer", {slot}, !"air.arg_name", !"a{n}"}}',
            f'{thread} = !{{i32 1, !"air.thread_position_in_grid", !"air.arg_name", !"id{n}"}}',
            f"@t{n} = internal addrspace(2) constant [2 x i32] [i32 1, i32 {n}]",
            f"define internal i32 @f{n}(i32 %x) {{",
            f"%p = getelementptr i32, ptr addrspace(2) @t{n}, i32 %x",
            "%y = load i32, ptr addrspace(2) %p",
            "ret i32 %y\n}",
            f"define void @k{n}({DEVICE} %a, i32 %id) {{",
            *test(n),
            f"%z = call i32 @f{n}(i32 %y{n})",
            f"store i32 %z, {DEVICE} %a",
            "ret void\n}",
        ]
    return "\n".join(lines)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    for name, text in inputs(int(sys.argv[1])).items():
        (Path(sys.argv[2]) / f"{name}.ll").write_text(text)
