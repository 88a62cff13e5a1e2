"""Bundle the Lua scripts, the modules that are imported by name, and the sandbox if it is there."""

from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files

from modhost.bridge.languages import suffixes
from modhost.sandbox.cache import guest_path
from modhost.sandbox.provider import PythonSandbox

_RUNTIMES = [each.runtime.partition(":")[0] for each in suffixes().values()]

datas = collect_data_files("modhost.lua")
hiddenimports = ["anyio._backends._asyncio", "lupa.lua54", PythonSandbox.__module__, *_RUNTIMES]
hiddenimports += [f"{each.rpartition('.')[0]}.language" for each in _RUNTIMES]

if not PythonSandbox().missing():
    from wasmtime import _ffi

    _preparation = PythonSandbox().prepare()
    _preparation.done.wait()
    if _preparation.problem:
        raise SystemExit(f"modhost: {_preparation.problem}")
    # wasmtime loads its library by this path, which the import scan cannot see.
    binaries = [(str(_ffi.filename), str(Path("wasmtime", _ffi.filename.parent.name)))]
    datas.append((str(guest_path()), "modhost/sandbox"))
