"""Tables, hashes and n-grams."""

import itertools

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
    run,
)


def indices(rng, rows):
    return random_values(rng, "int32", [rng.integers(1, 8)], 0, rows - 1)


@pytest.mark.parametrize("dtype", ["float32", "float16", "int8", "uint8", "int32", "int64"])
def test_embedding_lookup_copies_rows(rng, dtype):
    table = const(random_values(rng, dtype, [7, 2, 3]))
    assert_agrees(one_op("EMBEDDING_LOOKUP", [indices(rng, 7), table], dtype))


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int4", "int2"])
@pytest.mark.parametrize("output", ["float32", "float16"])
def test_embedding_lookup_dequantizes(rng, dtype, output):
    for scales in (1, 5):
        table = const(random_values(rng, dtype, [5, 300]), scale=rng.uniform(0.1, 1, scales))
        assert_agrees(one_op("EMBEDDING_LOOKUP", [indices(rng, 5), table], output))


@pytest.mark.parametrize("dtype", ["int4", "int2"])
def test_embedding_lookup_with_a_scale_for_each_block(rng, dtype):
    scales = const(random_values(rng, "float16", [5, 3], 0.1, 1))
    table = const(random_values(rng, dtype, [5, 96]), scale=scales, zero_point=None, block_size=32)
    assert_agrees(one_op("EMBEDDING_LOOKUP", [indices(rng, 5), table], "float32"))


def test_packed_rows_may_start_inside_a_byte(rng):
    levels = random_values(rng, "int4", [4, 3])
    inputs = [np.int32([1, 2, 3]), const(levels, scale=0.5)]
    assert_close(run(one_op("EMBEDDING_LOOKUP", inputs, "float32"))[0], levels[1:].astype("f4") / 2)


@pytest.mark.parametrize("combiner", ["SUM", "MEAN", "SQRTN"])
@pytest.mark.parametrize("extents", [(6,), (4, 3), (2, 3, 4)])
def test_embedding_lookup_sparse(rng, combiner, extents):
    present = rng.random(extents) < 0.4
    present.flat[1] = True
    positions = np.argwhere(present).astype("int32")
    inputs = [
        random_values(rng, "int32", [len(positions)], 0, 4),
        positions,
        rng.choice([const, feed])(extents, "int32"),
        random_values(rng, "float32", [len(positions)], 0.1, 2),
        const(random_values(rng, "float32", [5, 2, 3])),
    ]
    assert_agrees(one_op("EMBEDDING_LOOKUP_SPARSE", inputs, "float32", combiner=combiner))


@pytest.mark.parametrize(("dtype", "row"), [("float32", [3]), ("int8", []), ("string", [])])
def test_hashtable_lookup(rng, dtype, row):
    keys, table = np.int32([-5, 0, 2, 3, 7]), random_values(rng, dtype, [5, *row])
    inputs = [random_values(rng, "int32", [20], -6, 8), const(keys), const(table)]
    assert_agrees(one_op("HASHTABLE_LOOKUP", inputs, [dtype, "uint8"]))


@pytest.mark.parametrize("kind", ["SPARSE", "DENSE"])
@pytest.mark.parametrize("dtype", ["int32", "float32", "uint8"])
def test_lsh_projection(rng, kind, dtype):
    for width in (1, 5, 40):
        inputs = [
            const(random_values(rng, "float32", [3, 7])),
            random_values(rng, dtype, [4, width]),
            random_values(rng, "float32", [4]),
        ]
        assert_agrees(one_op("LSH_PROJECTION", inputs, "int32", type=kind))
        assert_agrees(one_op("LSH_PROJECTION", inputs[:2], "int32", type=kind))


def test_lsh_projection_hashes_computed_halves_as_halves(rng):
    seeds, x = const(random_values(rng, "float32", [3, 7])), random_values(rng, "float16", [4, 5])
    graph = Graph()
    graph.add("LSH_PROJECTION", [seeds, graph.add("NEG", [x], "float16")], "int32", type="DENSE")
    alone = one_op("LSH_PROJECTION", [seeds, -x], "int32", type="DENSE")
    assert run(Model(graph))[0].tolist() == run(alone)[0].tolist()


def skip_gram(text, **options):
    return one_op("SKIP_GRAM", [np.array([text], object)], "string", **options)


def test_skip_gram():
    for size, skip, every in itertools.product([1, 2, 3, 6], [0, 1, 3], [False, True]):
        options = {"ngram_size": size, "max_skip_size": skip, "include_all_ngrams": every}
        assert_agrees(skip_gram(b"one two  three\tfour five six ", **options))


def test_skip_gram_keeps_a_first_word_that_follows_a_space():
    assert run(skip_gram(b" a b", ngram_size=1))[0].tolist() == [b"a", b"b"]


def test_skip_gram_bounds_its_work():
    assert_refused(skip_gram(b"a " * 900, ngram_size=450, max_skip_size=9), "more than")


TABLE = np.ones((3, 2), "f4")
ONE = np.int32([1])


def sparse_inputs(row, position):
    return [np.int32([row]), np.int32([position]), np.int32([2, 2]), np.float32([1]), TABLE]


@pytest.mark.parametrize(
    ("name", "inputs", "outputs", "message"),
    [
        ("EMBEDDING_LOOKUP", [3 * ONE, TABLE], "float32", "index 3 is outside"),
        ("EMBEDDING_LOOKUP", [-ONE, TABLE], "float32", "index -1 is outside"),
        ("EMBEDDING_LOOKUP_SPARSE", sparse_inputs(3, [0, 0]), "float32", "index 3 is outside"),
        ("EMBEDDING_LOOKUP_SPARSE", sparse_inputs(0, [2, 0]), "float32", "position 2 is outside"),
        ("HASHTABLE_LOOKUP", [ONE, ONE, TABLE], ["float32", "uint8"], "1 keys for 3 rows"),
        ("LSH_PROJECTION", [TABLE, TABLE], "int32", "SPARSE or DENSE"),
        ("SKIP_GRAM", [np.array([b"a"], object)], "string", "ngram_size must be positive"),
    ],
)
def test_bad_nodes_and_indices_are_refused(name, inputs, outputs, message):
    assert_refused(one_op(name, inputs, outputs), message)
