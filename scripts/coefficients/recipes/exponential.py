"""The exponentials and the hyperbolic functions."""

from collections.abc import Iterator

import mpmath as mp

from .. import F32, F64, Constant, Real, fit, fit_odd

# Half of ln 2, with room for a nearest integer that is slightly off.
REDUCED = 0.347


def exp_tail(r: Real) -> Real:
    """What follows the linear term of e^r, over r^2."""
    return (mp.expm1(r) - r) / r**2


def constants() -> Iterator[Constant]:
    """Each polynomial is weighted by its share of the final result."""
    yield from exponentials()
    yield from hyperbolic()


def exponentials() -> Iterator[Constant]:
    """e^x, 2^x and e^x - 1."""
    for fmt, terms in (F32, 5), (F64, 10):
        yield Constant("real/constants.rs", f"LN_2_{fmt.suffix}", fmt, fmt.split(mp.ln2))
        # The interval is wider by the low part that `exp_parts` adds.
        exp = fit(exp_tail, (-0.352, 0.352), terms, fmt, lambda r: r**2 / mp.exp(r))
        yield Constant("real/exponential.rs", f"EXP_{fmt.suffix}", fmt, exp)
        exp2 = fit(lambda r: (2**r - 1) / r, (-0.5, 0.5), terms + 1, fmt, lambda r: r / 2**r)
        yield Constant("real/exponential.rs", f"EXP2_{fmt.suffix}", fmt, exp2)
    for fmt, terms in (F32, 5), (F64, 11):
        series = fit(exp_tail, (-REDUCED, REDUCED), terms, fmt, lambda r: r**2 / mp.expm1(r))
        yield Constant("real/exp_minus_one.rs", f"SERIES_{fmt.suffix}", fmt, series)


def hyperbolic() -> Iterator[Constant]:
    """sinh, cosh and tanh."""
    file = "real/hyperbolic.rs"
    for fmt, terms in (F32, 3), (F64, 5):
        yield Constant(file, f"SINH_{fmt.suffix}", fmt, fit_odd(mp.sinh, REDUCED, terms, fmt))
        cosh = fit(
            lambda z: (mp.cosh(mp.sqrt(z)) - 1) / z, (0, REDUCED**2), terms, fmt, lambda z: z
        )
        yield Constant(file, f"COSH_{fmt.suffix}", fmt, cosh)
    exp = fit(lambda r: mp.exp(2 * r), (-REDUCED / 2, REDUCED / 2), 6, F32)
    yield Constant(file, "EXP_OF_TWICE_F32", F32, exp)
    yield Constant(file, "TANH_F32", F32, fit_odd(mp.tanh, 0.7, 5, F32))
