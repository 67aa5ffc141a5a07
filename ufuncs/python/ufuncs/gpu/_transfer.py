"""To the device, within it and back."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from .. import _device_array, _native
from .._device_array import DeviceArray
from ._dispatch import COUNTERPARTS, implements, is_foreign
from ._types import Casting, Device, Order

if TYPE_CHECKING:
    from ._ndarray import ndarray

__all__ = ["array", "asarray", "ascontiguousarray", "asnumpy", "astype", "copy", "copyto"]


def asarray(
    a: ArrayLike,
    dtype: DTypeLike | None = None,
    order: Order = None,
    *,
    device: Device = None,
    copy: bool | None = None,
) -> ndarray:
    """`a` on the GPU. An array that is there is copied only for `dtype`, `order` or `copy`."""
    check_device(device)
    if not isinstance(a, DeviceArray):
        if copy is False:
            raise ValueError("an array cannot move to the GPU without a copy")
        a, copy = _upload(a, dtype), None
    array: Any = a if a._stays else a._staying()
    if dtype is None and order is None and not copy:
        return array
    result = astype(array, a.dtype if dtype is None else dtype, order=order, copy=bool(copy))
    if copy is False and result is not array:
        raise ValueError("an array cannot change its dtype or order without a copy")
    return result


def array(
    object: ArrayLike,
    dtype: DTypeLike | None = None,
    *,
    copy: bool | None = True,
    order: Order = "K",
    subok: bool = False,
    ndmin: int = 0,
) -> ndarray:
    """A copy on the GPU, with at least `ndmin` axes."""
    result = asarray(object, dtype, order, copy=copy)
    return result[(None,) * (ndmin - result.ndim)] if ndmin > result.ndim else result


def ascontiguousarray(a: ArrayLike, dtype: DTypeLike | None = None) -> ndarray:
    """`a` on the GPU in row-major order, with at least one axis."""
    return array(a, dtype, copy=None, order="C", ndmin=1)


def asnumpy(a: ArrayLike, dtype: DTypeLike | None = None) -> NDArray[Any]:
    """`a` as a NumPy array. It waits for the GPU."""
    return np.asarray(a, dtype)


# NumPy passes these on for `like=`.
COUNTERPARTS.update({np.asarray: asarray, np.asanyarray: asarray, np.array: array})


@implements(np.astype)
def astype(
    x: ArrayLike,
    /,
    dtype: DTypeLike,
    order: Order = "K",
    casting: Casting = "unsafe",
    subok: bool = True,
    copy: bool = True,
    *,
    device: Device = None,
) -> ndarray:
    """A copy with the elements converted. Without `copy`, `x` itself if nothing would change."""
    x, dtype = asarray(x, device=device), np.dtype(dtype).newbyteorder("=")
    if casting != "unsafe" and not np.can_cast(x.dtype, dtype, casting):
        raise TypeError(f"cannot cast from {x.dtype} to {dtype} with casting rule '{casting}'")
    if not copy and dtype == x.dtype and has_order(x, order):
        return x
    return _native.astype(x, dtype=dtype, order=order)


@implements(np.copy)
def copy(a: ArrayLike, order: Order = "K", subok: bool = False) -> ndarray:
    """A copy on the GPU."""
    return asarray(a, order=order, copy=True)


@implements(np.copyto)
def copyto(
    dst: DeviceArray, src: ArrayLike, casting: Casting = "same_kind", where: ArrayLike = True
) -> None:
    """Copies `src` into `dst`, where `where` is true."""
    is_weak = type(src) in (int, float, complex)
    values = asarray(src, np.result_type(dst.dtype, src) if is_weak else None)
    if not np.can_cast(values.dtype, dst.dtype, casting):
        raise TypeError(
            f"cannot cast from {values.dtype} to {dst.dtype} with casting rule '{casting}'"
        )
    _native.astype(values, out=dst, dtype=dst.dtype, where=where)


def operand(x: Any) -> Any:
    """`x` as an operand of a call on the GPU. Numbers stay as they are, and so may be weak."""
    if x is None or isinstance(x, int | float | complex | np.generic):
        return x
    return x if type(x) is np.ndarray and not x.ndim else asarray(x)


def traceable(x: Any) -> ndarray:
    """`asarray` for a function that `fuse` can trace through."""
    return x if is_foreign(x) else asarray(x)


def deliver(result: ndarray, out: DeviceArray | None, casting: Casting = "same_kind") -> ndarray:
    """`result`, or `out` once that holds it."""
    if out is None:
        return result
    if out.shape != result.shape:
        raise ValueError(f"the output has shape {out.shape}, but the result {result.shape}")
    copyto(out, result, casting)
    return asarray(out)


def check_device(device: object) -> None:
    """Refuses any other device than ours."""
    if device not in (None, "gpu"):
        raise ValueError(f'device must be "gpu" or None, not {device!r}')


def has_order(a: DeviceArray, order: Order) -> bool:
    """Whether the elements of `a` follow each other in memory in `order`."""
    if order in (None, "K", "A"):
        return True
    if order not in ("C", "F"):
        raise ValueError(f"order must be one of 'C', 'F', 'A' and 'K', not {order!r}")
    step = 1
    for length, stride in [*zip(a.shape, a._strides, strict=True)][:: -1 if order == "C" else 1]:
        if length != 1 and stride != step:
            return not a.size
        step *= length
    return True


def _upload(a: Any, dtype: DTypeLike | None) -> DeviceArray:
    if not holds_device_array(a):
        return _device_array.asarray(a, dtype, device="gpu")
    return COUNTERPARTS[np.stack]([asarray(row, dtype) for row in a])


def holds_device_array(a: object) -> bool:
    """Whether `a` is a sequence with a device array in it, which NumPy would download."""
    if not isinstance(a, list | tuple):
        return False
    kinds = set(map(type, a))
    if any(issubclass(kind, DeviceArray) for kind in kinds):
        return True
    return any(issubclass(kind, list | tuple) for kind in kinds) and any(map(holds_device_array, a))
