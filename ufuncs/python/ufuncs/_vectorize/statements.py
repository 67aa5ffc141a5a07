"""Translates a function for one combination of types."""

import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .. import _native
from .arithmetic import apply, choose, operate
from .code import (
    INT32,
    INT64,
    WEAK_INT,
    Block,
    Code,
    DType,
    Operand,
    Type,
    Value,
    constant,
    fits,
    kind,
    rank,
)
from .expressions import Expressions
from .source import Source, assigned, walk
from .variables import Findings, Flow, Variables


@dataclass
class Translation:
    """One loop, as `_native._define` takes it."""

    inputs: list[DType]
    outputs: list[DType]
    slots: list[DType]
    body: Block
    identity: Any = None


def translate(
    source: Source,
    captured: dict[str, Any],
    inputs: Sequence[Type],
    outputs: Sequence[DType | None],
) -> Translation:
    """The loop for `inputs`. An output without a dtype takes that of what is returned."""
    findings, dtypes, may_narrow = Findings(), [own.dtype for own in inputs], True
    while True:
        code, findings.is_stale = Code(source.filename), False
        arguments = [code.declare(*pair) for pair in zip(inputs, dtypes, strict=True)]
        code.line = source.tree.lineno
        try:
            Statements(source, captured, code, findings, outputs).function(arguments)
        except RecursionError:
            raise source.error(code.line, "the function nests too deeply") from None
        except (TypeError, ValueError, OverflowError) as error:
            raise source.error(code.line, error, type(error)) from None
        if findings.is_stale:
            continue
        narrowed = [taken_as(code, argument) for argument in arguments]
        if not may_narrow or narrowed == dtypes:
            break
        dtypes, may_narrow = narrowed, False
    returned = (findings.types[index].dtype for index in range(len(outputs)))
    results = [
        found if given is None else given for found, given in zip(returned, outputs, strict=True)
    ]
    return Translation(dtypes, results, code.slots, code.block)


def taken_as(code: Code, argument: Value) -> DType:
    """The dtype in which to pass an argument. A weak one is best converted once, by the caller."""
    dtypes = code.conversions.get(argument.parts[0], set())
    only = next(iter(dtypes)) if len(dtypes) == 1 else argument.dtype
    return only if rank(only) >= rank(argument.dtype) else argument.dtype


@dataclass
class Loop:
    """A loop whose body is being translated."""

    # Writes what ends a trip.
    advance: Callable[[], None] = lambda: None
    breaks: list[Flow] = field(default_factory=list)
    trips: list[Flow] = field(default_factory=list)


class Statements:
    """One pass. Its methods say whether control can go on after what they have translated."""

    def __init__(
        self,
        source: Source,
        captured: dict[str, Any],
        code: Code,
        findings: Findings,
        outputs: Sequence[DType | None],
    ) -> None:
        self.source, self.captured, self.code, self.outputs = source, captured, code, outputs
        self.findings, self.variables = findings, Variables(code, findings)
        self.expressions = Expressions(source, captured, code, self.variables)
        self.loops: list[Loop] = []

    def function(self, arguments: list[Value]) -> None:
        """Translates the whole function."""
        for pair in zip(self.source.inputs, arguments, strict=True):
            self.variables.write(*pair)
        if self._block(self.source.body) or 0 not in self.findings.types:
            self.code.line = self.source.body[-1].lineno
            raise TypeError("the function must end with a `return` of a value, on every path")

    def _block(self, nodes: list[ast.stmt]) -> bool:
        return all(self._statement(node) for node in nodes)

    def _statement(self, node: ast.stmt) -> bool:
        code, expressions = self.code, self.expressions
        code.line = node.lineno
        match node:
            case ast.Assign(targets, value):
                values = expressions.all(value)
                for target in targets:
                    self._assign(target, values)
            case ast.AnnAssign(target, value=ast.expr() as value):
                self._assign(target, expressions.all(value))
            case ast.AugAssign(target, op, value):
                operands = expressions.one(target), expressions.one(value)
                self._assign(target, [operate(code, type(op), *operands)])
            case ast.Expr(value) if not isinstance(value, ast.Constant):
                expressions.all(value)
            case ast.Assert(test, message):
                holds = expressions.test(test)
                code.require(holds, assertion_text(test, message))
                if isinstance(test, ast.Constant) and not holds.number:
                    code.block[-1:] = code.block[-1][3]
                    return False
            case ast.If():
                return self._branch(node)
            case ast.While():
                return self._repeat(node, Loop(), lambda: expressions.test(node.test))
            case ast.For():
                return self._count(node)
            case ast.Break():
                self.loops[-1].breaks.append(self.variables.flow.copy())
                code.block.append(("break",))
                return False
            case ast.Continue():
                self._end_trip()
                code.block.append(("continue",))
                return False
            case ast.Return(value):
                self._return([] if value is None else expressions.all(value))
                return False
        return True

    def _assign(self, target: ast.expr, values: Sequence[Value]) -> None:
        match target:
            case ast.Name(name) if len(values) == 1:
                self.variables.write(name, values[0])
            case ast.Name():
                raise TypeError("a variable cannot hold a tuple; unpack it")
            case ast.Tuple(targets) if len(targets) == len(values):
                for one, value in zip(targets, values, strict=True):
                    self._assign(one, [value])
            case ast.Tuple(targets):
                raise TypeError(f"cannot unpack {len(values)} value(s) into {len(targets)}")
            case _:
                raise TypeError("only a variable can be assigned")

    def _return(self, values: Sequence[Value]) -> None:
        if len(values) != len(self.outputs):
            raise TypeError(f"this returns {len(values)} value(s), not {len(self.outputs)}")
        results: list[Operand] = []
        for index, (value, given) in enumerate(zip(values, self.outputs, strict=True)):
            found = self.findings.widen(index, value.type if given is None else Type(given))
            if value.dtype.kind == "c" and found.dtype.kind != "c":
                raise TypeError(f"this returns {value.type}, which {found} cannot hold")
            results += self.code.adapt(value, found.dtype).parts
        self.code.block.append(("return", results))

    def _branch(self, node: ast.If) -> bool:
        holds = self.expressions.test(node.test)
        if holds.number is not None:
            return self._block(node.body if holds.number else node.orelse)
        before, arms, ends = self.variables.flow, [], []
        for nodes in (node.body, node.orelse):
            self.variables.flow = before.copy()
            with self.code.inside([]) as arm:
                ends += [self.variables.flow] if self._block(nodes) else []
            arms.append(arm)
        self.code.add_compound(("if", holds.parts[0], *arms))
        return self._join(before, ends)

    def _join(self, before: Flow, ends: list[Flow]) -> bool:
        self.variables.flow = before.after(ends) if ends else before
        return bool(ends)

    def _repeat(
        self,
        node: ast.While | ast.For,
        loop: Loop,
        test: Callable[[], Value],
        start_trip: Callable[[], None] = lambda: None,
        is_entered: bool = False,
    ) -> bool:
        self.variables.forget(assigned(walk([node])))
        before = self.variables.flow.copy()
        self.loops.append(loop)
        with self.code.inside([]) as body:
            holds = test()
            self.code.unless(holds, ("break",))
            start_trip()
            if self._block(node.body):
                self._end_trip()
        self.loops.pop()
        self.code.add_compound(("loop", body))
        exits = [] if holds.number else loop.trips if is_entered else [before]
        if is_entered and not exits and not loop.breaks:
            # The first trip returns, but the IR does not show that the test lets it start.
            self.code.block.append(("fail", "unreachable"))
        return self._join(before, loop.breaks + exits)

    def _end_trip(self) -> None:
        self.loops[-1].trips.append(self.variables.flow.copy())
        self.loops[-1].advance()

    def _count(self, node: ast.For) -> bool:
        code, (start, stop, step) = self.code, self._range(node.iter)
        # Half the bytes on a processor, and half the instructions or fewer on a GPU.
        is_narrow = step.number is not None and all(
            fits(abs(end.number) + abs(step.number), INT32)
            if end.number is not None
            else np.can_cast(end.dtype, INT32) and abs(step.number) == 1
            for end in (start, stop)
        )
        start, stop, step = (
            code.adapt(one, INT32 if is_narrow else INT64) for one in (start, stop, step)
        )
        code.require(operate(code, ast.NotEq, step, constant(0)), "the step of `range` is zero")
        ascends = operate(code, ast.Gt, step, constant(0))
        counter, index = code.variable(WEAK_INT, start), start

        def is_inside(value: Value) -> Value:
            arms = (
                lambda: apply(code, _native.less, value, stop),
                lambda: apply(code, _native.greater, value, stop),
            )
            return choose(code, ascends, arms)[0]

        def test() -> Value:
            nonlocal index
            index = code.read(counter)
            return is_inside(index)

        def advance() -> None:
            code.assign(counter, apply(code, _native.add, code.cast(index, index.dtype), step)[0])

        is_entered = (
            None not in (start.number, stop.number, step.number) and is_inside(start).number
        )
        return self._repeat(
            node, Loop(advance), test, lambda: self._assign(node.target, [index]), is_entered
        )

    def _range(self, node: ast.expr) -> list[Value]:
        """The start, the stop and the step."""
        match node:
            case ast.Call(func, arguments, []) if (
                self.captured.get(self.source.global_name(func) or "") is range
                and 1 <= len(arguments) <= 3
            ):
                values = [self.expressions.one(argument) for argument in arguments]
            case _:
                raise TypeError("`for` takes only a `range`, with one to three arguments")
        for value in values:
            if kind(value.type.dtype) not in (bool, int):
                raise TypeError(f"`range` needs integers, not {value.type}")
        return [constant(0)] * (len(values) == 1) + values + [constant(1)] * (len(values) < 3)


def assertion_text(test: ast.expr, message: ast.expr | None) -> str:
    """What a failed `assert` says."""
    match message:
        case None:
            return f"assert {ast.unparse(test)}"
        case ast.Constant(str() as text):
            return text
    raise TypeError("the message of `assert` must be a plain string")
