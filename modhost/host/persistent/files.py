"""One game's files of persistent data. docs/reference/persistent-format.md describes them."""

import contextlib
import functools
import hashlib
import itertools
import json
import os
import re
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Final, NamedTuple

from modhost.core.errors import ModError
from modhost.core.fs.atomic import rename, rewriting, user_folder
from modhost.core.fs.files import read_limited
from modhost.core.limits import Limits
from modhost.core.state.dump import to_json
from modhost.core.state.plain import Entries, entries_from_node, entries_to_json
from modhost.host.game import HasSaveName, find_member, game_name
from modhost.host.persistence.persistent_data import Changes, with_changes

FORMAT: Final = 1

_TIMES_KEPT_SECONDS: Final = 24 * 60 * 60


class Update(NamedTuple):
    """What a game has yet to write for one mod."""

    entries: Entries
    """All that the game has, for when there is no file to merge with."""
    changes: Changes
    times: Mapping[bytes, float]
    """When each of the changes was made, in seconds since 1970."""


class _Contents(NamedTuple):
    """What one file holds."""

    entries: Entries
    times: dict[bytes, float]


class PersistentFiles:
    """A game's folder, with a file for each mod. `warn` gets a mod's id and a line of text."""

    def __init__(
        self, game: object, mods: Path | None, limits: Limits, warn: Callable[[str, str], None]
    ) -> None:
        self._game, self._limits, self._warn = game_name(game), limits, warn
        has_own_name = find_member(game, HasSaveName)
        place = [os.path.normcase(os.path.realpath(mods))] if mods and not has_own_name else []
        self._folder = user_folder().absolute() / "persistent" / _file_name(self._game, *place)

    def read(self, id: str) -> Entries | None:
        """Return a mod's entries, or None if it has no file. Set a damaged file aside.

        Raise `ModError` if the file must be left as it is.
        """
        try:
            contents = self._parse(self._path(id))
        except ValueError:
            with rewriting(self._path(id)):  # Another game may have replaced it meanwhile.
                contents = self._parse_or_set_aside(id)
        return contents and contents.entries

    def merge(self, id: str, update: Update) -> None:
        """Write the changes that are later than another game's. Raise `ModError` if that fails."""
        with rewriting(self._path(id)) as write:
            entries, times = self._parse_or_set_aside(id) or (update.entries, {})
            now = time.time()
            # A time in the future is from a clock that has since been set back.
            times = {k: at for k, at in times.items() if now - _TIMES_KEPT_SECONDS < at <= now}
            later = {k: at for k, at in update.times.items() if at >= times.get(k, at)}
            entries = with_changes(entries, {key: update.changes[key] for key in later})
            head = {"modhost": "persistent", "format": FORMAT, "game": self._game, "mod": id}
            changed = b",".join(b"[%s,%a]" % each for each in (times | later).items())
            parts = to_json(head)[:-1], entries_to_json(entries), changed
            write(b'%s,\n"data":%s,\n"changed":[%s]}\n' % parts)

    @functools.cached_property
    def ids(self) -> list[str]:
        """The mods that had a file when this was first read, the most recently written first."""
        written = {}
        with contextlib.suppress(OSError):
            for path in list(self._folder.glob("*.json")):
                with contextlib.suppress(ModError, ValueError, TypeError, KeyError, RecursionError):
                    id = json.loads(self._bytes(path))["mod"]
                    if type(id) is str and self._path(id) == path:
                        written[id] = path.stat().st_mtime
        return sorted(written, key=lambda id: (-written[id], id))

    def _path(self, id: str) -> Path:
        return self._folder / f"{_file_name(id)}.json"

    def _bytes(self, path: Path) -> bytes:
        return read_limited(path, str(path), self._limits, "save_bytes")

    def _parse(self, path: Path) -> _Contents | None:
        """Raise `ValueError` if the file is damaged, and `ModError` if it may not be."""
        if not os.path.exists(path):  # noqa: PTH110, since Path.exists raises in a closed folder.
            return None
        try:
            match data := json.loads(self._bytes(path)):
                case {"modhost": "persistent", "format": int(number)} if number > FORMAT:
                    raise ModError(
                        f"{path} has the newer format {number}, and this game reads up to "
                        f"{FORMAT}. Update the game."
                    )
                case {"modhost": "persistent", "format": 1, "data": node}:
                    times = {to_json(key): float(at) for key, at in data.get("changed", ())}
                    return _Contents(entries_from_node(node), times)
        except (TypeError, OverflowError, RecursionError):
            raise ValueError("a value is malformed") from None
        raise ValueError("it is not a file of persistent data")

    def _parse_or_set_aside(self, id: str) -> _Contents | None:
        """Call it with the file locked."""
        path = self._path(id)
        try:
            return self._parse(path)
        except ValueError as error:
            names = (path.with_suffix(f".damaged-{number}") for number in itertools.count(1))
            rename(path, aside := next(each for each in names if not os.path.lexists(each)))
            self._warn(
                id,
                f"{path} is damaged ({error}), and is set aside as {aside.name}. "
                "To get its data back, quit, mend it and give it its old name.",
            )
            return None


def _file_name(name: str, *more: str) -> str:
    """Return a name that is safe on every system, and differs for any other text."""
    digest = hashlib.sha256(to_json([name, *more])).hexdigest()[:16]
    return "-".join([*re.findall("[a-z0-9_]+", name[:40].lower()), digest])
