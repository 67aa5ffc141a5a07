"""Reading and assigning through masks and arrays of integers."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import ArrayLike

from .. import _native
from .._device_array import DeviceArray
from ._dispatch import implements
from ._moves import Selection, check_range, gather, scatter, true_positions
from ._transfer import asarray, deliver, holds_device_array
from ._views import moveaxis, ravel

if TYPE_CHECKING:
    from ._ndarray import ndarray

__all__ = ["flatnonzero", "nonzero", "take", "take_along_axis"]

_BASIC = {int, slice, type(None), type(...)}


def is_basic(key: object) -> bool:
    """Whether `key` holds only integers, slices, `...` and `None`, and so names a view."""
    items = key if isinstance(key, tuple) else (key,)
    return all(type(item) in _BASIC or isinstance(item, np.integer) for item in items)


def read(a: ndarray, key: object) -> ndarray:
    """`a[key]`, for any key."""
    items = _items(key)
    return a[items] if is_basic(items) else gather(_select(a, items))


def write(a: ndarray, key: object, value: ArrayLike) -> None:
    """`a[key] = value`, for any key."""
    items = _items(key)
    if is_basic(items):
        a[items] = value
        return
    number = np.asarray(value, a.dtype) if np.isscalar(value) else None
    values: Any = asarray(value, a.dtype) if number is None else number
    mask = items[0]
    # One value through one mask needs no count, so nothing waits.
    if len(items) == 1 and _is_mask(mask) and not values.ndim:
        _check_mask(mask, a.shape, 0)
        where = asarray(mask)[(..., *[None] * (a.ndim - mask.ndim))]
        _native.astype(values, out=a, dtype=a.dtype, where=where)
        return
    selection, values = _select(a, items), asarray(values)
    if (extra := values.ndim - len(selection.shape)) > 0 and set(values.shape[:extra]) == {1}:
        values = values.reshape(values.shape[extra:])
    scatter(selection, values)


def without_masks(key: object) -> tuple[Any, ...]:
    """The same index, with integers for each mask that is on the device."""
    expanded = (
        nonzero(item) if isinstance(item, DeviceArray) and _is_mask(item) and item.ndim else [item]
        for item in (key if isinstance(key, tuple) else (key,))
    )
    return tuple(item for items in expanded for item in items)


def _items(key: object) -> tuple[Any, ...]:
    return tuple(map(_item, key if isinstance(key, tuple) else (key,)))


def _item(item: Any) -> Any:
    """One entry of a key, as a basic index or as an array on either side."""
    if type(item) in _BASIC:
        return item
    if not isinstance(item, DeviceArray | np.ndarray | bool | np.bool) and hasattr(
        item, "__index__"
    ):
        return operator.index(item)
    is_on_device = isinstance(item, DeviceArray) or holds_device_array(item)
    array = asarray(item) if is_on_device else np.asarray(item)
    # An empty list has no dtype of its own.
    if not array.size and isinstance(item, list | tuple):
        return array.astype(np.intp)
    if array.dtype.kind not in "biu":
        raise IndexError(
            f"an index must be integers, booleans, a slice, `...` or None, not {array.dtype}"
        )
    return array


def _is_mask(item: Any) -> bool:
    return type(item) not in _BASIC and item.dtype.kind == "b"


def _axes_named(item: Any) -> int:
    return 0 if item is None or item is ... else item.ndim if _is_mask(item) else 1


def _check_mask(mask: Any, shape: tuple[int, ...], axis: int) -> None:
    if mask.shape != shape[axis : axis + mask.ndim]:
        raise IndexError(
            f"a mask of shape {mask.shape} does not match shape {shape} from axis {axis}"
        )


def _select(a: ndarray, items: Sequence[Any]) -> Selection:
    """Takes a key apart into a view and an array of integers for some of its axes."""
    named = sum(map(_axes_named, items))
    if named > a.ndim:
        raise IndexError(f"{named} indices are too many for shape {a.shape}")
    if sum(item is ... for item in items) > 1:
        raise IndexError("an index can have only one ellipsis")

    # `basic` has an entry for each axis of the view, and `places` lists those with an array.
    basic: list[slice | None] = []
    places: list[int] = []
    indices: list[Any] = []
    axes: list[int] = []
    axis, is_in_range = 0, True
    for item in items:
        count = a.ndim - named if item is ... else _axes_named(item)
        if item is ...:
            basic += [slice(None)] * count
        elif item is None or isinstance(item, slice):
            basic.append(item)
        else:
            if _is_mask(item):
                _check_mask(item, a.shape, axis)
                # A mask of no axes selects from a new one.
                mask = item if count else item[None]
                found = _coordinates(mask) if isinstance(mask, DeviceArray) else mask.nonzero()
            else:
                found = (item,)
                is_in_range &= not isinstance(item, DeviceArray)
                if isinstance(item, int):
                    check_range([item], a.shape[axis], axis)
            places += range(len(basic), len(basic) + len(found))
            basic += [slice(None)] * count if count else [None]
            indices += found
            axes += range(axis, axis + len(found))
        axis += count

    # NumPy leaves the indices' axes in place if they are neighbours, and else puts them first.
    arrays = [at for at, item in enumerate(items) if type(item) not in _BASIC - {int}]
    are_neighbours = arrays[-1] - arrays[0] == len(arrays) - 1
    view = moveaxis(a._view(tuple(basic)), places, range(len(places)))
    if all(map(np.size, indices)):
        for index, length, axis in zip(indices, view.shape, axes, strict=False):
            if isinstance(index, np.ndarray):
                check_range([int(index.min()), int(index.max())], length, axis)
    is_distinct = all(type(item) in _BASIC or _is_mask(item) for item in items)
    leading = places[0] if are_neighbours else 0
    return Selection(view, [*map(asarray, indices)], axes, leading, is_in_range, is_distinct)


def _coordinates(mask: DeviceArray) -> tuple[ndarray, ...]:
    """The indices of the true elements along each axis, as `int32`."""
    rest = true_positions(asarray(mask))
    inner: list[ndarray] = []
    for length in mask.shape[:0:-1]:
        rest, index = _native.divmod(rest, length)
        inner.insert(0, index)
    return (rest, *inner)


@implements(np.nonzero)
def nonzero(a: ArrayLike) -> tuple[ndarray, ...]:
    """The indices of the elements that are not zero, one array for each axis."""
    mask = asarray(a, bool)
    if not mask.ndim:
        raise ValueError("nonzero needs an array with at least one axis")
    return tuple(index.astype(np.intp) for index in _coordinates(mask))


@implements(np.flatnonzero)
def flatnonzero(a: ArrayLike) -> ndarray:
    """The row-major positions of the elements that are not zero."""
    return true_positions(asarray(a, bool)).astype(np.intp)


@implements(np.take)
def take(
    a: ArrayLike,
    indices: ArrayLike,
    axis: int | None = None,
    out: DeviceArray | None = None,
    mode: Literal["raise", "wrap", "clip"] = "raise",
) -> ndarray:
    """The slices at `indices` along an axis, or the elements of the flattened array."""
    a = asarray(a)
    a = ravel(a) if axis is None or not a.ndim else a
    axis = normalize_axis_index(axis or 0, a.ndim)
    if mode not in ("raise", "wrap", "clip"):
        raise ValueError(f"mode must be 'raise', 'wrap' or 'clip', not {mode!r}")
    try:
        index = _item(indices)
    except IndexError as error:
        raise TypeError(str(error)) from None
    index = index if isinstance(index, DeviceArray) else np.asarray(index)
    index = index.astype(np.intp) if _is_mask(index) or mode != "raise" else index
    if mode == "raise" or not a.shape[axis]:
        return deliver(read(a, (*[slice(None)] * axis, index)), out)
    length = a.shape[axis]
    index = index % length if mode == "wrap" else _native.clip(index, 0, length - 1)
    selection = Selection(moveaxis(a, axis, 0), [asarray(index)], [axis], axis, is_in_range=True)
    return deliver(gather(selection), out)


@implements(np.take_along_axis)
def take_along_axis(arr: ArrayLike, indices: ArrayLike, axis: int | None = -1) -> ndarray:
    """From each line along an axis, the elements that the same line of `indices` names."""
    a, index = ravel(arr) if axis is None else asarray(arr), asarray(indices)
    axis = normalize_axis_index(axis or 0, a.ndim)
    if index.dtype.kind not in "iu":
        raise IndexError(f"indices must be integers, not {index.dtype}")
    if index.ndim != a.ndim:
        raise ValueError(f"indices of shape {index.shape} need as many axes as shape {a.shape}")
    key = [
        index if at == axis else _native._gpu.positions([n, *[1] * (a.ndim - at - 1)], np.int64)
        for at, n in enumerate(a.shape)
    ]
    return gather(Selection(a, key, range(a.ndim)))
