"""Regenerates the library's constants: python -m scripts.coefficients [--check] [RECIPE...]"""

import argparse
import importlib
import math
import pkgutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from . import Constant, Polynomial, recipes


def compute(names: list[str]) -> Iterator[Constant]:
    """The constants of the named recipes. Prints the error of each polynomial."""
    for name in names:
        for constant in importlib.import_module(f"{recipes.__name__}.{name}").constants():
            if isinstance(constant.value, Polynomial):
                error = math.log2(constant.value.error)
                print(f"{constant.path.name}: {constant.name} has error 2^{error:.1f}")
            yield constant


def main() -> int:
    """Returns the exit status."""
    known = [module.name for module in pkgutil.iter_modules(recipes.__path__)]
    parser = argparse.ArgumentParser(prog="python -m scripts.coefficients")
    parser.add_argument("--check", action="store_true", help="fail if a source is out of date")
    parser.add_argument("recipe", nargs="*", help=f"{', '.join(known)} (default: all)")
    arguments = parser.parse_args()
    if unknown := set(arguments.recipe) - set(known):
        parser.error(f"no recipe is named {', '.join(sorted(unknown))}")

    sources: dict[Path, str] = {}
    for constant in compute(arguments.recipe or known):
        source = sources.get(constant.path) or constant.path.read_text()
        sources[constant.path] = constant.update(source)
    stale = [path for path, source in sources.items() if source != path.read_text()]

    for path in stale:
        if arguments.check:
            print(f"{path} is out of date", file=sys.stderr)
        else:
            path.write_text(sources[path])
            subprocess.run(["rustfmt", "--edition", "2024", path], check=True)
    return 1 if arguments.check and stale else 0


if __name__ == "__main__":
    sys.exit(main())
