-- An add-on for alchemy. content/recipe.toml puts this salve in the cauldron, and
-- content/enemy_kind.toml makes golems drop it.

mod.game.items:define("salve", {
  sprite = "salve.png", glyph = "!",
  on_use = function() mod:api("alchemy").boost("stoneskin:salve", "defence", 10) end,
})
