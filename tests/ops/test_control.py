"""Control flow, resource variables and hash tables."""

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
    random_values,
    result,
    run,
    run_steps,
)

X = np.array([1, 2, 3], np.float32)


def function(build, *dtypes):
    """The graph whose results `build(graph, *parameters)` returns."""
    graph = Graph([result(dtype, [1]) for dtype in dtypes])
    graph.outputs = list(build(graph, *graph.inputs))
    return graph


def plus(amount):
    return function(lambda g, x: [g.add("ADD", [x, const(amount)], "float32")], "float32")


def doubled_in_length():
    return function(lambda g, x: [g.add("CONCATENATION", [x, x], "float32", axis=0)], "float32")


def identity():
    return function(lambda _, x: [x], "float32")


def constant():
    return function(lambda *_: [const([7.0, 8.0])], "float32")


def if_model(then, otherwise, inputs=(True, X)):
    graph = Graph()
    y = graph.add("IF", inputs, "float32", then_subgraph_index=1, else_subgraph_index=2)
    graph.add("NEG", [y], "float32")
    return Model(graph, then, otherwise)


@pytest.mark.parametrize(
    ("otherwise", "expect"),
    [
        (plus(5.0), lambda x: x + 5),
        (doubled_in_length(), lambda x: np.tile(x, 2)),
        (identity(), lambda x: x),
        (constant(), lambda _: np.float32([7, 8])),
    ],
)
def test_if(rng, otherwise, expect):
    sizes = [3, 3, 3, 2, 2, 5]
    steps = [[i % 2 == 0, random_values(rng, "float32", n)] for i, n in enumerate(sizes)]
    model = if_model(plus(1.0), otherwise)
    for (taken, x), (y,) in zip(steps, run_steps(model, steps), strict=True):
        assert_close(y, -(x + 1 if taken else expect(x)))
    assert_agrees(model, steps=steps[:3])


def test_if_with_a_branch_whose_shape_depends_on_data():
    def positives(g, x):
        places = g.add("WHERE", [g.add("GREATER", [x, const(0.0)], "bool")], "int64")
        return [g.add("GATHER_ND", [x, places], "float32")]

    steps = [[True, [1.0, -2.0, 3.0]], [False, X], [True, -X], [True, X]]
    outputs = run_steps(if_model(function(positives, "float32"), identity()), steps)
    assert [y.tolist() for (y,) in outputs] == [[-1, -3], [-1, -2, -3], [], [-1, -2, -3]]


def test_if_passes_strings():
    twice = function(lambda g, x: [g.add("TILE", [x, const([2])], "string")], "string")
    model = one_op("IF", [True, ["a"]], "string", then_subgraph_index=1, else_subgraph_index=2)
    model = Model(*model.graphs, twice, function(lambda _, x: [x], "string"))
    outputs = run_steps(model, [[True, ["a", "bc"]], [False, ["def"]]])
    assert [y.tolist() for (y,) in outputs] == [[b"a", b"bc", b"a", b"bc"], [b"def"]]


def test_case_takes_the_last_branch_for_an_index_out_of_range():
    model = one_op("STABLEHLO_CASE", [0, X], "float32", branch_subgraph_indices=[1, 2, 3])
    model = Model(*model.graphs, plus(10.0), plus(20.0), plus(30.0))
    steps = [[index, X] for index in (0, 1, 2, 3, -1)]
    assert [y[0] for (y,) in run_steps(model, steps)] == [11, 21, 31, 31, 31]
    assert_agrees(model, steps=steps)


def call(graph, index, inputs, outputs="float32"):
    options = {"name": "test.call", "composite_attributes": [0]}
    return graph.add(
        "STABLEHLO_COMPOSITE", inputs, outputs, decomposition_subgraph_index=index, **options
    )


def test_composite_runs_its_decomposition():
    graph = Graph()
    call(graph, 1, [X])
    assert_close(assert_agrees(Model(graph, plus(2.0)))[0], X + 2)


def test_one_subgraph_serves_callers_of_different_shapes():
    graph = Graph()
    call(graph, 1, [call(graph, 1, [X])])
    for (y,) in run_steps(Model(graph, doubled_in_length()), [[X], [X]]):
        assert_close(y, np.tile(X, 4))


def counted(step, values):
    """The graphs of a loop that applies `step(graph, *state)` as often as its first input says."""
    graph = Graph([feed([0]), *map(feed, values)])
    dtypes = [tensor.dtype for tensor in graph.inputs]
    graph.add("WHILE", graph.inputs, dtypes, cond_subgraph_index=1, body_subgraph_index=2)
    condition = function(lambda g, n, *_: [g.add("GREATER", [n, const(0)], "bool")], *dtypes)
    body = function(
        lambda g, n, *state: [g.add("SUB", [n, const(1)], "int32"), *step(g, *state)], *dtypes
    )
    return graph, condition, body


def fibonacci(g, a, b):
    return b, g.add("ADD", [a, b], "float32")


def accumulate(g, total, addend):
    return g.add("ADD", [total, addend], "float32"), addend


def append(g, whole, part):
    return g.add("CONCATENATION", [whole, part], "float32", axis=0), part


@pytest.mark.parametrize(
    ("step", "expect"),
    [
        (fibonacci, lambda a, b: (b, a + b)),
        (accumulate, lambda a, b: (a + b, b)),
        (append, lambda a, b: (np.concatenate([a, b]), b)),
        (lambda _, a, b: (b, a), lambda a, b: (b, a)),
        (lambda _, a, b: (const([4.0]), a), lambda a, _: (np.float32([4]), a)),
    ],
    ids=["fibonacci", "accumulate", "append", "swap", "constant"],
)
def test_while(rng, step, expect):
    runs = [(3, 3), (0, 3), (1, 3), (6, 3), (2, 5), (4, 0)]
    steps = [[[n], *random_values(rng, "float32", (2, size))] for n, size in runs]
    outputs = run_steps(Model(*counted(step, [X, X])), steps)
    for ((count,), *state), (_, *actual) in zip(steps, outputs, strict=True):
        for _ in range(count):
            state = expect(*state)
        for pair in zip(actual, state, strict=True):
            assert_close(*pair)


@pytest.mark.parametrize("step", [accumulate, append])
def test_while_agrees_with_litert(step):
    assert_agrees(Model(*counted(step, [X, X])), steps=[[[n], X, -X] for n in (3, 1, 0, 5)])


def test_while_grows_strings():
    def step(g, words):
        return [g.add("CONCATENATION", [words, const(["and"])], "string", axis=0)]

    _, words = run(Model(*counted(step, [["x"]])), [[2], ["so"]])
    assert words.tolist() == [b"so", b"and", b"and"]


def test_nested_loops():
    def inner_loop(g, total, addend):
        options = {"cond_subgraph_index": 3, "body_subgraph_index": 4}
        outputs = ["int32", "float32", "float32"]
        return g.add("WHILE", [const([4]), total, addend], outputs, **options)[1], addend

    model = Model(*counted(inner_loop, [X, X]), *counted(accumulate, [X, X])[1:])
    assert_close(run(model, [[3], X, X])[1], X * 13)


def test_condition_that_calls_the_body_leaves_the_loop_alone():
    graph, _, body = counted(accumulate, [X, X])

    def condition(g, n, total, _):
        outputs = ["int32", "float32", "float32"]
        left = call(g, 2, [n, total, const(X * 100)], outputs)[0]
        return [g.add("GREATER", [left, const(-1)], "bool")]

    model = Model(graph, function(condition, "int32", "float32", "float32"), body)
    assert_close(run(model, [[3], X, X])[1], X * 4)


def handle(graph, name="v", container=""):
    return graph.add("VAR_HANDLE", [], "resource", shared_name=name, container=container)


def assign(graph, variable, value):
    graph.add("ASSIGN_VARIABLE", [variable, value], [])


def initialized(value):
    """A graph that starts by giving the variable "v" its first value, and the initializer."""
    graph, initializer = Graph(), Graph()
    graph.add("CALL_ONCE", [], [], init_subgraph_index=1)
    assign(initializer, handle(initializer), const(value))
    return graph, initializer


@pytest.mark.parametrize("shape", [(), (2, 3)])
def test_variable_keeps_its_value_between_invocations(rng, shape):
    graph, initializer = initialized(np.ones(shape, np.float32))
    graph.add("CALL_ONCE", [], [], init_subgraph_index=1)
    variable, x = handle(graph), random_values(rng, "float32", shape)
    old = graph.add("READ_VARIABLE", [variable], result("float32", shape))
    assign(graph, variable, graph.add("ADD", [old, x], "float32"))
    graph.add("READ_VARIABLE", [handle(graph)], result("float32", shape))
    assert_close(assert_agrees(Model(graph, initializer), steps=[[x]] * 3)[0], 1 + x + x + x)


def test_variables_differ_by_name_and_by_container():
    graph = Graph()
    names = [("a", ""), ("b", ""), ("a", "b"), ("", "a")]
    for value, name in enumerate(names):
        assign(graph, handle(graph, *name), const([value]))
    for name in names:
        graph.add("READ_VARIABLE", [handle(graph, *name)], result("int32", [1]))
    assert [y[0] for y in assert_agrees(Model(graph))] == [0, 1, 2, 3]


@pytest.mark.parametrize("values", [[1.5], ["text"]])
def test_variable_of_open_shape_grows(values):
    graph, initializer = initialized(values)
    x, variable = feed(values), handle(graph)
    old = graph.add("READ_VARIABLE", [variable], result(x.dtype, [1], signature=[-1]))
    graph.outputs = [graph.add("CONCATENATION", [old, x], x.dtype, axis=0)]
    assign(graph, variable, graph.outputs[0])
    for count, (y,) in enumerate(run_steps(Model(graph, initializer), [[values]] * 3), 2):
        assert_close(y, values * count)


def test_int32_handle_chooses_a_variable_on_each_invocation():
    graph = Graph()
    assign(graph, const([4]), const([40.0]))
    assign(graph, const([9]), const([90.0]))
    graph.add("READ_VARIABLE", [[4]], result("float32", [1]))
    assert [y[0] for (y,) in run_steps(Model(graph), [[[4]], [[9]], [[4]]])] == [40, 90, 40]


def test_loop_carries_a_handle():
    def double(g, n, variable):
        old = g.add("READ_VARIABLE", [variable], result("float32", [3]))
        assign(g, variable, g.add("ADD", [old, old], "float32"))
        return g.add("SUB", [n, const(1)], "int32"), variable

    graph, initializer = initialized(X)
    dtypes = ["int32", "resource"]
    options = {"cond_subgraph_index": 2, "body_subgraph_index": 3}
    _, variable = graph.add("WHILE", [[2], handle(graph)], dtypes, **options)
    graph.outputs = [graph.add("READ_VARIABLE", [variable], result("float32", [3]))]
    condition = function(lambda g, n, _: [g.add("GREATER", [n, const(0)], "bool")], *dtypes)
    model = Model(graph, initializer, condition, function(double, *dtypes))
    assert_close(run_steps(model, [[[2]], [[1]]])[1][0], X * 8)


def table_model(entries, keys, default):
    """Imports each pair of keys and values in turn, then finds `keys` and counts the entries."""
    graph, keys, default = Graph(), feed(keys), const(default)
    types = {"key_dtype": keys.dtype, "value_dtype": default.dtype}
    table = graph.add("HASHTABLE", [], result("resource", [1]), table_id=3, **types)
    for pair in entries:
        graph.add("HASHTABLE_IMPORT", [table, *map(const, pair)], [])
    graph.add("HASHTABLE_FIND", [table, keys, default], default.dtype)
    graph.add("HASHTABLE_SIZE", [table], "int64")
    return Model(graph)


@pytest.mark.parametrize("dtypes", [("string", "int64"), ("int64", "string")])
def test_hash_table(rng, dtypes):
    entries = [[random_values(rng, dtype, (20,), -9, 9) for dtype in dtypes] for _ in range(2)]
    keys = rng.permutation(np.concatenate([entries[0][0], entries[1][0]])).reshape(8, 5)
    model = table_model(entries, keys, random_values(rng, dtypes[1], (1,)))
    assert_agrees(model, steps=[[keys], [keys[:3]]])


def reader(output, value=None):
    graph = Graph()
    if value is not None:
        assign(graph, handle(graph), const(value))
    graph.add("READ_VARIABLE", [handle(graph)], output)
    return Model(graph)


def loop_with_condition(build):
    graph, _, body = counted(lambda _, x: [x], [X])
    return Model(graph, function(build, "int32", "float32"), body)


NUMBERS = np.array([1, 2])
BAD_MODELS = [
    (if_model(identity(), identity(), [1, X]), "condition has type int32"),
    (if_model(identity(), identity(), [[True, False], X]), "condition must be one element"),
    (if_model(identity(), identity(), [True, X, X]), "subgraph 1 has 1 inputs and 1 outputs"),
    (if_model(plus(1.0), identity(), [True, [1]]), "has type float32, but receives int32"),
    (if_model(identity(), identity(), [True, [1]]), "has type float32, but receives int32"),
    (if_model(identity(), plus([1.0, 2.0])), "subgraph 2 could not be prepared"),
    (loop_with_condition(lambda _, n, x: [n]), "condition has type int32"),
    (loop_with_condition(lambda *_: [const([True, True])]), "condition must be one element"),
    (Model(*one_op("CALL_ONCE", [], [], init_subgraph_index=1).graphs, identity()), "neither"),
    (reader("float32"), "read before it has been assigned"),
    (reader(result("float32", [2]), X), r"fixed shape \[2\], but receives shape \[3\]"),
    (reader("int32", X), "has type int32, but receives float32"),
    (one_op("READ_VARIABLE", [1.0], "float32"), "handle has type float32"),
    (one_op("READ_VARIABLE", [result("resource")], "float32"), "names no resource"),
    (table_model([], ["a"], NUMBERS), "before HASHTABLE_IMPORT"),
    (table_model([(["a"], NUMBERS)], ["a"], NUMBERS), r"values must have shape \[1\]"),
    (table_model([(["a", "b"], NUMBERS)], NUMBERS, NUMBERS), "keys has type int64"),
    (table_model([(["a", "b"], NUMBERS)], ["a"], NUMBERS[:0]), "default value is empty"),
]


@pytest.mark.parametrize(("model", "message"), BAD_MODELS)
def test_bad_model_is_refused(model, message):
    assert_refused(model, message)


def levels(values, scale, zero_point=0):
    return feed(values, "int8", scale=scale, zero_point=zero_point)


def test_a_variable_is_read_in_the_scale_of_its_reader():
    graph = Graph()
    assign(graph, handle(graph), levels([-100, 4, 100], 0.5, 2))
    graph.add("READ_VARIABLE", [handle(graph)], result("int8", [3], scale=0.25, zero_point=-1))
    assert run(Model(graph))[0].tolist() == [-128, 3, 127]


@pytest.mark.parametrize("name", ["STABLEHLO_COMPOSITE", "IF", "WHILE"])
def test_calls_keep_the_meaning_of_levels(name):
    x, y = levels([-40, 8, 20], 1.0), result("int8", [3], scale=2.0, zero_point=1)
    graph, callee = Graph(), Graph([levels([0, 0, 0], 0.5, 10)])
    callee.outputs = [callee.add("RELU", callee.inputs, result("int8", [3], scale=0.25))]
    if name == "STABLEHLO_COMPOSITE":
        call(graph, 1, [x], y)
    elif name == "IF":
        graph.add("IF", [True, x], y, then_subgraph_index=1, else_subgraph_index=1)
    else:
        graph.add("WHILE", [x], y, cond_subgraph_index=2, body_subgraph_index=1)
    has_negative = Graph([levels([0, 0, 0], 1.0)])
    below = has_negative.add("LESS", [*has_negative.inputs, const(0, "int8", scale=1.0)], "bool")
    has_negative.add("REDUCE_ANY", [below, const([0])], "bool")
    assert run(Model(graph, callee, has_negative))[0].tolist() == [1, 5, 11]
