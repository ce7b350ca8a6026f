"""`twite bench`: that its reports are complete and consistent, not that anything is fast."""

import json

import numpy as np
import pytest
from support import Graph, Model, const, feed, result
from support.programs import DIGITS, save, twite, twite_error

MODEL = DIGITS / "digits.tflite"


def test_reports_percentiles_load_time_and_memory():
    report = json.loads(twite("bench", MODEL, "--runs", 20, "--threads", 2, "--json"))
    assert (report["runs"], report["threads"]) == (20, 2)
    assert list(report["run_ms"]) == ["min", "median", "p90", "p99", "max"]
    times = list(report["run_ms"].values())
    assert times == sorted(times) and times[0] > 0
    assert report["load_ms"] > 0 and report["first_run_ms"] > 0
    assert report["peak_memory_bytes"] > MODEL.stat().st_size
    assert "steps" not in report


def test_the_profile_accounts_for_every_convolution():
    steps = json.loads(twite("bench", MODEL, "--runs", 3, "--profile", "--json"))["steps"]
    sources = {
        pair for step in steps for pair in zip(step["nodes"], step["operators"], strict=True)
    }
    assert sources >= {*((node, "CONV_2D") for node in range(4)), (5, "SOFTMAX")}
    layers = [14 * 14 * 16 * 9, 6 * 6 * 32 * 256, 4 * 4 * 32 * 288, 10 * 512]
    assert sum(step["multiply_adds"] for step in steps) == sum(layers)
    assert all((step["share_of_peak"] > 0) == (step["multiply_adds"] > 0) for step in steps)


def test_prints_a_table():
    printed = twite("bench", MODEL, DIGITS / "seven.png", "--seconds", 0, "--profile")
    for text in ("1 run on 1 thread", "median", "peak memory", "of peak", "CONV_2D#0"):
        assert text in printed


def test_the_trace_nests_a_loops_body_in_the_loop(tmp_path):
    main, condition, body = Graph(), Graph(), Graph()
    zero = np.zeros(1, np.int32)
    main.add("WHILE", [zero], result("int32", [1]), cond_subgraph_index=1, body_subgraph_index=2)
    condition.add("LESS", [feed(zero), const(zero + 3)], result("bool", [1]))
    body.add("ADD", [feed(zero), const(zero + 1)], result("int32", [1]))
    model = save(tmp_path / "loop.tflite", Model(main, condition, body))
    twite("bench", model, "--runs", 1, "--trace", tmp_path / "trace.json")

    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    loop = max(events, key=lambda event: event["dur"])
    assert loop["args"]["operators"] == ["WHILE"] and loop["ts"] == pytest.approx(0)
    additions = [event for event in events if event["args"]["operators"] == ["ADD"]]
    assert [event["args"]["subgraph"] for event in additions] == [2, 2, 2]
    assert all(0 <= event["ts"] <= loop["dur"] - event["dur"] for event in additions)


def test_a_trace_that_cannot_be_written(tmp_path):
    assert "cannot write" in twite_error("bench", MODEL, "--runs", 1, "--trace", tmp_path)
