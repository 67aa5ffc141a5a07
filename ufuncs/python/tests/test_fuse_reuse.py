"""When a fused function is traced again, and what it reads at every call."""

import dataclasses
import functools
import math
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor

import cloudpickle
import dask.array
import numpy as np
import pytest
from fusing import assert_bits, separate, values
from support import run_script

import ufuncs
from ufuncs import _fuse

X = values(6)
WEIGHTS, GAIN, CALLS = values(6, seed=1), 2.0, 0


@ufuncs.fuse
def weighted(x):
    return x * np.exp(WEIGHTS) * GAIN


def counted(function):
    """The fused function, and a list with an entry for each of its traces."""
    traces = []

    def noting(*args, **keywords):
        traces.append(None)
        return function(*args, **keywords)

    return ufuncs.fuse(noting), traces


def test_one_trace_serves_all_lengths_and_numbers():
    def step(x, t, *, rate=0.5):
        inner = x[1 : len(x) - 1] * (rate / (1 - 0.9**t)) + math.sqrt(t)
        return inner / inner.shape[0] - np.float32(2) * t, x.sum() / x.size

    fused, traces = counted(step)
    for length, t, rate in [(6, 1, 0.1), (6, 2, 0.1), (6, 2, -0.0), (6, 2, 0.0), (9, 3, 1.0)] * 2:
        x = values(length)
        assert_bits(fused(x, t, rate=rate), step(separate(x), t, rate=rate))
    assert len(traces) == 1
    fused(X.astype("f8"), 1, rate=0.1)
    fused(X[:, None], 1, rate=0.1)
    assert len(traces) == 3


def test_a_new_number_needs_no_new_plan():
    fused = ufuncs.fuse(lambda x, dt, n: (x * (dt / len(x)) + n, x < n))
    for n in range(5):
        assert_bits(fused(X, n / 3, n), (X * (n / 3 / 6) + n, n > X))
    assert [len(pattern.plans) for pattern in fused._patterns] == [1]


@pytest.mark.parametrize(
    ("function", "x", "numbers"),
    [
        (lambda x, p: x**p, abs(X), [3.0, 2.0, 0.5, 0.3, -1.0]),
        (lambda x, n: x < n, np.arange(4, dtype="u1"), [2, 300, -1, 1, 2**70]),
        (lambda x, a: np.logical_and(x, a), X, [1.0, 1e-300, 0.0]),
        (lambda x, a: x * a, X, [2, 2.0, np.float64(2), np.float64(3), 2j, True, False]),
        (lambda x, n: x[n:] * n, X, [1, 2, -1]),
        (lambda x, n: ufuncs.round(x, decimals=n), X, [1, 2]),
        (lambda x, n: x + 1 if n > 2 else x - n, X, [1, 3, 2, 4]),
        (lambda x, n: sum(x * k for k in range(n)), X, [1, 3, 2]),
        (lambda x, a: x * float(a) * isinstance(a, float), X, [1.5, 2.5, 3]),
        (lambda x, n: x + np.arange(n).sum(), X, [3, 4]),
        (lambda x, n: x * 2 if (x[n:] * 2).size > 3 else x * 3, X, [1, 4, 2]),
        (lambda x, name: getattr(np, name)(x), X, ["sin", "cos"]),
        (lambda x, terms: x * terms[0] + sum(terms), X, [[1, 2], [3, 4], [5], [0.5] * 300]),
        (lambda x, f: f(x), X, [np.sin, *(lambda x, k=k: x * k for k in (1, 2))]),
    ],
)
def test_a_value_that_decides_something_is_respected(function, x, numbers):
    fused = ufuncs.fuse(function)
    for number in numbers * 2:
        assert_bits(fused(x, number), function(separate(x), number))


def test_a_number_that_stops_fitting_is_an_error():
    fused, x = ufuncs.fuse(lambda x, n: x + n + 6 // n), np.zeros(2, "u1")
    assert fused(x, 1).tolist() == [7, 7]
    with pytest.raises(OverflowError):
        fused(x, 256)
    with pytest.raises(ZeroDivisionError):
        fused(x, 0)


def test_globals_are_read_at_each_call(monkeypatch):
    monkeypatch.setitem(globals(), "WEIGHTS", WEIGHTS.copy())
    for change in [
        lambda: None,
        lambda: WEIGHTS.fill(0.5),
        lambda: monkeypatch.setitem(globals(), "GAIN", 3.0),
        lambda: monkeypatch.setitem(globals(), "WEIGHTS", values((2, 6), "f8")),
    ]:
        change()
        assert_bits(weighted(X), X * ufuncs.exp(WEIGHTS) * GAIN)


@pytest.mark.parametrize("device", ["cpu", "gpu"])
def test_closures_are_read_at_each_call(device, request):
    move = request.getfixturevalue("gpu") if device == "gpu" else np.copy
    offset, table = np.ones(6, "f4"), {"scale": 2.0, "rows": [move(X)]}

    def helper(x):
        return x + offset * 2

    fused, traces = counted(lambda x: helper(x) * table["scale"] - table["rows"][0])
    assert_bits(fused(move(X)), (X + 2) * 2 - X)
    offset += 1
    table["scale"] = 3.0
    assert_bits(fused(move(X)), (X + 4) * 3 - X)
    offset, table["rows"][0] = np.zeros(6, "f4"), move(-X)
    assert_bits(fused(move(X)), X * 3 + X)
    assert len(traces) == 1


def test_attributes_are_read_at_each_call():
    @dataclasses.dataclass
    class Model:
        weights: np.ndarray
        rate: float

        @property
        def doubled(self):
            return self.weights * 2

        def __call__(self, x):
            return x * self.doubled

        @ufuncs.fuse
        def step(self, x):
            self.weights -= self.rate * self(x)

    models = [Model(np.ones(6, "f4"), 0.5), Model(np.full(6, 2, "f4"), 0.25)]
    for model in models * 2:
        expected = model.weights - model.rate * model(X)
        model.step(X)
        assert_bits(model.weights, expected)
        model.rate /= 2
    assert len(Model.step._patterns) == 1


def test_other_effects_happen_when_it_is_traced(monkeypatch):
    monkeypatch.setitem(globals(), "CALLS", 0)
    count, counts, shapes = 0, {"calls": 0}, []

    @ufuncs.fuse
    def noisy(x):
        global CALLS
        nonlocal count
        CALLS, count, counts["calls"] = CALLS + 1, count + 1, counts["calls"] + 1
        shapes.append(x.shape)
        return x + 1

    for x in (X, X, X[1:], X.astype("f8"), X):
        assert_bits(noisy(x), x + 1)
    assert (CALLS, count, counts, shapes) == (2, 2, {"calls": 2}, [(6,), (6,)])
    assert type(count) is type(shapes[0][0]) is int
    shapes.clear()
    noisy(X.astype("f8"))
    assert not shapes


def test_a_number_that_it_updates_and_uses_is_never_stale():
    t = 0

    @ufuncs.fuse
    def tick(x):
        nonlocal t
        t += 1
        return x * t

    assert_bits([tick(X), tick(X), tick(X)], [X, X * 2, X * 3])


def test_arrays_cannot_escape():
    state, leaked = {"x": X}, []
    with pytest.raises(TypeError, match="cannot rebind"):
        ufuncs.fuse(lambda x: state.update(x=state["x"] + x))(X)
    assert state["x"] is X
    ufuncs.fuse(lambda x: leaked.append(x + 1))(X)
    with pytest.raises(TypeError, match="escaped"):
        leaked[0] + 1


def test_fused_functions_nest_into_one_pass():
    @ufuncs.fuse
    def power(x, n):
        return x if n == 1 else x * power(x, n - 1)

    outer = ufuncs.fuse(functools.partial(lambda n, x: weighted(power(x, n)) + 1, 3))
    assert_bits(outer(X), weighted(X * (X * X)) + 1)
    assert outer.explain(X).startswith("1 pass, 0 temporaries")


def test_caches_are_bounded_and_hold_no_argument():
    fused = ufuncs.fuse(lambda x, n: x + int(n))
    for n in range(2 * _fuse.MAX_PATTERNS):
        fused(X, n)
    for length in range(2 * _fuse.MAX_PLANS):
        fused(np.ones(length), n=0)
    assert len(fused._patterns) == _fuse.MAX_PATTERNS
    assert len(fused._patterns[0].plans) == _fuse.MAX_PLANS
    x = np.ones((2, 2))
    reference = weakref.ref(x)
    fused(x=x, n=1)
    del x
    assert reference() is None


def test_threads_share_a_function():
    fused = ufuncs.fuse(lambda x, n: (x * n + GAIN).sum())

    def work(n):
        return fused(np.ones(1000 * (n % 40), "fd"[n % 2]), n)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(200))) == [1000 * (n % 40) * (n + 2) for n in range(200)]


def test_other_threads_run_during_large_work():
    # With this interval, only a call that releases the GIL lets the other thread in.
    source = """
        import sys, threading
        import numpy as np, ufuncs

        fused, x = ufuncs.fuse(lambda x: np.sin(x[:, None] * x).sum()), np.ones(1000)
        fused(x)
        sys.setswitchinterval(1000)
        start, ran = threading.Event(), []
        threading.Thread(target=lambda: ran.append(start.wait())).start()
        start.set()
        print(any(fused(x) and ran for _ in range(1000)))
    """
    assert run_script(source) == "True"


def test_pickles():
    assert pickle.loads(pickle.dumps(weighted)) is weighted
    local = ufuncs.fuse(lambda x: weighted(x) - GAIN)
    expected = local(X)
    assert_bits(pickle.loads(cloudpickle.dumps(local))(X), expected)
    blocks = dask.array.from_array(np.stack([X, X]), chunks=(1, 6)).map_blocks(local, dtype="f4")
    assert_bits(blocks.compute(), np.stack([expected] * 2))


def test_a_function_of_a_script_reaches_another_process():
    dumped = run_script("""
        import pickle, cloudpickle, ufuncs

        @ufuncs.fuse
        def triple(x):
            return x * 3

        assert pickle.loads(pickle.dumps(triple))(2) == 6
        print(cloudpickle.dumps(triple).hex())
    """)
    assert_bits(pickle.loads(bytes.fromhex(dumped))(X), X * 3)
