def test_stepping_back_brings_back_the_events_that_were_in_flight(mods, game, start):
    mods.write(
        "a.lua",
        """
        local deeds, say = mod.events:queue("deed"), mod.actions.say
        mod:script("talk", { say "one", say "two" })
        mod:system(function()
          for _, deed in ipairs(deeds.reader) do
            mod.storage.sum = (mod.storage.sum or 0) + deed.n
          end
        end)
        deeds.writer:send { n = 1 }
        mod:after(0, function() deeds.writer:send { n = 10 } mod:play("talk") end)
        """,
    )
    host = start()
    host.command("wait 0.1")
    host.scripts.current.advance()
    assert host.scripts.current.undo()
    assert host.mods["a"].storage == {}
    host.command("wait 0.1")
    assert host.mods["a"].storage == {"sum": 11}
