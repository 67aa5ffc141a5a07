"""The built-in functions, `math` and NumPy's scalar types, on values."""

import ast
import inspect
import math
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np

from .. import _native
from .arithmetic import apply, as_number, choose, operate, truth
from .code import (
    COMPLEX128,
    FLOAT64,
    INT64,
    WEAK_FLOAT,
    Code,
    Type,
    Value,
    constant,
    kind,
    part_of,
    promote,
    weak,
)

Function = Callable[..., Value | Sequence[Value]]

# The functions of `math` whose name differs in the catalog, and then the others.
RENAMED = {"lgamma": "gammaln"}
REAL_FUNCTIONS = """
    acos acosh asin asinh atan atan2 atanh cbrt copysign cos cosh degrees erf erfc exp exp2 expm1
    fabs fmod frexp gamma isfinite isinf isnan lgamma log10 log1p log2 modf nextafter pow radians
    sin sinh sqrt tan tanh
""".split()


def lookup(function: Any) -> Function | None:
    """What stands for `function`. It takes the code, and then a value for each argument."""
    if isinstance(function, type) and issubclass(function, np.number | np.bool_):
        return partial(to_dtype, np.dtype(function))
    return next((ours for theirs, ours in FUNCTIONS if theirs is function), None)


def check_arguments(function: Function, name: str, count: int) -> None:
    """Refuses a call of `function` with the wrong number of values."""
    try:
        inspect.signature(function).bind(*[None] * (count + 1))
    except TypeError:
        raise TypeError(f"`{name}` cannot take {count} argument(s) here") from None


def real(value: Value) -> Value:
    """Refuses a complex value, as Python does."""
    if value.dtype.kind == "c":
        raise TypeError(f"a real number is needed here, not {value.type}")
    return value


def to_dtype(dtype: np.dtype[Any], code: Code, x: Value) -> Value:
    return code.adapt(x if dtype.kind in "bc" else real(x), dtype)


def to_int(code: Code, x: Value) -> Value:
    if x.number is not None:
        return constant(int(real(x).number))
    return weak(code.cast(real(x), INT64))


def to_float(code: Code, x: Value) -> Value:
    return weak(code.cast(real(x), FLOAT64))


def to_complex(code: Code, re: Value, im: Value | None = None) -> Value:
    if im is None:
        return weak(code.cast(re, COMPLEX128))
    re, im = to_float(code, re), to_float(code, im)
    if re.number is not None and im.number is not None:
        return constant(complex(re.number, im.number))
    return Value(Type(COMPLEX128, True), COMPLEX128, re.parts + im.parts)


def component(code: Code, z: Value, name: str) -> Value:
    """`z.real` or `z.imag`."""
    own, index = part_of(z.type.dtype), ["real", "imag"].index(name)
    if z.number is not None:
        result = constant(kind(own)(getattr(z.number, name)), own)
    elif z.type.dtype.kind == "c":
        part = code.cast(z, z.type.dtype).parts[index]
        result = Value(Type(own), own, (part,))
    else:
        result = constant(kind(own)(0), own) if index else code.cast(z, own)
    return weak(result) if z.type.is_weak else result


def like_operator(ufunc: _native.Ufunc, code: Code, x: Value) -> Value:
    """A ufunc that leaves Python's numbers weak."""
    [result] = apply(code, ufunc, as_number(code, x))
    return weak(result) if x.type.is_weak else result


def extreme(beats: type[ast.cmpop], code: Code, a: Value, b: Value, *others: Value) -> Value:
    """As Python's `min` and `max` do, it keeps the earlier value unless the later one beats it."""

    def better(best: Value, other: Value) -> Value:
        wins = operate(code, beats, real(other), real(best))
        own = promote(best.type, other.type)
        [chosen] = choose(code, wins, [lambda: [other], lambda: [best]])
        return code.convert(chosen, own)

    return reduce(better, others, better(a, b))


def to_whole(ufunc: _native.Ufunc, code: Code, x: Value) -> Value:
    return to_int(code, apply(code, ufunc, x)[0] if kind(x.dtype) is float else x)


def round_to(code: Code, x: Value, digits: Value | None = None) -> Value:
    if digits is None:
        return to_whole(_native.rint, code, x)
    if type(digits.number) is not int:
        raise TypeError("the digits of `round` must be a constant integer")
    [result] = apply(code, _native.round, as_number(code, x), decimals=digits.number)
    return weak(result) if x.type.is_weak else result


def power(code: Code, base: Value, exponent: Value) -> Value:
    return operate(code, ast.Pow, base, exponent)


def quotient_and_rest(code: Code, a: Value, b: Value) -> list[Value]:
    return [operate(code, ast.FloorDiv, a, b), operate(code, ast.Mod, a, b)]


def of_floats(ufunc: _native.Ufunc, code: Code, *values: Value) -> list[Value]:
    """A function of `math`. NumPy's floats keep their dtype, and all else gives Python's types."""
    if len(values) != ufunc.nin:
        raise TypeError(f"the function takes {ufunc.nin} argument(s), not {len(values)}")
    floats = [as_float(code, value) for value in values]
    is_weak = all(value.type.is_weak for value in floats)
    return [
        to_int(code, result)
        if kind(result.dtype) is int
        else weak(result)
        if is_weak or kind(result.dtype) is bool
        else result
        for result in apply(code, ufunc, *floats)
    ]


def as_float(code: Code, x: Value) -> Value:
    return x if kind(real(x).type.dtype) is float else to_float(code, x)


def logarithm(code: Code, x: Value, base: Value | None = None) -> Value:
    [result] = of_floats(_native.log, code, x)
    return result if base is None else operate(code, ast.Div, result, logarithm(code, base))


def length(code: Code, x: Value, *others: Value) -> Value:
    [first] = [x] if others else of_floats(_native.fabs, code, x)
    return reduce(lambda a, b: of_floats(_native.hypot, code, a, b)[0], others, first)


def scaled(code: Code, x: Value, exponent: Value) -> Value:
    x = as_float(code, x)
    [result] = apply(code, _native.ldexp, x, exponent)
    return weak(result) if x.type == WEAK_FLOAT else result


def of_integers(ufunc: _native.Ufunc, code: Code, a: Value, b: Value, *others: Value) -> Value:
    if any(kind(value.type.dtype) not in (bool, int) for value in (a, b, *others)):
        raise TypeError(f"`{ufunc.__name__}` needs integers")
    integers = (to_int(code, value) for value in (a, b, *others))
    return reduce(lambda a, b: weak(apply(code, ufunc, a, b)[0]), integers)


def where(code: Code, condition: Value, a: Value, b: Value) -> list[Value]:
    return apply(code, _native.where_, truth(code, condition), a, b)


def clip(code: Code, x: Value, low: Value, high: Value) -> list[Value]:
    return apply(code, _native.clip, x, low, high)


FUNCTIONS: list[tuple[object, Function]] = [
    (abs, partial(like_operator, _native.absolute)),
    (bool, truth),
    (complex, to_complex),
    (divmod, quotient_and_rest),
    (float, to_float),
    (int, to_int),
    (max, partial(extreme, ast.Gt)),
    (min, partial(extreme, ast.Lt)),
    (pow, power),
    (round, round_to),
    (math.ceil, partial(to_whole, _native.ceil)),
    (math.floor, partial(to_whole, _native.floor)),
    (math.trunc, partial(to_whole, _native.trunc)),
    (math.gcd, partial(of_integers, _native.gcd)),
    (math.lcm, partial(of_integers, _native.lcm)),
    (math.hypot, length),
    (math.ldexp, scaled),
    (math.log, logarithm),
    (np.clip, clip),
    (np.where, where),
    *(
        (getattr(math, name), partial(of_floats, getattr(_native, RENAMED.get(name, name))))
        for name in REAL_FUNCTIONS
    ),
]
