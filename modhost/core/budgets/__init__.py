"""Measuring the time that each mod takes, and deciding when it has taken too much."""
