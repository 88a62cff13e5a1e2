"""Obstacles, the cost of entering a cell, and pathfinding."""
