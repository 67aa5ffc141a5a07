"""Whole formulas through `ufuncs.fuse`, against compilers. Ratios above 1 are in our favour."""

import argparse
import os
import tempfile
from dataclasses import dataclass, field
from time import perf_counter

import numpy as np

import ufuncs
from bench.formula_rows import DOMAINS
from bench.formula_worker import Failure, Worker
from bench.measure import duration, heading, line, mean, race
from bench.workloads import Host

OURS = "Ours"
# The faster of the rivals counts, and the first one's first call. The others are only reported.
RIVALS = {"cpu": ["jax.jit"], "gpu": ["torch.compile", "jax.jit"]}
OTHERS = {"cpu": ["NumPy", "numexpr", "Numba"], "gpu": []}
SIDES = {"cpu": 2048, "gpu": 8192}
TURNS = {"cpu": 3, "gpu": 1}

# The time after which no row starts, so that a run on a GPU ends within five minutes.
RUN_SECONDS = {"cpu": float("inf"), "gpu": 255.0}
TOLERANCES = {"float32": 1e-3, "float64": 1e-9}


@dataclass
class Measured:
    """One row, by library."""

    first: dict[str, float] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)

    def cells(self, times: dict[str, float], names: list[str]) -> list[str]:
        """Each library's time, or why there is none."""
        return [self.problems.get(n) or (duration(times[n]) if n in times else "") for n in names]

    def ratio(self, times: dict[str, float], rivals: list[str]) -> float | None:
        """The best time of those `rivals` that gave the same results, over ours."""
        valid = {name: time for name, time in times.items() if name not in self.problems}
        theirs = [valid[name] for name in rivals if name in valid]
        return min(theirs) / valid[OURS] if theirs and OURS in valid else None


def agree(ours: list[Host], theirs: list[Host], tolerance: float) -> bool:
    """Whether the samples of each result are close, on the scale of a typical element."""
    return all(
        a.shape == b.shape and np.allclose(a, b, tolerance, tolerance * np.median(abs(b)))
        for a, b in zip(ours, theirs, strict=True)
    )


def measure(workers: list[Worker], row: str, dtype: str, side: int) -> Measured:
    """Runs one row in one library at a time."""
    measured, samples = Measured(), {}
    for turn in range(1 + TURNS[workers[0].device]):
        for worker in workers:
            name = worker.name
            try:
                if turn == 0 and (answer := worker.ask("first_call", row, dtype, side)):
                    measured.first[name], samples[name] = answer
                elif name in samples and name not in measured.problems:
                    seconds = worker.ask("time")
                    measured.seconds[name] = min(seconds, measured.seconds.get(name, seconds))
            except Failure as failure:
                measured.problems[name] = str(failure)
    for name, sample in samples.items():
        if OURS in samples and not agree(samples[OURS], sample, TOLERANCES[dtype]):
            measured.problems[name] = "disagrees"
    return measured


def summary(columns: int, ratios: list[list[float | None]]) -> None:
    """The last rows of a table whose last columns are `ratios`."""
    known = [[ratio for ratio in column if ratio is not None] for column in ratios]
    line("**Geometric mean**", *[""] * columns, *map(mean, known))
    line("**Lowest**", *[""] * columns, *(min(column, default="") for column in known))


def large(workers: list[Worker], rows: list[tuple[str, str]], side: int) -> bool:
    """Prints the table of times, and returns whether every row has a valid ratio."""
    start, names = perf_counter(), [worker.name for worker in workers]
    rivals = RIVALS[workers[0].device]
    for worker in workers:
        print(
            f"{worker.name}: {worker.version if worker.is_ready() else 'unavailable'}", flush=True
        )
    firsts = [OURS, rivals[0]]
    titles = [*names, *(f"First call, {name}" for name in firsts)]
    heading(f"{side} x {side}", "Formula", *titles, "Ratio", "Ratio of first calls")
    ratios: list[list[float | None]] = [[], []]
    is_valid = True
    for row, dtype in rows:
        one = Measured(problems={OURS: "not run"})
        if perf_counter() - start < RUN_SECONDS[workers[0].device]:
            one = measure(workers, row, dtype, side)
        ratios[0].append(one.ratio(one.seconds, rivals))
        ratios[1].append(one.ratio(one.first, rivals[:1]))
        cells = [*one.cells(one.seconds, names), *one.cells(one.first, firsts)]
        line(f"{row} {dtype}", *cells, *(column[-1] or "" for column in ratios))
        is_valid &= ratios[0][-1] is not None
    summary(len(titles), ratios)
    return is_valid


def small() -> None:
    """A cached call of ten steps on 8 elements."""

    def ten_steps(a: Host, b: Host, c: Host, scale: float) -> Host:
        result: Host = np.sqrt(scale * a * b + c * c - a / (b + 1) + a) * b
        return result

    heading("Ten steps on 8 elements", "Call", "Ours", "NumPy", "Ratio")
    fused, a, b, c = ufuncs.fuse(ten_steps), *np.linspace(1, 2, 24).reshape(3, 8)
    for name, number in (("cached", lambda: 2.5), ("with a new number", perf_counter)):
        calls = [lambda f=f, number=number: f(a, b, c, number()) for f in (fused, ten_steps)]
        ours, theirs = race(calls)
        line(name, duration(ours), duration(theirs), theirs / ours)


def main() -> None:
    """Prints the tables for one device."""
    parser = argparse.ArgumentParser(prog="benches/run formulas")
    parser.add_argument("words", nargs="*", help="cpu or gpu, then words of the rows to run")
    parser.add_argument("--side", type=int, help="the side of the square arrays")
    options = parser.parse_intermixed_args()
    device = "gpu" if "gpu" in options.words else "cpu"
    words = [word for word in options.words if word not in SIDES]

    def wanted(name: str) -> bool:
        return not words or any(word in name for word in words)

    if wanted("small") and device == "cpu":
        small()
    rows = [(row, dtype) for dtype in TOLERANCES for row in DOMAINS if wanted(f"{row} {dtype}")]
    if not rows:
        return
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
        # A first call must find nothing compiled on disk, and JAX must leave memory for the others.
        os.environ.update(TORCHINDUCTOR_CACHE_DIR=cache, TRITON_CACHE_DIR=cache)
        os.environ.update({"__GL_SHADER_DISK_CACHE": "0", "XLA_PYTHON_CLIENT_PREALLOCATE": "false"})
        workers = [Worker(name, device) for name in (OURS, *RIVALS[device], *OTHERS[device])]
        try:
            is_valid = large(workers, rows, options.side or SIDES[device])
        finally:
            for worker in workers:
                worker.stop()
    if not is_valid:
        raise SystemExit("some rows have no ratio, so the means leave them out")


if __name__ == "__main__":
    main()
