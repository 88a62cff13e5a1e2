"""Game time: the clock, its tasks, futures and timers."""
