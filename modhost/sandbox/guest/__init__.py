"""The code that runs inside the sandbox. The host never imports it.

A mod can change any of it, so it enforces nothing: the host checks every message.
"""
