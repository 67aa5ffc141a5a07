"""What a fused function can do with arrays."""

import inspect
import random

import geodesy
import numpy as np
import pytest
import scipy.special
from fusing import assert_bits, check, separate, values
from support import LAYOUTS

import ufuncs

X, Y, ROW = values((5, 7)), values((5, 7), seed=1), values(7, "f8", 2)
COUNTS = values((5, 7), "i2", 3)


def softmax(x):
    e = np.exp(x - np.max(x, axis=-1, keepdims=True))
    return e / e.sum(axis=-1, keepdims=True)


def stencil(u):
    u[1:-1, 1:-1] = 0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])
    return u


def updates(x, y):
    before = x * 1
    x += y
    x[1:] -= x[:-1]
    np.multiply(y, 2, out=y, where=x > 0)
    x[0, 0], x[0, 1] = x[0, 1], x[0, 0]
    y[y < 0] = 0.5
    np.add.reduce(x, axis=0, out=y[2])
    return before, x[::2]


def new_arrays(x):
    result = np.zeros_like(x)
    result[1:] = x[:-1]
    view = result[:, ::2]
    result += np.full_like(x, 3, "i1")
    total = kept = x.sum()
    total += 1
    return view, total, kept, np.ones_like(x, bool)


def accumulates(x):
    total, counts = np.zeros(x.shape, x.dtype), np.full(len(x), 7)
    for power in range(3):
        total += x * power
    counts[1:] = x[1:, 0] > 0
    return total, counts, np.ones((2, x.size)), isinstance(x, np.ndarray)


BOTH_DEVICES = {
    "operators": (lambda a, b: 2.5 * a * b - a / (b + 1) + abs(-a) ** 2 % 3 // 1, X, Y),
    "dtypes": (
        lambda a, n, r: (a * n, (n << 1) | ~n, n / 3 + r, (a > 0) & (n != 2)),
        X,
        COUNTS,
        ROW,
    ),
    "libraries": (lambda a: np.tanh(a) + scipy.special.erf(a) * ufuncs.rsqrt(a * a), X),
    "outputs": (lambda a, n: (*np.modf(a), *divmod(n, 3)), X, COUNTS),
    "parameters": (lambda a, r: geodesy.haversine(a, 1, 2, a, radius=r), X, 3.5),
    "tables": (lambda a, t: geodesy.elevation(a, profile=t * 2), X, values(6)),
    "reduce": (lambda n: geodesy.turn.reduce(n.astype("i4"), 1, full_circle=7), COUNTS),
    "softmax": (softmax, X),
    "stencil": (stencil, X),
    "updates": (updates, X, Y),
}

ONE_DEVICE = {
    "new arrays": (new_arrays, X),
    "accumulator": (accumulates, X),
    "indexing": (lambda a: (a[1] + a[-1, ::-1], (a * 2)[None, ..., 2:5], a[1, 2], a[4:1]), X),
    "reshape": (lambda a: (a.T.reshape(-1) + a.ravel(), np.reshape(a + 1, (7, 5), order="F")), X),
    "transposes": (lambda a: (a.transpose(2, 0, 1), a.mT * 2, np.moveaxis(a, 0, -1)), X[None]),
    "axes": (lambda a: (np.expand_dims(a, (0, -1)).squeeze(), np.flip(a, 1), np.diff(a, 2)), X),
    "shape": (lambda a: a.reshape(a.shape[1], len(a)) / a.size + a.ndim, X),
    "dtype": (lambda a, n: n.astype(a.dtype) * np.finfo(a.dtype).eps, X, COUNTS),
    "where": (lambda a, n: np.where(a > 0, n, 0.5), X, COUNTS),
    "clip": (lambda a, b: (np.clip(a, -1, b), a.clip(max=1), ufuncs.clip(a, 0, None)), X, Y),
    "methods": (lambda a: (a.sum(), a.prod(0), a.min(1), a.max((0, 1), keepdims=True)), X),
    "functions": (
        lambda n: (np.sum(n, 1), np.prod(n, dtype="f8"), np.any(n, 0), np.all(n)),
        COUNTS,
    ),
    "masked sum": (lambda a: (a.sum(1, where=a > 0), np.max(a, initial=4, where=a < 1)), X),
    "outer": (lambda r: np.subtract.outer(r, r[:3]), ROW),
    "keywords": (lambda n: np.add(n, 1.5, dtype="f4", casting="unsafe", order="F"), COUNTS),
    "half": (lambda a: (a * a + a) / 3, X.astype("f2")),
    "complex": (lambda z: (z * z.conj()).real + z.imag, X + 1j * Y),
    "constants": (lambda a: a * np.arange(7) + [[1], [2], [3], [4], [5]] - np.float32(1), X),
    "no elements": (lambda a: (a + 1, a.sum(0)), X[:0]),
    "no axes": (lambda a, b: a * b + 1, np.array(3, "f4"), X),
    "struct": (
        lambda r, m: geodesy.locate(r, r, grid={"matrix": m, "unit": "Foot"}),
        ROW,
        X[:2, :2],
    ),
    "table alone": (lambda t: ufuncs.interp([0.5, 2.5], xp=np.arange(7.0), fp=t), ROW),
}


@pytest.mark.parametrize("case", [*BOTH_DEVICES, *ONE_DEVICE])
def test_bits_are_those_of_the_separate_calls(case):
    check(*(BOTH_DEVICES | ONE_DEVICE)[case])


@pytest.mark.parametrize("case", BOTH_DEVICES)
def test_bits_on_the_gpu(case, gpu):
    result = check(*BOTH_DEVICES[case], move=gpu)
    assert isinstance(result[0] if isinstance(result, tuple) else result, ufuncs.DeviceArray)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_is_read_and_written(layout):
    fused, expected = ufuncs.fuse(stencil), stencil(separate(X.copy()))
    for u in (layout(X.copy()), layout(X.copy()), X.copy()):
        assert fused(u) is u
        assert_bits(u.astype("f4"), expected)


def test_arguments_may_overlap():
    @ufuncs.fuse
    def shift(a, b):
        a += b
        return b * 1

    for first, second in [(slice(4), slice(4, 8)), (slice(1, 5), slice(4)), (slice(4), slice(4))]:
        ours, theirs = np.arange(8.0), np.arange(8.0)
        assert_bits(
            shift(ours[first], ours[second]), shift.__wrapped__(theirs[first], theirs[second])
        )
        assert_bits(ours, theirs)


@pytest.mark.parametrize("dtype", ["?", "i2", "f2", "f4", "c16"])
def test_mean_has_the_dtype_of_numpy(dtype):
    def means(a):
        return a.mean(), np.mean(a, 1, keepdims=True), a.mean(0, where=a == a)

    for ours, theirs in zip(ufuncs.fuse(means)(a := X.astype(dtype)), means(a), strict=True):
        assert (type(ours), ours.dtype) == (type(theirs), theirs.dtype)
        np.testing.assert_allclose(ours, theirs, rtol=2 * np.finfo(theirs.dtype).eps, atol=1e-6)


def test_numpy_functions_that_are_ufuncs_here():
    def of_numpy(a, t):
        return np.round(a, 1), np.interp(a, t, t * t), np.searchsorted(t, a), np.isclose(a, 1, 1)

    table = np.linspace(-3, 3, 5)
    for ours, theirs in zip(ufuncs.fuse(of_numpy)(ROW, table), of_numpy(ROW, table), strict=True):
        assert ours.dtype == theirs.dtype
        np.testing.assert_allclose(ours, theirs, rtol=1e-14)


def test_results_keep_their_containers_and_identity():
    def results(x, n):
        y = np.asarray(x) + 1
        return {"same": (y, y), "given": [x, n + 1, None], "rows": (x * 2).shape[0], "sum": x.sum()}

    fused = ufuncs.fuse(results)
    for x, n in [(X, 1), (Y, 2), (Y[:3], 3)]:
        got = fused(x, n)
        assert got["same"][0] is got["same"][1] and got["given"][0] is x
        assert (got["given"][1:], got["rows"]) == ([n + 1, None], len(x))
        assert (type(got["rows"]), type(got["sum"])) == (int, np.float32)


def test_explain_runs_nothing_and_names_the_arguments():
    text = ufuncs.fuse(softmax).explain(x=X)
    assert text.startswith("1 pass") and "from x to" in text
    u = X.copy()
    assert ufuncs.fuse(stencil).explain(u).startswith("2 passes, 1 temporary")
    assert_bits(u, X)


@pytest.mark.parametrize("shape", [(3, 5), (700, 300), (4, 30, 50), (2, 70_000)], ids=str)
def test_rows_compute_a_costly_step_once(shape):
    def shares(x, y):
        e, t = np.exp(x), np.tanh(y)
        total = (e * t).sum(-1, keepdims=True)
        return (e - t) / (e / total).max(-1, keepdims=True) + ufuncs.astype(e, dtype="f2"), total

    x = values(shape)
    check(softmax, x)
    check(shares, x, x[::-1])
    text = ufuncs.fuse(softmax).explain(x)
    assert text.startswith("1 pass, 2 temporaries") and text.count("exp") == 1


def gaussian_sums(p, q):
    return np.exp(-((p[:, None] - q) ** 2).sum(-1)).sum(1)


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "i2"])
@pytest.mark.parametrize("coordinates", [2, 3, 4, 5])
def test_short_reductions_of_pairs(coordinates, dtype):
    def reductions(p, q):
        across = p.T[:, :, None] * q.T[:, None]
        return (p[:, None] * q).sum(2, keepdims=True, initial=3), across.max(0), (across * 0).sum(0)

    check(reductions, values((256, coordinates), dtype), values((260, coordinates), dtype, 1))


def test_no_matrix_of_distances_is_stored(gpu):
    points = values((300, 3))
    check(gaussian_sums, points, points[:250], move=gpu)
    assert ufuncs.fuse(gaussian_sums).explain(points, points).startswith("1 pass, 0 temporaries")


def test_an_array_that_is_written_in_parts_needs_no_temporary():
    def heat(u):
        new = u.copy()
        new[1:-1] += 0.1 * (u[2:] - 2 * u[1:-1] + u[:-2])
        return u.sum(), new, new[...]

    check(heat, X)
    assert ufuncs.fuse(lambda u: heat(u)[1]).explain(X).startswith("2 passes, 0 temporaries")


def test_results_have_the_class_of_the_device_arrays(gpu):
    class Mine(ufuncs.DeviceArray):
        pass

    fused = ufuncs.fuse(lambda a, b: a + b)
    assert type(fused(gpu(X), Mine(gpu(Y)))) is Mine
    assert type(fused(gpu(X), gpu(Y))) is ufuncs.DeviceArray
    assert type(ufuncs.fuse(lambda a: np.ones(a.shape, "f4"))(gpu(X))) is ufuncs.DeviceArray
    with pytest.raises(TypeError, match="different devices"):
        fused(gpu(X), Y)


def branches(x):
    if x.sum() > 0:
        return x


def writes_to_a_constant(x):
    np.add(x, 1, out=np.zeros((5, 7)))


@pytest.mark.parametrize(
    ("function", "error", "words"),
    [
        (branches, TypeError, "cannot branch"),
        (writes_to_a_constant, TypeError, "zeros_like"),
        (lambda x: float(x[0, 0]), TypeError, "cannot become a number"),
        (lambda x: np.sort(x), TypeError, "numpy.sort"),
        (lambda x: x @ x.T, TypeError, "matmul"),
        (lambda x: np.add.accumulate(x), TypeError, "add.accumulate"),
        (lambda x: x.tolist(), TypeError, "tolist"),
        (lambda x: x[x > 0], TypeError, "can index only"),
        (lambda x: x[9], IndexError, "9"),
        (lambda x: x + x.T, ValueError, "add"),
        (lambda x: x & 1, TypeError, "bitwise_and"),
        (lambda x: x.sum(axis=2), np.exceptions.AxisError, "axis 2"),
    ],
)
def test_a_mistake_names_its_line(function, error, words):
    line = inspect.getsourcelines(function)[1] + (function.__name__ != "<lambda>")
    with pytest.raises(error, match=f'(?s){words}.*test_fuse.py", line {line}\n'):
        ufuncs.fuse(function)(X)


def test_nothing_is_written_before_a_mistake():
    @ufuncs.fuse
    def update(a, b):
        a += 1
        b += a

    update(np.zeros(3), np.zeros(3))
    a, locked = np.zeros(3), np.zeros(3)
    locked.flags.writeable = False
    with pytest.raises(ValueError, match=r"b \+= a"):
        update(a, np.zeros(4))
    with pytest.raises(ValueError, match="read-only"):
        update(a, locked)
    with pytest.raises(TypeError, match="MaskedArray"):
        update(a, np.ma.zeros(3))
    assert not a.any()


def test_ten_thousand_steps():
    def chain(x):
        for step in range(5000):
            x = x * 0.999 + step % 3
        return x

    assert_bits(ufuncs.fuse(chain)(ROW), chain(separate(ROW)))


UNARY = [np.negative, np.abs, np.square, np.sin, np.sign, np.isnan, np.floor]
BINARY = [np.add, np.subtract, np.multiply, np.divide, np.maximum, np.less, np.hypot, np.fmod]


def random_step(rng, a, b, c):
    def update():
        a[..., 1:] = b[: len(a), :1]
        a[...] *= a[..., ::-1]
        return a

    def reduction():
        # The order of a sum is promised for row-major arrays.
        ufunc = rng.choice([np.add, np.maximum])
        return ufunc.reduce(a.copy(), rng.choice([0, 1, None]), keepdims=True)

    steps = [
        lambda: rng.choice(UNARY)(a),
        *[lambda: rng.choice(BINARY)(a, b)] * 3,
        lambda: rng.choice(BINARY)(a, rng.choice([2, 0.3])),
        lambda: ufuncs.where(a > 0, b, c),
        lambda: ufuncs.astype(a, dtype=rng.choice(["f2", "f4", "f8", "i4"])),
        lambda: rng.choice([a.T, a[::-1], a[:1], a[:, -1, None]]),
        reduction,
        update,
    ]
    return rng.choice(steps)()


def random_graph(seed):
    def graph(*arrays):
        rng, pool = random.Random(seed), list(arrays)
        while len(pool) < len(arrays) + 12:
            operands = [rng.choice(pool[-5:]) for _ in range(3)]
            if all(one.dtype != bool for one in operands):
                pool.append(random_step(rng, *operands))
            else:
                pool += [one.astype("f4") for one in operands[:2]]
        return (*pool[-3:], rng.choice(pool))

    side = 2 + seed * 7 % 40
    shapes = [(side, side), (side, side), (1, side), (side, 1)]
    dtypes = random.Random(seed).choices(["f4", "f4", "f8", "i4"], k=4)
    return graph, *map(values, shapes, dtypes, range(4))


def same_assignment(array, key, value):
    """NumPy casts NaN and infinity to integers in its own way."""
    ufuncs.astype(value, dtype=array.dtype, out=array[key])


@pytest.fixture
def our_casts(monkeypatch):
    monkeypatch.setattr(type(separate(X)), "__setitem__", same_assignment, raising=False)


@pytest.mark.usefixtures("our_casts")
def test_random_graphs():
    for seed in range(200):
        check(*random_graph(seed))


@pytest.mark.usefixtures("our_casts")
@pytest.mark.parametrize("seed", range(8))
def test_random_graphs_on_the_gpu(seed, gpu):
    check(*random_graph(seed), move=gpu)
