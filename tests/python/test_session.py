import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import samples
import twite
from samples import ROW, assert_same
from support import const, feed, one_op, result
from support.gpu import need_driver

LEVELS = np.int8([[-128, 0, 127]])


@pytest.fixture
def pair():
    return twite.Session(samples.two_signatures())


def test_describes_the_model(pair):
    b = pair.inputs[0]
    assert (b.name, b.tensor_name, b.dtype, b.shape) == ("b", "combine_b:0", np.float32, (-1, 3))
    assert [spec.name for spec in pair.outputs] == ["sum", "difference"]
    assert list(pair.signatures) == ["combine", "negate"]
    assert pair.signatures["negate"].inputs[0].shape == (1, 3)
    assert (pair.has_state, pair.gpu) == (False, None)
    assert "'b': float32[-1, 3]" in repr(pair)


def test_inputs_and_outputs_go_by_position_or_by_name(pair):
    expected = {"sum": 4 * ROW, "difference": 2 * ROW}
    for inputs in ([3 * ROW, ROW], {"a": ROW, "b": 3 * ROW}, {"combine_a:0": ROW, "b": 3 * ROW}):
        total, difference = outputs = pair.run(inputs)
        assert_same([total, difference], list(expected.values()))
        assert_same(dict(outputs), expected)
    assert outputs[-1] is outputs["difference"] and "sum" in outputs and "a" not in outputs
    assert_same(dict(pickle.loads(pickle.dumps(outputs))), expected)
    with pytest.raises(KeyError, match=r"'product'.*\['sum', 'difference'\]"):
        outputs["product"]
    assert_same(pair.run(ROW, signature="negate")["y"], -ROW)


def test_outputs_are_the_callers_own():
    session = twite.Session(samples.plus())
    (first,) = session.run(ROW)
    first += 1
    session.run(-ROW.repeat(50, 0))
    del session
    assert_same(first, ROW + 11)


@pytest.mark.parametrize(
    ("inputs", "options", "message"),
    [
        (ROW, {}, r"Got 1 input, but the model takes 'b' \(float32 \[-1, 3\]\), 'a'"),
        ([ROW] * 3, {}, "Got 3 inputs"),
        ({"b": ROW, "c": ROW}, {}, "no input named 'c'"),
        ({"b": ROW, 0: ROW}, {}, "not 0"),
        ([ROW, ROW.T], {}, r"'a' has the shape \[-1, 3\], but was given \[3, 1\]"),
        ([ROW, ROW.astype(np.uint8)], {}, "'a' takes float32, but was given uint8"),
        ([ROW, "text"], {}, "'a' takes float32, but was given <U4"),
        ([ROW, None], {}, "'a' takes float32, but was given object"),
        (ROW.repeat(2, 0), {"signature": "negate"}, "Use map"),
        (ROW, {"signature": "add"}, r"no signature named 'add'.*\['combine', 'negate'\]"),
        ([ROW, ROW], {"timeout": float("nan")}, "number of seconds"),
        ([ROW, ROW], {"timeout": "1"}, "number of seconds, not '1'"),
    ],
)
def test_bad_inputs_are_named(pair, inputs, options, message):
    with pytest.raises(ValueError, match=message):
        pair.run(inputs, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"threads": 0}, "threads should be an int of at least 1, not 0"),
        ({"threads": 2.0}, "threads should be an int"),
        ({"concurrency": 0}, "concurrency should be an int"),
        ({"concurrency": "2"}, "concurrency should be an int of at least 1, not '2'"),
        ({"gpu": "metal"}, "metal"),
        ({"limits": {"seconds": 1}}, "twite.Limits, not dict"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        twite.Session(samples.plus(), **options)


@pytest.mark.parametrize("runs", [0, 2.5])
def test_a_bad_number_of_runs_is_named(pair, runs):
    with pytest.raises(ValueError, match="runs should be an int of at least 1"):
        pair.profile(runs=runs)


def test_a_signature_of_none_is_the_main_graph(pair):
    assert pair.run([ROW, ROW], signature=None).keys() == pair.run([ROW, ROW]).keys()


def test_a_failed_run_leaves_the_session_usable():
    session = twite.Session(samples.lookup(ROW[0]))
    with pytest.raises(RuntimeError, match="failed to invoke"):
        session.run(np.int32([3]))
    assert_same(session.run(np.int32([1, 0]), resize=True)[0], np.float32([2, 1]))
    with pytest.raises(RuntimeError, match="unresolved custom op: Mystery"):
        twite.Session(bytes(one_op("Mystery", [feed(ROW, signature=(-1, 3))], "float32")))


def test_open_dimensions_need_not_work_at_their_placeholder():
    x = feed(np.float32([0]), signature=(-1,))
    session = twite.Session(bytes(one_op("RESHAPE", [x, const([3, 1])], "float32")))
    assert_same(session.run(ROW[0])[0], ROW.T)


def test_default_types_are_converted_without_loss():
    floats, levels = twite.Session(samples.plus()), twite.Session(samples.identity(LEVELS))
    for value in (
        ROW.astype(np.float64),
        [[[1, 2, 3]]],
        ROW.astype(">f4"),
        ROW.repeat(2, 1)[:, ::2],
    ):
        assert_same(floats.run(value)[0], ROW + 10)
    assert_same(levels.run(LEVELS.astype(np.int64))[0], LEVELS)
    with pytest.raises(ValueError, match="int8, which cannot hold values from 0 to 128"):
        levels.run([[[0, 1, 128]]])
    with pytest.raises(ValueError, match="takes int8, but was given float32"):
        levels.run(ROW, quantize=True)


def test_strings_scalars_and_packed_types():
    session = twite.Session(samples.identity([b""], signature=(-1,)))
    for word in (b"short", b"much longer\0", b""):
        assert session.run([[word]])[0].tolist() == [word]
    assert len(session.profile(runs=1)) > 0
    negate = twite.Session(bytes(one_op("NEG", [np.float32(0)], "float32")))
    assert_same(negate.run(2.5)[0], np.array(-2.5, np.float32))
    cast = twite.Session(bytes(one_op("CAST", [feed([0, 0, 0], "int4")], "float32")))
    assert_same(cast.run([[-8, 7, 1]])[0], np.float32([-8, 7, 1]))


@pytest.mark.parametrize(("dtype", "zero_point"), [("int8", -7), ("uint8", 130), ("int16", 0)])
def test_quantizing_rounds_as_the_operator_does(rng, dtype, zero_point):
    reals = rng.normal(0, 20, 500).astype(np.float32)
    fields = {"scale": 0.3, "zero_point": zero_point}
    session = twite.Session(samples.identity(np.zeros(500, dtype), **fields))
    operator = twite.Session(bytes(one_op("QUANTIZE", [reals], result(dtype, **fields))))
    (levels,) = operator.run(reals)
    assert (session.inputs[0].scale, session.inputs[0].zero_point) == (np.float32(0.3), zero_point)
    assert_same(session.run(reals, quantize=True)[0], levels)
    assert_same(session.run(levels, quantize=True)[0], levels)
    expected = (levels.astype(np.float32) - zero_point) * np.float32(0.3)
    assert_same(session.run(reals, quantize=True, dequantize=True)[0], expected)
    with pytest.raises(ValueError, match="option quantize"):
        session.run(reals)


@pytest.mark.parametrize("dtype", ["uint8", "int8"])
def test_quantize_does_not_guess_what_integers_mean(dtype):
    pixels = np.array([[0, 3, 127]], dtype)
    session = twite.Session(samples.identity(pixels, scale=0.5, zero_point=3))
    plain = twite.Session(samples.identity(pixels, scale=1.0, zero_point=0))
    assert_same(session.run(pixels, quantize=True)[0], pixels)
    for same in (pixels.astype(np.int64), [pixels.tolist()]):
        assert_same(session.run(same)[0], pixels)
        assert_same(plain.run(same, quantize=True)[0], pixels)
        with pytest.raises(ValueError, match="real numbers or quantized values"):
            session.run(same, quantize=True)


@pytest.mark.parametrize("concurrency", [None, 8])
def test_eight_threads_get_ten_thousand_right_answers(rng, concurrency):
    weights = rng.integers(-9, 9, (64, 64)).astype(np.float32)
    x = feed(weights[:1], signature=(-1, 64))
    model = one_op("FULLY_CONNECTED", [x, const(weights), None], "float32")
    session = twite.Session(bytes(model), concurrency=concurrency)
    inputs = rng.integers(-99, 99, (10_000, 2, 64)).astype(np.float32)
    expected = inputs @ weights.T  # Whole numbers, and so exact.
    together = threading.Barrier(8)

    def count_right(thread):
        together.wait()
        cases = ((i, 1 + i // 1000 % 2) for i in range(thread, len(inputs), 8))
        return sum(np.array_equal(session.run(inputs[i, :n])[0], expected[i, :n]) for i, n in cases)

    with ThreadPoolExecutor(8) as threads:
        assert sum(threads.map(count_right, range(8))) == 10_000


def test_map_runs_a_batch_through_a_fixed_batch_of_one(rng):
    session = twite.Session(samples.plus(rows=1))
    batch = rng.random((3000, 3), np.float32)

    def refilled(buffer):
        for buffer[:] in batch:
            yield buffer

    for items in (batch, list(batch[:, None]), {"x": batch}, refilled(np.empty(3, np.float32))):
        assert_same(np.concatenate([outputs["y"] for outputs in session.map(items)]), batch + 10)
    assert session.map([]) == []


def test_map_names_the_item_at_fault(pair):
    good = [(ROW, ROW)] * 50
    with pytest.raises(ValueError, match=r"Item 50: Input 'a' has the shape"):
        pair.map([*good, (ROW, ROW.T)])
    with pytest.raises(ValueError, match=r"Item 50: Input 'a' takes float32"):
        pair.map([*good, (ROW, None)])
    with pytest.raises(ValueError, match="differ in length"):
        pair.map({"a": [ROW], "b": [ROW, ROW]})


def test_profile_covers_every_node():
    profile = twite.Session(samples.chain(3)).profile(runs=2)
    assert sorted(node for step in profile for node in step.nodes) == [0, 1, 2]
    assert {name for step in profile for name in step.operators} == {"ADD"}
    assert profile.seconds > 0 and "ADD" in str(profile)


def test_a_pickle_needs_no_file_and_keeps_the_settings(tmp_path):
    path = tmp_path / "model.tflite"
    path.write_bytes(samples.plus())
    session = twite.Session(path, concurrency=5)
    path.unlink()
    restored = pickle.loads(pickle.dumps(session))
    assert restored.concurrency == 5
    assert_same(restored.run(ROW)[0], ROW + 10)


def test_a_pickle_of_release_0_1_opens_whole():
    """It has the classes and the fields that release wrote, around a model that is built here."""
    model = samples.plus()
    stored = (
        b"\x80\x04ctwite._session\nSession\n)\x81}(Vmodel\nB%b%bVthreads\nK\x02Vconcurrency\nK\x05"
        b"Vgpu\nNVlimits\nctwite._limits\nLimits\n)\x81}(Vmemory_bytes\nJ\x00\x00\x10\x00"
        b"Vseconds\nK\x09Vrank\nK\x00Vtensors\nK\x00Vnodes\nK\x00Vsubgraphs\nK\x00Vdepth\nK\x00ubub."
    ) % (len(model).to_bytes(4, "little"), model)
    session = pickle.loads(stored)
    assert session.concurrency == 5
    assert_same(session.map([ROW])[0][0], ROW + 10)
    settings = session.__getstate__()
    assert (settings["model"], settings["threads"]) == (model, 2)
    assert settings["limits"] == twite.Limits(memory_bytes=1 << 20, seconds=9)
    with pytest.raises((ValueError, RuntimeError), match="memory"):
        session.run(np.zeros((1 << 20, 3), np.float32))


def test_a_timeout_stops_an_endless_loop():
    session = twite.Session(samples.countdown())
    with pytest.raises(TimeoutError, match=r"timeout of 0\.01 s"):
        session.run(np.int64([-1]), timeout=0.01)
    assert session.run(np.int64([3]), timeout=float("inf"))[0] == 0


def test_a_forked_child_does_not_wait_for_its_parents_threads(tmp_path):
    program = """
import os, sys, threading, numpy as np, twite
session = twite.Session(sys.argv[1], concurrency=1)
sys.setswitchinterval(1000)  # Each thread keeps the GIL until it runs the model.
for _ in range(2):
    threading.Thread(target=session.run, args=[np.int64([-1])], daemon=True).start()
try:
    while True:
        session.run(np.int64([0]), timeout=0.1)
except TimeoutError:  # So one thread has the turn, and the other waits.
    if os.fork() == 0:
        os._exit(7 + sum(session.run(np.int64([3]), timeout=20)[0].item() for _ in range(2)))
    os._exit(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    (tmp_path / "loop.tflite").write_bytes(samples.countdown())
    samples.python("-c", program, tmp_path / "loop.tflite", status=7)


def test_runs_on_the_gpu_from_any_thread():
    need_driver("opengl")
    session = twite.Session(samples.plus(), gpu=twite.Gpu("opengl"))
    assert session.gpu and session.concurrency == 1
    inputs = [ROW.repeat(rows, 0) for rows in (1, 2, 1, 1)]
    with ThreadPoolExecutor(2) as threads:
        assert_same([y for (y,) in threads.map(session.run, inputs)], [x + 10 for x in inputs])
    assert pickle.loads(pickle.dumps(session)).gpu == session.gpu


def test_a_gpu_that_takes_nothing_warns():
    with pytest.warns(UserWarning, match="GPU takes none"):
        session = twite.Session(samples.lookup(ROW[0]), gpu=True)
    assert session.gpu is None and session.run(np.int32([1]))[0] == 2
