"""An operator means on quantized tensors what it means on the real numbers that they stand for.

Each case runs twice: with random types, scales and zero points, and in float32 on the dequantized
inputs. The float kernels are compared with LiteRT and NumPy elsewhere.
"""

import dataclasses
import re
import struct

import ml_dtypes
import numpy as np
import pytest
from scaled_cases import CASES, IMAGE, POOL, REAL, WITHOUT_CASE, Values, case
from support import (
    Graph,
    Model,
    assert_close,
    assert_refused,
    const,
    feed,
    one_op,
    random_values,
    result,
    run,
    run_steps,
    spread_scales,
)
from support.paths import ROOT
from support.schema import FIELDS, table_of

# Each operator's types, from the page that is generated from its declaration.
TYPES = dict(
    re.findall(r"^\| `(\S+)` \| \S+ \| (.*?) \|", (ROOT / "docs/operators.md").read_text(), re.M)
)
LEVEL_TYPES = ["int8", "uint8", "int16", "int32"]
# How the tensors of a node are quantized.
STYLES = ["shared", "per tensor", "converter", "per axis", "per block", "mixed"]
ACTIVATIONS = {
    "RELU": lambda x: np.maximum(x, 0),
    "RELU_N1_TO_1": lambda x: x.clip(-1, 1),
    "RELU6": lambda x: x.clip(0, 6),
    "TANH": np.tanh,
    "SIGN_BIT": lambda x: np.signbit(x).astype(x.dtype),
}


def level_types(name):
    takes_all = re.search("any|all whole-byte", TYPES[name])
    return [dtype for dtype in LEVEL_TYPES if takes_all or dtype in TYPES[name].split(", ")]


def draw_fields(rng, dtype, shape, low, high, style, axis=None):
    """The quantization of a Tensor whose levels cover more than `low` to `high`."""
    if style == "mixed":
        style = rng.choice(["per tensor", "per axis", "per block"])
    if style == "converter":
        style = "per tensor" if axis is None else "per axis"
    elif shape:
        axis = rng.integers(len(shape))
    grid, fields = (), {}
    if style == "per axis" and shape:
        grid, fields = (shape[axis],), {"axis": axis}
    if style == "per block" and shape:
        block = [int(rng.integers(1, max(size, 1) + 2)) for size in shape]
        grid, fields = tuple(-(-np.array(shape) // block)), {"block_shape": block}
    limits = ml_dtypes.iinfo("int16" if dtype == "int32" else dtype)
    steps = limits.max - limits.min
    scale = np.float32(max(high, -low, 2) * rng.uniform(3.5, 5, grid) / steps)
    zero_point = limits.min + np.rint(steps * rng.uniform(0.35, 0.65, grid)).astype("int64")
    if "block_shape" in fields:
        scale, zero_point = const(scale), const(zero_point, "int32")
    return {"scale": scale, "zero_point": zero_point, **fields}


def to_levels(real, tensor):
    scale, zero_point = spread_scales(tensor, real.shape)
    limits = ml_dtypes.iinfo(tensor.dtype)
    levels = np.clip(np.rint(real / scale.astype("float64")) + zero_point, limits.min, limits.max)
    return np.asarray(levels).astype(tensor.dtype)


def to_real(tensor):
    scale, zero_point = spread_scales(tensor, tensor.shape)
    return np.asarray((tensor.values.astype("float32") - zero_point.astype("float32")) * scale)


def build(name, made, inputs, outputs, **more):
    model = one_op(name, inputs, outputs, version=2, **made.options, **more)
    if made.body is None:
        return model
    body = Graph()
    body.add(made.body, [feed(0.0), feed(0.0)], "float32")
    return Model(*model.graphs, body)


def draw_node(rng, name, style, activation=None):
    """A quantized model, its outputs, and what float32 gives for each."""
    made = CASES[name]
    dtype = str(rng.choice(level_types(name)))
    shared = draw_fields(rng, dtype, (), -4, 4, "per tensor")

    def tensor_fields(own_type, shape, low, high, axis=None):
        if style == "shared" and own_type == dtype:
            return shared
        return draw_fields(rng, own_type, shape, low, high, style, axis)

    def draw_input(x):
        if not isinstance(x, Values):
            return x, x
        own_type = x.dtype or ("int8" if style == "converter" and x.axis is not None else dtype)
        fields = tensor_fields(own_type, x.shape, x.low, x.high, x.axis)
        real = random_values(rng, "float32", x.shape, x.low, x.high)
        make = const if x.is_constant else feed
        tensor = make(to_levels(real, result(own_type, **fields)), **fields)
        return tensor, make(to_real(tensor))

    inputs, real_inputs = zip(*map(draw_input, made.inputs), strict=True)
    real_outputs = ["float32" if y is REAL else y for y in made.outputs]
    real_name = "CAST" if name == "QUANTIZE" else name
    expected = run(build(real_name, made, real_inputs, real_outputs))
    if activation:
        expected[0] = ACTIVATIONS[activation](expected[0])

    def draw_output(y, real):
        if y is not REAL:
            return result(y)
        own_type = str(rng.choice(LEVEL_TYPES[:3])) if style == "mixed" else dtype
        fields = tensor_fields(own_type, real.shape, real.min(), real.max())
        return result(own_type, real.shape, **fields)

    outputs = [draw_output(*pair) for pair in zip(made.outputs, expected, strict=True)]
    more = {"fused_activation_function": activation} if activation else {}
    return build(name, made, inputs, outputs, **more), outputs, expected


def assert_means_the_same(model, outputs, expected):
    # Twice, because constants are dequantized only once.
    for actual in run_steps(model, [model.feeds] * 2):
        for values, tensor, real in zip(actual, outputs, expected, strict=True):
            if tensor.scale is None:
                assert_close(values, real, context=repr(model))
                continue
            assert (values.dtype, values.shape) == (tensor.dtype, real.shape), model
            errors = np.abs(values.astype("int64") - to_levels(real, tensor))
            assert errors.max() <= 1, model


def test_every_operator_that_takes_integers_has_a_case():
    excused = {name for names in WITHOUT_CASE.values() for name in names.split()}
    assert {name for name in TYPES if level_types(name)} - excused == set(CASES)


@pytest.mark.parametrize("name", CASES)
def test_quantized_operators_mean_what_float_ones_do(rng, name):
    for style in STYLES * 3:
        if name == "UNIQUE" and style not in ("shared", "per tensor"):
            continue  # No file can know how many scales its output needs.
        model, outputs, expected = draw_node(rng, name, style)
        if (name, style, outputs[0].dtype) != ("MATRIX_DIAG", "shared", "int8"):
            assert_means_the_same(model, outputs, expected)


def has_activation(name):
    return "fused_activation_function" in FIELDS.get(table_of(name), {})


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("name", list(filter(has_activation, CASES)))
def test_fused_activations_of_quantized_operators(rng, name, activation):
    for style in STYLES:
        assert_means_the_same(*draw_node(rng, name, style, activation))


FLOAT_CASES = {name: CASES[name] for name in filter(has_activation, CASES)} | {
    "L2_POOL_2D": case(IMAGE, **POOL)
}


def test_every_operator_with_an_activation_has_a_case():
    others = {name for name in TYPES if has_activation(name)} - set(FLOAT_CASES)
    assert others and all(re.search("LSTM|RNN|SVDF", name) for name in others)


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("name", FLOAT_CASES)
def test_fused_activations_of_float_operators(rng, name, activation):
    made = FLOAT_CASES[name]
    for dtype, tolerance in [("float32", 1e-5), ("float16", 2e-3)]:
        if not re.search(f"{dtype}|all whole-byte", TYPES[name]):
            continue
        inputs = [
            const(random_values(rng, dtype, x.shape, x.low, x.high)) if isinstance(x, Values) else x
            for x in made.inputs
        ]
        first = next(i for i, x in enumerate(made.inputs) if isinstance(x, Values))
        inputs[first] = dataclasses.replace(inputs[first], kind="input")
        expected = ACTIVATIONS[activation](run(build(name, made, inputs, dtype))[0])
        fused = build(name, made, inputs, dtype, fused_activation_function=activation)
        assert_close(run(fused)[0], expected, atol=tolerance)


@pytest.mark.parametrize(("code", "activation"), list(enumerate(ACTIVATIONS, 1)))
def test_fused_activations_of_mediapipe_s_pools(rng, code, activation):
    def options(code):
        return struct.pack("<10i", 1, 2, 2, 2, 2, code, *[0] * 4)

    def pool(code):
        return run(one_op("MaxPoolingWithArgmax2D", [x], ["float32"] * 2, custom=options(code)))

    def unpool(code):
        return run(one_op("MaxUnpooling2D", pool(0), "float32", custom=options(code)))

    x = random_values(rng, "float32", IMAGE.shape, -9, 9)
    assert_close(pool(code)[0], ACTIVATIONS[activation](pool(0)[0]))
    assert_close(unpool(code)[0], ACTIVATIONS[activation](unpool(0)[0]))


def test_a_quantized_node_follows_its_input_s_shape():
    x, y = feed([2, 4], "int8", scale=1, zero_point=2), result("uint8", scale=0.5, zero_point=9)
    model = one_op("REVERSE_V2", [x, const([0])], y)
    steps = [[np.int8(levels)] for levels in ([2, 4], [], [1, 2, 3] * 200)]
    results = [values.tolist() for (values,) in run_steps(model, steps)]
    assert results == [[13, 9], [], [11, 9, 7] * 200]


@pytest.mark.parametrize(
    ("x", "y", "expected"),
    [
        (feed([True, False]), result("int8", scale=1 / 255, zero_point=-128), [127, -128]),
        (feed([3, 900]), result("uint8", scale=0.5, zero_point=1), [7, 255]),
        (feed([0.3, -1.0]), result("int16", scale=0.1), [3, -10]),
        (feed([-9, 8], "int8", scale=0.5, zero_point=1), result("float32"), [-5, 3.5]),
        (feed([-8, 8], "int8", scale=0.5, zero_point=1), result("int32"), [-4, 3]),
        (feed([0, 1], "int8", scale=0.5, zero_point=1), result("bool"), [True, False]),
    ],
)
def test_cast_between_plain_and_quantized_tensors(x, y, expected):
    assert run(one_op("CAST", [x], y))[0].tolist() == expected


def test_a_scale_of_one_on_wide_integers():
    y = result("int32", scale=1)
    assert run(one_op("REVERSE_V2", [feed([4, 6], scale=0.5), const([0])], y))[0].tolist() == [3, 2]
    assert run(one_op("ADD", [feed([2**30], scale=1), [1]], y))[0].tolist() == [2**30 + 1]


def test_a_tensor_without_a_scale_shares_that_of_the_levels_that_move():
    x = feed([5, 6], "int8", scale=0.5, zero_point=1)
    assert run(one_op("REVERSE_V2", [x, const([0])], "int8"))[0].tolist() == [6, 5]


@pytest.mark.parametrize("name", WITHOUT_CASE["it refuses scales, which is tested apart"].split())
def test_operators_on_bits_refuse_scales(name):
    plain, scaled = feed([1], "int8"), feed([1], "int8", scale=0.5)
    assert_refused(one_op(name, [plain, scaled], "int8"), "works on bits")
    assert_refused(one_op(name, [plain, plain], result("int8", scale=0.5)), "works on bits")


def test_real_values_do_not_fit_into_plain_integers():
    a, b = (feed([1], "int8", scale=scale) for scale in (0.5, 0.3))
    for name in ("MAXIMUM", "CONCATENATION", "FLOOR_DIV"):
        assert_refused(one_op(name, [a, b], "int8"), "output 0 is int8 and needs a .* scale")
    tanh = one_op("ADD", [[1], [2]], "int32", fused_activation_function="TANH")
    assert_refused(tanh, "TANH needs real numbers, but the output is int32")


@pytest.mark.parametrize("bias_scale", [0.013, 4e6])
def test_a_bias_counts_in_its_own_scale(bias_scale):
    """The second does not fit into a 32-bit sum."""
    x, w = feed([[10, 20]], "int8", scale=0.1), const([[3, 4]], "int8", scale=0.01)
    bias = const([107], "int32", scale=bias_scale, zero_point=7)
    real = 0.11 + 100 * bias_scale
    y = result("int8", scale=real / 100)
    assert run(one_op("FULLY_CONNECTED", [x, w, bias], y))[0].tolist() == [[100]]


def test_the_raw_sums_of_a_matrix_product_leave_out_the_zero_points():
    a = feed([[3, 4]], "int8", scale=0.5, zero_point=1)
    b = feed([[5], [6]], "int8", scale=0.25, zero_point=-2)
    for y, expected in [(None, 38), (0.125, 38), (0.25, 19)]:
        assert run(one_op("BATCH_MATMUL", [a, b], result("int32", scale=y)))[0] == expected


@pytest.mark.parametrize("zero_point", [3, 128])
def test_uint8_weights_on_a_float_input_keep_their_zero_point(zero_point):
    w = const([[0, 200], [130, 7]], "uint8", scale=0.01, zero_point=zero_point)
    x = np.float32([[1, 0], [0, 1]])
    assert_close(run(one_op("FULLY_CONNECTED", [x, w], "float32"))[0], to_real(w).T)


@pytest.mark.parametrize("name", [name for name in CASES if re.search("CONV|FULLY|MATMUL", name)])
def test_weights_on_a_float_input_may_be_quantized_in_any_way(rng, name):
    made = CASES[name]
    for style in STYLES[1:] * 2:
        inputs, real_inputs = [], []
        for x in made.inputs:
            if isinstance(x, Values):
                real = random_values(rng, "float32", x.shape, -1, 1)
                fields = draw_fields(rng, "int8", x.shape, -1, 1, style, x.axis)
                is_weights = x.is_constant and x.dtype is None
                levels = const(to_levels(real, result("int8", **fields)), **fields)
                x = levels if is_weights else const(real) if x.is_constant else feed(real)
            inputs.append(x)
            real_inputs.append(x if x.scale is None else const(to_real(x)))
        expected = run(build(name, made, real_inputs, "float32"))[0]
        # A hybrid kernel rounds its input to 8 bits.
        assert_close(run(build(name, made, inputs, "float32"))[0], expected, atol=0.03)
