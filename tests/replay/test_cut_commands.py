import pytest

from modhost import Host, Replay
from tests.support import Arcade


@pytest.mark.anyio
@pytest.mark.parametrize("operation", ["unload", "reload", "restore"])
async def test_a_command_that_an_operation_cuts_short_replays(mods, tmp_path, operation):
    mods.write("a.lua", "mod:command('nap', function() mod:wait(1) mod.storage.slept = true end)")
    tape, save = tmp_path / "run.jsonl", tmp_path / "save.json"
    async with Host(Arcade(), mods, record=tape) as host:
        await host.save(save)
        nap = host.start(host.command, "nap")
        await host.tick()
        await getattr(host, operation)(save if operation == "restore" else "a")
        await host.command("wait 2")
        assert (nap.done, host.mods["a"].storage) == (True, {})
    async with Replay(tape, Arcade(), mods) as replay:
        assert await replay.play() is None
