"""Gathers and scatters. They move bytes, so one kernel serves all dtypes of a size."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from .. import _native
from .._native import _gpu
from ._views import broadcast_to, moveaxis, origin, ravel, words

if TYPE_CHECKING:
    from ._ndarray import ndarray

# Offsets and counts are `int32`, as a lookup table's length is.
MAX_LEN = 2**31 - 1
# In an ordered scatter every thread reads every index, which beats other ways only for a few.
MAX_ORDERED = 4096


@dataclass(frozen=True)
class Selection:
    """What an index with arrays names: `view[indices]`, with `leading` more axes moved in front."""

    view: ndarray
    indices: Sequence[ndarray]
    """Integers for the first axes of `view`."""
    axes: Sequence[int]
    """Those axes as the user counts them."""
    leading: int = 0
    is_in_range: bool = False
    is_distinct: bool = False

    @property
    def index_shape(self) -> tuple[int, ...]:
        """The shape to which the indices broadcast."""
        shapes = [index.shape for index in self.indices]
        try:
            return np.broadcast_shapes(*shapes)
        except ValueError:
            raise IndexError(f"indices of shapes {shapes} do not broadcast") from None

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of what is selected."""
        rest = self.view.shape[len(self.indices) :]
        return (*rest[: self.leading], *self.index_shape, *rest[self.leading :])

    def offsets(self, start: int, strides: Sequence[int]) -> ndarray:
        """`start` plus each index times its stride. It waits for the GPU if they need a check."""
        total: Any = start
        for index, length, stride in zip(self.indices, self.view.shape, strides, strict=False):
            total = _gpu.advance(total, index, len=length, stride=stride * (length > 1))
        if not self.is_in_range and _native.minimum.reduce(total, axis=None, initial=0) < 0:
            self.refuse()
        return total

    def refuse(self) -> NoReturn:
        """Names an index that is out of range."""
        for index, length, axis in zip(self.indices, self.view.shape, self.axes, strict=False):
            extremes = (f.reduce(index, axis=None) for f in (_native.minimum, _native.maximum))
            check_range([*map(int, extremes)], length, axis)
        raise IndexError("an index is out of range")


def check_range(indices: Sequence[int], length: int, axis: int) -> None:
    """Refuses an index that an axis does not have."""
    for index in indices:
        if not -length <= index < length:
            raise IndexError(f"index {index} is out of range for axis {axis} of length {length}")


def _check_len(count: int) -> None:
    if count > MAX_LEN:
        raise ValueError(f"indexing with arrays reaches at most {MAX_LEN} elements, not {count}")


def gather(selection: Selection) -> ndarray:
    """A copy of what is selected."""
    source, count, shape = words(selection.view), len(selection.indices), selection.shape
    if 0 in shape:
        selection.offsets(0, [0] * count)
        return _gpu.zeros(shape, selection.view.dtype)
    if not source.size:
        selection.refuse()

    # The table is all memory from the lowest element to the highest, so no view needs a copy.
    axes = list(zip(source.shape, source._strides, strict=True))
    _check_len(span := 1 + sum((length - 1) * abs(stride) for length, stride in axes))
    table = source._strided(source.dtype, [span], [1], 0)
    starts = selection.offsets(origin(source), source._strides)
    rest, leading = axes[count:], selection.leading
    within: Any = 0
    for axis, (length, stride) in enumerate(rest):
        if length > 1:
            later = len(rest) - axis - 1 + starts.ndim * (axis < leading)
            within = _gpu.positions([length, *[1] * later], np.int32) * stride + within
    starts = starts[(*[None] * leading, ..., *[None] * (len(rest) - leading))]
    moved = _gpu.gather(starts, within, table=table, dtype=source.dtype, order="C")
    strides = [stride // moved.shape[-1] for stride in moved._strides[:-1]]
    return moved._strided(selection.view.dtype, shape, strides, 0)


def scatter(selection: Selection, values: ndarray) -> None:
    """Writes `values`, which have the dtype of the target. The last one for an element remains."""
    view, index_shape = selection.view, selection.index_shape
    first = range(len(index_shape))
    values = broadcast_to(values, selection.shape)
    values = moveaxis(values, [selection.leading + axis for axis in first], first)
    count, lengths = math.prod(index_shape), view.shape[: len(selection.indices)]
    assign = _gpu.assign_alike
    if not selection.is_distinct and any(values._strides[: len(index_shape)]):
        if count <= MAX_ORDERED or not values.size:
            assign = _gpu.assign
        else:
            _check_len(max(count, math.prod(lengths)))
            strides = [math.prod(lengths[axis + 1 :]) for axis in range(len(lengths))]
            values = _last_values(selection.offsets(0, strides), math.prod(lengths), values)
    try:
        assign.at(words(view), tuple(selection.indices), words(values))
    except IndexError:
        selection.refuse()


def _last_values(places: ndarray, count: int, values: ndarray) -> ndarray:
    """`values`, with each replaced by the last one that goes to the same of `count` places."""
    last = _gpu.zeros([count], np.int32)
    _native.maximum.at(last, places, _gpu.positions(places.shape, np.int32))
    winners = gather(Selection(last, [places], [0], is_in_range=True))
    rows = values.reshape(places.size, *values.shape[places.ndim :])
    return gather(Selection(rows, [winners], [0], is_in_range=True))


def true_positions(mask: ndarray) -> ndarray:
    """The row-major positions of the true elements. It waits for the GPU to count them."""
    _check_len(mask.size)
    if not mask.size:
        return _gpu.zeros([0], np.int32)
    flat = ravel(mask)
    ranks = _native.add.accumulate(flat, dtype=np.int32)
    # A false element adds 0 to the slot of the true one before it, or to a spare first slot.
    slots = _gpu.zeros([int(ranks[-1, ...]) + 1], np.int32)
    positions = _gpu.positions([flat.size], np.int32)
    positions *= flat
    _native.add.at(slots, ranks, positions)
    return slots[1:]
