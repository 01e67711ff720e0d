import os

import pytest
from support import SHADERS

import metal2vulkan


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    os.environ["METAL2VULKAN_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def vulkan(own_cache):
    try:
        return metal2vulkan.Device()
    except metal2vulkan.DeviceError as error:
        pytest.fail(f"{error}. Run `tools/setup`, and then `. .cache/env`")


@pytest.fixture(scope="session", params=["vulkan", "reference"])
def device(request, own_cache):
    """Each engine in turn."""
    if request.param == "reference":
        return metal2vulkan.Device("reference")
    return request.getfixturevalue("vulkan")


@pytest.fixture(scope="session")
def shaders(device):
    return device.library(SHADERS)
