"""What one mod keeps: its state while it is stopped, and how that is dumped and loaded."""
