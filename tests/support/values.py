"""Random shapes, values and quantizations. `rng` is the fixture of that name."""

import ml_dtypes
import numpy as np

from .tensors import feed, result


def random_shape(rng, ranks=(0, 4), dims=(1, 5)):
    """Both ranges include their ends."""
    rank = rng.integers(*ranks, endpoint=True)
    return tuple(rng.integers(*dims, rank, endpoint=True).tolist())


def broadcast_shapes(rng, count=2, **ranges):
    """Shapes that broadcast together. `ranges` are those of `random_shape`."""
    whole = random_shape(rng, **ranges)

    def part():
        first = rng.integers(len(whole) + 1) if rng.random() < 0.4 else 0
        return tuple(1 if rng.random() < 0.3 else dim for dim in whole[first:])

    return [part() for _ in range(count)]


def random_values(rng, dtype, shape, low=None, high=None):
    """From `low` to `high` inclusive: by default -4 to 4, or all values of an integer type."""
    if dtype == "bool":
        return np.asarray(rng.random(shape) < 0.5)
    if dtype == "string":
        words = [rng.bytes(rng.integers(3)).hex().encode() for _ in range(int(np.prod(shape)))]
        return np.array(words, object).reshape(shape)
    whole = "int" in dtype
    limits = ml_dtypes.iinfo(dtype) if whole else None
    low = low if low is not None else limits.min if whole else -4
    high = high if high is not None else limits.max if whole else 4
    if whole:
        values = rng.integers(low, high, shape, "uint64" if low >= 0 else "int64", endpoint=True)
    else:
        values = rng.uniform(low, high, shape)
    if "complex" in dtype:
        values = values + 1j * rng.uniform(low, high, shape)
    return np.asarray(values).astype(dtype)


def random_quantization(rng, dtype, span=8.0):
    """Fields for a Tensor whose levels cover about `span`. An int16 has zero point 0."""
    limits = ml_dtypes.iinfo(dtype)
    levels = limits.max - limits.min
    offset = 0 if dtype == "int16" else limits.min + round(levels * rng.uniform(0.25, 0.75))
    return {"scale": float(np.float32(span * rng.uniform(0.6, 1.4) / levels)), "zero_point": offset}


def random_feed(rng, kind, shape, low=None, high=None):
    """An input of random values. A `kind` such as "qint8" is that type, quantized at random."""
    dtype = kind.removeprefix("q")
    fields = random_quantization(rng, dtype) if kind != dtype else {}
    return feed(random_values(rng, dtype, shape, low, high), **fields)


def random_result(rng, kind, span=8.0):
    """An output to go with `random_feed`."""
    dtype = kind.removeprefix("q")
    return result(dtype, **(random_quantization(rng, dtype, span) if kind != dtype else {}))


def real_values(tensor):
    """What the values of a Tensor with one scale stand for, in float32 as kernels see them."""
    return (tensor.values.astype("float32") - tensor.zero_point) * np.float32(tensor.scale)


def levels_for(real, tensor):
    """The nearest values of a quantized Tensor, by the rounding of src/ops/quantization.h."""
    limits = ml_dtypes.iinfo(tensor.dtype)
    scaled = np.rint(np.asarray(real, "float32") * (np.float32(1) / np.float32(tensor.scale)))
    levels = np.where(np.isnan(scaled), limits.min, scaled + tensor.zero_point)
    return np.asarray(np.clip(levels, limits.min, limits.max)).astype(tensor.dtype)


def spread_scales(tensor, shape):
    """The scale and the zero point of a Tensor, as arrays that broadcast to `shape`."""

    def spread(entries):
        if tensor.block_shape is None:
            return np.reshape(
                entries, (-1, *[1] * (len(shape) - tensor.axis - 1)) if np.ndim(entries) else ()
            )
        table = entries.values
        blocks = (
            np.arange(size) // block % count
            for size, block, count in zip(shape, tensor.block_shape, table.shape, strict=True)
        )
        return table[np.ix_(*blocks)]

    return spread(tensor.scale).astype("float32"), spread(tensor.zero_point)
