local hero = mod.game.hero
mod:export("bless", function(gold)
  mod:after(20, function() hero.gold = hero.gold + gold end)
end)
