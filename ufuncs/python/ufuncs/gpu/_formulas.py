"""Functions of several steps, which run fused."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import ArrayLike

from .. import _native
from .._fuse import fuse
from ._dispatch import implements, unsupported
from ._transfer import asarray, traceable
from ._types import Axes
from ._views import broadcast_to, expand_dims, transpose

if TYPE_CHECKING:
    from ._ndarray import ndarray

__all__ = ["average", "logsumexp", "softmax"]


@fuse
def _softmax(x: Any, axis: Axes) -> Any:
    e = np.exp(x - np.max(x, axis=axis, keepdims=True))
    return e / e.sum(axis=axis, keepdims=True)


def softmax(x: ArrayLike, axis: Axes = None) -> ndarray:
    """`exp(x)` over its sum along these axes, or all, without overflow. It is SciPy's."""
    return _softmax(traceable(x), axis)


def logsumexp(a: ArrayLike, axis: Axes = None, b: None = None, keepdims: bool = False) -> ndarray:
    """The logarithm of the sum of `exp(a)`, without overflow. It is SciPy's, without weights."""
    if b is not None:
        raise unsupported("logsumexp with weights, other than as `a + log(b)`,")
    return _native.logsumexp(traceable(a), axis=axis, keepdims=keepdims)


@fuse
def _weighted(a: Any, weights: Any, axis: Axes, keepdims: bool, dtype: np.dtype[Any]) -> Any:
    total = weights.sum(axis=axis, dtype=dtype, keepdims=keepdims)
    return np.multiply(a, weights, dtype=dtype).sum(axis=axis, keepdims=keepdims) / total, total


@overload
def average(
    a: ArrayLike,
    axis: Axes = ...,
    weights: ArrayLike | None = ...,
    returned: Literal[False] = ...,
    *,
    keepdims: bool = ...,
) -> ndarray: ...
@overload
def average(
    a: ArrayLike,
    axis: Axes = ...,
    weights: ArrayLike | None = ...,
    *,
    returned: Literal[True],
    keepdims: bool = ...,
) -> tuple[ndarray, ndarray]: ...
@implements(np.average)
def average(
    a: ArrayLike,
    axis: Axes = None,
    weights: ArrayLike | None = None,
    returned: bool = False,
    *,
    keepdims: bool = False,
) -> Any:
    """The weighted mean, and with `returned` the sum of the weights.

    It waits for the GPU, since weights that sum to zero are a `ZeroDivisionError`.
    """
    a = asarray(a)
    axes = None if axis is None else normalize_axis_tuple(axis, a.ndim)
    if weights is None:
        result = a.mean(axes, keepdims=keepdims)
        total = result.dtype.type(a.size / max(result.size, 1))
    else:
        weights = _aligned(asarray(weights), a.shape, axes)
        dtype = np.result_type(a.dtype, weights.dtype, *[float] * (a.dtype.kind in "biu"))
        result, total = _weighted(a, weights, axes, keepdims, dtype)
        if not total.all():
            raise ZeroDivisionError("the weights sum to zero")
    return (result, broadcast_to(total, result.shape).copy()) if returned else result


def _aligned(weights: ndarray, shape: tuple[int, ...], axes: tuple[int, ...] | None) -> ndarray:
    """Weights for `axes` alone, as a view that broadcasts to `shape`."""
    if weights.shape == shape:
        return weights
    if axes is None:
        raise TypeError(f"weights of shape {weights.shape} for shape {shape} need an axis")
    if weights.shape != tuple(shape[axis] for axis in axes):
        raise ValueError(f"weights of shape {weights.shape} do not suit axes {axes} of {shape}")
    others = [axis for axis in range(len(shape)) if axis not in axes]
    return expand_dims(transpose(weights, np.argsort(axes).tolist()), others)
