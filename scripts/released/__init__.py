"""Checks that what was written for a release still works with the present code."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
RECORDS = ROOT / "tests/released"
"""One file of pickles for each release, named after its commit."""
