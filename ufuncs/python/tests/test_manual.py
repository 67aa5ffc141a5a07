"""The code in the manual's pages on Python."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
PAGES = ["python", "formulas", "vectorize", "gpu", "../README", "../ufuncs/python/README"]
MANUAL = "".join((ROOT / f"docs/{page}.md").read_text() for page in PAGES)


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", MANUAL, re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("source", blocks("python"), ids=range(len(blocks("python"))))
def test_python_runs(source, tmp_path, request):
    if "gpu" in source:
        request.getfixturevalue("gpu")
    (tmp_path / "block.py").write_text(source)
    subprocess.run([sys.executable, "block.py"], cwd=tmp_path, timeout=120, check=True)


def test_rust_is_an_excerpt_of_the_example():
    example = iter((ROOT / "runtime/python/example/src/lib.rs").read_text().splitlines())
    [excerpt] = blocks("rs")
    assert [line for line in excerpt.splitlines() if "…" not in line and line not in example] == []
