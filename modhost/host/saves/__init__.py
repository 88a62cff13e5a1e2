"""Snapshots, and the save files that hold them."""
