"""NumPy's functions that are not ufuncs, in terms of ufuncs and views."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from .. import _native
from . import calls, tracer
from .errors import refusal
from .number import pinned
from .trace import Trace

Formula = _native._Formula
Rule = Callable[..., Any]

# NumPy's own default for some keywords.
NO_VALUE: Any = getattr(np, "_NoValue")  # noqa: B009


def apply(trace: Trace, function: Any, args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    """What `__array_function__` returns."""
    name = f"{function.__module__}.{function.__name__}"
    if (rule := RULES.get(function)) is None:
        raise refusal(f"cannot trace {name}; call it outside the fused function")
    keywords = {key: value for key, value in keywords.items() if value is not NO_VALUE}
    try:
        bound = _signature(rule).bind(*args, **keywords)
    except TypeError as error:
        raise refusal(f"cannot trace this form of {name}: {error}") from None
    if "a" in bound.arguments:
        bound.arguments["a"] = calls.array(trace, bound.arguments["a"])
    return rule(*bound.args, **bound.kwargs)


_signature = functools.cache(inspect.signature)


def _reduction(ufunc: _native.Ufunc, *names: str, **fixed: Any) -> Rule:
    """`ufunc.reduce` over all axes. `names` are the keywords that may follow `axis` by position."""

    def rule(a: Any, axis: Any = None, *args: Any, **keywords: Any) -> Any:
        return ufunc.reduce(a, axis, **dict(zip(names, args, strict=False)), **keywords, **fixed)

    return rule


def _namesake(ufunc: _native.Ufunc, *names: str) -> Rule:
    """One of the catalog's reductions. `names` are as for `_reduction`."""

    def rule(a: Any, axis: Any = None, *args: Any, **keywords: Any) -> Any:
        keywords |= dict(zip(names, args, strict=False))
        if "correction" in keywords and "ddof" not in keywords:
            keywords["ddof"] = keywords.pop("correction")
        for key in keywords.keys() & {"initial", "mean"}:
            raise refusal(f"cannot trace {ufunc.__name__} with `{key}`")
        return ufunc(a, axis, casting="unsafe", **keywords)

    return rule


def _allclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: Any = False) -> Any:
    return _native.allclose(a, b, rtol=rtol, atol=atol, equal_nan=equal_nan)


def _where(condition: Any, x: Any, y: Any, /) -> Any:
    result = _native.where(condition, x, y)
    result._is_scalar = False
    return result


def _clip(a: Any, a_min: Any = None, a_max: Any = None, out: Any = None, **keywords: Any) -> Any:
    low, high = keywords.pop("min", a_min), keywords.pop("max", a_max)
    if a.dtype.kind in "iu":
        limits = np.iinfo(a.dtype)
        low = None if isinstance(low, int) and low < limits.min else low
        high = None if isinstance(high, int) and high > limits.max else high
    return _native.clip(a, low, high, out=out, **keywords)


def _nan_to_num(a: Any, /, *, nan: Any = 0.0, posinf: Any = None, neginf: Any = None) -> Any:
    if a.dtype.kind in "biu":
        return a.copy("K")
    return _native.nan_to_num(a, nan=nan, posinf=posinf, neginf=neginf)


def _isclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: Any = False) -> Any:
    return _native.isclose(a, b, rtol=rtol, atol=atol, equal_nan=equal_nan)


def _interp(a: Any, /, xp: Any, fp: Any, left: Any = None, right: Any = None) -> Any:
    return _native.interp(a, xp=xp, fp=fp, left=left, right=right)


def _searchsorted(a: Any, v: Any, side: str = "left") -> Any:
    if side not in ("left", "right"):
        raise ValueError(f"side must be 'left' or 'right', not {side!r}")
    return _native.searchsorted(v, sorted=a, right=side == "right")


def _lengths(shape: Any) -> list[Any]:
    return [shape] if isinstance(shape, int | np.integer) else list(shape)


def reshape(a: Any, /, shape: Any, order: Any = "C") -> Any:
    """`numpy.reshape`."""
    if order == "F":
        return reshape(a.T, _lengths(shape)[::-1]).T
    if order != "C":
        raise refusal(f"can reshape only in the orders 'C' and 'F', not {order!r}")
    return a._view(Formula.reshape, _lengths(shape))


def transpose(a: Any, axes: Any = None) -> Any:
    """`numpy.transpose`."""
    return a._view(Formula.permute, list(range(a.ndim)[::-1] if axes is None else axes))


def _swapaxes(a: Any, axis1: Any, axis2: Any) -> Any:
    first, second = (normalize_axis_index(axis, a.ndim) for axis in (axis1, axis2))
    return transpose(a, [{first: second, second: first}.get(i, i) for i in range(a.ndim)])


def _moveaxis(a: Any, source: Any, destination: Any) -> Any:
    sources, places = (normalize_axis_tuple(pinned(one), a.ndim) for one in (source, destination))
    order = [axis for axis in range(a.ndim) if axis not in sources]
    for place, axis in sorted(zip(places, sources, strict=True)):
        order.insert(place, axis)
    return transpose(a, order)


def _expand_dims(a: Any, axis: Any) -> Any:
    axes = pinned(_lengths(axis))
    new = normalize_axis_tuple(axes, ndim := a.ndim + len(axes))
    return a[(*(None if i in new else slice(None) for i in range(ndim)), ...)]


def _squeeze(a: Any, axis: Any = None) -> Any:
    if axis is None:
        axis = tuple(i for i in range(a.ndim) if a.shape[i] == 1)
    axes = normalize_axis_tuple(pinned(axis), a.ndim)
    return reshape(a, [length for i, length in enumerate(a.shape) if i not in axes])


def _flip(a: Any, /, axis: Any = None) -> Any:
    axes = range(a.ndim) if axis is None else normalize_axis_tuple(pinned(axis), a.ndim)
    return a[tuple(slice(None, None, -1 if i in axes else None) for i in range(a.ndim))]


def _broadcast_to(a: Any, /, shape: Any) -> Any:
    view = a._view(Formula.broadcast, _lengths(shape))
    view._read_only = "a broadcast array"
    return view


def _diff(a: Any, n: Any = 1, axis: Any = -1) -> Any:
    before = (slice(None),) * normalize_axis_index(axis, a.ndim)
    subtract = _native.not_equal if a.dtype == bool else _native.subtract
    if n < 0:
        raise ValueError(f"the order of a difference cannot be {n}")
    for _ in range(n):
        a = subtract(a[(*before, slice(1, None))], a[(*before, slice(-1))])
    return a


def _full_like(a: Any, fill_value: Any, dtype: Any = None, order: Any = "K") -> Any:
    # Nothing uses the converted elements, so they are never computed.
    result = a.astype(a.dtype if dtype is None else dtype, order)
    result._is_scalar = False
    result[...] = fill_value
    return result


def full(trace: Trace, shape: Any, fill_value: Any, dtype: Any = None, order: Any = "C") -> Any:
    """`numpy.full`."""
    dtype = calls.array(trace, fill_value).dtype if dtype is None else dtype
    return _full_like(_broadcast_to(calls.array(trace, False), shape), fill_value, dtype, order)


def _filled(value: int) -> Rule:
    return lambda a, dtype=None, order="K": _full_like(a, value, dtype, order)


def _copyto(dst: Any, src: Any, casting: Any = "same_kind", where: Any = True) -> None:
    trace = next(one._trace for one in (dst, src, where) if type(one) is tracer.Tracer)
    if where is not True:
        src = calls.masked(trace, _native.astype, src, dst, where, casting)
    calls.store(trace, dst, src, casting)


def _result_type(*operands: Any) -> Any:
    kinds = (one.dtype if type(one) is tracer.Tracer else one for one in operands)
    return np.result_type(*map(pinned, kinds))


# A rule has NumPy's arguments, or the first few. The one called `a` arrives as a traced array.
RULES: dict[Any, Rule] = {
    # Reductions
    np.sum: _reduction(_native.add, "dtype", "out", "keepdims", "initial", "where"),
    np.prod: _reduction(_native.multiply, "dtype", "out", "keepdims", "initial", "where"),
    np.min: _reduction(_native.minimum, "out", "keepdims", "initial", "where"),
    np.amin: _reduction(_native.minimum, "out", "keepdims", "initial", "where"),
    np.max: _reduction(_native.maximum, "out", "keepdims", "initial", "where"),
    np.amax: _reduction(_native.maximum, "out", "keepdims", "initial", "where"),
    np.any: _reduction(_native.logical_or, "out", "keepdims", dtype=bool),
    np.all: _reduction(_native.logical_and, "out", "keepdims", dtype=bool),
    np.mean: _namesake(_native.mean, "dtype", "out", "keepdims"),
    np.nanmean: _namesake(_native.nanmean, "dtype", "out", "keepdims"),
    np.nansum: _namesake(_native.nansum, "dtype", "out", "keepdims"),
    np.nanprod: _namesake(_native.nanprod, "dtype", "out", "keepdims"),
    np.var: _namesake(_native.var, "dtype", "out", "ddof", "keepdims"),
    np.std: _namesake(_native.std, "dtype", "out", "ddof", "keepdims"),
    np.nanvar: _namesake(_native.nanvar, "dtype", "out", "ddof", "keepdims"),
    np.nanstd: _namesake(_native.nanstd, "dtype", "out", "ddof", "keepdims"),
    np.argmin: _namesake(_native.argmin, "out"),
    np.argmax: _namesake(_native.argmax, "out"),
    np.nanargmin: _namesake(_native.nanargmin, "out"),
    np.nanargmax: _namesake(_native.nanargmax, "out"),
    np.nanmin: _namesake(_native.nanmin, "out", "keepdims"),
    np.nanmax: _namesake(_native.nanmax, "out", "keepdims"),
    np.count_nonzero: _namesake(_native.count_nonzero),
    np.allclose: _allclose,
    # Elementwise
    np.where: _where,
    np.clip: _clip,
    np.astype: lambda a, dtype, /, *, copy=True: a.astype(dtype, copy=copy),
    np.round: lambda a, decimals=0, out=None: _native.round(a, decimals=decimals, out=out),
    np.around: lambda a, decimals=0, out=None: _native.round(a, decimals=decimals, out=out),
    np.fix: lambda a, /, out=None: _native.fix(a, out=out),
    np.real: lambda a, /: a.real,
    np.imag: lambda a, /: a.imag,
    np.angle: lambda a, /, deg=False: _native.angle(a, deg=deg),
    np.sinc: lambda a, /: _native.sinc(a),
    np.i0: lambda a, /: _native.i0(a),
    np.nan_to_num: _nan_to_num,
    np.isclose: _isclose,
    np.interp: _interp,
    np.searchsorted: _searchsorted,
    np.diff: _diff,
    np.cross: lambda a, b: _native.cross(a, b),
    np.outer: lambda a, b: a.reshape(-1, 1) * calls.array(a._trace, b).reshape(1, -1),
    # Views
    np.reshape: reshape,
    np.ravel: lambda a, order="C": reshape(a, -1, order),
    np.transpose: transpose,
    np.matrix_transpose: lambda a, /: a.mT,
    np.swapaxes: _swapaxes,
    np.moveaxis: _moveaxis,
    np.expand_dims: _expand_dims,
    np.squeeze: _squeeze,
    np.flip: _flip,
    np.broadcast_to: _broadcast_to,
    # New arrays, and assignment
    np.copy: lambda a, order="K": a.copy(order),
    np.empty_like: _filled(0),
    np.zeros_like: _filled(0),
    np.ones_like: _filled(1),
    np.full_like: _full_like,
    np.copyto: _copyto,
    # Questions
    np.shape: lambda a: a.shape,
    np.ndim: lambda a: a.ndim,
    np.size: lambda a, axis=None: a.size if axis is None else a.shape[axis],
    np.result_type: _result_type,
    np.iscomplexobj: lambda a, /: a.dtype.kind == "c",
    np.isrealobj: lambda a, /: a.dtype.kind != "c",
}
