"""Every function of the catalog: its values, attributes, pickle and stub."""

import ast
import copy
import inspect
import itertools
import pickle
from pathlib import Path

import numpy as np
import pytest
import scipy.special
import scipy.stats
from support import DTYPES, NUMPY_UFUNCS, assert_same, compare

import ufuncs

CATALOG = [name for name in dir(ufuncs) if isinstance(getattr(ufuncs, name), ufuncs.Ufunc)]
# Our bound of 4 ULP, and as much again for NumPy's own error.
ULPS = 8


def operand(dtype, seed):
    rng = np.random.default_rng(seed)
    if dtype.kind in "biu":
        return rng.integers(0, 6, 33).astype(dtype)
    values = rng.uniform(0.5, 0.9, 33)
    return (values + 1j * rng.uniform(0.5, 0.9, 33) if dtype.kind == "c" else values).astype(dtype)


@pytest.mark.parametrize("name", NUMPY_UFUNCS)
def test_values_and_dtypes_are_numpys(name):
    for dtype in DTYPES:
        inputs = [operand(dtype, seed) for seed in range(getattr(np, name).nin)]
        if name == "reciprocal" and dtype.kind in "biu":
            inputs[0] |= True  # NumPy's 1 / 0 depends on the processor.
        compare(lambda xp, inputs=inputs: getattr(xp, name)(*inputs), ULPS)


@pytest.mark.parametrize("name", NUMPY_UFUNCS)
def test_attributes_are_numpys(name):
    ours, theirs = getattr(ufuncs, name), getattr(np, name)
    for attribute in ("nin", "nout", "nargs", "identity", "signature", "__name__"):
        assert getattr(ours, attribute) == getattr(theirs, attribute)
    assert repr(ours) == repr(theirs)
    assert ours.ntypes == len(ours.types)
    loops = {types.translate(str.maketrans("qQ", "lL")) for types in theirs.types}
    assert {types for types in loops if not set(types) & set("gGmMO")} <= set(ours.types)


@pytest.mark.parametrize("name", ["add", "divide", "less", "hypot", "ldexp", "divmod", "frexp"])
def test_resolve_dtypes(name):
    ours, theirs = getattr(ufuncs, name), getattr(np, name)
    for first, *others in itertools.product(DTYPES, *[[*DTYPES, float]] * (theirs.nin - 1)):
        dtypes = (first, *others, *[None] * theirs.nout)
        try:
            expected = theirs.resolve_dtypes(dtypes)
        except TypeError:
            with pytest.raises(TypeError):
                ours.resolve_dtypes(dtypes)
        else:
            assert ours.resolve_dtypes(dtypes) == expected


def test_resolve_dtypes_options():
    i1, i8, f4, f8 = map(np.dtype, "blfd")
    resolve = ufuncs.add.resolve_dtypes
    assert resolve((i1, int, None)) == (i1, i1, i1)
    assert resolve((f8, f8, None), signature=(None, None, f4)) == (f4, f4, f4)
    assert resolve((None, i1, None), reduction=True) == (i8, i8, i8)
    assert resolve((f8, f8, i1), casting="unsafe") == (f8, f8, f8)
    for dtypes in [(f8, f8, i1), (f8, f8), (None, f8, None)]:
        with pytest.raises(TypeError):
            resolve(dtypes)


@pytest.mark.parametrize(
    "name", ["erf", "erfc", "erfcx", "erfinv", "erfcinv", "ndtr", "ndtri", "gamma", "expit", "i0"]
)
def test_special_functions_are_scipys(name):
    x = np.linspace(0.05, 0.95, 20)
    assert_same(getattr(ufuncs, name)(x), getattr(scipy.special, name)(x), ULPS)


@pytest.mark.parametrize(
    "name", "logit log_expit log_ndtr xlogy xlog1py entr digamma betaln j0 j1 i1".split()
)
def test_special_values_and_dtypes_are_scipys(gpu, name):
    ours, theirs = getattr(ufuncs, name), getattr(scipy.special, name)
    values = [-np.inf, -7, -2.25, -1, -0.0, 0, 0.3, 0.5, 1, 2, 3.5, 40, np.inf, np.nan]
    inputs = np.meshgrid(*[values] * ours.nin)
    # SciPy's `betaln` subtracts logarithms near 100.
    np.testing.assert_allclose(ours(*inputs), theirs(*inputs), rtol=1e-13, atol=5e-14)
    assert_same(np.asarray(theirs(*map(gpu, inputs))), ours(*inputs))
    for dtypes in itertools.product("?bBhHiIlLfd", repeat=ours.nin):
        ones = [np.ones(1, dtype) for dtype in dtypes]
        assert ours(*ones).dtype == theirs(*ones).dtype, dtypes


def test_random_numbers():
    counter = np.arange(20_000, dtype=np.uint32)
    assert ufuncs.random_bits(counter[0], seed=0) == 0xE169C58D_6627E8D5
    for name, law in [("random_uniform", "uniform"), ("random_normal", "norm")]:
        draws = getattr(ufuncs, name)(counter, seed=2**64 - 1, dtype=np.float32)
        assert draws.dtype == np.float32
        assert scipy.stats.kstest(draws, law).pvalue > 0.01


def test_functions_that_are_no_ufuncs_in_numpy():
    x = np.array([-1.26, 0.0, 2.5, np.nan, np.inf])
    compare(lambda xp: xp.where(x > 0, x, -1))
    compare(lambda xp: xp.clip(x, -1, 2))
    compare(lambda xp: xp.round(x, decimals=1))
    compare(lambda xp: xp.nan_to_num(x, nan=7, posinf=None))
    compare(lambda xp: xp.isclose(x, x * 1.001, rtol=1e-2, equal_nan=True))
    compare(lambda xp: xp.angle(np.array([1j, -1]), deg=True))
    compare(lambda xp: xp.interp(x[:3], xp=[0, 2], fp=[4, 8], left=-1))


@pytest.mark.parametrize("bounds", [(0, None), (None, 1), (None, None), ([0, 3, 0], None)], ids=str)
def test_clip_with_an_open_bound(bounds):
    x = np.float32([-1, 2, np.nan])
    compare(lambda xp: xp.clip(x, *bounds))
    compare(lambda xp: xp.clip(x, *bounds, np.zeros(3)))


@pytest.mark.parametrize("dtype", "efdFD")
def test_powers_that_have_their_own_function(gpu, dtype):
    x = np.append(np.random.default_rng(0).normal(size=2000), [0, -0.0, np.inf, -np.inf])
    x = x.astype(dtype)
    for exponent, name in [(2, "square"), (2.0, "square"), (0.5, "sqrt"), (-1, "reciprocal")]:
        expected = getattr(ufuncs, name)(x)
        assert_same(ufuncs.power(x, exponent), expected)
        assert_same(ufuncs.power(x[::-1], x.dtype.type(exponent)), expected[::-1])
        assert_same(np.asarray(gpu(x) ** exponent), expected)
    compare(lambda xp: xp.power(x.real[-4:], np.full(4, 0.5)))


@pytest.mark.parametrize("right", [False, True])
def test_searchsorted_compares_in_the_common_dtype(gpu, right):
    values = np.array([0, 0.1, 0.3, 0.5, 0.7, 1, 2, 2.5, 100])
    for of_keys, of_table in itertools.product(DTYPES, DTYPES):
        keys, table = values.astype(of_keys), values.astype(of_table)
        expected = np.searchsorted(table, keys, "right" if right else "left")
        assert_same(ufuncs.searchsorted(keys, sorted=table, right=right), expected)
        if of_keys.char in "lfD":
            found = ufuncs.searchsorted(gpu(keys), sorted=gpu(table), right=right)
            assert_same(np.asarray(found), expected)
    assert ufuncs.searchsorted(0.7, sorted=np.float32([0.7])) == 1
    assert len(set(ufuncs.searchsorted.types)) == ufuncs.searchsorted.ntypes


@pytest.mark.parametrize("name", CATALOG)
def test_inspect_signature(name):
    ufunc = getattr(ufuncs, name)
    ours = list(inspect.signature(ufunc).parameters.values())
    assert all(one.kind is one.POSITIONAL_ONLY for one in ours[: ufunc.nin])
    if name in NUMPY_UFUNCS:
        theirs = list(inspect.signature(getattr(np, name)).parameters.values())
        assert ours[ufunc.nin :] == theirs[ufunc.nin :]


def test_parameters_in_a_signature():
    assert "(x, /, out=None, *, sorted, right=None, where=True" in str(
        ufuncs.searchsorted.__signature__
    )


def test_mistakes_with_parameters():
    with pytest.raises(TypeError, match="'decimals' by keyword"):
        ufuncs.round([1.5], 1)
    with pytest.raises(TypeError, match="decimals"):
        ufuncs.round([1.5], decimals=0.5)
    with pytest.raises(OverflowError, match="decimals"):
        ufuncs.round([1.5], decimals=2**40)
    with pytest.raises(TypeError, match="unexpected keyword argument 'digits'"):
        ufuncs.round([1.5], digits=1)


@pytest.mark.parametrize("name", CATALOG)
def test_pickles_by_name_and_has_docs(name):
    ufunc = getattr(ufuncs, name)
    assert pickle.loads(pickle.dumps(ufunc)) is ufunc is copy.deepcopy(ufunc)
    usage, docs = ufunc.__doc__.split("\n\n", 1)
    assert usage.startswith(f"{ufunc.__name__}(")
    assert docs.strip()


def test_the_stub_lists_what_the_module_has():
    def declared(body):
        names = (node.target.id if isinstance(node, ast.AnnAssign) else node.name for node in body)
        return {name for name in names if not name.startswith("_")}

    stub = ast.parse(Path(ufuncs.__file__).with_name("_native.pyi").read_text()).body
    stub = [node for node in stub if not isinstance(node, ast.Import | ast.ImportFrom)]
    classes = {node.name: node for node in stub if isinstance(node, ast.ClassDef)}
    assert declared(stub) == {name for name in vars(ufuncs._native) if not name.startswith("_")}
    for name in ("Ufunc", "DeviceView"):
        members = vars(getattr(ufuncs._native, name))
        assert declared(classes[name].body) == {m for m in members if not m.startswith("_")}
