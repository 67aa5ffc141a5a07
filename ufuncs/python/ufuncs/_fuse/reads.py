"""How a trace came by each outside value, so that native code can find and check it again."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

Access = Literal["arguments", "keywords", "root", "item", "attribute", "call"]
Check = Literal["kind", "same", "length", "keys", "array"]


class Instruction(NamedTuple):
    """A read as the native pattern takes it.

    It finds the call's `arguments` or `keywords`; `key` itself, for a `root`; the `item` or
    `attribute` called `key` of its parent; or the result of a `call` of `key` on its parents.

    The value must have exactly the type `kind`. Beyond that, `expected` is the `same` value, its
    `length`, its `keys`, or for an `array` its dtype, its rank and `_is_element`.
    """

    access: Access
    parents: list[int]
    key: Any
    kind: type
    check: Check
    expected: Any


@dataclass(eq=False, slots=True)
class Read:
    """An `Instruction` while it is traced, with the value that it found."""

    access: Access
    parents: tuple["Read", ...]
    key: Any
    value: Any
    name: str
    check: Check = "kind"
    expected: Any = None
    # Whether the function assigned to the place that it reads.
    is_overwritten: bool = False
    # Whether it found a list that the function appended to, or something inside one.
    is_log: bool = False
    position: int = -1

    def expect(self, check: Check, expected: Any) -> None:
        """Sets the check."""
        self.check, self.expected = check, expected


def select(reads: list[Read], wanted: Iterable[Read]) -> list[Read]:
    """Those of `reads` that are wanted or lead to one that is, each given its position."""
    needed = set(wanted)
    for read in reversed(reads):
        if read in needed:
            needed.update(read.parents)
    selected = [read for read in reads if read in needed]
    for position, read in enumerate(selected):
        read.position = position
    return selected


def guards(reads: list[Read]) -> list[Read]:
    """Those of `reads` that a call must pass even if the formula makes no use of their values."""
    for read in reads:
        read.is_log |= any(parent.is_log for parent in read.parents)
    found = (read for read in reads if read.access not in ("call", "root"))
    return [read for read in found if not read.is_overwritten and not read.is_log]


def instruction(read: Read) -> Instruction:
    """The native form of a selected read."""
    parents = [parent.position for parent in read.parents]
    return Instruction(read.access, parents, read.key, type(read.value), read.check, read.expected)
