"""The logarithms and the inverse hyperbolic tangent."""

from collections.abc import Iterator

import mpmath as mp

from .. import F32, F64, Constant, Format, Polynomial, Real, fit, fit_odd

# The range of f, where 1 + f is the mantissa, and the largest f / (2 + f).
FRACTIONS = (-0.293, 0.4143)
LARGEST_S = 0.1716


def constants() -> Iterator[Constant]:
    """Each polynomial is weighted by its share of the final result."""
    file = "real/logarithm.rs"
    tail = fit(lambda f: (mp.log1p(f) - f) / f**2, FRACTIONS, 8, F32, lambda f: f**2 / mp.log1p(f))
    yield Constant(file, "TAIL_F32", F32, tail)
    atanh = fit_odd(mp.atanh, LARGEST_S, 7, F64)
    yield Constant(
        file, "TAIL_F64", F64, Polynomial([2 * c for c in atanh.coefficients], atanh.error)
    )

    for fmt in F32, F64:
        yield Constant(file, f"RELATIVE_ERRORS_{fmt.suffix}", fmt, relative_errors(fmt))
    for fmt, terms in (F32, 4), (F64, 8):
        yield Constant(
            "real/extended_logarithm.rs", f"SERIES_{fmt.suffix}", fmt, extended(fmt, terms)
        )
    for fmt, terms in (F32, 4), (F64, 9):
        series = fit_odd(mp.atanh, 0.27, terms, fmt)
        yield Constant("real/inverse_hyperbolic.rs", f"SERIES_{fmt.suffix}", fmt, series)


def relative_errors(fmt: Format) -> tuple[Real, ...]:
    """The low parts of the constants of log2 and log10, over the factor that multiplies them."""
    log2_e, log10_e, log10_2 = map(fmt.split, (1 / mp.ln2, 1 / mp.ln10, mp.log10(2)))
    return (log2_e[1] / log2_e[0], log10_e[1] / log10_e[0], log10_2[1] / log10_e[0])


def extended(fmt: Format, terms: int) -> Polynomial:
    """What 2 atanh(u/2) has beyond u and the rounded twelfth of u^3, over u^3."""
    twelfth = fmt.round(mp.mpf(1) / 12)

    def target(z: Real) -> Real:
        u = mp.sqrt(z)
        return (2 * mp.atanh(u / 2) - u) / u**3 - twelfth

    return fit(target, (0, (2 * LARGEST_S) ** 2), terms, fmt, lambda z: z)
