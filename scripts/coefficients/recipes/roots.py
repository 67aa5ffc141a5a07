"""The cube root and the reciprocal square root."""

from collections.abc import Iterator

import mpmath as mp

from .. import F32, F64, Constant, Format, fit

FILE = "real/roots.rs"


def seed_bits(fmt: Format, bias: int, degree: int) -> int:
    """The bits from which those of x, over `degree`, are subtracted to estimate x^(-1/degree).

    A float's bits are its logarithm plus the bias, too low by 0 to 0.086; 0.05 centres the error.
    """
    return int(mp.ldexp((bias - mp.mpf("0.05")) * (degree + 1) / degree, fmt.precision - 1))


def constants() -> Iterator[Constant]:
    """The intervals cover the seeds' residuals."""
    for fmt, word, bias in (F32, "u32", 127), (F64, "u64", 1023):
        seeds = (seed_bits(fmt, bias, 3), seed_bits(fmt, bias, 2))
        yield Constant(FILE, f"SEED_BITS_{fmt.suffix}", word, seeds)
    for fmt, terms in (F32, 4), (F64, 7):
        cbrt = fit(lambda e: 1 / mp.cbrt(1 - e) ** 2, (-0.115, 0.105), terms, fmt)
        yield Constant(FILE, f"CBRT_{fmt.suffix}", fmt, cbrt)
    for fmt, terms in (F32, 3), (F64, 6):
        rsqrt = fit(lambda e: 1 / mp.sqrt(1 - e), (-0.07, 0.074), terms, fmt)
        yield Constant(FILE, f"RSQRT_{fmt.suffix}", fmt, rsqrt)
