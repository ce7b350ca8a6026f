#!/usr/bin/env python3
"""Turn the JSON files of two races into the table and the chart of docs/performance.md."""

import argparse
import json
import statistics
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import matplotlib.pyplot as plt

PEERS = {"litert": "LiteRT", "openvino": "OpenVINO"}


@dataclass(frozen=True)
class Timing:
    """One model in one race."""

    kind: str
    milliseconds: dict[str, float]

    def lead_over(self, peer: str) -> float | None:
        """The peer's time divided by ours, if the peer ran the model."""
        theirs = self.milliseconds.get(peer)
        return theirs and theirs / self.milliseconds["ours"]


Race = dict[str, Timing]


def read_race(path: Path) -> Race:
    models = json.loads(path.read_text())["models"]
    return {name: Timing(row["class"], row["figures"]["ms"]) for name, row in models.items()}


def leads(timings: Iterable[Timing], peer: str) -> list[float]:
    return [lead for timing in timings if (lead := timing.lead_over(peer))]


def table_row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def model_cells(timing: Timing) -> list[str]:
    ratios = (timing.lead_over(peer) for peer in PEERS)
    return [f"{timing.milliseconds['ours']:.3g}", *(f"{r:.2f}x" if r else "-" for r in ratios)]


def mean_cells(race: Race, kinds: set[str]) -> list[str]:
    timings = [timing for timing in race.values() if timing.kind in kinds]
    return ["", *(f"**{statistics.geometric_mean(leads(timings, p)):.2f}x**" for p in PEERS)]


def table(races: list[Race]) -> str:
    titles = [t for n in ("1 thread", "2 threads") for t in (f"{n}, ms", *PEERS.values())]
    rows = [["Model", *titles], ["---", *["---:"] * len(titles)]]
    for name in races[0]:
        rows.append([name, *(cell for race in races for cell in model_cells(race[name]))])
    groups = {"float": {"float"}, "quantized": {"quantized"}, "all": {"float", "quantized"}}
    for title, kinds in groups.items():
        means = (cell for race in races for cell in mean_cells(race, kinds))
        rows.append([f"**Geometric mean, {title}**", *means])
    return "\n".join(map(table_row, rows))


def draw_chart(race: Race, path: Path) -> None:
    names = sorted(race, key=lambda name: race[name].lead_over("litert") or 0)
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "twite"})
    figure, axes = plt.subplots(figsize=(8, 7), layout="constrained")
    for (peer, title), marker in zip(PEERS.items(), "oD", strict=True):
        ratios = [race[name].lead_over(peer) or float("nan") for name in names]
        axes.plot(ratios, names, marker, label=title)
    axes.axvline(1, color="black", linewidth=1)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.set_xlabel("The peer's time divided by twite's, on one thread")
    axes.grid(alpha=0.3)
    axes.legend(loc="upper right")
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("races", nargs=2, type=Path, help="the races on one and on two threads")
    parser.add_argument("--chart", type=Path, required=True, help="the picture to write")
    arguments = parser.parse_args()
    races = [read_race(path) for path in arguments.races]
    print(table(races))
    draw_chart(races[0], arguments.chart)


if __name__ == "__main__":
    main()
