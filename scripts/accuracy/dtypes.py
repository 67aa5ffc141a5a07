"""The floating dtypes. Values of all of them are held exactly in `float64` or `complex128`."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Values: TypeAlias = NDArray[Any]


@dataclass(frozen=True)
class Format:
    """A binary format whose finite values are below `2**max_exp`."""

    name: str
    precision: int
    max_exp: int

    @property
    def largest(self) -> float:
        """The largest finite value."""
        return (2 - 2.0 ** (1 - self.precision)) * 2.0 ** (self.max_exp - 1)

    @property
    def least_exp(self) -> int:
        """The exponent of the smallest subnormal value."""
        return 3 - self.max_exp - self.precision

    def ulp(self, x: Values) -> Values:
        """The spacing of values at the finite `x`, away from zero."""
        exponent = np.frexp(np.maximum(abs(x), 2.0**self.least_exp))[1] - self.precision
        return np.asarray(np.ldexp(1.0, np.maximum(exponent, self.least_exp)))

    def round(self, x: Values) -> Values:
        """The nearest values of this format, part by part."""
        if np.iscomplexobj(x):
            return self.round(x.view(np.float64)).view(np.complex128)
        rounded = np.rint(x / self.ulp(x)) * self.ulp(x)
        return np.where(abs(rounded) > self.largest, np.copysign(np.inf, x), rounded)


F16 = Format("float16", 11, 16)
BF16 = Format("bfloat16", 8, 128)
F32 = Format("float32", 24, 128)
F64 = Format("float64", 53, 1024)

COMPLEX_NAMES = {F32: "complex64", F64: "complex128"}


def encode(values: Values, dtype: str) -> bytes:
    """The bytes of values that `dtype` holds exactly."""
    if dtype == BF16.name:
        return (values.astype(np.float32).view(np.uint32) >> 16).astype(np.uint16).tobytes()
    return values.astype(dtype).tobytes()


def decode(data: bytes, dtype: str) -> Values:
    """The inverse of `encode`."""
    if dtype == BF16.name:
        wide = np.frombuffer(data, np.uint16).astype(np.uint32) << 16
        return wide.view(np.float32).astype(np.float64)
    return np.frombuffer(data, dtype).astype(np.result_type(dtype, np.float64))
