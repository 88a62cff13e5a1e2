"""Generates a game's SDK and API reference from hook specs, annotations and docstrings."""
