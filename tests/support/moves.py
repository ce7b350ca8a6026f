"""Random one-operator models of the operators that move data, each with NumPy's answer."""

from dataclasses import dataclass

import numpy as np

from . import oracle
from .compare import assert_close
from .encoding import as_array, type_name
from .graph import one_op
from .runner import run
from .tensors import const, feed
from .values import random_shape, random_values

# One type of each element width.
WHOLE_BYTE_TYPES = ("bool", "int8", "float16", "float32", "int64", "complex128")
ALL_TYPES = (*WHOLE_BYTE_TYPES, "string", "int4", "int2")


@dataclass
class Draw:
    """The source of one case's random parts."""

    rng: np.random.Generator
    dtype: str
    # LiteRT has limits that twite lacks: on rank, on index types and on empty tensors.
    for_litert: bool

    def integer(self, low, high):
        """Both ends are included."""
        return int(self.rng.integers(low, high, endpoint=True))

    def chance(self, probability=0.5):
        return bool(self.rng.random() < probability)

    def shape(self, lowest_rank=1, highest_rank=4):
        smallest = 0 if not self.for_litert and self.chance(0.15) else 1
        highest_rank += 0 if self.for_litert else 2
        return random_shape(self.rng, (lowest_rank, highest_rank), (smallest, 4))

    def values(self, shape):
        if self.for_litert and (self.dtype, shape) == ("string", ()):
            return as_array(b"word")  # Its binding cannot take an empty string as a scalar.
        return random_values(self.rng, self.dtype, shape)

    def zero(self):
        return as_array(b"" if self.dtype == "string" else 0, self.dtype)

    def axis(self, rank):
        return self.integer(-rank, rank - 1)

    def given(self, values, dtype=None):
        """A constant or an input, since kernels learn the two at different times."""
        return (const if self.chance() else feed)(values, dtype)

    def indices(self, values, litert_takes_int64=True):
        is_wide = self.chance() and (litert_takes_int64 or not self.for_litert)
        return self.given(values, "int64" if is_wide else "int32")

    def case(self, name, inputs, expected, **options):
        """The model, with an output for `expected` or for each in a list of them, and that list."""
        expected = [as_array(x) for x in (expected if isinstance(expected, list) else [expected])]
        return one_op(name, inputs, [type_name(x) for x in expected], **options), expected


class Cases:
    """A decorator that collects functions from a Draw to a `Draw.case`."""

    PER_TYPE = 8

    def __init__(self):
        self.names = {}

    def __call__(self, litert="float32 int8 int32", dtypes=ALL_TYPES):
        """`litert` names the types to try in LiteRT too, and `dtypes` those for twite alone."""

        def register(make_case):
            self.names[make_case.__name__] = make_case, litert.split(), dtypes
            return make_case

        return register

    def check_numpy(self, rng, name):
        make_case, _, dtypes = self.names[name]
        for dtype in [*dtypes] * self.PER_TYPE:
            _expect(run, *make_case(Draw(rng, dtype, for_litert=False)))

    def check_litert(self, rng, name):
        make_case, dtypes, _ = self.names[name]
        for dtype in dtypes * self.PER_TYPE:
            case = make_case(Draw(rng, dtype, for_litert=True))
            _expect(run, *case)
            _expect(oracle.run, *case)


def _expect(runtime, model, expected):
    for pair in zip(runtime(model), expected, strict=True):
        assert_close(*pair, atol=0, rtol=0, context=f"{runtime.__module__}: {model!r}")
