"""New arrays made of parts of others."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import ArrayLike, DTypeLike

from .. import _native
from .._device_array import DeviceArray
from ._dispatch import implements, unsupported
from ._indexing import take
from ._making import empty, empty_like
from ._transfer import asarray, copyto
from ._types import Axes, Casting
from ._views import atleast_1d, atleast_2d, broadcast_to, expand_dims, ravel

if TYPE_CHECKING:
    from ._ndarray import ndarray

__all__ = [
    "column_stack",
    "concat",
    "concatenate",
    "diff",
    "hstack",
    "pad",
    "roll",
    "stack",
    "vstack",
]


def _part(a: ndarray, axis: int, start: int | None, stop: int | None) -> ndarray:
    return a[(*[slice(None)] * axis, slice(start, stop))]


@implements(np.concatenate)
def concatenate(
    arrays: Sequence[ArrayLike] | DeviceArray,
    /,
    axis: int | None = 0,
    out: DeviceArray | None = None,
    *,
    dtype: DTypeLike | None = None,
    casting: Casting = "same_kind",
) -> ndarray:
    """The arrays joined along an axis that they have, or flattened and joined for `None`."""
    parts = [ravel(a) if axis is None else asarray(a) for a in arrays]
    if not parts or not parts[0].ndim:
        raise ValueError("concatenate needs at least one array, with at least one axis")
    if out is not None and dtype is not None:
        raise TypeError("concatenate takes `out` or `dtype`, not both")
    first = parts[0].shape
    axis = normalize_axis_index(axis or 0, len(first))
    before, after = first[:axis], first[axis + 1 :]
    for part in parts:
        if (part.ndim, part.shape[:axis], part.shape[axis + 1 :]) != (len(first), before, after):
            raise ValueError(f"shapes {first} and {part.shape} cannot be joined along axis {axis}")
    shape = (*before, sum(part.shape[axis] for part in parts), *after)
    if out is not None and out.shape != shape:
        raise ValueError(f"the output has shape {out.shape}, but the result {shape}")

    # `out` is written last, since it may overlap a part, and a cast may be refused.
    dtype = dtype if out is None else out.dtype
    result, start = empty(shape, np.result_type(*parts) if dtype is None else dtype), 0
    for part in parts:
        stop = start + part.shape[axis]
        copyto(_part(result, axis, start, stop), part, casting)
        start = stop
    if out is None:
        return result
    copyto(out, result)
    return asarray(out)


@implements(np.stack)
def stack(
    arrays: Sequence[ArrayLike] | DeviceArray,
    axis: int = 0,
    out: DeviceArray | None = None,
    *,
    dtype: DTypeLike | None = None,
    casting: Casting = "same_kind",
) -> ndarray:
    """Arrays of one shape joined along a new axis."""
    parts = [asarray(a) for a in arrays]
    if len(shapes := {part.shape for part in parts}) != 1:
        raise ValueError(f"stack needs arrays of one shape, not {sorted(shapes)}")
    parts = [expand_dims(part, axis) for part in parts]
    return concatenate(parts, axis, out, dtype=dtype, casting=casting)


@implements(np.hstack)
def hstack(
    tup: Sequence[ArrayLike], *, dtype: DTypeLike | None = None, casting: Casting = "same_kind"
) -> ndarray:
    """The arrays joined along their second axis, or their only one."""
    parts = [atleast_1d(a) for a in tup]
    axis = int(any(part.ndim > 1 for part in parts[:1]))
    return concatenate(parts, axis, dtype=dtype, casting=casting)


@implements(np.vstack)
def vstack(
    tup: Sequence[ArrayLike], *, dtype: DTypeLike | None = None, casting: Casting = "same_kind"
) -> ndarray:
    """The arrays joined along their first axis, with vectors as rows."""
    return concatenate([atleast_2d(a) for a in tup], dtype=dtype, casting=casting)


@implements(np.column_stack)
def column_stack(tup: Sequence[ArrayLike]) -> ndarray:
    """The arrays joined along their second axis, with vectors as columns."""
    return concatenate([a if a.ndim > 1 else atleast_2d(a).T for a in map(asarray, tup)], axis=1)


@implements(np.roll)
def roll(a: ArrayLike, shift: int | Sequence[int], axis: Axes = None) -> ndarray:
    """The elements moved along each axis by its shift. Those that leave one end enter the other."""
    a = asarray(a)
    if axis is None:
        return roll(ravel(a), shift, 0).reshape(a.shape)
    shifts = [0] * a.ndim
    for by, at in np.broadcast(shift, axis):
        shifts[normalize_axis_index(at, a.ndim)] += int(by)
    result = empty_like(a)
    moves = [(a, result)] if a.size else []
    for at, length in enumerate(a.shape):
        if length and (by := shifts[at] % length):
            halves = [((None, -by), (by, None)), ((-by, None), (None, by))]
            moves = [
                (_part(source, at, *old), _part(target, at, *new))
                for source, target in moves
                for old, new in halves
            ]
    for source, target in moves:
        target[...] = source
    return result


@implements(np.diff)
def diff(
    a: ArrayLike,
    n: int = 1,
    axis: int = -1,
    prepend: ArrayLike | None = None,
    append: ArrayLike | None = None,
) -> ndarray:
    """The differences between neighbours along an axis, taken `n` times."""
    a = asarray(a)
    if n == 0:
        return a
    if n < 0 or not a.ndim:
        raise ValueError(f"an array of shape {a.shape} has no differences of order {n}")
    axis = normalize_axis_index(axis, a.ndim)
    edge = (*a.shape[:axis], 1, *a.shape[axis + 1 :])
    parts = [asarray(part) for part in (prepend, a, append) if part is not None]
    if len(parts) > 1:
        a = concatenate([part if part.ndim else broadcast_to(part, edge) for part in parts], axis)
    difference = _native.not_equal if a.dtype == bool else _native.subtract
    for _ in range(min(n, a.shape[axis])):
        a = difference(_part(a, axis, 1, None), _part(a, axis, None, -1))
    return asarray(a)


@implements(np.pad)
def pad(
    array: ArrayLike, pad_width: ArrayLike, mode: str = "constant", *, constant_values: Any = 0
) -> ndarray:
    """The array with borders, of mode "constant", "edge", "reflect", "symmetric" or "wrap"."""
    a, widths = asarray(array), np.asarray(pad_width)
    if mode not in ("constant", "edge", "reflect", "symmetric", "wrap"):
        raise unsupported(f"pad with mode {mode!r}")
    if widths.dtype.kind not in "iu":
        raise TypeError(f"the widths must be integers, not {widths.dtype}")
    if np.any(widths < 0):
        raise ValueError(f"the widths cannot be negative, as in {pad_width!r}")
    pairs = np.broadcast_to(widths, (a.ndim, 2)).tolist()
    if mode != "constant":
        result = a
        for axis, pair in enumerate(pairs):
            if any(pair):
                result = take(result, np.pad(np.arange(a.shape[axis]), pair, mode), axis)  # type: ignore[call-overload]
        return a.copy() if result is a else result

    inner = [slice(low, low + length) for length, (low, _) in zip(a.shape, pairs, strict=True)]
    result = empty(
        [part.stop + high for part, (_, high) in zip(inner, pairs, strict=True)], a.dtype
    )
    result[(*inner, ...)] = a
    for axis, (low, high) in enumerate(np.broadcast_to(constant_values, (a.ndim, 2))):
        _part(result, axis, None, inner[axis].start)[...] = low
        _part(result, axis, inner[axis].stop, None)[...] = high
    return result


concat = concatenate
