"""The functions of `ufuncs.gpu`, against NumPy and SciPy."""

import re

import numpy as np
import pytest
import scipy.special
import scipy.stats
import ufuncs.gpu as xp
from hypothesis import given
from hypothesis import strategies as st
from staying import arrays, assert_holds, check, few, fewest, no_downloads, shapes, some
from support import sample

import ufuncs

pytestmark = pytest.mark.usefixtures("gpu")

axis = st.integers(-3, 3)
axes = st.none() | axis | st.lists(axis, max_size=2).map(tuple)
A = sample((3, 4), "f")
HOLES = np.where(A == 1, np.nan, A)
Z = sample((2, 3), "F")


def cases(*sources):
    return pytest.mark.parametrize("source", sources)


def check_source(source, ulps=0):
    """Checks an expression of `xp` and the arrays `a`, `h` and `z`. A mistake starts with "!"."""
    used = {
        name: x for name, x in dict(a=A, h=HOLES, z=Z).items() if re.search(rf"\b{name}\b", source)
    }
    run = eval(f"lambda xp, {', '.join(used)}: ({source.lstrip('!')})")
    assert check(run, *used.values(), ulps=ulps) != source.startswith("!")


@cases(
    "xp.array([[1, 2]], 'f', ndmin=3)",
    "xp.zeros((2, 0)), xp.zeros(3, 'b'), xp.ones((2, 3), order='F'), xp.empty(0, 'f')",
    "!xp.zeros(-1)",
    "!xp.zeros(1.5)",
    "xp.full((2, 2), 7), xp.full(2, 2.5, 'i'), xp.full((2, 2), [1j, 2]), xp.full((), True)",
    "!xp.full(2, 300, 'B')",
    "xp.zeros_like(a), xp.ones_like(a, 'i'), xp.full_like(a, 2.5, shape=2), xp.empty_like(a).shape",
    "xp.arange(5), xp.arange(2, -9, -3), xp.arange(3, 1), xp.arange(1), xp.arange(stop=3)",
    "xp.arange(0.1, 3, 0.1), xp.arange(0.1, 3, 0.1, 'f'), xp.arange(-3, 3, 0.5, int)",
    "xp.arange(250, 260, 1, 'B'), xp.arange(np.float32(3)), xp.arange(2**62, 2**62 + 4)",
    "!xp.arange(0, 1, 0)",
    "!xp.arange(np.inf)",
    "xp.linspace(0, 1), xp.linspace(-1, 2, 7, False), xp.linspace(1, 2, 1), xp.linspace(1, 2, 0)",
    "xp.linspace(-3, 3, 10, dtype='i'), xp.linspace(np.float32(0), 1, 9)",
    "xp.linspace(0, 5e-324, 4)",
    "xp.linspace(a[0], a[1], 3, retstep=True, axis=-1)",
    "!xp.linspace(0, 1, -1)",
    "xp.eye(3), xp.eye(2, 4, 1, 'f'), xp.eye(3, 2, -2, 'f', 'F'), xp.eye(2, k=5), xp.eye(0)",
    "xp.meshgrid(a[0], a[:, 0], [1, 2]), xp.meshgrid(a[0], a[1], sparse=True, indexing='ij')",
)
def test_making(source):
    check_source(source)


VIEWS = {
    "reshape": st.tuples(st.sampled_from([-1, (2, -1), (-1, 1, 3), ()]), st.sampled_from("CF")),
    "ravel": st.tuples(st.sampled_from("CF")),
    "transpose": st.tuples(st.none() | st.permutations([0, -1, 1]) | st.permutations([0, 1])),
    "swapaxes": st.tuples(axis, axis),
    "moveaxis": st.tuples(axis, axis) | st.tuples(st.just([0, -1]), st.lists(axis, max_size=2)),
    "squeeze": st.tuples(axes),
    "expand_dims": st.tuples(axes.filter(lambda axes: axes is not None)),
    "broadcast_to": st.tuples(shapes | st.just((2, 4, 4, 4))),
    "flip": st.tuples(axes),
    "roll": st.tuples(st.integers(-5, 5) | st.just((1, -2)), st.none() | axis | st.just((0, -1))),
    "diff": st.tuples(st.integers(-1, 3), axis),
}


@pytest.mark.parametrize("name", VIEWS)
@few
@given(a=arrays(), data=st.data())
def test_views_and_shifts(name, a, data):
    arguments = data.draw(VIEWS[name])
    check(lambda xp, a: getattr(xp, name)(a, *arguments), a)


@cases(
    "a.reshape(2, 6)",
    "a.ravel()",
    "a.transpose(1, 0)",
    "a.swapaxes(0, 1)",
    "xp.moveaxis(a, 0, 1)",
    "a[:1].squeeze()",
    "xp.expand_dims(a, 1)",
    "xp.flip(a)",
    "a.real",
    "xp.real(z)",
    "z[::-1].imag",
    "a.flatten()",
    "a[:, ::2].ravel()",
    "a.astype(dtype='f', copy=False)",
    "xp.copy(a)",
)
def test_writes_reach_the_array_where_they_do_in_numpy(source):
    check_source(f"({source}).fill(9)")


@some
@given(data=st.data(), name=st.sampled_from(["stack", "concatenate"]), axis=axis)
def test_joins(data, name, axis):
    a = data.draw(arrays())
    b = data.draw(arrays(st.just(a.shape) | shapes, "fb"))
    check(lambda xp, a, b: getattr(xp, name)([a, b, a], axis), a, b)


@cases(
    "xp.concatenate([a, [1, 2]], axis=None), xp.hstack([a, a]), xp.vstack([a, a[0]])",
    "xp.column_stack([a[0], a.T])",
    "a[0, 0].squeeze(0), xp.atleast_1d(a[0, 0]), xp.atleast_2d(a[0], a)",
    "xp.concatenate([h[1:], h[:1]], out=a)",
    "!xp.concatenate([a, z[:1, :1] * a], out=xp.vstack([a, a]))",
    "xp.diff(a, prepend=0, append=a[:, :1]), xp.diff(a > 0, axis=0)",
    "xp.pad(a, 1), xp.pad(a, ((0, 2), (1, 0)), constant_values=((1, 2), (3, 4)))",
    "[xp.pad(a, (2, 1), mode) for mode in ('edge', 'reflect', 'symmetric', 'wrap')]",
    "a.T.ravel('K'), a.T.flatten('A'), a.flatten('F')",
    "xp.broadcast_arrays(a[0], a[:, :1]), a.imag, z.conj(), a.mT, a.strides",
    "xp.shape(a), xp.ndim(a), xp.size(a, 1), xp.iscomplexobj(z), xp.result_type(a, 1j)",
    "xp.where(a, a, -1), xp.where(a > 0, 1, 0.5), xp.where([True, False] * 2, a, [1, 2, 3, 4])",
    "xp.clip(a, -1, 1), a.clip(max=a[0]), xp.clip(abs(a).astype('B'), -1, 2)",
    "xp.clip(a, 0, None, a)",
    "xp.round(a / 3, 2), (a / 2).round(), xp.fix(a / 2), xp.angle(z * 0 + 1j, True)",
    "xp.nan_to_num(h, nan=5), xp.isclose(h, 2, atol=1), xp.nan_to_num(h, False)",
    "xp.allclose(a, h), xp.array_equal(h, h, True), xp.array_equal(a, a[0])",
    "xp.interp(a, [-2, 0, 2], [1, 5, 3], right=9), xp.interp(0.5, [0, 1], z[0, :2])",
    "!xp.interp(a, [0, 1], [1])",
    "xp.searchsorted([-1, 0, 2], a), xp.searchsorted([2, 0, -1], a, 'right', [2, 1, 0])",
    "xp.bincount(abs(a[0]).astype('i'), [1, 2, 3, 4], 6)",
    "!xp.bincount(a[0].astype('i') - 9)",
)
def test_functions(source):
    check_source(source)


def test_histogram():
    for options in ({"bins": 3}, {"bins": [-2, 0, 3], "density": True}, {"weights": A}):
        assert_holds(np.histogram(xp.asarray(A), **options), np.histogram(A, **options), ulps=2)


@pytest.mark.parametrize(
    "name",
    "sum prod min max any all mean var std argmin argmax count_nonzero cumsum cumprod".split(),
)
@fewest
@given(a=arrays(dtypes="fb"), data=st.data(), keepdims=st.booleans())
def test_reductions(name, a, data, keepdims):
    some_axis = st.integers(-a.ndim, a.ndim - 1) if a.ndim else st.none()
    options = {"axis": data.draw(st.none() | some_axis | st.just(3))}
    if not name.startswith("cum"):
        options["keepdims"] = keepdims
    check(lambda xp, a: getattr(xp, name)(a, **options), a, ulps=4)


@cases(
    "a.sum(0, 'd'), a.prod(), a.min(1, initial=-1), a.max((0, 1)), a.any(0), a.all()",
    "a.mean(0), a.var(ddof=1), a.std(1, keepdims=True), a.argmin(), a.argmax(0)",
    "a.cumsum(), a.cumprod(0), a.sum(where=[True, False] * 2), a.mean(where=a > 0)",
    "a.mean(1, 'd'), a.mean(dtype='i'), xp.mean(a, 0, out=h[0]), xp.sum(a, 0, out=h[1])",
    "[f(h, 1) for f in (xp.nansum, xp.nanprod, xp.nanmin, xp.nanmax, xp.nancumsum)]",
    "[f(h, 1) for f in (xp.nanmean, xp.nanvar, xp.nanstd, xp.nanargmin, xp.nanargmax)]",
    "xp.nansum(h, dtype='d', initial=1)",
    "xp.average(a, 1, [1, 2, 3, 4], True), xp.average(a, weights=a * a)",
    "xp.average(a, returned=True)",
    "xp.average(a, (1, 0), a.T + 9, keepdims=True)",
    "!xp.average(a, 0, [1, -1, 0])",
    "!xp.average(a, weights=[1, 2, 3])",
    "!xp.average(a, 0, [1, 2])",
    "xp.outer(a, z), xp.cross(a[:, :3], a[0, 1:]), xp.vecdot(a, a[:, 0], axis=0), xp.dot(a, 2)",
    "!xp.vecdot(a, a[:, :1])",
    "a.__imatmul__(np.eye(4, dtype='f')[::-1]), [1, 2, 3] @ a, np.ones(3, 'f') @ a",
    "(a > 0) @ (a > 1).T, z @ a, a.astype('b') @ (a.T * 40).astype('b')",
)
def test_methods_and_keywords(source):
    check_source(source, ulps=4)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (3, 3),
        ((2, 3), 3),
        (3, (2, 3, 4)),
        ((2, 1, 2, 3), (2, 3, 4)),
        ((2, 0), (0, 2)),
        (3, 1),
        ((), 3),
    ],
)
def test_products(first, second):
    check(lambda _, a, b: a @ b, sample(first, "f"), sample(second, "f", 1))
    check(lambda xp, a, b: xp.dot(a, b), sample(first, "f"), sample(second, "f", 1))


def test_a_product_of_halves_is_rounded_once():
    check(lambda _, a, b: a @ b, np.float16([300, -300, 1]), np.float16([300, 300, 1]))


def test_a_product_is_one_pass():
    a = xp.ones((300, 300), "f")
    assert ufuncs.fuse(xp.matmul).explain(a, a).startswith("1 pass")


@pytest.mark.parametrize("axis", [None, 1])
@pytest.mark.parametrize("name", ["softmax", "logsumexp"])
def test_scipys_functions(name, axis):
    with no_downloads():
        found = getattr(xp, name)(A * 50, axis)
    assert_holds(found, getattr(scipy.special, name)(A * 50, axis), ulps=4)


def test_random_numbers_follow_their_laws():
    rng, n = xp.random.default_rng(0), 20_000
    with no_downloads():
        draws = [
            (rng.random(n), scipy.stats.uniform()),
            (rng.uniform(-1, 3, n), scipy.stats.uniform(-1, 4)),
            (rng.standard_normal(n, "f"), scipy.stats.norm()),
            (rng.normal([0, 5], xp.asarray(2), (n, 2))[:, 1], scipy.stats.norm(5, 2)),
            (rng.integers(-(2**62), 2**63, n), scipy.stats.uniform(-(2.0**62), 3 * 2.0**62)),
            (rng.integers(2**64, size=n, dtype="L"), scipy.stats.uniform(0, 2.0**64)),
        ]
    for values, law in draws:
        assert scipy.stats.kstest(xp.asnumpy(values, float), law.cdf).pvalue > 0.001
    dice = rng.integers(-2, 3, n, "b", endpoint=True)
    counts = xp.asnumpy(xp.bincount(dice + 2))
    assert (dice.dtype, len(counts)) == ("b", 6) and scipy.stats.chisquare(counts).pvalue > 0.001
    with no_downloads():
        forced = rng.integers([-5, 10], xp.asarray([-4, 11]))
    assert forced.tolist() == [-5, 10]


def test_random_numbers_depend_on_the_seed_and_their_position():
    rng = xp.random.default_rng(7)
    expected = ufuncs.random_uniform(np.arange(7, dtype="I"), seed=7)
    assert_holds([rng.random(), rng.random((2, 3))], [expected[0], expected[1:].reshape(2, 3)])
    seeds = [None, None, 2**64, [1, 2], 7]
    assert len({xp.random.default_rng(seed).random().item() for seed in seeds}) == 5


@cases(
    "!xp.random.default_rng(-1)",
    "!xp.random.default_rng(0).normal(0, -1)",
    "!xp.random.default_rng(0).normal([0, 1], 1, 3)",
    "!xp.random.default_rng(0).uniform(0, np.inf)",
    "!xp.random.default_rng(0).uniform(1, 0)",
    "!xp.random.default_rng(0).integers(3, 3)",
    "!xp.random.default_rng(0).integers(300, dtype='B')",
    "!xp.random.default_rng(0).integers(3, dtype='f')",
    "!xp.random.default_rng(0).random(3, 'i')",
)
def test_mistakes_with_random_numbers(source):
    check_source(source)
