"""NumPy's basic indexing, and assignment through a mask."""

import operator
from typing import Any

import numpy as np

from .. import _native
from . import calls, tracer
from .errors import refusal
from .trace import is_symbol


def get(array: "tracer.Tracer", key: Any) -> "tracer.Tracer":
    """`array[key]`."""
    items = _items(key)
    view = array._view(_select, items)
    if view.ndim or any(item is ... for item in items):
        return view
    element = view.copy()
    element._is_scalar = True
    return element


def assign(array: "tracer.Tracer", key: Any, value: Any) -> None:
    """`array[key] = value`."""
    trace = array._trace
    array._prepare_write()
    if not is_symbol(value) and not isinstance(value, int | float | complex):
        value = calls.array(trace, value)
    rank = value.ndim if type(value) is tracer.Tracer else 0
    if type(key) is tracer.Tracer and key.dtype == bool and not rank:
        trace.record(_check_mask, array, key)
        mask, filled = key[(..., *[None] * (array.ndim - key.ndim))], array.copy("K")
        calls.store(trace, filled, value, "unsafe")
        calls.store(trace, array, _native.where(mask, filled, array), "unsafe")
        return
    target = array._view(_select, _items(key))
    if rank > target.ndim and all(length == 1 for length in value.shape[: rank - target.ndim]):
        value = value[(*[0] * (rank - target.ndim), ...)]
    calls.store(trace, target, value, "unsafe")


def _items(key: Any) -> tuple[Any, ...]:
    items = key if isinstance(key, tuple) else (key,)
    for item in items:
        is_slice = isinstance(item, slice)
        for part in (item.start, item.stop, item.step) if is_slice else (item,):
            is_integer = isinstance(part, int | np.integer) and not isinstance(part, bool)
            if not (is_integer or part is None or part is ...):
                raise refusal(
                    "can index only with integers, slices, `...` and None, or assign one value "
                    "through a mask; use numpy.where"
                )
    return items


def _select(formula: _native._Formula, term: _native._Term, items: tuple[Any, ...]) -> Any:
    ellipses = sum(item is ... for item in items)
    indexed = sum(item is not None for item in items) - ellipses
    if ellipses > 1:
        raise IndexError("an index can have only one ellipsis")
    if (skipped := len(term.shape) - indexed) < 0:
        raise IndexError(f"{indexed} indices for an array of shape {term.shape}")
    axis = 0
    for item in items:
        if item is ...:
            axis += skipped
        elif item is None:
            term, axis = formula.insert_axis(term, axis), axis + 1
        elif isinstance(item, slice):
            term = term if item == slice(None) else formula.slice(term, axis, item)
            axis += 1
        else:
            term = formula.index(term, axis, operator.index(item))
    return term


def _check_mask(_: object, array: _native._Term, mask: _native._Term) -> None:
    if mask.shape != array.shape[: len(mask.shape)]:
        raise IndexError(f"a mask of shape {mask.shape} cannot index the shape {array.shape}")
