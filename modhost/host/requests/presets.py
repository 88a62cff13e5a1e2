"""Saving the player's set of mods under a name, and switching to one."""

import contextlib
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, Final

from modhost.core.errors import ModError
from modhost.host.lifecycle.manager import Lifecycle
from modhost.host.operations import Operation, UsePreset
from modhost.loader.discovery.candidates import ModSource
from modhost.loader.pins import Pin
from modhost.loader.settings.presets import Preset, PresetFolder

PREVIOUS: Final = "previous"


class Presets:
    """`host.presets`: sets of enabled mods, each with its order and its settings."""

    def __init__(
        self, lifecycle: Lifecycle, folder: Path | None, do: Callable[[Operation], Awaitable[Any]]
    ) -> None:
        self._mods, self._do = lifecycle.mods, do
        self._folder = folder and PresetFolder(folder, lifecycle.host.limits)

    @property
    def names(self) -> list[str]:
        """The names of the saved presets."""
        return self._folder.names() if self._folder else []

    @property
    def current(self) -> str | None:
        """The preset that the installed mods are as now, if any."""
        now = self._present()
        for name in sorted(self.names, key=lambda name: name == PREVIOUS):
            with contextlib.suppress(ModError):
                if self._is_like(self._read(name), now):
                    return name
        return None

    def save(self, name: str) -> None:
        """Keep the enabled mods as a preset, in place of any of that name."""
        self._files.write(name, self._present())

    def delete(self, name: str) -> None:
        """Delete a preset. The mods stay as they are."""
        self._files.delete(name)

    async def use(self, name: str) -> list[str]:
        """Enable exactly a preset's mods, at the versions that are installed. Return any notes."""
        preset, notes, had = self._read(name), [], self._present(with_disabled=True)
        waking = (id for id in had.settings if id in preset.pins and id not in had.pins)
        if self.current is None or any(
            had.settings[id] != preset.settings.get(id) for id in waking
        ):
            self._files.write(PREVIOUS, had)
            notes.append(f"What you had is kept as the preset {PREVIOUS}.")
        await self._do(
            UsePreset(added=[id for id in preset.pins if id in self._mods], preset=preset)
        )
        cure = f"To get what it has, sync {self._files.file(name)}"
        if missing := [id for id in preset.pins if id not in self._mods]:
            notes.append(f"Not installed: {', '.join(missing)}. {cure}")
        now = self._present().pins
        if others := [id for id, pin in preset.pins.items() if now.get(id, pin)[0] != pin.version]:
            notes.append(f"At other versions: {', '.join(others)}. {cure}")
        return notes

    @property
    def _files(self) -> PresetFolder:
        if not self._folder:
            raise ModError("this host has no mod folder.")
        return self._folder

    def _read(self, name: str) -> Preset:
        """Return a preset, with each mod under its current id."""
        preset, new = self._files.read(name), self._mods.renames
        return Preset(
            {new.get(id, id): pin for id, pin in preset.pins.items()},
            [new.get(id, id) for id in preset.order],
            {new.get(id, id): values for id, values in preset.settings.items()},
        )

    def _present(self, *, with_disabled: bool = False) -> Preset:
        """Return the enabled mods, with their settings or, `with_disabled`, those of all."""
        sources = {id: each.source for id, each in self._mods.items() if each.source}
        pins = {
            id: Pin(each.manifest.version, getattr(each.code.files, "sha256", None))
            for id, each in sources.items()
            if not self._mods[id].disabled
        }
        chosen = {id: _chosen(sources[id]) for id in (sources if with_disabled else pins)}
        return Preset(pins, list(pins), {id: values for id, values in chosen.items() if values})

    def _is_like(self, preset: Preset, now: Preset) -> bool:
        installed = {id for id in preset.pins if id in self._mods and self._mods[id].source}
        order = [id for id in preset.order if id in now.pins]
        chosen = {id: each for id, each in preset.settings.items() if each and id in now.pins}
        is_in_order = order == [id for id in now.order if id in order]
        return installed == now.pins.keys() and is_in_order and chosen == now.settings


def _chosen(source: ModSource) -> dict[str, Any]:
    """Return the settings that differ from their defaults, which an update may change."""
    declared = source.manifest.settings
    return {name: each for name, each in source.settings.items() if each != declared[name].default}
