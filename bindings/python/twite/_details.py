"""The dicts in which an Interpreter describes its tensors and nodes."""

from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from . import _arrays, _core

Ints = NDArray[np.int32]


class QuantizationParameters(TypedDict):
    scales: NDArray[np.floating[Any]]
    zero_points: Ints
    quantized_dimension: int
    block_size: int


class TensorDetails(TypedDict):
    name: str
    index: int
    shape: Ints
    shape_signature: Ints
    dtype: type[Any]
    quantization: tuple[float, int]
    quantization_parameters: QuantizationParameters
    sparsity_parameters: dict[str, Any]


class OperatorDetails(TypedDict):
    index: int
    op_name: str
    inputs: Ints
    outputs: Ints
    operand_types: list[type[Any]]
    result_types: list[type[Any]]


def tensor_details(native: _core.Interpreter, subgraph: int, index: int) -> TensorDetails:
    facts = native.describe(subgraph, index)
    if facts["type"] == _arrays.NO_TYPE:
        raise ValueError(f"Tensor {index} has no type or no shape.")
    return {
        "name": facts["name"],
        "index": int(index),
        "shape": _ints(facts["shape"]),
        "shape_signature": _ints(facts["shape_signature"]),
        "dtype": _arrays.dtype_of(facts["type"]).type,
        "quantization": facts["quantization"],
        "quantization_parameters": _quantization(native, subgraph, facts),
        "sparsity_parameters": _sparsity(facts),
    }


def all_tensor_details(native: _core.Interpreter, subgraph: int) -> list[TensorDetails]:
    return [
        tensor_details(native, subgraph, index)
        for index in range(native.tensor_count(subgraph))
        if native.describe(subgraph, index)["type"] != _arrays.NO_TYPE
    ]


def operator_details(native: _core.Interpreter) -> list[OperatorDetails]:
    def types(tensors: tuple[int, ...]) -> list[type[Any]]:
        return [_arrays.dtype_of(native.layout(0, i)[0]).type for i in tensors if i != -1]

    return [
        {
            "index": index,
            "op_name": node["name"],
            "inputs": _ints(node["inputs"]),
            "outputs": _ints(node["outputs"]),
            "operand_types": types(node["inputs"]),
            "result_types": types(node["outputs"]),
        }
        for index, node in enumerate(native.nodes())
    ]


def _ints(values: tuple[int, ...]) -> Ints:
    return np.array(values, np.int32)


def _quantization(
    native: _core.Interpreter, subgraph: int, facts: "_core.TensorFacts"
) -> QuantizationParameters:
    scales, zero_points, dimension = facts["affine"] or ([], (), 0)
    parameters: QuantizationParameters = {
        "scales": np.array(scales, np.float32),
        "zero_points": _ints(zero_points),
        "quantized_dimension": dimension,
        "block_size": 0,
    }
    if facts["blockwise"]:
        scale_tensor, zero_point_tensor, dimension, block_size = facts["blockwise"]
        parameters["scales"] = _arrays.decode(native.view(subgraph, scale_tensor, False)).flatten()
        if zero_point_tensor >= 0:
            stored = _arrays.decode(native.view(subgraph, zero_point_tensor, False))
            parameters["zero_points"] = stored.astype(np.int32).ravel()
        parameters["quantized_dimension"], parameters["block_size"] = dimension, block_size
    return parameters


def _sparsity(facts: "_core.TensorFacts") -> dict[str, Any]:
    if facts["sparsity"] is None:
        return {}
    order, block_map, levels = facts["sparsity"]
    return {
        "traversal_order": _ints(order),
        **({"block_map": _ints(block_map)} if block_map else {}),
        "dim_metadata": [
            {"format": 0, "dense_size": size}
            if level_format == 0
            else {"format": 1, "array_segments": _ints(segments), "array_indices": _ints(indices)}
            for level_format, size, segments, indices in levels
        ],
    }
