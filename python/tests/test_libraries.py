"""Opening, listing and translating, which need no device, and the disk cache."""

import shutil
import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import ROOT, SHADERS, corpus, refused, run_python

import metal2vulkan
from metal2vulkan import Library

LAUNCH = """
device = metal2vulkan.Device(cache=sys.argv[2])
values = device.buffer([2.0], "f4")
device.library(sys.argv[1]).kernel("scale")({0: values, 1: values, 2: 3.0, 5: [1]}, 1, 1)
print(values.numpy()[0], device.translations)
"""


def test_functions_are_listed_and_described():
    library = Library(SHADERS.read_bytes())
    assert (len(library), "scale" in library, list(library)[0]) == (9, True, "scale")
    assert library.names("p*") == ["place", "paint"]
    assert library.names("p*", stage="vertex") == ["place"]
    assert library.names("none*") == []
    assert library.describe("sc*")["arguments"][3]["index"] == 5
    with refused("no device", kind=metal2vulkan.UsageError):
        library.kernel("scale")
    with refused("shaders.ll: there is no entry point `scal`", kind=metal2vulkan.UsageError):
        Library(SHADERS).describe("scal")


@pytest.mark.parametrize("target", ["desktop", "portable", ROOT / "tests/data/gpu.json"])
def test_a_translation_is_valid(target):
    shader = Library(SHADERS).translate("reverse", {"has_bias": True}, target=target)
    assert [it["name"] for it in shader.reflection["descriptors"]] == ["values", "bias"]
    assert "OpControlBarrier" in shader.assembly()
    assert shutil.which("spirv-val"), "spirv-val is missing: run `tools/setup` and `. .cache/env`"
    subprocess.run(["spirv-val", "--target-env", "vulkan1.3", "-"], input=shader.spirv, check=True)


def test_options_are_those_of_the_library():
    library = Library(SHADERS)
    assert library.translate("scale", binding_model="table").reflection["table"]
    with refused("bindings_model", kind=metal2vulkan.UsageError):
        library.translate("scale", bindings_model="table")


def test_a_wheel_and_a_folder_give_what_their_library_does(tmp_path):
    plain = corpus("metal-rs/raytracing.metallib")
    with zipfile.ZipFile(tmp_path / "a.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
        wheel.write(plain, "a/lib/default.metallib")
    (tmp_path / "A.app/Contents").mkdir(parents=True)
    shutil.copy(plain, tmp_path / "A.app/Contents")
    sources = [plain, tmp_path / "a.whl", tmp_path / "A.app", (tmp_path / "a.whl").read_bytes()]
    assert len({Library(it, cache=False).translate("copyVertex").spirv for it in sources}) == 1


def test_a_bad_file_gives_its_own_kind_of_error(tmp_path):
    with pytest.raises(FileNotFoundError):
        Library(tmp_path / "missing")
    (tmp_path / "cut").write_bytes(corpus("metal-rs/raytracing.metallib").read_bytes()[:500])
    with refused("cut: at byte", kind=metal2vulkan.MalformedError):
        Library(tmp_path / "cut")
    with refused("curves", kind=metal2vulkan.UnsupportedError):
        Library(ROOT / "tests/cases/rays/refusals.ll").translate("curves")
    with refused("no such", kind=metal2vulkan.DeviceError):
        metal2vulkan.Device("no such")


def test_a_second_process_translates_nothing(tmp_path):
    assert [run_python(LAUNCH, SHADERS, tmp_path) for _ in range(2)] == ["7.0 1", "7.0 0"]


def test_a_damaged_entry_is_rebuilt(tmp_path):
    run_python(LAUNCH, SHADERS, tmp_path)
    for damage in [lambda it: it[: len(it) // 2], lambda it: it[:-9] + b"\xff" + it[-8:]]:
        for path in filter(lambda it: it.is_file(), tmp_path.rglob("*")):
            path.write_bytes(damage(path.read_bytes()))
        assert [run_python(LAUNCH, SHADERS, tmp_path) for _ in range(2)] == ["7.0 1", "7.0 0"]


def test_processes_share_a_cache(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        printed = list(pool.map(lambda _: run_python(LAUNCH, SHADERS, tmp_path), range(4)))
    assert {it.split()[0] for it in printed} == {"7.0"}
    assert run_python(LAUNCH, SHADERS, tmp_path) == "7.0 0"


def test_the_cache_is_on_by_default_and_can_be_off(tmp_path, monkeypatch):
    monkeypatch.delenv("METAL2VULKAN_CACHE")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    Library(SHADERS, cache=False).translate("scale")
    assert not list(tmp_path.iterdir())
    Library(SHADERS).translate("scale")
    assert list((tmp_path / "metal2vulkan").iterdir())
    # A file is in the way.
    assert Library(SHADERS, cache=SHADERS).translate("scale").spirv
