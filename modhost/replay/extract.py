"""Writing a recording's mods and settings out as a mod folder."""

import re
from pathlib import Path
from typing import Any, Final

from modhost.core.errors import ModError
from modhost.core.faults.fault import summarize
from modhost.host.recording import entries
from modhost.loader.discovery.mod_reader import ENTRIES, MANIFEST
from modhost.loader.packing import build_zip, holds_python
from modhost.loader.settings.player_settings import FILE_NAME
from modhost.replay.recording import Recording

_UNSAFE: Final = re.compile(r'[\\/:*?"<>|\x00-\x1f]|[. ]$|^$')


def extract(recording: Recording, folder: Path, *, trust: bool) -> list[str]:
    """Write the last version that ran of each mod, and return what to tell the user.

    Without `trust`, a mod that holds any Python is written as a zip, in which that waits.
    """
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ModError("this is not an empty folder. Choose a new one.", where=str(folder))
    try:
        files, ids, packed = _folder_contents(recording, folder, trust=trust)
        for path, data in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
    except (OSError, ValueError, RecursionError) as error:  # tomlkit's are ValueErrors.
        problem = f"the recorded mods cannot be written here: {summarize(error)}."
        raise ModError(problem, where=str(folder)) from None
    lines = [f"Wrote {', '.join(ids) or 'no mod'} to {folder}, with the files that the run read."]
    if packed:
        lines.append(
            f"These hold Python, so they are zips, in which it waits for modhost trust ID: "
            f"{', '.join(packed)}. With --trust they are folders, and run with your full rights."
        )
    return lines


def _folder_contents(
    recording: Recording, folder: Path, *, trust: bool
) -> tuple[dict[Path, bytes], list[str], list[str]]:
    """Return the files to write, the mods in them, and those of the mods that are zips."""
    import tomlkit

    copies = {
        copy.id: copy for copy in recording.copies.values() if recording.files_of(copy.number)
    }
    languages = [each.language for each in recording.operations if each.language]
    settings: dict[str, Any] = {"language": languages[-1]} if languages else {}
    settings["disabled"] = sorted(set(recording.operations[-1].disabled))
    for done in recording.operations:
        for key, value in (("order", done.order), ("keys", done.bindings)):
            if value is not None:
                settings.setdefault("game", {})[key] = value
    files: dict[Path, bytes] = {}
    packed = []
    for number, copy in enumerate(copies.values()):
        name = re.sub(r"\W", "_", copy.id)
        home = folder / (name if name == copy.id and name.islower() else f"{name}_{number}")
        contents = _files(recording, copy) | {MANIFEST: tomlkit.dumps(_manifest(copy)).encode()}
        paths = {_inside(home, each): data for each, data in contents.items()}
        if holds_python(contents) and not trust:
            paths = {home.with_suffix(".zip"): build_zip(contents)}
            packed.append(copy.id)
        files |= paths
        if copy.settings:
            settings[copy.id] = copy.settings
    files[folder / FILE_NAME] = tomlkit.dumps(settings).encode()
    return files, list(copies), packed


def _files(recording: Recording, copy: entries.Copy) -> dict[str, bytes]:
    files = recording.files_of(copy.number)
    files = {k: v for k, v in files.items() if not k.endswith("/") and k.lower() != MANIFEST}
    if Path(copy.path).name == copy.entry or copy.entry.lower() not in (*ENTRIES, MANIFEST):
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
