"""Event chains, signals and per-tick queues."""
