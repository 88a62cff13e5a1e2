"""What one side still uses outlives the sweep that forgets what the other has dropped."""

import copy
from collections.abc import Callable, Iterator

import pytest

from modhost import expose
from tests.support import Arcade, Paddle

SWEEP = """
function sweep()
  collectgarbage()
  for _ = 1, 600 do mod.game:ignore(function() end) end
end
"""


class Token:
    """It has no weak references, so only its handle keeps it."""

    __slots__ = ()

    def __weight__(self):
        return 1

    @expose
    def run(self, function: Callable[[], None]) -> int:
        function()
        return 7


class Depot(Arcade):
    def __init__(self):
        super().__init__()
        self.kept = []
        self.spare = Paddle()

    @expose
    def ignore(self, function: object) -> None:
        pass

    @expose
    def keep(self, function: object) -> None:
        self.kept.append(function)

    @expose
    def drain(self, between: Callable[[], None]) -> Iterator[object]:
        while self.kept:
            yield self.kept.pop()
            between()

    @expose
    def new_token(self) -> Token:
        return Token()

    @expose
    def get_spare(self) -> Paddle:
        return self.spare

    @expose
    def take_spare(self) -> Paddle:
        return vars(self).pop("spare")


@pytest.fixture
def game():
    return Depot()


@pytest.fixture
def run(mods, start):
    mods.write("m.lua", SWEEP)
    host = start()
    return lambda code: host.command(f"lua m {code}")


def test_the_console_works_after_a_sweep(run):
    assert [run("1"), run("sweep()"), run("2")] == ["1", "", "2"]


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_copy_of_a_function_outlives_the_original(run, game, duplicate):
    run("mod.game:keep(function() return 5 end)")
    function = duplicate(game.kept.pop())
    run("sweep()")
    assert function() == 5


def test_what_an_iterator_yields_survives_a_sweep_before_its_end(run):
    run("for n = 1, 3 do mod.game:keep(function() return n end) end")
    assert run("local all = mod.game:drain(sweep) return all[1](), all[2](), all[3]()") == "3\t2\t1"


def test_an_object_survives_a_sweep_during_its_own_method(run):
    assert run("mod.game:new_token():run(sweep)") == "7"


def test_a_hooked_object_that_the_game_drops_as_it_returns_it_is_disposed(run):
    run("mod.game:get_spare():add_hook { on_hit = function() end }")
    run("sweep()")
    assert run("mod.game:take_spare().disposed") == "true"
