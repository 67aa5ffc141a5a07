"""`reduce`, `accumulate`, `reduceat`, `outer`, `at` and the counting functions, against NumPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import arrays, compare, dtypes, layouts, sample, shapes

import ufuncs

NAMES = st.sampled_from(["add", "subtract", "maximum", "bitwise_xor", "logical_and"])
AXIS = st.integers(-3, 2)


def optional(**keywords):
    return st.fixed_dictionaries({}, optional=keywords)


@given(st.data(), NAMES, arrays())
def test_reduce(data, name, a):
    keywords = data.draw(
        optional(
            axis=AXIS | st.none() | st.lists(AXIS, max_size=2).map(tuple),
            keepdims=st.booleans(),
            initial=st.sampled_from([None, 1]),
            # NumPy wants `initial` beside a true mask of no axes; we take that for `where=True`.
            where=arrays(a.shape[-1:], "?") if a.ndim else st.booleans(),
        )
    )
    compare(lambda xp: getattr(xp, name).reduce(a, **keywords))


@given(NAMES, arrays(), optional(axis=AXIS, dtype=st.sampled_from(["D", None])))
def test_accumulate(name, a, keywords):
    compare(lambda xp: getattr(xp, name).accumulate(a, **keywords))


@given(NAMES, arrays(), st.lists(st.integers(0, 2), max_size=4), optional(axis=AXIS))
def test_reduceat(name, a, indices, keywords):
    compare(lambda xp: getattr(xp, name).reduceat(a, indices, **keywords))


@given(NAMES, arrays() | st.just(3), arrays() | st.just([1.5, 2]))
def test_outer(name, a, b):
    compare(lambda xp: getattr(xp, name).outer(a, b))


@given(layouts, dtypes, shapes.filter(len))
def test_folds_into_an_output(layout, dtype, shape):
    a = sample(shape, dtype)
    compare(lambda xp: xp.add.reduce(a, 0, None, layout(np.ones(shape[1:], "D"))))
    compare(lambda xp: xp.add.accumulate(a, out=(layout(np.ones(shape, "D")),)))


KEYS = [
    0,
    [0, 0, -1],
    [],
    [[0, 1], [1, 1]],
    ([0, 0, 2], [1, 1, -4]),
    (slice(None), [1, 1]),
    (..., [3, 3, 0]),
    ([2, 2], slice(None, None, -2)),
    (None, [1, 1]),
    np.array([True, False, True]),
    np.eye(3, 4, dtype=bool),
    np.array([1, 1], ">u2"),
    ...,
    (),
    slice(1, None),
    (slice(None, None, -1), 2),
    (1, None, [0, 0]),
    True,
    (False, 0),
    (slice(None), np.array([True, False, True, True])),
    (slice(None), [4]),
    (slice(None),) * 3,
    (..., ...),
    [-4],
    2**70,
    1.5,
    [3],
    ([0], [0], [0]),
    ([0, 1], [0, 1, 2]),
    np.array([0.5]),
    np.array([True]),
]


@pytest.mark.parametrize("key", KEYS, ids=str)
@given(layout=layouts, name=st.sampled_from(["add", "subtract", "negative"]))
def test_at(key, layout, name):
    def run(xp):
        a = layout(sample((3, 4), "i"))
        assert getattr(xp, name).at(a, key, *[2] * (name != "negative")) is None
        return a

    compare(run)


AXIS_KEYS = st.sampled_from(
    [0, -1, [1, 1], [[0], [1]], [True, False], slice(None), slice(1, None), None, ..., True]
)


@given(st.data(), st.lists(AXIS_KEYS, max_size=4).map(tuple), layouts)
def test_at_aligns_values_as_indexing_does(gpu, data, key, layout):
    a = sample((2, 2, 2, 2), "i")
    try:
        shape = np.shape(a[key])
    except IndexError:
        with pytest.raises(IndexError):
            ufuncs.add.at(layout(a), key, 1)
        return
    values = sample(shape[data.draw(st.integers(0, len(shape))) :], "i", 1)
    ours, on_gpu = layout(a), gpu(a)
    ufuncs.add.at(ours, key, values)
    ufuncs.add.at(on_gpu, key, gpu(values))
    positions = np.arange(a.size).reshape(a.shape)[key]
    np.add.at(a.reshape(-1), np.ravel(positions), np.broadcast_to(values, shape).ravel())
    assert ours.tolist() == np.asarray(on_gpu).tolist() == a.tolist()


def updated(a, update):
    update(a)
    return a


@pytest.mark.parametrize(
    "run",
    [
        lambda xp: xp.add.reduce([1, 2, 3]),
        lambda xp: xp.add.reduce(5),
        lambda xp: xp.add.reduce([1, 2], out=...),
        lambda xp: xp.add.reduce([[1, 2]], 1, "f", None, True, 10, [True, False]),
        lambda xp: xp.add.reduce(array=[1, 2]),
        lambda xp: xp.add.reduce(),
        lambda xp: xp.add.reduce([1, 2], 0, axis=0),
        lambda xp: xp.add.reduce([1, 2], axis=0.0),
        lambda xp: xp.add.reduce([1, 2], axis=[0]),
        lambda xp: xp.add.reduce([1, 2], casting="safe"),
        lambda xp: xp.add.reduce([1, 2], initial=[1, 2]),
        lambda xp: xp.add.reduce([1, 2], out=np.zeros(2)),
        lambda xp: xp.add.reduce([1, 2], initial=np._NoValue),
        lambda xp: xp.add.reduce([1, 2], dtype=">i8"),
        lambda xp: xp.add.outer(np.ones((1,) * 33), np.ones((1,) * 32)),
        lambda xp: xp.add.outer(np.ones((1,) * 32), np.ones((1,) * 32)),
        lambda xp: xp.add.outer(1, [2], sig="ff->f"),
        lambda xp: xp.maximum.reduce([]),
        lambda xp: xp.maximum.reduce([1, np.nan, 2]),
        lambda xp: xp.maximum.reduce(np.ones(2, "B"), initial=300),
        lambda xp: xp.sqrt.reduce([1.0]),
        lambda xp: xp.divmod.reduce([1.0]),
        lambda xp: xp.add.accumulate([1, 2], axis=None),
        lambda xp: xp.add.accumulate([[1, 2]], axis=None),
        lambda xp: xp.add.accumulate([[1, 2]], axis=(1,)),
        lambda xp: xp.add.reduceat([1, 2], [2]),
        lambda xp: xp.add.reduceat([1, 2], [-1]),
        lambda xp: xp.subtract.reduceat([True], [1]),
        lambda xp: xp.add.reduceat([1, 2]),
        lambda xp: xp.sqrt.outer([1], [1]),
        lambda xp: xp.add.outer([1]),
        lambda xp: xp.divmod.outer([7, 8], [2, 3]),
        lambda xp: xp.add.outer([1, 2], [3], out=np.zeros((2, 1)), where=[[True], [False]]),
        lambda xp: xp.add.at([1, 2], [0], 1),
        lambda xp: xp.add.at(np.zeros(2), [0]),
        lambda xp: xp.negative.at(np.zeros(2), [0], 1),
        lambda xp: xp.add.at(np.zeros(2), [0, 1], [1, 2, 3]),
        lambda xp: updated(np.zeros(3), lambda a: xp.add.at(a, [0, 0, 2], [1, 2, 3])),
        lambda xp: updated(np.zeros(2, "B"), lambda a: xp.add.at(a, [0], 300)),
        lambda xp: updated(np.zeros(()), lambda a: xp.add.at(a, ..., 3)),
    ],
)
def test_forms_of_a_method(run):
    compare(run)


@given(st.lists(st.integers(-1, 9)), st.booleans(), st.integers(-1, 12))
def test_bincount(x, is_weighted, minlength):
    weights = sample(len(x), "d") if is_weighted and x else None
    compare(lambda xp: xp.bincount(x, weights, minlength))


@given(
    arrays(dtype=st.sampled_from("ifd")),
    st.sampled_from([1, 4, 0, [-2, 0, 0.5, 3], [-1, 1], [1, 0]]),
    st.sampled_from([None, (-1, 2)]),
    st.sampled_from([None, "d", "D"]),
)
def test_histogram(a, bins, limits, dtype_of_weights):
    weights = dtype_of_weights and sample(a.shape, dtype_of_weights)
    compare(lambda xp: xp.histogram(a, bins, limits, weights=weights))
