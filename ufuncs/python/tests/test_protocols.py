"""Subclasses, `__array_wrap__` and `__array_ufunc__`, and the libraries that rest on them."""

import pickle

import dask.array as da
import numpy as np
import pandas as pd
import pint
import pytest
import xarray as xr
from distributed import Client, LocalCluster
from support import assert_same, compare

import ufuncs

MASKED = np.ma.array([-1.0, 0.0, 1.0, 4.0], mask=[False, False, True, False])


@pytest.mark.parametrize(
    "run",
    [
        lambda xp: xp.add(MASKED, MASKED[::-1]),
        lambda xp: xp.add(np.ones((2, 1)), MASKED),
        lambda xp: xp.sqrt(MASKED),
        lambda xp: xp.divide(1, MASKED),
        lambda xp: xp.modf(MASKED)[1],
        lambda xp: xp.add(MASKED, 1, out=np.ma.zeros(4)),
        lambda xp: xp.add(MASKED, 1, out=np.zeros(4)),
        lambda xp: xp.add(MASKED, 1, subok=False),
        lambda xp: xp.add(MASKED[2], 1),
        lambda xp: xp.add.outer(MASKED, [1, 2]),
        lambda xp: xp.add.accumulate(MASKED),
    ],
)
def test_masked_arrays(run):
    ours, theirs = compare(run)
    assert_same(np.ma.getmaskarray(ours), np.ma.getmaskarray(theirs))


@pytest.mark.parametrize(
    "operands",
    [
        (~MASKED.mask, MASKED, 0.0),
        (MASKED > 0, 1.0, 2.0),
        ([[True], [False]], MASKED, MASKED[::-1]),
        (True, 1.0, np.ma.masked),
        (False, 1.0, np.ma.masked),
    ],
)
def test_where_masks_only_what_it_selects(operands):
    ours, theirs = ufuncs.where(*operands), np.ma.where(*operands)
    assert ours.tolist() == theirs.tolist()
    out = np.ma.masked_all(theirs.shape)
    ufuncs.where(*operands, out=out)
    assert out.tolist() == theirs.tolist()


class Plain(np.ndarray):
    pass


class Eager(np.ndarray):
    __array_priority__ = 5


class Shy(np.ndarray):
    __array_priority__ = -5


@pytest.mark.parametrize("first", [np.ndarray, Plain, Eager, Shy])
@pytest.mark.parametrize("second", [np.ndarray, Plain, Eager, Shy])
def test_the_highest_priority_wraps(first, second):
    a, b = np.ones(2).view(first), np.ones(2).view(second)
    compare(lambda xp: xp.add(a, b))
    compare(lambda xp: xp.add(a, 1))
    compare(lambda xp: xp.add(a[0, ...], b[0, ...]))
    compare(lambda xp: xp.add.reduce(a))


def test_what_array_wrap_receives():
    class Wrapper:
        def __array__(self, dtype=None, copy=None):
            return np.array(1.5)

        def __array_wrap__(self, array, context, return_scalar):
            return array, context, return_scalar

    x = Wrapper()
    assert ufuncs.modf(x) == tuple(
        (v, (ufuncs.modf, (x,), i), True) for i, v in enumerate([0.5, 1])
    )


class Spy:
    def __array_ufunc__(self, ufunc, method, *inputs, **keywords):
        return type(self), ufunc.__name__, method, inputs, keywords


class Junior(Spy):
    pass


class Refuser:
    def __array_ufunc__(self, *args, **keywords):
        return NotImplemented


SPY, JUNIOR, REFUSER = Spy(), Junior(), Refuser()


@pytest.mark.parametrize(
    "run",
    [
        lambda xp: xp.add(1, SPY),
        lambda xp: xp.add(SPY, JUNIOR),
        lambda xp: xp.add(REFUSER, SPY),
        lambda xp: xp.add(1, 2, SPY),
        lambda xp: xp.add(1, 2, where=SPY),
        lambda xp: xp.add(SPY, 2, out=None, casting="anything"),
        lambda xp: xp.divmod(1, 2, None, SPY),
        lambda xp: xp.add.reduce(SPY, 1, "f", None, True),
        lambda xp: xp.add.reduce([1], out=SPY, initial=None),
        lambda xp: xp.add.reduce(SPY, 0, None, None, False, np._NoValue),
        lambda xp: xp.add(SPY, 1, sig="ff->f"),
        lambda xp: xp.add.accumulate(SPY, 1),
        lambda xp: xp.add.reduceat([1], SPY, 0),
        lambda xp: xp.add.outer(1, SPY, dtype="f"),
        lambda xp: xp.add.at(SPY, [0], 2),
    ],
)
def test_overrides_receive_what_numpy_gives_them(run):
    assert run(ufuncs) == run(np)


def test_operands_that_refuse():
    with pytest.raises(TypeError, match="NotImplemented.*Refuser"):
        ufuncs.add(REFUSER, 1)
    with pytest.raises(TypeError, match="does not support ufuncs"):
        ufuncs.add(SPY, type("OptedOut", (), {"__array_ufunc__": None})())


def test_parameters_travel_inside_the_ufunc():
    class Catcher:
        def __array_ufunc__(self, ufunc, method, *inputs, **keywords):
            assert not keywords
            return ufunc

    rounder = pickle.loads(pickle.dumps(ufuncs.round(Catcher(), decimals=1)))
    assert (rounder.__name__, rounder(1.26), rounder(1.26, decimals=2)) == ("round", 1.3, 1.26)


def test_a_library_that_goes_by_name_loses_no_parameter():
    lengths = pint.Quantity(np.array([1.234]), "metre")
    with pytest.raises(TypeError, match="Quantity.*'decimals'"):
        ufuncs.round(lengths, decimals=2)
    with pytest.raises(TypeError, match="'atol'"):
        ufuncs.isclose(lengths, lengths, atol=1)
    for defaults in ({}, {"decimals": 0}, {"decimals": None}):
        assert ufuncs.round(lengths, **defaults) == pint.Quantity(1, "metre")


def test_pandas():
    a = pd.Series([3.0, 5.0], index=["x", "y"], name="side")
    b = pd.Series([12.0, 4.0], index=["y", "x"], name="side")
    pd.testing.assert_series_equal(ufuncs.hypot(a, b), np.hypot(a, b))
    pd.testing.assert_frame_equal(ufuncs.sqrt(a.to_frame()), np.sqrt(a.to_frame()))
    pd.testing.assert_series_equal(ufuncs.round(a / 7, decimals=2), (a / 7).round(2))
    nullable = pd.Series([4, None], dtype="Int64")
    pd.testing.assert_series_equal(ufuncs.sqrt(nullable), np.sqrt(nullable))
    assert ufuncs.add.reduce(a) == 8


def test_xarray():
    a = xr.DataArray([3.0, 0.0], coords={"x": [10, 20]})
    b = xr.DataArray([4.0, 0.0], coords={"y": [1, 2]})
    xr.testing.assert_identical(ufuncs.hypot(a, b), np.hypot(a, b))
    xr.testing.assert_identical(ufuncs.sqrt(xr.Dataset({"a": a})), np.sqrt(xr.Dataset({"a": a})))
    xr.testing.assert_identical(ufuncs.isclose(a, b, atol=1.5), abs(a - b) <= 1.5)


def test_dask_on_two_worker_processes():
    import geodesy

    x = np.linspace(-80, 80, 4000).reshape(40, 100)
    lazy = da.from_array(x, chunks=(5, 50))
    jobs = [
        ufuncs.erf,
        lambda x: ufuncs.round(x, decimals=1),
        lambda x: ufuncs.round(x, decimals=2),
        lambda x: geodesy.haversine(x, x, 0, 0, radius=1),
    ]
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, processes=True, **options) as cluster, Client(cluster) as client:
        graphs = [job(lazy) for job in jobs]
        assert all(isinstance(graph, da.Array) for graph in graphs)
        assert_same(da.compute(*graphs), tuple(job(x) for job in jobs))
        roots = client.run(ufuncs.sqrt, 9.0)
    assert list(roots.values()) == [3, 3]
