"""Errors that name a line of the function being traced."""

import inspect
import linecache
from collections.abc import Callable
from typing import Any


class Mismatch(Exception):
    """The function would take another path than its tape did."""


def refusal(problem: str, function: Callable[..., Any] | None = None) -> TypeError:
    """The error for what cannot be traced, at the present line or else that of `function`."""
    code = getattr(function, "__code__", None)
    place = _describe(code.co_filename, code.co_firstlineno) if code else _present_line()
    return TypeError(f"ufuncs.fuse: {problem}{place}")


def locate(error: Exception) -> None:
    """Adds the present line to the message of `error`."""
    if len(error.args) == 1 and isinstance(error.args[0], str):
        error.args = (error.args[0] + _present_line(),)
    else:
        error.add_note(_present_line().removeprefix("\n"))


def _present_line() -> str:
    frame = inspect.currentframe()
    while frame is not None:
        if str(frame.f_globals.get("__name__")).partition(".")[0] not in ("numpy", "ufuncs"):
            return _describe(frame.f_code.co_filename, frame.f_lineno)
        frame = frame.f_back
    return ""


def _describe(file: str, line: int) -> str:
    source = linecache.getline(file, line).strip()
    return f'\n  File "{file}", line {line}' + (f"\n    {source}" if source else "")
