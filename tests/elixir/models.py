"""Writes the models of the Elixir tests into a folder: PYTHONPATH=tests python3 models.py FOLDER"""

import io
import sys
import zipfile
from pathlib import Path

import numpy as np
from support import Graph, Model, const, feed, one_op, result, schema, variable
from support.metadata import content, with_entry, with_metadata

TYPES = (
    "float16 float32 float64 bfloat16 int4 int8 int16 int32 int64 uint8 uint16 uint32 uint64 "
    "complex64 complex128 bool string resource variant"
)


def floats(name, size=3, **fields):
    return feed(np.zeros(size, np.float32), name=name, **fields)


def chain():
    """y = 2 * -(a + b), where the size of a and b is open."""
    graph = Graph()
    operands = [floats(name, signature=[-1]) for name in "ab"]
    total = graph.add("ADD", operands, result("float32", [3], name="sum"))
    negated = graph.add("NEG", [total], result("float32", [3], name="negated"))
    graph.add("MUL", [negated, const([2.0], name="two")], result("float32", [3], name="y"))
    return Model(graph)


def negations():
    """y = x, by way of six tensors that can share their memory."""
    graph, value = Graph(), floats("x")
    for _ in range(6):
        value = graph.add("NEG", [value], result("float32", [3]))
    return Model(graph)


def dynamic():
    """y = -(0, 1, ... limit - 1), whose size depends on the data."""
    graph = Graph()
    counted = graph.add("RANGE", [const(0.0), floats("limit", ()), const(1.0)], "float32")
    graph.add("NEG", [counted], result("float32", name="y"))
    return Model(graph)


def countdown():
    """Loops as often as its input says, and gives 0."""
    graph, condition, body = (Graph([feed([0], name="n")]) for _ in range(3))
    graph.add("WHILE", graph.inputs, "int32", cond_subgraph_index=1, body_subgraph_index=2)
    condition.add("GREATER", [*condition.inputs, const(0)], "bool")
    body.add("SUB", [*body.inputs, const(1)], "int32")
    return Model(graph, condition, body)


def wide():
    """A product that is worth sharing among threads."""
    square = np.ones((256, 256), np.float32)
    return one_op("FULLY_CONNECTED", [square, const(square), None], "float32")


def stateful():
    """state = x + state, as a recurrent layer."""
    x = feed(np.zeros((1, 1), np.float32), name="x")
    state = variable("float32", [1, 1], name="state")
    inputs = [x, const([[1.0]]), const([[1.0]]), const([0.0]), state]
    return one_op("RNN", inputs, "float32", fused_activation_function="NONE")


def quantized():
    """y = x + x."""
    x = feed(np.zeros((1, 4), np.int8), name="x", scale=0.5, zero_point=-1)
    return one_op("ADD", [x, x], result("int8", [1, 4], scale=1.0, zero_point=3))


def every_type():
    """No operator, and an input and output of each type, which is also its name."""
    tensors = [result(name, [2], name=name) for name in TYPES.split()]
    return Model(Graph(tensors, tensors))


def sparse():
    dense, compressed = schema.DimensionMetadataT(), schema.DimensionMetadataT()
    dense.denseSize = 2
    compressed.format = schema.DimensionType.SPARSE_CSR
    for field, values in (("arraySegments", [0, 1, 2]), ("arrayIndices", [1, 0])):
        vector = schema.Int32VectorT()
        vector.values = values
        setattr(compressed, field, vector)
        setattr(compressed, f"{field}Type", schema.SparseIndexVector.Int32Vector)
    layout = schema.SparsityParametersT()
    layout.traversalOrder, layout.dimMetadata = [0, 1], [dense, compressed]
    return one_op("DENSIFY", [const([5.0, 7.0], shape=(2, 2), sparsity=layout)], "float32")


def tensor_map(name, index):
    entry = schema.TensorMapT()
    entry.name, entry.tensorIndex = name, index
    return entry


def signatures():
    """The signatures subtract(left, right) -> difference and negate(value) -> negated."""
    subtract = one_op("SUB", [floats("a", signature=[-1]), floats("b", 1)], "float32")
    model = Model(*subtract.graphs, *one_op("NEG", [floats("x")], "float32").graphs).to_schema()
    names = {"subtract": ["left", "right", "difference"], "negate": ["value", "negated"]}
    model.signatureDefs = []
    for subgraph, (key, tensors) in enumerate(names.items()):
        signature = schema.SignatureDefT()
        signature.signatureKey, signature.subgraphIndex = key, subgraph
        *signature.inputs, output = (tensor_map(name, i) for i, name in enumerate(tensors))
        signature.outputs = [output]
        model.signatureDefs.append(signature)
    return Model.pack(model)


def described():
    """`chain` with three metadata entries, and a stored and a compressed file."""
    picture = content("Image", color_space="RGB") | {"stats": {"max": [127.5]}}
    picture["content"]["range"] = {"min": -1, "max": 3}
    packed = with_metadata(chain(), [picture], [content("Feature")], name="Adder")
    model = schema.ModelT.InitFromObj(schema.Model.GetRootAs(packed))
    entries = {"min_runtime_version": b"1.14.0".ljust(16, b"\0"), "notes": b"\xff\0"}
    for name, contents in entries.items():
        entry, buffer = schema.MetadataT(), schema.BufferT()
        entry.name, entry.buffer = name, len(model.buffers)
        buffer.data = np.frombuffer(contents, np.uint8)
        model.buffers.append(buffer)
        model.metadata.append(entry)
    file = io.BytesIO(Model.pack(model))
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("labels.txt", "cat\ndog\n")
        archive.writestr("wörter.txt", "Katze\n" * 50, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def overpacked():
    file = io.BytesIO(Model.pack(schema.ModelT.InitFromObj(schema.Model.GetRootAs(described()))))
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("huge.txt", bytes(2**27 + 1))
        archive.writestr("understated.txt", bytes(2**20))
        archive.getinfo("understated.txt").file_size = 10
        archive.writestr("long.txt", "ab" * 100_000)
        archive.writestr("empty.txt", "")
    return file.getvalue()


def colours(dtype, **quantization):
    """Classifies a picture as red, green or blue: each score is a channel's mean."""
    picture = feed(np.zeros((1, 2, 2, 3), dtype), name="picture", **quantization)
    means = result(dtype, [1, 3], **quantization)
    model = one_op("MEAN", [picture, const([1, 2])], means, keep_dims=False)
    return with_metadata(
        model, files=dict.fromkeys(["labels.txt", "vocab.txt"], "red\ngreen\nblue\n")
    )


def detector(order):
    """Always finds two objects. `order` arranges the boxes, classes, scores and count."""
    boxes = [[[0.25, 0.5, 0.5, 1], [0, 0, 1, 1], [0, 0, 1, 1]]]
    arrays = [np.float32(x) for x in (boxes, [[2, 0, 1]], [[0.75, 0.25, 0.5]], [2])]
    graph = Graph(inputs=[feed(np.zeros((1, 40, 80, 3), np.uint8))])
    for array in (arrays[position] for position in order):
        graph.add("RESHAPE", [const(array), const(array.shape, "int32")], "float32")
    return Model(graph)


def answerer():
    """Has the interface of MobileBERT. Answers start at a passage's "ada" and end at "##lace"."""
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "who", "by", "ada", "love", "##lace"]
    ids, mask, segments = inputs = [feed(np.zeros((1, 16), np.int32)) for _ in range(3)]
    graph = Graph(inputs=inputs)
    in_passage = graph.add("CAST", [graph.add("MUL", [mask, segments], "int32")], "float32")
    for token in ("##lace", "ada"):
        table = const(np.float32([8 * (each == token) for each in vocabulary]))
        logits = graph.add("GATHER", [table, ids], "float32", axis=0)
        graph.add("MUL", [logits, in_passage], "float32")
    return with_metadata(Model(graph), files={"vocab.txt": "\n".join(vocabulary)})


def main(folder):
    builders = [chain, negations, dynamic, countdown, wide, stateful, quantized]
    builders += [every_type, sparse, signatures, described, overpacked, answerer]
    models = {build.__name__: build() for build in builders}
    models["words"] = one_op("GATHER", [feed(["", ""], name="words"), const([1])], "string", axis=0)
    models["custom"] = one_op("Mystery", [floats("x")], "float32")
    models["edge_tpu"] = one_op("edgetpu-custom-op", [floats("x")], "float32")
    models["colours_uint8"] = colours("uint8", scale=1 / 128, zero_point=128)
    models["colours_int8"] = colours("int8", scale=1 / 128, zero_point=0)
    models["colours_float32"] = colours("float32")
    models["detector"] = detector([0, 1, 2, 3])
    models["reordered_detector"] = detector([2, 0, 3, 1])
    models["too_new"] = one_op("NEG", [floats("x")], "float32", version=0)
    models["badly_described"] = with_entry(chain(), b"not a FlatBuffer")
    folder.mkdir(parents=True, exist_ok=True)
    for name, model in models.items():
        (folder / f"{name}.tflite").write_bytes(bytes(model))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
