"""Namespaces that lift each value when it is first looked up: globals, and users' objects."""

import functools
import inspect
import types
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from .reads import Read
from .tracer import is_instance, length

if TYPE_CHECKING:
    from .lift import Lifter

# What Python reads from a function's globals without asking a subclass of `dict`.
MODULE_NAMES = ("__builtins__", "__name__", "__package__", "__spec__")

BUILTINS = {"len": length, "isinstance": is_instance}

# A class's special methods that a proxy does not take over.
OWN_METHODS = {
    f"__{name}__"
    for name in "new init del getattr getattribute setattr delattr get set set_name".split()
}


class Globals(dict[str, Any]):
    """The globals of a lifted function."""

    def __init__(self, lifter: "Lifter", read: Read) -> None:
        self.lifter, self.read, self.real = lifter, read, read.value
        super().__init__({name: self.real[name] for name in MODULE_NAMES if name in self.real})
        # What each name held before the function assigned to it.
        self.found = dict(self)

    def __missing__(self, name: str) -> Any:
        if name in BUILTINS and name not in self.real:
            return BUILTINS[name]
        value = self.real[name]
        if self.lifter.trace.is_open:
            read = self.lifter.trace.read("item", [self.read], name, value, name)
            value = self[name] = self.found[name] = self.lifter.lift(read)
        return value


class Proxy:
    """An object, class or module of the user's. Methods and properties get the proxy as `self`."""

    def __init__(self, lifter: "Lifter", read: Read) -> None:
        object.__setattr__(self, "state", (lifter, read, read.value, {}))

    def __getattribute__(self, name: str) -> Any:
        lifter, read, target, found = object.__getattribute__(self, "state")
        trace = lifter.trace
        if name == "__class__" or not trace.is_open:
            return getattr(target, name)
        if name not in found:
            member = inspect.getattr_static(type(target), name, None)
            if type(member) is property:
                return trace.lift_root(member.fget)(self)
            if not hasattr(target, name):
                trace.pin(trace.compute(hasattr, read, name))
            label = f"{read.name}.{name}"
            attribute = trace.read("attribute", [read], name, getattr(target, name), label)
            found[name] = lifter.lift(attribute)
        return found[name]

    def __setattr__(self, name: str, value: Any) -> None:
        lifter, _, target, found = object.__getattribute__(self, "state")
        if not lifter.trace.is_open:
            setattr(target, name, value)
        elif name not in found or found[name] is not value:
            setattr(target, name, lifter.replacing(found.get(name), value))
            found[name] = value

    def __eq__(self, other: object) -> bool:
        return bool(_pinned(self) == (_pinned(other) if is_proxy(other) else other))

    def __hash__(self) -> int:
        return hash(_pinned(self))

    def __repr__(self) -> str:
        return repr(_pinned(self))


def is_proxy(value: object) -> bool:
    """Whether `value` is a proxy, whose `__class__` says otherwise."""
    return issubclass(type(value), Proxy)


def _pinned(proxy: object) -> Any:
    lifter, read, target, _ = object.__getattribute__(proxy, "state")
    lifter.trace.pin(read)
    return target


@functools.lru_cache(maxsize=256)
def proxy_class(kind: type) -> type[Proxy]:
    """The proxy for instances of `kind`, with its special methods."""

    def forward(name: str) -> Callable[..., Any]:
        return lambda self, *args, **keywords: getattr(self, name)(*args, **keywords)

    members: dict[str, Any] = {
        name: forward(name)
        for name in dir(kind)
        if name.startswith("__")
        and name not in OWN_METHODS
        and isinstance(inspect.getattr_static(kind, name, None), types.FunctionType)
    }
    if issubclass(kind, type):
        members["__call__"] = lambda self, *args, **keywords: _pinned(self)(*args, **keywords)
        members["__instancecheck__"] = lambda self, value: isinstance(value, _pinned(self))
    return type(kind.__name__, (Proxy,), {"__hash__": Proxy.__hash__} | members)
