"""Writing a recording's mods and settings out as a mod folder."""

import re
from pathlib import Path
from typing import Any, Final

from modhost.core.errors import ModError
from modhost.host.recording import entries
from modhost.loader.discovery.mod_reader import MANIFEST
from modhost.loader.settings.player_settings import FILE_NAME
from modhost.replay.recording import Recording

_UNSAFE: Final = re.compile(r'[\\/:*?"<>|\x00-\x1f]|^[. ]+$|^$')


def extract(recording: Recording, folder: Path, *, trust: bool) -> list[str]:
    """Write the last version that ran of each mod, and return what to tell the user.

    A folder's Python needs no trust, so without `trust` it is disabled.
    """
    import tomlkit

    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ModError("this is not an empty folder. Choose a new one.", where=str(folder))
    copies = {
        copy.id: copy for copy in recording.copies.values() if recording.files_of(copy.number)
    }
    python = [] if trust else sorted(id for id, each in copies.items() if each.language == "python")
    languages = [each.language for each in recording.operations if each.language]
    settings: dict[str, Any] = {"language": languages[-1]} if languages else {}
    settings["disabled"] = sorted({*python, *recording.operations[-1].disabled})
    files: dict[Path, bytes] = {}
    for number, copy in enumerate(copies.values()):
        name = re.sub(r"\W", "_", copy.id)
        home = folder / (name if name == copy.id and name.islower() else f"{name}_{number}")
        files |= {_inside(home, each): data for each, data in _files(recording, copy).items()}
        files[home / MANIFEST] = tomlkit.dumps(_manifest(copy)).encode()
        if copy.settings:
            settings[copy.id] = copy.settings
    files[folder / FILE_NAME] = tomlkit.dumps(settings).encode()
    for path, data in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    note = (
        f"Python has full rights, so these are disabled until you enable them: {', '.join(python)}."
    )
    return [
        f"Wrote {', '.join(copies) or 'no mod'} to {folder}, with the files that the run read.",
        *[note] * bool(python),
    ]


def _files(recording: Recording, copy: entries.Copy) -> dict[str, bytes]:
    files = recording.files_of(copy.number)
    files = {k: v for k, v in files.items() if not k.endswith("/") and k.lower() != MANIFEST}
    if Path(copy.path).name == copy.entry or not re.fullmatch(
        r"(main|init|__init__)\.\w+|mod\.toml", copy.entry.lower()
    ):
        files[f"main{Path(copy.entry).suffix.lower()}"] = files.pop(copy.entry, b"")
    return files


def _manifest(copy: entries.Copy) -> dict[str, Any]:
    """Return its manifest. An older recording has only the values of the settings."""
    declared = {name: {"default": value} for name, value in copy.settings.items()}
    return {"id": copy.id, **({"settings": declared} if declared else {}), **copy.manifest}


def _inside(home: Path, name: str) -> Path:
    parts = name.split("/")
    if any(map(_UNSAFE.search, parts)):
        raise ModError(f"the recording has a file named {name[:100]!r}, which cannot be written.")
    return home.joinpath(*parts)
