"""Sessions of models with state."""

import copy

import numpy as np
import pytest
import samples
import twite
from samples import ROW, assert_same
from support import Graph, Model, const, feed, one_op, result, variable

with_each_kind_of_state = pytest.mark.parametrize(
    ("model", "one", "first"),
    [
        (samples.accumulator(), np.float32([1]), 101),
        (samples.recurrent_sum(), np.float32([[1]]), 1),
    ],
    ids=["resource", "tensor"],
)


@with_each_kind_of_state
def test_state_carries_over_until_a_reset_and_not_into_a_copy(model, one, first):
    session = twite.Session(model, concurrency=4)
    assert (session.has_state, session.concurrency) == (True, 1)
    assert [y.item() for (y,) in session.map([one] * 20, stream=True)] == list(
        range(first, first + 20)
    )
    session.profile(one)
    assert copy.deepcopy(session).run(one)[0] == first
    assert session.run(one)[0] == first + 20
    session.reset()
    assert session.run(one)[0] == first


def test_reset_restarts_a_seeded_random_generator():
    model = one_op("RANDOM_UNIFORM", [const([4])], "float32", seed=1, seed2=2)
    session = twite.Session(bytes(model))
    (first,), (second,) = session.run(), session.run()
    session.reset()
    assert session.has_state and not np.array_equal(first, second)
    assert_same(session.run()[0], first)


@with_each_kind_of_state
def test_map_must_be_told_whether_the_items_are_a_stream(model, one, first):
    session = twite.Session(model)
    assert session.run(one)[0] == first
    with pytest.raises(ValueError, match="whether the items are one stream"):
        session.map([one] * 3)
    assert [y.item() for (y,) in session.map([one] * 9, stream=False)] == [first] * 9
    assert session.run(one)[0] == first + 1


@with_each_kind_of_state
def test_a_stream_stops_at_the_item_that_fails(model, one, first):
    session = twite.Session(model)
    with pytest.raises(ValueError, match="Item 20: "):
        session.map([*[one] * 20, np.zeros((2, 2, 2), np.float32), *[one] * 20], stream=True)
    assert session.run(one)[0] == first + 20


def test_state_in_a_called_subgraph_counts_even_if_that_is_also_an_initializer():
    main, count, idle = Graph(), Graph(), Graph()
    main.add("CALL_ONCE", [], [], init_subgraph_index=1)
    main.add("IF", [feed(np.array([True]))], [], then_subgraph_index=1, else_subgraph_index=2)
    handle = count.add("VAR_HANDLE", [], "resource", shared_name="count")
    count.add("ASSIGN_VARIABLE", [handle, const(np.float32([1]))], [])
    assert twite.Session(bytes(Model(main, count, idle))).has_state
    assert twite.Session(samples.countdown(has_state=True)).has_state


def test_a_signature_that_only_reads_the_state_maps_over_its_present_value():
    store, add = Graph(), Graph()
    written, read = (g.add("VAR_HANDLE", [], "resource", shared_name="v") for g in (store, add))
    store.add("ASSIGN_VARIABLE", [written, feed(ROW, name="store_x:0")], [])
    value = add.add("READ_VARIABLE", [read], result("float32", (1, 3)))
    add.add("ADD", [value, feed(ROW, name="add_x:0")], result("float32", (1, 3), name="add_y:0"))
    session = twite.Session(samples.with_signatures(Model(store, add), "store", "add"))
    assert [signature.has_state for signature in session.signatures.values()] == [True, False]
    session.run(10 * ROW)
    assert_same([y for (y,) in session.map([ROW, -ROW], signature="add")], [11 * ROW, 9 * ROW])


def test_variable_tensors_outlast_a_change_of_shape_and_one_that_fails():
    one = np.ones((1, 1, 1), np.float32)
    steps = feed(one, signature=(-1, -1, 1))
    weights = [const(one[0]), const(one[0]), const(np.float32([0]))]
    inputs = [steps, *weights, variable("float32", (1, 1))]
    model = one_op(
        "UNIDIRECTIONAL_SEQUENCE_RNN", inputs, "float32", fused_activation_function="NONE"
    )
    session = twite.Session(bytes(model))
    assert session.run(one)[0].ravel().tolist() == [1]
    assert session.run(one.repeat(2, 1))[0].ravel().tolist() == [2, 3]
    with pytest.raises(RuntimeError):
        session.run(one.repeat(2, 0))
    assert session.run(one)[0].ravel().tolist() == [4]


def test_a_state_that_was_left_half_written_is_not_used():
    session = twite.Session(samples.countdown(has_state=True))
    with pytest.raises(TimeoutError):
        session.run(np.int64([-1]), timeout=0.01)
    with pytest.raises(RuntimeError, match=r"stopped halfway.*reset\(\)"):
        session.run(np.int64([3]))
    session.reset()
    assert session.run(np.int64([3]))[0] == 0
