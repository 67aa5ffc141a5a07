"""Core dimensions and reductions, on the CPU or on NVIDIA. Ratios above 1 are in our favour."""

import argparse
import math
from collections.abc import Callable
from functools import partial
from typing import Any

import fused
import numpy as np
import scipy.special

import ufuncs
from bench.measure import check, duration, extra_memory, heading, line, race
from bench.workloads import Host, sample

Wanted = Callable[[str], bool]

AXES = (None, 0, 1)
DTYPES = ("float32", "float64")
# Each with its target on the CPU.
PEERS: dict[str, tuple[Callable[..., Any], int]] = {
    "argmin": (np.argmin, 1),
    "var": (np.var, 3),
    "logsumexp": (scipy.special.logsumexp, 5),
}
QUATERNION = (0.5, 0.1, 0.7, 0.5)
IN_CACHE = 96**2


def matrix(dtype: str, side: int) -> Host:
    """The operand of every reduction."""
    return sample(dtype, (0.5, 8.0), (side, side), 0)


def cores_on_cpu(wanted: Wanted, side: int) -> None:
    """Against the same arithmetic in a `for` loop, built as Cargo's release profile builds it."""
    heading("Cores on one thread, against a plain loop", "Work", "Ours", "Plain", "Ratio")
    for name, timer in (("rotate", fused.time_rotate), ("grey", fused.time_grey)):
        for length in (IN_CACHE, side**2) if wanted(name) else ():
            ours, plain = timer(length)
            line(f"{name}, {length:,} elements", duration(ours), duration(plain), plain / ours)


def reductions_on_cpu(wanted: Wanted, side: int) -> None:
    """Along each axis of a square."""
    title = f"Reductions of {side} × {side} on one thread, against NumPy and SciPy"
    heading(title, "Work", "Target", "All axes", "Axis 0", "Axis 1")
    for name, (peer, target) in PEERS.items():
        for dtype in DTYPES:
            if not wanted(label := f"{name} {dtype}"):
                continue
            array, ratios = matrix(dtype, side), []
            for axis in AXES:
                calls = [partial(one, array, axis=axis) for one in (getattr(ufuncs, name), peer)]
                # The peers' own float32 sums drift along axis 0.
                check(label, calls[0](), calls[1](), slack=4096)
                ours, theirs = race(calls)
                ratios.append(theirs / ours)
            line(label, target, *ratios)


def numpy_monte_carlo(paths: int, dtype: Any) -> float:
    """What `fused.monte_carlo` computes, with NumPy's generator."""
    shocks = np.random.default_rng(1).standard_normal(paths, dtype)
    return float(np.maximum(100 * np.exp(0.03 + 0.2 * shocks) - 100, 0).mean())


def monte_carlo(wanted: Wanted, side: int) -> None:
    """An option's price as one reduction over an `Arange`."""
    paths = side**2
    columns = ("Ours", "NumPy", "Ratio", "Our memory", "NumPy's")
    heading(f"Monte Carlo, {paths:,} paths on one thread", "Work", *columns)
    for dtype in DTYPES:
        if not wanted(label := f"monte_carlo {dtype}"):
            continue
        calls = [partial(one, paths, dtype) for one in (fused.monte_carlo, numpy_monte_carlo)]
        # Black and Scholes give the mean, and a payoff's standard deviation is under 16.
        if any(abs(call() - 10.45058 * math.exp(0.05)) > 5 * 16 / side for call in calls):
            raise SystemExit(f"{label}: a price is wrong")
        ours, theirs = race(calls)
        line(label, duration(ours), duration(theirs), theirs / ours, *map(extra_memory, calls))


def on_gpu(wanted: Wanted, side: int) -> None:
    """Cores against CUDA's own copy, and reductions against PyTorch."""
    import torch

    def wait() -> None:
        ufuncs.synchronize()
        torch.cuda.synchronize()

    upload = partial(ufuncs.asarray, device="gpu")
    source, target = (torch.ones(side**2, device="cuda") for _ in range(2))
    bandwidth = 2 * source.nbytes / race([partial(target.copy_, source)], wait)[0]
    print(f"{torch.cuda.get_device_name()}; copy bandwidth {bandwidth / 1e12:.2f} TB/s")

    heading(f"Cores, {side**2:,} elements", "Work", "Ours", "Share of copy bandwidth")
    kernels = [
        ("rotate", partial(fused.rotate, q=QUATERNION), "float32", 3),
        ("grey", fused.grey, "uint8", 4),
    ]
    for name, kernel, dtype, core in kernels:
        if wanted(name):
            host = sample(dtype, (0.5, 8.0), (side**2, core), 0)
            out = kernel(array := upload(host))
            check(name, np.asarray(out[::1021]), kernel(host[::1021]), slack=0)
            (ours,) = race([partial(kernel, array, out=out)], wait)
            line(name, duration(ours), f"{(array.nbytes + out.nbytes) / ours / bandwidth:.0%}")

    peers: dict[str, Callable[[Any, Any], Any]] = {
        "argmin": torch.argmin,
        "var": lambda x, axis: torch.var(x, axis, correction=0),
        "logsumexp": lambda x, axis: torch.logsumexp(x, (0, 1) if axis is None else axis),
    }
    heading(f"Reductions of {side} × {side}", "Work", "Ours", "PyTorch", "Ratio")
    for dtype in DTYPES:
        array, tensor = upload(matrix(dtype, side)), torch.from_numpy(matrix(dtype, side)).cuda()
        for name, peer in peers.items():
            for axis in AXES:
                where = "all axes" if axis is None else f"axis {axis}"
                if wanted(label := f"{name} {dtype}, {where}"):
                    calls = [
                        partial(getattr(ufuncs, name), array, axis),
                        partial(peer, tensor, axis),
                    ]
                    check(label, np.asarray(calls[0]()), calls[1]().cpu().numpy(), slack=4096)
                    ours, theirs = race(calls, wait)
                    line(label, duration(ours), duration(theirs), theirs / ours)
    if ufuncs.fallback_count() > 0:
        raise SystemExit("some calls fell back to the CPU, so these are not GPU figures")


def main() -> None:
    """Prints the tables for one device."""
    parser = argparse.ArgumentParser(prog="benches/run reductions")
    parser.add_argument("words", nargs="*", help="cpu or gpu, then words of the rows to run")
    parser.add_argument("--side", type=int, help="the side of the square arrays")
    options = parser.parse_intermixed_args()
    words = [word for word in options.words if word not in ("cpu", "gpu")]

    def wanted(name: str) -> bool:
        return not words or any(word in name for word in words)

    if "gpu" in options.words:
        return on_gpu(wanted, options.side or 8192)
    ufuncs.set_num_threads(1)
    for table in (cores_on_cpu, reductions_on_cpu, monte_carlo):
        table(wanted, options.side or 4000)


if __name__ == "__main__":
    main()
