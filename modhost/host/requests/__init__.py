"""Running what a host is asked to do from outside: by the game, the watcher or the index."""
