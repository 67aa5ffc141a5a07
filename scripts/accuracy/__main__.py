"""Checks the accuracy contract: python -m scripts.accuracy [--samples N] [--write] [NAME...]"""

import argparse
import json
import re
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from .dtypes import COMPLEX_NAMES, Format
from .functions import COMPLEX_FUNCTIONS, REAL_FUNCTIONS, Function
from .measure import Measurement, measure

ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "docs/accuracy.md"
TABLES = {"real": REAL_FUNCTIONS, "complex": COMPLEX_FUNCTIONS}
# MPC is that much slower than MPFR.
REAL_PER_COMPLEX_SAMPLE = 5

Job = tuple[str, int, Format]
"""A table, a row of it and a format. Workers look the function up, as lambdas do not pickle."""


def build_evaluator() -> Path:
    """Builds the example that runs a ufunc on raw input."""
    command = "cargo build --workspace --example evaluate --message-format json-render-diagnostics"
    build = subprocess.run(command.split(), cwd=ROOT, stdout=subprocess.PIPE, check=True)
    messages = map(json.loads, build.stdout.splitlines())
    return Path(next(message["executable"] for message in messages if message.get("executable")))


def run(job: Job, samples: int, evaluator: Path) -> Measurement:
    """Measures one cell of a table."""
    table, row, fmt = job
    count = samples if table == "real" else samples // REAL_PER_COMPLEX_SAMPLE
    return measure(TABLES[table][row], fmt, count, evaluator)


def dtype_name(table: str, fmt: Format) -> str:
    """The dtype that a column stands for."""
    return fmt.name if table == "real" else COMPLEX_NAMES[fmt]


def bound_text(function: Function) -> str:
    """A function's bound, as the table states it."""
    bound = " or ".join(map(str, sorted(set(function.bounds.values()))))
    return f"{bound} ({function.note})" if function.note else bound


def markdown(table: str, results: dict[Job, Measurement]) -> str:
    """The errors of one table's functions."""
    formats = list(TABLES[table][0].bounds)
    rows = [["Function", *(dtype_name(table, fmt) for fmt in formats), "Bound"]]
    rows.append(["---"] * len(rows[0]))
    for row, function in enumerate(TABLES[table]):
        errors = (f"{results[table, row, fmt].error:.2f}" for fmt in formats)
        rows.append([f"`{function.name}`", *errors, bound_text(function)])
    return "".join(f"| {' | '.join(cells)} |\n" for cells in rows)


def write_page(results: dict[Job, Measurement], samples: int) -> None:
    """Replaces the generated parts of the manual's page."""
    sections = {table: markdown(table, results) for table in TABLES}
    sections["command"] = f"```sh\npython -m scripts.accuracy --samples {samples} --write\n```\n"
    page = PAGE.read_text()
    for name, text in sections.items():
        start = f"<!-- generated: {name} -->\n"
        page = re.sub(f"{start}.*?(?=<!-- end -->)", start + text, page, flags=re.DOTALL)
    PAGE.write_text(page)


def parse_arguments() -> argparse.Namespace:
    """The command line, checked."""
    parser = argparse.ArgumentParser(prog="python -m scripts.accuracy")
    parser.add_argument("name", nargs="*", help="the ufuncs to measure (default: all)")
    parser.add_argument("--samples", type=int, default=4000, help="inputs per real function")
    parser.add_argument("--write", action="store_true", help=f"update {PAGE.relative_to(ROOT)}")
    parser.add_argument("--evaluator", type=Path, help="the example `evaluate`, already built")
    arguments = parser.parse_args()
    known = {function.name for functions in TABLES.values() for function in functions}
    if unknown := set(arguments.name) - known:
        parser.error(f"there is no reference for {', '.join(sorted(unknown))}")
    if arguments.write and arguments.name:
        parser.error("--write needs every function; name none")
    if arguments.samples < 100:
        parser.error("--samples must be at least 100")
    return arguments


def main() -> int:
    """Returns the exit status."""
    arguments = parse_arguments()
    evaluator = arguments.evaluator or build_evaluator()
    jobs = [
        (table, row, fmt)
        for table, functions in TABLES.items()
        for row, function in enumerate(functions)
        if function.name in arguments.name or not arguments.name
        for fmt in function.bounds
    ]
    results: dict[Job, Measurement] = {}
    failures = 0
    with ProcessPoolExecutor() as pool:
        measured = pool.map(partial(run, samples=arguments.samples, evaluator=evaluator), jobs)
        for (table, row, fmt), result in zip(jobs, measured, strict=True):
            results[table, row, fmt] = result
            function = TABLES[table][row]
            line = f"{function.name:11}{dtype_name(table, fmt):11}{result.error:5.2f} ULP"
            if not result.distance <= function.bounds[fmt]:
                failures += 1
                line += f"  FAILED: {result.worst_input}, {result.distance:.3g} from the nearest"
            print(line, flush=True)

    print(f"{len(jobs) - failures} of {len(jobs)} loops are within their bounds")
    if arguments.write and not failures:
        write_page(results, arguments.samples)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
