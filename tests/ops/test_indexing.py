"""The operators of src/ops/indexing, against NumPy and LiteRT."""

import numpy as np
import pytest
from support import Graph, Model, assert_close, assert_refused, feed, one_op, random_shape, run
from support.moves import WHOLE_BYTE_TYPES, Cases

cases = Cases()
NUMBER_TYPES = ["bool", "int8", "uint16", "float16", "float32", "int64", "uint64", "float64"]


def nonempty_shape(draw, lowest_rank=1, highest_rank=3):
    return random_shape(draw.rng, (lowest_rank, highest_rank), (1, 4))


def draw_tuples(draw, extents, counts):
    """Tuples that index `extents`, along the last axis of an array of shape `counts`."""
    return (draw.rng.random((*counts, len(extents))) * extents).astype(int)


def any_indices(draw, values):
    return draw.given(values, draw.rng.choice(["int16", "int32", "int64"]))


@cases("float32 int8 int64 bool")
def gather(draw):
    batch, before, after, counts = (draw.shape(0, 1) for _ in range(4))
    size = draw.integer(1, 5)
    x = draw.values((*batch, *before, size, *after))
    indices = draw.rng.integers(size, size=(*batch, *counts))
    expected = np.empty((*batch, *before, *counts, *after), x.dtype)
    for item in np.ndindex(batch):
        expected[(*item, ...)] = np.take(x[item], indices[item], len(before))
    axis = len(batch) + len(before) - x.ndim * draw.chance()
    batch_dims = len(batch) - indices.ndim * (draw.chance() and len(counts) > 0)
    inputs = [draw.given(x), any_indices(draw, indices)]
    return draw.case("GATHER", inputs, expected, axis=axis, batch_dims=batch_dims)


@cases("float32 int8 int64 string")
def gather_nd(draw):
    indexed, rest, counts = (
        nonempty_shape(draw, draw.for_litert),
        draw.shape(0, 1),
        draw.shape(0, 2),
    )
    x, tuples = draw.values((*indexed, *rest)), draw_tuples(draw, indexed, counts)
    expected = np.empty((*counts, *rest), x.dtype)
    for item in np.ndindex(counts):
        expected[(*item, ...)] = x[(*tuples[item], ...)]
    return draw.case("GATHER_ND", [draw.given(x), any_indices(draw, tuples)], expected)


@cases("float32 int8 uint8 int64 bool", NUMBER_TYPES)
def scatter_nd(draw):
    indexed, rest, counts = nonempty_shape(draw), draw.shape(0, 1), draw.shape(1, 2)
    updates, tuples = draw.values((*counts, *rest)), draw_tuples(draw, indexed, counts)
    expected = np.zeros((*indexed, *rest), updates.dtype)
    for item in np.ndindex(counts):
        expected[(*tuples[item], ...)] += updates[(*item, ...)]
    inputs = [draw.indices(tuples, False), updates, draw.indices(expected.shape, False)]
    return draw.case("SCATTER_ND", inputs, expected)


@cases("float32 int8 int64", WHOLE_BYTE_TYPES)
def sparse_to_dense(draw):
    shape, count = nonempty_shape(draw), draw.integer(draw.for_litert, 5)
    tuples = draw_tuples(draw, shape, [count])
    values, default = draw.values((count,) if draw.chance() else ()), draw.values(())
    expected = np.full(shape, default)
    for place, value in zip(tuples, np.broadcast_to(values, count), strict=True):
        expected[tuple(place)] = value
    if len(shape) == 1 and draw.chance():
        tuples = tuples.reshape(() if count == 1 else count)
    inputs = [draw.indices(tuples), draw.indices(shape), values, default]
    return draw.case("SPARSE_TO_DENSE", inputs, expected, validate_indices=False)


@cases("float32 int8 int64 bool", WHOLE_BYTE_TYPES)
def one_hot(draw):
    indices, depth = draw.rng.integers(-2, 6, draw.shape(0, 3)), draw.integer(0, 4)
    on, off, axis = draw.values(()), draw.values(()), draw.integer(-1, indices.ndim)
    expected = np.moveaxis(np.where(indices[..., None] == np.arange(depth), on, off), -1, axis)
    return draw.case(
        "ONE_HOT", [draw.indices(indices), draw.given(depth), on, off], expected, axis=axis
    )


@cases("float32 int8 int64 bool", NUMBER_TYPES)
def where(draw):
    shape = draw.shape()
    x = draw.values(shape) * (draw.rng.random(shape) < 0.5)  # Negative floats leave -0.0.
    return draw.case("WHERE", [draw.given(x)], np.argwhere(x))


@cases("float32 int8 int16 int64", NUMBER_TYPES)
def unique(draw):
    pool = draw.values(4)
    x = draw.rng.choice(np.concatenate([pool, pool * False]), draw.integer(0, 12))
    distinct = list(dict.fromkeys(x.tolist()))
    dtype = "int64" if draw.chance() else "int32"
    places = np.array([distinct.index(value) for value in x.tolist()], dtype)
    return draw.case("UNIQUE", [x], [np.array(distinct, x.dtype), places], idx_out_type=dtype)


@cases("float32 uint8 int16 int64", WHOLE_BYTE_TYPES)
def reverse_sequence(draw):
    x = draw.values(draw.shape(2))
    batch, time = draw.rng.permutation(x.ndim)[:2].tolist()
    lengths = [draw.integer(0, x.shape[time]) for _ in range(x.shape[batch])]
    expected = x.copy()
    for sequence, length in zip(np.moveaxis(expected, (batch, time), (0, 1)), lengths, strict=True):
        sequence[:length] = sequence[:length][::-1].copy()
    inputs = [x, draw.indices(lengths)]
    return draw.case("REVERSE_SEQUENCE", inputs, expected, seq_dim=time, batch_dim=batch)


@cases("float32 float16 int8 int64 bool")
def dynamic_update_slice(draw):
    x = draw.values(draw.shape())
    update = draw.values([draw.integer(min(d, 1) * draw.chance(0.9), d) for d in x.shape])
    start = draw.rng.integers(-2, 6, x.ndim)
    first = start.clip(0, np.subtract(x.shape, update.shape))
    expected = x.copy()
    expected[tuple(map(slice, first, first + update.shape))] = update
    return draw.case("DYNAMIC_UPDATE_SLICE", [x, update, draw.indices(start)], expected)


class Windows:
    """Random dimension numbers for StableHLO's gather and scatter."""

    def __init__(self, draw):
        self.operand = draw.values(nonempty_shape(draw))
        rank = self.operand.ndim
        self.collapsed = [axis for axis in range(rank) if draw.chance(0.4)]
        self.sizes = [
            1 if axis in self.collapsed else draw.integer(1, size)
            for axis, size in enumerate(self.operand.shape)
        ]
        self.started = draw.rng.permutation(rank)[: draw.integer(1, rank)].tolist()
        self.counts = draw.shape(1, 2)
        self.vectors = draw.rng.integers(-2, 5, (*self.counts, len(self.started)))
        self.vector_axis = draw.integer(0, len(self.counts))
        indices = np.moveaxis(self.vectors, -1, self.vector_axis)
        is_implicit = indices.shape[self.vector_axis :] == (1,) and not draw.for_litert
        self.indices = draw.indices(indices[..., 0] if is_implicit else indices)

        self.window = [size for axis, size in enumerate(self.sizes) if axis not in self.collapsed]
        stack_rank = len(self.counts) + len(self.window)
        self.in_stack = sorted(draw.rng.permutation(stack_rank)[: len(self.window)].tolist())

    def starts(self):
        for item in np.ndindex(self.counts):
            start = np.zeros(self.operand.ndim, int)
            start[self.started] = self.vectors[item]
            yield item, start

    def stack(self, windows):
        """Rearranges an array of shape [counts, sizes]."""
        windows = windows.reshape(*self.counts, *self.window)
        return np.moveaxis(windows, range(len(self.counts), windows.ndim), self.in_stack)


@cases(dtypes=WHOLE_BYTE_TYPES)
def stablehlo_gather(draw):
    w = Windows(draw)
    windows = np.empty((*w.counts, *w.sizes), w.operand.dtype)
    for item, start in w.starts():
        first = start.clip(0, np.subtract(w.operand.shape, w.sizes))
        windows[item] = w.operand[tuple(map(slice, first, first + w.sizes))]
    model, expected = draw.case(
        "STABLEHLO_GATHER",
        [w.operand, w.indices],
        w.stack(windows),
        offset_dims=w.in_stack,
        collapsed_slice_dims=w.collapsed,
        start_index_map=w.started,
        index_vector_dim=w.vector_axis,
        slice_sizes=w.sizes,
    )
    model.graphs[0].output_tensors()[0].shape = expected[0].shape  # LiteRT takes the rank from it.
    return model, expected


COMBINATIONS = {
    None: lambda _, update: update,
    "STABLEHLO_ADD": np.add,
    "STABLEHLO_MULTIPLY": np.multiply,
    "STABLEHLO_MAXIMUM": np.maximum,
    "STABLEHLO_MINIMUM": np.minimum,
}


def computation(name, dtype):
    old, update = feed(0, dtype), feed(0, dtype)
    graph = Graph([old, update], None if name else [update])
    if name:
        graph.add(name, [old, update], dtype)
    return graph


@cases("int8 int32 int64", NUMBER_TYPES)
def stablehlo_scatter(draw):
    w = Windows(draw)
    # The order of overlapping updates is open, so LiteRT is asked only where it has no effect.
    name = draw.rng.choice(list(COMBINATIONS)[draw.for_litert :])
    windows, expected = draw.values((*w.counts, *w.sizes)), w.operand.copy()
    for item, start in w.starts():
        for inside in np.ndindex(*w.sizes):
            place = tuple(start + inside)
            if all(0 <= i < size for i, size in zip(place, expected.shape, strict=True)):
                with np.errstate(over="ignore", invalid="ignore"):
                    expected[place] = COMBINATIONS[name](expected[place], windows[item][inside])
    model, expected = draw.case(
        "STABLEHLO_SCATTER",
        [w.operand, w.indices, w.stack(windows)],
        expected,
        update_window_dims=w.in_stack,
        inserted_window_dims=w.collapsed,
        scatter_dims_to_operand_dims=w.started,
        index_vector_dim=w.vector_axis,
        update_computation_subgraph_index=1,
    )
    return Model(*model.graphs, computation(name, draw.dtype)), expected


@pytest.mark.parametrize("name", cases.names)
def test_agrees_with_numpy(rng, name):
    cases.check_numpy(rng, name)


@pytest.mark.parametrize("name", cases.names)
def test_agrees_with_litert(rng, name):
    cases.check_litert(rng, name)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "float64"])
def test_to_unique_no_nan_equals_another(dtype):
    x = feed([1, np.nan, np.inf, np.nan, np.inf], dtype)
    values, places = run(one_op("UNIQUE", [x], [dtype, "int32"]))
    assert_close(values, x.values[:4])
    assert places.tolist() == [0, 1, 2, 3, 2]


def test_one_hot_compares_all_64_bits():
    model = one_op("ONE_HOT", [np.array([2**32 + 1, 1]), 2, 1, 0], "int32", axis=-1)
    assert_close(run(model)[0], [[0, 0], [0, 1]])


X = np.arange(6, dtype=np.float32).reshape(2, 3)
ROWS = {
    "offset_dims": [1],
    "collapsed_slice_dims": [0],
    "start_index_map": [0],
    "index_vector_dim": 1,
    "slice_sizes": [1, 3],
}
BAD_NODES = [
    ("GATHER", [X, [2]], {}, "index 2 is out of bounds for axis 0 of size 2"),
    ("GATHER", [X, [-1]], {}, "index -1 is out of bounds"),
    ("GATHER", [X, [3]], {"axis": 1}, "index 3 is out of bounds for axis 1"),
    ("GATHER", [X[:0], [0]], {}, "out of bounds for axis 0 of size 0"),
    ("GATHER", [X, [0.0]], {}, "indices has type float32"),
    ("GATHER", [X, [0]], {"axis": 2}, "axis 2 is out of range"),
    ("GATHER", [X, [0, 0]], {"batch_dims": 1}, "batch_dims 1"),
    ("GATHER", [X, [0]], {"axis": 1, "batch_dims": 1}, "differ in their 1 batch axes"),
    ("GATHER_ND", [X, [0, 3]], {}, "index 3 is out of bounds for axis 1"),
    ("GATHER_ND", [X, [0, 0, 0]], {}, "no tuples"),
    ("GATHER_ND", [X, 0], {}, "no tuples"),
    ("SCATTER_ND", [[[2]], X[:1], [2, 3]], {}, "index 2 is out of bounds"),
    ("SCATTER_ND", [[[0]], X, [2, 3]], {}, r"updates must have shape \[1, 3\]"),
    ("SPARSE_TO_DENSE", [[4], [4], 1.0, 0.0], {}, "index 4 is out of bounds"),
    ("SPARSE_TO_DENSE", [[0], [2, 2], 1.0, 0.0], {}, "do not name elements"),
    ("SPARSE_TO_DENSE", [[0, 1], [2], [1.0], 0.0], {}, "there are 2 indices"),
    ("ONE_HOT", [[0], -1, 1.0, 0.0], {}, "negative"),
    ("ONE_HOT", [[0], 2, 1.0, 0], {}, "off value has type int32"),
    ("UNIQUE", [X], {}, "expected at least 2 outputs"),
    ("REVERSE_SEQUENCE", [X, [1, 4]], {"seq_dim": 1}, "length 4 is out of range"),
    ("REVERSE_SEQUENCE", [X, [1]], {"seq_dim": 1}, r"must have shape \[2\]"),
    ("REVERSE_SEQUENCE", [X, [1, 1]], {"seq_dim": 0}, "names axis 0 twice"),
    ("DYNAMIC_UPDATE_SLICE", [X, X.T, [0, 0]], {}, "does not fit"),
    ("DYNAMIC_UPDATE_SLICE", [X, X, [0]], {}, r"must have shape \[2\]"),
    ("STABLEHLO_GATHER", [X, [[0]]], ROWS | {"slice_sizes": [1, 4]}, "does not fit"),
    ("STABLEHLO_GATHER", [X, [[0]]], ROWS | {"slice_sizes": [2, 3]}, "axis 0 is collapsed"),
    ("STABLEHLO_GATHER", [X, [[0]]], ROWS | {"offset_dims": [2]}, "axis 2 is out of range"),
    ("STABLEHLO_GATHER", [X, [[0]]], ROWS | {"offset_dims": [0, 1]}, "do not add up"),
    ("STABLEHLO_GATHER", [X, [[0]]], ROWS | {"index_vector_dim": 3}, "index_vector_dim 3"),
    ("STABLEHLO_GATHER", [X, [[0, 0]]], ROWS, "2 components"),
]


@pytest.mark.parametrize(("name", "inputs", "options", "message"), BAD_NODES)
def test_bad_node_is_refused(name, inputs, options, message):
    assert_refused(one_op(name, inputs, "float32", **options), message)


@pytest.mark.parametrize(
    ("updates", "name", "message"),
    [(X, None, r"updates must have shape \[1, 3\]"), (X[:1], "POW", "update computation")],
)
def test_bad_scatter_is_refused(updates, name, message):
    model = one_op(
        "STABLEHLO_SCATTER",
        [X, [[0]], updates],
        "float32",
        update_window_dims=[1],
        inserted_window_dims=[0],
        scatter_dims_to_operand_dims=[0],
        index_vector_dim=1,
        update_computation_subgraph_index=1,
    )
    assert_refused(Model(*model.graphs, computation(name, "float32")), message)
