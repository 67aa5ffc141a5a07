"""Generators of tables and coefficients, and checks of accuracy and vectorisation."""
