"""Buffers, their views, and their way to and from NumPy and DLPack."""

import gc

import numpy as np
import pytest
from support import refused

import metal2vulkan
from metal2vulkan import bfloat16


class Foreign:
    """Speaks only DLPack, as another library's tensor would."""

    def __init__(self, source):
        self.source = source

    def __dlpack__(self, **options):
        return self.source.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.source.__dlpack_device__()


class Older(Foreign):
    def __dlpack__(self, stream=None):
        return self.source.__dlpack__()


@pytest.mark.parametrize("dtype", ["?", "i1", "u2", "i4", "u8", "f2", "f4", "c8", bfloat16])
def test_an_array_comes_back(device, dtype):
    array = np.arange(15).reshape(3, 5).astype(dtype)
    found = device.buffer(array).numpy()
    assert (found.dtype, found.tolist()) == (array.dtype, array.tolist())


def test_any_layout_on_the_host_gives_rows_in_order(device):
    array = np.arange(24, dtype="f4").reshape(4, 6)
    for given in [array.T, array[::2, ::-1], np.asfortranarray(array), array.astype(">f4")]:
        buffer = device.buffer(given)
        assert buffer.dtype == np.float32
        assert buffer.view("u1").numpy().tobytes() == given.astype("<f4").tobytes()


def test_no_axes_and_no_elements(device):
    assert device.buffer(np.float32(3)).numpy() == 3
    assert device.zeros((0, 3)).numpy().shape == (0, 3)
    assert device.zeros(4)[4:].numpy().size == 0


def test_views_share_memory(device):
    buffer = device.buffer(np.arange(12, dtype="u1").reshape(4, 3))
    buffer[1] = [20, 21, 22]
    buffer[-1, 1:] = 9
    buffer.reshape(-1)[:1].write(np.array([7], "u1"))
    assert buffer.numpy().ravel().tolist() == [7, 1, 2, 20, 21, 22, 6, 7, 8, 9, 9, 9]
    assert buffer.reshape(3, 4).view("u2")[0].numpy().tolist() == [0x0107, 0x1402]


def test_a_copy_may_overlap_its_source(device):
    buffer = device.buffer(np.arange(6, dtype="i4"))
    buffer[1:5] = buffer[:4]
    buffer[:1] = buffer[5:]
    assert buffer.numpy().tolist() == [5, 0, 1, 2, 3, 5]


def test_a_view_outlives_its_buffer_and_its_device():
    view = metal2vulkan.Device().buffer(np.arange(4, dtype="i4"))[2:]
    gc.collect()
    assert view.numpy().tolist() == [2, 3]


@pytest.mark.parametrize("wrapper", [Foreign, Older])
def test_dlpack_goes_both_ways(device, wrapper):
    array = np.arange(6, dtype="f2").reshape(2, 3).T
    buffer = device.buffer(wrapper(array))
    assert np.array_equal(np.from_dlpack(wrapper(buffer)), array)

    floats = device.buffer([1.5, -3e30], bfloat16)
    copy = device.buffer(wrapper(floats))
    assert (copy.dtype, copy.view("u2").numpy().tolist()) == (bfloat16, [0x3FC0, 0xF217])
    # NumPy has no such type, and must not be told that these are integers.
    with pytest.raises((BufferError, RuntimeError), match="dtype"):
        np.from_dlpack(floats)


def test_dlpack_gives_only_copies(device):
    with pytest.raises(BufferError):
        np.from_dlpack(device.zeros(1), copy=False)


@pytest.mark.parametrize(
    ("make", "parts"),
    [
        (lambda d: d.buffer([1.5], "i4"), ["cannot be int32"]),
        (lambda d: d.buffer([256], "u1"), ["256 is outside uint8"]),
        (lambda d: d.buffer(np.array([1e9]), "f2"), ["too large for float16"]),
        (lambda d: d.buffer(["a"]), ["holds numbers"]),
        (lambda d: d.buffer([[1], [2, 3]]), ["inhomogeneous"]),
        (lambda d: d.buffer(np.ma.masked_array([1], [True])), ["mask"]),
        (lambda d: d.buffer(b"abc", "f4"), ["3 bytes"]),
        (lambda d: d.zeros(-1), ["must lie from 0"]),
        (lambda d: d.zeros(4)[::2], ["step"]),
        (lambda d: d.zeros((2, 2))[:, 0], ["gaps"]),
        (lambda d: d.zeros(4)[[0]], ["an index is"]),
        (lambda d: d.zeros(4).reshape(3), ["reshape"]),
        (lambda d: d.zeros(3, "u1").view("u2"), ["3 bytes"]),
        (lambda d: d.zeros(2).write(np.zeros(2, "i4")), ["float32", "int32"]),
        (lambda d: d.zeros(2).write(np.zeros(3, "f4")), ["(2,)", "(3,)"]),
    ],
)
def test_what_does_not_fit_is_refused(device, make, parts):
    with refused(*parts):
        make(device)


def test_too_much_memory_is_refused(device):
    for shape in [2**50, (2**40, 2**40)]:
        with pytest.raises(metal2vulkan.Error):
            device.zeros(shape)
    with pytest.raises(IndexError):
        device.zeros(4)[4]


def test_a_buffer_is_true_or_false_as_an_array_is(device):
    assert (bool(device.zeros(1)), bool(device.buffer([2]))) == (False, True)
    with pytest.raises(ValueError, match="ambiguous"):
        bool(device.zeros(2))
