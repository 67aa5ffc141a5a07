"""`ufuncs.vectorize` against Numba's on one thread, and against `ufunc!` on a GPU.

Ratios above 1 are in its favour. The words `cpu` and `gpu` choose one table.
"""

import math
from collections.abc import Callable
from functools import partial
from time import perf_counter
from typing import Any

import fused
import numpy as np

import ufuncs
from bench.measure import check, duration, heading, line, mean, race, selection
from bench.workloads import Host, sample

CPU_SIDE, GPU_SIDE = 1 << 10, 1 << 13
FLOATS = ("float32", "float64")

wanted = selection()


def polynomial(a: float, b: float) -> float:
    return 2.5 * a * b + a * a - a / (b + 1.0)


def wave_packet(x: float, t: float) -> float:
    u = x - 0.8 * t
    return math.exp(-u * u / (2.0 + t * t)) * math.cos(5.0 * u) / math.sqrt(1.0 + t * t)


def tone_curve(x: float, knee: float) -> float:
    if x <= 0.0:
        return 0.0
    if x < 0.1 * knee:
        return 4.5 * x
    if x < knee:
        return 1.1 * math.sqrt(x) - 0.1
    return 1.0 + math.log(x / knee)


def kepler(mean: float, eccentricity: float) -> float:
    anomaly = mean
    for _ in range(50):
        error = anomaly - eccentricity * math.sin(anomaly) - mean
        step = error / (1.0 - eccentricity * math.cos(anomaly))
        anomaly -= step
        if abs(step) < 1e-5:
            break
    return anomaly


def mandelbrot(re: float, im: float) -> int:
    x, y = re, im
    for step in range(200):
        if x * x + y * y > 4.0:
            return step
        x, y = x * x - y * y + re, 2.0 * x * y + im
    return 200


# The interval of each input. Those of `mandelbrot` make a picture, and the others are random.
DOMAINS: dict[Callable[..., Any], list[tuple[float, float]]] = {
    polynomial: [(0.5, 8.0), (0.5, 8.0)],
    wave_packet: [(-3.0, 3.0), (0.0, 2.0)],
    tone_curve: [(-0.3, 1.5), (0.8, 1.0)],
    kepler: [(0.0, 6.28), (0.0, 0.8)],
    mandelbrot: [(-2.2, 0.8), (-1.2, 1.2)],
}


def operands(function: Callable[..., Any], dtype: str, side: int) -> list[Host]:
    """Two square arrays."""
    domains = DOMAINS[function]
    if function is mandelbrot:
        return list(np.meshgrid(*(np.linspace(*domain, side, dtype=dtype) for domain in domains)))
    return [sample(dtype, domain, (side, side), seed) for seed, domain in enumerate(domains)]


def first_call(decorator: Any, function: Any, dtype: str, inputs: list[Host]) -> tuple[Any, float]:
    """The ufunc, and the seconds that it took to make and to call on a few elements."""
    signature = f"{'int64' if function is mandelbrot else dtype}({dtype}, {dtype})"
    start = perf_counter()
    ufunc = decorator([signature])(function)
    ufunc(*(array[0, :8] for array in inputs))
    return ufunc, perf_counter() - start


def on_cpu(side: int = CPU_SIDE) -> None:
    """Against Numba, which computes in `float64` wherever a literal takes part."""
    import numba

    ufuncs.set_num_threads(1)
    heading(
        f"One thread, {side**2:,} elements, against Numba {numba.__version__}",
        *("Function", "Ours", "Numba", "Ratio", "First call", "Numba's", "Ratio"),
    )
    # Neither library is charged for what it loads only once.
    for decorator in (ufuncs.vectorize, numba.vectorize):
        decorator(["int8(int8)"])(lambda x: x + x)
    ratios = []
    for function in DOMAINS:
        for dtype in FLOATS:
            name, inputs = f"{function.__name__} {dtype}", operands(function, dtype, side)
            ours, our_start = first_call(ufuncs.vectorize, function, dtype, inputs)
            theirs, their_start = first_call(numba.vectorize, function, dtype, inputs)
            results = [ufunc(*inputs) for ufunc in (ours, theirs)]
            if function is not mandelbrot:
                check(name, results[0], results[1], slack=1e3)
            # Rounding changes when some points near the set's edge escape.
            elif np.mean(results[0] != results[1]) > 0.01:
                raise SystemExit(f"{name}: the results disagree")
            times = race([partial(ufunc, *inputs, out=results[0]) for ufunc in (ours, theirs)])
            ratios.append((times[1] / times[0], their_start / our_start))
            starts = map(duration, (our_start, their_start))
            line(name, *map(duration, times), ratios[-1][0], *starts, ratios[-1][1])
    means = [mean(column) for column in zip(*ratios, strict=True)]
    line("**Geometric mean**", "", "", means[0], "", "", means[1])


def on_gpu(side: int = GPU_SIDE) -> None:
    """Against the same steps in `ufunc!`, which must give the same bits."""
    title = f"{ufuncs.gpu_info()['name']}, {side**2:,} elements, against `ufunc!`"
    heading(title, "Function", "`vectorize`", "`ufunc!`", "Ratio")
    for function in DOMAINS:
        for dtype in FLOATS:
            name = f"{function.__name__} {dtype}"
            pair = ufuncs.vectorize(function), getattr(fused.scalar, function.__name__)
            inputs = [ufuncs.asarray(x, device="gpu") for x in operands(function, dtype, side)]
            results = [ufunc(*inputs) for ufunc in pair]
            check(name, np.asarray(results[0][::61]), np.asarray(results[1][::61]), slack=0)
            calls = [partial(ufunc, *inputs, out=results[0]) for ufunc in pair]
            ours, theirs = race(calls, ufuncs.synchronize)
            line(name, duration(ours), duration(theirs), theirs / ours)
    if ufuncs.fallback_count() > 0:
        raise SystemExit("some calls fell back to the CPU, so these are not GPU figures")


if __name__ == "__main__":
    if wanted("cpu"):
        on_cpu()
    if wanted("gpu"):
        on_gpu()
