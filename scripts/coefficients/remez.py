"""Minimax polynomials with floating-point coefficients."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby

import mpmath

from .formats import Format, Real

SAMPLES_PER_TERM = 24
MAX_EXCHANGES = 40


@dataclass(frozen=True)
class Polynomial:
    """Rounded coefficients, constant term first, and their largest weighted error."""

    coefficients: list[float]
    error: float


def fit(
    target: Callable[[Real], Real],
    interval: tuple[Real, Real],
    terms: int,
    fmt: Format,
    weight: Callable[[Real], Real] | None = None,
) -> Polynomial:
    """Minimises the largest `|weight(x) * (p(x) - target(x))|`; by default, the relative error.

    Neither the ends nor the middle of the interval are sampled, so `target` may be 0/0 there.
    """
    points = chebyshev_points(interval, SAMPLES_PER_TERM * (terms + 1))
    values = [target(x) for x in points]
    weights = [abs(weight(x) if weight else 1 / y) for x, y in zip(points, values, strict=True)]
    rows = [[w * x**k for k in range(terms)] for x, w in zip(points, weights, strict=True)]
    goals = [w * y for w, y in zip(weights, values, strict=True)]

    coefficients = _round_in_turn(_exchange(rows, goals), rows, fmt)
    error = max(map(abs, _residuals(coefficients, rows, goals)))
    return Polynomial(coefficients, float(error))


def fit_odd(function: Callable[[Real], Real], limit: Real, terms: int, fmt: Format) -> Polynomial:
    """Minimises the relative error of `function(x) = x + x^3 p(x^2)` for `|x| <= limit`."""

    def ratio(z: Real) -> Real:
        return function(mpmath.sqrt(z)) / mpmath.sqrt(z)

    return fit(lambda z: (ratio(z) - 1) / z, (0, limit**2), terms, fmt, lambda z: z / ratio(z))


def chebyshev_points(interval: tuple[Real, Real], count: int) -> list[Real]:
    """Ascending points that crowd towards the ends, as the peaks of a good fit's error do."""
    low, high = map(mpmath.mpf, interval)
    cosines = (mpmath.cospi(mpmath.mpf(2 * i + 1) / (2 * count)) for i in range(count))
    return [(low + high - (high - low) * cosine) / 2 for cosine in cosines]


def _residuals(
    coefficients: Sequence[Real], rows: list[list[Real]], goals: list[Real]
) -> list[Real]:
    return [mpmath.fdot(row, coefficients) - goal for row, goal in zip(rows, goals, strict=True)]


def _exchange(rows: list[list[Real]], goals: list[Real]) -> list[Real]:
    """Remez's algorithm on the sample points."""
    size = len(rows[0]) + 1
    # Slightly off centre: a symmetric start is singular for an even or odd target.
    reference = [i * SAMPLES_PER_TERM + SAMPLES_PER_TERM // 3 for i in range(size)]
    for _ in range(MAX_EXCHANGES):
        system = [[*rows[point], (-1) ** i] for i, point in enumerate(reference)]
        *coefficients, level = mpmath.lu_solve(system, [goals[point] for point in reference])
        residuals = _residuals(coefficients, rows, goals)
        if max(map(abs, residuals)) <= 1.001 * abs(level):
            return list(coefficients)
        reference = _alternating_peaks(residuals, size)
    raise ArithmeticError("the Remez exchange did not converge; is the target smooth?")


def _alternating_peaks(residuals: list[Real], count: int) -> list[int]:
    """The indices of `count` large residuals of alternating sign, the largest among them."""

    def height(index: int) -> Real:
        return abs(residuals[index])

    def peaks_among(indices: Sequence[int]) -> list[int]:
        return [max(run, key=height) for _, run in groupby(indices, lambda i: residuals[i] > 0)]

    peaks = peaks_among(range(len(residuals)))
    while len(peaks) > count:
        # Dropping an inner peak merges its neighbours, which removes two.
        droppable = peaks if len(peaks) > count + 1 else [peaks[0], peaks[-1]]
        peaks.remove(min(droppable, key=height))
        peaks = peaks_among(peaks)
    return peaks


def _round_in_turn(exact: list[Real], rows: list[list[Real]], fmt: Format) -> list[float]:
    """Rounds each coefficient, letting the later ones absorb the change by least squares."""
    columns = list(zip(*rows, strict=True))
    gram = mpmath.matrix([[mpmath.fdot(a, b) for a in columns] for b in columns])
    values = list(exact)
    for k in range(len(values) - 1):
        lost = values[k] - fmt.round(values[k])
        shares = mpmath.lu_solve(gram[k + 1 :, k + 1 :], gram[k + 1 :, k])
        for later, share in enumerate(shares, k + 1):
            values[later] += lost * share
    return [fmt.round(value) for value in values]
