"""Writes what the installed NumPy and SciPy return for every loop, for the conformance tests.

    python -m scripts.numpy_cases cases.json
    UFUNC_NUMPY_CASES=$PWD/cases.json cargo test -p ufunc-tests --test conformance generated

Exact functions must match bit for bit, on special and arbitrary values. The others are compared
on everyday values only; their accuracy has tests of its own, against better references.
"""

import itertools
import json
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import scipy.special
from numpy.typing import NDArray

from .result_types import CODES, elementwise_ufuncs, loops

Column = NDArray[Any]

ROWS = 500
# Our bound and NumPy's own error, together.
INEXACT_ULPS = 8
INEXACT = re.compile(
    r"(arc)?(sin|cos|tan)h?|arctan2|exp.*|log(2|10|1p|addexp2?)?|.*power|cbrt|hypot|deg.*|rad.*"
)
INEXACT_IF_COMPLEX = re.compile(r"absolute|angle|divide|multiply|reciprocal|sign|sqrt|square")
SPECIAL = re.compile(r"erf(c|cx|inv|cinv)?|ndtri?|gamma(ln)?|expit|i0")

random = np.random.default_rng(1)


def special_values(dtype: np.dtype[Any]) -> Column:
    """Limits, zeros, ties and non-finite values."""
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        small = np.array([0, 1, 2, 3, 7, 15, 25, limits.bits - 1, limits.bits], dtype)
        return np.concatenate([small, -small, np.array([limits.min, limits.max], dtype)])
    info = np.finfo(dtype)
    sizes = [0, 1, 2.5, np.inf, np.nan]
    if dtype.kind == "f":
        sizes += [0.1, 0.5, 1.5, 3, 7, info.smallest_subnormal, info.tiny, 1 / info.eps, info.max]
    parts = np.array([sign * size for size in sizes for sign in (1, -1)], info.dtype)
    if dtype.kind == "f":
        return parts
    return np.array([complex(re, im) for re in parts for im in parts], dtype)


def arbitrary_values(dtype: np.dtype[Any]) -> Column:
    """Random bit patterns, then values of everyday size."""
    if dtype.kind == "b":
        return random.random(2 * ROWS) < 0.5
    patterns = np.frombuffer(random.bytes(ROWS * dtype.itemsize), dtype)
    everyday = random.normal(0, 30, (ROWS, 2)) @ [1, 1j]
    everyday = everyday if dtype.kind == "c" else everyday.real
    # Multiplying by 1 quiets signalling NaNs, which the C library's fmax does not ignore.
    quiet = patterns * 1 if dtype.kind == "f" else patterns
    return np.concatenate([quiet, everyday.astype(dtype)])


def hard_inputs(codes: str) -> list[Column]:
    """Combinations of special values, then arbitrary ones."""
    dtypes = [np.dtype(code) for code in codes]
    grids = np.meshgrid(*(special_values(dtype) for dtype in dtypes))
    chosen = random.permutation(grids[0].size)[: 4 * ROWS]
    return [
        np.concatenate([grid.ravel()[chosen], arbitrary_values(dtype)])
        for grid, dtype in zip(grids, dtypes, strict=True)
    ]


def everyday_inputs(codes: str) -> list[Column]:
    """Values away from where the inexact functions cancel."""
    sizes = random.uniform(0.3, 0.8, (len(codes), ROWS, 2)) @ [1, 1j]
    sizes[0, ::2] += 2
    return [
        (row if code in "FD" else row.real).astype(code)
        for row, code in zip(sizes, codes, strict=True)
    ]


def is_comparable(name: str, inputs: list[Column], result: Column) -> Column:
    """The rows outside the differences that docs/numpy.md lists."""
    first, last = inputs[0], inputs[-1]
    if name in ("signbit", "copysign"):
        # A repr drops the sign of NaN.
        return np.asarray(~np.isnan(last))
    if name == "clip" and first.dtype.kind == "c":
        return np.asarray(~np.isnan(inputs).any(axis=0) & (result.real != 0) & (result.imag != 0))
    if name in ("maximum", "minimum", "fmax", "fmin", "clip") and first.dtype.kind in "fc":
        keep: Column = (result.real != 0) & ((result.imag != 0) | (first.dtype.kind == "f"))
        return keep
    if name == "nextafter" and first.dtype == np.float16:
        return np.asarray(first != last)
    if name == "reciprocal" and first.dtype.kind in "iu":
        return np.asarray(first != 0)
    if name == "round":
        return np.asarray(np.isfinite(result) & (np.abs(first.astype(complex)) < 1e4))
    return np.ones(len(first), bool)


def case(name: str, function: Callable[..., Any], codes: str, **params: float) -> dict[str, Any]:
    """One loop's inputs and results."""
    inexact = [INEXACT, SPECIAL] + ([INEXACT_IF_COMPLEX] if codes[0] in "FD" else [])
    is_inexact = set(codes) <= set("efdFD") and any(names.fullmatch(name) for names in inexact)
    inputs = everyday_inputs(codes) if is_inexact else hard_inputs(codes)
    if name == "power" and not is_inexact:
        inputs[1] = np.maximum(inputs[1], ~inputs[1] if codes[1].islower() else 0)
    results = function(*inputs, **params)
    outputs = list(results) if isinstance(results, tuple) else [results]
    keep = is_comparable(name, inputs, outputs[0])

    def described(columns: list[Column]) -> list[dict[str, Any]]:
        return [{"dtype": c.dtype.name, "values": [*map(repr, c[keep].tolist())]} for c in columns]

    return {
        "ufunc": name,
        "params": params,
        "ulps": INEXACT_ULPS if is_inexact else 0,
        "inputs": described(inputs),
        "expected": described(outputs),
    }


def cases() -> Iterator[dict[str, Any]]:
    """Every loop of NumPy's ufuncs, then the functions that are ufuncs only here."""
    for ufunc in elementwise_ufuncs():
        for loop in loops(ufunc):
            yield case(ufunc.__name__, ufunc, loop[: ufunc.nin])
    for name, code in itertools.product(filter(SPECIAL.fullmatch, dir(scipy.special)), "fd"):
        yield case(name, getattr(scipy.special, name), code)
    for code in CODES:
        yield from (case(f.__name__, f, code) for f in (np.real, np.imag, np.nan_to_num, np.round))
        yield case("nan_to_num", np.nan_to_num, code, nan=1.5, posinf=2, neginf=-3)
        yield case("angle", np.angle, code)
        yield case("clip", np.clip, code * 3)
        yield case("where", np.where, "?" + code * 2)
        # NumPy rounds each step of these to float16.
        if code not in "?e":
            yield from (case("round", np.round, code, decimals=n) for n in (-2, -1, 1, 3))
            yield case("isclose", np.isclose, code * 2)
            yield case("isclose", np.isclose, code * 2, rtol=0.3, atol=0.7, equal_nan=True)


def main() -> None:
    """Writes the cases to the file that the command line names."""
    with np.errstate(all="ignore"):
        Path(sys.argv[1]).write_text(json.dumps(list(cases())))


if __name__ == "__main__":
    main()
