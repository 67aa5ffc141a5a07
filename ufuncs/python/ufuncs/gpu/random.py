"""Random numbers made on the GPU, with the interface of `numpy.random.Generator`.

The numbers are not NumPy's. For a seed they are the same on every device.
"""

from __future__ import annotations

import math
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from .. import _native
from .._device_array import DeviceArray
from ._transfer import asarray, deliver
from ._types import Shape
from ._views import to_shape

if TYPE_CHECKING:
    from ._ndarray import ndarray

__all__ = ["Generator", "default_rng"]

_COUNTER_LOCK = threading.Lock()


class Generator:
    """A seed, and a count of the numbers drawn. `default_rng` makes one.

    Number `k` depends only on the seed and `k`, so two draws of 50 give what one of 100 does.
    """

    def __init__(self, seed: int) -> None:
        self._seed, self._drawn = seed, 0

    def random(
        self,
        size: Shape | None = None,
        dtype: DTypeLike = np.float64,
        out: DeviceArray | None = None,
    ) -> ndarray:
        """Uniform numbers from 0, below 1."""
        return self._fill("uniform", size, dtype, out)

    def standard_normal(
        self,
        size: Shape | None = None,
        dtype: DTypeLike = np.float64,
        out: DeviceArray | None = None,
    ) -> ndarray:
        """Normal numbers of mean 0 and standard deviation 1."""
        return self._fill("normal", size, dtype, out)

    def uniform(
        self, low: ArrayLike = 0.0, high: ArrayLike = 1.0, size: Shape | None = None
    ) -> ndarray:
        """Uniform numbers from `low` to `high`."""
        low, high = (_as_float(bound) for bound in (low, high))
        span = high - low
        if not np.all(np.isfinite(span)):
            raise OverflowError("the range from `low` to `high` must be finite")
        if np.any(span < 0):
            raise ValueError("`high` cannot be below `low`")
        return self._scaled("uniform", low, span, size)

    def normal(
        self, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: Shape | None = None
    ) -> ndarray:
        """Normal numbers of mean `loc` and standard deviation `scale`."""
        loc, scale = _as_float(loc), _as_float(scale)
        if np.any(scale < 0):
            raise ValueError("`scale` cannot be negative")
        return self._scaled("normal", loc, scale, size)

    def integers(
        self,
        low: ArrayLike,
        high: ArrayLike | None = None,
        size: Shape | None = None,
        dtype: DTypeLike = np.int64,
        endpoint: bool = False,
    ) -> ndarray:
        """Uniform integers from `low` below `high`, or from 0 below `low`.

        With `endpoint`, the upper bound is included.
        """
        if (dtype := np.dtype(dtype)).kind not in "biu":
            raise TypeError(f"integers cannot have dtype {dtype}")
        first, stop = map(_as_integer, (0, low) if high is None else (low, high))
        shape, excluded = _shape(size, first, stop), int(not endpoint)
        limits = (
            range(2) if dtype.kind == "b" else range(np.iinfo(dtype).min, np.iinfo(dtype).max + 1)
        )
        if math.prod(shape):
            if np.any(first > stop if endpoint else first >= stop):
                raise ValueError("`low` must be below `high`")
            if np.any(first < limits[0]) or np.any(stop > limits[-1] + excluded):
                raise ValueError(f"the bounds are out of range for {dtype}")
        # Arithmetic modulo 2^64 serves every dtype.
        first, stop = (
            np.uint64(x % 2**64) if type(x) is int else x.astype(np.uint64) for x in (first, stop)
        )
        span = _native.subtract(_native.subtract(stop, first), excluded)
        result = _native._gpu.positions(shape, np.uint64, self._advance(shape))
        _native._gpu.random_up_to(result, span, seed=self._seed, out=result)
        result += first
        return result.astype(dtype)

    def _fill(
        self, law: str, size: Shape | None, dtype: DTypeLike, out: DeviceArray | None
    ) -> ndarray:
        if out is not None and out.dtype != dtype:
            raise TypeError(f"the output has dtype {out.dtype}, not {np.dtype(dtype)}")
        shape = out.shape if out is not None and size is None else _shape(size)
        return deliver(_native._gpu.draw(law, shape, dtype, self._advance(shape), self._seed), out)

    def _scaled(self, law: str, shift: Any, scale: Any, size: Shape | None) -> ndarray:
        result = self._fill(law, _shape(size, shift, scale), np.float64, None)
        if type(scale) is not float or scale != 1:
            result *= scale
        if type(shift) is not float or shift != 0:
            result += shift
        return result

    def _advance(self, shape: tuple[int, ...]) -> int:
        """Takes a counter for each element, and returns the first."""
        with _COUNTER_LOCK:
            first, self._drawn = self._drawn, (self._drawn + math.prod(shape)) % 2**64
        return first


def default_rng(
    seed: int | Sequence[int] | np.random.SeedSequence | Generator | None = None,
) -> Generator:
    """A generator. Without a seed, the system provides one."""
    if isinstance(seed, Generator):
        return seed
    if isinstance(seed, int | np.integer) and 0 <= seed < 2**64:
        return Generator(int(seed))
    sequence = seed if isinstance(seed, np.random.SeedSequence) else np.random.SeedSequence(seed)
    return Generator(int(sequence.generate_state(1, np.uint64)[0]))


def _as_float(x: ArrayLike) -> Any:
    if isinstance(x, DeviceArray):
        return asarray(x, float)
    array = np.asarray(x, float)
    return array if array.ndim else float(array)


def _as_integer(x: Any) -> Any:
    # A number stays Python's, since it can be 2^64.
    if not np.ndim(x):
        return int(x)
    array = asarray(x) if isinstance(x, DeviceArray) else np.asarray(x)
    return array if array.dtype.kind in "iu" else array.astype(np.int64)


def _shape(size: Shape | None, *parameters: Any) -> tuple[int, ...]:
    needed = np.broadcast_shapes(*map(np.shape, parameters))
    shape = needed if size is None else to_shape(size)
    if np.broadcast_shapes(needed, shape) != shape:
        raise ValueError(f"parameters of shape {needed} do not broadcast to size {shape}")
    return shape
