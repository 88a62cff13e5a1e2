"""The maps, layers and obstacles that mods see, assembled from the packages below this one."""
