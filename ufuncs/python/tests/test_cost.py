"""Work on a small part of a large array must not touch the rest."""

import sys
import tracemalloc

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from support import assert_same, run_script

import ufuncs

LEN = 1_000_000


def peak_bytes(work):
    """What NumPy allocates for `work`, once its imports are done."""
    work()
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("dtype", ["<f8", ">f8"])
@pytest.mark.parametrize(
    "key", [slice(0, 3), [5, -1, 5, LEN - 1], (None, [2, 2]), (..., 7), []], ids=str
)
def test_at(key, dtype):
    ours, theirs = np.zeros(LEN, dtype), np.zeros(LEN, dtype)
    assert peak_bytes(lambda: ufuncs.add.at(ours, key, 1)) < LEN / 10
    np.add.at(theirs, key, 2)
    assert_same(ours, theirs)


ROW = np.arange(1000, dtype=">f8")


@pytest.mark.parametrize(
    "view",
    [
        np.broadcast_to(ROW, (1000, 1000)),
        np.broadcast_to(ROW[::-5, None], (200, 1000)),
        sliding_window_view(ROW, 500),
        sliding_window_view(ROW, 500)[::-1, ::2],
        sliding_window_view(ROW[::-1], 500),
    ],
    ids=range(5),
)
def test_a_big_endian_view_that_repeats_elements(view):
    assert peak_bytes(lambda: ufuncs.add.reduce(view)) < view.nbytes / 10
    assert_same(ufuncs.add(view, 0), view + 0)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak in kilobytes")
def test_searchsorted_reads_its_table_in_place():
    printed = run_script("""
        import resource, numpy, ufuncs
        def peak():
            return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        tables = [numpy.ones(30_000_000, dtype) for dtype in "if"]
        before = peak()
        for table in tables:
            for dtype in "ilLfd":
                assert ufuncs.searchsorted(numpy.full(10, 2, dtype), sorted=table)[9] == table.size
        print(peak() - before)
    """)
    assert int(printed) < 20_000
