"""The stand-in for a number: an argument, a global, a length, or arithmetic on those."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from .reads import Read
from .tape import Slot, map_nested
from .trace import NUMBERS, Symbol, Trace, is_symbol


class Number(Symbol):
    """Arithmetic on it is recorded. Any other use pins its value, and so is always right."""

    __slots__ = ("_origin", "_trace")

    def __init__(self, trace: Trace, origin: Read | Slot) -> None:
        self._trace, self._origin = trace, origin

    def _source(self) -> Read | Slot:
        return self._origin

    def _template(self) -> Any:
        return self._origin if isinstance(self._origin, Read) else [self._origin]

    def _pinned(self) -> Any:
        return self._trace.pin(self._origin)

    # It is no subclass of `float`, whose value C code could read unnoticed.
    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self._origin.value)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name in ("dtype", "shape", "ndim", "size"):
            return getattr(self._origin.value, name)
        if name in ("real", "imag"):
            return computed(operator.attrgetter(name), self)
        return getattr(self._pinned(), name)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.array(self._pinned(), dtype)

    def __array_ufunc__(self, ufunc: Any, method: str, /, *inputs: Any, **keywords: Any) -> Any:
        from . import calls

        operands = [*inputs, *keywords.get("out", ()), keywords.get("where")]
        operands += (getattr(ufunc, "_params", None) or {}).values()
        if any(is_symbol(one) and type(one) is not Number for one in operands):
            return NotImplemented
        if method == "__call__" and not keywords and self._trace.is_open:
            if not all(isinstance(one, NUMBERS) for one in inputs):
                return calls.apply(self._trace, ufunc, method, inputs, keywords)
            if not getattr(ufunc, "_params", None):
                return computed(ufunc, *inputs)
        if params := getattr(ufunc, "_params", None):
            ufunc = ufunc._with_params(pinned(params))
        return getattr(ufunc, method)(*pinned(inputs), **pinned(keywords))

    def __array_function__(
        self, function: Any, types: Any, args: tuple[Any, ...], keywords: dict[str, Any]
    ) -> Any:
        if any(issubclass(kind, Symbol) and kind is not Number for kind in types):
            return NotImplemented
        return function(*pinned(args), **pinned(keywords))

    def __bool__(self) -> bool:
        return bool(computed(bool, self))

    def __format__(self, spec: str) -> str:
        return format(self._pinned(), spec)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self._origin.value), (self._pinned(),)

    def __copy__(self) -> "Number":
        return self

    def __deepcopy__(self, _: object) -> "Number":
        return self


def computed(function: Callable[..., Any], *operands: Any) -> Any:
    """`function` of numbers, of which at least one is a stand-in."""
    trace = next(one._trace for one in operands if is_symbol(one))
    if not trace.is_open:
        return function(*pinned(operands))
    return stand_in(trace, trace.compute(function, *operands))


def stand_in(trace: Trace, origin: Read | Slot) -> Any:
    """What the function gets for a computed value. A truth value is pinned, for `if` will come."""
    if isinstance(origin.value, tuple):
        parts = range(len(origin.value))
        return tuple(stand_in(trace, trace.compute(operator.getitem, origin, i)) for i in parts)
    return Number(trace, origin) if is_variable(origin.value) else trace.pin(origin)


def is_variable(value: object) -> bool:
    """Whether `value` is a number that gets a stand-in."""
    if isinstance(value, np.generic):
        return isinstance(value, np.number) or value.dtype.name == "bfloat16"
    return type(value) in (int, float, complex)


def pinned(given: Any) -> Any:
    """`given` with the value of each number inside it."""
    return given._pinned() if type(given) is Number else map_nested(pinned, given)


def _binary(function: Callable[[Any, Any], Any], is_reflected: bool) -> Callable[..., Any]:
    def method(self: Number, other: Any, *modulus: Any) -> Any:
        if is_symbol(other) and type(other) is not Number or isinstance(other, np.ndarray):
            return NotImplemented
        operands = (other, self) if is_reflected else (self, other, *modulus)
        if isinstance(other, NUMBERS):
            return computed(function, *operands)
        return function(*pinned(operands))

    return method


def _unary(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda self, *others: computed(function, self, *others)


def _pinning(function: Callable[[Any], Any]) -> Callable[..., Any]:
    return lambda self: function(self._pinned())


def _add_operators() -> None:
    arithmetic = "add sub mul truediv floordiv mod lshift rshift and or xor".split()
    for name, function in [
        *((name, getattr(operator, f"__{name}__")) for name in arithmetic),
        ("divmod", divmod),
        ("pow", pow),
    ]:
        setattr(Number, f"__{name}__", _binary(function, False))
        setattr(Number, f"__r{name}__", _binary(function, True))
    for name in "lt le eq ne gt ge".split():
        setattr(Number, f"__{name}__", _binary(getattr(operator, name), False))
    unary: list[Any] = [operator.neg, operator.pos, operator.invert, abs, round]
    for function in [*unary, math.floor, math.ceil, math.trunc]:
        setattr(Number, f"__{function.__name__}__", _unary(function))
    for function in (int, float, complex, operator.index, hash, repr, str):
        setattr(Number, f"__{function.__name__}__", _pinning(function))


_add_operators()
