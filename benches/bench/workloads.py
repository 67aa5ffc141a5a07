"""What is measured, in terms that NumPy, ufuncs, CuPy and PyTorch all understand."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = Any
Host = NDArray[Any]

LAYOUTS = ("scalar", "row", "column", "step 2", "transposed", "mixed dtypes", "in place", "fresh")

# The interval from which a function's inputs are drawn, where (0.5, 8) does not suit.
DOMAINS = {"arcsin": (-1.0, 1.0), "tanh": (-4.0, 4.0), "erf": (-3.0, 3.0), "haversine": (-1.0, 1.0)}

UNARY = "sqrt exp log sin tan arcsin tanh arcsinh rint isnan erf gammaln absolute".split()
FLOAT_FUNCTIONS = (
    "add multiply divide maximum less remainder power copysign arctan2 hypot logical_and "
    "sqrt exp log sin tan arcsin tanh arcsinh rint isnan erf gammaln"
).split()
OTHER_ROWS = {
    "uint8": ["add", "maximum"],
    "int32": ["add", "floor_divide", "bitwise_and"],
    "int64": ["multiply", "less"],
    "float16": ["add", "exp"],
    "complex64": ["multiply", "absolute"],
    "complex128": ["multiply", "divide", "exp"],
}


@dataclass(frozen=True)
class Row:
    """One call of one function of the catalog."""

    function: str
    dtype: str
    layout: str = "contiguous"

    def __str__(self) -> str:
        layout = "" if self.layout == "contiguous" else f", {self.layout}"
        return f"{self.function} {self.dtype}{layout}"

    def operands(self, side: int, move: Callable[[Host], Array]) -> list[Array]:
        """The inputs of a result with `side` rows and columns; `move` puts one on a device."""

        def draw(
            seed: int, shape: tuple[int, ...] = (side, side), dtype: str = self.dtype
        ) -> Array:
            return move(sample(dtype, DOMAINS.get(self.function, (0.5, 8.0)), shape, seed))

        builders: dict[str, Callable[[int], Array]] = {
            "scalar": lambda _: 1.5,
            "row": lambda seed: draw(seed, (side,)),
            "column": lambda seed: draw(seed, (side, 1)),
            "step 2": lambda seed: draw(seed, (side, 2 * side))[:, ::2],
            "transposed": lambda seed: draw(seed).T,
            "mixed dtypes": lambda seed: draw(seed, dtype="int16"),
        }
        last = builders.get(self.layout, draw)
        return [last(0)] if self.function in UNARY else [draw(0), last(1)]

    def bind(
        self, function: Callable[..., Array], operands: list[Array]
    ) -> tuple[Callable[[], Array], Array]:
        """The call to time, and a result that repeating the call leaves correct."""
        result = function(*operands)
        if self.layout == "fresh":
            return lambda: function(*operands), result
        if self.layout == "in place":
            target = function(*operands)
            return lambda: function(target, operands[1], out=target), result
        if len(operands) == 1:
            (only,) = operands
            return lambda: function(only, out=result), result
        first, second = operands
        return lambda: function(first, second, out=result), result


def rows() -> list[Row]:
    """Every family in both float types, other dtypes, and every layout."""
    floats = ("float32", "float64")
    return [
        *(Row(function, dtype) for dtype in floats for function in FLOAT_FUNCTIONS),
        *(Row(function, dtype) for dtype, names in OTHER_ROWS.items() for function in names),
        *(Row("add", dtype, layout) for dtype in floats for layout in LAYOUTS),
        Row("exp", "float32", "step 2"),
    ]


@lru_cache(maxsize=8)
def sample(dtype: str, domain: tuple[float, float], shape: tuple[int, ...], seed: int) -> Host:
    """Random values. A prime number of them is repeated, since drawing is slower than most rows."""
    random = np.random.default_rng(seed)
    values: Host = random.uniform(*domain, 1_000_003)
    if np.dtype(dtype).kind in "iu":
        values = 1 + 12 * values
    elif np.dtype(dtype).kind == "c":
        values = values + 1j * values[::-1]
    return np.resize(values.astype(dtype), shape)


def fused_inputs(name: str, dtype: str, count: int) -> list[Host]:
    """The four inputs of `haversine` or `black_scholes`."""
    options = [(80.0, 120.0), (80.0, 120.0), (0.25, 2.0), (0.1, 0.5)]
    domains = [DOMAINS[name]] * 4 if name == "haversine" else options
    return [sample(dtype, domain, (count,), seed) for seed, domain in enumerate(domains)]


def haversine(xp: Any, lat1: Array, lon1: Array, lat2: Array, lon2: Array) -> Array:
    """Haversine as separate calls of the library `xp`."""
    along = xp.cos(lat1) * xp.cos(lat2) * xp.sin((lon2 - lon1) / 2) ** 2
    return 2 * 6371.0 * xp.arcsin(xp.sqrt(xp.sin((lat2 - lat1) / 2) ** 2 + along))


def black_scholes(
    ndtr: Callable[[Array], Array], spot: Array, strike: Array, years: Array, volatility: Array
) -> Array:
    """Black-Scholes as separate calls of NumPy and SciPy."""
    spread = volatility * np.sqrt(years)
    d1 = (np.log(spot / strike) + 0.05 * years) / spread + spread / 2
    return spot * ndtr(d1) - strike * np.exp(-0.05 * years) * ndtr(d1 - spread)
