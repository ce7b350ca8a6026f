"""Builds models in code, runs them in libtwite.so and in LiteRT, and compares the results.

    model = one_op("ADD", [a, const(b)], "float32", fused_activation_function="RELU")
    assert_agrees(model)                              # with LiteRT
    assert_close(run(model)[0], np.maximum(a + b, 0)) # with NumPy
    assert_refused(one_op("ADD", [a], "float32"), "expected at least 2 inputs")

TWITE_LIBRARY names the library to test; the default is build/libtwite.so.
"""

from . import oracle
from .compare import assert_agrees, assert_close, assert_refused, each_kind, tolerance_for
from .graph import Graph, Model, one_op
from .runner import Interpreter, TwiteError, run, run_steps
from .schema import schema
from .tensors import Tensor, const, feed, result, variable
from .values import (
    broadcast_shapes,
    levels_for,
    random_feed,
    random_quantization,
    random_result,
    random_shape,
    random_values,
    real_values,
    spread_scales,
)

__all__ = [
    "Graph",
    "Interpreter",
    "Model",
    "Tensor",
    "TwiteError",
    "assert_agrees",
    "assert_close",
    "assert_refused",
    "broadcast_shapes",
    "const",
    "each_kind",
    "feed",
    "levels_for",
    "one_op",
    "oracle",
    "random_feed",
    "random_quantization",
    "random_result",
    "random_shape",
    "random_values",
    "real_values",
    "result",
    "run",
    "run_steps",
    "schema",
    "spread_scales",
    "tolerance_for",
    "variable",
]
