"""NumPy arrays to and from the bytes of tensors. A type is a value of TfLiteType."""

import functools
import importlib
import itertools
import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core

Array = NDArray[Any]

_Kind = _core.ElementKind
_BY_NAME = {name: type_ for type_, (name, _, _) in _core.element_types.items()}
NO_TYPE, STRING, BFLOAT16 = _BY_NAME["no type"], _BY_NAME["string"], _BY_NAME["bfloat16"]

# The types that NumPy stores as tensors do.
PLAIN_DTYPES: dict[int, np.dtype[Any]] = {
    type_: np.dtype(name)
    for type_, (name, kind, bits) in _core.element_types.items()
    if bits >= 8 and kind != _Kind.MINI_FLOAT
}
PLAIN_TYPES = {dtype: type_ for type_, dtype in PLAIN_DTYPES.items()}
# These take a byte for each element here, and so many bits in a tensor.
_PACKED_BITS = {type_: bits for type_, (_, _, bits) in _core.element_types.items() if 0 < bits < 8}
# A byte holds a packed integer, or the bits of a float8.
_STAND_INS: dict[int, type[np.generic]] = {
    type_: np.uint8 if kind == _Kind.UNSIGNED else np.int8
    for type_, (_, kind, bits) in _core.element_types.items()
    if 0 < bits <= 8 and type_ not in PLAIN_DTYPES
}
_STAND_INS[STRING] = np.bytes_


@functools.cache
def dtype_of(type_: int) -> np.dtype[Any]:
    if type_ in PLAIN_DTYPES:
        return PLAIN_DTYPES[type_]
    if type_ != BFLOAT16:
        return np.dtype(_STAND_INS.get(type_, np.object_))
    try:
        bfloat16: np.dtype[Any] = np.dtype(importlib.import_module("ml_dtypes").bfloat16)
    except ImportError:
        return np.dtype(np.uint16)
    return bfloat16


def type_of(array: Array) -> int:
    """NO_TYPE if no tensor can hold the array."""
    if array.dtype.kind in "OSUT":
        return STRING
    return BFLOAT16 if array.dtype.name == "bfloat16" else PLAIN_TYPES.get(array.dtype, NO_TYPE)


def fits(array: Array, type_: int) -> bool:
    if type_ == STRING:
        return type_of(array) == STRING
    return array.dtype == dtype_of(type_) and not array.dtype.hasobject


def is_viewable(type_: int) -> bool:
    """Whether `decode` gives the tensor's own memory."""
    return type_ != STRING and type_ not in _PACKED_BITS


def to_array(value: ArrayLike, type_: int) -> Array:
    """`value` in row-major order and in this machine's byte order, for a tensor of `type_`."""
    if type_ == STRING and not isinstance(value, np.ndarray):
        return np.array(_whole_strings(value), object)
    array = np.asarray(value, order="C")
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))


def encode(array: Array, type_: int) -> Array | bytes:
    """The bytes of a tensor, for an array that `fits`."""
    if type_ == STRING:
        return _join_strings(array)
    return _pack(array, _PACKED_BITS[type_]) if type_ in _PACKED_BITS else array


def frozen(encoded: Array | bytes) -> bytes:
    return encoded if isinstance(encoded, bytes) else encoded.tobytes()


def decode(memory: _core.Memory) -> Array:
    type_, shape = memory.type, memory.shape
    buffer: Any = memory  # Before Python 3.12, NumPy's types know only the built-in buffers.
    if type_ in PLAIN_DTYPES:
        return np.ndarray(shape, PLAIN_DTYPES[type_], buffer)
    if type_ == STRING:
        return _split_strings(bytes(memory), shape)
    if type_ in _PACKED_BITS:
        return _unpack(np.frombuffer(buffer, dtype_of(type_)), _PACKED_BITS[type_], shape)
    if dtype_of(type_).hasobject:
        raise ValueError("A resource or a variant has no value that NumPy could hold.")
    return np.ndarray(shape, dtype_of(type_), buffer)


def _whole_strings(value: object) -> object:
    """Python's own strings for NumPy's, whose trailing zero bytes NumPy would take for padding."""
    if isinstance(value, list | tuple):
        return [_whole_strings(item) for item in value]
    if isinstance(value, np.ndarray) and value.ndim == 0:
        # Alone, a string has nothing to be padded to. But NumPy stores b"" as one zero byte.
        is_binary = value.dtype.kind == "S" and value.itemsize > 1
        return value.tobytes() if is_binary else value.item()
    if isinstance(value, np.bytes_):
        return b"".join([value])
    return str.__str__(value) if isinstance(value, np.str_) else value


def _join_strings(array: Array) -> bytes:
    items: Iterable[Any] = array.flat if array.ndim else [_whole_strings(array)]
    strings = [item.encode() if isinstance(item, str) else item for item in items]
    for item in strings:
        if not isinstance(item, bytes):
            raise ValueError(f"A string tensor holds bytes or str, not {type(item).__name__}.")
    offsets = list(itertools.accumulate(map(len, strings), initial=4 * (len(strings) + 2)))
    if offsets[-1] > np.iinfo(np.int32).max:
        raise ValueError(f"A string tensor holds under 2 GiB, not {offsets[-1]} bytes.")
    return np.array([len(strings), *offsets], np.int32).tobytes() + b"".join(strings)


def _split_strings(data: bytes, shape: tuple[int, ...]) -> Array:
    count = math.prod(shape)
    if count and (len(data) < 4 * (count + 2) or np.frombuffer(data, np.int32, 1)[0] != count):
        raise ValueError(f"The tensor does not hold the strings of its shape {list(shape)}.")
    offsets = np.frombuffer(data, np.int32, count + 1, 4).tolist() if count else []
    return np.array([data[a:b] for a, b in itertools.pairwise(offsets)], object).reshape(shape)


def _pack(array: Array, bits: int) -> bytes:
    low = -(1 << bits - 1) if array.dtype.kind == "i" else 0
    high = low + (1 << bits) - 1
    if array.size and not low <= array.min() <= array.max() <= high:
        raise ValueError(
            f"A tensor of {bits} bits holds {low} to {high}, not {array.min()} to {array.max()}."
        )
    rows = array.reshape(-1, 1).view(np.uint8)
    digits = np.unpackbits(rows, axis=1, count=bits, bitorder="little")
    return np.packbits(digits, axis=None, bitorder="little").tobytes()


def _unpack(packed: Array, bits: int, shape: tuple[int, ...]) -> Array:
    # Each element goes to the top of its byte, and comes down again with its sign.
    shifts = np.array(range(8 - bits, -1, -bits), packed.dtype)
    elements: Array = (packed[:, np.newaxis] << shifts) >> shifts[0]
    return elements.reshape(-1)[: math.prod(shape)].reshape(shape)
