"""Computes the constants of the maths library and writes them into its Rust sources.

Each module of `recipes` has a function `constants()` that yields the `Constant`s of one family.
"""

import mpmath

from .formats import F32, F64, Format, Real
from .remez import Polynomial, fit, fit_odd
from .sources import Constant

__all__ = ["F32", "F64", "Constant", "Format", "Polynomial", "Real", "fit", "fit_odd"]

# Enough for targets such as (exp(x) - 1 - x) / x^2, which cancel near zero.
mpmath.mp.prec = 256
