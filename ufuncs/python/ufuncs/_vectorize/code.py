"""Typed values, and the IR that computes them.

A statement is one of these tuples, where an operand is a value's index or `(dtype, number)`, and
a complex number is two operands:

    ("call", callee, operands, indices)     ("if", operand, statements, statements)
    ("copy", index, variable's index)       ("loop", statements)
    ("variable", index, operand)            ("break",) and ("continue",)
    ("assign", index, operand)              ("return", operands) and ("fail", text)
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .. import _native

DType: TypeAlias = np.dtype[Any]
Operand: TypeAlias = int | tuple[DType, Any]
Block: TypeAlias = list[tuple[Any, ...]]

BOOL, INT32, INT64, UINT64, FLOAT32, FLOAT64, COMPLEX128 = map(np.dtype, "?iqQfdD")
WEAK_DTYPES: dict[type, DType] = {bool: BOOL, int: INT64, float: FLOAT64, complex: COMPLEX128}

# Each is a line of a shader, and the time to compile one grows faster than its length.
MAX_VALUES = 20_000
# Mesa's software driver computes wrongly beyond 80 levels, which callees and the rest of a shader
# share. It takes all that follows an early return as one level deeper.
MAX_DEPTH = 50


def kind(dtype: DType) -> type:
    """Python's type for the numbers of `dtype`."""
    return {"b": bool, "i": int, "u": int, "c": complex}.get(dtype.kind, float)


def rank(dtype: DType) -> int:
    """The place of its kind among those, each of which can express the ones before it."""
    return list(WEAK_DTYPES).index(kind(dtype))


def fits(number: int, dtype: DType) -> bool:
    """Whether an integer dtype holds `number`."""
    count = 1 << 8 * dtype.itemsize
    return 0 <= number + (count // 2 if dtype.kind == "i" else 0) < count


class Type(NamedTuple):
    """A dtype, or one of Python's types of numbers, which is weak and has its default dtype."""

    dtype: DType
    is_weak: bool = False

    @property
    def for_numpy(self) -> Any:
        """What `resolve_dtypes` takes."""
        return kind(self.dtype) if self.is_weak and self.dtype != BOOL else self.dtype

    def __str__(self) -> str:
        return kind(self.dtype).__name__ if self.is_weak else str(self.dtype)


WEAK_BOOL, WEAK_INT, WEAK_FLOAT = (Type(dtype, True) for dtype in (BOOL, INT64, FLOAT64))


@cache
def promote(a: Type, b: Type) -> Type:
    """The type of a variable that is given both."""
    dtype = _native.maximum.resolve_dtypes((a.for_numpy, b.for_numpy, None))[2]
    return Type(dtype, a.is_weak and b.is_weak)


@dataclass(frozen=True, eq=False)
class Value:
    """One number. A weak one may be held in a narrower `dtype` than that of its type."""

    type: Type
    dtype: DType
    parts: tuple[Operand, ...]
    # If it is known already.
    number: Any = None


def constant(number: Any, dtype: DType | None = None) -> Value:
    """A Python number, which is weak without a `dtype` that holds it exactly."""
    own = Type(WEAK_DTYPES[type(number)], True) if dtype is None else Type(dtype)
    dtype = own.dtype
    if own == WEAK_INT and not fits(number, INT64):
        dtype = UINT64 if fits(number, UINT64) else FLOAT64
    numbers = (number.real, number.imag) if dtype.kind == "c" else (kind(dtype)(number),)
    return Value(own, dtype, tuple((part_of(dtype), part) for part in numbers), number)


def part_of(dtype: DType) -> DType:
    """The dtype of each real part."""
    return dtype if dtype.kind != "c" else FLOAT32 if dtype.itemsize == 8 else FLOAT64


def weak(value: Value) -> Value:
    """A value of a default dtype, as a Python number."""
    return Value(Type(value.dtype, True), value.dtype, value.parts, value.number)


def may_return(statement: tuple[Any, ...]) -> bool:
    """Whether `statement` has a way out of the function."""
    blocks = {"if": statement[2:], "loop": statement[1:]}.get(statement[0], ())
    inner = (one for block in blocks for one in block)
    return statement[0] in ("return", "fail") or any(map(may_return, inner))


class Code:
    """One function's statements, as they are written."""

    def __init__(self, filename: str) -> None:
        self.slots: list[DType] = []
        self.block: Block = []
        self.filename, self.line = filename, 0
        # The dtypes to which each weak value has been converted, by its first part.
        self.conversions: dict[Operand, set[DType]] = {}
        self._results: dict[object, list[Value]] = {}
        self._depth = 0

    def declare(self, own: Type, dtype: DType | None = None) -> Value:
        """A new value, for a statement to define."""
        dtype, first = own.dtype if dtype is None else dtype, len(self.slots)
        if first >= MAX_VALUES:
            raise TypeError(f"the function computes more than {MAX_VALUES:,} values")
        self.slots += [part_of(dtype)] * (2 if dtype.kind == "c" else 1)
        return Value(own, dtype, tuple(range(first, len(self.slots))))

    @contextmanager
    def inside(self, block: Block) -> Iterator[Block]:
        """Writes to an arm of a branch, or to the body of a loop."""
        if self._depth >= MAX_DEPTH:
            raise TypeError(
                f"branches and loops nest more than {MAX_DEPTH} deep, counting each `elif`, and "
                "each `return` or `assert` that comes before"
            )
        outer = self.block, self._results, self._depth
        self.block, self._results, self._depth = block, dict(self._results), self._depth + 1
        yield block
        self.block, self._results, self._depth = outer

    def add_compound(self, statement: tuple[Any, ...]) -> None:
        """Appends a branch or a loop."""
        self.block.append(statement)
        self._depth += may_return(statement)

    def variable(self, own: Type, initial: Value | None = None) -> Value:
        """A variable that starts as `initial`, or as zero."""
        initial = initial or constant(kind(own.dtype)(0), own.dtype)
        variable = self.declare(own, initial.dtype)
        self._each_part("variable", variable, initial)
        return variable

    def assign(self, variable: Value, value: Value) -> None:
        """Gives `variable` a value, converted to its dtype."""
        self._each_part("assign", variable, self.adapt(value, variable.dtype))

    def read(self, variable: Value) -> Value:
        """What `variable` holds now."""
        value = self.declare(variable.type, variable.dtype)
        self._each_part("copy", value, variable)
        return value

    def _each_part(self, verb: str, target: Value, source: Value) -> None:
        self.block += [(verb, *pair) for pair in zip(target.parts, source.parts, strict=True)]

    def unless(self, condition: Value, statement: tuple[Any, ...]) -> None:
        """Jumps or fails where `condition`, a bool, does not hold."""
        if not condition.number:
            with self.inside([statement]) as arm:
                pass
            self.add_compound(("if", condition.parts[0], [], arm))

    def require(self, condition: Value, problem: str) -> None:
        """Fails the call if `condition`, a bool, does not hold for an element that gets here."""
        self.unless(condition, ("fail", f'{problem} (file "{self.filename}", line {self.line})'))

    def call(
        self,
        ufunc: _native.Ufunc,
        inputs: Sequence[Value],
        outputs: Sequence[DType],
        params: dict[str, Any] | None = None,
    ) -> list[Value]:
        """Calls the loop that has exactly these dtypes, unless that has been done."""
        params, dtypes = params or {}, (*(value.dtype for value in inputs), *outputs)
        operands = [part for value in inputs for part in value.parts]
        numbers = [value.number for value in inputs]
        if None not in numbers and ufunc.__module__ == "ufuncs":
            arrays = (np.array(value.number, value.dtype) for value in inputs)
            known = ufunc(*arrays, signature=dtypes, **params)
            known = known if isinstance(known, tuple) else (known,)
            return [constant(one.item(), dtype) for one, dtype in zip(known, outputs, strict=True)]
        # As text, 0.0 differs from -0.0.
        texts = (part if isinstance(part, int) else repr(part[1]) for part in operands)
        key = (ufunc, dtypes, repr(params), *texts)
        if key not in self._results:
            # Kernels leave a 16-bit float with the precision of `float32`; only a cast rounds it.
            is_cast = ufunc is _native.astype
            held = [
                FLOAT32 if kind(dtype) is float and dtype.itemsize == 2 and not is_cast else dtype
                for dtype in outputs
            ]
            results = [self.declare(Type(dtype)) for dtype in held]
            callee = _native._Callee(ufunc, dtypes, numbers, params)
            self.block.append(("call", callee, operands, [i for r in results for i in r.parts]))
            self._results[key] = [self.cast(*pair) for pair in zip(results, outputs, strict=True)]
        return self._results[key]

    def cast(self, value: Value, dtype: DType) -> Value:
        """What `astype` gives. Every use of a weak value goes through here."""
        if value.type.is_weak:
            self.conversions.setdefault(value.parts[0], set()).add(dtype)
        if value.dtype != dtype:
            return self.call(_native.astype, [value], [dtype])[0]
        if value.number is not None:
            return constant(kind(dtype)(value.number), dtype)
        return Value(Type(dtype), dtype, value.parts)

    def adapt(self, value: Value, dtype: DType) -> Value:
        """A cast, except that a weak integer must fit an integer dtype, as in NumPy."""
        if value.type != WEAK_INT or kind(dtype) is not int:
            return self.cast(value, dtype)
        if value.number is not None and not fits(value.number, dtype):
            raise OverflowError(f"the Python integer {value.number} is out of bounds for {dtype}")
        result = self.cast(value, dtype)
        if value.number is None and not np.can_cast(value.dtype, dtype):
            if dtype.kind == "u" and dtype.itemsize >= value.dtype.itemsize:
                [is_kept] = self.call(_native.less_equal, [constant(0, value.dtype), value], [BOOL])
            else:
                [is_kept] = self.call(
                    _native.equal, [self.cast(result, value.dtype), value], [BOOL]
                )
            self.require(is_kept, f"a Python integer is out of bounds for {dtype}")
        return result

    def convert(self, value: Value, own: Type) -> Value:
        """`value` as a type that its own promotes to."""
        if value.type == own:
            return value
        converted = self.adapt(value, own.dtype)
        return weak(converted) if own.is_weak else converted
