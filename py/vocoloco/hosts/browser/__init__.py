"""Pyodide: the only code that calls JavaScript."""
