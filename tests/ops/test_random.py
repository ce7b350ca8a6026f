"""The random operators draw LiteRT's numbers, invocation after invocation."""

import numpy as np
import pytest
from support import assert_agrees, assert_refused, const, feed, one_op, random_values, result, run

SEEDS = [{"seed": 7, "seed2": 0}, {"seed": -5, "seed2": -(2**31)}]
FILLS = ["RANDOM_UNIFORM", "RANDOM_STANDARD_NORMAL"]


@pytest.mark.parametrize("seeds", SEEDS)
@pytest.mark.parametrize("tensor", [const, feed])
@pytest.mark.parametrize("name", FILLS)
def test_seeded_streams_agree_with_litert(name, tensor, seeds):
    model = one_op(name, [tensor([6, 15])], "float32", **seeds)
    assert_agrees(model, steps=[model.feeds] * 3)


@pytest.mark.parametrize("name", FILLS)
def test_an_odd_count_is_the_start_of_the_same_stream(name):
    odd, even = (run(one_op(name, [const([n])], "float32", seed=3))[0] for n in (7, 8))
    assert odd.tolist() == even[:7].tolist()


@pytest.mark.parametrize("name", FILLS)
def test_without_seeds_each_interpreter_differs(name):
    model = one_op(name, [const([16])], "float32", seed=0, seed2=0)
    assert run(model)[0].tolist() != run(model)[0].tolist()


@pytest.mark.parametrize("seeds", SEEDS)
@pytest.mark.parametrize("tensor", [const, feed])
@pytest.mark.parametrize("dtype", ["int32", "int64"])
def test_multinomial_agrees_with_litert(rng, dtype, tensor, seeds):
    logits = random_values(rng, "float32", (3, 9), -2, 2)
    logits[0, :2] = [-np.inf, np.nan]
    model = one_op("MULTINOMIAL", [logits, tensor(13)], dtype, **seeds)
    assert_agrees(model, steps=[model.feeds] * 3)


@pytest.mark.parametrize("dtype", ["int32", "uint32", "int64", "uint64"])
@pytest.mark.parametrize(
    ("algorithm", "length"), [("THREEFRY", 2), ("PHILOX", 2), ("PHILOX", 3), ("DEFAULT", 3)]
)
def test_bit_generator_agrees_with_litert(rng, algorithm, length, dtype):
    state = random_values(rng, "uint64", (length,))
    outputs = [result("uint64", [length]), result(dtype, [3, 7])]
    for counter in (state[1], 2**32 - 2, 2**64 - 2):
        state[1] = counter
        assert_agrees(one_op("STABLEHLO_RNG_BIT_GENERATOR", [state], outputs, algorithm=algorithm))


def bit_generator(length, dtype="uint32", **options):
    state = np.zeros(length, "uint64")
    return one_op("STABLEHLO_RNG_BIT_GENERATOR", [state], ["uint64", dtype], **options)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (one_op("RANDOM_UNIFORM", [[2, -1]], "float32"), "negative"),
        (one_op("RANDOM_UNIFORM", [[2]], "int32"), "output has type int32"),
        (one_op("MULTINOMIAL", [[1.0], 2], "int32"), "must have rank 2"),
        (one_op("MULTINOMIAL", [np.ones((1, 0), "float32"), 2], "int32"), "no classes"),
        (one_op("MULTINOMIAL", [[[1.0]], -2], "int32"), "negative"),
        (bit_generator(2), "algorithm is unknown"),
        (bit_generator(3, algorithm="THREEFRY"), "needs 2 entries"),
        (bit_generator(2, "int8", algorithm="PHILOX"), "output has type int8"),
    ],
)
def test_bad_nodes_are_refused(model, message):
    assert_refused(model, message)
