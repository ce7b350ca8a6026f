"""Small files that ask for huge work or memory, or for reads beyond a tensor."""

import numpy as np
import pytest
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
    schema,
    variable,
)

LONGEST = 2**31 - 1


def empty(dtype, *shape, **fields):
    return feed(np.zeros(shape, dtype), **fields)


def test_a_workspace_does_not_make_an_empty_product_run():
    inputs = [empty("float32", 2**24, 2**24, 0), empty("float32", 0, 0)]
    model = one_op("FULLY_CONNECTED", inputs, ["float32", result("uint8", [1])], keep_num_dims=True)
    assert run(model)[0].shape == (2**24, 2**24, 0)


@pytest.mark.parametrize("dtype", ["int8", "float32"])
def test_empty_weights_cannot_have_endless_channels(dtype):
    inputs = [empty(dtype, 0, 0, scale=1), empty("int8", LONGEST, 0, scale=1)]
    model = one_op("FULLY_CONNECTED", inputs, result(dtype, scale=1))
    assert_refused(model, f"is empty, but has {LONGEST} channels")


def test_indices_without_components_name_the_whole_array():
    def models(count):
        indices, shape = empty("int32", count, 0), empty("int32", 0)
        return [
            one_op("GATHER_ND", [const(7), indices], "int32"),
            one_op("SPARSE_TO_DENSE", [indices, shape, const(7), const(3)], "int32"),
        ]

    for model, expected in zip(models(2), ([7, 7], 7), strict=True):
        assert_close(run(model)[0], expected)
    for model in models(LONGEST):
        assert_refused(model, f"{LONGEST} indices without components")


def test_a_huge_block_needs_no_table_of_its_positions(rng):
    space = random_values(rng, "int8", (1, 4096, 4096))
    lists = [const([4096, 4096]), const([[0, 0], [0, 0]])]
    batch = run(one_op("SPACE_TO_BATCH_ND", [space, *lists], "int8"))[0]
    assert_close(batch, space.reshape(-1, 1, 1))
    assert_close(run(one_op("BATCH_TO_SPACE_ND", [batch, *lists], "int8"))[0], space)


def test_blocks_along_every_axis(rng):
    space = random_values(rng, "int8", (1, *[2] * 11))
    lists = [const([2] * 11), const([[1, 1]] * 11)]
    batch = run(one_op("SPACE_TO_BATCH_ND", [space, *lists], "int8"))[0]
    padded = np.pad(space[0], 1).reshape([2] * 22)
    phases_first = padded.transpose(*range(1, 22, 2), *range(0, 22, 2))
    assert_close(batch, phases_first.reshape(-1, *[2] * 11))
    assert_close(run(one_op("BATCH_TO_SPACE_ND", [batch, *lists], "int8"))[0], space)


def test_empty_parts_are_not_requantized_row_by_row():
    rows = 2**22
    parts = [feed(np.ones((rows, 1), "int8"), scale=2), *[empty("int8", rows, 0, scale=3)] * 50_000]
    joined = run(one_op("CONCATENATION", parts, result("int8", scale=1), axis=1))[0]
    assert_close(joined, np.full((rows, 1), 2, "int8"))


def test_unique_values_that_would_collide_in_a_hash_table():
    buckets = 351061  # One of the sizes that std::unordered_map grows through.
    values = np.arange(buckets, dtype="int64") * buckets
    distinct, indices = run(one_op("UNIQUE", [values], ["int64", "int32"]))
    assert_close(distinct, values)
    assert_close(indices, np.arange(buckets, dtype="int32"))


def padded_sum(x, taps, padding):
    ones = [1] * x.ndim
    options = {"window_dimensions": taps, "padding": padding, "body_subgraph_index": 1}
    options |= dict.fromkeys(["window_strides", "window_dilations", "base_dilations"], ones)
    main, body = Graph(), Graph()
    main.add("STABLEHLO_REDUCE_WINDOW", [x, const(0)], "int32", **options)
    body.add("STABLEHLO_ADD", [feed(0), feed(0)], "int32")
    return Model(main, body)


def test_windows_of_mostly_padding():
    one, none = np.int32([5]), np.zeros((LONGEST, 0), "int32")
    assert_close(run(padded_sum(one, [2**20], [2**20, 0]))[0], [0, 5])
    assert_refused(padded_sum(one, [2**16], [2**22, 0]), "with its padding is too large")
    assert_refused(padded_sum(none, [LONGEST, 1], [0, 0, 1, 0]), "with its padding is too large")


def test_strings_that_only_a_shape_claims():
    claimed = result("string", [2**24, 2**24])
    graph = Graph()
    table = graph.add("HASHTABLE", [], result("resource", [1]), table_id=1)
    graph.add("HASHTABLE_IMPORT", [table, claimed, claimed], [])
    assert_refused(Model(graph), "but holds 0 strings")
    inputs = [const(np.ones((4, 32), "float32")), result("string", [LONGEST])]
    assert_refused(one_op("LSH_PROJECTION", inputs, "int32", type="DENSE"), "but holds 0 strings")


def test_a_variable_keeps_the_type_that_its_readers_saw():
    state = variable("int64", [1])
    graph = Graph()
    graph.add("SCATTER_ND", [const([[0]]), state, feed([2])], "int64")
    graph.add("SQUEEZE", [np.ones((1, 1), "complex64")], state, squeeze_dims=[0])
    assert_refused(Model(graph), "variable of type int64, but receives complex64")


def mostly_absent(*shape):
    """A tensor of one row that stores only its first value."""
    levels = [schema.DimensionMetadataT() for _ in shape]
    for level in levels[:-1]:
        level.denseSize = 1
    last = levels[-1]
    last.format = schema.DimensionType.SPARSE_CSR
    last.arraySegmentsType = last.arrayIndicesType = schema.SparseIndexVector.Int32Vector
    last.arraySegments, last.arrayIndices = schema.Int32VectorT(), schema.Int32VectorT()
    last.arraySegments.values, last.arrayIndices.values = [0, 1], [0]
    layout = schema.SparsityParametersT()
    layout.traversalOrder, layout.dimMetadata = list(range(len(shape))), levels
    return const([1.0], shape=shape, sparsity=layout)


def ones(*shape):
    return const(np.ones(shape, "float32"))


def test_an_lstm_refuses_sparse_diagonals():
    states = [variable("float32", [1, 8]) for _ in range(2)]
    inputs = [np.ones((1, 1), "float32"), *[ones(8, 1)] * 4, *[mostly_absent(8)] * 4]
    inputs += [None] * 3 + [ones(8)] * 4 + [None] * 2 + states
    model = one_op("LSTM", inputs, "float32", fused_activation_function="TANH")
    assert_refused(model, "input 5 is sparse")


@pytest.mark.parametrize("position", [1, 3, 4])
def test_a_basic_lstm_refuses_sparse_vectors(position):
    inputs = [feed(np.ones((1, 1), "float32")), ones(1, 8), ones(32, 9), ones(32), ones(1, 8)]
    inputs[position] = mostly_absent(*inputs[position].shape)
    model = one_op(
        "LSTM", inputs, ["float32"] * 4, kernel_type="BASIC", fused_activation_function="TANH"
    )
    assert_refused(model, f"input {position} is sparse")


def wide_lstm():
    """Its sums have a value for each step and cell, which none of its tensors does."""
    states = [variable("float32", [1, 1]), variable("float32", [1, 1024])]
    inputs = [np.ones((1, 1024, 1), "float32"), *[ones(1024, 1)] * 8, None, None, None]
    inputs += [*[ones(1024)] * 4, ones(1, 1024), None, *states]
    return one_op("UNIDIRECTIONAL_SEQUENCE_LSTM", inputs, "float32", time_major=False)


def row(dtype, count=2**20, **fields):
    return feed(np.ones((1, count), dtype), **fields)


# The tensors of each fit in 4 MiB, and its working memory does not.
HUNGRY = {
    "LSTM": wide_lstm,
    "SUM": lambda: one_op("SUM", [empty("int8", 0, 2**20), const([0])], "int8"),
    "LOG_SOFTMAX": lambda: one_op("LOG_SOFTMAX", [row("int8", scale=1)], result("int8", scale=1)),
    "TOPK_V2": lambda: one_op("TOPK_V2", [row("int8"), const(1)], ["int8", "int32"]),
    "UNIQUE": lambda: one_op("UNIQUE", [np.arange(2**17, dtype="int32")], ["int32"] * 2),
    "GATHER": lambda: one_op(
        "GATHER", [const([1], "int8"), feed(np.zeros(2**20, "int16"))], "int8"
    ),
    "RFFT2D": lambda: one_op("RFFT2D", [row("float32", 1), const([2**18, 1])], "complex64"),
    "RESIZE": lambda: one_op(
        "RESIZE_NEAREST_NEIGHBOR", [np.ones((1, 1, 1, 1), "int8"), feed([1, 2**20])], "int8"
    ),
    "SKIP_GRAM": lambda: one_op(
        "SKIP_GRAM", [[" ".join(["x" * 1000] * 100)]], "string", ngram_size=2, max_skip_size=100
    ),
}


@pytest.mark.parametrize("name", HUNGRY)
def test_working_memory_is_held_to_the_limit(name, monkeypatch):
    model = HUNGRY[name]()
    assert run(model)[0].size > 0
    monkeypatch.setenv("TWITE_LIMITS", "memory=4M")
    assert_refused(model, "the limit 'memory'")
