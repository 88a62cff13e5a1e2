"""The files that make up an SDK and an editor's set-up."""

import json
from pathlib import Path
from typing import Final

from modhost.cli.sdkgen.docstrings import NOTICE
from modhost.cli.sdkgen.luals import definitions, plugin
from modhost.cli.sdkgen.model import GameApi
from modhost.cli.sdkgen.schema import manifest_schema

_FOLDER: Final = ".modhost"
_DEFINITIONS: Final = "modhost.lua"
_PLUGIN: Final = "plugin.lua"
_SCHEMA: Final = "mod.schema.json"

_TAPLO: Final = f"""\
[[rule]]
include = ["**/mod.toml"]

[rule.schema]
path = "./{_FOLDER}/{_SCHEMA}"
"""


def sdk_files(folder: Path, api: GameApi) -> dict[Path, str]:
    return {
        folder / _DEFINITIONS: definitions(api),
        folder / _PLUGIN: plugin(api),
        folder / _SCHEMA: manifest_schema(),
    }


def editor_files(folder: Path, api: GameApi) -> dict[Path, str]:
    """Return the set-up. The two configuration files have no notice, so they are written once."""
    luarc = {
        "runtime.version": "Lua 5.4",
        "runtime.builtin": {"io": "disable"},
        "runtime.plugin": f"{_FOLDER}/{_PLUGIN}",
        "workspace.library": [f"{_FOLDER}/{_DEFINITIONS}"],
        "workspace.ignoreDir": [_FOLDER],
        "workspace.checkThirdParty": False,
        "diagnostics.globals": [hook.name for hook in api.entry],
    }
    return {
        **sdk_files(folder / _FOLDER, api),
        folder / ".luarc.json": json.dumps(luarc, indent=2) + "\n",
        folder / ".taplo.toml": _TAPLO,
    }


def is_user_file(path: Path) -> bool:
    """Return whether `path` exists and was not written by the generator."""
    if not path.is_file():
        return path.exists() or path.is_symlink()
    with path.open("rb") as file:
        return NOTICE.encode() not in file.read(200)
