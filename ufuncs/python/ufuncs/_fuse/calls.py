"""A ufunc's call or method, and an assignment, as entries of the tape."""

import operator
from typing import Any

import numpy as np

from .. import _native
from .._device_array import DeviceArray, _counterpart
from .._vectorize import Vectorized
from . import tracer
from .errors import refusal
from .number import Number, pinned
from .tape import Slot, map_nested
from .trace import NUMBERS, Trace, is_symbol

Formula = _native._Formula


def apply(
    trace: Trace, ufunc: Any, method: str, inputs: tuple[Any, ...], keywords: dict[str, Any]
) -> Any:
    """What `__array_ufunc__` returns."""
    name = ufunc.__name__
    try:
        ours = _counterpart(ufunc)
    except TypeError:
        raise refusal(f"the ufunc {name} is not in the catalog") from None
    if method not in METHODS:
        raise refusal(f"cannot trace {name}.{method}; call it outside the fused function")
    keywords = dict(keywords)
    outputs = keywords.pop("out", (None,) * ours.nout)
    params = {
        key: term(trace, value) if key in ours._tables and value is not None else _param(value)
        for key, value in (ours._params or {}).items()
    }
    results = METHODS[method](trace, ours, inputs, outputs, keywords, params)
    return results[0] if len(results) == 1 else tuple(results)


def _call(
    trace: Trace,
    ufunc: _native.Ufunc,
    inputs: tuple[Any, ...],
    outputs: tuple[Any, ...],
    keywords: dict[str, Any],
    params: dict[str, Any],
) -> list[Any]:
    if ufunc._is_reduction:
        return _call_reduction(trace, ufunc, inputs, outputs, keywords, params)
    mask, casting = keywords.pop("where", True), keywords.get("casting", "same_kind")
    if ufunc is _native.astype and outputs[0] is not None and "dtype" not in keywords:
        keywords["dtype"] = outputs[0].dtype
    if isinstance(ufunc, Vectorized):
        asked = keywords.get("dtype"), keywords.get("signature")
        ufunc = ufunc._specialize("__call__", inputs, *asked, None)
    operands = [term(trace, one) for one in inputs]
    results = _results(trace, trace.record(Formula.call, ufunc, keywords | params, *operands))
    for index, (result, output) in enumerate(zip(results, outputs, strict=True)):
        if mask is not True:
            result = masked(trace, ufunc, result, output, mask, casting)
        if output is not None:
            store(trace, output, result, casting, ufunc)
        results[index] = result if output is None else output
    return results


def masked(
    trace: Trace, ufunc: _native.Ufunc, result: Any, output: Any, mask: Any, casting: str
) -> Any:
    """`result` where `mask` is true, and elsewhere `output` or zero."""
    mask = array(trace, mask if is_symbol(mask) else np.asarray(mask, bool))
    if mask.dtype != bool:
        raise refusal(f"{ufunc.__name__}: the mask must have dtype bool, not {mask.dtype}")
    if output is None:
        return _native.where(mask, result, np.zeros((), result.dtype))
    converted = _writable(output).astype(output.dtype)
    store(trace, converted, result, casting, ufunc)
    return _native.where(mask, converted, output)


def _outer(trace: Trace, ufunc: _native.Ufunc, inputs: tuple[Any, ...], *rest: Any) -> list[Any]:
    first, second = (array(trace, one) for one in inputs)
    return _call(trace, ufunc, (first[(..., *[None] * second.ndim)], second), *rest)


def _reduce(
    trace: Trace,
    ufunc: _native.Ufunc,
    inputs: tuple[Any, ...],
    outputs: tuple[Any, ...],
    keywords: dict[str, Any],
    params: dict[str, Any],
) -> list[Any]:
    (output,) = outputs
    _prepare_reduction(trace, keywords)
    if "initial" in keywords:
        keywords["initial"] = _param(keywords["initial"])
    dtype = None if output is None else _writable(output).dtype
    if isinstance(ufunc, Vectorized):
        ufunc = ufunc._specialize("reduce", inputs, keywords.get("dtype"), None, output)
    step = trace.record(Formula.reduce, ufunc, keywords | params, term(trace, inputs[0]), dtype)
    (result,) = _results(trace, step)
    return [result if output is None else store_reduced(trace, output, result, ufunc)]


def _call_reduction(
    trace: Trace,
    ufunc: _native.Ufunc,
    inputs: tuple[Any, ...],
    outputs: tuple[Any, ...],
    keywords: dict[str, Any],
    params: dict[str, Any],
) -> list[Any]:
    _prepare_reduction(trace, keywords)
    operands = [term(trace, one) for one in inputs]
    results = _results(trace, trace.record(Formula.call, ufunc, keywords | params, *operands))
    casting = keywords.get("casting", "same_kind")
    return [
        result if output is None else store_reduced(trace, output, result, ufunc, casting)
        for result, output in zip(results, outputs, strict=True)
    ]


def _prepare_reduction(trace: Trace, keywords: dict[str, Any]) -> None:
    if (mask := keywords.pop("where", True)) is not True:
        keywords["where"] = term(trace, mask if is_symbol(mask) else np.asarray(mask, bool))
    # These decide the result's rank.
    keywords |= pinned({key: keywords[key] for key in ("axis", "keepdims") if key in keywords})


METHODS: dict[str, Any] = {"__call__": _call, "outer": _outer, "reduce": _reduce}


def store(
    trace: Trace, target: Any, value: Any, casting: str, ufunc: _native.Ufunc | None = None
) -> None:
    """Writes `value` to `target`, as the output of `ufunc` if there is one."""
    trace.record(Formula.store, _writable(target), term(trace, value), casting, ufunc)


def store_reduced(
    trace: Trace, target: Any, value: Any, ufunc: _native.Ufunc, casting: str = "unsafe"
) -> Any:
    """Writes the result of a reduction, which does not broadcast, and returns `target`."""
    trace.record(_check_shapes, _writable(target), value)
    store(trace, target, value, casting, ufunc)
    return target


def term(trace: Trace, operand: Any) -> Any:
    """What the native formula takes for an operand: the slot of a term, or a constant number."""
    if type(operand) is Number:
        if operand._trace is trace:
            return trace.number_term(operand._source())
        return operand._pinned()
    if is_symbol(operand) or isinstance(operand, NUMBERS):
        return operand
    if isinstance(operand, DeviceArray):
        return trace.constant_term(operand)
    tracer.refuse_foreign(operand)
    constant = np.asarray(pinned(operand))
    return trace.constant_term(constant) if constant.ndim else constant[()]


def array(trace: Trace, operand: Any) -> "tracer.Tracer":
    """Any operand as a traced array."""
    if type(operand) is tracer.Tracer:
        return operand
    given = term(trace, operand)
    if type(given) is not Slot or not given.value.shape:
        # A view of a number is an array without axes.
        given = trace.record(Formula.permute, given, [])
    return tracer.Tracer(trace, given)


def _param(value: Any) -> Any:
    """A parameter that is not a table. A plan holds for one value of it."""
    if type(value) is tracer.Tracer:
        return value._as_parameter()
    return map_nested(_param, value)


def _results(trace: Trace, step: Slot) -> list[Any]:
    terms = [step]
    if isinstance(step.value, tuple):
        terms = [trace.compute(operator.getitem, step, i) for i in range(len(step.value))]  # type: ignore[misc]
    return [tracer.Tracer(trace, one, not one.value.shape) for one in terms]


def _writable(target: Any) -> Any:
    if type(target) is not tracer.Tracer:
        raise refusal(
            "cannot write to an array that is neither an argument, closed over, nor computed; "
            "make it with numpy.zeros_like or numpy.empty_like"
        )
    target._prepare_write()
    return target


def _check_shapes(_: object, target: _native._Term, value: _native._Term) -> None:
    if target.shape != value.shape:
        raise ValueError(f"the output has shape {target.shape}, but the result {value.shape}")
