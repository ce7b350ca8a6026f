"""What a Session takes and gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, SupportsIndex, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _core
from ._arrays import Array

# One array for a model with one input; or a list or a tuple by position; or a mapping by name.
Inputs = ArrayLike | Sequence[ArrayLike] | Mapping[str, ArrayLike]


@dataclass(frozen=True)
class TensorSpec:
    """An input or an output, as the model declares it."""

    name: str
    """In the signature, or else the tensor's own."""
    tensor_name: str
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    """With -1 where a dimension is open."""
    scale: float
    """Zero unless the whole tensor has one."""
    zero_point: int
    _type: int = field(repr=False)


class Outputs(tuple[Array, ...]):
    """The arrays of one run: a tuple that can also be indexed by name. `dict(outputs)` works."""

    _names: tuple[str, ...]

    @overload
    def __getitem__(self, key: SupportsIndex | str) -> Array: ...
    @overload
    def __getitem__(self, key: slice) -> tuple[Array, ...]: ...
    def __getitem__(self, key: SupportsIndex | str | slice) -> Array | tuple[Array, ...]:
        if not isinstance(key, str):
            return super().__getitem__(key)
        if key not in self._names:
            raise KeyError(f"There is no output named {key!r}. The model has {list(self._names)}.")
        return super().__getitem__(self._names.index(key))

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __repr__(self) -> str:
        return f"Outputs({dict(self.items())})"

    def keys(self) -> tuple[str, ...]:
        return self._names

    def items(self) -> list[tuple[str, Array]]:
        return list(zip(self._names, self, strict=True))


@dataclass(frozen=True)
class Signature:
    """One way to call a model. The key is empty for a main graph that has no signature."""

    key: str
    inputs: tuple[TensorSpec, ...]
    outputs: tuple[TensorSpec, ...]
    has_state: bool = False
    """Whether running it can change the answers of later runs."""
    _output_names: tuple[str, ...] = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_output_names", tuple(spec.name for spec in self.outputs))


def signatures_of(native: _core.Session) -> dict[str, Signature]:
    def specs(tensors: "list[_core.SessionTensor]") -> tuple[TensorSpec, ...]:
        return tuple(
            TensorSpec(name, tensor_name, _arrays.dtype_of(type_), shape, scale, zero_point, type_)
            for name, tensor_name, type_, shape, scale, zero_point in tensors
        )

    return {
        key: Signature(key, specs(inputs), specs(outputs), has_state)
        for key, inputs, outputs, has_state in native.signatures()
    }


def outputs_of(signature: Signature, memories: list[_core.Memory]) -> Outputs:
    outputs = Outputs(map(_arrays.decode, memories))
    outputs._names = signature._output_names
    return outputs
