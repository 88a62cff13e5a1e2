from modhost.core.ownership.running import Running, this_thread


def rows(report):
    return {line[:32].strip(): line[32:].replace(",", "").split() for line in report.splitlines()}


def test_profile_gives_time_calls_and_lua_memory_by_mod_and_hook(mods, game, start):
    mods.write(
        "busy.lua",
        """
        hoard = ("x"):rep(1 << 20)
        mod.game.paddle:add_hook { on_hit = function() for i = 1, 1e6 do end end }
        """,
    )
    mods.write(
        "light.py",
        """
        def awake(mod):
            async def on_break(paddle):
                await mod.wait(0)
                paddle.hit()
                await mod.wait(0)
            mod.game.paddle.add_hook(on_break=on_break)
        """,
    )
    host = start()
    game.paddle.hit()
    host.command("profile")
    for _ in range(3):
        host.run(game.paddle.smash)
    found = rows(host.command("profile off"))

    assert list(found)[1:] == ["busy", "on_hit", "light", "on_break"]
    assert (found["on_hit"][1], found["on_break"][1]) == ("3", "3")
    assert int(found["busy"][2]) > 1024
    assert len(found["light"]) == 2
    assert type(this_thread.running) is Running
