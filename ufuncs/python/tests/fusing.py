"""Comparing a fused function with its separate calls."""

import numpy as np
from ufuncs._device_array import _counterpart

import ufuncs


class Separate(np.ndarray):
    """A NumPy array on which operators and NumPy's ufuncs are separate calls of ours."""

    def __array_ufunc__(self, ufunc, method, *inputs, **keywords):
        outputs = keywords.get("out")
        keywords = {key: plain(value) for key, value in keywords.items()}
        ours = ufuncs.clip if ufunc.__name__ == "clip" else _counterpart(ufunc)
        result = getattr(ours, method)(*plain(inputs), **keywords)
        if outputs and all(output is not None for output in outputs):
            return outputs[0] if len(outputs) == 1 else outputs
        return separate(result)


class Scalar(Separate):
    def __iadd__(self, other):
        return self + other


def separate(value):
    if isinstance(value, tuple):
        return tuple(map(separate, value))
    if isinstance(value, np.generic):
        return np.asarray(value).view(Scalar)
    return value.view(Separate) if isinstance(value, np.ndarray) else value


def plain(value):
    if isinstance(value, tuple):
        return tuple(map(plain, value))
    return np.asarray(value) if isinstance(value, Separate) else value


def assert_bits(ours, theirs):
    """Equal dtypes, shapes and bits, but for those of a NaN."""
    if isinstance(theirs, tuple | list):
        for pair in zip(ours, theirs, strict=True):
            assert_bits(*pair)
        return
    ours, theirs = np.asarray(ours), np.asarray(theirs)
    assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
    np.testing.assert_array_equal(ours, theirs)
    if ours.dtype.kind == "f":
        assert np.all((np.signbit(ours) == np.signbit(theirs)) | np.isnan(ours))


def check(function, *args, move=lambda array: array):
    """Checks the results and the updated arguments, when traced and then when cached."""

    def copies(convert):
        return [convert(one.copy("K")) if isinstance(one, np.ndarray) else one for one in args]

    fused, theirs = ufuncs.fuse(function), copies(separate)
    expected = function(*theirs)
    for _ in range(2):
        ours = copies(move)
        assert_bits(result := fused(*ours), expected)
        assert_bits(ours, theirs)
    return result


def values(shape, dtype="f4", seed=0):
    """Numbers whose sums depend on the order of addition."""
    drawn = np.random.default_rng(seed).normal(0, 3, shape)
    return (abs(drawn) if np.dtype(dtype).kind == "u" else drawn).astype(dtype)
