"""Searching and counting, with NumPy's arguments."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import ArrayLike

from .. import _counting, _native
from ._dispatch import implements, unsupported
from ._elementwise import number
from ._indexing import take
from ._transfer import asarray

if TYPE_CHECKING:
    from ._ndarray import ndarray

__all__ = ["bincount", "histogram", "interp", "searchsorted"]


@implements(np.interp)
def interp(
    x: ArrayLike,
    xp: ArrayLike,
    fp: ArrayLike,
    left: complex | None = None,
    right: complex | None = None,
    period: None = None,
) -> ndarray:
    """The piecewise linear function through the points `(xp[i], fp[i])`, where `xp` ascends."""
    if period is not None:
        raise unsupported("interp with a period, which sorts,")
    xp, fp = asarray(xp), asarray(fp)
    if xp.ndim != 1 or xp.shape != fp.shape or not xp.size:
        raise ValueError(
            f"xp and fp must be vectors of one length above 0, not {xp.shape} and {fp.shape}"
        )
    dtype = np.complex128 if fp.dtype.kind == "c" else np.float64
    left, right = number(left), number(right)
    return _native.interp(asarray(x), xp=xp, fp=fp, left=left, right=right, dtype=dtype)


@implements(np.searchsorted)
def searchsorted(
    a: ArrayLike,
    v: ArrayLike,
    side: Literal["left", "right"] = "left",
    sorter: ArrayLike | None = None,
) -> ndarray:
    """Where each of `v` would be inserted into the ascending `a` to keep its order."""
    if side not in ("left", "right"):
        raise ValueError(f"side must be 'left' or 'right', not {side!r}")
    table = asarray(a)
    if table.ndim != 1:
        raise ValueError(f"the array to search must have one axis, not shape {table.shape}")
    table = table if sorter is None else take(table, sorter)
    return _native.searchsorted(asarray(v), sorted=table, right=side == "right")


@implements(np.bincount)
def bincount(x: ArrayLike, /, weights: ArrayLike | None = None, minlength: int = 0) -> ndarray:
    """How often each non-negative integer occurs in `x`, or the sum of its `weights`."""
    is_empty_sequence = isinstance(x, list | tuple) and not x
    values = asarray(x, np.intp if is_empty_sequence else None)
    return _counting.bincount(values, weights, minlength)


@implements(np.histogram)
def histogram(
    a: ArrayLike,
    bins: ArrayLike = 10,
    range: tuple[float, float] | None = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
) -> tuple[ndarray, ndarray]:
    """The count, the sum of `weights` or the density in each bin, and the bins' edges."""
    if isinstance(bins, str):
        raise unsupported(f"histogram with the rule {bins!r}")
    if range is not None:
        range = number(range[0]), number(range[1])
    counts, edges = _counting.histogram(asarray(a), bins, range, weights=weights)
    if density:
        counts = counts / (edges[1:] - edges[:-1]).astype(float) / counts.sum()
    return counts, edges
