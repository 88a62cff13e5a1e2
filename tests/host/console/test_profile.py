from modhost.core.ownership.running import Running, this_thread


def rows(report):
    return {line[:48].strip(): line[48:].replace(",", "").split() for line in report.splitlines()}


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

    assert list(found)[1:] == ["busy", "on_hit busy.lua:2", "light", "on_break light.py:2"]
    assert (found["on_hit busy.lua:2"][1], found["on_break light.py:2"][1]) == ("3", "3")
    assert int(found["busy"][2]) > 1024
    assert len(found["light"]) == 2
    host.__exit__()  # A busy machine may have turned the budgets' meter on.
    assert type(this_thread.running) is Running


def test_each_timer_listener_system_and_panel_has_a_row(mods, start):
    mods.write(
        "m.lua",
        """
        mod:every(0.5, function() mod.events:emit("ping") end)
        mod:every(0.25, function() end)
        mod.events:on("ping", function() end, { custom = true })
        mod:system(function() end)
        mod.ui:panel("p", function() return mod.ui.text("x") end, { anchor = "top" })
        """,
    )
    host = start()
    host.command("profile")
    host.command("wait 1")
    host.command("ui m:p")
    calls = {name.rpartition(":")[2]: row[1] for name, row in rows(host.command("profile")).items()}
    assert [calls[line] for line in "1234"] == ["2", "4", "2", "60"]
    assert int(calls["5"]) > 0
