"""The tables and polynomials of x^y."""

from collections.abc import Iterator
from itertools import pairwise

import mpmath as mp

from .. import F32, F64, Constant, Format, Real, fit
from .exponential import exp_tail

FILE = "real/power_tables.rs"


def constants() -> Iterator[Constant]:
    """Each table fills two vectors of AVX-512, but the powers of `f32` fill one of AVX2."""
    yield from logarithms(F32, intervals=32, exponent_bits=8, terms=3)
    yield from logarithms(F64, intervals=16, exponent_bits=11, terms=10)
    yield from powers(F32, steps=8, terms=3)
    yield from powers(F64, steps=16, terms=6)


def logarithms(fmt: Format, intervals: int, exponent_bits: int, terms: int) -> Iterator[Constant]:
    """The table of inverses, and the series for what they leave."""
    # A step in bits is half as wide below 1.
    below = int(0.59 * intervals) + 0.5
    offsets = (mp.mpf(edge - below) / intervals for edge in range(intervals + 1))
    edges = [1 + (offset / 2 if offset < 0 else offset) for offset in offsets]
    spans = list(pairwise(edges))
    inverses = [short_inverse(low, high) for low, high in spans]

    def parts(value: Real) -> tuple[Real, Real]:
        place = mp.ldexp(1, exponent_bits - fmt.precision)
        coarse = mp.nint(value / place) * place
        return coarse, value - coarse

    reach = max(abs(c * m - 1) for c, span in zip(inverses, spans, strict=True) for m in span)
    series = fit(curve, (-reach, reach), terms, fmt, lambda r: r**2)
    yield Constant(FILE, f"START_{fmt.suffix}", fmt, edges[0])
    yield Constant(FILE, f"LN_2_PARTS_{fmt.suffix}", fmt, parts(mp.ln2))
    yield Constant(
        FILE, f"LOGARITHMS_{fmt.suffix}", fmt, [(c, *parts(-mp.log(c))) for c in inverses]
    )
    yield Constant(FILE, f"LN_{fmt.suffix}", fmt, series)


def short_inverse(low: Real, high: Real) -> Real:
    """The c that makes `c m - 1` smallest over an interval, among those for which it is exact."""
    if low < 1 < high:
        return mp.mpf(1)

    def reach(c: Real) -> Real:
        return max(abs(c * low - 1), abs(c * high - 1))

    exact = []
    for bits in range(1, 10):
        c = mp.ldexp(mp.nint(mp.ldexp(2 / (low + high), bits)), -bits)
        # The last place of the product is that of m over 2^bits, so this much fits the precision.
        if reach(c) <= mp.ldexp(2 if low > 1 else 1, -bits):
            exact.append(c)
    return min(exact, key=reach)


def curve(r: Real) -> Real:
    """What follows the quadratic term of ln(1 + r), over r^3."""
    return (mp.log1p(r) - r + r**2 / 2) / r**3


def powers(fmt: Format, steps: int, terms: int) -> Iterator[Constant]:
    """The table of powers of two, and the series between them."""
    exact = [mp.mpf(2) ** (mp.mpf(step) / steps) for step in range(steps)]
    entries = [(power, power / fmt.round(power) - 1) for power in exact]
    # Half a step, with room for a nearest one that is slightly off.
    reach = 1.01 * mp.ln2 / (2 * steps)
    series = fit(exp_tail, (-reach, reach), terms, fmt, lambda s: s**2)
    yield Constant(FILE, f"POWERS_{fmt.suffix}", fmt, entries)
    yield Constant(FILE, f"EXP_{fmt.suffix}", fmt, series)
