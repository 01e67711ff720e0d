"""Pictures, against what their geometry gives."""

import numpy as np
import pytest
from support import ROOT, refused

import metal2vulkan

# The left half of the target.
CORNERS = np.array([[-1, -1, 0.5], [0, -1, 0.5], [-1, 1, 0.5], [0, 1, 0.5]], "f4")
WHITE = np.ones((4, 4), "f4")
PLAIN = {"shift": [0, 0, 0], "tint": [1, 1, 1, 1]}
STRIP = {"attributes": {"at": CORNERS, "color": WHITE}, "primitive": "triangle_strip"}


def test_vertices_are_drawn_to_an_array(shaders):
    given = {"vertex.0": [1, 0, 0], "tint": [1, 0, 0.2, 1]}
    picture = shaders.pipeline().draw((2, 1), given, clear=(1, 2, 3, 4), **STRIP)
    assert (picture.dtype, picture.tolist()) == (np.uint8, [[[1, 2, 3, 4], [255, 0, 51, 255]]])


def test_a_fragment_function_covers_the_target(shaders):
    pipeline = shaders.pipeline(vertex=False)
    picture = pipeline.draw((2, 2), {"tint": [4, 8, 1, 1]}, format="rg32float")
    assert picture.tolist() == [[[1, 2], [3, 2]], [[1, 6], [3, 6]]]


def test_indices_instances_formats_and_blending(device, shaders):
    colors = np.array([[255, 0, 0, 0], [0, 51, 0, 0]], "u1")
    picture = shaders.pipeline().draw(
        (2, 1),
        PLAIN,
        attributes={0: device.buffer(CORNERS)},
        instance_attributes={"color": (colors, "rgba8unorm")},
        indices=[0, 1, 2, 2, 1, 3],
        blend=("one", "one"),
    )
    assert picture.tolist() == [[[255, 51, 0, 0], [0, 0, 0, 0]]]


def test_draws_add_up_in_a_texture_behind_a_depth_test(device, shaders):
    target = device.texture(np.zeros((1, 2), "f4"), is_target=True)
    depth = device.texture(np.ones((1, 2), "f4"), "depth32float", is_target=True)
    pipeline = shaders.pipeline()
    for shade, x, z in [(1, 0, 0), (2, 0, 0.25), (3, 1, 0.25)]:
        given = {"shift": [x, 0, z], "tint": [shade] * 4}
        pipeline.draw_into(target, given, depth=depth, depth_test="less", **STRIP)
    assert (target.numpy().tolist(), depth.numpy().tolist()) == ([[1, 3]], [[0.5, 0.75]])
    assert not pipeline.draw((2, 1), PLAIN, cull="back", **STRIP).any()


def test_both_engines_draw_the_example_alike(vulkan):
    devices = [vulkan, metal2vulkan.Device("reference")]
    one, other = (it.library(ROOT / "examples/dusk.ll").pipeline().draw((20, 8)) for it in devices)
    assert len(np.unique(one.reshape(-1, 4), axis=0)) > 50
    assert np.abs(one.astype(int) - other).max() <= 1


@pytest.mark.parametrize(
    ("change", "parts"),
    [
        ({"attributes": {"ta": CORNERS}}, ["no attribute 'ta'", "float3 at"]),
        ({"attributes": {"at": CORNERS}}, ["color"]),
        ({"attributes": {"at": CORNERS.astype("f8"), "color": WHITE}}, ["`at`", "float64"]),
        ({"attributes": {"at": CORNERS, "color": WHITE[:2]}}, ["`color` has 2 rows", "needs 4"]),
        ({"indices": [0, 1, 4]}, ["has 4 rows", "needs 5"]),
        ({"indices": [-1]}, ["`indices`", "-1"]),
        ({"primitive": "quads"}, ["quads", "triangle_strip"]),
        ({"format": "rgba9"}, ["rgba9"]),
        ({"clear": 0.5}, ["cannot be uint8"]),
        ({"colour": 1}, ["no setting `colour`"]),
    ],
)
def test_a_wrong_draw_is_refused(shaders, change, parts):
    with refused(*parts, kind=metal2vulkan.Error):
        shaders.pipeline().draw((2, 1), PLAIN, **(STRIP | change))


def test_a_wrong_texture_is_refused(device, shaders):
    with refused("3 channels"):
        device.texture(np.zeros((2, 2, 3), "u1"))
    with refused("uint8", "float32"):
        device.texture(np.zeros((2, 2, 4), "f4"), "rgba8unorm")
    plain = device.texture(np.zeros((1, 4), "f4"), writable=False)
    given = {"source": plain, "filter": device.sampler(), "target": plain}
    with refused("`target`", "not `writable`"):
        shaders.kernel("enlarge")(given, 4, 4)
    with refused("`source`", "2d texture", "3d"):
        volume = device.texture(np.zeros((2, 2, 2), "f4"), kind="3d")
        shaders.kernel("enlarge")(given | {"source": volume}, 4, 4)
