"""Records pickles of a release, or checks that they still load as the same things.

    python -m scripts.released.pickles write COMMIT

Run that once for a new release, with its packages `ufuncs` and `geodesy` installed, and commit the
file that it writes. From then on `scripts.released` checks that release too.
"""

import argparse
import base64
import importlib
import json
import pickle
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np

import ufuncs

from . import RECORDS

DTYPES: list[Any] = [*"?bBhHiIqQefdFD", ml_dtypes.bfloat16]
PROTOCOLS = range(2, pickle.HIGHEST_PROTOCOL + 1)

Sample = tuple[Any, list[Any] | None]
"""An object to pickle and, if its parameters must survive, inputs whose result shows them."""


class Catcher:
    """An operand that returns the ufunc that it is handed, which holds the call's parameters."""

    def __array_ufunc__(self, ufunc: Any, *_: Any, **__: Any) -> Any:
        return ufunc


def samples() -> Iterator[Sample]:
    """Every ufunc, ufuncs that hold parameters, and device arrays of every dtype and layout."""
    geodesy = importlib.import_module("geodesy")
    exported = [*vars(ufuncs).values(), *vars(geodesy).values()]
    for ufunc in dict.fromkeys(one for one in exported if type(one).__name__ == "Ufunc"):
        yield ufunc, None

    caught: Any = Catcher()
    yield ufuncs.round(caught, decimals=1), [[1.26, -0.74]]
    yield ufuncs.isclose(caught, 0, atol=0.5, rtol=0), [[1.0, 1.0], [1.25, 2.0]]
    yield ufuncs.interp(caught, xp=np.array([0.0, 2.0]), fp=[10.0, 20.0]), [[0.5, 3.0]]
    yield ufuncs.searchsorted(caught, sorted=np.array([1.0, 2.0]), right=True), [[1.0, 5.0]]
    yield geodesy.turn(caught, 0, full_circle=4), [[3.0], [2.0]]

    for dtype in DTYPES:
        yield ufuncs.asarray(np.arange(3).astype(dtype), device="gpu"), None
    special = np.array([[-0.0, np.inf, np.nan], [1e-45, 0.1, -7]], np.float32)
    d: Any = ufuncs.asarray(special, device="gpu")
    yield from ((view, None) for view in (d, d.T, d[::-1, ::2], d[1, 1, ...], d[:0]))


def describe(thing: Any, inputs: list[Any] | None) -> dict[str, Any]:
    """What must be the same after loading. Records hold this, so its keys and values are fixed."""
    if isinstance(thing, ufuncs.DeviceArray):
        data = np.asarray(thing).tobytes().hex()
        return {"device_array": str(thing.dtype), "shape": list(thing.shape), "bytes": data}
    if inputs is not None:
        return {"ufunc": thing.__name__, "result": thing(*inputs).tolist()}
    homes = [name for name in ("ufuncs", "geodesy") if is_exported(thing, name)]
    return {"ufunc": thing.__name__, "exported_by": homes}


def is_exported(ufunc: Any, module: str) -> bool:
    """Whether `module` has this very object under the ufunc's name."""
    return getattr(importlib.import_module(module), ufunc.__name__, None) is ufunc


def write(record: Path) -> None:
    """Writes a line for each sample, taking the pickle protocols in turn."""
    lines = []
    for index, (thing, inputs) in enumerate(samples()):
        pickled = base64.b64encode(pickle.dumps(thing, PROTOCOLS[index % len(PROTOCOLS)])).decode()
        entry = {"is": describe(thing, inputs), "inputs": inputs, "pickle": pickled}
        lines.append(json.dumps(entry) + "\n")
    with record.open("x") as file:
        file.writelines(lines)


def load(record: Path) -> None:
    """Exits with an error at the first pickle that loads as something else."""
    entries = [json.loads(line) for line in record.read_text().splitlines()]
    if not entries:
        sys.exit(f"{record} is empty")
    for entry in entries:
        try:
            found = describe(pickle.loads(base64.b64decode(entry["pickle"])), entry["inputs"])
        except Exception as error:
            error.add_note(f"in the pickle of {entry['is']}")
            raise
        if found != entry["is"]:
            sys.exit(f"the pickle of {entry['is']} loads as {found}")


def main() -> None:
    """Does what the command line says."""
    actions = {"write": write, "load": load}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=actions)
    parser.add_argument("commit")
    arguments = parser.parse_args()
    actions[arguments.action](RECORDS / f"{arguments.commit}.jsonl")


if __name__ == "__main__":
    main()
