"""The comparison of `ufuncs.gpu` with NumPy."""

import contextlib
import warnings
from unittest import mock

import numpy as np
import pytest
import ufuncs.gpu as xp
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes
from support import ERRORS, backwards, fortran, sample, stepped

# Each new dtype and layout costs a shader, which a software driver is slow to compile.
fewest = settings(max_examples=settings.default.max_examples // 30 + 1)
few = settings(max_examples=settings.default.max_examples // 10 + 1)
some = settings(max_examples=settings.default.max_examples // 3 + 1)
shapes = array_shapes(min_dims=0, max_dims=3, min_side=0, max_side=4)


def arrays(shape=shapes, dtypes="f"):
    shape = st.just(shape) if isinstance(shape, tuple) else shape
    layouts = st.sampled_from([np.copy, stepped, backwards, fortran])
    return st.builds(
        lambda layout, *args: layout(sample(*args)),
        *(layouts, shape, st.sampled_from(dtypes), st.integers(0, 999)),
    )


def upload(a):
    """A copy of `a` on the GPU, with the same strides."""
    if not isinstance(a, np.ndarray):
        return a
    if not a.size or a.base is None and a.flags.c_contiguous:
        return xp.asarray(a)
    strides = [stride // a.itemsize for stride in a.strides]
    reaches = [(length - 1) * stride for length, stride in zip(a.shape, strides, strict=True)]
    memory = xp.zeros(1 + sum(map(abs, reaches)), a.dtype)
    view = memory._strided(a.dtype, a.shape, strides, -sum(min(0, reach) for reach in reaches))
    view[...] = a
    return view


@contextlib.contextmanager
def no_downloads():
    """Fails if more than one number comes back from the GPU."""
    download = xp.ndarray.__array__

    def guarded(self, *args, **kwargs):
        assert self.size <= 1, f"an array of shape {self.shape} was downloaded"
        return download(self, *args, **kwargs)

    with mock.patch.object(xp.ndarray, "__array__", guarded):
        yield


def assert_holds(ours, theirs, ulps=0):
    if isinstance(theirs, tuple | list):
        for pair in zip(ours, theirs, strict=True):
            assert_holds(*pair, ulps)
        return
    if not isinstance(theirs, np.ndarray | np.generic):
        assert (type(ours), ours) == (type(theirs), theirs)
        return
    assert type(ours) is xp.ndarray
    assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
    if ulps and theirs.dtype.kind in "fc":
        tolerance = ulps * float(np.finfo(theirs.dtype).eps)
        np.testing.assert_allclose(xp.asnumpy(ours), theirs, rtol=tolerance, atol=tolerance)
    else:
        np.testing.assert_array_equal(xp.asnumpy(ours), theirs)


def check(run, *operands, ulps=0):
    """Checks `run(namespace, *operands)` against NumPy: its result or error, and what it writes.

    It runs with `ufuncs.gpu` and, given operands, with NumPy's own functions on device arrays.
    It returns whether NumPy took the arguments.
    """
    copies = [np.copy(a) if isinstance(a, np.ndarray) else a for a in operands]
    try:
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            theirs, refusal = run(np, *copies), contextlib.nullcontext()
    except (*ERRORS, ZeroDivisionError) as error:
        kind = next((kind for kind in ERRORS if isinstance(error, kind)), ZeroDivisionError)
        theirs, refusal, copies = None, pytest.raises(kind), operands
    for namespace in [xp, np] if operands else [xp]:
        ours, uploaded = None, [upload(a) for a in operands]
        with refusal, no_downloads():
            ours = run(namespace, *uploaded)
        assert_holds(ours, theirs, ulps)
        for after, expected in zip(uploaded, copies, strict=True):
            if isinstance(after, xp.ndarray):
                assert_holds(after, expected, ulps)
    return isinstance(refusal, contextlib.nullcontext)
