"""The catalog's reductions and its functions of vectors, against NumPy and SciPy."""

import inspect
import warnings

import dask.array
import numpy as np
import pytest
import scipy.special
from support import DTYPES, LAYOUTS, assert_same, compare, sample

import ufuncs

SEARCHES = ["argmin", "argmax", "nanargmin", "nanargmax"]
EXACT = [*SEARCHES, "count_nonzero", "nanmin", "nanmax", "nansum"]
MOMENTS = ["mean", "var", "std", "nanmean", "nanvar", "nanstd"]
NAMES = [*EXACT, *MOMENTS, "nanprod"]
SPECIAL = [0.0, -0.0, 1.0, -2.5, np.inf, -np.inf, np.nan]


def agree(name, *inputs, **options):
    """Compares the outcomes, to within rounding errors of the size of the elements."""
    if name in EXACT:
        return compare(lambda xp: getattr(xp, name)(*inputs, **options))
    peer = getattr(np, name, None) or getattr(scipy.special, name)
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        theirs = peer(*inputs, **options)
    ours = getattr(ufuncs, name)(*inputs, **options)
    assert (type(ours), ours.dtype, ours.shape) == (type(theirs), theirs.dtype, theirs.shape)
    tolerance = 8 * float(np.finfo(ours.dtype).eps) if ours.dtype.kind in "fc" else 0
    return np.testing.assert_allclose(ours, theirs, rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize("name", NAMES)
def test_dtypes_axes_and_layouts(name):
    for seed, dtype in enumerate(DTYPES):
        x = LAYOUTS[seed % len(LAYOUTS)](sample((2, 3, 2 if name == "nanprod" else 4), dtype, seed))
        for axis in [None, 0, -1] + [(0, 2)] * (name not in SEARCHES):
            agree(name, x, axis=axis, keepdims=seed % 2 == 0)


@pytest.mark.parametrize("name", [*NAMES, "logsumexp"])
@pytest.mark.parametrize("dtype", "fd")
def test_every_triple_of_special_values(name, dtype):
    triples = np.stack(np.meshgrid(*[SPECIAL] * 3), axis=-1).reshape(-1, 3).astype(dtype)
    if name.startswith("nanarg"):
        # NumPy puts an infinity in place of each NaN, and may then choose that.
        limit = np.inf if name == "nanargmin" else -np.inf
        triples = triples[~(np.isnan(triples) | (triples == limit)).all(axis=1)]
    agree(name, triples, axis=1)


@pytest.mark.parametrize("name", SEARCHES)
def test_searches_take_the_first_of_equals(name):
    x = sample((3, 40_000), "f")
    x[1, [20_000, 70, 39_999]] = np.nan
    for axis in (None, 0, 1):
        agree(name, x, axis=axis)
        agree(name, x.T, axis=axis)
    agree(name, np.array([1 + 2j, 1 - 1j, complex(0, np.nan), 1 - 1j, 1 + 2j]))
    for dtype in "iqQ":
        agree(name, np.array([np.iinfo(dtype).max, np.iinfo(dtype).min] * 2, dtype))
        agree(name, np.full(3, np.iinfo(dtype).max, dtype))


def test_a_search_among_nans(gpu):
    assert ufuncs.nanargmin([np.nan, np.inf]) == 1
    x = np.float32([[1, np.nan], [np.nan, np.nan]])
    for move in (np.asarray, gpu):
        with pytest.raises(ValueError, match="nanargmax.*every element of a slice is NaN"):
            np.asarray(ufuncs.nanargmax(move(x), axis=1))


@pytest.mark.parametrize("name", [*NAMES, "logsumexp"])
def test_empty_axes_and_no_axes(name):
    agree(name, np.zeros((2, 0)), axis=1)
    agree(name, np.zeros((0, 2)), axis=1)
    agree(name, np.float32(2))


@pytest.mark.parametrize("name", [*MOMENTS, "nansum", "nanprod"])
def test_where_out_and_dtype(name):
    x, mask = sample((3, 5), "f") + 0.5, sample((3, 5), "?", 1)
    mask[0] = False
    agree(name, x, axis=1, where=mask)
    assert_same(getattr(ufuncs, name)(x, 0, dtype="d"), getattr(ufuncs, name)(x.astype("d"), 0))
    out = np.zeros((3, 1))
    assert getattr(ufuncs, name)(x, 1, keepdims=True, out=out) is out
    assert_same(out, getattr(ufuncs, name)(x, axis=1, keepdims=True).astype("d"))


@pytest.mark.parametrize("name", ["var", "std", "nanvar", "nanstd"])
@pytest.mark.parametrize("ddof", [1, 0.5, 3, 4])
def test_ddof(name, ddof):
    agree(name, np.array([[1, 2, 4], [3, 3, 3], [np.nan, 1, 2.0]]), axis=1, ddof=ddof)


@pytest.mark.parametrize(("dtype", "centre"), [("d", 1e9), ("d", -1e14), ("f", 1e5)])
@pytest.mark.parametrize("length", [3, 100_001])
def test_a_large_mean_costs_a_variance_no_accuracy(dtype, centre, length):
    x = (centre + np.random.default_rng(0).normal(size=length)).astype(dtype)
    expected = np.var(x.astype("d") - centre)
    assert ufuncs.var(x) == pytest.approx(expected, rel=8 * float(np.finfo(dtype).eps), abs=0)


def test_long_lines_of_narrow_floats():
    assert ufuncs.mean(np.full(100_000, 3, "e")) == 3
    assert ufuncs.std(np.tile(np.float16([1000, -1000]), 50_000)) == 1000
    assert ufuncs.mean(np.broadcast_to(np.float32(0.5), 2**24 + 6)) == 0.5


def test_nanprod_carries_the_exponent_apart():
    assert ufuncs.nanprod(np.float32([2.0**100, 2.0**100, np.nan, 2.0**-100, 2.0**-100])) == 1


def test_logsumexp():
    x = np.random.default_rng(0).normal(size=(5, 300)) * 400
    for axis in (None, 0, 1):
        agree("logsumexp", x, axis=axis)
    agree("logsumexp", np.arange(5))
    assert ufuncs.logsumexp([0, -50.0]) == pytest.approx(np.exp(-50), rel=1e-15, abs=0)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_vecdot_and_cross(dtype):
    a, b = sample((4, 3), dtype), sample(3, dtype, 1)
    compare(lambda xp: xp.vecdot(a, b))
    compare(lambda xp: xp.vecdot(a, a, axis=0, keepdims=True))
    compare(lambda xp: xp.cross(a, b))
    compare(lambda xp: xp.cross(np.asfortranarray(a)[:, None], sample((2, 3), "f")))


def test_allclose():
    x = np.array([1, np.inf, np.nan])
    for options in ({}, {"equal_nan": True}, {"equal_nan": True, "rtol": 1e-2}):
        for other in (x, x * 1.001, x + 0j):
            assert ufuncs.allclose(x, other, **options) == np.allclose(x, other, **options)
    assert ufuncs.allclose([], 1)
    assert_same(ufuncs.allclose([[1, 1], [1, 2]], 1, axis=1), np.array([True, False]))


def test_device_arrays(gpu):
    x = np.random.default_rng(0).normal(size=(70, 300)).astype("f")
    for name, axis in [("argmin", 1), ("var", 0), ("logsumexp", None)]:
        found = getattr(ufuncs, name)(gpu(x), axis=axis, keepdims=True)
        assert isinstance(found, ufuncs.DeviceArray)
        assert_same(np.asarray(found), getattr(ufuncs, name)(x, axis=axis, keepdims=True))
    assert_same(np.asarray(np.vecdot(gpu(x), gpu(x))), ufuncs.vecdot(x, x))


@pytest.mark.parametrize("name", NAMES)
def test_numpys_function_in_a_fused_one(name):
    x, function = np.random.default_rng(0).normal(size=(5, 70)).astype("f"), getattr(np, name)
    fused = ufuncs.fuse(lambda a, axis: function(a * 2, axis, keepdims=True) + 1)
    for axis in (None, 0, 1, 0):
        assert_same(fused(x, axis), getattr(ufuncs, name)(x * 2, axis, keepdims=True) + 1)


def test_methods_masks_outputs_and_vectors_in_a_fused_function(gpu):
    def summary(xp, x, out, ddof):
        xp.mean(x, axis=0, out=out, where=x > -1)
        normal = xp.cross(x, x[0] + 1)
        return xp.std(x, axis=0, ddof=ddof), xp.vecdot(normal, x), xp.allclose(x, x * 1.5, rtol=1)

    fused = ufuncs.fuse(lambda *args: (*summary(np, *args), args[0].argmax(), args[0].var(0)))
    x = sample((40, 3), "f") / np.float32(3)
    for move, ddof in [(np.asarray, 0), (np.asarray, 1), (gpu, 1)]:
        ours, theirs = move(np.zeros(3)), np.zeros(3)
        expected = (*summary(ufuncs, x, theirs, ddof), ufuncs.argmax(x), ufuncs.var(x, 0), theirs)
        for pair in zip((*fused(move(x), ours, ddof), ours), expected, strict=True):
            assert_same(*map(np.asarray, pair))


def test_other_libraries_never_take_a_reduction_for_elementwise():
    assert_same(ufuncs.mean(dask.array.arange(4, chunks=2)), np.float64(1.5))
    with pytest.raises(TypeError, match="where=~x.mask"):
        ufuncs.mean(np.ma.masked_equal([1, 2], 2))


def test_attributes():
    assert (ufuncs.cross.signature, ufuncs.var.signature) == ("(3),(3)->(3)", None)
    assert str(inspect.signature(ufuncs.var)).startswith("(x, /, axis=None, *, ddof=None, out=None")
    assert ufuncs.vecdot.__doc__.startswith("vecdot(a, b, /, axis=-1, *, out=None")


def test_mistakes():
    x = np.ones((2, 3))
    with pytest.raises(np.exceptions.AxisError):
        ufuncs.mean(x, axis=2)
    with pytest.raises(TypeError, match="multiple values for argument 'axis'"):
        ufuncs.mean(x, 0, axis=0)
    with pytest.raises(TypeError, match="unexpected keyword argument 'axis'"):
        ufuncs.add(x, x, axis=0)
    with pytest.raises(ValueError, match="shape"):
        ufuncs.mean(x, axis=0, out=np.ones((2, 3)))
    with pytest.raises(ValueError, match=r"must end with \[3\]"):
        ufuncs.cross(x.T, x.T)
    for ufunc in (ufuncs.vecdot, ufuncs.cross):
        with pytest.raises(ValueError, match="`outer` needs an elementwise ufunc"):
            ufunc.outer(x, x)
