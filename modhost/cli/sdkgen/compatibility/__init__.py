"""Comparing two versions of a game's API, for `modhost sdk --compare`."""
