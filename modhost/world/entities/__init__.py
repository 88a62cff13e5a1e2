"""What stands on a map: the hero with attributes and items, enemies and dynamic tiles."""
