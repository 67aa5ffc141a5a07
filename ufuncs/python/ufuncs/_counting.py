"""`bincount` and `histogram`, with NumPy's arguments."""

import operator
from collections.abc import Callable
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._device_array import DeviceArray, asarray


def bincount(
    x: ArrayLike, /, weights: ArrayLike | None = None, minlength: SupportsIndex = 0
) -> Any:
    """How often each non-negative integer occurs in `x`, or the sum of its `weights`."""
    if (minlength := operator.index(minlength)) < 0:
        raise ValueError(f"minlength cannot be {minlength}")
    is_empty_sequence = isinstance(x, list | tuple) and not x
    values = asarray(x, np.intp if is_empty_sequence else None)
    (values, weights), wrap = _together(values, weights)
    return wrap(_native._bincount(values, weights, minlength))


def histogram(
    a: ArrayLike,
    bins: ArrayLike = 10,
    range: tuple[float, float] | None = None,
    *,
    weights: ArrayLike | None = None,
) -> tuple[Any, Any]:
    """The count or the sum of `weights` in each bin, and the bins' edges, on the device of `a`.

    `bins` is the edges, or the number of equal bins over `range`, which defaults to that of `a`.
    The last bin includes its right edge, and NaN samples are left out.
    """
    (samples, weights), wrap = _together(a, weights)
    if isinstance(bins, DeviceArray) or np.ndim(bins) > 0:
        edges = bins
    else:
        # Equal bins depend only on the dtype and the extremes, so the samples can stay put.
        extremes = _extremes(samples) if range is None else np.empty(0, samples.dtype)
        edges = np.histogram_bin_edges(extremes, operator.index(bins), range)  # type: ignore[arg-type]
    # The edges are checked on the host, and to read them back from a GPU would wait for it.
    counts = _native._histogram(samples, asarray(edges), weights)
    return wrap(counts), wrap(asarray(edges, device=samples.device))


def _together(*operands: ArrayLike | None) -> tuple[list[Any], Callable[[Any], Any]]:
    """The operands as arrays, and what gives a result its class."""
    stays = any(isinstance(x, DeviceArray) and x._stays for x in operands)
    arrays = [x if x is None else asarray(x, device="gpu" if stays else None) for x in operands]
    return arrays, DeviceArray._staying if stays else asarray


def _extremes(samples: Any) -> ArrayLike:
    ufuncs = (_native.minimum, _native.maximum) if samples.size else ()
    return np.array([np.asarray(f.reduce(samples, axis=None)) for f in ufuncs], samples.dtype)
