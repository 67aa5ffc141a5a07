"""Arrays in GPU memory."""

import inspect
import math
import operator
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal, Self, SupportsIndex, overload

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _native


def _in_place(name: str) -> Callable[[Any, Any], Any]:
    """The operator `__i{name}__`. On an element it gives a new one, as on NumPy's scalars."""
    update, compute = (getattr(NDArrayOperatorsMixin, f"__{i}{name}__") for i in ("i", ""))

    def method(self: Any, other: Any) -> Any:
        if not self._is_element:
            return update(self, other)
        result = compute(self, other)
        return result[()] if isinstance(result, DeviceArray) and not result.shape else result

    return method


class DeviceArray(_native.DeviceView, NDArrayOperatorsMixin):
    """An array on the GPU. `ufuncs.asarray` makes one, and `numpy.asarray` brings it back.

    Operators and NumPy's ufuncs run on the GPU and return before the work ends. As in NumPy,
    slices, transposes and most reshapes are views of the same elements, and `d[0]` is a value.
    """

    __slots__ = ()
    __module__ = "ufuncs"
    # Whether calls upload their other operands and return this class, as for `ufuncs.gpu.ndarray`.
    _stays = False

    __iadd__ = _in_place("add")
    __isub__ = _in_place("sub")
    __imul__ = _in_place("mul")
    __itruediv__ = _in_place("truediv")
    __ifloordiv__ = _in_place("floordiv")
    __imod__ = _in_place("mod")
    __ipow__ = _in_place("pow")
    __ilshift__ = _in_place("lshift")
    __irshift__ = _in_place("rshift")
    __iand__ = _in_place("and")
    __ixor__ = _in_place("xor")
    __ior__ = _in_place("or")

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
        converted: DeviceArray = _native.astype(self, dtype=np.dtype(dtype).newbyteorder("="))
        return converted

    def copy(self) -> "DeviceArray":
        """A row-major copy."""
        return _native._copy(self, True)

    def clip(self, min: Any = None, max: Any = None, out: Any = None, **kwargs: Any) -> Any:
        """What `numpy.clip` calls. It downloads the array unless `out` or a bound is on the GPU.

        `ufuncs.clip` never does.
        """
        if not any(isinstance(operand, DeviceArray) for operand in (min, max, out)):
            return np.asarray(self).clip(min, max, out, **kwargs)
        if self.dtype.kind in "iu":
            limits = np.iinfo(self.dtype)
            min = None if type(min) is int and min < limits.min else min
            max = None if type(max) is int and max > limits.max else max
        return _native.clip(self, min, max, out=out, **kwargs)

    def item(self) -> Any:
        """The only element, as a Python number. It waits for the GPU."""
        if self.size != 1:
            raise ValueError(f"an array of shape {self.shape} is not one number")
        return _native._copy(self, False).item()

    def __setitem__(self, key: Any, value: ArrayLike) -> None:
        target = self._view(key)
        if not isinstance(value, DeviceArray):
            _warn_if_masked(value)
            value = np.asarray(value, self.dtype)
            value = asarray(value, device="gpu") if value.ndim else value
        if (extra := value.ndim - target.ndim) > 0 and set(value.shape[:extra]) == {1}:
            value = value.reshape(value.shape[extra:])
        if self._is_element and target.size:
            target, value = self, value.reshape(())
        _native.astype(value, out=target, dtype=self.dtype)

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

    def __contains__(self, value: Any) -> bool:
        if not isinstance(value, DeviceArray | int | float | complex):
            value = np.asarray(value)
            if value.dtype.kind in "OSU":
                return False
            value = asarray(value, device="gpu")
        return bool(_native.logical_or.reduce(_native.equal(self, value), axis=None))

    def __bool__(self) -> bool:
        return bool(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __complex__(self) -> complex:
        return complex(self.item())

    def __index__(self) -> int:
        if self.shape or self.dtype.kind not in "iu":
            raise TypeError("only an integer array without axes can be an index")
        return int(self)

    def __round__(self, ndigits: SupportsIndex | None = None) -> Any:
        if ndigits is None:
            return round(self.item())
        return _native.round(self, decimals=operator.index(ndigits))

    def __format__(self, spec: str) -> str:
        return super().__format__(spec) if self.shape else format(np.asarray(self), spec)

    def __reduce__(self) -> tuple[Any, ...]:
        return _native._copy, (np.asarray(self), True)

    def __repr__(self) -> str:
        if self.size > np.get_printoptions()["threshold"]:
            return f"DeviceArray(shape={self.shape}, dtype={self.dtype})"
        values = np.array2string(np.asarray(self), separator=", ", prefix="DeviceArray(")
        return f"DeviceArray({values}, dtype={self.dtype})"


# Those found so far.
_COUNTERPARTS: dict[np.ufunc, _native.Ufunc] = {}


def _counterpart(ufunc: Any, download: str = "numpy.asarray") -> _native.Ufunc:
    """The function of the catalog that stands for one of NumPy's or SciPy's."""
    if type(ufunc) is np.ufunc and (known := _COUNTERPARTS.get(ufunc)) is not None:
        return known
    # SciPy's `digamma` is an alias.
    name = {"psi": "digamma"}.get(ufunc.__name__, ufunc.__name__)
    if isinstance(ufunc, _native.Ufunc):
        return ufunc
    if not isinstance(ufunc, np.ufunc):
        raise TypeError(
            f"{name} cannot take a device array: it is not from NumPy, nor from an extension "
            f"built with version {_native.__version__} of ufunc-python"
        )
    # Under SCIPY_ARRAY_API, SciPy's names are wrappers of its ufuncs.
    special: Any = getattr(sys.modules.get("scipy.special"), name, None)
    ours = getattr(_native, name, None)
    if isinstance(ours, _native.Ufunc) and ufunc in (
        getattr(np, name, None),
        inspect.unwrap(special),
    ):
        return _COUNTERPARTS.setdefault(ufunc, ours)
    raise TypeError(f"{name} does not run on the GPU; bring the array back with {download}")


def _warn_if_masked(x: object) -> None:
    if isinstance(x, np.ma.MaskedArray) and np.ma.is_masked(x):
        warnings.warn(
            "the mask is dropped, so masked elements count as ordinary values; "
            "pass x.filled(value) or x.data",
            stacklevel=3,
        )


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
    A masked array loses its mask, with a warning if that hides anything.
    """
    if device not in (None, "cpu", "gpu"):
        raise ValueError(f'device must be "cpu", "gpu" or None, not {device!r}')
    if isinstance(x, DeviceArray) and device != "cpu":
        return x if dtype is None or x.dtype == np.dtype(dtype) else x.astype(dtype)
    _warn_if_masked(x)
    array = np.asarray(x, dtype)
    return _native._copy(array, True) if device == "gpu" else array
