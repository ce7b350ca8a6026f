"""The models of ../shared: what twite says about them, against what LiteRT says."""

import json

import numpy as np
import pytest
import twite
from samples import allocated, assert_same, infer

UNFUSED = twite.OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES


def case_of(folder):
    case = json.loads((folder / "case.json").read_text())
    (x,), (y,) = case["inputs"], case["outputs"]
    inputs = np.fromfile(folder / "in0.bin", x["type"]).reshape(-1, *x["shape"])
    outputs = np.fromfile(folder / "out0.bin", y["type"]).reshape(-1, *y["shape"])
    return inputs, outputs, y["tolerance"]


def test_details_are_litert_s(shared):
    litert = pytest.importorskip("ai_edge_litert.interpreter", reason="LiteRT is not installed")
    paths = sorted(shared.glob("models/*/model.tflite"))
    assert paths
    for path in paths:
        ours, theirs = twite.Interpreter(path), litert.Interpreter(path)
        for call in ("get_tensor_details", "_get_ops_details", "_get_full_signature_list"):
            assert_same(getattr(ours, call)(), getattr(theirs, call)())


@pytest.mark.parametrize(
    "name", ["tiny_resnet_f32", "mobilenet_v2_bird_u8", "blazeface_f16", "yamnet"]
)
@pytest.mark.parametrize("resolver", [twite.OpResolverType.AUTO, UNFUSED])
def test_no_tensor_is_stale(shared, rng, name, resolver):
    model = (shared / "models" / name / "model.tflite").read_bytes()
    preserved = allocated(twite, model, experimental_preserve_all_tensors=True)
    interpreter = allocated(twite, model, experimental_op_resolver_type=resolver)
    (details,) = interpreter.get_input_details()
    x = rng.uniform(0, 255 if details["dtype"] is np.uint8 else 1, details["shape"])
    for each in (preserved, interpreter):
        infer(each, x.astype(details["dtype"]))

    refused = set()
    for index in (details["index"] for details in preserved.get_tensor_details()):
        expected = preserved.get_tensor(index)
        try:
            np.testing.assert_allclose(interpreter.get_tensor(index), expected, 1e-4, 1e-4)
        except ValueError:
            refused.add(index)
    assert refused
    if resolver == UNFUSED:
        assert not refused & set(preserved._get_ops_details()[-1]["inputs"])


def test_a_stream_repeats_after_a_reset(shared):
    folder = shared / "models" / "wake_word_stream_i8"
    inputs, expected, tolerance = case_of(folder)
    session = twite.Session(folder / "model.tflite")
    first = np.stack([y for (y,) in session.map(inputs, stream=True)])
    assert np.abs(first.astype(int) - expected).max() <= tolerance
    session.reset()
    assert_same(np.stack([session.run(x)[0] for x in inputs]), first)
