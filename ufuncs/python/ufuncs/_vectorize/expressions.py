"""Translates expressions."""

import ast
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .. import _native
from . import library
from .arithmetic import apply, choose, operate, truth
from .code import BOOL, Code, Value, constant, weak
from .source import Source
from .variables import Variables


class Expressions:
    """Writes the code for one function's expressions. After an error, `code.line` is its line."""

    def __init__(
        self, source: Source, captured: dict[str, Any], code: Code, variables: Variables
    ) -> None:
        self.source, self.captured, self.code, self.variables = source, captured, code, variables

    def one(self, node: ast.expr) -> Value:
        """The value of an expression that is no tuple."""
        values = self.all(node)
        if len(values) != 1 or isinstance(node, ast.Tuple):
            raise TypeError("a tuple can only be returned, unpacked or indexed")
        return values[0]

    def all(self, node: ast.expr) -> Sequence[Value]:
        """The value of an expression, or the values of a tuple."""
        outer, self.code.line = self.code.line, node.lineno
        result = self._evaluate(node)
        self.code.line = outer
        return [result] if isinstance(result, Value) else result

    def test(self, node: ast.expr) -> Value:
        """Whether an expression is true."""
        if not isinstance(node, ast.BoolOp):
            return truth(self.code, self.one(node))
        return self._connect(node.op, node.values, self.test, lambda _, known: constant(known))

    def _evaluate(self, node: ast.expr) -> Value | Sequence[Value]:
        code = self.code
        if name := self.source.global_name(node):
            return literal(self.captured[name], name)
        match node:
            case ast.Constant(number):
                return literal(number, repr(number))
            case ast.Name(name):
                return self.variables.read(name)
            case ast.Tuple(elements):
                return [self.one(element) for element in elements]
            case ast.Attribute(owner, "real" | "imag" as name):
                return library.component(code, self.one(owner), name)
            case ast.UnaryOp(ast.Not(), operand):
                return weak(code.call(_native.invert, [self.test(operand)], [BOOL])[0])
            case ast.UnaryOp(op, operand):
                return operate(code, type(op), self.one(operand))
            case ast.BinOp(left, op, right):
                return operate(code, type(op), self.one(left), self.one(right))
            case ast.BoolOp(op, operands):
                return self._connect(op, operands, self.one, decided)
            case ast.Compare(left, ops, others):
                return self._compare(self.one(left), ops, others)
            case ast.IfExp(test, first, second):
                arms = (lambda: self.all(first), lambda: self.all(second))
                return self._choose(self.test(test), *arms)
            case ast.Call():
                return self._call(node)
            case ast.Subscript(owner, index):
                values, place = self.all(owner), self.one(index).number
                if len(values) > 1 and type(place) is int and -len(values) <= place < len(values):
                    return values[place]
                raise TypeError("only a tuple can be indexed, with a constant that is in range")
        raise TypeError("a number has only `real`, `imag` and `conjugate()` here")

    def _choose(self, condition: Value, *arms: Callable[[], Sequence[Value]]) -> Sequence[Value]:
        def apart(arm: Callable[[], Sequence[Value]]) -> Sequence[Value]:
            before = self.variables.flow.copy()
            values = arm()
            self.variables.flow = before
            return values

        return choose(self.code, condition, [lambda: apart(arms[0]), lambda: apart(arms[1])])

    def _connect(
        self,
        op: ast.boolop,
        operands: list[ast.expr],
        evaluate: Callable[[ast.expr], Value],
        outcome: Callable[[Value, bool], Value],
    ) -> Value:
        """`and` or `or`. `outcome` gives the result from an operand whose truth decides it."""
        is_or, result = isinstance(op, ast.Or), evaluate(operands[0])
        for operand in operands[1:]:
            arms = [lambda: [evaluate(operand)], lambda: [outcome(result, is_or)]]  # noqa: B023
            [result] = self._choose(truth(self.code, result), *(arms[::-1] if is_or else arms))
        return result

    def _compare(self, left: Value, ops: list[ast.cmpop], others: list[ast.expr]) -> Value:
        right = self.one(others[0])
        holds = operate(self.code, type(ops[0]), left, right)
        if len(ops) == 1:
            return holds
        arms = (
            lambda: [self._compare(right, ops[1:], others[1:])],
            lambda: [decided(holds, False)],
        )
        return self._choose(holds, *arms)[0]

    def _call(self, node: ast.Call) -> Value | Sequence[Value]:
        name = self.source.global_name(node.func)
        if name is None:
            match node:
                case ast.Call(ast.Attribute(owner, "conjugate"), [], []):
                    return library.like_operator(_native.conjugate, self.code, self.one(owner))
            raise TypeError("a number has no method but `conjugate()` here, and cannot be called")
        callee, values = self.captured[name], [self.one(argument) for argument in node.args]
        if isinstance(callee, _native.Ufunc):
            params = {str(keyword.arg): self.one(keyword.value).number for keyword in node.keywords}
            if None in params.values():
                raise TypeError(f"the keywords of `{name}` must be constants")
            if len(values) != callee.nin:
                raise TypeError(f"`{name}` takes {callee.nin} argument(s), not {len(values)}")
            if loop_for := getattr(callee, "_loop_for", None):
                callee = loop_for(tuple(value.type for value in values))
            return apply(self.code, callee, *values, **params)
        function = library.lookup(callee)
        if function is None:
            use = "can only follow `for … in`" if callee is range else "is no function"
            raise TypeError(f"`{name}` {use}")
        if node.keywords:
            raise TypeError(f"`{name}` takes no keywords here")
        library.check_arguments(function, name, len(values))
        return function(self.code, *values)


def decided(value: Value, known: bool) -> Value:
    """`value`, in an arm where its truth is `known`."""
    if value.dtype != BOOL:
        return value
    return constant(known, None if value.type.is_weak else BOOL)


def literal(number: Any, name: str) -> Value:
    """A constant for one of Python's numbers, or NumPy's."""
    if isinstance(number, np.generic):
        return constant(number.item(), number.dtype)
    if not isinstance(number, int | float | complex):
        raise TypeError(f"`{name}` is not a number")
    return constant(number)
