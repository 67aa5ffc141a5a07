"""Records what the installed NumPy says of its ufuncs, for the conformance tests.

Run `python -m scripts.result_types` from the repository's root. Each line of the table is one
ufunc. Dtypes are NumPy's one-letter codes. `results` has a word per combination of inputs, the
last input varying fastest, with a letter per output, or `-` where NumPy refuses the inputs.
"""

import itertools
import json
from pathlib import Path
from typing import Any

import numpy as np

CODES = "?bBhHiIlLefdFD"
TABLE = Path("tests/tests/conformance/numpy_ufuncs.jsonl")


def elementwise_ufuncs() -> dict[np.ufunc, list[str]]:
    """Each elementwise ufunc of numbers, with its aliases."""
    aliases: dict[np.ufunc, list[str]] = {}
    for name, ufunc in sorted(vars(np).items()):
        if isinstance(ufunc, np.ufunc) and ufunc.signature is None and name != "isnat":
            aliases.setdefault(ufunc, []).extend({name} - {ufunc.__name__})
    return dict(sorted(aliases.items(), key=lambda entry: entry[0].__name__))


def loops(ufunc: np.ufunc) -> list[str]:
    """The distinct loops over our dtypes, in search order, with `long long` read as `long`."""
    renamed = (loop.replace("q", "l").replace("Q", "L") for loop in ufunc.types)
    return list(dict.fromkeys(loop for loop in renamed if set(loop) <= set(CODES + "->")))


def result(ufunc: np.ufunc, codes: tuple[str, ...]) -> str:
    """The dtypes that a call returns."""
    try:
        outputs = ufunc(*(np.empty(0, code) for code in codes))
    except TypeError:
        return "-"
    arrays = outputs if ufunc.nout > 1 else [outputs]
    return "".join(array.dtype.char for array in arrays).replace("q", "l").replace("Q", "L")


def is_reorderable(ufunc: np.ufunc) -> bool:
    """Whether NumPy lets it reduce several axes at once."""
    try:
        ufunc.reduce(np.ones((2, 2), loops(ufunc)[0][0]), axis=(0, 1))
    except (TypeError, ValueError):
        return False
    return True


def describe(ufunc: np.ufunc, aliases: list[str]) -> dict[str, Any]:
    """One line of the table."""
    combinations = itertools.product(CODES, repeat=ufunc.nin)
    return {
        "name": ufunc.__name__,
        "aliases": aliases,
        "identity": None if ufunc.identity is None else repr(ufunc.identity),
        "reorderable": is_reorderable(ufunc),
        "loops": " ".join(loops(ufunc)),
        "results": " ".join(result(ufunc, codes) for codes in combinations),
    }


def main() -> None:
    """Writes the table."""
    lines = [json.dumps(describe(*entry)) + "\n" for entry in elementwise_ufuncs().items()]
    TABLE.write_text("".join(lines))
    print(f"{TABLE}: {len(lines)} ufuncs of NumPy {np.__version__}")


if __name__ == "__main__":
    main()
