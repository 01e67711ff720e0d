"""Launches, with each kind of argument."""

import struct
import warnings

import numpy as np
import pytest
from support import ROOT, SHADERS, corpus, refused

import metal2vulkan

PARAMS = {"flag": True, "small": 1.5, "pair": [-1, 2], "point": (1, 2, 3), "inner": {"big": 2**63}}


def scaling(device, **changes):
    given = {"in": device.buffer([1, 2, 3, 4], "f4"), "out": device.zeros(4)}
    return given | {"gain": 10.0, "offsets": [1, -1]} | changes


def test_mlx_adds_as_the_manual_says(device):
    add = device.library(corpus("mlx-0.32/mlx.metallib")).kernel("vv_Addfloat32", constants={})
    a, c = device.buffer(np.arange(8, dtype="f4")), device.buffer(np.zeros(4, "f4"))
    add({"a": a, "b": a[4:], "c": c, "size": 4}, grid=4, threadgroup=4)
    assert c.numpy().tolist() == [4, 6, 8, 10]


@pytest.mark.parametrize("source", ["mlx-0.32", "mlx-0.0.11"])
def test_bfloat16_as_a_scalar_and_as_a_struct(vulkan, source):
    library = vulkan.library(corpus(f"{source}/mlx.metallib"))
    add = library.kernel({"mlx-0.32": "vv_Addbfloat16", "mlx-0.0.11": "vvaddbfloat16"}[source])
    a, c = vulkan.buffer([1.5, 2.0**100], "bfloat16"), vulkan.zeros(2, "bfloat16")
    add({0: a, 1: a, 2: c} | ({3: 2} if "size" in add.arguments else {}), 2, 2)
    assert c.numpy().astype("f4").tolist() == [3, 2.0**101]


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"gain": 10, "offsets": (1, -1)},
        {"gain": np.float64(10), "offsets": np.array([1, -1], "i2")},
        {"gain": struct.pack("f", 10), "in": [1.0, 2.0, 3.0, 4.0]},
        {"in": np.arange(1, 5, dtype="f4"), "offsets": range(1, -2, -2)},
    ],
)
def test_each_form_of_a_value_means_the_same(device, shaders, changes):
    given = scaling(device, **changes)
    shaders.kernel("scale")(given, grid=4, threadgroup=3)
    assert given["out"].numpy().tolist() == [11, 19, 31, 39]


def test_indices_groups_and_slices_at_any_offset(device, shaders):
    values = device.buffer(np.arange(9, dtype="f4"))
    shaders.kernel("scale")(
        {0: values[1:], 1: values[5:], 2: 2.0, 5: [0, 0]}, groups=2, threadgroup=2
    )
    assert values.numpy().tolist() == [0, 1, 2, 3, 4, 2, 4, 6, 8]


def test_launches_and_writes_keep_their_order(device, shaders):
    scale, value = shaders.kernel("scale"), device.zeros(1)
    for turn in range(600):
        if turn == 100:
            value.write(1000.0)
        scale({"in": value, "out": value, "gain": 1.0, "offsets": [turn, 0]}, 1, 1)
    assert value.numpy()[0] == 1000 + sum(range(100, 600))


def test_new_grid_lengths_need_no_new_pipelines(vulkan):
    scale, values = vulkan.library(SHADERS).kernel("scale"), vulkan.zeros(200)
    for length in range(1, 201):
        scale({"in": values, "out": values, "gain": 1.0, "offsets": [1, 1]}, length, 32)
    assert values.numpy().tolist() == list(range(200, 0, -1))
    assert scale.pipeline_count == 2


def test_a_dict_fills_a_struct(device, shaders):
    words, out = shaders.kernel("words"), device.zeros(12, "u4")
    expected = struct.pack("<?xe2i4x3f4xQ8x", True, 1.5, -1, 2, 1, 2, 3, 2**63)
    record = np.frombuffer(expected, words.arguments["p"].dtype)
    assert record["inner"]["big"] == 2**63
    for given in [PARAMS, record, record[0], device.buffer(record), expected]:
        out.write(9)
        words({"p": given, "out": out}, 12, 12)
        assert out.numpy().tobytes() == expected


def test_vectors_of_three_get_their_padding(device, shaders):
    total, out = shaders.kernel("total"), device.zeros(2)
    for points in [[[1, 2, 3], [4, 5, 6]], device.buffer([[1, 2, 3, 9], [4, 5, 6, 9]], "f4")]:
        total({"points": points, "out": out}, 2, 2)
        assert out.numpy().tolist() == [6, 15]
    for shape in [(4, 3), (4, 2), (2, 6)]:
        with refused("`points`", "float3", "room of 4"):
            total({"points": device.zeros(shape), "out": out}, 2, 2)


def test_a_declaration_that_is_an_expression_takes_any_type_of_its_size(device):
    add = device.library(corpus("torch-2.14")).kernel("add_dense_float_float")
    x, out = np.array([1.5, 2], "f4"), device.zeros(2, "f4")
    add({0: out, 1: x, 2: x}, 2, 2)
    assert out.numpy().tolist() == [3, 4]
    with refused("`out`", "decltype", "a type of 4 bytes, and not float16"):
        add({0: device.zeros(4, "f2"), 1: x, 2: x}, 2, 2)


def test_pointers_lead_to_buffers_and_to_values(device, shaders):
    values = device.buffer([1, 2, 0, 0], "f4")
    links = {"from": values[:2], "to": values[2:], "inner": {"bias": 0.5}}
    shaders.kernel("follow")({"links": links}, 2, 2)
    assert values.numpy().tolist() == [1, 2, 1.5, 2.5]
    askew = values.view("u1")[1:9].view("f4")
    with refused("`links.from`", "multiple of 4 bytes, and not at 1"):
        shaders.kernel("follow")({"links": links | {"from": askew}}, 2, 2)


def test_a_write_to_an_argument_buffer_is_not_lost(device):
    head, follow, rest = SHADERS.read_text().partition("define void @follow(ptr addrspace(2)")
    text = head + follow.replace("(2)", "(1)") + rest.replace("(2) %links", "(1) %links")
    declared = '"air.{}", !"air.address_space", i32 {}, !"air.struct_type_info", !22,'
    text = text.replace(declared.format("read", 2), declared.format("read_write", 1))
    links = {"from": [1.0], "to": device.zeros(1), "inner": {"bias": 1}}
    device.library(text.encode()).kernel("follow")({"links": links}, 1, 1)
    assert links["to"].numpy()[0] == 2
    text = text.replace("  %source =", "  store i64 0, ptr addrspace(1) %links\n  %source =")
    with refused("writes `links`", kind=metal2vulkan.UnsupportedError):
        device.library(text.encode()).kernel("follow")({"links": links}, 1, 1)


def test_a_buffer_is_a_tensor(device):
    transpose = device.library(ROOT / "tests/cases/tensors/handles.ll").kernel("transpose")
    a, b = device.buffer([[1, 2, 3], [4, 5, 6]], "f2"), device.zeros((3, 2))
    transpose({"A": a, "B": b}, (3, 2), (3, 2))
    assert b.numpy().tolist() == [[1, 4], [2, 5], [3, 6]]
    with refused("`B`", "shape (3, 2)", "(2, 3)"):
        transpose({"A": a, "B": b.reshape(2, 3)}, 1, 1)


def test_constants_gates_and_threadgroup_memory(device, shaders):
    values, memory = device.buffer([1, 2, 3, 4], "f4"), {"threadgroup_memory": {"tile": 16}}
    biased = shaders.kernel("reverse", {"has_bias": True, 1: 0.5})
    biased({"values": values, "bias": 10}, 4, 2, **memory)
    assert values.numpy().tolist() == [12.5, 11.5, 14.5, 13.5]
    plain = shaders.kernel("reverse", {"has_bias": False, "step": 0})
    plain({"values": values, "bias": 10}, 4, 4, **memory)
    assert values.numpy().tolist() == [13.5, 14.5, 11.5, 12.5]
    assert shaders.kernel("reverse", {"step": 0.0, 0: 0}) is plain

    with refused("needs threadgroup float *tile"):
        plain({"values": values}, 4, 4)
    with pytest.warns(metal2vulkan.ShaderWarning, match="has_bias"):
        unsure = shaders.kernel("reverse", {"step": 1})
    with refused("`bias` exists only if", "has_bias"):
        unsure({"values": values, "bias": 10}, 4, 4, **memory)


def test_linked_functions_fill_a_table(device):
    library = device.library(ROOT / "tests/cases/linking/table.ll")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", metal2vulkan.ShaderWarning)
        kernel = library.kernel(link=[ROOT / "tests/data/linked/steps.ll"])
    data = device.buffer([3, 3], "u4")
    kernel(
        {"steps": ["twice", None], "sums": [], "data": data, "size": device.zeros(1, "u4")}, 2, 2
    )
    assert data.numpy().tolist() == [6, 0]


def test_textures_and_samplers(device, shaders):
    source, target = (
        device.texture(np.array([[0, 8]], "f4")),
        device.texture(np.zeros((1, 4), "f4")),
    )
    enlarge = shaders.kernel("enlarge")
    enlarge({"source": source, "filter": device.sampler("linear"), "target": target}, 4, 4)
    assert target.numpy().tolist() == [[0, 2, 6, 8]]
    enlarge({0: source, "filter": device.sampler("linear", "repeat"), 1: target}, 4, 4)
    assert target.numpy().tolist() == [[2, 2, 6, 6]]


def test_textures_in_an_argument_buffer(device):
    kernel = device.library(ROOT / "tests/cases/textures/argument-buffer.ll").kernel()
    maps = [device.texture(np.array([row], "f4")) for row in ([1, 2], [10, 20, 30, 40])]
    scene = {
        "maps": maps,
        "filter": device.sampler("linear"),
        "result": device.texture(np.zeros((1, 3), "u4")),
    }
    kernel({"scene": scene}, 2, 2)
    assert scene["result"].numpy().tolist() == [[321, 465, 0]]
    with refused("`scene.maps[1]`", "2d texture that gives float", "r32uint"):
        kernel({"scene": scene | {"maps": [maps[0], scene["result"]]}}, 2, 2)


def test_the_engines_are_compared(vulkan):
    scale, given = vulkan.library(SHADERS).kernel("scale"), scaling(vulkan)
    comparison = scale.compare(given, 4, 4)
    assert comparison and str(comparison) == "the engines agree on 4 values"
    assert given["out"].numpy().tolist() == [11, 19, 31, 39]
    scale.interpret(given | {"gain": 0.0}, 4, 4)
    assert given["out"].numpy().tolist() == [1, -1, 1, -1]
    with refused("out", kind=metal2vulkan.Error):
        scale.compare(given | {"in": vulkan.zeros(5)}, 5, 5)


def test_a_kernel_shows_its_signature(shaders):
    assert repr(shaders.kernel("scale")) == (
        "kernel void scale(\n"
        "    const float *in [[buffer(0)]],\n"
        "    float *out [[buffer(1)]],\n"
        "    const float &gain [[buffer(2)]],\n"
        "    const short *offsets [[buffer(5)]])"
    )
    with pytest.warns(metal2vulkan.ShaderWarning):
        reverse = shaders.kernel("reverse", {"has_bias": True})
    assert repr(reverse).splitlines()[:2] == [
        "constant bool has_bias [[function_constant(0)]];",
        "constant float step [[function_constant(1)]];  // not set",
    ]
    add = (
        metal2vulkan.Device("reference")
        .library(corpus("mlx-0.32/mlx.metallib"))
        .kernel("vv_Addfloat32")
    )
    assert repr(add).endswith("size [[buffer(3)]] /* optional */)")


@pytest.mark.parametrize(
    ("change", "parts"),
    [
        (lambda d: {"gian": 1.0}, ["no argument 'gian'", "const float &gain"]),
        (lambda d: {3: 1.0}, ["no argument 3"]),
        (lambda d: {2: 1.0}, ["`gain` is given twice"]),
        (lambda d: {2.0: 1.0}, ["index must be an integer"]),
        (lambda d: {"in": d.zeros(4, "i4")}, ["`in`", "const float *", "float32, and not int32"]),
        (lambda d: {"in": d.zeros(16, "u1")}, ["`in`", "not uint8", "`view`"]),
        (lambda d: {"in": np.zeros(4)}, ["`in`", "not float64", "`astype`"]),
        (lambda d: {"in": b"12345"}, ["`in`", "5 bytes"]),
        (lambda d: {"out": np.zeros(4, "f4")}, ["`out`", "writes it", "needs a Buffer"]),
        (lambda d: {"out": 1.0}, ["`out`", "writes it"]),
        (lambda d: {"gain": "1"}, ["`gain`", "cannot be float32"]),
        (lambda d: {"gain": True}, ["`gain`", "cannot be float32"]),
        (lambda d: {"gain": 1e39}, ["`gain`", "too large"]),
        (lambda d: {"gain": [1.0, 2.0]}, ["`gain`", "4 bytes", "given 8"]),
        (lambda d: {"gain": d.zeros(0)}, ["`gain`", "const float &", "4 bytes", "given 0"]),
        (lambda d: {"gain": d.sampler()}, ["`gain`", "Sampler"]),
        (lambda d: {"offsets": [1.0, 2.0]}, ["`offsets`", "const short *", "cannot be int16"]),
        (lambda d: {"offsets": [1, 32768]}, ["`offsets`", "32768 is outside"]),
        (lambda d: {"offsets": [1, -(2**70)]}, ["`offsets`", "is outside"]),
        (lambda d: {"in": metal2vulkan.Device("reference").zeros(4)}, ["`in`", "another device"]),
    ],
)
def test_a_wrong_argument_is_named_with_its_declaration(device, shaders, change, parts):
    given = scaling(device)
    with refused(*parts, kind=metal2vulkan.UsageError):
        shaders.kernel("scale")(given | change(device), 4, 4)
    assert not given["out"].numpy().any()


@pytest.mark.parametrize(
    ("change", "parts"),
    [
        ({"flag": 2}, ["`p.flag`", "`bool`"]),
        ({"small": 1e6}, ["`p.small`", "`half`", "too large"]),
        ({"pair": [1]}, ["`p.pair`", "`int[2]`", "2 values"]),
        ({"pair": [1, 0.5]}, ["`p.pair[1]`", "cannot be int32"]),
        ({"point": [1, 2, 3, 4]}, ["`p.point`", "shape (3,)"]),
        ({"inner": {"big": -1}}, ["`p.inner.big`", "`ulong`", "-1 is outside"]),
        ({"inner": {}}, ["`p.inner`", "`big` is not given"]),
        ({"inner": 1}, ["`p.inner`", "a dict of big"]),
        ({"other": 1}, ["`p`", "no member 'other'", "flag, small"]),
    ],
)
def test_a_wrong_member_is_named_by_its_path(device, shaders, change, parts):
    with refused(*parts):
        shaders.kernel("words")({"p": PARAMS | change, "out": device.zeros(12, "u4")}, 12, 12)


def test_a_wrong_launch_is_refused(device, shaders):
    scale, given = shaders.kernel("scale"), scaling(device)
    for sizes, part in [
        ({"grid": 4}, "`threadgroup`"),
        ({"threadgroup": 4}, "`grid`"),
        ({"grid": 4, "groups": 1, "threadgroup": 4}, "not both"),
        ({"grid": -1, "threadgroup": 4}, "`grid`"),
        ({"grid": 4.0, "threadgroup": 4}, "integer"),
        ({"grid": (1, 1, 1, 1), "threadgroup": 4}, "one to three"),
        ({"groups": 2**31, "threadgroup": 4}, "`grid`"),
        ({"grid": 4, "threadgroup": 0}, "threadgroup"),
        ({"grid": 4, "threadgroup": 2048}, "2048"),
    ]:
        with refused(part, kind=metal2vulkan.Error):
            scale(given, **sizes)
    del given["gain"]
    with refused("also needs const float &gain"):
        scale(given, 4, 4)


def test_a_wrong_function_or_constant_is_refused(shaders):
    with refused("scale", kind=metal2vulkan.UsageError):
        shaders.kernel("scael")
    with refused("fragment", "not kernel", kind=metal2vulkan.UsageError):
        shaders.kernel("paint")
    with refused("no function constant 'stpe'", "float step"):
        shaders.kernel("reverse", {"stpe": 1})
    with refused("`has_bias`", "`bool`"):
        shaders.kernel("reverse", {"has_bias": "false"})
