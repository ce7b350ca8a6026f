"""`twite ops`."""

import json
import subprocess

import numpy as np
from support import Graph, Model, one_op
from support.paths import BUILD, ROOT
from support.programs import DIGITS, save, twite, twite_error

X = np.zeros(1, np.float32)

PROGRAM = r"""
#include "tensorflow/lite/interpreter_builder.h"
namespace tflite::ops::custom {
TfLiteRegistration* Register_MY_OP_() {
  static TfLiteRegistration registration;
  return &registration;
}
}
int main(int, char** argv) {
  tflite::MutableOpResolver resolver;
  RegisterSelectedOps(&resolver);
  const auto model = tflite::FlatBufferModel::BuildFromFile(argv[1]);
  std::unique_ptr<tflite::Interpreter> interpreter;
  const bool runs = tflite::InterpreterBuilder(*model, resolver)(&interpreter) == kTfLiteOk &&
                    interpreter->AllocateTensors() == kTfLiteOk &&
                    interpreter->Invoke() == kTfLiteOk;
  return !(runs && resolver.FindOp("MyOp\"", 1) && resolver.FindOp("MaxUnpooling2D", 1) &&
           !resolver.FindOp(tflite::BuiltinOperator_ADD, 1));
}
"""


def custom_model(folder):
    graph, body = Graph(), Graph()
    graph.add("SOFTMAX", [graph.add('MyOp"', [X], "float32")], "float32", beta=1.0)
    body.add("MaxUnpooling2D", [X], "float32")
    return save(folder / "custom.tflite", Model(graph, body))


def test_lists_the_operators_of_all_models_and_subgraphs(tmp_path):
    assert twite("ops", DIGITS / "digits.tflite", custom_model(tmp_path)).splitlines() == [
        "nodes  versions  operator",
        "    4  3         CONV_2D",
        "    1  1         RESHAPE",
        "    2  1-2       SOFTMAX",
        "    1  1         MaxUnpooling2D (custom)",
        '    1  1         MyOp" (custom) (not in twite)',
    ]


def test_json_has_the_same_facts(tmp_path):
    report = json.loads(twite("ops", DIGITS / "digits.tflite", custom_model(tmp_path), "--json"))
    keys = ["name", "nodes", "min_version", "max_version", "custom", "supported"]
    assert [[entry[key] for key in keys] for entry in report["operators"]] == [
        ["CONV_2D", 4, 3, 3, False, True],
        ["RESHAPE", 1, 1, 1, False, True],
        ["SOFTMAX", 2, 1, 2, False, True],
        ["MaxUnpooling2D", 1, 1, 1, True, True],
        ['MyOp"', 1, 1, 1, True, False],
    ]


def test_the_source_registers_those_operators_and_no_others(tmp_path):
    source = twite("ops", "--cc", DIGITS / "digits.tflite", custom_model(tmp_path))
    (tmp_path / "main.cc").write_text(source + PROGRAM)
    flags = ["-std=c++17", f"-I{ROOT}/include", f"-I{BUILD}/include", f"-Wl,-rpath,{BUILD}"]
    subprocess.run(["c++", *flags, "main.cc", f"-L{BUILD}", "-ltwite"], cwd=tmp_path, check=True)
    assert subprocess.run([tmp_path / "a.out", DIGITS / "digits.tflite"]).returncode == 0


def test_writes_no_source_for_a_version_that_twite_lacks(tmp_path):
    model = save(tmp_path / "m", one_op("NEG", [X], "float32", version=0))
    assert "NEG (not in twite)" in twite("ops", model)
    assert "twite lacks NEG" in twite_error("ops", "--cc", model)
