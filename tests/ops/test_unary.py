"""Elementwise operators of one input."""

import math

import numpy as np
import pytest
from support import (
    assert_agrees,
    assert_close,
    assert_refused,
    each_kind,
    feed,
    levels_for,
    one_op,
    random_feed,
    random_quantization,
    random_result,
    random_shape,
    random_values,
    real_values,
    run,
    tolerance_for,
)

FLOAT_KINDS = {
    "ABS": "float32 int16 int32",
    "NEG": "float32 float16 bfloat16 int8 int16 int32 int64",
    "SIGN": "float32 float64 int32",
    "FLOOR": "float32 float16 bfloat16",
    "ROUND": "float32 float16 bfloat16",
    "SIN": "float32 float16",
    "COS": "float32 float16",
    "GELU": "float32 float16",
    "LOGISTIC": "float32 float16 bfloat16",
    "TANH": "float32 float16 bfloat16",
    "LOGICAL_NOT": "bool",
} | dict.fromkeys(
    [
        "CEIL",
        "SQRT",
        "RSQRT",
        "SQUARE",
        "EXP",
        "LOG",
        "RELU",
        "RELU6",
        "RELU_N1_TO_1",
        "RELU_0_TO_1",
        "LEAKY_RELU",
        "ELU",
        "HARD_SWISH",
    ],
    "float32",
)
OPTIONS = {"LEAKY_RELU": {"alpha": 0.25}, "GELU": {"approximate": False}}
FUNCTIONS = {
    "ABS": np.abs,
    "NEG": np.negative,
    "SQRT": np.sqrt,
    "RSQRT": lambda x: 1 / np.sqrt(x),
    "SQUARE": np.square,
    "EXP": np.exp,
    "LOG": np.log,
    "RELU": lambda x: np.maximum(x, 0),
    "RELU6": lambda x: np.clip(x, 0, 6),
    "RELU_N1_TO_1": lambda x: np.clip(x, -1, 1),
    "RELU_0_TO_1": lambda x: np.clip(x, 0, 1),
    "LEAKY_RELU": lambda x: np.where(x > 0, x, x * 0.25),
    "ELU": lambda x: np.where(x < 0, np.expm1(x), x),
    "GELU": np.vectorize(lambda x: x * math.erfc(-x / math.sqrt(2)) / 2),
    "HARD_SWISH": lambda x: x * np.clip(x + 3, 0, 6) / 6,
    "LOGISTIC": lambda x: 1 / (1 + np.exp(-x)),
    "TANH": np.tanh,
}
QUANTIZED_IN_LITERT = dict.fromkeys(
    ["ABS", "SQRT", "RSQRT", "EXP", "LOG", "ELU"], "int8"
) | dict.fromkeys(
    [
        "RELU",
        "RELU6",
        "RELU_N1_TO_1",
        "RELU_0_TO_1",
        "LEAKY_RELU",
        "GELU",
        "HARD_SWISH",
        "LOGISTIC",
        "TANH",
    ],
    "int8 uint8",
)


def every_level(dtype, **quantization):
    limits = np.iinfo(dtype)
    return feed(np.arange(limits.min, limits.max + 1), dtype, **quantization)


@pytest.mark.parametrize(("name", "kind"), each_kind(FLOAT_KINDS))
def test_functions_agree_with_litert(rng, name, kind):
    for shape in [(), (0, 3), (3, 101), random_shape(rng)]:
        values = random_values(rng, kind, shape, -8, 8)
        assert_agrees(one_op(name, [values], kind, **OPTIONS.get(name, {})), **tolerance_for(kind))


@pytest.mark.parametrize("name", ["ROUND", "FLOOR", "CEIL", "SIGN", "ABS", "EXP", "LOG", "SQRT"])
def test_special_floats_agree_with_litert(name):
    values = [0.0, -0.0, 0.5, -0.5, 1.5, 2.5, -2.5, 8388609.0, 1e30, -1e30, np.inf, -np.inf, np.nan]
    assert_agrees(one_op(name, [values], "float32"), kernels="reference")


@pytest.mark.parametrize("kind", ["float32", "qint8"])
def test_approximate_gelu_agrees_with_litert(rng, kind):
    model = one_op(
        "GELU", [random_feed(rng, kind, (500,))], random_result(rng, kind), approximate=True
    )
    assert_agrees(model, **tolerance_for(kind))


@pytest.mark.parametrize(("name", "dtype"), each_kind(QUANTIZED_IN_LITERT))
def test_tables_agree_with_litert(rng, name, dtype):
    x, out = every_level(dtype, **random_quantization(rng, dtype)), random_result(rng, f"q{dtype}")
    least = np.iinfo(dtype).min
    if name in ("SQRT", "RSQRT", "LOG"):
        x.zero_point = least
    if name == "LOGISTIC":
        out.scale, out.zero_point = 1 / 256, least
    assert_agrees(one_op(name, [x], out, **OPTIONS.get(name, {})), atol=1)


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16"])
@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_level_gives_the_nearest_result(rng, name, dtype):
    x = every_level(dtype, **random_quantization(rng, dtype, span=14))
    out = random_result(rng, f"q{dtype}", span=3)
    with np.errstate(divide="ignore", invalid="ignore"):
        expected = levels_for(FUNCTIONS[name](real_values(x).astype("float64")), out)
    # Tables are built in double, but int16 is computed in float32.
    actual = run(one_op(name, [x], out, **OPTIONS.get(name, {})))[0]
    assert_close(actual, expected, atol=1 if dtype == "int16" else 0)


@pytest.mark.parametrize("name", ["REAL", "IMAG", "COMPLEX_ABS"])
@pytest.mark.parametrize(("dtype", "part"), [("complex64", "float32"), ("complex128", "float64")])
def test_parts_of_complex_numbers_agree_with_litert(rng, name, dtype, part):
    assert_agrees(one_op(name, [random_values(rng, dtype, (3, 5))], part))


def test_complex_magnitudes_of_any_size(rng):
    sizes = np.repeat([0, 1e-35, 1e-21, 1e-12, 1, 1e17, 1e20, 1e37], 21)
    values = (sizes * np.exp(1j * rng.uniform(0.1, 1.4, sizes.size))).astype("complex64")
    values[90] = complex(np.nan, np.inf)
    actual = run(one_op("COMPLEX_ABS", [values], "float32"))[0]
    np.testing.assert_allclose(actual, abs(values.astype("complex128")), rtol=2**-22)
    # An answer does not depend on where its number lies.
    np.testing.assert_array_equal(
        run(one_op("COMPLEX_ABS", [values[5:]], "float32"))[0], actual[5:]
    )


@pytest.mark.parametrize("dtype", ["float32", "float64", "int32", "int64"])
@pytest.mark.parametrize("boundaries", [[], [0.0], [-2.0, 0.0, 0.0, 1.5, 3.0]])
def test_bucketize_agrees_with_litert(rng, dtype, boundaries):
    values = random_values(rng, dtype, (4, 9), -4, 4)
    assert_agrees(one_op("BUCKETIZE", [values], "int32", boundaries=boundaries))


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (one_op("TANH", [feed(1, "int8")], "int8"), "int8 input must be quantized"),
        (one_op("TANH", [feed(1, "int8", scale=0.5)], "int8"), "output needs one positive"),
        (one_op("RELU", [feed(1, "int8", scale=0.5, zero_point=200)], "int8"), "zero point 200"),
        (one_op("SIN", [1], "int32"), "has type int32"),
        (one_op("REAL", [1.0], "float32"), "has type float32"),
        (one_op("BUCKETIZE", [1.0], "int32", boundaries=[2.0, 1.0]), "ascending"),
    ],
)
def test_bad_nodes_are_refused(model, message):
    assert_refused(model, message)
