"""From Python 3.14, an annotation needs no quotes to name what only type checkers import."""

import pytest

pytestmark = pytest.mark.skipif("sys.version_info < (3, 14)", reason="they are evaluated at once")

MOD = """
from typing import TYPE_CHECKING

from modhost import Event, EventReader, Exposed, Hookable, Subsystem, expose, hookspec, listener

if TYPE_CHECKING:
    from modhost import Mod
    from tests.support import Paddle

HEARD = []

class ChestHooks:
    @hookspec(firstresult=True)
    def on_open(self, chest: Chest, by: Paddle) -> int | None: ...

class Chest(Hookable[ChestHooks]):
    gold: Exposed[int] = 1
    owner: Exposed[Paddle | None] = None

    @expose
    def open(self, by: Paddle, times: int) -> int | None:
        return self.hooks.on_open(self, by) * times

class Opened(Event):
    gold: int

class Listening(Subsystem):
    @listener()
    def heard(self, event: Opened) -> None:
        HEARD.append(event.gold)

def awake(mod: Mod) -> None:
    kept = Chest()

    def hit(paddle: Paddle, speed: float) -> None:
        mod.events.emit(Opened(gold=int(speed)))
        mod.game.note(*HEARD)

    def read(opened: EventReader[Opened]) -> None:
        pass

    def hello(name: Paddle = "you") -> str:
        return f"hello {name}"

    def chest(paddle: Paddle) -> Chest:
        return kept

    mod.game.paddle.add_hook(on_hit=hit)
    mod.add(Listening())
    mod.system(read)
    mod.command("hello", hello)
    mod.export("chest", chest)
"""
USER = """
local chest = mod:api("chests").chest(mod.game.paddle)
chest:add_hook { on_open = function() return 3 end }
chest.owner = mod.game.paddle
mod.game.paddle:hit(chest:open(mod.game.paddle, 2))
"""


def test_a_mod_may_leave_such_names_unquoted_everywhere(mods, game, start):
    mods.write("chests.py", MOD)
    mods.write("user.lua", USER)
    host = start()
    host.tick()
    assert (host.faults, game.notes, host.command("hello")) == ([], [6], "hello you")


def test_an_event_still_cannot_have_a_field_named_as_a_method(mods, start):
    mods.write("a.py", "from modhost import Event\nclass Halt(Event):\n    stop: bool")
    assert "cannot have a field 'stop'" in start().faults[0].message
