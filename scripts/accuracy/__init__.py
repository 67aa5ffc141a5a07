"""Measures the catalog against MPFR and MPC, and writes the tables of docs/accuracy.md."""
