"""Weights whose scales lie in tables, and those under a `quant_spec`."""

import numpy as np
import pytest
from flatbuffers import flexbuffers
from support import (
    Model,
    assert_agrees,
    assert_close,
    assert_refused,
    const,
    feed,
    one_op,
    random_values,
    result,
    run,
    schema,
    spread_scales,
)

SPEC = {"spec": "cint2_fp32_int4_e8m0_drq", "act_dilation": 0.0}
STRIDES = {"stride_w": 1, "stride_h": 1}


def blocked(rng, dtype, shape, block=None):
    """Weights and their real values. Each table may be shared along some axes."""
    block = block or [int(rng.integers(1, size + 2)) for size in shape]
    grid = -(-np.array(shape) // block)
    scales, zero_points = (np.where(rng.random(len(shape)) < 0.25, 1, grid) for _ in range(2))
    tensor = const(
        random_values(rng, dtype, shape),
        scale=const(
            random_values(rng, str(rng.choice(["float32", "float16"])), scales, 0.002, 0.01)
        ),
        zero_point=const(random_values(rng, "float32", zero_points, -1, 1)),
        block_shape=block,
    )
    scale, zero_point = spread_scales(tensor, shape)
    return tensor, (tensor.values.astype("float32") - zero_point) * scale


@pytest.mark.parametrize("dtype", ["int2", "int4", "uint4", "int8", "uint8", "int16"])
def test_dequantize(rng, dtype):
    for shape, block in [((9,), None), ((5, 7), None), ((3, 4, 5), None), ((3, 601), [2, 1])] * 4:
        w, real = blocked(rng, dtype, shape, block)
        assert_close(run(one_op("DEQUANTIZE", [w], "float32"))[0], real, atol=0, rtol=0)


@pytest.mark.parametrize("dtype", ["int2", "int4", "uint8"])
@pytest.mark.parametrize(
    ("name", "x_shape", "w_shape", "options"),
    [
        ("FULLY_CONNECTED", (3, 20), (7, 20), {}),
        ("BATCH_MATMUL", (2, 3, 20), (20, 7), {}),
        ("BATCH_MATMUL", (2, 3, 20), (2, 7, 20), {"adj_y": True}),
        ("CONV_2D", (1, 4, 4, 6), (5, 3, 3, 6), STRIDES),
        ("DEPTHWISE_CONV_2D", (1, 4, 4, 6), (1, 3, 3, 6), STRIDES),
        ("MUL", (3, 20), (3, 20), {}),
    ],
)
def test_float_operators_read_blocks(rng, dtype, name, x_shape, w_shape, options):
    for _ in range(4):
        x, (w, real) = random_values(rng, "float32", x_shape), blocked(rng, dtype, w_shape)
        expected = run(one_op(name, [x, const(real)], "float32", **options))[0]
        assert_close(run(one_op(name, [x, w], "float32", **options))[0], expected, atol=1e-4)


@pytest.mark.parametrize("dtype", ["int2", "int4", "uint8"])
def test_rows_are_looked_up_in_blocks(rng, dtype):
    w, real = blocked(rng, dtype, (9, 7))
    rows = np.int32([8, 1, 4])
    assert_close(run(one_op("EMBEDDING_LOOKUP", [rows, w], "float32"))[0], real[rows])
    assert_close(run(one_op("GATHER", [w, rows], "float32"))[0], real[rows])


def test_blocks_agree_with_litert(rng):
    scales = const(random_values(rng, "float32", (4, 4), 0.002, 0.01))
    levels = random_values(rng, "int8", (8, 64))
    w = const(levels, scale=scales, zero_point=None, block_shape=[2, 16], block_size=32)
    x = feed(random_values(rng, "int8", (3, 64)), scale=0.02, zero_point=5)
    y = result("int8", (3, 8), scale=0.2, zero_point=-3)
    assert_agrees(one_op("FULLY_CONNECTED", [x, w, None], y, version=16), atol=1)


def test_scales_along_several_axes(rng):
    levels, scales = random_values(rng, "int8", (2, 3, 4)), random_values(rng, "float32", (2, 4))
    w = const(levels, scale=const(scales), zero_point=None, block_size=1)
    file = one_op("DEQUANTIZE", [w], "float32").to_schema()
    quantization = file.subgraphs[0].tensors[0].quantization
    quantization.detailsType = schema.QuantizationDetails.MultiAxisQuantization
    quantization.details = details = schema.MultiAxisQuantizationT()
    details.scales, details.zeroPoints, details.quantizedDimensions = 1, -1, [0, 2]
    assert_close(run(Model.pack(file), [])[0], levels * scales[:, None])
    details.blockSize = 2
    assert_refused(Model.pack(file), "MultiAxisQuantization with a block_size", [])


@pytest.mark.parametrize(
    ("block", "table", "message"),
    [
        ([2], (2, 2), "block_shape has 1 entries for 2 dimensions"),
        ([2, 0], (2, 2), "block_shape has an entry that is not positive"),
        ([2, 3], (2, 3), "the table of scales has 6 entries for 4 blocks"),
    ],
)
def test_bad_blocks_are_refused(block, table, message):
    scales = const(np.ones(table, "float32"))
    w = const(np.zeros((4, 6)), "int8", scale=scales, zero_point=None, block_shape=block)
    assert_refused(one_op("DEQUANTIZE", [w], "float32"), message)


def with_spec(x, w, spec=SPEC, bias=None, **options):
    packed = np.frombuffer(spec if isinstance(spec, bytes) else flexbuffers.Dumps(spec), "uint8")
    return one_op("FULLY_CONNECTED", [x, w, bias], "float32", quant_spec=packed, **options)


@pytest.mark.parametrize("make", [const, feed])
def test_weights_under_a_quant_spec_are_centered(rng, make):
    x, levels = random_values(rng, "float32", (3, 64)), random_values(rng, "int2", (8, 64))
    scales, bias = (random_values(rng, "float32", (8,), 0.01, 0.1) for _ in range(2))
    expected = x @ ((levels.astype("float32") + 0.5) * scales[:, None]).T + bias
    w = make(levels, scale=scales)
    assert_close(run(with_spec(x, w, bias=const(bias)))[0], expected)
    fused = with_spec(x, w, bias=bias, fused_activation_function="TANH")
    assert_close(run(fused)[0], np.tanh(expected))


@pytest.mark.parametrize(
    ("spec", "dtype", "message"),
    [
        ({"spec": "nf4"}, "int2", "quant_spec 'nf4'"),
        (SPEC | {"codebook": 1}, "int2", "quant_spec has the key 'codebook'"),
        (b"\xff\xff\xff", "int2", "quant_spec is not a sound FlexBuffers map"),
        (SPEC, "int4", "quant_spec needs int2 weights"),
    ],
)
def test_other_quant_specs_are_refused(spec, dtype, message):
    w = const(np.zeros((2, 32), "int8"), dtype, scale=1)
    assert_refused(with_spec(np.zeros((1, 32), "float32"), w, spec), message)
