"""NumPy's questions about shapes and dtypes, which need no elements."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._device_array import DeviceArray
from ._dispatch import COUNTERPARTS

__all__ = ["can_cast", "iscomplexobj", "isrealobj", "ndim", "result_type", "shape", "size"]


def _of_stand_ins(query: Callable[..., Any]) -> Callable[..., Any]:
    def stand_in(x: Any) -> Any:
        return np.broadcast_to(np.zeros((), x.dtype), x.shape) if isinstance(x, DeviceArray) else x

    def answer(*args: Any, **kwargs: Any) -> Any:
        return query(*map(stand_in, args), **{key: stand_in(x) for key, x in kwargs.items()})

    return answer


shape = np.shape
ndim = np.ndim
size = np.size
result_type = np.result_type
can_cast = np.can_cast
iscomplexobj = np.iscomplexobj
isrealobj = np.isrealobj

for _query in shape, ndim, size, result_type, can_cast, iscomplexobj, isrealobj:
    COUNTERPARTS[_query] = _of_stand_ins(_query)
