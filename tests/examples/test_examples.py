"""Runs each program of examples/."""

import numpy as np
from PIL import Image
from support import Graph, Model, feed, one_op, result
from support.paths import BUILD
from support.programs import DIGITS, execute, save

MODEL = DIGITS / "digits.tflite"
PLUGIN = BUILD / "examples" / "libdelegate_plugin.so"


def test_minimal_c_reads_a_seven():
    pixels = np.array(Image.open(DIGITS / "seven.png").resize((16, 16)), int) - 128
    done = execute("examples/minimal_c", MODEL, input=pixels.astype(np.int8).tobytes(), text=False)
    scores = np.frombuffer(done.stdout, np.int8)
    assert len(scores) == 10 and scores.argmax() == 7


def test_minimal_cc_reads_a_one():
    assert execute("examples/minimal_cc", MODEL).stdout == "A stroke looks like a 1.\n"


def test_the_custom_operator_computes_and_refuses(tmp_path):
    x = np.zeros(1, np.float32)
    model = save(tmp_path / "m", one_op("Atan", [x], "float32"))
    printed = execute("examples/custom_operator", model, 0, 1, -3).stdout
    np.testing.assert_allclose(np.float64(printed.split()), np.arctan([0, 1, -3]), atol=1e-6)

    save(model, one_op("Atan", [x], "int32"))
    assert "INT32 and FLOAT32" in execute("examples/custom_operator", model, 0, status=1).stderr


def test_the_plugin_copies_only_what_the_cpu_reads(tmp_path):
    graph = Graph()
    value = feed(np.zeros(3, np.float32), name="x")
    for operator, name in [("NEG", "a"), ("NEG", "b"), ("NEG", "c"), ("SQUARE", "d"), ("NEG", "y")]:
        value = graph.add(operator, [value], result("float32", [3], name=name))
    model = save(tmp_path / "m", Model(graph))

    done = execute("examples/use_plugin", model, PLUGIN, "verbose", 1)
    assert done.stdout.split() == ["-1", "-4", "-9"]
    assert done.stderr.splitlines() == ["upload x", "download c", "upload d", "download y"]
    refused = execute("examples/use_plugin", model, PLUGIN, "colour", "red", status=1)
    assert "The only option" in refused.stderr


def test_selected_operators_times_a_model_and_lacks_the_other_operators(tmp_path):
    assert "ms (median" in execute("examples/selected_operators", MODEL).stdout
    model = save(tmp_path / "m", one_op("NEG", [np.zeros(1, np.float32)], "float32"))
    assert "'NEG'" in execute("examples/selected_operators", model, status=1).stderr
