"""Arrays in GPU memory."""

import math
import operator
import sys
from collections.abc import Iterable, Iterator
from typing import Any, Literal, Self, SupportsIndex, overload

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _native


class DeviceArray(_native.DeviceView, NDArrayOperatorsMixin):
    """An array on the GPU. `ufuncs.asarray` makes one, and `numpy.asarray` brings it back.

    Operators and NumPy's ufuncs run on the GPU and return before the work ends. As in NumPy,
    slices, transposes and most reshapes are views of the same elements.
    """

    __slots__ = ()
    __module__ = "ufuncs"

    @property
    def device(self) -> Literal["gpu"]:
        """The name that `asarray` takes for where this array is."""
        return "gpu"

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of elements."""
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        """The size of the elements in bytes."""
        return self.size * self.dtype.itemsize

    def reshape(self, *shape: SupportsIndex | Iterable[SupportsIndex]) -> Self:
        """The same elements in row-major order, as a view if possible. One length may be -1."""
        given: Any = shape[0] if len(shape) == 1 and np.ndim(shape[0]) else shape  # type: ignore[arg-type]
        lengths = [operator.index(length) for length in given]
        known = math.prod(length for length in lengths if length != -1)
        if lengths.count(-1) == 1 and known > 0:
            lengths[lengths.index(-1)] = self.size // known
        if min(lengths, default=0) < 0 or math.prod(lengths) != self.size:
            raise ValueError(f"cannot reshape an array of shape {self.shape} to {tuple(given)}")
        return self._reshape(lengths)

    def astype(self, dtype: DTypeLike) -> "DeviceArray":
        """A copy with the elements converted to `dtype`."""
        converted: DeviceArray = _native.astype(self, dtype=np.dtype(dtype))
        return converted

    def copy(self) -> "DeviceArray":
        """A row-major copy."""
        return _native._copy(self, True)

    def item(self) -> Any:
        """The only element, as a Python number. It waits for the GPU."""
        if self.size != 1:
            raise ValueError(f"an array of shape {self.shape} is not one number")
        return np.asarray(self).item()

    def __setitem__(self, key: Any, value: ArrayLike) -> None:
        if not isinstance(value, DeviceArray):
            value = np.asarray(value, self.dtype)
            value = asarray(value, device="gpu") if value.ndim else value
        _native.astype(value, out=self[key], dtype=self.dtype)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a device array cannot become a NumPy array without a copy")
        return np.asarray(_native._copy(self, False), dtype)

    def __array_ufunc__(self, ufunc: Any, method: str, /, *inputs: Any, **kwargs: Any) -> Any:
        return getattr(_counterpart(ufunc), method)(*inputs, **kwargs)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array without axes has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Self]:
        return (self[index] for index in range(len(self)))

    def __bool__(self) -> bool:
        return bool(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __complex__(self) -> complex:
        return complex(self.item())

    def __reduce__(self) -> tuple[Any, ...]:
        return _native._copy, (np.asarray(self), True)

    def __repr__(self) -> str:
        if self.size > np.get_printoptions()["threshold"]:
            return f"DeviceArray(shape={self.shape}, dtype={self.dtype})"
        values = np.array2string(np.asarray(self), separator=", ", prefix="DeviceArray(")
        return f"DeviceArray({values}, dtype={self.dtype})"


def _counterpart(ufunc: Any) -> _native.Ufunc:
    """The function of the catalog that stands for one of NumPy's or SciPy's."""
    name = ufunc.__name__
    if isinstance(ufunc, _native.Ufunc):
        return ufunc
    if not isinstance(ufunc, np.ufunc):
        raise TypeError(
            f"{name} cannot take a device array: it is not from NumPy, nor from an extension "
            f"built with version {_native.__version__} of ufunc-python"
        )
    homes = (np, sys.modules.get("scipy.special"))
    ours = getattr(_native, name, None)
    if isinstance(ours, _native.Ufunc) and any(getattr(m, name, None) is ufunc for m in homes):
        return ours
    raise TypeError(f"{name} does not run on the GPU; bring the array back with numpy.asarray")


@overload
def asarray(
    x: ArrayLike, dtype: DTypeLike | None = ..., *, device: Literal["gpu"]
) -> DeviceArray: ...
@overload
def asarray(
    x: ArrayLike, dtype: DTypeLike | None = ..., *, device: Literal["cpu"]
) -> NDArray[Any]: ...
@overload
def asarray(x: ArrayLike, dtype: DTypeLike | None = ..., *, device: str | None = ...) -> Any: ...
def asarray(x: ArrayLike, dtype: DTypeLike | None = None, *, device: str | None = None) -> Any:
    """`x` as a `DeviceArray` for "gpu", or as a NumPy array for "cpu". `None` does not move it.

    It copies only to change the device or the dtype. Without a GPU, "gpu" is a `RuntimeError`.
    """
    if device not in (None, "cpu", "gpu"):
        raise ValueError(f'device must be "cpu", "gpu" or None, not {device!r}')
    if isinstance(x, DeviceArray) and device != "cpu":
        return x if dtype is None or x.dtype == np.dtype(dtype) else x.astype(dtype)
    array = np.asarray(x, dtype)
    return _native._copy(array, True) if device == "gpu" else array
