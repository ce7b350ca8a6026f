"""The models of these tests, and a way to run Python programs."""

import subprocess
import sys

import numpy as np
from support import Graph, Model, const, feed, one_op, result, schema, variable
from support.paths import BUILD

ROW = np.float32([[1, 2, 3]])
PROBE = BUILD / "tests" / "api" / "plugins" / "libprobe.so"


def python(*arguments, status=0, **options):
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
    assert done.returncode == status, done.stderr
    return done


def allocated(tflite, model, **options):
    interpreter = tflite.Interpreter(model_content=bytes(model), **options)
    interpreter.allocate_tensors()
    return interpreter


def infer(interpreter, *inputs):
    for details, value in zip(interpreter.get_input_details(), inputs, strict=True):
        interpreter.set_tensor(details["index"], value)
    interpreter.invoke()
    return interpreter.get_tensor(interpreter.get_output_details()[0]["index"])


def with_signatures(model, *keys):
    """Gives each subgraph in turn a signature, which names a tensor "key_x:0" as "x"."""
    written = model.to_schema()
    written.signatureDefs = []

    def name_all(subgraph, indices):
        entries = [schema.TensorMapT() for _ in indices]
        for entry, index in zip(entries, indices, strict=True):
            entry.name = subgraph.tensors[index].name.split("_")[-1].removesuffix(":0")
            entry.tensorIndex = index
        return entries

    for index, (key, subgraph) in enumerate(zip(keys, written.subgraphs, strict=False)):
        signature = schema.SignatureDefT()
        signature.signatureKey, signature.subgraphIndex = key, index
        signature.inputs = name_all(subgraph, subgraph.inputs)
        signature.outputs = name_all(subgraph, subgraph.outputs)
        written.signatureDefs.append(signature)
    return Model.pack(written)


def plus(addend=10.0, rows=-1):
    """Tensor 0, "x", has the shape [rows, 3]. Tensor 1 is the addend, and tensor 2 "y" the sum."""
    x = feed(ROW, name="x", signature=(rows, 3))
    y = result("float32", (1, 3), name="y", signature=(rows, 3))
    return bytes(one_op("ADD", [x, const(np.float32([addend] * 3))], y))


def two_signatures():
    """ "combine" gives the "sum" and the "difference" of "b" and "a", and "negate" gives -"x"."""
    b, a = (feed(ROW, name=f"combine_{name}:0", signature=(-1, 3)) for name in "ba")
    combine, negate = Graph(), Graph()
    combine.add("ADD", [b, a], result("float32", (1, 3), name="combine_sum:0"))
    combine.add("SUB", [b, a], result("float32", (1, 3), name="combine_difference:0"))
    negate.add("NEG", [feed(ROW, name="negate_x:0")], result("float32", (1, 3), name="negate_y:0"))
    return with_signatures(Model(combine, negate), "combine", "negate")


def identity(values, dtype=None, **fields):
    x = feed(values, dtype, **fields)
    y = result(x.dtype, x.shape, **fields)
    return bytes(one_op("RESHAPE", [x, const(np.int32(x.shape))], y))


def chain(length):
    """The tensor "step N" holds the input plus N."""
    graph, one = Graph(), const(np.float32([1]))
    x = feed(ROW, name="step 0")
    for step in range(1, length + 1):
        x = graph.add("ADD", [x, one], result("float32", (1, 3), name=f"step {step}"))
    return bytes(Model(graph))


def accumulator():
    """Adds its input to a resource variable that starts at 100, and gives the sum."""
    graph, initializer = Graph(), Graph()
    graph.add("CALL_ONCE", [], [], init_subgraph_index=1)
    handle, first = (
        g.add("VAR_HANDLE", [], "resource", shared_name="sum") for g in (graph, initializer)
    )
    initializer.add("ASSIGN_VARIABLE", [first, const(np.float32([100]))], [])
    old = graph.add("READ_VARIABLE", [handle], result("float32", [1]))
    graph.outputs = [graph.add("ADD", [old, feed(np.float32([0]))], result("float32", [1]))]
    graph.add("ASSIGN_VARIABLE", [handle, graph.outputs[0]], [])
    return bytes(Model(graph, initializer))


def recurrent_sum():
    """Adds its input, of shape [1, 1], to a variable tensor, and gives the sum."""
    one = np.ones((1, 1), np.float32)
    inputs = [
        feed(one),
        const(one),
        const(one),
        const(np.float32([0])),
        variable("float32", (1, 1)),
    ]
    return bytes(one_op("RNN", inputs, "float32", fused_activation_function="NONE"))


def countdown(has_state=False):
    """Counts its int64 input of shape [1] down to zero, and so never ends for a negative one."""
    graph, condition, body = Graph(), Graph(), Graph()
    zero = np.int64([0])
    count = result("int64", [1])
    graph.add("WHILE", [feed(zero)], count, cond_subgraph_index=1, body_subgraph_index=2)
    condition.add("NOT_EQUAL", [feed(zero), const(zero)], result("bool", [1]))
    body.outputs = [body.add("SUB", [feed(zero), const(zero + 1)], result("int64", [1]))]
    if has_state:
        handle = body.add("VAR_HANDLE", [], "resource", shared_name="last")
        body.add("ASSIGN_VARIABLE", [handle, const(np.float32([1]))], [])
    return bytes(Model(graph, condition, body))


def lookup(table):
    """Reads its constant afresh on every run."""
    return bytes(one_op("GATHER", [const(table), feed(np.int32([0]))], result(table.dtype.name)))


def sparse():
    """Tensor 0 stores the 5 and the 7 of [[5, 0], [0, 7]]."""

    def vector(values):
        stored = schema.Int32VectorT()
        stored.values = values
        return stored

    rows, columns = schema.DimensionMetadataT(), schema.DimensionMetadataT()
    rows.denseSize, columns.format = 2, schema.DimensionType.SPARSE_CSR
    columns.arraySegmentsType = columns.arrayIndicesType = schema.SparseIndexVector.Int32Vector
    columns.arraySegments, columns.arrayIndices = vector([0, 1, 2]), vector([0, 1])
    sparsity = schema.SparsityParametersT()
    sparsity.traversalOrder, sparsity.dimMetadata = [0, 1], [rows, columns]
    stored = const(np.float32([5, 7]), shape=(2, 2), sparsity=sparsity)
    return bytes(one_op("DENSIFY", [stored], result("float32", (2, 2))))


def assert_same(actual, expected):
    """Equal in structure, in types and in values, all the way down."""
    assert type(actual) is type(expected)
    if isinstance(expected, dict):
        assert list(actual) == list(expected)
        actual, expected = list(actual.values()), list(expected.values())
    if isinstance(expected, list | tuple):
        for pair in zip(actual, expected, strict=True):
            assert_same(*pair)
    elif isinstance(expected, np.ndarray):
        np.testing.assert_array_equal(actual, expected, strict=True)
    else:
        assert actual == expected
