"""What the host knows of Lua before it has imported the runtime."""

from modhost.bridge.languages import Language

LANGUAGE = Language("lua", "Lua", "modhost.lua.runtime:LuaRuntime", ".lua", "init.lua")
