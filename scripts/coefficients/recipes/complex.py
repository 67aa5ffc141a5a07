"""The complex functions."""

from collections.abc import Iterator

import mpmath as mp

from .. import Constant

DIGIT_BITS = 24
# The largest f64 times the first digit left out is below 2^-60.
DIGITS = 46


def constants() -> Iterator[Constant]:
    """The digits of ln 2 / 2pi, which reduce the angle of 2^z."""
    with mp.workprec(DIGIT_BITS * (DIGITS + 2)):
        bits = int(mp.ldexp(mp.ln2 / (2 * mp.pi), DIGIT_BITS * DIGITS))
    digits = [(bits >> (DIGIT_BITS * i)) % 2**DIGIT_BITS for i in reversed(range(DIGITS))]
    yield Constant("complex/exponential.rs", "TURNS_PER_DOUBLING", "u32", digits)
