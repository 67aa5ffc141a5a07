"""NumPy's names for the `reduce` and `accumulate` of ufuncs."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from .. import _native
from .._device_array import DeviceArray
from ._dispatch import implements
from ._elementwise import number
from ._transfer import asarray
from ._types import Axes
from ._views import ravel

if TYPE_CHECKING:
    from ._ndarray import ndarray

__all__ = [
    "all",
    "amax",
    "amin",
    "any",
    "cumprod",
    "cumsum",
    "max",
    "min",
    "nancumprod",
    "nancumsum",
    "nanmax",
    "nanmin",
    "nanprod",
    "nansum",
    "prod",
    "sum",
]

# What NumPy's own signatures have for an argument that was left out.
UNSET: Any = np._NoValue


@implements(np.sum)
def sum(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: DeviceArray | None = None,
    keepdims: bool = False,
    initial: ArrayLike = UNSET,
    where: ArrayLike = True,
) -> ndarray:
    """The sum along these axes, or all."""
    return _native.add.reduce(asarray(a), axis, dtype, out, keepdims, number(initial), where)


@implements(np.prod)
def prod(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: DeviceArray | None = None,
    keepdims: bool = False,
    initial: ArrayLike = UNSET,
    where: ArrayLike = True,
) -> ndarray:
    """The product along these axes, or all."""
    return _native.multiply.reduce(asarray(a), axis, dtype, out, keepdims, number(initial), where)


@implements(np.min, np.amin)
def min(
    a: ArrayLike,
    axis: Axes = None,
    out: DeviceArray | None = None,
    keepdims: bool = False,
    initial: ArrayLike = UNSET,
    where: ArrayLike = True,
) -> ndarray:
    """The least element along these axes, or all. It is NaN if any element is."""
    return _native.minimum.reduce(asarray(a), axis, None, out, keepdims, number(initial), where)


@implements(np.max, np.amax)
def max(
    a: ArrayLike,
    axis: Axes = None,
    out: DeviceArray | None = None,
    keepdims: bool = False,
    initial: ArrayLike = UNSET,
    where: ArrayLike = True,
) -> ndarray:
    """The greatest element along these axes, or all. It is NaN if any element is."""
    return _native.maximum.reduce(asarray(a), axis, None, out, keepdims, number(initial), where)


@implements(np.nanmin)
def nanmin(
    a: ArrayLike,
    axis: Axes = None,
    out: DeviceArray | None = None,
    keepdims: bool = False,
    initial: ArrayLike = UNSET,
    where: ArrayLike = True,
) -> ndarray:
    """`min` of the elements that are not NaN."""
    return _native.fmin.reduce(asarray(a), axis, None, out, keepdims, number(initial), where)


@implements(np.nanmax)
def nanmax(
    a: ArrayLike,
    axis: Axes = None,
    out: DeviceArray | None = None,
    keepdims: bool = False,
    initial: ArrayLike = UNSET,
    where: ArrayLike = True,
) -> ndarray:
    """`max` of the elements that are not NaN."""
    return _native.fmax.reduce(asarray(a), axis, None, out, keepdims, number(initial), where)


@implements(np.nansum)
def nansum(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: DeviceArray | None = None,
    keepdims: bool = False,
    initial: ArrayLike = UNSET,
    where: ArrayLike = True,
) -> ndarray:
    """`sum` of the elements that are not NaN."""
    if dtype is None and out is None and initial is UNSET:
        return _native.nansum(asarray(a), axis=axis, keepdims=keepdims, where=where)
    return sum(_replace_nan(a, 0), axis, dtype, out, keepdims, initial, where)


@implements(np.nanprod)
def nanprod(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: DeviceArray | None = None,
    keepdims: bool = False,
    initial: ArrayLike = UNSET,
    where: ArrayLike = True,
) -> ndarray:
    """`prod` of the elements that are not NaN."""
    if dtype is None and out is None and initial is UNSET:
        return _native.nanprod(asarray(a), axis=axis, keepdims=keepdims, where=where)
    return prod(_replace_nan(a, 1), axis, dtype, out, keepdims, initial, where)


@implements(np.any)
def any(
    a: ArrayLike,
    axis: Axes = None,
    out: DeviceArray | None = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> ndarray:
    """Whether any element along these axes, or all, is true."""
    return _native.logical_or.reduce(asarray(a), axis, bool, out, keepdims, where=where)


@implements(np.all)
def all(
    a: ArrayLike,
    axis: Axes = None,
    out: DeviceArray | None = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> ndarray:
    """Whether every element along these axes, or all, is true."""
    return _native.logical_and.reduce(asarray(a), axis, bool, out, keepdims, where=where)


@implements(np.cumsum)
def cumsum(
    a: ArrayLike,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: DeviceArray | None = None,
) -> ndarray:
    """The running sum along an axis, or of the flattened array."""
    return _native.add.accumulate(*_line(a, axis), dtype, out)


@implements(np.cumprod)
def cumprod(
    a: ArrayLike,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: DeviceArray | None = None,
) -> ndarray:
    """The running product along an axis, or of the flattened array."""
    return _native.multiply.accumulate(*_line(a, axis), dtype, out)


@implements(np.nancumsum)
def nancumsum(
    a: ArrayLike,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: DeviceArray | None = None,
) -> ndarray:
    """`cumsum`, with NaN taken as 0."""
    return cumsum(_replace_nan(a, 0), axis, dtype, out)


@implements(np.nancumprod)
def nancumprod(
    a: ArrayLike,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: DeviceArray | None = None,
) -> ndarray:
    """`cumprod`, with NaN taken as 1."""
    return cumprod(_replace_nan(a, 1), axis, dtype, out)


def _line(a: ArrayLike, axis: int | None) -> tuple[ndarray, int]:
    a = asarray(a)
    return ravel(a) if axis is None or not a.ndim else a, axis or 0


def _replace_nan(a: ArrayLike, value: int) -> ndarray:
    a = asarray(a)
    return a if a.dtype.kind in "biu" else _native.where(_native.isnan(a), value, a)


amax = max
amin = min
