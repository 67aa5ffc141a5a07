"""Finds `const` items in the Rust sources and replaces their types and values."""

import re
from dataclasses import dataclass
from pathlib import Path

from .formats import Format, Real
from .remez import Polynomial

ROOT = Path(__file__).resolve().parents[2]
LIBRARY = ROOT / "runtime/kernel/src/math"
CATALOG = ROOT / "ufuncs/src"


@dataclass(frozen=True)
class Constant:
    """The item `const {name}` of `file`, a path within the maths library or an absolute one.

    A list or polynomial becomes an array and a tuple a tuple, at any depth. Numbers are rounded to
    `fmt`; if that is the name of an integer type, they are written in hexadecimal.
    """

    file: str
    name: str
    fmt: Format | str
    value: Polynomial | list[Real] | tuple[Real, ...] | Real

    @property
    def path(self) -> Path:
        """The Rust source that holds this constant."""
        return LIBRARY / self.file

    def update(self, source: str) -> str:
        """`source` with this item up to date; unchanged if only its layout differs."""
        items = list(re.finditer(rf"\bconst {self.name}\b[^=]*=[^;]*;", source))
        if len(items) != 1:
            raise LookupError(f"{self.file} has {len(items)} constants named {self.name}, not one")
        rust_type, value = _render(self.value, self.fmt)
        item = f"const {self.name}: {rust_type} = {value};"
        if _without_layout(items[0].group()) == _without_layout(item):
            return source
        return source[: items[0].start()] + item + source[items[0].end() :]


def _render(value: object, fmt: Format | str) -> tuple[str, str]:
    """The Rust type and expression of a value."""
    if isinstance(value, Polynomial):
        return _render(value.coefficients, fmt)
    if isinstance(value, list | tuple):
        types, items = zip(*(_render(item, fmt) for item in value), strict=True)
        if isinstance(value, list):
            return f"[{types[0]}; {len(items)}]", f"[{', '.join(items)}]"
        return f"({', '.join(types)})", f"({', '.join(items)})"
    if isinstance(fmt, Format):
        return fmt.name, fmt.literal(value)
    return fmt, f"{value:#0{2 + int(fmt[1:]) // 4}x}"


def _without_layout(item: str) -> str:
    return re.sub(r"\s+|,(?=\s*[\])])", "", item)
