"""Dumping a mod's values, and loading them again. docs/reference/save-format.md describes the data."""
