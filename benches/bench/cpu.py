"""The CPU against NumPy, SciPy, numexpr, Numba and ndarray. Ratios above 1 are in our favour."""

import math
import multiprocessing
import os
import statistics
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import fused
import numba
import numexpr
import numpy as np
import scipy.special

import ufuncs
from bench import loops, workloads
from bench.measure import Call, check, duration, extra_memory, heading, line, mean, race, selection
from bench.workloads import Row, fused_inputs, sample

# The sides of square operands: 9,216 and 16 million elements.
IN_CACHE, LARGE = 96, 4000

HAVERSINE = (
    "2 * 6371.0 * arcsin(sqrt(sin((c - a) / 2) ** 2 + cos(a) * cos(c) * sin((d - b) / 2) ** 2))"
)

wanted = selection()


def in_cache_with_avx2(rows: list[Row]) -> list[float]:
    """The ratios, in a process whose NumPy has been limited to AVX2."""
    ufuncs.set_cpu_level("avx2")
    ufuncs.set_num_threads(1)
    return [theirs / ours for ours, theirs in (timed(row, IN_CACHE) for row in rows)]


def elementwise() -> None:
    """Every row on one thread."""
    heading("One thread, against NumPy", "Work", "In cache", "Ratio", "With AVX2", "16M", "Ratio")
    rows = [row for row in workloads.rows() if wanted(row)]
    targets = import_module("numpy._core._multiarray_umath").__cpu_dispatch__
    wide = " ".join(name for name in targets if "AVX512" in name or name == "X86_V4")
    # NumPy reads this when it is imported.
    os.environ["NPY_DISABLE_CPU_FEATURES"] = wide
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        with_avx2 = pool.apply(in_cache_with_avx2, [rows])
    ratios = []
    for row, narrow in zip(rows, with_avx2, strict=True):
        (small, numpy_small), (large, numpy_large) = (
            timed(row, side) for side in (IN_CACHE, LARGE)
        )
        ratios.append((numpy_small / small, narrow, numpy_large / large))
        line(row, duration(small), *ratios[-1][:2], duration(large), ratios[-1][2])
    if ratios:
        for name, summary in (("Geometric mean", mean), ("Median", statistics.median)):
            first, second, third = (summary(column) for column in zip(*ratios, strict=True))
            line(f"**{name}**", "", first, second, "", third)


def timed(row: Row, side: int) -> list[float]:
    """Our time and the peer's."""
    operands = row.operands(side, lambda array: array)
    peer = getattr(np, row.function, None) or getattr(scipy.special, row.function)
    ours, our_result = row.bind(getattr(ufuncs, row.function), operands)
    theirs, their_result = row.bind(peer, operands)
    check(row, our_result, their_result)
    return race([ours, theirs])


def scalar_haversine(lat1: float, lon1: float, lat2: float, lon2: float) -> float:
    """Numba's kernel."""
    along = math.cos(lat1) * math.cos(lat2) * math.sin((lon2 - lon1) / 2) ** 2
    return 2 * 6371.0 * math.asin(math.sqrt(math.sin((lat2 - lat1) / 2) ** 2 + along))


def scalar_black_scholes(spot: float, strike: float, years: float, volatility: float) -> float:
    """Numba's kernel."""
    spread = volatility * math.sqrt(years)
    d1 = (math.log(spot / strike) + 0.05 * years) / spread + spread / 2
    discounted = strike * math.exp(-0.05 * years)
    return (spot * math.erfc(-d1 * 0.5**0.5) - discounted * math.erfc((spread - d1) * 0.5**0.5)) / 2


def one_kernel() -> None:
    """Fused kernels against separate calls and against other ways to fuse."""
    heading("One kernel, float64", "Work", "Ours", "NumPy", "Numba", "numexpr", "`ndarray::Zip`")
    kernels: dict[str, tuple[Callable[..., Any], Callable[..., float]]] = {
        "haversine": (partial(workloads.haversine, np), scalar_haversine),
        "black_scholes": (
            partial(workloads.black_scholes, scipy.special.ndtr),
            scalar_black_scholes,
        ),
    }
    for name, (separate, scalar) in kernels.items():
        if not wanted(name):
            continue
        compiled = numba.vectorize(["f8(f8, f8, f8, f8)"], target="parallel")(scalar)
        for side, threads in ((IN_CACHE, 1), (LARGE, 1), (LARGE, 2)):
            for library in (ufuncs, numba, numexpr):
                library.set_num_threads(threads)
            inputs, out = fused_inputs(name, "float64", side**2), np.empty(side**2)
            calls = [
                partial(kernel, *inputs, out=out) for kernel in (getattr(fused, name), compiled)
            ]
            calls.insert(1, partial(separate, *inputs))
            if name == "haversine":
                calls.append(
                    partial(
                        numexpr.evaluate, HAVERSINE, dict(zip("abcd", inputs, strict=True)), out=out
                    )
                )
            expected = calls[0]().copy()
            for call in calls[1:]:
                check(name, expected, call(), slack=1e4)
            ours, *peers = race(calls)
            if name == "haversine" and side == IN_CACHE:
                runs = [
                    fused.time_zip_haversine([column.tolist() for column in inputs])
                    for _ in range(9)
                ]
                check(name, expected, np.array(runs[0][1]), slack=1e4)
                peers.append(min(seconds for seconds, _ in runs))
            cells = [peer / ours for peer in peers] + [""] * (4 - len(peers))
            size = "16M" if side == LARGE else "in cache"
            line(f"{name}, {size}, {threads} thread{'s' * (threads > 1)}", duration(ours), *cells)
    ufuncs.set_num_threads(1)


def two_threads() -> None:
    """Two of our threads against one, across the size at which the second starts."""
    powers = range(10, 25, 2)
    heading("Two threads against one, float64", "Elements", *(f"2^{power}" for power in powers))

    def seconds_on(threads: int, call: Call) -> float:
        ufuncs.set_num_threads(threads)
        return race([call])[0]

    for name in ("add", "sin", "power", "haversine"):
        if wanted(f"threads {name}"):
            function, ratios = getattr(ufuncs, name, None) or getattr(fused, name), []
            for power in powers:
                inputs = fused_inputs(
                    "haversine" if name == "haversine" else "black_scholes", "float64", 2**power
                )
                call = partial(function, *inputs[-function.nin :], out=np.empty(2**power))
                ratios.append(seconds_on(1, call) / seconds_on(2, call))
            line(name, *ratios)
    ufuncs.set_num_threads(1)


def reductions() -> None:
    """Sum and max along each axis."""
    shapes = {"in cache": (IN_CACHE, IN_CACHE), "16M": (LARGE, LARGE), "4M × 4": (LARGE**2 // 4, 4)}
    axes = (None, 0, 1)
    heading("Reductions on one thread, against NumPy", "Work", "All axes", "Axis 0", "Axis 1")
    for name in ("add", "maximum"):
        for dtype in ("float32", "float64"):
            for size, shape in shapes.items():
                if not wanted(label := f"{name}.reduce {dtype}, {size}"):
                    continue
                array, ratios = sample(dtype, (0.5, 8.0), shape, 0), []
                for axis in axes:
                    calls = [partial(getattr(xp, name).reduce, array, axis) for xp in (ufuncs, np)]
                    # NumPy's own float32 sums drift along axis 0.
                    check(label, calls[0](), calls[1](dtype="float64").astype(dtype), slack=4096)
                    ours, theirs = race(calls)
                    ratios.append(theirs / ours)
                line(label, *ratios)


def overheads() -> None:
    """The time of a small call, and the memory of a large one."""
    if not wanted("overheads"):
        return
    heading("Overheads", "Work", "Ours", "NumPy", "Ratio")
    a, b, out = (np.ones(8, "float32") for _ in range(3))
    our_add, their_add = ufuncs.add, np.add
    ours, theirs = race([lambda: our_add(a, b, out=out), lambda: their_add(a, b, out=out)])
    native = min(fused.time_small_calls(False, 100_000) for _ in range(7))
    for language, seconds in (("Rust", native), ("Python", ours)):
        line(
            f"8-element add from {language}", duration(seconds), duration(theirs), theirs / seconds
        )
    if Path("/proc/self/clear_refs").exists():
        first, second = Row("add", "float64", "mixed dtypes").operands(LARGE, lambda array: array)
        operands, result = (
            (first[:, ::2], second.T[:, ::2]),
            np.ones((LARGE, LARGE // 2), "float32"),
        )
        peaks = (extra_memory(partial(add, *operands, out=result)) for add in (our_add, their_add))
        line("Peak memory beyond the operands, mixed dtypes and strides", *peaks, "")


def main() -> None:
    """Prints every table."""
    versions = (f"{peer.__name__} {peer.__version__}" for peer in (np, scipy, numba, numexpr))
    print(f"Level {ufuncs.set_cpu_level('avx512')};", ", ".join(versions))
    ufuncs.set_num_threads(1)
    for table in (elementwise, one_kernel, loops.table, two_threads, reductions, overheads):
        table()


if __name__ == "__main__":
    main()
