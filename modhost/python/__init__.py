"""Runs each Python mod as a package of its own."""
