"""Near-minimax rational functions with floating-point coefficients."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from operator import mul

import mpmath

from .formats import Format, Real
from .remez import Polynomial, chebyshev_points
from .sources import Constant

SAMPLES_PER_TERM = 8
# The first passes only settle the denominator; the others also level the error.
SETTLING_PASSES = 3
LEVELLING_PASSES = 5


@dataclass(frozen=True)
class Rational:
    """Rounded coefficients, constant terms first, and their largest weighted error."""

    numerator: list[float]
    denominator: list[float]
    error: float


def fit_rational(
    target: Callable[[Real], Real],
    interval: tuple[Real, Real],
    terms: tuple[int, int],
    fmt: Format,
    weight: Callable[[Real], Real],
) -> Rational:
    """Makes the largest `|weight(x) * (p(x) / q(x) - target(x))|` nearly least, with `q(0) = 1`.

    Each pass solves `p - target * q = 0` by least squares, divided by the last pass's `q`
    (Sanathanan and Koerner) and stressing the points where that pass did worst (Lawson). Unlike
    Remez's algorithm, this needs no good start. Samples are spread over `ln(1 + x)`, so the
    interval may be very long; it must lie above -1, and its ends are not sampled.
    """
    upper, lower = terms
    logarithms = (mpmath.log1p(interval[0]), mpmath.log1p(interval[1]))
    points = [*map(mpmath.expm1, chebyshev_points(logarithms, SAMPLES_PER_TERM * sum(terms)))]
    samples = [([x**k for k in range(max(terms))], target(x), weight(x)) for x in points]

    def denominators(unknowns: list[Real]) -> list[Real]:
        return [mpmath.fdot([1, *unknowns[upper:]], powers) for powers, _, _ in samples]

    def errors(unknowns: list[Real]) -> list[Real]:
        return [
            abs(w * (mpmath.fdot(unknowns[:upper], powers) / q - y))
            for (powers, y, w), q in zip(samples, denominators(unknowns), strict=True)
        ]

    divisors = [(1 + x) ** (lower - 1) for x in points]
    stresses = [mpmath.mpf(1)] * len(points)
    for done in range(SETTLING_PASSES + LEVELLING_PASSES):
        rows, goals = [], []
        for (powers, y, w), q, stress in zip(samples, divisors, stresses, strict=True):
            scale = w * stress / q
            goals.append(scale * y)
            rows.append([scale * power for power in powers[:upper]])
            rows[-1] += [-scale * y * power for power in powers[1:lower]]
        unknowns = _least_squares(rows, goals, settle=lambda exact: exact)
        divisors = denominators(unknowns)
        if done >= SETTLING_PASSES - 1:
            changes = map(mpmath.sqrt, errors(unknowns))
            stresses = [old * change for old, change in zip(stresses, changes, strict=True)]
    rounded = _least_squares(rows, goals, settle=fmt.round)

    if min(denominators(rounded)) <= 0:
        raise ArithmeticError("the fit has a pole in its interval; try other degrees")
    return Rational(rounded[:upper], [1.0, *rounded[upper:]], float(max(errors(rounded))))


def quotient(file: str, name: str, fmt: Format, rational: Rational) -> Iterator[Constant]:
    """The numerator, which reports the quotient's error, and the denominator."""
    numerator = Polynomial(rational.numerator, rational.error)
    yield Constant(file, f"{name}_P_{fmt.suffix}", fmt, numerator)
    yield Constant(file, f"{name}_Q_{fmt.suffix}", fmt, rational.denominator)


def _least_squares(
    rows: list[list[Real]], goals: list[Real], settle: Callable[[Real], Real]
) -> list[Real]:
    """Finds the unknowns in turn; each makes up for what `settle` did to those before it."""
    # The normal equations' many products are much quicker in fixed point.
    columns = [goals, *zip(*rows, strict=True)]
    units = [mpmath.ldexp(max(map(abs, column)), -mpmath.mp.prec) for column in columns]
    fixed = [[int(x / unit) for x in xs] for xs, unit in zip(columns, units, strict=True)]
    gram = [[sum(map(mul, a, b)) for b in fixed[: i + 1]] for i, a in enumerate(fixed)]

    # Eliminating from the end leaves each equation with only its own and earlier unknowns.
    for k in reversed(range(1, len(gram))):
        for i in range(1, k):
            for j in range(i + 1):
                gram[i][j] -= gram[k][i] * gram[k][j] // gram[k][k]

    unknowns: list[Real] = []
    for (right, *earlier, pivot), unit in zip(gram[1:], units[1:], strict=True):
        known = mpmath.fdot(earlier, map(mul, unknowns, units[1:]))
        unknowns.append(settle((right * units[0] - known) / (pivot * unit)))
    return unknowns
