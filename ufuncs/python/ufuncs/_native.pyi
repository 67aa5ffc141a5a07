from collections.abc import Sequence
from inspect import Signature
from types import EllipsisType
from typing import Any, Literal, Self, SupportsIndex, TypeAlias, TypedDict, final, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._device_array import DeviceArray

_Array: TypeAlias = NDArray[Any] | DeviceArray
_Out: TypeAlias = _Array | tuple[_Array | None, ...] | EllipsisType | None
_Casting: TypeAlias = Literal["no", "equiv", "safe", "same_kind", "unsafe"]
_Order: TypeAlias = Literal["K", "A", "C", "F"]
_Signature: TypeAlias = str | tuple[DTypeLike | None, ...]
_Level: TypeAlias = Literal["baseline", "avx2", "avx512"]
_Index: TypeAlias = SupportsIndex | slice | EllipsisType | None

__version__: str

class Ufunc:
    __name__: str
    def __new__(cls, source: Ufunc) -> Self: ...
    @property
    def nin(self) -> int: ...
    @property
    def nout(self) -> int: ...
    @property
    def nargs(self) -> int: ...
    @property
    def ntypes(self) -> int: ...
    @property
    def types(self) -> list[str]: ...
    @property
    def identity(self) -> complex | None: ...
    @property
    def signature(self) -> str | None: ...
    @property
    def __signature__(self) -> Signature: ...
    @property
    def _params(self) -> dict[str, Any] | None: ...
    @property
    def _is_reduction(self) -> bool: ...
    @property
    def _tables(self) -> list[str]: ...
    def __call__(
        self,
        *args: Any,
        out: _Out = None,
        where: ArrayLike = True,
        casting: _Casting = "same_kind",
        order: _Order | None = "K",
        dtype: DTypeLike | None = None,
        subok: bool = True,
        signature: _Signature = ...,
        axis: SupportsIndex | tuple[SupportsIndex, ...] | None = ...,
        keepdims: bool = False,
        **params: ArrayLike | None,
    ) -> Any: ...
    def outer(self, a: ArrayLike, b: ArrayLike, /, **kwargs: Any) -> Any: ...
    def reduce(
        self,
        array: ArrayLike,
        axis: SupportsIndex | tuple[SupportsIndex, ...] | None = 0,
        dtype: DTypeLike | None = None,
        out: _Out = None,
        keepdims: bool = False,
        initial: ArrayLike | None = ...,
        where: ArrayLike = True,
        **params: ArrayLike | None,
    ) -> Any: ...
    def accumulate(
        self,
        array: ArrayLike,
        axis: SupportsIndex = 0,
        dtype: DTypeLike | None = None,
        out: _Out = None,
        **params: ArrayLike | None,
    ) -> Any: ...
    def reduceat(
        self,
        array: ArrayLike,
        indices: ArrayLike,
        axis: SupportsIndex = 0,
        dtype: DTypeLike | None = None,
        out: _Out = None,
        **params: ArrayLike | None,
    ) -> Any: ...
    def at(
        self, a: _Array, indices: Any, b: ArrayLike | None = None, /, **params: ArrayLike | None
    ) -> None: ...
    def resolve_dtypes(
        self,
        dtypes: tuple[np.dtype[Any] | type | None, ...],
        *,
        signature: _Signature | None = None,
        casting: _Casting | None = None,
        reduction: bool = False,
    ) -> tuple[np.dtype[Any], ...]: ...

class DeviceView:
    def __new__(cls, source: DeviceView) -> Self: ...
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def dtype(self) -> np.dtype[Any]: ...
    @property
    def T(self) -> Self: ...
    def _reshape(self, shape: Sequence[int]) -> Self: ...
    @property
    def _is_element(self) -> bool: ...
    def _staying(self) -> Any: ...
    @property
    def _strides(self) -> tuple[int, ...]: ...
    def _strided(
        self, dtype: DTypeLike, shape: Sequence[int], strides: Sequence[int], offset: int
    ) -> Self: ...
    def _view(self, key: _Index | tuple[_Index, ...]) -> Self: ...
    def __getitem__(self, key: _Index | tuple[_Index, ...], /) -> Self: ...

class _Traced:
    def __new__(cls, *args: Any) -> Self: ...

@final
class _Term:
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def dtype(self) -> np.dtype[Any]: ...

@final
class _Formula:
    def array(self, array: _Array) -> _Term: ...
    def number(self, number: Any) -> _Term: ...
    def call(self, ufunc: Ufunc, keywords: dict[str, Any], *inputs: Any) -> Any: ...
    def reduce(self, ufunc: Ufunc, keywords: dict[str, Any], input: Any, output: Any) -> Any: ...
    def store(self, target: _Term, value: Any, casting: str, ufunc: Ufunc | None) -> None: ...
    def slice(self, term: _Term, axis: int, slice: Any) -> _Term: ...
    def index(self, term: _Term, axis: int, index: int) -> _Term: ...
    def insert_axis(self, term: _Term, axis: int) -> _Term: ...
    def permute(self, term: _Term, order: Sequence[int]) -> _Term: ...
    def reshape(self, term: _Term, shape: Sequence[int]) -> _Term: ...
    def broadcast(self, term: _Term, shape: Sequence[int]) -> _Term: ...
    def plan(self, results: Sequence[_Term], outcome: Any) -> _Plan: ...
    def run(self, values: Sequence[Any]) -> Any: ...

@final
class _Plan:
    @property
    def is_reusable(self) -> bool: ...
    def explain(self) -> str: ...

@final
class _Pattern:
    def __new__(cls, reads: Sequence[Any], arrays: Sequence[int], tape: Any) -> Self: ...
    @property
    def tape(self) -> Any: ...
    @property
    def plans(self) -> list[_Plan]: ...
    def read(self, args: tuple[Any, ...], keywords: dict[str, Any] | None) -> list[Any] | None: ...

class _Dispatcher:
    def __new__(cls, *args: Any) -> Self: ...
    @property
    def _patterns(self) -> list[_Pattern]: ...
    def __call__(self, /, *args: Any, **keywords: Any) -> Any: ...
    def __get__(self, instance: object, owner: type | None = None, /) -> Any: ...

@final
class _Callee:
    def __new__(
        cls,
        ufunc: Ufunc,
        dtypes: Sequence[np.dtype[Any]],
        numbers: Sequence[complex | None],
        params: dict[str, complex],
    ) -> Self: ...
    @property
    def cost(self) -> int | None: ...

def _define(
    name: str, inputs: Sequence[str], outputs: int, reorderable: bool, loops: Sequence[object]
) -> Ufunc: ...

class _GpuInfo(TypedDict):
    name: str
    driver: str
    is_hardware: bool
    has_f64: bool
    has_int64: bool
    emulates_f64: bool
    emulates_int64: bool
    same_bits: bool
    max_array_size: int

class _GpuModule:
    advance: Ufunc
    gather: Ufunc
    assign: Ufunc
    assign_alike: Ufunc
    random_up_to: Ufunc
    def zeros(self, shape: Sequence[int], dtype: DTypeLike | None) -> Any: ...
    def positions(self, shape: Sequence[int], dtype: DTypeLike, start: int = 0) -> Any: ...
    def draw(
        self, law: str, shape: Sequence[int], dtype: DTypeLike, start: int, seed: int
    ) -> Any: ...

_gpu: _GpuModule

def set_num_threads(n: int) -> None: ...
def num_threads() -> int: ...
def set_cpu_level(level: _Level) -> _Level: ...
def cpu_level() -> _Level: ...
def synchronize() -> None: ...
def fallback_count() -> int: ...
def gpu_info() -> _GpuInfo: ...
@overload
def _copy(array: ArrayLike, to_gpu: Literal[True]) -> DeviceArray: ...
@overload
def _copy(array: ArrayLike, to_gpu: Literal[False]) -> NDArray[Any]: ...
def _bincount(x: _Array, weights: _Array | None, minlength: int) -> Any: ...
def _histogram(x: _Array, edges: _Array, weights: _Array | None) -> Any: ...

astype: Ufunc

# Arithmetic
add: Ufunc
subtract: Ufunc
multiply: Ufunc
divide: Ufunc
true_divide: Ufunc
negative: Ufunc
positive: Ufunc
reciprocal: Ufunc
square: Ufunc
absolute: Ufunc
abs: Ufunc
fabs: Ufunc
sign: Ufunc
heaviside: Ufunc

# Division
floor_divide: Ufunc
remainder: Ufunc
mod: Ufunc
divmod: Ufunc
fmod: Ufunc
gcd: Ufunc
lcm: Ufunc

# Powers
power: Ufunc
pow: Ufunc
float_power: Ufunc
sqrt: Ufunc
rsqrt: Ufunc
cbrt: Ufunc
hypot: Ufunc

# Exponential
exp: Ufunc
exp2: Ufunc
expm1: Ufunc
log: Ufunc
log2: Ufunc
log10: Ufunc
log1p: Ufunc
logaddexp: Ufunc
logaddexp2: Ufunc

# Trigonometric
sin: Ufunc
cos: Ufunc
tan: Ufunc
arcsin: Ufunc
asin: Ufunc
arccos: Ufunc
acos: Ufunc
arctan: Ufunc
atan: Ufunc
arctan2: Ufunc
atan2: Ufunc
degrees: Ufunc
radians: Ufunc
rad2deg: Ufunc
deg2rad: Ufunc

# Hyperbolic
sinh: Ufunc
cosh: Ufunc
tanh: Ufunc
arcsinh: Ufunc
asinh: Ufunc
arccosh: Ufunc
acosh: Ufunc
arctanh: Ufunc
atanh: Ufunc

# Special
erf: Ufunc
erfc: Ufunc
erfcx: Ufunc
erfinv: Ufunc
erfcinv: Ufunc
ndtr: Ufunc
log_ndtr: Ufunc
ndtri: Ufunc
gamma: Ufunc
gammaln: Ufunc
digamma: Ufunc
betaln: Ufunc
expit: Ufunc
log_expit: Ufunc
logit: Ufunc
xlogy: Ufunc
xlog1py: Ufunc
entr: Ufunc
j0: Ufunc
j1: Ufunc
i0: Ufunc
i1: Ufunc
sinc: Ufunc

# Random
random_bits: Ufunc
random_uniform: Ufunc
random_normal: Ufunc

# Complex
real: Ufunc
imag: Ufunc
conjugate: Ufunc
conj: Ufunc
angle: Ufunc
proj: Ufunc

# Rounding
floor: Ufunc
ceil: Ufunc
trunc: Ufunc
fix: Ufunc
rint: Ufunc
round: Ufunc
modf: Ufunc

# Floating
isnan: Ufunc
isinf: Ufunc
isfinite: Ufunc
signbit: Ufunc
copysign: Ufunc
frexp: Ufunc
ldexp: Ufunc
nextafter: Ufunc
spacing: Ufunc
nan_to_num: Ufunc

# Comparison
equal: Ufunc
not_equal: Ufunc
less: Ufunc
less_equal: Ufunc
greater: Ufunc
greater_equal: Ufunc
isclose: Ufunc

# Selection
maximum: Ufunc
minimum: Ufunc
fmax: Ufunc
fmin: Ufunc
clip: Ufunc
where_: Ufunc
where: Ufunc

# Logical
logical_and: Ufunc
logical_or: Ufunc
logical_xor: Ufunc
logical_not: Ufunc

# Bitwise
bitwise_and: Ufunc
bitwise_or: Ufunc
bitwise_xor: Ufunc
invert: Ufunc
bitwise_invert: Ufunc
bitwise_not: Ufunc
left_shift: Ufunc
bitwise_left_shift: Ufunc
right_shift: Ufunc
bitwise_right_shift: Ufunc
bitwise_count: Ufunc

# Lookup
interp: Ufunc
searchsorted: Ufunc

# Vectors
cross: Ufunc
vecdot: Ufunc

# Reductions
argmin: Ufunc
argmax: Ufunc
mean: Ufunc
var: Ufunc
std: Ufunc
count_nonzero: Ufunc
logsumexp: Ufunc
allclose: Ufunc
nansum: Ufunc
nanprod: Ufunc
nanmin: Ufunc
nanmax: Ufunc
nanmean: Ufunc
nanvar: Ufunc
nanstd: Ufunc
nanargmin: Ufunc
nanargmax: Ufunc
