"""Bodies, and the movers that take them over a map step by step."""
