"""Binary data keeps its trailing zero bytes on the way into a string tensor."""

import numpy as np
import pytest
import samples
import twite
from support import Graph, Model, const, feed, result

DATA = b"RIFF\0\0"


def echo(shape):
    graph = Graph()
    x = feed(np.full(shape, b"", object), name="echo_x:0")
    graph.add("RESHAPE", [x, const(np.int32(shape))], result("string", shape, name="echo_y:0"))
    return samples.with_signatures(Model(graph), "echo")


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (DATA, DATA),
        (np.array(DATA), DATA),
        (np.array(b"\0\0"), b"\0\0"),
        (np.array(b""), b""),
        (np.array(DATA, object), DATA),
        (np.bytes_(DATA), DATA),
        (DATA.decode(), DATA),
        (np.str_(DATA.decode()), DATA),
        ([DATA, np.array(DATA), np.bytes_(DATA)], [DATA] * 3),
        (np.array([DATA, b"\0"], object), [DATA, b"\0"]),
        (np.array([b"longer", b"a"])[1:], [b"a"]),  # These zeros are NumPy's padding.
    ],
)
def test_every_way_in_gives_the_whole_string(value, expected):
    model = echo(np.shape(expected))
    interpreter = samples.allocated(twite, model)
    assert samples.infer(interpreter, value).tolist() == expected
    assert interpreter.get_signature_runner()(x=value)["y"].tolist() == expected
    assert twite.Session(model).run([value])[0].tolist() == expected
