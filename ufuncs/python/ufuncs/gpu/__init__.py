"""NumPy's interface for arrays that stay on the GPU.

    import ufuncs.gpu as xp

    x = xp.asarray(samples)
    x[x < 0] = xp.nan
    means = xp.asnumpy(xp.nanmean(x, axis=0))

NumPy's own functions work on these arrays too. One that cannot run on the GPU is a `TypeError`.
"""

# ruff: noqa: F403

from . import random as random
from ._catalog import *
from ._constants import *
from ._elementwise import *
from ._formulas import *
from ._indexing import *
from ._joins import *
from ._lookup import *
from ._making import *
from ._ndarray import ndarray as ndarray
from ._products import *
from ._queries import *
from ._reductions import *
from ._statistics import *
from ._transfer import *
from ._ufunc import ufunc as ufunc
from ._views import *
