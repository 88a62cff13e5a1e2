"""Save this file while the game runs, and the mod reloads. Unloading removes its hooks."""

from typing import TYPE_CHECKING

from modhost import Mod

if TYPE_CHECKING:
    from modhost.tower import Tower as Game


def awake(mod: "Mod[Game]") -> None:
    # mod.game is the game: attach hooks to its objects with add_hook.

    def count() -> None:
        mod.storage["seconds"] = mod.storage.get("seconds", 0) + 1

    def hello() -> str:
        seconds = mod.storage.get("seconds", 0)
        return f"{mod.settings['greeting']} from {mod.id}, after {seconds} s."

    mod.every(1, count)
    mod.command("hello", hello, "say hello")
