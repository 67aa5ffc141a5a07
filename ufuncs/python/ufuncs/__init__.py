"""NumPy's ufuncs on SIMD threads and the GPU, with the same bits on both.

Each function of the catalog is a `Ufunc`, with the keywords and methods of a `numpy.ufunc`. On
NumPy arrays it runs on the CPU; on arrays from `asarray(x, device="gpu")` it runs on the GPU.
`ufuncs.gpu` has the rest of NumPy's interface for such arrays.
"""

import atexit as _atexit

from . import _native
from ._counting import bincount as bincount
from ._counting import histogram as histogram
from ._device_array import DeviceArray as DeviceArray
from ._device_array import asarray as asarray
from ._fuse import Fused as Fused
from ._fuse import fuse as fuse
from ._native import *  # noqa: F403
from ._vectorize import vectorize as vectorize

__version__ = _native.__version__

# A driver that is unloaded in the middle of a shader may crash.
_atexit.register(_native.synchronize)
