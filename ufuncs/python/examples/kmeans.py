"""k-means on the GPU, in plain NumPy code: python kmeans.py

Only `main` knows where the arrays are. The other functions take those of NumPy or CuPy too.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import ufuncs.gpu as xp

import ufuncs

Search = Callable[[Any, Any], Any]


def nearest(points: Any, centres: Any) -> Any:
    """The number of each point's nearest centre."""
    return ((points[:, None] - centres) ** 2).sum(axis=-1).argmin(axis=1)


def step(points: Any, centres: Any, search: Search = nearest) -> Any:
    """Moves each centre to the mean of its points. One without any stays."""
    labels, k = search(points, centres), len(centres)
    counts = np.bincount(labels, minlength=k)[:, None]
    sums = np.stack([np.bincount(labels, column, minlength=k) for column in points.T], axis=1)
    return np.where(counts > 0, sums / np.maximum(counts, 1), centres).astype(centres.dtype)


def spread_out(points: Any, k: int) -> Any:
    """`k` of the points, each as far as can be from those before it."""
    centres = points[:1]
    for _ in range(k - 1):
        gaps = ((points - centres[nearest(points, centres)]) ** 2).sum(axis=1)
        centres = np.concatenate([centres, points[gaps.argmax(keepdims=True)]])
    return centres


def main() -> None:
    """Finds the centres of four clouds of points."""
    rng = xp.random.default_rng(1)
    truth = xp.asarray([[0, 0, 0], [0, 9, 0], [9, 0, 0], [9, 9, 9]], np.float32)
    points = truth[rng.integers(4, size=100_000)]
    points += 0.5 * rng.standard_normal(points.shape, np.float32)

    # Fused, the search never stores the differences between all points and all centres.
    search = ufuncs.fuse(nearest)
    centres = spread_out(points, 4)
    for _ in range(100):
        centres, previous = step(points, centres, search), centres
        if np.allclose(centres, previous):
            break
    for centre in sorted(xp.asnumpy(centres, float).round(1).tolist()):
        print(*(f"{x:z4.1f}" for x in centre))


if __name__ == "__main__":
    main()
