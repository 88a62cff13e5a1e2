"""`index.json`, which is a stranger's data. docs/reference/mod-format.md describes it."""

import functools
import json
import re
from collections.abc import Iterator
from typing import Annotated, Any, Final

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from modhost.bridge.languages import LanguageName
from modhost.core.errors import ModError
from modhost.core.fs.filenames import is_junk
from modhost.core.limits import FixedLimit
from modhost.core.text import shorten

FILE_NAME: Final = "index.json"
FORMAT: Final = 1
VERSIONS: Final = FixedLimit(
    2_000, "versions of one mod in an index", "Ask its keeper to remove some."
)

_ZIP_NAME: Final = re.compile(r'[^\s/\\:*?"<>|\x00-\x1f][^/\\:*?"<>|\x00-\x1f]{0,150}\.(?i:zip)')
_DEVICE: Final = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *\.", re.IGNORECASE)


def checked_file_name(name: str) -> str:
    """Return a name that is one file of a folder on any system, or raise `ValueError`."""
    is_plain = _ZIP_NAME.fullmatch(name) and name.isprintable() and len(name.encode()) < 200
    if not is_plain or is_junk(name) or _DEVICE.match(name):
        raise ValueError(f"{shorten(name, 80)!r} is not the plain name of a zip")
    return name


class Summary(BaseModel):
    """What installing needs of a manifest. Other keys are ignored, as a newer host may add some."""

    model_config = ConfigDict(strict=True, frozen=True, defer_build=True)

    version: str
    api: int = 1
    name: str = ""
    description: str = ""
    author: str = ""
    depends: list[str] = []
    conflicts: list[str] = []
    former_ids: list[str] = []
    rights: str | None = None


class IndexEntry(BaseModel):
    """One version of one mod."""

    model_config = ConfigDict(strict=True, frozen=True, defer_build=True)

    file: Annotated[str, AfterValidator(checked_file_name)]
    size: Annotated[int, Field(gt=0)]
    sha256: Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
    language: LanguageName
    manifest: Summary
    game_depends: list[str] = []
    """The entries of `depends` that name the game. There, a host of api 1 would refuse them."""


_ENTRIES: Final = TypeAdapter(list[IndexEntry], config={"defer_build": True})


class Index:
    """A parsed index. A mod's entries are checked when they are first asked for."""

    def __init__(self, data: bytes, shown: str) -> None:
        self.shown: Final = shown
        try:
            root = json.loads(data)
        except (ValueError, RecursionError) as error:
            raise self.malformed(f"it is not JSON ({shorten(str(error), 100)})") from None
        if not isinstance(root, dict) or root.get("modhost") != "index":
            raise ModError("this is not a modhost index. Check its address.", where=shown)
        if type(number := root.get("format")) is int and number > FORMAT:
            raise ModError(
                f"this index has the newer format {number}. Update the game.", where=shown
            )
        if number != FORMAT or not isinstance(root.get("mods"), dict):
            raise self.malformed("it needs a 'format' and 'mods'")
        self.mods: Final[dict[str, Any]] = root["mods"]

    def entries(self, id: str) -> list[IndexEntry]:
        try:
            if isinstance(listed := self.mods.get(id, []), list):
                VERSIONS.check(len(listed))
            return _ENTRIES.validate_python(listed)
        except ValidationError as errors:
            first = errors.errors()[0]
            place = ".".join(map(str, (id, *first["loc"])))
            raise self.malformed(f"{place}: {first['msg'].removeprefix('Value error, ')}") from None

    @functools.cached_property
    def claims(self) -> dict[str, set[str]]:
        """The mods that list each id among their `former_ids`, in any version."""
        claims: dict[str, set[str]] = {}
        for id, listed in self.mods.items():
            for manifest in _manifests(listed):
                if isinstance(former_ids := manifest.get("former_ids"), list):
                    for former in former_ids:
                        claims.setdefault(str(former), set()).add(id)
        return claims

    def matching(self, words: list[str]) -> Iterator[str]:
        """Yield the ids of the mods whose newest entry has every word."""
        wanted = [word.casefold() for word in words]
        for id, listed in self.mods.items():
            newest = next(_manifests(listed), {})
            about = [newest.get(key, "") for key in ("name", "description", "author", "former_ids")]
            text = " ".join(map(str, [id, *about])).casefold()
            if all(word in text for word in wanted):
                yield id

    def malformed(self, problem: str) -> ModError:
        cure = "Ask its keeper to run modhost index again."
        return ModError(
            f"this index is malformed: {shorten(problem, 300)}. {cure}", where=self.shown
        )


def _manifests(listed: object) -> Iterator[dict[str, Any]]:
    """Yield the manifests of a mod's unchecked entries, the newest first."""
    for entry in reversed(listed) if isinstance(listed, list) else ():
        if isinstance(entry, dict) and isinstance(manifest := entry.get("manifest"), dict):
            yield manifest
