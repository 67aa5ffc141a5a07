"""Draws the chart from the tables of docs/benchmarks.md: python benches/bench/chart.py"""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

DOCS = Path(__file__).resolve().parents[2] / "docs"

# A series: the heading of its table, and the column of its ratios.
SERIES = {
    "CPU, in cache, against NumPy": ("One thread, against NumPy", 2),
    "CPU, 16M elements, against NumPy": ("One thread, against NumPy", 5),
    "GPU, against the faster of PyTorch and CuPy": ("2^26 elements", 4),
}


def ratios(page: str, heading: str, column: int) -> list[float]:
    """One column of the table under `heading`, without its summaries."""
    table = page.split(f"### {heading}\n\n")[1].split("\n\n")[0]
    rows = [line.strip("|").split("|") for line in table.splitlines()[2:]]
    return [float(row[column]) for row in rows if "**" not in row[0]]


def main() -> None:
    """Writes performance.svg."""
    page = (DOCS / "benchmarks.md").read_text()
    # These keep the file small, and the same from run to run.
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "ufuncs"})
    figure = Figure(figsize=(8, 4), layout="constrained")
    axes = figure.subplots()
    for label, (heading, column) in SERIES.items():
        values = sorted(ratios(page, heading, column))
        shares = [100 * rank / (len(values) - 1) for rank in range(len(values))]
        axes.plot(shares, values, label=label)
    axes.axhline(1, color="black", linewidth=0.8)
    axes.set(xlabel="Rows, from our worst to our best (%)", ylabel="Speed-up", yscale="log")
    ticks = [0.5, 1, 2, 5, 10, 20, 50]
    axes.set_yticks(ticks, [f"{tick}×" for tick in ticks])
    axes.minorticks_off()
    axes.grid(axis="y", alpha=0.3)
    axes.legend()
    figure.savefig(DOCS / "performance.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
