import gc
import sys
import weakref

import pytest

from modhost import ModError
from tests.host.cast import both_languages

EVERYTHING = {
    "lua": """
        local held = mod.game:add_paddle()
        local function use() return held end
        mod.game.paddle:add_hook { on_hit = use, on_break = function() mod:wait(100) end }
        mod:each(mod.game.paddles, function(paddle) paddle:add_hook { on_ask = use } end)
        mod:every(1, use)
        mod:after(100, use)
        mod:spawn(function() mod:wait(100) end)
        mod:defer(use)
        mod:command("use", use)
        mod:export("use", use)
        mod:api("keeper").keep(use)
        mod.events:on("used", use)
        mod.events:on("used", use, { custom = true })
        mod.client_events:on("key", use, true)
        mod.initialized:on(use)
        mod.events:new_signal():on(use)
        local queue = mod.events:queue("uses")
        mod:system(function() queue.writer:send { n = #queue.reader } end)
        mod.services:register("user", { use = function(ctx) use() end })
        mod:script("using", { mod.services:get("user"):use(), mod.actions.wait(100) })
        mod:play("using")
        mod.storage.n = 1
        function on_tick() error("a fault holds nothing") end
        function awake() assert(WORKS) end
        """,
    "py": """
        from typing import Optional
        from modhost import Event, EventReader, EventWriter, Service, Subsystem
        from modhost import actions, listener, scheduled
        class Used(Event):
            n: int
        class Parts(Subsystem):
            @listener()
            def now(self, event: Used): pass
            @scheduled(Used)
            def later(self, reader): pass
        def relay(old: EventReader[Used], new: EventWriter[Used]): new.send(Used(n=len(old)))
        class Thing: pass
        alias = Optional[Thing]
        def on_tick(mod): raise ValueError(Thing())
        def awake(mod):
            held = Thing.held = mod.game.add_paddle()
            def use(): return held
            async def wait(): await mod.wait(100)
            mod.game.paddle.add_hook(on_hit=use, on_break=wait)
            mod.each(mod.game.paddles, lambda paddle: paddle.add_hook(on_ask=use))
            mod.every(1, use)
            mod.after(100, use)
            mod.spawn(wait)
            mod.defer(use)
            mod.command("use", use)
            mod.export("use", use)
            mod.api("keeper").keep(use)
            mod.events.on(Used, lambda event: use())
            mod.client_events.on("key", lambda event: use(), capture=True)
            mod.initialized.on(use)
            mod.system(relay)
            mod.add(Parts())
            mod.events.emit(Used(n=1))
            mod.services.register("user", Service().on("use", lambda ctx: use()))
            mod.script("using", [mod.services.get("user").trigger("use"), actions.wait(100)])
            mod.play("using")
            mod.storage["thing"] = Thing()
            assert WORKS
        """,
}


def write(mods, language, *, works):
    return mods.write(f"mod.{language}", EVERYTHING[language].replace("WORKS", works))


@both_languages
@pytest.mark.parametrize("ending", ["unload", "delete", "reload", "rollback"])
def test_nothing_is_left_of_a_run_that_has_ended(mods, game, start, language, ending):
    mods.write("keeper.py", "kept = []\ndef awake(mod): mod.export('keep', kept.append)")
    host = start()
    file = write(mods, language, works="1 == 1")
    host.load("mod")
    host.start(game.paddle.smash)
    host.tick(1)
    run = host.mods["mod"].instance
    parts = [run, run.mod, run.runtime, getattr(run.runtime, "vm", run)]
    modules = {name for name in sys.modules if name.startswith("_modhost_") and "_mod." in name}
    assert bool(modules) == (language == "py")
    references = [weakref.ref(each) for each in (*parts, *map(sys.modules.get, modules))]
    del run, parts

    if ending == "delete":
        file.unlink()
        host.rescan()
    elif ending == "rollback":
        write(mods, language, works="1 == 2")
        with pytest.raises(ModError):
            host.reload("mod")
    else:
        getattr(host, ending)("mod")
    # Each run holds a paddle of its own, and the newest is the running one's.
    held = list(game.paddles)[1 : -1 if host.mods["mod"].instance else None]
    references += map(weakref.ref, held)
    while held:
        game.paddles.discard(held.pop())
    host.tick()
    host.tick()  # What it had queued is read, and gone.
    gc.collect()
    assert [each() for each in references if each() is not None] == []
    assert modules.isdisjoint(sys.modules)
