"""Replacing the arrays and numbers that a function can reach by stand-ins.

The function itself is left alone, since other threads may be running it. Its copy has other globals
and cells, and so have the copies of the user's functions and containers that it finds there.
"""

import contextlib
import copy
import functools
import operator
import sys
import types
from collections.abc import Callable, Iterable
from typing import Any

from .. import _native
from .._device_array import DeviceArray
from .errors import refusal
from .modules import replacement
from .number import Number, is_variable
from .proxies import Globals, proxy_class
from .reads import Access, Read
from .tape import map_nested
from .trace import Trace
from .tracer import Tracer, is_plain_array, refuse_foreign

# A longer list or tuple is data: it is compared at each call, and its items get no stand-ins.
MAX_ITEMS = 256


class Lifter:
    """Gives the stand-in for the value of a read, and sets the check that the read needs."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        trace.lift_root = self.root
        # By the id of each original, its first read and its stand-in; and the reverse.
        self.lifted: dict[int, tuple[Read, Any]] = {}
        self.originals: dict[int, Any] = {}
        # Each copy that the function may assign to: its first contents, itself and its original.
        self.copies: list[tuple[dict[Any, Any], Any, Any]] = []
        # The reads of the objects that have proxies, by class.
        self.objects: dict[type, list[Read]] = {}
        # Those of fused functions. They count as the user's, even if they are installed.
        self.packages: set[str] = set()
        self.arrays: list[Tracer] = []
        self.is_in_arguments = False

    def arguments(
        self, args: tuple[Any, ...], keywords: dict[str, Any] | None, names: list[str]
    ) -> tuple[tuple[Any, ...], dict[str, Any] | None]:
        """The stand-ins for the arguments of a call."""
        self.is_in_arguments = True
        read = self.trace.read("arguments", (), None, args)
        read.expect("length", len(args))
        labels = [*names, *(f"argument {index}" for index in range(len(names), len(args)))]
        args = tuple(self._part(read, "item", index, labels[index]) for index in range(len(args)))
        keywords = self.lift(self.trace.read("keywords", (), None, keywords))
        self.is_in_arguments = False
        # The arrays of `ufuncs.gpu` take host operands, and plain device arrays refuse them.
        for array in self.arrays:
            array._may_move = getattr(self.trace.device_class, "_stays", False)
        return args, keywords

    def root(self, function: Any) -> Any:
        """The lifted form of a function that is known to be the same at every call."""
        self.packages.add(_package(getattr(function, "__module__", None)))
        return self.lift(self.trace.root(function))

    def lift(self, read: Read) -> Any:
        """The stand-in for what `read` found."""
        value = read.value
        kind: Any = type(value)
        if is_plain_array(value):
            return self._array(read)
        if is_variable(value):
            return Number(self.trace, read)
        if kind is Number and not value._trace.is_open:
            return self.trace.pin(read)._pinned()
        if kind is Tracer:
            raise refusal("an array has escaped from a fused function; return it instead")
        if id(value) in self.lifted:
            first, stand_in = self.lifted[id(value)]
            self.trace.pin(self.trace.compute(operator.is_, first, read))
            return stand_in
        if self.is_in_arguments:
            refuse_foreign(value)
        if issubclass(kind, _native._Dispatcher):
            read.expect("same", value)
            return _Inlined(self, value)
        if kind is types.FunctionType and self._is_own(value.__globals__.get("__name__")):
            return self._function(read)
        if kind is types.MethodType:
            function, instance = (
                self._part(read, "attribute", n) for n in ("__func__", "__self__")
            )
            return types.MethodType(function, instance)
        if kind is functools.partial:
            parts = (self._part(read, "attribute", name) for name in ("func", "args", "keywords"))
            function, args, keywords = parts
            return functools.partial(function, *args, **keywords)
        if kind is list or kind is tuple or (issubclass(kind, tuple) and hasattr(kind, "_make")):
            return self._sequence(read)
        if issubclass(kind, dict) and kind.__module__ in ("builtins", "collections"):
            read.expect("keys", tuple(value))
            return self._fill(read, self._note(read, copy.copy(value)), list(value))
        if self._is_namespace(value):
            self.objects.setdefault(kind, []).append(read)
            return self._note(read, proxy_class(kind)(self, read))
        read.expect("same", value)
        return replacement(value)

    def settle(self, function: Callable[..., Any]) -> None:
        """Passes on what the function assigned to copies, now that it has returned."""
        for before, copied, original in self.copies:
            after = _contents(copied)
            changed = [key for key in after if key not in before or after[key] is not before[key]]
            new = {key: self.replacing(before.get(key), after[key], function) for key in changed}
            if isinstance(copied, types.CellType):
                for value in new.values():
                    original.cell_contents = value
            elif isinstance(copied, list):
                for key in new.keys() & before.keys():
                    original[key] = new.pop(key)
                del original[len(after) : len(before)]
                original.extend(new.values())
            else:
                original.update(new)
                for key in before.keys() - after.keys():
                    original.pop(key, None)
            if before.keys() != after.keys() and not isinstance(copied, Globals):
                # It is a log, such as a list of calls. Its new length is no reason to trace again.
                read = self.lifted[id(original)][0]
                read.expect("kind", None)
                read.is_log = isinstance(copied, list)
        # `is` tells proxies apart, so their objects must stay apart.
        for reads in self.objects.values():
            if len(reads) > 1:
                self.trace.pin(self.trace.compute(_count_distinct, *reads))

    def close(self) -> None:
        """Lets go of the originals, which may hold large arrays."""
        for held in (self.lifted, self.originals, self.copies):
            held.clear()

    def replacing(self, old: Any, new: Any, function: Callable[..., Any] | None = None) -> Any:
        """What to keep outside the function, where it has assigned `new` in place of `old`."""
        if type(old) is Tracer and type(new) is Tracer:
            raise refusal(
                "cannot rebind an array that outlives the call; return the new one, or update it "
                "in place, as in `x[...] = y`",
                function,
            )
        if type(old) is Number and isinstance(old._origin, Read):
            old._origin.is_overwritten = True
        return self._original(new)

    def _original(self, value: Any) -> Any:
        if type(value) is Number or (type(value) is Tracer and isinstance(value._origin, Read)):
            return value._origin.value
        if id(value) in self.originals:
            return self.originals[id(value)]
        return map_nested(self._original, value)

    def _part(self, parent: Read, access: Access, key: Any, name: str | None = None) -> Any:
        return self.lift(self._read(parent, access, key, name))

    def _read(self, parent: Read, access: Access, key: Any, name: str | None = None) -> Read:
        value = parent.value[key] if access == "item" else getattr(parent.value, key)
        if name is None and access == "item":
            name = f"{parent.name}[{key!r}]" if parent.name else str(key)
        return self.trace.read(access, [parent], key, value, name or parent.name)

    def _note(self, read: Read, stand_in: Any) -> Any:
        self.lifted[id(read.value)] = read, stand_in
        self.originals[id(stand_in)] = read.value
        return stand_in

    def _array(self, read: Read) -> Tracer:
        array, is_element = read.value, getattr(read.value, "_is_element", False)
        read.expect("array", (array.dtype, array.ndim, is_element))
        self.arrays.append(tracer := Tracer(self.trace, read, is_element))
        tracer._may_move = True
        if self.is_in_arguments and isinstance(array, DeviceArray):
            # It puts the formula on the GPU, even if only its shape is used.
            tracer._source()
        return tracer

    def _sequence(self, read: Read) -> Any:
        value = read.value
        if len(value) > MAX_ITEMS:
            read.expect("same", copy.copy(value))
            return value
        read.expect("length", len(value))
        if isinstance(value, list):
            return self._fill(read, self._note(read, value.copy()), range(len(value)))
        make = getattr(value, "_make", tuple)
        return make(self._part(read, "item", index) for index in range(len(value)))

    def _fill(self, read: Read, copied: Any, keys: Iterable[Any]) -> Any:
        for key in keys:
            copied[key] = self._part(read, "item", key)
        self.copies.append((_contents(copied), copied, read.value))
        return copied

    def _function(self, read: Read) -> Any:
        function, code = read.value, read.value.__code__
        self.trace.pin(self._read(read, "attribute", "__code__"))
        namespace = self._read(read, "attribute", "__globals__", "")
        if id(namespace.value) not in self.lifted:
            overlay = self._note(namespace, Globals(self, namespace))
            self.copies.append((overlay.found, overlay, namespace.value))
        elif read.access != "root":
            self.lift(namespace)
        # The copy exists before its cells are filled, since one may hold the function itself.
        cells = self._read(read, "attribute", "__closure__") if code.co_freevars else read
        reads = [self._read(cells, "item", i, name) for i, name in enumerate(code.co_freevars)]
        new = [one for one in reads if id(one.value) not in self.lifted]
        closure = [
            self._note(one, types.CellType()) if one in new else self.lift(one) for one in reads
        ]
        overlay = self.lifted[id(namespace.value)][1]
        lifted = self._note(read, copy_function(function, overlay, tuple(closure)))
        for one in new:
            cell = self.lifted[id(one.value)][1]
            if _contents(one.value):
                cell.cell_contents = self._part(one, "attribute", "cell_contents")
            self.copies.append((_contents(cell), cell, one.value))
        for name in ("__defaults__", "__kwdefaults__"):
            if getattr(function, name):
                setattr(lifted, name, self._part(read, "attribute", name, "a default"))
        return lifted

    def _is_namespace(self, value: Any) -> bool:
        kind = type(value)
        if kind is types.ModuleType:
            return self._is_own(value.__name__)
        if kind is type:
            members = vars(value).values()
            has_data = any(is_plain_array(one) or is_variable(one) for one in members)
            return has_data and self._has_plain_instances(value)
        return kind is types.SimpleNamespace or self._has_plain_instances(kind)

    def _has_plain_instances(self, kind: Any) -> bool:
        is_array = hasattr(kind, "__array_ufunc__") or hasattr(kind, "__array__")
        return kind.__new__ is object.__new__ and self._is_own(kind.__module__) and not is_array

    def _is_own(self, module: str | None) -> bool:
        """Whether a module is the user's, rather than an installed library."""
        package = _package(module)
        if package in self.packages or package in ("numpy", "ufuncs"):
            return package not in ("numpy", "ufuncs")
        file = getattr(sys.modules.get(package), "__file__", None) or ""
        is_installed = "site-packages" in file or "dist-packages" in file
        return not is_installed and package not in sys.stdlib_module_names


class _Inlined:
    """A fused function inside another. It is lifted only if it is called."""

    def __init__(self, lifter: Lifter, fused: Any) -> None:
        self.lifter, self.fused = lifter, fused

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        is_open = self.lifter.trace.is_open
        function = self.lifter.root(self.fused._function) if is_open else self.fused
        return function(*args, **keywords)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.fused, name)


def copy_function(function: Any, namespace: dict[str, Any], closure: Any) -> Any:
    """`function` with other globals and cells."""
    copied = types.FunctionType(
        function.__code__, namespace, function.__name__, function.__defaults__, closure
    )
    for name in ("__kwdefaults__", "__qualname__", "__module__", "__doc__", "__dict__"):
        setattr(copied, name, getattr(function, name))
    return copied


def _contents(container: Any) -> dict[Any, Any]:
    if isinstance(container, types.CellType):
        with contextlib.suppress(ValueError):
            return {0: container.cell_contents}
        return {}
    return dict(enumerate(container) if isinstance(container, list) else container.items())


def _count_distinct(*objects: object) -> int:
    return len(set(map(id, objects)))


def _package(module: str | None) -> str:
    return str(module).partition(".")[0]
