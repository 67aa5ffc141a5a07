"""Threads, the GIL, `fork` and the settings."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import assert_same, run_script

import ufuncs

needs_fork = pytest.mark.skipif(sys.platform != "linux", reason="forks")
STARTS = np.tile([0, 1999], 1000)


@pytest.mark.parametrize(
    ("call", "releases"),
    [
        (lambda x: ufuncs.exp(x), True),
        (lambda x: ufuncs.hypot(x[:1000, None], x[:1000]), True),
        (lambda x: ufuncs.add.reduce(x), True),
        (lambda x: ufuncs.add.reduceat(x[:2000], STARTS), True),
        (lambda x: ufuncs.searchsorted(x[:8], sorted=x[::2]), True),
        (lambda x: ufuncs.exp(x[:8]), False),
    ],
)
def test_only_large_calls_release_the_gil(call, releases):
    x, started, has_run = np.ones(1 << 20), threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: started.wait() and has_run.set())
    call(x)
    interval = sys.getswitchinterval()
    # With no switching by the clock, the other thread can run only while a call lets it.
    sys.setswitchinterval(1000)
    try:
        other.start()
        started.set()
        ran = any(call(x) is not None and has_run.is_set() for _ in range(5000))
    finally:
        sys.setswitchinterval(interval)
        other.join()
    assert ran == releases


def test_calls_from_many_threads():
    inputs = [np.full(200_000, float(n * n)) for n in range(16)]
    with ThreadPoolExecutor(8) as pool:
        assert_same(tuple(pool.map(ufuncs.sqrt, inputs)), tuple(map(np.sqrt, inputs)))


def test_settings_do_not_change_results():
    x = np.linspace(-9, 9, 400_000)
    expected, level, threads = ufuncs.exp(x), ufuncs.cpu_level(), ufuncs.num_threads()
    try:
        ufuncs.set_num_threads(3)
        assert ufuncs.num_threads() == 3
        assert ufuncs.set_cpu_level("baseline") == ufuncs.cpu_level() == "baseline"
        assert_same(ufuncs.exp(x), expected)
    finally:
        ufuncs.set_num_threads(0)
        ufuncs.set_cpu_level(level)
    assert (ufuncs.num_threads(), ufuncs.cpu_level()) == (threads, level)


def test_bad_settings():
    with pytest.raises(ValueError, match="-1"):
        ufuncs.set_num_threads(-1)
    with pytest.raises(ValueError, match="baseline, avx2, avx512"):
        ufuncs.set_cpu_level("mmx")


@needs_fork
def test_fork_after_threaded_calls():
    printed = run_script("""
        import multiprocessing, numpy, ufuncs
        def total(n):
            return float(ufuncs.exp(numpy.zeros(n)).sum())
        ufuncs.set_num_threads(4)
        total(4_000_000)
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(pool.map(total, [4_000_000] * 2), total(4_000_000))
    """)
    assert printed == "[4000000.0, 4000000.0] 4000000.0"


@needs_fork
def test_fork_with_an_open_gpu(gpu):
    printed = run_script("""
        import os, sys, numpy, ufuncs
        d = ufuncs.asarray(numpy.float32([1, 2]), device="gpu") + 1
        if os.fork() == 0:
            for use in (lambda: d + 1, d.copy, lambda: ufuncs.asarray([1], device="gpu")):
                try:
                    use()
                except RuntimeError as error:
                    print("forked" in str(error), end=" ")
            del d
            print(ufuncs.add(1, 2), end=" ")
            sys.exit()
        print(os.wait()[1], numpy.asarray(d + 1))
    """)
    assert printed == "True True True 3 0 [3. 4.]"


def test_exit_with_work_pending(gpu):
    printed = run_script("""
        import numpy, ufuncs
        d = ufuncs.asarray(numpy.ones(1 << 20, "f"), device="gpu")
        for _ in range(200):
            d += 1
        print("done")
    """)
    assert printed == "done"
