"""Operators that normalize the last axis."""

import numpy as np
import pytest
from support import (
    assert_agrees,
    assert_close,
    assert_refused,
    feed,
    levels_for,
    one_op,
    random_feed,
    random_result,
    random_values,
    real_values,
    result,
    run,
)

SHAPES = [(1,), (5, 3), (2, 3, 100), (200, 2), (2, 1001)]


def softmax(x):
    weights = np.exp(x - x.max(-1, keepdims=True), dtype="float64")
    return weights / weights.sum(-1, keepdims=True)


@pytest.mark.parametrize("shape", SHAPES)
def test_floats_agree_with_litert(rng, shape):
    values = random_values(rng, "float32", shape, -30, 30)
    assert_agrees(one_op("SOFTMAX", [values], "float32", beta=0.7))
    assert_agrees(one_op("SOFTMAX", [values.astype("float16")], "float16", beta=0.1), atol=2e-3)
    assert_agrees(one_op("LOG_SOFTMAX", [values], "float32"))
    assert_agrees(one_op("L2_NORMALIZATION", [values], "float32"))
    assert_agrees(one_op("L2_NORMALIZATION", [values * 0], "float32"))


@pytest.mark.parametrize("dtype", ["int8", "uint8"])
@pytest.mark.parametrize("shape", SHAPES)
def test_8_bit_values_agree_with_litert(rng, shape, dtype):
    x = random_feed(rng, f"q{dtype}", shape)
    least = np.iinfo(dtype).min
    for out in (
        result(dtype, scale=2**-8, zero_point=least),
        result("int16", scale=2**-16, zero_point=-(2**15)),
    ):
        assert_agrees(one_op("SOFTMAX", [x], out, beta=2.0), atol=1)
    assert_agrees(
        one_op("LOG_SOFTMAX", [x], result(dtype, scale=1 / 16, zero_point=least + 255)), atol=1
    )
    out = result(dtype, scale=1 / 128, zero_point=least + 128)
    assert_agrees(one_op("L2_NORMALIZATION", [x], out), atol=1)


@pytest.mark.parametrize("kind", ["qint8", "qint16"])
@pytest.mark.parametrize("beta", [1.0, 0.0, -30.0])
def test_quantized_softmax_is_within_a_level_of_the_mathematics(rng, kind, beta):
    x, out = random_feed(rng, kind, (40, 11)), random_result(rng, kind, span=2)
    expected = levels_for(softmax(beta * real_values(x).astype("float64")), out)
    assert_close(run(one_op("SOFTMAX", [x], out, beta=beta))[0], expected, atol=1)


def test_softmax_survives_large_and_masked_logits():
    logits = np.array([[1e30, 1e30, -1e30], [-np.inf, 0, 0]], "float32")
    actual = run(one_op("SOFTMAX", [logits], "float32", beta=1.0))[0]
    assert actual.tolist() == [[0.5, 0.5, 0], [0, 0.5, 0.5]]


@pytest.mark.parametrize("radius", [0, 2, 40])
@pytest.mark.parametrize("beta", [0.5, 0.75])
def test_local_response_normalization_agrees_with_litert(rng, radius, beta):
    options = {"radius": radius, "bias": 1.5, "alpha": 0.3, "beta": beta}
    values = random_values(rng, "float32", (2, 3, 4, 17))
    assert_agrees(one_op("LOCAL_RESPONSE_NORMALIZATION", [values], "float32", **options))


def test_a_huge_channel_spoils_only_its_own_windows():
    options = {"radius": 1, "bias": 1.0, "alpha": 1.0, "beta": 0.5}
    model = one_op("LOCAL_RESPONSE_NORMALIZATION", [[1e15, 1, 1, 1, 1]], "float32", **options)
    assert_close(run(model)[0], [1, 0, 0.5, 0.5, 3**-0.5])


@pytest.mark.parametrize("shape", [(0, 4), (4, 0)])
def test_empty_inputs_give_empty_outputs(shape):
    assert run(one_op("SOFTMAX", [np.ones(shape, "float32")], "float32"))[0].shape == shape


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (one_op("SOFTMAX", [1.0], "float32"), "at least one axis"),
        (one_op("SOFTMAX", [feed([1], "int8")], "int8"), "input needs one positive"),
        (one_op("LOCAL_RESPONSE_NORMALIZATION", [[1.0]], "float32", radius=-1), "negative"),
    ],
)
def test_bad_nodes_are_refused(model, message):
    assert_refused(model, message)
