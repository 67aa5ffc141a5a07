"""The `f32` logarithm and exponential from tables."""

from collections.abc import Iterator
from itertools import pairwise

import mpmath as mp

from .. import F32, Constant, Real, fit
from .exponential import exp_tail

FILE = "real/tabled.rs"

# These fill two vectors of AVX-512, and one of AVX2.
INTERVALS, STEPS = 32, 8

# How many of the intervals lie below 1, so that they start near the root of 1/2.
BELOW_ONE = 18.5


def constants() -> Iterator[Constant]:
    """Each polynomial is weighted by its share of the final result."""
    yield from logarithms()
    yield from powers()


def logarithms() -> Iterator[Constant]:
    """The table of inverses, and the series for what they leave."""
    offsets = (mp.mpf(edge - BELOW_ONE) / INTERVALS for edge in range(INTERVALS + 1))
    # A step in bits is half as wide below 1.
    edges = [1 + (offset / 2 if offset < 0 else offset) for offset in offsets]
    inverses = {span: short_inverse(*span) for span in pairwise(edges)}
    reach = max(abs(c * m - 1) for span, c in inverses.items() for m in span)
    yield Constant(FILE, "START", F32, edges[0])
    yield Constant(FILE, "LN_2_PARTS", F32, parts(mp.ln2))
    yield Constant(FILE, "LOGARITHMS", F32, [(c, *parts(-mp.log(c))) for c in inverses.values()])
    yield Constant(FILE, "LN_SERIES", F32, fit(curve, (-reach, reach), 3, F32, lambda r: r**2))


def parts(value: Real) -> tuple[Real, Real]:
    """A multiple of 2^-16, which stays exact when any exponent multiplies it, and the rest."""
    coarse = mp.ldexp(mp.nint(mp.ldexp(value, 16)), -16)
    return coarse, value - coarse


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


def powers() -> Iterator[Constant]:
    """The table of powers of two, and the series between them."""
    exact = [mp.mpf(2) ** (mp.mpf(step) / STEPS) for step in range(STEPS)]
    # Half a step, with room for a nearest one that is slightly off.
    reach = 1.01 * mp.ln2 / (2 * STEPS)
    yield Constant(FILE, "POWERS", F32, [(power, power / F32.round(power) - 1) for power in exact])
    yield Constant(FILE, "EXP_SERIES", F32, fit(exp_tail, (-reach, reach), 3, F32, lambda s: s**2))
