"""`ufuncs.gpu.ndarray`: its class is kept, it stays on the device, and other libraries hold it."""

import copy
import pickle
import subprocess
import sys
from pathlib import Path

import dask.array as da
import numpy as np
import pytest
import scipy.special
import ufuncs.gpu as xp
import xarray as xr
from staying import assert_holds, check, no_downloads
from support import sample

import ufuncs

pytestmark = pytest.mark.usefixtures("gpu")

A = sample((4, 6), "f")
HOLES = np.where(A == 1, np.nan, A)


def test_every_function_of_the_catalog_is_there():
    for name, function in vars(ufuncs).items():
        if isinstance(function, ufuncs.Ufunc) and name != "where_":
            ours = getattr(xp, name)
            assert not isinstance(ours, xp.ufunc) or ours.__wrapped__ is function


def test_calls_keep_the_class_and_upload_host_operands():
    x = xp.asarray(A)
    with no_downloads():
        pairs = [
            (A + x, A + A),
            (x * [1, 2, 3, 4, 5, 6], A * [1, 2, 3, 4, 5, 6]),
            (ufuncs.asarray(A, device="gpu") - x, A - A),
            (ufuncs.modf(x), np.modf(A)),
            (scipy.special.expit(x), ufuncs.expit(A)),
            (np.add(x, 1, where=A > 9), np.zeros_like(A)),
            (ufuncs.interp(x, xp=[0, 1], fp=[2, 4]), np.interp(A, [0, 1], [2, 4])),
            (np.add.reduceat(x, [0, 2]), np.add.reduceat(A, [0, 2])),
            (ufuncs.bincount([0, 1, 1, 0], x[:, 0]), np.bincount([0, 1, 1, 0], A[:, 0])),
            ([x.T, x[0, 0], x.reshape(-1), next(iter(x))], [A.T, A[0, 0], A.reshape(-1), A[0]]),
            ([copy.copy(x), copy.deepcopy(x), x.copy()], [A, A, A]),
            (xp.array([x[0], [x[1, 0], *A[1, 1:]]]), A[:2]),
            (xp.add(1, A), A + 1),
            (np.arange(3, like=x), np.arange(3)),
            (xp.maximum.reduce(A), A.max(0)),
            (xp.negative(2), np.negative(2)),
            (
                ufuncs.fuse(lambda a, b: xp.where(a > 0, xp.square(a), b))(x, A),
                np.where(A > 0, A * A, A),
            ),
        ]
    assert_holds(*zip(*pairs, strict=True))
    assert_holds(pickle.loads(pickle.dumps(x)), A)
    assert pickle.loads(pickle.dumps(xp.add)).nin == 2


def test_asarray_shares_a_device_arrays_elements():
    plain = ufuncs.asarray(A, device="gpu")
    x = xp.asarray(plain)
    x += 1
    assert type(plain + 1) is ufuncs.DeviceArray
    assert np.array_equal(np.sort(plain), np.sort(A + 1))
    assert xp.asarray(x) is x is not xp.array(x)
    for refused in ({"dtype": "d"}, {"order": "F"}):
        with pytest.raises(ValueError, match="without a copy"):
            xp.asarray(x, copy=False, **refused)


@pytest.mark.parametrize(
    "run",
    [
        np.sort,
        np.median,
        np.linalg.inv,
        np.fft.fft,
        scipy.special.zeta,
        lambda x: np.pad(x, 1, "mean"),
        lambda x: np.var(x, mean=0),
        lambda x: np.histogram(x, "auto"),
        lambda x: np.add(x, 1, out=A.copy()),
        lambda x: np.sum(x, 0, out=A[0].copy()),
        lambda x: np.mean(x, 0, out=A[0].copy()),
        lambda x: np.add.at(A.copy(), 0, x[0]),
        lambda x: np.copyto(A.copy(), x),
        lambda x: np.concatenate([x], out=A.copy()),
    ],
)
def test_what_cannot_stay_is_an_error(run):
    with no_downloads(), pytest.raises(TypeError, match="asnumpy"):
        run(xp.asarray(A))


def test_repeated_elements_cannot_be_written():
    check(lambda xp, a: xp.broadcast_to(a[0], a.shape).fill(0), A)


def test_no_view_reaches_outside_its_array():
    with pytest.raises(ValueError, match="outside"):
        xp.asarray(A)[1]._strided("f", [7], [1], 0)


def test_text():
    x, long = xp.asarray(A), np.arange(3000, dtype="f").reshape(2, 1500)
    assert (str(x), f"{x.max():.3f}", str(x[0, 0])) == (str(A), "3.000", str(A[0, 0]))
    assert repr(x[0, :2] * 0 + 1) == "ndarray([1., 1.], dtype=float32)"
    assert str(xp.asarray(long)) == str(long)


@pytest.mark.parametrize(
    "run",
    [
        lambda a: np.sqrt(abs(a)) * a.T - 1,
        lambda a: a.where(a > 0),
        lambda a: xr.where(a.isnull(), 0, a),
        lambda a: a.fillna(2).clip(0, 1),
        lambda a: a - a.mean("y"),
        lambda a: a.sum("x") + a.max() + a.count("x"),
        lambda a: a.std("y"),
        lambda a: a.isel(y=[3, 0], x=slice(1, 4)),
        lambda a: a.shift(x=1).diff("y"),
        lambda a: xr.concat([a, a], "z").cumsum("z"),
        lambda a: a.groupby(xr.DataArray([0, 1, 1, 0], dims="y", name="group")).mean(),
    ],
)
def test_xarray(run):
    with no_downloads():
        found = run(xr.DataArray(xp.asarray(HOLES), dims=("y", "x")))
    assert_holds(found.data, run(xr.DataArray(HOLES, dims=("y", "x"))).data, ulps=4)


@pytest.mark.parametrize(
    "run",
    [
        lambda a: ufuncs.square(a) + a[::-1],
        lambda a: da.where(a > 0, a, 0).sum(axis=0),
        lambda a: (a - a.mean(axis=1, keepdims=True)).max(),
        lambda a: a.rechunk((4, 2)).T,
    ],
)
def test_dask(run):
    with no_downloads():
        found = run(da.from_array(xp.asarray(A), chunks=(2, 3))).compute()
    assert_holds(found, run(da.from_array(A, chunks=(2, 3))).compute(), ulps=4)


def test_dask_names_an_array_by_its_elements():
    arrays = [A, A.copy(), A[::-1], A + (A == 3), A.view("i")]
    names = [da.from_array(xp.asarray(a)).name for a in arrays]
    assert names[0] == names[1] and len(set(names)) == 4


def test_the_example():
    script = Path(__file__).parents[1] / "examples/kmeans.py"
    printed = subprocess.check_output([sys.executable, script], text=True, timeout=300)
    assert [*map(float, printed.split())] == [0, 0, 0, 0, 9, 0, 9, 0, 0, 9, 9, 9]
