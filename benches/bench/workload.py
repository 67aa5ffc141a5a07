"""A step of the example kmeans.py on `ufuncs.gpu` and on CuPy. Ratios above 1 are in our favour.

Without CuPy, the peer is NumPy.
"""

import argparse
import importlib
import importlib.util
import sys
from functools import partial
from typing import Any

import numpy as np
import ufuncs.gpu as xp

import ufuncs
from bench.measure import check, duration, heading, line, race

# Coordinates of a point, and centres.
ROWS = [(3, 16), (8, 32)]


def main() -> None:
    """Prints the table. It runs in the root of the repository."""
    parser = argparse.ArgumentParser()
    parser.add_argument("--points", type=int, default=1 << 21)
    count = parser.parse_args().points
    sys.path.append("ufuncs/python/examples")
    kmeans: Any = importlib.import_module("kmeans")
    peer: Any = importlib.import_module("cupy") if importlib.util.find_spec("cupy") else np
    name = "NumPy" if peer is np else "CuPy"

    def wait() -> None:
        ufuncs.synchronize()
        if peer is not np:
            peer.cuda.runtime.deviceSynchronize()

    title = f"A step of k-means on {count:,} `float32` points, on {ufuncs.gpu_info()['name']}"
    heading(title, "Coordinates, centres", name, "As written", "Ratio", "With `fuse`", "Ratio")
    for width, k in ROWS:
        # Whole numbers, so that every order of summing finds the same nearest centres.
        points = np.random.default_rng(0).integers(256, size=(count, width)).astype(np.float32)
        theirs, ours = (each.asarray(points) for each in (peer, xp))
        calls = [
            partial(kmeans.step, theirs, theirs[:k]),
            partial(kmeans.step, ours, ours[:k]),
            partial(kmeans.step, ours, ours[:k], ufuncs.fuse(kmeans.nearest)),
        ]
        expected = getattr(peer, "asnumpy", np.asarray)(calls[0]())
        for call in calls[1:]:
            check("k-means", xp.asnumpy(call()), expected)
        base, written, fused = race(calls, wait)
        times = (duration(written), base / written, duration(fused), base / fused)
        line(f"{width}, {k}", duration(base), *times)
    if ufuncs.fallback_count():
        raise SystemExit("some calls fell back to the CPU")


if __name__ == "__main__":
    main()
