"""The circular functions and their inverses."""

from collections.abc import Iterator

import mpmath as mp

from .. import F32, F64, Constant, Real, fit, fit_odd

# A quarter of pi, with room for a nearest quadrant that is slightly off.
REDUCED = 0.792


def cos_tail(z: Real) -> Real:
    """What follows the quadratic term of cos r, over r^4, where z = r^2."""
    return (mp.cos(mp.sqrt(z)) - 1 + z / 2) / z**2


def turns_per_radian(width: int, count: int) -> list[int]:
    """The first words of 1 / 2pi, starting with its integer part."""
    with mp.workprec(width * (count + 1)):
        bits = int(mp.ldexp(1 / (2 * mp.pi), width * (count - 1)))
    return [(bits >> (width * i)) % 2**width for i in reversed(range(count))]


def constants() -> Iterator[Constant]:
    """Each polynomial is weighted by its share of the final result."""
    file = "real/trigonometric.rs"
    for fmt, terms in (F32, 3), (F64, 6):
        yield Constant("real/constants.rs", f"HALF_PI_{fmt.suffix}", fmt, fmt.split(mp.pi / 2, 3))
        yield Constant(file, f"SIN_{fmt.suffix}", fmt, fit_odd(mp.sin, REDUCED, terms, fmt))
        cos = fit(cos_tail, (0, REDUCED**2), terms, fmt, lambda z: z**2 / mp.cos(mp.sqrt(z)))
        yield Constant(file, f"COS_{fmt.suffix}", fmt, cos)
    yield Constant(file, "TAN_F32", F32, fit_odd(mp.tan, REDUCED, 7, F32))

    yield Constant("real/huge_angle.rs", "TURNS_PER_RADIAN_F32", "u32", turns_per_radian(32, 8))
    yield Constant("real/huge_angle.rs", "TURNS_PER_RADIAN_F64", "u64", turns_per_radian(64, 20))

    for fmt, terms in (F32, 5), (F64, 12):
        name = f"SERIES_{fmt.suffix}"
        yield Constant("real/arcsine.rs", name, fmt, fit_odd(mp.asin, 0.5, terms, fmt))
        yield Constant("real/arctangent.rs", name, fmt, fit_odd(mp.atan, 0.5, terms, fmt))
