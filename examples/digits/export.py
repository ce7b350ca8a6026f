"""Quantizes a trained network to int8 and writes it as a .tflite model."""

import runpy
import subprocess
import tempfile
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import flatbuffers
import numpy as np
from network import Array, Convolution, activations

SCHEMA = Path(__file__).resolve().parents[2] / "src" / "model" / "schema.fbs"


def load_schema() -> SimpleNamespace:
    """The classes that flatc generates from twite's schema."""
    with tempfile.TemporaryDirectory() as folder:
        flags = ["--python", "--gen-object-api", "--gen-onefile"]
        subprocess.run(["flatc", *flags, "-o", folder, str(SCHEMA)], check=True)
        return SimpleNamespace(**runpy.run_path(f"{folder}/schema_generated.py"))


class ModelWriter:
    """Collects the tensors and operators of one subgraph."""

    def __init__(self) -> None:
        self.schema = load_schema()
        self.tensors: list[Any] = []
        self.operators: list[Any] = []
        self.codes: list[Any] = []
        self.buffers = [self.table("Buffer")]

    def table(self, kind: str, /, **fields: object) -> object:
        table = getattr(self.schema, f"{kind}T")()
        for field, value in fields.items():
            setattr(table, field, value)
        return table

    def activation(self, name: str, shape: tuple[int, ...], scale: float, zero_point: int) -> int:
        """An int8 tensor with an open batch size."""
        index = self.tensor(name, "INT8", (1, *shape), np.array([scale]), zero_point)
        self.tensors[index].shapeSignature = [-1, *shape]
        return index

    def constant(self, name: str, values: Array, scales: Array) -> int:
        """A tensor with one scale for each index of its first dimension."""
        index = self.tensor(name, values.dtype.name.upper(), values.shape, scales, 0)
        self.tensors[index].buffer = len(self.buffers)
        self.buffers.append(self.table("Buffer", data=np.frombuffer(values.tobytes(), np.uint8)))
        return index

    def tensor(self, name: str, kind: str, shape: tuple[int, ...], scales: Array, zero: int) -> int:
        quantization = self.table(
            "QuantizationParameters", scale=scales.tolist(), zeroPoint=[zero] * len(scales)
        )
        code = getattr(self.schema.TensorType, kind)
        self.tensors.append(
            self.table("Tensor", name=name, type=code, shape=list(shape), quantization=quantization)
        )
        return len(self.tensors) - 1

    def operator(
        self, name: str, version: int, inputs: list[int], output: int, kind: str, **options: object
    ) -> None:
        code = getattr(self.schema.BuiltinOperator, name)
        if all(known.builtinCode != code for known in self.codes):
            fields = {"builtinCode": code, "deprecatedBuiltinCode": code, "version": version}
            self.codes.append(self.table("OperatorCode", **fields))
        operator = self.table(
            "Operator",
            opcodeIndex=[known.builtinCode for known in self.codes].index(code),
            inputs=inputs,
            outputs=[output],
            builtinOptionsType=getattr(self.schema.BuiltinOptions, kind),
            builtinOptions=self.table(kind, **options),
        )
        self.operators.append(operator)

    def finish(self, first: int, last: int) -> bytes:
        graph = self.table(
            "SubGraph",
            tensors=self.tensors,
            operators=self.operators,
            inputs=[first],
            outputs=[last],
        )
        model: Any = self.table(
            "Model", version=3, operatorCodes=self.codes, subgraphs=[graph], buffers=self.buffers
        )
        builder = flatbuffers.Builder()
        builder.Finish(model.Pack(builder), b"TFL3")
        return bytes(builder.Output())


def calibrate(values: Array) -> tuple[float, int]:
    """The scale and zero point that spread zero and the values seen over all of int8."""
    low, high = min(float(values.min()), 0), max(float(values.max()), 0)
    scale = (high - low) / 255
    return scale, round(-128 - low / scale)


def add_convolution(
    writer: ModelWriter, layer: Convolution, name: str, x: int, x_scale: float, y: int
) -> None:
    scales = np.abs(layer.weights).max((1, 2, 3)) / 127
    weights = np.rint(layer.weights / scales[:, None, None, None]).astype(np.int8)
    bias = np.rint(layer.bias / (scales * x_scale)).astype(np.int32)
    inputs = [
        x,
        writer.constant(f"{name}/weights", weights, scales),
        writer.constant(f"{name}/bias", bias, scales * x_scale),
    ]
    functions = writer.schema.ActivationFunctionType
    options = {
        "padding": writer.schema.Padding.VALID,
        "strideH": layer.stride,
        "strideW": layer.stride,
        "fusedActivationFunction": functions.RELU if layer.relu else functions.NONE,
    }
    writer.operator("CONV_2D", 3, inputs, y, "Conv2DOptions", **options)


def export(layers: list[Convolution], images: Array) -> bytes:
    """The layers and a softmax, with the ranges that `images` produce."""
    writer = ModelWriter()
    values = activations(layers, images)
    names = ["image", *(f"layer{i}" for i in range(len(layers)))]
    ranges = [calibrate(value) for value in values]
    tensors = [
        writer.activation(name, value.shape[1:], *quantization)
        for name, value, quantization in zip(names, values, ranges, strict=True)
    ]
    for i, layer in enumerate(layers):
        add_convolution(writer, layer, names[i + 1], tensors[i], ranges[i][0], tensors[i + 1])

    classes = len(layers[-1].bias)
    logits = writer.activation("logits", (classes,), *ranges[-1])
    writer.operator("RESHAPE", 1, [tensors[-1]], logits, "ReshapeOptions", newShape=[-1, classes])
    scores = writer.activation("scores", (classes,), 1 / 256, -128)
    writer.operator("SOFTMAX", 2, [logits], scores, "SoftmaxOptions", beta=1.0)
    return writer.finish(tensors[0], scores)
