"""Whatever the bytes of an input, `twite run` gives a result or an error for it, and goes on."""

import io
import json
import re
import wave

import numpy as np
import pytest
from PIL import Image
from support.paths import ROOT
from support.programs import execute, save

COPIES = 300


def sound(file):
    with wave.open(file, "wb") as writer:
        writer.setparams((2, 2, 11025, 0, "NONE", ""))
        writer.writeframes(bytes(range(40)))


def turned(kind):
    exif = Image.Exif()
    exif[0x112] = 6
    return lambda file: Image.new("RGB", (4, 2)).save(file, kind, exif=exif)


@pytest.mark.parametrize(
    ("extension", "shape", "write"),
    [
        ("wav", [1, 64], sound),
        ("jpg", [1, 2, 2, 3], turned("JPEG")),
        ("png", [1, 2, 2, 3], turned("PNG")),
        ("npy", [2, 3], lambda file: np.save(file, np.zeros((3, 2), "f4").T)),
    ],
    ids=["wav", "jpg", "png", "npy"],
)
def test_damaged_headers(extension, shape, write, identity, tmp_path, rng):
    original, folder = io.BytesIO(), tmp_path / "damaged"
    write(original)
    folder.mkdir()
    for copy in range(COPIES):
        data = np.frombuffer(original.getvalue(), np.uint8).copy()
        data[rng.integers(0, 80, copy % 3)] = rng.choice([0, 1, 127, 255], copy % 3)
        length = rng.integers(0, len(data)) if copy % 4 == 1 else len(data)
        save(folder / f"{copy}.{extension}", data[:length])
    options = "--json", "--sample-rate", 8000
    done = execute("twite", "run", identity(shape), folder, *options, status=1)
    records = [json.loads(line) for line in done.stdout.splitlines()]
    errors = [(x["file"], x["error"]) for x in records if "error" in x]
    assert len(records) == COPIES > len(errors)
    assert all(error.startswith(f"{file}: ") and "memory" not in error for file, error in errors)


def test_the_readers_need_no_other_part_of_the_command():
    sources = (ROOT / "cli" / "formats").iterdir()
    folders = {name for x in sources for name in re.findall(r'#include "(\w+)', x.read_text())}
    assert folders == {"formats", "twite"}  # The second holds the library's public headers.
