"""The libraries that run the formulas. Each is imported only in a process of its own."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from bench.formula_rows import formulas
from bench.workloads import Array, Host

Function = Callable[..., Any]


@dataclass
class Library:
    """How one library runs a formula."""

    version: str
    rows: dict[str, Function]
    compile: Callable[[Function], Function] = lambda function: function
    move: Callable[[Host], Array] = np.asarray
    fetch: Callable[[Array], Host] = np.asarray
    # Waits for a result, and so for all before it.
    wait: Callable[[Any], object] = lambda _: None


def load_ufuncs(device: str) -> Library:
    """`ufuncs.fuse`."""
    import scipy.special

    import ufuncs

    def wait(_: object) -> None:
        ufuncs.synchronize()
        if ufuncs.fallback_count() > 0:
            raise RuntimeError("a call fell back to the CPU")

    where = ufuncs.gpu_info()["name"] if device == "gpu" else f"{ufuncs.num_threads()} threads"
    rows, move = formulas(np, scipy.special.erf), partial(ufuncs.asarray, device=device)
    return Library(f"{ufuncs.__version__} on {where}", rows, ufuncs.fuse, move, wait=wait)


def load_jax(device: str) -> Library:
    """`jax.jit`."""
    import jax
    import jax.scipy.special

    if device == "cpu":
        jax.config.update("jax_platforms", "cpu")
    jax.config.update("jax_enable_x64", True)
    move = partial(jax.device_put, device=jax.devices(device)[0])
    rows = formulas(jax.numpy, jax.scipy.special.erf)
    return Library(jax.__version__, rows, jax.jit, move, wait=jax.block_until_ready)


def load_torch(_: str) -> Library:
    """`torch.compile`."""
    import torch

    return Library(
        torch.__version__,
        formulas(torch, torch.erf),
        partial(torch.compile, dynamic=False, fullgraph=True),
        lambda array: torch.from_numpy(array).cuda(),
        lambda tensor: np.asarray(tensor.cpu()),
        lambda _: torch.cuda.synchronize(),
    )


def load_numpy(_: str) -> Library:
    """Separate calls."""
    import scipy.special

    return Library(np.__version__, formulas(np, scipy.special.erf))


def load_numba(_: str) -> Library:
    """Parallel array expressions, and loops for rows. Its float literals are `float64`."""
    import numba

    def softmax(x: Host) -> Host:
        result = np.empty_like(x)
        for i in numba.prange(len(x)):
            peak, total = x[i].max(), 0.0
            for j in range(x.shape[1]):
                result[i, j] = math.exp(x[i, j] - peak)
                total += result[i, j]
            for j in range(x.shape[1]):
                result[i, j] /= total
        return result

    def pairwise(x: Host, y: Host) -> Host:
        result = np.empty_like(x)
        for i in numba.prange(len(x)):
            total = 0.0
            for other in y:
                total += math.exp(-0.5 * (x[i] - other) ** 2)
            result[i] = total
        return result

    rows = formulas(np, numba.vectorize(lambda x: math.erf(x)))
    rows |= {"softmax": softmax, "pairwise": pairwise}
    return Library(numba.__version__, rows, numba.njit(parallel=True))


def load_numexpr(_: str) -> Library:
    """It has no `erf`, and its own reductions use one thread, so NumPy does those."""
    import numexpr

    def run(text: str, *arrays: Host) -> Any:
        return numexpr.evaluate(text, dict(zip("abcde", arrays, strict=False)))

    def adam(weight: Host, gradient: Host, m: Host, v: Host) -> tuple[Host, Host, Host]:
        m, v = run("0.9 * a + 0.1 * b", m, gradient), run("0.999 * a + 0.001 * b * b", v, gradient)
        text = "a - 0.001 * (b / (1 - 0.9**10)) / (sqrt(c / (1 - 0.999**10)) + 1e-8)"
        return run(text, weight, m, v), m, v

    def stencil(u: Host) -> Any:
        views = u[1:-1, 1:-1], u[:-2, 1:-1], u[2:, 1:-1], u[1:-1, :-2], u[1:-1, 2:]
        return run("a + 0.2 * (b + c + d + e - 4 * a)", *views)

    def softmax(x: Host) -> Any:
        e = run("exp(a - b)", x, x.max(-1, keepdims=True))
        return run("a / b", e, e.sum(-1, keepdims=True))

    sines = "sin((c - a) / 2) ** 2 + cos(a) * cos(c) * sin((d - b) / 2) ** 2"
    rows: dict[str, Function] = {
        "arithmetic": partial(run, "2.5 * a * b + c * c - a / (b + 1)"),
        "gelu": partial(run, "0.5 * a * (1 + tanh(0.7978845608028654 * (a + 0.044715 * a**3)))"),
        "adam": adam,
        "stencil": stencil,
        "chi_squared": lambda *arrays: run("((a - b) / c) ** 2", *arrays).sum(),
        "softmax": softmax,
        "pairwise": lambda x, y: run("exp(-0.5 * (a - b) ** 2)", x[:, None], y).sum(1),
        "haversine": partial(run, f"2 * 6371.0 * arcsin(sqrt({sines}))"),
    }
    return Library(numexpr.__version__, rows)


LOADERS: dict[str, Callable[[str], Library]] = {
    "Ours": load_ufuncs,
    "jax.jit": load_jax,
    "torch.compile": load_torch,
    "NumPy": load_numpy,
    "numexpr": load_numexpr,
    "Numba": load_numba,
}
