"""Files as old converters and packaging tools wrote them give what a modern file does."""

import io
import zipfile

import numpy as np
import pytest
from support import Graph, Model, assert_agrees, assert_close, const, random_feed, result, run


def depthwise_then_add(rng):
    """Has a bias with a scale for each channel, and constants of 1, 4 and 8 bytes an element."""
    x = random_feed(rng, "qint8", [1, 4, 4, 3])
    scales = rng.uniform(0.002, 0.004, 3)
    weights = const(rng.integers(-127, 128, [1, 2, 2, 3]), "int8", scale=scales, axis=3)
    bias = const(rng.integers(-999, 999, 3), "int32", scale=scales * x.scale, name="bias")
    graph = Graph()
    options = {"stride_h": 1, "stride_w": 1, "depth_multiplier": 1}
    graph.add("DEPTHWISE_CONV_2D", [x, weights, bias], result("int8", scale=0.05), **options)
    graph.add("ADD", [np.int64([1, 2, 3]), const(rng.integers(2**40, 2**50, 3), "int64")], "int64")
    return Model(graph)


def with_narrow_operator_codes(file):
    for code in file.operatorCodes:
        code.builtinCode = 0
    return Model.pack(file)


def with_the_filter_s_axis_on_the_bias(file):
    (bias,) = (tensor for tensor in file.subgraphs[0].tensors if tensor.name == "bias")
    bias.quantization.quantizedDimension = 3
    return Model.pack(file)


def with_a_zip_appended(file):
    stream = io.BytesIO(Model.pack(file))
    with zipfile.ZipFile(stream, "a") as archive:
        archive.writestr("labels.txt", "cat\ndog\n")
    return stream.getvalue()


def with_constants_aligned_to_4_bytes(file):
    """Inserts 4 bytes behind the header. Only the root's offset spans them."""
    packed = Model.pack(file)
    root = int.from_bytes(packed[:4], "little") + 4
    return root.to_bytes(4, "little") + packed[4:8] + bytes(4) + packed[8:]


@pytest.mark.parametrize(
    "write",
    [
        with_narrow_operator_codes,
        with_the_filter_s_axis_on_the_bias,
        with_a_zip_appended,
        with_constants_aligned_to_4_bytes,
    ],
)
def test_an_old_file_runs_like_a_modern_one(rng, write):
    model = depthwise_then_add(rng)
    expected = assert_agrees(model, atol=1)
    old = write(model.to_schema())
    assert old != bytes(model)
    for pair in zip(run(old, model.feeds), expected, strict=True):
        assert_close(*pair)
