"""Runs clang-tidy on each source of a finished build whose inputs changed since it last passed."""

import argparse
import functools
import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
UNKNOWN_TO_CLANG = " -fno-tree-coalesce-vars"


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE).stdout


@functools.cache
def digest(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


def inputs_by_source(build: Path) -> dict[Path, list[Path]]:
    """The files that the compiler read for each source, as Ninja recorded them."""
    inputs: dict[Path, list[Path]] = {}
    for record in output_of("ninja", "-C", build, "-t", "deps").split("\n\n"):
        files = [build / line.strip() for line in record.splitlines()[1:]]
        if files:
            inputs.setdefault(files[0].resolve(), []).extend(files)
    return inputs


def stamps_by_source(build: Path) -> dict[Path, Path]:
    """For each of our sources, a file that is named after everything its verdict depends on."""
    settings = [ROOT / ".clang-tidy", ROOT / "tests" / ".clang-tidy"]
    tool = output_of("clang-tidy", "--version").encode() + b"".join(map(digest, settings))
    inputs = inputs_by_source(build)
    stamps = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"]).resolve()
        if source.is_relative_to(ROOT) and not source.is_relative_to(build):
            if source not in inputs:
                sys.exit(f"{source} has not been compiled: build everything first")
            parts = [tool, entry["command"].encode(), *map(digest, inputs[source])]
            stamps[source] = build / "tidy" / hashlib.sha256(b"".join(parts)).hexdigest()
    return stamps


def passes(build: Path, source: Path) -> bool:
    command = ["clang-tidy", "--quiet", "-p", str(build / "tidy"), str(source)]
    result = subprocess.run(command, text=True, capture_output=True)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    build = parser.parse_args().build.resolve()

    stamps = stamps_by_source(build)
    (build / "tidy").mkdir(exist_ok=True)
    commands = (build / "compile_commands.json").read_text()
    (build / "tidy" / "compile_commands.json").write_text(commands.replace(UNKNOWN_TO_CLANG, ""))
    changed = [source for source, stamp in stamps.items() if not stamp.exists()]
    failures = 0
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        verdicts = pool.map(functools.partial(passes, build), changed)
        for source, passed in zip(changed, verdicts, strict=True):
            if passed:
                stamps[source].touch()
            else:
                failures += 1
    unchanged = len(stamps) - len(changed)
    print(f"{len(changed) - failures} passed, {failures} failed, {unchanged} unchanged")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
