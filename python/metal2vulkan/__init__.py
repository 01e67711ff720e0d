"""Runs Apple's compiled Metal shaders on any Vulkan device.

    device = metal2vulkan.Device()
    add = device.library("mlx.metallib").kernel("vv_Addfloat32")
    a, c = device.buffer(np.arange(8, dtype="f4")), device.zeros(4, "f4")
    add({"a": a, "b": a[4:], "c": c, "size": 4}, grid=4, threadgroup=4)
    c.numpy()

A `Library` also lists, describes and translates its functions without a device.
"""

from ._native import VERSION as __version__
from .arrays import bfloat16
from .buffer import Buffer
from .device import Device
from .drawing import Pipeline
from .errors import (
    ArgumentError,
    DeviceError,
    Error,
    InternalError,
    LimitError,
    MalformedError,
    ShaderWarning,
    UnsupportedError,
    UsageError,
)
from .kernel import Comparison, Kernel
from .library import Library, Shader
from .signature import Argument
from .texture import Sampler, Texture

__all__ = [
    "Argument",
    "ArgumentError",
    "Buffer",
    "Comparison",
    "Device",
    "DeviceError",
    "Error",
    "InternalError",
    "Kernel",
    "Library",
    "LimitError",
    "MalformedError",
    "Pipeline",
    "Sampler",
    "Shader",
    "ShaderWarning",
    "Texture",
    "UnsupportedError",
    "UsageError",
    "__version__",
    "bfloat16",
]
