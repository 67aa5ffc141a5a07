"""Device arrays. The fixture `gpu` checks that nothing falls back to the CPU."""

import copy
import operator
import pickle

import numpy as np
import pytest
import scipy.special
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import basic_indices
from support import DTYPES, LAYOUTS, assert_same, sample

import ufuncs


def assert_holds(device_array, expected):
    assert type(device_array) is ufuncs.DeviceArray
    assert (device_array.shape, device_array.dtype) == (expected.shape, expected.dtype)
    assert_same(np.asarray(device_array), np.asarray(expected))


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_round_trip(gpu, dtype):
    for shape in [(), (0, 2), (3, 5)]:
        a = sample(shape, dtype)
        for layout in LAYOUTS:
            assert_holds(gpu(layout(a)), a)


def test_asarray(gpu):
    a = np.arange(3.0)
    d = gpu(a)
    assert ufuncs.asarray(a) is a
    assert ufuncs.asarray(d) is d is gpu(d)
    assert_same(ufuncs.asarray(d, device="cpu"), a)
    assert_holds(ufuncs.asarray(d, "i2"), a.astype("i2"))
    assert_holds(ufuncs.asarray([0, 1, 2], "f", device="gpu"), a.astype("f"))
    with pytest.raises(ValueError, match="cuda"):
        ufuncs.asarray(a, device="cuda")
    with pytest.raises(ValueError, match="copy"):
        np.asarray(d, copy=False)


def test_attributes_and_conversions(gpu):
    d = gpu(np.array([[1.5, 0, 2]], "f"))
    assert (d.ndim, d.size, d.nbytes, len(d), d.device) == (2, 3, 12, 1, "gpu")
    assert (float(d[0, 0]), int(d[0, 2]), bool(d[0, 1])) == (1.5, 2, False)
    assert [x.item() for x in d[0]] == [1.5, 0, 2]
    assert repr(d) == "DeviceArray([[1.5, 0. , 2. ]], dtype=float32)"
    with pytest.raises(ValueError, match="not one number"):
        bool(d)
    for duplicate in (d.copy(), copy.deepcopy(d), pickle.loads(pickle.dumps(d))):
        duplicate += 1
        assert_holds(duplicate, np.asarray(d) + 1)


@given(data=st.data())
def test_basic_indexing(gpu, data):
    a = np.arange(60, dtype="i").reshape(3, 4, 5)
    key = data.draw(basic_indices(a.shape, allow_newaxis=True))
    d = gpu(a)
    assert_holds(d[key], a[key])
    assert_holds(d[key].T, a[key].T)
    assert_holds(d[key].reshape(-1), a[key].reshape(-1))
    a[key] = d[key] = -1
    assert_holds(d, a)


@pytest.mark.parametrize("key", [3, -4, (0, 0), (..., ...), [0], True, 0.5, 2**70])
def test_bad_indices(gpu, key):
    with pytest.raises(IndexError):
        gpu([1, 2, 3])[key]


def test_reshape(gpu):
    a = np.arange(6, dtype="i")
    d = gpu(a)
    assert_holds(d.reshape(2, 3).T.reshape((2, -1)), a.reshape(2, 3).T.reshape((2, -1)))
    for shape in [(4,), (-1, 4), (-1, -1), (-2, -3), (0, -1)]:
        with pytest.raises(ValueError, match="cannot reshape"):
            d.reshape(shape)


def test_views_share_their_elements_and_keep_them_alive(gpu):
    def update(x):
        x.reshape(2, 3).T[1:] *= 10
        x[1:] += x[:-1]
        x[:2] = [7, 8]
        return x[::-1]

    a = np.arange(6, dtype="i")
    view = update(gpu(a))
    gpu(np.zeros(6, "i"))
    assert_holds(view, update(a))


ARITHMETIC = ["add", "sub", "mul", "floordiv", "mod", "pow", "lshift", "rshift", "xor"]


@pytest.mark.parametrize("name", [*ARITHMETIC, "and_", "or_", "truediv", "lt", "ge", "eq", "ne"])
def test_operators(gpu, name):
    a, b = np.arange(1, 7, dtype="h").reshape(2, 3), np.array([1, 2, 3], "h")
    apply = getattr(operator, name)
    assert_holds(apply(gpu(a), gpu(b)), apply(a, b))
    assert_holds(apply(gpu(a), 2), apply(a, 2))
    assert_holds(apply(np.int16(2), gpu(a)), apply(np.int16(2), a))


@pytest.mark.parametrize("name", ARITHMETIC)
def test_operators_in_place(gpu, name):
    a, apply = np.arange(1, 7, dtype="h"), getattr(operator, f"i{name}")
    d = gpu(a)
    assert apply(d, 2) is d
    assert_holds(d, apply(a, 2))


def test_unary_operators(gpu):
    a = sample(5, "i")
    for apply in (operator.neg, operator.pos, operator.invert, abs):
        assert_holds(apply(gpu(a)), apply(a))


@pytest.mark.parametrize("dtype", "fd")
def test_numpys_ufuncs_stay_on_the_gpu_and_give_the_cpus_bits(gpu, dtype):
    a = np.linspace(-5, 5, 1001, dtype=dtype)
    assert_holds(np.exp(gpu(a)), ufuncs.exp(a))
    assert_holds(scipy.special.erf(gpu(a)), ufuncs.erf(a))
    assert_holds(np.modf(gpu(a))[0], np.modf(a)[0])


def test_keywords(gpu):
    a = np.arange(4, dtype="f")
    out = gpu(np.full(4, -1, "d"))
    assert np.add(gpu(a), 1, out=out, where=gpu(a) > 1) is out
    assert_holds(out, np.array([-1.0, -1, 3, 4]))
    assert_holds(ufuncs.isclose(gpu(a), 2, atol=1), np.isclose(a, 2, atol=1))


def test_methods_stay_on_the_gpu(gpu):
    a = sample((4, 5), "i")
    d = gpu(a)
    assert_holds(np.add.reduce(d), np.add.reduce(a))
    assert_holds(np.max(d), np.max(a))
    assert_holds(np.add.accumulate(d, axis=1), np.add.accumulate(a, axis=1))
    assert_holds(np.add.reduceat(d, [0, 2]), np.add.reduceat(a, [0, 2]))
    assert_holds(np.multiply.outer(d[0], d[1]), np.multiply.outer(a[0], a[1]))
    for key, on_device in [([0, 0, 3],) * 2, ([1, 1], gpu([1, 1])), (a > 0, d > 0)]:
        np.add.at(a, key, np.int32(5))
        np.add.at(d, on_device, np.int32(5))
        assert_holds(d, a)


def test_counting_stays_on_the_gpu(gpu):
    a = sample(100, "I")
    assert_holds(ufuncs.bincount(gpu(a)), np.bincount(a))
    for ours, theirs in zip(ufuncs.histogram(gpu(a), 3), np.histogram(a, 3), strict=True):
        assert_holds(ours, theirs)


def test_host_and_device_arrays_do_not_mix(gpu):
    a = np.ones(3, "f")
    for mix in (lambda d: a + d, lambda d: d + [1, 2, 3], lambda d: np.exp(d, out=a)):
        with pytest.raises(TypeError, match="different devices"):
            mix(gpu(a))
    with pytest.raises(TypeError, match="matmul does not run on the GPU"):
        gpu(a) @ gpu(a)


def test_gpu_info(gpu):
    assert ufuncs.gpu_info()["name"]
    assert ufuncs.gpu_info()["same_bits"]
