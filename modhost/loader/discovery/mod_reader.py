"""Reads one file, folder or zip as a mod. It runs none of its code."""

import dataclasses
import os
import posixpath
import re
from collections.abc import Callable
from pathlib import Path
from typing import Final

from modhost.bridge.languages import NO_CODE, suffixes
from modhost.bridge.runtime import Code
from modhost.core.errors import ModError
from modhost.core.fs.filenames import hidden_ending_problem, is_junk
from modhost.core.fs.files import UNPACKED_PYTHON, Files, Folder
from modhost.core.limits import Limits
from modhost.loader.discovery.candidates import Candidate, InvalidMod, ModSource
from modhost.loader.discovery.id_from_filename import ModName, parse_nested, parse_path, parse_stem
from modhost.loader.discovery.zip_files import UNPACK, ZipFiles
from modhost.loader.manifests.manifest import read_manifest

MANIFEST: Final = "mod.toml"

_LANGUAGES: Final = suffixes()
MAINS: Final = tuple(f"main{suffix}" for suffix in _LANGUAGES)
ENTRIES: Final = (*MAINS, *filter(None, (each.package_entry for each in _LANGUAGES.values())))
_TEST: Final = re.compile(
    rf"test_.*({'|'.join(map(re.escape, _LANGUAGES))})|conftest\.py", re.IGNORECASE | re.DOTALL
)
_OTHER_ARCHIVES: Final = (".rar", ".7z", ".tar", ".gz", ".tgz", ".xz", ".bz2")
_MAX_ENTRY_DEPTH: Final = 2  # "Extract all" puts one more folder around a zip's own.
_DATA: Final = re.compile(
    rf"((?:[^/]+/){{0,{_MAX_ENTRY_DEPTH}}}?)(?:content/[^/]+\.toml|overrides/.|locale/.+\.ftl)",
    re.IGNORECASE,
)


class _NoEntryError(ModError):
    """A folder or zip has no entry file."""


def read_mod(path: Path, limits: Limits) -> Candidate | None:
    """Return the mod at `path`, or None if it is not meant as one."""
    if is_junk(path.name):
        return None
    name = parse_path(path)
    try:
        return _read(path, name, limits)
    except ModError as error:
        where, no_entry = error.where or str(path), isinstance(error, _NoEntryError)
        return InvalidMod(name.id, path, error.message, where, no_entry)
    except OSError as error:
        return InvalidMod(name.id, path, f"it cannot be read: {error.strerror}.", str(path))


def is_test(name: str) -> bool:
    return _TEST.fullmatch(name) is not None


def list_files(folder: Path, limits: Limits) -> list[str]:
    names: list[str] = []
    for root, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not is_junk(name)]
        prefix = root[len(str(folder)) + 1 :].replace(os.sep, "/")
        names += [posixpath.join(prefix, name) for name in files if not is_junk(name)]
        limits.check("mod_files", len(names), "this folder holds too many files")
    return sorted(names)


def read_source(
    path: Path, name: ModName, files: Files, entry: str, names: list[str], *, package: str = ""
) -> ModSource:
    """Read the manifest and the sources. `names` are all of the mod's files."""
    suffix = Path(entry).suffix.lower()
    manifest_name = next((each for each in names if each.lower() == MANIFEST), None)
    text = files.find(manifest_name).read_text() if manifest_name else ""
    shown = files.show(manifest_name) if manifest_name else str(path)
    manifest, stated = read_manifest(text, shown, id=name.id, version=name.version)
    if entry == MANIFEST:
        source = ModSource(manifest, path, NO_CODE, Code(entry, {entry: b""}, files))
    else:
        sources = {each: files.read(each) for each in _scripts(names, suffix)}
        source = ModSource(manifest, path, _LANGUAGES[suffix], Code(entry, sources, files, package))
    if not isinstance(files, ZipFiles):
        return source
    trust_hash = files.sha256 if source.language.has_full_rights else None
    return dataclasses.replace(source, trust_hash=trust_hash, is_named_by_zip="id" not in stated)


def find_entry(names: list[str]) -> str | None:
    top_level = {name.lower(): name for name in names if "/" not in name}
    if len(mains := [each for each in MAINS if each in top_level]) > 1:
        both = " and a ".join(mains[:2])
        raise ModError(f"it has both a {both}. Keep one, or make two mods of it.")
    return next((top_level[entry] for entry in ENTRIES if entry in top_level), None)


def _read(path: Path, name: ModName, limits: Limits) -> ModSource | None:
    lower = path.name.lower()
    if path.is_dir():
        names = list_files(path, limits)
        return _read_tree(path, names, lambda top: Folder(path / top, limits))
    if path.is_symlink() and not path.exists():
        raise ModError("this link's target does not exist. Fix it or delete it.")
    if not path.is_file() or is_test(lower):
        return None
    if lower.endswith(".zip"):
        archive = ZipFiles(path, limits)
        return _read_one_file_zip(path, archive) or _read_tree(path, archive.names, archive.below)
    if path.suffix.lower() in _LANGUAGES:
        files = Folder(path.parent, limits, only=path.name)
        return read_source(path, name, files, path.name, [path.name])
    if lower.endswith((*(f"{suffix}.txt" for suffix in _LANGUAGES), "settings.toml.txt")):
        raise ModError(hidden_ending_problem(path.name))
    if lower.endswith((".luac", ".pyw")):
        endings = " or ".join(_LANGUAGES)
        raise ModError(f"a mod is source code in a file that ends in {endings}. Rename it.")
    if lower.endswith(_OTHER_ARCHIVES):
        raise ModError(f"only zip archives are read. {UNPACK}")
    if lower == MANIFEST:
        raise ModError(
            "a mod was unpacked straight into the mod folder. Give it a folder of its own. "
            + UNPACKED_PYTHON
        )
    return None


def _read_one_file_zip(path: Path, archive: ZipFiles) -> ModSource | None:
    """Read a zip whose only script has the name of the zip."""
    scripts = _scripts(archive.names, *_LANGUAGES)
    top, file = posixpath.split(scripts[0] if len(scripts) == 1 else "")
    stem = posixpath.splitext(file)[0]
    name = parse_nested([stem], path)
    if file.lower() in ENTRIES or name.id != parse_stem(stem).id:
        return None
    return read_source(path, name, archive.below(top), file, _inside(top, archive.names))


def _scripts(names: list[str], *suffixes: str) -> list[str]:
    return [n for n in names if n.lower().endswith(suffixes) and not is_test(posixpath.basename(n))]


def _inside(top: str, names: list[str]) -> list[str]:
    prefix = f"{top}/" if top else ""
    return [each.removeprefix(prefix) for each in names if each.startswith(prefix)]


def _read_tree(path: Path, names: list[str], below: Callable[[str], Files]) -> ModSource:
    for each in names:
        if posixpath.basename(each).lower() == f"{MANIFEST}.txt":
            raise ModError(hidden_ending_problem(each), where=below("").show(each))
    candidates = [each for each in names if posixpath.basename(each).lower() in ENTRIES]
    depth = min((each.count("/") for each in candidates), default=_MAX_ENTRY_DEPTH + 1)
    tops = sorted({posixpath.dirname(each) for each in candidates if each.count("/") == depth})
    if not _scripts(names, *_LANGUAGES) and (data_mod := _read_data_mod(path, names, below)):
        return data_mod
    if depth > _MAX_ENTRY_DEPTH or (depth and MANIFEST in map(str.lower, names)):
        raise _no_entry(names)
    if len(tops) > 1:
        raise ModError(
            f"it holds several mods: {', '.join(tops[:10])}. Put each in the mod folder. "
            + UNPACKED_PYTHON
        )
    top = tops[0]
    inside = _inside(top, names)
    entry = find_entry(inside)
    assert entry is not None
    return read_source(path, parse_nested(top.split("/")[::-1], path), below(top), entry, inside)


def _read_data_mod(path: Path, names: list[str], below: Callable[[str], Files]) -> ModSource | None:
    """Read a mod that has no code, if it has content, overrides or translations."""
    tops = sorted((found[1].rstrip("/") for name in names if (found := _DATA.match(name))), key=len)
    if not tops:
        return None
    name = parse_nested(tops[0].split("/")[::-1], path)
    return read_source(path, name, below(tops[0]), MANIFEST, _inside(tops[0], names))


def _no_entry(names: list[str]) -> ModError:
    for name in names:
        stem, suffix = posixpath.splitext(posixpath.basename(name).lower())
        if stem in ENTRIES and suffix == ".txt":
            return ModError(hidden_ending_problem(name))
        if stem + suffix in ENTRIES:
            folder = posixpath.dirname(name)
            cure = f"Put {folder} in the mod folder. {UNPACKED_PYTHON}"
            return _NoEntryError(f"its entry file is too deep. {cure}")
    scripts = [name for name in names if name.lower().endswith((*_LANGUAGES, ".zip"))]
    if len(scripts) == 1 and scripts[0].lower().endswith(".zip"):
        return _NoEntryError(f"it only holds a zip. Put {scripts[0]} itself in the mod folder.")
    cure = (
        f"Give that name to the file to start from, such as {scripts[0]}."
        if scripts
        else "Add one, or files in content, overrides or locale, or take this away."
    )
    return _NoEntryError(f"it has no entry file, {' or '.join(MAINS)}. {cure}")
