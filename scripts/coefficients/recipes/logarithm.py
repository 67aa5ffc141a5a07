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

    for base in 2, 10:
        yield Constant(file, f"LOG{base}_TAIL_F32", F32, single_tail(base))
        high, low = F64.split(1 / mp.log(base))
        yield Constant(file, f"LOG{base}_E_ERROR_F64", F64, low / high)
    for fmt in F32, F64:
        yield Constant(file, f"LOG10_2_{fmt.suffix}", fmt, positive_parts(mp.log10(2), fmt))

    file = "real/extended_logarithm.rs"
    for fmt, terms, slope_terms in (F32, 4, 3), (F64, 8, 4):
        yield Constant(file, f"SERIES_{fmt.suffix}", fmt, extended(fmt, terms))
        slope = fit(lambda u: 1 / (1 + u / 2), (-2 * LARGEST_S, 2 * LARGEST_S), slope_terms, fmt)
        yield Constant(file, f"SLOPE_{fmt.suffix}", fmt, slope)

    for fmt, terms in (F32, 4), (F64, 9):
        series = fit_odd(mp.atanh, 0.27, terms, fmt)
        yield Constant("real/inverse_hyperbolic.rs", f"SERIES_{fmt.suffix}", fmt, series)


def single_tail(base: int) -> Polynomial:
    """What log(1 + f) / f has beyond its rounded constant term, in `f32`."""
    rounded = F32.round(1 / mp.log(base))

    def ratio(f: Real) -> Real:
        return mp.log(1 + f, base) / f

    return fit(lambda f: ratio(f) - rounded, FRACTIONS, 9, F32, lambda f: 1 / ratio(f))


def positive_parts(value: Real, fmt: Format) -> tuple[float, Real]:
    """The value rounded down, and the rest."""
    high = float(mp.fadd(value, 0, prec=fmt.precision, rounding="f"))
    return high, value - high


def extended(fmt: Format, terms: int) -> Polynomial:
    """What 2 atanh(u/2) has beyond u and the rounded twelfth of u^3, over u^3."""
    twelfth = fmt.round(mp.mpf(1) / 12)

    def target(z: Real) -> Real:
        u = mp.sqrt(z)
        return (2 * mp.atanh(u / 2) - u) / u**3 - twelfth

    return fit(target, (0, (2 * LARGEST_S) ** 2), terms, fmt, lambda z: z)
