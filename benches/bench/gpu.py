"""An NVIDIA GPU against the faster of PyTorch and CuPy. Ratios above 1 are in our favour."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import cupy
import cupyx.scipy.special
import fused
import numpy as np
import torch

import ufuncs
from bench import workloads
from bench.measure import Call, check, duration, heading, line, race, selection
from bench.workloads import Array, Host, Row, fused_inputs, sample

SIDE = 1 << 13
TORCH_NAMES = {"power": "pow", "rint": "round"}

FUSED_HAVERSINE = """
    T across = sin((lat2 - lat1) / 2), along = sin((lon2 - lon1) / 2);
    km = T(2 * 6371.0) * asin(sqrt(across * across + cos(lat1) * cos(lat2) * along * along));
"""

MOVES: list[Callable[[Host], Array]] = [
    partial(ufuncs.asarray, device="gpu"),
    lambda array: torch.from_numpy(array).cuda(),
    cupy.asarray,
]

wanted = selection()


def wait() -> None:
    """Waits for all three libraries; the two peers share a CUDA context."""
    ufuncs.synchronize()
    torch.cuda.synchronize()


def host(array: Array) -> Host:
    """A few rows of any library's array, or all of a small one."""
    part = array[::1021] if len(array.shape) > 0 and array.shape[0] >= SIDE else array
    return np.asarray(
        part.cpu()
        if isinstance(part, torch.Tensor)
        else part.get()
        if isinstance(part, cupy.ndarray)
        else part
    )


@cache
def copy_bandwidth() -> float:
    """Bytes read and written per second by CUDA's own copy."""
    source, target = (torch.ones(SIDE**2, device="cuda") for _ in range(2))
    return float(2 * source.nbytes / race([lambda: target.copy_(source)], wait)[0])


def compare(
    name: object, runs: Sequence[tuple[Call, Array]], operands: Sequence[Array], slack: float = 64
) -> None:
    """Prints a row for our run, PyTorch's and CuPy's. `operands` are CuPy's."""
    for _, result in runs[1:]:
        check(name, host(runs[0][1]), host(result), slack)
    ours, *peers = race([call for call, _ in runs], wait)
    traffic = sum(getattr(array, "nbytes", 0) for array in (*operands, runs[-1][1]))
    line(
        name,
        *map(duration, (ours, *peers)),
        min(peers) / ours,
        f"{traffic / ours / copy_bandwidth():.0%}",
    )


def bound(function: Callable[..., Array], *operands: Array) -> tuple[Call, Array]:
    """A call that allocates its result, and that result."""
    return partial(function, *operands), function(*operands)


def functions(name: str) -> list[Callable[..., Array]]:
    """Our function of this name, PyTorch's and CuPy's."""
    in_torch = getattr(torch, TORCH_NAMES.get(name, name), None) or getattr(torch.special, name)
    if name == "isnan":
        # PyTorch's takes no `out`; this is how it is defined there.
        in_torch = lambda x, **out: torch.ne(x, x, **out)  # noqa: E731
    return [
        getattr(ufuncs, name),
        in_torch,
        getattr(cupy, name, None) or getattr(cupyx.scipy.special, name),
    ]


def elementwise() -> None:
    """Every row, at 2^26 elements."""
    for row in filter(wanted, workloads.rows()):
        operands = [row.operands(SIDE, move) for move in MOVES]
        runs = [row.bind(*pair) for pair in zip(functions(row.function), operands, strict=True)]
        compare(row, runs, operands[-1])
        del operands, runs
        torch.cuda.empty_cache()
        cupy.get_default_memory_pool().free_all_blocks()


def composites() -> None:
    """Reductions, and work that the peers do in several kernels."""
    for dtype in ("float32", "float64"):
        arrays = [move(sample(dtype, (0.5, 8.0), (SIDE, SIDE), 0)) for move in MOVES]
        for name, peers in (("add", (torch.sum, cupy.sum)), ("maximum", (torch.amax, cupy.max))):
            for axis in (None, 0, 1):
                if wanted(
                    label
                    := f"{name}.reduce {dtype}, {'all axes' if axis is None else f'axis {axis}'}"
                ):
                    reducers = (getattr(ufuncs, name).reduce, *peers)
                    runs = [
                        bound(reducer, array, (0, 1) if axis is None else axis)
                        for reducer, array in zip(reducers, arrays, strict=True)
                    ]
                    compare(label, runs, arrays[-1:], slack=4096)
    if wanted(row := Row("isclose", "float32", "fresh")):
        operands = [row.operands(SIDE, move) for move in MOVES]
        runs = [row.bind(*pair) for pair in zip(functions("isclose"), operands, strict=True)]
        compare(row, runs, operands[-1])
    for dtype in filter(lambda _: wanted("haversine"), ("float32", "float64")):
        points = [
            [move(column) for column in fused_inputs("haversine", dtype, SIDE**2)] for move in MOVES
        ]
        ours = bound(fused.haversine, *points[0])
        separate = [
            bound(workloads.haversine, xp, *columns)
            for xp, columns in zip((torch, cupy), points[1:], strict=True)
        ]
        compare(
            f"haversine {dtype}, their separate calls", [ours, *separate], points[-1], slack=1e3
        )
        kernel = cupy.ElementwiseKernel("T lat1, T lon1, T lat2, T lon2", "T km", FUSED_HAVERSINE)
        theirs = bound(kernel, *points[-1])
        check("fused haversine", host(ours[1]), host(theirs[1]), slack=1e3)
        our_time, their_time = race([ours[0], theirs[0]], wait)
        line(
            f"haversine {dtype}, `ElementwiseKernel`",
            duration(our_time),
            "",
            duration(their_time),
            their_time / our_time,
            "",
        )


def overheads() -> None:
    """Small calls and transfers."""
    if not wanted("overheads"):
        return
    heading("Overheads, against PyTorch", "Work", "Ours", "PyTorch", "Ratio")

    def report(name: str, ours: float, theirs: float) -> None:
        line(name, duration(ours), duration(theirs), theirs / ours)

    def thousand_adds(library: Any, move: Callable[[Host], Array]) -> Call:
        a, b, out = (move(np.ones(8, "float32")) for _ in range(3))
        return lambda: [library.add(a, b, out=out) for _ in range(1000)]

    ours, theirs = (
        seconds / 1000
        for seconds in race([thousand_adds(ufuncs, MOVES[0]), thousand_adds(torch, MOVES[1])], wait)
    )
    report(
        "Small call from Rust, pipelined",
        min(fused.time_small_calls(True, 10_000) for _ in range(5)),
        theirs,
    )
    report("Small call from Python, pipelined", ours, theirs)
    array = sample("float32", (0.5, 8.0), (SIDE, SIDE), 0)
    report("Upload of 256 MiB", *race([partial(move, array) for move in MOVES[:2]], wait))
    our_copy, their_copy = (move(array) for move in MOVES[:2])
    check("transfers", np.asarray(our_copy), array, slack=0)
    report("Download of 256 MiB", *race([partial(np.asarray, our_copy), their_copy.cpu], wait))


def main() -> None:
    """Prints every table."""
    print(
        f"{torch.cuda.get_device_name()}; PyTorch {torch.__version__}, CuPy {cupy.__version__};",
        f"copy bandwidth {copy_bandwidth() / 1e12:.2f} TB/s",
    )
    heading("2^26 elements", "Work", "Ours", "PyTorch", "CuPy", "Ratio", "Share of copy bandwidth")
    for table in (elementwise, composites, overheads):
        table()
    if ufuncs.fallback_count() > 0:
        raise SystemExit("some calls fell back to the CPU, so these are not GPU figures")


if __name__ == "__main__":
    main()
