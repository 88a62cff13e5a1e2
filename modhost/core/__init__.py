"""The base of every other package: ownership, errors, limits, scheduling and dispatch."""
