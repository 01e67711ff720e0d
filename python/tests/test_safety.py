"""What would end or corrupt the interpreter. Each risk is taken in a process of its own."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import ROOT, SHADERS, corpus, refused, run_python

import metal2vulkan

START = "device = metal2vulkan.Device()\nshaders = device.library(sys.argv[1])\n"


def test_a_grid_far_past_its_buffers_is_harmless():
    code = """
near, out, far = device.zeros(4), device.zeros(4), device.zeros(4)
shaders.kernel("scale")({"in": near, "out": out, "gain": 1.0, "offsets": [1, 1]}, 1 << 22, 256)
links = {"from": out, "to": far, "inner": {"bias": 1}}
shaders.kernel("follow")({"links": links}, 1 << 22, 256)
print(near.numpy(), out.numpy(), far.numpy())
"""
    assert run_python(START + code, SHADERS) == "[0. 0. 0. 0.] [1. 1. 1. 1.] [2. 2. 2. 2.]"


def test_a_number_that_a_kernel_follows_leads_nowhere():
    code = """
own = np.array([1, 2], "u8")
for address in [8, 1 << 40, 2**64 - 8, own.ctypes.data]:
    numbers = device.buffer([address], "u8")
    shaders.kernel("wild")({"numbers": numbers}, 1, 1)
    assert numbers.numpy()[0] == 0
print(own)
"""
    assert run_python(START + code, SHADERS) == "[1 2]"


def test_bytes_cannot_stand_for_pointers(device, shaders):
    for given in [device.zeros(3, "u8"), bytes(24), {"from": 4096, "to": 4096, "inner": None}]:
        with refused("`links"):
            shaders.kernel("follow")({"links": given}, 1, 1)


def test_what_is_dropped_lives_until_its_launches_end():
    code = """
import gc
out = device.zeros(64)
for turn in range(300):
    links = {"from": device.buffer(np.full(64, turn, "f4")), "to": out, "inner": {"bias": 1}}
    shaders.kernel("follow")({"links": links}, 64, 64)
    del links
    device.buffer(np.full(64, -1, "f4"))
del shaders, device
gc.collect()
print(set(out.numpy().tolist()))
"""
    assert run_python(START + code, SHADERS) == "{300.0}"


def test_the_interpreter_can_end_with_work_under_way():
    code = """
values = device.zeros(1 << 16)
for _ in range(300):
    shaders.kernel("scale")({0: values, 1: values, 2: 1.0, 5: [1, 1]}, 1 << 16, 64)
print("queued")
"""
    assert run_python(START + code, SHADERS) == "queued"


def test_a_forked_child_is_refused_and_leaves_its_parent_whole(monkeypatch):
    # When a process ends, the validation layer waits for a thread that a child does not have.
    monkeypatch.delenv("VK_INSTANCE_LAYERS", raising=False)
    code = """
import os, signal
values, scale = device.buffer([1.0], "f4"), shaders.kernel("scale")
def double():
    scale({0: values, 1: values, 2: 2.0, 5: [0, 0]}, 1, 1)
for _ in range(130):
    device.zeros(1)
double()
if os.fork() == 0:
    signal.alarm(60)
    for use in [values.numpy, metal2vulkan.Device]:
        try:
            use()
        except metal2vulkan.Error as error:
            print(error, flush=True)
    del values, scale, shaders, device
    sys.exit()
status = os.wait()[1]
double()
print(status, values.numpy())
"""
    *errors, parent = run_python(START + code, SHADERS).splitlines()
    assert ["opened before a fork" in it for it in errors] == [True, True]
    assert parent == "0 [4.]"


def test_forked_workers_share_an_open_library():
    code = """
import multiprocessing
library = metal2vulkan.Library(sys.argv[1])
def name_of(name):
    return library.describe(name)["name"]
names = library.names()[:4000]
with multiprocessing.get_context("fork").Pool(4) as pool:
    print(pool.map(name_of, names) == names)
"""
    assert run_python(code, corpus("mlx-0.32/mlx.metallib")) == "True"


def test_arrays_that_launches_take_do_not_pile_up():
    code = """
import resource
def most_mebibytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
large, out = np.ones(4 << 20, "f4"), device.zeros(4)
before = most_mebibytes()
for _ in range(100):
    shaders.kernel("scale")({0: large, 1: out, 2: 1.0, 5: [1, 1]}, 4, 4)
print(most_mebibytes() - before)
"""
    # The launches take 1,600 MiB in all.
    assert int(run_python(START + code, SHADERS)) < 800


def test_ctrl_c_ends_a_launch_that_waits_for_room_in_the_queue():
    code = """
import os, signal
values, scale = device.zeros(4), shaders.kernel("scale")
given = {0: values, 1: values, 2: 1.0, 5: [1, 1]}
scale(given, 256, 256)
device.wait()
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.alarm(1)
try:
    # These would take the driver hours.
    while True:
        scale(given, (1 << 23, 1 << 8), 256)
except KeyboardInterrupt:
    print("interrupted", flush=True)
    os._exit(0)
"""
    assert run_python(START + code, SHADERS) == "interrupted"


def test_a_kernel_that_traces_rays_is_refused(vulkan):
    with refused("acceleration structures", kind=metal2vulkan.UnsupportedError):
        vulkan.library(ROOT / "tests/data/rays.ll").kernel("depth")


def test_threads_share_a_device(device, shaders):
    def count_to(end):
        value = device.zeros(1)
        for _ in range(end):
            shaders.kernel("scale")({0: value, 1: value, 2: 1.0, 5: [1, 1]}, 1, 1)
        return value.numpy()[0]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(count_to, range(40, 48))) == list(range(40, 48))


@pytest.mark.parametrize("work", ["translate", "interpret"])
def test_other_threads_run_meanwhile(work):
    device = metal2vulkan.Device("reference", cache=False)
    shaders, values = device.library(SHADERS), device.zeros(4096)
    scale, may_go, has_run = shaders.kernel("scale"), threading.Event(), []
    other = threading.Thread(target=lambda: (may_go.wait(), has_run.append(True)))
    interval = sys.getswitchinterval()
    # From here on only a thread that gives the GIL up lets another run.
    sys.setswitchinterval(1000)
    try:
        other.start()
        may_go.set()
        for _ in range(200):
            if work == "translate":
                shaders.translate("reverse")
            else:
                scale({0: values, 1: values, 2: 1.0, 5: [1, 1]}, 4096, 64)
            if has_run:
                break
        assert has_run
    finally:
        sys.setswitchinterval(interval)
        other.join()
