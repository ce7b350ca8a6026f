"""RNN, LSTM and SVDF, each over several invocations so that the state matters."""

import itertools
from dataclasses import dataclass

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
    levels_for,
    one_op,
    oracle,
    random_values,
    real_values,
    result,
    run,
    run_steps,
    variable,
)

ACTIVATIONS = ["NONE", "RELU", "RELU6", "RELU_N1_TO_1", "TANH", "SIGN_BIT"]
# A hybrid layer quantizes as LiteRT does, but a value near a tie may round the other way.
TOLERANCE = {"float32": 1e-4, "int8": 0.02, "uint8": 0.02}
STATE = {"scale": 1 / 110, "zero_point": 3}
INPUT = {"scale": 1 / 100, "zero_point": -7}


def toss(rng):
    return bool(rng.integers(2))


def weights(rng, dtype, *shape):
    """A uint8 tensor holds the bits of int8 values."""
    reach = 1 / np.sqrt(shape[-1])
    if dtype == "float32":
        return const(random_values(rng, dtype, shape, -reach, reach))
    top, signed = (32767, "int16") if dtype == "int16" else (127, "int8")
    return const(random_values(rng, signed, shape, -top, top).view(dtype), scale=reach / top)


def signal(rng, *shape):
    return random_values(rng, "float32", shape, -1, 1)


def fresh_steps(rng, model, count=3):
    def fresh(x):
        return (
            signal(rng, *x.shape) if x.dtype == "f4" else random_values(rng, x.dtype.name, x.shape)
        )

    return [[fresh(x) for x in model.feeds] for _ in range(count)]


def check(rng, model, atol):
    assert_agrees(model, steps=fresh_steps(rng, model), atol=atol)


def sequence_shape(time_major, items, steps=4):
    return [steps, items] if time_major else [items, steps]


def rnn_layer(rng, dtype, items, inputs, units):
    matrices = [weights(rng, dtype, units, inputs), weights(rng, dtype, units, units)]
    return [*matrices, weights(rng, "float32", units), variable("float32", [items, units])]


@pytest.mark.parametrize("dtype", TOLERANCE)
def test_rnn(rng, dtype):
    for activation in ACTIVATIONS if dtype == "float32" else ACTIVATIONS[:-1]:
        items, inputs, units = rng.integers(1, [4, 20, 20]).tolist()
        layer, time_major = rnn_layer(rng, dtype, items, inputs, units), toss(rng)
        options = {"fused_activation_function": activation, "asymmetric_quantize_inputs": toss(rng)}
        model = one_op("RNN", [signal(rng, items, inputs), *layer], "float32", **options)
        check(rng, model, TOLERANCE[dtype])
        x = signal(rng, *sequence_shape(time_major, items), inputs)
        options["time_major"] = time_major
        model = one_op("UNIDIRECTIONAL_SEQUENCE_RNN", [x, *layer], "float32", **options)
        check(rng, model, TOLERANCE[dtype])


@pytest.mark.parametrize("auxiliary", ["none", "weighted"])
def test_bidirectional_rnn(rng, auxiliary):
    for time_major, merge in itertools.product((False, True), repeat=2):
        shape = [*sequence_shape(time_major, 2), 5]
        inputs = [signal(rng, *shape)]
        inputs += rnn_layer(rng, "float32", 2, 5, 3) + rnn_layer(rng, "float32", 2, 5, 6)
        inputs.append(None if auxiliary == "none" else signal(rng, *shape))
        inputs += [
            weights(rng, "float32", n, 5) if auxiliary == "weighted" else None for n in (3, 6)
        ]
        options = {"time_major": time_major, "merge_outputs": merge}
        options["fused_activation_function"] = "TANH"
        outputs = ["float32"] * (1 if merge else 2)
        check(rng, one_op("BIDIRECTIONAL_SEQUENCE_RNN", inputs, outputs, **options), 1e-4)


@pytest.mark.parametrize("dtype", ["float32", "int8"])
@pytest.mark.parametrize("time_major", [False, True])
def test_a_bidirectional_rnn_is_two_one_way_ones(rng, dtype, time_major):
    x, other = (signal(rng, *sequence_shape(time_major, 2), 5) for _ in range(2))
    layers = [rnn_layer(rng, dtype, 2, 5, units) for units in (3, 6)]
    options = {"time_major": time_major, "fused_activation_function": "TANH"}

    def one_way(values, layer):
        return run(one_op("UNIDIRECTIONAL_SEQUENCE_RNN", [values, *layer], "float32", **options))[0]

    inputs = [x, *layers[0], *layers[1], other, None, None]
    both = run(one_op("BIDIRECTIONAL_SEQUENCE_RNN", inputs, ["float32"] * 2, **options))
    time = 0 if time_major else 1
    assert_close(both[0], one_way(x, layers[0]))
    assert_close(both[1], np.flip(one_way(np.flip(other, time).copy(), layers[1]), time))


def test_litert_repeats_a_hybrid_time_major_bidirectional_rnn(rng):
    """It goes through the sequence once for each step, where twite goes through it once."""
    inputs = [signal(rng, 4, 2, 5), *rnn_layer(rng, "int8", 2, 5, 3)]
    inputs += [*rnn_layer(rng, "int8", 2, 5, 6), None, None, None]
    options = {"time_major": True, "fused_activation_function": "TANH"}
    model = one_op("BIDIRECTIONAL_SEQUENCE_RNN", inputs, ["float32"] * 2, **options)
    passes = run_steps(model, [model.feeds] * 4)
    for ours, theirs in zip(passes[-1], oracle.run(model), strict=True):
        assert_close(ours, theirs, atol=TOLERANCE["int8"])


@dataclass
class Lstm:
    """The tensors of one direction. Gates are in the order input, forget, cell, output."""

    items: int
    inputs: int
    cells: int
    outputs: int
    coupled: bool
    peeps: bool
    projects: bool
    normalizes: bool

    @staticmethod
    def random(rng, **fixed):
        sizes = zip(["items", "inputs", "cells"], rng.integers([1, 1, 4], [4, 20, 20]), strict=True)
        fields = {name: int(size) for name, size in sizes}
        fields |= {name: toss(rng) for name in ["coupled", "peeps", "projects", "normalizes"]}
        fields |= fixed
        outputs = int(rng.integers(2, 9)) if fields["projects"] else fields["cells"]
        return Lstm(outputs=outputs, **fields)

    def gates(self, make, present=True):
        return [make(g) if present and (g or not self.coupled) else None for g in range(4)]

    def matrices(self, rng, dtype, columns):
        return self.gates(lambda _: weights(rng, dtype, self.cells, columns))

    def weights(self, rng, dtype, peephole_type, bias):
        """`bias(gate, matrix)` makes each bias. The projection's is gate 4."""
        first = self.matrices(rng, dtype, self.inputs)
        peepholes = self.gates(lambda _: weights(rng, peephole_type, self.cells), self.peeps)
        del peepholes[2]
        projection = weights(rng, dtype, self.outputs, self.cells) if self.projects else None
        return [
            *first,
            *self.matrices(rng, dtype, self.outputs),
            *peepholes,
            *self.gates(lambda gate: bias(gate, first[gate])),
            projection,
            bias(4, projection) if self.projects and toss(rng) else None,
        ]

    def float_weights(self, rng, dtype):
        return self.weights(rng, dtype, dtype, lambda _, w: weights(rng, "float32", w.shape[0]))

    def float_states(self):
        return [variable("float32", [self.items, n]) for n in (self.outputs, self.cells)]

    def float_tensors(self, rng, dtype):
        norms = self.gates(lambda _: const(signal(rng, self.cells)), self.normalizes)
        return self.float_weights(rng, dtype) + self.float_states() + norms

    def integer_tensors(self, rng, cell_scale, hidden_scale):
        norms = self.gates(
            lambda _: const(rng.integers(-1024, 1024, self.cells), "int16", scale=2**-10),
            self.normalizes,
        )

        def bias(gate, matrix):
            scale = matrix.scale * (hidden_scale if gate == 4 else INPUT["scale"])
            scale = 2**-20 if self.normalizes and gate < 4 else scale
            return const(rng.uniform(-0.3, 0.3, matrix.shape[0]) / scale, "int32", scale=scale)

        states = [
            variable("int8", [self.items, self.outputs], **STATE),
            variable("int16", [self.items, self.cells], scale=cell_scale),
        ]
        return self.weights(rng, "int8", "int16", bias) + states + norms


def lstm_options(rng):
    return {
        "fused_activation_function": "TANH",
        "cell_clip": rng.choice([0, 0.8, 10]).item(),
        "proj_clip": rng.choice([0, 0.4]).item(),
        "asymmetric_quantize_inputs": toss(rng),
    }


def lstm_models(rng, lstm, tensors, make_input, y, **more):
    """The same layer as a single step and as a sequence."""
    options, time_major = lstm_options(rng) | more, toss(rng)
    yield one_op("LSTM", [make_input(lstm.items, lstm.inputs), *tensors], y, **options)
    x = make_input(*sequence_shape(time_major, lstm.items), lstm.inputs)
    options["time_major"] = time_major
    yield one_op("UNIDIRECTIONAL_SEQUENCE_LSTM", [x, *tensors], y, **options)


@pytest.mark.parametrize("dtype", TOLERANCE)
def test_float_and_hybrid_lstm(rng, dtype):
    for activation in ["TANH", "RELU_N1_TO_1"] * 6:
        lstm = Lstm.random(rng)
        tensors = lstm.float_tensors(rng, dtype)
        more = {"fused_activation_function": activation}
        for model in lstm_models(rng, lstm, tensors, lambda *s: signal(rng, *s), "float32", **more):
            check(rng, model, TOLERANCE[dtype])


@pytest.mark.parametrize("dtype", ["float32", "int8"])
def test_lstm_with_diagonal_recurrent_weights(rng, dtype):
    lstm = Lstm.random(rng, projects=False)
    tensors = lstm.float_tensors(rng, dtype)
    tensors[4:8] = lstm.gates(lambda _: const(signal(rng, lstm.cells)))
    inputs = [signal(rng, lstm.items, 4, lstm.inputs), *tensors]
    options = lstm_options(rng) | {"diagonal_recurrent_tensors": True}
    model = one_op("UNIDIRECTIONAL_SEQUENCE_LSTM", inputs, "float32", **options)
    check(rng, model, TOLERANCE[dtype])


@pytest.mark.parametrize("dtype", ["float32", "int8"])
@pytest.mark.parametrize("auxiliary", ["none", "weighted", "backward"])
def test_bidirectional_lstm(rng, dtype, auxiliary):
    for time_major, merge in itertools.product((False, True), repeat=2):
        # LiteRT misplaces the state of later items when it merges outputs that are item-major.
        lstm = Lstm.random(rng, **({"items": 1} if merge and not time_major else {}))
        shape = [*sequence_shape(time_major, lstm.items), lstm.inputs]
        inputs = [signal(rng, *shape), *lstm.float_weights(rng, dtype)]
        inputs += lstm.float_weights(rng, dtype) + lstm.float_states() + lstm.float_states()
        inputs.append(None if auxiliary == "none" else signal(rng, *shape))
        for _ in range(2):
            weighted = auxiliary == "weighted"
            inputs += lstm.matrices(rng, dtype, lstm.inputs) if weighted else [None] * 4
        options = lstm_options(rng) | {"time_major": time_major, "merge_outputs": merge}
        outputs = ["float32"] * (1 if merge else 2)
        model = one_op("BIDIRECTIONAL_SEQUENCE_LSTM", inputs, outputs, **options)
        check(rng, model, TOLERANCE[dtype])


def apart_and_merged(rng, dtype, lstm, x):
    """One item-major BIDIRECTIONAL_SEQUENCE_LSTM, without `merge_outputs` and with it."""
    inputs = [feed(x), *lstm.float_weights(rng, dtype), *lstm.float_weights(rng, dtype)]
    inputs += lstm.float_states() + lstm.float_states() + [None] * 9
    options = lstm_options(rng) | {"time_major": False}
    name = "BIDIRECTIONAL_SEQUENCE_LSTM"
    return (
        one_op(name, inputs, ["float32"] * 2, **options),
        one_op(name, inputs, "float32", merge_outputs=True, **options),
    )


@pytest.mark.parametrize("dtype", ["float32", "int8"])
def test_merged_lstm_outputs_are_litert_s_separate_ones_side_by_side(rng, dtype):
    lstm = Lstm.random(rng, items=3)
    apart, merged = apart_and_merged(rng, dtype, lstm, signal(rng, 3, 4, lstm.inputs))
    steps = fresh_steps(rng, apart)
    for (ours,), halves in zip(
        run_steps(merged, steps), oracle.run_steps(apart, steps), strict=True
    ):
        assert_close(ours, np.concatenate(halves, -1), atol=TOLERANCE[dtype])


def test_litert_gives_equal_items_unequal_merged_lstm_outputs(rng):
    """LiteRT steps its state by the merged width. Each state fills one 64-byte block of its arena,
    so the second item's stray state is the next tensor, and the overrun cannot crash."""
    lstm = Lstm(2, 5, 8, 8, coupled=False, peeps=False, projects=False, normalizes=False)
    twins = np.repeat(signal(rng, 1, 4, 5), 2, axis=0)
    apart, merged = apart_and_merged(rng, "float32", lstm, twins)
    right = np.concatenate(oracle.run(apart), -1)
    assert_close(right[1], right[0])
    assert_close(run(merged)[0], right)
    (faulty,) = oracle.run(merged)
    assert np.abs(faulty[1] - faulty[0]).max() > 1e-3


def integer_input(*shape):
    return feed(np.zeros(shape), "int8", **INPUT)


def intermediates_8x8_16():
    return [*(result("int16", [0], scale=2**-12) for _ in range(4)), result("int8", [0], **STATE)]


def test_integer_lstm(rng):
    for _ in range(20):
        lstm = Lstm.random(rng)
        lstm.peeps &= not lstm.projects  # LiteRT gets the two together wrong.
        tensors = lstm.integer_tensors(rng, 2.0 ** rng.integers(-15, -8), STATE["scale"])
        # LiteRT clips a projection around level 0, and not around the zero point.
        y, more = result("int8", **STATE), {"intermediates": intermediates_8x8_16(), "proj_clip": 0}
        for model in lstm_models(rng, lstm, tensors, integer_input, y, **more):
            check(rng, model, 1)


def dequantized(tensor):
    if tensor is None or tensor.kind == "variable":
        return tensor and variable("float32", tensor.shape)
    return const(tensor.values * tensor.scale, "float32")


def assert_follows_float_lstm(rng, lstm, tensors, intermediates, output=STATE, **options):
    options["fused_activation_function"] = "TANH"
    x, y = integer_input(lstm.items, lstm.inputs), result("int8", **output)
    model = one_op("LSTM", [x, *tensors], y, intermediates=intermediates, **options)
    real = one_op("LSTM", [signal(rng, *x.shape), *map(dequantized, tensors)], "float32", **options)
    steps = fresh_steps(rng, model)
    real_steps = [[(x.astype("f4") - INPUT["zero_point"]) * INPUT["scale"]] for (x,) in steps]
    pairs = zip(run_steps(model, steps), run_steps(real, real_steps), strict=True)
    for (actual,), (expected,) in pairs:
        assert_close(actual.astype("f4"), expected / y.scale + y.zero_point, atol=2)
    return model


def test_integer_lstm_with_peepholes_and_projection_follows_the_float_one(rng):
    for coupled in (False, True):
        lstm = Lstm.random(rng, coupled=coupled, peeps=True, projects=True, normalizes=False)
        tensors = lstm.integer_tensors(rng, 2**-11, STATE["scale"])
        for peephole in filter(None, tensors[8:11]):
            peephole.scale *= 20
        assert_follows_float_lstm(rng, lstm, tensors, intermediates_8x8_16())


@pytest.mark.parametrize("projects", [False, True])
def test_the_state_and_the_output_of_an_integer_lstm_have_scales_of_their_own(rng, projects):
    lstm = Lstm.random(rng, peeps=False, projects=projects, normalizes=False)
    tensors = lstm.integer_tensors(rng, 2**-11, STATE["scale"])
    tensors[17].scale, tensors[17].zero_point = 1 / 90, -30
    output = {"scale": 1 / 70, "zero_point": 20}
    assert_follows_float_lstm(rng, lstm, tensors, intermediates_8x8_16(), output, proj_clip=0.05)


@pytest.mark.parametrize(
    ("position", "change", "message"),
    [
        (13, {"scale": 0.5}, "input 13 has scale 0.5 and zero point 0, but needs"),
        (19, {"zero_point": 4}, "input 19 has zero point 4, but needs 0"),
        (10, {"zero_point": 4}, "input 10 has zero point 4, but needs 0"),
        (0, {}, "has only the activation TANH, and not RELU"),
    ],
)
def test_an_integer_lstm_refuses_what_its_fixed_point_form_lacks(rng, position, change, message):
    lstm = Lstm.random(rng, peeps=True, projects=False, normalizes=False)
    inputs = [integer_input(lstm.items, lstm.inputs), *lstm.integer_tensors(rng, 2**-11, 1)]
    vars(inputs[position]).update(change)
    options = {"fused_activation_function": "TANH" if change else "RELU"}
    y = result("int8", **STATE)
    model = one_op("LSTM", inputs, y, intermediates=intermediates_8x8_16(), **options)
    assert_refused(model, message)


@pytest.mark.parametrize("dtype", ["int8", "uint8"])
def test_hybrid_layers_keep_the_zero_points_of_their_weights(rng, dtype):
    def shifted(tensor):
        if tensor is None or tensor.scale is None:
            return tensor
        zero_point = 40 if dtype == "int8" else 150
        return const(
            tensor.values + np.int16(zero_point), dtype, scale=tensor.scale, zero_point=zero_point
        )

    lstm = Lstm.random(rng, peeps=True, projects=True)
    tensors = lstm.float_tensors(rng, "int8")
    for tensor in tensors:
        if tensor and tensor.scale is not None:
            tensor.values //= 2
    x, options = signal(rng, lstm.items, lstm.inputs), {"fused_activation_function": "TANH"}
    steps = [[x]] * 3
    expected = run_steps(one_op("LSTM", [x, *tensors], "float32", **options), steps)
    actual = run_steps(one_op("LSTM", [x, *map(shifted, tensors)], "float32", **options), steps)
    assert_close(actual[-1][0], expected[-1][0])


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_an_integer_svdf_applies_its_activation(rng, activation):
    x = feed(random_values(rng, "int8", (3, 8)), **INPUT)
    time = const(rng.integers(-512, 512, (6, 2)), "int16", scale=2**-9)
    tensors = [weights(rng, "int8", 6, 8), time, None, variable("int16", [3, 12], scale=2**-12)]
    options = {"rank": 1, "fused_activation_function": activation}
    y = result("int8", scale=1 / 50, zero_point=9)
    (actual,) = run(one_op("SVDF", [x, *tensors], y, **options))
    real = one_op("SVDF", [real_values(x), *map(dequantized, tensors)], "float32", **options)
    assert_close(actual, levels_for(run(real)[0], y), atol=1)


def test_integer_lstm_with_8_bit_products(rng):
    fixed = {"inputs": 16, "cells": 16, "coupled": True, "projects": True, "normalizes": True}
    lstm = Lstm.random(rng, peeps=False, **fixed)
    kinds = [("int16", 2**-12, 0), ("int8", 1 / 64, 5), ("int8", 1 / 128, -3)] * 4
    intermediates = [result(t, [0], scale=scale, zero_point=zero) for t, scale, zero in kinds]
    tensors = lstm.integer_tensors(rng, 2**-15, 2**-15)
    tensors[16] = tensors[16] or const(np.zeros(lstm.outputs), "int32", scale=1)
    check(rng, assert_follows_float_lstm(rng, lstm, tensors, intermediates), 1)


@pytest.mark.parametrize("dtype", ["float32", "uint8"])
def test_basic_lstm(rng, dtype):
    items, inputs, cells = rng.integers(1, [4, 20, 20]).tolist()
    shape = [4 * cells, inputs + cells]
    if dtype == "float32":
        vector, cell, cell_type = {}, {}, dtype
        matrix, bias = weights(rng, dtype, *shape), weights(rng, dtype, 4 * cells)
    else:
        vector, cell, cell_type = {"scale": 2**-7, "zero_point": 128}, {"scale": 2**-11}, "int16"
        matrix = const(random_values(rng, dtype, shape), scale=0.004, zero_point=120)
        bias = const(rng.integers(-9999, 9999, 4 * cells), "int32", scale=0.004 * 2**-7)
    x = feed(np.zeros((items, inputs)), dtype, **vector)
    states = [
        variable(dtype, [items, cells], **vector),
        variable(cell_type, [items, cells], **cell),
    ]
    outputs = [result(t, **q) for t, q in [(dtype, vector), (cell_type, cell)] * 2]
    graph = Graph(outputs=outputs[:2])
    options = {"kernel_type": "BASIC", "fused_activation_function": "TANH"}
    graph.add("LSTM", [x, states[0], matrix, bias, states[1]], outputs, **options)
    check(rng, Model(graph), 1e-5 if dtype == "float32" else 1)


@pytest.mark.parametrize("dtype", [*TOLERANCE, "integer"])
def test_svdf(rng, dtype):
    for _ in range(8):
        items, inputs, units, rank, memory = rng.integers(1, [4, 20, 8, 4, 6]).tolist()
        filters = units * rank
        options = {"rank": rank, "fused_activation_function": "RELU"}
        if dtype == "integer":
            # LiteRT leaves the activation to the output's range.
            y = result("int8", scale=STATE["scale"], zero_point=-128)
            x, atol = integer_input(items, inputs), 0
            features = weights(rng, "int8", filters, inputs)
            time = const(rng.integers(-512, 512, (filters, memory)), "int16", scale=2**-10)
            bias = const(rng.integers(-(2**20), 2**20, units), "int32", scale=2**-22)
            state = variable("int16", [items, filters * memory], scale=2**-12)
        else:
            x, y, atol = signal(rng, items, inputs), "float32", TOLERANCE[dtype]
            features, time = (weights(rng, dtype, filters, n) for n in (inputs, memory))
            bias = weights(rng, "float32", units)
            state = variable("float32", [items, filters * memory])
            options["asymmetric_quantize_inputs"] = toss(rng)
        tensors = [x, features, time, bias if toss(rng) else None, state]
        model = one_op("SVDF", tensors, y, **options)
        assert_agrees(model, steps=fresh_steps(rng, model, 7), atol=atol)


@pytest.mark.parametrize(
    ("position", "tensor", "message"),
    [
        (2, None, "input 2 is missing"),
        (7, const(np.ones((4, 3), "f4")), "input 7 must have shape"),
        (10, const(np.ones(3, "f4")), "input 10 must have shape"),
        (13, const(np.ones(4, "i4")), "input 13 has type int32"),
        (17, const(np.ones(4, "f4")), "no projection"),
        (18, const(np.ones((2, 4), "f4")), "must be a variable tensor"),
        (19, variable("float32", [1, 4]), "the state has 8 values"),
    ],
)
def test_bad_lstm_tensors_are_refused(rng, position, tensor, message):
    lstm = Lstm(2, 3, 4, 4, coupled=False, peeps=True, projects=False, normalizes=False)
    inputs = [signal(rng, 2, 3), *lstm.float_tensors(rng, "float32")]
    inputs[position] = tensor
    assert_refused(one_op("LSTM", inputs, "float32", fused_activation_function="TANH"), message)


@pytest.mark.parametrize(
    ("cell_scale", "count", "message"),
    [(0.001, 5, "needs a power of two"), (2**-11, 4, "needs 5 or 12 intermediates")],
)
def test_bad_integer_lstms_are_refused(rng, cell_scale, count, message):
    lstm = Lstm.random(rng)
    inputs = [integer_input(lstm.items, lstm.inputs), *lstm.integer_tensors(rng, cell_scale, 1)]
    options = lstm_options(rng) | {"intermediates": intermediates_8x8_16()[:count]}
    assert_refused(one_op("LSTM", inputs, result("int8", **STATE), **options), message)


def test_an_svdf_rank_must_divide_the_filters(rng):
    inputs = [signal(rng, *shape) for shape in ([1, 2], [3, 2], [3, 4])]
    inputs += [None, variable("float32", [1, 12])]
    assert_refused(one_op("SVDF", inputs, "float32", rank=2), "rank 2 does not divide")
