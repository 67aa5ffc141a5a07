"""Signatures as text."""

import re
from collections.abc import Sequence

import numpy as np

from .code import DType

NUMBA_FORM = re.compile(
    r"\s*(?:\((?P<several>[^()]*)\)|(?P<one>[^()]*))\s*\((?P<inputs>[^()]*)\)\s*"
)


def parse(text: object, name: str, nin: int, nout: int) -> tuple[list[DType], list[DType]]:
    """The input and output dtypes in `float32(float32, int32)`, or in NumPy's `fi->f`."""
    problem = f"{name}: the signature {text!r}"
    inputs: Sequence[str]
    outputs: Sequence[str]
    if isinstance(text, str) and "->" in text:
        inputs, _, outputs = text.partition("->")
    elif isinstance(text, str) and (match := NUMBA_FORM.fullmatch(text)):
        inputs, outputs = (
            match["inputs"].split(","),
            (match["several"] or match["one"] or "").split(","),
        )
    else:
        raise TypeError(f'{problem} is not a string such as "float32(float32, int32)"')
    if (len(inputs), len(outputs)) != (nin, nout):
        raise TypeError(f"{problem} must have {nin} input(s) and {nout} output(s)")
    return [dtype(one, problem) for one in inputs], [dtype(one, problem) for one in outputs]


def dtype(name: str, problem: str) -> DType:
    """The dtype of this name in NumPy, or in Numba."""
    name = name.strip()
    try:
        return np.dtype("bool" if name == "boolean" else name)
    except (TypeError, ValueError, SyntaxError):
        raise TypeError(f"{problem} has {name!r}, which is no dtype") from None
