"""Validating, measuring, copying and encoding values."""
