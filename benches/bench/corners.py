"""Everyday calls besides plain maps: counting, sparse masks, scans, short axes and rare paths.

Usage: benches/run corners [gpu] [WORD...]. Ratios above 1 are in our favour.
"""

import importlib
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

import ufuncs
from bench.measure import Call, check, duration, heading, line, mean, race, selection
from bench.workloads import Array, Host, sample

CPU_LEN, GPU_SIDE, BINS = 2_000_000, 1 << 13, 256

# A row's name, and its work as a function of the library.
Work = tuple[str, Callable[[Any], Array]]

on_gpu = "gpu" in sys.argv
sys.argv = [word for word in sys.argv if word != "gpu"]
wanted = selection()


def at(xp: Any, indices: Host, values: Host) -> Host:
    """`add.at` into a new array."""
    totals = np.zeros(BINS, values.dtype)
    xp.add.at(totals, indices, values)
    return totals


def cpu_rows(dtype: str) -> Iterator[Work]:
    """The rows of one float dtype."""

    def draw(low: float, high: float, kind: str = dtype) -> Host:
        return sample(kind, (low, high), (CPU_LEN,), 0)

    x, out, tiny = draw(0, 1), np.zeros(CPU_LEN, dtype), float(np.finfo(dtype).tiny)
    labels, same = (x * (BINS - 1)).astype(np.int64), np.zeros(CPU_LEN, np.int64)
    queries, knots = np.sort(x), np.linspace(0, 1, 1000)
    uneven, starts, mask = knots**2, np.arange(0, CPU_LEN, 100), x < 0.001
    whole = labels.astype(f"int{8 * x.itemsize}") * 6
    subnormal, large, angles = draw(0, tiny), draw(800, 900), draw(1e6, 2e6)
    sparse = np.where(x < 0.1, 0, x)
    yield "histogram, equal bins", lambda xp: xp.histogram(x, BINS, (0, 1))[0]
    yield "histogram, uneven bins", lambda xp: xp.histogram(x, uneven)[0]
    yield "bincount", lambda xp: xp.bincount(labels)
    yield "bincount with weights", lambda xp: xp.bincount(labels, x)
    yield "add.at", lambda xp: at(xp, labels, x)
    yield "add.at on equal indices", lambda xp: at(xp, same, x)
    for name, table in (("even", knots), ("uneven", uneven)):
        for order, keys in (("sorted", queries), ("random", x)):
            yield (
                f"interp, {name} knots, {order} queries",
                partial(lambda keys, table, xp: xp.interp(keys, xp=table, fp=knots), keys, table),
            )
    yield "sin under a 0.1% mask", lambda xp: xp.sin(x, out=out, where=mask).copy()
    yield "add.reduceat, segments of 100", lambda xp: xp.add.reduceat(x, starts)
    yield "subtract.reduce", lambda xp: xp.subtract.reduce(x)
    yield "gcd.reduce of integers that wide", lambda xp: xp.gcd.reduce(whole)
    yield "maximum.reduce", lambda xp: xp.maximum.reduce(x)
    yield "maximum.reduce along rows", lambda xp: xp.maximum.reduce(x.reshape(-1, 2000), 1)
    yield "add.accumulate", lambda xp: xp.add.accumulate(x.reshape(-1, 2000), 1)
    yield "log of subnormals", lambda xp: xp.log(subnormal)
    yield "exp that overflows", lambda xp: xp.exp(large)
    yield "power with a tenth of zeros", lambda xp: xp.power(sparse, 1.5)
    yield "tan near 1e6", lambda xp: xp.tan(angles)


def cpu() -> None:
    """One thread, against NumPy."""
    ufuncs.set_num_threads(1)
    np.seterr(all="ignore")
    heading("2M elements on one thread, against NumPy", "Work", "Ours", "NumPy", "Ratio")
    ratios = []
    for dtype in ("float32", "float64"):
        for name, work in cpu_rows(dtype):
            if wanted(label := f"{name}, {dtype}"):
                calls = [partial(work, xp) for xp in (ufuncs, np)]
                found, expected = (np.nan_to_num(call()) for call in calls)
                check(label, found, expected, slack=1e4)
                ours, theirs = race(calls)
                ratios.append(theirs / ours)
                line(label, duration(ours), duration(theirs), ratios[-1])
    line("**Geometric mean**", "", "", mean(ratios))


def gpu_rows(dtype: str, torch: Any, cupy: Any) -> Iterator[tuple[str, list[Call]]]:
    """Our call, PyTorch's and CuPy's, for the rows of one float dtype."""

    def copies(array: Host) -> tuple[Array, Array, Array]:
        on_torch = torch.from_numpy(array).cuda()
        return ufuncs.asarray(array, device="gpu"), on_torch, cupy.asarray(array)

    def each(functions: list[Callable[..., Array]], *operands: Any) -> list[Call]:
        rows = zip(functions, *operands, strict=True)
        return [partial(row[0], *row[1:]) for row in rows]

    host = sample(dtype, (0.0, 1.0), (GPU_SIDE**2,), 0)
    x, labels = copies(host), copies((host * (BINS - 1)).astype(np.int64))
    yield (
        "histogram",
        [
            lambda: ufuncs.histogram(x[0], BINS, (0, 1))[0],
            lambda: torch.histc(x[1], BINS, 0, 1),
            lambda: cupy.histogram(x[2], BINS, (0, 1))[0],
        ],
    )
    counts = [xp.bincount for xp in (ufuncs, torch, cupy)]
    yield "bincount", each(counts, labels)
    yield "bincount with weights", each(counts, labels, x)
    sums, scans = [ufuncs.add.reduce, torch.sum, cupy.sum], [ufuncs.add.accumulate, torch.cumsum]
    for width in (3, 10, 17, 100, 130):
        rows = [array[: len(array) // width * width].reshape(-1, width) for array in x]
        yield f"sums of rows of {width}", each(sums, rows, [1] * 3)
    yield "running sum", each([*scans, cupy.cumsum], x, [0] * 3)
    rows = [array.reshape(GPU_SIDE, GPU_SIDE) for array in x]
    yield "running sums along rows", each([*scans, cupy.cumsum], rows, [1] * 3)

    small = copies(host[:1000])
    waits = (ufuncs.synchronize, torch.cuda.synchronize, cupy.cuda.runtime.deviceSynchronize)

    def add_and_wait(xp: Any, array: Array, wait: Call) -> Array:
        result = xp.add(array, array)
        wait()
        return result

    yield "a small call and its wait", each([add_and_wait] * 3, (ufuncs, torch, cupy), small, waits)
    yield "a small sum read back", each([lambda f, a: np.float64(float(f(a)))] * 3, sums, small)


def gpu() -> None:
    """An NVIDIA GPU, against the faster of PyTorch and CuPy."""
    torch, cupy, shared = map(importlib.import_module, ("torch", "cupy", "bench.gpu"))
    heading("2^26 elements", "Work", "Ours", "PyTorch", "CuPy", "Ratio")
    for dtype in ("float32", "float64"):
        for name, calls in gpu_rows(dtype, torch, cupy):
            if wanted(label := f"{name}, {dtype}"):
                found, _, expected = (shared.host(call()) for call in calls)
                check(label, found, expected.astype(found.dtype), slack=1e4)
                ours, *peers = race(calls, shared.wait)
                line(label, *map(duration, (ours, *peers)), min(peers) / ours)
    if ufuncs.fallback_count() > 0:
        raise SystemExit("some calls fell back to the CPU, so these are not GPU figures")


if __name__ == "__main__":
    (gpu if on_gpu else cpu)()
