"""Reads and writes the tensors of an Interpreter."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _core


def read(native: _core.Interpreter, subgraph: int, index: int) -> Any:  # noqa: ANN401
    """A copy. Numbers of rank 0 give a NumPy scalar."""
    array = native.read_plain(subgraph, index, np.empty, _arrays.PLAIN_DTYPES)
    if array is not None:
        return array
    array = _arrays.decode(native.view(subgraph, index, False))
    return array.copy() if array.ndim or array.dtype.hasobject else array[()]


def view(native: _core.Interpreter, index: int) -> _arrays.Array:
    type_, _ = native.layout(0, index)
    if not _arrays.is_viewable(type_):
        raise ValueError(
            f"Tensor {index} holds strings or packed elements, which no array can view. "
            "Use get_tensor() and set_tensor()."
        )
    return _arrays.decode(native.view(0, index, True))


def write(native: _core.Interpreter, subgraph: int, index: int, value: ArrayLike) -> None:
    if type(value) is np.ndarray:
        plain = _arrays.PLAIN_TYPES.get(value.dtype)
        if plain and native.write_exact(subgraph, index, value, plain):
            return
    type_, shape = native.layout(subgraph, index)
    array = _arrays.to_array(value, type_)
    if array.shape != shape or not _arrays.fits(array, type_):
        raise mismatch(native, subgraph, index, array)
    native.write(subgraph, index, _arrays.encode(array, type_))


def mismatch(
    native: _core.Interpreter, subgraph: int, index: int, array: _arrays.Array
) -> ValueError:
    facts = native.describe(subgraph, index)
    expected, given = _name(facts["type"]), _name(_arrays.type_of(array)) or str(array.dtype)
    # Programs match how these begin.
    fault = (
        "Dimension mismatch"
        if _arrays.fits(array, facts["type"])
        else f"Got value of type {given.upper()} but expected type {expected.upper()}"
    )
    return ValueError(
        f"Cannot set tensor: {fault}. Tensor {index} ('{facts['name']}') takes {expected} "
        f"{list(facts['shape'])}, but was given {given} {list(array.shape)}."
    )


def _name(type_: int) -> str:
    names = {_arrays.NO_TYPE: "", _arrays.STRING: "string"}
    return names.get(type_, _arrays.dtype_of(type_).name)
