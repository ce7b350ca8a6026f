"""Loops, composites and variables give NumPy's answers through any sequence of resizes."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from evaluation import Evaluation
from random_programs import RandomProgram
from support import Interpreter, assert_close

KINDS = {
    "loops": {"controls": ["loop"]},
    "composites": {"controls": ["composite"], "max_depth": 3},
    "composites_with_variables": {"controls": ["composite"], "max_depth": 2, "has_variables": True},
    "loops_with_composites": {"controls": ["loop", "composite", "composite"], "max_depth": 2},
    "loops_with_variables": {"controls": ["loop"], "has_variables": True},
    "all": {"controls": ["loop", "branch", "composite"], "max_depth": 2, "has_variables": True},
}


def assert_right(program, lengths, threads=1):
    evaluate = Evaluation(program.model)
    with Interpreter(program.model, threads) as interpreter:
        for call, length in enumerate(lengths):
            x = program.input(length)
            for position, pair in enumerate(zip(interpreter([x]), evaluate([x]), strict=True)):
                assert_close(*pair, context=f"output {position} of call {call} in {lengths}")


@pytest.mark.parametrize("part", range(4))
@pytest.mark.parametrize("kind", KINDS)
def test_random_programs(rng, kind, part):
    for _ in range(10):
        lengths = rng.choice(rng.integers(1, 10, 4), 8).tolist()
        assert_right(RandomProgram(rng, **KINDS[kind]), lengths, threads=1 + part % 2)


def test_more_shapes_than_plans_are_kept(rng):
    lengths = list(range(1, 600))
    assert_right(RandomProgram(rng, ["composite"]), lengths + lengths[::7])


def test_a_loop_with_more_shapes_than_plans_are_kept(rng):
    program = RandomProgram(rng, ["loop"])
    while not any(map(appends, program.model.graphs)):
        program = RandomProgram(rng, ["loop"])
    assert_right(program, [600, 5, 600])


def appends(graph):
    return any(
        op.name == "CONCATENATION" and len(op.inputs) == 2 and op.outputs[0].dtype == "float32"
        for op in graph.operations
    )


def test_the_random_loops_are_compiled():
    """A loop that fell back on calling its subgraphs would pass the tests above as well."""
    path = os.pathsep.join(map(str, Path(__file__).parents[:2]))
    environment = {**os.environ, "TWITE_LOG": "info", "PYTHONPATH": path}
    log = subprocess.run(
        [sys.executable, __file__], env=environment, stderr=subprocess.PIPE, text=True, check=True
    ).stderr
    compiled, refused = log.split("-- with branches\n")
    assert "takes" in compiled
    assert "(WHILE)" not in compiled
    assert "(WHILE)" in refused


if __name__ == "__main__":
    generator = np.random.default_rng(0)
    for _ in range(20):
        assert_right(RandomProgram(generator, ["loop"]), [3, 6])
    print("-- with branches", file=sys.stderr, flush=True)
    for _ in range(10):
        assert_right(RandomProgram(generator, **KINDS["all"]), [3, 6])
