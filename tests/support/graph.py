"""Graphs of operators, and their serialization as .tflite files."""

from dataclasses import dataclass

import flatbuffers
import numpy as np
from flatbuffers import flexbuffers

from .encoding import to_bytes
from .schema import schema, set_options
from .tensors import Tensor, feed, result


@dataclass
class Operation:
    name: str
    inputs: list
    outputs: list
    intermediates: list
    version: int
    custom: bytes | dict | None
    options: dict


class Graph:
    """A subgraph. By default its inputs are the `feed` tensors in order of first use, and its
    outputs are the results that no operator reads."""

    def __init__(self, inputs=None, outputs=None):
        self.operations = []
        self.inputs, self.outputs = inputs, outputs

    def add(self, name, inputs, outputs, /, *, version=1, custom=None, intermediates=(), **options):
        """Appends an operator, and returns its output, or their list if `outputs` is a list.

        An input is a Tensor, None for an omitted one, or values to feed. An output is a Tensor or
        the name of a type. `options` are fields of the options table as the schema spells them,
        with enumerators by name; without any, the table is left out. A name that is no builtin is
        a custom operator, with `custom` options as bytes or as a dict for FlexBuffers.
        """
        several = isinstance(outputs, list | tuple)
        inputs = [x if x is None or isinstance(x, Tensor) else feed(x) for x in inputs]
        outputs = [
            result(y) if isinstance(y, str) else y for y in (outputs if several else [outputs])
        ]
        self.operations.append(
            Operation(name, inputs, outputs, list(intermediates), version, custom, options)
        )
        return outputs if several else outputs[0]

    def _read(self):
        return list(dict.fromkeys(x for op in self.operations for x in op.inputs if x))

    def input_tensors(self):
        if self.inputs is not None:
            return self.inputs
        return [x for x in self._read() if x.kind == "input"]

    def output_tensors(self):
        if self.outputs is not None:
            return self.outputs
        read = self._read()
        return [y for op in self.operations for y in op.outputs if y and y not in read]


class Model:
    """The first graph is the one that runs; options refer to the others by position."""

    def __init__(self, *graphs):
        self.graphs = graphs

    @property
    def feeds(self):
        return [x.values for x in self.graphs[0].input_tensors()]

    @property
    def operator_names(self):
        return {op.name for graph in self.graphs for op in graph.operations}

    def to_schema(self):
        """A schema.ModelT, for tests that alter it before they `pack` it."""
        model = schema.ModelT()
        model.version, model.operatorCodes, model.buffers = 3, [], [schema.BufferT()]
        model.subgraphs = [_GraphWriter(model).write(graph) for graph in self.graphs]
        return model

    @staticmethod
    def pack(model):
        builder = flatbuffers.Builder()
        builder.Finish(model.Pack(builder), b"TFL3")
        return bytes(builder.Output())

    def __bytes__(self):
        return self.pack(self.to_schema())

    def __repr__(self):
        def describe(tensors):
            return ", ".join(f"{t.kind} {t.dtype}{list(t.shape)}" if t else "-" for t in tensors)

        return "; ".join(
            f"{op.name}({describe(op.inputs)}) {op.options or ''} -> {describe(op.outputs)}"
            for op in self.graphs[0].operations
        )


def one_op(name, inputs, outputs, /, **options):
    """A model of one operator, with the arguments of `Graph.add`."""
    graph = Graph()
    graph.add(name, inputs, outputs, **options)
    return Model(graph)


class _GraphWriter:
    def __init__(self, model):
        self.model = model
        self.indices = {}
        self.tensors = []

    def write(self, graph):
        written = schema.SubGraphT()
        written.inputs = self.index_all(graph.input_tensors())
        written.operators = [self.operator(op) for op in graph.operations]
        written.outputs = self.index_all(graph.output_tensors())
        written.tensors = self.tensors
        return written

    def index_all(self, tensors):
        return [self.index(tensor) if tensor else -1 for tensor in tensors]

    def index(self, tensor):
        if tensor not in self.indices:
            self.indices[tensor] = len(self.tensors)
            self.tensors.append(schema.TensorT())
            self.fill(self.tensors[-1], tensor)
        return self.indices[tensor]

    def fill(self, written, tensor):
        written.name = tensor.name or f"t{self.indices[tensor]}"
        written.type = getattr(schema.TensorType, tensor.dtype.upper())
        written.shape = list(tensor.shape)
        written.shapeSignature = tensor.signature and list(tensor.signature)
        written.isVariable = tensor.kind == "variable"
        written.sparsity = tensor.sparsity
        if tensor.scale is not None:
            written.quantization = self.quantization(tensor)
        if tensor.kind == "constant":
            written.buffer = len(self.model.buffers)
            self.model.buffers.append(_AlignedBuffer(to_bytes(tensor.values)))

    def quantization(self, tensor):
        written = schema.QuantizationParametersT()
        written.quantizedDimension = tensor.axis
        if tensor.block_size is None and tensor.block_shape is None:
            written.scale = np.atleast_1d(np.asarray(tensor.scale, np.float32))
            written.zeroPoint = np.zeros(written.scale.shape, np.int64) + tensor.zero_point
            return written
        written.detailsType = schema.QuantizationDetails.BlockwiseQuantization
        written.details = blocks = schema.BlockwiseQuantizationT()
        blocks.scales, blocks.zeroPoints = self.index_all([tensor.scale, tensor.zero_point])
        blocks.blockSize, blocks.blockShape = tensor.block_size or 0, tensor.block_shape
        return written

    def operator(self, op):
        written = schema.OperatorT()
        written.opcodeIndex = len(self.model.operatorCodes)
        self.model.operatorCodes.append(_operator_code(op))
        written.inputs, written.outputs = self.index_all(op.inputs), self.index_all(op.outputs)
        written.intermediates = self.index_all(op.intermediates) or None
        if op.options:
            set_options(written, op.name, op.options)
        if op.custom is not None:
            custom = flexbuffers.Dumps(op.custom) if isinstance(op.custom, dict) else op.custom
            written.customOptions = np.frombuffer(custom, np.uint8)
        return written


def _operator_code(op):
    code = schema.OperatorCodeT()
    code.builtinCode = getattr(schema.BuiltinOperator, op.name, schema.BuiltinOperator.CUSTOM)
    code.deprecatedBuiltinCode = min(code.builtinCode, 127)
    code.version = op.version
    if code.builtinCode == schema.BuiltinOperator.CUSTOM:
        code.customCode = op.name
    return code


class _AlignedBuffer(schema.BufferT):
    """The generated class ignores the schema's alignment of 16 bytes."""

    def __init__(self, data):
        super().__init__()
        self.data = np.frombuffer(data, np.uint8)

    def Pack(self, builder):
        builder.Prep(16, 0 if self.data is None else len(self.data))
        return super().Pack(builder)
