"""A service in each language, and the fixtures that play scripts on it."""

import textwrap

import pytest

# One service in each language. `host.services.get("till")` makes triggers for the game's scripts.
TILL = {
    "py": """
        import functools
        from modhost import Service
        from modhost.services import all, any, fork, jump, label, menu, say, wait, when
        def awake(mod):
            note = mod.game.note
            class Till(Service):
                def __init__(self): self.items = []
                def serialize(self): return self.items
                def deserialize(self, data): self.items = data
                def add(self, item): return self.trigger("add", item)
            till = mod.services.register("till", Till())
            def action(fn): till.on(fn.__name__, fn)
            bag = mod.storage.setdefault("bag", {"coins": 10})
            @action
            def add(ctx, item: str): till.items.append(item); note(item)
            @action
            def pay(ctx): bag["coins"] -= 1; note(bag["coins"], mod.random.randint(1, 10**9))
            @action
            def broken(ctx): raise ValueError("jammed")
            @action
            async def breaks_late(ctx): await mod.wait(1); raise ValueError("jammed")
            @action
            async def slow(ctx, seconds):
                ctx.signal.on_abort(lambda: note("abort", ctx.signal.aborted))
                await mod.wait(seconds)
                note("done")
            @action
            async def dying(ctx):
                try: await mod.wait(100)
                finally:
                    ctx.signal.on_abort(lambda: note("late"))
                    raise ValueError("dying")
            @action
            def quick(ctx):
                ctx.skip.on_request(ctx.finish)
                return mod.wait(100)
            @action
            async def counts(ctx):
                ctx.skip.on_request(lambda request: note(request.forced))
                await mod.wait(100)
            @action
            async def refuses(ctx):
                first, second = ctx.skip.refuse("first"), ctx.skip.refuse("second")
                ctx.skip.on_request(ctx.finish)
                await mod.wait(1); second(); second()
                await mod.wait(1); first()
                await mod.wait(100)
            @action
            def hurried(ctx): note(ctx.skip.fast_forwarding)
            @action
            def calls(ctx, method): getattr(mod.play("game"), method)()
            @action
            async def calls_on_abort(ctx, method):
                ctx.signal.on_abort(getattr(mod.play("game"), method))
                await mod.wait(100)
            mod.script("own", [
                say("hello"), till.add("a").add("b"), label("top"),
                menu(lambda: f"{len(till.items)} items",
                    ("more", till.add("c"), jump("top")),
                    ("on", when(lambda: len(till.items) > 2, say("many"), say("few")))),
                fork(wait(50)), any(wait(50), all(till.trigger("slow", 5), wait(1))),
                till.add("end"),
            ])
        """,
    "lua": """
        local A = mod.actions
        local function note(...) mod.game:note(...) end
        mod.storage.bag = mod.storage.bag or { coins = 10 }
        local bag = mod.storage.bag
        local T = { items = {} }
        function T:serialize() return self.items end
        function T:deserialize(data) self.items = data end
        function T:add(ctx, item) table.insert(self.items, item) note(item) end
        function T:pay(ctx) bag.coins = bag.coins - 1 note(bag.coins, math.random(1e9)) end
        function T:broken(ctx) error("jammed") end
        function T:breaks_late(ctx) mod:wait(1) error("jammed") end
        function T:slow(ctx, seconds)
          ctx.signal:on_abort(function() note("abort", ctx.signal.aborted) end)
          mod:wait(seconds)
          note("done")
        end
        function T:dying(ctx)
          local _ <close> = setmetatable({}, { __close = function()
            ctx.signal:on_abort(function() note("late") end)
            error("dying")
          end })
          mod:wait(100)
        end
        function T:quick(ctx) ctx.skip:on_request(function() ctx:finish() end) mod:wait(100) end
        function T:counts(ctx)
          ctx.skip:on_request(function(request) note(request.forced) end)
          mod:wait(100)
        end
        function T:refuses(ctx)
          local first, second = ctx.skip:refuse("first"), ctx.skip:refuse("second")
          ctx.skip:on_request(function() ctx:finish() end)
          mod:wait(1) second() second()
          mod:wait(1) first()
          mod:wait(100)
        end
        function T:hurried(ctx) note(ctx.skip.fast_forwarding) end
        function T:calls(ctx, method) local run = mod:play("game") run[method](run) end
        function T:calls_on_abort(ctx, method)
          local run = mod:play("game")
          ctx.signal:on_abort(function() run[method](run) end)
          mod:wait(100)
        end
        local till = mod.services:register("till", T)
        mod:script("own", {
          A.say("hello"), till:add("a"):add("b"), A.label("top"),
          A.menu(function() return #T.items .. " items" end,
            { "more", till:add("c"), A.jump("top") },
            { "on", A.when(function() return #T.items > 2 end, A.say("many"), A.say("few")) }),
          A.fork(A.wait(50)), A.any { A.wait(50), A.all { till:trigger("slow", 5), A.wait(1) } },
          till:add("end"),
        })
        """,
}


@pytest.fixture(params=TILL)
def language(request):
    return request.param


@pytest.fixture
def write_till(mods, language):
    """Writes the mod `shop`, with some of its text replaced."""

    def write(old="", new=""):
        mods.write(f"shop.{language}", textwrap.dedent(TILL[language]).replace(old, new))

    write()
    return write


@pytest.fixture
def host(start, write_till):
    """A test that expects faults takes them out of `host.faults`."""
    host = start()
    yield host
    assert [str(fault) for fault in host.faults] == []


@pytest.fixture
def do(host):
    return lambda *args: host.services.get("till").trigger(*args)


@pytest.fixture
def play(host):
    """Plays actions as the script `game`, and lets its handlers reach their first wait."""

    def play(*actions):
        host.scripts.define("game", actions)
        run = host.run(host.scripts.play, "game")
        host.tick(0)
        return run

    return play
