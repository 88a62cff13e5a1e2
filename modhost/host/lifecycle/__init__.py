"""Loading, unloading and reloading mods."""
