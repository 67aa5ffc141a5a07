"""One run of a function on stand-ins, and what it records."""

import functools
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from .. import _native
from .._device_array import DeviceArray
from .errors import Mismatch, locate, refusal
from .reads import Access, Read, guards, instruction, select
from .tape import Slot, Tape, map_nested

NUMBERS = (int, float, complex, np.generic)


class Symbol:
    """A stand-in for an array or a number."""

    __slots__ = ()
    _trace: "Trace"

    def _source(self) -> Read | Slot:
        """What an entry of the tape takes for it."""
        raise NotImplementedError

    def _template(self) -> Any:
        """Its part of `Outcome.template`, as a result of the function."""
        raise NotImplementedError


class Trace:
    """The reads and the tape. Each step also goes to a formula at once, for its shape and dtype."""

    lift_root: Callable[[Any], Any]

    def __init__(self) -> None:
        self.formula = _native._Formula()
        self.tape = Tape()
        self.reads: list[Read] = []
        # The reads whose very values the function has acted on.
        self.pinned: set[Read] = set()
        # The class of the results, once there is a device array.
        self.device_class: type[DeviceArray] | None = None
        self.number_terms: dict[Read | Slot, Slot] = {}
        self.has_stores = False
        self.is_open = True

    def read(
        self, access: Access, parents: Iterable[Read], key: Any, value: Any, name: str = ""
    ) -> Read:
        """Records that `value` was found."""
        self.check_open()
        self.reads.append(Read(access, tuple(parents), key, value, name))
        return self.reads[-1]

    def root(self, value: Any, name: str = "") -> Read:
        """A read that always finds `value`."""
        return self.read("root", (), value, value, name)

    def record(self, function: Callable[..., Any], *operands: Any) -> Slot:
        """Adds `function(formula, *operands)` to the tape. Operands may hold stand-ins."""
        return self._append(function, tuple(map(self._refer, operands)))

    def array_term(self, read: Read) -> Slot:
        """Declares an array as an argument of the formula."""
        slot = self._append(_native._Formula.array, (read,))
        self.tape.arrays.append(read)
        return slot

    def constant_term(self, array: Any) -> Slot:
        """The term of an array that is no stand-in. A host array is copied, as it may change."""
        if isinstance(array, DeviceArray):
            self.meet_device_array(array)
        else:
            array = np.array(array) if self.device_class is None else _native._copy(array, True)
        return self.array_term(self.root(array, "a constant"))

    def number_term(self, source: Read | Slot) -> Slot:
        """Declares a number that may have another value in another call."""
        if source not in self.number_terms:
            self.number_terms[source] = self._append(_native._Formula.number, (source,))
            self.tape.numbers.append(source)
        return self.number_terms[source]

    def compute(self, function: Callable[..., Any], *operands: Any) -> Read | Slot:
        """Calls a function of numbers. It is a read if it can be, since those need no new plan."""
        sources = [self._own(one)._source() if is_symbol(one) else one for one in operands]
        try:
            if any(type(source) is Slot for source in sources):
                return self.record(_call, function, *sources)
            parents = [one if type(one) is Read else self.root(one) for one in sources]
            return self.read("call", parents, function, function(*(one.value for one in parents)))
        except Exception:
            # The function may catch the error, which other values would not raise.
            for source in sources:
                if type(source) in (Read, Slot):
                    self.pin(source)
            raise

    def pin(self, source: Read | Slot) -> Any:
        """The value of `source`. The trace then holds for no other."""
        if self.is_open and isinstance(source, Slot):
            self.record(_expect, source, repr(source.value))
        elif self.is_open and isinstance(source, Read):
            source.expect("same", source.value)
            self.pinned.add(source)
        return source.value

    def meet_device_array(self, array: DeviceArray) -> None:
        """Notes that the formula is on the GPU."""
        if self.device_class is None or isinstance(array, self.device_class):
            self.device_class = type(array)

    def finish(
        self, result: Any, function: Callable[..., Any]
    ) -> tuple[_native._Pattern, list[Any], bool]:
        """The pattern, what its reads found, and whether later calls may use it."""
        tape, returned = self.tape, []

        def template(value: Any) -> Any:
            if is_symbol(value):
                part = self._own(value)._template()
                returned.extend([part] if type(part) is Read else [])
                return part
            if isinstance(value, np.ndarray | DeviceArray):
                return self.result(self.constant_term(value), False)
            if isinstance(value, dict):
                return functools.partial(_dict, list(value)), *map(template, value.values())
            if isinstance(value, tuple | list):
                return getattr(value, "_make", type(value)), *map(template, value)
            if value is None or isinstance(value, (*NUMBERS, str, np.dtype)):
                return [value]
            kind = value.__class__.__name__
            problem = f"cannot return a {kind}, only arrays, numbers, tuples, lists and dicts"
            raise refusal(problem, function)

        def positioned(part: Any) -> Any:
            return ~part.position if type(part) is Read else map_nested(positioned, part)

        outline = template(result)
        sources = [*tape.arrays, *tape.numbers, *tape.fixed, *self.pinned, *returned]
        used = [source for source in sources if isinstance(source, Read)]
        # A number that the function only updates, such as a count of calls, may have any value.
        is_cacheable = not any(read.is_overwritten for read in select(self.reads, used))
        reads = select(self.reads, [*used, *guards(self.reads)])
        tape.template = positioned(outline)
        tape.device_class = self.device_class or DeviceArray
        arrays = [read.position for read in tape.arrays]
        pattern = _native._Pattern([instruction(read) for read in reads], arrays, tape)
        return pattern, [read.value for read in reads], is_cacheable

    def result(self, term: Slot, is_scalar: bool) -> int:
        """The index of `term` among the formula's results."""
        if term not in self.tape.results:
            self.tape.results.append(term)
            self.tape.scalars.append(is_scalar)
        return self.tape.results.index(term)

    def close(self) -> None:
        """Lets go of the call's arrays, which the tape would otherwise keep alive."""
        self.is_open = False
        for read in self.reads:
            if not isinstance(read.value, NUMBERS):
                read.value = None
        del self.formula, self.lift_root

    def check_open(self) -> None:
        """Refuses a stand-in that has outlived its trace."""
        if not self.is_open:
            raise refusal("an array has escaped from a fused function; return it instead")

    def _own(self, symbol: Symbol) -> Symbol:
        if symbol._trace is not self:
            raise refusal("an array has escaped from a fused function; return it instead")
        return symbol

    def _refer(self, operand: Any) -> Any:
        source = self._own(operand)._source() if is_symbol(operand) else operand
        if type(source) is Read:
            self.tape.fixed.add(source)
        return map_nested(self._refer, source)

    def _append(self, function: Callable[..., Any], operands: tuple[Any, ...]) -> Slot:
        self.check_open()
        try:
            value = function(self.formula, *map(_value, operands))
        except Exception as error:
            locate(error)
            raise
        self.tape.entries.append((function, operands))
        return Slot(len(self.tape.entries) - 1, value)


def is_symbol(value: object) -> bool:
    """Whether `value` is a stand-in. `isinstance` would ask a proxy for its class."""
    return issubclass(type(value), Symbol)


def trace_of(given: Any) -> Trace | None:
    """The running trace of any stand-in inside `given`."""
    if is_symbol(given):
        trace: Trace = given._trace
        return trace if trace.is_open else None
    if not issubclass(type(given), tuple | list | dict):
        return None
    parts = given.values() if isinstance(given, dict) else given
    return next(filter(None, map(trace_of, parts)), None)


def _value(operand: Any) -> Any:
    return operand.value if type(operand) in (Read, Slot) else map_nested(_value, operand)


def _call(_: object, function: Callable[..., Any], *operands: Any) -> Any:
    return function(*operands)


def _expect(_: object, value: Any, expected: str) -> None:
    if repr(value) != expected:
        raise Mismatch


def _dict(keys: list[Any], values: tuple[Any, ...]) -> dict[Any, Any]:
    return dict(zip(keys, values, strict=True))
