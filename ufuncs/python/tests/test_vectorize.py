"""A vectorized function as a ufunc: its loops, keywords, methods, source and pickles."""

import functools
import inspect
import math
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from scalar_functions import assert_identical, define
from support import run_script
from ufuncs._vectorize.statements import Translation

import ufuncs


@ufuncs.vectorize(
    ["float32(float32, float32)", "float64(float64, float64)"], identity=0, reorderable=True
)
def abs_max(a, b):
    """The larger magnitude."""
    return max(abs(a), abs(b))


@ufuncs.vectorize(identity=0, reorderable=True)
def any_abs_max(a, b):
    return max(abs(a), abs(b))


@ufuncs.vectorize
def smooth(total, x):
    return 0.5 * total + x


@ufuncs.vectorize
def iterate(x, factor, count):
    for _ in range(count):
        x = x * factor
    return x


def test_attributes():
    assert isinstance(abs_max, ufuncs.Ufunc)
    assert (abs_max.nin, abs_max.nout, abs_max.identity, abs_max.ntypes) == (2, 1, 0, 2)
    assert abs_max.types == ["ff->f", "dd->d"]
    assert (abs_max.__name__, abs_max.__module__) == ("abs_max", __name__)
    assert (repr(abs_max), abs_max.__doc__) == ("<ufunc 'abs_max'>", "The larger magnitude.")
    assert list(inspect.signature(abs_max).parameters)[:3] == ["a", "b", "out"]
    assert abs_max.__wrapped__(-3, 2) == 3


def test_signatures_are_the_only_loops():
    assert_identical(abs_max(np.int16([-3, 1]), 2), [np.float32([3, 2])])
    assert_identical(abs_max([-3, 1], 2), [np.float64([3, 2])])
    with pytest.raises(TypeError, match="abs_max"):
        abs_max(np.ones(2, complex), 1)


@pytest.mark.parametrize("text", ["(int8, f4)(float64)", "int8, float32 (f8)", "d->bf"])
def test_forms_of_a_signature(text):
    f = ufuncs.vectorize(text)(lambda x: (x, x))
    assert_identical(f([2.7]), [np.int8([2]), np.float32([2.7])])


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ([["float32"]], {}, "is not a string such as"),
        ([[np.float32]], {}, "is not a string such as"),
        ([["float32(float32, float32)"]], {}, "must have 1 input"),
        ([["real(float32)"]], {}, "'real', which is no dtype"),
        ([["object(float32)"]], {}, "not supported"),
        ([["float32(complex64)"]], {}, "float32 cannot hold"),
        ([[]], {}, "a list of signatures"),
        ([], {"identity": "zero"}, "must be a number"),
        ([], {"reorderable": True}, "two inputs and one output"),
    ],
)
def test_bad_options(arguments, options, message):
    with pytest.raises(TypeError, match=message):
        ufuncs.vectorize(*arguments, **options)(lambda x: x)


def test_a_loop_is_made_for_each_combination_of_dtypes():
    f = ufuncs.vectorize(lambda a, b: a + b)
    assert f.types == []
    for a, b in ("ff", "bB", "ff", (">f4", "f"), "Fd"):
        assert_identical(f(np.ones(2, a), np.ones(2, b)), [np.ones(2, a) + np.ones(2, b)])
    assert f.types == ["ff->f", "bB->h", "Fd->D"]
    assert f.resolve_dtypes((np.dtype("e"), float, None)) == (np.dtype("e"),) * 3
    assert type(f(1, 2.5)) is np.float64
    with pytest.raises(TypeError, match="not supported"):
        f(["a"], 1)


def test_python_numbers_stay_weak(gpu):
    x = np.float32([1, 3])
    assert_identical(iterate(x, 0.1, 2), [x * 0.1 * 0.1])
    assert_identical(iterate(gpu(x), 0.1, 2), [x * 0.1 * 0.1])
    assert "ffl->f" in iterate.types
    assert_identical(iterate(np.uint8([1]), 3, 301), [np.uint8([pow(3, 301, 256)])])
    with pytest.raises(OverflowError, match="300"):
        iterate(np.uint8([1]), 300, 1)


def test_keywords():
    x, out = np.arange(6.0).reshape(2, 3), np.full((3, 2), -1, np.float32)
    assert smooth(x.T, [10, 20], out=out, where=x.T > 1) is out
    assert out.tolist() == [[-1, 21.5], [-1, 22], [11, 22.5]]
    assert smooth(x, 1, dtype="f4").dtype == np.float32
    assert smooth(x, x.astype(int), dtype="f4").dtype == np.float32
    assert iterate(x, 0.5, 2, signature="ffl->f").dtype == np.float32
    assert smooth(x, x, signature="ff->f").dtype == np.float32
    assert smooth(x, x, signature=(None, None, "e")).dtype == np.float16
    assert smooth(x, x, order="F").flags.f_contiguous
    with pytest.raises(TypeError, match="cast"):
        smooth(x, x, out=np.zeros((2, 3), int))
    with pytest.raises(TypeError, match="smooth"):
        smooth(x, x, dtype=int)
    smooth(x, x, out=x)
    assert x.ravel().tolist() == [1.5 * n for n in range(6)]
    assert smooth(np.ma.array([2, 4], mask=[0, 1]), 1).tolist() == [2, None]


def test_a_bool_input_may_be_any_byte():
    flags = np.uint8([0, 1, 2]).view(bool)
    assert ufuncs.vectorize(lambda flag: flag)(flags).view(np.uint8).tolist() == [0, 1, 1]


@pytest.mark.parametrize("f", [abs_max, any_abs_max], ids=["signatures", "none"])
@pytest.mark.parametrize("device", ["cpu", "gpu"])
def test_methods(f, device, request):
    move = request.getfixturevalue("gpu") if device == "gpu" else np.copy
    x = np.random.default_rng(0).normal(size=(70, 90)).astype("f4")
    size, starts = abs(x), np.array([0, 5, 40])
    assert_identical(f.reduce(move(x), axis=0), [size.max(0)])
    assert_identical(f.reduce(move(x), axis=None), [size.max()])
    assert_identical(f.reduce(move(x[:0])), [np.zeros(90, "f4")])
    assert_identical(f.reduce(move(x), 1, where=move(x < 0)), [size.max(1, where=x < 0, initial=0)])
    assert_identical(f.accumulate(move(size), axis=1), [np.maximum.accumulate(size, axis=1)])
    assert_identical(f.reduceat(move(x), move(starts)), [np.maximum.reduceat(size, starts)])
    assert_identical(f.outer(move(x[0]), move(x[1])), [np.maximum.outer(size[0], size[1])])
    target = move(np.zeros(3, "f4"))
    f.at(target, [0, 0, 2], move(np.float32([-5, 4, 1])))
    assert_identical(target, [np.float32([5, 0, 1])])


def test_a_fold_goes_from_the_left_in_the_dtype_that_the_function_returns():
    x = np.int8([8, 4, 2, 1])
    assert_identical(smooth.accumulate(x), [np.float64([8, 8, 6, 4])])
    assert_identical(smooth.reduce(x, dtype="f4", initial=16), [np.float32(5)])
    assert smooth.resolve_dtypes((None, x.dtype, None), reduction=True) == (np.dtype("d"),) * 3
    with pytest.raises(ValueError, match="smooth"):
        smooth.reduce(np.ones((2, 2)), axis=None)
    with pytest.raises(ValueError, match="identity"):
        smooth.reduce([])


def test_an_identity_holds_for_the_dtypes_that_have_it():
    least = ufuncs.vectorize(identity=math.inf, reorderable=True)(lambda a, b: min(a, b))
    assert least.reduce(np.float16([])) == math.inf
    assert least.reduce([3, 2]) == 2
    with pytest.raises(ValueError, match="identity"):
        least.reduce(np.int8([]))


def test_threads():
    x = np.linspace(0, 1, 200_000)
    count, f = np.arange(x.size) % 9, ufuncs.vectorize(iterate.__wrapped__)
    with ThreadPoolExecutor(3) as pool:
        for result in pool.map(lambda _: f(x, 2, count), range(3)):
            assert_identical(result, [x * 2.0**count])


def test_global_names_are_read_once():
    scale = 2
    f = ufuncs.vectorize(lambda x: scale * x)
    scale = np.float32(3)
    assert_identical(f(np.int8([1])), [np.float32([3])])
    scale = 4
    assert_identical(f([1.0]), [np.float64([3])])


def test_lambdas_on_one_line_are_told_apart():
    functions = [lambda x: x + 1, lambda x: x + 2, (lambda n: lambda x: x * n)(5), lambda x: 7]
    assert [ufuncs.vectorize(function)(1) for function in functions] == [2, 3, 5, 7]


def test_what_has_no_source_says_so():
    with pytest.raises(TypeError, match=r"cannot read the source of `<lambda>`.*notebook"):
        ufuncs.vectorize(eval("lambda x: x"))
    with pytest.raises(TypeError, match="takes a Python function"):
        ufuncs.vectorize(math.sin)
    with pytest.raises(TypeError, match="another decorator"):
        ufuncs.vectorize(functools.wraps(define)(lambda x: x))
    script = "import ufuncs\ndef f(x): return x\nufuncs.vectorize(f)"
    done = subprocess.run(
        [sys.executable], input=script, capture_output=True, text=True, check=False
    )
    assert "cannot read the source of `f` from <stdin>" in done.stderr


def test_a_pickle_needs_neither_the_module_nor_the_source():
    source = """
        @ufuncs.vectorize(identity=0, reorderable=True)
        def f(a, b):
            return helper(a, b) * ONE + math.sin(0) + np.float32(0)
    """
    f = define(source, helper=abs_max, ONE=np.int8(1))
    pickled = pickle.dumps(f)
    assert pickle.loads(pickled) is pickle.loads(pickled)
    script = (
        f"import pickle; f = pickle.loads({pickled}); print(f, f.reduce([1, -4.5]), f.reduce([]))"
    )
    assert run_script(script) == "<ufunc 'f'> 4.5 0.0"


def test_pandas_and_dask():
    assert smooth(pd.Series([2.0], ["a"]), 1).to_dict() == {"a": 2.0}
    lazy = smooth(da.arange(10, chunks=3, dtype="f4"), 1)
    assert isinstance(lazy, da.Array)
    assert_identical(lazy.compute(), [np.arange(10, dtype="f4") / 2 + 1])


def test_a_fused_function_can_call_one(gpu):
    def plain(x, factor):
        y = iterate(smooth(x, 1), factor, 3) + smooth.outer(x[:, 0], x[0])
        return y / any_abs_max.reduce(y, axis=1, keepdims=True) + abs_max(y, 2)

    fused = ufuncs.fuse(plain)
    for dtype, factor in (("f4", 0.5), ("f4", 1.5), ("i2", 3)):
        x = np.arange(-20, 20, dtype=dtype).reshape(5, 8)
        assert_identical(fused(x, factor), [plain(x, factor)])
    assert_identical(fused(gpu(x), factor), [plain(x, factor)])


def test_equal_functions_share_their_memory_and_the_rest_is_limited():
    script = """
        import numpy as np, ufuncs
        from ufuncs._vectorize.statements import Translation

        def large(name):
            types, fails = [np.dtype(bool)], [("fail", "x" * (16 << 20))]
            loop = Translation(types, types, types, [("if", 0, fails, []), ("return", [0])])
            return ufuncs._native._define(name, ["x"], 1, False, [loop])

        for _ in range(10):
            large("same")
        try:
            for count in range(20):
                large(f"f{count}")
        except MemoryError as error:
            print(count, large("same")(False), error)
    """
    assert run_script(script).startswith(
        "7 False f7: vectorized functions have used up the 256 MiB"
    )


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ([], "without returning"),
        ([("return", [1])], "not visible"),
        ([("return", [2])], "wrong type"),
        ([("return", [0, 0])], "wrong type"),
        ([("return", [9])], "not one number"),
        ([("assign", 0, 0)], "misused as a variable"),
        ([("variable", 0, 0)], "defined twice"),
        ([("break",)], "outside any loop"),
        ([("loop", [("variable", 1, 0), ("break",)]), ("assign", 1, 0)], "not visible"),
    ],
)
def test_the_interpreter_checks_its_ir(body, message):
    types = [np.dtype("f8"), np.dtype("f8"), np.dtype("f4")]
    with pytest.raises(TypeError, match=message):
        ufuncs._native._define(
            "f", ["x"], 1, False, [Translation(types[:1], types[:1], types, body)]
        )
