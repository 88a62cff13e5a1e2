local function summon(t)
  t:equal(t:command("summon"), "A wight rises beside you.")
  t:equal(t:command("summon"), "One wight is enough.")
end

function test_it_goes_on_feeding_after_a_restart(t)
  summon(t)
  t:wait(4)
  t:restart()
  t:wait(1)
  t:contains(t:command("ui wight"), "32 hp")
end

function test_it_rises_twice_and_then_takes_its_panel_with_it(t)
  summon(t)
  for _, title in ipairs { "The wight", "The wight, unbound", "The wight, enraged" } do
    t:restart()
    t:contains(t:command("ui wight"), title .. "\n")
    t:command("up")
  end
  t:equal(mod.game.hero.gold, 25)
  t:equal(t:command("ui"):find("wight"), nil)
end

function test_its_curse_ends_on_time_after_a_reload(t)
  summon(t)
  t:command("up")
  t:wait(15)
  t:reload()
  t:equal(mod.game.hero.atk, 8)
  t:wait(5)
  t:equal(mod.game.hero.atk, 10)
end
