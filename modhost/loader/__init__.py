"""Finds mods, reads their files, manifests and settings, and orders them. It runs no mod's code."""
