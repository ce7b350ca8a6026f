"""Turns what a caller gives a Session into tensors' bytes. The library does the checking."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _core
from ._arrays import Array
from ._signature import Inputs, Signature, TensorSpec


def encode(signature: Signature, inputs: Inputs, quantize: bool) -> "list[_core.SessionInput]":
    specs = signature.inputs
    if isinstance(inputs, Mapping):
        by_name = {spec.tensor_name: spec for spec in specs} | {spec.name: spec for spec in specs}
        for name in inputs:
            if not isinstance(name, str) or not name:
                raise ValueError(f"Inputs are named {[spec.name for spec in specs]}, not {name!r}.")
        return [_encode(name, value, by_name.get(name), quantize) for name, value in inputs.items()]
    values: Sequence[Any] = inputs if isinstance(inputs, (list, tuple)) else [inputs]
    return [
        _encode("", value, specs[i] if i < len(specs) else None, quantize)
        for i, value in enumerate(values)
    ]


def _encode(
    name: str, value: ArrayLike, spec: TensorSpec | None, quantize: bool
) -> "_core.SessionInput":
    if spec is None:
        return name, _arrays.NO_TYPE, (), b""
    if type(value) is np.ndarray and _arrays.PLAIN_TYPES.get(value.dtype) == spec._type:
        return name, spec._type, value.shape, np.ascontiguousarray(value)
    array = _arrays.to_array(value, spec._type)
    if not _arrays.fits(array, spec._type):
        array = _converted(array, spec, quantize, is_typed=hasattr(value, "dtype"))
    if _arrays.fits(array, spec._type):
        return name, spec._type, array.shape, _arrays.encode(array, spec._type)
    type_ = _arrays.type_of(array)
    if type_ in (_arrays.NO_TYPE, _arrays.STRING):
        raise ValueError(f"Input '{spec.name}' takes {spec.dtype}, but was given {array.dtype}.")
    return name, type_, array.shape, array


def _converted(array: Array, spec: TensorSpec, quantize: bool, is_typed: bool) -> Array:
    """Converts only where the type was not a choice. A uint8 picture is no float input."""
    given, wanted = array.dtype.kind, spec.dtype.kind
    is_default_integer = given == "i" and (not is_typed or array.dtype == np.int64)
    if spec.scale and wanted in "iu" and (given == "f" or (quantize and is_default_integer)):
        if given != "f" and (spec.scale, spec.zero_point) != (1, 0):
            raise ValueError(
                f"Input '{spec.name}' was given {array.dtype} with quantize=True, which could mean "
                f"real numbers or quantized values. Give floats for the one, or {spec.dtype} for "
                "the other."
            )
        return array.astype(np.float32)
    if is_default_integer and wanted in "iu":
        bounds = np.iinfo(spec.dtype)
        if array.size and not bounds.min <= int(array.min()) <= int(array.max()) <= bounds.max:
            raise ValueError(
                f"Input '{spec.name}' takes {spec.dtype}, which cannot hold values from "
                f"{array.min()} to {array.max()}."
            )
        return array.astype(spec.dtype)
    takes_reals = wanted in "fc" or spec.dtype.name == "bfloat16"
    is_real = given == "f" or (given == "i" and not is_typed)
    return (
        array.astype(spec.dtype) if (takes_reals and is_real) or given == wanted == "c" else array
    )
