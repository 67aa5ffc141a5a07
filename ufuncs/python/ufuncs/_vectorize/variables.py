"""Python's local variables.

Each has one type throughout, the promotion of all that it is given. A function is translated again
and again, until a pass has assumed nothing that it then found to be wrong.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

from .code import BOOL, WEAK_BOOL, Code, Type, Value, constant, promote


@dataclass
class Findings:
    """What the passes so far have learnt. It only ever grows."""

    # By a variable's name, or by an output's index.
    types: dict[str | int, Type] = field(default_factory=dict)
    # Those that are read where they have no one known value, and so need a variable in the IR.
    stored: set[str] = field(default_factory=set)
    # Those that are read where they may have no value at all.
    checked: set[str] = field(default_factory=set)
    is_stale: bool = False

    def widen(self, key: str | int, given: Type) -> Type:
        """The type of a variable or an output, now that it is `given` this one."""
        old = self.types.setdefault(key, given)
        self.types[key] = new = promote(old, given)
        self.is_stale |= new != old
        return new


@dataclass
class Flow:
    """What holds at one point of the function."""

    known: dict[str, Value] = field(default_factory=dict)
    bound: set[str] = field(default_factory=set)

    def copy(self) -> "Flow":
        """One that can change apart."""
        return Flow(dict(self.known), set(self.bound))

    def after(self, ends: list["Flow"]) -> "Flow":
        """What holds where paths that start here, and have these ends, come together."""
        kept = (
            item for item in self.known.items() if all(item in end.known.items() for end in ends)
        )
        return Flow(dict(kept), set.intersection(*(end.bound for end in ends)))


class Variables:
    """Reads and writes the variables in one pass."""

    def __init__(self, code: Code, findings: Findings) -> None:
        self.code, self.findings, self.flow = code, findings, Flow()
        # Sorted, so that equal functions give equal code.
        self._stores = {
            name: code.variable(findings.types[name]) for name in sorted(findings.stored)
        }
        self._flags = {name: code.variable(Type(BOOL)) for name in sorted(findings.checked)}

    def read(self, name: str) -> Value:
        """The value of `name` here."""
        if name not in self.flow.bound:
            if name in self._flags:
                self.code.require(self.code.read(self._flags[name]), f"`{name}` has no value yet")
            self.findings.is_stale |= name not in self._flags
            self.findings.checked.add(name)
            self.flow.bound.add(name)
        if name not in self.flow.known:
            # A later line of a loop may be the first to assign it. Everything promotes from this.
            own = self.findings.types.setdefault(name, WEAK_BOOL)
            store = self._stores.get(name)
            self.flow.known[name] = self.code.read(store) if store else self.code.declare(own)
            self.findings.is_stale |= store is None
            self.findings.stored.add(name)
        return self.flow.known[name]

    def write(self, name: str, value: Value) -> None:
        """Assigns to `name`."""
        value = self.code.convert(value, self.findings.widen(name, value.type))
        if name in self._stores and self._stores[name].type == value.type:
            self.code.assign(self._stores[name], value)
        if name in self._flags and name not in self.flow.bound:
            self.code.assign(self._flags[name], constant(True))
        self.flow.known[name] = value
        self.flow.bound.add(name)

    def forget(self, names: Iterable[str]) -> None:
        """Drops the known values of variables that a loop is about to change."""
        for name in names:
            self.flow.known.pop(name, None)
