"""What the command may replace or remove, and what it leaves when a write fails."""

import os
import resource
import shutil
import zipfile

import numpy as np
import pytest
from PIL import Image
from support import Graph, Model, const, feed
from support.programs import DIGITS, execute, save, twite, twite_error


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


@pytest.fixture
def model(tmp_path):
    """Makes a model that takes a picture, and has an output of each size."""

    def make(*sizes):
        graph = Graph(inputs=[feed(np.zeros((1, 1, 1, 3), "f4"))])
        for size in sizes:
            graph.add("NEG", [const(np.arange(size, dtype="f4"))], "float32")
        return save(tmp_path / f"{sizes}.tflite", Model(graph))

    return make


@pytest.fixture(params=["drawing", "output", "trace"])
def writer(request, model, photo, tmp_path):
    """A command, and the file that it writes."""
    out = tmp_path / "out"
    out.mkdir()
    trace = ["bench", model(3), photo, "--runs", 1, "--trace", out / "t.json"]
    return {
        "drawing": (["run", model(3), photo, "--draw", out / "d.png"], out / "d.png"),
        "output": (["run", model(3), photo, "--output", out], out / "output0.npy"),
        "trace": (trace, out / "t.json"),
    }[request.param]


def test_replaces_its_own_files_and_empty_ones(writer):
    command, path = writer
    path.touch()
    twite(*command)
    path.chmod(0o640)
    os.utime(path, (0, 0))
    twite(*command)
    assert path.stat().st_size > 0 and path.stat().st_mtime > 0
    assert path.stat().st_mode & 0o777 == 0o640 and os.listdir(path.parent) == [path.name]


def test_replaces_another_file_only_if_told_to(writer):
    command, path = writer
    twite(*command)
    # The user's own program saves it again.
    if path.suffix == ".png":
        Image.open(path).copy().save(path)
    elif path.suffix == ".npy":
        np.save(path, np.load(path))
    else:
        path.write_text('{"traceEvents":[]}')
    before = path.read_bytes()
    assert "that twite made; choose another name, or give --overwrite" in twite_error(*command)
    assert path.read_bytes() == before
    twite(*command, "--overwrite")
    assert path.read_bytes() != before


@pytest.mark.parametrize("link", [os.link, os.symlink])
@pytest.mark.parametrize("position", [1, 2], ids=["model", "input"])
def test_never_writes_over_what_it_reads(position, link, writer):
    command, path = writer
    before = command[position].read_bytes()
    link(command[position], path)
    assert "which is an input" in twite_error(*command, "--overwrite")
    assert path.read_bytes() == before


def test_never_writes_over_the_models_bundle(tmp_path):
    with zipfile.ZipFile(tmp_path / "b.zip", "w") as bundle:
        bundle.write(DIGITS / "digits.tflite", "in/m.tflite")
    arguments = tmp_path / "b.zip/in/m.tflite", "--trace", tmp_path / "b.zip", "--overwrite"
    assert "which is an input" in twite_error("bench", *arguments)


def test_writes_through_a_link(writer, tmp_path):
    command, path = writer
    path.symlink_to("../elsewhere")
    for _ in range(2):
        twite(*command)
        assert path.is_symlink() and (tmp_path / "elsewhere").stat().st_size > 0


def test_a_trace_may_go_to_a_pipe():
    printed = twite("bench", DIGITS / "digits.tflite", "--runs", 1, "--trace", "/dev/stdout")
    assert '"traceEvents"' in printed


def fail_beyond(size, *command):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    assert "File too large" in execute("twite", *command, status=1, preexec_fn=limit).stderr


def test_a_failed_write_leaves_the_old_file_whole(writer):
    command, path = writer
    fail_beyond(50, *command)
    assert contents(path.parent) == {}
    twite(*command)
    before = contents(path.parent)
    fail_beyond(50, *command)
    assert contents(path.parent) == before


def test_a_failed_write_leaves_all_the_old_outputs(model, photo, tmp_path):
    out = tmp_path / "out"
    twite("run", model(2, 2, 2), photo, "-o", out)
    before = contents(out)
    fail_beyond(1000, "run", model(3, 500), photo, "-o", out)
    assert contents(out) == before


def test_a_glob_after_draw_keeps_the_first_photo(model, photo, tmp_path):
    other, before = shutil.copy(photo, tmp_path / "b.png"), photo.read_bytes()
    assert f"will not write over {photo}" in twite_error("run", model(3), "--draw", photo, other)
    assert photo.read_bytes() == before


def test_drawing_into_a_folder_of_photos(model, photo, tmp_path):
    photos = tmp_path / "photos"
    (photos / "more").mkdir(parents=True)
    for name in ("a.jpg", "more/b.jpg"):
        Image.open(photo).save(photos / name)
    for _ in range(2):  # The second time, the drawings lie among the photos and are no inputs.
        assert twite("run", model(3), photos, "--draw", photos).count("drew") == 2
    assert twite("run", model(3), photos / "more", "--draw", photos / "more").count("drew") == 1

    shutil.copy(photo, photos / photo.name)
    assert "not a drawing that twite made" in twite_error("run", model(3), photo, "--draw", photos)
    assert (photos / photo.name).read_bytes() == photo.read_bytes()


def test_photos_in_the_folder_for_results_are_still_inputs(model, photo, tmp_path):
    (tmp_path / "photos" / "pets").mkdir(parents=True)
    shutil.copy(photo, tmp_path / "photos" / "pets")
    arguments = tmp_path / "photos", "-o", tmp_path / "photos" / "pets"
    assert twite("run", model(3), *arguments).count("output0.npy") == 1


@pytest.mark.parametrize("slash", ["", "/", "/."])
def test_output_leaves_no_earlier_models_files(slash, model, photo, tmp_path):
    out, other = tmp_path / "out", shutil.copy(photo, tmp_path / "other.png")
    twite("run", model(2, 2, 2), photo, "-o", out)
    twite("run", model(2, 2, 2), photo, other, "-o", out)
    assert len(contents(out)) == 9
    twite("run", model(3), photo, photo, "-o", f"{out}{slash}")
    assert contents(out).keys() == {"photo/output0.npy", "photo-2/output0.npy"}
    assert not (out / "other").exists()
    twite("run", model(4), photo, "-o", f"{out}{slash}")
    assert os.listdir(out) == ["output0.npy"]


def test_output_removes_nothing_else(model, photo, tmp_path):
    out = tmp_path / "out"
    twite("run", model(2, 3), photo, "-o", out / "another run")
    twite("run", model(2, 3), photo, "-o", out)
    (out / "kept").mkdir()
    shutil.copy(out / "output1.npy", out / "kept")
    os.rename(out / "output1.npy", out / "output1-old.npy")
    np.save(out / "output2.npy", [1])
    twite("run", model(3), photo, photo, "-o", out)
    kept = contents(out)
    assert len(kept) == 7 and "output0.npy" not in kept
    twite("run", model(3), photo, "-o", out)  # The same model's earlier results stay too.
    assert contents(out).items() > kept.items()


def test_output_does_not_remove_its_input(model, identity, photo, tmp_path):
    out = tmp_path / "out"
    twite("run", model(2, 3), photo, "-o", out)
    twite("run", identity([3]), out / "output1.npy", "-o", out)
    assert np.load(out / "output1.npy").tolist() == np.load(out / "output0.npy").tolist()
