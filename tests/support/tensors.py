"""The tensors of a model under construction."""

from dataclasses import dataclass

import numpy as np

from .encoding import as_array, type_name


@dataclass(eq=False)
class Tensor:
    """Made by `feed`, `const`, `result` and `variable`, which pass further fields on."""

    dtype: str
    shape: tuple
    kind: str
    values: np.ndarray | None = None
    # One number each, or one for each index along `axis`.
    scale: object = None
    zero_point: object = 0
    axis: int = 0
    # With a block size or shape, `scale` and (if any) `zero_point` are constant Tensors.
    block_size: int | None = None
    block_shape: list | None = None
    sparsity: object = None  # A schema.SparsityParametersT.
    signature: tuple | None = None
    name: str | None = None


def _holding(kind, values, dtype, shape, fields):
    values = as_array(values, dtype)
    shape = values.shape if shape is None else tuple(shape)
    return Tensor(type_name(values), shape, kind, values, **fields)


def feed(values, dtype=None, *, shape=None, **fields):
    """An input of its graph, with the values it is fed by default. `shape` is the file's."""
    return _holding("input", values, dtype, shape, fields)


def const(values, dtype=None, *, shape=None, **fields):
    """A constant. `shape` is for one that stores fewer values than it has, being sparse."""
    return _holding("constant", values, dtype, shape, fields)


def result(dtype, shape=(), **fields):
    """A tensor that an operator computes. Its shape in the file is only an initial value."""
    return Tensor(dtype, tuple(shape), "result", **fields)


def variable(dtype, shape, **fields):
    """A tensor that keeps its contents between invocations."""
    return Tensor(dtype, tuple(shape), "variable", **fields)
