"""Timing, agreement and tables."""

import argparse
import re
import statistics
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

Call = Callable[[], object]

BATCH_SECONDS = 0.004
# Long enough to hide the start of a batch and the wait for its end.
DEVICE_BATCH_SECONDS = 0.04
ROUNDS = 5
DEVICE_ROUNDS = 3


def race(calls: Sequence[Call], wait: Call | None = None) -> list[float]:
    """Seconds per call, the best of several batches. Rivals take turns, to share the noise."""
    finish, length = (wait, DEVICE_BATCH_SECONDS) if wait else (lambda: None, BATCH_SECONDS)

    def batch(call: Call, repeats: int) -> float:
        finish()
        start = perf_counter()
        for _ in range(repeats):
            call()
        finish()
        return (perf_counter() - start) / repeats

    def calls_in(seconds: float, call: Call, trial: int) -> int:
        return max(1, round(seconds / batch(call, trial)))

    repeats = [calls_in(length, call, calls_in(length / 4, call, 1)) for call in calls]
    rounds = DEVICE_ROUNDS if wait else ROUNDS
    times = [[batch(*entry) for entry in zip(calls, repeats, strict=True)] for _ in range(rounds)]
    return [min(column) for column in zip(*times, strict=True)]


def extra_memory(call: Call) -> str:
    """How far a call raises the resident set, on Linux."""

    def peak() -> int:
        return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])

    if not Path("/proc/self/clear_refs").exists():
        return ""
    Path("/proc/self/clear_refs").write_text("5")
    before = peak()
    call()
    return f"{peak() - before} KiB"


def check(name: object, ours: Any, theirs: Any, slack: float = 64) -> None:
    """Stops unless two host arrays agree, floats within `slack` epsilons of a typical value."""
    if np.shape(ours) != np.shape(theirs) or ours.dtype != theirs.dtype:
        raise SystemExit(f"{name}: the results differ in shape or dtype")
    # A prime step visits every column, and keeps the check quicker than the timing.
    step = 101 if ours.size > 1 << 20 else 1
    ours, theirs = np.ravel(ours)[::step], np.ravel(theirs)[::step]
    tolerance = slack * float(np.finfo(ours.dtype).eps) if ours.dtype.kind in "fc" else 0
    ours, theirs = ours.astype(complex), theirs.astype(complex)
    if not np.allclose(ours, theirs, rtol=tolerance, atol=tolerance * np.median(abs(theirs))):
        raise SystemExit(f"{name}: the results disagree")


def selection() -> Callable[[object], bool]:
    """Reads the command line, and gives a test for whether a row was asked for."""
    parser = argparse.ArgumentParser()
    parser.add_argument("words", nargs="*", help="run only rows whose name has one of these")
    words: list[str] = parser.parse_args().words
    return lambda name: not words or any(word in str(name) for word in words)


def heading(title: str, *columns: str) -> None:
    """Starts a Markdown table."""
    print(f"\n### {title}\n")
    line(*columns)
    print("|---" + "|--:" * (len(columns) - 1) + "|")


def line(*cells: object) -> None:
    """Prints a table's row; a float is a ratio."""
    texts = (f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(texts), "|", flush=True)


def duration(seconds: float) -> str:
    """A time with three significant digits."""
    scale, unit = next(
        (scale, unit)
        for scale, unit in ((1e3, "ms"), (1e6, "µs"), (1e9, "ns"))
        if seconds * scale >= 1 or unit == "ns"
    )
    value = seconds * scale
    return f"{value:.{max(0, 3 - len(str(int(value))))}f} {unit}"


def mean(ratios: Iterable[float]) -> float:
    """The geometric mean, or NaN if there is nothing."""
    return statistics.geometric_mean(list(ratios) or [float("nan")])
