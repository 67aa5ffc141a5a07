"""Masks and arrays of integers as indices of `ufuncs.gpu`."""

import ml_dtypes
import numpy as np
import pytest
import ufuncs.gpu as xp
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes
from staying import arrays, assert_holds, check, few, no_downloads, some
from support import sample

pytestmark = pytest.mark.usefixtures("gpu")

A = np.arange(60, dtype="f").reshape(3, 4, 5)
ROWS, PAIRS = np.array([2, 0, 2]), np.array([[1, -1], [0, 3]], "i")
MASK = sample((3, 4), "?")


def read(_, a, *key):
    return a[key]


def write(_, a, value, *key):
    a[key] = value


def check_both(a, *key):
    check(read, a, *key)
    check(write, a, 7, *key)
    try:
        shape = a[key].shape
    except IndexError:
        return
    check(write, a, -np.arange(np.prod(shape), dtype=a.dtype).reshape(shape), *key)


@st.composite
def keys(draw, shape):
    """Mostly valid keys. Some have an index out of range, or arrays that do not broadcast."""
    key, axis = [], 0
    while axis < len(shape) and draw(st.integers(0, 5)):
        length, seed = shape[axis], draw(st.integers(0, 99))
        kind = draw(st.sampled_from(["array", "mask", "int", "slice", "new", "array"]))
        if kind == "array":
            size = draw(st.sampled_from([(2,), (3, 1), (), (1,), (0,)]))
            key.append(
                np.random.default_rng(seed).integers(-length, length + (seed > 80) or 1, size)
            )
        elif kind == "mask":
            key.append(sample(shape[axis : axis + draw(st.integers(0, 2))], "?", seed))
        else:
            choices = {"int": st.integers(-length, length), "slice": st.slices(length)}
            key.append(draw(choices.get(kind, st.none())))
        axis += key[-1].ndim if kind == "mask" else kind != "new"
    return key


@some
@given(data=st.data())
def test_any_key(data):
    a = data.draw(arrays(array_shapes(min_dims=1, max_dims=3, min_side=1, max_side=4)))
    check_both(a, *data.draw(keys(a.shape)))


@pytest.mark.parametrize(
    "key",
    [
        (ROWS,),
        (slice(None), PAIRS),
        (..., PAIRS),
        (ROWS, slice(None), ROWS),
        (1, slice(None, None, -1), PAIRS),
        (slice(1, None), ROWS, ..., ROWS),
        (None, MASK, 2),
        (A > 30,),
        (A < 0,),
        ([0, 0, 1], [True, False, True, True]),
        ([],),
        (True,),
        (False, 1),
        (np.array(2, "B"),),
        # Mistakes
        (np.array([0, 3]),),
        (..., np.array([-6, 0])),
        ([0, 3],),
        (ROWS, 4),
        (ROWS, 2**70),
        (np.array([2**63], "L"),),
        (ROWS, PAIRS),
        (MASK.T,),
        (ROWS, ROWS, ROWS, ROWS),
        (..., ROWS, ...),
        (np.array([1.0]),),
        (0.5,),
        ("x",),
    ],
)
def test_keys(key):
    if any(type(item) is int and item > 2**64 for item in key):
        with pytest.raises(IndexError):
            xp.asarray(A)[key]
    else:
        check_both(A, *key)


@pytest.mark.parametrize("dtype", [*"?edD", ml_dtypes.bfloat16])
def test_each_size_of_element(dtype):
    a = sample(6, "D" if dtype == "D" else "b").astype(dtype)[::-1]
    check(read, a, PAIRS)
    check(write, a, a[:3], ROWS)


def test_an_empty_axis_has_no_index():
    check_both(np.zeros((0, 2), "f"), np.array([0]))
    check_both(np.zeros((2, 0), "f"), np.array([1]))


def test_the_error_names_the_index_and_its_axis():
    a, key = xp.asarray(A), (..., xp.asarray([1, 5, 2]))
    for run in (lambda: a[key], lambda: a.__setitem__(key, 0)):
        with pytest.raises(IndexError, match="index 5 is out of range for axis 2 of length 5"):
            run()


def test_the_last_of_many_values_for_an_element_remains():
    index = np.random.default_rng(0).integers(-40, 40, (2, 100, 50))
    check(
        write, np.zeros((40, 40, 2), "f"), sample((100, 50, 2), "f") + index[1, ..., None], *index
    )
    index[1, -1, -1] = 40
    check(write, np.zeros((40, 40), "f"), index[0], *index)


def test_values_broadcast_convert_and_overlap():
    check(write, A, np.arange(5.5, 10), ROWS)
    check(write, A, [[[[1], [2], [3], [4]]]], ROWS)
    check(write, A, np.ones(2, "f"), ROWS)
    check(write, A, np.ones(2, "f"), A > 0)
    check(write, np.zeros(3, "B"), 300, ROWS)
    check(lambda xp, a, i: write(xp, a, a, i), A, np.array([1, 2, 0]))

    def update(_, a):
        a[a > 20] -= 20
        a[ROWS] *= 2

    check(update, A)


def test_at_takes_a_mask_without_a_download():
    check(lambda xp, a, mask: xp.add.at(a, mask, [1, 2, 3, 4, 5]), A, MASK)


@few
@given(a=arrays(dtypes="?f"))
def test_nonzero(a):
    check(lambda xp, a: xp.nonzero(a), a)
    check(lambda xp, a: xp.flatnonzero(a), a)


def test_nonzero_of_a_long_array():
    a = np.random.default_rng(0).random(70_001) < np.linspace(-1, 2, 70_001)
    check(lambda xp, a: xp.where(a), a)


@pytest.mark.parametrize("mode", ["raise", "wrap", "clip"])
@pytest.mark.parametrize("axis", [None, -2, 3])
def test_take(mode, axis):
    for index in (PAIRS, PAIRS * 30, 1, [True], np.array([0.5])):
        check(lambda xp, a, index: xp.take(a, index, axis, mode=mode), A, index)


def test_take_into_an_output():
    for index in (ROWS, ROWS + 1):
        check(lambda _, a, i, out: a.take(i, 0, out), A, index, np.zeros_like(A))


@pytest.mark.parametrize("axis", [0, -1, None])
def test_take_along_axis(axis):
    order = np.argsort(sample(A.shape, "f"), axis)
    for index in (order, order[:1], order + 1, order[0], order * 1.0):
        check(lambda xp, a, index: xp.take_along_axis(a, index, axis), A, np.asarray(index))


def test_a_list_of_device_numbers_is_an_index():
    a = xp.asarray(ROWS)
    with no_downloads():
        found = a[[a[1], a[0]]]
    assert_holds(found, ROWS[[0, 2]])
