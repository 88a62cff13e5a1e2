"""Derives a mod's default id and version from its file name, so that an update keeps its id."""

import functools
import os
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import Final, NamedTuple

from modhost.bridge.languages import suffixes
from modhost.core.fs.filenames import compose
from modhost.loader.manifests.versions import Version

_INNER_ENDINGS: Final = "|".join(map(re.escape, (*suffixes(), ".zip", ".tar", ".toml")))
_ENDINGS: Final = re.compile(rf"(?:{_INNER_ENDINGS})*\.\w+$", re.IGNORECASE)
_COPY: Final = re.compile(r"(?: ?\(\d+\)| - Copy| copy(?: \d+)?| - 副本)*$", re.ASCII)
_PRE_RELEASE: Final = r"(?:[-_. ]?(?:alpha|beta|rc|pre|dev)(?:[-_. ]?\d+)?)?"
_GENERIC: Final = re.compile(r"download|archive|main|master|latest|release|v?\d[\d.]*", re.I)
_NEXUS: Final = re.compile(r"(?P<id>.+?)-\d+-(?P<version>[\w-]+)-\d{10}", re.DOTALL | re.ASCII)
"""Nexus Mods adds its number for the mod, the version with hyphens, and the upload time."""
_VERSIONED: Final = re.compile(
    r"(?P<id>.+?)(?:-main|-master|-develop|-latest|(?:[-_ ]|\.(?=v))(?P<version>"
    rf"[vV]?\d+(?:\.\d+)+(?:[-_+. ]?[A-Za-z\d][\w.+-]*|{_PRE_RELEASE})"  # 1.3.0-rc.1
    rf"|v?\d+(?:[-_]\d+){{2,}}{_PRE_RELEASE}"  # 6_02_00005
    rf"|(?:v|(?<=-))\d+{_PRE_RELEASE}"  # -2 and _v2, but not floor_2
    r"))",
    re.DOTALL | re.ASCII,
)


class ModName(NamedTuple):
    """The parts of a mod's file name."""

    id: str
    version: str
    copy: int
    """The 2 of "lava (2)", a later download; -1 for "lava - Copy", a backup."""

    @property
    def is_generic(self) -> bool:
        """Whether a site gives this name to any download, so that it says nothing of the mod."""
        return _GENERIC.fullmatch(self.id) is not None


def loose_key(id: str) -> str:
    """Return a key for an id that ignores case, character width and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", id).casefold()))


@functools.lru_cache(maxsize=4096)
def normalize_id(id: str) -> str:
    """Return an id without the differences that sites make: case, and the kind of separator."""
    return re.sub(r"[-_. ]", "-", id.casefold())


def parse_stem(stem: str) -> ModName:
    """Split a file name without its ending into id, version and copy number."""
    stem = compose(stem)
    marks = _COPY.search(stem, 1)
    stem, copy = (stem[: marks.start()], marks[0]) if marks else (stem, "")
    number = -1 if any(map(str.isalpha, copy)) else sum(map(int, re.findall(r"\d+", copy)))
    if parts := _NEXUS.fullmatch(stem):
        version = re.sub(r"(?<=\d)(?=[a-z]$)", "+", parts["version"])  # 1-0a patches 1-0.
        return ModName(parse_stem(parts["id"]).id, _version(version), number)
    if parts := _VERSIONED.fullmatch(stem):
        return ModName(parts["id"], _version(parts["version"]), number)
    return ModName(stem, "0", number)


def parse_path(path: Path) -> ModName:
    return parse_stem(_stem_of(path))


def _stem_of(path: Path) -> str:
    """Return a folder's name, or a file's name without its endings."""
    stem = path.name if os.path.isdir(path) else _ENDINGS.sub("", path.name)  # noqa: PTH112
    return compose(stem)


def parse_nested(inner_names: Iterable[str], path: Path) -> ModName:
    """Return the name of `path`, with the id of a folder or file inside if it begins with that."""
    name, stem = parse_path(path), _stem_of(path)
    for inner in map(parse_stem, inner_names):
        is_prefix = normalize_id(stem).startswith(normalize_id(inner.id))
        if inner.id and (is_prefix or (name.is_generic and inner.id not in ("src", "mod"))):
            rest = re.search(r"\d.*", _COPY.sub("", stem[len(inner.id) * is_prefix :]))
            versions = (name.version, inner.version, _version(rest and rest[0]))
            return ModName(inner.id, next((v for v in versions if v != "0"), "0"), name.copy)
    return name


def _version(text: str | None) -> str:
    text = (text or "0").replace(" ", "-")
    if "." not in text:
        text = re.sub(r"(?<=\d)[-_](?=\d)", ".", text)
    try:
        return str(Version.parse(text))
    except ValueError:
        return "0"
