"""`twite inspect`."""

import json

import numpy as np
import pytest
from support import Graph, Model, const, feed, one_op, result, schema, variable
from support.metadata import content, labelled, process, with_entry, with_metadata
from support.paths import BUILD, ROOT
from support.programs import DIGITS, execute, save, twite

SHARED_MODELS = ROOT.parent / "shared" / "models"
FAULTY = BUILD / "tests" / "cli" / "plugins" / "libfaulty.so"
X = np.zeros((1, 4), np.float32)
STRIDES = {"stride_h": 1, "stride_w": 1}


@pytest.fixture
def inspect(tmp_path):
    """The JSON for a model."""
    return lambda model, *options: json.loads(
        twite("inspect", save(tmp_path / "m.tflite", model), "--json", *options)
    )


@pytest.fixture
def lines(tmp_path):
    """The text for a model, with single spaces."""
    return lambda model, *options: [
        " ".join(line.split())
        for line in twite("inspect", save(tmp_path / "m.tflite", model), *options).splitlines()
    ]


def zeros(*shape):
    return np.zeros(shape, np.float32)


def test_inputs_outputs_and_signatures(inspect, lines):
    x = feed(np.zeros((1, 4), np.int8), scale=0.1, zero_point=-3, signature=(-1, 4), name="in\x1b")
    written = one_op("DEQUANTIZE", [x], "float32", version=2).to_schema()
    signature, entry = schema.SignatureDefT(), schema.TensorMapT()
    signature.signatureKey, signature.inputs, entry.name = "serve", [entry], "x"
    written.signatureDefs = [signature]
    report = inspect(Model.pack(written))
    quantization = {"scales": [0.1], "zero_points": [-3], "axis": 0}
    described = {"index": 0, "type": "int8", "shape": [1, 4], "shape_signature": [-1, 4]}
    assert report["inputs"] == [described | {"name": "in\x1b", "quantization": quantization}]
    assert report["outputs"][0]["shape"] == [1, 4]
    assert report["signatures"][0]["key"] == "serve"
    assert report["signatures"][0]["inputs"] == [report["inputs"][0] | {"name": "x"}]
    text = lines(Model.pack(written))
    assert r"0 in\x1b int8[?, 4], scale 0.1, zero point -3" in text
    assert "in x int8[?, 4], scale 0.1, zero point -3" in text


@pytest.mark.parametrize(
    ("name", "inputs", "options", "expected"),
    [
        ("CONV_2D", [zeros(1, 5, 5, 2), zeros(7, 3, 3, 2), zeros(7)], STRIDES, 25 * 7 * 18),
        ("DEPTHWISE_CONV_2D", [zeros(1, 5, 5, 2), zeros(1, 3, 3, 2), zeros(2)], STRIDES, 50 * 9),
        ("FULLY_CONNECTED", [zeros(3, 5), zeros(7, 5)], {}, 3 * 5 * 7),
        ("BATCH_MATMUL", [zeros(2, 5, 3), zeros(2, 5, 7)], {"adj_x": True}, 2 * 3 * 5 * 7),
        (
            "TRANSPOSE_CONV",
            [const([1, 4, 4, 7]), zeros(7, 3, 3, 5), zeros(1, 2, 2, 5)],
            {"stride_h": 2, "stride_w": 2},
            20 * 63,
        ),
        (
            "UNIDIRECTIONAL_SEQUENCE_RNN",
            [
                zeros(2, 3, 5),
                *map(const, [zeros(7, 5), zeros(7, 7), zeros(7)]),
                variable("float32", (2, 7)),
            ],
            {},
            6 * (35 + 49),
        ),
        ("ADD", [X, X], {}, 0),
    ],
)
def test_multiply_adds(inspect, name, inputs, options, expected):
    report = inspect(one_op(name, inputs, "float32", **options))
    assert report["problem"] is None
    assert report["multiply_adds"] == report["operators"][0]["multiply_adds"] == expected


def test_quantization_and_memory(inspect, lines):
    graph = Graph()
    halves = graph.add("DEQUANTIZE", [const(zeros(8, 4), "float16")], "float32", version=3)
    hidden = graph.add("FULLY_CONNECTED", [X, halves], "float32")
    graph.add("FULLY_CONNECTED", [hidden, const(zeros(2, 8), "int8", scale=[1, 2])], "float32")
    report = inspect(Model(graph))
    assert [(s["activations"], s["weights"], s["scales"]) for s in report["quantization"]] == [
        ("float32", "int8", "per channel"),
        ("float32", "float16", None),
    ]
    assert report["memory"]["constant_bytes"] == {"float16": 64, "int8": 16}
    assert report["memory"]["activation_bytes"] == 4 * (4 + 8 + 2)
    assert report["memory"]["file_bytes"] == len(bytes(Model(graph)))
    hybrid = "1 node float32 activations, int8 weights scaled per channel (dynamic range)"
    assert hybrid in lines(Model(graph))


def test_state(inspect, lines):
    graph = Graph()
    for _ in range(2):
        handle = graph.add("VAR_HANDLE", [], "resource", shared_name="v", container="c")
        graph.add("ASSIGN_VARIABLE", [handle, X], [])
    graph.add("ADD", [X, variable("float32", (1, 4))], "float32")
    state = inspect(Model(graph))["state"]
    assert (state["resource_variables"], len(state["variable_tensors"])) == (["c/v"], 1)
    assert "1 resource variable: c/v" in lines(Model(graph))
    assert "State: none" in lines(one_op("NEG", [X], "float32"))


def test_metadata_and_packed_files(inspect, lines):
    picture = content("Image", color_space="RGB") | process("Normalization", mean=[127.5], std=[2])
    scores = {"name": "odds", "description": "Of each\nclass."} | labelled("labels.txt")
    model = one_op("NEG", [X], "float32")
    model = with_metadata(
        model, [picture], [scores], {"labels.txt": "a\nb\n"}, name="Net", author="Al"
    )
    report = inspect(model)
    tensors = {"input_tensor_metadata": [picture], "output_tensor_metadata": [scores]}
    assert report["metadata"] == {"name": "Net", "author": "Al", "subgraph_metadata": [tensors]}
    assert report["packed_files"] == [{"name": "labels.txt", "bytes": 4, "compressed": False}]
    assert [entry["name"] for entry in report["metadata_entries"]] == ["TFLITE_METADATA"]
    assert {
        "RGB picture; normalized as (x - 127.5) / 2",
        "odds: Of each class.",
        "labels labels.txt",
        "Net, by Al",
        "4 B labels.txt",
    } <= set(lines(model))


def test_damaged_metadata_is_only_a_warning(tmp_path):
    model = save(tmp_path / "m", with_entry(one_op("NEG", [X], "float32"), b"not metadata"))
    done = execute("twite", "inspect", model, "--json")
    assert "metadata is damaged" in done.stderr and json.loads(done.stdout)["metadata"] is None


def test_a_detectors_outputs_get_their_roles(inspect):
    roles = ["scores", "boxes", "count", "classes"]
    graph = Graph()
    inputs = [zeros(1, 2, 4), zeros(1, 2, 1), const(zeros(2, 4))]
    options = {"max_detections": 1, "max_classes_per_detection": 1, "num_classes": 1}
    ys = graph.add("TFLite_Detection_PostProcess", inputs, ["float32"] * 4, custom=options)
    graph.outputs = [ys[2], ys[0], ys[3], ys[1]]
    assert [y["role"] for y in inspect(Model(graph))["outputs"]] == roles

    graph = Graph()
    for _ in roles:
        graph.add("NEG", [X], "float32")
    for names in (
        ["score", "location", "number of detections", "category"],
        ["Scores", "locations", "number of detections", "classes"],
    ):
        model = with_metadata(Model(graph), [], [{"name": name} for name in names])
        assert [y["role"] for y in inspect(model)["outputs"]] == roles


def test_which_nodes_each_delegate_takes_and_why_not(inspect, lines):
    graph = Graph()
    y = graph.add("NEG", [graph.add("NEG", [X], "float32")], "float32")
    y = graph.add("CUMSUM", [y, const(1)], "float32")
    graph.add("ABS", [y], "float32")
    cpu, gpu, plugin = inspect(Model(graph), "--delegate", FAULTY)["delegates"]
    assert (cpu["partitions"], len(cpu["taken"]), cpu["left"]) == (1, 4, [])
    assert cpu["taken"][2]["plain_kernel"] == "the operator has no tuned kernel"
    assert [node["node"] for node in gpu["taken"]] == [0, 1]
    assert [(node["operator"], node["reason"]) for node in gpu["left"]] == [
        ("CUMSUM", "it has no GPU kernel"),
        ("ABS", "its group is not among the max_delegated_partitions largest"),
    ]
    assert [(node["node"], node["partition"]) for node in plugin["taken"]] == [
        (0, 0),
        (1, 0),
        (3, 1),
    ]
    text = lines(Model(graph), "--nodes")
    assert "gpu takes 2 of 4 nodes, in 1 partition" in text
    assert "leaves CUMSUM (2): it has no GPU kernel" in text
    assert "2 CUMSUM cpu float32[1, 4] t4" in text


def test_control_flow_and_a_delegate_that_declines(inspect):
    graph, branch = Graph(), Graph()
    branch.add("NEG", [X], "float32")
    y = graph.add("IF", [[True], X], "float32", then_subgraph_index=1, else_subgraph_index=1)
    graph.add("WHERE", [y], "int64")
    report = inspect(Model(graph, branch))
    cpu, gpu = report["delegates"]
    assert [(node["subgraph"], node["operator"]) for node in cpu["taken"]] == [(1, "NEG")]
    assert "depend on data" in cpu["left"][1]["reason"]
    assert "static-sized tensors" in gpu["error"] and report["memory"]["dynamic_tensors"]


@pytest.mark.parametrize(
    ("name", "version", "problem"),
    [
        ("NEG", 0, "opcode 'NEG' version '0'"),
        ("edgetpu-custom-op", 1, "compiled for the Edge TPU"),
    ],
)
def test_a_model_that_cannot_run_is_still_described(inspect, name, version, problem):
    report = inspect(one_op(name, [X], result("float32", (1, 4)), version=version))
    assert problem in report["problem"] and report["outputs"][0]["shape"] == [1, 4]
    assert [(op["name"], op["supported"]) for op in report["operators"]] == [(name, False)]


def test_the_count_of_multiply_adds_agrees_with_the_engines():
    model = DIGITS / "digits.tflite"
    steps = json.loads(twite("bench", model, "--runs", 1, "--profile", "--json"))["steps"]
    expected = sum(step["multiply_adds"] for step in steps)
    assert json.loads(twite("inspect", model, "--json"))["multiply_adds"] == expected


@pytest.mark.skipif(not SHARED_MODELS.is_dir(), reason="the shared models are not here")
def test_metadata_that_others_wrote():
    detector = json.loads(
        twite("inspect", SHARED_MODELS / "ssd_mobilenet_u8/model.tflite", "--json")
    )
    assert [y["role"] for y in detector["outputs"]] == ["boxes", "classes", "scores", "count"]
    assert [file["name"] for file in detector["packed_files"]] == ["labelmap.txt"]
    assert "sound at 16000 Hz" in twite("inspect", SHARED_MODELS / "yamnet/model.tflite")
