"""A mod's files as the game and other mods reach them: overridden, and by the mod's id."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Final, TypeVar

from modhost.content.assets import Assets, mod_path
from modhost.core.errors import ModError
from modhost.core.fs.files import Files, Resource
from modhost.core.ownership.owner import Owner
from modhost.core.state.referents import GameObjects

T = TypeVar("T")

_TAG: Final = "$file"


class _Forwarding(Files):
    """Files of which each is, at any time, some other file."""

    def target(self, name: str) -> Resource:
        raise NotImplementedError

    def read(self, name: str) -> bytes:
        return self.target(name).read_bytes()

    def digest(self, name: str) -> bytes:
        file = self.target(name)
        return file.files.digest(file.name)

    def on_disk(self, name: str) -> Path:
        return self.target(name).on_disk()

    def show(self, name: str) -> str:
        return str(self.target(name))


@dataclass(frozen=True)
class OverriddenFiles(_Forwarding):
    """One run's files, with other mods' overrides in place of its pictures and sounds."""

    own: Files
    id: str
    assets: Assets

    def target(self, name: str) -> Resource:
        path = mod_path(self.id, name)
        return (path and self.assets.find(path)) or Resource(self.own, name)

    def load(self, name: str, decode: Callable[[bytes], T]) -> T:
        path = mod_path(self.id, name)
        loaded = self.assets.load(path, decode) if path else None
        return self.own.load(name, decode) if loaded is None else loaded

    def cache_key(self, name: str) -> Hashable:
        path = mod_path(self.id, name)
        return self.own.show(name), path and self.assets.version(path)


@dataclass(frozen=True)
class FilesById(_Forwarding):
    """The files of whichever run of a mod is the present one. A save can name one of them."""

    id: str
    find_owner: Callable[[str], Owner | None] = field(compare=False)

    def target(self, name: str) -> Resource:
        owner = self.find_owner(self.id)
        if owner is None or owner.files is None:
            raise ModError(f"{name} is a file of {self.id}, which is not loaded.")
        return Resource(owner.files, name)

    def load(self, name: str, decode: Callable[[bytes], T]) -> T:
        return self.target(name).load(decode)

    def show(self, name: str) -> str:
        return super().show(name) if self.find_owner(self.id) else f"{self.id}/{name}"

    def cache_key(self, name: str) -> Hashable:
        owner = self.find_owner(self.id)
        return (self.target(name).cache_key, owner.calls.started) if owner else self.show(name)


def with_mod_files(objects: GameObjects, find_owner: Callable[[str], Owner | None]) -> GameObjects:
    """Return the game's keys, extended with those of the files that `mod.caller.file` returns."""

    def key_of(target: object) -> Any:
        if isinstance(target, Resource) and isinstance(target.files, FilesById):
            return [_TAG, target.files.id, target.name]
        return objects.key_of(target)

    def object_for(key: Any) -> Any:
        match key:
            case [tag, str(id), str(name)] if tag == _TAG:
                try:
                    return FilesById(id, find_owner).find(name)
                except ModError:  # An edited save has named a file outside the mod.
                    return None
        return objects.object_for(key)

    return GameObjects(key_of, object_for)
