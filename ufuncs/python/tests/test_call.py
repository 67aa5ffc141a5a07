"""Operands and keywords of a call, against NumPy."""

import gc
import sys
import tracemalloc

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import mutually_broadcastable_shapes
from support import DTYPES, LAYOUTS, arrays, assert_same, compare, dtypes, layouts, sample

import ufuncs

EXACT = st.sampled_from(["add", "subtract", "multiply", "maximum", "less", "equal", "bitwise_and"])
CASTINGS = ["no", "equiv", "safe", "same_kind", "unsafe"]


def broadcastable(count):
    return mutually_broadcastable_shapes(num_shapes=count, max_dims=3, min_side=0, max_side=3)


@given(st.data(), EXACT, broadcastable(2), st.sampled_from("KACF"))
def test_layouts_promotion_and_order(data, name, shapes, order):
    a, b = (data.draw(arrays(shape)) for shape in shapes.input_shapes)
    results = compare(lambda xp: getattr(xp, name)(a, b, order=order))
    if results and order in "CF":
        assert results[0].flags[order]


@pytest.mark.parametrize("order", "KACF")
@pytest.mark.parametrize("axes", [(0, 1, 2), (2, 1, 0), (1, 0, 2), (2, 0, 1)])
def test_result_strides(axes, order):
    a = sample((2, 3, 4), "f").transpose(axes)
    for other in (a, 1, a[0], a.copy("C")):
        ours, theirs = compare(lambda xp, other=other: xp.add(a, other, order=order))
        assert ours.strides == theirs.strides


@given(st.data(), EXACT, broadcastable(3), layouts, dtypes, st.sampled_from(CASTINGS[:4]))
def test_out_where_and_casting(data, name, shapes, layout, dtype, casting):
    dtype_of_inputs = st.just(dtype) | dtypes
    a, b = (data.draw(arrays(shape, dtype_of_inputs)) for shape in shapes.input_shapes[:2])
    where = data.draw(arrays(shapes.input_shapes[2], "?") | st.booleans())

    def run(xp):
        out = layout(sample(shapes.result_shape, dtype))
        assert getattr(xp, name)(a, b, out=out, where=where, casting=casting) is out
        return out

    compare(run)


@pytest.mark.parametrize("casting", CASTINGS)
@pytest.mark.parametrize("name", ["add", "maximum"])
def test_dtype(name, casting):
    for own in DTYPES:
        a = abs(sample(5, "b")).astype(own)
        for dtype in DTYPES:
            compare(lambda xp, a=a, d=dtype: getattr(xp, name)(a, a, dtype=d, casting=casting))


@pytest.mark.parametrize(
    "keywords",
    [
        {"signature": "ff->f"},
        {"signature": "ff->d"},
        {"signature": "f->f"},
        {"signature": (None, None, "f4")},
        {"signature": (None, None, None)},
        {"signature": ("f4",) * 2},
        {"signature": "ff->f", "dtype": "f4"},
        {"signature": 3},
        {"signature": (">f8", None, None)},
        {"sig": "ff->f"},
        {"sig": "ff->f", "signature": "ff->f"},
        {"dtype": ">f8"},
        {"dtype": np.dtypes.Float32DType},
        {"dtype": complex},
        {"dtype": None},
        {"dtype": "nonsense"},
        {"casting": "nonsense"},
        {"casting": 1},
        {"order": "f"},
        {"order": "X"},
        {"order": None},
        {"subok": 1},
        {"axis": 0},
        {"out": None},
        {"out": (None,)},
        {"out": (None, None)},
        {"out": [0, 0, 0]},
        {"out": np.zeros(2)},
        {"out": np.zeros((2, 3))},
        {"out": np.zeros(3, int)},
        {"out": np.broadcast_to(0.0, 3)},
        {"out": np.zeros(3), "where": [1, 0, 1]},
        {"out": np.zeros(3), "where": np.array([1, 0, 1])},
        {"out": np.zeros(3), "where": [True, False]},
    ],
    ids=str,
)
def test_keywords(keywords):
    def fresh(value):
        return value.copy() if isinstance(value, np.ndarray) and value.flags.writeable else value

    a = np.arange(3.0)
    compare(lambda xp: xp.add(a, a, **{key: fresh(value) for key, value in keywords.items()}))


NUMBERS = [True, 3, -1, 200, 300, 2**31, 2**63, -(2**63) - 1, 2**64, 2**200, -(10**400), 2.5, 1j]


@pytest.mark.parametrize("number", NUMBERS, ids=lambda number: str(number)[:24])
@pytest.mark.parametrize("name", ["add", "less", "not_equal"])
def test_python_numbers_are_weak(name, number):
    # Beside bools NumPy compares as `int64`, and so refuses large integers that we compare exactly.
    for dtype in DTYPES[name != "add" :]:
        a = sample(4, dtype)
        compare(lambda xp, a=a: getattr(xp, name)(a, number))
        compare(lambda xp, a=a: getattr(xp, name)(number, a[0]))


@pytest.mark.parametrize("number", [True, 3, 2.5, 1j])
@pytest.mark.parametrize("name", ["add", "less"])
def test_python_numbers_under_equiv(name, number):
    for dtype in DTYPES:
        a = sample(4, dtype)
        compare(lambda xp, a=a: getattr(xp, name)(a, number, casting="equiv"))
    compare(lambda xp: xp.add(3.0, 4.0, dtype="float32", casting="equiv"))


@pytest.mark.parametrize("number", [1e-60, -1e-10, 1e-60j, 5e-324, 0.0, 256], ids=str)
@pytest.mark.parametrize("name", ["logical_and", "logical_or", "logical_xor", "less", "equal"])
def test_only_connectives_keep_a_tiny_number_true(name, number):
    for dtype in DTYPES:
        a = np.array([0, 1], dtype)
        compare(lambda xp, a=a: getattr(xp, name)(a, number))
        compare(lambda xp, a=a: getattr(xp, name)(number, a))


@given(EXACT, arrays(()), arrays((3,)), st.booleans())
def test_numpy_scalars_are_strong(name, scalar, array, as_array):
    scalar = scalar if as_array else scalar[()]
    compare(lambda xp: getattr(xp, name)(array, scalar))
    compare(lambda xp: getattr(xp, name)(scalar, scalar))


@pytest.mark.parametrize("shift", [-3, 0, 1])
@pytest.mark.parametrize("second", [None, 2, 0.5])
def test_contiguous_arrays_that_overlap(shift, second):
    def run(xp):
        memory = np.arange(3000.0)
        a, out = memory[3:-3], memory[3 + shift : shift - 3]
        assert xp.subtract(a, a[::-1].copy() if second is None else second, out=out) is out
        return xp.subtract(1, memory, memory)

    compare(run)


class Celsius(float):
    pass


@pytest.mark.parametrize(
    "run",
    [
        lambda xp: xp.add(1, 2),
        lambda xp: xp.add(True, True),
        lambda xp: xp.divide(1, 2),
        lambda xp: xp.sqrt(4),
        lambda xp: xp.negative(2**63),
        lambda xp: xp.add(2**63, 1),
        lambda xp: xp.divmod(7, 2),
        lambda xp: xp.add(1, 2, out=...),
        lambda xp: xp.add(1, 2, out=np.zeros(())),
        lambda xp: xp.add(np.ones(2, "f"), Celsius(2)),
        lambda xp: xp.add([1, 2], [[1.5], [2]]),
        lambda xp: xp.add(range(3), (1, 2, 3)),
        lambda xp: xp.add(memoryview(b"ab"), 1),
        lambda xp: xp.add([], 1),
        lambda xp: xp.add([1, [2]], 1),
        lambda xp: xp.add([1, 2], [1, 2, 3]),
        lambda xp: xp.add(np.ones(2, "q"), np.ones(2, "Q")),
        lambda xp: xp.add(np.ones((1,) * 64), 1),
        lambda xp: xp.add(np.broadcast_to(1.0, (2, 3)), 1),
        lambda xp: xp.add(np.frombuffer(b"\0\1\2", bool), False),
        lambda xp: xp.sqrt("text"),
        lambda xp: xp.sqrt(None),
        lambda xp: xp.invert(1.5),
        lambda xp: xp.add(1),
        lambda xp: xp.add(1, 2, np.zeros(2)),
        lambda xp: xp.add(1, 2, None),
        lambda xp: xp.add(1, 2, 3),
        lambda xp: xp.add(1, 2, np.zeros(2), np.zeros(2)),
        lambda xp: xp.add(1, 2, np.zeros(2), out=np.zeros(2)),
        lambda xp: xp.modf([1.5], np.zeros(1, "f")),
        lambda xp: xp.modf([1.5], None, np.zeros(1, "f")),
        lambda xp: xp.modf([1.5], out=(None, np.zeros(1, ">f4"))),
        lambda xp: xp.modf([1.5], out=np.zeros(1)),
    ],
)
def test_forms_of_a_call(run):
    compare(run)


@given(st.lists(st.tuples(st.integers(0, 20), st.sampled_from([1, 2, -1])), min_size=3, max_size=3))
def test_an_output_may_overlap_the_inputs(places):
    def run(xp):
        memory = np.arange(200.0) ** 2
        a, b, out = (memory[70 + start :: step][:50] for start, step in places)
        xp.subtract(a, b, out=out)
        return memory

    compare(run)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_in_place_on_a_transpose(layout):
    def run(xp):
        a = layout(sample((9, 9), "D"))
        return xp.add(a, a.T, out=a)

    compare(run)


def test_a_function_with_parameters_takes_an_output_without_axes():
    out = np.zeros(())
    assert ufuncs.round(1.26, out=out, decimals=1) is out
    assert out == 1.3


def test_outputs_that_share_elements_are_refused():
    out = np.zeros(3)
    with pytest.raises(ValueError, match="overlap"):
        ufuncs.modf([1.5] * 3, out, out)
    assert not out.any()


@pytest.mark.parametrize("dtype", ["O", "U3", "M8[s]", "G", "i4,i4", ml_dtypes.float8_e5m2])
def test_other_dtypes_are_refused(dtype):
    with pytest.raises(TypeError, match="is not supported"):
        ufuncs.add(np.zeros(2, dtype), 1)


def test_bfloat16():
    a = np.array([1, 2.5, 300], ml_dtypes.bfloat16)
    assert_same(ufuncs.multiply(a, a), a * a)


def test_a_result_too_large_for_memory():
    column = np.broadcast_to(1.0, (2**29, 1))
    with pytest.raises(MemoryError):
        ufuncs.add(column, column.T)


def test_strided_operands_are_not_copied():
    a, out = np.ones((1000, 1000))[::-2, ::3].T, np.empty((334, 1000))[:, ::2]
    tracemalloc.start()
    ufuncs.add(a, a, out=out)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < a.nbytes / 100
    assert (out == 2).all()


def test_a_result_outlives_everything_else():
    view = ufuncs.add(np.arange(100_000), 1)[::2]
    gc.collect()
    ufuncs.add(np.zeros(100_000, int), 0)
    view += 1
    assert_same(view, np.arange(2, 100_002, 2))


def test_calls_leak_no_references():
    a, out = np.ones(3), np.ones(3, ">f8")
    watched = (a, out, a.dtype, ufuncs.add)
    before = [sys.getrefcount(one) for one in watched]
    for _ in range(100):
        ufuncs.add(a, a)
        ufuncs.add(a, 1, out=out)
    assert [sys.getrefcount(one) for one in watched] == before
