"""Runs ufuncs and its peers on the same data, checks that they agree, and prints ratios."""
