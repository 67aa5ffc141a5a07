"""One element of a device array, assignment, and what Python's builtins make of them."""

import operator
import pickle
import warnings

import numpy as np
import pytest
from support import assert_same, run_script

import ufuncs


def test_swapping_elements(gpu):
    d = gpu([1, 2, 3])
    d[0], d[1] = d[1], d[0]
    assert np.asarray(d).tolist() == [2, 1, 3]


def test_an_element_keeps_its_value(gpu):
    d = gpu([[1, 2], [3, 4]])
    kept = [d[0, 1], d[1][0], d[1, 1, ...][()], *d[0]]
    d += 10
    assert [int(one) for one in kept] == [2, 3, 4, 1, 2]
    assert int(pickle.loads(pickle.dumps(kept[0]))) == 2


@pytest.mark.parametrize(
    "name", "add sub mul truediv floordiv mod pow lshift rshift and xor or".split()
)
def test_operators_in_place_give_a_new_element(gpu, name):
    def run(x):
        first = x[0]
        second = update(first, 2)
        third = update(second, 1 if name == "truediv" else 3)
        x[1] = update(x[1], 2)
        return np.asarray(first), np.asarray(second), np.asarray(third), np.asarray(x)

    a, update = np.array([13, 22]), getattr(operator, f"i{name}")
    assert_same(run(gpu(a)), run(a))


def test_an_element_with_an_ellipsis_is_a_view(gpu):
    d = gpu([1, 2])
    view = d[0, ...]
    view += 4
    d += 1
    assert (int(view), np.asarray(d).tolist()) == (6, [6, 3])


def test_an_element_as_an_output_writes_to_its_array(gpu):
    d = gpu([1, 2, 3, 4])
    out = d[0]
    assert np.add(d[1], d[2], out=out) is out
    np.add.reduce(d, out=d[1])
    np.add.at(d[2], (), 10)
    d[3][...] = 7
    assert (int(out), np.asarray(d).tolist()) == (5, [5, 14, 13, 7])


def test_assignment_drops_leading_axes_of_one(gpu):
    d = gpu(np.zeros((3, 4)))
    d[1] = np.ones((1, 4))
    d[2] = gpu(np.full((1, 1, 4), 2.0))
    assert np.asarray(d).tolist() == [[0] * 4, [1] * 4, [2] * 4]
    with pytest.raises(ValueError, match="shape"):
        d[0] = np.ones((2, 4))


def test_builtins_take_an_element(gpu):
    d = gpu(np.float32([2.567, 1]))
    assert (f"{d[0]:.2f}", f"{d[1]}", f"{d}") == ("2.57", "1.0", repr(d))
    assert_same(np.asarray(round(d[0], 2))[()], round(np.float32(2.567), 2))
    assert (round(d[0]), type(round(d[0]))) == (3, int)
    assert "abc"[gpu([2])[0]] == "c"
    for misuse in (lambda: f"{d:.2f}", lambda: "abc"[d[1]], lambda: "abc"[gpu([2])]):
        with pytest.raises(TypeError):
            misuse()


@pytest.mark.parametrize("value", [3.0, 9, np.int8(2), [0, 9], [9, 0], None, "3"], ids=str)
def test_contains(gpu, value):
    a = np.arange(4.0).reshape(2, 2)
    assert (value in gpu(a)) is (value in a)
    assert value not in gpu(a[:0])


def test_outer_with_a_number(gpu):
    a = np.arange(3, dtype="f")
    assert_same(np.asarray(np.subtract.outer(2, gpu(a))), np.subtract.outer(2, a))
    assert_same(np.asarray(np.subtract.outer(gpu(a), 2)), np.subtract.outer(a, 2))


@pytest.mark.parametrize("bounds", [(1, 2), (None, 2), (1, None), (None, None), (-1, 300)], ids=str)
def test_numpys_clip(gpu, bounds):
    a = np.arange(4, dtype="B")
    d = gpu(a)
    assert_same(np.clip(d, *bounds), np.clip(a, *bounds))
    assert np.clip(d, *bounds, out=d) is d
    assert_same(np.asarray(d), np.clip(a, *bounds))


def test_numpys_clip_with_a_bound_on_the_gpu(gpu):
    clipped = np.clip(gpu([1, 5, 9]), gpu([2, 2, 2]), 7)
    assert (type(clipped), np.asarray(clipped).tolist()) == (ufuncs.DeviceArray, [2, 5, 7])


def test_astype_takes_any_byte_order(gpu):
    assert gpu([1, 2]).astype(">f4").dtype == np.float32


def test_a_dropped_mask_draws_a_warning(gpu):
    masked = np.ma.array([1.0, 2.0], mask=[True, False])
    d = gpu([0.0, 0.0])
    for drop in (gpu, ufuncs.asarray, lambda x: d.__setitem__(..., x)):
        with pytest.warns(UserWarning, match="mask is dropped"):
            drop(masked)
        with warnings.catch_warnings(action="error"):
            drop(np.ma.array([1.0, 2.0]))


def test_scipy_in_its_array_api_mode(gpu):
    printed = run_script("""
        import os
        os.environ["SCIPY_ARRAY_API"] = "1"
        import scipy.special, ufuncs
        result = scipy.special.erf(ufuncs.asarray([0.5], device="gpu"))
        print(type(result).__name__, result.item() == ufuncs.erf(0.5), ufuncs.fallback_count())
    """)
    assert printed == "DeviceArray True 0"
