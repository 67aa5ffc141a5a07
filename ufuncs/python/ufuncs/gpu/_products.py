"""Products of arrays, each a map and a sum in one pass. They are no BLAS."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from .. import _native
from .._device_array import DeviceArray
from .._fuse import fuse
from ._dispatch import COUNTERPARTS, implements
from ._transfer import deliver, traceable
from ._views import moveaxis, ravel

if TYPE_CHECKING:
    from ._ndarray import ndarray

__all__ = ["cross", "dot", "matmul", "outer", "vecdot"]


@fuse
def _sum_of_products(a: Any, b: Any, axis: int, dtype: np.dtype[Any]) -> Any:
    # Products of 16-bit floats are not rounded.
    working = np.float32 if dtype.kind not in "biu" and dtype.itemsize == 2 else dtype
    products = _native.multiply(a, b, dtype=working)
    return _native.add.reduce(products, axis, working).astype(dtype, copy=False)


def _check_lengths(name: str, a: ndarray, b: ndarray) -> None:
    if not a.ndim or not b.ndim or a.shape[-1] != b.shape[-min(b.ndim, 2)]:
        raise ValueError(f"{name} cannot multiply shapes {a.shape} and {b.shape}")


def matmul(
    x1: ArrayLike,
    x2: ArrayLike,
    /,
    out: DeviceArray | None = None,
    *,
    dtype: DTypeLike | None = None,
) -> ndarray:
    """The matrix product `x1 @ x2`, of each pair in two stacks that broadcast."""
    a, b = traceable(x1), traceable(x2)
    _check_lengths("matmul", a, b)
    dtype = np.result_type(a.dtype, b.dtype) if dtype is None else np.dtype(dtype)
    if b.ndim == 1:
        return deliver(_sum_of_products(a, b, -1, dtype), out)
    b = b if a.ndim == 1 else b[..., None, :, :]
    return deliver(_sum_of_products(a[..., None], b, -2, dtype), out)


def dot(a: ArrayLike, b: ArrayLike, out: DeviceArray | None = None) -> ndarray:
    """The sums of products over the last axis of `a` and the only or last but one of `b`."""
    a, b = traceable(a), traceable(b)
    if not a.ndim or not b.ndim:
        return deliver(a * b, out)
    _check_lengths("dot", a, b)
    if b.ndim > 1:
        a = a[(..., *[None] * (b.ndim - 2), slice(None), None)]
    dtype = np.result_type(a.dtype, b.dtype)
    return deliver(_sum_of_products(a, b, -min(b.ndim, 2), dtype), out)


@implements(np.outer)
def outer(a: ArrayLike, b: ArrayLike, out: DeviceArray | None = None) -> ndarray:
    """The product of every pair of elements of the flattened arrays."""
    return _native.multiply.outer(ravel(a), ravel(b), out=out)


def vecdot(
    x1: ArrayLike, x2: ArrayLike, /, out: DeviceArray | None = None, *, axis: int = -1
) -> ndarray:
    """The sums of `conj(x1) * x2` along an axis of each."""
    a, b = (moveaxis(x, axis, -1) for x in (x1, x2))
    if a.shape[-1] != b.shape[-1]:
        raise ValueError(f"vectors of lengths {a.shape[-1]} and {b.shape[-1]} have no product")
    return _native.vecdot(a, b, axis=-1, out=out)


@implements(np.cross)
def cross(
    a: ArrayLike,
    b: ArrayLike,
    axisa: int = -1,
    axisb: int = -1,
    axisc: int = -1,
    axis: int | None = None,
) -> ndarray:
    """The cross products of vectors of length 3."""
    if axis is not None:
        axisa = axisb = axisc = axis
    product = _native.cross(moveaxis(a, axisa, -1), moveaxis(b, axisb, -1))
    return moveaxis(product, -1, axisc)


# NumPy's ufuncs whose operands do not simply broadcast.
GENERALISED = (np.matmul, np.vecdot)
COUNTERPARTS.update({np.matmul: matmul, np.dot: dot, np.vecdot: vecdot})
