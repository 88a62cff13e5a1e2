"""The world's definitions, and what its registries add to `Registry`."""
