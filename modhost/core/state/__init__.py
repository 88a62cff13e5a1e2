"""Dumping a mod's values, and loading them again. docs/save-format.md describes the data."""
