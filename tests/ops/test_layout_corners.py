"""The layout operators on quantized tensors, large tensors, odd files and bad nodes."""

import numpy as np
import pytest
from support import (
    assert_agrees,
    assert_close,
    assert_refused,
    const,
    feed,
    one_op,
    random_quantization,
    random_values,
    result,
    run,
    run_steps,
)

INT_MAX = 2**31 - 1
X = np.arange(6, dtype=np.float32).reshape(2, 3)
IMAGE = np.zeros((1, 2, 2, 3), np.float32)
BY_WIDTH = ["int8", "int16", "float32", "int64", "complex128"]


@pytest.mark.parametrize("dtype", BY_WIDTH)
def test_transposes_of_whole_and_partial_tiles(rng, dtype):
    for _ in range(12):
        x = random_values(rng, dtype, rng.permutation([2, *rng.integers(1, 80, 2)]))
        order = rng.permutation(3)
        model = one_op("TRANSPOSE", [x, const(order, "int32")], dtype)
        assert_close(run(model)[0], x.transpose(order), atol=0, rtol=0)


def test_runs_of_every_length(rng):
    x = random_values(rng, "uint8", (5, 80))
    model = one_op("SLICE", [x, const([1, 3]), [4, 1]], "uint8")
    steps = [[x, [4, length]] for length in range(1, 71)]
    for length, (y,) in enumerate(run_steps(model, steps), 1):
        assert_close(y, x[1:, 3 : 3 + length])


@pytest.mark.parametrize("dtype", BY_WIDTH)
@pytest.mark.parametrize("value", [0, 77])
def test_margins_of_every_length(rng, dtype, value):
    x = random_values(rng, dtype, (3, 2))
    model = one_op("PADV2", [x, [[0, 0], [0, 0]], const(value, dtype)], dtype)
    margins = [[[0, 1], [length, 1]] for length in [*range(35), 300]]
    for pairs, (y,) in zip(margins, run_steps(model, [[x, m] for m in margins]), strict=True):
        assert_close(y, np.pad(x, pairs, constant_values=value), atol=0, rtol=0)


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16"])
def test_concatenation_requantizes(rng, dtype):
    fields = [random_quantization(rng, dtype) for _ in range(2)]
    parts = [feed(random_values(rng, dtype, (3, 40)), **f) for f in fields]
    output = result(dtype, **fields[0])
    model = one_op("CONCATENATION", parts, output, axis=1)
    real = (parts[1].values.astype("float32") - parts[1].zero_point) * np.float32(parts[1].scale)
    levels = np.rint(real * (1 / np.float32(output.scale))) + output.zero_point
    levels = levels.clip(np.iinfo(dtype).min, np.iinfo(dtype).max).astype(dtype)
    assert_close(run(model)[0], np.concatenate([parts[0].values, levels], 1))
    if dtype == "uint8":
        assert_agrees(model, atol=1)


@pytest.mark.parametrize("dtype", ["int8", "uint8"])
@pytest.mark.parametrize(
    ("name", "lists"),
    [
        ("PAD", [[[0, 0], [1, 2], [2, 0], [0, 1]]]),
        ("SPACE_TO_BATCH_ND", [[2, 2], [[1, 0], [0, 1]]]),
        ("MATRIX_DIAG", []),
    ],
)
def test_background_of_a_quantized_tensor(rng, dtype, name, lists):
    fields = {"scale": 0.5, "zero_point": 17}
    x = feed(random_values(rng, dtype, (2, 3, 3, 2)), **fields)
    model = one_op(name, [x, *map(const, lists)], result(dtype, **fields))
    if (name, dtype) == ("MATRIX_DIAG", "uint8"):  # LiteRT writes level 0.
        assert_close(run(model)[0], np.where(np.eye(2), x.values[..., None], np.uint8(17)))
    else:
        assert_agrees(model)


@pytest.mark.parametrize("dtype", ["int8", "int16", "bool"])
def test_narrow_paddings(dtype):
    assert_agrees(one_op("PAD", [X, const([[1, 0], [1, 1]], dtype)], "float32"))


def test_reshape_as_old_converters_wrote_it():
    one = np.ones((1, 1), np.float32)
    assert assert_agrees(one_op("RESHAPE", [one], "float32", new_shape=[0]))[0].shape == ()
    ignored = const([[7, 7]])
    assert_agrees(one_op("RESHAPE", [X, ignored], "float32", new_shape=[3, -1]))


@pytest.mark.parametrize(("shape", "expected"), [([0, 2, -1], (0, 2, 3)), ([4, -1], (4, 0))])
def test_reshape_of_an_empty_tensor(shape, expected):
    model = one_op("RESHAPE", [np.zeros((0, 6), np.float32), const(shape)], "float32")
    assert assert_agrees(model)[0].shape == expected


@pytest.mark.parametrize("dtype", ["int4", "uint4", "int2"])
def test_squeeze_of_packed_values_that_end_inside_a_byte(dtype):
    x = feed(np.arange(15).reshape(3, 1, 5) % 4, dtype)
    assert_close(run(one_op("SQUEEZE", [x], dtype))[0], x.values.reshape(3, 5))


def test_concatenation_of_scalars_is_a_vector():
    model = one_op("CONCATENATION", [const(4), const(5), const(6)], "int32", axis=0)
    assert_close(assert_agrees(model)[0], [4, 5, 6])


def test_float_range_accumulates():
    assert_agrees(one_op("RANGE", [0.1, 300.0, 0.1], "float32"), atol=0, rtol=0)


def test_range_across_all_of_int64():
    low, high = -(2**63), 2**63 - 1
    model = one_op("RANGE", [const(n, "int64") for n in (low, high, high)], "int64")
    assert_close(run(model)[0], np.array([low, -1, high - 1]))


def test_strided_slice_with_extreme_entries():
    low, high = -(2**63), 2**63 - 1
    lists = [const(entries, "int64") for entries in ([low, high], [high, low], [high, low])]
    assert_close(run(one_op("STRIDED_SLICE", [X, *lists], "float32"))[0], X[:1, 2:])


def test_strided_slice_takes_an_index_whatever_its_stride():
    lists = [const([1]), const([0]), const([-1])]
    assert_close(run(one_op("STRIDED_SLICE", [X, *lists], "float32", shrink_axis_mask=1))[0], X[1])


def test_huge_block_on_an_empty_batch_is_quick():
    lists = [const([2**20, 2**20]), const([[0, 2**20 - 2]] * 2)]
    assert run(one_op("SPACE_TO_BATCH_ND", [IMAGE[:0], *lists], "float32"))[0].shape == (0, 1, 1, 3)


def test_a_resize_plans_the_copies_anew(rng):
    steps = [[random_values(rng, "float32", shape)] for shape in [(2, 3), (9, 20), (1, 1)]]
    assert_agrees(one_op("TRANSPOSE", [X, const([1, 0])], "float32"), steps=steps)


def hlo_pad(low, high, interior):
    return {"edge_padding_low": low, "edge_padding_high": high, "interior_padding": interior}


NO_MARGINS = [[0, 0], [0, 0]]
BAD_NODES = [
    ("RESHAPE", [X, [4, 2]], {}, r"cannot reshape \[2, 3\] to \[4, 2\]"),
    ("RESHAPE", [X, [-1, -1]], {}, "negative"),
    ("RESHAPE", [X, [-2, -3]], {}, "negative"),
    ("RESHAPE", [X, [0, -1]], {}, "cannot reshape"),
    ("RESHAPE", [["a"], [1]], {}, "receives strings"),
    ("SQUEEZE", [X], {"squeeze_dims": [1]}, "cannot squeeze axis 1"),
    ("EXPAND_DIMS", [X, 3], {}, "axis 3 is out of range"),
    ("BITCAST", [np.zeros(3, np.int8)], {}, "last dimension of 4"),
    ("SHAPE", [X], {"out_type": "float32"}, "int32 or int64"),
    ("BROADCAST_ARGS", [[2, 3], [2]], {}, "cannot be broadcast"),
    ("FILL", [[2, -1], 1.0], {}, "negative"),
    ("FILL", [[INT_MAX] * 3, 1.0], {}, "too many elements"),
    ("FILL", [[2], X], {}, "must be one element"),
    ("RANGE", [0, 5, 0], {}, "do not lead from 0 to 5"),
    ("RANGE", [0, 5, -1], {}, "do not lead"),
    ("RANGE", [0.0, np.nan, 1.0], {}, "do not lead"),
    ("RANGE", [0.0, np.inf, 1.0], {}, "too long"),
    ("RANGE", [0, 5.0, 1], {}, "one number of type int32"),
    ("SLICE", [X, [0, 2], [1, 2]], {}, "does not fit"),
    ("SLICE", [X, [-1, 0], [1, 1]], {}, "does not fit"),
    ("SLICE", [X, [0], [1]], {}, "one entry for each axis"),
    ("STRIDED_SLICE", [X, [0], [1], [0]], {}, "stride 0 is zero"),
    ("STRIDED_SLICE", [X, [2], [3], [1]], {"shrink_axis_mask": 1}, "index 2 is out of range"),
    ("STRIDED_SLICE", [X, [0, 0], [1, 1], [1]], {}, "differ in length"),
    ("SPLIT", [0, X], {"num_splits": 0}, "calls for 0 outputs"),
    ("SPLIT_V", [X, [2], 1], {"num_splits": 1}, "add up to less"),
    ("SPLIT_V", [X, [4], 1], {"num_splits": 1}, "add up to more"),
    ("SPLIT_V", [X, [-2], 1], {"num_splits": 1}, "only -1"),
    ("UNPACK", [X], {"num": 1, "axis": 0}, "calls for 2 outputs"),
    ("TRANSPOSE", [X, [1, -1]], {}, "names axis 1 twice"),
    ("TRANSPOSE", [X, [1]], {}, "does not cover"),
    ("DEPTH_TO_SPACE", [IMAGE], {"block_size": 0}, "block size 0"),
    ("DEPTH_TO_SPACE", [IMAGE], {"block_size": INT_MAX}, "does not divide"),
    ("SPACE_TO_DEPTH", [IMAGE], {"block_size": 3}, "does not divide"),
    ("SPACE_TO_DEPTH", [IMAGE[:, :0, :0]], {"block_size": INT_MAX}, "too large"),
    ("TILE", [X, [1, -1]], {}, "negative"),
    ("TILE", [X, np.array([1, 2**62])], {}, "too large"),
    ("BROADCAST_TO", [X, [1, 3]], {"version": 2}, "cannot broadcast"),
    ("REVERSE_V2", [X, [2]], {}, "axis 2 is out of range"),
    ("CONCATENATION", [X, X.T], {"axis": 0}, "cannot join"),
    ("CONCATENATION", [X, X[0]], {"axis": 1}, "cannot join"),
    ("CONCATENATION", [X, [[1, 2, 3]]], {"axis": 0}, "input 1 has type int32"),
    ("PACK", [X, X[:1]], {"values_count": 2}, "cannot join"),
    ("PACK", [X, X], {"values_count": 3}, "values_count is 3"),
    ("PAD", [X, [[0, -1], [0, 0]]], {}, "negative"),
    ("PAD", [X, [[0, INT_MAX], [0, 0]]], {}, "too large"),
    ("PAD", [X, [[0, 0]]], {}, r"must have shape \[2, 2\]"),
    ("PADV2", [X, NO_MARGINS, 1], {}, "padding value has type int32"),
    ("MIRROR_PAD", [X, [[2, 0], [0, 0]]], {"mode": "REFLECT"}, "too short to mirror 2"),
    ("STABLEHLO_PAD", [X, 0.0], hlo_pad([0, 0], [0, 0], [0, -1]), "out of range"),
    ("STABLEHLO_PAD", [X, 0.0], hlo_pad([-3, 0], [0, 0], [0, 0]), "negative"),
    ("DILATE", [X, [1, 0], 0.0], {}, "positive entry"),
    ("SPACE_TO_BATCH_ND", [IMAGE, [3, 1], NO_MARGINS], {}, "does not divide"),
    ("SPACE_TO_BATCH_ND", [IMAGE, [0, 1], NO_MARGINS], {}, "is empty"),
    ("BATCH_TO_SPACE_ND", [IMAGE, [2, 1], NO_MARGINS], {}, "do not divide a batch of 1"),
    ("BATCH_TO_SPACE_ND", [IMAGE, [1, 1], [[2, 1], [0, 0]]], {}, "crops of axis 1"),
    ("MATRIX_DIAG", [1.0], {}, "scalar"),
    ("MATRIX_SET_DIAG", [X, X[0]], {}, r"must have shape \[2\]"),
]


@pytest.mark.parametrize(("name", "inputs", "options", "message"), BAD_NODES)
def test_bad_node_is_refused(name, inputs, options, message):
    assert_refused(one_op(name, inputs, "float32", **options), message)


def test_uneven_split_is_refused():
    model = one_op("SPLIT", [1, X], ["float32"] * 2, num_splits=2)
    assert_refused(model, "does not split into 2 equal parts")
