"""Gives models a TFLITE_METADATA entry and packed files."""

import io
import json
import subprocess
import tempfile
import zipfile
from pathlib import Path

import numpy as np

from .paths import ROOT
from .schema import schema


def with_metadata(model, inputs=(), outputs=(), files=None, **fields):
    """The bytes of a Model with metadata. Each tensor's is a dict with the schema's field names,
    `fields` are those of the root, and `files` maps names to contents."""
    tensors = {"input_tensor_metadata": list(inputs), "output_tensor_metadata": list(outputs)}
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "entry.json")
        source.write_text(json.dumps({"subgraph_metadata": [tensors], **fields}))
        definition = ROOT / "src" / "model" / "formats" / "metadata.fbs"
        subprocess.run(["flatc", "--binary", "-o", folder, definition, source], check=True)
        entry = source.with_suffix(".bin").read_bytes()
    return with_entry(model, entry, files)


def with_entry(model, entry, files=None):
    """The same from the entry's bytes, which need not be sound."""
    written = model.to_schema()
    written.metadata = [schema.MetadataT()]
    written.metadata[0].name, written.metadata[0].buffer = "TFLITE_METADATA", len(written.buffers)
    written.buffers.append(schema.BufferT())
    written.buffers[-1].data = np.frombuffer(entry, np.uint8)
    file = io.BytesIO(model.pack(written))
    if files:
        with zipfile.ZipFile(file, "a") as archive:
            for name, content in files.items():
                archive.writestr(name, content)
    return file.getvalue()


def content(kind, **properties):
    """The field that says what a tensor holds: `kind` is "Audio", "BoundingBox" or "Image"."""
    union = {"content_properties_type": f"{kind}Properties", "content_properties": properties}
    return {"content": union}


def process(kind, **options):
    """The field for one step of processing, such as "Normalization"."""
    return {"process_units": [{"options_type": f"{kind}Options", "options": options}]}


def labelled(name, kind="TENSOR_AXIS_LABELS"):
    return {"associated_files": [{"name": name, "type": kind}]}
