"""The operators of src/ops/layout on random cases, against NumPy and LiteRT."""

import numpy as np
import pytest
from support import broadcast_shapes, const
from support.moves import Cases

cases = Cases()


def padded(x, pairs, value):
    result = np.full(
        [d + sum(pair) for d, pair in zip(x.shape, pairs, strict=True)], value, x.dtype
    )
    result[(*(slice(a, a + d) for d, (a, _) in zip(x.shape, pairs, strict=True)), ...)] = x
    return result


def dilated(x, steps, value):
    spans = [max((d - 1) * step + 1, 0) for d, step in zip(x.shape, steps, strict=True)]
    result = np.full(spans, value, x.dtype)
    result[tuple(slice(None, None, step) for step in steps)] = x
    return result


def draw_margins(draw, limits):
    pairs = [[draw.integer(0, limit), draw.integer(0, limit)] for limit in limits]
    return np.array(pairs, int).reshape(-1, 2)


@cases("float32 int8 string")
def reshape(draw):
    x = draw.values(draw.shape(0))
    shape = [*draw.rng.permutation(x.shape).astype(int).tolist(), 1]
    listed = list(shape)
    if x.size and draw.chance():
        listed[draw.axis(len(shape))] = -1
    if draw.chance():
        return draw.case("RESHAPE", [draw.given(x)], x.reshape(shape), new_shape=listed)
    return draw.case("RESHAPE", [draw.given(x), draw.given(listed, "int32")], x.reshape(shape))


@cases("float32 int8 string")
def squeeze(draw):
    x = draw.values(draw.shape())
    axes = [i - x.ndim * draw.chance() for i in range(x.ndim) if x.shape[i] == 1 and draw.chance()]
    return draw.case("SQUEEZE", [x], x.squeeze(tuple(axes) or None), squeeze_dims=axes)


@cases("float32 int8 string")
def expand_dims(draw):
    x = draw.values(draw.shape(0))
    axis = draw.axis(x.ndim + 1)
    return draw.case("EXPAND_DIMS", [x, draw.indices(axis)], np.expand_dims(x, axis))


@cases("int8 int32 int64", ["uint8", "int16", "uint32", "int64"])
def bitcast(draw):
    target = np.dtype(draw.rng.choice(["uint8", "int16", "int32", "uint64"]))
    shape, width = draw.shape(), np.dtype(draw.dtype).itemsize
    x = draw.values((*shape, target.itemsize // width) if target.itemsize > width else shape)
    shape = (*shape, width // target.itemsize) if target.itemsize < width else shape
    return draw.case("BITCAST", [x], x.reshape(-1).view(target).reshape(shape))


@cases()
def shape(draw):
    x = draw.values(draw.shape(0))
    dtype = "int64" if draw.chance() else "int32"
    return draw.case("SHAPE", [x], np.array(x.shape, dtype), out_type=dtype)


@cases()
def rank(draw):
    x = draw.values(draw.shape(0))
    return draw.case("RANK", [x], np.int32(x.ndim))


@cases("int32 int64", ["int32", "int64"])
def broadcast_args(draw):
    shapes = broadcast_shapes(draw.rng, dims=(0, 4))
    expected = np.array(np.broadcast_shapes(*shapes), draw.dtype)
    return draw.case("BROADCAST_ARGS", [draw.given(s, draw.dtype) for s in shapes], expected)


@cases("float32 float16 int8 int64 bool string")
def fill(draw):
    shape, value = draw.shape(0), draw.values(())
    inputs = [draw.indices(shape), draw.given(value)]
    return draw.case("FILL", inputs, np.full(shape, value, value.dtype))


@cases("float32 int32 int64")
def zeros_like(draw):
    x = draw.values(draw.shape(0))
    return draw.case("ZEROS_LIKE", [x], np.full(x.shape, draw.zero(), x.dtype))


@cases("float32 int32 int64", ["float32", "int32", "int64"])
def range_(draw):
    unit = 0.25 if draw.dtype == "float32" else 1
    start, delta = draw.integer(-9, 9) * unit, draw.integer(1, 4) * unit * (-1) ** draw.chance()
    limit = start + np.sign(delta) * draw.integer(0, 20) * unit
    inputs = [draw.given(number, draw.dtype) for number in (start, limit, delta)]
    return draw.case("RANGE", inputs, np.arange(start, limit, delta, draw.dtype))


@cases("float32 int8 int64 string")
def slice_(draw):
    x = draw.values(draw.shape())
    begin = [draw.integer(0, d - draw.for_litert) for d in x.shape]
    size = [draw.integer(-1, d - first) for d, first in zip(x.shape, begin, strict=True)]
    box = tuple(slice(a, None if n < 0 else a + n) for a, n in zip(begin, size, strict=True))
    dtype = "int64" if draw.chance() else "int32"
    return draw.case("SLICE", [x, draw.given(begin, dtype), draw.given(size, dtype)], x[box])


def draw_subscripts(draw, shape):
    def subscript(size):
        if size and draw.chance(0.25):
            return draw.axis(size)
        bounds = (None if draw.chance(0.4) else draw.integer(-6, 6) for _ in range(2))
        return slice(*bounds, draw.integer(1, 3) * (-1) ** draw.chance(0.3))

    subscripts = [subscript(size) for size in shape]
    first = draw.integer(0, len(shape) - draw.for_litert)
    if draw.chance():
        # In LiteRT an ellipsis always takes at least one axis.
        subscripts[first : draw.integer(first + draw.for_litert, len(shape))] = [...]
    else:
        del subscripts[max(first, 1) :]
    if draw.chance():
        subscripts.insert(draw.integer(0, len(subscripts)), None)
    return subscripts


@cases("float32 int8 int64 string")
def strided_slice(draw):
    x = draw.values(draw.shape())
    subscripts = draw_subscripts(draw, x.shape)

    def mask(holds):
        return sum(1 << i for i, subscript in enumerate(subscripts) if holds(subscript))

    def entries(s):
        if isinstance(s, slice):
            return s.start or 0, s.stop or 0, s.step
        return (s, s + 1, 1) if isinstance(s, int) else (0, 0, 1)

    lists = [draw.indices(column, False) for column in zip(*map(entries, subscripts), strict=True)]
    return draw.case(
        "STRIDED_SLICE",
        [x, *lists],
        np.asarray(x[tuple(subscripts)], x.dtype),
        begin_mask=mask(lambda s: isinstance(s, slice) and s.start is None),
        end_mask=mask(lambda s: isinstance(s, slice) and s.stop is None),
        ellipsis_mask=mask(lambda s: s is ...),
        new_axis_mask=mask(lambda s: s is None),
        shrink_axis_mask=mask(lambda s: isinstance(s, int)),
    )


@cases()
def strided_slice_with_offset(draw):
    x = draw.values(draw.shape())
    begin = [draw.integer(0, d - draw.for_litert) for d in x.shape]
    size = [draw.integer(draw.for_litert, d - a) for d, a in zip(x.shape, begin, strict=True)]
    steps = [draw.integer(1, 2) for _ in x.shape]
    box = tuple(slice(a, a + n, step) for a, n, step in zip(begin, size, steps, strict=True))
    inputs = [x, draw.given(begin, "int32"), const(size), const(steps)]
    return draw.case("STRIDED_SLICE", inputs, x[box], offset=True)


@cases()
def split(draw):
    shape, parts = list(draw.shape()), draw.integer(1, 3)
    axis = draw.axis(len(shape))
    shape[axis] *= parts
    x = draw.values(shape)
    return draw.case("SPLIT", [draw.given(axis), x], np.split(x, parts, axis), num_splits=parts)


@cases()
def split_v(draw):
    x = draw.values(draw.shape())
    axis = draw.axis(x.ndim)
    cuts = sorted(draw.integer(0, x.shape[axis]) for _ in range(draw.integer(0, 3)))
    sizes = np.diff([0, *cuts, x.shape[axis]])
    if draw.chance():
        sizes[draw.axis(len(sizes))] = -1
    inputs = [x, draw.indices(sizes), draw.given(axis)]
    return draw.case("SPLIT_V", inputs, np.split(x, cuts, axis), num_splits=len(sizes))


@cases()
def unpack(draw):
    shape = list(draw.shape())
    axis = draw.axis(len(shape))
    shape[axis] = draw.integer(1, 4)
    x = draw.values(shape)
    parts = [part.squeeze(axis) for part in np.split(x, shape[axis], axis)]
    return draw.case("UNPACK", [x], parts, num=len(parts), axis=axis)


@cases("float32 int8 int16 int64 bool")
def transpose(draw):
    x = draw.values(draw.shape(1, 5))
    order = draw.rng.permutation(x.ndim) - x.ndim * draw.chance(0.2)
    return draw.case("TRANSPOSE", [draw.given(x), draw.indices(order, False)], x.transpose(order))


def draw_blocks(draw):
    block = draw.integer(1, 3)
    n, h, w, c = (draw.integer(draw.for_litert, 3) for _ in range(4))
    cells = draw.values((n, h, w, block, block, c))
    space = cells.transpose(0, 1, 3, 2, 4, 5).reshape(n, h * block, w * block, c)
    return block, space, cells.reshape(n, h, w, block * block * c)


@cases()
def depth_to_space(draw):
    block, space, depth = draw_blocks(draw)
    return draw.case("DEPTH_TO_SPACE", [depth], space, block_size=block)


@cases()
def space_to_depth(draw):
    block, space, depth = draw_blocks(draw)
    return draw.case("SPACE_TO_DEPTH", [space], depth, block_size=block)


@cases("float32 int8 int64 string")
def tile(draw):
    x = draw.values(draw.shape(1, 3))
    multiples = [draw.integer(draw.for_litert, 3) for _ in x.shape]
    return draw.case("TILE", [x, draw.indices(multiples)], np.tile(x, multiples))


@cases()
def broadcast_to(draw):
    shape = draw.shape()
    x = draw.values([1 if draw.chance() else d for d in shape[draw.integer(0, len(shape)) :]])
    expected = np.broadcast_to(x, shape)
    return draw.case("BROADCAST_TO", [x, draw.indices(shape)], expected, version=2)


@cases()
def reverse(draw):
    x = draw.values(draw.shape())
    axes = [draw.axis(x.ndim)] if draw.for_litert else np.flatnonzero(draw.rng.random(x.ndim) < 0.5)
    return draw.case("REVERSE_V2", [x, draw.indices(axes, False)], np.flip(x, tuple(axes)))


@cases("float32 float16 int8 int64 bool")
def concatenation(draw):
    shape = list(draw.shape())
    axis, parts = draw.axis(len(shape)), []
    for _ in range(draw.integer(1, 4)):
        shape[axis] = draw.integer(0, 4)
        parts.append(draw.values(shape))
    inputs = [draw.given(part) for part in parts]
    return draw.case("CONCATENATION", inputs, np.concatenate(parts, axis), axis=axis)


@cases()
def pack(draw):
    shape = draw.shape(0, 3)
    parts = [draw.values(shape) for _ in range(draw.integer(1, 4))]
    axis, inputs = draw.axis(len(shape) + 1), [draw.given(part) for part in parts]
    return draw.case("PACK", inputs, np.stack(parts, axis), values_count=len(parts), axis=axis)


@cases()
def pad(draw):
    x = draw.values(draw.shape())
    pairs = draw_margins(draw, [2] * x.ndim)
    return draw.case("PAD", [x, draw.indices(pairs)], padded(x, pairs, draw.zero()))


@cases()
def padv2(draw):
    x, value = draw.values(draw.shape()), draw.values(())
    pairs = draw_margins(draw, [2] * x.ndim)
    return draw.case("PADV2", [x, draw.indices(pairs), draw.given(value)], padded(x, pairs, value))


@cases()
def mirror_pad(draw):
    x = draw.values(draw.shape())
    mode = "reflect" if draw.chance() else "symmetric"
    pairs = draw_margins(draw, [max(d - (mode == "reflect"), 0) for d in x.shape])
    return draw.case("MIRROR_PAD", [x, draw.indices(pairs)], np.pad(x, pairs, mode), mode=mode)


@cases()
def stablehlo_pad(draw):
    x, value = draw.values(draw.shape(1, 3)), draw.values(())
    interior = [draw.integer(0, 2) for _ in x.shape]
    spread = dilated(x, np.add(interior, 1), value)
    low = [draw.integer(-((d - draw.for_litert) // 2), 2) for d in spread.shape]
    high = [draw.integer(-((d - draw.for_litert) // 2), 2) for d in spread.shape]
    whole = padded(spread, np.maximum(np.transpose([low, high]), 0), value)
    crop = tuple(slice(max(-a, 0), b if b < 0 else None) for a, b in zip(low, high, strict=True))
    options = {"edge_padding_low": low, "edge_padding_high": high, "interior_padding": interior}
    return draw.case("STABLEHLO_PAD", [x, draw.given(value)], whole[crop], **options)


@cases()
def dilate(draw):
    x, value = draw.values(draw.shape(1, 3)), draw.values(())
    steps = [draw.integer(1, 3) for _ in x.shape]
    inputs = [x, draw.given(steps), draw.given(value)]
    return draw.case("DILATE", inputs, dilated(x, steps, value))


def draw_space_and_batch(draw):
    """A space array, its block shape and margins, and the batch array that they give."""
    blocks = [draw.integer(1, 3) for _ in range(draw.integer(1, 2 if draw.for_litert else 3))]
    counts = [draw.integer(1, 3) for _ in blocks]
    spans = np.multiply(blocks, counts)
    pairs = draw_margins(draw, (spans - draw.for_litert) // 2)
    batch, channels = draw.integer(1, 2), draw.integer(draw.for_litert, 3)
    space = draw.values((batch, *(spans - pairs.sum(1)), channels))
    whole = padded(space, [(0, 0), *pairs, (0, 0)], draw.zero())
    phases = [
        whole[(slice(None), *map(slice, phase, spans, blocks))] for phase in np.ndindex(*blocks)
    ]
    return space, [draw.indices(blocks, False), draw.indices(pairs, False)], np.concatenate(phases)


@cases()
def space_to_batch(draw):
    space, lists, batch = draw_space_and_batch(draw)
    return draw.case("SPACE_TO_BATCH_ND", [space, *lists], batch)


@cases()
def batch_to_space(draw):
    space, lists, batch = draw_space_and_batch(draw)
    return draw.case("BATCH_TO_SPACE_ND", [batch, *lists], space)


def with_diagonal(matrices, diagonal):
    result, places = matrices.copy(), np.arange(diagonal.shape[-1])
    result[..., places, places] = diagonal
    return result


@cases()
def matrix_diag(draw):
    x = draw.values(draw.shape(1, 3))
    zeros = np.full((*x.shape, x.shape[-1]), draw.zero(), x.dtype)
    return draw.case("MATRIX_DIAG", [x], with_diagonal(zeros, x))


@cases()
def matrix_set_diag(draw):
    x = draw.values(draw.shape(2))
    diagonal = draw.values((*x.shape[:-2], min(x.shape[-2:])))
    return draw.case("MATRIX_SET_DIAG", [x, diagonal], with_diagonal(x, diagonal))


@pytest.mark.parametrize("name", cases.names)
def test_agrees_with_numpy(rng, name):
    cases.check_numpy(rng, name)


@pytest.mark.parametrize("name", cases.names)
def test_agrees_with_litert(rng, name):
    cases.check_litert(rng, name)
