"""The score calibration that a model's metadata asks for."""

import wave

import numpy as np
import pytest
from support import const, feed, one_op, result
from support.metadata import labelled, process, with_metadata
from support.programs import save, twite_error

SCORES = np.float32([0.75, 0.5, 0.125, 0.25])
LINES = "0.5,1,-2\n1,2,0.5,0.5\n\n0.9, 1, 1, 0.3"


@pytest.fixture
def calibrated(tmp_path):
    """A model that gives back the first four values of its input, to be calibrated."""

    def make(lines, transform="IDENTITY", size=4, dtype="float32", **quantization):
        x = feed(np.zeros(size, dtype), **quantization)
        inputs = [x, const([0], "int32"), const([4], "int32")]
        about = process("ScoreCalibration", score_transformation=transform, default_score=0.0625)
        about |= labelled("c.csv", "TENSOR_AXIS_SCORE_CALIBRATION")
        model = one_op("SLICE", inputs, result(dtype, **quantization))
        files = {"c.csv": lines} if lines else None
        return save(tmp_path / "model", with_metadata(model, [], [about], files))

    return make


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def scores(record):
    return [x["score"] for x in sorted(record["classes"], key=lambda x: x["index"])]


@pytest.mark.parametrize("ending", ["", "\n", "\r\n"])
@pytest.mark.parametrize(
    ("transform", "function"),
    [("IDENTITY", float), ("LOG", np.log), ("INVERSE_LOGISTIC", lambda x: np.log(x / (1 - x)))],
)
def test_calibrates_before_ranking(transform, function, ending, calibrated, record_of, tmp_path):
    model = calibrated(LINES.replace("\n", ending or "\n") + ending, transform)
    record = record_of(model, save(tmp_path / "x", SCORES))
    expected = [0.5 * sigmoid(function(0.75) - 2), sigmoid(2 * function(0.5) + 0.5), 0.0625, 0.0625]
    np.testing.assert_allclose(scores(record), expected, rtol=1e-6)
    assert record["classes"][0]["index"] == 1
    assert record["outputs"][0]["values"] == SCORES.tolist()


def test_quantized_scores_at_both_ends(calibrated, record_of, output_of, tmp_path):
    model = calibrated("1,1,0\n" * 4, "INVERSE_LOGISTIC", dtype="uint8", scale=1 / 128)
    data = save(tmp_path / "x", np.uint8([0, 32, 64, 128]))
    np.testing.assert_allclose(scores(record_of(model, data)), [0, 0.25, 0.5, 1], atol=1e-7)
    assert output_of(model, data, "--json").tolist() == [0, 32, 64, 128]


def test_a_sound_has_the_mean_of_calibrated_scores(calibrated, record_of, tmp_path):
    with wave.open(str(tmp_path / "x.wav"), "wb") as writer:
        writer.setparams((1, 2, 8000, 0, "NONE", ""))
        writer.writeframes(np.int16([0, 16384]).repeat(16).tobytes())
    record = record_of(calibrated("1,8,0\n" * 4, size=16), tmp_path / "x.wav")
    assert [scores(x)[0] for x in record["windows"]] == pytest.approx([0.5, sigmoid(4)])
    assert scores(record)[0] == pytest.approx((0.5 + sigmoid(4)) / 2)


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("1,1,0\n1,1,0", "one line for each of the output's 4 scores"),
        ("1,1,0\n" * 5, "one line for each of the output's 4 scores"),
        ("1,1,0\n1,1\n", "line 2 is not"),
        ("1,x,0\n", "line 1 is not"),
        ("-1,1,0\n", "line 1 is not"),
        (None, "has no packed file 'c.csv'"),
    ],
)
def test_an_unusable_calibration(lines, cause, calibrated, output_of, tmp_path):
    arguments = calibrated(lines), save(tmp_path / "x", SCORES)
    assert cause in twite_error("run", *arguments)
    np.testing.assert_array_equal(output_of(*arguments), SCORES)
