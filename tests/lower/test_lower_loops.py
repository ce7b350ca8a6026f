"""Loops at the edges of what the rewrites foresee."""

import numpy as np
import pytest
from support import Graph, Model, assert_close, const, feed, random_values, result, run, run_steps

WEIGHTS = np.arange(8, dtype=np.float32).reshape(2, 4)


def loop(state, body, goes_on, output):
    """Only one of the WHILE's outputs is read. `body` and `goes_on` take a graph and the state."""
    main = Graph()
    options = {"cond_subgraph_index": 1, "body_subgraph_index": 2}
    main.outputs = [main.add("WHILE", state, [x.dtype for x in state], **options)[output]]
    graphs = [Graph([result(x.dtype, x.shape) for x in state]) for _ in range(2)]
    graphs[0].outputs = [goes_on(graphs[0], *graphs[0].inputs)]
    graphs[1].outputs = body(graphs[1], *graphs[1].inputs)
    return Model(main, *graphs)


def until(count):
    return lambda g, t, *_: g.add("LESS", [t, const(count)], "bool")


def last_product(x, steps, one=1, weights=WEIGHTS):
    """Gives the last of FULLY_CONNECTED(GATHER(-x, t))."""

    def body(g, t, x, _):
        row = g.add("GATHER", [g.add("NEG", [x], result("float32", x.shape)), t], "float32", axis=0)
        y = g.add("FULLY_CONNECTED", [row, const(weights), None], "float32", keep_num_dims=False)
        return [g.add("ADD", [t, const(one)], "int32"), x, y]

    first = const(np.zeros((1, len(weights)), np.float32))
    return loop([const(0), feed(x), first], body, until(steps), 2)


def test_a_product_keeps_its_shape_whatever_the_rank_of_the_sequence(rng):
    shapes = [(3, 1, 4), (3, 4), (3, 2, 2, 4), (3, 2, 2), (3, 5, 4)]
    steps = [[random_values(rng, "float32", shape)] for shape in shapes]
    for order in (steps, steps[::-1], steps[3:]):
        for (x,), (y,) in zip(order, run_steps(last_product(steps[0][0], 3), order), strict=True):
            assert_close(y, -x[2].reshape(-1, 4) @ WEIGHTS.T)


def test_a_counter_may_gain_a_rank(rng):
    x = random_values(rng, "float32", (3, 1, 4))
    for (y,) in run_steps(last_product(x, 3, one=[1]), [[x], [x]]):
        assert_close(y, -x[2] @ WEIGHTS.T)


def test_a_long_sequence_is_not_multiplied_ahead(rng, monkeypatch):
    monkeypatch.setenv("TWITE_LIMITS", "memory=16M")
    x, weights = (random_values(rng, "float32", shape) for shape in [(20000, 1, 4), (1024, 4)])
    assert_close(run(last_product(x, 2, weights=weights))[0], -x[1] @ weights.T)


@pytest.mark.parametrize(("rows", "grows"), [(2, False), (1, True)])
def test_what_replaces_a_row_may_be_several(rng, rows, grows):
    def body(g, t, y, part):
        def at(index, rest):
            first = g.add("RESHAPE", [index, const([1])], "int32")
            return g.add("CONCATENATION", [first, const([rest])], "int32", axis=0)

        after = g.add("ADD", [t, const(1)], "int32")
        head = g.add("SLICE", [y, const([0, 0]), at(t, -1)], "float32")
        tail = g.add("SLICE", [y, at(after, 0), const([-1, -1])], "float32")
        y = g.add("CONCATENATION", [head, part, tail], "float32", axis=0)
        return [after, y, g.add("CONCATENATION", [part] * 2, "float32", axis=0) if grows else part]

    y, part = (random_values(rng, "float32", (n, 2)) for n in (3, rows))
    model = loop([const(0), feed(y), feed(part)], body, until(2), 1)
    for t in range(2):
        y = np.concatenate([y[:t], *[part] * (1 + t * grows), y[t + 1 :]])
    for (actual,) in run_steps(model, [model.feeds] * 2):
        assert_close(actual, y)


def test_the_condition_sees_float16_as_it_is_stored():
    model = loop(
        [feed([0.9], "float16")],
        lambda g, x: [g.add("ADD", [x, const([0.1], "float16")], "float16")],
        lambda g, x: g.add("LESS", [x, const([1], "float16")], "bool"),
        0,
    )
    assert run(model)[0].tolist() == [1]
