"""Other views of the same elements."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple
from numpy.typing import ArrayLike

from .. import _native
from .._device_array import DeviceArray
from ._dispatch import implements, unsupported
from ._transfer import asarray, has_order
from ._types import Axes, Order, Shape

if TYPE_CHECKING:
    from ._ndarray import ndarray

__all__ = [
    "atleast_1d",
    "atleast_2d",
    "broadcast_arrays",
    "broadcast_to",
    "expand_dims",
    "flip",
    "imag",
    "moveaxis",
    "permute_dims",
    "ravel",
    "real",
    "reshape",
    "squeeze",
    "swapaxes",
    "transpose",
]


def to_shape(shape: Shape) -> tuple[int, ...]:
    """One length or several, checked."""
    is_several = isinstance(shape, Iterable) and getattr(shape, "ndim", 1) > 0
    lengths = tuple(map(operator.index, shape if is_several else [shape]))  # type: ignore[arg-type]
    if min(lengths, default=0) < 0:
        raise ValueError(f"a shape cannot have negative lengths, as {lengths} has")
    if max(lengths, default=0) >= 2**63:
        raise ValueError(f"shape {lengths} is too large")
    return lengths


def origin(a: DeviceArray) -> int:
    """How many elements lie in memory below the one at index zero."""
    axes = zip(a.shape, a._strides, strict=True)
    return sum((1 - length) * stride for length, stride in axes if stride < 0) if a.size else 0


def restrided(a: ndarray, shape: Sequence[int], strides: Sequence[int]) -> ndarray:
    """A view that starts from the same element as `a`."""
    return a._strided(a.dtype, shape, strides, origin(a))


def parts(a: ndarray, dtype: Any) -> ndarray:
    """The bytes of each element as a new last axis of `dtype`."""
    count = a.dtype.itemsize // np.dtype(dtype).itemsize
    strides = [count * stride for stride in a._strides]
    return a._strided(dtype, [*a.shape, count], [*strides, 1], count * origin(a))


def words(a: ndarray) -> ndarray:
    """The bytes of each element as a new last axis of one or two unsigned integers."""
    return parts(a, f"u{min(a.dtype.itemsize, 8)}")


@implements(np.reshape)
def reshape(
    a: ArrayLike, /, shape: Shape, order: Order = "C", *, copy: bool | None = None
) -> ndarray:
    """The same elements with another shape, as a view if possible. One length may be -1."""
    a = asarray(a)
    if order == "K":
        raise ValueError("a reshape cannot have order 'K'")
    if is_column_major(a, order):
        return reshape(a.T, np.ravel(shape).tolist()[::-1], copy=copy).T  # type: ignore[arg-type]
    if copy:
        return DeviceArray.reshape(a.copy(), shape)
    if copy is False and not has_order(a, "C"):
        raise unsupported("reshape of a strided array with copy=False")
    return DeviceArray.reshape(a, shape)


@implements(np.ravel)
def ravel(a: ArrayLike, order: Order = "C") -> ndarray:
    """The elements along one axis. It is a view if they follow each other in `order`."""
    a = in_order(asarray(a), order)
    return asarray(a, order="C")._reshape([a.size])


def in_order(a: ndarray, order: Order) -> ndarray:
    """A view whose row-major order is `order` of `a`."""
    if order == "K":
        return transpose(a, sorted(range(a.ndim), key=lambda axis: -abs(a._strides[axis])))
    return a.T if is_column_major(a, order) else a


def is_column_major(a: DeviceArray, order: Order) -> bool:
    """Whether `order` means column-major for `a`."""
    if order in ("A", "K"):
        return has_order(a, "F") and not has_order(a, "C")
    if order not in (None, "C", "F"):
        raise ValueError(f"order must be one of 'C', 'F', 'A' and 'K', not {order!r}")
    return order == "F"


@implements(np.transpose)
def transpose(a: ArrayLike, axes: Sequence[int] | None = None) -> ndarray:
    """A view whose axis `i` is `axes[i]`. By default the axes are reversed."""
    a = asarray(a)
    if axes is None:
        return a.T
    if np.size(axes) != a.ndim:
        raise ValueError(f"{axes} does not permute the axes of shape {a.shape}")
    order, shape, strides = normalize_axis_tuple(axes, a.ndim), a.shape, a._strides
    return restrided(a, [shape[axis] for axis in order], [strides[axis] for axis in order])


@implements(np.swapaxes)
def swapaxes(a: ArrayLike, axis1: int, axis2: int) -> ndarray:
    """A view with two axes exchanged."""
    a = asarray(a)
    first, second = (normalize_axis_index(axis, a.ndim) for axis in (axis1, axis2))
    return transpose(a, [{first: second, second: first}.get(axis, axis) for axis in range(a.ndim)])


@implements(np.moveaxis)
def moveaxis(
    a: ArrayLike, source: int | Sequence[int], destination: int | Sequence[int]
) -> ndarray:
    """A view with some axes moved. The others keep their order."""
    a = asarray(a)
    sources, places = (normalize_axis_tuple(axes, a.ndim) for axes in (source, destination))
    if len(sources) != len(places):
        raise ValueError(f"{len(sources)} axes cannot move to {len(places)} places")
    moved = dict(zip(places, sources, strict=True))
    others = (axis for axis in range(a.ndim) if axis not in sources)
    return transpose(a, [moved[at] if at in moved else next(others) for at in range(a.ndim)])


@implements(np.squeeze)
def squeeze(a: ArrayLike, axis: Axes = None) -> ndarray:
    """A view without the axes of length 1, or without those named."""
    a = asarray(a)
    # As in NumPy, a number may be asked for its first axis.
    axis = None if not a.ndim and axis in (0, -1) else axis
    ones = {at for at, length in enumerate(a.shape) if length == 1}
    dropped = ones if axis is None else set(normalize_axis_tuple(axis, a.ndim))
    if not dropped <= ones:
        raise ValueError(f"axis {axis} of shape {a.shape} does not have length 1")
    return a._reshape([length for at, length in enumerate(a.shape) if at not in dropped])


@implements(np.expand_dims)
def expand_dims(a: ArrayLike, axis: int | Sequence[int]) -> ndarray:
    """A view with new axes of length 1, at these positions of the result."""
    a = asarray(a)
    ndim = a.ndim + np.size(axis)
    new = normalize_axis_tuple(axis, ndim)
    return a._view(tuple(None if at in new else slice(None) for at in range(ndim)))


@implements(np.atleast_1d)
def atleast_1d(*arys: ArrayLike) -> Any:
    """Each array with at least one axis."""
    views = tuple(a if a.ndim else a[None] for a in map(asarray, arys))
    return views[0] if len(views) == 1 else views


@implements(np.atleast_2d)
def atleast_2d(*arys: ArrayLike) -> Any:
    """Each array with at least two axes."""
    views = tuple(a._view((None,) * (2 - a.ndim)) for a in map(asarray, arys))
    return views[0] if len(views) == 1 else views


@implements(np.broadcast_to)
def broadcast_to(array: ArrayLike, shape: Shape, subok: bool = False) -> ndarray:
    """A view that repeats the elements to fill `shape`. Writing to repeats is an error."""
    a, shape = asarray(array), to_shape(shape)
    if np.broadcast_shapes(a.shape, shape) != shape:
        raise ValueError(f"cannot broadcast shape {a.shape} to {shape}")
    own = [stride * (length > 1) for length, stride in zip(a.shape, a._strides, strict=True)]
    return restrided(a, shape, [0] * (len(shape) - a.ndim) + own)


@implements(np.broadcast_arrays)
def broadcast_arrays(*args: ArrayLike, subok: bool = False) -> tuple[ndarray, ...]:
    """Views of all the arrays, with one shape."""
    arrays = [asarray(a) for a in args]
    shape = np.broadcast_shapes(*(a.shape for a in arrays))
    return tuple(broadcast_to(a, shape) for a in arrays)


@implements(np.flip)
def flip(m: ArrayLike, axis: Axes = None) -> ndarray:
    """A view with these axes, or all, running backwards."""
    m = asarray(m)
    axes = range(m.ndim) if axis is None else normalize_axis_tuple(axis, m.ndim)
    return m._view(tuple(slice(None, None, -1 if at in axes else 1) for at in range(m.ndim)))


@implements(np.real)
def real(val: ArrayLike) -> ndarray:
    """A view of the real parts."""
    z = asarray(val)
    return parts(z, np.finfo(z.dtype).dtype)[..., 0] if z.dtype.kind == "c" else z


@implements(np.imag)
def imag(val: ArrayLike) -> ndarray:
    """A view of the imaginary parts, or new zeros for a real array."""
    z = asarray(val)
    if z.dtype.kind != "c":
        return _native._gpu.zeros(z.shape, z.dtype)
    return parts(z, np.finfo(z.dtype).dtype)[..., 1]


permute_dims = transpose
