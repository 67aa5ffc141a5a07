"""Loops in kernels, on one thread. Ratios above 1 are in our favour."""

from collections.abc import Callable
from functools import partial
from typing import Any

import fused
import numpy as np

import ufuncs
from bench.measure import ROUNDS, Call, check, duration, heading, line, race, selection

# Long enough to hide the cost of a call, and short enough for the cache.
LEN = 32768
WIDTH, HEIGHT, LIMIT = 1024, 96, 256

wanted = selection()


def at_both_levels(calls: list[Call]) -> list[list[float]]:
    """Seconds for each call at the best instruction level, and then with AVX2."""
    best = race(calls)
    ufuncs.set_cpu_level("avx2")
    with_avx2 = race(calls)
    ufuncs.set_cpu_level("avx512")
    return [best, with_avx2]


def counted(dtype: str) -> None:
    """A step of a loop against a step of the same loop unrolled."""
    x, out = np.linspace(0.1, 0.9, LEN, dtype=dtype), np.empty(LEN, dtype)
    unrolled = partial(fused.logistic_32, x, out=out)
    expected = fused.logistic(fused.logistic_32(x), steps=1)
    loops = {
        "`0..33`": partial(fused.logistic_33, x, out=out),
        "a count from a parameter": partial(fused.logistic, x, out=out, steps=33),
    }
    for name, call in loops.items():
        if wanted(label := f"loop over {name}, {dtype}"):
            check(label, call(), expected, slack=0)
            times = at_both_levels([call, unrolled])
            ratios = [(theirs / 32) / (ours / 33) for ours, theirs in times]
            line(label, "a step of the unrolled `0..32`", duration(times[0][0]), *ratios)


def against_plain(label: str, call: Callable[[], Any], plain: Callable[[], Any]) -> None:
    """`plain` times itself, and gives its seconds and its results."""
    if wanted(label):
        runs, ours = [plain() for _ in range(ROUNDS)], call()
        check(label, ours, np.array(runs[0][1], ours.dtype))
        theirs = min(seconds for seconds, _ in runs)
        (best,), (with_avx2,) = at_both_levels([call])
        line(label, "a plain Rust loop", duration(best), theirs / best, theirs / with_avx2)


def kepler() -> None:
    """Random orbits, so that neighbours need different numbers of steps."""
    random = np.random.default_rng(0)
    mean, eccentricity = random.uniform(0, 2 * np.pi, LEN), random.uniform(0, 0.9, LEN)
    against_plain(
        "loop until Kepler's equation converges, float64",
        partial(fused.kepler, mean, eccentricity, out=np.empty(LEN)),
        partial(fused.time_plain_kepler, mean.tolist(), eccentricity.tolist()),
    )


def mandelbrot(dtype: str) -> None:
    """Rows from all over the set."""
    grid = np.meshgrid(np.linspace(-2.2, 0.8, WIDTH), np.linspace(-1.2, 1.2, HEIGHT))
    re, im = (axis.astype(dtype).ravel() for axis in grid)
    against_plain(
        f"loop until a point escapes Mandelbrot's set, {dtype}",
        partial(fused.mandelbrot, re, im, limit=LIMIT, out=np.empty(re.size, "uint32")),
        partial(getattr(fused, f"time_plain_mandelbrot_{dtype}"), re.tolist(), im.tolist(), LIMIT),
    )


def table() -> None:
    """Prints every row."""
    ufuncs.set_num_threads(1)
    heading("Loops on one thread", "Work", "Against", "Ours", "Ratio", "With AVX2")
    for rows in (counted, mandelbrot):
        for dtype in ("float32", "float64"):
            rows(dtype)
    kepler()


if __name__ == "__main__":
    table()
