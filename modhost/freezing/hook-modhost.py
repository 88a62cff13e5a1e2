"""Bundle the Lua scripts, and the modules that are imported by name."""

from PyInstaller.utils.hooks import collect_data_files

from modhost.bridge.languages import suffixes

_RUNTIMES = [each.runtime.partition(":")[0] for each in suffixes().values()]

datas = collect_data_files("modhost.lua")
hiddenimports = ["anyio._backends._asyncio", "lupa.lua54", *_RUNTIMES]
hiddenimports += [f"{each.rpartition('.')[0]}.language" for each in _RUNTIMES]
