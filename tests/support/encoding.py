"""NumPy arrays to and from the bytes of a tensor. Types go by NumPy's and ml_dtypes' names."""

from itertools import pairwise

import ml_dtypes
import numpy as np

PACKED_BITS = {"int4": 4, "uint4": 4, "int2": 2}


def type_name(values):
    return "string" if values.dtype.kind in "OSU" else values.dtype.name


def as_array(values, dtype=None):
    """Plain Python numbers become int32 or float32, and strings an object array of bytes."""
    array = np.asarray(values)
    if (dtype or type_name(array)) == "string":
        items = np.asarray(values, object)
        encoded = [item.encode() if isinstance(item, str) else item for item in items.flat]
        return np.array(encoded, object).reshape(items.shape)
    if dtype is None and not isinstance(values, np.ndarray | np.generic):
        dtype = {"i": "int32", "f": "float32"}.get(array.dtype.kind)
    return array.astype(getattr(ml_dtypes, str(dtype), dtype)) if dtype else array


def to_bytes(values):
    name = type_name(values)
    if name == "string":
        offsets = 4 * (values.size + 2) + np.cumsum([0, *map(len, values.flat)])
        return np.array([values.size, *offsets], "<i4").tobytes() + b"".join(values.flat)
    if name in PACKED_BITS:
        bits = values.astype(np.int8).reshape(-1, 1) >> np.arange(PACKED_BITS[name]) & 1
        return np.packbits(bits, axis=None, bitorder="little").tobytes()
    return values.tobytes()


def from_bytes(data, name, shape):
    count = int(np.prod(shape))
    if name == "string":
        offsets = np.frombuffer(data, "<i4", count + 1, 4) if count else []
        return np.array([data[a:b] for a, b in pairwise(offsets)], object).reshape(shape)
    if name in PACKED_BITS:
        width = PACKED_BITS[name]
        bits = np.unpackbits(np.frombuffer(data, np.uint8), count=count * width, bitorder="little")
        levels = bits.reshape(count, width) @ (1 << np.arange(width))
        return levels.astype(name).reshape(shape)
    return np.frombuffer(data, name).reshape(shape)
