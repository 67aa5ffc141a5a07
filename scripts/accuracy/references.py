"""Reference functions that gmpy2 lacks, built from those that it has."""

import functools
import math
from collections.abc import Callable
from typing import Any, TypeAlias

import gmpy2 as mp
from scipy import special

Number: TypeAlias = Any
"""A `gmpy2.mpfr` or `gmpy2.mpc`."""

# Past this, e^(-x^2) is below every format's range and erfcx follows its asymptotic series.
FAR = 40


def erfc(x: Number) -> Number:
    """MPFR's, without its long search for results that no format holds."""
    return mp.erfc(x) if not x > FAR else mp.zero()


def erfcx(x: Number) -> Number:
    """e^(x^2) erfc(x)."""
    if not x > FAR:
        return mp.exp(x * x) * mp.erfc(x)
    total, term, k = mp.zero(), 1 / (x * mp.sqrt(mp.const_pi())), 1
    while total + term != total:
        total, term, k = total + term, -term * k / (2 * x * x), k + 2
    return total


def erfinv(y: Number) -> Number:
    """One Newton step from SciPy's value, which doubles its digits."""
    if not abs(y) < 0.5:
        return mp.copy_sign(erfcinv(1 - abs(y)), y)
    x = mp.mpfr(special.erfinv(float(y)))
    return x - (mp.erf(x) - y) * mp.exp(x * x) * mp.sqrt(mp.const_pi()) / 2


def erfcinv(y: Number) -> Number:
    """One Newton step from SciPy's value, taken through a logarithm to reach subnormals."""
    if not 0 < y < 2:
        return mp.mpfr(special.erfcinv(float(y)))
    if y > 0.5:
        return erfinv(1 - y) if y < 1.5 else -erfcinv(2 - y)
    x = mp.mpfr(-special.ndtri_exp(float(mp.log(y / 2))) / math.sqrt(2))
    return x + (mp.erfc(x) - y) * mp.exp(x * x) * mp.sqrt(mp.const_pi()) / 2


def ndtr(x: Number) -> Number:
    """The standard normal distribution function."""
    return erfc(-x / mp.sqrt(2)) / 2


def ndtri(p: Number) -> Number:
    """The inverse of `ndtr`."""
    return -mp.sqrt(2) * erfcinv(2 * p)


def gamma(x: Number) -> Number:
    """MPFR's, without its long search for results that no format holds."""
    if abs(x) > 200 and mp.is_finite(x):
        return mp.inf() if x > 0 else mp.nan() if mp.is_integer(x) else mp.zero()
    return mp.gamma(x)


def digamma(x: Number) -> Number:
    """MPFR's, without its long search at tiny arguments."""
    if abs(x) < 1e-20:
        return -1 / x - mp.const_euler()
    return mp.digamma(x)


def betaln(a: Number, b: Number) -> Number:
    """ln |B(a, b)|, with SciPy's limits at the poles and infinities."""
    p, q = (b, a) if b < a else (a, b)
    if mp.is_integer(p) and mp.is_integer(q) and 0 < q <= -p:
        p, q = sorted((1 - (p + q), q))
    if any(x <= 0 and x == mp.rint(x) for x in (p, q)):
        return mp.inf()
    if not (mp.is_finite(p) and mp.is_finite(q)):
        return q if p < 0 else p - q
    # The terms cancel by this many bits. Far apart, gamma(q + p) / gamma(q) is q^p.
    sizes = [max(mp.get_exp(x), 0) for x in (p, q)]
    lost, precision = abs(sizes[0] - sizes[1]), mp.get_context().precision
    if lost > precision:
        return _log_gamma(p) - p * mp.log(q)
    with mp.context(precision=precision + lost + 64):
        return _log_gamma(p) + _log_gamma(q) - _log_gamma(p + q)


def _log_gamma(x: Number) -> Number:
    return mp.lgamma(x)[0]


def log_ndtr(x: Number) -> Number:
    """The logarithm of `ndtr`, from whichever tail is smaller."""
    if x < -FAR:
        return mp.log(erfcx(-x / mp.sqrt(2)) / 2) - x * x / 2
    return mp.log(ndtr(x)) if x < 0 else mp.log1p(-ndtr(-x))


def log_expit(x: Number) -> Number:
    """The logarithm of the logistic function, in a form that does not overflow."""
    return min(x, 0) - mp.log1p(mp.exp(-abs(x)))


def logit(p: Number) -> Number:
    """ln(p / (1 - p)), in a form that does not cancel near 1/2."""
    return 2 * mp.atanh(2 * p - 1) if p > 0.25 else mp.log(p) - mp.log1p(-p)


def times(x: Number, logarithm: Callable[[Number], Number], y: Number) -> Number:
    """x logarithm(y), where a factor of 0 wins over everything but NaN."""
    return mp.zero() if x == 0 and not mp.is_nan(y) else x * logarithm(y)


def entr(x: Number) -> Number:
    """-x ln x, and minus infinity below 0."""
    return -mp.inf() if x < 0 else times(-x, mp.log, x)


def bessel(order: int, x: Number) -> Number:
    """MPFR's J. Infinities give NaN, as in SciPy."""
    return mp.jn(order, x) if mp.is_finite(x) else mp.nan()


def modified_bessel(order: int, x: Number) -> Number:
    """The series of I0 or I1, whose terms are all positive. Infinities give NaN, as in SciPy."""
    if not abs(x) < 720:
        return x**order * mp.inf() if mp.is_finite(x) else mp.nan()
    return (x / 2) ** order * _bessel_series(order, x * x / 4, mp.get_context().precision)


@functools.cache
def _bessel_series(order: int, quarter_square: Number, _precision: int) -> Number:
    total, term, k = mp.zero(), mp.mpfr(1), 1
    while total + term != total:
        total, term, k = total + term, term * quarter_square / (k * (k + order)), k + 1
    return total


def sinc(x: Number) -> Number:
    """sin(pi x) / (pi x), with whole half turns removed exactly."""
    if x == 0 or not mp.is_finite(x):
        return mp.mpfr(1) if x == 0 else mp.nan()
    whole = mp.rint(x.real)
    sine = mp.sin(mp.const_pi() * (x - whole))
    return (sine if mp.fmod(whole, 2) == 0 else -sine) / (mp.const_pi() * x)


def log_add_exp(a: Number, b: Number, ln_base: Number) -> Number:
    """log(base^a + base^b) to the same base."""
    gap = 0 if a == b else abs(a - b)
    return max(a, b) + mp.log1p(mp.exp(-gap * ln_base)) / ln_base


def complex_exp2(z: Number) -> Number:
    """2^z, with enough digits of ln 2 for the largest angle."""
    with mp.context(precision=1200):
        angle = z.imag * mp.const_log2()
    return mp.exp2(z.real) * mp.mpc(mp.cos(angle), mp.sin(angle))


def complex_expm1(z: Number) -> Number:
    """e^z - 1, in a form that does not cancel for small z."""
    real = mp.expm1(z.real) * mp.cos(z.imag) - 2 * mp.sin(z.imag / 2) ** 2
    return mp.mpc(real, mp.exp(z.real) * mp.sin(z.imag))


def complex_log1p(z: Number) -> Number:
    """ln(1 + z), in a form that does not cancel for small z."""
    x, y = z.real, z.imag
    real = mp.log1p(x * (2 + x) + y * y) / 2 if abs(z) < 0.5 else mp.log(mp.hypot(1 + x, y))
    return mp.mpc(real, mp.atan2(y, 1 + x))
