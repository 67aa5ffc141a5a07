"""Names for annotations."""

from collections.abc import Sequence
from typing import Literal, SupportsIndex, TypeAlias

Shape: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
Axes: TypeAlias = int | tuple[int, ...] | None
Order: TypeAlias = Literal["K", "A", "C", "F"] | None
Casting: TypeAlias = Literal["no", "equiv", "safe", "same_kind", "unsafe"]
Device: TypeAlias = Literal["gpu"] | None
