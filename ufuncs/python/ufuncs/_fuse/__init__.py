"""`ufuncs.fuse`, which runs a function of arrays as one formula.

`lift` replaces the arrays and numbers that the function can reach by stand-ins, from `tracer` and
`number`. Running it then fills a `trace` with two lists: the `reads` that found those values, and a
`tape` of steps. The reads become a native pattern, which recognises later calls that the trace
holds for. Playing the tape gives a native plan for one set of shapes, without the function.
"""

import functools
import inspect
import re
import sys
import types
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, TypeVar

from .. import _native
from .errors import Mismatch
from .lift import Lifter, copy_function
from .tape import Prepared
from .trace import Trace, trace_of

P = ParamSpec("P")
R = TypeVar("R")

# What one function keeps: its latest traces, and the latest plans of each.
MAX_PATTERNS = 64
MAX_PLANS = 32


class Fused(_native._Dispatcher, Generic[P, R]):
    """A function that runs as one formula. `ufuncs.fuse` makes one."""

    __module__ = "ufuncs"
    __qualname__: str

    def __init__(self, function: Callable[P, R]) -> None:
        functools.update_wrapper(self, function, updated=())
        self._function: Any = function
        if isinstance(function, types.FunctionType):
            # The function's own name may now be this object's. The copy has one that pickle finds.
            self._pickled = copy_function(function, function.__globals__, function.__closure__)
            self._pickled.__qualname__ += "._pickled"

    if TYPE_CHECKING:

        def __call__(self, /, *args: P.args, **kwargs: P.kwargs) -> R: ...

    def explain(self, /, *args: P.args, **kwargs: P.kwargs) -> str:
        """The passes that this call would make over memory, and its temporaries. Nothing runs."""
        prepared = self._prepare(args, kwargs or None)
        names = prepared.names
        return re.sub(r"array (\d+)", lambda found: names[int(found[1])], prepared.plan.explain())

    def _miss(self, args: tuple[Any, ...], keywords: dict[str, Any] | None) -> Any:
        """Does a call for which no plan is cached."""
        if (trace := trace_of((args, keywords))) is not None:
            return trace.lift_root(self._function)(*args, **keywords or {})
        prepared = self._prepare(args, keywords)
        return prepared.formula.run(prepared.values)

    def _prepare(self, args: tuple[Any, ...], keywords: dict[str, Any] | None) -> Prepared:
        for pattern in self._patterns.copy():
            if (values := pattern.read(args, keywords)) is None:
                continue
            try:
                return _planned(pattern, values)
            except (Mismatch, ArithmeticError, IndexError, TypeError, ValueError):
                # Tracing meets any mistake again, and then knows its line.
                continue
        pattern, values, is_cacheable = self._trace(args, keywords)
        prepared = _planned(pattern, values)
        if is_cacheable:
            _remember(self._patterns, pattern, MAX_PATTERNS)
        return prepared

    def _trace(
        self, args: tuple[Any, ...], keywords: dict[str, Any] | None
    ) -> tuple[_native._Pattern, list[Any], bool]:
        trace = Trace()
        lifter = Lifter(trace)
        try:
            args, keywords = lifter.arguments(args, keywords, _positional_names(self._function))
            result = trace.lift_root(self._function)(*args, **keywords or {})
            lifter.settle(self._function)
            return trace.finish(result, self._function)
        finally:
            trace.close()
            lifter.close()

    def __reduce__(self) -> str | tuple[Any, ...]:
        name = getattr(self, "__qualname__", "")
        found: Any = sys.modules.get(self.__module__)
        for part in name.split("."):
            found = getattr(found, part, None)
        if found is not self:
            return fuse, (self._function,)
        # Another process has another `__main__`, from which cloudpickle sends functions whole.
        if self.__module__ == "__main__":
            return fuse, (getattr(self, "_pickled", self._function),)
        return name

    def __repr__(self) -> str:
        return f"<fused function {getattr(self, '__name__', self._function)!r}>"


def fuse(function: Callable[P, R]) -> Fused[P, R]:
    """Makes a function of NumPy arrays or device arrays run in as few passes over memory as it can.

    The results have the bits and dtypes of the separate `ufuncs` calls. The function is traced once
    for each combination of dtypes and ranks, so its other effects happen only then.
    """
    if not callable(function):
        raise TypeError(f"fuse takes a function, not {type(function).__name__}")
    return Fused(function)


fuse.__module__ = "ufuncs"


def _planned(pattern: _native._Pattern, values: list[Any]) -> Prepared:
    prepared: Prepared = pattern.tape.play(values)
    if prepared.plan.is_reusable:
        _remember(pattern.plans, prepared.plan, MAX_PLANS)
    return prepared


def _remember(cache: list[Any], entry: object, limit: int) -> None:
    # Each line is atomic, and the list is valid between them, so threads need no lock.
    cache.insert(0, entry)
    del cache[limit:]


def _positional_names(function: Callable[..., Any]) -> list[str]:
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    return [one.name for one in parameters if one.kind <= one.POSITIONAL_OR_KEYWORD]
