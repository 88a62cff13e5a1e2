"""Runs a Python mod in CPython inside WebAssembly, with what a Lua mod may do and no more."""
