"""A child that is forked while another thread is inside twite works, or gets an error."""

import pytest
import samples
from support.programs import save

PRELUDE = """
import os, signal, sys, threading, time, traceback
import twite

def in_child(work):
    if os.fork() == 0:
        signal.alarm(60)
        try:
            work()
            os._exit(0)
        except BaseException:
            traceback.print_exc()
            os._exit(1)
    os._exit(os.waitstatus_to_exitcode(os.wait()[1]))

def refusal(call, *arguments):
    try:
        call(*arguments)
    except RuntimeError as error:
        return str(error)
"""


def run(tmp_path, model, program):
    samples.python("-c", PRELUDE + program, save(tmp_path / "model.tflite", model))


@pytest.mark.parametrize(
    "start",
    [
        "twite.Session",
        "__import__('twite.interpreter')",
        "__import__('tflite_runtime.interpreter')",
    ],
)
def test_during_the_first_import(tmp_path, start):
    program = f"""
twite.install()
inside = threading.Event()

def dawdle(event, arguments):
    if event == "import" and arguments[0] == "numpy" and not inside.is_set():
        inside.set()
        time.sleep(0.1)

sys.addaudithook(dawdle)
threading.Thread(target=lambda: {start}).start()
inside.wait()
in_child(lambda: ({start}, twite.Interpreter(sys.argv[1]).allocate_tensors()))
"""
    run(tmp_path, samples.plus(), program)


def test_during_an_import_that_begins_as_the_fork_does(tmp_path):
    program = """
import os, sys, threading
inside, never = threading.Event(), threading.Event()

def stall(event, arguments):
    if event == "import" and arguments[0] == "numpy" and not inside.is_set():
        inside.set()
        never.wait()

def begin():
    threading.Thread(target=lambda: twite.Session, daemon=True).start()
    inside.wait()

sys.addaudithook(stall)
os.register_at_fork(before=begin)  # It runs after twite's, which is registered later.
"""
    program += PRELUDE + "in_child(lambda: twite.Session(sys.argv[1]))"
    samples.python("-c", program, save(tmp_path / "model.tflite", samples.plus()))


def test_during_invoke(tmp_path):
    program = """
import numpy as np
busy, idle = (twite.Interpreter(sys.argv[1]) for _ in range(2))
for interpreter, count in ((busy, -1), (idle, 3)):
    interpreter.allocate_tensors()
    interpreter.set_tensor(0, np.int64([count]))
sys.setswitchinterval(1000)  # The thread keeps the GIL until it invokes.
threading.Thread(target=busy.invoke, daemon=True).start()

def work():
    for call in (busy.get_input_details, busy.invoke, busy.allocate_tensors):
        assert "forked while another thread" in refusal(call)
    idle.invoke()
    assert idle.get_tensor(1) == 0

in_child(work)
"""
    run(tmp_path, samples.countdown(), program)


def test_a_state_that_stayed_in_the_parent_is_missed(tmp_path):
    program = """
import numpy as np
session = twite.Session(sys.argv[1])
sys.setswitchinterval(1000)
threading.Thread(target=session.run, args=[np.int64([-1])], daemon=True).start()
try:
    while True:
        session.run(np.int64([0]), timeout=0.1)
except TimeoutError:  # So the other thread has the turn.
    pass

def work():
    assert "forked while another thread" in refusal(session.run, np.int64([3]))
    session.reset()
    assert session.run(np.int64([3]))[0] == 0

in_child(work)
"""
    run(tmp_path, samples.countdown(has_state=True), program)
