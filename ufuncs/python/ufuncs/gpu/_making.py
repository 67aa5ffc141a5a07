"""New arrays. They are filled on the device."""

from __future__ import annotations

import math
import operator
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from .._device_array import DeviceArray
from .._native import _gpu, floor
from ._dispatch import implements
from ._transfer import asarray, check_device
from ._types import Device, Order, Shape
from ._views import broadcast_arrays, is_column_major, moveaxis, to_shape

if TYPE_CHECKING:
    from ._ndarray import ndarray

__all__ = [
    "arange",
    "empty",
    "empty_like",
    "eye",
    "full",
    "full_like",
    "linspace",
    "meshgrid",
    "ones",
    "ones_like",
    "zeros",
    "zeros_like",
]


@implements(np.zeros)
def zeros(
    shape: Shape, dtype: DTypeLike | None = None, order: Order = "C", *, device: Device = None
) -> ndarray:
    """An array of zeros, by default `float64`."""
    check_device(device)
    if order not in (None, "C", "F"):
        raise ValueError(f"order must be 'C' or 'F', not {order!r}")
    if order == "F":
        return _gpu.zeros(to_shape(shape)[::-1], dtype).T
    return _gpu.zeros(to_shape(shape), dtype)


@implements(np.empty)
def empty(
    shape: Shape, dtype: DTypeLike | None = None, order: Order = "C", *, device: Device = None
) -> ndarray:
    """An array to be filled later."""
    return zeros(shape, dtype, order, device=device)


@implements(np.ones)
def ones(
    shape: Shape, dtype: DTypeLike | None = None, order: Order = "C", *, device: Device = None
) -> ndarray:
    """An array of ones, by default `float64`."""
    return full(shape, 1, np.dtype(dtype), order, device=device)


@implements(np.full)
def full(
    shape: Shape,
    fill_value: ArrayLike,
    dtype: DTypeLike | None = None,
    order: Order = "C",
    *,
    device: Device = None,
) -> ndarray:
    """An array to which `fill_value` is broadcast, by default with the dtype of that."""
    value = np.asarray(fill_value, dtype) if np.isscalar(fill_value) else asarray(fill_value, dtype)
    result = zeros(shape, value.dtype, order, device=device)
    result[...] = value
    return result


@implements(np.zeros_like)
def zeros_like(
    a: ArrayLike,
    dtype: DTypeLike | None = None,
    order: Order = "K",
    subok: bool = True,
    shape: Shape | None = None,
    *,
    device: Device = None,
) -> ndarray:
    """Zeros with the shape and dtype of `a`, unless others are given."""
    if isinstance(a, DeviceArray):
        order = "F" if is_column_major(a, order) else "C"
    else:
        a, order = np.asarray(a), "C" if order in ("K", "A") else order
    dtype = a.dtype if dtype is None else dtype
    return zeros(a.shape if shape is None else shape, dtype, order, device=device)


@implements(np.empty_like)
def empty_like(
    prototype: ArrayLike,
    /,
    dtype: DTypeLike | None = None,
    order: Order = "K",
    subok: bool = True,
    shape: Shape | None = None,
    *,
    device: Device = None,
) -> ndarray:
    """An array to be filled later, with the shape and dtype of `prototype`."""
    return zeros_like(prototype, dtype, order, subok, shape, device=device)


@implements(np.ones_like)
def ones_like(
    a: ArrayLike,
    dtype: DTypeLike | None = None,
    order: Order = "K",
    subok: bool = True,
    shape: Shape | None = None,
    *,
    device: Device = None,
) -> ndarray:
    """Ones with the shape and dtype of `a`, unless others are given."""
    return full_like(a, 1, dtype, order, subok, shape, device=device)


@implements(np.full_like)
def full_like(
    a: ArrayLike,
    fill_value: ArrayLike,
    dtype: DTypeLike | None = None,
    order: Order = "K",
    subok: bool = True,
    shape: Shape | None = None,
    *,
    device: Device = None,
) -> ndarray:
    """`fill_value` with the shape and dtype of `a`, unless others are given."""
    result = zeros_like(a, dtype, order, subok, shape, device=device)
    result[...] = fill_value
    return result


@implements(np.arange)
def arange(
    start: Any = None,
    stop: Any = None,
    step: Any = None,
    dtype: DTypeLike | None = None,
    *,
    device: Device = None,
) -> ndarray:
    """The numbers from `start` below `stop`, `step` apart. One argument alone is `stop`."""
    check_device(device)
    if stop is None:
        start, stop = None, start
    if stop is None:
        raise TypeError("arange needs a stop")
    given = (0 if start is None else start, stop, 1 if step is None else step)
    start, stop, step = (np.asarray(x)[()] if isinstance(x, DeviceArray) else x for x in given)
    if dtype is None:
        dtype = np.result_type(np.intp, *map(np.asarray, (start, stop, step)))
    start, stop, step = (x.item() if isinstance(x, np.integer) else x for x in (start, stop, step))
    if not math.isfinite(steps := (stop - start) / step):
        raise ValueError(f"there is no end to the steps of {step} from {start} to {stop}")
    count = max(math.ceil(steps), int(steps == 0 and (stop - start) * step > 0))

    # As in NumPy, the first two elements are converted, and their difference is the step.
    first = np.array([start, start + step][:count], dtype)
    if count <= 2:
        return asarray(first)
    if first.dtype.kind == "b":
        raise TypeError("a range of booleans has at most two elements")
    is_integer = first.dtype.kind in "iu"
    working = first.astype(np.int64 if is_integer else np.result_type(first, np.float32))
    result = _gpu.positions(to_shape(count), working.dtype)
    if (difference := np.diff(working)[0]) != 1:
        result *= difference
    if working[0] != 0:
        result += working[0]
    if not is_integer:
        result[1] = first[1]
    return result.astype(first.dtype, copy=False)


@overload
def linspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: int = ...,
    endpoint: bool = ...,
    retstep: Literal[False] = ...,
    dtype: DTypeLike | None = ...,
    axis: int = ...,
    *,
    device: Device = ...,
) -> ndarray: ...
@overload
def linspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: int = ...,
    endpoint: bool = ...,
    *,
    retstep: Literal[True],
    dtype: DTypeLike | None = ...,
    axis: int = ...,
    device: Device = ...,
) -> tuple[ndarray, Any]: ...
@implements(np.linspace)
def linspace(
    start: Any,
    stop: Any,
    num: int = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: DTypeLike | None = None,
    axis: int = 0,
    *,
    device: Device = None,
) -> Any:
    """`num` evenly spaced values from `start` to `stop`, and with `retstep` their spacing."""
    check_device(device)
    if (num := operator.index(num)) < 0:
        raise ValueError(f"the number of samples cannot be {num}")
    ends = [end if np.isscalar(end) else asarray(end) for end in (start, stop)]
    working = np.result_type(*ends)
    working = np.dtype(float) if working.kind in "biu" else working
    start, stop = (
        end.astype(working) if isinstance(end, DeviceArray) else working.type(end) for end in ends
    )
    span, steps = stop - start, num - 1 if endpoint else num
    step = span / steps if steps > 0 else math.nan
    counts = arange(num, dtype=working).reshape(num, *[1] * span.ndim)
    if steps <= 0:
        result = counts * span
    else:
        # A step that underflows would lose the span.
        result = counts / steps * span if np.any(step == 0) else counts * step
    result += start
    if endpoint and num > 1:
        result[-1] = stop
    if dtype is not None and np.dtype(dtype).kind in "iu":
        floor(result, out=result)
    result = asarray(moveaxis(result, 0, axis), dtype)
    return (result, step) if retstep else result


@implements(np.eye)
def eye(
    N: int,
    M: int | None = None,
    k: int = 0,
    dtype: DTypeLike | None = float,
    order: Order = "C",
    *,
    device: Device = None,
) -> ndarray:
    """Zeros, with ones on the diagonal that is `k` above the main one."""
    result = zeros((N, N if M is None else M), dtype, order, device=device)
    corner = result[max(-k, 0) :, max(k, 0) :]
    corner._strided(corner.dtype, [min(corner.shape)], [sum(corner._strides)], 0)[...] = 1
    return result


@implements(np.meshgrid)
def meshgrid(
    *xi: ArrayLike, copy: bool = True, sparse: bool = False, indexing: Literal["xy", "ij"] = "xy"
) -> tuple[ndarray, ...]:
    """The coordinates of each point of a grid, from those along each axis."""
    if indexing not in ("xy", "ij"):
        raise ValueError(f"indexing must be 'xy' or 'ij', not {indexing!r}")
    axes = list(range(len(xi)))
    if indexing == "xy":
        axes[:2] = axes[1::-1]
    grids = tuple(
        x.reshape([x.size if at == axis else 1 for at in range(len(xi))])
        for x, axis in zip(map(asarray, xi), axes, strict=True)
    )
    grids = grids if sparse else broadcast_arrays(*grids)
    return tuple(grid.copy() for grid in grids) if copy else grids
