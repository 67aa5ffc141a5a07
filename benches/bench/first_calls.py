"""How a GPU's first call grows with its work. A software driver compiles slowest, so try one."""

import os
import runpy
import tempfile
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

import ufuncs
from bench.measure import Call, check, duration, heading, line

STATEMENTS = {"arithmetic": "a = a * {} + y", "branches": "a = a * {} if a < y else a - y"}


def first_call(call: Call) -> tuple[float, Any]:
    """The seconds until the result is on the host, and the result."""
    start = perf_counter()
    result = np.asarray(call())
    return perf_counter() - start, result


def time_of_body(statement: str, count: int) -> float:
    """The first call of a function of `count` statements, less what the CPU's needs too."""
    body = "".join(f"    {statement.format(0.5 + number / 1e4)}\n" for number in range(count))
    host = np.ones(1000, "float32")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "body.py"
        path.write_text(f"def body(a, y):\n{body}    return a\n")
        function = ufuncs.vectorize(runpy.run_path(str(path))["body"])
        expected = function(host, host)
    x = ufuncs.asarray(host, device="gpu")
    seconds, found = first_call(partial(function, x, x))
    check(statement, found, expected)
    return seconds


def main() -> None:
    """Prints the table."""
    # The drivers read these when they load.
    os.environ.update(MESA_SHADER_CACHE_DISABLE="true", __GL_SHADER_DISK_CACHE="0")
    x = ufuncs.asarray(np.ones(1000), device="gpu")
    heading("First calls", "Work", "Time", "Against", "Its time", "Ratio")
    for name, statement in STATEMENTS.items():
        short, long = (time_of_body(statement, count) for count in (1000, 3000))
        work = f"3,000 statements of {name}"
        line(work, duration(long), "3 × 1,000", duration(3 * short), 3 * short / long)
    single, _ = first_call(partial(ufuncs.logaddexp, x, x))
    scan, _ = first_call(partial(ufuncs.logaddexp.accumulate, x))
    line("logaddexp.accumulate float64", duration(scan), "a call", duration(single), single / scan)
    if ufuncs.fallback_count() > 0:
        raise SystemExit("some calls fell back to the CPU, so these are not GPU figures")


if __name__ == "__main__":
    main()
