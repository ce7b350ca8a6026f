"""Every kind of maximum and minimum keeps NaN and infinity, wherever they stand."""

import struct

import numpy as np
import pytest
from support import Graph, Model, assert_close, const, feed, one_op, random_values, run

EXTREMES = {"MAX": np.maximum, "MIN": np.minimum}
each_extreme = pytest.mark.parametrize("which", EXTREMES)


def special_values(rng, shape, dtype="float32", share=0.1):
    values = random_values(rng, dtype, shape)
    for special in (np.nan, np.inf, -np.inf):
        values[rng.random(shape) < share / 3] = special
    return values


def with_body(model, name):
    body = Graph()
    body.add(name, [feed(0.0), feed(0.0)], "float32")
    return Model(*model.graphs, body)


@each_extreme
@pytest.mark.parametrize("dtype", ["float32", "float16", "float64"])
@pytest.mark.parametrize("prefix", ["", "STABLEHLO_"])
def test_elementwise(rng, which, dtype, prefix):
    a, b = (special_values(rng, (5, 37), dtype, 0.5) for _ in range(2))
    assert_close(run(one_op(f"{prefix}{which}IMUM", [a, b], dtype))[0], EXTREMES[which](a, b))


@each_extreme
@pytest.mark.parametrize("axis", [0, 1])
def test_reductions(rng, which, axis):
    x = special_values(rng, (41, 43), share=0.04)
    x[0] = x[:, 0] = -np.inf if which == "MAX" else np.inf
    model = one_op(f"REDUCE_{which}", [x, const(axis)], "float32")
    assert_close(run(model)[0], EXTREMES[which].reduce(x, axis))


@pytest.mark.parametrize("dtype", ["float32", "float16"])
@pytest.mark.parametrize(("which", "value"), [("MAX", -np.inf), ("MIN", np.inf)])
def test_the_extreme_of_nothing_is_infinite(which, value, dtype):
    model = one_op(f"REDUCE_{which}", [np.zeros((0, 3), dtype), const(0)], dtype)
    assert run(model)[0].tolist() == [value] * 3


@each_extreme
def test_segments(rng, which):
    x = special_values(rng, (2, 3, 50), share=0.3)
    x[:, 0] = 1
    model = one_op(f"UNSORTED_SEGMENT_{which}", [x, [[0] * 3, [1] * 3], const(2)], "float32")
    assert_close(run(model)[0], EXTREMES[which].reduce(x, 1))


@each_extreme
def test_reduce_window(rng, which):
    x = special_values(rng, (90,), share=0.3)
    start = const(-np.inf if which == "MAX" else np.inf)
    options = {"window_dimensions": [3], "window_strides": [3], "body_subgraph_index": 1}
    model = one_op("STABLEHLO_REDUCE_WINDOW", [x, start], "float32", **options)
    expected = EXTREMES[which].reduce(x.reshape(30, 3), 1)
    assert_close(run(with_body(model, f"STABLEHLO_{which}IMUM"))[0], expected)


@each_extreme
def test_scatter(rng, which):
    x, updates = (special_values(rng, (1, 60), share=0.5) for _ in range(2))
    model = one_op(
        "STABLEHLO_SCATTER",
        [x, [[0]], updates],
        "float32",
        update_window_dims=[1],
        inserted_window_dims=[0],
        scatter_dims_to_operand_dims=[0],
        index_vector_dim=1,
        update_computation_subgraph_index=1,
    )
    expected = EXTREMES[which](x, updates)
    assert_close(run(with_body(model, f"STABLEHLO_{which}IMUM"))[0], expected)


def test_max_pools(rng):
    x = special_values(rng, (1, 6, 6, 19), share=0.3)
    expected = x.reshape(1, 3, 2, 3, 2, 19).max((2, 4))
    options = dict.fromkeys(["stride_w", "stride_h", "filter_width", "filter_height"], 2)
    assert_close(run(one_op("MAX_POOL_2D", [x], "float32", **options))[0], expected)
    custom = struct.pack("<10i", 1, 2, 2, 2, 2, *[0] * 5)
    model = one_op("MaxPoolingWithArgmax2D", [x], ["float32"] * 2, custom=custom)
    assert_close(run(model)[0], expected)


@pytest.mark.parametrize(
    ("name", "low", "high"), [("RELU", 0, np.inf), ("RELU6", 0, 6), ("RELU_N1_TO_1", -1, 1)]
)
def test_clamps(rng, name, low, high):
    x = special_values(rng, (70,), share=0.5)
    assert_close(run(one_op(name, [x], "float32"))[0], x.clip(low, high))
    fused = one_op("ADD", [x, const(0.0)], "float32", fused_activation_function=name)
    assert_close(run(fused)[0], x.clip(low, high))


@pytest.mark.parametrize("special", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("weights", [const, feed], ids=["tuned", "plain"])
def test_a_hybrid_product_keeps_what_no_level_stands_for(rng, special, weights):
    x = random_values(rng, "float32", (5, 37))
    x[1, 0] = x[3, 36] = special
    levels = weights(random_values(rng, "int8", (9, 37), -127, 127), scale=0.01)
    model = one_op("FULLY_CONNECTED", [x, levels, None], "float32", keep_num_dims=False)
    y = run(model)[0]
    assert np.isnan(y[[1, 3]]).all()
    assert_close(y[::2], x[::2] @ levels.values.T * np.float32(0.01), atol=0.3)
