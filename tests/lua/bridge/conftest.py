import pytest


@pytest.fixture
def play(mods, game, start):
    """Runs Lua as the mod `a`, whose line 2 is the source's first. Gives the host."""

    def run(source, **options):
        mods.write("a.lua", "local game = mod.game\n" + source)
        return start(game, **options)

    return run


@pytest.fixture
def notes(play, game):
    """Runs Lua that must not fail. Gives what it noted."""

    def run(source, **options):
        assert [str(fault) for fault in play(source, **options).faults] == []
        return game.notes

    return run


@pytest.fixture
def refusal(play, mods):
    """Runs one line of Lua that must fail there. Gives the message."""

    def run(source, **options):
        [fault] = play(source, **options).faults
        assert fault.where == mods.line("a.lua", 2)
        return fault.message

    return run
