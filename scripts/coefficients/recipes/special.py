"""The special functions. Each weight turns a fit's error into the relative error of the result."""

from collections.abc import Callable, Iterator
from functools import cache

import mpmath as mp

from .. import F32, F64, Constant, Format, Real, fit, fit_odd
from ..rational import Rational, fit_rational, quotient
from ..sources import CATALOG


def constants() -> Iterator[Constant]:
    """The constants of every file in `special`."""
    for family in erf, gaussian_tails, erfcx, erfinv, i0, sine, stirling, gammaln:
        yield from family()


def erf() -> Iterator[Constant]:
    """`ln erfc`, up to where `erf` rounds to 1, and the exponential that undoes it."""
    file = "special/error_function.rs"
    for fmt, end, terms in (F32, 3.92, 8), (F64, 5.93, 23):
        log_tail = fit(
            lambda a: 1 + mp.ln(mp.erfc(a)) / a,
            (0, end),
            terms,
            fmt,
            weight=lambda a: a * mp.erfc(a) / mp.erf(a),
        )
        yield Constant(file, f"LOG_TAIL_{fmt.suffix}", fmt, log_tail)
    for fmt, terms in (F32, 5), (F64, 10):
        exp_rest = fit(
            lambda r: (mp.expm1(r) - r) / r**2,
            (-0.35, 0.35),
            terms,
            fmt,
            weight=lambda r: r**2 / mp.expm1(r),
        )
        yield Constant(file, f"EXP_REST_{fmt.suffix}", fmt, exp_rest)


def gaussian_tails() -> Iterator[Constant]:
    """The divisors of `erfc` and `ndtr`, up to underflow. The fits make up for rounded slopes."""
    file = "special/gaussian_tail.rs"
    for fmt, erfc_end, ndtr_end, terms in (F32, 10.1, 14.3, 4), (F64, 27.3, 38.6, 10):
        for name, divisor, start, slope, end in (
            ("ERFC", _erfc_divisor, 1, mp.sqrt(mp.pi), erfc_end),
            ("NDTR", _ndtr_divisor, 2, mp.sqrt(2 * mp.pi), ndtr_end),
        ):
            shortfall = _shortfall(divisor, start, fmt.round(slope), (0, end), terms, fmt)
            yield Constant(file, f"{name}_SLOPE_{fmt.suffix}", fmt, slope)
            yield from quotient(file, name, fmt, shortfall)


def erfcx() -> Iterator[Constant]:
    """The divisor of `erfc` again, up to where it is a straight line to working precision."""
    file, slope = "special/scaled_tail.rs", mp.sqrt(mp.pi)
    for fmt, end, terms in (F32, 2**12, 4), (F64, 2**27, 10):
        shortfall = _shortfall(_erfc_divisor, 1, slope, (0, end), terms, fmt)
        yield Constant(file, f"ERFCX_SLOPE_{fmt.suffix}", fmt, slope)
        yield from quotient(file, "ERFCX", fmt, shortfall)


def erfinv() -> Iterator[Constant]:
    """The square of `erfinv(x) / x`; the result has half of its error."""
    for name, fmt, interval, terms in (
        ("NEAR", F32, (0, 103), 8),
        ("NEAR", F64, (0, 37), 14),
        ("FAR", F64, (37, 745), 10),
    ):
        shortfall = _shortfall(_squared_gain, mp.pi / 4, 1, interval, terms, fmt)
        yield from quotient("special/inverse_error.rs", name, fmt, shortfall)


def i0() -> Iterator[Constant]:
    """The square of `e^a / i0(a)`, up to overflow; the result has half of its error."""
    for fmt, end, terms in (F32, 92, 8), (F64, 714, 18):
        slope = fmt.round(2 * mp.pi)
        shortfall = _shortfall(_i0_radicand, 1, slope, (0, end), terms, fmt)
        yield from quotient("special/bessel.rs", "I0", fmt, shortfall)


def sine() -> Iterator[Constant]:
    """`sin(pi r) / pi`, up to 1/2."""
    for fmt, terms in (F32, 4), (F64, 8):
        rest = fit_odd(lambda r: mp.sinpi(r) / mp.pi, 0.5, terms, fmt)
        yield Constant("special/sine_ratio.rs", f"SINE_REST_{fmt.suffix}", fmt, rest)


def stirling() -> Iterator[Constant]:
    """The rest of Stirling's formula. Its absolute error counts until `gamma` leaves the range."""
    for fmt, terms in (F32, 3), (F64, 8):
        rest = fit_rational(
            lambda t: (mp.loggamma(1 + t) - (t + 0.5) * mp.log1p(t) + t) / t,
            (0, 2**fmt.precision),
            (terms, terms + 1),
            fmt,
            weight=lambda t: min(t, 200),
        )
        yield from quotient("special/stirling.rs", "REST", fmt, rest)
        yield from quotient(f"{CATALOG}/special/beta.rs", "REST", fmt, rest)


def gammaln() -> Iterator[Constant]:
    """`ln gamma(1 + t)` without its two zeros."""

    def cofactor(t: Real) -> Real:
        return mp.loggamma(1 + t) / (t * (t - 1))

    for fmt, terms in (F32, (5, 4)), (F64, (9, 8)):
        excess = fit_rational(
            lambda t: cofactor(t) - 0.5, (-0.25, 1.5), terms, fmt, weight=lambda t: 1 / cofactor(t)
        )
        yield from quotient("special/log_gamma.rs", "EXCESS", fmt, excess)


def _shortfall(
    curve: Callable[[Real], Real],
    start: Real,
    slope: Real,
    interval: tuple[Real, Real],
    terms: int,
    fmt: Format,
) -> Rational:
    """The `p / q` of `curve(x) = start + x * (slope - p(x) / q(x))`; `q` has one more term."""
    curve = cache(curve)
    return fit_rational(
        lambda x: slope - (curve(x) - start) / x,
        interval,
        (terms, terms + 1),
        fmt,
        weight=lambda x: x / curve(x),
    )


def _erfc_divisor(a: Real) -> Real:
    return mp.exp(-a * a) / mp.erfc(a)


def _ndtr_divisor(a: Real) -> Real:
    return 2 * _erfc_divisor(a / mp.sqrt(2))


def _i0_radicand(a: Real) -> Real:
    return (mp.exp(a) / mp.besseli(0, a)) ** 2


def _squared_gain(w: Real) -> Real:
    """`(erfinv(x) / x)^2` where `w = -ln(1 - x^2)`, by Newton's method on `ln erfc`."""
    x = mp.sqrt(-mp.expm1(-w))
    ln_tail = -w - mp.log1p(x)
    z = x * mp.sqrt(w + mp.pi / 4)
    for _ in range(8):
        divisor = _erfc_divisor(z)
        z -= (z * z + mp.ln(divisor) + ln_tail) * mp.sqrt(mp.pi) / (2 * divisor)
    return (z / x) ** 2
