mod:command("award", function()
  mod.persistent.wins = (mod.persistent.wins or 0) + 1
  mod.persistent[2] = { time = 1.0, splits = { 3, math.huge } }
  mod.game.hero.gold = mod.persistent.wins
end)

mod:command("later", function()
  local level = mod.persistent[2]
  mod:after(1, function() level.time = level.time / 2 end)
end)
