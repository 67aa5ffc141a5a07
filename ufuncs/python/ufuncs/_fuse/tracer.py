"""The stand-in for an array."""

import math
import operator
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from .. import _native
from .._device_array import DeviceArray
from . import calls, functions, indexing
from .errors import refusal
from .number import Number, stand_in
from .reads import Read
from .tape import Slot
from .trace import Symbol, Trace

# An array's methods that are the NumPy function of the same name.
METHODS = (
    "all any argmax argmin clip max mean min prod ravel round squeeze std sum swapaxes var".split()
)


class Tracer(_native._Traced, Symbol, NDArrayOperatorsMixin):
    """An array of a formula. It has a dtype and a shape, but no elements yet."""

    def __init__(self, trace: Trace, origin: Read | Slot, is_scalar: bool = False) -> None:
        self._trace, self._origin = trace, origin
        # Like a NumPy scalar, such as `x.sum()` or `x[0]`, it is a value that cannot be written to.
        self._is_scalar = is_scalar
        self._term = origin if isinstance(origin, Slot) else None
        self._shape: tuple[Any, ...] | None = None
        # Whether it is on the host, and may be uploaded to join device arrays.
        self._may_move = False
        # Why it cannot be written to, if it is a copy of what NumPy would write to.
        self._read_only: str | None = None
        self.dtype: np.dtype[Any] = origin.value.dtype
        self.ndim = len(origin.value.shape)

    def _source(self) -> Slot:
        if self._term is None:
            trace, read = self._trace, self._origin
            assert isinstance(read, Read)
            trace.check_open()
            if isinstance(read.value, DeviceArray):
                trace.meet_device_array(read.value)
            is_away = trace.device_class is not None and isinstance(read.value, np.ndarray)
            if is_away and (self._may_move or not self.ndim):
                self._read_only = "a NumPy array from a formula on the GPU"
            if self._read_only and not self.ndim:
                self._term = trace.number_term(trace.compute(operator.getitem, read, ()))
            elif self._read_only:
                upload = _native._copy(read.value, True)
                moved = trace.read(
                    "call", [read, trace.root(True)], _native._copy, upload, read.name
                )
                self._term = trace.array_term(moved)
            else:
                self._term = trace.array_term(read)
        return self._term

    def _template(self) -> Any:
        if isinstance(self._origin, Read):
            return self._origin
        return self._trace.result(self._origin, self._is_scalar)

    def _view(self, function: Callable[..., Any], *operands: Any) -> "Tracer":
        """The view that `function(formula, term, *operands)` gives."""
        view = Tracer(self._trace, self._trace.record(function, self, *operands))
        view._read_only = self._read_only
        return view.copy() if self._is_scalar else view

    def _prepare_write(self) -> None:
        self._source()
        if self._is_scalar:
            raise refusal("cannot write to a scalar")
        if self._read_only:
            raise refusal(f"cannot write to {self._read_only}")
        self._trace.has_stores = True

    def _as_parameter(self) -> Any:
        """The elements as nested lists, if they are known before the formula runs."""
        if not isinstance(self._origin, Read) or self._trace.has_stores:
            raise refusal("only a lookup table can be a parameter that is computed from arrays")
        return self._trace.compute(_elements, self._origin)

    @property
    def shape(self) -> tuple[Any, ...]:
        """The lengths, as stand-ins."""
        if self._shape is None:
            lengths = self._trace.compute(operator.attrgetter("shape"), self._origin)
            self._shape = stand_in(self._trace, lengths)
        return self._shape

    @property
    def size(self) -> Any:
        """The number of elements."""
        return math.prod(self.shape)

    @property
    def itemsize(self) -> int:
        """The bytes in an element."""
        return self.dtype.itemsize

    @property
    def nbytes(self) -> Any:
        """The bytes in all elements."""
        return self.size * self.itemsize

    @property
    def device(self) -> str:
        """Where the formula runs."""
        return "cpu" if self._trace.device_class is None else "gpu"

    @property
    def T(self) -> Any:
        """A view with the axes reversed."""
        return self.transpose()

    @property
    def mT(self) -> Any:
        """A view with the last two axes swapped."""
        return self.swapaxes(-1, -2)

    @property
    def real(self) -> Any:
        """The real parts. Those of a complex array are not a view."""
        return _part(_native.real(self)) if self.dtype.kind == "c" else self

    @property
    def imag(self) -> Any:
        """The imaginary parts, which are not a view."""
        return _part(_native.imag(self))

    def astype(
        self,
        dtype: Any,
        order: Any = "K",
        casting: Any = "unsafe",
        subok: bool = True,
        copy: bool = True,
    ) -> "Tracer":
        """The elements converted to `dtype`."""
        dtype = np.dtype(dtype).newbyteorder("=")
        if not np.can_cast(self.dtype, dtype, casting):
            raise refusal(f"cannot cast from {self.dtype} to {dtype} with casting rule {casting!r}")
        if not copy and dtype == self.dtype and order == "K":
            return self
        converted: Tracer = _native.astype(self, dtype=dtype, order=order)
        converted._is_scalar = self._is_scalar
        return converted

    def copy(self, order: Any = "C") -> "Tracer":
        """The same elements in a new array."""
        return self.astype(self.dtype, order)

    def conjugate(self) -> Any:
        """The complex conjugates."""
        return _native.conjugate(self) if self.dtype.kind == "c" else self

    conj = conjugate

    def fill(self, value: Any) -> None:
        """Sets every element."""
        self[...] = value

    def flatten(self, order: Any = "C") -> Any:
        """The elements along one axis, in a new array."""
        return self.ravel(order).copy()

    def reshape(self, *shape: Any, order: Any = "C") -> Any:
        """The same elements with another shape."""
        return functions.reshape(self, shape[0] if len(shape) == 1 else shape, order)

    def transpose(self, *axes: Any) -> Any:
        """A view with the axes in another order."""
        is_whole = len(axes) == 1 and not isinstance(axes[0], int | np.integer)
        return functions.transpose(self, axes[0] if is_whole else axes or None)

    def __getitem__(self, key: Any) -> "Tracer":
        return indexing.get(self, key)

    def __setitem__(self, key: Any, value: Any) -> None:
        indexing.assign(self, key, value)

    def __len__(self) -> int:
        return int(length(self))

    def __iter__(self) -> Iterator["Tracer"]:
        return (self[index] for index in range(len(self)))

    def __array_ufunc__(self, ufunc: Any, method: str, /, *inputs: Any, **keywords: Any) -> Any:
        return calls.apply(self._trace, ufunc, method, inputs, keywords)

    def __array_function__(
        self, function: Any, types: Any, args: tuple[Any, ...], keywords: dict[str, Any]
    ) -> Any:
        return functions.apply(self._trace, function, args, keywords)

    def __getattr__(self, name: str) -> Any:
        if name in METHODS:
            function = getattr(np, name)
            return lambda *args, **keywords: function(self, *args, **keywords)
        if not name.startswith("_") and hasattr(np.ndarray, name):
            raise refusal(f"cannot trace an array's `{name}`; use it outside the fused function")
        raise AttributeError(f"an array has no attribute {name!r}")

    def __bool__(self) -> NoReturn:
        raise refusal(
            "cannot branch on an array, whose elements are not known yet; use numpy.where"
        )

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NoReturn:
        raise refusal(
            "the array's elements are not known yet, so it cannot become a NumPy array, index one "
            "or be assigned to one; a new array can come from numpy.zeros_like"
        )

    def __float__(self) -> NoReturn:
        raise refusal("the array's elements are not known yet, so it cannot become a number")

    __int__ = __index__ = __complex__ = __float__

    def __contains__(self, _: object) -> NoReturn:
        self.__bool__()

    def __round__(self, ndigits: Any = None) -> Any:
        return self.__float__() if ndigits is None else self.round(ndigits)

    def __copy__(self) -> "Tracer":
        return self.copy("K")

    def __deepcopy__(self, _: object) -> "Tracer":
        return self.copy("K")

    def __repr__(self) -> str:
        return f"<traced array of {self.dtype} with {self.ndim} axes>"


def length(value: Any) -> Any:
    """`len`, which for a traced array is a stand-in."""
    if type(value) is not Tracer:
        return len(value)
    if not value.ndim:
        raise refusal("an array without axes has no length")
    return value.shape[0]


def is_instance(value: Any, kinds: Any) -> bool:
    """`isinstance`, for which a traced array has the class of the array that it stands for."""
    if type(value) is not Tracer:
        return isinstance(value, kinds)
    on_host = value.dtype.type if value._is_scalar else np.ndarray
    return issubclass(value._trace.device_class or on_host, kinds)


def is_plain_array(value: object) -> bool:
    """Whether `value` is an array with no meaning beyond its elements."""
    return type(value) in (np.ndarray, np.memmap) or issubclass(type(value), DeviceArray)


def refuse_foreign(value: object) -> None:
    """Refuses an array whose mask, labels, units or chunks a formula would lose."""
    is_own = is_plain_array(value) or type(value) in (Tracer, Number)
    if not is_own and hasattr(type(value), "__array_ufunc__"):
        raise refusal(
            f"takes NumPy arrays and device arrays, not {type(value).__name__}; pass its values, "
            "or use the library's own way to apply a function, such as map_blocks or apply_ufunc"
        )


def _elements(array: Any) -> Any:
    return np.asarray(array).tolist()


def _part(array: Tracer) -> Tracer:
    array._read_only = "the real or imaginary parts alone"
    return array


def _in_place(name: str) -> Callable[[Any, Any], Any]:
    update, compute = (getattr(NDArrayOperatorsMixin, f"__{i}{name}__") for i in ("i", ""))
    return lambda self, other: (compute if self._is_scalar else update)(self, other)


for _name in "add sub mul truediv floordiv mod pow lshift rshift and xor or".split():
    setattr(Tracer, f"__i{_name}__", _in_place(_name))
