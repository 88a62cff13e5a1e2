"""A world's state as data: its schema, and taking and restoring snapshots."""
