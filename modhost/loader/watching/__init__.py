"""Noticing changes in the mod folder, and waiting for files that are still being written."""
