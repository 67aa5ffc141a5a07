"""What 64-bit types cost on a GPU that lacks them. Usage: benches/run emulation."""

import importlib

from bench.measure import duration, heading, line


def main() -> None:
    """Times each row natively, emulated, and by the fallback's round trip."""
    columns = ("Native", "Emulated", "Its first call", "Fallback", "Fallback over emulated")
    heading("2^26 elements", "Work", *columns)
    kinds = importlib.import_module("fused").time_wide_types(1 << 26)
    for (name, _, native), (_, first, emulated), (_, _, fallback) in zip(*kinds, strict=True):
        line(name, *map(duration, (native, emulated, first, fallback)), fallback / emulated)


if __name__ == "__main__":
    main()
