"""Runs one function in one format and compares it with its reference."""

import functools
import itertools
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import gmpy2 as mp
import numpy as np

from .dtypes import COMPLEX_NAMES, F64, Format, Values, decode, encode
from .functions import Function
from .references import Number
from .regions import Sampler, special_values


@dataclass(frozen=True)
class Measurement:
    """The worst results: `error` is from the true value, `distance` from the rounded one."""

    error: float
    distance: float
    worst_input: str


def measure(function: Function, fmt: Format, count: int, evaluator: Path) -> Measurement:
    """Measures about `count` inputs, or all of them for one argument of 16 bits."""
    with np.errstate(all="ignore"):
        arguments = _inputs(function, fmt, count)
        found = _evaluate(function.name, fmt, arguments, evaluator)
        expected, excess = _references(function, fmt, arguments)
        floor, growth = function.floor(*arguments), function.growth(*arguments)
        error, distance = _compare(fmt, _parts(found), expected, excess, floor)
        error, distance = error / growth, distance / growth
    worst = distance.argmax()
    text = f"{', '.join(map(str, arguments[:, worst]))} gives {found[worst]}"
    return Measurement(float(error.max()), float(distance[worst]), text)


def _inputs(function: Function, fmt: Format, count: int) -> Values:
    """A row of values for each argument."""
    sampler = Sampler(fmt, -(-count // len(function.regions)), np.random.default_rng(0))
    samples = fmt.round(np.hstack([np.atleast_2d(region(sampler)) for region in function.regions]))
    if np.iscomplexobj(samples):
        # The tests of Annex G cover infinities and poles, where MPC is no reference.
        ordinary = np.isfinite(samples) & ~np.isin(samples, [0, 1, -1, 1j, -1j])
        return np.asarray(samples[:, ordinary.all(axis=0)])
    if len(samples) == 1 and fmt.precision < 16:
        return decode(np.arange(2**16, dtype=np.uint16).tobytes(), fmt.name)[np.newaxis]
    specials = itertools.product(special_values(fmt), repeat=len(samples))
    return np.hstack([samples, np.transpose(list(specials))])


def _evaluate(name: str, fmt: Format, arguments: Values, evaluator: Path) -> Values:
    dtype = COMPLEX_NAMES[fmt] if np.iscomplexobj(arguments) else fmt.name
    command = [str(evaluator), name, dtype]
    run = subprocess.run(
        command, input=encode(arguments, dtype), stdout=subprocess.PIPE, check=True
    )
    result_dtype, _, data = run.stdout.partition(b"\n")
    return decode(data, result_dtype.decode())


def _references(function: Function, fmt: Format, arguments: Values) -> tuple[Values, Values]:
    """The parts of each true result as doubles, and what those lack, relative to their size."""
    rows = [_to_numbers(row.tobytes(), row.dtype) for row in arguments]
    with mp.context(precision=128 if fmt == F64 else 53):
        exact = list(map(function.reference, *rows))
        if isinstance(exact[0], mp.mpc):
            parts = [part for z in exact for part in (z.real, z.imag)]
        else:
            parts = exact
        nearest = list(map(float, parts))
        expected = np.reshape(nearest, (len(exact), -1))
        if fmt != F64:
            return expected, np.zeros_like(expected)
        excess = [
            float((part - near) / max(abs(near), sys.float_info.min))
            for part, near in zip(parts, nearest, strict=True)
        ]
    return expected, np.nan_to_num(np.reshape(excess, expected.shape), posinf=0, neginf=0)


@functools.lru_cache(maxsize=16)
def _to_numbers(data: bytes, dtype: np.dtype[np.generic]) -> list[Number]:
    """Cached, because converting all 16-bit values costs more than most functions of them."""
    convert = mp.mpc if dtype.kind == "c" else mp.mpfr
    return list(map(convert, np.frombuffer(data, dtype).tolist()))


def _parts(values: Values) -> Values:
    """A row for each value, with one column if real and two if complex."""
    return values.view(np.float64).reshape(len(values), -1)


def _compare(
    fmt: Format, found: Values, expected: Values, excess: Values, floor: Values | float
) -> tuple[Values, Values]:
    """The error and the distance of each result, in ULP of its larger part."""
    rounded = fmt.round(expected)
    wrong_kind = (np.isnan(found) != np.isnan(rounded)).any(axis=1)
    # An infinity counts as one step past the largest value.
    one_infinite = np.isinf(found) != np.isinf(rounded)
    found, expected, rounded = (
        np.nan_to_num(np.clip(values, -fmt.largest, fmt.largest))
        for values in (found, expected, rounded)
    )

    def ulp(values: Values) -> Values:
        return fmt.ulp(np.maximum(abs(values).max(axis=1), floor))[:, np.newaxis]

    size = np.maximum(abs(expected), sys.float_info.min)
    error = abs((found - expected) / ulp(expected) - excess * (size / ulp(expected)))
    distance = abs(found - rounded) / np.minimum(ulp(rounded), ulp(found))
    worst_error, worst_distance = ((each + one_infinite).max(axis=1) for each in (error, distance))
    return np.where(wrong_kind, np.inf, worst_error), np.where(wrong_kind, np.inf, worst_distance)
