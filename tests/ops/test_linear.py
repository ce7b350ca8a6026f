"""Convolutions and matrix products, in every arithmetic."""

import itertools
import struct

import numpy as np
import pytest
from support import (
    Graph,
    Model,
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
    schema,
)

# The types of the input, the weights and the bias.
FLOAT = ("float32", "float32", "float32")
HALF = ("float16", "float16", "float16")
INT8 = ("int8", "int8", "int32")
UINT8 = ("uint8", "uint8", "int32")
INT4 = ("int8", "int4", "int32")
INT2 = ("int8", "int2", "int32")
INT16 = ("int16", "int8", "int64")
INT16_NARROW_BIAS = ("int16", "int8", "int32")
INT16_BOTH = ("int16", "int16", "int64")
HYBRID = ("float32", "int8", "float32")
HYBRID4 = ("float32", "int4", "float32")
HYBRID2 = ("float32", "int2", "float32")

ACTIVATIONS = ["NONE", "RELU", "RELU6", "RELU_N1_TO_1"]
LEVELS = {"int2": 1, "int4": 7, "int8": 127, "int16": 2000}


def some(rng, low, high, count=None):
    return rng.integers(low, high, count, endpoint=True).tolist()


def operands(rng, types, input_shape, weight_shape, axis, per_channel=True):
    """The input, weights, bias and output of a product whose results are of the order of one."""
    input_type, weight_type, bias_type = types
    channels = weight_shape[axis]
    reach = 1 / np.sqrt(max(np.prod(weight_shape) / channels, 1))
    if "float" in weight_type:
        weights = const(random_values(rng, weight_type, weight_shape, -reach, reach))
    elif weight_type == "uint8":
        fields = random_quantization(rng, "uint8", 2 * reach)
        weights = const(random_values(rng, "uint8", weight_shape), **fields)
    else:
        top = LEVELS[weight_type]
        scale = rng.uniform(0.5, 1, channels if per_channel else 1) * reach / top
        weights = const(random_values(rng, weight_type, weight_shape, -top, top), scale=scale)
        weights.axis = axis
    values = random_values(rng, input_type, input_shape)
    if "float" in input_type:
        bias = const(random_values(rng, bias_type, [channels], -1, 1))
        return feed(values), weights, bias, result(input_type)
    x = feed(values, **random_quantization(rng, input_type))
    scale = x.scale * np.asarray(weights.scale)
    bias = const(np.round(rng.uniform(-1, 1, channels) / scale), bias_type, scale=scale)
    return x, weights, bias, result(input_type, **random_quantization(rng, input_type, 12))


def check(model, types, **more):
    """Hybrid results differ by how the input is quantized: by about one of its levels."""
    if "int" in types[0]:
        return assert_agrees(model, atol=1, **more)
    if types == HALF:
        # Only XNNPACK takes float16, and it needs the output's shape in the file.
        model.graphs[0].output_tensors()[0].shape = run(model)[0].shape
        return assert_agrees(model, atol=0.03, kernels="xnnpack")
    return assert_agrees(model, atol=1e-5 if types == FLOAT else 0.08, **more)


def window_options(rng, axes="hw", dilates=True):
    options = {
        "padding": rng.choice(["SAME", "VALID"]).item(),
        "fused_activation_function": rng.choice(ACTIVATIONS).item(),
    }
    for axis in axes:
        options[f"stride_{axis}"] = some(rng, 1, 3)
        if dilates:
            options[f"dilation_{axis}_factor"] = some(rng, 1, 2)
    return options


def sparse(values, block=1, **fields):
    """A matrix in compressed rows, in blocks of `block` columns."""

    def level(size=0, segments=None, indices=None):
        written = schema.DimensionMetadataT()
        written.denseSize = size
        if segments is not None:
            written.format = schema.DimensionType.SPARSE_CSR
            written.arraySegmentsType = schema.SparseIndexVector.Int32Vector
            written.arrayIndicesType = schema.SparseIndexVector.Int32Vector
            written.arraySegments = schema.Int32VectorT()
            written.arrayIndices = schema.Int32VectorT()
            written.arraySegments.values, written.arrayIndices.values = segments, indices
        return written

    blocks = values.reshape(len(values), -1, block)
    stored = blocks.any(axis=2)
    layout = schema.SparsityParametersT()
    layout.traversalOrder, layout.blockMap = [0, 1, 2], [1]
    segments = [0, *np.cumsum(stored.sum(axis=1)).tolist()]
    indices = np.nonzero(stored)[1].tolist()
    layout.dimMetadata = [level(len(values)), level(0, segments, indices), level(block)]
    return const(blocks[stored].ravel(), shape=values.shape, sparsity=layout, **fields)


CONVOLUTION_TYPES = [FLOAT, HALF, INT8, UINT8, INT4, INT16, HYBRID]


@pytest.mark.parametrize("types", [*CONVOLUTION_TYPES, INT16_NARROW_BIAS], ids="-".join)
def test_conv_2d(rng, types):
    for _ in range(12):
        groups = some(rng, 1, 3) if types in (FLOAT, INT8) else 1
        depth, channels = some(rng, 1, 10, 2)
        shape = [some(rng, 1, 2), *some(rng, 5, 9, 2), depth * groups]
        filter_shape = [channels * groups, *some(rng, 1, 3, 2), depth]
        *inputs, y = operands(rng, types, shape, filter_shape, 0)
        check(one_op("CONV_2D", inputs, y, **window_options(rng)), types)


@pytest.mark.parametrize("types", CONVOLUTION_TYPES, ids="-".join)
def test_depthwise_conv_2d(rng, types):
    for _ in range(12):
        depth, multiplier = some(rng, 2, 20), some(rng, 1, 2)
        shape = [some(rng, 1, 2), *some(rng, 5, 9, 2), depth]
        *inputs, y = operands(rng, types, shape, [1, *some(rng, 1, 3, 2), depth * multiplier], 3)
        options = window_options(rng) | {"depth_multiplier": multiplier}
        check(one_op("DEPTHWISE_CONV_2D", inputs, y, **options), types)


def convolved_lengths(lengths, taps, options):
    def one(length, count, axis):
        starts = length if options["padding"] == "SAME" else length - count + 1
        return -(-starts // options[f"stride_{axis}"])

    return [one(*each) for each in zip(lengths, taps, "hw", strict=True)]


@pytest.mark.parametrize(
    "types", [FLOAT, INT8, UINT8, INT16, INT16_NARROW_BIAS, HYBRID], ids="-".join
)
def test_transpose_conv(rng, types):
    for _ in range(12):
        options = window_options(rng, dilates=False)
        items, depth, channels = some(rng, 1, 2), some(rng, 1, 10), some(rng, 2, 6)
        lengths, taps = some(rng, 4, 9, 2), some(rng, 1, 4, 2)
        shape = [items, *convolved_lengths(lengths, taps, options), depth]
        x, w, bias, y = operands(rng, types, shape, [channels, *taps, depth], 0)
        size = rng.choice([const, feed])([items, *lengths, channels], "int32")
        check(one_op("TRANSPOSE_CONV", [size, w, x, bias], y, **options), types)


def test_conv_3d_and_its_transpose(rng):
    for _ in range(12):
        options = window_options(rng, "dhw")
        items, depth, channels = some(rng, 1, 3, 3)
        lengths, taps = some(rng, 5, 7, 3), some(rng, 1, 3, 3)
        shape, filter_shape = [items, *lengths, depth], [*taps, depth, channels]
        *inputs, y = operands(rng, FLOAT, shape, filter_shape, 4)
        (convolved,) = check(one_op("CONV_3D", inputs, y, **options), FLOAT)
        x, w, bias, y = operands(rng, FLOAT, convolved.shape, filter_shape, 3)
        check(one_op("CONV_3D_TRANSPOSE", [const(shape, "int32"), w, x, bias], y, **options), FLOAT)


def test_convolution_2d_transpose_bias(rng):
    for padding, size, stride in itertools.product((1, 2), (4, 5), (2, 3)):
        length = size * stride if padding == 1 else (size - 1) * stride + 3
        *inputs, _ = operands(rng, FLOAT, [1, size, size, 5], [2, 3, 3, 5], 0)
        y = result("float32", [1, length, length, 2])
        options = struct.pack("<3i", padding, stride, stride)
        model = one_op("Convolution2DTransposeBias", inputs, y, custom=options)
        assert_agrees(model, kernels="xnnpack")


def test_convolution_2d_transpose_bias_derives_its_size_when_the_stored_one_does_not_fit():
    inputs = [
        np.ones((1, 3, 4, 1), "f4"),
        const(np.ones((1, 2, 2, 1), "f4")),
        const([2], "float32"),
    ]
    y = result("float32", [1, 1, 1, 1])
    model = one_op("Convolution2DTransposeBias", inputs, y, custom=struct.pack("<3i", 1, 2, 2))
    assert_close(run(model)[0], np.full((1, 5, 8, 1), 3, "f4"))


@pytest.mark.parametrize(
    "types",
    [*CONVOLUTION_TYPES, INT2, INT16_NARROW_BIAS, INT16_BOTH, HYBRID4, HYBRID2],
    ids="-".join,
)
def test_fully_connected(rng, types):
    for _ in range(10):
        depth, units = 4 * some(rng, 1, 10), 2 * some(rng, 1, 6)
        shape = [*some(rng, 1, 5, some(rng, 1, 2)), depth]
        per_channel = types != INT16_BOTH and rng.random() < 0.5
        x, w, bias, y = operands(rng, types, shape, [units, depth], 0, per_channel)
        options = {
            "keep_num_dims": bool(rng.integers(2)),
            "asymmetric_quantize_inputs": bool(rng.integers(2)),
            "fused_activation_function": rng.choice(ACTIVATIONS).item(),
        }
        check(one_op("FULLY_CONNECTED", [x, w, bias], y, **options), types)


def test_8_bit_sums_round_to_even():
    inputs = [feed([[1], [3], [5], [-1], [-3]], "int8", scale=1), const([[1]], "int8", scale=1)]
    model = one_op("FULLY_CONNECTED", inputs, result("int8", scale=2, zero_point=1))
    assert_close(run(model)[0], np.int8([[1], [3], [3], [1], [-1]]))


def test_fully_connected_applies_any_activation_to_floats(rng):
    def model(types, activation):
        *inputs, y = operands(np.random.default_rng(seed), types, [3, 16], [5, 16], 0)
        return one_op("FULLY_CONNECTED", inputs, y, fused_activation_function=activation)

    seed = rng.integers(2**32)
    check(model(HYBRID, "TANH"), HYBRID)
    (sums,) = run(model(FLOAT, "NONE"))
    assert_close(run(model(FLOAT, "TANH"))[0], np.tanh(sums))
    assert_close(run(model(FLOAT, "SIGN_BIT"))[0], np.signbit(sums).astype("f4"))


@pytest.mark.parametrize("name", ["FULLY_CONNECTED", "CONV_2D"])
def test_weights_that_are_all_zero_may_have_a_scale_of_zero(rng, name):
    axes = [] if name == "FULLY_CONNECTED" else [1, 1]
    x, _, bias, y = operands(rng, HYBRID, [2, *axes, 8], [3, *axes, 8], 0)
    zeros = const(np.zeros([3, *axes, 8]), "int8", scale=0.0)
    options = {"stride_h": 1, "stride_w": 1} if axes else {}
    (actual,) = assert_agrees(one_op(name, [x, zeros, bias], y, **options))
    assert_close(actual, np.broadcast_to(bias.values, actual.shape))


@pytest.mark.parametrize("types", [INT4, INT2, HYBRID4], ids="-".join)
def test_packed_weights_may_be_fed(rng, types):
    x, w, bias, y = operands(rng, types, [3, 12], [5, 12], 0)
    fed = one_op("FULLY_CONNECTED", [x, feed(w.values, scale=w.scale), bias], y)
    assert_close(run(fed)[0], run(one_op("FULLY_CONNECTED", [x, w, bias], y))[0], atol=0.08)


def test_fully_connected_with_blockwise_weights(rng):
    for block in (32, 64):
        levels = random_values(rng, "int4", [8, 128])
        scales = random_values(rng, "float16", [8, 128 // block], 0.005, 0.02)
        w = const(levels, scale=const(scales), zero_point=None, block_size=block)
        x = random_values(rng, "float32", [3, 128])
        model = one_op("FULLY_CONNECTED", [x, w, None], result("float32", [3, 8]))
        real = levels.astype("f4") * np.repeat(scales, block, axis=1)
        assert_close(assert_agrees(model, atol=0.08)[0], x @ real.T)


def test_fully_connected_with_shuffled_weights(rng):
    levels = random_values(rng, "int8", [8, 32], -127, 127)
    shuffled = levels.reshape(2, 4, 2, 16).transpose(0, 2, 1, 3).reshape(8, 32).view("uint8")
    inputs = [
        feed(random_values(rng, "uint8", [4, 32]), scale=2**-7, zero_point=128),
        const(shuffled, scale=2**-9, zero_point=128),
        const(random_values(rng, "int32", [8], -9999, 9999), scale=2**-16),
    ]
    outputs = [result("int16", scale=2**-12), result("uint8", [4, 32], scale=1)]
    graph = Graph(outputs=outputs[:1])
    graph.add("FULLY_CONNECTED", inputs, outputs, weights_format="SHUFFLED4x16INT8")
    assert_agrees(Model(graph), atol=1)


@pytest.mark.parametrize("types", [FLOAT, INT8, HYBRID], ids="-".join)
@pytest.mark.parametrize("block", [1, 4, 16])
def test_sparse_weights_give_what_dense_ones_do(rng, types, block):
    x, w, bias, y = operands(rng, types, [3, 32], [6, 32], 0)
    w.values *= np.repeat(rng.random((6, 32 // block)) < 0.5, block, axis=1)
    packed = sparse(w.values, block, scale=w.scale)
    (expected,) = check(one_op("FULLY_CONNECTED", [x, w, bias], y), types)
    actual = run(one_op("FULLY_CONNECTED", [x, packed, bias], y))[0]
    assert_close(actual, expected, atol=0.03 if types == HYBRID else None)
    assert_close(run(one_op("DENSIFY", [packed], types[1]))[0], w.values)


@pytest.mark.parametrize("types", [FLOAT, HALF, INT8, INT16_BOTH], ids="-".join)
def test_batch_matmul(rng, types):
    for adj_x, adj_y, _ in itertools.product((False, True), (False, True), range(4)):
        rows, depth, columns = some(rng, 1, 20, 3)
        left = [*some(rng, 1, 2, some(rng, 0, 2)), *([depth, rows] if adj_x else [rows, depth])]
        right = [*[2] * some(rng, 0, 2), *([columns, depth] if adj_y else [depth, columns])]
        x, w, _, y = operands(rng, types, left, right, -2 if adj_y else -1, per_channel=False)
        w.axis, w.kind = 0, rng.choice(["constant", "input"])
        check(one_op("BATCH_MATMUL", [x, w], y, adj_x=adj_x, adj_y=adj_y), types)


def test_hybrid_batch_matmul_scales_each_row_of_each_batch(rng):
    x, w, _, y = operands(rng, HYBRID, [2, 1, 4, 24], [3, 24, 5], 2)
    magnitudes = 10.0 ** rng.integers(-2, 3, (2, 1, 4, 1))
    expected = x.values @ (w.values * w.scale)
    x.values *= magnitudes
    actual = run(one_op("BATCH_MATMUL", [x, w], y))[0]
    assert_close(actual / magnitudes, expected, atol=0.02)


def test_batch_matmul_gives_raw_sums_as_int32(rng):
    x, w, _, _ = operands(rng, INT8, [2, 3, 9], [9, 4], 1, per_channel=False)
    x.zero_point = 0  # LiteRT passes over it.
    assert_agrees(
        one_op("BATCH_MATMUL", [x, w], result("int32", scale=x.scale * w.scale), adj_x=False)
    )


def test_weights_and_shapes_may_change_between_invocations(rng):
    x, w, _, y = operands(rng, INT8, [2, 8], [8, 4], 1, per_channel=False)
    steps = [
        [random_values(rng, "int8", shape) for shape in ([rows, 8], [8, 4])] for rows in (2, 2, 19)
    ]
    fed = feed(w.values, scale=w.scale)
    assert_agrees(one_op("BATCH_MATMUL", [x, fed], y, adj_x=False), steps=steps, atol=1)
    fixed = one_op("BATCH_MATMUL", [x, w], y, adj_x=False)
    assert_agrees(fixed, steps=[inputs[:1] for inputs in steps], atol=1)


def test_a_product_without_depth_is_its_bias():
    inputs = [np.zeros((2, 0), "f4"), np.zeros((3, 0), "f4"), const([1, 2, 3], "float32")]
    assert_close(run(one_op("FULLY_CONNECTED", inputs, "float32"))[0], np.float32([[1, 2, 3]] * 2))


@pytest.mark.parametrize("size", [1, 2, 16, 64])
def test_hadamard_rotation(rng, size):
    x = random_values(rng, "float32", [2, 3, 2 * size])
    options = {"hadamard_size": size, "random_binary_vector": rng.choice([-1, 1], size).tolist()}
    assert_agrees(one_op("aeq.hadamard_rotation", [x], result("float32", x.shape), custom=options))


def ones(*shape):
    return np.ones(shape, "f4")


IMAGE = ones(1, 4, 4, 3)
FILTER = ones(2, 1, 1, 3)
STRIDES = {"stride_w": 1, "stride_h": 1}


@pytest.mark.parametrize(
    ("name", "inputs", "options", "message"),
    [
        ("CONV_2D", [IMAGE, ones(2, 1, 1, 2)], STRIDES, "no multiple of the filter's 2"),
        ("CONV_2D", [IMAGE, ones(2, 1, 1, 1)], STRIDES, "cannot be divided among 3 groups"),
        ("CONV_2D", [IMAGE, FILTER, ones(3)], STRIDES, "bias has shape"),
        ("CONV_2D", [IMAGE, FILTER], {"stride_w": 1}, "must all be positive"),
        ("CONV_2D", [IMAGE, FILTER.astype("i1")], STRIDES, "quantization scale"),
        ("CONV_3D", [IMAGE, IMAGE], STRIDES, "must have rank 5"),
        ("DEPTHWISE_CONV_2D", [IMAGE, FILTER], STRIDES, "must start with 1"),
        ("TRANSPOSE_CONV", [np.int32([2, 4, 4, 2]), FILTER, IMAGE], STRIDES, "batch size"),
        ("TRANSPOSE_CONV", [np.int32([1, -4, 4, 2]), FILTER, IMAGE], STRIDES, "-4 is out of"),
        ("Convolution2DTransposeBias", [IMAGE, IMAGE], {"custom": b"\1"}, "SAME or VALID"),
        ("FULLY_CONNECTED", [ones(2, 5), ones(3, 4)], {}, "need rows of 4"),
        ("BATCH_MATMUL", [ones(2, 5), ones(4, 3)], {}, "cannot be multiplied"),
        ("aeq.hadamard_rotation", [IMAGE], {"custom": {"hadamard_size": 3}}, "no power of two"),
        ("aeq.hadamard_rotation", [IMAGE], {"custom": b"\x7f\x24\x01"}, "FlexBuffers map"),
    ],
)
def test_bad_nodes_are_refused(name, inputs, options, message):
    assert_refused(one_op(name, inputs, "float32", **options), message)
