"""Ownership, the clock and its tasks, faults, `@expose` and limits."""
