"""Bundle the Lua scripts, and the modules that are imported by name."""

from PyInstaller.utils.hooks import collect_data_files

datas = collect_data_files("modhost.lua")
hiddenimports = ["anyio._backends._asyncio", "lupa.lua54"]
