"""Runs models on the GPU delegate."""

import ctypes as c
import functools
import itertools
import os
from contextlib import contextmanager
from ctypes.util import find_library
from pathlib import Path

import pytest

from .paths import BUILD
from .runner import POINTER, SIZE, TwiteError

BACKEND_FLAGS = {"opencl": 2, "opengl": 4}
QUANTIZED_FLAG = 1
DELEGATE_OFFSET = 64  # Of TfLiteTensor::delegate.
Reporter = c.CFUNCTYPE(None, c.c_char_p)
LOADERS_AND_VENDORS = {
    "opencl": ("OpenCL", Path("/etc/OpenCL/vendors")),
    "opengl": ("EGL", Path("/usr/share/glvnd/egl_vendor.d")),
}


@functools.cache
def _has_driver(backend):
    loader, vendors = LOADERS_AND_VENDORS[backend]
    return any(vendors.glob("*")) and find_library(loader) is not None


def need_driver(backend):
    """Skips the test where none is installed. One that is installed must work."""
    os.environ["TWITE_GPU_SOFTWARE"] = "1"  # A software one will do for checking answers.
    if not _has_driver(backend):
        pytest.skip(f"no {backend} driver is installed")


@functools.cache
def _plugin():
    plugin = c.CDLL(str(BUILD / "libtwite_gpu_plugin.so"))
    plugin.tflite_plugin_create_delegate.restype = POINTER
    plugin.tflite_plugin_create_delegate.argtypes = [POINTER, POINTER, SIZE, Reporter]
    plugin.tflite_plugin_destroy_delegate.argtypes = [POINTER]
    return plugin


@contextmanager
def gpu_delegate(backend, **options):
    """Made by the plugin, with `options` as its keys and values."""
    need_driver(backend)
    options = {"experimental_flags": BACKEND_FLAGS[backend] | QUANTIZED_FLAG, **options}
    keys, values = (
        (c.c_char_p * len(options))(*(str(text).encode() for text in texts))
        for texts in (options, options.values())
    )
    messages = []
    delegate = _plugin().tflite_plugin_create_delegate(
        keys, values, len(options), Reporter(messages.append)
    )
    if not delegate:
        raise TwiteError(b"\n".join(messages).decode())
    try:
        yield delegate
    finally:
        _plugin().tflite_plugin_destroy_delegate(delegate)


def delegates_by_tensor(interpreter):
    """The one that computes each tensor, or None. The default one takes what the GPU leaves."""
    api, handle = interpreter.api, interpreter.handle
    assert api.InterpreterAllocateTensors(handle) == 0
    tensors = itertools.takewhile(
        bool, (api.InterpreterGetTensor(handle, i) for i in itertools.count())
    )
    return [POINTER.from_address(tensor + DELEGATE_OFFSET).value for tensor in tensors]


def delegates_of(interpreter):
    return set(delegates_by_tensor(interpreter)) - {None}
