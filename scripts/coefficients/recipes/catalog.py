"""The special functions that the catalog defines itself. `betaln` shares Stirling's formula."""

from collections.abc import Callable, Iterator
from functools import cache, partial

import gmpy2
import mpmath as mp

from .. import F32, F64, Constant, Format, Real, fit
from ..rational import fit_rational, quotient
from ..sources import CATALOG


def constants() -> Iterator[Constant]:
    """The constants of every file in the catalog's `special`."""
    for fmt, terms in (F32, 4), (F64, 9):
        yield from digamma(fmt, terms)
    for fmt, series_terms, terms in (F32, 5, 6), (F64, 9, 15):
        yield from i1(fmt, series_terms, terms)
    for order in 0, 1:
        for fmt, series_terms, terms in (F32, 5, 4), (F64, 8, 10):
            yield from bessel(order, fmt, series_terms, terms)


def digamma(fmt: Format, terms: int) -> Iterator[Constant]:
    """How far the chord of `e^digamma` from the root departs from slope 1."""
    file, root = f"{CATALOG}/special/psi.rs", mp.findroot(mp.digamma, 1.46)
    psi = cache(lambda t: mp.digamma(1 + t))
    bend = fit_rational(
        lambda t: mp.expm1(psi(t)) / (1 + t - root) - 1,
        (0, 2**fmt.precision),
        (terms, terms + 1),
        fmt,
        weight=lambda t: (1 + t - root) / (mp.exp(psi(t)) * psi(t)),
    )
    yield Constant(file, f"ROOT_{fmt.suffix}", fmt, fmt.split(root))
    yield Constant(file, f"PI_LOW_{fmt.suffix}", fmt, fmt.split(mp.pi)[1])
    yield from quotient(file, "BEND", fmt, bend)


def i1(fmt: Format, series_terms: int, terms: int) -> Iterator[Constant]:
    """The series below 3, and the square of `e^a / i1(a)` from there to overflow."""
    file, slope = f"{CATALOG}/special/modified_bessel.rs", fmt.round(2 * mp.pi)
    ratio = cache(lambda z: mp.besseli(1, mp.sqrt(z)) / mp.sqrt(z))
    series = fit(lambda z: (ratio(z) - 0.5) / z, (0, 9), series_terms, fmt, lambda z: z / ratio(z))
    radicand = cache(lambda t: (mp.exp(t + 3) / mp.besseli(1, t + 3)) ** 2)
    excess = fit_rational(
        lambda t: radicand(t) - slope * (t + 3),
        (0, 89 if fmt == F32 else 711),
        (terms, terms),
        fmt,
        weight=lambda t: 0.5 / radicand(t),
    )
    yield Constant(file, f"EXP_8_{fmt.suffix}", fmt, fmt.split(mp.exp(8)))
    yield Constant(file, f"SERIES_{fmt.suffix}", fmt, series)
    yield from quotient(file, "EXCESS", fmt, excess)


def bessel(order: int, fmt: Format, series_terms: int, terms: int) -> Iterator[Constant]:
    """The series up to 2, and Hankel's P and Q beyond, with errors relative to the amplitude."""
    file, gain = f"{CATALOG}/special/bessel.rs", 1 / mp.sqrt(mp.pi)
    ratio = cache(lambda z: mp.besselj(order, mp.sqrt(z)) / mp.sqrt(z) ** order)
    series = fit(
        lambda z: (ratio(z) - 0.5**order) / z, (0, 4), series_terms, fmt, lambda z: z / ratio(z)
    )
    yield Constant(file, f"SERIES_{order}_{fmt.suffix}", fmt, series)

    hankel = cache(partial(_hankel, order))
    parts: dict[str, tuple[Callable[[Real], Real], Callable[[Real], Real]]] = {
        "EVEN": (lambda w: gain * hankel(w).real - fmt.round(gain), lambda _: 1 / gain),
        "ODD": (lambda w: gain * hankel(w).imag / mp.sqrt(w), lambda w: mp.sqrt(w) / gain),
    }
    for name, (target, weight) in parts.items():
        rational = fit_rational(target, (0, 256), (terms, terms), fmt, weight)
        yield from quotient(file, f"{name}_{order}", fmt, rational)


def _hankel(order: int, w: Real) -> Real:
    """`P + iQ` at `a = 32 / sqrt(w)`. MPFR's `Y` is many times quicker than mpmath's."""
    a = 32 / mp.sqrt(w)
    with gmpy2.context(precision=mp.mp.prec):
        argument = gmpy2.mpfr(str(a))
        j, y = (mp.mpf(str(kind(order, argument))) for kind in (gmpy2.jn, gmpy2.yn))
    return mp.mpc(j, y) * mp.sqrt(mp.pi * a / 2) * mp.expj((2 * order + 1) * mp.pi / 4 - a)
