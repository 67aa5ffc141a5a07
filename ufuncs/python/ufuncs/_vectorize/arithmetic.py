"""Operators and ufuncs on values, by the rules of NumPy's scalars."""

import ast
import operator
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from .. import _native
from .code import (
    BOOL,
    FLOAT64,
    WEAK_BOOL,
    WEAK_FLOAT,
    WEAK_INT,
    Block,
    Code,
    DType,
    Type,
    Value,
    constant,
    fits,
    kind,
    promote,
    weak,
)

# Each operator's ufunc, and Python's own function, which is exact on constants.
OPERATORS: dict[type[ast.AST], tuple[_native.Ufunc, Callable[..., Any]]] = {
    ast.Add: (_native.add, operator.add),
    ast.Sub: (_native.subtract, operator.sub),
    ast.Mult: (_native.multiply, operator.mul),
    ast.Div: (_native.divide, operator.truediv),
    ast.FloorDiv: (_native.floor_divide, operator.floordiv),
    ast.Mod: (_native.remainder, operator.mod),
    ast.Pow: (_native.power, operator.pow),
    ast.LShift: (_native.left_shift, operator.lshift),
    ast.RShift: (_native.right_shift, operator.rshift),
    ast.BitAnd: (_native.bitwise_and, operator.and_),
    ast.BitOr: (_native.bitwise_or, operator.or_),
    ast.BitXor: (_native.bitwise_xor, operator.xor),
    ast.UAdd: (_native.positive, operator.pos),
    ast.USub: (_native.negative, operator.neg),
    ast.Invert: (_native.invert, operator.invert),
    ast.Eq: (_native.equal, operator.eq),
    ast.NotEq: (_native.not_equal, operator.ne),
    ast.Lt: (_native.less, operator.lt),
    ast.LtE: (_native.less_equal, operator.le),
    ast.Gt: (_native.greater, operator.gt),
    ast.GtE: (_native.greater_equal, operator.ge),
}
COMPARISONS = {OPERATORS[node][0] for node in OPERATORS if issubclass(node, ast.cmpop)}

# Python would take long over a larger exponent or shift, and no dtype would hold the result.
MAX_EXACT_EXPONENT = 1100
# Arms that take no more operations than this together are both computed, and one result selected.
MAX_SELECTED_COST = 8


@lru_cache(maxsize=4096)
def loop_dtypes(ufunc: _native.Ufunc, types: tuple[Type, ...]) -> tuple[DType, ...]:
    """The dtypes of the inputs and outputs of the loop that a call would run."""
    return ufunc.resolve_dtypes((*(one.for_numpy for one in types), *[None] * ufunc.nout))


def apply(code: Code, ufunc: _native.Ufunc, /, *values: Value, **params: Any) -> list[Value]:
    """The results of a ufunc, which are strong."""
    if ufunc in COMPARISONS:
        values = tuple(comparable(code, *pair) for pair in (values, values[::-1]))
    dtypes = loop_dtypes(ufunc, tuple(value.type for value in values))
    inputs = [code.adapt(*pair) for pair in zip(values, dtypes, strict=False)]
    if ufunc in (_native.floor_divide, _native.remainder):
        ufunc, inputs = without_division(ufunc, *inputs)
    return code.call(ufunc, inputs, dtypes[len(inputs) :], params)


def comparable(code: Code, value: Value, other: Value) -> Value:
    """`value`, in a form that compares exactly with `other` even if that cannot hold it."""
    if value.type != WEAK_INT or kind(other.dtype) not in (bool, int):
        return value
    if value.number is None:
        return code.cast(value, value.dtype)
    if other.dtype != BOOL and fits(value.number, other.dtype):
        return constant(value.number, other.dtype)
    if value.dtype == FLOAT64:
        # Twice as far out, it stays beyond every integer that is rounded to a float.
        return constant(2.0 * value.number, FLOAT64)
    return constant(value.number, value.dtype)


def without_division(ufunc: _native.Ufunc, a: Value, b: Value) -> tuple[_native.Ufunc, list[Value]]:
    """A shift or a mask for `//` or `%` by a power of two. Processors cannot divide vectors."""
    if kind(b.dtype) is not int or not b.number or b.number < 0 or b.number.bit_count() > 1:
        return ufunc, [a, b]
    if ufunc is _native.remainder:
        return _native.bitwise_and, [a, constant(b.number - 1, b.dtype)]
    return _native.right_shift, [a, constant(b.number.bit_length() - 1, b.dtype)]


def operate(code: Code, node: type[ast.AST], *values: Value) -> Value:
    """The result of an operator. Python's numbers, among themselves, give one too."""
    ufunc, in_python = OPERATORS[node]
    is_weak, last = all(value.type.is_weak for value in values), values[-1]
    if is_weak and all(value.number is not None for value in values):
        is_growing = node in (ast.Pow, ast.LShift) and values[0].type == last.type == WEAK_INT
        if (
            is_growing
            and last.number > MAX_EXACT_EXPONENT
            and (node is ast.LShift or abs(values[0].number) > 1)
        ):
            raise OverflowError("the integer is too large for any dtype")
        # No element may ever get to a division by zero. If one does, NumPy's rules hold.
        with suppress(ZeroDivisionError):
            return constant(in_python(*(value.number for value in values)))
    if is_weak and node not in (ast.BitAnd, ast.BitOr, ast.BitXor):
        values = tuple(as_number(code, value) for value in values)
    if node is ast.Pow and kind(promote(values[0].type, last.type).dtype) is int:
        if is_weak and last.number is not None and last.number < 0:
            values = (code.convert(values[0], WEAK_FLOAT), last)
        elif last.dtype.kind == "i":
            [is_natural] = apply(code, _native.greater_equal, last, constant(0))
            code.require(is_natural, "an integer has a negative power; make the base a float")
    [result] = apply(code, ufunc, *values)
    return weak(result) if is_weak else result


def as_number(code: Code, value: Value) -> Value:
    """Python's bools count as integers."""
    return code.convert(value, WEAK_INT) if value.type == WEAK_BOOL else value


def truth(code: Code, value: Value) -> Value:
    """What `bool` gives."""
    if value.number is not None:
        return constant(bool(value.number))
    return weak(code.cast(value, BOOL))


def choose(
    code: Code, condition: Value, arms: Sequence[Callable[[], Sequence[Value]]]
) -> Sequence[Value]:
    """The values of the first arm where `condition`, a bool, holds, and elsewhere the second's."""
    if condition.number is not None:
        return arms[not condition.number]()
    blocks: list[Block] = [[], []]
    results = []
    for block, arm in zip(blocks, arms, strict=True):
        with code.inside(block):
            results.append(arm())
    if len(results[0]) != len(results[1]):
        raise TypeError("the two arms give different numbers of values")
    types = [promote(a.type, b.type) for a, b in zip(*results, strict=True)]
    for index, block in enumerate(blocks):
        with code.inside(block):
            results[index] = [
                code.adapt(value, own.dtype)
                for value, own in zip(results[index], types, strict=True)
            ]

    if cost(blocks[0] + blocks[1]) <= MAX_SELECTED_COST:
        code.block += blocks[0] + blocks[1]
        selected = (select(code, condition, *pair) for pair in zip(*results, strict=True))
        return [weak(one) if own.is_weak else one for one, own in zip(selected, types, strict=True)]
    variables = [code.variable(own) for own in types]
    for block, values in zip(blocks, results, strict=True):
        with code.inside(block):
            for pair in zip(variables, values, strict=True):
                code.assign(*pair)
    code.add_compound(("if", condition.parts[0], *blocks))
    return [code.read(variable) for variable in variables]


def select(code: Code, condition: Value, a: Value, b: Value) -> Value:
    """One of two values of the same dtype."""
    if a.dtype == BOOL and b.number is False:
        return code.call(_native.bitwise_and, [condition, a], [BOOL])[0]
    if a.dtype == BOOL and a.number is True:
        return code.call(_native.bitwise_or, [condition, b], [BOOL])[0]
    return code.call(_native.where_, [condition, a, b], [a.dtype])[0]


def cost(block: Block) -> float:
    """The operations in `block`. It is infinite unless any element may go through it unasked."""
    costs = (0 if one[0] == "copy" else one[1].cost if one[0] == "call" else None for one in block)
    return sum(float("inf") if one is None else one for one in costs)
