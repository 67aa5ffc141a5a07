"""Seeded samples of the places where a function is likely to be wrong."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

import gmpy2
import numpy as np

from .dtypes import Format, Values


@dataclass(frozen=True)
class Sampler:
    """Draws `count` values at a time, to suit the range and precision of `fmt`."""

    fmt: Format
    count: int
    random: np.random.Generator

    def uniform(self, low: float, high: float) -> Values:
        """Values spread evenly."""
        return self.random.uniform(low, high, self.count)

    def signs(self) -> Values:
        """-1 or 1."""
        return self.random.choice([-1.0, 1.0], self.count)

    def sizes(self, low: float, high: float) -> Values:
        """Values of either sign, spread evenly over the binades from `2**low` to `2**high`."""
        return np.asarray(self.signs() * np.ldexp(self.uniform(1, 2), self.whole(low, high)))

    def whole(self, low: float, high: float) -> Values:
        """Integers from `low`, below `high`."""
        return np.floor(self.uniform(low, high)).astype(np.int64)

    def near(self, centres: Values | float) -> Values:
        """Values at every relative distance from `centres`, down to none."""
        return np.asarray(centres * (1 + self.sizes(-self.fmt.precision - 2, -1)))


Region: TypeAlias = Callable[[Sampler], Values]
"""Values of one argument, or a row for each argument."""


def between(low: float, high: float) -> Region:
    """An interval."""
    return lambda s: s.uniform(low, high)


def near(*centres: float) -> Region:
    """The neighbourhoods of some points."""
    return lambda s: s.near(s.random.choice(centres, s.count))


def anywhere(s: Sampler) -> Values:
    """Every binade, subnormal ones included."""
    return s.sizes(s.fmt.least_exp, s.fmt.max_exp)


def moderate(s: Sampler) -> Values:
    """From where series degenerate to where asymptotes do."""
    return s.sizes(-s.fmt.precision - 4, s.fmt.precision + 4)


def extreme(s: Sampler) -> Values:
    """Around the subnormal range, and just below overflow."""
    low = s.sizes(s.fmt.least_exp, s.fmt.least_exp + 2 * s.fmt.precision)
    return np.where(s.signs() > 0, low, s.sizes(s.fmt.max_exp - 3, s.fmt.max_exp))


def range_ends(inverse: Callable[[Values], Values]) -> Region:
    """Where results overflow or are subnormal; `inverse` maps |log2 result| to the argument."""

    def sample(s: Sampler) -> Values:
        overflow = s.uniform(s.fmt.max_exp - 4, s.fmt.max_exp + 2)
        subnormal = s.uniform(s.fmt.max_exp - 4, 3 - s.fmt.least_exp)
        return np.asarray(s.signs() * inverse(np.where(s.signs() > 0, overflow, subnormal)))

    return sample


def right_angles(s: Sampler) -> Values:
    """The floats nearest to multiples of pi/2."""
    return np.asarray(np.rint(s.sizes(0, s.fmt.precision)) * (np.pi / 2))


def closest_right_angles(s: Sampler) -> Values:
    """Of each binade, the floats that come closest of all to a multiple of pi/2."""
    with gmpy2.context(precision=s.fmt.max_exp + 4 * s.fmt.precision):
        quadrant = gmpy2.const_pi() / 2
        angles = []
        for exponent in range(1 - s.fmt.precision, s.fmt.max_exp - s.fmt.precision + 1):
            spacing = Fraction(*map(int, (gmpy2.exp2(exponent) / quadrant).as_integer_ratio()))
            mantissa = spacing.limit_denominator(2**s.fmt.precision).denominator
            angles.append(math.ldexp(mantissa, exponent))
    return np.array(angles)


def integers(s: Sampler) -> Values:
    """The neighbourhoods of integers up to 200."""
    return s.near(np.rint(s.sizes(0, 7) * 1.5))


def pair(first: Region, second: Region) -> Region:
    """Two independent arguments."""
    return lambda s: np.stack([first(s), second(s)])


def alike(region: Region) -> Region:
    """Two arguments of similar size."""

    def sample(s: Sampler) -> Values:
        first = region(s)
        return np.stack([first, first * s.uniform(-3, 3)])

    return sample


def positive(region: Region) -> Region:
    """The magnitudes of a region's values."""
    return lambda s: abs(region(s))


def whole_sums(s: Sampler) -> Values:
    """Two arguments whose sum is near an integer."""
    first = s.sizes(-8, 6)
    return np.stack([first, s.near(s.whole(-20, 3) - first)])


def powers_of(bases: Region) -> Region:
    """Bases with exponents that spread the result over the whole range; whole ones if negative."""

    def sample(s: Sampler) -> Values:
        base = s.fmt.round(bases(s))
        exponent = s.uniform(s.fmt.least_exp - 2, s.fmt.max_exp + 2) / np.log2(abs(base))
        return np.stack([base, np.where(base < 0, np.rint(exponent), exponent)])

    return sample


def plane(parts: Region) -> Region:
    """Complex values whose parts are a pair of arguments, either way round."""

    def sample(s: Sampler) -> Values:
        both = parts(s)
        ordered = np.where(s.signs() > 0, both, both[::-1])
        return np.ascontiguousarray(ordered.T).view(np.complex128).ravel()

    return sample


def circle(centre: float) -> Region:
    """The neighbourhood of a unit circle, where a logarithm's real part cancels."""
    return lambda s: centre + s.near(1.0) * np.exp(1j * s.sizes(-s.fmt.precision // 2, 2))


def huge_angles(s: Sampler) -> Values:
    """A small real part beside an imaginary one of any size, which must be reduced exactly."""
    return np.asarray(s.uniform(-4, 4) + 1j * anywhere(s))


def zeros(s: Sampler) -> Values:
    """Both zeros, which choose the side of a branch cut."""
    return s.signs() * 0.0


def special_values(fmt: Format) -> Values:
    """Values that every real argument takes."""
    sizes = [0, 2.0**fmt.least_exp, 2.0 ** (2 - fmt.max_exp), 0.5, 1, 2, 3, fmt.largest, np.inf]
    return np.array([*sizes, *np.negative(sizes), np.nan])
