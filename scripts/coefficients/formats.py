"""The two floating-point formats: rounding to them and writing their literals."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import mpmath

Real: TypeAlias = Any
"""An `mpmath.mpf` or a Python number; mpmath has no type annotations."""


@dataclass(frozen=True)
class Format:
    """A binary floating-point format. Its exponent range is not modelled."""

    name: str
    precision: int

    @property
    def suffix(self) -> str:
        """How the names of this format's constants end."""
        return self.name.upper()

    def round(self, value: Real, bits: int | None = None) -> float:
        """The nearest number with this format's precision, or with `bits` significant bits."""
        with mpmath.workprec(bits or self.precision):
            return float(mpmath.mpf(value))

    def split(self, value: Real, parts: int = 2, bits: int | None = None) -> tuple[float, ...]:
        """Numbers that sum to `value`, largest first; all but the last have `bits` bits."""
        if parts == 1:
            return (self.round(value),)
        head = self.round(value, bits)
        return (head, *self.split(mpmath.mpf(value) - head, parts - 1, bits))

    def literal(self, value: Real) -> str:
        """The shortest Rust literal that reads back as `value` rounded to this format."""
        rounded = self.round(value)
        candidates = (float(f"{rounded:.{digits}e}") for digits in range(17))
        shortest = next(number for number in candidates if self.round(number) == rounded)
        return repr(shortest).replace("e+", "e").replace("e-0", "e-")


F32 = Format("f32", 24)
F64 = Format("f64", 53)
