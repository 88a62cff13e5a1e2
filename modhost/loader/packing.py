"""Making a zip of a mod. Python in a zip waits for the player's trust, and loose Python runs."""

import io
import os
import re
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Final

from modhost.bridge.languages import suffixes
from modhost.core.errors import ModError
from modhost.core.fs.filenames import is_junk
from modhost.core.fs.files import Folder, decode
from modhost.core.limits import Limits
from modhost.loader.discovery.candidates import ModSource
from modhost.loader.discovery.mod_reader import MANIFEST, list_files

_TOOL_FILES: Final = re.compile(
    r"venv|.*\.(code-workspace|sublime-(project|workspace)|iml|tiled-session|egg-info)",
    re.IGNORECASE,
)
_PYTHON: Final = re.compile(
    r".*\.(py[cdw]?|so)"
    r"|test.*\.txt|(pytest|tox)\.ini|(pytest|pyproject)\.toml|setup\.cfg"  # pytest obeys these.
    r"|\..*",  # Hidden files configure git and editors, which can run programs.
    re.IGNORECASE | re.DOTALL,
)


def holds_python(names: Iterable[str]) -> bool:
    """Return whether the game or a modder's tools could run code from any of these files."""
    endings = tuple(suffix for suffix, each in suffixes().items() if each.has_full_rights)
    parts = (part for name in names for part in name.split("/"))
    return any(_PYTHON.fullmatch(part) or part.lower().endswith(endings) for part in parts)


def is_packed(name: str) -> bool:
    """Return whether a file or folder of this name belongs in a mod's zip."""
    return not (is_junk(name) or _TOOL_FILES.fullmatch(name))


def files_to_pack(
    source: ModSource, limits: Limits, without: Path | None = None
) -> dict[str, bytes]:
    """Return the contents of a zip of a mod that is a file or a folder."""
    import tomlkit

    tree, entry = source.code.files, source.code.entry
    if not isinstance(tree, Folder) or source.code.package:
        raise ModError(f"{source.id} is an installed package. Build a wheel of it instead.")
    if tree.only:
        files = {f"main{Path(entry).suffix.lower()}": tree.read(entry)}
    else:
        _refuse_linked_folders(tree.root)
        files, size = {}, 0
        for name in list_files(tree.root, limits):
            is_output = without and (tree.root / name).resolve() == without.resolve()
            if all(map(is_packed, name.split("/"))) and not is_output:
                files[name] = tree.read(name)
                size += len(files[name])
                limits.check("zip_bytes", size, f"{tree.root} is too large for a zip")
    # The manifest states id and version, so that the zip may have any name.
    name = next((each for each in files if each.lower() == MANIFEST), MANIFEST)
    text = decode(files.get(name, b""), name)
    known: dict[str, str | int] = {"id": source.id, "version": source.version}
    stated = tomlkit.parse(text)
    if source.manifest.api < (api := source.manifest.least_api):  # So that an older host says so.
        known["api"] = api
        stated.pop("api", None)
        text = tomlkit.dumps(stated)
    if missing := {key: value for key, value in known.items() if key not in stated}:
        files[name] = (tomlkit.dumps(missing) + text).encode()
    return files


def build_zip(files: Mapping[str, bytes]) -> bytes:
    """Return a zip. The same files always give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(files):
            entry = zipfile.ZipInfo(name)  # Dated 1980.
            entry.create_system, entry.external_attr = 3, 0o100644 << 16  # On Windows too.
            try:
                archive.writestr(entry, files[name], zipfile.ZIP_DEFLATED)
            except UnicodeError:
                raise ModError(f"the name {name!r} is not UTF-8. Rename that file.") from None
    return buffer.getvalue()


def _refuse_linked_folders(root: Path) -> None:
    for parent, folders, _ in os.walk(root):
        folders[:] = filter(is_packed, folders)
        for link in filter(Path.is_symlink, (Path(parent, name) for name in folders)):
            raise ModError(f"{link} is a link, which a zip cannot contain. Use a real folder.")
