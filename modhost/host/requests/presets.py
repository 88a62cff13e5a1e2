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
        """The preset that the mods are as now, if any."""
        now = self._present()
        for name in sorted(self.names, key=lambda name: name == PREVIOUS):
            with contextlib.suppress(ModError):
                preset = self._files.read(name)
                if preset.pins.keys() == now.pins.keys() and self._has_same_choices(preset, now):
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
        preset, notes = self._files.read(name), []
        if self.current is None:
            self.save(PREVIOUS)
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

    def _present(self) -> Preset:
        enabled = (each.source for each in self._mods.values() if not each.disabled)
        sources = {each.id: each for each in enabled if each is not None}
        pins = {
            id: Pin(each.manifest.version, getattr(each.code.files, "sha256", None))
            for id, each in sources.items()
        }
        settings = {id: values for id, each in sources.items() if (values := _chosen(each))}
        return Preset(pins, list(sources), settings)

    def _has_same_choices(self, preset: Preset, now: Preset) -> bool:
        order = [id for id in preset.order if id in now.pins]
        chosen = {id: values for id, values in preset.settings.items() if values}
        return order == [id for id in now.order if id in order] and chosen == now.settings


def _chosen(source: ModSource) -> dict[str, Any]:
    """Return the settings that differ from their defaults, which an update may change."""
    declared = source.manifest.settings
    return {name: each for name, each in source.settings.items() if each != declared[name].default}
