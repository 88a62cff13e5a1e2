"""Calls and values between Python and Lua. scripts/bridge/ is the Lua half."""
