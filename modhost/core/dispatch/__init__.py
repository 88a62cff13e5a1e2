"""Calling many owners' callbacks in order, each isolated from the others' errors."""
