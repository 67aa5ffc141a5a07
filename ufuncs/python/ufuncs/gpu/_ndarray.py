"""The array that stays on the GPU."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from typing import Any, Self, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from .. import _native
from .._device_array import DeviceArray, _counterpart
from . import (
    _dispatch,
    _elementwise,
    _indexing,
    _joins,
    _lookup,
    _products,
    _reductions,
    _statistics,
    _transfer,
    _views,
)
from ._types import Order


class ndarray(DeviceArray):
    """An array on the GPU, with NumPy's operators, indexing and methods. `asarray` makes one.

    One of NumPy's functions either runs there or is a `TypeError`. Operands on the host are
    uploaded. `asnumpy` brings the array back.
    """

    __slots__ = ()
    __module__ = "ufuncs.gpu"
    _stays = True

    all = _reductions.all
    any = _reductions.any
    argmax = _statistics.argmax
    argmin = _statistics.argmin
    astype = _transfer.astype
    clip = _elementwise.clip  # type: ignore[assignment]
    cumprod = _reductions.cumprod
    cumsum = _reductions.cumsum
    dot = _products.dot
    get = _transfer.asnumpy
    max = _reductions.max
    mean = _statistics.mean
    min = _reductions.min
    nonzero = _indexing.nonzero
    prod = _reductions.prod
    ravel = _views.ravel
    round = _elementwise.round
    searchsorted = _lookup.searchsorted
    squeeze = _views.squeeze
    std = _statistics.std
    sum = _reductions.sum
    swapaxes = _views.swapaxes
    take = _indexing.take
    var = _statistics.var

    @property
    def itemsize(self) -> int:
        """The size of an element in bytes."""
        return self.dtype.itemsize

    @property
    def strides(self) -> tuple[int, ...]:
        """The step along each axis, in bytes."""
        return tuple(stride * self.itemsize for stride in self._strides)

    @property
    def mT(self) -> ndarray:
        """A view with the last two axes exchanged."""
        return self.swapaxes(-1, -2)

    @property
    def real(self) -> ndarray:
        """A view of the real parts."""
        return _views.real(self)

    @real.setter
    def real(self, value: ArrayLike) -> None:
        self.real[...] = value

    @property
    def imag(self) -> ndarray:
        """A view of the imaginary parts, or new zeros for a real array."""
        return _views.imag(self)

    @imag.setter
    def imag(self, value: ArrayLike) -> None:
        if self.dtype.kind != "c":
            raise TypeError(f"an array of {self.dtype} has no imaginary parts to set")
        self.imag[...] = value

    def conjugate(self) -> ndarray:
        """The complex conjugate, or the array itself if it is real."""
        return _native.conjugate(self) if self.dtype.kind == "c" else self

    conj = conjugate

    def copy(self, order: Order = "C") -> ndarray:
        """A copy on the GPU."""
        return _transfer.copy(self, order)

    def fill(self, value: ArrayLike) -> None:
        """Sets every element to `value`."""
        self[...] = value

    def flatten(self, order: Order = "C") -> ndarray:
        """A copy of the elements along one axis."""
        return _views.in_order(self, order).copy().ravel()

    def reshape(
        self,
        *shape: SupportsIndex | Iterable[SupportsIndex],
        order: Order = "C",
        copy: bool | None = None,
    ) -> Self:
        """The same elements with another shape, as a view if possible. One length may be -1."""
        lengths: Any = shape[0] if len(shape) == 1 else shape
        return _views.reshape(self, lengths, order, copy=copy)  # type: ignore[return-value]

    def transpose(self, *axes: Any) -> ndarray:
        """A view whose axis `i` is `axes[i]`. By default the axes are reversed."""
        return _views.transpose(self, axes[0] if len(axes) == 1 else axes or None)

    def tolist(self) -> Any:
        """The elements as nested lists of Python numbers. It waits for the GPU."""
        return self.get().tolist()

    def __getitem__(self, key: Any, /) -> Self:
        if _indexing.is_basic(key):
            return super().__getitem__(key)
        return _indexing.read(self, key)  # type: ignore[return-value]

    def __setitem__(self, key: Any, value: ArrayLike) -> None:
        if not _indexing.is_basic(key):
            _indexing.write(self, key, value)
        elif _transfer.holds_device_array(value):
            super().__setitem__(key, _transfer.asarray(value, self.dtype))
        else:
            super().__setitem__(key, value)

    def __array_ufunc__(self, ufunc: Any, method: str, /, *inputs: Any, **kwargs: Any) -> Any:
        if ufunc in _products.GENERALISED and method == "__call__":
            if "out" in kwargs:
                [kwargs["out"]] = kwargs["out"]
            types = [type(x) for x in inputs if hasattr(x, "__array_ufunc__")]
            return _dispatch.run_counterpart(ufunc, types, inputs, kwargs)
        return getattr(_counterpart(ufunc, "ufuncs.gpu.asnumpy"), method)(*inputs, **kwargs)

    def __array_function__(
        self, func: Any, types: Collection[type], args: Iterable[Any], kwargs: Mapping[str, Any]
    ) -> Any:
        return _dispatch.run_counterpart(func, types, args, kwargs)

    def __copy__(self) -> ndarray:
        return self.copy("K")

    def __deepcopy__(self, memo: object) -> ndarray:
        return self.copy("K")

    def __reduce__(self) -> tuple[Any, ...]:
        return _transfer.asarray, (self.get(),)

    def __dask_tokenize__(self) -> tuple[Any, ...]:
        # Dask would otherwise pickle the array to name it. This hash of 128 bits needs no download.
        words, sums = _views.words(self), []
        for seed in (1, 2):
            mixed = _native._gpu.draw("bits", words.shape, np.uint64, 0, seed)
            mixed ^= words
            sums.append(int(_native.random_bits(mixed, seed=seed, out=mixed).sum()))
        return "ufuncs.gpu.ndarray", self.shape, self.dtype.name, *sums

    def __str__(self) -> str:
        return self._text(" ", "") if self.ndim else str(self.get())

    def __repr__(self) -> str:
        is_plain = 0 < self.size <= np.get_printoptions()["threshold"]
        shape = "" if is_plain else f"shape={self.shape}, "
        return f"ndarray({self._text(', ', 'ndarray(')}, {shape}dtype={self.dtype})"

    def _text(self, separator: str, prefix: str) -> str:
        """The elements as NumPy prints them. Those that it would leave out are not fetched."""
        options, shown = np.get_printoptions(), self
        threshold, edge = options["threshold"], options["edgeitems"]
        if self.size > threshold:
            threshold = 0
            for axis, length in enumerate(self.shape):
                if length > 2 * edge + 1:
                    ends = shown.swapaxes(0, axis)
                    shown = _joins.concatenate([ends[: edge + 1], ends[length - edge :]])
                    shown = shown.swapaxes(0, axis)
        return np.array2string(shown.get(), separator=separator, prefix=prefix, threshold=threshold)
