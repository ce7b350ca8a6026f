"""Assertions about what a model gives."""

import numpy as np
import pytest

from . import oracle
from .encoding import as_array, type_name
from .runner import TwiteError, run, run_steps


def assert_close(actual, expected, *, atol=None, rtol=None, context=""):
    """Requires one type and shape, and close values.

    Floats may differ by 1e-5, absolutely and relatively, and all else by nothing, unless `atol`
    and `rtol` say otherwise. NaN equals NaN.
    """
    expected = as_array(expected)
    name = type_name(expected)
    assert (type_name(actual), actual.shape) == (name, expected.shape), context
    default = 1e-5 if "float" in name or "complex" in name else 0
    atol, rtol = (default if limit is None else limit for limit in (atol, rtol))
    if not (default or atol or rtol):
        np.testing.assert_array_equal(actual, expected, err_msg=context)
        return
    wide = np.complex128 if "complex" in name else np.float64
    np.testing.assert_allclose(
        actual.astype(wide), expected.astype(wide), rtol, atol, True, context
    )


def assert_agrees(model, *, steps=None, kernels="builtin", **tolerances):
    """Requires that twite and LiteRT give close outputs, and returns twite's last.

    `steps` lists the inputs of several invocations. If LiteRT refuses the model or crashes, the
    test fails with oracle.Refused or oracle.Crashed.
    """
    steps = [model.feeds] if steps is None else steps
    expected = oracle.run_steps(model, steps, kernels)
    actual = run_steps(model, steps)
    for step, (ours, theirs) in enumerate(zip(actual, expected, strict=True)):
        for position, pair in enumerate(zip(ours, theirs, strict=True)):
            context = f"output {position} at step {step} of {model!r:.500}"
            assert_close(*pair, context=context, **tolerances)
    return actual[-1]


def assert_refused(model, pattern, inputs=None):
    """Requires that twite fails, with a message in which the regular expression is found."""
    with pytest.raises(TwiteError, match=pattern):
        run(model, inputs)


def each_kind(table):
    """The pairs of a table from names to kinds of `random_feed`, which spaces separate."""
    return [(name, kind) for name, kinds in table.items() for kind in kinds.split()]


def tolerance_for(kind):
    """One level for a quantized kind, and one unit in the last place for the 16-bit floats."""
    ulp = {"float16": 2**-10, "bfloat16": 2**-7}.get(kind)
    return {"atol": 1} if kind.startswith("q") else {"atol": ulp, "rtol": ulp}
