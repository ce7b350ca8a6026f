"""Files from a later format run, unless they use something that twite does not know."""

import re

import numpy as np
import pytest
from support import Model, assert_refused, const, one_op, run, schema
from support.schema import FIELDS


def sample():
    """A model with a table of every kind that describes a tensor or a node."""
    layout = schema.SparsityParametersT()
    layout.traversalOrder, layout.dimMetadata = [0], [schema.DimensionMetadataT()]
    layout.dimMetadata[0].denseSize = 2
    w = const([2, 4], "int8", scale=const([0.5]), zero_point=None, block_size=2)
    file = one_op("ADD", [const([1.0, 1.0]), w], "float32", pot_scale_int16=False).to_schema()
    tensors = file.subgraphs[0].tensors
    tensors.append(schema.TensorT())
    tensors[-1].shape, tensors[-1].buffer, tensors[-1].sparsity = [2], tensors[0].buffer, layout
    return file


@pytest.mark.parametrize("version", [18, 1000, 2**31 - 1])
def test_a_newer_version_alone_is_no_reason_to_refuse(version):
    x = np.float32([[1, 2]])
    assert run(one_op("FULLY_CONNECTED", [x, const(x)], "float32", version=version))[0] == 5
    size = {"hadamard_size": 1}
    custom = one_op("aeq.hadamard_rotation", [x], "float32", custom=size, version=version)
    assert run(custom)[0].tolist() == x.tolist()


@pytest.mark.parametrize(
    "table",
    [
        "Tensor",
        "Buffer",
        "QuantizationParameters",
        "BlockwiseQuantization",
        "SparsityParameters",
        "DimensionMetadata",
        "AddOptions",
    ],
)
def test_an_unknown_field_is_refused_by_its_number(monkeypatch, table):
    assert run(Model.pack(sample()), [])[0].tolist() == [2, 3]
    # A union takes two slots.
    unions = sum(
        kind in ("QuantizationDetails", "SparseIndexVector") for kind in FIELDS[table].values()
    )
    slot = len(FIELDS[table]) + unions

    def start_longer_table(builder):
        builder.StartObject(slot + 1)
        builder.PrependInt32Slot(slot, 1, 0)

    monkeypatch.setattr(schema, f"{table}Start", start_longer_table)
    assert_refused(Model.pack(sample()), f"its {table} table has field {slot}, which", [])


def test_unknown_kinds_of_table_are_refused():
    file = sample()
    file.subgraphs[0].operators[0].builtinOptionsType = 250
    assert_refused(Model.pack(file), "BuiltinOptions of kind 250", [])
    file = sample()
    quantization = file.subgraphs[0].tensors[1].quantization
    quantization.detailsType = 9
    assert_refused(Model.pack(file), "QuantizationDetails of kind 9", [])
    quantization.detailsType = schema.QuantizationDetails.CustomQuantization
    quantization.details = schema.CustomQuantizationT()
    assert_refused(Model.pack(file), "has a CustomQuantization", [])


def test_the_schema_has_all_that_litert_s_has():
    theirs = pytest.importorskip("ai_edge_litert.schema_py_generated")

    def names(module):
        """Each field has a function that adds it, and each enumerator is an int in a class."""
        fields = {name for name in vars(module) if re.fullmatch(r"[A-Z]\w+Add[A-Z]\w*", name)}
        classes = {name: vars(c) for name, c in vars(module).items() if isinstance(c, type)}
        enumerators = {
            f"{name}.{key}={value}"
            for name, members in classes.items()
            for key, value in members.items()
            if isinstance(value, int) and not key.startswith("_")
        }
        return {name.lower().replace("_", "") for name in fields | enumerators}

    assert len(names(theirs)) > 500
    assert names(theirs) - names(schema) == set()
