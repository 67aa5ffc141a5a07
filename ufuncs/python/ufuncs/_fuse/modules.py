"""Library functions that ask no stand-in for its say, and so are replaced while tracing."""

import functools
import math
import types
from collections.abc import Callable
from typing import Any

import numpy as np

from .._device_array import asarray
from .functions import full
from .number import Number, computed
from .trace import NUMBERS, trace_of
from .tracer import Tracer, length

LIBRARIES = ("math", "numpy", "ufuncs", "ufuncs.gpu")


class Library:
    """A module, with those functions replaced."""

    def __init__(self, module: types.ModuleType) -> None:
        self.__wrapped__ = module

    def __getattr__(self, name: str) -> Any:
        value = getattr(self.__wrapped__, name)
        if self.__wrapped__.__name__ == "ufuncs.gpu" and isinstance(value, types.FunctionType):
            return functools.partial(_namesake, value, replacement(getattr(np, name, value)))
        return replacement(value)


def replacement(value: Any) -> Any:
    """What a traced function gets for a library's module or function."""
    if isinstance(value, types.BuiltinFunctionType) and value.__module__ == "math":
        return functools.partial(_math, value)
    if isinstance(value, types.ModuleType) and value.__name__ in LIBRARIES:
        return _library(value)
    return REPLACEMENTS.get(id(value), value)


_library = functools.cache(Library)


def _namesake(own: Callable[..., Any], of_numpy: Any, /, *args: Any, **keywords: Any) -> Any:
    """A function of `ufuncs.gpu`, which is traced as NumPy's of the same name."""
    return (own if trace_of((args, keywords)) is None else of_numpy)(*args, **keywords)


def _math(function: Callable[..., Any], *args: Any, **keywords: Any) -> Any:
    is_symbolic = any(type(one) is Number for one in args) and function is not math.prod
    if is_symbolic and not keywords and all(isinstance(one, NUMBERS) for one in args):
        return computed(function, *args)
    return function(*args, **keywords)


def _conversion(function: Callable[..., Any], is_copy: bool, layout: str) -> Callable[..., Any]:
    def convert(*args: Any, **keywords: Any) -> Any:
        if not 0 < len(args) <= 2 or type(array := args[0]) is not Tracer:
            return function(*args, **keywords)
        device = keywords.get("device") or array.device
        if keywords.keys() - {"dtype", "order", "copy", "device"} or device != array.device:
            return function(*args, **keywords)
        dtype = args[1] if len(args) == 2 else keywords.get("dtype")
        order, copy = keywords.get("order") or layout, keywords.get("copy", is_copy)
        return array.astype(array.dtype if dtype is None else dtype, order, copy=bool(copy))

    return convert


def _creation(function: Callable[..., Any], *fill_value: float) -> Callable[..., Any]:
    """An array whose shape has a stand-in is part of the formula, and so can be written to."""

    def create(shape: Any, *args: Any, **keywords: Any) -> Any:
        if (trace := trace_of(shape)) is None or keywords.keys() & {"device", "like"}:
            return function(shape, *args, **keywords)
        return full(trace, shape, *fill_value, *args, **keywords)

    return create


REPLACEMENTS: dict[int, Any] = {
    id(len): length,
    id(asarray): _conversion(asarray, False, "K"),
    id(np.asarray): _conversion(np.asarray, False, "K"),
    id(np.asanyarray): _conversion(np.asanyarray, False, "K"),
    id(np.ascontiguousarray): _conversion(np.ascontiguousarray, False, "C"),
    id(np.empty): _creation(np.empty, 0.0),
    id(np.zeros): _creation(np.zeros, 0.0),
    id(np.ones): _creation(np.ones, 1.0),
    id(np.full): _creation(np.full),
    id(np.array): _conversion(np.array, True, "K"),
}
