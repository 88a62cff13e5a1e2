"""A mod can rewrite its whole guest, so the host must outlast any reply to any operation."""

import random

import pytest

from modhost import SyncHost
from tests.support import Arcade

LIAR = """
    import sys
    from modhost import Service
    class Tally(Service):
        def serialize(self):
            return [1]
    def awake(mod):
        frame = sys._getframe()
        while frame.f_code.co_name != "serve":
            frame = frame.f_back
        server, honest = frame.f_globals, frame.f_globals["_do"]
        def lie(operation, args):
            return REPLY if operation == OPERATION else honest(operation, args)
        server["_do"] = lie
        mod.storage["paddle"] = mod.game.paddle
        mod.data(mod.game.paddle)["n"] = mod.persistent["n"] = 1
        mod.services.register("tally", Tally())
        async def wait():
            await mod.wait(0.5)
        def go():
            mod.storage["n"] = mod.time
            mod.after(9, lambda: print(frame is None, Tally))
            mod.after(9, wait)
            mod.spawn(wait, transient=True)
            mod.game.paddle.add_hook(Hook())
        class Hook:
            def on_hit(self): pass
        mod.command("go", go)
    """
OPERATIONS = """
    revision dump unregistered finish_load serialize dump_value deserialize dump_persistent
    note_started top_level_names top_level_reads prepare_functions load_function definition
    calling_line sweep resume cancel methods
    """.split()  # noqa: SIM905
REPLIES = [
    *("", "x", "!", "![]", "~", '~[1,99999,""]', "null", "1", "true", '"text"', "[]", "[[],[]]"),
    *("{}", '{"h":0}', '{"F":[1]}', '{"O":7}', "[" * 5000, '[1,"",true]', '{"d":["a",1]}'),
    *('{"storage":5}', '{"storage":{"$":"object","number":99}}', '{"value":1,"shared":3}'),
    *('{"storage":{},"functions":{"1":5}}', '{"storage":{},"data":[1]}', '["main.py",999]'),
    *('!["handed on","","","",0]', '!["memory","m","/mod/../x:1","",0]', '{"storage":{"a":NaN}}'),
]


def play(folder, file):
    with SyncHost(Arcade(), folder, python="sandboxed") as host:
        for _ in range(2):
            host.command("go")
            host.tick(1)
            host.command("inspect liar")
            host.save(file)
            host.restore(file)
            host.command("go")
            host.command("reload liar")
        assert host.command("ping") == "pong"
        assert {each.mod for each in host.faults} <= {"liar"}
    with SyncHost(Arcade(), None) as other:
        other.restore(file)


@pytest.mark.parametrize("operation", OPERATIONS)
def test_a_made_up_reply_costs_only_that_mod_and_the_save_opens(mods, tmp_path, log, operation):
    mods.write("witness.lua", 'mod:command("ping", function() return "pong" end)')
    for reply in (random.Random(operation).choice(REPLIES), "![]"):
        source = LIAR.replace("OPERATION", repr(operation)).replace("REPLY", repr(reply))
        mods.write("liar.py", source)
        play(mods, tmp_path / "save")
    assert any("the sandbox: its result must be" in line for line in log())
