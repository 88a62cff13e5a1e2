"""A script that has been defined."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from modhost.core.errors import ModError
from modhost.core.exposure.expose import Exposed, expose
from modhost.core.ownership.owner import Registration
from modhost.core.text import checked_name
from modhost.scripts.actions import Actions
from modhost.scripts.compiler import ScriptCode
from modhost.scripts.run import ScriptRun

if TYPE_CHECKING:
    from modhost.scripts.registry import Scripts


class Script(Registration):
    """A script, named `modid:name`. A bare name means the mod's own, or else the game's."""

    name: Final[Exposed[str]]
    """Its full name, which `mod.play` takes from any mod."""

    def __init__(self, scripts: Scripts, name: str, actions: Actions) -> None:
        super().__init__()
        if ":" in checked_name(name, "a script"):
            raise ModError("a script's name cannot have a ':'. The host adds the mod's id itself.")
        self.name = f"{self.owner.id}:{name}" if self.owner.is_mod else name
        self.where: Final = self.owner.faults.calling_line()
        self.code: Final = ScriptCode(actions)
        self._scripts = scripts

    @expose
    def play(self) -> ScriptRun:
        """Run it up to its first wait, and return the run. If it is playing, return that run."""
        return self._scripts.play(self.name)

    def release(self) -> None:
        self._scripts.forget(self)
