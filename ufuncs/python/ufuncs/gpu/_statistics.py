"""The catalog's reductions, with the arguments of NumPy."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from .. import _native
from .._device_array import DeviceArray
from ._dispatch import implements
from ._elementwise import number
from ._transfer import asarray, deliver
from ._types import Axes
from ._ufunc import on_gpu

if TYPE_CHECKING:
    from ._ndarray import ndarray

__all__ = [
    "allclose",
    "argmax",
    "argmin",
    "array_equal",
    "count_nonzero",
    "mean",
    "nanargmax",
    "nanargmin",
    "nanmean",
    "nanstd",
    "nanvar",
    "std",
    "var",
]


def _search(
    ufunc: _native.Ufunc, a: ArrayLike, axis: int | None, out: DeviceArray | None, keepdims: bool
) -> ndarray:
    a = asarray(a)
    # As in NumPy, a number has an axis to search.
    axis = None if not a.ndim and axis in (0, -1) else axis
    return ufunc(a, axis=axis, out=out, keepdims=keepdims)


@implements(np.argmin)
def argmin(
    a: ArrayLike, axis: int | None = None, out: DeviceArray | None = None, *, keepdims: bool = False
) -> ndarray:
    """The index of the first least element, or of the first NaN."""
    return _search(_native.argmin, a, axis, out, keepdims)


@implements(np.argmax)
def argmax(
    a: ArrayLike, axis: int | None = None, out: DeviceArray | None = None, *, keepdims: bool = False
) -> ndarray:
    """The index of the first greatest element, or of the first NaN."""
    return _search(_native.argmax, a, axis, out, keepdims)


@implements(np.nanargmin)
def nanargmin(
    a: ArrayLike, axis: int | None = None, out: DeviceArray | None = None, *, keepdims: bool = False
) -> ndarray:
    """`argmin` among the elements that are not NaN."""
    return _search(_native.nanargmin, a, axis, out, keepdims)


@implements(np.nanargmax)
def nanargmax(
    a: ArrayLike, axis: int | None = None, out: DeviceArray | None = None, *, keepdims: bool = False
) -> ndarray:
    """`argmax` among the elements that are not NaN."""
    return _search(_native.nanargmax, a, axis, out, keepdims)


def _moment(
    ufunc: _native.Ufunc,
    a: ArrayLike,
    dtype: DTypeLike | None,
    out: DeviceArray | None,
    **options: Any,
) -> ndarray:
    a = asarray(a)
    if dtype is None:
        return deliver(ufunc(a, **options), out, "unsafe")
    result = ufunc(asarray(a, np.result_type(a.dtype, dtype)), **options)
    return deliver(asarray(result, dtype), out, "unsafe")


@implements(np.mean)
def mean(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: DeviceArray | None = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> ndarray:
    """The arithmetic mean along these axes, or all."""
    return _moment(_native.mean, a, dtype, out, axis=axis, keepdims=keepdims, where=where)


@implements(np.nanmean)
def nanmean(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: DeviceArray | None = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> ndarray:
    """`mean` of the elements that are not NaN."""
    return _moment(_native.nanmean, a, dtype, out, axis=axis, keepdims=keepdims, where=where)


@implements(np.var)
def var(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: DeviceArray | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> ndarray:
    """The sum of `|a - mean|²`, over the number of elements less `ddof`."""
    return _moment(_native.var, a, dtype, out, axis=axis, ddof=ddof, keepdims=keepdims, where=where)


@implements(np.std)
def std(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: DeviceArray | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> ndarray:
    """The standard deviation, which is the square root of `var`."""
    return _moment(_native.std, a, dtype, out, axis=axis, ddof=ddof, keepdims=keepdims, where=where)


@implements(np.nanvar)
def nanvar(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: DeviceArray | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> ndarray:
    """`var` of the elements that are not NaN."""
    return _moment(
        _native.nanvar, a, dtype, out, axis=axis, ddof=ddof, keepdims=keepdims, where=where
    )


@implements(np.nanstd)
def nanstd(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: DeviceArray | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> ndarray:
    """`std` of the elements that are not NaN."""
    return _moment(
        _native.nanstd, a, dtype, out, axis=axis, ddof=ddof, keepdims=keepdims, where=where
    )


@implements(np.count_nonzero)
def count_nonzero(a: ArrayLike, axis: Axes = None, *, keepdims: bool = False) -> ndarray:
    """The number of elements that are not zero."""
    return _native.count_nonzero(asarray(a), axis=axis, keepdims=keepdims)


@implements(np.allclose)
def allclose(
    a: ArrayLike, b: ArrayLike, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> bool:
    """Whether `isclose` holds for all elements. It waits for the GPU."""
    rtol, atol = number(rtol), number(atol)
    return bool(_native.allclose(*on_gpu((a, b)), rtol=rtol, atol=atol, equal_nan=equal_nan))


@implements(np.array_equal)
def array_equal(a1: ArrayLike, a2: ArrayLike, equal_nan: bool = False) -> bool:
    """Whether two arrays have the same shape and elements. It waits for the GPU."""
    a, b = asarray(a1), asarray(a2)
    if a.shape != b.shape:
        return False
    return bool(((a == b) | (np.isnan(a) & np.isnan(b)) if equal_nan else a == b).all())
