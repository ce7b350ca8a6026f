"""The object API that flatc generates from our schema, and operator options made with it."""

import importlib.util
import re
import subprocess

from .paths import BUILD, ROOT

SOURCE = ROOT / "src" / "model" / "schema.fbs"

# The operators whose options table is not named after them.
TABLES = {
    "Pool2DOptions": "AVERAGE_POOL_2D MAX_POOL_2D L2_POOL_2D",
    "ReducerOptions": "MEAN SUM REDUCE_PROD REDUCE_MAX REDUCE_MIN REDUCE_ANY REDUCE_ALL",
    "RandomOptions": "RANDOM_UNIFORM RANDOM_STANDARD_NORMAL MULTINOMIAL",
    "L2NormOptions": "L2_NORMALIZATION",
    "Conv3DOptions": "CONV_3D_TRANSPOSE",
    "SequenceRNNOptions": "UNIDIRECTIONAL_SEQUENCE_RNN",
}


def _generate():
    module_path = BUILD / "python_schema" / "schema_generated.py"
    if not module_path.exists() or module_path.stat().st_mtime < SOURCE.stat().st_mtime:
        flags = ["--python", "--gen-object-api", "--gen-onefile"]
        subprocess.run(["flatc", *flags, "-o", module_path.parent, SOURCE], check=True)
    spec = importlib.util.spec_from_file_location(module_path.stem, module_path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


schema = _generate()

# For each table, the type of each field.
FIELDS = {
    table: dict(re.findall(r"(\w+): \[?(\w+)", body))
    for table, body in re.findall(r"^table (\w+)[^{]*\{([^}]*)\}", SOURCE.read_text(), re.M)
}
_TABLE_OF = {table.upper().removesuffix("OPTIONS"): table for table in FIELDS} | {
    name.replace("_", ""): table for table, names in TABLES.items() for name in names.split()
}


def table_of(name):
    """The options table of an operator, or None."""
    return _TABLE_OF.get(name.replace("_", ""))


def set_options(operator, name, options):
    """Gives an OperatorT the options table of operator `name`, from the schema's field names."""
    table = table_of(name)
    values = getattr(schema, f"{table}T")()
    for field, value in options.items():
        if field not in FIELDS[table]:
            raise KeyError(f"{table} has no field {field}, only {', '.join(FIELDS[table])}")
        enumeration = getattr(schema, FIELDS[table][field], None)
        if enumeration and isinstance(value, str):
            value = getattr(enumeration, value if hasattr(enumeration, value) else value.upper())
        setattr(values, re.sub(r"_(.)", lambda letter: letter[1].upper(), field), value)
    if hasattr(schema.BuiltinOptions, table):
        operator.builtinOptionsType = getattr(schema.BuiltinOptions, table)
        operator.builtinOptions = values
    else:
        operator.builtinOptions2Type = getattr(schema.BuiltinOptions2, table)
        operator.builtinOptions2 = values
