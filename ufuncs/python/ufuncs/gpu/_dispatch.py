"""Which function stands for each of NumPy's, and the refusal of the rest."""

import functools
import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Any, ParamSpec, TypeVar

import numpy as np

from .._device_array import DeviceArray

P = ParamSpec("P")
R = TypeVar("R")

COUNTERPARTS: dict[object, Callable[..., Any]] = {}


def unsupported(what: str) -> TypeError:
    """The error for work that would have to leave the device."""
    return TypeError(
        f"{what} does not run on the GPU; bring the array back with ufuncs.gpu.asnumpy"
    )


def is_foreign(x: object) -> bool:
    """Whether `x` is another library's array, or stands for one while `fuse` traces."""
    return not isinstance(x, DeviceArray | np.ndarray) and hasattr(x, "__array_function__")


def implements(*namesakes: Any) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Makes a function the one that NumPy's `namesakes` run.

    It leaves foreign arrays to the first namesake, so that code written with it can be fused.
    """

    def register(function: Callable[P, R]) -> Callable[P, R]:
        @functools.wraps(function)
        def deferring(*args: P.args, **kwargs: P.kwargs) -> R:
            is_ours = not any(map(is_foreign, (*args, *kwargs.values())))
            return (function if is_ours else namesakes[0])(*args, **kwargs)

        COUNTERPARTS.update(dict.fromkeys(namesakes, function))
        return deferring

    return register


def run_counterpart(
    namesake: Any, types: Iterable[type], args: Iterable[Any], kwargs: Mapping[str, Any]
) -> Any:
    """`__array_function__`."""
    if not all(issubclass(each, DeviceArray | np.ndarray) for each in types):
        return NotImplemented
    name = f"{getattr(namesake, '__module__', 'numpy')}.{namesake.__name__}"
    if (function := COUNTERPARTS.get(namesake)) is None:
        raise unsupported(name)
    try:
        return function(*args, **kwargs)
    except TypeError:
        try:
            inspect.signature(function).bind(*args, **kwargs)
        except TypeError as mismatch:
            raise unsupported(f"{name} with these arguments ({mismatch})") from None
        raise
