"""The files that make up an SDK and an editor's set-up."""

import json
import os
from pathlib import Path
from typing import Final

from modhost.cli.sdkgen.debugging import EXTENSION, extension, launch_configurations
from modhost.cli.sdkgen.docstrings import NOTICE
from modhost.cli.sdkgen.luals import definitions, plugin
from modhost.cli.sdkgen.model import GameApi
from modhost.cli.sdkgen.schemas import manifest_schema

_FOLDER: Final = ".modhost"
_DEFINITIONS: Final = "modhost.lua"
_PLUGIN: Final = "plugin.lua"
_SCHEMA: Final = "mod.schema.json"

_TAPLO_RULE: Final = f"""\
[[rule]]
include = ["**/{{file}}"]

[rule.schema]
path = "./{_FOLDER}/{{schema}}"
"""


def sdk_files(folder: Path, api: GameApi) -> dict[Path, str | bytes]:
    return {
        folder / _DEFINITIONS: definitions(api),
        folder / _PLUGIN: plugin(api),
        folder / _SCHEMA: manifest_schema(),
        folder / EXTENSION: extension(),
        **{folder / _content_schema(name): text for name, text in api.content_schemas.items()},
    }


def editor_files(folder: Path, api: GameApi, game: str) -> dict[Path, str | bytes]:
    """Return the set-up. The configuration files have no notice, so they are written once."""
    luarc = {
        "runtime.version": "Lua 5.4",
        "runtime.builtin": {"io": "disable"},
        "runtime.plugin": f"{_FOLDER}/{_PLUGIN}",
        "workspace.library": [f"{_FOLDER}/{_DEFINITIONS}"],
        "workspace.ignoreDir": [_FOLDER],
        "workspace.checkThirdParty": False,
        "diagnostics.globals": [hook.name for hook in api.entry],
    }
    schemas = {f"content/{name}.toml": _content_schema(name) for name in api.content_schemas}
    rules = (
        _TAPLO_RULE.format(file=k, schema=v) for k, v in ({"mod.toml": _SCHEMA} | schemas).items()
    )
    return {
        **sdk_files(folder / _FOLDER, api),
        folder / ".luarc.json": json.dumps(luarc, indent=2) + "\n",
        folder / ".taplo.toml": "\n".join(rules),
        folder / ".vscode/launch.json": launch_configurations(game, _way_here(folder)),
    }


def _way_here(folder: Path) -> str:
    is_same_drive = folder.absolute().anchor == Path.cwd().anchor
    return Path(os.path.relpath(Path.cwd(), folder)).as_posix() if is_same_drive else "."


def _content_schema(registry: str) -> str:
    return f"content.{registry}.schema.json"


def is_user_file(path: Path) -> bool:
    """Return whether `path` exists and was not written by the generator."""
    if not path.is_file():
        return path.exists() or path.is_symlink()
    with path.open("rb") as file:
        return NOTICE.encode() not in file.read(200)
