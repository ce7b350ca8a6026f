"""The Interpreter's interface. Every test here runs against both twite and LiteRT."""

import ctypes
import gc
import inspect

import ml_dtypes
import numpy as np
import pytest
import samples
from samples import PROBE, ROW, allocated, assert_same, infer
from support import const, feed, one_op, result
from support.programs import save

pytestmark = pytest.mark.filterwarnings("ignore:.*preserve_all_tensors")

NO_SCALES = {
    "scales": np.float32([]),
    "zero_points": np.int32([]),
    "quantized_dimension": 0,
    "block_size": 0,
}


def test_constructor_has_these_arguments_in_order(tflite):
    flags = [
        "preserve_all_tensors",
        "disable_delegate_clustering",
        "default_delegate_latest_features",
        "compress_quantization_zero_points",
        "disable_delegate_node_fusion",
        "force_delegate_node_profiling",
    ]
    parameters = inspect.signature(tflite.Interpreter).parameters.values()
    assert [(p.name, p.default) for p in parameters if p.kind == p.POSITIONAL_OR_KEYWORD] == [
        ("model_path", None),
        ("model_content", None),
        ("experimental_delegates", None),
        ("num_threads", None),
        ("experimental_op_resolver_type", tflite.OpResolverType.AUTO),
        *((f"experimental_{flag}", False) for flag in flags),
    ]
    for flag in flags:
        interpreter = allocated(tflite, samples.plus(), **{f"experimental_{flag}": True})
        assert_same(infer(interpreter, ROW), ROW + 10)


def test_each_resolver_runs_and_only_the_default_one_delegates(tflite):
    expected = ["AUTO", "BUILTIN", "BUILTIN_REF", "BUILTIN_WITHOUT_DEFAULT_DELEGATES"]
    assert [(kind.value, kind.name) for kind in tflite.OpResolverType] == list(enumerate(expected))
    for kind in tflite.OpResolverType:
        interpreter = allocated(tflite, samples.plus(), experimental_op_resolver_type=kind)
        assert_same(infer(interpreter, ROW), ROW + 10)
        names = [node["op_name"] for node in interpreter._get_ops_details()]
        assert names == (["ADD", "DELEGATE"] if kind.value < 2 else ["ADD"])


def test_latest_features_apply_the_default_delegate_at_once(tflite):
    interpreter = tflite.Interpreter(
        model_content=samples.plus(), experimental_default_delegate_latest_features=True
    )
    assert interpreter._get_ops_details()[-1]["op_name"] == "DELEGATE"


@pytest.mark.parametrize("spell", [str, lambda path: path])
def test_loads_from_a_path(tflite, tmp_path, spell):
    interpreter = tflite.Interpreter(
        spell(save(tmp_path / "é.tflite", samples.plus())), None, [], 2
    )
    assert interpreter.allocate_tensors() is None
    assert_same(infer(interpreter, ROW), ROW + 10)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"model_content": None}, "must be specified"),
        ({"model_path": "a.tflite"}, "model_path"),
        ({"model_path": "/no/such.tflite", "model_content": None}, "Could not open '/no/such"),
        ({"model_content": b"no model, but long enough"}, None),
        ({"model_content": samples.plus()[:100]}, None),
        (
            {"model_content": bytes(one_op("ADD", [ROW, ROW], "float32", version=0))},
            "version '0'",
        ),
        ({"num_threads": 0}, "num_threads"),
        ({"num_threads": 1.5}, "num_threads"),
        ({"experimental_op_resolver_type": 1}, "Unrecognized passed in op resolver type"),
    ],
)
def test_bad_constructor_arguments(tflite, arguments, message):
    with pytest.raises(ValueError, match=message):
        tflite.Interpreter(**{"model_content": samples.plus(), **arguments})


def test_details_before_allocation(tflite):
    interpreter = tflite.Interpreter(model_content=samples.plus())
    x = {
        "name": "x",
        "index": 0,
        "shape": np.int32([1, 3]),
        "shape_signature": np.int32([-1, 3]),
        "dtype": np.float32,
        "quantization": (0.0, 0),
        "quantization_parameters": NO_SCALES,
        "sparsity_parameters": {},
    }
    y = {**x, "name": "y", "index": 2}
    addend = {
        **x,
        "name": "t1",
        "index": 1,
        "shape": np.int32([3]),
        "shape_signature": np.int32([3]),
    }
    assert_same(interpreter.get_input_details(), [x])
    assert_same(interpreter.get_output_details(), [y])
    assert_same(interpreter.get_tensor_details(), [x, addend, y])
    node = {
        "index": 0,
        "op_name": "ADD",
        "inputs": np.int32([0, 1]),
        "outputs": np.int32([2]),
        "operand_types": [np.float32] * 2,
        "result_types": [np.float32],
    }
    assert_same(interpreter._get_ops_details(), [node])


def quantized_details(tflite, tensor):
    model = one_op("DEQUANTIZE", [tensor], "float32")
    return tflite.Interpreter(model_content=bytes(model)).get_tensor_details()[0]


def test_quantization_of_a_tensor_and_of_channels(tflite):
    levels = np.zeros((3, 2), np.int8)
    whole = quantized_details(tflite, feed(levels, scale=0.5, zero_point=-3))
    assert_same(whole["quantization"], (0.5, -3))
    expected = {**NO_SCALES, "scales": np.float32([0.5]), "zero_points": np.int32([-3])}
    assert_same(whole["quantization_parameters"], expected)

    channels = quantized_details(tflite, const(levels, scale=[1, 2], zero_point=[4, 5], axis=1))
    assert_same(channels["quantization"], (0.0, 0))
    expected.update(scales=np.float32([1, 2]), zero_points=np.int32([4, 5]), quantized_dimension=1)
    assert_same(channels["quantization_parameters"], expected)


def test_blockwise_quantization(tflite):
    scales = np.float16([[1, 2], [3, 4]])
    weights = const(np.zeros((2, 64)), "int4", scale=const(scales), zero_point=None, block_size=32)
    parameters = quantized_details(tflite, weights)["quantization_parameters"]
    assert_same(parameters, {**NO_SCALES, "scales": scales.ravel(), "block_size": 32})


def test_sparse_tensor_gives_its_layout_and_its_stored_values(tflite):
    interpreter = tflite.Interpreter(model_content=samples.sparse())
    columns = {
        "format": 1,
        "array_segments": np.int32([0, 1, 2]),
        "array_indices": np.int32([0, 1]),
    }
    assert_same(
        interpreter.get_tensor_details()[0]["sparsity_parameters"],
        {
            "traversal_order": np.int32([0, 1]),
            "dim_metadata": [{"format": 0, "dense_size": 2}, columns],
        },
    )
    assert_same(interpreter.get_tensor(0), np.float32([5, 7]))


@pytest.mark.parametrize(
    ("stored", "dtype"),
    [
        ("string", np.bytes_),
        ("bfloat16", ml_dtypes.bfloat16),
        ("int4", np.int8),
        ("int2", np.int8),
        ("uint4", np.uint8),
        ("float8_e4m3fn", np.int8),
        ("float8_e5m2", np.int8),
    ],
)
def test_dtypes_that_numpy_lacks(tflite, stored, dtype):
    model = samples.identity([b"a"] if stored == "string" else [1], stored)
    assert tflite.Interpreter(model_content=model).get_input_details()[0]["dtype"] is dtype


def test_other_subgraphs_have_details_and_a_resource_is_an_object(tflite):
    interpreter = tflite.Interpreter(model_content=samples.accumulator())
    assert interpreter.num_subgraphs() == 2
    assert [d["dtype"] for d in interpreter.get_tensor_details(1)] == [np.object_, np.float32]
    assert_same(interpreter.get_tensor(1, subgraph_index=1), np.float32([100]))


@pytest.mark.parametrize(
    "dtype",
    [
        "bool",
        "int8",
        "uint8",
        "int16",
        "uint16",
        "int32",
        "uint32",
        "int64",
        "uint64",
        "float16",
        "float32",
        "float64",
        "complex64",
        "complex128",
    ],
)
def test_each_type_goes_in_and_out(tflite, rng, dtype):
    values = rng.integers(0, 100, (2, 3)).astype(dtype)
    assert_same(infer(allocated(tflite, samples.identity(values)), values), values)


def test_int4_takes_a_byte_for_each_element(tflite):
    values = np.int8([*range(-8, 8), 1])
    interpreter = allocated(tflite, one_op("CAST", [feed(values, "int4")], "float32"))
    assert_same(infer(interpreter, values), values.astype(np.float32))
    assert_same(interpreter.get_tensor(0), values)


@pytest.mark.parametrize("dtype", [object, bytes, str])
def test_strings_come_back_as_bytes(tflite, dtype):
    words = [["", "naïve"], ["a b", "long" * 50]]
    expected = np.array([[word.encode() for word in row] for row in words], object)
    given = np.array(words) if dtype is str else expected.astype(dtype)
    assert_same(infer(allocated(tflite, samples.identity(expected)), given), expected)


def test_rank_zero_gives_a_scalar_and_an_empty_shape_an_empty_array(tflite):
    interpreter = allocated(tflite, one_op("NEG", [np.float32(0)], "float32"))
    assert_same(infer(interpreter, np.float32(2)), np.float32(-2))
    empty = np.zeros((0, 3), np.float32)
    interpreter.resize_tensor_input(0, empty.shape)
    interpreter.allocate_tensors()
    assert_same(interpreter.get_tensor(interpreter.get_output_details()[0]["index"]), empty)


def test_set_and_get_copy_in_row_major_order(tflite):
    values = np.arange(12, dtype=np.float32).reshape(3, 4)
    interpreter = allocated(tflite, samples.identity(values.T[::2]))
    interpreter.set_tensor(np.int64(0), values.T[::2])
    expected, values[:] = values.T[::2].copy(), -1
    copy = interpreter.get_tensor(0)
    assert copy.flags.owndata and copy.flags.writeable
    copy[:] = -2
    assert_same(interpreter.get_tensor(0), expected)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (ROW.astype(np.float64), "Got value of type FLOAT64 but expected type FLOAT32"),
        (ROW.tolist(), "Got value of type FLOAT64"),
        (np.array([["a", "b", "c"]]), "Got value of type STRING"),
        (ROW[0], "Dimension mismatch"),
        (ROW.T, "Dimension mismatch"),
        (ROW[:, :1], "Dimension mismatch"),
    ],
)
def test_set_tensor_neither_casts_nor_broadcasts(tflite, value, message):
    with pytest.raises(ValueError, match=f"Cannot set tensor: {message}"):
        allocated(tflite, samples.plus()).set_tensor(0, value)


@pytest.mark.parametrize("index", [-1, 99])
def test_bad_indices(tflite, index):
    interpreter = allocated(tflite, samples.plus())
    for call in (
        lambda: interpreter.get_tensor(index),
        lambda: interpreter.set_tensor(index, ROW),
        lambda: interpreter.tensor(index)(),
    ):
        with pytest.raises(ValueError, match=f"Invalid tensor index {index}"):
            call()
    with pytest.raises(ValueError, match=f"Invalid subgraph index {index}"):
        interpreter.get_tensor(0, index)
    with pytest.raises(ValueError, match="subgraph"):
        interpreter.get_tensor_details(index)
    with pytest.raises(RuntimeError):
        interpreter.resize_tensor_input(index, [1])


def test_only_constants_can_be_read_before_allocation(tflite):
    interpreter = tflite.Interpreter(model_content=samples.plus())
    assert_same(interpreter.get_tensor(1), np.float32([10] * 3))
    for call in (
        lambda: interpreter.get_tensor(0),
        lambda: interpreter.set_tensor(0, ROW),
        interpreter.tensor(0),
    ):
        with pytest.raises(ValueError, match=r"allocate_tensors\(\) first"):
            call()
    with pytest.raises(RuntimeError, match="Invoke called on model that is not ready"):
        interpreter.invoke()


def test_a_view_writes_through_and_blocks_whatever_could_move_it(tflite):
    interpreter = allocated(tflite, samples.plus())
    x, y = interpreter.tensor(0), interpreter.tensor(2)
    x()[:] = ROW
    interpreter.invoke()
    assert_same(y().copy(), ROW + 10)

    part = y()[0, 1:]
    for call in (
        interpreter.invoke,
        interpreter.allocate_tensors,
        lambda: interpreter.resize_tensor_input(0, [2, 3]),
    ):
        with pytest.raises(RuntimeError, match="at least 1 reference to internal data"):
            call()
    del part
    interpreter.invoke()


def test_a_view_outlives_its_interpreter(tflite):
    interpreter = allocated(tflite, samples.plus())
    infer(interpreter, ROW)
    view = interpreter.tensor(2)()
    del interpreter
    gc.collect()
    infer(allocated(tflite, samples.plus()), -ROW)
    assert_same(view, ROW + 10)


def test_resizing(tflite):
    interpreter = allocated(tflite, samples.plus())
    assert interpreter.resize_tensor_input(0, np.int64([2, 3]), strict=True) is None
    interpreter.allocate_tensors()
    assert_same(interpreter.get_output_details()[0]["shape"], np.int32([2, 3]))
    assert_same(infer(interpreter, ROW.repeat(2, 0)), ROW.repeat(2, 0) + 10)

    with pytest.raises(RuntimeError, match="Strict only allows mutating unknown dimensions"):
        interpreter.resize_tensor_input(0, [2, 1], strict=True)
    with pytest.raises(ValueError, match=r"[sS]hape"):
        interpreter.resize_tensor_input(0, [[2, 3]])
    interpreter.resize_tensor_input(0, (2, 1))
    interpreter.allocate_tensors()
    assert_same(infer(interpreter, np.float32([[1], [2]])), np.float32([[11] * 3, [12] * 3]))


def test_failures_carry_the_reported_text(tflite):
    with pytest.raises(RuntimeError, match="Encountered unresolved custom op: Mystery"):
        allocated(tflite, one_op("Mystery", [ROW], "float32"))
    with pytest.raises(RuntimeError, match=r"Node number \d \(.*\) failed to prepare"):
        allocated(tflite, one_op("RESHAPE", [ROW, const([7])], "float32"))
    with pytest.raises(RuntimeError, match=r"Node number \d \(.*\) failed to invoke"):
        infer(allocated(tflite, samples.lookup(ROW[0])), np.int32([3]))


def test_reset_zeroes_variable_tensors_but_not_resource_variables(tflite):
    for model, one, expected in [
        (samples.recurrent_sum(), np.float32([[1]]), [1, 2, 1]),
        (samples.accumulator(), np.float32([1]), [101, 102, 103]),
    ]:
        interpreter = allocated(tflite, model)
        sums = [infer(interpreter, one), infer(interpreter, one)]
        assert interpreter.reset_all_variables() is None
        assert [y.item() for y in [*sums, infer(interpreter, one)]] == expected


def test_preserved_tensors_can_all_be_read(tflite):
    interpreter = allocated(tflite, samples.chain(5), experimental_preserve_all_tensors=True)
    infer(interpreter, ROW)
    steps = [d for d in interpreter.get_tensor_details() if d["name"].startswith("step")]
    assert_same([interpreter.get_tensor(d["index"]) for d in steps], [ROW + n for n in range(6)])


def test_invoke_lets_other_threads_run(tflite):
    """Were the GIL held, the main thread would never wake."""
    program = f"""
import sys, threading, numpy as np, os, time
from {tflite.__name__} import Interpreter
sys.setswitchinterval(1000)
interpreter = Interpreter(model_content=sys.stdin.buffer.read())
interpreter.allocate_tensors()
interpreter.set_tensor(0, np.int64([-1]))
endless = threading.Thread(target=interpreter.invoke)
endless.start()
time.sleep(0.05)
os._exit(7 if endless.is_alive() else 1)
"""
    samples.python("-c", program, input=samples.countdown().decode("l1"), encoding="l1", status=7)


def test_signature_lists(tflite):
    interpreter = tflite.Interpreter(model_content=samples.two_signatures())
    assert_same(
        interpreter.get_signature_list(),
        {
            "combine": {"inputs": ["a", "b"], "outputs": ["difference", "sum"]},
            "negate": {"inputs": ["x"], "outputs": ["y"]},
        },
    )
    assert interpreter._get_full_signature_list()["combine"] == {
        "inputs": {"a": 1, "b": 0},
        "outputs": {"difference": 3, "sum": 2},
    }
    assert tflite.Interpreter(model_content=samples.plus()).get_signature_list() == {}


def test_signature_runners_resize_allocate_and_run(tflite):
    interpreter = tflite.Interpreter(model_content=samples.two_signatures())
    negate, combine = map(interpreter.get_signature_runner, ["negate", "combine"])
    del interpreter
    for x in (ROW, ROW.repeat(4, 0), ROW[0]):
        assert_same(negate(x=x), {"y": -x})
        assert_same(combine(a=x, b=3 * x), {"difference": 2 * x, "sum": 4 * x})
    assert_same(negate.get_input_details()["x"]["shape"], np.int32([3]))
    assert negate.get_output_details()["y"]["name"] == "negate_y:0"


def test_the_only_signature_needs_no_key(tflite):
    model = one_op("NEG", [feed(ROW, name="x")], result("float32", name="y"))
    interpreter = tflite.Interpreter(model_content=samples.with_signatures(model, "only"))
    assert_same(interpreter.get_signature_runner()(x=ROW), {"y": -ROW})


def test_bad_signature_calls(tflite):
    interpreter = tflite.Interpreter(model_content=samples.two_signatures())
    for key in (None, "missing"):
        with pytest.raises(ValueError, match="signature_key"):
            interpreter.get_signature_runner(key)
    combine = interpreter.get_signature_runner("combine")
    for inputs in ({"a": ROW}, {"a": ROW, "c": ROW}, {"a": ROW, "b": ROW.astype(np.int32)}):
        with pytest.raises(ValueError, match=r"(?i)input|type|takes"):
            combine(**inputs)


def test_a_delegate_lives_as_long_as_its_last_user(tflite):
    probe = ctypes.CDLL(str(PROBE))
    prepares, destroys = (
        ctypes.c_int.in_dll(probe, f"probe_{n}") for n in ("prepares", "destroys")
    )
    gc.collect()
    prepares.value = destroys.value = 0

    class Classic:
        def __str__(self):
            return "classic"

    delegate = tflite.load_delegate(str(PROBE), {"kind": Classic()})
    assert isinstance(delegate, tflite.Delegate)
    interpreter = allocated(tflite, samples.plus(), experimental_delegates=[delegate])
    del delegate
    assert_same(infer(interpreter, ROW), ROW + 10)
    assert (prepares.value, destroys.value) == (1, 0)
    del interpreter
    assert destroys.value == 1


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_delegates_that_cannot_be_had(tflite):
    with pytest.raises(OSError, match=r"libmissing\.so"):
        tflite.load_delegate("libmissing.so")
    with pytest.raises(ValueError, match=r"(?s)Failed to load delegate from .*needs its kind"):
        tflite.load_delegate(str(PROBE))
    gc.collect()  # LiteRT's finalizer trips over a delegate that was never made.


def test_registerers_get_the_resolver(tflite):
    addresses = []
    interpreter = tflite.InterpreterWithCustomOps([addresses.append], model_content=samples.plus())
    interpreter.allocate_tensors()
    assert_same(infer(interpreter, ROW), ROW + 10)
    assert [type(address) for address in addresses] == [int]
    with pytest.raises(ValueError, match="Looking up symbol 'NoSuchRegisterer' failed"):
        tflite.InterpreterWithCustomOps(["NoSuchRegisterer"], model_content=samples.plus())
