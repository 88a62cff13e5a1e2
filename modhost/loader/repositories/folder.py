"""The repository of a running game: its mod folder, installed packages and player's settings."""

import dataclasses
import os
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Final

from modhost.content.translations.languages import ENGLISH, system_language
from modhost.core.errors import ModError
from modhost.core.limits import Limits
from modhost.core.ownership.owner import GAME
from modhost.loader.discovery.candidates import Candidate, ModSource
from modhost.loader.discovery.former_ids import current_ids, declared_renames
from modhost.loader.discovery.id_from_filename import loose_key, normalize_id, parse_path
from modhost.loader.manifests.game_requirement import UNVERSIONED
from modhost.loader.manifests.versions import Version
from modhost.loader.repositories.base import ModRepository
from modhost.loader.repositories.duplicates import CopyRanking
from modhost.loader.repositories.install import install, read_for_install
from modhost.loader.repositories.transaction import Change, commit
from modhost.loader.repositories.trust import is_trusted, record_trust
from modhost.loader.settings.file import SettingsFile, editing, set_disabled, set_value
from modhost.loader.settings.player_settings import (
    DEFAULT_VOLUME,
    DISABLED,
    FILE_NAME,
    OWN_KEYS,
    PROBLEMS_SHOWN,
    PlayerSettings,
    read_value,
)
from modhost.loader.settings.presets import Preset
from modhost.loader.watching.scanner import Scanner


class FolderRepository(ModRepository):
    """The mods of a folder, by id, with the player's settings applied.

    `overrides` replace the player's settings. With `only`, other mods are ignored. Without
    `use_settings`, the player's file is ignored.
    """

    def __init__(
        self,
        folder: Path | None,
        limits: Limits,
        *,
        game_version: Version = UNVERSIONED,
        entry_points: bool = False,
        overrides: Mapping[str, Mapping[str, Any]] | None = None,
        only: Collection[str] | None = None,
        use_settings: bool = True,
    ) -> None:
        self.folder: Final = folder
        self.game_version = game_version
        self._limits = limits
        self._overrides = {id: dict(values) for id, values in (overrides or {}).items()}
        self._is_override_changed = False
        self.language = system_language() if use_settings else ENGLISH
        self._only = only
        self._scanner = Scanner(folder, limits, entry_points=entry_points)
        self._file = SettingsFile(folder / FILE_NAME, limits) if folder and use_settings else None
        self._settings = PlayerSettings()
        self._copies: dict[str, list[Candidate]] = {}
        self._configured: dict[tuple[Candidate, str, str], Candidate] = {}
        self._former_ids: dict[str, list[str]] = {}
        """The other ids by which the player's settings know each mod."""
        self._renames: dict[str, str] = {}
        self._disabled: set[str] = set()
        self._misspelled: ModError | None = None

    def copies(self, id: str) -> list[Candidate]:
        return list(self._copies.get(id, ()))

    def duplicates(self, id: str) -> str | None:
        paths = [str(each.path) for each in self.copies(id)]
        if len(paths) < 2:
            return None
        problem = f"there are {len(paths)} copies of it: {' and '.join(paths)}."
        cure = "Delete the rest or, if they are different mods, rename them."
        return f"{problem} The first that works runs. {cure}"

    def is_disabled(self, id: str) -> bool:
        return any(map(self._settings.disables, self._ids_of(id)))

    def set_disabled(self, id: str, *, disabled: bool) -> None:
        with self._editing() as document:
            self._set_disabled(document, id, disabled=disabled)

    def change_setting(self, id: str, key: str, value: Any) -> Callable[[], object]:
        if id in ("", GAME.id):
            old = getattr(self, key)
        else:
            source = self._best_readable(id)
            if source is None:
                raise ModError("it cannot be read, so it has no settings.", mod=id)
            value = read_value(source.manifest, key, value)
            old = self._overrides.get(id, {}).get(key, self._settings.by_mod.get(id, {}).get(key))
        self._store(id, key, value)
        return lambda: self._store(id, key, old)

    def use_preset(self, preset: Preset) -> None:
        with self._editing() as document:
            for id in self._copies:
                self._set_disabled(document, id, disabled=id not in preset.pins)
            # Those of a mod that is not installed too, so that it is ready when `sync` brings it.
            for id in dict.fromkeys(
                [*preset.pins, *(preset.settings.keys() & self._copies.keys())]
            ):
                if id in self._copies or id not in OWN_KEYS:
                    self._replace_settings(document, id, preset.settings.get(id, {}))
            others = (id for id in self.order if id not in preset.order)
            set_value(document, GAME.id, "order", [*preset.order, *others])

    def _replace_settings(self, document: Any, id: str, values: Mapping[str, Any]) -> None:
        source = self._best_readable(id)
        for name in source.manifest.settings if source else values:
            for former in self._former_ids.get(id, ()):
                set_value(document, former, name, None)
            set_value(document, id, name, values.get(name))

    def _store(self, id: str, key: str, value: Any) -> None:
        if self._file is not None:
            with self._editing() as document:
                set_value(document, id, key, value)
        if id in ("", GAME.id):
            setattr(self, key, value)
        elif self._file is None or key in self._overrides.get(id, ()):
            values = self._overrides.get(id, {}) | {key: value}
            self._overrides[id] = {k: v for k, v in values.items() if v is not None}
            self._is_override_changed = True

    def _editing(self) -> AbstractContextManager[Any]:
        return editing(self._require_folder() / FILE_NAME, self._limits)

    def _set_disabled(self, document: Any, id: str, *, disabled: bool) -> None:
        for each in [id] if disabled else self._ids_of(id):
            set_disabled(document, each, disabled=disabled)

    def is_trusted(self, source: ModSource) -> bool:
        return source.trust_hash is None or is_trusted(source.trust_hash)

    def trust(self, source: ModSource) -> None:
        if source.trust_hash is not None:
            record_trust(source.trust_hash, source.path.name)

    @property
    def settings_problem(self) -> ModError | None:
        """Why it is not known which mods and indexes the player wants, if it is not."""
        wrong = map(self._settings.problems.get, (DISABLED, "held", "indexes"))
        return (self._file and self._file.problem) or next(filter(None, wrong), None)

    def apply(self, change: Change) -> None:
        def edit_settings() -> None:
            for id in (*change.enable, *change.disable):
                self.set_disabled(id, disabled=id in change.disable)

        commit(change, self._require_folder(), edit_settings)

    def install(self, path: Path) -> str:
        found = read_for_install(path, self._limits)
        groups = _group_by_id([*self._scanner, found])
        id = next(id for id, copies in groups.items() if found in copies)
        best = self._best_readable(id) or found
        if id in self.held and best.version != found.version:
            raise ModError(f"it is held at {best.version}. First type: release {id}", mod=id)
        install(found, self._require_folder(), self._limits)
        return id

    def scan(self, id: str | None = None, *, debounce: bool = False) -> set[str]:
        file, scanner = self._file, self._scanner
        if file is not None:
            file.read(debounce=debounce)
        settings = self._settings if file is None else file.settings
        paths = [each.path for each in self._copies.get(id or "", ())]
        changed = set()
        is_new = settings is not self._settings
        if is_new:
            self.language = settings.language or system_language()
            self.indexes = list(map(self._address, settings.indexes))
            self.volume = DEFAULT_VOLUME if settings.volume is None else settings.volume
        if scanner.scan(paths, debounce=debounce) or is_new or self._is_override_changed:
            self._settings, self._is_override_changed = settings, False
            changed = self._update()
        if paths and id not in self._copies:
            changed |= self.scan()  # It may only have moved.
        self.needs_polling = scanner.needs_polling or bool(file and file.needs_polling)
        wrong_lines = list(settings.problems.values())[:PROBLEMS_SHOWN]
        problems = scanner.problem, file and file.problem, *wrong_lines, self._misspelled
        self.problems = [each for each in problems if each]
        return changed

    def _update(self) -> set[str]:
        """Index what the scanner has found, and return the ids for which something changed."""
        found = _group_by_id(self._scanner)
        former_ids, self._former_ids = current_ids(self._settings.all_ids, found), {}
        for former, id in former_ids.items():
            self._former_ids.setdefault(id, []).append(former)
        if self._file is not None:
            self._read_choices(former_ids)
        by_loose_id = {loose_key(id): id for id in found}
        self._misspelled = self._settings.find_misspelled(
            lambda id: None if id in found or id in former_ids else by_loose_id.get(loose_key(id))
        )
        self._renames = declared_renames(found)
        configured, self._configured = self._configured, {}
        seen = {
            id: [self._configure(each, id, configured) for each in copies]
            for id, copies in found.items()
            if self._only is None or id in self._only
        }
        ranking = CopyRanking(seen, self.is_disabled, self.game_version)
        before, self._copies = self._copies, {id: ranking.best_first(id) for id in seen}
        was_disabled = self._disabled
        self._disabled = set(filter(self.is_disabled, {*self._settings.disabled, *before, *seen}))
        changed = {id for id in {*before, *seen} if before.get(id) != self._copies.get(id)}
        return changed | (was_disabled ^ self._disabled)

    def _read_choices(self, current: Mapping[str, str]) -> None:
        """Take what `[game]` says, with each mod under its current id."""
        chosen = self._settings
        self.order = [current.get(id, id) for id in chosen.order]
        self.held = [current.get(id, id) for id in chosen.held]
        bindings = ((*name.partition(":"), key) for name, key in chosen.keys.items())
        self.keys = {current.get(mod, mod) + colon + id: key for mod, colon, id, key in bindings}

    def _configure(
        self, found: Candidate, id: str, before: Mapping[tuple[Candidate, str, str], Candidate]
    ) -> Candidate:
        """Return a copy with its id and settings. It stays the same object until those change."""
        chosen = [self._settings.by_mod.get(each) for each in self._ids_of(id)]
        named = found.manifest.mentioned if isinstance(found, ModSource) else ()
        renames = {each: self._renames[each] for each in named if each in self._renames}
        key = found, id, repr((chosen, self._overrides.get(id), renames))
        if (copy := before.get(key)) is None:
            copy = found.with_id(id)
            if isinstance(copy, ModSource) and renames:
                copy = dataclasses.replace(copy, manifest=copy.manifest.with_renames(renames))
            copy = self._with_settings(copy) if isinstance(copy, ModSource) else copy
        self._configured[key] = copy
        return copy

    def _with_settings(self, source: ModSource) -> ModSource:
        ids, overrides = self._ids_of(source.id), self._overrides.get(source.id, {})
        values, problems = self._settings.apply(source.manifest, ids, overrides)
        return dataclasses.replace(source, settings=values, setting_problems=tuple(problems))

    def _address(self, index: str) -> str:
        """Return an index's address. A folder is relative to the file that names it."""
        return index if "://" in index else str(self._require_folder() / os.path.expanduser(index))  # noqa: PTH111

    def _best_readable(self, id: str) -> ModSource | None:
        return next((each for each in self.copies(id) if isinstance(each, ModSource)), None)

    def _ids_of(self, id: str) -> list[str]:
        return [*self._former_ids.get(id, ()), id]

    def _require_folder(self) -> Path:
        if self.folder is None:
            raise ModError("this host has no mod folder.")
        return self.folder


def _group_by_id(mods: Iterable[Candidate]) -> dict[str, list[Candidate]]:
    """Group copies by id. A zip that states no id joins any mod with the same name."""
    mods = sorted(mods, key=lambda each: (not each.is_named_by_zip, each.id))
    # A stated id wins over a derived one, and lower case over upper.
    ids = {normalize_id(each.id): each.id for each in mods}
    for each in mods:
        if isinstance(each, ModSource) and each.path.suffix.lower() == ".zip":
            name = parse_path(each.path)
            if not (each.is_named_by_zip or name.is_generic):  # An update that gained an id.
                ids[normalize_id(name.id)] = each.id
    groups: dict[str, list[Candidate]] = {}
    for each in mods:
        id = ids[normalize_id(each.id)] if each.is_named_by_zip else each.id
        groups.setdefault(id, []).append(each)
    return groups
