"""Runs the programs of every release against the present code, and loads its pickles.

    python -m scripts.released

It needs the git history, a GPU adapter, and the present package `ufuncs` in this interpreter. It
links with the libraries that `.ci/python` has built, and builds no library of a release.
"""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import RECORDS, ROOT
from .programs import Program, Release, library_flags

TIME_LIMIT_S = 600


def passes(release: Release, program: Program) -> bool:
    """Runs a program's commands in turn, and prints the outcome."""
    start = time.monotonic()
    title = f"{release.commit} {program.name}"
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(release.built), str(ROOT)])}
    for command in program.commands:
        done = subprocess.run(
            command,
            cwd=release.built,
            env=environment,
            capture_output=True,
            text=True,
            timeout=TIME_LIMIT_S,
        )
        if done.returncode != 0:
            print(f"FAILED: {title}\n{done.stdout}{done.stderr}", flush=True)
            return False
    print(f"ok: {title} ({time.monotonic() - start:.0f} s)", flush=True)
    return True


def check(record: Path, flags: list[str]) -> bool:
    """Whether everything of the release that wrote `record` works."""
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        release = Release(record.stem, Path(scratch), flags)
        load = [sys.executable, "-m", "scripts.released.pickles", "load", record.stem]
        # The Python programs and the pickles import the extension.
        if not passes(release, release.extension()):
            return False
        programs = [*release.rust(), *release.python(), Program("pickles", [load])]
        outcomes = list(pool.map(lambda program: passes(release, program), programs))
        return all(outcomes)


def main() -> None:
    """Checks every recorded release."""
    records = sorted(RECORDS.glob("*.jsonl"))
    if not records:
        sys.exit(f"{RECORDS} records no release")
    flags = library_flags()
    broken = [record.stem for record in records if not check(record, flags)]
    if broken:
        sys.exit(f"the present code breaks what was written for {', '.join(broken)}")


if __name__ == "__main__":
    main()
