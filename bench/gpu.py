#!/usr/bin/env python3
"""Check and time whole models on whatever GPU is present, and print a table.

Each model is checked against its expected outputs, timed against the CPU, and set up twice with
the drivers' own caches off: from nothing, and from twite's cache. Other options go to the twite
command, such as --gpu-sustained.
"""

import argparse
import json
import lzma
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
NO_DRIVER_CACHE = {
    "POCL_KERNEL_CACHE": "0",
    "CUDA_CACHE_DISABLE": "1",
    "__GL_SHADER_DISK_CACHE": "0",
    "MESA_SHADER_CACHE_DISABLE": "true",
    "NEO_CACHE_PERSISTENT": "0",
}
COLUMNS = ["Model", "Outputs", "GPU ms", "CPU ms", "Speed-up", "Cold ms", "Warm ms", "Cache gain"]

Report = dict[str, Any]


class DeclinedError(Exception):
    """The model is not one for the GPU, through no fault of the driver or the delegate."""


class FailedError(Exception):
    """The model should have run on the GPU."""


def unpack(case: Path, folder: Path) -> Path:
    model = case / "model.tflite"
    if model.exists():
        return model
    unpacked = folder / model.name
    unpacked.write_bytes(lzma.decompress((case / "model.tflite.xz").read_bytes()))
    return unpacked


def bench(build: Path, model: Path, *options: str | Path) -> Report:
    command: list[str | Path] = [build / "twite", "bench", model, "--json", *options]
    # A real GPU is still preferred, and the table names the device.
    environment = {"TWITE_GPU_SOFTWARE": "1"} | os.environ | NO_DRIVER_CACHE
    done = subprocess.run(command, capture_output=True, text=True, env=environment, check=False)
    if done.returncode != 0:
        is_dynamic = "only supports static-sized tensors" in done.stderr
        reason = done.stderr.strip() or f"exit status {done.returncode}"
        raise DeclinedError(reason) if is_dynamic else FailedError(reason)
    report: Report = json.loads(done.stdout)
    return report


def is_right(build: Path, case: Path, backend: str) -> bool:
    check = SHARED / "tools" / "check"
    command: list[str | Path] = [sys.executable, check, build / "libtwite.so", case]
    return subprocess.run([*command, "--gpu", backend], stdout=sys.stderr).returncode == 0


def set_up_ms(report: Report) -> float:
    """Until the first answer, since some drivers finish compiling at the first launch."""
    return float(report["load_ms"] + report["first_run_ms"])


def measure(build: Path, case: Path, seconds: str, options: list[str]) -> tuple[Report, list[str]]:
    """The GPU's statistics, and the model's row of the table."""
    with tempfile.TemporaryDirectory() as folder:
        model = unpack(case, Path(folder))
        on_gpu = ["--gpu", "--gpu-cache", folder, *options]
        cold = bench(build, model, *on_gpu, "--runs", "1")
        if "gpu" not in cold:
            raise DeclinedError("the GPU takes none of its operators")
        warm = bench(build, model, *on_gpu, "--seconds", seconds)
        cpu = bench(build, model, "--seconds", seconds)
    gpu_ms, cpu_ms = (report["run_ms"]["median"] for report in (warm, cpu))
    return warm["gpu"], [
        case.name,
        "right" if is_right(build, case, warm["gpu"]["backend"]) else "WRONG",
        *(f"{gpu_ms:.2f}", f"{cpu_ms:.2f}", f"{cpu_ms / gpu_ms:.2f}x"),
        *(f"{set_up_ms(cold):.0f}", f"{set_up_ms(warm):.0f}"),
        f"{set_up_ms(cold) / set_up_ms(warm):.1f}x",
    ]


def print_row(cells: list[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--only", default="", metavar="REGEX", help="the models whose names match")
    parser.add_argument("--seconds", default="2", help="how long to time each")
    arguments, options = parser.parse_known_args()
    cases = [c for c in sorted(SHARED.glob("models/*")) if re.search(arguments.only, c.name)]
    if not cases:
        parser.error(f"no model in {SHARED / 'models'} matches")

    print_row(COLUMNS)
    print_row(["---"] * len(COLUMNS))
    devices, verdicts = set(), set()
    for case in cases:
        try:
            gpu, row = measure(arguments.build, case, arguments.seconds, options)
        except DeclinedError as reason:
            print(f"{case.name}: {reason}", file=sys.stderr)
            continue
        except FailedError as reason:
            print(f"{case.name}: {reason}", file=sys.stderr)
            print_row([case.name, "FAILED", *[""] * (len(COLUMNS) - 2)])
            verdicts.add("FAILED")
            continue
        print_row(row)
        verdicts.add(row[1])
        devices.add(f"{gpu['device']} through {gpu['backend']}, in {gpu['precision']}")
    print("", *sorted(devices), sep="\n")
    return 0 if verdicts == {"right"} else 1


if __name__ == "__main__":
    sys.exit(main())
