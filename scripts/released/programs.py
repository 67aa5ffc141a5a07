"""The examples and the manual's programs of a release, as commands that use the present code."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from . import ROOT

CRATES = {"ndarray", "pyo3", "ufunc_python", "ufunc_runtime", "ufuncs"}
"""The crates that the programs name."""

ARGUMENTS = {"mandelbrot": ["mandelbrot.pgm"]}
"""The command lines of the examples that need one."""


@dataclass
class Program:
    """Commands that must all succeed."""

    name: str
    commands: list[list[str]]


def library_flags() -> list[str]:
    """The flags with which rustc and rustdoc find the libraries of the package that CI builds."""
    command = "cargo build --quiet -p ufuncs-python --features as-tested"
    command += " --message-format json-render-diagnostics"
    # With the configuration that maturin left, Cargo does not build PyO3 again.
    left = sorted(ROOT.glob("target/maturin/pyo3-config-*.txt"))
    pyo3 = {"PYO3_CONFIG_FILE": str(left[-1])} if left else {"PYO3_PYTHON": sys.executable}
    output = subprocess.check_output(command.split(), cwd=ROOT, env=os.environ | pyo3, text=True)
    libraries = {
        message["target"]["name"]: Path(file)
        for message in map(json.loads, output.splitlines())
        for file in message.get("filenames", [])
        if file.endswith(".rlib") and message["target"]["name"] in CRATES
    }
    externs = [f"--extern={name}={libraries[name]}" for name in sorted(CRATES)]
    return ["--edition=2024", f"-Ldependency={libraries['ndarray'].parent}", *externs]


class Release:
    """The sources of a commit, unpacked in a scratch folder."""

    def __init__(self, commit: str, scratch: Path, flags: list[str]) -> None:
        self.commit, self.flags = commit, flags
        self.sources, self.built = scratch / "sources", scratch / "built"
        self.sources.mkdir()
        self.built.mkdir()
        archive = subprocess.run(["git", "archive", commit], cwd=ROOT, stdout=subprocess.PIPE)
        if archive.returncode != 0:
            sys.exit(f"this clone lacks the release {commit}; run `git fetch --unshallow`")
        subprocess.run(["tar", "-x"], cwd=self.sources, input=archive.stdout, check=True)

    def extension(self) -> Program:
        """Builds the example of a Python extension module, in a package as maturin lays it out."""
        (self.built / "geodesy").mkdir()
        (self.built / "geodesy/__init__.py").write_text("from .geodesy import *\n")
        source = "runtime/python/example/src/lib.rs"
        options = ["--crate-name=geodesy", "--crate-type=cdylib", "-o", "geodesy/geodesy.so"]
        return Program(source, [["rustc", *self.flags, *options, str(self.sources / source)]])

    def rust(self) -> Iterator[Program]:
        """The manual, as the doctests that the release made of it, and the examples."""
        manual = self.sources / "tests/src/manual.rs"
        yield Program("Rust in the manual", [["rustdoc", "--test", *self.flags, str(manual)]])
        for source in self.files("ufuncs/examples/*.rs"):
            run = [str(self.built / source.stem), *ARGUMENTS.get(source.stem, [])]
            # Unoptimised, the examples' kernels run for minutes.
            build = ["rustc", "-O", *self.flags, str(source)]
            yield Program(f"ufuncs/examples/{source.name}", [build, run])

    def python(self) -> Iterator[Program]:
        """Each block of Python in the README and the manual."""
        for page in self.files("README.md") + self.files("docs/*.md"):
            text = page.read_text(encoding="utf-8")
            for block in re.finditer(r"^```python\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
                line = text.count("\n", 0, block.start()) + 1
                script = self.built / f"{page.stem}_line_{line}.py"
                script.write_text(block[1], encoding="utf-8")
                name = f"{page.relative_to(self.sources)}:{line}"
                yield Program(name, [[sys.executable, str(script)]])

    def files(self, pattern: str) -> list[Path]:
        """The files that match. Having none is an error, lest a moved folder go unchecked."""
        return sorted(self.sources.glob(pattern)) or sys.exit(f"{self.commit} has no {pattern}")
