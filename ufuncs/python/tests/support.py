"""Strategies for operands, and the comparison of our outcome with NumPy's."""

import subprocess
import sys
import textwrap
import warnings

import numpy as np
import pytest
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes

import ufuncs

DTYPES = [np.dtype(code) for code in "?bBhHiIlLefdFD"]
NUMPY_UFUNCS = sorted(
    name
    for name, ufunc in vars(np).items()
    if isinstance(ufunc, np.ufunc) and ufunc.signature is None and name != "isnat"
)
ERRORS = (np.exceptions.AxisError, OverflowError, IndexError, TypeError, ValueError)

dtypes = st.sampled_from(DTYPES)
shapes = array_shapes(min_dims=0, max_dims=3, min_side=0, max_side=4)


def stepped(a):
    return np.repeat(a, 2, axis=-1)[..., ::2] if a.ndim else a


def backwards(a):
    return np.flip(np.flip(a).copy()) if a.ndim else a


def fortran(a):
    return a.copy("F")


def big_endian(a):
    return a.astype(a.dtype.newbyteorder(">"))


def in_records(a, before, after):
    fields = [("before", "u1", before), ("value", a.dtype), ("after", "u1", after)]
    values = np.zeros(a.shape, fields)["value"]
    values[...] = a
    return values


def unaligned(a):
    return in_records(a, 1, a.itemsize - 1)


def odd_strided(a):
    """Strides that are not whole elements. A complex array is aligned nonetheless."""
    return in_records(a, 0, a.dtype.alignment if a.dtype.kind == "c" else 1)


LAYOUTS = [np.copy, stepped, backwards, fortran, big_endian, unaligned, odd_strided]
layouts = st.sampled_from(LAYOUTS)


def sample(shape, dtype, seed=0):
    """Small whole numbers, so that sums and products are exact in any order."""
    dtype, rng = np.dtype(dtype), np.random.default_rng(seed)
    values = rng.integers(0 if dtype.kind in "bu" else -3, 2 if dtype.kind == "b" else 4, shape)
    if dtype.kind == "c":
        values = values + 1j * rng.integers(-3, 4, shape)
    return np.asarray(values).astype(dtype)


def arrays(shape=shapes, dtype=dtypes, layout=layouts):
    shape = st.just(shape) if isinstance(shape, tuple) else shape
    dtype = dtype if isinstance(dtype, st.SearchStrategy) else st.just(dtype)
    return st.builds(
        lambda layout, *args: layout(sample(*args)), layout, shape, dtype, st.integers(0, 999)
    )


def assert_same(ours, theirs, ulps=0):
    # NumPy has two scalar types for `uint64`, and two for `int64`.
    both_scalars = isinstance(ours, np.integer) and isinstance(theirs, np.integer)
    assert both_scalars or type(ours) is type(theirs)
    if isinstance(theirs, tuple):
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair, ulps)
    elif theirs is not None:
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
        if ulps and theirs.dtype.kind in "fc":
            np.testing.assert_allclose(ours, theirs, rtol=ulps * float(np.finfo(theirs.dtype).eps))
        else:
            np.testing.assert_array_equal(ours, theirs)


def compare(run, ulps=0):
    """Checks that `run(ufuncs)` gives what `run(numpy)` does, or raises the same kind of error."""
    try:
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            theirs = run(np)
    except ERRORS as error:
        with pytest.raises(next(kind for kind in ERRORS if isinstance(error, kind))):
            run(ufuncs)
        return None
    with np.errstate(all="ignore"):
        ours = run(ufuncs)
    assert_same(ours, theirs, ulps)
    return ours, theirs


def run_script(source):
    """Runs `source` in a new interpreter, and returns what it printed."""
    command = [sys.executable, "-c", textwrap.dedent(source)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()
