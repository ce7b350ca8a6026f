"""Pools, resizes, window reductions and the selection of boxes."""

import itertools
import struct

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
    random_quantization,
    random_shape,
    random_values,
    result,
    run,
)

QUANTIZED = ["int8", "uint8", "int16"]


def image_and_result(rng, dtype):
    fields = random_quantization(rng, dtype) if dtype in QUANTIZED else {}
    shape = [rng.integers(1, 3), *random_shape(rng, (3, 3), (4, 9))]
    return feed(random_values(rng, dtype, shape), **fields), result(dtype, **fields)


@pytest.mark.parametrize(
    ("name", "dtype"),
    [
        *itertools.product(["AVERAGE_POOL_2D", "MAX_POOL_2D"], ["float32", *QUANTIZED]),
        ("L2_POOL_2D", "float32"),
    ],
)
def test_pools(rng, name, dtype):
    for _ in range(12):
        x, y = image_and_result(rng, dtype)
        keys = ["stride_w", "stride_h", "filter_width", "filter_height"]
        options = {key: int(rng.integers(1, 5)) for key in keys}
        options["padding"] = rng.choice(["SAME", "VALID"]).item()
        options["fused_activation_function"] = rng.choice(["NONE", "RELU", "RELU_N1_TO_1"]).item()
        rounds = name == "AVERAGE_POOL_2D" and dtype in QUANTIZED
        assert_agrees(one_op(name, [x], y, **options), atol=1 if rounds else None)


def pool_options(size):
    return struct.pack("<6i16x", 1, size, size, size, size, 0)


def test_unpooling_puts_maxima_back(rng):
    x = random_values(rng, "float32", [2, 6, 9, 3])
    graph = Graph()
    pooled = graph.add("MaxPoolingWithArgmax2D", [x], ["float32"] * 2, custom=pool_options(3))
    graph.outputs = [
        *pooled,
        graph.add("MaxUnpooling2D", pooled, "float32", custom=pool_options(3)),
    ]
    windows = x.reshape(2, 2, 3, 3, 3, 3).transpose(0, 1, 3, 5, 2, 4).reshape(2, 2, 3, 3, 9)
    maxima, taps, restored = run(Model(graph))
    assert_close(maxima, windows.max(-1))
    assert_close(taps, windows.argmax(-1).astype("f4") + 0.1)
    assert_close(restored, x * (x == maxima.repeat(3, 1).repeat(3, 2)))


def test_unpooling_by_offsets():
    inputs = [np.float32([5, 7]).reshape(2, 1, 1, 1), np.int32([3, 1]).reshape(2, 1, 1, 1)]
    (y,) = run(one_op("MaxUnpooling2D", inputs, "float32", custom=pool_options(2)))
    assert_close(y, np.float32([0, 0, 0, 5, 0, 7, 0, 0]).reshape(2, 2, 2, 1))


@pytest.mark.parametrize("name", ["RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR"])
@pytest.mark.parametrize("dtype", ["float32", "int8", "uint8"])
def test_resizes(rng, name, dtype):
    modes = [{"align_corners": False}, {"align_corners": True}, {"half_pixel_centers": True}]
    for options in modes * 6:
        x, y = image_and_result(rng, dtype)
        size = rng.choice([const, feed])(rng.integers(1, 16, 2), "int32")
        # LiteRT steps through an int8 image with 10 fractional bits, and so drifts by a few levels.
        atol = {"uint8": 1, "int8": 3}.get(dtype) if name == "RESIZE_BILINEAR" else None
        assert_agrees(one_op(name, [x, size], y, **options), atol=atol, kernels="reference")


@pytest.mark.parametrize("dtype", QUANTIZED)
def test_integers_are_interpolated_as_floats_and_round_to_even(rng, dtype):
    x, y = image_and_result(rng, dtype)
    size = const([2 * x.shape[1], 4 * x.shape[2]], "int32")
    (real,) = run(one_op("RESIZE_BILINEAR", [x.values.astype("f4"), size], "float32"))
    assert_close(run(one_op("RESIZE_BILINEAR", [x, size], y))[0], np.rint(real).astype(dtype))


def window_inputs(rng, dtype):
    shape = random_shape(rng, (1, 3), (5, 7))
    x = random_values(rng, dtype, shape, -2 if dtype != "uint8" else 0, 2)
    lists = [rng.integers(1, 3, len(shape)).tolist() for _ in range(4)]
    return [x, const(random_values(rng, dtype, (), 0, 2))], lists


@pytest.mark.parametrize("dtype", ["float32", "float64", "int8", "uint8", "int32", "int64", "bool"])
def test_reduce_window(rng, dtype):
    functions = ["ALL", "ANY"] if dtype == "bool" else ["ADD", "MUL", "MINIMUM", "MAXIMUM"]
    for function in functions * 2:
        inputs, lists = window_inputs(rng, dtype)
        inputs += [const(values, "int64") for values in lists[:3]]
        assert_agrees(one_op("REDUCE_WINDOW", inputs, dtype, reduce_function=function))


@pytest.mark.parametrize("dtype", ["float32", "int32"])
@pytest.mark.parametrize("name", ["ADD", "MULTIPLY", "MINIMUM", "MAXIMUM"])
def test_stablehlo_reduce_window(rng, dtype, name):
    for _ in range(6):
        inputs, lists = window_inputs(rng, dtype)
        keys = ["window_dimensions", "window_strides", "window_dilations", "base_dilations"]
        options = dict(zip(keys, lists, strict=True))
        options["padding"] = rng.integers(-1, 3, 2 * len(lists[0])).tolist()
        main, body = Graph(), Graph()
        main.add("STABLEHLO_REDUCE_WINDOW", inputs, dtype, body_subgraph_index=1, **options)
        body.add(f"STABLEHLO_{name}", [feed(0, dtype), feed(0, dtype)], dtype)
        assert_agrees(Model(main, body))


def suppression_inputs(rng, most, iou_threshold):
    count = rng.integers(1, 40)
    boxes = random_values(rng, "float32", [count, 4], 0, 1)
    scores = random_values(rng, "float32", [count], 0, 1)
    return [boxes, scores, most, const(iou_threshold, "float32"), const(0.2, "float32")]


def test_non_max_suppression(rng):
    for sigma in (0, 0.1, 0.5) * 5:
        most = rng.choice([const, feed])(rng.integers(1, 20), "int32")
        inputs = suppression_inputs(rng, most, rng.uniform(0.1, 0.7))
        assert_agrees(one_op("NON_MAX_SUPPRESSION_V4", inputs, ["int32", "int32"]))
        inputs.append(const(sigma, "float32"))
        assert_agrees(one_op("NON_MAX_SUPPRESSION_V5", inputs, ["int32", "float32", "int32"]))


def test_a_box_without_area_is_chosen_once():
    boxes, scores = np.float32([[0, 0, 0, 1], [0, 0, 1, 1]]), np.float32([0.9, 0.8])
    inputs = [boxes, scores, np.int32(2), np.float32(0.5), np.float32(0)]
    chosen, _ = run(one_op("NON_MAX_SUPPRESSION_V4", inputs, ["int32", "int32"]))
    assert_close(chosen, np.int32([0, 1]))


def detector(rng, dtype, classes, background, anchor_size=0.3, **options):
    def tensor(values, scale, zero_point=0):
        if dtype == "float32":
            return feed(values, dtype)
        return feed(
            np.round(values / scale) + zero_point, dtype, scale=scale, zero_point=zero_point
        )

    count = 60
    anchors = np.hstack([rng.uniform(0, 1, (count, 2)), np.full((count, 2), anchor_size)])
    inputs = [
        tensor(rng.uniform(-2, 2, (1, count, 4)), 1 / 32, 128),
        tensor(rng.uniform(0, 0.99, (1, count, classes + background)), 1 / 256),
        tensor(anchors, 1 / 128),
    ]
    defaults = {"y_scale": 10.0, "x_scale": 10.0, "h_scale": 5.0, "w_scale": 5.0}
    defaults |= {"nms_score_threshold": 0.3, "nms_iou_threshold": 0.4, "num_classes": classes}
    defaults |= {"max_detections": 6, "max_classes_per_detection": 1}
    return one_op(
        "TFLite_Detection_PostProcess", inputs, ["float32"] * 4, custom=defaults | options
    )


@pytest.mark.parametrize("dtype", ["float32", "uint8"])
@pytest.mark.parametrize("classes", [1, 3, 16, 37])
def test_detection_postprocess(rng, dtype, classes):
    for background in (0, 1):
        assert_agrees(detector(rng, dtype, classes, background))
        options = {"use_regular_nms": True, "detections_per_class": 3}
        assert_agrees(detector(rng, dtype, classes, background, **options))


def test_detection_postprocess_reports_several_classes_for_a_box(rng):
    assert_agrees(detector(rng, "float32", 5, 1, max_classes_per_detection=3))


def test_detection_postprocess_zeroes_unused_slots(rng):
    for output in run(detector(rng, "float32", 2, 0, nms_score_threshold=2.0)):
        assert not output.any()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"anchor_size": -0.3}, "negative extent"),
        ({"num_classes": 5}, "scores must have shape"),
        ({"nms_iou_threshold": 0.0}, "nms_iou_threshold"),
        ({"max_classes_per_detection": 0}, "must be positive"),
    ],
)
def test_bad_detectors_are_refused(rng, options, message):
    assert_refused(detector(rng, "float32", 2, 0, **options), message)


IMAGE = np.ones((1, 2, 2, 1), "f4")
BOTH_MODES = {"align_corners": True, "half_pixel_centers": True}
UNPOOLING = {"custom": pool_options(2)}
EMPTY_WINDOW = [IMAGE, np.float32(0), *[np.int64([1, 0, 1, 1])] * 3]


@pytest.mark.parametrize(
    ("name", "inputs", "options", "message"),
    [
        ("MAX_POOL_2D", [IMAGE], {"stride_w": 1, "stride_h": 1}, "must all be positive"),
        ("AVERAGE_POOL_2D", [IMAGE[0]], {}, "must have rank 4"),
        ("RESIZE_BILINEAR", [IMAGE, np.int32([0, 2])], {}, "size must be positive"),
        ("RESIZE_BILINEAR", [IMAGE, np.int32([2, 2])], BOTH_MODES, "exclude each other"),
        ("RESIZE_NEAREST_NEIGHBOR", [IMAGE[:, :0], np.int32([2, 2])], {}, "has no pixels"),
        ("MaxUnpooling2D", [IMAGE, 4 * IMAGE], UNPOOLING, "outside a window"),
        ("MaxUnpooling2D", [IMAGE, -IMAGE.astype("i4")], UNPOOLING, "outside an image"),
        ("REDUCE_WINDOW", EMPTY_WINDOW, {"reduce_function": "ADD"}, "must be positive"),
    ],
)
def test_bad_nodes_are_refused(name, inputs, options, message):
    assert_refused(one_op(name, inputs, "float32", **options), message)


def test_bad_suppression_limits_are_refused(rng):
    for most, threshold, message in [(-1, 0.5, "max_output_size"), (1, 1.5, "iou_threshold")]:
        inputs = suppression_inputs(rng, np.int32(most), threshold)
        assert_refused(one_op("NON_MAX_SUPPRESSION_V4", inputs, ["int32", "int32"]), message)
