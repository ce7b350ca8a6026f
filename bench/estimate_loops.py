"""Estimates the speed of the AArch64 inner loops with llvm-mca, from a cross-compiled library.

An estimate assumes that every load hits the first-level cache. It is no measurement.
"""

import argparse
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

# LLVM schedules both of the Raspberry Pi's cores as Cortex-A57, the A72's predecessor. Neoverse N1
# is the A76 for servers, and has a model of its own.
CORES = {"Cortex-A72": "cortex-a72", "Cortex-A76": "neoverse-n1"}

# The instructions that multiply and add, and how many times each does.
PRODUCTS = {r"fmla": 4, r"sdot": 16, r"sm(ull|lal)2?\s+v\d+\.8h": 8, r"smlal2?\s+v\d+\.4s": 4}

# A title, and the function.
KERNELS = [
    ("float32 product, 6 x 16", r"multiply_rows<Neon, \(Operands\)0, 6, 4>"),
    ("8-bit product, 3 x 12", r"multiply_rows<Neon, \(Operands\)3, 3, 3>"),
    ("8-bit product, 4 x 8", r"multiply_rows<Neon, \(Operands\)3, 4, 2>"),
    ("8-bit product with SDOT, 6 x 16", r"multiply_rows<NeonDot, \(Operands\)3, 6, 4>"),
    ("16-bit product, 3 x 12", r"multiply_rows<Neon, \(Operands\)1, 3, 3>"),
    ("float32 depthwise 3 x 3", r"depthwise_sliding<FloatTaps<Neon>, 3, 1>"),
    ("uint8 depthwise 3 x 3 in int16", r"depthwise_sliding<ShortTaps<Neon>, 3, 1>"),
]


def output_of(command: list[str], text: str = "") -> str:
    return subprocess.run(command, input=text, check=True, text=True, capture_output=True).stdout


def multiply_adds(loop: list[str]) -> int:
    return sum(count for line in loop for name, count in PRODUCTS.items() if re.match(name, line))


def inner_loops(function: str) -> Iterator[list[str]]:
    """The runs that end in a branch to their own start and hold no other branch backwards."""
    lines = [
        (int(address, 16), re.sub(r" *(<|//).*", "", text))
        for address, text in re.findall(r"^ *(\w+):\t(.*)$", function, re.MULTILINE)
    ]
    last_end = -1
    for end, text in lines:
        branch = re.fullmatch(r"b\.\w+\s+(\w+)", text)
        if branch and (start := int(branch[1], 16)) <= end:
            if start > last_end:
                yield [line for address, line in lines if start <= address <= end]
            last_end = end


def cycles(mca: str, core: str, loop: list[str]) -> float:
    passes = 200
    jumps = re.compile(r"^((?:b|b\.\w+|[ct]bn?z)\s.*?)\w+$")
    source = "\n".join(["top:", *(jumps.sub(r"\1top", line) for line in loop)])
    report = output_of([mca, "-mtriple=aarch64", f"-mcpu={core}", f"-iterations={passes}"], source)
    return int(re.findall(r"Total Cycles:\s+(\d+)", report)[0]) / passes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="such as build-aarch64/libtwite.a")
    parser.add_argument("--mca", default="llvm-mca-19", help="of LLVM 17 or later")
    options = parser.parse_args()
    listing = output_of(
        ["aarch64-linux-gnu-objdump", "-dC", "--no-show-raw-insn", str(options.library)]
    )
    functions = re.sub(r"twite::cpu::|\(anonymous namespace\)::", "", listing).split("\n\n")

    print(f"| Inner loop | Instructions | {' | '.join(CORES)} |\n|---|--:|--:|--:|")
    for title, name in KERNELS:
        function = next(f for f in functions if re.search(name, f.partition("\n")[0]))
        loop = max(inner_loops(function), key=lambda loop: (multiply_adds(loop), -len(loop)))
        rates = [
            "-"
            if core == "cortex-a72" and "SDOT" in title
            else f"{multiply_adds(loop) / cycles(options.mca, core, loop):.1f}"
            for core in CORES.values()
        ]
        print(f"| {title} | {len(loop)} | {' | '.join(rates)} |")


if __name__ == "__main__":
    main()
