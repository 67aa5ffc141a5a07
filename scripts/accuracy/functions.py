"""What is measured: each function's reference, its bound, and where it is hard."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import gmpy2 as mp
import numpy as np

from . import references as ref
from . import regions as at
from .dtypes import BF16, F16, F32, F64, Format, Values

EXACT = {F16: 0, BF16: 0, F32: 0, F64: 0}
ELEMENTARY = {F16: 1, BF16: 1, F32: 2, F64: 1}
SPECIAL = {F16: 4, BF16: 4, F32: 4, F64: 4}
COMPLEX = {F32: 4, F64: 4}


@dataclass(frozen=True)
class Function:
    """A ufunc, with the most ULP by which each format may miss the correctly rounded result.

    A function that cancels states its own bound, in `note`. Its ULP is then that of a result no
    smaller than `floor(*arguments)`, and is multiplied by `growth(*arguments)`.
    """

    name: str
    reference: Callable[..., ref.Number]
    bounds: dict[Format, int]
    regions: list[at.Region]
    note: str = ""
    floor: Callable[..., Values | float] = lambda *_: 0.0
    growth: Callable[..., Values | float] = lambda *_: 1.0


def scaled(bounds: dict[Format, int], ulp: int) -> dict[Format, int]:
    """The same formats with another bound."""
    return dict.fromkeys(bounds, ulp)


def bessel_amplitude(x: Values) -> Values:
    """The height of the waves of `j0` and `j1`, or 0 before they start."""
    return np.where(abs(x) > 1, np.sqrt(2 / np.pi / abs(x)), 0.0)


UNIT = at.between(-1, 1)
SMALL = at.between(-4, 4)
HUNDRED = at.between(-100, 100)
LINE = [UNIT, SMALL, HUNDRED, at.near(-1, 1), at.moderate, at.extreme, at.anywhere]
PAIRS = [at.pair(region, region) for region in (SMALL, HUNDRED, at.moderate, at.anywhere)]
PAIRS += [at.alike(at.anywhere), at.alike(at.extreme), at.pair(at.extreme, at.moderate)]

EXP_ENDS = at.range_ends(lambda bits: bits * math.log(2))
GAUSS_ENDS = at.range_ends(lambda bits: np.sqrt(bits * math.log(2)))
EXPONENTIAL = [*LINE, at.between(-40, 40), EXP_ENDS]
LOGARITHM = [*LINE, at.between(0.5, 1.5), at.between(0, 100)]
ANGLES = [*LINE, at.right_angles, at.closest_right_angles, at.near(-math.pi / 4, math.pi / 4)]
INSIDE_UNIT = [*LINE, UNIT, at.between(0.2, 0.7)]
PROBABILITIES = [at.between(0, 1), at.between(0, 2), at.near(0.5, 1, 2), at.moderate, at.anywhere]
ERROR_FUNCTION = [*LINE, at.between(-28, 28), GAUSS_ENDS]
GAMMA = [*LINE, at.between(-185, 175), at.between(-45, 36), at.integers, at.near(1, 2)]
POWERS = [*PAIRS, *map(at.powers_of, (at.between(0.5, 1.5), HUNDRED, at.near(-1, 1), at.anywhere))]
LOG_SUMS = [*PAIRS, at.pair(UNIT, UNIT)]
LOG_PRODUCTS = [*PAIRS, at.pair(HUNDRED, at.near(-1, 1)), at.pair(SMALL, at.between(0, 2))]
DIGAMMA_ROOT = 1.4616321449683622
BETA = [*PAIRS, *map(at.positive, PAIRS), at.pair(at.integers, at.integers), at.whole_sums]
BETA += [at.positive(at.pair(at.between(0, 0.2), at.anywhere)), at.pair(SMALL, at.moderate)]
BESSEL = [*ANGLES[:-2], at.between(1, 12), at.near(2, 2.404825557695773, 3.8317059702075125)]
MODIFIED_BESSEL = [*LINE, at.between(0, 30), EXP_ENDS]
AT_LEAST_ONE = "ULP of the larger of the result and 1"
OF_AMPLITUDE = "for abs(x) > 1, ULP of the amplitude sqrt(2 / (π abs(x)))"

REAL_FUNCTIONS = [
    Function("add", operator.add, EXACT, PAIRS),
    Function("subtract", operator.sub, EXACT, PAIRS),
    Function("multiply", operator.mul, EXACT, PAIRS),
    Function("divide", operator.truediv, EXACT, PAIRS),
    Function("fmod", mp.fmod, EXACT, PAIRS),
    Function("reciprocal", lambda x: 1 / x, EXACT, LINE),
    Function("sqrt", mp.sqrt, EXACT, LOGARITHM),
    Function("rint", mp.rint, EXACT, LINE),
    Function("rsqrt", lambda x: 1 / mp.sqrt(x), ELEMENTARY, LOGARITHM),
    Function("cbrt", mp.cbrt, ELEMENTARY, LINE),
    Function("hypot", mp.hypot, ELEMENTARY, PAIRS),
    Function("power", operator.pow, ELEMENTARY, POWERS),
    Function("exp", mp.exp, ELEMENTARY, EXPONENTIAL),
    Function("exp2", mp.exp2, ELEMENTARY, [*LINE, at.range_ends(lambda bits: bits)]),
    Function("expm1", mp.expm1, ELEMENTARY, EXPONENTIAL),
    Function("log", mp.log, ELEMENTARY, LOGARITHM),
    Function("log2", mp.log2, ELEMENTARY, LOGARITHM),
    Function("log10", mp.log10, ELEMENTARY, LOGARITHM),
    Function("log1p", mp.log1p, ELEMENTARY, LINE),
    Function("sin", mp.sin, ELEMENTARY, ANGLES),
    Function("cos", mp.cos, ELEMENTARY, ANGLES),
    Function("tan", mp.tan, ELEMENTARY, ANGLES),
    Function("arcsin", mp.asin, ELEMENTARY, INSIDE_UNIT),
    Function("arccos", mp.acos, ELEMENTARY, INSIDE_UNIT),
    Function("arctan", mp.atan, ELEMENTARY, LINE),
    Function("arctan2", mp.atan2, ELEMENTARY, PAIRS),
    Function("degrees", mp.degrees, ELEMENTARY, LINE),
    Function("radians", mp.radians, ELEMENTARY, LINE),
    Function("sinh", mp.sinh, ELEMENTARY, EXPONENTIAL),
    Function("cosh", mp.cosh, ELEMENTARY, EXPONENTIAL),
    Function("tanh", mp.tanh, ELEMENTARY, [*LINE, at.between(-20, 20)]),
    Function("arcsinh", mp.asinh, ELEMENTARY, LINE),
    Function("arccosh", mp.acosh, ELEMENTARY, [*LINE, at.between(1, 2)]),
    Function("arctanh", mp.atanh, ELEMENTARY, INSIDE_UNIT),
    Function(
        "logaddexp",
        lambda a, b: ref.log_add_exp(a, b, mp.mpfr(1)),
        scaled(ELEMENTARY, 2),
        LOG_SUMS,
        AT_LEAST_ONE,
        floor=lambda *_: 1.0,
    ),
    Function(
        "logaddexp2",
        lambda a, b: ref.log_add_exp(a, b, mp.const_log2()),
        scaled(ELEMENTARY, 3),
        LOG_SUMS,
        AT_LEAST_ONE,
        floor=lambda *_: 1.0,
    ),
    Function("erf", mp.erf, SPECIAL, LINE),
    Function("erfc", ref.erfc, SPECIAL, ERROR_FUNCTION),
    Function("erfcx", ref.erfcx, SPECIAL, ERROR_FUNCTION),
    Function("erfinv", ref.erfinv, SPECIAL, INSIDE_UNIT),
    Function("erfcinv", ref.erfcinv, SPECIAL, PROBABILITIES),
    Function("ndtr", ref.ndtr, SPECIAL, [*LINE, at.between(-39, 9), at.between(-15, 0)]),
    Function("log_ndtr", ref.log_ndtr, SPECIAL, [*LINE, at.between(-39, 39), at.between(-15, 15)]),
    Function("ndtri", ref.ndtri, SPECIAL, PROBABILITIES),
    Function("gamma", ref.gamma, SPECIAL, GAMMA),
    Function(
        "gammaln",
        lambda x: mp.lgamma(x)[0],
        SPECIAL,
        GAMMA,
        f"for negative x, {AT_LEAST_ONE}",
        floor=lambda x: np.where(x < 0, 1.0, 0.0),
    ),
    Function(
        "digamma",
        ref.digamma,
        SPECIAL,
        [*GAMMA, at.near(DIGAMMA_ROOT), at.between(-8, 8)],
        "for negative x, ULP of the larger of the result and 1 + log(1 - x)",
        floor=lambda x: np.where((x < 0) & np.isfinite(x), 1 + np.log1p(-x), 0.0),
    ),
    Function(
        "betaln",
        ref.betaln,
        SPECIAL,
        BETA,
        "ULP of the larger of the result and 4, or 32 if an argument is negative",
        floor=lambda a, b: np.where((a < 0) | (b < 0), 32.0, 4.0),
    ),
    Function("expit", lambda x: 1 / (1 + mp.exp(-x)), SPECIAL, EXPONENTIAL),
    Function("log_expit", ref.log_expit, SPECIAL, EXPONENTIAL),
    Function("logit", ref.logit, SPECIAL, PROBABILITIES),
    Function("xlogy", lambda x, y: ref.times(x, mp.log, y), SPECIAL, LOG_PRODUCTS),
    Function("xlog1py", lambda x, y: ref.times(x, mp.log1p, y), SPECIAL, LOG_PRODUCTS),
    Function("entr", ref.entr, SPECIAL, LOGARITHM),
    Function("j0", partial(ref.bessel, 0), SPECIAL, BESSEL, OF_AMPLITUDE, floor=bessel_amplitude),
    Function("j1", partial(ref.bessel, 1), SPECIAL, BESSEL, OF_AMPLITUDE, floor=bessel_amplitude),
    Function("i0", partial(ref.modified_bessel, 0), SPECIAL, MODIFIED_BESSEL),
    Function("i1", partial(ref.modified_bessel, 1), SPECIAL, MODIFIED_BESSEL),
    Function("sinc", ref.sinc, SPECIAL, [*LINE, at.integers]),
]

SQUARE = at.plane(at.pair(SMALL, SMALL))
CENTRE = [SQUARE, at.plane(at.pair(HUNDRED, HUNDRED)), at.plane(at.pair(SMALL, at.zeros))]
CENTRE += [at.plane(at.alike(lambda s: s.sizes(-s.fmt.precision - 4, 0)))]
PERIODIC = [*CENTRE, at.plane(at.pair(EXP_ENDS, SMALL))]
PERIODIC += [at.plane(at.pair(lambda s: s.whole(-9, 9) * (np.pi / 2), lambda s: s.sizes(-30, 0)))]
PLANE = [*CENTRE, at.plane(at.pair(at.moderate, at.moderate)), at.plane(at.alike(at.anywhere))]
PLANE += [at.plane(at.alike(at.extreme))]
BRANCHED = [*PLANE, at.circle(0), at.plane(at.pair(at.near(-1, 1), lambda s: s.sizes(-90, 0)))]
PLANE_PAIRS = [at.pair(region, region) for region in PLANE]

COMPLEX_FUNCTIONS = [
    Function("multiply", operator.mul, COMPLEX, PLANE_PAIRS[:-2]),
    Function("divide", operator.truediv, COMPLEX, PLANE_PAIRS),
    Function("reciprocal", lambda z: 1 / z, COMPLEX, PLANE),
    Function("square", mp.square, COMPLEX, PLANE[:-2]),
    Function("absolute", abs, COMPLEX, PLANE),
    Function("angle", mp.phase, COMPLEX, PLANE),
    Function("sign", lambda z: z / abs(z), COMPLEX, PLANE),
    Function("sqrt", mp.sqrt, COMPLEX, PLANE),
    Function("rsqrt", lambda z: 1 / mp.sqrt(z), COMPLEX, PLANE),
    Function("exp", mp.exp, COMPLEX, [*PERIODIC, at.huge_angles]),
    Function(
        "exp2",
        ref.complex_exp2,
        COMPLEX,
        [*CENTRE, at.huge_angles, at.plane(at.pair(at.range_ends(lambda bits: bits), SMALL))],
    ),
    Function("expm1", ref.complex_expm1, COMPLEX, PERIODIC),
    Function("log", mp.log, COMPLEX, BRANCHED),
    Function("log2", lambda z: mp.log(z) / mp.const_log2(), COMPLEX, BRANCHED),
    Function("log10", lambda z: mp.log(z) / mp.log(10), COMPLEX, BRANCHED),
    Function("log1p", ref.complex_log1p, COMPLEX, [*BRANCHED, at.circle(-1)]),
    Function("sin", mp.sin, COMPLEX, PERIODIC),
    Function("cos", mp.cos, COMPLEX, PERIODIC),
    Function("tan", lambda z: mp.sin(z) / mp.cos(z), COMPLEX, PERIODIC),
    Function("sinh", mp.sinh, COMPLEX, PERIODIC),
    Function("cosh", mp.cosh, COMPLEX, PERIODIC),
    Function("tanh", lambda z: mp.sinh(z) / mp.cosh(z), COMPLEX, PERIODIC),
    Function("arcsin", mp.asin, COMPLEX, BRANCHED),
    Function("arccos", mp.acos, COMPLEX, BRANCHED),
    Function("arctan", mp.atan, COMPLEX, BRANCHED),
    Function("arcsinh", mp.asinh, COMPLEX, BRANCHED),
    Function("arccosh", mp.acosh, COMPLEX, BRANCHED),
    Function("arctanh", mp.atanh, COMPLEX, BRANCHED),
    Function(
        "power",
        lambda z, w: mp.exp(w * mp.log(z)),
        COMPLEX,
        [at.pair(base, SQUARE) for base in (*CENTRE, at.circle(0))],
        "ULP times 1 + abs(w log z)",
        growth=lambda z, w: 1 + abs(w * np.log(z)),
    ),
    Function(
        "sinc",
        ref.sinc,
        scaled(COMPLEX, 8),
        [SQUARE, *CENTRE[2:]],
        "ULP times 1 + abs(imaginary part)",
        growth=lambda z: 1 + abs(z.imag),
    ),
]
