"""Ufuncs of the catalog that are plain functions in NumPy, with the arguments of those."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import ArrayLike

from .. import _native
from .._device_array import DeviceArray
from ._dispatch import COUNTERPARTS, implements
from ._indexing import nonzero
from ._transfer import asarray
from ._ufunc import on_gpu

if TYPE_CHECKING:
    from ._ndarray import ndarray

__all__ = ["angle", "around", "clip", "isclose", "nan_to_num", "round", "where"]

COUNTERPARTS.update({np.fix: _native.fix, np.i0: _native.i0, np.sinc: _native.sinc})


@overload
def where(condition: ArrayLike, /) -> tuple[ndarray, ...]: ...
@overload
def where(condition: ArrayLike, x: ArrayLike, y: ArrayLike, /) -> ndarray: ...
@implements(np.where)
def where(condition: ArrayLike, x: ArrayLike | None = None, y: ArrayLike | None = None, /) -> Any:
    """`x` where `condition` is true and `y` elsewhere. Without those, it is `nonzero`."""
    if x is None and y is None:
        return nonzero(condition)
    if x is None or y is None:
        raise ValueError("where takes both `x` and `y`, or neither")
    return _native.where(asarray(condition, bool), x, y)


@implements(np.clip)
def clip(
    a: ArrayLike,
    a_min: ArrayLike | None = None,
    a_max: ArrayLike | None = None,
    out: DeviceArray | None = None,
    *,
    min: ArrayLike | None = None,
    max: ArrayLike | None = None,
    **kwargs: Any,
) -> ndarray:
    """The nearest values within the bounds, either of which may be `None`."""
    if (a_min is not None or a_max is not None) and (min is not None or max is not None):
        raise ValueError("clip takes its bounds as `a_min` and `a_max`, or as `min` and `max`")
    a, low, high = asarray(a), min if a_min is None else a_min, max if a_max is None else a_max
    if a.dtype.kind in "iu":
        limits = np.iinfo(a.dtype)
        low = None if type(low) is int and low < limits.min else low
        high = None if type(high) is int and high > limits.max else high
    return _native.clip(a, low, high, out=out, **kwargs)


@implements(np.round, np.around)
def round(a: ArrayLike, decimals: int = 0, out: DeviceArray | None = None) -> ndarray:
    """The nearest multiples of 10 to the power `-decimals`, with ties to even."""
    a = asarray(a)
    dtype = np.float16 if a.dtype == bool else None
    return _native.round(a, decimals=decimals, out=out, dtype=dtype)


@implements(np.angle)
def angle(z: ArrayLike, deg: bool = False) -> ndarray:
    """The angle from the positive real axis, in radians or degrees."""
    return _native.angle(asarray(z), deg=deg)


@implements(np.nan_to_num)
def nan_to_num(
    x: ArrayLike,
    copy: bool = True,
    nan: float = 0.0,
    posinf: float | None = None,
    neginf: float | None = None,
) -> ndarray:
    """`x` with NaN and the infinities replaced, in place unless `copy`."""
    x = asarray(x)
    if x.dtype.kind in "biu":
        return asarray(x, copy=copy)
    nan, posinf, neginf = map(number, (nan, posinf, neginf))
    return _native.nan_to_num(x, nan=nan, posinf=posinf, neginf=neginf, out=None if copy else x)


@implements(np.isclose)
def isclose(
    a: ArrayLike, b: ArrayLike, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> ndarray:
    """Whether `|a - b| <= atol + rtol * |b|`. Each tolerance is one number."""
    a, b = on_gpu((a, b))
    return _native.isclose(a, b, rtol=number(rtol), atol=number(atol), equal_nan=equal_nan)


def number(x: Any) -> Any:
    """`x` as the value of a parameter, which the host must know."""
    return x.item() if isinstance(x, DeviceArray) else x


around = round
