"""What the hero's actions set off: bound functions, scripts and picking up items."""
