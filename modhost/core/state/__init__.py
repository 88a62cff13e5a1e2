"""Dumping and loading a mod's values. docs/reference/save-format.md describes the data."""
