"""An editor's set-up for debugging: launch configurations, and VS Code's extension."""

import io
import json
import zipfile
from typing import Final

from modhost.cli.sdkgen.docstrings import NOTICE
from modhost.host.game import DEFAULT_GAME

EXTENSION: Final = "modhost-debug.vsix"
_PORT: Final = 4711
_ATTACH: Final = {
    "name": "modhost: Lua mods",
    "type": "modhost",
    "request": "attach",
    "debugServer": _PORT,
}

_PACKAGE: Final = {
    "name": "modhost-debug",
    "publisher": "modhost",
    "version": "1.0.0",
    "displayName": "modhost debugger",
    "description": "Attaches to a game that was started with --debug PORT.",
    "engines": {"vscode": "^1.70.0"},
    "contributes": {
        "breakpoints": [{"language": "lua"}],
        "debuggers": [
            {
                "type": "modhost",
                "label": "modhost",
                "languages": ["lua"],
                "configurationAttributes": {"attach": {"required": ["debugServer"]}},
                "initialConfigurations": [_ATTACH],
            }
        ],
    },
}
_MANIFEST: Final = """\
<?xml version="1.0" encoding="utf-8"?>
<PackageManifest Version="2.0.0" xmlns="http://schemas.microsoft.com/developer/vsx-schema/2011">
  <Metadata>
    <Identity Id="{name}" Version="{version}" Publisher="{publisher}" Language="en-US"/>
    <DisplayName>{displayName}</DisplayName>
  </Metadata>
  <Installation><InstallationTarget Id="Microsoft.VisualStudio.Code"/></Installation>
  <Assets>
    <Asset Type="Microsoft.VisualStudio.Code.Manifest" Path="extension/package.json"/>
  </Assets>
</PackageManifest>
"""


def extension() -> bytes:
    """Return the extension. It has no code, and only makes VS Code accept the debug type."""
    files = {
        "NOTICE": NOTICE,
        "extension.vsixmanifest": _MANIFEST.format_map(_PACKAGE),
        "extension/package.json": json.dumps(_PACKAGE, indent=2),
    }
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(zipfile.ZipInfo(name), text)  # With no date, it is the same each time.
    return data.getvalue()


def launch_configurations(game: str, home: str) -> str:
    """Return `launch.json` for an editor that has the mod folder open.

    `home` is where the game is run from, relative to that folder.
    """
    python = {
        "name": "modhost: Python mods",
        "type": "debugpy",
        "request": "launch",
        "module": "modhost.cli",
        "args": ["run", "--mods", "${workspaceFolder}", *["--game", game] * (game != DEFAULT_GAME)],
        "cwd": f"${{workspaceFolder}}/{home}",
        "console": "integratedTerminal",
    }
    return json.dumps({"version": "0.2.0", "configurations": [_ATTACH, python]}, indent=2) + "\n"
