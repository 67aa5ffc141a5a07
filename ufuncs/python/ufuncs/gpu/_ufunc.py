"""The catalog's ufuncs, as they are in this namespace."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from .._device_array import DeviceArray
from .._native import Ufunc
from ._transfer import asarray

if TYPE_CHECKING:
    from ._ndarray import ndarray


def on_gpu(inputs: tuple[Any, ...]) -> tuple[Any, ...]:
    """`inputs`, with one of them an `ndarray`, which draws the others to the device in a call."""
    arrays = []
    for at, x in enumerate(inputs):
        if isinstance(x, DeviceArray):
            if x._stays:
                return inputs
        elif not isinstance(x, np.ndarray) and hasattr(x, "__array_ufunc__"):
            return inputs
        # A Python number is weak only while it is one.
        if x is not None and type(x) not in (int, float, complex):
            arrays.append(at)
    at = arrays[0] if arrays else 0
    return (*inputs[:at], *map(asarray, inputs[at : at + 1]), *inputs[at + 1 :])


class ufunc:
    """A function of the catalog that runs on the GPU wherever its operands are.

    It has the keywords, methods and attributes of a `ufuncs.Ufunc`.
    """

    __name__: str

    def __init__(self, function: Ufunc) -> None:
        self.__wrapped__ = function
        self.__name__, self.__doc__ = function.__name__, function.__doc__

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        function = self.__wrapped__
        return function(*on_gpu(args[: function.nin]), *args[function.nin :], **kwargs)

    def outer(self, a: ArrayLike, b: ArrayLike, /, **kwargs: Any) -> Any:
        """Applies the function to every pair of an element of `a` and one of `b`."""
        return self.__wrapped__.outer(*on_gpu((a, b)), **kwargs)

    def reduce(self, array: ArrayLike, *args: Any, **kwargs: Any) -> ndarray:
        """Combines the elements along one axis, a tuple of axes, or all axes for `None`."""
        return self.__wrapped__.reduce(*on_gpu((array,)), *args, **kwargs)

    def accumulate(self, array: ArrayLike, *args: Any, **kwargs: Any) -> ndarray:
        """The running results of `reduce` along one axis."""
        return self.__wrapped__.accumulate(*on_gpu((array,)), *args, **kwargs)

    def reduceat(self, array: ArrayLike, *args: Any, **kwargs: Any) -> ndarray:
        """Reduces the stretches of one axis that start at `indices`."""
        return self.__wrapped__.reduceat(*on_gpu((array,)), *args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__wrapped__, name)

    def __reduce__(self) -> tuple[Any, ...]:
        return ufunc, (self.__wrapped__,)

    def __repr__(self) -> str:
        return repr(self.__wrapped__)
