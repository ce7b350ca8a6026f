import numpy as np
import pytest
from support import const, feed, one_op, result
from support.programs import save, twite


@pytest.fixture
def identity(tmp_path):
    """Makes a model file whose output is its input, as one row."""

    def make(shape, dtype="float32", signature=None, **quantization):
        x = feed(np.zeros(shape, dtype), signature=signature, **quantization)
        model = one_op("RESHAPE", [x, const([-1], "int32")], result(dtype, **quantization))
        return save(tmp_path / "identity.tflite", model)

    return make


@pytest.fixture
def output_of(tmp_path):
    """Runs `twite run` and loads the first output that it writes."""

    def load(*arguments):
        twite("run", *arguments, "--output", tmp_path / "out")
        return np.load(tmp_path / "out" / "output0.npy")

    return load
