"""The steps of a trace, which can be played again for other shapes and numbers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from .. import _native
from .._device_array import DeviceArray
from .reads import Read


@dataclass(eq=False, slots=True)
class Slot:
    """What an entry of the tape gives: a native term, or a number that depends on shapes."""

    position: int
    value: Any


class Outcome(NamedTuple):
    """What a native plan needs beside its formula. A read is given by its position."""

    # Each read that the plan holds for only one value of, and that value.
    fixed: list[tuple[int, Any]]
    # The index of each of the formula's numbers that is read, its read, and its present value.
    numbers: list[tuple[int, int, Any]]
    # For each result, whether it becomes a NumPy scalar.
    scalars: list[bool]
    # What to return: `i` for result i, `~i` for read i, `[constant]`, or `(make, *templates)`.
    template: Any
    device_class: type[DeviceArray]


class Prepared(NamedTuple):
    """A call that is ready to run."""

    formula: _native._Formula
    plan: _native._Plan
    values: list[Any]
    # That of each of the formula's arrays.
    names: list[str]


@dataclass
class Tape:
    """Each entry is a function of a native formula, and its other arguments."""

    entries: list[tuple[Callable[..., Any], tuple[Any, ...]]] = field(default_factory=list)
    # Where the formula's arrays and numbers come from, in order.
    arrays: list[Read] = field(default_factory=list)
    numbers: list[Read | Slot] = field(default_factory=list)
    # The reads that entries use in any other way.
    fixed: set[Read] = field(default_factory=set)
    results: list[Slot] = field(default_factory=list)
    scalars: list[bool] = field(default_factory=list)
    template: Any = None
    device_class: type[DeviceArray] = DeviceArray

    def play(self, values: list[Any]) -> Prepared:
        """Plans the call whose reads found `values`."""
        formula = _native._Formula()
        made: list[Any] = []
        resolve = partial(_resolve, made, values)
        for function, operands in self.entries:
            made.append(function(formula, *map(resolve, operands)))
        outcome = Outcome(
            [(read.position, resolve(read)) for read in self.fixed],
            [
                (index, source.position, resolve(source))
                for index, source in enumerate(self.numbers)
                if isinstance(source, Read)
            ],
            self.scalars,
            resolve(self.template),
            self.device_class,
        )
        plan = formula.plan(resolve(self.results), outcome)
        return Prepared(formula, plan, values, [read.name for read in self.arrays])


def _resolve(made: list[Any], values: list[Any], given: Any) -> Any:
    if type(given) is Slot:
        return made[given.position]
    if type(given) is Read:
        return values[given.position]
    return map_nested(partial(_resolve, made, values), given)


def map_nested(convert: Callable[[Any], Any], given: Any) -> Any:
    """A tuple, list, dict or slice with each part converted, and anything else as it is."""
    kind = type(given)
    if kind is tuple or kind is list:
        return kind(map(convert, given))
    if kind is dict:
        return {key: convert(part) for key, part in given.items()}
    if kind is slice:
        return slice(convert(given.start), convert(given.stop), convert(given.step))
    if issubclass(kind, tuple) and hasattr(kind, "_make"):
        return given._make(map(convert, given))
    return given
