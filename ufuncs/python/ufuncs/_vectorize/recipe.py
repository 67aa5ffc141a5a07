"""What a vectorized function's loops are made from, and what its pickle holds."""

import threading
from collections.abc import Sequence
from types import FunctionType
from typing import Any

import numpy as np

from .. import _native
from .code import DType, Type, fits, kind
from .source import Source
from .statements import Translation, translate

# Held while global names are read, which may lead from one function to others.
CAPTURING = threading.RLock()


class Recipe:
    """All that defines a vectorized function."""

    def __init__(
        self,
        source: Source,
        function: FunctionType,
        names: dict[str, Any],
        nout: int,
        texts: list[str] | None,
        identity: complex | None,
        reorderable: bool,
    ) -> None:
        self.source, self.names, self.nout, self.texts = source, names, nout, texts
        self.identity, self.reorderable = identity, reorderable
        # The function, until what its global names stand for has been read.
        self._globals: FunctionType | dict[str, Any] = function
        self._is_capturing = False

    def captured(self) -> dict[str, Any]:
        """The objects behind the global names, as they were when this was first asked."""
        with CAPTURING:
            if isinstance(self._globals, FunctionType):
                self._is_capturing = True
                try:
                    found = self.source.capture(self._globals)
                    self._globals = {name: self._follow(line, one) for line, name, one in found}
                finally:
                    self._is_capturing = False
            return self._globals

    def _follow(self, line: int, found: Any) -> Any:
        if isinstance(callee := getattr(found, "_recipe", None), Recipe):
            if callee._is_capturing:
                raise self.source.error(line, "a vectorized function cannot be recursive")
            callee.captured()
        return found

    def translate(self, inputs: Sequence[Type], outputs: Sequence[DType | None]) -> Translation:
        """One loop."""
        loop = translate(self.source, self.captured(), inputs, outputs)
        loop.identity = as_element(self.identity, loop.outputs[0])
        return loop

    def define(self, loops: list[Translation]) -> _native.Ufunc:
        """The ufunc that has these loops."""
        name, inputs = self.names["__name__"], self.source.inputs
        return _native._define(name, inputs, self.nout, self.reorderable, loops)


def as_element(number: Any, dtype: DType) -> Any:
    """`number` as an element of `dtype`, or None if there is none. Only a float may be rounded."""
    if number is None or (kind(dtype) is not complex and number.imag):
        return None
    if kind(dtype) in (float, complex):
        with np.errstate(over="ignore"):
            return np.array(number if dtype.kind == "c" else number.real, dtype).item()
    if number.real % 1 != 0:
        return None
    whole = int(number.real)
    is_held = whole in (0, 1) if dtype.kind == "b" else fits(whole, dtype)
    return kind(dtype)(whole) if is_held else None
