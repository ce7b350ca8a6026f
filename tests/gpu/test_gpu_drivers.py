"""Which driver is chosen, and what it need not offer. Each test has a process to itself."""

import os
import shutil
import subprocess
import sys

import pytest
from support.gpu import BACKEND_FLAGS, need_driver
from support.paths import BUILD, ROOT

# A quantized product with three sums after it would take seven buffers if all were fused.
PRELUDE = """
import ctypes as c, os, sys
import numpy as np
from support import Graph, Interpreter, Model, const, feed, result, run
from support.gpu import delegates_of, gpu_delegate

rng, graph = np.random.default_rng(0), Graph()
def levels(*shape): return rng.integers(-9, 9, shape, "int8")
def byte_input(): return feed(levels(2, 6), scale=1.0, zero_point=0)
def byte_result(): return result("int8", scale=1.0, zero_point=0)
weights = const(levels(6, 6), scale=0.0625, zero_point=0)
bias = const(levels(6).astype("int32") * 16, scale=0.0625, zero_point=0)
y = graph.add("FULLY_CONNECTED", [byte_input(), weights, bias], byte_result())
for _ in range(3):
    y = graph.add("ADD", [y, byte_input()], byte_result())
model = Model(graph)

def check(flags, allows_software):
    with gpu_delegate("opengl", experimental_flags=flags | 1) as gpu:
        if not allows_software:
            del os.environ["TWITE_GPU_SOFTWARE"]
        with Interpreter(model, delegate=gpu) as interpreter:
            assert np.array_equal(interpreter(model.feeds)[0], run(model)[0])
            assert delegates_of(interpreter) == {gpu}
"""

UNDER_GLX = """
x11, gl = c.CDLL("libX11.so.6"), c.CDLL("libGL.so.1")
for function in (x11.XOpenDisplay, gl.glXCreateNewContext, gl.glXGetCurrentContext,
                 gl.glXCreatePbuffer, gl.glXGetCurrentDrawable):
    function.restype = c.c_void_p
gl.glXChooseFBConfig.restype = c.POINTER(c.c_void_p)
gl.glGetString.restype = c.c_char_p
RGBA, HEIGHT, WIDTH, VERSION = 0x8014, 0x8040, 0x8041, 0x1F02
display = c.c_void_p(x11.XOpenDisplay(None))
config = c.c_void_p(gl.glXChooseFBConfig(display, 0, None, c.byref(c.c_int()))[0])
size = (c.c_int * 5)(WIDTH, 1, HEIGHT, 1, 0)
drawable = c.c_void_p(gl.glXCreatePbuffer(display, config, size))
context = c.c_void_p(gl.glXCreateNewContext(display, config, RGBA, None, True))
assert gl.glXMakeContextCurrent(display, drawable, drawable, context)
version = gl.glGetString(VERSION)
check(4, allows_software=True)
assert (gl.glXGetCurrentContext(), gl.glXGetCurrentDrawable()) == (context.value, drawable.value)
assert gl.glGetString(VERSION) == version
"""


def execute(program, status=0, **environment):
    """What the program and the library log."""
    done = subprocess.run(
        [sys.executable, "-c", PRELUDE + program],
        cwd=ROOT / "tests",
        env={**os.environ, "TWITE_LOG": "info", **environment},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == status, done.stderr
    return done.stderr


@pytest.fixture
def only_software():
    """An environment that hides any real GPU."""
    for backend in BACKEND_FLAGS:
        need_driver(backend)
    vendors = {
        "OCL_ICD_VENDORS": "/etc/OpenCL/vendors/pocl.icd",
        "__EGL_VENDOR_LIBRARY_FILENAMES": "/usr/share/glvnd/egl_vendor.d/50_mesa.json",
    }
    if not all(map(os.path.exists, vendors.values())) or os.path.exists("/dev/dri"):
        pytest.skip("PoCL and llvmpipe cannot be made the only drivers")
    return vendors


@pytest.fixture
def plain_gpu(only_software, tmp_path):
    """An environment in which llvmpipe passes for a GPU, as plain_egl.c describes."""
    (tmp_path / "libEGL.so.1").symlink_to(BUILD / "tests" / "libplain_egl.so")
    real = subprocess.check_output(["cc", "-print-file-name=libEGL.so.1"], text=True).strip()
    paths = {"LD_LIBRARY_PATH": str(tmp_path), "REAL_EGL": real}
    return {**only_software, **paths, "EGL_PLATFORM": "surfaceless"}


@pytest.fixture
def x_display():
    if shutil.which("Xvfb") is None:
        pytest.skip("Xvfb is not installed")
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


@pytest.mark.parametrize(("flags", "drivers"), [(0, 2), (2, 1), (4, 1)])
def test_software_drivers_are_refused(only_software, flags, drivers):
    log = execute(f"check({flags}, allows_software=False)", status=1, **only_software)
    assert log.split("TwiteError: ")[1].count("is a software driver") == drivers


@pytest.mark.parametrize("allows_software", [False, True])
def test_the_plainest_gpu_works_and_is_preferred_to_pocl(plain_gpu, allows_software):
    assert "on OpenGL (Plain GPU)" in execute(f"check(0, {allows_software})", **plain_gpu)


def test_a_current_glx_context_is_set_aside_and_restored(x_display):
    need_driver("opengl")
    assert "on OpenGL" in execute(UNDER_GLX, DISPLAY=x_display)
