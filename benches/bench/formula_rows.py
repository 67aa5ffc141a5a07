"""The formulas that are measured, in terms that NumPy, JAX and PyTorch all understand."""

from collections.abc import Callable
from typing import Any

import numpy as np

from bench.workloads import Array, Host

Domain = tuple[float, float]

# The interval that each argument is drawn from.
DOMAINS: dict[str, list[Domain]] = {
    "arithmetic": [(0.5, 8.0)] * 3,
    "gelu": [(-4.0, 4.0)],
    "adam": [(-1.0, 1.0), (-1.0, 1.0), (-1.0, 1.0), (0.1, 1.0)],
    "stencil": [(0.5, 8.0)],
    "chi_squared": [(0.5, 8.0)] * 3,
    "softmax": [(-4.0, 4.0)],
    "pairwise": [(-4.0, 4.0)] * 2,
    "haversine": [(-1.0, 1.0)] * 4,
    "black_scholes": [(80.0, 120.0), (80.0, 120.0), (0.25, 2.0), (0.1, 0.5)],
}


def formulas(xp: Any, erf: Callable[[Array], Array]) -> dict[str, Callable[..., Any]]:
    """Each row as a function of the arrays of the library `xp`."""

    def arithmetic(a: Array, b: Array, c: Array) -> Array:
        return 2.5 * a * b + c * c - a / (b + 1)

    def gelu(x: Array) -> Array:
        return 0.5 * x * (1 + xp.tanh(0.7978845608028654 * (x + 0.044715 * x * x * x)))

    def adam(weight: Array, gradient: Array, m: Array, v: Array) -> tuple[Array, Array, Array]:
        new_m = 0.9 * m + 0.1 * gradient
        new_v = 0.999 * v + 0.001 * gradient * gradient
        step = 0.001 * (new_m / (1 - 0.9**10)) / (xp.sqrt(new_v / (1 - 0.999**10)) + 1e-8)
        return weight - step, new_m, new_v

    def stencil(u: Array) -> Array:
        around = u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]
        return u[1:-1, 1:-1] + 0.2 * (around - 4 * u[1:-1, 1:-1])

    def chi_squared(observed: Array, model: Array, sigma: Array) -> Array:
        return (((observed - model) / sigma) ** 2).sum()

    def softmax(x: Array) -> Array:
        e = xp.exp(x - xp.amax(x, -1)[:, None])
        return e / e.sum(-1)[:, None]

    def pairwise(x: Array, y: Array) -> Array:
        return xp.exp(-0.5 * (x[:, None] - y[None, :]) ** 2).sum(1)

    def haversine(lat1: Array, lon1: Array, lat2: Array, lon2: Array) -> Array:
        along = xp.cos(lat1) * xp.cos(lat2) * xp.sin((lon2 - lon1) / 2) ** 2
        return 2 * 6371.0 * xp.arcsin(xp.sqrt(xp.sin((lat2 - lat1) / 2) ** 2 + along))

    def black_scholes(spot: Array, strike: Array, years: Array, volatility: Array) -> Array:
        spread = volatility * xp.sqrt(years)
        d1 = (xp.log(spot / strike) + 0.05 * years) / spread + spread / 2
        n1 = 0.5 + 0.5 * erf(d1 * 0.7071067811865476)
        n2 = 0.5 + 0.5 * erf((d1 - spread) * 0.7071067811865476)
        return spot * n1 - strike * xp.exp(-0.05 * years) * n2

    rows = arithmetic, gelu, adam, stencil, chi_squared, softmax, pairwise, haversine, black_scholes
    return {row.__name__: row for row in rows}


def arguments(row: str, dtype: str, side: int, move: Callable[[Host], Array]) -> list[Array]:
    """Square arrays, or for `pairwise` the vectors that span one. Each library gets the same."""
    random = np.random.default_rng(0)

    def draw(low: float, high: float) -> Array:
        if row == "pairwise":
            return move(random.uniform(low, high, side).astype(dtype))
        # A column plus a row is made on the device, far sooner than a whole array is uploaded.
        column, line = random.uniform(low / 2, high / 2, (2, side)).astype(dtype)
        return move(column.reshape(side, 1)) + move(line)

    return [draw(*domain) for domain in DOMAINS[row]]
