"""Finds mods in a folder, reads them, and runs the Python ones."""
